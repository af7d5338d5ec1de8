"""The kind `working`."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache, partial
from typing import Any, Self

import sympy

from blattwerk.kinds import Answer, Carried, Editor, Kind, Mark, Match, Note, Samples, Unreadable
from blattwerk.kinds.base.form_option import check_form, demanded, in_form
from blattwerk.kinds.base.kind import KindOptions, Public, Setting
from blattwerk.kinds.base.symbols import SYMBOLS, SymbolsOption, declared, listed
from blattwerk.kinds.formula import Formula
from blattwerk.kinds.relation import Relation
from blattwerk.kinds.working.endings import with_one_ending
from blattwerk.kinds.working.goals import has_arrived, is_in_form
from blattwerk.kinds.working.steps import Step, read_steps
from blattwerk.kinds.working.trace import Trace, trace
from blattwerk.maths import printing
from blattwerk.maths.solutions.statements import from_sympy
from blattwerk.maths.values import Value, exact, is_relation
from blattwerk.reader.claim import Expected, understand
from blattwerk.reader.errors import Understood
from blattwerk.reader.forms import Form
from blattwerk.reader.normalise import normalised
from blattwerk.reader.shapes.lines import without_bullets

MOST_WITH_A_SLIP = Fraction(3, 4)
MOST_FROM_A_WRONG_START = Fraction(1, 2)  # Nothing shows that it is this student's task.
UNFINISHED = Fraction(1, 2)
_EXPECTED = Expected(limit=4000, has_lines=True)


@dataclass(frozen=True)
class Derivation(Understood):
    steps: tuple[Step, ...]
    joint: tuple[str, str]  # between the steps, as text and as LaTeX
    signed: tuple[Step, ...] = ()  # the steps if the dashes of a list are minus signs after all

    @property
    def value(self) -> tuple[Value, ...]:
        return tuple(step.content.value for step in self.steps)

    def text(self, language: str) -> str:
        return self.joint[0].join(step.content.text(language) for step in self.steps)

    def latex(self, language: str) -> str:
        rows = rf" \\ &{self.joint[1]}".join(step.content.latex(language) for step in self.steps)
        return rf"\begin{{aligned}} &{rows} \end{{aligned}}"


@dataclass(frozen=True, kw_only=True)
class WorkingOptions(KindOptions):
    public = (SYMBOLS, Public.flag("equations", "of_equations"))

    symbols: SymbolsOption
    form: Form | None = None
    leap: bool = True

    def build(self) -> "Working":
        check_form(self.form)
        return Working(symbols=declared(self.symbols), form=self.form, leap=self.leap)


@dataclass(frozen=True, kw_only=True)
class Working(Kind):
    """Its value is the start and the goal, perhaps with the lines of a model derivation between them."""

    name = "working"
    options = WorkingOptions
    box_height = 55

    form: Form | None = None
    leap: bool = True  # whether the goal alone will do
    of_equations: bool = False

    def for_variant(self, setting: Setting) -> Self:
        return replace(self, of_equations=is_relation(setting.truth[0])) if setting.truth else self

    def to_value(self, raw: Any) -> Value:
        return exact(tuple(raw) if isinstance(raw, sympy.Tuple) else raw)

    def _line_kind(self, line: Value) -> Kind:
        return (Relation if is_relation(line) else Formula)(symbols=self.symbols)

    def validate(self, value: Value) -> str | None:
        if not isinstance(value, tuple) or len(value) < 2:
            return "must be the start and the goal, as in `return start, goal`."
        kind = self._line_kind(value[0])
        if problem := next(filter(None, (kind.validate(_done(line)) for line in value)), None):
            return problem
        if odd := [line for line in value[1:] if kind.distinct(_done(line), _done(value[0]))]:
            return f"holds {odd[0]}, which does not follow from its start."
        if not self.leap and len(value) < 3:
            return "needs a line between its start and its goal, since `leap` is False."
        return None

    def distinct(self, a: Value, b: Value) -> bool:
        return self._line_kind(a[-1]).distinct(_done(a[-1]), _done(b[-1]))

    def read(self, answer: Answer) -> Derivation | None:
        return understand(answer.text, self._read_derivation, _EXPECTED)

    def _read_derivation(self, text: str) -> Derivation:
        joint = (" ⇔ ", r"\Leftrightarrow ") if self.of_equations else (" = ", "= ")
        read = partial(read_steps, symbols=self.symbols, of_equations=self.of_equations)
        if (unlisted := without_bullets(text)) == text:
            return Derivation(tuple(read(text)), joint)
        with suppress(Unreadable):
            return Derivation(tuple(read(unlisted)), joint, tuple(read(text)))
        return Derivation(tuple(read(unlisted)), joint)

    def looks_typed(self, source: str) -> bool:
        kind = Relation if self.of_equations else Formula
        return kind(symbols=self.symbols).looks_typed(source)

    def data_to_text(self, data: Any) -> str:
        """A list holds one line in each entry."""
        return (
            "\n".join(map(super().data_to_text, data))
            if isinstance(data, list)
            else super().data_to_text(data)
        )

    def compare(self, reading: Derivation, value: Value) -> Match:
        if reading.signed:
            ways = (Derivation(steps, reading.joint) for steps in (reading.steps, reading.signed))
            matches = (self.compare(each, value) for each in ways)
            return max(
                matches,
                key=lambda match: (match.verdict == "correct", match.verdict == "imprecise", match.share),
            )
        if self.distinct(value[:1], value):
            # A mistake's value ends where that mistake leads.
            return reading.steps[-1].follows(_claim(value[-1]))
        start = self._step(value[0])
        steps = with_one_ending(reading.steps, _claim(value[0]))
        found = trace(steps, _claim(value[0]), start)
        goal = self._step(self._goal(value))
        return found.doubt or replace(self._verdict(found, steps, start, goal), locates=True)

    def _verdict(self, found: Trace, steps: Sequence[Step], start: Step | None, goal: Step | None) -> Match:
        def is_goal(step: Step) -> bool:
            return is_in_form(step, self.form) if self.form else not goal or has_arrived(step, start, goal)

        if found.first_break:
            if found.broken[0] is steps[0] and is_goal(steps[0]):
                found = replace(found, right=[])  # Rewriting a wrong result is no working.
            return _with_a_slip(found, steps[0], is_goal(steps[-1]), goal)
        # Someone who works from both sides, or checks their result, passes the goal before the last line.
        last = next(filter(is_goal, reversed(steps)), None)
        if found.is_system and not found.ends_right:
            last = None
        if last is None and self.form:
            return Match("wrong_form", note=Note("forms", self.form))
        if last is None:
            share = UNFINISHED if found.right else Fraction(0)
            return Match("partial" if share else "wrong", share, Note("working", "unfinished"))
        if not self.leap and not any(step.outline != last.outline for step in found.right):
            return Match("wrong", note=Note("working", "leap"))
        return Match("imprecise" if found.is_imprecise else "correct")

    def _step(self, line: Value) -> Step | None:
        """A line of the author's as a student would type it, or None if they cannot."""
        return (
            None
            if _done(line) != line
            else _typed(self._line_kind(line).to_text(line), self.symbols, is_relation(line))
        )

    def _goal(self, value: Value) -> Value:
        return value[-1] if is_relation(value[-1]) else in_form(self.form, value[-1])

    def _lines(self, value: Value) -> list[Value]:
        """What a student would write."""
        return [*(line for line in value[:-1] if _done(line) == line), self._goal(value)]

    def carry(self, mark: Mark, truth: Value) -> Carried | None:
        """Later parts get the start and the student's last line."""
        if not isinstance(mark.reading, Derivation):
            return None
        ending = (*truth[:-1], mark.reading.steps[-1].content.value)
        if not self.is_plausible(ending, truth):
            return None
        return Carried(mark.verdict, (ending,) if self.distinct(ending, truth) else ())

    def is_plausible(self, value: Value, truth: Value) -> bool:
        return self._line_kind(truth[-1]).is_plausible(value[-1], truth[-1])

    def summary(self, reading: Derivation) -> str:
        return reading.steps[-1].content.text("en")

    def widget(self) -> Editor:
        return Editor("maths")

    def to_text(self, value: Value) -> str:
        joint = "\n" if is_relation(value[0]) else "\n= "
        return joint.join(self._line_kind(line).to_text(line) for line in self._lines(value))

    def cell(self, variable: str, value: Value = None) -> str:
        if value is None:
            return f'{variable} = r"""\n...\n"""'
        return f'{variable} = """\n{self.to_text(value)}\n"""'

    def to_markdown(self, value: Value, language: str) -> str:
        return f"${printing.latex(self._goal(value), language)}$"

    def instructions(self) -> tuple[Note, ...]:
        return (*demanded(self.form), *(() if self.leap else (Note("working", "ask_steps"),)))

    def hint(self, givens: Collection[str]) -> Note:
        return Note("working", "hint", fields={"symbols": listed(self.symbols)})

    def samples(self, value: Value) -> Samples:
        endings = self._line_kind(value[-1]).samples(value[-1]).wrong
        right = [self.to_text(value), "\n".join(map(printing.latex, self._lines(value)))]
        wrong = [(*value[:-1], ending) for ending in endings]
        return Samples([Answer(text) for text in right], wrong, [Answer(f"{right[0]}\n= 1 +* (")])


