"""Whether a logical formula is written in a normal form, and how a truth is written in one."""

from collections.abc import Iterator, Sequence
from typing import Literal

import sympy

from blattwerk.maths.boolean import Term, TruthTables, count_literals, minterms, shortest_cover
from blattwerk.reader.shapes.logic import from_sympy, truth_table
from blattwerk.reader.tree import Name, Node, Numeral, Operation, integer, operands, operation, ungrouped

LogicForm = Literal["dnf", "cnf", "minimal", "minimal_dnf", "minimal_cnf", "canonical_dnf", "canonical_cnf"]
Symbols = tuple[sympy.Symbol, ...]

MAX_MINIMISED = 5  # symbols; with more, the search for the shortest form can take minutes
_CONNECTIVES = {"dnf": ("or", "and"), "cnf": ("and", "or")}  # the outer one and the inner one


def has_form(tree: Node, form: LogicForm, symbols: Symbols) -> bool:
    demand, _, shape = form.rpartition("_")
    if form == "minimal":
        is_short = _literals(tree) <= min(_literals(_normal(tree, each, symbols)) for each in _CONNECTIVES)
        return (is_short and _is_tidy(tree)) or any(
            has_form(tree, f, symbols) for f in ("minimal_dnf", "minimal_cnf")
        )
    if (terms := _terms(tree, shape)) is None:
        return False
    if demand == "minimal":
        return _is_tidy(tree) and _literals(tree) <= _literals(_normal(tree, shape, symbols))
    if demand == "canonical" and not isinstance(ungrouped(tree), Numeral):
        is_full = all(len(term) == len({symbol for symbol, _ in term}) == len(symbols) for term in terms)
        return is_full and len(set(map(frozenset, terms))) == len(terms)
    return True


def in_form(tree: Node, form: LogicForm | None, symbols: Symbols) -> Node:
    """The formula as it is, if that has the form. Else an equivalent one that has it."""
    if form is None or has_form(tree, form, symbols):
        return tree
    demand, _, shape = form.rpartition("_")
    if form == "minimal":
        return min((_normal(tree, each, symbols) for each in _CONNECTIVES), key=_literals)
    return _normal(tree, shape, symbols, is_canonical=demand == "canonical" or len(symbols) > MAX_MINIMISED)


def _normal(tree: Node, shape: str, symbols: Symbols, is_canonical: bool = False) -> Node:
    """Build the DNF or CNF. A CNF is found as the DNF of the negation, with each term negated."""
    (outer, inner), is_dual = _CONNECTIVES[shape], shape == "cnf"
    table = truth_table(tree, symbols) ^ (TruthTables(len(symbols)).always if is_dual else 0)
    terms = (minterms if is_canonical else shortest_cover)(table, len(symbols))
    if not count_literals(terms):
        return integer(int(bool(terms) != is_dual))

    def literals(term: Term) -> Iterator[Node]:
        for name, value in zip(map(from_sympy, symbols), term, strict=True):
            if value is not None:
                yield name if value != is_dual else operation("not", name)

    return _joined(outer, [_joined(inner, list(literals(term))) for term in terms])


def _joined(name: str, members: Sequence[Node]) -> Node:
    return operation(name, *members) if len(members) > 1 else members[0]


def _terms(tree: Node, shape: str) -> list[list[tuple[sympy.Expr, bool]]] | None:
    """For each term its symbols, with whether they are negated. None if the formula has another shape."""
    outer, inner = _CONNECTIVES[shape]
    if isinstance(ungrouped(tree), Numeral):
        return []
    terms = [[_literal(each) for each in _members(term, inner)] for term in _members(tree, outer)]
    return None if any(None in term for term in terms) else [list(filter(None, term)) for term in terms]


def _literal(node: Node) -> tuple[sympy.Expr, bool] | None:
    negated = operands(node, "not")
    name = ungrouped(negated[0]) if negated else node
    return (name.value, bool(negated)) if isinstance(name, Name) else None


def _members(node: Node, name: str) -> Iterator[Node]:
    """Yield the operands of a chain of one connective, ignoring brackets: a, b and c for a ∧ (b ∧ c)."""
    if inner := operands(ungrouped(node), name):
        for each in inner:
            yield from _members(each, name)
    else:
        yield ungrouped(node)


def _literals(node: Node) -> int:
    return sum(map(_literals, node.operands)) if isinstance(node, Operation) else int(isinstance(node, Name))


def _is_tidy(node: Node) -> bool:
    """Whether it holds no double negation, and no constant beside other things."""
    node = ungrouped(node)
    members = [ungrouped(each) for each in node.operands] if isinstance(node, Operation) else []
    if operands(node, "not") and operands(members[0], "not"):
        return False
    return all(not isinstance(each, Numeral) and _is_tidy(each) for each in members)
