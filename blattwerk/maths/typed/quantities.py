"""Read and judge a number that is written on another scale than the truth: with a unit, or in percent."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import Literal

import sympy

from blattwerk.maths.equality import as_fraction
from blattwerk.maths.rounding import DEFAULT, Precision, float_noise, half_unit
from blattwerk.maths.typed import display
from blattwerk.maths.typed.answers import read
from blattwerk.maths.typed.evaluation import evaluated
from blattwerk.maths.typed.judging import Assessment, assess
from blattwerk.maths.typed.limits import MAX_CHARACTERS, MAX_MEMBERS, Unreadable, within
from blattwerk.maths.typed.phrases import REASON
from blattwerk.maths.typed.reading import Reading
from blattwerk.maths.typed.spelling import normalised
from blattwerk.maths.typed.tree import numbers
from blattwerk.maths.typed.units import Conversion, Unit, conversion, unit_at

SAME = Conversion()
PERCENT = Conversion(Fraction(1, 100))
_VALUE_END = re.compile(r"(?:[0-9](?:[.,]?[0-9]|[eE][-+]?[0-9])*|π|\bpi\b|∞)(?:\s*\*?\s*[ij](?=\s*\)))?[)}]*")
# 12,5 m/s, also 45 km/h: the members of the chain that this makes have to agree.
_RESTATED = re.compile(r"(?<=[^\W\d]),? (?:also|bzw\.?|d\. ?h\.|i\.e\.|entspricht) (?=[-0-9])")
_BEST_FIRST = ("correct", "unreadable", "imprecise", "wrong")


@dataclass(frozen=True)
class Quantity(Reading):
    """`meaning` is the number as it was written, and `value` is on the truth's scale.

    `scales` are the ways to get from one to the other, the likelier first.
    """

    unit: str = ""
    scales: tuple[Conversion, ...] = (SAME,)
    fault: Literal["no_unit", "dimension"] | None = None

    @cached_property
    def value(self) -> sympy.Expr:
        scale = self.scales[0]
        return evaluated(self.meaning.expression) * _rational(scale.factor) + _rational(scale.offset)

    def text(self, language: str) -> str:
        return f"{super().text(language)} {self.unit}".strip()

    def latex(self, language: str) -> str:
        number = super().latex(language)
        return rf"{number}\,{display.unit(self.unit)}" if self.unit else number


def _quantity(reading: Reading, unit: str, *scales: Conversion) -> Quantity:
    return Quantity(reading.meaning, reading.rivals, reading.open, reading.unsure, unit, scales)


def read_percent(text: str) -> Reading | None:
    """Read a percentage. A number without the sign may be 55,56 or 5/9. Raises Unreadable."""
    return _converted(re.sub(r"(?i)\(?\bin (?:%|prozent|percent)\)?", " ", text), _in_percent)


def _converted(text: str, convert: Callable[[Reading], Reading]) -> Reading | None:
    """Read the text, and convert its value or else each value that it could mean."""
    try:
        reading = read(text)
    except Unreadable as error:
        readings = error.readings and [convert(each) for each in error.readings]
        raise Unreadable(error.reason, readings, error.likely and convert(error.likely)) from None
    return reading and convert(reading)


def _in_percent(reading: Reading) -> Reading:
    if any(number.text.endswith("%") for number in numbers(reading.meaning.tree)):
        return reading
    is_share = -1 < (reading.meaning.number or 0) < 1
    return _quantity(reading, "", SAME, PERCENT) if is_share else _quantity(reading, "%", PERCENT, SAME)


def read_quantity(text: str, wanted: Unit | None) -> Reading | None:
    """Read a number and its unit. Without `wanted`, any unit will do. Raises Unreadable."""
    within(len(text.strip()), MAX_CHARACTERS)
    text = _RESTATED.sub(" = ", text)
    text = re.sub(r"\\(?:SI|qty)\s*\{([^{}]*)\}\s*\{([^{}]*)\}", r"\1 \2", text)
    text = re.sub(r"\\(?:mathrm|text\w*)\s*\{((?:[^{}]|\{[^{}]*\})*)\}", r" \1", text).replace("~", " ")
    text = re.sub(r"\\frac\s*\{(\s*[^\W\d][^{}]*)\}\s*\{(\s*[^\W\d][^{}]*)\}", _quotient, normalised(text))
    text = re.sub(r"(?<=[^\W\d]) +\(([-0-9][^()]*)\)$", r" = \1", REASON.split(text)[0] or text)
    text = re.sub(r"(?i)\b(?:grad|degrees?) (?=celsius|fahrenheit)|(?<=[0-9] )1 ?(?=/ ?[^\W\d])", "", text)
    text = re.sub(r"(?<=[0-9]) *\[([^\W\d][^\[\]]*)\]", r" \1", re.sub(r"(?<=μ) +(?=[A-Za-zΩ])", "", text))
    text = re.sub(r"(?<![\w ] )(?<!\w)(€|EUR) ?(-?[0-9][0-9.,]*)$", r"\2 \1", text)
    members = re.split("[=≈→]", text)
    within(len(members), MAX_MEMBERS)
    if sum(len(_units(member)) for member in members) <= 1:
        return _read_single(text, wanted)
    last = _read_single(members[-1], wanted)
    earlier = [_read_step(member, wanted) for member in members[:-1]] if "→" not in text else []
    steps = [step for step in earlier if step and isinstance(last, Quantity) and not _agree(step, last)]
    if steps:
        raise Unreadable("chain", [*steps, last], last)
    return last


def _quotient(match: re.Match[str]) -> str:
    return match[0] if "π" in match[0] else f" {match[1]}/({match[2]})"


def _units(text: str) -> list[tuple[int, int, Unit]]:
    """Each unit that follows a number, with its start and end."""
    found, at = list[tuple[int, int, Unit]](), 0
    while (number := _VALUE_END.search(text, at)) and len(found) < MAX_MEMBERS:
        at = number.end()
        is_index = number.start() and re.match(r"[^\W\d]", text[number.start() - 1]) and number[0] != "π"
        is_operator = re.match(r"\s*(?:x\s*[0-9]|[eE]\s*[-+]?\s*[0-9]|\*?\s*e\s*\^|[ij]\b)", text[at:])
        if not is_index and not is_operator and (unit := unit_at(text, at)):
            found.append((at, unit[1], unit[0]))
            at = unit[1]
    return found


def _read_single(text: str, wanted: Unit | None) -> Reading | None:
    units = _units(text)
    if len({unit for _, _, unit in units}) > 1:
        return _read_single(_in_last_unit(text, units), wanted)
    for start, end, _ in reversed(units):
        text = f"{text[:start]} {text[end:]}"
    if len(units) > 1 and re.search("[*/^]", text):
        raise Unreadable("ambiguous")  # 2 m * 3 m is in another unit than its factors.
    unit = units[0][2] if units else None
    if unit is None and re.search(r"[0-9]\s*(?!pi|sqrt|[eEx]\b|[eEx][-+0-9])[A-Za-zÄÖÜäöüμ]", text):
        raise Unreadable("unknown_unit")
    return _converted(text, lambda reading: _with_unit(reading, unit, wanted))


def _in_last_unit(text: str, units: list[tuple[int, int, Unit]]) -> str:
    """Write 1 h 30 min as 90 min. Each number must be less than one of the unit before it."""
    starts, last = [0, *(end for _, end, _ in units)], units[-1][2]
    numerals = [text[at:start].strip() for at, (start, _, _) in zip(starts, units, strict=False)]
    scales = [conversion(unit, last) for _, _, unit in units]
    total, room = Fraction(0), None
    for numeral, scale in zip(numerals, scales, strict=True):
        if not re.fullmatch(r"(?:(?:und|and) )?[0-9]{1,9}", numeral) or not scale or scale.offset:
            raise Unreadable("hedge")
        amount = int(numeral.split()[-1]) * scale.factor
        if room is not None and amount >= room:
            raise Unreadable("hedge")
        total, room = total + amount, scale.factor
    return f"{total} {last.text}{text[starts[-1] :]}"


def _read_step(text: str, wanted: Unit | None) -> Quantity | None:
    """A member of a chain, if it is one number with a unit. Other working is not checked."""
    try:
        step = _read_single(text, wanted) if len(_units(text)) == 1 else None
    except Unreadable:
        return None
    return step if isinstance(step, Quantity) and not step.fault else None


def _with_unit(reading: Reading, unit: Unit | None, wanted: Unit | None) -> Quantity:
    if unit is None:
        return replace(_quantity(reading, "", SAME), fault="no_unit")
    scale = conversion(unit, wanted) or _in_other_case(unit, wanted) if wanted else SAME
    text = re.sub(r"^\*\s*", "", unit.text)
    quantity = _quantity(reading, f"1{text}" if text.startswith("/") else text, scale or SAME)
    return quantity if scale else replace(quantity, fault="dimension")


def _in_other_case(unit: Unit, wanted: Unit) -> Conversion | None:
    """For a unit that makes no sense as it stands: nobody means kelvin molar per henry by KM/H."""
    if unit.text.casefold() == wanted.text.casefold():
        return SAME
    found = unit_at(lowered := unit.text.lower(), 0)
    return conversion(found[0], wanted) if found and found[1] == len(lowered) else None


def _agree(a: Quantity, b: Quantity) -> bool:
    """Each may be rounded in its last place, as in 36 km/h = 10 m/s."""
    x, y = as_fraction(a.value), as_fraction(b.value)
    if x is None or y is None or b.fault:
        return True
    return abs(x - y) <= sum(half_unit(each.meaning.places or 0) * each.scales[0].factor for each in (a, b))


def assess_quantity(
    reading: Quantity, target: sympy.Expr, precision: Precision, *, approximate: bool = False
) -> Assessment:
    """The best verdict among the reading's scales. `target` and `precision` are on the truth's scale."""
    found = (_assess_on(scale, reading, target, precision, approximate) for scale in reading.scales)
    return min(found, key=lambda each: _BEST_FIRST.index(each.verdict))


def _assess_on(
    scale: Conversion, reading: Quantity, target: sympy.Expr, precision: Precision, approximate: bool
) -> Assessment:
    """A decimal is right if it is well rounded on its own scale, or close enough on the truth's."""
    if scale == SAME:
        return assess(reading, target, precision, approximate=approximate)
    converted, number = (target - _rational(scale.offset)) / _rational(scale.factor), as_fraction(target)
    if number is None:
        return assess(reading, converted, approximate=approximate)
    is_decimal = reading.meaning.places is not None or reading.meaning.is_integer
    is_loose = approximate or is_decimal or precision.absolute is not None
    # π/2 rad is 90°, although pint holds π as a fraction.
    radius = (precision.radius(number) if is_loose else float_noise(number)) / abs(scale.factor)
    near = assess(reading, converted, Precision(absolute=radius))
    if near.verdict == "correct" or precision.absolute is not None:
        return near
    if precision.places is None and not scale.offset:
        return assess(reading, converted, precision, approximate=approximate)
    own = assess(reading, converted, DEFAULT)
    return Assessment("imprecise") if own.verdict == "correct" and not precision.is_default else own


def _rational(value: Fraction) -> sympy.Rational:
    return sympy.Rational(value.numerator, value.denominator)
