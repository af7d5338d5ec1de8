"""The steps of a derivation: reading them, and whether one follows from another."""

import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import sympy

from blattwerk.kinds import Match, Note, Unreadable
from blattwerk.kinds.base.compare_relations import relate_step
from blattwerk.kinds.formula import Formula
from blattwerk.maths.solutions import statements
from blattwerk.maths.values import Value
from blattwerk.reader import forms
from blattwerk.reader.errors import within
from blattwerk.reader.expression import ScalarReading, read_expression
from blattwerk.reader.parser import parse_layout
from blattwerk.reader.shapes.lines import MAX_LINES, NumberedLine, read_lines, with_solutions_joined
from blattwerk.reader.shapes.relations import TypedRelation, read_relation
from blattwerk.reader.tree import Name, Node, Operation, joined_by, signs_in

# What names the thing that is worked out: f'(x), dL/dw, ∂/∂w L, Var, S_{n+1}.
_LABEL = re.compile(
    r"\\frac\{(?:d|\\partial).*|[d∂].{0,12}/\s*[d∂].*|\\?[^\W\d][\w'′\\{}^]*(?:_\{.*\})?\s*(?:[(\[].*[)\]])?"
)


@dataclass(frozen=True)
class Step:
    line: int
    content: ScalarReading | TypedRelation
    opens_line: bool = False  # the left side of a line that has a right side too

    @property
    def trees(self) -> list[Node]:
        if isinstance(self.content, ScalarReading):
            return [self.content.meaning.tree]
        sides = ((c.left, c.right) for c in statements.comparisons(self.content.statement))
        return [self.content.sides[side].meaning.tree for pair in sides for side in pair]

    @property
    def outline(self) -> Any:
        """Equal for two steps that say the same in the same way."""
        return sorted(map(forms.outline, self.trees), key=str)

    @property
    def size(self) -> int:
        return sum(map(forms.size, self.trees))

    @property
    def mentions(self) -> int:
        """How often a symbol is written."""
        return sum(map(_mentions, self.trees))

    @property
    def symbols(self) -> set[sympy.Symbol]:
        if isinstance(self.content, TypedRelation):
            return statements.symbols_in(self.content.statement)
        return set(self.content.meaning.expression.free_symbols)

    @property
    def claim(self) -> Value:
        """What the next step is held against."""
        return (
            self.content.statement
            if isinstance(self.content, TypedRelation)
            else self.content.meaning.expression
        )

    def follows(self, claim: Value) -> Match:
        if isinstance(self.content, TypedRelation):
            return relate_step(self.content, claim)
        return Formula().compare(self.content, claim)


def _mentions(node: Node) -> int:
    if isinstance(node, Operation):
        return sum(map(_mentions, node.operands))
    return isinstance(node, Name) and bool(node.value.is_Symbol)


def read_steps(text: str, symbols: Collection[sympy.Symbol], of_equations: bool) -> list[Step]:
    """Raises Unreadable, which names the line."""
    steps: list[Step] = []
    line = None
    try:
        lines = read_lines(text, of_equations)
        may_number_solutions = of_equations and not any(symbol.name[-1] in "12" for symbol in symbols)
        for line in with_solutions_joined(lines) if may_number_solutions else lines:
            steps += _equations(line, symbols) if of_equations else _expressions(line, symbols)
            within(len(steps), 2 * MAX_LINES)
    except Unreadable as error:
        if line is None or error.reason == "over_limit":
            raise Unreadable(Note("unreadable", error.reason)) from None
        raise Unreadable(Note("working", "unreadable", fields={"line": str(line.number)})) from None
    if not steps:
        raise Unreadable("prose")
    return steps


def _equations(line: NumberedLine, symbols: Collection[sympy.Symbol]) -> list[Step]:
    """With one symbol, `2x = 6; x = 3` is two steps, and no system."""
    written = read_relation(line.text, symbols)
    systems = list(statements.systems(written.statement))
    if len(symbols) == 1 and systems and len(pieces := _cut(line.text.replace(", ", ";"), "SEMICOLON")) > 1:
        with suppress(Unreadable):
            return [Step(line.number, read_relation(piece, symbols)) for piece in pieces]
    return [Step(line.number, written)]


def _expressions(line: NumberedLine, symbols: Collection[sympy.Symbol]) -> Iterator[Step]:
    if not signs_in(parse_layout(line.text, frozenset(["RELATION"])), "RELATION") <= set("=≈"):
        raise Unreadable("malformed")
    sides = _cut(line.text, "RELATION")
    for position, member in enumerate(sides):
        is_left = position == 0 and len(sides) > 1
        if not member.strip(". …"):
            continue
        try:
            yield Step(line.number, read_expression(member, symbols), is_left)
        except Unreadable:
            if not (position < len(sides) - 1 and _LABEL.fullmatch(member)):
                raise


def _cut(text: str, joint: str) -> list[str]:
    found = joined_by(parse_layout(text, frozenset([joint])), joint)
    return [each.text for each in found.members] if found else [text]
