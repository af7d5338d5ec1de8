"""Compare a typed equation or inequality with another, allowing for rounded decimals."""

from collections.abc import Iterator

import sympy

from blattwerk.kinds.base.compare_numbers import judge_decimals, rounded_verdict
from blattwerk.kinds.base.marks import Match
from blattwerk.kinds.base.rounded_decimals import Formulas, unrounded
from blattwerk.maths.equality import as_fraction
from blattwerk.maths.fit_unknowns import Pair
from blattwerk.maths.rounding import DEFAULT
from blattwerk.maths.safe_simplify import substitute
from blattwerk.maths.sample_points import symbols_of
from blattwerk.maths.solutions.compare_solutions import (
    Difference,
    Landmarks,
    Undecided,
    boundaries,
    difference,
    equates_coefficients,
)
from blattwerk.maths.solutions.statements import Comparison, Statement, mapped, rewritten
from blattwerk.reader.errors import Unreadable
from blattwerk.reader.evaluate import expression
from blattwerk.reader.expression import ScalarReading
from blattwerk.reader.meaning import Meaning
from blattwerk.reader.shapes.relations import TypedRelation
from blattwerk.reader.tree import Name, Node, Numeral, numbers, with_numbers
from blattwerk.verdicts import Note

MAX_FITS = 8  # for one comparison

UNDECIDED = Match("review", note=Note("relations", "undecided"))


def compare_relation(written: TypedRelation, other: Statement) -> Match:
    """Compare by solution sets. A `wrong` match notes whether solutions are missing or extra."""
    try:
        found = difference(written.statement, other)
        if not found:
            return Match("correct")
        for exact, verdicts in _unrounded(written, other):
            if verdicts and not difference(exact, other):
                return Match("imprecise" if "imprecise" in verdicts else "correct")
        for reason, rival in _rivals(written):
            if not difference(rival, other):
                return Match("unreadable", note=Note("unreadable", reason))
    except (Undecided, Unreadable):
        return UNDECIDED
    return Match("wrong", note=_note(found))


def compare_step(written: TypedRelation, before: Statement) -> Match:
    """In a derivation, a step may also compare the coefficients of an identity, or go back to it."""
    match, pair = compare_relation(written, before), (written.statement, before)
    try:
        is_identity = match.verdict == "wrong" and (
            equates_coefficients(*pair) or equates_coefficients(*pair[::-1])
        )
    except Undecided:
        return UNDECIDED
    return Match("correct") if is_identity else match


def _note(found: Difference) -> Note:
    return Note(
        "relations", "other" if found.extra == found.missing else "extra" if found.extra else "missing"
    )


def _rivals(written: TypedRelation) -> Iterator[tuple[str, Statement]]:
    """Yield the relation with one side read in its other way, as 1/(2x) for 1/2x, and the reason."""
    for side, reading in written.sides.items():
        for reason, rival in reading.rivals:
            change = {side: rival.expression}
            yield reason, mapped(written.statement, lambda each, change=change: change.get(each, each))  # type: ignore[misc]


def _unrounded(written: TypedRelation, other: Statement) -> Iterator[tuple[Statement, set[str]]]:
    """The relation with exact numbers that its decimals may be roundings of, and the verdicts on those."""
    trees = {side: reading.meaning.tree for side, reading in written.sides.items()}
    if all(each.places is None for tree in trees.values() for each in numbers(tree)):
        return
    groups = boundaries(other)
    yield _with_coordinates(written.statement, trees, groups)
    yield _through_boundaries(written.statement, trees, groups)


def _with_coordinates(
    statement: Statement, trees: dict[sympy.Expr, Node], groups: list[Landmarks]
) -> tuple[Statement, set[str]]:
    """Take each decimal for the nearest coordinate of a root or a solution, as in x > 1,41."""
    coordinates = (value for group in groups for point in group for value in point.values())
    sizes = {abs(size): value for value in coordinates if (size := as_fraction(value))}
    verdicts = set[str]()

    def nearest(number: Numeral) -> Node:
        if number.places is None or not sizes:
            return number
        value = sympy.Abs(sizes[min(sizes, key=lambda size: abs(size - number.value))], evaluate=False)
        verdict = rounded_verdict(ScalarReading(Meaning.of(number)), value)
        if verdict not in ("correct", "imprecise"):
            return number
        verdicts.add(verdict)
        return Name(value, number.text)

    return mapped(statement, lambda side: expression(with_numbers(trees[side], nearest))), verdicts


def _through_boundaries(
    statement: Statement, trees: dict[sympy.Expr, Node], groups: list[Landmarks]
) -> tuple[Statement, set[str]]:
    """Adjust each comparison's decimals until its boundary meets the truth's, as for y = 0,33x + 2."""
    verdicts = set[str]()
    singles = [[point] for group in groups for point in group if len(point) == 1 < len(group)]

    def moved(comparison: Comparison) -> Comparison:
        sides = [trees[comparison.left], trees[comparison.right]]
        used = set(symbols_of(comparison.difference))
        for group in [each for each in (*groups, *singles) if used <= each[0].keys()][:MAX_FITS]:

            def equations(pair: Formulas, group: Landmarks = group) -> list[Pair]:
                return [(substitute(pair[0], point), substitute(pair[1], point)) for point in group]

            exact = unrounded(sides, equations, DEFAULT)
            if exact and (verdict := judge_decimals(exact, DEFAULT)) != "wrong":
                verdicts.add(verdict)
                return Comparison(exact.formulas[0], comparison.sign, exact.formulas[1])
        return comparison

    return rewritten(statement, moved), verdicts
