"""Which answers each TA has open, so that several who mark at once are led to different ones."""

from collections.abc import Collection
from time import monotonic

SECONDS = 300


class Presence:
    """It is only a hint: each form's `seen` keeps decisions from overwriting others."""

    def __init__(self) -> None:
        self._open: dict[str, tuple[str, Collection[str], float]] = {}

    def enter(self, user: str, variable: str, students: Collection[str]) -> None:
        self._open[user] = variable, students, monotonic()

    def others(self, user: str, variable: str, student: str) -> list[str]:
        """The other TAs who opened this answer in the last minutes, and no other page since."""
        return [
            name
            for name, (part, students, time) in list(self._open.items())
            if name != user and part == variable and student in students and monotonic() - time < SECONDS
        ]
