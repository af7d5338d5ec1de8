"""Reading equations and inequalities, joined by "and" and "or"."""

import re
import unicodedata
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import pairwise
from typing import cast

import sympy

from blattwerk.maths.equality import as_fraction
from blattwerk.maths.solutions import statements
from blattwerk.maths.solutions.statements import Comparison, Junction, Sign, Statement, joined, negated
from blattwerk.reader.errors import MAX_LISTED, BaseReading, Unreadable, within
from blattwerk.reader.expression import ScalarReading, read_expression
from blattwerk.reader.forms import size
from blattwerk.reader.language import pattern
from blattwerk.reader.lexer import decimal_commas, with_each_sign
from blattwerk.reader.parser import parse_layout
from blattwerk.reader.shapes import set_pieces
from blattwerk.reader.shapes.sets import read_set
from blattwerk.reader.tree import Layout, Name, Negated, enclosed, joined_by, members, signs_in
from blattwerk.reader.vocabulary import INFINITY, vocabulary

_BUILDER = re.compile(r"\{\s*\([^()]*\)\s*(?:∈[^|:]*)?[|:](.*)\}")
_DECORATED = (
    r"(?P<start>(?:^|[∨∧,;\n]|<and>|<or>)\s*)(?P<all>(?P<name>[^\W\d_]+)"
    r"(?:_?\{?[1-4](?:\s?[,/]\s?_?[2-4])?\}?|\^?\{?\*\}?|\u0302"
    r"|_(?:opt|min|max|ML|MAP)|\((?P<arguments>[^\W\d][\w, ]*)\)))(?=\s*[=≈])"
)
# The name of a plane or an equation. In π : 2 = x, the colon divides.
_NAME = re.compile(
    r"(?:^|(?<=[\n,;]) ?)(?![πe] ?: ?[\d.,]+ ?[=<>≤≥])(?P<name>[IV]+|[^\W\d](?:_?\d)?) ?: ?(?=.*[=<>≤≥])"
)
_LINE_NUMBER = re.compile(r"(?m)^\((?:\d|[IV]+)\):? ")
_LISTS = ("LINE", "SEMICOLON", "COMMA", "AND")
_UNKNOWN = re.compile(r"(?<![\w\\{])([^\W\d_L])\s*=(?!\s*[{(\[∅R])")
_VALUE = r"-?\d+(?:[.,/]\d+)?"
_SOLVED = re.compile(rf"([^\W\d]\w?) ?= ?{_VALUE}")
_NEXT_UNKNOWN = re.compile(
    rf"(?P<first>\b([^\W\d]\w?) ?= ?{_VALUE})(?: /)? (?=[^\W\d]\w? ?= ?{_VALUE}(?:$| ))"
)
_LATEX = {"≠": r"\neq", "≤": r"\leq", "≥": r"\geq", "and": r"\land", "or": r"\lor"}
_PLAIN = {"and": "∧", "or": "∨"}


@dataclass(frozen=True)
class TypedRelation(BaseReading):
    """A statement, and how each of its sides was written."""

    statement: Statement
    sides: dict[sympy.Expr, ScalarReading] = field(hash=False, compare=False)

    @cached_property
    def value(self) -> sympy.Basic:
        return statements.to_sympy(statements.mapped(self.statement, lambda side: self.sides[side].value))

    def text(self, language: str) -> str:
        return self._shown(self.statement, language, tex=False)

    def latex(self, language: str) -> str:
        return self._shown(self.statement, language, tex=True)

    def _shown(self, statement: Statement, language: str, tex: bool) -> str:
        signs = _LATEX if tex else _PLAIN
        if isinstance(statement, Comparison):
            readings = (self.sides[statement.left], self.sides[statement.right])
            left, right = (side.latex(language) if tex else side.text(language) for side in readings)
            return f"{left} {signs.get(statement.sign, statement.sign)} {right}"
        if not statement.members:
            return (r"\mathbb{R}", r"\emptyset", "ℝ", "∅")[(statement.word == "or") + 2 * (not tex)]
        shown = ((self._shown(each, language, tex), isinstance(each, Junction)) for each in statement.members)
        return f" {signs[statement.word]} ".join(
            f"({text})" if is_nested else text for text, is_nested in shown
        )


def read_relation(text: str, symbols: Collection[sympy.Symbol]) -> TypedRelation:
    """Read normalised text. With one symbol, the set of its values is a relation too. Raises Unreadable."""
    last = _conclusion(_NEXT_UNKNOWN.sub(r"\g<first>; ", text), symbols)
    spelt = _with_plain_unknowns(_without_coordinates(_without_names(last, symbols)), symbols)
    errors = []
    # Between an equation's terms a comma is a decimal mark, but in x ∈ [1,2] it need not be.
    for commas in sorted(decimal_commas(spelt), key=lambda each: not each and not re.search("[∈∉]", spelt)):
        reader = _RelationReader(symbols)
        try:
            return reader.result(reader.statement(parse_layout(spelt, decimal_commas=commas)))
        except Unreadable as error:
            errors.append(error)
    if re.search(r"[\[({∅R∞=]|[^\W\d]{4}", spelt) and not _is_expression(spelt, symbols):
        return _as_set(last, symbols, errors[0])
    raise Unreadable(errors[0].note)


