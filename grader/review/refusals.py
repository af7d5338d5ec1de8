"""Why a decision was not saved."""

from blattwerk.errors import BlattwerkError


class Refused(BlattwerkError):
    """`key` names the sentence in texts/staff.toml, and `fields` fill it in."""

    def __init__(self, key: str, /, **fields: object) -> None:
        super().__init__(key)
        self.key, self.fields = key, fields


class Outdated(Refused):
    """The page that a decision came from no longer shows how things stand."""
