"""Comparing terms that still hold an integral, a limit, a sum or a remainder, by numerical estimates.

The errors are estimated and not proved. So two values count as the same only to seven digits, as different
only by a wide margin, and all else is left open.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import lru_cache
from itertools import accumulate, pairwise

import sympy
from flint import arb, fmpq

from blattwerk.maths import balls
from blattwerk.maths.balls import PRECISIONS, Ball, Evaluator, TooLarge, Undefined, Unknown, inexact
from blattwerk.maths.calculus import Binding, IntegralOf, LimitOf, ProductOf, Remainder, SumOf, count_nodes
from blattwerk.maths.equality import as_fraction, is_infinity
from blattwerk.maths.safe_simplify import substitute
from blattwerk.maths.sample_points import Point, admits, place_of, random_point, symbols_of

MAX_WORK = 15_000  # nodes that are evaluated for one comparison

_SMALL_POINTS = (1, 0, 3, 8, 5, 10, 14, 6)  # the numbers of those sample points that lie near 0
_NEEDED = 3
_ACCURACY, _MARGIN = 2.0**-24, 64
_MAX_TERMS = 200
_NEAR = fmpq(1, 2**64)  # how close to its centre a series is compared
_HIDDEN_FACTOR = 2**24  # the largest that O(…) is taken to hide
_REACH = 4  # of the double exponential rule, whose nodes then come within 10⁻³⁷ of the ends

Function = Callable[[Ball], Ball]


class _Diverges(Unknown):
    """A limit is infinite. The argument is its sign."""


@dataclass(frozen=True)
class _Estimator(Evaluator):
    work: list[int] = field(default_factory=lambda: [MAX_WORK])  # what is left, shared by all copies

    def operator(self, node: sympy.Expr) -> Ball:
        if isinstance(node, Remainder):
            return arb(0, inexact(self.value(node.args[0])).abs_upper() * _HIDDEN_FACTOR)
        if not isinstance(node, Binding):
            raise Unknown
        body, variable, *others = node.args
        first, second = (float(each) if is_infinity(each) else self.real(self.value(each)) for each in others)

        def function(x: Ball) -> Ball:
            self.work[0] -= count_nodes(body)
            if self.work[0] < 0:
                raise Unknown
            return inexact(self.real(replace(self, point={**self.point, variable: x}).value(body)))

        if isinstance(node, LimitOf):
            return _limit(function, first, second)
        if isinstance(node, IntegralOf):
            return _integral(function, first, second)
        return _series(function, first, second, is_product=isinstance(node, ProductOf))


@lru_cache(maxsize=1024)
def agree(a: sympy.Expr, b: sympy.Expr) -> bool | None:
    """Whether two terms have the same value where both have one. None if that cannot be told."""
    if (centre := _centre(a) or _centre(b)) is not None:
        return _agree_as_series(a, b, centre)
    found, work = [], [MAX_WORK]
    for point in _points(a, b):
        with balls.precision(PRECISIONS[-1]), suppress(Undefined, Unknown):
            estimator = _Estimator(place_of(point), odd_roots=True, work=work)
            found.append(_are_close(_estimate(estimator, a), _estimate(estimator, b)))
            if not found[-1] or len(found) == _NEEDED or not point:
                return found[-1]
    return None


def _points(a: sympy.Expr, b: sympy.Expr) -> Iterator[Point]:
    """Small points. A symbol in the bounds of a sum is a small positive integer."""
    symbols = tuple(dict.fromkeys(symbols_of(a) + symbols_of(b)))
    sums = (each for term in (a, b) for each in term.atoms(SumOf, ProductOf))
    counts = [s for s in symbols if s.is_integer] + [
        s for e in sums for end in e.args[2:] for s in symbols_of(end)
    ]
    for count, index in enumerate(_SMALL_POINTS if symbols else (0,), start=2):
        whole = {symbol: Fraction(count + 2 * at) for at, symbol in enumerate(dict.fromkeys(counts))}
        if all(admits(symbol, value) for symbol, value in whole.items()):
            yield random_point([symbol for symbol in symbols if symbol not in whole], (), index) | whole


def _estimate(estimator: _Estimator, term: sympy.Expr) -> Ball | float:
    """A float stands for ±∞."""
    if is_infinity(term):
        return float(term)
    try:
        return inexact(estimator.real(estimator.value(term)))
    except _Diverges as error:
        if not isinstance(term, LimitOf):
            raise
        return math.inf * int(error.args[0])


def _are_close(a: Ball | float, b: Ball | float) -> bool:
    """Raises Unknown if the estimates are too rough."""
    if isinstance(a, float) or isinstance(b, float):
        return isinstance(a, float) and isinstance(b, float) and a == b
    gap, scale = a - b, abs(a).max(abs(b))
    if not gap.rad() <= _ACCURACY * (1 if scale.contains(0) else scale):
        raise Unknown
    if gap.contains(0) or abs(gap.mid()) > _MARGIN * gap.rad():
        return bool(gap.contains(0))
    raise Unknown


def _centre(term: sympy.Expr) -> tuple[sympy.Symbol, Ball] | None:
    """The variable of the term's remainders outside any limit, and a value at which they nearly vanish."""
    if not isinstance(term, Remainder):
        return None if isinstance(term, Binding) else next(filter(None, map(_centre, term.args)), None)
    if len(symbols := symbols_of(body := term.args[0])) != 1:
        return None
    base = body.base if body.is_Pow else body
    values = [as_fraction(substitute(base, {symbols[0]: sympy.S(n)})) for n in (1, 2)]
    places = [_NEAR, 1 / _NEAR]
    if values[0] is not None and values[1] is not None and values[0] != values[1]:
        places.append(balls.exact(1 - values[0] / (values[1] - values[0])) + _NEAR)  # the 1 of (x - 1)³
    for place in places:
        with balls.precision(PRECISIONS[-1]), suppress(Undefined, Unknown):
            if abs(Evaluator({symbols[0]: place}).value(body)) < fmpq(1, 2**30):
                return symbols[0], place
    return None


