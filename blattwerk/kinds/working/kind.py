"""The kind `working`."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache
from itertools import islice
from typing import Any, Self

import sympy
from sympy.logic.boolalg import BooleanAtom

from blattwerk.kinds import Answer, Carried, Editor, Kind, Mark, Match, Note, Samples, Unreadable
from blattwerk.kinds.base.form_option import check_form, demanded, in_form
from blattwerk.kinds.base.kind import Hint, KindOptions, PublicOption, VariantSetting
from blattwerk.kinds.base.protocols import HasOwnCell
from blattwerk.kinds.base.symbols import SYMBOLS, SymbolsOption, declared
from blattwerk.kinds.formula import Formula
from blattwerk.kinds.formula.antiderivatives import without_constants
from blattwerk.kinds.relation import Relation
from blattwerk.kinds.working.equations import read_equations
from blattwerk.kinds.working.goals import has_arrived, is_finished_series, is_in_form
from blattwerk.kinds.working.joined_lines import with_cases_joined, with_one_ending
from blattwerk.kinds.working.side_lines import Placed, place
from blattwerk.kinds.working.steps import Step
from blattwerk.kinds.working.task import DerivationTask, claim_of, done
from blattwerk.kinds.working.terms import read_terms
from blattwerk.kinds.working.trace import Trace, in_doubt, trace
from blattwerk.maths import printing
from blattwerk.maths.safe_simplify import evaluated, substitute
from blattwerk.maths.values import Value, exact, from_json, is_relation, to_json
from blattwerk.reader.errors import BaseReading, within
from blattwerk.reader.evaluate import unchecked_expression
from blattwerk.reader.forms import Form
from blattwerk.reader.normalise import normalised
from blattwerk.reader.shapes.derivations import MAX_LINES, NumberedLine, layouts, read_lines
from blattwerk.reader.surrounding_words import Expected, understand
from blattwerk.reader.tree import OPERATORS, Name, operands, ungrouped
from blattwerk.verdicts import NEEDS_A_PERSON

MOST_WITH_A_SLIP = Fraction(3, 4)
MOST_FROM_A_WRONG_START = Fraction(1, 2)  # A wrong first line may come from another student's sheet.
UNFINISHED = Fraction(1, 2)
_EXPECTED = Expected(limit=4000, has_lines=True)
_MAX_STEPS = 2 * MAX_LINES
_SOLUTION_SETS = {False: ("L = ∅", r"L = \emptyset"), True: ("L = ℝ", r"L = \mathbb{R}")}


@dataclass(frozen=True)
class Derivation(BaseReading):
    steps: tuple[Step, ...]
    of_equations: bool
    rivals: tuple[
        tuple[Step, ...], ...
    ] = ()  # the steps if the signs that open its lines mean something else

    @property
    def value(self) -> tuple[Value, ...]:
        return tuple(step.content.value for step in self.steps)

    def text(self, language: str) -> str:
        rows = (
            self._joint(at, " ⇔ ", " = ", "; ", str) + s.content.text(language)
            for at, s in enumerate(self.steps)
        )
        return "".join(rows)

    def latex(self, language: str) -> str:
        joints = (r" \\ &\Leftrightarrow ", r" \\ &= ", r" \\ &")
        rows = (
            self._joint(at, *joints, _label_latex) + s.content.latex(language)
            for at, s in enumerate(self.steps)
        )
        return rf"\begin{{aligned}} &{''.join(rows)} \end{{aligned}}"

    def _joint(self, at: int, equivalent: str, equal: str, apart: str, show: Callable[[str], str]) -> str:
        """What stands before a step. A line that opens a chain of its own is shown apart, with its label."""
        step = self.steps[at]
        label = f"{show(step.label.text)} = " if step.label and step.label.is_short else ""
        is_apart = step.opens_chain and (step.label or step.opens_line)
        return ("" if not at else equivalent if self.of_equations else apart if is_apart else equal) + label


def _label_latex(label: str) -> str:
    return str(sympy.latex(sympy.Symbol(label[0]))) + label[1:]


@dataclass(frozen=True, kw_only=True)
class WorkingOptions(KindOptions):
    public = (
        SYMBOLS,
        PublicOption.flag("equations", "of_equations"),
        PublicOption.flag("integral", "has_integral"),
        PublicOption(
            "variable",
            lambda kind: kind.variable and to_json(kind.variable),
            lambda stored: {"variable": from_json({"symbol": stored["symbol"], "is": stored["is"]})},
        ),
    )

    symbols: SymbolsOption
    form: Form | None = None
    leap: bool = True

    def build(self) -> "Working":
        check_form(self.form)
        return Working(symbols=declared(self.symbols), form=self.form, leap=self.leap)


@dataclass(frozen=True, kw_only=True)
class Working(Kind, HasOwnCell):
    """Its value is the start and the goal, perhaps with the lines of a model derivation between them."""

    name = "working"
    options = WorkingOptions
    box_height = 55
    hint = Hint("working", "hint")

    form: Form | None = None
    leap: bool = True  # whether the goal alone will do
    of_equations: bool = False
    variable: sympy.Symbol | None = None  # of the start's derivative, integral, limit or sum
    has_integral: bool = False

    def for_variant(self, setting: VariantSetting) -> Self:
        if not setting.truth:
            return self
        task = DerivationTask(setting.truth[0], setting.truth[-1])
        has_integral = isinstance(task.operator, sympy.Integral)
        return replace(
            self, of_equations=is_relation(task.start), variable=task.variable, has_integral=has_integral
        )

    def to_value(self, raw: Any) -> Value:
        return tuple(map(_as_line, raw)) if isinstance(raw, list | tuple | sympy.Tuple) else exact(raw)

    def _line_kind(self, line: Value) -> Kind:
        return (Relation if is_relation(line) else Formula)(symbols=self.symbols)

    def validate(self, value: Value) -> str | None:
        if not isinstance(value, tuple) or len(value) < 2:
            return "must be the start and the goal, as in `return start, goal`."
        if isinstance(value[0], BooleanAtom):
            return f"starts with {value[0]}. Write Eq(a, b, evaluate=False), so that SymPy leaves it alone."
        kind = self._line_kind(value[0])
        lines = value[:-1] if is_relation(value[0]) and isinstance(value[-1], BooleanAtom) else value
        plain = (done(line).removeO() if isinstance(line, sympy.Expr) else done(line) for line in lines)
        if problem := next(filter(None, map(kind.validate, plain)), None):
            return problem
        if odd := [line for line in value[1:] if self.distinct((value[0], line), value[:1])]:
            return f"holds {odd[0]}, which does not follow from its start."
        if not self.leap and len(value) < 3:
            return "needs a line between its start and its goal, since `leap` is False."
        return None

    def distinct(self, a: Value, b: Value) -> bool:
        found = None if is_relation(a[0]) else DerivationTask(a[0], a[-1]).differ(a[-1], b[-1])
        return self._line_kind(a[0]).distinct(done(a[-1]), done(b[-1])) if found is None else found

    def read(self, answer: Answer) -> Derivation | None:
        return understand(answer.text, self._read_derivation, _EXPECTED)

    def _read_derivation(self, text: str) -> Derivation:
        """The first layout that can be read is the reading, and the others are its rivals."""
        found, errors = [], []
        for lines in layouts(text, self.of_equations):
            try:
                found.append(self.read_steps(lines))
            except Unreadable as error:
                if error.reason == "over_limit":
                    raise
                errors.append(error)
        if not found:
            raise errors[0]
        return Derivation(found[0], self.of_equations, tuple(found[1:]))

    def read_steps(self, lines: Sequence[NumberedLine]) -> tuple[Step, ...]:
        """Raises Unreadable, which names the line."""
        if self.of_equations:
            found: Iterable[Step] = read_equations(lines, self.symbols)
        else:
            found = read_terms(lines, self.symbols, self.variable, self.has_integral)
        steps = tuple(islice(found, _MAX_STEPS + 1))
        within(len(steps), _MAX_STEPS)
        if not steps:
            raise Unreadable("prose")
        return steps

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
        """Where the layout can be read in several ways, the best one counts."""
        matches = []
        for steps in (reading.steps, *reading.rivals):
            matches.append(self._compare(steps, value))
            if matches[-1].verdict == "correct":
                break
        return max(matches, key=_merit)

    def _compare(self, steps: Sequence[Step], value: Value) -> Match:
        task = DerivationTask(value[0], value[-1])
        steps = [replace(step, antiderivative=task.antiderivative) for step in steps]
        if self.distinct(value[:1], value):
            return steps[-1].follows(claim_of(value[-1]))  # A mistake's value ends where that mistake leads.
        placed = Placed(list(with_one_ending(steps, task.claim))) if self.of_equations else place(steps, task)
        start = self._step(value[0])
        found = trace(placed.main, task.claim, start)
        if self.of_equations and found.broken:
            placed = Placed(with_cases_joined(placed.main, task.claim))
            found = trace(placed.main, task.claim, start)
        if doubt := found.doubt or (placed.unplaced and found.ends_right and in_doubt(placed.unplaced)):
            return doubt
        found.right = _without_the_task(found.right, task)
        return replace(self._verdict(found, placed.main, start, self._step(self._goal(value))), locates=True)

    def _verdict(self, found: Trace, steps: Sequence[Step], start: Step | None, goal: Step | None) -> Match:
        def is_goal(step: Step) -> bool:
            if not step.is_plain or (goal and not goal.is_plain):
                return goal is not None and is_finished_series(step, goal)
            return is_in_form(step, self.form) if self.form else not goal or has_arrived(step, start, goal)

        if found.first_break:
            if found.broken[0] is steps[0] and is_goal(steps[0]):
                found = replace(found, right=[])  # Rewriting a wrong result is no working.
            return _with_a_slip(found, steps[0], is_goal(steps[-1]), goal)
        # Someone who works from both sides, or checks their result, passes the goal before the last line.
        last = next(filter(is_goal, reversed(steps)), None)
        if found.is_system and not found.ends_right:
            last = None
        if last is None and goal and _has_i(steps[-1]) and not _has_i(goal):
            return in_doubt(steps[-1])  # It may give complex solutions beside the real ones.
        if last is None and self.form:
            return Match("wrong_form", note=Note("forms", self.form))
        if last is None:
            share = UNFINISHED if found.right else Fraction(0)
            return Match("partial" if share else "wrong", share, Note("working", "unfinished"))
        if not self.leap and not any(step.outline != last.outline for step in found.right):
            return Match("wrong", note=Note("working", "leap"))
        return Match("imprecise" if found.is_imprecise else "correct")

    def _step(self, line: Value) -> Step | None:
        """A line of the author's as a student would type it. None if it is still to be worked out."""
        return _typed(self, line) if done(line) == line else None

    def line_text(self, line: Value) -> str:
        return (
            _SOLUTION_SETS[bool(line)][0]
            if isinstance(line, BooleanAtom)
            else self._line_kind(line).to_text(line)
        )

    def _goal(self, value: Value) -> Value:
        return (
            value[-1]
            if is_relation(value[-1]) or value[-1].has(sympy.Order)
            else in_form(self.form, value[-1])
        )

    def _lines(self, value: Value) -> list[Value]:
        """What a student would write."""
        return [*(line for line in value[:-1] if done(line) == line), self._goal(value)]

    def carry(self, mark: Mark, truth: Value) -> Carried | None:
        """Later parts get the start and the student's last line."""
        if not isinstance(mark.reading, Derivation):
            return None
        if mark.verdict == "correct":
            return Carried("correct")
        last = mark.reading.steps[-1]
        if not last.is_plain:
            return None
        value = last.content.value
        ending = (
            *truth[:-1],
            evaluated(without_constants(value, self.symbols)) if self.has_integral else value,
        )
        if not self.is_plausible(ending, truth):
            return None
        return Carried(mark.verdict, (ending,) if self.distinct(ending, truth) else ())

    def is_plausible(self, value: Value, truth: Value) -> bool:
        if DerivationTask(value[0], value[-1]).variable != DerivationTask(truth[0], truth[-1]).variable:
            return False  # A slip such as x² for x has reached the variable of a limit.
        return self._line_kind(truth[-1]).is_plausible(value[-1], truth[-1])

    def summary(self, reading: Derivation) -> str:
        return reading.steps[-1].content.text("en")

    def widget(self) -> Editor:
        return Editor("maths")

    def to_text(self, value: Value) -> str:
        joint = "\n" if is_relation(value[0]) else "\n= "
        return joint.join(map(self.line_text, self._lines(value)))

    def cell(self, variable: str, value: Value) -> str:
        if value is None:
            return f'{variable} = r"""\n...\n"""'
        return f'{variable} = """\n{self.to_text(value)}\n"""'

    def to_markdown(self, value: Value, language: str) -> str:
        return f"${_latex(self._goal(value), language)}$"

    def instructions(self) -> tuple[Note, ...]:
        return (*demanded(self.form), *(() if self.leap else (Note("working", "ask_steps"),)))

    def samples(self, value: Value) -> Samples:
        last = value[0] if isinstance(value[-1], BooleanAtom) else value[-1]
        endings = self._line_kind(last).samples(last).wrong
        if last is not value[-1]:
            endings = [sympy.Eq(symbol, 1) for symbol in self.symbols]
        right = [self.to_text(value), "\n".join(map(_latex, self._lines(value)))]
        others = ((*value[:-1], ending) for ending in endings)
        wrong = (each for each in others if self.distinct(each, value))
        return Samples([Answer(text) for text in right], wrong, [Answer(f"{right[0]}\n= 1 +* (")])