def _conclusion(text: str, symbols: Collection[sympy.Symbol]) -> str:
    """Return what follows the last arrow. In `x = 2 → y = -1`, the value of x belongs to it."""
    steps = [each.text for each in members(parse_layout(text, frozenset(["ARROW"])), "ARROW")] or [""]
    solved = {found[1]: step for step in steps if (found := _SOLVED.fullmatch(step))}
    is_system = len(solved) > 1 and solved.keys() <= {symbol.name for symbol in symbols}
    return " ∧ ".join(solved.values()) if is_system and _SOLVED.fullmatch(steps[-1]) else steps[-1]


def _as_set(text: str, symbols: Collection[sympy.Symbol], error: Unreadable) -> TypedRelation:
    """Read the set of the one symbol's values. `y = 1` is about another symbol, and `L = {1}` is not."""
    reader = _RelationReader(symbols)
    try:
        written = reader.result(reader.membership(text))
    except Unreadable:
        raise Unreadable(error.note) from None
    if any(name not in vocabulary(frozenset(symbols)) for name in _UNKNOWN.findall(text)):
        raise Unreadable("unknown_symbol", [written])
    return written


def _without_names(text: str, symbols: Collection[sympy.Symbol]) -> str:
    """Drop the "E:" of a plane, and the "II:" or "(2)" of a system. After a symbol, a colon divides."""
    taken = vocabulary(frozenset(symbols))

    def dropped(found: re.Match[str]) -> str:
        word = taken.get(found["name"])
        return found[0] if isinstance(word, Name) and word.value.is_Symbol else ""

    unnumbered, count = _LINE_NUMBER.subn("", text)
    return _NAME.sub(dropped, unnumbered if count > 1 else text)


def _without_coordinates(text: str) -> str:
    """Write {(x, y) | y = x} as its condition, and (x, y) = (1, 2) as two equations."""
    if builder := _BUILDER.fullmatch(text):
        return builder[1]
    equation = joined_by(parse_layout(text, frozenset(["RELATION"])), "RELATION")
    pairs = [enclosed(side) for side in equation.members] if equation and equation.signs == ("=",) else []
    joints = frozenset(["SEMICOLON", "BAR"] if re.search("[;|]", text) else ["COMMA"])
    sides = [
        [e.text for e in members(parse_layout(pair.content.text, joints), *joints)] for pair in pairs if pair
    ]
    if len(sides) == 2 and len(sides[0]) == len(sides[1]) > 1:
        return " ∧ ".join(map("{} = {}".format, *sides))
    return text


def _with_plain_unknowns(text: str, symbols: Collection[sympy.Symbol]) -> str:
    """Write x₁,₂ = …, w* = …, ŵ = … and y(x) = … with the bare symbol, unless they name another one."""
    words = vocabulary(frozenset(symbols))

    def is_symbol(name: str) -> bool:
        return isinstance(word := words.get(name), Name) and bool(word.value.is_Symbol)

    def plain(found: re.Match[str]) -> str:
        name = found["name"]
        arguments = (found["arguments"] or "").replace(",", " ").split()
        # x(y) = 1 may be a product, but only y(x) = … goes on with x on the other side.
        is_call = all(is_symbol(each) and each != name and each in text[found.end() :] for each in arguments)
        is_decorated = is_symbol(name) and is_call and not is_symbol(found["all"])
        return f"{found['start']}{name}" if is_decorated else found[0]

    return unicodedata.normalize("NFC", pattern(_DECORATED).sub(plain, unicodedata.normalize("NFD", text)))


def _is_expression(text: str, symbols: Collection[sympy.Symbol]) -> bool:
    try:
        read_expression(text, symbols)
    except Unreadable:
        return False
    return not re.fullmatch(r"[{(\[].*,.*[)\]}]|\{.*\}", text)


