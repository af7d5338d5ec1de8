"""The interface behind which each kind of answer lives."""

import inspect
import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, ClassVar, Protocol, Self

import sympy

from blattwerk.errors import suggest
from blattwerk.kinds.base.blanks import Blank
from blattwerk.kinds.base.marks import Answer, Carried, Mark, Match, Note, Probe, Target
from blattwerk.kinds.base.marks import Reading as Reading
from blattwerk.kinds.base.widgets import Widget
from blattwerk.maths.computed import Data, spelt, unwrapped
from blattwerk.maths.rounding import DEFAULT, Precision
from blattwerk.maths.values import Value, exact, from_json, to_json
from blattwerk.verdicts import NEEDS_A_PERSON, Verdict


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
class Setting:
    """What a kind may learn from one student's variant. The functions are only called on need."""

    values: Callable[[], Mapping[str, Value]]
    rng: Callable[[], Any]
    order: tuple[str, ...] | None = None  # the options as they were issued
    has_text: Callable[[str], bool] = lambda key: False  # whether the exercise's text has a section for a key


@dataclass(frozen=True)
class Samples:
    """Examples around one value, for the contract test, `verify` and the demo's students."""

    right: Sequence[Answer] = ()
    wrong: Sequence[Value] = ()  # other values, as slips lead to them
    unreadable: Sequence[Answer] = ()


class Unclear(Exception):
    """An answer cannot be read as one value. The note tells the student why.

    `readings` are all the values that it could mean, or None if they cannot be listed.
    `likely` is the one that later parts follow through from, should the answer be wrong.
    """

    def __init__(
        self, note: Note, readings: Sequence[Reading] | None = None, likely: Reading | None = None
    ) -> None:
        super().__init__(note)
        self.note, self.readings, self.likely = note, readings, likely


