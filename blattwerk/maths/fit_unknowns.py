"""Find values of unknowns for which formulas are equal, as the exact numbers behind 0.33x + 0.69.

This is the Gauss-Newton method at a few points. A result is a candidate, which the caller has to confirm.
A failed search proves nothing, but `is_ruled_out` may.
"""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import chain, islice, product

import sympy
from flint import arb, arb_mat

from blattwerk.maths import balls
from blattwerk.maths.balls import PRECISIONS, Ball, Evaluator, Place, Undefined, Unknown, minus
from blattwerk.maths.regions import region_points
from blattwerk.maths.safe_simplify import substitute
from blattwerk.maths.sample_points import place_of, random_point, symbols_of

Pair = tuple[sympy.Expr, sympy.Expr]
Row = tuple[sympy.Expr, Place]  # a difference, and a point at which it has to vanish

_MAX_STEPS, _MAX_REGIONS, _MAX_REWEIGHTS = 12, 8, 8
_DIFFERENCE, _SETTLED, _RADIUS, _DAMPING = (arb(2) ** -bits for bits in (140, 290, 240, 140))
_FREE = 2**20  # the scale of an unknown that may move any distance
_FAR = 40  # give up once an unknown has moved this many times its slack
_MODERATE = (0, 1, 12, 5, 2, 3, 6, 8, 10, 14, 15, *range(16, 120))  # the numbers of the points to try


def moderate_places(formulas: Sequence[sympy.Expr], fixed: Place, count: int) -> list[Place]:
    """Up to `count` small points at which the formulas are defined, and one in each of their regions."""
    symbols = [each for each in dict.fromkeys(chain(*map(symbols_of, formulas))) if each not in fixed]
    whole = [symbol for symbol in symbols if symbol.is_integer]
    points = (random_point(symbols, whole, index) for index in (_MODERATE if symbols else [0]))
    small = (place_of(each) for each in points if all(abs(x) <= 15 for x in each.values()))
    values = {symbol: balls.to_sympy(value) for symbol, value in fixed.items()}
    settled = [substitute(each, values) for each in formulas]
    regions = map(
        place_of, islice(region_points(settled, [random_point(symbols, whole, 0)], whole), _MAX_REGIONS)
    )
    allows_complex = any(each.has(sympy.I) for each in formulas)

    def is_defined(place: Place) -> bool:
        with suppress(Undefined, Unknown):
            return bool([Evaluator({**place, **fixed}, allows_complex).value(each) for each in formulas])
        return False

    return [*islice(filter(is_defined, small), count), *filter(is_defined, regions)]


def fitted(
    pairs: Sequence[Pair], start: Mapping[sympy.Symbol, Fraction], slack: Mapping[sympy.Symbol, Fraction]
) -> dict[sympy.Symbol, sympy.Expr] | None:
    """Find real values near `start` that make each pair equal for all values of the other symbols.

    If there are many solutions, choose one that moves each unknown by as small a share of its `slack` as
    possible. None if the search fails.
    """
    differences = [minus(*pair) for pair in pairs]
    with balls.precision(PRECISIONS[-1]), suppress(Undefined, Unknown, ZeroDivisionError):
        first = place_of(dict(start))
        count = 3 + max(len(start.keys() & symbols_of(each)) for each in differences)
        rows = [(each, place) for place in moderate_places(differences, first, count) for each in differences]
        scales = {each: arb(balls.exact(slack.get(each, _FREE))) for each in start}
        found = _solved(rows, first, scales, slack) if rows else None
        for _ in range(_MAX_REWEIGHTS):
            moved = {s: abs(found[s] - first[s]) / balls.exact(slack[s]) for s in slack} if found else {}
            if not any(share > 1 for share in moved.values()):
                break
            # Lawson's algorithm: reweighted least squares converge to the smallest maximum move.
            scales |= {s: (scales[s] / (share + balls.ONE / 20).sqrt()).mid() for s, share in moved.items()}
            before, found = found, _solved(rows, first, scales, slack)
            if found and before and all(abs(found[s] - before[s]) < _RADIUS for s in slack):
                break
        return {symbol: _recognised(value) for symbol, value in found.items()} if found else None
    return None