class _RelationReader:
    def __init__(self, symbols: Collection[sympy.Symbol]) -> None:
        self.symbols = symbols
        self.sides: dict[sympy.Expr, ScalarReading] = {}
        self.count = 0

    def result(self, statement: Statement) -> TypedRelation:
        return TypedRelation(statement, self.sides)

    def statement(self, node: Layout) -> Statement:
        if isinstance(node, Negated):
            return negated(self.statement(node.member))
        if (pair := enclosed(node)) and pair.brackets == "()":
            return self.statement(pair.content)
        if joined_by(node, "LINE") and pattern(r"(?:<or>|∨)\n|\n(?:<or>|∨)").search(node.text):
            return joined("or", [self.statement(each) for each in members(node, "LINE", "OR")])
        if joined_by(node, "OR"):
            return joined("or", [self.statement(each) for each in members(node, "OR")])
        if joined_by(node, *_LISTS) and (found := [self.statement(each) for each in members(node, *_LISTS)]):
            is_list = _lists_values(found) or ("∧" not in signs_in(node, *_LISTS) and _lists_rays(found))
            return joined("or" if is_list else "and", found)
        if not (relation := joined_by(node, "RELATION")):
            raise Unreadable("malformed")
        return self.relation([each.text for each in relation.members], relation.signs)

    def relation(self, sides: list[str], signs: tuple[str, ...]) -> Statement:
        if signs in (("∈",), ("∉",)):
            found = self.membership(sides[1], self.side(sides[0]))
            return negated(found) if signs == ("∉",) else found
        if not set(signs).isdisjoint("∈∉"):
            raise Unreadable("malformed")
        spellings = with_each_sign("\n".join(side.replace("\n", " ") for side in sides))
        return joined("or", [self.chain(each.split("\n"), signs) for each in spellings])

    def chain(self, texts: list[str], signs: tuple[str, ...]) -> Statement:
        links = zip(pairwise(texts), signs, strict=True)
        found = [
            self.comparison(a, sign, b) for (a, b), sign in links if not _is_infinite(a) | _is_infinite(b)
        ]
        # The second link of x = 8/3 ≈ 2,67 only says the value again.
        again = [each for each in found[1:] if each.sign == "=" and self.is_restated(each)]
        if not found:
            raise Unreadable("undefined")
        for each in again:
            if each.left == found[0].right and self.sides[each.right].meaning.places is None:
                found[0] = replace(found[0], right=each.right)
        return joined("and", [found[0], *(each for each in found[1:] if each not in again)])

    def is_restated(self, comparison: Comparison) -> bool:
        return self.sides[comparison.left].meaning.agrees_with(self.sides[comparison.right].meaning)

    def comparison(self, left: str, sign: str, right: str) -> Comparison:
        self.count += 1
        within(self.count, MAX_LISTED)
        return Comparison(self.side(left), cast(Sign, sign.replace("≈", "=")), self.side(right))

    def side(self, text: str) -> sympy.Expr:
        return self.kept(read_expression(text, self.symbols))

    def kept(self, reading: ScalarReading) -> sympy.Expr:
        """Of two spellings of one value, as in x = 6/2 = 3, the shorter is kept."""
        known = self.sides.get(reading.meaning.expression)
        if known is None or size(reading.meaning.tree) < size(known.meaning.tree):
            self.sides[reading.meaning.expression] = reading
        return reading.meaning.expression

    def membership(self, text: str, unknown: sympy.Expr | None = None) -> Statement:
        if unknown is None and len(self.symbols) != 1:
            raise Unreadable("malformed")
        unknown = self.side(next(iter(self.symbols)).name) if unknown is None else unknown
        found = read_set(text, partial(read_expression, symbols=()))[0].pieces
        return joined("or", [joined("and", list(self.bounds(unknown, piece))) for piece in found])

    def bounds(self, unknown: sympy.Expr, piece: set_pieces.Piece) -> Iterator[Statement]:
        if isinstance(piece, set_pieces.TypedPoint):
            if len(piece.values) > 1:
                raise Unreadable("malformed")
            yield Comparison(unknown, "=", self.kept(piece.values[0]))
            return
        if piece.low:
            yield Comparison(unknown, ">" if piece.left_open else "≥", self.kept(piece.low))
        if piece.high:
            yield Comparison(unknown, "<" if piece.right_open else "≤", self.kept(piece.high))


def _is_infinite(side: str) -> bool:
    return bool(re.fullmatch(rf"[-+]? ?(?:{INFINITY})", side))


def _lists_rays(members: list[Statement]) -> bool:
    """`x < -3, x > 3` lists two parts of the solution, since no x is in both."""
    rays = [each for each in members if isinstance(each, Comparison) and each.left.is_Symbol]
    if len(members) != 2 or len(rays) != 2 or rays[0].left != rays[1].left:
        return False
    ends = {ray.sign in "<≤": as_fraction(ray.right) for ray in rays if ray.sign in "<≤>≥"}
    upper, lower = ends.get(True), ends.get(False)
    return upper is not None and lower is not None and upper < lower


def _lists_values(members: list[Statement]) -> bool:
    """`x = 2 und x = 3` lists the solutions; nobody means that both hold at once."""
    found = [each for member in members for each in statements.comparisons(member)]
    is_solved = all(
        each.sign == "=" and each.left.is_Symbol and not each.right.free_symbols for each in found
    )
    return is_solved and len({each.left for each in found}) == 1
