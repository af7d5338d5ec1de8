"""How reading fails or stays unsure, and the size limits that keep it quick."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from blattwerk.verdicts import Note

Reason = Literal[
    "ambiguous",
    "bare_integer",
    "chain",
    "hedge",
    "malformed",
    "over_limit",
    "prose",
    "rounded_formula",  # only in results that 0.2.0 stored
    "thousands",
    "undecided",
    "undefined",
    "unknown_symbol",
    "unknown_unit",
]

MAX_CHARACTERS = 1000
MAX_TOKENS = 400
MAX_MEMBERS = 12  # of a chain, or the values in a sentence
MAX_LISTED = 60  # the values of a set, or the comparisons of a relation
MAX_DEPTH = 40
MAX_WRITTEN_OUT = 600  # the numbers and names of a sum whose terms are written out
MAX_EXPONENT = 10_000
MAX_WORKING_BITS = 4000  # of a numerator or denominator on the way; 400! fits
MAX_RESULT_BITS = 1000  # about 1e300, so that a result always fits a float


class Unreadable(Exception):
    """An answer cannot be read as one value.

    `why` is a key of texts/unreadable.toml, or a note from another file of texts.

    `readings` lists every value that the answer could mean, or is None if that is not known. The list must be
    complete: if none of them earns anything, the answer is marked wrong without a person.

    `likely` is the reading that later parts follow through from. `is_minimum` says that it was given as a
    lower bound.
    """

    def __init__(
        self,
        why: Reason | Note,
        readings: Sequence[Any] | None = None,
        likely: Any = None,
        is_minimum: bool = False,
    ) -> None:
        super().__init__(why, readings, likely, is_minimum)
        self.note = why if isinstance(why, Note) else Note("unreadable", why)
        self.readings, self.likely, self.is_minimum = readings, likely, is_minimum

    @property
    def reason(self) -> str:
        return self.note.key

    def __str__(self) -> str:
        return self.reason


def within(size: float, limit: int) -> None:
    """Raise Unreadable if `size` is over the limit."""
    if size > limit:
        raise Unreadable("over_limit")


@dataclass(frozen=True)
class BaseReading:
    """The base class of readings. `unsure` gives the reason if some of the answer's text was ignored.

    An unsure reading can be right. If it is not, a person decides, since the ignored text may make it right.
    """

    unsure: Reason | None = field(default=None, kw_only=True)


def first_doubt(readings: Iterable[Any]) -> Reason | None:
    """Return the first `unsure` reason among these readings, if any."""
    return next((each.unsure for each in readings if each and each.unsure), None)
