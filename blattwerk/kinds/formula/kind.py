"""The kind `formula`."""

from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from typing import Any, Literal, get_args

import sympy

from blattwerk.kinds.base import free_constants
from blattwerk.kinds.base.compare_numbers import assess_rounded
from blattwerk.kinds.base.form_option import in_form
from blattwerk.kinds.base.kind import Hint, PublicOption, Samples
from blattwerk.kinds.base.marks import Answer, Carried, Mark, Match
from blattwerk.kinds.base.number_options import UNIT, MeasureOptions
from blattwerk.kinds.base.scalar import Scalar, matched
from blattwerk.kinds.base.symbols import SYMBOLS, SymbolsOption, declared
from blattwerk.kinds.base.widgets import Line
from blattwerk.kinds.formula import antiderivatives
from blattwerk.maths import printing
from blattwerk.maths.piecewise import compare_edges
from blattwerk.maths.safe_simplify import evaluated
from blattwerk.maths.solutions.statements import from_sympy, spelt
from blattwerk.maths.values import Value
from blattwerk.reader.errors import Unreadable
from blattwerk.reader.expression import ScalarReading
from blattwerk.reader.forms import Form
from blattwerk.reader.free_constants import read_constants, without_remarks
from blattwerk.verdicts import Note

MAX_DEGREE = 200
Jumps = Literal["exact", "any"]


@dataclass(frozen=True, kw_only=True)
class FormulaOptions(MeasureOptions):
    public = (
        SYMBOLS,
        UNIT,
        PublicOption(
            "antiderivative",
            lambda kind: kind.antiderivative and kind.antiderivative.name,
            lambda name: {"antiderivative": sympy.Symbol(str(name))},
        ),
        PublicOption(
            "free", lambda kind: isinstance(kind, GeneralSolution), lambda _: {"class": GeneralSolution}
        ),
    )

    symbols: SymbolsOption = ()
    form: Form | None = None
    antiderivative: sympy.Symbol | None = None
    constant: bool = False
    free: SymbolsOption = ()
    jumps: Jumps | None = None

    def build(self) -> "Formula":
        if self.jumps not in (None, *get_args(Jumps)):
            raise ValueError(f'`jumps` can be "exact" or "any", not {self.jumps!r}')
        if free := free_constants.checked_constants(self.free):
            if self.antiderivative or self.constant or self.form not in (None, "exact"):
                raise ValueError('`free` goes with no `antiderivative`, and with no `form` but "exact"')
            self.refuse_measures("`free`")
            others = tuple(each for each in declared(self.symbols) if each not in free)
            return GeneralSolution(symbols=others, form=self.form, free=free, **self.for_formula(others))
        if self.constant and self.antiderivative is None:
            raise ValueError("`constant` needs `antiderivative`, the symbol that is integrated over")
        variable = () if self.antiderivative is None else (self.antiderivative,)
        symbols = tuple(dict.fromkeys((*declared(self.symbols), *declared(variable))))
        return Formula(
            symbols=symbols,
            form=self.form,
            antiderivative=self.antiderivative,
            constant=self.constant,
            jumps=self.jumps,
            **self.for_formula(symbols),
        )


