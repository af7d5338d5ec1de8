"""An implication's truth table, its normal forms, and a shortest equivalent formula."""

from itertools import product

from sympy import And, Equivalent, Implies, Not, Or, symbols
from sympy.logic import SOPform
from sympy.logic.boolalg import Boolean

from blattwerk import Exercise, Rng, require

exercise = Exercise()
a, b, c = VARIABLES = symbols("a b c")
ROWS = list(product((False, True), repeat=3))
Column = list[bool]


@exercise.draw
def draw(rng: Rng) -> dict[str, object]:
    def side() -> Boolean:
        literals = (rng.choice([each, Not(each)]) for each in rng.sample(VARIABLES, 2))
        return rng.choice([And, Or, Implies, Equivalent])(*literals)

    premise, conclusion = side(), side()
    require(len((premise & conclusion).free_symbols) == 3)
    require(3 <= sum(column_of(Implies(premise, conclusion))) <= 6)
    return {"premise": premise, "conclusion": conclusion}


def column_of(formula: Boolean) -> Column:
    return [bool(formula.xreplace(dict(zip(VARIABLES, row, strict=True)))) for row in ROWS]


def rows_with(column: Column, value: bool) -> list[tuple[bool, ...]]:
    return [row for row, found in zip(ROWS, column, strict=True) if bool(found) == value]


def literals(row: tuple[bool, ...], plain: bool) -> list[Boolean]:
    """The variables, negated where the row does not give them the value `plain`."""
    return [each if value == plain else Not(each) for each, value in zip(VARIABLES, row, strict=True)]


def merged(rows: list[tuple[bool, ...]]) -> Boolean:
    """A short disjunctive normal form that is true in just these rows."""
    return SOPform(VARIABLES, [[*map(int, row)] for row in rows])


@exercise.step
def sides(premise: Boolean, conclusion: Boolean) -> list[Column]:
    return [column_of(premise), column_of(conclusion)]


@exercise.vector(points=2)
def values(premise: Boolean, conclusion: Boolean) -> Column:
    return column_of(Implies(premise, conclusion))


@exercise.logic(points=2, symbols=VARIABLES, form="cnf")
def conjunctive(values: Column) -> Boolean:
    return And(*(Or(*literals(row, plain=False)) for row in rows_with(values, False)))


@exercise.logic(points=2, symbols=VARIABLES, form="minimal")
def shortest(values: Column) -> Boolean:
    return merged(rows_with(values, True))


@exercise.logic(points=2, symbols=VARIABLES, form="dnf")
def negation(values: Column) -> Boolean:
    return merged(rows_with(values, False))


@conjunctive.mistake(credit="1/2")
def not_negated(values: Column) -> Boolean:
    return And(*(Or(*literals(row, plain=True)) for row in rows_with(values, False)))


values.mistakes(
    converse=lambda premise, conclusion: column_of(Implies(conclusion, premise)),
    false_premise=lambda premise, conclusion: column_of(premise & conclusion),
)


@negation.mistake
def still_an_implication(premise: Boolean, conclusion: Boolean) -> Boolean:
    return merged(rows_with(column_of(Implies(premise, ~conclusion)), True))
