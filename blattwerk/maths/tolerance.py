"""Whether a formula is within a relative tolerance of another."""

from collections.abc import Iterator
from fractions import Fraction
from functools import lru_cache

import sympy

from blattwerk.maths.equality import components_at
from blattwerk.maths.sample_points import USUAL, Point, random_point, symbols_of

_NEEDED = 4  # points at which the truth has a value
# Shares of the tolerance. The tiny one gives the slope, since a whole one may turn a sine by a full period.
_STEPS = (Fraction(1), Fraction(-1), Fraction(1, 10**12))


def is_within(answer: sympy.Expr, truth: sympy.Expr, tolerance: Fraction) -> bool:
    """Whether the answer's error is everywhere at most what `tolerance` in each of the truth's terms causes.

    Terms are summands, function arguments and exponents. So at 2 %, 5 - 5.05 e^(-2.1 t) passes for 5 - 5
    e^(-2.13 t), even at t = 0, where the truth is zero.
    """
    symbols = tuple(dict.fromkeys(symbols_of(truth) + symbols_of(answer)))
    whole, compared = [symbol for symbol in symbols if symbol.is_integer], 0
    for index in range(USUAL):
        point = random_point(symbols, whole, index)
        if (wanted := components_at(truth, point)) is None:
            continue
        gap = _distance(components_at(answer, point), wanted)
        if gap is None or (gap > tolerance * _size(wanted) and gap > _leeway(truth, point, tolerance)):
            return False
        compared += 1
    return compared >= _NEEDED


def _leeway(truth: sympy.Expr, point: Point, tolerance: Fraction) -> Fraction:
    wanted = components_at(truth, point)

    def shift(changed: sympy.Expr, step: Fraction) -> Fraction:
        return (_distance(components_at(changed, point), wanted) or Fraction(0)) / abs(step)

    return sum((max(map(shift, each, _STEPS)) for each in _changed(truth, tolerance)), Fraction(0))


@lru_cache(maxsize=256)
def _changed(truth: sympy.Expr, tolerance: Fraction) -> list[list[sympy.Expr]]:
    """For each term, the truth with only that term a little larger or smaller."""
    factors = [sympy.Rational(1 + step * tolerance) for step in _STEPS]
    return [list(each) for each in zip(*(_with_one_scaled(truth, each) for each in factors), strict=True)]


def _with_one_scaled(node: sympy.Expr, factor: sympy.Expr) -> Iterator[sympy.Expr]:
    if not isinstance(node, sympy.Add | sympy.Mul | sympy.Pow | sympy.Function) or node.is_Piecewise:
        return
    for at, argument in enumerate(node.args):
        is_exponent = node.is_Pow and at == 1 and not argument.is_Rational
        is_term = (node.is_Add or node.is_Function or is_exponent) and not argument.is_Add
        own = [sympy.Mul(factor, argument, evaluate=False)] if is_term else []
        for changed in (*own, *_with_one_scaled(argument, factor)):
            yield node.func(*node.args[:at], changed, *node.args[at + 1 :], evaluate=False)


def _distance(a: tuple[Fraction, Fraction] | None, b: tuple[Fraction, Fraction] | None) -> Fraction | None:
    return _size((a[0] - b[0], a[1] - b[1])) if a and b else None


def _size(number: tuple[Fraction, Fraction]) -> Fraction:
    return max(map(abs, number))
