"""Read and judge a number that is written on another scale than the truth: with a unit, or in percent."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import Literal

import sympy

from blattwerk.maths.equality import as_fraction
from blattwerk.maths.evaluation import evaluated
from blattwerk.maths.rounding import half_unit
from blattwerk.reader import display
from blattwerk.reader.errors import MAX_MEMBERS, Unreadable, within
from blattwerk.reader.expression import ScalarReading
from blattwerk.reader.language import pattern
from blattwerk.reader.normalise import rewritten
from blattwerk.reader.scalar import read_value
from blattwerk.reader.tree import numbers
from blattwerk.reader.units import Conversion, Unit, conversion, unit_at

SAME = Conversion()
PERCENT = Conversion(Fraction(1, 100))
_VALUE_END = re.compile(r"(?:[0-9](?:[.,]?[0-9]|[eE][-+]?[0-9])*|π|\bpi\b|∞)(?:\s*\*?\s*[ij](?=\s*\)))?[)}]*")
# 12,5 m/s, also 45 km/h: the members of the chain that this makes have to agree.
_SPELLINGS = (
    (r"(?<=[^\W\d]),? <restated> (?=[-0-9])", " = "),
    (r"(?<=[^\W\d]) +\(([-0-9][^()]*)\)$", r" = \1"),
    (r"<degree> (?=(?i:celsius|fahrenheit))|(?<=[0-9] )1 ?(?=/ ?[^\W\d])|(?<=μ) +(?=[A-Za-zΩ])", ""),
    (r"(?<=[0-9]) *\[([^\W\d][^\[\]]*)\]", r" \1"),
    (r"(?<![\w ] )(?<!\w)(€|EUR) ?(-?[0-9][0-9.,]*)$", r"\2 \1"),
)


@dataclass(frozen=True)
class Quantity(ScalarReading):
    """`meaning` is the number as it was written, and `value` is on the truth's scale.

    `scales` are the ways to get from one to the other, the likelier first.
    """

    unit: str = ""
    scales: tuple[Conversion, ...] = (SAME,)
    fault: Literal["no_unit", "dimension"] | None = None

    @cached_property
    def value(self) -> sympy.Expr:
        scale = self.scales[0]
        return evaluated(self.meaning.expression) * sympy.Rational(scale.factor) + sympy.Rational(
            scale.offset
        )

    def text(self, language: str) -> str:
        return f"{super().text(language)} {self.unit}".strip()

    def latex(self, language: str) -> str:
        number = super().latex(language)
        return rf"{number}\,{display.unit(self.unit)}" if self.unit else number


def _quantity(reading: ScalarReading, unit: str, *scales: Conversion) -> Quantity:
    return Quantity(reading.meaning, reading.rivals, reading.open, unit, scales, unsure=reading.unsure)


def read_percent(text: str) -> ScalarReading:
    """Read a percentage. A number without the sign may be 55,56 or 5/9. Raises Unreadable."""
    return _converted(pattern(r"\(?<element_of> (?:%|<percent>)\)?").sub(" ", text), _in_percent)


def _converted(text: str, convert: Callable[[ScalarReading], ScalarReading]) -> ScalarReading:
    """Read the text, and convert its value or else each value that it could mean."""
    try:
        reading = read_value(re.sub(" +", " ", text).strip())
    except Unreadable as error:
        readings = error.readings and [convert(each) for each in error.readings]
        raise Unreadable(error.note, readings, error.likely and convert(error.likely)) from None
    return convert(reading)


def _in_percent(reading: ScalarReading) -> ScalarReading:
    if any(number.text.endswith("%") for number in numbers(reading.meaning.tree)):
        return reading
    is_share = -1 < (reading.meaning.number or 0) < 1
    return _quantity(reading, "", SAME, PERCENT) if is_share else _quantity(reading, "%", PERCENT, SAME)


def read_quantity(text: str, wanted: Unit | None) -> ScalarReading:
    """Read a number and its unit. Without `wanted`, any unit will do. Raises Unreadable."""
    text = re.sub(r"\\frac\s*\{(\s*[^\W\d][^{}]*)\}\s*\{(\s*[^\W\d][^{}]*)\}", _quotient, text)
    text = rewritten(text, _SPELLINGS)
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


def _read_single(text: str, wanted: Unit | None) -> ScalarReading:
    units = _units(text)
    if len({unit for _, _, unit in units}) > 1:
        return _read_single(_in_last_unit(text, units), wanted)
    for start, end, _ in reversed(units):
        text = f"{text[:start]} {text[end:]}"
    if len(units) > 1 and re.search("[*/^]", text):
        raise Unreadable("ambiguous")  # 2 m * 3 m is in another unit than its factors.
    unit = units[0][2] if units else None
    if unit is None and re.search(r"[0-9]\s*(?!pi|sqrt|[eEx]\b|[eEx][-+0-9])[A-Za-zÀ-ÿμ]", text):
        raise Unreadable("unknown_unit")
    return _converted(text, lambda reading: _with_unit(reading, unit, wanted))


def _in_last_unit(text: str, units: list[tuple[int, int, Unit]]) -> str:
    """Write 1 h 30 min as 90 min. Each number must be less than one of the unit before it."""
    starts, last = [0, *(end for _, end, _ in units)], units[-1][2]
    numerals = [text[at:start].strip() for at, (start, _, _) in zip(starts, units, strict=False)]
    scales = [conversion(unit, last) for _, _, unit in units]
    total, room = Fraction(0), None
    for numeral, scale in zip(numerals, scales, strict=True):
        if not pattern(r"(?:<and> )?[0-9]{1,9}").fullmatch(numeral) or not scale or scale.offset:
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


def _with_unit(reading: ScalarReading, unit: Unit | None, wanted: Unit | None) -> Quantity:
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
