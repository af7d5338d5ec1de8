"""The one tree of an answer.

Its upper levels are the layout: lists, relations, "and" and "or", and the brackets around them. Their leaves
are terms. A term becomes a tree of numerals, names and operations only when a shape asks for its value,
since a label such as E[(Y - f)²] or a group's name never has one.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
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
    """`name` is add, neg, mul, div, pow, group, root, logb or a value of vocabulary.FUNCTIONS."""

    name: str
    operands: tuple["Node", ...]
    depth: int


# The operations of calculus. Their operands are the body, the variable, and any bounds; O has only a body.
OPERATORS = ("sum", "product", "limit", "derivative", "prime", "integral", "at", "O")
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


def leaves(node: Node) -> Iterator[Numeral | Name]:
    if isinstance(node, Operation):
        for operand in node.operands:
            yield from leaves(operand)
    else:
        yield node


def has_free(node: Node, name: Node) -> bool:
    """Whether the name occurs other than as the variable of a sum, a limit or an integral."""
    if not isinstance(node, Operation):
        return node == name
    is_bound = node.name in ("sum", "product", "limit", "integral") and node.operands[1] == name
    return any(has_free(each, name) for each in (node.operands[2:] if is_bound else node.operands))


def numbers(node: Node) -> Iterator[Numeral]:
    return (leaf for leaf in leaves(node) if isinstance(leaf, Numeral))


def with_numbers(node: Node, change: Callable[[Numeral], Node]) -> Node:
    """The tree with each numeral changed, from left to right."""
    if isinstance(node, Operation):
        return replace(node, operands=tuple(with_numbers(operand, change) for operand in node.operands))
    return change(node) if isinstance(node, Numeral) else node


@dataclass
class Ambiguities:
    """Notes where a spelling has a second reading. Parsing again with `taken` set gives that one."""

    taken: str | None = None
    met: dict[str, Reason] = field(default_factory=dict)
    open: bool = False  # Neither reading is the usual one.

    def other(self, fork: str, reason: Reason = "ambiguous") -> bool:
        self.met[fork] = reason
        return fork == self.taken


@dataclass(frozen=True)
class LayoutNode:
    """A piece of the layout, with the text that it spans."""

    source: str

    @property
    def text(self) -> str:
        return self.source.strip()


@dataclass(frozen=True)
class Bracketed(LayoutNode):
    """Any bracket closes any other, as in [0; 1)."""

    brackets: str
    content: "Layout"


@dataclass(frozen=True)
class Term(LayoutNode):
    """Text and brackets side by side, with no sign of the layout between them. It may be empty."""

    parts: tuple[str | Bracketed, ...]


@dataclass(frozen=True)
class Joined(LayoutNode):
    """Two or more members. `joint` is a terminal of grammar.lark, and `signs` stand between the members."""

    joint: str
    members: tuple["Layout", ...]
    signs: tuple[str, ...]


@dataclass(frozen=True)
class Negated(LayoutNode):
    member: "Layout"


Layout = Term | Joined | Negated


def joined_by(node: Layout, *joints: str) -> Joined | None:
    return node if isinstance(node, Joined) and node.joint in joints else None


def members(node: Layout, *joints: str) -> list[Layout]:
    """What is joined by any of these, through all levels and without empty members. Else the node itself."""
    if joined := joined_by(node, *joints):
        return [each for member in joined.members for each in members(member, *joints)]
    return [node] if node.text else []


def signs_in(node: Layout, *joints: str) -> set[str]:
    """The signs between those members."""
    joined = joined_by(node, *joints)
    return set(joined.signs).union(*(signs_in(each, *joints) for each in joined.members)) if joined else set()


def only_brackets(node: Layout) -> list[Bracketed]:
    """The pairs of brackets, if they are all that the node holds."""
    parts = node.parts if isinstance(node, Term) else ()
    has_text = any(isinstance(part, str) and part.strip() for part in parts)
    return [] if has_text else [part for part in parts if isinstance(part, Bracketed)]


def enclosed(node: Layout) -> Bracketed | None:
    """The pair of brackets that holds all of the node, if one does."""
    pairs = only_brackets(node)
    return pairs[0] if len(pairs) == 1 else None
