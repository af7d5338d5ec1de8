"""Parsing by grammar.lark: the layout of an answer, and the value of one term in it."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import lru_cache
from itertools import pairwise, takewhile
from typing import Any

import lark
import sympy
from lark.lexer import Lexer

from blattwerk.reader.errors import Unreadable
from blattwerk.reader.lexer import USUAL_JOINTS, Lexeme, Token, layout_tokens, term_tokens
from blattwerk.reader.tree import (
    Ambiguities,
    Bracketed,
    Joined,
    Layout,
    Name,
    Negated,
    Node,
    Numeral,
    Operation,
    Term,
    has_free,
    integer,
    leaves,
    operands,
    operation,
    ungrouped,
)
from blattwerk.reader.units.tokens import Unit
from blattwerk.reader.vocabulary import SEVERAL_ARGUMENTS, TRIGONOMETRIC, TWO_ARGUMENTS, Word

_BRACKETS = {"|": "abs", "⌈": "ceiling", "⌊": "floor"}
_FULL_ANGLE = Fraction(629, 100)
_BASES = {"log2": 2, "log10": 10}
# What a spelling may mean beside what it says: x+1 / x-2, 9.77e^-4 and 30⁰.
_LOOSE_SPELLINGS = (
    ("spaces", re.compile(r"^(?=.*\S[-+])(\S+) [/:] (\S+)$"), r"(\1)/(\2)"),
    ("calculator", re.compile(r"^(-?\d[.,]\d+) ?(?:\* ?e\^?|e\^)\(?([-+]?\d+)\)?"), r"\1*10^(\2)"),
    ("raised zero", re.compile(r"(?<=\d)\^\(0\)(?= ?[CF]?$)"), "°"),
)
# What looks like a factor or a term may be a label, working, or the value once more.
_BESIDE_THE_VALUE = re.compile(
    r"(?<=[\w!%°)]) [(\[][-+*/:^!√π°()\d.,% ]+[)\]]$"  # 7 (3+4)
    r"|^\(\d\d?\) (?=\w)"  # (2) x² + 2x
    r"|^(\d+/\d+) [-/] \d+[.,]\d+$"  # 26/9 - 2,89
    r"|^(.*[-+][^-+()]*\w) \([^()]*\(.*\)$"  # x² + 2x (x(x+2))
)


@lru_cache(maxsize=4096)
def parse_layout(
    text: str, joints: frozenset[str] = USUAL_JOINTS, decimal_commas: frozenset[int] = frozenset()
) -> Layout:
    """The layout of normalised text. Raises Unreadable, as for brackets that do not pair up.

    >>> [each.text for each in parse_layout("x = 1 oder x = 2").members]
    ['x = 1', 'x = 2']
    """
    found = list(layout_tokens(text, joints, decimal_commas))
    if all(token.type == "TEXT" for token in found):
        return Term(text, (text,))
    layout: Layout = build(found, "layout", _LayoutBuilder())
    return layout


class _LayoutBuilder:
    """One method for each rule of the layout."""

    def layout(self, node: Layout) -> Layout:
        return node

    def text(self, *parts: Any) -> Term:
        pieces = tuple(part if isinstance(part, Bracketed) else part.source for part in parts)
        return Term("".join(part.source for part in parts), pieces)

    def bracketed(self, left: Lexeme, content: Layout, right: Lexeme) -> Bracketed:
        return Bracketed(left.source + content.source + right.source, left.sign + right.sign, content)

    def joined(self, *parts: Any) -> Joined:
        source = "".join(part.source for part in parts)
        return Joined(source, parts[1].joint, parts[::2], tuple(each.sign for each in parts[1::2]))

    def negated(self, sign: Lexeme, member: Layout) -> Negated:
        return Negated(sign.source + member.source, member)


def parse_term(text: str, words: Mapping[str, Word], forks: Ambiguities, has_units: bool = False) -> Node:
    for fork, spelling, meant in _LOOSE_SPELLINGS:
        if spelling.search(text) and forks.other(fork):
            text = spelling.sub(meant, text)
    if _BESIDE_THE_VALUE.search(text) and forks.other("beside the value", "hedge"):
        text = _BESIDE_THE_VALUE.sub(r"\1\2", text)
    found = term_tokens(text, words, forks, has_units)
    forks.open = any(_is_tight_quotient(found, i) for i in range(1, len(found) - 2))
    node: Node = build(found, "sum", _TermBuilder(forks))
    return node


def _is_tight_quotient(found: list[Token], i: int) -> bool:
    """σ²/2k, which many mean as σ²/(2k). After a plain number, as in 3/8σ², few do."""
    before, slash, first, second = found[i - 1 : i + 3]
    tight = first.type in ("NUMBER", "NAME") and second.type == "NAME" and first.end_pos == second.start_pos
    plain = before.type == "NUMBER" and (i < 2 or found[i - 2].type != "_POWER")
    return slash.value == "/" and tight and not plain


@dataclass(frozen=True)
class _Head:
    function: str
    index: Node | None  # a logarithm's base or a root's degree
    exponent: Node | None


@dataclass(frozen=True)
class _TermBuilder:
    """One method for each rule of the grammar."""

    forks: Ambiguities
    # The calls without brackets, such as ln 2, by the id of their node.
    unbracketed: dict[int, tuple[Node, _Head, Node]] = field(default_factory=dict)
    angles: dict[int, Node] = field(default_factory=dict)  # those written with ∠, by id

    def leaf(self, node: Node) -> Node:
        return node

    def sum(self, first: Node, *rest: Any) -> Node:
        """2,5*10-3 may be a power of ten whose raised exponent was lost in copying."""
        match operands(first, "mul"), rest:
            case (factor, Numeral(text="10") as ten), ("-", Numeral() as size):
                if size.text.isdigit() and self.forks.other("power of ten"):
                    return operation("mul", factor, operation("pow", ten, operation("neg", size)))
        terms = [self.sign(sign, term) for sign, term in zip(rest[::2], rest[1::2], strict=True)]
        return self.with_reach([first, *terms])

    def with_reach(self, terms: list[Node]) -> Node:
        """The sum of the terms. A limit takes in those after it that hold its variable, as in lim 2x + h."""
        for at, term in enumerate(terms[:-1]):
            if isinstance(term, Operation) and term.name in ("sum", "limit", "derivative"):
                body, variable, *bounds = term.operands
                rest = operation("add", body, *terms[at + 1 :])
                is_bound = term.name != "derivative" and any(
                    has_free(each, variable) for each in terms[at + 1 :]
                )
                if is_bound != self.forks.other("whole sum"):
                    terms = [*terms[:at], operation(term.name, rest, variable, *bounds)]
                    break
        return operation("add", *terms) if len(terms) > 1 else terms[0]

    def arguments(self, *groups: Node) -> list[Node]:
        return [ungrouped(each) for each in groups]

    def suffix(self, node: Node, name: str, arguments: list[Node]) -> Node:
        return operation(name, node, *arguments)

    def integral(self, name: str, bounds: list[Node] | None, body: Node, variable: Node) -> Node:
        return operation("group", operation(name, body, ungrouped(variable), *(bounds or ())))

    def prefix(self, name: str, arguments: list[Node], body: Node) -> Node:
        """d/dx (x²) sin x usually differentiates the bracket alone, and d/dx x² sin x the product."""
        if name != "derivative" or not (factors := operands(body, "mul", "div")):
            return operation(name, body, *arguments)
        is_usual = bool(operands(body, "mul") and operands(factors[0], "group"))
        if is_usual == self.forks.other("whole product" if is_usual else "first factor"):
            return operation(name, body, *arguments)
        return operation(
            "mul" if operands(body, "mul") else "div", operation(name, factors[0], *arguments), *factors[1:]
        )

    def sign(self, sign: str, node: Node) -> Node:
        return operation("neg", node) if sign == "-" else node

    def term(self, first: Node, *rest: Any) -> Node:
        if (":", "/") in pairwise(rest[::2]):
            raise Unreadable("ambiguous")  # 1/2 : 1/4
        factors = [first]
        for operator, node in zip(rest[::2], rest[1::2], strict=True):
            if operator == "*":
                factors.append(node)
                continue
            run = operands(node, "mul") or (node,)
            size = self.below(factors[-1], run)
            factors[-1:] = [self.divided(factors[-1], _product(list(run[:size]))), *run[size:]]
        return _product(factors)

    def below(self, above: Node, run: tuple[Node, ...]) -> int:
        """Count the factors after a slash that form the denominator: one in 1/2 k, two in 100 m / 8 s."""
        if all(any(id(each) in self.angles for each in side) for side in (operands(above, "mul"), run)):
            return len(run)  # 10∠30° / 5∠10°
        size = next((at + 1 for at, each in enumerate(run) if at and isinstance(each, Unit)), 1)
        is_quantity = any(isinstance(e, Unit) or e.value.is_Symbol for e in _names(above))
        if size > 1 and is_quantity != self.forks.other("unit below"):
            return size
        return len(run) if len(run) > size and self.forks.other("quotient") else 1

    def angle(self, size: Node) -> Node:
        """∠φ is e^(iφ). Without a degree sign, ∠53,13 is in degrees too, and ∠0,93 in radians."""
        bare = ungrouped((operands(ungrouped(size), "neg") or [size])[0])
        if isinstance(bare, Numeral) and (bare.value > _FULL_ANGLE) != self.forks.other("degrees"):
            size = operation("div", operation("mul", size, Name(sympy.pi, "π")), integer(180))
        exponent = operation("group", operation("mul", Name(sympy.I, "i"), size))
        node = operation("pow", Name(sympy.E, "e"), exponent)
        self.angles[id(node)] = node
        return node

    def divided(self, above: Node, below: Node) -> Node:
        """The fraction may be meant as the exponent in x^1/2, and as the argument in sin π/2 and √1/2."""
        if id(above) in self.unbracketed and isinstance(below, Numeral):
            _, head, argument = self.unbracketed[id(above)]
            is_clear = head.function in ("sqrt", "cbrt") and argument != integer(1)  # √3/2
            if not is_clear and self.forks.other("argument"):
                return self.apply(head, operation("div", argument, below))
        match operands(above, "pow"):
            case (base, exponent) if _may_be_exponent(base, exponent, below) and self.forks.other("root"):
                return operation("pow", base, operation("div", exponent, below))
        return _quotient(above, below)

    def run(self, *run: Node) -> Node:
        if len(run) > 2 and _are_quantities(run):  # 1 h 30 min
            return operation("mixed", *map(_product, map(list, zip(run[::2], run[1::2], strict=True))))
        for left, right in pairwise(run):
            if isinstance(right, Numeral) and not _may_precede_a_number(left):
                raise Unreadable("ambiguous")  # 2 3
            if isinstance(left, Numeral) and isinstance(next(iter(operands(right, "pow")), None), Numeral):
                raise Unreadable("ambiguous")  # 4 2^3
            if operands(right, "group") and any(
                operands(left, *TRIGONOMETRIC) == (integer(n),) for n in (2, 3)
            ):
                raise Unreadable("ambiguous")  # sin2(x)
        factors = list(run)
        for i in reversed(range(len(factors) - 1)):
            self.reach(factors, i)
        return _product(factors)

    def reach(self, factors: list[Node], i: int) -> None:
        """Let a function or exponent without brackets take in the symbols after it, as in sin 2x."""
        node, taken = factors[i], list(takewhile(_is_power_of_a_name, factors[i + 1 :]))
        if not taken:
            return
        if id(node) in self.unbracketed:
            _, head, argument = self.unbracketed[id(node)]
            # In cos 3x e^x, the exponential is a factor of its own.
            taken = [taken[0], *takewhile(lambda each: not any(map(_is_e, leaves(each))), taken[1:])]
            usual = head.function not in ("sqrt", "cbrt") and isinstance(argument, Numeral)
            if usual != self.forks.other("reach"):
                factors[i : i + 1 + len(taken)] = [self.apply(head, _product([argument, *taken]))]
        elif _has_open_exponent(node) and self.forks.other("reach"):
            base, exponent = operands(node, "pow")
            factors[i : i + 1 + len(taken)] = [operation("pow", base, _product([exponent, *taken]))]

    def group(self, bracket: str, node: Node) -> Node:
        if bracket in _BRACKETS:
            node = operation(_BRACKETS[bracket], node)
        return node if operands(node, "group") else operation("group", node)

    def factorial(self, node: Node) -> Node:
        if operands(node, "factorial"):
            raise Unreadable("ambiguous")  # n!!
        return operation("factorial", node)

    def power(self, base: Node, exponent: Node) -> Node:
        return operation("pow", base, exponent)

    def pair(self, name: str, above: Node, below: Node) -> Node:
        return operation("group", operation(name, ungrouped(above), ungrouped(below)))

    def head(self, function: str, index: Node | None, exponent: Node | None) -> _Head:
        if index is not None and function not in ("log", "sqrt"):
            raise Unreadable("malformed")
        if exponent is not None and not isinstance(ungrouped(exponent), Numeral):
            if function not in TRIGONOMETRIC or operands(ungrouped(exponent), "neg") != (integer(1),):
                raise Unreadable("ambiguous")  # ln^{-1}
            if not self.forks.other("inverse"):
                return _Head(f"a{function}", None, None)
        return _Head(function, index, exponent)

    def call(self, head: _Head, bracket: str, first: Node, *others: Node) -> Node:
        if head.function == "log" and head.index is None and len(others) == 1:
            head, others = _Head("log", others[0], head.exponent), ()
        if head.function in SEVERAL_ARGUMENTS and others:
            if head.exponent is not None or (len(others) > 1 and head.function in TWO_ARGUMENTS):
                raise Unreadable("malformed")
            if head.function == "root" and self.forks.other("degree first"):
                first, others = others[0], (first,)
            return operation("group", operation(head.function, first, *others))
        if others:
            raise Unreadable("malformed")
        return self.apply(head, self.group(bracket, first))

    def apply(self, head: _Head, argument: Node) -> Node:
        function, index = "sqrt" if head.function == "root" else head.function, head.index
        if function in SEVERAL_ARGUMENTS:
            raise Unreadable("malformed")
        power = operands(argument, "pow") if function in TRIGONOMETRIC and head.exponent is None else ()
        if power and self.forks.other("power of the function"):  # sin x^2
            return self.apply(replace(head, exponent=power[1]), power[0])
        if function == "log" and index is None:
            function = "log10" if self.forks.other("logarithm") else "ln"
        if function == "o":  # Between whole powers, o(xⁿ) says no more than O(xⁿ⁺¹).
            base = (operands(ungrouped(argument), "pow") or [argument])[0]
            function, argument = "O", operation("group", operation("mul", argument, base))
        if function in _BASES:
            node = operation("logb", argument, integer(_BASES[function]))
        elif function == "cbrt":
            node = operation("root", argument, integer(3))
        elif index is not None:
            node = operation("logb" if function == "log" else "root", argument, index)
        else:
            node = operation(function, argument)
        node = node if head.exponent is None else operation("pow", node, head.exponent)
        if not operands(argument, "group"):
            self.unbracketed[id(node)] = (node, head, argument)
        return node


def _quotient(above: Node, below: Node) -> Node:
    """In 500/9 % the sign belongs to the whole fraction."""
    is_fraction = isinstance(above, Numeral) and above.text.isdigit()
    if not (is_fraction and isinstance(below, Numeral) and re.fullmatch("[0-9]+ %", below.text)):
        return operation("div", above, below)
    percent = Numeral(Fraction(1, 100), "1 %", r"1\,\%")
    return operation("mul", operation("div", above, integer(int(below.value * 100))), percent)


def _may_be_exponent(base: Node, exponent: Node, below: Node) -> bool:
    """Whether the denominator may belong to the exponent, as in x^1/2 and e^-x/2."""
    size = (operands(exponent, "neg") or [exponent])[0]
    if _is_e(base) and isinstance(size, Name):
        return True
    if not isinstance(size, Numeral) or not isinstance(below, Numeral):
        return False
    return size.value == 1 or (below.value == 2 and size.value % 2 == 1)


def _is_power_of_a_name(node: Node) -> bool:
    return isinstance((operands(node, "pow") or [node])[0], Name) and not isinstance(node, Unit)


def _is_e(node: Node) -> bool:
    return isinstance(node, Name) and node.text == "e"


def _names(node: Node) -> Iterator[Name]:
    return (leaf for leaf in leaves(node) if isinstance(leaf, Name))


def _are_quantities(run: tuple[Node, ...]) -> bool:
    """Whether numerals and units take turns."""
    return not len(run) % 2 and all(isinstance(e, Unit if at % 2 else Numeral) for at, e in enumerate(run))


def _has_open_exponent(node: Node) -> bool:
    """Whether e^2x may be meant as e^(2x). Nobody means that by σ^2k."""
    match operands(node, "pow"):
        case (base, exponent) if not operands(exponent, "group"):
            return exponent != integer(2) or _is_e(base)
    return False


def _may_precede_a_number(node: Node) -> bool:
    """(1/3)8, σ² 1/k and j4 are products. In (2) 8/3, the 2 may count the answers."""
    if isinstance(node, Name):
        return node.value is sympy.I
    if operands(node, "group"):
        return not isinstance(ungrouped(node), Numeral)
    return any(isinstance(base, Name) for base in operands(node, "pow")[:1])


def _product(factors: list[Node]) -> Node:
    return operation("mul", *factors) if len(factors) > 1 else factors[0]


class _Scanned(Lexer):
    def __init__(self, configuration: object) -> None:
        pass

    def lex(self, types: tuple[str, ...]) -> Iterator[lark.Token]:  # type: ignore[override]
        return (lark.Token(each, "", start_pos=place) for place, each in enumerate(types))


_PARSER = lark.Lark.open(
    "grammar.lark", rel_to=__file__, start=["layout", "sum", "proposition"], parser="lalr", lexer=_Scanned
)


def build(found: list[Token], start: str, builder: object) -> Any:
    """Parse the tokens, and call the builder's method for each rule with its children's results."""
    rules = _rules(tuple(each.type for each in found), start)
    if rules is None:
        raise Unreadable("malformed")
    results = [each.value for each in found]
    for name, places in rules:
        results.append(getattr(builder, name)(*[None if at is None else results[at] for at in places]))
    return results[-1]


@lru_cache(maxsize=2048)
def _rules(types: tuple[str, ...], start: str) -> list[tuple[str, list[int | None]]] | None:
    """The rules that apply to tokens of these types, or None if the grammar does not allow them.

    Each comes with the places of its children, counting first the tokens and then the rules. The tokens'
    values play no part, so (1; 2) and (3; 4) are parsed only once.
    """
    try:
        tree = _PARSER.parse(types, start)
    except lark.UnexpectedInput:
        return None
    # Bottom up and without recursion, so that the limit on depth strikes before Python's does.
    rules = list(tree.iter_subtrees())
    places = {id(rule): place for place, rule in enumerate(rules, len(types))}

    def place_of(child: object) -> int | None:
        return child.start_pos if isinstance(child, lark.Token) else places.get(id(child))

    return [(str(rule.data), list(map(place_of, rule.children))) for rule in rules]
