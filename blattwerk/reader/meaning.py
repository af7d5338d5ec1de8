"""One interpretation of one side of an equation: its value, and to how many places it was rounded."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from fractions import Fraction

import sympy

from blattwerk.maths.equality import as_fraction, components, decide
from blattwerk.maths.rounding import PLACES, float_noise, half_unit, last_place
from blattwerk.reader.errors import Unreadable
from blattwerk.reader.evaluate import expression
from blattwerk.reader.numerals import MIN_SCIENTIFIC_EXPONENT
from blattwerk.reader.tree import (
    Name,
    Node,
    Numeral,
    integer,
    numbers,
    operands,
    operation,
    ungrouped,
    with_numbers,
)
from blattwerk.reader.units.conversion import SAME, Conversion

_MAX_ROUNDED_INPUTS = 24
_ENDLESS = 99  # the places of a value whose digits never end


@dataclass(frozen=True)
class Scale:
    """One possible conversion from the number as written to the part's unit."""

    conversion: Conversion
    lacks_unit: bool = False


@dataclass(frozen=True)
class Measure:
    """The units of a quantity. `written` is its tree with them, and `scales` has the likeliest first."""

    written: Node
    scales: tuple[Scale, ...]  # empty if it has the wrong dimension

    @property
    def lacks_unit(self) -> bool:
        return bool(self.scales) and all(scale.lacks_unit for scale in self.scales)

    @property
    def fits(self) -> bool:
        return bool(self.scales) and not self.scales[0].lacks_unit


@dataclass(frozen=True)
class Meaning:
    """One interpretation of a term: its tree, its value, and how it was rounded.

    With a `measure`, the other fields describe the number in the unit that it was written in.
    """

    tree: Node
    expression: sympy.Expr
    parts: tuple[Fraction, Fraction] | None  # real and imaginary; None for a formula or ∞
    places: int | None  # of the coarsest decimal; None if exact
    cut_off: bool
    measure: Measure | None = field(default=None, kw_only=True)

    @classmethod
    def of(cls, tree: Node) -> "Meaning":
        value = expression(tree)
        parts = components(value)
        places = None if parts is None else _places(tree)
        return cls(tree, value, parts, places, any(n.cut_off for n in numbers(tree)))

    @property
    def conversion(self) -> Conversion:
        return self.measure.scales[0].conversion if self.measure and self.measure.scales else SAME

    @property
    def written(self) -> Node:
        return self.measure.written if self.measure else self.tree

    def negated(self) -> "Meaning":
        measure = self.measure and replace(self.measure, written=operation("neg", self.measure.written))
        return replace(Meaning.of(operation("neg", self.tree)), measure=measure)

    @property
    def number(self) -> Fraction | None:
        """The value, if it is a real number."""
        return self.parts[0] if self.parts and not self.parts[1] else None

    @property
    def is_integer(self) -> bool:
        """Whether this was typed as a bare integer."""
        return isinstance(tree := _unsigned(self.tree), Numeral) and tree.text.isdigit()

    @property
    def is_scientific(self) -> bool:
        tree = _unsigned(self.tree)
        return tree.is_scientific if isinstance(tree, Numeral) else _scientific_places(tree) is not None

    @property
    def is_calculation(self) -> bool:
        return not (isinstance(_unsigned(self.tree), Numeral) or self.is_scientific)

    def places_of(self, part: Fraction) -> int:
        """The places of the numeral, or those that the calculation's result has when it is written out."""
        if not self.is_calculation:
            return self.places or 0
        places = last_place(part)
        return _ENDLESS if places is None else max(places, 1)

    def spread(self, is_rounded: Callable[[Fraction, int], bool]) -> Fraction:
        """How far the result can be off due to rounded inputs. `is_rounded(value, places)` picks those."""
        inputs = [n for n in numbers(self.tree) if n.places is not None and is_rounded(n.value, n.places)]
        if len(inputs) > _MAX_ROUNDED_INPUTS:
            return Fraction(0)
        return sum((max(self._moved(n, sign) for sign in (1, -1)) for n in inputs), Fraction(0))

    def _moved(self, number: Numeral, sign: int) -> Fraction:
        other = replace(number, value=number.value + sign * half_unit(number.places or 0))
        try:
            parts = components(expression(with_numbers(self.tree, lambda n: other if n is number else n)))
        except Unreadable:
            return Fraction(0)
        return max(
            (abs(a - b) for a, b in zip(parts or (), self.parts or (), strict=False)), default=Fraction(0)
        )

    def agrees_with(self, other: "Meaning") -> bool:
        """Whether the two are the same but for rounding, as the members of a chain must be."""
        if self.measure and other.measure and self.measure.scales != other.measure.scales:
            return self.agrees_converted(other)
        if self.parts is None or other.parts is None or self.places is other.places is None:
            # A step may widen or narrow the domain, as from ln(x²) to 2 ln(x).
            return bool(
                decide(self.expression, other.expression) or decide(other.expression, self.expression)
            )
        gap = max(abs(a - b) - float_noise(b) for a, b in zip(self.parts, other.parts, strict=True))
        small, large = sorted([self.slack(), other.slack()])
        if not (self.is_calculation or other.is_calculation):
            return gap <= large  # Two plain decimals agree if one is the other rounded.
        if gap <= small + large or self.is_cut_from(other) or other.is_cut_from(self):
            return True
        spreads = (m.spread(lambda _, places: places >= PLACES) for m in (self, other) if m.is_calculation)
        return gap <= small + large + sum(spreads)

    def agrees_converted(self, other: "Meaning") -> bool:
        """Compare two quantities across units. Even whole numbers may be rounded: 37 km/h = 10 m/s."""
        if not all(each.measure and each.measure.fits for each in (self, other)):
            return False
        ours, theirs = (each.conversion.of(each.expression) for each in (self, other))
        a, b = components(ours), components(theirs)
        if a is None or b is None:
            return bool(decide(ours, theirs))
        slack = sum(
            (each.slack() or half_unit(0) * each.is_integer) * (as_fraction(each.conversion.factor) or 0)
            for each in (self, other)
        )
        return all(abs(x - y) <= slack + float_noise(y) for x, y in zip(a, b, strict=True))

    def is_cut_from(self, exact: "Meaning") -> bool:
        """Whether this numeral has the first places of an exact value, as in 8/3 = 2,666."""
        if self.is_calculation or (self.places or 0) < PLACES or exact.places is not None:
            return False
        scale = Fraction(10) ** (self.places or 0)
        return exact.number is not None and self.number == int(exact.number * scale) / scale

    def slack(self) -> Fraction:
        if self.places is None:
            return Fraction(0)
        roundings = max(1, sum(n.places is not None for n in numbers(self.tree))) + self.cut_off
        return roundings * half_unit(self.places)


