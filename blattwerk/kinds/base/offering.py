"""What the kinds with lettered options share."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from string import ascii_uppercase
from typing import Any, Self

from blattwerk.kinds.base.kind import Function, Kind, Setting
from blattwerk.maths.values import Value, exact

MAX_OPTIONS = len(ascii_uppercase)


def lettered(keys: Iterable[str]) -> list[tuple[str, str]]:
    return list(zip(ascii_uppercase, keys, strict=False))


@dataclass(frozen=True)
class Lettered:
    """A reading that is shown as the options' letters, in any language."""

    value: Value
    letters: str

    def text(self, language: str) -> str:
        return self.letters

    def latex(self, language: str) -> str:
        return ""


@dataclass(frozen=True, kw_only=True)
class Offering(Kind):
    """`drawn` gives the keys where they depend on the variant."""

    drawn: Function | None = None
    shuffle: bool = True
    wording: Callable[[str], str] = field(default=str, compare=False)

    @property
    def helpers(self) -> tuple[Function, ...]:
        return (self.drawn,) if self.drawn else ()

    @property
    def draws_keys(self) -> bool:
        return self.drawn is not None

    @property
    def is_guessable(self) -> bool:
        return True

    def bind(self, setting: Setting) -> Self:
        if setting.order is not None:
            return replace(self, keys=setting.order)
        return replace(self, keys=tuple(self.drawn.apply(setting.values(), exact))) if self.drawn else self

    def worded(self, wording: Callable[[str], str], language: str) -> Self:
        return replace(self, wording=wording)

    def arranged(self, shuffled: Callable[[Sequence[str]], tuple[str, ...]]) -> tuple[str, ...]:
        return shuffled(self.keys) if self.shuffle else self.keys

    def public(self) -> dict[str, Any]:
        options = [[self._public_key(letter, key), self.wording(key)] for letter, key in lettered(self.keys)]
        return super().public() | {"options": options}

    def _public_key(self, letter: str, key: str) -> str:
        """A key may say which option is right, so only those that the wording shows anyway are kept."""
        words = re.findall(r"\w+", self.wording(key))
        is_shown = (key.isdigit() and key in words) or (key in ("true", "false") and len(words) == 1)
        is_place = not self.shuffle and self.keys == tuple(str(n + 1) for n in range(len(self.keys)))
        return key if is_shown or is_place else letter

    @classmethod
    def from_public(cls, public: Mapping[str, Any]) -> Self:
        wordings = {str(key): str(wording) for key, wording in public["options"][:MAX_OPTIONS]}
        return cls(keys=tuple(wordings), wording=wordings.__getitem__)
