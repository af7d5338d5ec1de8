"""The kind `formula`."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import tee
from typing import Any, Self

import sympy

from blattwerk.kinds.base.forms import in_form
from blattwerk.kinds.base.kind import Samples
from blattwerk.kinds.base.marks import Answer, Carried, Mark, Match, Note, Target
from blattwerk.kinds.base.scalar import Scalar
from blattwerk.kinds.base.symbols import declared, listed
from blattwerk.kinds.base.widgets import Line
from blattwerk.kinds.formula import antiderivatives
from blattwerk.maths import printing, typed
from blattwerk.maths.forms import Form
from blattwerk.maths.typed.evaluation import evaluated
from blattwerk.maths.values import Value

MAX_DEGREE = 200


@dataclass(frozen=True, kw_only=True)
class Formula(Scalar):
    """With `antiderivative`, any function with the same derivative in that symbol is right."""

    name = "formula"

    antiderivative: sympy.Symbol | None = None
    constant: bool = False  # whether + C is required

    @classmethod
    def of(
        cls,
        *,
        symbols: Any = (),
        form: Form | None = None,
        antiderivative: sympy.Symbol | None = None,
        constant: bool = False,
    ) -> Self:
        if constant and antiderivative is None:
            raise ValueError("`constant` needs `antiderivative`, the symbol that is integrated over")
        variable = () if antiderivative is None else (antiderivative,)
        symbols = tuple(dict.fromkeys((*declared(symbols), *declared(variable))))
        return cls(symbols=symbols, form=form, antiderivative=antiderivative, constant=constant)

    def public(self) -> dict[str, Any]:
        return super().public() | (
            {"antiderivative": self.antiderivative.name} if self.antiderivative else {}
        )

    @classmethod
    def from_public(cls, public: Mapping[str, Any]) -> Self:
        kind = super().from_public(public)
        named = (symbol for symbol in kind.symbols if symbol.name == public.get("antiderivative"))
        return replace(kind, antiderivative=next(named, None))

    @classmethod
    def suits(cls, truth: Any, options: Mapping[str, Any]) -> int:
        if not isinstance(truth, sympy.Expr | int | Fraction) or getattr(truth, "is_Matrix", False):
            return 0
        has_symbols = getattr(truth, "free_symbols", None) or options.keys() & {"symbols", "antiderivative"}
        return 3 if has_symbols else 1

    @property
    def _reader(self) -> "Formula":
        """A plain formula that also knows the letters for a constant of integration."""
        return Formula(symbols=(*self.symbols, *antiderivatives.spare_constants(self.symbols)))

    def distinct(self, a: Value, b: Value) -> bool:
        if self.antiderivative is None:
            return super().distinct(a, b)
        return not all(antiderivatives.grow_alike(*pair, self.antiderivative) for pair in ((a, b), (b, a)))

    def read(self, answer: Answer) -> typed.Reading | None:
        if self.antiderivative is None:
            return super().read(answer)
        return self._reader.read(Answer(antiderivatives.without_remarks(answer.text)))

    def looks_typed(self, source: str) -> bool:
        return self._reader.looks_typed(source) if self.antiderivative else super().looks_typed(source)

    def compare(self, reading: typed.Reading, value: Value) -> Match:
        if self.antiderivative is None:
            return super().compare(reading, value)
        answer = reading.meaning.expression
        if (is_alike := antiderivatives.grow_alike(answer, value, self.antiderivative)) is None:
            return Match("review", note=Note("forms", "undecided"))
        if is_alike:
            return self._with_constant(answer)
        for reason, rival in reading.rivals:
            if antiderivatives.grow_alike(rival.expression, value, self.antiderivative):
                return Match("unreadable", note=Note("unreadable", reason))
        return Match("wrong")

    def _with_constant(self, answer: sympy.Expr) -> Match:
        constants = answer.free_symbols - set(self.symbols)
        if not self.constant or (len(constants) == 1 and antiderivatives.is_arbitrary(answer, *constants)):
            return Match("correct")
        return Match("wrong_form", note=Note("forms", "odd_constant" if constants else "no_constant"))

    def judge(
        self, reading: typed.Reading, truth: Value, targets: Iterable[Target], imprecise: Fraction
    ) -> Mark:
        targets, again = tee(targets)
        mark = super().judge(reading, truth, targets, imprecise)
        if self.constant and mark.verdict == "wrong":  # A mistake is named with or without its constant.
            return replace(self, constant=False).judge(reading, truth, again, imprecise)
        return mark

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
        return self.objection(value) is None and _degree(value) <= MAX_DEGREE

    def widget(self) -> Line:
        return Line()

    def spell(self, value: Value) -> str:
        return super().spell(value) + self._plus_constant

    def result(self, value: Value, language: str) -> str:
        return f"${printing.approx(in_form(self.form, value), language)}{self._plus_constant}$"

    @property
    def _plus_constant(self) -> str:
        return f" + {antiderivatives.spare_constants(self.symbols)[0]}" if self.constant else ""

    def instructions(self) -> tuple[Note, ...]:
        return (*super().instructions(), *([Note("forms", "ask_constant")] if self.constant else []))

    def hint(self, givens: Collection[str]) -> Note:
        is_taken = any(symbol.name in givens for symbol in self.symbols)
        return Note(
            "notebook",
            "hint_quoted" if is_taken else "hint_formula",
            fields={"symbols": listed(self.symbols)},
        )

    def samples(self, value: Value) -> Samples:
        right = [Answer(self.spell(value)), Answer(self.result(value, "de").strip("$"))]
        wrong = [value * tenths / 10 for tenths in (5, 15, 20)] if value != 0 else [value + 1]
        return Samples(right, wrong, [Answer(f"{self.spell(value)} +* (")])


def _degree(value: sympy.Expr) -> float:
    """Estimate how fast a formula grows. Exercises put numbers into it, and k^k^k would never come back."""
    if value.is_Atom:
        return float(value.is_Symbol)
    degrees = [_degree(argument) for argument in value.args]
    if value.is_Add or isinstance(value, sympy.Abs):
        return max(degrees)
    if value.is_Mul:
        return sum(degrees)
    if value.is_Pow and value.exp.is_Rational and value.exp.q <= 12:
        return degrees[0] * max(1.0, abs(float(value.exp)))
    return MAX_DEGREE / 4 * max(degrees) ** 3