def _unsigned(node: Node) -> Node:
    return ungrouped((operands(ungrouped(node), "neg") or [node])[0])


def _places(node: Node) -> int | None:
    """The coarsest decimal place in `node`, after scaling by a power of ten."""
    if isinstance(node, Numeral):
        return node.places
    if isinstance(node, Name):
        return None
    if (scientific := _scientific_places(node)) is not None:
        return scientific
    # The 0.5 in x^0.5 is no rounded result, but the 0.67 in e^-0.67 is.
    is_root = node.name == "pow" and all((n.places or 0) < PLACES for n in numbers(node.operands[1]))
    inner = node.operands[:1] if is_root else node.operands
    places = min((p for p in map(_places, inner) if p is not None), default=None)
    if places is None or node.name in ("add", "neg", "group"):
        return places
    return max(places, PLACES)  # 0.5 * 0.5 is not rounded to one place.


def _scientific_places(node: Node) -> int | None:
    """The last decimal place of a number such as 3.3 * 10^-2, or None if `node` is none or is exact."""
    factors = operands(node, "mul")
    if len(factors) != 2 or not (shift := _power_of_ten(factors[1])):
        return None
    mantissa = (operands(factors[0], "neg") or factors)[0]
    if not isinstance(mantissa, Numeral):
        return None
    if mantissa.places is not None:
        return mantissa.places - shift
    return -shift if mantissa.text.isdigit() and not 0 < shift < MIN_SCIENTIFIC_EXPONENT else None


def _power_of_ten(node: Node) -> int | None:
    match operands(node, "pow"):
        case (base, power) if base == integer(10):
            negated = operands(power := ungrouped(power), "neg")
            size = negated[0] if negated else power
            if isinstance(size, Numeral) and size.value.denominator == 1:
                return -int(size.value) if negated else int(size.value)
    return None
