"""Convert the values and truths in results.json to floats, for quick comparisons across the class."""

import math
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from blattwerk.kinds import Unreadable
from blattwerk.maths.equality import as_fraction
from blattwerk.maths.rounding import FLOAT_NOISE, float_noise
from blattwerk.reader.scalar import read_scalar

_LARGEST = 10**15
_NOISE = float(FLOAT_NOISE)


class FloatValue(NamedTuple):
    value: float
    slack: float  # how far the exact number may lie from it, due to rounding


@lru_cache(maxsize=1 << 16)
def float_value(text: str) -> FloatValue | None:
    """The number in a plain value or a truth, if it is one."""
    above, _, below = text.partition("/")
    try:
        value = float(above) / int(below or 1)
    except (ValueError, OverflowError):
        return _worked_out(text)
    rounding = 10.0 ** -len(text.partition(".")[2]) / 2 if "." in text else 0
    return FloatValue(value, rounding + _noise(value)) if math.isfinite(value) else None


def _noise(value: float) -> float:
    return abs(value) * _NOISE if value else float(float_noise(Fraction(0)))


def _worked_out(text: str) -> FloatValue | None:
    """Evaluate a truth that is no plain decimal or fraction, such as sqrt(2)/3."""
    try:
        reading = read_scalar(text)
    except Unreadable:
        return None
    number = reading and as_fraction(reading.value)
    return FloatValue(float(number), _noise(float(number))) if number and abs(number) < _LARGEST else None