def is_ruled_out(
    pairs: Sequence[Pair], start: Mapping[sympy.Symbol, Fraction], reach: Mapping[sympy.Symbol, Fraction]
) -> bool:
    """Prove that no values within their `reach` of `start` make each pair equal. False if that fails.

    Each unknown becomes a ball, so one evaluation covers all its values. Those without a reach may take any
    value, and must occur linearly.
    """
    differences, free = [minus(*pair) for pair in pairs], [each for each in start if each not in reach]
    allows_complex = any(each.has(sympy.I) for each in differences)
    with balls.precision(PRECISIONS[0]):
        centre = place_of(dict(start))
        wide = {**centre, **{each: arb(centre[each], balls.exact(size)) for each, size in reach.items()}}
        lines: list[list[Ball]] = []  # the slope by each free unknown, and then the difference
        for place, difference in product(moderate_places(differences, centre, 6 + len(free)), differences):
            points = (centre, *({**centre, each: centre[each] + 1} for each in free), wide)
            with suppress(Undefined, Unknown):
                values = (Evaluator({**place, **each}, allows_complex).value(difference) for each in points)
                here, *moved, gap = map(balls.inexact, values)
                line = [*(each - here for each in moved), gap]
                lines += [[each.real for each in line], [each.imag for each in line]]
        return _is_inconsistent(lines)


def _is_inconsistent(lines: list[list[Ball]]) -> bool:
    """Whether Gaussian elimination turns one of these linear equations into 0 = something that is not 0."""
    while lines and len(lines[0]) > 1:
        pivot = max(lines, key=lambda line: abs(line[0]).mid())
        factors = [0 if pivot[0].contains(0) else line[0] / pivot[0] for line in lines]
        pairs = zip(lines, factors, strict=True)
        lines = [[a - factor * b for a, b in zip(line[1:], pivot[1:], strict=True)] for line, factor in pairs]
    return any(not gap.contains(0) for (gap,) in lines)


def _solved(
    rows: Sequence[Row], start: Place, scales: Place, bound: Collection[sympy.Symbol]
) -> Place | None:
    values = {symbol: arb(value).mid() for symbol, value in start.items()}
    allows_complex = any(difference.has(sympy.I) for difference, _ in rows)
    for _ in range(_MAX_STEPS):
        lines = [line for row in rows for line in _linearised(row, values, scales, allows_complex)]
        if all(abs(line[-1]) < _SETTLED for line in lines):
            return values
        slopes, errors = arb_mat([line[:-1] for line in lines]), arb_mat([line[-1:] for line in lines])
        damping = arb_mat([[_DAMPING * (a is b) for a in values] for b in values])
        turned = slopes.transpose()
        steps = (turned * slopes + damping).solve(turned * errors, algorithm="approx")
        # A step that would leave most of the error shows that no values fit.
        left = (slopes * steps - errors).entries()
        is_stuck = 2 * sum(x * x for x in left) > sum(x * x for x in errors.entries())
        values = {s: (x - steps[at, 0] * scales[s]).mid() for at, (s, x) in enumerate(values.items())}
        if is_stuck or any(abs(values[s] - start[s]) > _FAR * scales[s] for s in bound):
            return None
    return None


def _linearised(row: Row, values: Place, scales: Place, allows_complex: bool) -> list[list[Ball]]:
    """Return one row of the Jacobian with the residual appended, scaled to about 1.

    For complex values there are two rows, for the real and the imaginary part.
    """
    difference, place = row

    def at(changed: Place) -> Ball:
        return balls.inexact(Evaluator({**place, **values, **changed}, allows_complex).value(difference))

    here, used = at({}), symbols_of(difference)
    moved = (at({s: x + scales[s] * _DIFFERENCE}) if s in used else here for s, x in values.items())
    line = [*((each - here) / _DIFFERENCE for each in moved), here]
    known = [arb(0) if each.contains(0) else each for each in line]
    unit = arb(2) ** -max((balls.size(each) for each in known if each != 0), default=0)
    parts = ("real", "imag") if allows_complex else ("real",)
    return [[(getattr(each, part) * unit).mid() for each in known] for part in parts]


def _recognised(value: Ball) -> sympy.Expr:
    """A simple fraction exactly, and any other number as a ball."""
    ball = arb(value, ((abs(value) + 1) * _RADIUS).abs_upper())
    simple = balls.fraction(value).limit_denominator(10**12)
    return sympy.Rational(simple) if ball.contains(arb(balls.exact(simple))) else balls.to_sympy(ball)
