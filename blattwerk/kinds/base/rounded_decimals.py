"""Decimals inside a formula, each of which may be a rounding as a single number may: 0,33x for x/3."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction

import sympy

from blattwerk.maths.fit import Pair, fitted
from blattwerk.maths.points import symbols_of
from blattwerk.maths.rounding import Precision, half_unit
from blattwerk.maths.safe_simplify import substitute
from blattwerk.reader.errors import Unreadable
from blattwerk.reader.tree import Name, Node, Numeral, Operation, numbers, with_numbers
from blattwerk.reader.values import expression

MAX_DECIMALS = 16

Formulas = tuple[sympy.Expr, ...]


@dataclass(frozen=True)
class Unrounded:
    """Formulas with exact numbers in place of their decimals, and the number behind each decimal."""

    formulas: Formulas
    decimals: list[tuple[Numeral, sympy.Expr]]


def has_too_many_decimals(trees: Sequence[Node]) -> bool:
    """Such an answer is not searched for roundings, so it cannot be proved wrong."""
    return _count(trees) > MAX_DECIMALS


def _count(trees: Sequence[Node]) -> int:
    return sum(each.places is not None for tree in trees for each in numbers(tree))


def unknown(name: str) -> sympy.Symbol:
    """Make a symbol for `unrounded` to solve for. Its name cannot occur in an answer or a truth."""
    return sympy.Symbol(f"?{name}")


def unrounded(
    trees: Sequence[Node], equations: Callable[[Formulas], Sequence[Pair]], precision: Precision
) -> Unrounded | None:
    """Find exact numbers near the typed decimals that make the `equations` hold. None if there are none.

    `equations` gets the trees' formulas with a symbol for each decimal, and may add further `unknown`
    symbols. The caller must confirm the result and judge the roundings.
    """
    if not 0 < _count(trees) <= MAX_DECIMALS:
        return None
    decimals = [each for tree in trees for each in numbers(tree) if each.places is not None]
    # The 0,5 beside a 0,33 is more likely exact than too coarse.
    fine = [each for each in decimals if (each.places or 0) >= precision.places_for(each.value)]
    inputs = [each for tree in trees for each in _inputs(tree)]
    decimals = [each for each in decimals if each in fine or each not in inputs]
    found = _moved(trees, fine, equations, precision) if 0 < len(fine) < len(decimals) else None
    return found or (_moved(trees, decimals, equations, precision) if decimals else None)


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

    try:
        formulas = tuple(expression(with_numbers(tree, loosened)) for tree in trees)
    except Unreadable:
        return None
    pairs = equations(formulas)
    symbols = (each for pair in pairs for side in pair for each in symbols_of(side))
    start = {each: Fraction(0) for each in symbols if each.name.startswith("?")}
    start |= {symbol: number.value for symbol, number in decimals.items()}
    slack = {symbol: _slack(number, precision) for symbol, number in decimals.items()}
    if (found := fitted(pairs, start, slack)) is None:
        return None
    exact = tuple(substitute(each, found) for each in formulas)
    return Unrounded(exact, [(number, found[symbol]) for symbol, number in decimals.items()])


def _slack(number: Numeral, precision: Precision) -> Fraction:
    """How far the exact number may lie from the typed decimal."""
    return max(
        precision.radius(number.value, scientific=number.is_scientific), half_unit(number.places or 0) / 20
    )