def _with_a_slip(found: Trace, first: Step, has_ended: bool, goal: Step | None) -> Match:
    """Steps count only while they still hold the goal's symbols, so that 1 = 2 - 1 = 3 - 2 earns nothing."""
    right = sum(goal is None or found.is_system or goal.symbols <= step.symbols for step in found.right)
    most = MOST_FROM_A_WRONG_START if found.broken[0] is first else MOST_WITH_A_SLIP
    share = min(most, Fraction(right, right + len(found.broken))) * (1 if has_ended else UNFINISHED)
    cause = found.first_break.note if found.first_break else None
    key = cause.key if cause and cause.topic == "relations" and cause.key != "other" else "broken"
    note = Note("working", key, fields={"line": str(found.broken[0].line)})
    return Match("partial" if share else "wrong", share, note)


@lru_cache(maxsize=256, typed=True)
def _done(line: Value) -> Value:
    """With derivatives, sums and integrals worked out."""
    is_open = isinstance(line, sympy.Basic) and line.has(sympy.Derivative, sympy.Sum, sympy.Integral)
    return line.doit() if is_open else line


def _claim(line: Value) -> Value:
    return from_sympy(_done(line)) if is_relation(line) else _done(line)


@lru_cache(maxsize=256)
def _typed(text: str, symbols: tuple[sympy.Symbol, ...], is_equation: bool) -> Step | None:
    try:
        return read_steps(normalised(text), symbols, is_equation)[0]
    except Unreadable:
        return None