def _latex(line: Value, language: str | None = None) -> str:
    return _SOLUTION_SETS[bool(line)][1] if isinstance(line, BooleanAtom) else printing.latex(line, language)


def _has_i(step: Step) -> bool:
    return any(isinstance(node, Name) and node.value is sympy.I for node in step.nodes)


def _merit(match: Match) -> tuple[bool, bool, bool, Fraction]:
    return (
        match.verdict == "correct",
        match.verdict == "imprecise",
        match.verdict in NEEDS_A_PERSON,
        match.share,
    )


def _with_a_slip(found: Trace, first: Step, has_ended: bool, goal: Step | None) -> Match:
    """Mark a derivation with a wrong step by its share of right ones.

    A step counts only if it still has the goal's symbols, so that 1 = 2 - 1 = 3 - 2 earns nothing.
    """
    right = sum(goal is None or found.is_system or goal.symbols <= step.symbols for step in found.right)
    most = MOST_FROM_A_WRONG_START if found.broken[0] is first else MOST_WITH_A_SLIP
    share = min(most, Fraction(right, right + len(found.broken))) * (1 if has_ended else UNFINISHED)
    cause = found.first_break.note if found.first_break else None
    key = cause.key if cause and cause.topic == "relations" and cause.key != "other" else "broken"
    note = Note("working", key, fields={"line": str(found.broken[0].line)})
    return Match("partial" if share else "wrong", share, note)


def _without_the_task(right: list[Step], task: DerivationTask) -> list[Step]:
    """Copying the derivative or integral from the sheet is no step."""
    copied = operands(ungrouped(right[0].trees[0]), *OPERATORS) if right and not right[0].is_plain else ()
    if not copied or task.operator is None:
        return right
    with suppress(Unreadable):
        body = unchecked_expression(copied[0])
        own = {each.name: each for each in task.operator.atoms(sympy.Symbol)}  # The index of a sum is new.
        renamed = substitute(body, {each: own[each.name] for each in body.free_symbols if each.name in own})
        if evaluated(renamed) == task.operator.args[0]:
            return right[1:]
    return right


def _as_line(line: Any) -> Value:
    """ "No solution" and "all values" may come as truth values or as sets."""
    if any(line is each for each in (False, sympy.false, sympy.S.EmptySet)):
        return sympy.false
    return sympy.true if any(line is each for each in (True, sympy.true, sympy.S.Reals)) else exact(line)


@lru_cache(maxsize=2048, typed=True)
def _typed(kind: Working, line: Value) -> Step | None:
    try:
        return kind.read_steps(read_lines(normalised(kind.line_text(line)), kind.of_equations))[0]
    except Unreadable:
        return None
