"""Comparing a typed relation with another, with rounded decimals taken for what they round."""

import math
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import islice, permutations, product

import sympy

from blattwerk.kinds.base.compare_numbers import rounded_verdict
from blattwerk.kinds.base.marks import Match
from blattwerk.maths.equality import as_fraction
from blattwerk.maths.solutions.comparing import Difference, difference
from blattwerk.maths.solutions.floats import Undecided
from blattwerk.maths.solutions.roots import critical_points
from blattwerk.maths.solutions.statements import Statement, comparisons, mapped, symbols_in
from blattwerk.reader.errors import Unreadable
from blattwerk.reader.expression import read_expression
from blattwerk.reader.normalise import normalised
from blattwerk.reader.shapes.relations import TypedRelation
from blattwerk.reader.tree import Node, Numeral, Operation, numbers
from blattwerk.reader.values import expression
from blattwerk.verdicts import Note

MAX_TRIES = 12
MAX_COEFFICIENTS = 8

UNDECIDED = Match("review", note=Note("relations", "undecided"))


def relate(written: TypedRelation, other: Statement) -> Match:
    """`correct`, `imprecise`, `wrong` with what differs, or a question for a person."""
    try:
        found = difference(written.statement, other)
        if not found:
            return Match("correct")
        for verdict in ("correct", "imprecise"):
            if any(not difference(each, other) for each in _unrounded(written, other, verdict)):
                return Match(verdict)
        for reason, rival in _rivals(written):
            if not difference(rival, other):
                return Match("unreadable", note=Note("unreadable", reason))
    except (Undecided, Unreadable):
        return UNDECIDED
    return Match("wrong", note=_note(found))


def _note(found: Difference) -> Note:
    return Note(
        "relations", "other" if found.extra == found.missing else "extra" if found.extra else "missing"
    )


def _rivals(written: TypedRelation) -> Iterator[tuple[str, Statement]]:
    """The relation with one side in its other reading, such as 1/2x."""
    for side, reading in written.sides.items():
        for reason, rival in reading.rivals:
            change = {side: rival.expression}
            yield reason, mapped(written.statement, lambda each, change=change: change.get(each, each))  # type: ignore[misc]


def _unrounded(written: TypedRelation, other: Statement, verdict: str) -> Iterator[Statement]:
    """The relation with its decimals replaced by the roots and coefficients of `other` that they round."""
    trees = {side: reading.meaning.tree for side, reading in written.sides.items()}
    decimals = list({n: None for tree in trees.values() for n in numbers(tree) if n.places is not None})
    exact = sorted(set(_exact_values(other))) if decimals else []
    options = [[*(value for value in exact if _rounds(n, value, verdict)), n.value] for n in decimals]
    for values in islice(product(*options), MAX_TRIES):
        change = dict(zip(decimals, values, strict=True))
        if any(number.value != value for number, value in change.items()):
            sides = {side: expression(_replaced(tree, change)) for side, tree in trees.items()}
            yield mapped(written.statement, sides.__getitem__)


def _rounds(number: Numeral, value: Fraction, verdict: str) -> bool:
    reading = read_expression(normalised(number.text), ())
    return rounded_verdict(reading, sympy.Rational(value.numerator, value.denominator)) in (
        "correct",
        verdict,
    )


def _replaced(node: Node, change: dict[Numeral, Fraction]) -> Node:
    if isinstance(node, Operation):
        return Operation(node.name, tuple(_replaced(each, change) for each in node.operands), node.depth)
    return (
        Numeral(change[node], node.text, node.latex) if isinstance(node, Numeral) and node in change else node
    )


def _exact_values(statement: Statement) -> Iterator[Fraction]:
    symbols = symbols_in(statement)
    for comparison in comparisons(statement):
        found = [float(each) for each in _coefficients(comparison.difference)][:MAX_COEFFICIENTS]
        found += [a / b for a, b in permutations(found, 2)]
        if len(symbols) == 1:
            with suppress(Undecided):
                found += critical_points(comparison.difference, next(iter(symbols)), {})
        yield from (Fraction(abs(each)) for each in found if each and math.isfinite(each))


def _coefficients(node: sympy.Expr, factor: Fraction = Fraction(1)) -> Iterator[Fraction]:
    """The number in front of each term, with brackets multiplied out, and the numbers inside functions."""
    if not node.free_symbols:
        if (number := as_fraction(node)) and 1e-100 < abs(number * factor) < 1e100:
            yield number * factor
    elif node.is_Add:
        for term in node.args:
            yield from _coefficients(term, factor)
    elif node.is_Mul:
        yield from _in_product(node, factor)
    else:
        yield from _coefficients(sympy.S.One, factor)
        for argument in () if node.is_Pow and node.exp.is_Rational and node.base.is_Symbol else node.args:
            yield from _coefficients(argument)


def _in_product(product: sympy.Expr, factor: Fraction) -> Iterator[Fraction]:
    factor *= math.prod(as_fraction(each) or 1 for each in product.args if not each.free_symbols)
    for each in product.args:
        if each.free_symbols:
            yield from _coefficients(each, factor)
