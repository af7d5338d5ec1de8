"""Compare a number or a formula with one value, by equality and by the rounding rule."""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal

import sympy

from blattwerk.kinds.base.rounded_decimals import Unrounded, unrounded
from blattwerk.maths.equality import as_fraction, components, decide
from blattwerk.maths.rounding import (
    DEFAULT,
    PLACES,
    SINGLE_NOISE,
    Precision,
    exponent,
    float_noise,
    half_unit,
    is_close,
    last_place,
)
from blattwerk.maths.safe_simplify import evaluated
from blattwerk.reader.errors import Reason, Unreadable
from blattwerk.reader.expression import ScalarReading
from blattwerk.reader.meaning import Meaning
from blattwerk.reader.tree import Numeral

Closeness = Literal["correct", "imprecise", "wrong", "unreadable"]
Parts = tuple[Fraction, Fraction]

WHOLE = Precision(absolute=SINGLE_NOISE)  # the precision of a count: only float noise is tolerated
_BEST_FIRST = ("correct", "unreadable", "imprecise", "wrong")
_FLOAT32_DIGITS = 7
_MAX_SPREAD = Fraction(1, 20)  # what rounding to two significant digits can cause


@dataclass(frozen=True)
class Assessment:
    verdict: Closeness
    reason: Reason | None = None  # why a person has to decide
    unrounded: sympy.Expr | None = None  # see Match


def rounded_verdict(reading: ScalarReading, target: sympy.Expr, *, count: bool = False) -> Closeness:
    """The verdict by the sheet's rule. `count` says that the target counts something."""
    return assess(reading, target, WHOLE if count else DEFAULT).verdict


def assess(
    reading: ScalarReading, target: sympy.Expr, precision: Precision = DEFAULT, *, approximate: bool = False
) -> Assessment:
    """Judge a reading against the target. If the target is `approximate`, fractions may be roundings too."""
    rule = _Rule(target, components(target), precision, approximate or precision.absolute is not None)
    correct = rule.is_correct(reading.meaning)
    if correct is None:
        return Assessment("unreadable", "undecided")
    if not correct and (rounded := assess_rounded(reading.meaning, target, precision)):
        return rounded
    if reason := _doubt(reading, rule, correct):
        return Assessment("unreadable", reason)
    return Assessment("correct" if correct else "imprecise" if rule.is_close(reading.meaning) else "wrong")


def assess_rounded(
    meaning: Meaning,
    target: sympy.Expr,
    precision: Precision,
    compared: Callable[[sympy.Expr], sympy.Expr] = lambda formula: formula,
) -> Assessment | None:
    """Judge a formula with rounded decimals, as 0,33x for x/3. None if no such rounding fits.

    `compared` is applied to both formulas before they are compared.
    """
    if meaning.parts is not None:
        return None
    wanted = compared(target)
    try:
        exact = unrounded([meaning.tree], lambda formulas: [(compared(formulas[0]), wanted)], precision)
    except Unreadable as error:
        return Assessment("unreadable", "over_limit" if error.reason == "over_limit" else "undecided")
    if exact is None or (verdict := judge_decimals(exact, precision)) == "wrong":
        return None
    is_equal = decide(compared(exact.formulas[0]), wanted)
    if is_equal is None:
        return Assessment("unreadable", "undecided")
    return Assessment(verdict, unrounded=exact.formulas[0]) if is_equal else None


def judge_decimals(exact: Unrounded, precision: Precision) -> Closeness:
    """Judge each decimal as a rounding of its exact number, and return the worst verdict."""
    return max((_judge_decimal(*each, precision) for each in exact.decimals), key=_BEST_FIRST.index)


def _judge_decimal(typed: Numeral, value: sympy.Expr, precision: Precision) -> Closeness:
    """Judge one decimal in a formula. 1,0001 for 1 is only imprecise, since no rounding of 1 gives it."""
    verdict = assess(ScalarReading(Meaning.of(typed)), value, precision).verdict
    number = as_fraction(value) or Fraction(0)
    is_short = (places := last_place(number)) is not None and places <= (typed.places or 0)
    is_off = precision.is_default and is_short and abs(typed.value - number) > float_noise(number)
    return "imprecise" if verdict == "correct" and is_off else verdict