@dataclass(frozen=True, kw_only=True)
class Formula(Scalar):
    """With `antiderivative`, any function with the same derivative in that symbol is right."""

    name = "formula"
    options = FormulaOptions
    hint = Hint("notebook", "hint_formula", quoted="hint_quoted")

    antiderivative: sympy.Symbol | None = None
    constant: bool = False  # whether + C is required
    jumps: Jumps | None = None  # whether it matters to which case the point of a jump belongs

    @property
    def _reader(self) -> "Formula":
        """A plain formula that also knows the letters for a constant of integration."""
        constants = antiderivatives.spare_constants(self.symbols)
        return Formula(symbols=(*self.symbols, *constants), unit=self.unit, symbol_units=self.symbol_units)

    def to_value(self, raw: Any) -> Value:
        """Convert the author's formula: drop a series' O(…), and move a Piecewise outermost."""
        if isinstance(value := super().to_value(raw), sympy.Expr) and value.has(sympy.Order, sympy.Piecewise):
            return sympy.piecewise_fold(value.removeO())
        return value

    def distinct(self, a: Value, b: Value) -> bool:
        if self.antiderivative is None:
            return super().distinct(a, b) or self._at_edges(a, b).verdict == "wrong"
        return not all(antiderivatives.grow_alike(*pair, self.antiderivative) for pair in ((a, b), (b, a)))

    def read_value(self, text: str) -> ScalarReading:
        if self.antiderivative is None:
            return super().read_value(text)
        return self._reader.read_value(without_remarks(text, self.symbols))

    def looks_typed(self, source: str) -> bool:
        return self._reader.looks_typed(source) if self.antiderivative else super().looks_typed(source)

    def compare(self, reading: ScalarReading, value: Value) -> Match:
        match = super().compare(reading, value)
        if match.verdict != "correct" or self.antiderivative:
            return match
        at_edges = self._at_edges(
            reading.meaning.expression if match.unrounded is None else match.unrounded,
            reading.meaning.conversion.back(value),
        )
        return match if at_edges.verdict == "correct" else at_edges

    def _at_edges(self, answer: sympy.Expr, truth: sympy.Expr) -> Match:
        """The verdict at the points where cases meet, for formulas that agree elsewhere."""
        found = compare_edges(answer, truth)
        if found == "same" or (found == "jump" and self.jumps == "any"):
            return Match("correct")
        if found == "jump" and self.jumps is None:
            return Match("review", note=Note("forms", "jump"), is_guess=True)
        return Match("wrong", note=Note("forms", "edge"))

    def _compare_value(self, reading: ScalarReading, value: Value) -> Match:
        if self.antiderivative is None:
            return super()._compare_value(reading, value)
        answer = reading.meaning.expression
        if (is_alike := antiderivatives.grow_alike(answer, value, self.antiderivative)) is None:
            return Match("review", note=Note("forms", "undecided"))
        if is_alike:
            return self._with_constant(answer)
        growth = partial(antiderivatives.growth, variable=self.antiderivative)
        if rounded := assess_rounded(reading.meaning, value, self.rounding, growth):
            return replace(matched(rounded), flaw=self._with_constant(answer).flaw)
        for reason, rival in reading.rivals:
            if antiderivatives.grow_alike(rival.expression, value, self.antiderivative):
                return Match("unreadable", note=Note("unreadable", reason))
        return Match("wrong")

    def _with_constant(self, answer: sympy.Expr) -> Match:
        constants = answer.free_symbols - set(self.symbols)
        if not self.constant or (len(constants) == 1 and antiderivatives.is_arbitrary(answer, *constants)):
            return Match("correct")
        why = Note("forms", "odd_constant" if constants else "no_constant")
        return Match("correct", flaw=Match("wrong_form", note=why))

    def carry(self, mark: Mark, truth: Value) -> Carried | None:
        if mark.verdict == "wrong_form":
            mark = replace(mark, verdict="correct") if mark.matched in (None, truth) else mark
        if self.antiderivative and mark.reading and mark.verdict != "correct":
            plain = antiderivatives.without_constants(mark.reading.value, self.symbols)
            return self._carried(mark.verdict, truth, evaluated(plain), mark.matched)
        carried = super().carry(mark, truth)
        if carried and mark.reading and mark.verdict == "wrong":
            return replace(carried, lacks_symbols=not truth.free_symbols <= mark.reading.value.free_symbols)
        return carried

    def is_plausible(self, value: Value, truth: Value) -> bool:
        return self.validate(value) is None and _degree(value) <= MAX_DEGREE

    def widget(self) -> Line:
        return Line()

    def to_text(self, value: Value) -> str:
        if isinstance(value, sympy.Piecewise):
            return "; ".join(_case(self.to_text(piece), condition) for piece, condition in value.args)
        return self._with_unit(self._spelt(value) + self._plus_constant, value)

    def to_markdown(self, value: Value, language: str) -> str:
        shown = in_form(self.form, value)
        latex = f"{printing.approx(shown, language)}{self._plus_constant}"
        return f"${self.latex_with_unit(latex, is_sum=shown.is_Add or self.constant)}$"

    @property
    def _plus_constant(self) -> str:
        return f" + {antiderivatives.spare_constants(self.symbols)[0]}" if self.constant else ""

    def instructions(self) -> tuple[Note, ...]:
        return (*super().instructions(), *([Note("forms", "ask_constant")] if self.constant else []))

    def samples(self, value: Value) -> Samples:
        right = [Answer(self.to_text(value)), Answer(self.to_markdown(value, "de").strip("$"))]
        wrong = [self.to_value(value * tenths / 10) for tenths in (5, 15, 20)] if value != 0 else [value + 1]
        return Samples(right, wrong, [Answer(f"{self.to_text(value)} +* (")])


