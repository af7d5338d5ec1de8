"""The syntax tree of an answer, from which it is both evaluated and shown."""

from collections.abc import Iterator
from fractions import Fraction

import sympy
from msgspec import Struct

from blattwerk.maths.typed.limits import MAX_DEPTH, Reason, within


class Number(Struct, frozen=True):
    """`places` is None unless the number may be rounded. Both spellings have a decimal point."""

    value: Fraction
    text: str
    latex: str
    places: int | None = None
    cut_off: bool = False  # 2.666...
    is_scientific: bool = False  # 6.02e23


class Name(Struct, frozen=True):
    value: sympy.Expr
    text: str


class Operation(Struct, frozen=True):
    """`name` is add, neg, mul, div, pow, group, root, logb or a key of values.FUNCTIONS."""

    name: str
    operands: tuple["Node", ...]
    depth: int


Node = Number | Name | Operation


def operation(name: str, *operands: Node) -> Operation:
    depth = 1 + max(o.depth if isinstance(o, Operation) else 0 for o in operands)
    within(depth, MAX_DEPTH)
    return Operation(name, operands, depth)


def integer(value: int) -> Number:
    return Number(Fraction(value), str(value), str(value))


def operands(node: Node, *names: str) -> tuple[Node, ...]:
    """The operands of `node` if it is one of these operations, else nothing."""
    return node.operands if isinstance(node, Operation) and node.name in names else ()


def ungrouped(node: Node) -> Node:
    while inner := operands(node, "group"):
        node = inner[0]
    return node


def numbers(node: Node) -> Iterator[Number]:
    if isinstance(node, Number):
        yield node
    elif isinstance(node, Operation):
        for operand in node.operands:
            yield from numbers(operand)


class Forks(Struct):
    """Notes where a spelling has a second reading. Parsing again with `taken` set gives that one."""

    taken: str | None = None
    met: dict[str, Reason] = {}
    open: bool = False  # Neither reading is the usual one.

    def other(self, fork: str, reason: Reason = "ambiguous") -> bool:
        self.met[fork] = reason
        return fork == self.taken