def _near(term: sympy.Expr, other: sympy.Expr, centre: tuple[sympy.Symbol, Ball]) -> Ball:
    place = {**place_of(next(_points(term, other), {})), centre[0]: centre[1]}
    return inexact(_Estimator(place, odd_roots=True).value(term))


def _agree_as_series(a: sympy.Expr, b: sympy.Expr, centre: tuple[sympy.Symbol, Ball]) -> bool | None:
    """They may differ by the remainder of `a`, or by that of `b` if `a` has none."""
    with balls.precision(PRECISIONS[-1]), suppress(Undefined, Unknown):
        ours, theirs = _near(a, b, centre), _near(b, a, centre)
        return bool(ours.contains(theirs.mid()) if a.has(Remainder) else ours.overlaps(theirs))
    return None


def is_as_precise(series: sympy.Expr, other: sympy.Expr) -> bool:
    """Whether the remainder of a series is of no lower order than that of the other."""
    if (centre := _centre(other)) is None:
        return not series.has(Remainder)
    with balls.precision(PRECISIONS[-1]), suppress(Undefined, Unknown):
        return bool(_near(series, other, centre).rad() <= _near(other, series, centre).rad() * _HIDDEN_FACTOR)
    return False


def _limit(function: Function, point: Ball | float, side: Ball) -> Ball:
    """Without a side, both must agree, unless the function has values on only one."""
    if isinstance(point, float):
        return _approached(lambda n: function(fmpq(n if point > 0 else -n)))
    found, signs = [], set[int]()
    for sign in [side] if side else [1, -1]:
        try:
            found.append(_approached(lambda n, sign=sign: function(point + fmpq(1, n) * sign)))  # type: ignore[misc]
        except _Diverges as error:
            signs.add(error.args[0])
        except Undefined:
            continue
    if signs or not found:
        raise _Diverges(*signs) if len(signs) == 1 and not found else Unknown
    return found[0].union(found[-1])


