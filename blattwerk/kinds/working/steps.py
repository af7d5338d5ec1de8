"""One step of a derivation, and whether it follows from another."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import sympy

from blattwerk.kinds import Match, Note
from blattwerk.kinds.base.compare_relations import compare_step
from blattwerk.kinds.formula import Formula
from blattwerk.maths.balls import Operator, Unknown
from blattwerk.maths.calculus import Antiderivative, derivative
from blattwerk.maths.equality import decide
from blattwerk.maths.numerical_calculus import agree
from blattwerk.maths.rounding import PLACES
from blattwerk.maths.solutions import statements
from blattwerk.maths.values import Value
from blattwerk.reader import forms
from blattwerk.reader.expression import ScalarReading
from blattwerk.reader.shapes.relations import TypedRelation
from blattwerk.reader.tree import Name, Node, Operation, numbers

_UNDECIDED = Match("review", note=Note("unreadable", "undecided"))


@dataclass(frozen=True)
class Label:
    """What stands before the first equals sign of a line, such as the u' of u' = 2x."""

    text: str
    is_short: bool  # one letter, perhaps with an index, primes or a number in brackets; only these are shown
    is_used: bool = False  # Another line refers to its name, or labels something with it.
    value: sympy.Expr | None = None  # what it comes to by the definition of its name in another line


@dataclass(frozen=True)
class Step:
    line: int
    content: ScalarReading | TypedRelation
    opens_line: bool = False  # the left side of a line that has a right side too
    opens_chain: bool = True  # No equals sign joins it to the step before.
    label: Label | None = None
    is_plain: bool = True  # It holds no operator of calculus, and no name from a side calculation.
    antiderivative: sympy.Symbol | None = None  # the variable, if it counts only up to a constant

    @property
    def trees(self) -> list[Node]:
        if isinstance(self.content, ScalarReading):
            return [self.content.meaning.tree]
        sides = ((c.left, c.right) for c in statements.comparisons(self.content.statement))
        return [self.content.sides[side].meaning.tree for pair in sides for side in pair]

    @cached_property
    def outline(self) -> Any:
        """Equal for two steps that say the same in the same way."""
        return sorted(map(forms.outline, self.trees), key=str)

    @property
    def size(self) -> int:
        return sum(map(forms.size, self.trees))

    @property
    def nodes(self) -> list[Node]:
        return [node for tree in self.trees for node in walk(tree)]

    @property
    def mentions(self) -> int:
        """How often a symbol is written."""
        return sum(isinstance(node, Name) and bool(node.value.is_Symbol) for node in self.nodes)

    @property
    def symbols(self) -> set[sympy.Symbol]:
        if isinstance(self.content, TypedRelation):
            return statements.symbols_in(self.content.statement)
        return set(self.content.meaning.expression.free_symbols)

    @property
    def claim(self) -> Value:
        """The expression or statement that the next step is compared with."""
        return (
            self.content.statement
            if isinstance(self.content, TypedRelation)
            else self.content.meaning.expression
        )

    def follows(self, claim: Value) -> Match:
        if isinstance(self.content, TypedRelation):
            return compare_step(self.content, claim)
        if self.is_plain and not claim.has(Operator):
            return Formula(antiderivative=self.antiderivative).compare(self.content, claim)
        # How far an operator reaches is often left to the reader, so any of its readings will do.
        meanings = (self.content.meaning, *(rival for why, rival in self.content.rivals if why != "hedge"))
        found = []
        for meaning in meanings:
            found.append(have_same_value(meaning.expression, claim, self.antiderivative))
            if found[-1]:
                return Match("correct")
        is_rounded = any((each.places or 0) >= PLACES for each in numbers(self.content.meaning.tree))
        return _UNDECIDED if is_rounded or None in found else Match("wrong")


def walk(node: Node) -> Iterator[Node]:
    yield node
    for operand in node.operands if isinstance(node, Operation) else ():
        yield from walk(operand)


def have_same_value(a: sympy.Expr, b: sympy.Expr, variable: sympy.Symbol | None = None) -> bool | None:
    """Given a variable, or an indefinite integral, they may differ by a constant. None if undecided."""
    integrals = a.atoms(Antiderivative) | b.atoms(Antiderivative)
    if variable := variable or next((each.args[1] for each in integrals), None):
        try:
            a, b = derivative(a, variable), derivative(b, variable)
        except Unknown:
            return None
    if a.has(Operator) or b.has(Operator):
        return agree(a, b)
    return decide(a, b) or decide(b, a)  # A step may widen or narrow the domain.
