"""An answer as marking takes it, and the mark that it gets."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Protocol

from blattwerk.maths.values import Value
from blattwerk.verdicts import Note, Verdict


@dataclass(frozen=True)
class Probe:
    """One use of a student's function or class.

    Without `source` it is called with `arguments`. Otherwise `source` runs beside the student's code and
    defines `probe(subject, names, *arguments)`, where `names` is the notebook's namespace.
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
    excuse: Note | None = None  # why a person should look, should it turn out wrong
    is_simulated: bool = False  # computed with random numbers
    hides_roundings: bool = False  # an earlier result may stand rounded on paper, though no text shows it
    outputs: tuple[Any, ...] = ()  # for each probe, plain data or Failed
    program: tuple[str, ...] = ()  # for a function, the code cells up to and including its own


class Reading(Protocol):
    """What a kind understood an answer to say. It depends on no truth, so students may see it."""

    @property
    def value(self) -> Value: ...

    @property
    def unsure(self) -> str | None:
        """Why the reading may not be all that the answer says, as a key of texts/unreadable.toml."""

    def text(self, language: str) -> str: ...

    def latex(self, language: str) -> str:
        """Empty if the reading is no mathematics."""


@dataclass(frozen=True)
class Target:
    """A value that an answer could be, and what it earns if it is."""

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
    flaw: "Match | None" = None  # what a right value comes to since it is not written as the part asks
    is_guess: bool = False  # A person is asked only if the answer is no other known value either.
    unrounded: Value = None  # a formula with exact numbers, if its decimals had to be taken for roundings
    locates: bool = False  # The note says where the work went wrong, which helps beside a named mistake too.

    def earned(self, imprecise: Fraction) -> Fraction:
        """The share of the points, where too few digits earn `imprecise`."""
        is_whole = self.verdict == "imprecise" and not (self.share or self.close)
        return imprecise if is_whole else self.share + self.close * imprecise


@dataclass(frozen=True)
class Slip:
    """A small error that no author named. `kind` says which, as in "squared" or "sign".

    Where it concerns a given, the student `used` another value than the sheet `stated`.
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
    values: tuple[Value, ...] = ()  # what it may stand for, other than the truth
    exact: Value = None  # what a student who wrote it out in full may go on to round
    text: str = ""
    lacks_symbols: bool = False
    is_worked: bool = False  # The answer shows a calculation, so its value was not made up.
