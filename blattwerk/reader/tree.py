"""The syntax tree of an answer, from which it is both evaluated and shown."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from fractions import Fraction

import sympy

from blattwerk.reader.errors import MAX_DEPTH, Reason, within


@dataclass(frozen=True)
class Numeral:
    """`places` is None unless the number may be rounded. Both spellings have a decimal point."""

    value: Fraction
    text: str
    latex: str
    places: int | None = None
    cut_off: bool = False  # 2.666...
    is_scientific: bool = False  # 6.02e23


@dataclass(frozen=True)
class Name:
    value: sympy.Expr
    text: str


@dataclass(frozen=True)
class Operation:
    """`name` is add, neg, mul, div, pow, group, root, logb or a key of values.FUNCTIONS."""

    name: str
    operands: tuple["Node", ...]
    depth: int


Node = Numeral | Name | Operation


def operation(name: str, *operands: Node) -> Operation:
    depth = 1 + max(o.depth if isinstance(o, Operation) else 0 for o in operands)
    within(depth, MAX_DEPTH)
    return Operation(name, operands, depth)


def integer(value: int) -> Numeral:
    return Numeral(Fraction(value), str(value), str(value))


def operands(node: Node, *names: str) -> tuple[Node, ...]:
    """The operands of `node` if it is one of these operations, else nothing."""
    return node.operands if isinstance(node, Operation) and node.name in names else ()


def ungrouped(node: Node) -> Node:
    while inner := operands(node, "group"):
        node = inner[0]
    return node


def numbers(node: Node) -> Iterator[Numeral]:
    if isinstance(node, Numeral):
        yield node
    elif isinstance(node, Operation):
        for operand in node.operands:
            yield from numbers(operand)


@dataclass
class Forks:
    """Notes where a spelling has a second reading. Parsing again with `taken` set gives that one."""

    taken: str | None = None
    met: dict[str, Reason] = field(default_factory=dict)
    open: bool = False  # Neither reading is the usual one.

    def other(self, fork: str, reason: Reason = "ambiguous") -> bool:
        self.met[fork] = reason
        return fork == self.taken
