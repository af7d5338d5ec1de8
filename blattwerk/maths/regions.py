"""Find a point in each region on which a formula may behave differently.

Random points miss the x > 40 of ln(x - 40) and the x > 5000 of max(x, 5000). So this follows lines
through known points, finds where the arguments of roots, logarithms, bars and the like change sign,
and steps to either side. It works in floats, since a point only has to be near: it decides nothing.
"""

import math
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import chain, combinations, islice, pairwise
from typing import Any

import sympy
from sympy.core.relational import Relational

from blattwerk.maths.intervals import ARGUMENT, definition, minus
from blattwerk.maths.points import Point, admits, symbols_of

Floats = dict[sympy.Symbol, float]
Line = Callable[[float], float]

_MAX_GUARDS, _MAX_LINES, _MAX_CUTS, _HALVINGS = 24, 40, 6, 45
_GRID = sorted(sign * 1.07 * 10 ** (step / 2) for sign in (-1, 1) for step in range(-10, 20))
_STEP = 0.3719  # of the way to the next boundary; no simple fraction, so that no special point is hit

_CHANGE_AT_ZERO = {sympy.log, sympy.Abs, sympy.sign, sympy.atan2, sympy.acot, sympy.Heaviside}
_CHANGE_AT_ONE = {sympy.asin, sympy.acos, sympy.asec, sympy.acsc, sympy.floor, sympy.ceiling}
_CHANGE_AT_ONE |= {sympy.acosh, sympy.atanh, sympy.acoth, sympy.asech}
_IN_FLOATS: dict[Any, Callable[..., float]] = {
    **{getattr(sympy, name): getattr(math, name) for name in ("exp", "log", "sin", "cos", "atan2", "floor")},
    sympy.Add: lambda *terms: sum(terms),
    sympy.Mul: lambda *factors: math.prod(factors),
    sympy.Pow: math.pow,
    sympy.Abs: abs,
    sympy.Max: max,
    sympy.Min: min,
    sympy.ceiling: math.ceil,
    sympy.sign: lambda x: math.copysign(1, x),
    sympy.factorial: lambda x: math.gamma(x + 1),
    type(sympy.pi): lambda: math.pi,
    type(sympy.E): lambda: math.e,
}


def region_points(
    formulas: Iterable[sympy.Expr], starts: Sequence[Point], whole: Collection[sympy.Symbol]
) -> Iterator[Point]:
    """One point for each pattern of signs that can be reached from `starts`."""
    guards = list(dict.fromkeys(chain.from_iterable(map(_guards, formulas))))[:_MAX_GUARDS]
    symbols = list(dict.fromkeys(chain.from_iterable(map(symbols_of, guards))))
    queue = deque({symbol: float(value) for symbol, value in start.items()} for start in starts)
    patterns = set[object]()
    for base, symbol in islice(_lines(queue, symbols), _MAX_LINES):
        sides, turns = _explore(guards, base, symbol, symbol in whole)
        for point in (base | {symbol: side} for side in sides):
            if (pattern := tuple(_sign(_at(guard, point)) for guard in guards)) not in patterns:
                patterns.add(pattern)
                queue.appendleft(point)
                yield {name: Fraction(value) for name, value in point.items()}
        queue.extend(base | {symbol: turn} for turn in turns)


def _lines(queue: deque[Floats], symbols: Sequence[sympy.Symbol]) -> Iterator[tuple[Floats, sympy.Symbol]]:
    """Each line once that runs along one symbol through a point of the growing queue."""
    seen = set[object]()
    while queue:
        base = queue.popleft()
        for symbol in symbols:
            if (line := (symbol, *(base[other] for other in symbols if other != symbol))) not in seen:
                seen.add(line)
                yield base, symbol


@lru_cache(maxsize=4096)
def _guards(formula: sympy.Expr) -> tuple[sympy.Expr, ...]:
    """The expressions whose signs decide the formula's domain or its branch, innermost first."""
    found = (guard for node in sympy.postorder_traversal(formula) for guard in _own_guards(node))
    factors = (factor for guard in found for factor in _factors(guard))
    return tuple(factor for factor in factors if symbols_of(factor) and not _is_positive(factor))


def _own_guards(node: Any) -> Sequence[sympy.Expr]:
    if not isinstance(node, sympy.Basic):
        return []
    if node.is_Pow:
        return [] if node.exp.is_Integer else [node.base]
    if node.func in _CHANGE_AT_ONE:
        return [node.args[0], *(minus(node.args[0], sympy.Integer(one)) for one in (1, -1))]
    if isinstance(node, sympy.Max | sympy.Min | Relational):
        return [minus(a, b) for a, b in combinations(node.args[:_MAX_CUTS], 2)]
    return list(node.args) if node.func in _CHANGE_AT_ZERO else []


