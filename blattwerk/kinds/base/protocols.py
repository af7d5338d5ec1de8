"""Interfaces that only some kinds implement. Callers test for them with `isinstance`."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from blattwerk.kinds.base.kind import Function, Kind
from blattwerk.kinds.base.marks import Answer, Probe
from blattwerk.maths.values import Value


@dataclass(frozen=True)
class Blank:
    """One input box of a quiz such as Moodle's, which can only compare numbers and words.

    It accepts the numbers in `window`, given as centre and radius, or else any of the `words`. With
    `options`, it is a menu. `before` and `after` are plain text beside it.
    """

    window: tuple[Fraction, Fraction] | None = None
    words: tuple[str, ...] = ()
    options: tuple[str, ...] = ()
    before: str = ""
    after: str = ""
    instruction: str = ""  # a key in the texts of exports


class HasBlanks(ABC):
    """An answer that a question bank can mark by itself."""

    @abstractmethod
    def blanks(self, value: Value) -> list[Blank]:
        """The boxes that hold this value. Empty if none can."""


class HasOwnCell(ABC):
    """An answer whose cell in a notebook is more than `variable = ...`."""

    @abstractmethod
    def cell(self, variable: str, value: Value) -> str | None:
        """The source of the cell with this value, or of the blank cell. None for the usual source."""


class HasEntries(ABC):
    """An answer that is a grid of other answers."""

    @abstractmethod
    def entries(self, value: Value) -> list[tuple[Kind, Value]]:
        """Each box's kind and value, row by row. Empty if the boxes cannot be judged singly."""


class HasOptions(ABC):
    """An answer that names lettered options."""

    @abstractmethod
    def arranged(self, shuffled: Callable[[Sequence[str]], tuple[str, ...]]) -> tuple[str, ...]:
        """The order in which the options are issued."""

    @abstractmethod
    def validate_mistake(self, value: Value) -> str | None:
        """Return why this cannot be a named mistake's value, or None if it can."""

    def shows_mistake(self, reading: Any, truth: Value, mistaken: Value) -> bool:
        """Whether the answer contains the mistake along with other errors, as among several ticks."""
        return False


class Numeric(ABC):
    """An answer that is one number."""

    approximate: bool  # the truth may be a float, so the steps before it may be floats too

    @abstractmethod
    def window(self, value: Value) -> tuple[Fraction, Fraction]:
        """The centre and the radius of the decimals that count as this value. Raises TypeError if none do."""

    @abstractmethod
    def estimates(self, reading: Any, value: Value) -> bool:
        """Whether a simulation's result is close enough to an exact value to be an estimate of it."""

    @abstractmethod
    def in_text(self, value: Value, language: str) -> str | None:
        """LaTeX for the truth where a worked solution names it, if that is not its exact form."""

    @abstractmethod
    def in_digits(self, value: Value, language: str) -> str | None:
        """The value as a decimal in LaTeX, to the precision that the part asks for. None for infinity."""


class Runnable(ABC):
    """An answer that is a function or a class."""

    @abstractmethod
    def probes(self) -> list[Probe]:
        """Return the test calls to make on the student's code."""

    @abstractmethod
    def run(self, value: Function) -> Answer:
        """Run one of the author's functions on the probes, as if a student had handed it in."""


def model_answer(kind: Kind, value: Value) -> Answer:
    """The plainest answer that gives this value."""
    return kind.run(value) if isinstance(kind, Runnable) else Answer(kind.to_text(value))


def quiz_blanks(kind: Kind, value: Value) -> list[Blank]:
    return kind.blanks(value) if isinstance(kind, HasBlanks) else []


def grid_entries(kind: Kind, value: Value) -> list[tuple[Kind, Value]]:
    return kind.entries(value) if isinstance(kind, HasEntries) else []
