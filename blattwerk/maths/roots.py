"""The one root finder: where an expression is zero as one symbol runs and the others stay.

The roots of a quotient of polynomials are all found, and certified by flint. Other functions are scanned,
which can miss a root in a rapid oscillation. Call everything here inside `with precision(bits)`.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import pairwise

import sympy
from flint import acb, acb_poly, arb, fmpq, fmpq_poly

from blattwerk.maths.balls import (
    ONE,
    ZERO,
    Ball,
    Evaluator,
    Place,
    TooLarge,
    Undefined,
    Unknown,
    cleared,
    inexact,
    is_quick,
    may_be_zero,
    middle,
    sign,
    size,
)
from blattwerk.maths.polynomials import MAX_BITS, Polynomial, Ring, coefficients, value_of
from blattwerk.maths.sample_points import symbols_of

Curve = Callable[[Ball], Ball]

_STEP = fmpq(3719, 10_000)  # the share of the gap to the next root; odd, so as to hit no special point
_DIFFERENCE, _SETTLED, _RADIUS = (fmpq(1, 2**bits) for bits in (300, 160, 280))  # see `_polished`


@dataclass(frozen=True)
class Scan:
    """How closely a function that is no quotient of polynomials is searched."""

    grid: tuple[Ball, ...]
    most: int  # roots; a periodic function has more
    is_accurate: bool  # roots come as narrow balls, which needs 1,024 bits, and else as points nearby


def _grid(sizes: Iterable[float]) -> tuple[Ball, ...]:
    return tuple(side * fmpq(*(1.07 * each).as_integer_ratio()) for each in sizes for side in (-1, 1))


ROUGH = Scan(_grid(10 ** (step / 2) for step in range(-10, 20)), most=6, is_accurate=False)
FINE = Scan(
    _grid([*(n / 4 for n in range(1, 32)), *(8 * 1.3**n for n in range(18))])
    + _grid(10.0**n for n in (-24, -12, -8, -5, -3, -2, -1, *range(3, 10), 12, 16, 20, 25)),
    most=16,
    is_accurate=True,
)


@dataclass
class Roots:
    real: list[Ball] = field(default_factory=list)
    turns: list[Ball] = field(default_factory=list)  # where the expression turns back before it reaches zero


def roots(
    expression: sympy.Expr, symbol: sympy.Symbol, anchor: Place, known: Sequence[Ball], scan: Scan
) -> Roots:
    """Find the roots in `symbol`, with the other symbols as in `anchor`. Raises Unknown.

    A scan looks more closely around the `known` places. Poles may be among the results.
    """
    if numerator(expression, symbol):
        return polynomial_roots(_coefficients_at(expression, symbol, anchor, allows_complex=False))
    if not is_quick(expression):
        raise Unknown
    return _scanned(lambda x: Evaluator({**anchor, symbol: x}).value(expression), known, scan)


def complex_roots(expression: sympy.Expr, symbol: sympy.Symbol, anchor: Place) -> list[Ball]:
    """Find all complex roots. Raises Unknown unless the expression is rational in this symbol."""
    return _isolated(_coefficients_at(expression, symbol, anchor, allows_complex=True))


def _coefficients_at(
    expression: sympy.Expr, symbol: sympy.Symbol, anchor: Place, allows_complex: bool
) -> list[Ball]:
    if not (found := numerator(expression, symbol)):
        raise Unknown
    ring, above = found
    try:
        values = list(
            map(Evaluator({**anchor, symbol: ZERO}, allows_complex, clears=True).value, ring.variables)
        )
    except Undefined:
        return []
    return [value_of(each, values) for each in coefficients(above, 0)]


@lru_cache(maxsize=4096)
def numerator(expression: sympy.Expr, symbol: sympy.Symbol) -> tuple[Ring, Polynomial] | None:
    """Return the numerator and its ring. None unless the expression is rational in this symbol."""
    ring = Ring.of([symbol, expression])
    if any(symbol in symbols_of(each) for each in ring.variables[1:]):
        return None
    with suppress(TooLarge):
        return ring, ring.quotient(expression)[0]
    return None


def polynomial_roots(line: Sequence[Ball]) -> Roots:
    """Each root once, a rational one exactly. `line` has the coefficients, the constant one first."""
    found = Roots()
    if all(type(each) is fmpq and each.height_bits() <= MAX_BITS for each in line):
        factors = [factor for factor, _ in fmpq_poly(list(line)).factor()[1]]
        found.real += [-each[0] / each[1] for each in factors if each.degree() == 1]
        others = [root for each in factors if each.degree() > 1 for root, _ in each.complex_roots()]
    else:
        others = _isolated(line)
    for root in others:
        (found.real if root.imag.contains(0) else found.turns).append(cleared(root.real))
    return found


def _trimmed(line: Iterable[Ball]) -> Ball:
    """A polynomial of balls, without leading coefficients that are zero but for rounding."""
    return acb_poly([acb(cleared(each)) for each in line])


def _isolated(line: Sequence[Ball]) -> list[Ball]:
    """The complex roots of a polynomial whose coefficients are balls. Raises Unknown."""
    if (polynomial := _trimmed(line)).degree() < 1:
        return []
    try:
        # Euclid's algorithm divides out multiple roots, which flint cannot isolate.
        divisor, rest = polynomial, polynomial.derivative()
        while rest.degree() >= 0:
            divisor, rest = rest, _trimmed((divisor % rest).coeffs())
        simple = polynomial // divisor
        found = simple.roots(tol=2.0**-64, maxprec=2048)
    except (ValueError, ZeroDivisionError):
        raise Unknown from None
    slope = simple.derivative()
    for _ in range(6):  # Newton's method for balls keeps each root enclosed.
        found = [x.mid() - simple(x.mid()) / slope(x) for x in found]
    if not all(x.is_finite() for x in found):
        raise Unknown
    return list(found)


def in_order(places: Iterable[Ball]) -> list[Ball]:
    """Sort the places. Of several that overlap, keep only the most accurate."""
    found: list[Ball] = []
    for place in sorted(places, key=middle):
        if not found or not may_be_zero(place - found[-1]):
            found.append(place)
        elif type(found[-1]) is not fmpq and (type(place) is fmpq or place.rad() < found[-1].rad()):
            found[-1] = place
    return found


def between(places: Iterable[Ball]) -> list[Ball]:
    """A short fraction in each gap between the places, and one beyond each end."""
    centres = [middle(each) for each in in_order(places)] or [ZERO]
    low, high = centres[0], centres[-1]
    ends = [low - max(ONE, abs(low)), *centres, high + max(ONE, abs(high))]
    units = ((a, b, fmpq(2) ** (size(b - a) - 24)) for a, b in pairwise(ends))
    return [((a + (b - a) * _STEP) / unit).floor() * unit for a, b, unit in units]


def _scanned(curve: Curve, known: Sequence[Ball], scan: Scan) -> Roots:
    """Find roots from sign changes and local minima of |f| on a grid, nearest to a known place first."""
    centres = [middle(each) for each in in_order([ZERO, *known])]
    grid = {*scan.grid, *between(centres)}
    if scan.is_accurate:
        grid |= {x + side * (abs(x) or ONE) / 10**n for x in centres for side in (-1, 1) for n in (2, 12)}
        grid |= {a + (b - a) * (n + _STEP) / 12 for a, b in pairwise(centres[:6]) for n in range(12)}
    samples = [(x, y) for x in sorted(grid) if (y := _height(curve, x)) is not None]

    def distance(ends: tuple[Ball, Ball]) -> Ball:
        return min(abs(ends[0] - each) for each in centres)

    changes = [(a, b) for (a, first), (b, second) in pairwise(samples) if first * second < 0]
    found = Roots()
    for a, b in sorted(_dips(samples), key=distance)[: scan.most // 3]:
        lowest, height = _lowest(curve, a, b)
        if height is not None and height < 0:
            changes += [(a, lowest), (lowest, b)]
        elif scan.is_accurate and (root := _polished(curve, lowest, a, b)) is not None:
            found.real.append(root)
        else:
            found.turns.append(lowest)
    found.real += [_crossing(curve, a, b, scan) for a, b in sorted(changes, key=distance)[: scan.most]]
    return found


def _height(curve: Curve, x: Ball) -> Ball | None:
    """None unless the value is known, and known not to be zero."""
    with suppress(Undefined, Unknown):
        return None if may_be_zero(y := curve(x)) else y
    return None


def _dips(samples: Sequence[tuple[Ball, Ball]]) -> Iterator[tuple[Ball, Ball]]:
    for (a, first), (_, here), (b, last) in zip(samples, samples[1:], samples[2:], strict=False):
        if first * here > 0 and here * last > 0 and abs(first) > abs(here) < abs(last):
            yield a, b


def _lowest(curve: Curve, a: Ball, b: Ball) -> tuple[Ball, Ball | None]:
    """The bottom of a dip and its height, which is negative if the curve has crossed zero."""
    side = sign(curve(a))
    for _ in range(16):
        left, right = a + (b - a) * fmpq(15, 32), b - (b - a) * fmpq(15, 32)
        first, second = _height(curve, left), _height(curve, right)
        if first is None or second is None or side * first < 0:
            break
        a, b = (a, right) if side * first < side * second else (left, b)
    return left, None if first is None else side * first


def _crossing(curve: Curve, a: Ball, b: Ball, scan: Scan) -> Ball:
    """Halve a stretch on which the sign changes, until `_polished` can take over."""
    first = curve(a)
    for step in range(1, 81 if scan.is_accurate else 25):
        centre = (a + b) / 2
        if (height := _height(curve, centre)) is None:
            break
        a, b = (centre, b) if height * first > 0 else (a, centre)
        if scan.is_accurate and step % 8 == 0 and (root := _polished(curve, centre, a, b)) is not None:
            return root
    return centre


def _polished(curve: Curve, x: Ball, low: Ball, high: Ball) -> Ball | None:
    """A root near `x` to 84 digits, by Newton's method on f/f', which is quick at a multiple root too."""
    scale = max(abs(low), abs(high))
    h, x = scale * _DIFFERENCE, arb(x)
    with suppress(Undefined, Unknown):
        for _ in range(10):
            left, here, right = (inexact(curve(each)) for each in (x - h, x, x + h))
            slope, bend = (right - left) / (2 * h), (right - 2 * here + left) / h**2
            step = ZERO if may_be_zero(here) else here * slope / (slope * slope - here * bend)
            x = (x - step).mid()
            if not (low - scale * _SETTLED <= x <= high + scale * _SETTLED):
                return None
            if abs(step) < scale * _SETTLED:
                return cleared(arb(x, arb(scale * _RADIUS).abs_upper()))
    return None