@dataclass(frozen=True, kw_only=True)
class GeneralSolution(Formula):
    """A formula with `free` constants. Any formula that yields the same functions is right."""

    hint = Hint("families", "hint_formula")

    free: tuple[sympy.Symbol, ...] = ()  # the author's constants; students choose their own

    def validate(self, value: Value) -> str | None:
        return Formula(symbols=(*self.symbols, *self.free)).validate(value)

    def distinct(self, a: Value, b: Value) -> bool:
        return free_constants.are_distinct((a,), (b,), self.symbols)

    def _at_edges(self, answer: sympy.Expr, truth: sympy.Expr) -> Match:
        """Skip the comparison at single points, which is impossible while the constants are free."""
        return Match("correct")

    def with_constants_of(self, text: str) -> tuple[str, Formula]:
        """The text without its remark on the constants, and a plain formula that knows them."""
        text, constants = read_constants(text, self.symbols)
        return text, Formula(symbols=(*self.symbols, *constants))

    def read_value(self, text: str) -> ScalarReading:
        text, formula = self.with_constants_of(text)
        return formula.read_value(text)

    def looks_typed(self, source: str) -> bool:
        with suppress(Unreadable):
            return self.with_constants_of(source)[1].looks_typed(source)
        return False

    def _compare_value(self, reading: ScalarReading, value: Value) -> Match:
        match = free_constants.compare_family([reading], (value,), self.symbols, self.rounding)
        return replace(match, share=Fraction(0))

    def carry(self, mark: Mark, truth: Value) -> Carried | None:
        """Even a right answer is carried, since later parts may depend on which constant is which."""
        if mark.reading is None:
            return None
        own = free_constants.with_constants((mark.reading.value,), self.symbols, self.free) or ()
        carried = self._carried(mark.verdict, truth, *own, mark.matched) if own or mark.matched else None
        return carried or (Carried("correct") if mark.verdict == "correct" else None)

    def instructions(self) -> tuple[Note, ...]:
        return (*super().instructions(), Note("families", "ask_free"))

    def samples(self, value: Value) -> Samples:
        slips = (value + 1, value * 2, *(value * each for each in self.symbols), value.subs(self.free[0], 1))
        return replace(super().samples(value), wrong=(each for each in slips if self.distinct(each, value)))


def _case(value: str, condition: Value) -> str:
    return f"{value} otherwise" if condition is sympy.true else f"{value} for {spelt(from_sympy(condition))}"


def _degree(value: sympy.Expr) -> float:
    """Estimate how fast a formula grows. Later parts put numbers into it, and k^k^k would never finish."""
    if value.is_Atom:
        return float(value.is_Symbol)
    degrees = [_degree(argument) for argument in value.args]
    if value.is_Add or isinstance(value, sympy.Abs | sympy.Piecewise) or not isinstance(value, sympy.Expr):
        return max(degrees)
    if value.is_Mul:
        return sum(degrees)
    if value.is_Pow and value.exp.is_Rational and value.exp.q <= 12:
        return degrees[0] * max(1.0, abs(float(value.exp)))
    return MAX_DEGREE / 4 * max(degrees) ** 3
