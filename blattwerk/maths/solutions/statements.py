"""A relation as comparisons that are joined by "and" and "or"."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Literal

import sympy
from sympy.logic.boolalg import Boolean

from blattwerk.maths.balls import minus

Sign = Literal["=", "≠", "<", "≤", ">", "≥"]

_OPPOSITES: dict[Sign, Sign] = {"=": "≠", "≠": "=", "<": "≥", "≥": "<", ">": "≤", "≤": ">"}
_RELATIONS: dict[Sign, Any] = {
    "=": sympy.Eq,
    "≠": sympy.Ne,
    "<": sympy.Lt,
    "≤": sympy.Le,
    ">": sympy.Gt,
    "≥": sympy.Ge,
}


@dataclass(frozen=True)
class Comparison:
    left: sympy.Expr
    sign: Sign
    right: sympy.Expr

    @property
    def difference(self) -> sympy.Expr:
        return minus(self.left, self.right)

    def holds_for(self, difference: float) -> bool:
        return self.sign in ("=≤≥" if difference == 0 else "≠<≤" if difference < 0 else "≠>≥")


@dataclass(frozen=True)
class Junction:
    """With no members, "and" always holds and "or" never does."""

    word: Literal["and", "or"]
    members: tuple["Statement", ...]


Statement = Comparison | Junction


def joined(word: Literal["and", "or"], members: list[Statement]) -> Statement:
    return members[0] if len(members) == 1 else Junction(word, tuple(members))


def negated(statement: Statement) -> Statement:
    if isinstance(statement, Comparison):
        return Comparison(statement.left, _OPPOSITES[statement.sign], statement.right)
    return Junction("or" if statement.word == "and" else "and", tuple(map(negated, statement.members)))


def comparisons(statement: Statement) -> Iterator[Comparison]:
    if isinstance(statement, Comparison):
        yield statement
    else:
        for member in statement.members:
            yield from comparisons(member)


def holds(statement: Statement, verdict: Callable[[Comparison], bool]) -> bool:
    if isinstance(statement, Comparison):
        return verdict(statement)
    combine = all if statement.word == "and" else any
    return combine(holds(member, verdict) for member in statement.members)


def rewritten(statement: Statement, change: Callable[[Comparison], Comparison]) -> Statement:
    if isinstance(statement, Comparison):
        return change(statement)
    return Junction(statement.word, tuple(rewritten(member, change) for member in statement.members))


def mapped(statement: Statement, change: Callable[[sympy.Expr], sympy.Expr]) -> Statement:
    """With each side of each comparison changed."""
    return rewritten(statement, lambda each: Comparison(change(each.left), each.sign, change(each.right)))


def symbols_in(statement: Statement) -> set[sympy.Symbol]:
    return {s for each in comparisons(statement) for s in each.left.free_symbols | each.right.free_symbols}


def systems(statement: Statement) -> Iterator[list[Comparison]]:
    """Each group of two or more equations that have to hold at once."""
    if isinstance(statement, Junction):
        equations = [each for each in statement.members if isinstance(each, Comparison) and each.sign == "="]
        if statement.word == "and" and len(equations) > 1:
            yield equations
        for member in statement.members:
            yield from systems(member)


def from_sympy(value: Boolean) -> Statement:
    """Raises TypeError for what is no relation between expressions."""
    if value is sympy.true or value is sympy.false:
        return Junction("and" if value else "or", ())
    if isinstance(value, sympy.Not):
        return negated(from_sympy(value.args[0]))
    if isinstance(value, sympy.And | sympy.Or):
        return Junction("and" if isinstance(value, sympy.And) else "or", tuple(map(from_sympy, value.args)))
    for sign, relation in _RELATIONS.items() if isinstance(value, Boolean) else ():
        if value.func is relation and all(isinstance(s, sympy.Expr) and not s.is_Matrix for s in value.args):
            return Comparison(value.lhs, sign, value.rhs)
    raise TypeError(f"{value} is no equation or inequality. Use Eq(a, b), a < b, And and Or")


def to_sympy(statement: Statement) -> Boolean:
    """Convert to a SymPy relation without evaluating anything, since the sides may be a student's."""
    if isinstance(statement, Comparison):
        return _RELATIONS[statement.sign](statement.left, statement.right, evaluate=False)
    if not statement.members:
        return sympy.true if statement.word == "and" else sympy.false
    junction = sympy.And if statement.word == "and" else sympy.Or
    return junction(*map(to_sympy, statement.members), evaluate=False)


def spelt(statement: Statement) -> str:
    """As it is typed."""
    if isinstance(statement, Comparison):
        return f"{statement.left} {statement.sign} {statement.right}"
    members = (
        f"({spelt(each)})" if isinstance(each, Junction) else spelt(each) for each in statement.members
    )
    return (" ∧ " if statement.word == "and" else " ∨ ").join(members) or "ℝ∅"[statement.word == "or"]