def _factors(node: sympy.Expr) -> list[sympy.Expr]:
    if node.is_Mul:
        return [factor for argument in node.args for factor in _factors(argument)]
    return _factors(node.base) if node.is_Pow else [node]


def _is_positive(node: sympy.Expr) -> bool:
    """Whether its form alone shows that it is never negative. SymPy's own test has no bound on time."""
    if node.is_Atom:
        return bool(node.is_nonnegative)
    if node.is_Pow:
        return bool(node.exp.is_Integer and node.exp.p % 2 == 0) or _is_positive(node.base)
    if node.is_Add or node.is_Mul:
        return all(map(_is_positive, node.args))
    return node.func in (sympy.exp, sympy.Abs, sympy.cosh)


def _explore(
    guards: Sequence[sympy.Expr], base: Floats, symbol: sympy.Symbol, is_whole: bool
) -> tuple[list[float], list[float]]:
    """Along one symbol: values on both sides of each boundary, and where a guard only comes near zero."""
    cuts, turns = list[float](), list[float]()
    for guard in (guard for guard in guards if symbol in symbols_of(guard)):

        def line(x: float, guard: sympy.Expr = guard) -> float:
            return _at(guard, base | {symbol: x})

        grid = sorted([*_GRID, *_beside(cuts)])
        nearest = _turning_points(line, grid)
        own = _zeros(line, sorted([*grid, *nearest]))
        cuts += own
        turns += [] if own else [turn + _STEP * 1e-6 for turn in nearest]
    sides = _beside([*cuts, 0.0]) if cuts else []
    if is_whole:
        sides = [math.floor(cut) + step for cut in cuts for step in (-1, 0, 1, 2)]
        turns = [round(turn) for turn in turns]
    return [x for x in sides if admits(symbol, x)], [x for x in turns if admits(symbol, x)]


def _beside(cuts: Sequence[float]) -> list[float]:
    if not cuts:
        return []
    low, high = min(cuts), max(cuts)
    ends = [low - max(1, abs(low)), *sorted(cuts), high + max(1, abs(high))]
    gaps = [(a, b) for a, b in pairwise(ends) if b - a > 1e-9 * max(abs(a), abs(b), 1e-6)]
    return [a + (b - a) * _STEP for a, b in gaps]


def _zeros(line: Line, grid: Sequence[float]) -> list[float]:
    signs = [(x, sign) for x in grid if (sign := _sign(line(x)))]
    changes = [(a, b, sign) for (a, sign), (b, other) in pairwise(signs) if sign != other]
    found = []
    for low, high, sign in sorted(changes, key=lambda change: abs(change[0]))[:_MAX_CUTS]:
        for _ in range(_HALVINGS):
            middle = (low + high) / 2
            low, high = (middle, high) if _sign(line(middle)) == sign else (low, middle)
        found.append(high)
    return found


def _turning_points(line: Line, grid: Sequence[float]) -> list[float]:
    """Where the line turns back before zero on the grid. It may cross in between, as 1 - (x - 40)² does."""
    values = [line(x) for x in grid]
    dips = [
        (abs(here), grid[i], grid[i + 2], _sign(here))
        for i, (left, here, right) in enumerate(zip(values, values[1:], values[2:], strict=False))
        if _sign(left) == _sign(here) == _sign(right) and abs(left) > abs(here) < abs(right)
    ]
    found = []
    for _, low, high, sign in sorted(dips)[:2]:
        for _ in range(_HALVINGS):
            a, b = low + (high - low) * 0.45, low + (high - low) * 0.55
            low, high = (low, b) if sign * line(a) < sign * line(b) else (a, high)
        found.append(low)
    return found


def _sign(value: float) -> int:
    """Zero for NaN too."""
    return (value > 0) - (value < 0)


def _at(guard: sympy.Expr, point: Floats) -> float:
    try:
        return float(_compiled(guard)(point))
    except (ValueError, ArithmeticError):
        return math.nan


@lru_cache(maxsize=4096)
def _compiled(node: sympy.Expr) -> Callable[[Floats], float]:
    if node.is_Rational:
        p, q = node.p, node.q
        return lambda point: p / q
    if node.is_Symbol:
        return lambda point: point[node]
    if isinstance(node, sympy.UnevaluatedExpr):
        return _compiled(node.args[0])
    if function := _IN_FLOATS.get(node.func):
        arguments = [_compiled(argument) for argument in node.args]
        return lambda point: function(*[argument(point) for argument in arguments])
    if (formula := definition(node.func)) is not None:
        outer, inner = _compiled(formula), _compiled(node.args[0])
        return lambda point: outer({ARGUMENT: inner(point)})
    return lambda point: math.nan
