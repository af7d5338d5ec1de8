"""The rounding rule: which decimals stand for a value."""

import math
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from itertools import count

import sympy

from blattwerk.maths.equality import as_fraction, components, equal

PLACES = 2
DIGITS = 2
SCIENTIFIC_DIGITS = 3
MAX_DIGITS = 30
LARGE = 10**12  # from here on, values are written in scientific notation
FLOAT_NOISE = Fraction(1, 10**9)
SINGLE_NOISE = Fraction(1, 10**6)  # of a float32, and what a float may show for a zero
_ZERO_NOISE = Fraction(1, 10**12)


@dataclass(frozen=True)
class Precision:
    """How close a decimal has to be. With nothing set, this is the sheet's rule."""

    places: int | None = None
    significant: int | None = None
    absolute: Fraction | None = None

    @property
    def is_default(self) -> bool:
        return self.places is None and self.significant is None and self.absolute is None

    def places_for(self, value: Fraction) -> int:
        """The decimal place to which the value is to be rounded; -1 is the tens."""
        if self.absolute:
            return -exponent(2 * self.absolute)
        places, digits = (PLACES, DIGITS) if self.is_default else (self.places, self.significant)
        by_digits = None if digits is None else digits - 1 - exponent(value)
        return max(each for each in (places, by_digits) if each is not None)

    def radius(self, value: Fraction, *, scientific: bool = False) -> Fraction:
        """How far a correct decimal may lie from the value. `scientific` is for one such as 6.02e23."""
        if self.absolute is not None:
            return self.absolute
        if not value and self.places is None:
            return SINGLE_NOISE
        radius = half_unit(self.places_for(value))
        if not self.is_default:
            return radius
        if scientific:
            radius = max(radius, half_unit(SCIENTIFIC_DIGITS - 1 - exponent(value)))
        if radius < half_unit(PLACES):  # 0.10 has two digits, and is right for 0.096.
            radius = max(radius, abs(Fraction(self.round(value)) - value))
        return radius + float_noise(value)

    def accepts(self, decimal: Fraction, value: Fraction, *, scientific: bool = False) -> bool:
        """Whether `decimal` is at least as close to `value` as the required rounding may be."""
        if self.is_default and (verdict := _by_two_places(decimal, value, scientific)) is not None:
            return verdict
        error, radius = abs(decimal - value), self.radius(value, scientific=scientific)
        if error != radius or self.absolute is not None:
            return error <= radius
        # A tie. Python's round goes to the even digit, but significant digits are counted by hand.
        return abs(decimal) > abs(value) if self.significant else bool(value or self.places is not None)

    def round(self, value: Fraction) -> Decimal:
        """The shortest decimal with enough places and digits; ties go away from zero."""
        if not self.is_default:
            return to_places(value, self.places_for(value))
        candidates = (to_places(value, places) for places in count(max(PLACES, self.places_for(value) - 1)))
        return next(each for each in candidates if len(each.as_tuple().digits) >= DIGITS or not value)


DEFAULT = Precision()


def _by_two_places(decimal: Fraction, value: Fraction, scientific: bool) -> bool | None:
    """A shortcut in integers for most decimals. None if the full rule is needed.

    From 0.1 on, two right places are enough. More than 0.01 off is wrong, unless the value is huge.
    """
    (a, b), (p, q) = decimal.as_integer_ratio(), value.as_integer_ratio()
    error = 10**PLACES * abs(a * q - p * b)  # in units of the second place, times b * q
    if 10 * abs(p) >= q and 2 * error <= b * q:
        return True
    return False if error > b * q and abs(p) < 10**6 * q and not scientific else None


def exponent(value: Fraction) -> int:
    """The power of ten of the first digit; 0 for zero."""
    above, below = abs(value.numerator), value.denominator
    if not above:
        return 0
    guess = round(math.log10(above) - math.log10(below))
    is_reached = above >= below * 10**guess if guess >= 0 else above * 10**-guess >= below
    return guess if is_reached else guess - 1


@lru_cache(maxsize=1024)
def half_unit(places: int) -> Fraction:
    return Fraction(10) ** -places / 2


def to_places(value: Fraction, places: int) -> Decimal:
    above, below = abs(value.numerator) * 10 ** max(places, 0), value.denominator * 10 ** max(-places, 0)
    units = (2 * above + below) // (2 * below)
    return Decimal(f"{'-' if value.numerator < 0 and units else ''}{units}e{-places}")


def last_place(value: Fraction) -> int | None:
    """How many places the value has when written out, or None if its digits never end."""
    return _places_of(value.denominator)


@lru_cache(maxsize=1024)
def _places_of(denominator: int) -> int | None:
    rest, counts = denominator, []
    for prime in (2, 5):
        counts.append(int(sympy.multiplicity(prime, rest)))
        rest //= prime ** counts[-1]
    return max(counts) if rest == 1 else None


def is_close(decimal: Fraction, places: int, value: Fraction) -> bool:
    """Whether `decimal` is `value` rounded to too few digits, or within 1 % and three units of it."""
    error, half = abs(decimal - value), half_unit(places)
    return bool(decimal and value) and (error <= half or (error * 100 <= abs(value) and error <= 6 * half))


def rounded(value: sympy.Expr) -> Decimal:
    """A real number, rounded by the sheet's rule."""
    number = as_fraction(value)
    if number is None:
        raise ValueError(f"{value} is not a real number")
    return DEFAULT.round(number)


@lru_cache(maxsize=4096)
def roundings(value: sympy.Expr) -> tuple[Decimal, ...]:
    """Return the correct roundings to two, three and four places, which a student may continue with."""
    number = as_fraction(value)
    if number is None:
        return ()
    found = (Decimal(round(number * 10**places)).scaleb(-places) for places in range(PLACES, PLACES + 3))
    return tuple(each for each in found if each != number and DEFAULT.accepts(Fraction(each), number))


def distinguishable(a: sympy.Expr, b: sympy.Expr, precision: Precision = DEFAULT) -> bool:
    """Whether no exact answer and no plain decimal is correct for both values."""
    if a.is_Rational and b.is_Rational and precision is DEFAULT:
        # Nearly every pair ends here, in integers: further apart than any rounding or float noise.
        x, y, below = a.p * b.q, b.p * a.q, a.q * b.q
        if abs(x - y) * 10**PLACES > 2 * below and abs(x) < 10**6 * below:
            return True
    return _distinguishable(a, b, precision)


@lru_cache(maxsize=4096)
def _distinguishable(a: sympy.Expr, b: sympy.Expr, precision: Precision) -> bool:
    first, second = components(a), components(b)
    if first is None or second is None:
        return not (equal(a, b) or equal(b, a))
    return any(
        abs(x - y) > sum(precision.radius(each, scientific=abs(each) >= LARGE) for each in (x, y))
        for x, y in zip(first, second, strict=True)
    )


def float_noise(value: Fraction) -> Fraction:
    """How far a float may lie from the value that it stands for."""
    return abs(value) * FLOAT_NOISE if value else _ZERO_NOISE
