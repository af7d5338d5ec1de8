"""Decimals inside a formula, each of which may be a rounding as a single number may: 0,33x for x/3."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction

import sympy

from blattwerk.maths.fit_unknowns import Pair, fitted, is_ruled_out
from blattwerk.maths.rounding import Precision, half_unit
from blattwerk.maths.safe_simplify import substitute
from blattwerk.maths.sample_points import symbols_of
from blattwerk.reader.errors import Unreadable, within
from blattwerk.reader.evaluate import expression
from blattwerk.reader.tree import Name, Node, Numeral, Operation, numbers, with_numbers

MAX_DECIMALS = 16

Formulas = tuple[sympy.Expr, ...]


@dataclass(frozen=True)
class Unrounded:
    """Formulas with exact numbers in place of their decimals, and the number behind each decimal."""

    formulas: Formulas
    decimals: list[tuple[Numeral, sympy.Expr]]


def unknown(name: str) -> sympy.Symbol:
    """Make a symbol for `unrounded` to solve for. Its name cannot occur in an answer or a truth."""
    return sympy.Symbol(f"?{name}")


def unrounded(
    trees: Sequence[Node], equations: Callable[[Formulas], Sequence[Pair]], precision: Precision
) -> Unrounded | None:
    """Find exact numbers near the typed decimals that make the `equations` hold. None if there are none.

    `equations` gets the trees' formulas with a symbol for each decimal, and may add further `unknown`
    symbols. The caller must confirm the result and judge the roundings. Raises Unreadable if such numbers are
    neither found nor ruled out.
    """
    decimals = [each for tree in trees for each in numbers(tree) if each.places is not None]
    within(len(decimals), MAX_DECIMALS)
    # The 0,5 beside a 0,33 is more likely exact than too coarse.
    fine = [each for each in decimals if (each.places or 0) >= precision.places_for(each.value)]
    inputs = [each for tree in trees for each in _inputs(tree)]
    decimals = [each for each in decimals if each in fine or each not in inputs]
    with suppress(Unreadable):
        if 0 < len(fine) < len(decimals) and (found := _moved(trees, fine, equations, precision)):
            return found
    return _moved(trees, decimals, equations, precision) if decimals else None


def _inputs(node: Node) -> Iterator[Numeral]:
    """The numerals of a calculation such as 1/5,1. As in a number, those with few digits are exact."""
    members = node.operands if isinstance(node, Operation) else ()
    if len(members) > 1 and all(isinstance(each, Numeral) for each in members):
        yield from numbers(node)
    for member in members:
        yield from _inputs(member)


def _moved(
    trees: Sequence[Node],
    loose: list[Numeral],
    equations: Callable[[Formulas], Sequence[Pair]],
    precision: Precision,
) -> Unrounded | None:
    decimals: dict[sympy.Symbol, Numeral] = {}

    def loosened(number: Numeral) -> Node:
        if number not in loose:
            return number
        decimals[symbol := unknown(str(len(decimals)))] = number
        return Name(symbol, number.text)

    formulas = tuple(expression(with_numbers(tree, loosened)) for tree in trees)
    pairs = equations(formulas)
    symbols = (each for pair in pairs for side in pair for each in symbols_of(side))
    start = {each: Fraction(0) for each in symbols if each.name.startswith("?")}
    start |= {symbol: number.value for symbol, number in decimals.items()}
    slack = {symbol: _slack(number, precision) for symbol, number in decimals.items()}
    if (found := fitted(pairs, start, slack)) is None:
        reach = {symbol: max(slack[symbol], _coarsest(number)) for symbol, number in decimals.items()}
        if is_ruled_out(pairs, start, reach):
            return None
        raise Unreadable("undecided")
    exact = tuple(substitute(each, found) for each in formulas)
    return Unrounded(exact, [(number, found[symbol]) for symbol, number in decimals.items()])


def _coarsest(number: Numeral) -> Fraction:
    """How far the exact number may lie from a decimal that is only imprecise."""
    half = half_unit(number.places or 0)
    return max(half, min(6 * half, number.value / 99))


def _slack(number: Numeral, precision: Precision) -> Fraction:
    """How far the exact number may lie from the typed decimal."""
    return max(
        precision.radius(number.value, scientific=number.is_scientific), half_unit(number.places or 0) / 20
    )
