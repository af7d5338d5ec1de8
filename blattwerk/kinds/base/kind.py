"""`Kind`, the base class of every kind of answer, and the records that its methods take."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Protocol, Self

import sympy

from blattwerk.kinds.base.marks import Answer, Carried, Mark, Match, Reading
from blattwerk.kinds.base.widgets import Widget
from blattwerk.maths.computed import Data, spelt, unwrapped
from blattwerk.maths.rounding import DEFAULT, Precision
from blattwerk.maths.values import Value, exact
from blattwerk.reader.errors import Unreadable
from blattwerk.verdicts import Note, Verdict


class Function(Protocol):
    """An author's function, called by the names of its arguments."""

    name: str
    arguments: tuple[str, ...]
    defaults: dict[str, Any]

    def error(self, message: str) -> Exception: ...

    def apply(self, values: Mapping[str, Any], convert: Callable[..., Any] = ...) -> Any: ...

    def source(self, name: str) -> str: ...

    def as_shown(self, name: str) -> "Function": ...

    def calls(self, values: Mapping[str, Any]) -> list[tuple[Any, ...]]: ...


@dataclass(frozen=True)
class VariantSetting:
    """What `Kind.for_variant` may use from one student's variant. The callables keep it lazy."""

    values: Callable[[], Mapping[str, Value]]
    rng: Callable[[], Any]
    order: tuple[str, ...] | None = None  # the options as they were issued
    has_text: Callable[[str], bool] = lambda key: False  # whether the exercise's text has a section for a key
    truth: Value = None  # None while the truth is still being worked out
    wording: Callable[[str], str] = str  # an option's or a label's text in `language`
    language: str = "en"


@dataclass(frozen=True)
class Samples:
    """Example answers for one value, used by the kinds' contract test, `verify` and the demo's students."""

    right: Sequence[Answer] = ()
    wrong: Iterable[Value] = ()  # what typical slips would give. It may be lazy, since `verify` needs none.
    unreadable: Sequence[Answer] = ()


@dataclass(frozen=True)
class Hint:
    """The sentence that says how to write an answer in a notebook, as keys of texts/TOPIC.toml."""

    topic: str
    key: str
    with_symbols: str = ""  # in place of `key`, if the part has symbols
    quoted: str = ""  # if a symbol is also a given, whose number Python would put in