@dataclass(frozen=True, kw_only=True)
class Kind(ABC):
    """A kind of answer with one part's options. docs/architecture.md says how to add one."""

    name: ClassVar[str]
    is_mathematical: ClassVar[bool] = False  # its values are SymPy's, and later cells can compute with them
    is_function: ClassVar[bool] = False  # the answer is a function, which is put to `probes()`
    is_drawing: ClassVar[bool] = False  # the answer is the figure that its cell draws
    is_automatic: ClassVar[bool] = True  # False if a person marks it
    box_height: ClassVar[int] = 20  # mm of room on paper

    symbols: tuple[sympy.Symbol, ...] = ()  # those that an answer may use
    keys: tuple[str, ...] = ()  # the lettered options, in the order shown

    # The author's side

    @classmethod
    def of(cls, *_: Any, **options: Any) -> Self:
        """Make the kind from a decorator's options. Raises TypeError or ValueError for a bad one.

        A kind whose options need converting overrides this, and names each option as a parameter.
        """
        return cls(**options)

    @classmethod
    def option_names(cls) -> set[str]:
        """The options that `of` takes. With `**options`, the kind's fields are among them."""
        parameters = [
            p for p in inspect.signature(cls.of).parameters.values() if p.kind is not p.VAR_POSITIONAL
        ]
        named = {each.name for each in parameters if each.kind is not each.VAR_KEYWORD}
        return named if len(named) == len(parameters) else named | cls.__dataclass_fields__.keys() - {"keys"}

    @classmethod
    def require_options(cls, options: Mapping[str, Any]) -> None:
        """Raise TypeError for an option that the kind lacks, or one that it needs and is not given."""
        known = cls.option_names()
        if unknown := sorted(options.keys() - known):
            hint = suggest(unknown[0], [*known, "points"]).rstrip(".")
            raise TypeError(f"'{cls.name}' has no option '{unknown[0]}'. {hint}")
        for name, each in inspect.signature(cls.of).parameters.items():
            if each.kind is each.KEYWORD_ONLY and each.default is each.empty and name not in options:
                raise TypeError(f"'{cls.name}' needs the option '{name}'")

    @classmethod
    def suits(cls, truth: Any, options: Mapping[str, Any]) -> int:
        """How well this kind fits a truth given to `check`: 0 if not at all. The highest judges it.

        The more a kind demands of the truth and the options, the higher it bids: 1 to 3 for a single value,
        4 to 6 for a list or a set, and 7 to 9 where only one kind can be meant.
        """
        return 0

    @classmethod
    def for_truth(cls, truth: Any, options: Mapping[str, Any]) -> Self:
        """Make the kind for `check`, where the truth may stand in for an option that is left out."""
        cls.require_options(options)
        return cls.of(**options)

    @property
    def has_value(self) -> bool:
        """Whether the part's function returns the truth. If not, the function itself stands for it."""
        return self.is_automatic and not self.is_function

    @property
    def takes_floats(self) -> bool:
        """Whether the truth may be a float, so that the steps before it may be floats too."""
        return False

    @property
    def helpers(self) -> tuple[Function, ...]:
        """The author's further functions, whose arguments are checked when the exercise is loaded."""
        return ()

    @property
    def draws_keys(self) -> bool:
        """Whether the options differ from variant to variant."""
        return False

    def accept(self, raw: Any) -> Value:
        """Convert what a part or a mistake returned. Raises TypeError for what has no exact value."""
        return exact(raw)

    def objection(self, value: Value) -> str | None:
        """Why this cannot be the part's value, as the end of "the truth of 'x' …"."""
        return None

    def objection_to_mistake(self, value: Value) -> str | None:
        """Why this cannot even be a wrong answer. A mistake may break the bounds that a truth must keep."""
        return None

    def distinct(self, a: Value, b: Value) -> bool:
        """Whether no answer is correct for both values."""
        return bool(a != b)

    def bind(self, setting: Setting) -> Self:
        """This kind in one student's variant."""
        return self

    def shaped(self, truth: Value) -> Self:
        """This kind with what students are told about the truth, such as a matrix's size."""
        return self

    def worded(self, wording: Callable[[str], str], language: str) -> Self:
        """This kind with each option's text in the student's language, by which an answer may name it."""
        return self

    def arranged(self, shuffled: Callable[[Sequence[str]], tuple[str, ...]]) -> tuple[str, ...]:
        """The order of the options to issue."""
        return self.keys

    # Reading

    @abstractmethod
    def read(self, answer: Answer) -> Reading | None:
        """None for a blank answer. Raises Unclear."""

    @abstractmethod
    def looks_typed(self, source: str) -> bool:
        """Whether the unquoted right-hand side of an answer cell is an answer as it stands."""

    def computed(self, data: Data) -> str:
        """A computed value as it would be typed, so that both earn the same mark. Raises Unclear."""
        if isinstance(single := unwrapped(data), list | dict):
            raise Unclear(Note("marking", "several_values"))
        return spelt(single)

    def probes(self) -> list[Probe]:
        """The uses that a function or class is put to."""
        return []

    def public(self) -> dict[str, Any]:
        """All that `read` needs, as JSON that gives nothing away. Notebooks carry it for `validate`."""
        return {"kind": self.name} | ({"symbols": to_json(self.symbols)} if self.symbols else {})

    @classmethod
    def from_public(cls, public: Mapping[str, Any]) -> Self:
        symbols = ({"symbol": each["symbol"], "is": each["is"]} for each in public.get("symbols", ()))
        return cls(symbols=tuple(map(from_json, symbols)))

    # Marking

    @abstractmethod
    def compare(self, reading: Any, value: Value) -> Match:
        """Hold one of this kind's readings against one value."""

    def judge(self, reading: Any, truth: Value, targets: Iterable[Target], imprecise: Fraction) -> Mark:
        """Mark by the first target that fits, or else by the best near miss. The truth is the first."""
        near, miss = None, None
        for target in targets:
            match = self.compare(reading, target.value)
            miss = miss or match
            if match.verdict == "correct":
                return Mark(target.verdict, target.share, Answer(), reading, target.value, target.mistake)
            if match.verdict in NEEDS_A_PERSON and target.share:
                return Mark(match.verdict, note=match.note)
            if match.verdict != "wrong" and not target.mistake:
                near = _better(near, _near_miss(reading, match, target, imprecise))
        return near or Mark("wrong", reading=reading, note=miss.note if miss else None)

    def judge_unclear(
        self, unclear: Unclear, truth: Value, targets: Iterable[Target], imprecise: Fraction
    ) -> Mark:
        """Mark what `read` refused: a person is asked only if some reading of it could earn points."""
        if unclear.readings is not None:
            targets = list(targets)
            marks = (self.judge(reading, truth, targets, imprecise) for reading in unclear.readings)
            if not any(mark.share or mark.verdict in NEEDS_A_PERSON for mark in marks):
                return Mark("wrong", reading=unclear.likely, note=unclear.note)
        return Mark("unreadable", note=unclear.note)

    def same(self, a: Any, b: Any) -> bool:
        """Whether two readings are one answer."""
        return bool(a.value == b.value)

    def rounded_from(self, reading: Any, targets: Iterable[Target]) -> Target | None:
        """The first target that the reading is a rounded decimal of."""
        return None

    def estimates(self, reading: Any, value: Value) -> bool:
        """Whether a simulation's result is close enough to an exact value to be an estimate of it."""
        return False

    def plain(self, reading: Any) -> str:
        """A reading in one spelling for the whole class, as results.json and the statistics hold it."""
        return self.spell(reading.value)

    def reasons(self, reading: Any) -> tuple[str, ...]:
        """The options whose reasons the feedback shows."""
        return ()

    # Follow-through

    @property
    def is_guessable(self) -> bool:
        """Whether a guess often hits the value, so that following through needs more evidence."""
        return False

    def carry(self, mark: Mark, truth: Value) -> Carried | None:
        """What later parts follow through from. None for an answer that is blank or impossible."""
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
        return self.objection(value) is None

    # Showing

    @abstractmethod
    def widget(self) -> Widget: ...

    @abstractmethod
    def spell(self, value: Value) -> str:
        """A value as a student would type it."""

    def answer(self, value: Value) -> Answer:
        """The plainest answer that gives this value."""
        return Answer(self.spell(value))

    def result(self, value: Value, language: str) -> str:
        """The truth as one line of Markdown in a solution."""
        return self.spell(value)

    @property
    def rounding(self) -> Precision:
        """How the truth is to be rounded, which worked solutions follow too."""
        return DEFAULT

    def in_text(self, value: Value, language: str) -> str | None:
        """LaTeX for the truth where a worked solution names it, if that is not its exact form."""
        return None

    def in_digits(self, value: Value, language: str) -> str | None:
        """A number as a decimal in LaTeX, to the precision that the part asks for. None for a formula."""
        return None

    def listing(self, value: Value) -> str:
        """Markdown that ends the worked solution."""
        return ""

    def starter(self, variable: str) -> str:
        """An answer cell as it is handed out."""
        return f"{variable} = ..."

    def cell(self, variable: str, value: Value) -> str:
        """An answer cell that gives this value."""
        return f"{variable} = {json.dumps(self.spell(value), ensure_ascii=False)}"

    def instructions(self) -> tuple[Note, ...]:
        """What this part demands beyond the sheet's own rule. Every format prints it after the question."""
        return ()

    def hint(self, givens: Collection[str]) -> Note | None:
        """How to write the answer in a notebook."""
        return None

    def window(self, value: Value) -> tuple[Fraction, Fraction]:
        """The centre and the radius of the decimals that count as this value. Raises TypeError if none do."""
        raise TypeError(f"a {self.name} is not one number")

    def blanks(self, value: Value) -> list[Blank]:
        """For a Line or an Order: the boxes that hold this value in a quiz. Empty if none can."""
        return []

    def entries(self, value: Value) -> list[tuple["Kind", Value]]:
        """For a Grid: each box's kind and value, row by row. Empty if the boxes cannot be judged singly."""
        return []

    @abstractmethod
    def samples(self, value: Value) -> Samples: ...


def _near_miss(reading: Reading, match: Match, target: Target, imprecise: Fraction) -> Mark:
    is_imprecise = match.verdict == "imprecise"
    share = (imprecise if is_imprecise else match.share) * target.share
    matched = target.value if is_imprecise else None
    return Mark(match.verdict, share, reading=reading, matched=matched, note=match.note)


def _better(first: Mark | None, second: Mark) -> Mark:
    return second if first is None or second.share > first.share else first
