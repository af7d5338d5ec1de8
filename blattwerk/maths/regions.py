"""Find a point in each region on which a formula may behave differently.

Random points miss the x > 40 of ln(x - 40) and the x > 5000 of max(x, 5000). So this follows lines
through known points, finds where the arguments of roots, logarithms, bars and the like change sign,
and steps to either side. A point only has to be near a root: it decides nothing.
"""

from collections import deque
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache
from itertools import chain, combinations, count, islice
from typing import Any

import sympy
from sympy.core.relational import Relational

from blattwerk.maths import balls
from blattwerk.maths.balls import PRECISIONS, ZERO, Ball, Evaluator, Undefined, Unknown, minus
from blattwerk.maths.roots import ROUGH, between, numerator, roots
from blattwerk.maths.sample_points import Point, admits, place_of, symbols_of

_MAX_GUARDS, _MAX_LINES, _MAX_SCANS, _MAX_CUTS = 24, 40, 40, 6
_MAX_BITS = 100  # Boundaries further out, or closer to zero, are passed over.
_BESIDE = Fraction(3719, 10**10)  # so that the very centre of a region is not hit

_CHANGE_AT_ZERO = {sympy.log, sympy.Abs, sympy.sign, sympy.atan2, sympy.acot, sympy.Heaviside}
_CHANGE_AT_ONE = {sympy.asin, sympy.acos, sympy.asec, sympy.acsc, sympy.floor, sympy.ceiling}
_CHANGE_AT_ONE |= {sympy.acosh, sympy.atanh, sympy.acoth, sympy.asech}


def region_points(
    formulas: Iterable[sympy.Expr], starts: Sequence[Point], whole: Collection[sympy.Symbol]
) -> Iterator[Point]:
    """Yield one point for each combination of the guards' signs that can be reached from `starts`."""
    guards = list(dict.fromkeys(chain.from_iterable(map(_guards, formulas))))[:_MAX_GUARDS]
    symbols = list(dict.fromkeys(chain.from_iterable(map(symbols_of, guards))))
    queue, patterns, scans = deque(starts), set[object](), count()
    for base, symbol in islice(_lines(queue, symbols), _MAX_LINES):
        sides, turns = _explore(guards, base, symbol, symbol in whole, scans)
        for point in (base | {symbol: side} for side in sides):
            if (pattern := _signs(guards, point)) not in patterns:
                patterns.add(pattern)
                queue.appendleft(point)
                yield point
        queue.extend(base | {symbol: turn} for turn in turns)


def _lines(queue: deque[Point], symbols: Sequence[sympy.Symbol]) -> Iterator[tuple[Point, sympy.Symbol]]:
    """Yield each axis-parallel line through a queued point once. The queue may grow meanwhile."""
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
    return tuple(f for f in factors if symbols_of(f) and balls.is_quick(f) and not _is_positive(f))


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
    guards: Sequence[sympy.Expr], base: Point, symbol: sympy.Symbol, is_whole: bool, scans: Iterator[int]
) -> tuple[list[Fraction], list[Fraction]]:
    """Along one symbol, return values beside each boundary, and those where a guard nearly vanishes."""
    cuts, near = list[Ball](), list[Ball]()
    with balls.precision(PRECISIONS[0]):
        for guard in (guard for guard in guards if symbol in symbols_of(guard)):
            if numerator(guard, symbol) or next(scans) < _MAX_SCANS:
                with suppress(Unknown):
                    found = roots(guard, symbol, place_of(base), cuts, ROUGH)
                    cuts += [cut for cut in found.real if abs(balls.size(cut)) < _MAX_BITS]
                    near += [] if found.real else [t for t in found.turns if abs(balls.size(t)) < _MAX_BITS]
        sides = [balls.fraction(x) for x in between([*cuts, ZERO])] if cuts else []
    turns = [balls.fraction(x).limit_denominator(10**6) + _BESIDE for x in near]
    if is_whole:
        sides = [Fraction(balls.fraction(cut) // 1 + step) for cut in cuts for step in (-1, 0, 1, 2)]
        turns = [Fraction(round(turn)) for turn in turns]
    return [x for x in sides if admits(symbol, x)], [x for x in turns if admits(symbol, x)]


def _signs(guards: Sequence[sympy.Expr], point: Point) -> tuple[int, ...]:
    """Return each guard's sign at the point, with 0 where it has no value."""
    evaluator, found = Evaluator(place_of(point)), [0] * len(guards)
    with balls.precision(PRECISIONS[0]):
        for at, guard in enumerate(guards):
            with suppress(Undefined, Unknown):
                found[at] = balls.sign(evaluator.value(guard))
    return tuple(found)