def _approached(sequence: Callable[[int], Ball]) -> Ball:
    """The limit of a sequence, from two members far out, or from nearer ones where those are too large."""
    try:
        values = [sequence(2**bits) for bits in (80, 160)]
    except TooLarge:
        values = [sequence(2**bits) for bits in range(11, 17)]
    if abs(values[0]) > 10 and values[-1] / values[0] > fmpq(4, 3):
        raise _Diverges(balls.sign(values[-1]))
    return _extrapolated(values)


def _extrapolated(values: Sequence[Ball]) -> Ball:
    """The limit of values at n, 2n, 4n, …, by Richardson's method where that leaves a smaller error."""
    best = []
    for order in range(1, len(values)):
        best.append(values[-1] + arb(0, (8 * (values[-1] - values[-2])).abs_upper()))
        values = [b + (b - a) / (2**order - 1) for a, b in pairwise(values)]
    return min(best, key=lambda each: each.rad())


def _series(function: Function, low: Ball | float, high: Ball | float, is_product: bool) -> Ball:
    is_endless = isinstance(high, float) and high > 0
    ends: list[Ball] = [low] if is_endless else [low, high]
    if not all(type(end) is fmpq and end.q == 1 for end in ends):
        raise Unknown
    count = 2**8 if is_endless else int(high - low) + 1
    if not (is_endless or 0 <= count <= _MAX_TERMS):
        raise Unknown
    terms = (function(low + at) for at in range(count))
    partial = accumulate(terms, lambda a, b: a * b if is_product else a + b, initial=arb(int(is_product)))
    if not is_endless:
        return list(partial)[-1]
    values: list[Ball] = []
    for length, value in enumerate(partial):
        if length > 1 and length.bit_count() == 1:
            values.append(value)
            if length >= 32 and (found := _extrapolated(values)).rad() < _ACCURACY / 8 * abs(found):
                return found
    return _extrapolated(values)


def _integral(function: Function, low: Ball | float, high: Ball | float) -> Ball:
    """By the double exponential rule, which also takes infinite bounds and poles at the ends."""
    if isinstance(low, float):
        rest = _integral(function, fmpq(0), high) if isinstance(high, float) else 0
        return rest - _integral(function, fmpq(0) if isinstance(high, float) else high, low)

    def weighted(t: float) -> Ball:
        grown, slope = math.exp(math.pi / 2 * math.sinh(t)), math.pi / 2 * math.cosh(t)
        if isinstance(high, float):
            sign = 1 if high > 0 else -1
            return function(low + sign * arb(grown)) * (sign * grown * slope)
        share = 1 / (1 + arb(grown) ** 2)
        return function(high - (high - low) * share) * (high - low) * 2 * share * (1 - share) * slope

    return _trapezoids(weighted)


def _trapezoids(function: Callable[[float], Ball]) -> Ball:
    """The integral over all reals of a function that falls off very fast. The step is halved on need."""
    known = {0.0: function(0.0)}
    sums = []
    for parts in (2, 4, 8, 16, 32, 64):
        last = [_walk(function, known, sign / parts) for sign in (1, -1)]
        sums.append(sum(known.values(), arb(0)) / parts)
        size = sum(map(abs, known.values()), arb(0)) / parts
        error = abs(sums[-1] - sums[max(-2, -len(sums))]) + sum(map(abs, last)) + size / 2**44
        if parts > 4 and error <= _ACCURACY / 64 * size:
            return sums[-1] + arb(0, error.abs_upper())
    raise Unknown


def _walk(function: Callable[[float], Ball], known: dict[float, Ball], step: float) -> Ball:
    """Add the values along one direction, as far as they can be worked out. Returns the last."""
    last = known[0.0]
    with suppress(TooLarge):  # as e^(-x) is for a huge x
        for t in (step * n for n in range(1, int(_REACH / abs(step)) + 1)):
            last = known[t] = known[t] if t in known else function(t)
    return last