def _doubt(reading: ScalarReading, rule: "_Rule", correct: bool) -> Reason | None:
    """Give a reason to ask a person, as when another reading of the text gets another verdict."""
    if not correct or reading.open:
        for reason, rival in reading.rivals:
            if rule.is_correct(rival) != correct:
                return reason
    if correct:
        return None
    meaning, target = reading.meaning, rule.target
    if (
        rule.parts is None
        and target.free_symbols
        and meaning.expression.has(sympy.I)
        and not target.has(sympy.I)
    ):
        return "unknown_symbol"  # In a real formula, an i is more likely an index.
    # A 3 for 3.004 is either 3.00 without its zeros or a claim that the result is whole.
    if rule.precision.is_default and rule.parts and meaning.is_integer and meaning.number:
        is_near = abs(meaning.number - rule.parts[0]) + abs(rule.parts[1]) <= half_unit(PLACES)
        return "bare_integer" if is_near else None
    return None


@dataclass(frozen=True)
class _Rule:
    target: sympy.Expr
    parts: Parts | None
    precision: Precision
    is_loose: bool

    def is_correct(self, meaning: Meaning) -> bool | None:
        if self.parts is None or meaning.parts is None or not self._may_be_rounded(meaning):
            return _is_rearranged(meaning.expression, self.target) or decide(meaning.expression, self.target)
        pairs = [pair for pair in zip(meaning.parts, self.parts, strict=True) if pair[0] != pair[1]]
        return all(self._accepts(meaning, typed, value) for typed, value in pairs)

    def is_close(self, meaning: Meaning) -> bool:
        if self.parts is None or meaning.parts is None or self.precision.absolute is not None:
            return False
        # A bare 3 for 8/3 is a guess, unless the part asks for a rounding to whole numbers.
        asks_for_whole = meaning.is_integer and self.precision.places_for(self.parts[0]) <= 0
        return (meaning.places is not None or asks_for_whole) and all(
            self._accepts(meaning, typed, value) or self._is_close(meaning, typed, value)
            for typed, value in zip(meaning.parts, self.parts, strict=True)
        )

    def _may_be_rounded(self, meaning: Meaning) -> bool:
        if self.is_loose or meaning.places is not None:
            return True
        return not self.precision.is_default and meaning.is_integer

    def _accepts(self, meaning: Meaning, typed: Fraction, value: Fraction) -> bool:
        precision, scientific = self.precision, meaning.is_scientific
        if any(precision.accepts(each, value, scientific=scientific) for each in _meant(meaning, typed)):
            return True
        if meaning.is_calculation:
            error = abs(typed - value)
            is_near = precision.absolute is None and error <= _MAX_SPREAD * abs(value)
            return is_near and error <= meaning.spread(self._is_rounded_input)
        is_float = exponent(typed) + 1 + (meaning.places or 0) >= _FLOAT32_DIGITS
        return precision.is_default and is_float and abs(typed - value) <= SINGLE_NOISE * abs(value)

    def _is_rounded_input(self, value: Fraction, places: int) -> bool:
        """Whether a decimal in a calculation may be rounded. One with fewer digits than required is exact."""
        return bool(value) and places >= self.precision.places_for(value)

    def _is_close(self, meaning: Meaning, typed: Fraction, value: Fraction) -> bool:
        places, needed = meaning.places_of(typed), self.precision.places_for(value)
        if places > needed and not meaning.is_calculation:
            places = min(places, max(needed, last_place(typed) or 0))  # 2,660 earns what 2,66 does.
        return any(is_close(each, places, value) for each in _meant(meaning, typed))


def _is_rearranged(answer: sympy.Expr, target: sympy.Expr) -> bool:
    """A shortcut: whether SymPy's automatic simplification already turns the answer into the target."""
    return not answer.is_Atom and _is_arithmetic(answer) and evaluated(answer) == target


def _is_arithmetic(node: sympy.Expr) -> bool:
    """Whether it has only sums, products and whole powers. Simplifying others may widen their domain."""
    if node.is_Pow:
        return bool(node.exp.is_Integer) and _is_arithmetic(node.base)
    return bool(node.is_Atom or ((node.is_Add or node.is_Mul) and all(map(_is_arithmetic, node.args))))


def _meant(meaning: Meaning, typed: Fraction) -> list[Fraction]:
    """The typed value. 2.666... also stands for all up to 2.667."""
    if not (meaning.cut_off and typed and meaning.places is not None):
        return [typed]
    return [typed, typed + half_unit(meaning.places) * (1 if typed > 0 else -1)]
