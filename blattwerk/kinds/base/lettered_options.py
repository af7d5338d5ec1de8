"""What choices, orders and groups share: options that are shown with letters."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from string import ascii_uppercase
from typing import Any, Self

from blattwerk.kinds.base.kind import Function, Kind, PublicOption, VariantSetting
from blattwerk.kinds.base.protocols import HasOptions
from blattwerk.maths.values import Value, exact
from blattwerk.reader.errors import BaseReading
from blattwerk.reader.normalise import normalised

MAX_OPTIONS = len(ascii_uppercase)


def lettered(keys: Iterable[str]) -> list[tuple[str, str]]:
    return list(zip(ascii_uppercase, keys, strict=False))


def ticked(value: Value) -> frozenset[str]:
    """The keys of a choice's value, which is one key or several."""
    return frozenset([value] if isinstance(value, str) else value)


@dataclass(frozen=True)
class Letters(BaseReading):
    """A reading that is shown as the options' letters, in any language."""

    value: Value
    letters: str

    def text(self, language: str) -> str:
        return self.letters

    def latex(self, language: str) -> str:
        return ""


@dataclass(frozen=True, kw_only=True)
class LetteredKind(Kind, HasOptions):
    """The base of kinds whose options are shown with letters.

    `drawn` is the author's function that returns the keys, if they depend on the variant.
    """

    is_guessable: bool = True
    drawn: Function | None = None
    shuffle: bool = True
    wording: Callable[[str], str] = field(default=str, compare=False)

    def for_variant(self, setting: VariantSetting) -> Self:
        keys = setting.order
        if keys is None:
            keys = tuple(self.drawn.apply(setting.values(), exact)) if self.drawn else self.keys
        return replace(self, keys=keys, wording=setting.wording)

    @cached_property
    def wordings(self) -> dict[str, str]:
        """Each option's text by key, normalised as a typed answer is."""
        return {key: normalised(self.wording(key)) for key in self.keys}

    def arranged(self, shuffled: Callable[[Sequence[str]], tuple[str, ...]]) -> tuple[str, ...]:
        return shuffled(self.keys) if self.shuffle else self.keys

    def validate_mistake(self, value: Value) -> str | None:
        return self.validate(value)


def drawn_by(function: Function) -> dict[str, Any]:
    """The fields of a kind whose options an author's function draws."""
    return {"drawn": function, "helpers": (function,), "draws_keys": True}


def public_wordings(
    shown_key: Callable[[Any, str, str], str] = lambda kind, letter, key: letter,
) -> PublicOption:
    """The public option with the options' texts. Keys may reveal the truth, so letters replace them."""

    def write(kind: LetteredKind) -> list[list[str]]:
        return [[shown_key(kind, letter, key), kind.wording(key)] for letter, key in lettered(kind.keys)]

    def read(stored: Any) -> dict[str, Any]:
        wordings = {str(key): str(wording) for key, wording in stored[:MAX_OPTIONS]}
        return {"keys": tuple(wordings), "wording": wordings.__getitem__}

    return PublicOption("options", write, read)
