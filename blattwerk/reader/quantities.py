"""Read an answer on another scale than the truth: a number or formula with a unit, or a percentage."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from functools import partial

import sympy

from blattwerk.reader.errors import Reason, Unreadable
from blattwerk.reader.expression import ScalarReading
from blattwerk.reader.language import pattern
from blattwerk.reader.meaning import Meaning, Measure, Scale
from blattwerk.reader.normalise import rewritten
from blattwerk.reader.scalar import read_value
from blattwerk.reader.tree import numbers, operation
from blattwerk.reader.units.conversion import SAME, Conversion
from blattwerk.reader.units.tokens import SymbolsWithUnit, Unit, WantedUnit

_PERCENT = Scale(Conversion(sympy.Rational(1, 100)))
_PERCENT_SIGN = Unit(sympy.S.One, "%", ())
_UNIT_ENDS = r"(?:(?<=[^\W\d])|(?<=[°€%])|(?<=\^\d)|(?<=\^\(\d\)))"
_SPELLINGS = (
    (r"(?:<degree> |° ?)(?=(?i:celsius|fahrenheit|kelvin))|(?<=\bμ) +(?=[A-Za-zΩ])", ""),
    (r"<degree> (?=[CF]\b)", "°"),
    (r"(?<=[0-9)\]]) *\[([^\W\d][^\[\],;]*)\]", r" \1"),
    (r"(?<![\w ] )(?<!\w)(€|EUR) ?(-?[0-9][0-9.,]*)$", r"\2 \1"),
    (r"\blight-year", "lightyear"),
    (r"(?<=[^\W\d]{3})\.(?=/)", ""),  # Umdr./min
    (r"(\d+)° ?(\d+(?:[.,]\d+)?)'(?!')", r"(\1 + \2/60)°"),
)
# 12,5 m/s, also 45 km/h: the members of the chain that this makes have to agree.
_OF_NUMBERS = (
    (rf"{_UNIT_ENDS},? <restated> (?=[-0-9])", " = "),
    (rf"{_UNIT_ENDS} +\((-?[0-9][0-9.,]* ?(?![ij]\b)(?:[^\W\d]|[°€%])[^()+]*)\)$", r" = \1"),
    (r"(?<=\d h)(?:,| <and>) (?=\d+ min)|(?<=\d min)(?:,| <and>) (?=\d+ s)", " "),
    (r"(?<=[^\W\d]{4}) <and> (?=\d+ \w{4,}$)", " "),
)
_A_UNIT = r"((?:[^\W\d]|[°€%])[^\s=:\[\]]{0,20}?)"
# These could also change an answer's meaning, so one counts only if the answer then has the right dimension.
_REPAIRS = (
    (rf"^\w+(?:\(\w\))? ?(?:\[|\(?<element_of> |/){_A_UNIT}[\])]? ?[=:] ?([^=]+)$", r"\2 \1"),  # h in m: 12
    (rf" \(?<element_of> {_A_UNIT}\)?$", r" \1"),
    (r"(?<=\w) \[[^\[\]]*\]$", ""),  # 12,5 m/s [s/t]
    (r"(?<=[0-9] )mu ", "μ"),
    (r"(?<=[0-9)])( ?[^\W\d]+)[ -](?=[^\W\d]+(?:$|[/^]))", r"\1"),  # k Ω, Kilo-Ohm, square meters
    (r"(?<=[^\W\d]) <squared>$", "^2"),
    (r"(?<=[^\W\d])[ _]?(?:eff|rms|AC|DC)$|(?<=[^\W\d]) <extent>$", ""),
)
_CLOCK = re.compile(r"(?<![\d.,:])(\d\d?):([0-5]\d)(?= ?[^\W\d]+\.?$)")  # 1:30 h, unless the colon divides
_DIRECTION = re.compile(r" ?\(? ?([↑→↓←↺↻⟲⟳↶↷]) ?\)?$")


def read_quantity(text: str, wanted: WantedUnit, symbols: Iterable[sympy.Symbol] = ()) -> ScalarReading:
    """Read normalised text as a number or formula with a unit. Raises Unreadable."""
    scope = SymbolsWithUnit.of(symbols, wanted)
    text = rewritten(text, _SPELLINGS if scope else (*_SPELLINGS, *_OF_NUMBERS))
    if _CLOCK.search(text):
        spellings = (text, _CLOCK.sub(r"(\1 + \2/60)", text))
        raise Unreadable("ambiguous", [_read_or_repair(each, scope) for each in spellings])
    if not (arrow := _DIRECTION.search(text)):
        return _read_or_repair(text, scope)
    # Which way is positive is the exercise's choice. Upwards and to the right are usual.
    reading = _read_or_repair(text[: arrow.start()], scope)
    opposite: tuple[Reason, Meaning] = ("ambiguous", reading.meaning.negated())
    return replace(reading, rivals=(*reading.rivals, opposite), open=arrow[1] not in "↑→")


def _read_or_repair(text: str, scope: SymbolsWithUnit) -> ScalarReading:
    repaired = (rewritten(text, [rule]) for rule in _REPAIRS)
    for spelling in dict.fromkeys((text, *repaired)):
        with suppress(Unreadable):
            reading = read_value(spelling, scope)
            if reading.meaning.measure and reading.meaning.measure.fits:
                return reading
    return read_value(text, scope)


def read_percent(text: str) -> ScalarReading:
    """Read a percentage. A number without the sign may be 55,56 or 5/9. Raises Unreadable."""
    text = re.sub(" +", " ", pattern(r"\(?<element_of> (?:%|<percent>)\)?").sub(" ", text)).strip()
    convert = partial(_with_each_meaning, _in_percent)
    try:
        return convert(read_value(text))
    except Unreadable as error:
        readings = error.readings and [convert(each) for each in error.readings]
        raise Unreadable(error.note, readings, error.likely and convert(error.likely)) from None


def _with_each_meaning(change: Callable[[Meaning], Meaning], reading: ScalarReading) -> ScalarReading:
    rivals = tuple((reason, change(rival)) for reason, rival in reading.rivals)
    return replace(reading, meaning=change(reading.meaning), rivals=rivals)


def _in_percent(meaning: Meaning) -> Meaning:
    if any(number.text.endswith("%") for number in numbers(meaning.tree)):
        return meaning
    if -1 < (meaning.number or 0) < 1:
        return replace(meaning, measure=Measure(meaning.tree, (Scale(SAME), _PERCENT)))
    written = operation("mul", meaning.tree, _PERCENT_SIGN)
    return replace(meaning, measure=Measure(written, (_PERCENT, Scale(SAME))))