@dataclass(frozen=True, kw_only=True)
class Kind(ABC):
    """A kind of answer, such as a number or a matrix, configured with one part's options.

    It validates the author's truth, reads a student's answer, compares the two, and prints values.
    docs/architecture.md says how to add a kind.
    """

    name: ClassVar[str]
    options: ClassVar[type["KindOptions"]]
    is_mathematical: ClassVar[bool] = False  # its values are SymPy's, and later cells can compute with them
    is_function: ClassVar[bool] = False  # the answer is a function or class that the student writes
    is_drawing: ClassVar[bool] = False  # the answer is the figure that its cell draws
    is_automatic: ClassVar[bool] = True  # False if a person marks it
    box_height: ClassVar[int] = 20  # mm of room on paper
    hint: ClassVar[Hint | None] = None

    symbols: tuple[sympy.Symbol, ...] = ()  # those that an answer may use
    unit: str | None = None  # that the truth is measured in
    keys: tuple[str, ...] = ()  # the lettered options, in the order shown
    helpers: tuple[Function, ...] = ()  # the author's functions among the options, checked on loading
    draws_keys: bool = False  # the options or labels may differ from variant to variant
    is_guessable: bool = False  # a guess often hits the value, so following through needs more evidence
    rounding: Precision = DEFAULT  # how the truth is to be rounded, which worked solutions follow too

    @property
    def has_value(self) -> bool:
        """Whether the truth is a value.

        False for code, whose truth is a function, and where a person marks.
        """
        return self.is_automatic and not self.is_function

    # The author's values

    def to_value(self, raw: Any) -> Value:
        """Convert what a part or a mistake returned. Raises TypeError for what has no exact value."""
        return exact(raw)

    def validate(self, value: Value) -> str | None:
        """Return why this cannot be the part's value, or None if it can.

        The text continues "the truth of 'x' …", as in "is 2.5, which is no whole number."
        """
        return None

    def distinct(self, a: Value, b: Value) -> bool:
        """Whether the two values can be told apart, so that no answer is correct for both."""
        return bool(a != b)

    def for_variant(self, setting: VariantSetting) -> Self:
        """Return this kind adapted to one variant: its options' order and wording, or a matrix's size."""
        return self

    # The student's answer

    @abstractmethod
    def read(self, answer: Answer) -> Reading | None:
        """Parse an answer, without knowing the truth. None if it is blank. Raises Unreadable."""

    @abstractmethod
    def looks_typed(self, source: str) -> bool:
        """Whether an answer cell's unquoted right-hand side is read as text, like `2,67`, and not run."""

    def data_to_text(self, data: Data) -> str:
        """Spell a computed value as it would be typed, so that both earn the same mark. Raises Unreadable."""
        if isinstance(single := unwrapped(data), list | dict):
            raise Unreadable(Note("marking", "several_values"))
        return spelt(single)

    @abstractmethod
    def compare(self, reading: Any, value: Value) -> Match:
        """Compare one of this kind's readings with one value. The marker's `judge` makes a mark of it."""

    def carry(self, mark: Mark, truth: Value) -> Carried | None:
        """Return the values that later parts may follow through from.

        None for a blank or impossible answer.
        """
        if mark.reading is None:
            return None
        if mark.verdict == "correct":
            return Carried("correct")
        return self._carried(mark.verdict, truth, mark.reading.value, mark.matched)

    def _carried(self, verdict: Verdict, truth: Value, *meanings: Value) -> Carried | None:
        others = [value for value in dict.fromkeys(meanings) if value not in (None, truth)]
        values = tuple(value for value in others if self.is_plausible(value, truth))
        return None if others and not values else Carried(verdict, values)

    def is_plausible(self, value: Value, truth: Value) -> bool:
        """Whether an exercise's functions can safely go on with a student's value."""
        return self.validate(value) is None

    def summary(self, reading: Any) -> str:
        """Spell a reading canonically, so that results.json and the statistics can group equal answers."""
        return self.to_text(reading.value)

    # Showing

    @abstractmethod
    def to_text(self, value: Value) -> str:
        """A value as a student would type it."""

    def to_markdown(self, value: Value, language: str) -> str:
        """The truth as one line of a solution."""
        return self.to_text(value)

    @abstractmethod
    def widget(self) -> Widget:
        """Describe the input for this answer, such as a line, a grid or tick boxes."""

    def instructions(self) -> tuple[Note, ...]:
        """What this part demands beyond the sheet's own rule. Every format prints it after the question."""
        return ()

    @abstractmethod
    def samples(self, value: Value) -> Samples:
        """Return right answers, wrong values and unreadable answers for a part whose truth is `value`."""


@dataclass(frozen=True)
class PublicOption:
    """One option that students may see, since reading needs it and it does not reveal the truth.

    `write` gets it from a kind as JSON. `read` turns that back into the kind's fields, and may name a
    subclass under `class`. Handed-out notebooks store these entries, so never change the meaning of a key.
    """

    key: str
    write: Callable[[Any], Any]
    read: Callable[[Any], Mapping[str, Any]]

    @classmethod
    def flag(cls, key: str, attribute: str | None = None) -> "PublicOption":
        name = attribute or key
        return cls(key, lambda kind: getattr(kind, name), lambda stored: {name: bool(stored)})


@dataclass(frozen=True, kw_only=True)
class KindOptions(ABC):
    """The options that an author gives a decorator or `check`. A field with no default is required."""

    public: ClassVar[tuple[PublicOption, ...]] = ()

    @abstractmethod
    def build(self) -> Kind:
        """Make the kind. Raises TypeError or ValueError for a bad option."""


def same_answer(kind: Kind, a: Reading, b: Reading) -> bool:
    """Whether two readings say the same, as x(x + 1) and x² + x do."""
    if kind.is_function:
        return False
    if kind.is_mathematical and kind.symbols and a.value != b.value and None not in (a.value, b.value):
        return not kind.distinct(a.value, b.value)
    is_named = kind.is_automatic and kind.is_guessable and not kind.is_mathematical
    return kind.summary(a) == kind.summary(b) if is_named else bool(a.value == b.value)
