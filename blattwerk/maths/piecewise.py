"""Comparing functions that are defined by cases at the very points where their cases meet.

`equality.decide` passes over single points. Here they matter: a probability mass function has no others.
"""

from collections.abc import Iterator
from typing import Any, Literal

import sympy
from sympy.core.relational import Relational

from blattwerk.maths.balls import TooLarge, minus
from blattwerk.maths.equality import as_fraction, decide, magnitude
from blattwerk.maths.safe_simplify import substitute
from blattwerk.maths.sample_points import admits

# "jump": they differ only in which side of a jump its point belongs to.
AtEdges = Literal["same", "jump", "different"]

_BESIDE = sympy.Rational(1, 2**110)


def compare_edges(answer: sympy.Expr, truth: sympy.Expr) -> AtEdges:
    """Compare two formulas that agree between their edges."""
    if not (answer.has(sympy.Piecewise) or truth.has(sympy.Piecewise)):
        return "same"
    edges = {**dict(_edges(answer, is_named=False)), **dict(_edges(truth, is_named=True))}
    found = {_compare_at(answer, truth, *edge, is_named) for edge, is_named in edges.items()}
    return "different" if "different" in found else "jump" if "jump" in found else "same"


def _edges(formula: sympy.Expr, is_named: bool) -> Iterator[tuple[tuple[sympy.Symbol, sympy.Expr], bool]]:
    """Yield each (symbol, value) at which a condition changes, and whether `=` or `≠` names that point."""
    for comparison in sorted(formula.atoms(Relational), key=lambda each: each.rel_op in ("==", "!=")):
        for symbol in comparison.free_symbols:
            for edge in _solutions(comparison, symbol):
                if (number := as_fraction(edge)) is None or _is_admitted(symbol, number):
                    yield (symbol, edge), is_named and comparison.rel_op in ("==", "!=")


def _is_admitted(symbol: sympy.Symbol, number: Any) -> bool:
    return admits(symbol, number) and (not symbol.is_integer or number.denominator == 1)


def _solutions(comparison: Relational, symbol: sympy.Symbol) -> Iterator[sympy.Expr]:
    """Solve the comparison as an equation, if one side is linear in the symbol or is |linear|."""
    for side, other in (comparison.args, comparison.args[::-1]):
        if other.has(symbol):
            continue
        has_bars = isinstance(side, sympy.Abs)
        term = side.args[0] if has_bars else side
        at_zero, at_one, at_two = (as_fraction(substitute(term, {symbol: sympy.S(n)})) for n in range(3))
        if at_zero is None or at_one is None or at_zero == at_one or at_two != 2 * at_one - at_zero:
            continue
        for value in (other, minus(sympy.S.Zero, other))[: 1 + has_bars]:
            shifted = minus(value, sympy.Rational(at_zero))
            edge = sympy.Mul(shifted, sympy.Rational(1 / (at_one - at_zero)), evaluate=False)
            # Do not solve x = -a/2 for the parameter a: -2x may lie outside its domain.
            if symbol in (side, term) or not other.free_symbols:
                yield other if side == symbol else edge


def _compare_at(
    answer: sympy.Expr, truth: sympy.Expr, symbol: sympy.Symbol, edge: sympy.Expr, is_named: bool
) -> AtEdges:
    given, wanted = (substitute(each, {symbol: edge}) for each in (answer, truth))
    if not _has_value(wanted) or (_has_value(given) and decide(given, wanted) is not False):
        return "same"
    if is_named or symbol.is_integer:
        return "different"
    sides = [_from_side(truth, symbol, edge, step) for step in (_BESIDE, -_BESIDE)]
    is_jump = sum(bool(decide(side, wanted)) for side in sides) == 1
    if not _has_value(given):
        return "jump" if is_jump and all(map(_has_value, sides)) else "same"
    return "jump" if is_jump and any(decide(given, side) for side in sides) else "different"


def _from_side(formula: sympy.Expr, symbol: sympy.Symbol, edge: sympy.Expr, step: sympy.Expr) -> sympy.Expr:
    """Return the one-sided limit at the edge, by using the case that holds just beside it."""
    beside = {symbol: sympy.Add(edge, step, evaluate=False)}
    moved = {each: substitute(each, beside) for each in formula.atoms(Relational)}
    return substitute(formula, moved | {symbol: edge})


def _has_value(formula: sympy.Expr) -> bool:
    try:
        return magnitude(formula) is not None
    except TooLarge:
        return False
