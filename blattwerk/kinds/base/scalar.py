"""What numbers and formulas share: one SymPy expression, read by the parser of typed answers."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from typing import Any, Self

import sympy

from blattwerk.kinds.base.compare_numbers import Assessment, assess
from blattwerk.kinds.base.compare_quantities import compare_quantity
from blattwerk.kinds.base.form_option import check_form, demanded, form_flaw, in_form
from blattwerk.kinds.base.kind import Function, Kind, VariantSetting
from blattwerk.kinds.base.marks import Answer, Match
from blattwerk.kinds.base.number_options import SymbolUnits, checked_distance, precision_notes, symbol_notes
from blattwerk.kinds.base.symbols import stray_symbols
from blattwerk.maths import decimals, printing
from blattwerk.maths.computed import Data, Exact, unwrapped
from blattwerk.maths.equality import INFINITE, as_fraction, equal, is_infinity
from blattwerk.maths.rounding import distinguishable, exponent
from blattwerk.maths.tolerance import is_within
from blattwerk.maths.values import Value, exact, is_scalar
from blattwerk.reader import display
from blattwerk.reader.errors import Unreadable
from blattwerk.reader.expression import ScalarReading
from blattwerk.reader.forms import Form
from blattwerk.reader.python_source import is_mathematics, is_python
from blattwerk.reader.quantities import read_quantity
from blattwerk.reader.scalar import read_scalar, read_value
from blattwerk.reader.surrounding_words import understand_member
from blattwerk.reader.units.conversion import SAME, Conversion
from blattwerk.reader.units.tokens import parse_unit, wanted_unit
from blattwerk.verdicts import Note

_LARGEST = 10**15
_PLACES = 12


@dataclass(frozen=True, kw_only=True)
class Scalar(Kind):
    is_mathematical = True

    form: Form | None = None
    symbol_units: SymbolUnits = ()
    tolerance: Fraction | None = None
    of_givens: tuple[tuple[str, Function], ...] = ()  # options that are functions of the givens, by name

    def __post_init__(self) -> None:
        check_form(self.form)

    def to_value(self, raw: Any) -> Value:
        value = exact(raw)
        if value is not None and not is_scalar(value):
            raise TypeError(f"a {self.name} is one value, but this returns {raw!r:.60}")
        return value

    def validate(self, value: Value) -> str | None:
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
        if self.tolerance and (is_within(a, b, self.tolerance) or is_within(b, a, self.tolerance)):
            return False
        return distinguishable(a, b)

    def for_variant(self, setting: VariantSetting) -> Self:
        tolerance = self._of_givens("tolerance", setting)
        return self if tolerance is None else replace(self, tolerance=tolerance)

    def _of_givens(self, option: str, setting: VariantSetting) -> Fraction | None:
        """The option's value, if it is a function of the givens."""
        function = dict(self.of_givens).get(option)
        return function.apply(setting.values(), partial(checked_distance, option)) if function else None

    def read(self, answer: Answer) -> ScalarReading | None:
        return read_scalar(answer.text, self.symbols, self.read_value, bool(self.unit))

    def read_value(self, text: str) -> ScalarReading:
        """Read normalised text that states one value. Raises Unreadable."""
        if self.unit:
            return read_quantity(text, wanted_unit(self.unit, self.symbol_units), self.symbols)
        return read_value(text, frozenset(self.symbols))

    def read_member(self, text: str) -> ScalarReading:
        """Read one entry of a grid or a set. Raises Unreadable."""
        return understand_member(text, self.read_value, bool(self.unit))

    def looks_typed(self, source: str) -> bool:
        if self.unit and re.match(r"[-(\[]*[0-9]", source) and not is_python(source):
            with suppress(Unreadable):
                return self.read(Answer(source)) is not None
        return is_mathematics(source, self.symbols)

    def data_to_text(self, data: Data) -> str:
        """Spell a computed value.

        A quantity may be a pair like `(x, "m")`. With `form`, 3/4 stays a fraction.
        """
        match data:
            case [number, str(unit)] if self.unit:
                text = self.data_to_text(number)
                return f"({text}) {unit}" if re.search(r"[ *]", text) else f"{text} {unit}"
        single = unwrapped(data)
        return single.text if self.form and isinstance(single, Exact) else super().data_to_text(data)

    def compare(self, reading: ScalarReading, value: Value) -> Match:
        if reading.meaning.measure or any(rival.measure for _, rival in reading.rivals):
            return compare_quantity(reading, partial(self._compare_in_form, value))
        return self._compare_in_form(value, reading, SAME)

    def _compare_in_form(self, value: Value, reading: ScalarReading, scale: Conversion) -> Match:
        match = self._compare_converted(reading, value, scale)
        if not self.form or match.flaw or match.verdict not in ("correct", "imprecise", "partial"):
            return match
        value = scale.back(value)
        if self.form == "exact":
            is_rounded = match.unrounded is not None or (value.is_number and not equal(reading.value, value))
            return replace(
                match, flaw=Match("wrong_form", note=Note("forms", "exact")) if is_rounded else None
            )
        return replace(match, flaw=form_flaw(self.form, reading, value))

    def _compare_converted(self, reading: ScalarReading, value: Value, scale: Conversion) -> Match:
        """`scale` converts from the unit that the answer was written in to the part's."""
        match = self._compare_value(reading, wanted := scale.back(value))
        if self.tolerance and match.verdict in ("wrong", "imprecise"):
            return (
                Match("correct") if is_within(reading.meaning.expression, wanted, self.tolerance) else match
            )
        return match

    def _compare_value(self, reading: ScalarReading, value: Value) -> Match:
        return matched(assess(reading, value, self.rounding))

    def instructions(self) -> tuple[Note, ...]:
        notes = precision_notes(self.rounding, self.unit, percent=False)
        return (*notes, *symbol_notes(self.symbol_units), *demanded(self.form))

    def summary(self, reading: ScalarReading) -> str:
        """`8/3` if exact, `2.67` if perhaps rounded, and a formula as SymPy prints it."""
        number = as_fraction(reading.value)
        if number is not None and abs(number) >= _LARGEST:
            return ""
        if number is None and (parts := reading.meaning.parts) and max(map(abs, parts)) < _LARGEST:
            return decimals.written(reading.value, None, alone=True)
        if number is None or (self.symbols and not reading.value.is_Rational):
            try:
                return self.to_text(reading.value)
            except ValueError:  # Python refuses to print an integer of thousands of digits.
                return ""
        return _as_summary(number, reading)

    def to_text(self, value: Value) -> str:
        return self._with_unit(self._spelt(value), value)

    def _spelt(self, value: Value) -> str:
        return str(printing.plain(in_form(self.form, value)))

    def _with_unit(self, text: str, value: Value) -> str:
        if not self.unit:
            return text
        unit = wanted.text if (wanted := parse_unit(self.unit)).is_difference else self.unit
        return f"{text} {unit}" if value.is_Number else f"({text}) {unit}"

    def latex_with_unit(self, latex: str, *, is_sum: bool = False) -> str:
        if not self.unit:
            return latex
        number, unit = rf"\left({latex}\right)" if is_sum else latex, parse_unit(self.unit).text
        return number + ("" if unit == "°" else r"\,") + display.unit(unit)

    def to_markdown(self, value: Value, language: str) -> str:
        return f"${printing.approx(in_form(self.form, value), language)}$"


def _as_summary(number: Fraction, reading: ScalarReading) -> str:
    places = reading.meaning.places
    if places is None and number.denominator < _LARGEST:
        return str(number)
    if 0 < abs(number) < 10**-6:
        return f"{float(number):.{_PLACES}g}"
    if places is not None:  # A conversion moves the last digit along with the first.
        own = reading.meaning.number or number
        places = reading.meaning.places_of(own) + exponent(own) - exponent(number)
    return f"{float(number):.{_PLACES if places is None else min(max(places, 0), _PLACES)}f}"


def matched(assessment: Assessment) -> Match:
    note = Note("unreadable", assessment.reason) if assessment.reason else None
    return Match(assessment.verdict, note=note, unrounded=assessment.unrounded)
