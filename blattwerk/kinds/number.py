"""A number: real, complex or infinite, perhaps with a unit, exact or rounded by the part's precision."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache
from math import isqrt
from typing import Any, Literal, Self, cast

import sympy

from blattwerk.kinds.base.compare_numbers import WHOLE
from blattwerk.kinds.base.compare_quantities import assess_converted, assess_polar
from blattwerk.kinds.base.form_option import demanded, in_form
from blattwerk.kinds.base.kind import PublicOption, Samples, VariantSetting
from blattwerk.kinds.base.marks import Answer, Carried, Mark, Match, Reading
from blattwerk.kinds.base.number_options import (
    UNIT,
    PrecisionOptions,
    checked_options,
    precision_fields,
    precision_notes,
    without_floats,
)
from blattwerk.kinds.base.protocols import Blank, HasBlanks, Numeric
from blattwerk.kinds.base.scalar import Scalar, matched
from blattwerk.kinds.base.widgets import Line
from blattwerk.maths import decimals, printing
from blattwerk.maths.equality import as_fraction, components, is_infinity
from blattwerk.maths.rounding import DEFAULT, LARGE, Precision, distinguishable, float_noise
from blattwerk.maths.values import Value
from blattwerk.reader import display
from blattwerk.reader.errors import Unreadable
from blattwerk.reader.expression import ScalarReading
from blattwerk.reader.forms import Form
from blattwerk.reader.quantities import read_percent
from blattwerk.reader.scalar import read_value
from blattwerk.reader.tree import numbers
from blattwerk.reader.units.conversion import Conversion
from blattwerk.reader.units.tokens import parse_unit
from blattwerk.verdicts import Note

_ABOUT = r"\approx"
SAMPLING_ERROR = Fraction(3, 100)  # two standard errors of a variance from 10,000 draws


@dataclass(frozen=True, kw_only=True)
class NumberOptions(PrecisionOptions):
    """docs/kinds.md describes them."""

    public = (UNIT, *map(PublicOption.flag, ("percent", "count", "smallest")))

    form: Form | None = None
    imaginary: Literal["i", "j"] | None = None

    def build(self) -> "Number":
        if self.imaginary not in (None, "i", "j"):
            raise ValueError(f'`imaginary` is "i" or "j", not {self.imaginary!r}')
        return Number(**checked_options(vars(self)))


@dataclass(frozen=True, kw_only=True)
class Number(Scalar, Numeric, HasBlanks):
    name = "number"
    options = NumberOptions

    minimum: sympy.Expr | None = None
    maximum: sympy.Expr | None = None
    count: bool = False
    smallest: bool = False  # the question asks for the least count that suffices, so "k ≥ 40" means 40
    precision: Precision = DEFAULT
    approximate: bool = False
    percent: bool = False
    show: str | None = None
    imaginary: str = "i"  # the letter that keys and solutions print
    scale: Value = sympy.S.Zero  # what a relative tolerance refers to when the value is zero

    # The author's side

    def to_value(self, raw: Any) -> Value:
        return super().to_value(without_floats(raw, self.approximate))

    def validate(self, value: Value) -> str | None:
        if problem := super().validate(value):
            return problem
        if self.count and not value.is_Integer:
            return f"is {value}, which is no whole number."
        if not is_infinity(value) and components(value) is None:
            return f"is {value}, whose value cannot be worked out."
        if self.minimum is None and self.maximum is None:
            return None
        if not _is_real(value) or not _is_between(self.minimum, value, self.maximum):
            return f"is {value}, which is outside the part's minimum and maximum."
        return None

    def for_variant(self, setting: VariantSetting) -> Self:
        kind = super().for_variant(setting)
        if absolute := self._of_givens("absolute", setting):
            kind = replace(kind, **precision_fields(Precision(absolute=absolute), self.percent))
        is_relative = kind.tolerance is not None and setting.truth is not None
        return replace(kind, scale=setting.truth / 10) if is_relative else kind

    def distinct(self, a: Value, b: Value) -> bool:
        if self.count or is_infinity(a) or is_infinity(b):
            return bool(a != b)
        if self.tolerance is not None and _modulus(a, b) <= self.tolerance * (_modulus(a) + _modulus(b)):
            return False
        return distinguishable(a, b, self.rounding)

    # Reading

    def read_value(self, text: str) -> ScalarReading:
        if self.percent:
            return read_percent(text)
        return self._parse_count(text) if self.count else super().read_value(text)

    def _parse_count(self, text: str) -> ScalarReading:
        """A count may be given as a lower bound, or as the end of a chain that rounds up or down."""
        try:
            reading = read_value(text)
        except Unreadable as error:
            if error.is_minimum and self.smallest:
                return cast(ScalarReading, error.likely)
            chain: Sequence[ScalarReading] = error.readings or ()
            if error.reason == "chain" and _ends_in_a_neighbour(chain):
                return chain[-1]
            raise
        # In 112,94 ≈ 113 the whole number is the answer.
        rounded = (rival for why, rival in reading.rivals if why == "chain")
        return next(map(ScalarReading, rounded), reading)

    # Marking

    def _compare_converted(self, reading: ScalarReading, value: Value, scale: Conversion) -> Match:
        precision = WHOLE if self.count and value.is_Integer else self.rounding
        found = assess_converted(reading, value, scale, precision, self.approximate)
        if found.verdict != "correct" and self.tolerance is not None and not is_infinity(value):
            near = Precision(absolute=self.tolerance * _modulus(value or self.scale))
            if assess_converted(reading, value, scale, near, self.approximate).verdict == "correct":
                return Match("correct")
        if found.verdict in ("wrong", "imprecise") and reading.meaning.expression.has(sympy.I):
            polar = assess_polar(reading.meaning, scale.back(value), precision)
            found = polar if polar.verdict in ("correct", "imprecise") else found
        return matched(found)

    def estimates(self, reading: ScalarReading, value: Value) -> bool:
        if self.count or self.tolerance is not None:  # Such a part says itself how close is enough.
            return False
        return replace(self, tolerance=SAMPLING_ERROR).compare(reading, value).verdict == "correct"

    # Follow-through

    def carry(self, mark: Mark, truth: Value) -> Carried | None:
        if mark.reading is None:
            return None
        written, meant = mark.reading.value, mark.matched
        if written.is_Rational:
            if written.q > 10**6:
                written = _simplest(written, 10**6, abs(written) / 10**12)
            # Someone who wrote 2,92 may have gone on with that, or with the 35/12 in their calculator.
            if meant is None and 10**12 % written.q == 0:
                meant = _simplest(written, 12, sympy.Rational(1, 200 if 100 % written.q == 0 else 2000))
        if (carried := self._carried(mark.verdict, truth, written, meant)) is None:
            return None
        is_exact = not self.count and mark.verdict != "wrong" and (carried.values or meant == truth)
        text, is_worked = mark.answer.source or mark.answer.text, _shows_working(mark.reading)
        return replace(carried, exact=meant if is_exact else None, text=text, is_worked=is_worked)

    def is_plausible(self, value: Value, truth: Value) -> bool:
        if self.validate(value) is not None or (_is_real(truth) and not _is_real(value)):
            return False
        if is_infinity(value) or is_infinity(truth):
            return is_infinity(truth) and (is_infinity(value) or _size(value) <= 10**6)
        # An exercise may count up to an earlier answer, or raise something to it.
        return _size(value) <= (1000 if self.count else 10**6) * max(Fraction(1), _size(truth))

    # Showing

    def widget(self) -> Line:
        return Line(numeric=not (self.unit or self.form))

    def instructions(self) -> tuple[Note, ...]:
        return (*precision_notes(self.precision, self.unit, self.percent), *demanded(self.form))

    def _is_decimal(self, value: Value) -> bool:
        """Whether the value is shown without its exact form."""
        is_asked = self.approximate or self.percent or self.show == "decimal"
        return (
            not is_infinity(value)
            and not (self.count or self.form)
            and (is_asked or decimals.is_unwieldy(value))
        )

    def _decimal(self, value: Value, language: str | None, alone: bool = True) -> str:
        shown = value * 100 if self.percent else value
        return self._lettered(decimals.written(shown, language, self.precision, alone=alone))

    def _lettered(self, text: str) -> str:
        return re.sub(r"(?<![A-Za-z])[iI](?![A-Za-z])", self.imaginary, text)

    def to_text(self, value: Value) -> str:
        if self._is_decimal(value) or (self.unit and decimals.is_exact(value, self.precision)):
            number = self._decimal(value, None)
        else:
            number = "-∞" if value == -sympy.oo else "∞" if value == sympy.oo else self._spelt(value)
        number = self._lettered(number)
        return f"{number} %" if self.percent and not is_infinity(value) else self._with_unit(number, value)

    def in_text(self, value: Value, language: str) -> str | None:
        is_share = self.percent and not (self.approximate or self.show or decimals.is_unwieldy(value))
        if is_share or value.is_Integer or not self._is_decimal(value):
            return None if self.imaginary == "i" else self._lettered(printing.latex(value, language))
        return self._lettered(decimals.written(value, language, self.rounding, alone=True))

    def in_digits(self, value: Value, language: str) -> str | None:
        if is_infinity(value):
            return None
        return self.latex_with_unit(self._decimal(value, language, alone=False), is_sum=_has_two_parts(value))

    def to_markdown(self, value: Value, language: str) -> str:
        if is_infinity(value) or self.count:
            return f"${self.latex_with_unit(printing.latex(value, language))}$"
        shown, is_sum = value * 100 if self.percent else value, _has_two_parts(value)
        is_exact = decimals.is_exact(shown, self.precision) and not (self.approximate or self.tolerance)
        if self._is_decimal(value) or self.tolerance or (self.unit and (is_exact or is_sum)):
            number = self._decimal(value, language, not self.tolerance)
            return f"${'' if is_exact else _ABOUT + ' '}{self.latex_with_unit(number, is_sum=is_sum)}$"
        return f"${self.latex_with_unit(self._lettered(self._with_decimal(value, language, is_exact)))}$"

    def _with_decimal(self, value: Value, language: str, is_exact: bool) -> str:
        if self.precision.is_default or (value.is_Integer and is_exact):
            return printing.approx(in_form(self.form, value), language)
        exact, digits = printing.latex(value, language), self._decimal(value, language)
        return digits if exact == digits else f"{exact} {'=' if is_exact else _ABOUT} {digits}"

    def latex_with_unit(self, latex: str, *, is_sum: bool = False) -> str:
        return (
            rf"{latex}\,{display.unit('%')}"
            if self.percent
            else super().latex_with_unit(latex, is_sum=is_sum)
        )

    def window(self, value: Value) -> tuple[Fraction, Fraction]:
        if (number := as_fraction(value)) is None:
            raise TypeError(f"{value} is not a real number")
        radius = Fraction(0) if self.count else self.rounding.radius(number, scientific=abs(number) >= LARGE)
        # With the noise, a tie such as 0.125 passes as both 0.12 and 0.13, as it does on paper.
        radius += 0 if self.count or self.rounding.is_default else min(float_noise(number), radius / 1000)
        factor = 100 if self.percent else 1
        return number * factor, max(radius, (self.tolerance or 0) * abs(number)) * factor

    def blanks(self, value: Value) -> list[Blank]:
        if self.form or not value.is_finite:
            return []
        unit = "%" if self.percent else parse_unit(self.unit).text if self.unit else ""
        real, imaginary = value.as_real_imag()
        parts = {"": real} if imaginary == 0 else {"Re:": real, "Im:": imaginary}
        return [
            Blank(self.window(v), before=label, after=unit, instruction="decimals")
            for label, v in parts.items()
        ]

    def samples(self, value: Value) -> Samples:
        right = [self.to_text(value), self.to_markdown(value, "de")]
        if not (value.is_Integer or self.form) and not is_infinity(value):
            digits = self._decimal(value, None, alone=False)
            right += [self._with_unit(each, value) for each in (digits, digits.replace(".", ","))]
        wrong = (slip for slip in _slips(value, self.count) if self.distinct(slip, value))
        return Samples([Answer(text) for text in right], wrong, [Answer(f"{self.to_text(value)} +* (")])


def _slips(value: sympy.Expr, is_count: bool) -> Iterable[sympy.Expr]:
    if is_infinity(value):
        return [-value, sympy.Integer(0), sympy.Integer(1)]
    if is_count or not value:
        return [value + step for step in (-2, -1, 1, 2) if value + step > 0] or [value + 1]
    return (value * tenths / 10 for tenths in (5, 6, 7, 8, 12, 13, 14, 15, 20))


def _ends_in_a_neighbour(chain: Sequence[ScalarReading]) -> bool:
    """Whether the last member is the whole number just above or below all others, as in 17,33 ≈ 18."""
    numbers = [each.meaning.number for each in chain if each.meaning.number is not None]
    if not numbers or len(numbers) < len(chain) or not chain[-1].meaning.is_integer:
        return False
    return all(abs(each - numbers[-1]) < 1 for each in numbers)


def _shows_working(reading: Reading) -> bool:
    """Whether the value comes from a calculation with three different numbers or more."""
    meanings = (reading.meaning, *reading.chain) if isinstance(reading, ScalarReading) else ()
    return any(len({number.value for number in numbers(each.tree)}) > 2 for each in meanings)


def _has_two_parts(value: sympy.Expr) -> bool:
    return all(components(value) or (0,))


def _is_real(value: sympy.Expr) -> bool:
    return is_infinity(value) or as_fraction(value) is not None


def _size(value: sympy.Expr) -> Fraction:
    real, imaginary = components(value) or (Fraction(0), Fraction(0))
    return max(abs(real), abs(imaginary)) if imaginary else abs(real)


def _modulus(value: sympy.Expr, centre: sympy.Expr = sympy.S.Zero) -> Fraction:
    """The distance between two numbers, to 50 digits. SymPy's own `abs` is slow for complex ones."""
    (a, b), (c, d) = (components(each) or (Fraction(0), Fraction(0)) for each in (value, centre))
    if b == d:
        return abs(a - c)
    above, below = ((a - c) ** 2 + (b - d) ** 2).as_integer_ratio()
    return Fraction(isqrt(above * below * 10**100), below * 10**50)


def _is_between(low: Any, value: sympy.Expr, high: Any) -> bool:
    """Compare numerically, since SymPy's own comparison may never finish."""
    return (low is None or _digits(low) <= _digits(value)) and (
        high is None or _digits(value) <= _digits(high)
    )


@lru_cache(maxsize=1024, typed=True)
def _digits(value: Any) -> Fraction | float:
    return float(value) if (number := as_fraction(sympy.S(value))) is None else number


def _simplest(value: sympy.Expr, denominator: int, within: sympy.Expr) -> sympy.Expr:
    """The plain fraction that a decimal is a rounding of, as 4.333333333333333 is of 13/3."""
    if value.q <= denominator:
        return value
    near = value.limit_denominator(denominator)
    return near if abs(near - value) <= within else value
