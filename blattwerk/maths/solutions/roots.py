"""The places on a line at which an expression, or a piece of it, is zero or undefined."""

import math
from collections.abc import Callable, Iterator
from functools import reduce
from itertools import combinations, pairwise
from typing import Any

import sympy

from blattwerk.maths.balls import minus
from blattwerk.maths.solutions.floats import Point, Undecided, compiled, value

MAX_DEGREE = 40
MAX_SCANS = 12  # sums that are no rational function, in one expression

_MAX_ROOTS = 40  # of a periodic function, those nearest to zero
_SIZES = [step / 32 for step in range(1, 257)] + [8 * 1.06**step for step in range(1, 200)]
_SIZES = [10.0**-step for step in range(24, 1, -1)] + _SIZES + [10.0**step for step in range(6, 25)]
_GRID = [*(-size for size in reversed(_SIZES)), 0.0, *_SIZES]

Quotient = tuple[Any, Any]  # the coefficients of a numerator and a denominator, the highest first
Curve = Callable[[float], float]


class _NotRational(Exception):
    pass


def critical_points(expression: sympy.Expr, symbol: sympy.Symbol, anchor: Point) -> list[float]:
    """Between these, the sign is constant as `symbol` runs and the others stay. Some may be idle."""
    found, scans = [0.0], 0
    for node in dict.fromkeys(_pieces(expression, symbol)):
        try:
            found += _rational_roots(node, symbol, anchor)
        except _NotRational:
            if (scans := scans + 1) > MAX_SCANS:
                raise Undecided from None
            found += sorted(_scanned(_curve(node, symbol, anchor), found), key=abs)[:_MAX_ROOTS]
    return [point for point in found if math.isfinite(point)]


def _pieces(node: sympy.Expr, symbol: sympy.Symbol) -> Iterator[sympy.Expr]:
    """Innermost first. A product or a power is zero only where one of its pieces is."""
    if symbol not in node.free_symbols:
        return
    for argument in node.args:
        yield from _pieces(argument, symbol)
    if isinstance(node, sympy.asin | sympy.acos | sympy.acosh | sympy.atanh):
        yield from (sympy.Add(node.args[0], edge, evaluate=False) for edge in (-1, 1))
    if isinstance(node, sympy.Max | sympy.Min):
        for a, b in combinations(node.args, 2):
            yield minus(a, b)
    if node.is_Add or (node.is_Function and not isinstance(node, sympy.Abs | sympy.exp)):
        yield node


def _rational_roots(node: sympy.Expr, symbol: sympy.Symbol, anchor: Point) -> list[float]:
    import numpy as np  # Every command loads this module, and few need NumPy.

    with np.errstate(all="ignore"):
        above, _ = _quotient(node, symbol, anchor)
        if not np.isfinite(above).all():
            raise _NotRational
        # A multiple root comes out as a small ring, of which the mean is accurate.
        roots = np.roots(above)
        rings = (roots[abs(roots - root) <= 1e-3 * abs(root)].mean() for root in roots)
        return [float(root.real) for root in (*roots, *rings)]


def _quotient(node: sympy.Expr, symbol: sympy.Symbol, anchor: Point) -> Quotient:
    import numpy as np

    if node == symbol:
        return np.array([1.0, 0.0]), np.ones(1)
    if symbol not in node.free_symbols:
        return np.array([value(compiled(node), anchor) or 0.0]), np.ones(1)
    if node.is_Add or node.is_Mul:
        return reduce(_add if node.is_Add else _multiply, (_quotient(a, symbol, anchor) for a in node.args))
    if node.is_Pow and node.exp.is_Integer and 0 < abs(node.exp) <= MAX_DEGREE:
        base = _quotient(node.base, symbol, anchor)
        return reduce(_multiply, [base if node.exp > 0 else (base[1], base[0])] * abs(int(node.exp)))
    raise _NotRational


def _multiply(a: Quotient, b: Quotient) -> Quotient:
    return _product(a[0], b[0]), _product(a[1], b[1])


def _add(a: Quotient, b: Quotient) -> Quotient:
    import numpy as np

    first, second = _product(a[0], b[1]), _product(b[0], a[1])
    total = np.polyadd(first, second)
    total[abs(total) < 1e-13 * np.polyadd(abs(first), abs(second))] = 0
    return total, _product(a[1], b[1])


def _product(a: Any, b: Any) -> Any:
    import numpy as np

    if len(a) + len(b) - 2 > MAX_DEGREE:
        raise _NotRational
    return np.convolve(a, b)


def _curve(node: sympy.Expr, symbol: sympy.Symbol, anchor: Point) -> Curve:
    function, point = compiled(node), dict(anchor)

    def curve(x: float) -> float:
        point[symbol] = x
        found = value(function, point)
        return math.nan if found is None else found

    return curve


def _scanned(curve: Curve, known: list[float]) -> Iterator[float]:
    """Changes of sign, and dips that may touch or cross zero. `known` places are looked at closely."""
    nearby = {x + side * gap * (abs(x) or 1) for x in known for side in (-1, 1) for gap in (0, 1e-9, 1e-3)}
    samples = [(x, curve(x)) for x in sorted({*_GRID, *nearby})]
    changes = [
        (a, b) for (a, first), (b, second) in pairwise(samples) if first * second < 0 and abs(a) < 1e25
    ]
    for a, b in sorted(changes, key=lambda ends: abs(sum(ends)))[:_MAX_ROOTS]:
        yield _crossing(curve, a, b)
    yield from _in_dips(curve, samples)


def _in_dips(curve: Curve, samples: list[tuple[float, float]]) -> Iterator[float]:
    dips = []
    for (a, first), (x, middle), (b, last) in zip(samples, samples[1:], samples[2:], strict=False):
        if middle == 0 and first and last:
            yield x
        elif first * middle > 0 and middle * last > 0 and abs(middle) < min(abs(first), abs(last)):
            dips.append((abs(x), a, b, math.copysign(1, middle)))
    # A dip is found only roughly, so it must lie among the exact roots of the other relation.
    for _, a, b, sign in sorted(dips)[: _MAX_ROOTS // 2]:
        yield (low := _lowest(curve, a, b, sign))
        if sign * curve(low) < 0:
            yield from (_crossing(curve, a, low), _crossing(curve, low, b))


def _crossing(curve: Curve, a: float, b: float) -> float:
    """The middle of the stretch on which the curve is zero but for noise."""
    return (_edge(curve, a, b) + _edge(curve, b, a)) / 2


def _edge(curve: Curve, inside: float, outside: float) -> float:
    """Where the curve loses the sign that it has at `inside`."""
    sign = math.copysign(1, curve(inside))
    for _ in range(56):
        middle = (inside + outside) / 2
        inside, outside = (middle, outside) if sign * curve(middle) > 0 else (inside, middle)
    return outside


def _lowest(curve: Curve, a: float, b: float, sign: float) -> float:
    for _ in range(50):
        left, right = a + (b - a) * 0.45, b - (b - a) * 0.45
        a, b = (a, right) if sign * curve(left) < sign * curve(right) else (left, b)
    return (a + b) / 2
