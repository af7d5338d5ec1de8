"""Converting between units. pint knows how large each is; angles and temperatures have rules of their own."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, lru_cache
from typing import Any

import sympy

Powers = tuple[tuple[str, Fraction | int], ...]  # pint's name for each unit, and its exponent

# To pint, an angle is a plain number, so that 1 Hz would be 1 rad/s.
_RADIANS = {
    "radian": sympy.S.One,
    "turn": 2 * sympy.pi,
    "degree": sympy.pi / 180,
    "arcminute": sympy.pi / 10_800,
    "arcsecond": sympy.pi / 648_000,
    "grade": sympy.pi / 200,
}
_ROTATIONS = {"hertz": "second", "revolutions_per_second": "second", "revolutions_per_minute": "minute"}
_ZERO_IN_KELVIN = {
    "kelvin": sympy.S.Zero,
    "degree_Celsius": sympy.Rational("273.15"),
    "degree_Fahrenheit": sympy.Rational("459.67") * 5 / 9,
}
_DEFINITIONS = (
    "euro = [currency]",
    "eurocent = euro / 100 = ct = Cent",
    "var = volt * ampere",
    "si_gauss = tesla / 10000",  # pint's own gauss has another dimension than the tesla.
    "metric_pound = kilogram / 2",
    *(f"gravity_{size} = {size} * centimeter / second ** 2" for size in (980, 981, 1000)),  # g in textbooks
)


@dataclass(frozen=True)
class Conversion:
    """A number in one unit is `factor * number + offset` in the other."""

    factor: sympy.Expr = sympy.S.One
    offset: sympy.Expr = sympy.S.Zero

    def of(self, number: sympy.Expr) -> sympy.Expr:
        """Convert a number. The result is unevaluated, since SymPy may hang on a student's expression."""
        if self == SAME:
            return number
        return sympy.Add(sympy.Mul(self.factor, number, evaluate=False), self.offset, evaluate=False)

    def back(self, value: sympy.Expr) -> sympy.Expr:
        """The number that is converted to `value`."""
        return value if self == SAME else (value - self.offset) / self.factor


SAME = Conversion()


@dataclass(frozen=True)
class _Size:
    factor: sympy.Expr  # in pint's root units, with each angle's unit counted as 1
    dimension: Powers
    angles: Powers = ()

    @property
    def angle_exponent(self) -> Fraction | int:
        return sum(exponent for _, exponent in self.angles)

    def radians(self, *, with_turns: bool = True) -> sympy.Expr:
        kept = ((name, exponent) for name, exponent in self.angles if with_turns or name != "turn")
        return sympy.Mul(*(_RADIANS[name] ** sympy.Rational(exponent) for name, exponent in kept))


def merged(powers: Iterable[tuple[str, Fraction | int]]) -> Powers:
    """The powers in a fixed order, with each unit once."""
    total = defaultdict[str, Fraction | int](int)
    for name, exponent in powers:
        total[name] += exponent
    return tuple(sorted((name, exponent) for name, exponent in total.items() if exponent))


def raised(powers: Powers, exponent: Fraction | int) -> Powers:
    return tuple((name, own * exponent) for name, own in powers)


@lru_cache(maxsize=4096)
def conversion(source: Powers, target: Powers, *, is_difference: bool = False) -> Conversion | None:
    """Return the conversion between two units, or None if their dimensions differ.

    With `is_difference`, 1 °C is 1 K. Hz and rpm count turns, so 1 Hz is 2π rad/s. A unit without an angle,
    such as 1/s, takes the other unit's.
    """
    if source == target:
        return SAME
    ours, theirs = _size(source), _size(target)
    if ours.dimension != theirs.dimension:
        return None
    factor = ours.factor / theirs.factor
    if ours.angle_exponent == theirs.angle_exponent:
        factor *= ours.radians() / theirs.radians()
    elif (ours.angles and theirs.angles) or (source and target and not ours.dimension):
        return None  # 90 % is no angle.
    else:
        factor *= ours.radians(with_turns=False)
    if is_difference or not (is_temperature(source) and is_temperature(target)):
        return Conversion(factor)
    zero, wanted_zero = (_ZERO_IN_KELVIN[split_name(each[0][0])[1]] for each in (source, target))
    return Conversion(factor, (zero - wanted_zero) / theirs.factor)


def is_temperature(powers: Powers) -> bool:
    """Whether the unit is a temperature alone. In J/°C a degree is a difference."""
    return len(powers) == 1 and powers[0][1] == 1 and split_name(powers[0][0])[1] in _ZERO_IN_KELVIN


def angle_units(powers: Powers) -> set[str]:
    """Return the angle units within a unit, such as "turn" for kHz."""
    return {name for name, _ in _size(powers).angles}


def dimension(powers: Powers) -> Powers:
    """Return a unit's dimension without angles, so that it is the same for Hz and rad/s."""
    return _size(powers).dimension


@lru_cache(maxsize=4096)
def _size(powers: Powers) -> _Size:
    sizes = [(_size_of_name(name), exponent) for name, exponent in powers]
    return _Size(
        sympy.Mul(*(size.factor ** sympy.Rational(exponent) for size, exponent in sizes)),
        merged(each for size, exponent in sizes for each in raised(size.dimension, exponent)),
        merged(each for size, exponent in sizes for each in raised(size.angles, exponent)),
    )


@lru_cache(maxsize=4096)
def _size_of_name(full_name: str) -> _Size:
    prefix, name = split_name(full_name)
    multiple = _root(f"{prefix}meter").factor
    if name in _RADIANS:
        return _Size(multiple, (), ((name, 1),))
    if name in _ROTATIONS:
        return _Size(multiple / _root(_ROTATIONS[name]).factor, (("second", -1),), (("turn", 1),))
    root = _root(f"delta_{name}" if _ZERO_IN_KELVIN.get(name) else name)
    return _Size(multiple * root.factor, root.dimension)


def _root(name: str) -> _Size:
    factor, unit = _registry().get_root_units(name)
    if factor is None:  # A level such as dB is no multiple of any other unit.
        return _Size(sympy.S.One, ((name, 1),))
    roots = _registry().Quantity(1, unit).unit_items()
    powers = ((root, Fraction(exponent)) for root, exponent in roots if root != "count")  # 1 Bq is 1/s.
    return _Size(sympy.Rational(factor), merged(powers))


@lru_cache(maxsize=4096)
def split_name(word: str) -> tuple[str, str]:
    """pint's prefix and name for a word, such as ("kilo", "meter") for km. Both are empty if it has none."""
    found = _registry().parse_unit_name(word.replace("μ", "µ"))
    # An unprefixed name comes first, so that min is a minute and no milli-inch.
    prefix, name, _ = min(found, key=lambda each: bool(each[0]), default=("", "", ""))
    return ("", "") if name == "pi" else (prefix, name)


@cache
def _registry() -> Any:
    import pint  # It takes most of a second, which only exercises with units should pay.

    # Our "ct" replaces pint's carat, which it would otherwise report in the site's log.
    registry: Any = pint.UnitRegistry(non_int_type=Fraction, on_redefinition="ignore")
    for definition in _DEFINITIONS:
        registry.define(definition)
    return registry
