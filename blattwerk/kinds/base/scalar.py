"""What numbers and formulas share: one SymPy expression, read by the parser of typed answers."""

from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import sympy

from blattwerk.kinds.base.forms import check_form, demanded, held_to, in_form
from blattwerk.kinds.base.kind import Kind, Unclear
from blattwerk.kinds.base.marks import Answer, Mark, Match, Note, Target
from blattwerk.kinds.base.symbols import stray_symbols
from blattwerk.maths import decimals, printing, typed
from blattwerk.maths.computed import Data, Exact, unwrapped
from blattwerk.maths.equality import INFINITE, as_fraction, equal, is_infinity
from blattwerk.maths.forms import Form
from blattwerk.maths.rounding import distinguishable, exponent
from blattwerk.maths.values import Value, exact

_LARGEST = 10**15
_PLACES = 12


@dataclass(frozen=True, kw_only=True)
class Scalar(Kind):
    is_mathematical = True

    form: Form | None = None

    def __post_init__(self) -> None:
        check_form(self.form)

    def accept(self, raw: Any) -> Value:
        value = exact(raw)
        if value is not None and (not isinstance(value, sympy.Expr) or value.is_Matrix):
            raise TypeError(f"a {self.name} is one value, but this returns {raw!r:.60}")
        return value

    def objection(self, value: Value) -> str | None:
        if not isinstance(value, sympy.Expr):
            return f"is {value!r}, which is neither a number nor a formula."
        if value.is_Rational:
            return None
        if problem := stray_symbols(value, self.symbols):
            return problem
        if value.has(sympy.nan, sympy.zoo) or (value.has(*INFINITE) and not is_infinity(value)):
            return f"is {value}, which is not a real number, a complex one or infinity."
        return None

    def distinct(self, a: Value, b: Value) -> bool:
        return distinguishable(a, b)

    def read(self, answer: Answer) -> typed.Reading | None:
        try:
            return self._parse(answer.text)
        except typed.Unreadable as error:
            raise Unclear(Note("unreadable", error.reason), error.readings, error.likely) from None

    def _parse(self, text: str) -> typed.Reading | None:
        return typed.read(text, self.symbols)

    def looks_typed(self, source: str) -> bool:
        return typed.is_mathematics(source, self.symbols)

    def computed(self, data: Data) -> str:
        """Where the form counts, a computed 3/4 must not turn into 0.75."""
        single = unwrapped(data)
        return single.text if self.form and isinstance(single, Exact) else super().computed(data)

    def compare(self, reading: typed.Reading, value: Value) -> Match:
        return matched(typed.assess(reading, value))

    def judge(
        self, reading: typed.Reading, truth: Value, targets: Iterable[Target], imprecise: Fraction
    ) -> Mark:
        return held_to(self.form, super().judge(reading, truth, targets, imprecise))

    def instructions(self) -> tuple[Note, ...]:
        return demanded(self.form)

    def same(self, a: typed.Reading, b: typed.Reading) -> bool:
        return equal(a.value, b.value)

    def rounded_from(self, reading: typed.Reading, targets: Iterable[Target]) -> Target | None:
        if reading.meaning.places is None:
            return None
        return next(
            (each for each in targets if self.compare(reading, each.value).verdict == "correct"), None
        )

    def plain(self, reading: typed.Reading) -> str:
        """`8/3` if exact, `2.67` if perhaps rounded, and a formula as SymPy prints it."""
        number = as_fraction(reading.value)
        if number is not None and abs(number) >= _LARGEST:
            return ""
        if number is None and (parts := reading.meaning.parts) and max(map(abs, parts)) < _LARGEST:
            return decimals.written(reading.value, None, alone=True)
        if number is None or (self.symbols and not reading.value.is_Rational):
            try:
                return self.spell(reading.value)
            except ValueError:  # Python refuses to print an integer of thousands of digits.
                return ""
        return _plain_number(number, reading)

    def spell(self, value: Value) -> str:
        return str(printing.plain(in_form(self.form, value)))

    def result(self, value: Value, language: str) -> str:
        return f"${printing.approx(in_form(self.form, value), language)}$"

    def cell(self, variable: str, value: Value) -> str:
        is_bare = value.is_Rational and self.form != "factored"
        return f"{variable} = {self.spell(value)}" if is_bare else super().cell(variable, value)


def _plain_number(number: Fraction, reading: typed.Reading) -> str:
    places = reading.meaning.places
    if places is None and number.denominator < _LARGEST:
        return str(number)
    if 0 < abs(number) < 10**-6:
        return f"{float(number):.{_PLACES}g}"
    if places is not None:  # A conversion moves the last digit along with the first.
        own = reading.meaning.number or number
        places = reading.meaning.places_of(own) + exponent(own) - exponent(number)
    return f"{float(number):.{_PLACES if places is None else min(max(places, 0), _PLACES)}f}"


def matched(assessment: typed.Assessment) -> Match:
    return Match(
        assessment.verdict, note=Note("unreadable", assessment.reason) if assessment.reason else None
    )
