"""Comparing an answer on another scale than the truth: in another unit, in percent or in polar form."""

import cmath
import math
from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction

import sympy

from blattwerk.kinds.base.compare_numbers import Assessment, assess
from blattwerk.kinds.base.marks import Match
from blattwerk.maths.equality import as_fraction, components
from blattwerk.maths.rounding import DEFAULT, Precision, float_noise
from blattwerk.reader.expression import ScalarReading
from blattwerk.reader.meaning import Meaning, Scale
from blattwerk.reader.tree import Name, Node, integer, numbers, operands, operation, ungrouped
from blattwerk.reader.units.conversion import SAME, Conversion
from blattwerk.reader.units.tokens import units_in
from blattwerk.verdicts import NEEDS_A_PERSON, Note

CompareOn = Callable[[ScalarReading, Conversion], Match]
NO_UNIT = Note("number", "no_unit")
_WITHOUT_UNIT = Fraction(1, 2)  # what the right number earns
_WORST_FIRST = ("wrong", "imprecise", "partial", *NEEDS_A_PERSON, "correct")


def compare_quantity(reading: ScalarReading, compare: CompareOn) -> Match:
    """Judge an answer with a unit.

    `compare` judges the bare number, given its conversion to the part's unit.
    """
    match = _compare_meaning(reading.meaning, compare)
    is_right = _is_right(match)
    if not is_right or reading.open:
        for reason, rival in reading.rivals:
            if _is_right(_compare_meaning(rival, compare)) != is_right:
                return Match("unreadable", note=Note("unreadable", reason))
    return match


def _is_right(match: Match) -> bool:
    return match.verdict in ("correct", "partial")


def _compare_meaning(meaning: Meaning, compare: CompareOn) -> Match:
    """Compare under each scale that the unit may mean, and return the best match."""
    scales = meaning.measure.scales if meaning.measure else (Scale(SAME),)
    if not scales:
        units = ", ".join(dict.fromkeys(unit.text for unit in units_in(meaning.written)))
        return Match("wrong", note=Note("number", "dimension", detail=units))
    bare = ScalarReading(replace(meaning, measure=None))
    matches = (_less_unit(compare(bare, scale.conversion), scale.lacks_unit) for scale in scales)
    return max(matches, key=lambda match: _WORST_FIRST.index(match.verdict))


def _less_unit(match: Match, lacks_unit: bool) -> Match:
    if not lacks_unit or match.verdict in NEEDS_A_PERSON:
        return match
    if match.verdict == "correct":
        return Match("partial", _WITHOUT_UNIT, NO_UNIT, flaw=match.flaw)
    return Match("wrong", note=NO_UNIT)


def assess_converted(
    reading: ScalarReading, target: sympy.Expr, scale: Conversion, precision: Precision, approximate: bool
) -> Assessment:
    """A decimal is right if it is well rounded in its own unit, or close enough in the part's.

    `target` and `precision` are in the part's unit.
    """
    if scale == SAME:
        return assess(reading, target, precision, approximate=approximate)
    converted, parts = scale.back(target), components(target)
    if parts is None:
        return assess(reading, converted, approximate=approximate)
    size = min(filter(None, map(abs, parts)), default=Fraction(0))
    is_decimal = reading.meaning.places is not None or reading.meaning.is_integer
    is_loose = approximate or is_decimal or precision.absolute is not None
    radius = (precision.radius(size) if is_loose else float_noise(size)) / (as_fraction(scale.factor) or 1)
    near = assess(reading, converted, Precision(absolute=radius))
    if near.verdict == "correct" or precision.absolute is not None:
        return near
    if precision.places is None and not scale.offset:
        return assess(reading, converted, precision, approximate=approximate)
    own = assess(reading, converted, DEFAULT)
    is_whole = scale.offset and reading.meaning.is_integer
    if own.verdict == "wrong" and is_whole and assess(reading, converted, Precision(0)).verdict == "correct":
        return Assessment("imprecise")  # 293 K for 20 °C
    return Assessment("imprecise") if own.verdict == "correct" and not precision.is_default else own


def assess_polar(meaning: Meaning, target: sympy.Expr, precision: Precision) -> Assessment:
    """Judge 112∠26,6° by its magnitude and its angle, each as a rounded number. Other forms are wrong."""
    polar, parts = _polar(meaning.tree), components(target)
    if polar is None or parts is None or precision.absolute is not None:
        return Assessment("wrong")
    magnitude, angle, radians = polar
    wanted, typed = complex(*parts), float(angle.number or 0)
    # ∠330° is ∠-30°, so the wanted angle is taken in the same turn as the typed one.
    wanted_angle = typed + math.remainder(cmath.phase(wanted) - radians, math.tau) * typed / radians
    pairs = ((magnitude, abs(wanted)), (angle, wanted_angle))
    verdicts = [_assess_rounded(each, value, precision) for each, value in pairs]
    return min(verdicts, key=lambda each: _WORST_FIRST.index(each.verdict))


def _assess_rounded(meaning: Meaning, value: float, precision: Precision) -> Assessment:
    if meaning.is_integer and meaning.number == round(value) and abs(value) >= 10:  # 53° for 53,13°
        meaning = replace(meaning, places=0)
    target = sympy.Rational(f"{value:.12g}")
    return assess(ScalarReading(meaning), target, precision, approximate=True)


def _polar(tree: Node) -> tuple[Meaning, Meaning, float] | None:
    """If the tree is r e^(iφ) with a decimal or degrees in φ, return r, that numeral, and φ in radians."""
    *factors, last = operands(ungrouped(tree), "mul") or [ungrouped(tree)]
    match operands(last, "pow", "exp"):
        case (Name(value=sympy.E), exponent) | (exponent,):
            typed = [each for each in numbers(exponent) if each not in (integer(1), integer(180))]
            parts = Meaning.of(exponent).parts
        case _:
            return None
    is_rounded = len(typed) == 1 and (typed[0].places is not None or integer(180) in numbers(exponent))
    if not is_rounded or not parts or parts[0] or not parts[1]:
        return None
    magnitude = Meaning.of(operation("mul", *factors) if len(factors) > 1 else [*factors, integer(1)][0])
    return (magnitude, Meaning.of(typed[0]), float(parts[1])) if magnitude.number else None
