"""The records of marking: an `Answer` gets a `Reading`, a `Match` with each `Target`, and a `Mark`."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Protocol

from blattwerk.maths.values import Value
from blattwerk.verdicts import Note, Verdict


@dataclass(frozen=True)
class Probe:
    """One test call of a student's function or class.

    Without `source`, it is simply called with `arguments`. Otherwise `source` runs beside the student's code
    and defines `probe(subject, names, *arguments)`, where `names` is the notebook's namespace.
    """

    arguments: tuple[Any, ...] = ()
    source: str = ""


@dataclass(frozen=True)
class Failed:
    """The result of a probe that gave no value. `is_open` if that may not be the student's fault."""

    note: Note
    is_open: bool = False


@dataclass(frozen=True)
class Answer:
    text: str = ""  # what was typed, or the value that was computed
    source: str = ""  # its cell
    is_computed: bool = False
    verdict: Verdict | None = None  # already settled, as when the cell failed
    note: Note | None = None
    excuse: Note | None = None  # a reason to ask a person if the answer turns out wrong
    is_simulated: bool = False  # computed with random numbers
    hides_roundings: bool = False  # the student may have rounded an earlier result without showing it
    outputs: tuple[Any, ...] = ()  # for each probe, plain data or Failed
    program: tuple[str, ...] = ()  # for a function, the code cells up to and including its own


class Reading(Protocol):
    """What a kind understood an answer to say. It depends on no truth, so students may see it."""

    @property
    def value(self) -> Value: ...

    @property
    def unsure(self) -> str | None:
        """Why the reading may miss part of the answer, as a key of texts/unreadable.toml.

        None if it is sure.
        """

    def text(self, language: str) -> str: ...

    def latex(self, language: str) -> str:
        """Return the reading as LaTeX. Empty if it is not mathematics."""


@dataclass(frozen=True)
class Target:
    """A value to compare an answer with, such as the truth or a mistake, and what a match earns."""

    value: Value
    verdict: Verdict
    share: Fraction
    mistake: str | None = None


@dataclass(frozen=True)
class Match:
    """How a reading compares with one value."""

    verdict: Verdict
    share: Fraction = Fraction(0)  # what the right pieces of a `partial` or `imprecise` answer earn
    note: Note | None = None
    close: Fraction = Fraction(0)  # the share of its pieces that are only imprecise
    shown: Reading | None = None  # the reading for feedback, such as a matrix with its wrong entries boxed
    value: Value = None  # what the answer stands for, if that is a multiple or a reordering of the value
    flaw: "Match | None" = None  # the verdict to give instead, if the value is right but in the wrong form
    is_guess: bool = False  # Ask a person only if no other target matches either.
    unrounded: Value = None  # a formula with exact numbers, if its decimals had to be taken for roundings
    locates: bool = False  # The note says where the work went wrong, which helps beside a named mistake too.

    def earned(self, imprecise: Fraction) -> Fraction:
        """Return the share of the points. `imprecise` is the sheet's credit for too coarse a rounding."""
        is_whole = self.verdict == "imprecise" and not (self.share or self.close)
        return imprecise if is_whole else self.share + self.close * imprecise


@dataclass(frozen=True)
class Slip:
    """A small error that no author named. `kind` says which, as in "squared" or "sign".

    For a slip in a given, the sheet `stated` one value and the student `used` another.
    """

    kind: str
    given: str = ""
    entry: int | None = None  # the place in a list or matrix, counted through from 0
    stated: Value = None
    used: Value = None


@dataclass(frozen=True)
class Mark:
    verdict: Verdict
    share: Fraction = Fraction(0)
    answer: Answer = Answer()
    reading: Reading | None = None
    matched: Value = None  # the exact value that the answer stands for, where it is a rounding of one
    mistake: str | None = None
    note: Note | None = None
    slip: Slip | None = None
    repeats: str = ""  # the earlier part in which the same mistake or slip has already cost points
    is_on_own: bool = False  # the mistake or slip was made on the student's own earlier answers


@dataclass(frozen=True)
class Carried:
    """An earlier answer that later parts can build on."""

    verdict: Verdict
    values: tuple[Value, ...] = ()  # the values that the student may have meant, apart from the truth
    exact: Value = None  # its exact value, which the student may have rounded before going on
    text: str = ""
    lacks_symbols: bool = False
    is_worked: bool = False  # The answer shows a calculation, so its value was not made up.
