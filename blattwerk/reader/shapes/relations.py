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
from blattwerk.reader.errors import Unreadable, within
from blattwerk.reader.expression import ScalarReading, read_expression
from blattwerk.reader.forms import size
from blattwerk.reader.names import vocabulary
from blattwerk.reader.normalise import normalised
from blattwerk.reader.shapes import pieces
from blattwerk.reader.shapes.sets import read_set
from blattwerk.reader.shapes.signs import MAX_MEMBERS, comma_spellings, cut, inside, unified, with_each_sign
from blattwerk.reader.tree import Name

_SIGNS = "=≈≠<≤>≥"
_CAPTION = re.compile(
    r"[^\W\d_][\w\s]*(?<!\s):\s+|(?:[^\W\d_]{3,},?\s+)*(?:ist|lautet|gilt|is|also|so)\s+"
    r"|(?i:die|der|das|the) [^\W\d_]{4,}\s+(?=\w)"
)
_BUILDER = re.compile(r"\{\s*\([^()]*\)\s*(?:∈[^|:]*)?[|:](.*)\}")
_DECORATED = re.compile(
    r"(?P<start>(?:^|[∨∧,;\n])\s*)(?P<all>\\hat\s*\{?\s*(?P<hatted>\\?[^\W\d_]+)\s*\}?"
    r"|(?P<name>\\?[^\W\d_₀-₉]+)(?:_?\{?[1-4₁-₄](?:\s?[,/]\s?[2-4₂-₄])?\}?|\^?\{?\*\}?|\u0302"
    r"|_\{?(?:opt|min|max|ML|MAP)\}?|\((?P<arguments>[^\W\d][\w, ]*)\)))(?=\s*[=≈])"
)
_UNKNOWN = re.compile(r"(?<![\w\\{])([^\W\d_L])\s*=(?!\s*[{(\[∅R])")
_LATEX = {"≠": r"\neq", "≤": r"\leq", "≥": r"\geq", "and": r"\land", "or": r"\lor"}
_PLAIN = {"and": "∧", "or": "∨"}


@dataclass(frozen=True)
class TypedRelation:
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
    """With one symbol, the set of its values is a relation too. Raises Unreadable."""
    spelt = unified(text).rpartition("⇔")[2].strip()
    if caption := _CAPTION.match(spelt):
        spelt = spelt[caption.end() :]
    spelt = _with_plain_unknowns(_without_coordinates(spelt), symbols)
    errors = []
    for spelling in sorted(
        comma_spellings(spelt), key=lambda each: each == spelt and not re.search("[∈∉]", each)
    ):
        reader = _Reader(symbols)
        try:
            return TypedRelation(reader.statement(spelling), reader.sides)
        except Unreadable as error:
            errors.append(error)
    if re.search(r"[\[({∅R∞=]|[^\W\d]{4}", spelt) and not _is_expression(spelt, symbols):
        return _as_set(text, spelt, symbols, errors[0])
    raise errors[0]


def _as_set(text: str, spelt: str, symbols: Collection[sympy.Symbol], error: Unreadable) -> TypedRelation:
    """Read the set of the one symbol's values. `y = 1` is about another symbol, and `L = {1}` is not."""
    reader = _Reader(symbols)
    try:
        written = TypedRelation(reader.membership(text), reader.sides)
    except Unreadable:
        raise error from None
    if any(name not in vocabulary(frozenset(symbols)) for name in _UNKNOWN.findall(spelt)):
        raise Unreadable("unknown_symbol", [written])
    return written


def _without_coordinates(text: str) -> str:
    """Write {(x, y) | y = x} as its condition, and (x, y) = (1, 2) as two equations."""
    if builder := _BUILDER.fullmatch(text):
        return builder[1]
    sides = [
        cut(inside(side) or "", ";|" if re.search("[;|]", side) else ",")[0] for side in cut(text, "=")[0]
    ]
    if len(sides) == 2 and len(sides[0]) == len(sides[1]) > 1:
        return " ∧ ".join(map("{} = {}".format, *sides))
    return text


def _with_plain_unknowns(text: str, symbols: Collection[sympy.Symbol]) -> str:
    """Write x₁,₂ = …, w* = …, ŵ = … and y(x) = … with the bare symbol, unless they name another one."""
    words = vocabulary(frozenset(symbols))

    def is_symbol(name: str) -> bool:
        return isinstance(word := words.get(normalised(name)), Name) and bool(word.value.is_Symbol)

    def plain(found: re.Match[str]) -> str:
        name = found["hatted"] or found["name"]
        arguments = (found["arguments"] or "").replace(",", " ").split()
        # x(y) = 1 may be a product, but only y(x) = … goes on with x on the other side.
        is_call = all(is_symbol(each) and each != name and each in text[found.end() :] for each in arguments)
        is_decorated = is_symbol(name) and is_call and not is_symbol(found["all"])
        return f"{found['start']}{name}" if is_decorated else found[0]

    return unicodedata.normalize("NFC", _DECORATED.sub(plain, unicodedata.normalize("NFD", text)))


def _is_expression(text: str, symbols: Collection[sympy.Symbol]) -> bool:
    try:
        read_expression(text, symbols)
    except Unreadable:
        return False
    return not re.fullmatch(r"[{(\[].*,.*[)\]}]|\{.*\}", text)


class _Reader:
    def __init__(self, symbols: Collection[sympy.Symbol]) -> None:
        self.symbols = symbols
        self.sides: dict[sympy.Expr, ScalarReading] = {}
        self.count = 0

    def statement(self, text: str) -> Statement:
        if len(members := cut(text, "∨")[0]) > 1:
            return joined("or", [self.statement(member.rstrip(",")) for member in members])
        if len(members := cut(re.sub(r",\s*∧", "∧", text), "∧,;\n")[0]) > 1:
            found = [self.statement(member) for member in members if member]
            is_list = _lists_values(found) or ("∧" not in text and _lists_rays(found))
            return joined("or" if is_list else "and", found)
        if text.startswith("¬"):
            return negated(self.statement(text[1:].strip()))
        if len(sides := cut(text, "∈∉")[0]) == 2:
            found_in = self.membership(sides[1], self.side(sides[0]))
            return negated(found_in) if cut(text, "∉")[1] else found_in
        if (inner := inside(text)) is not None and text[0] == "(":
            return self.statement(inner)
        return joined("or", [self.chain(each) for each in with_each_sign(text)])

    def chain(self, text: str) -> Statement:
        texts, signs = cut(text, _SIGNS)
        if not signs:
            raise Unreadable("malformed")
        links = zip(pairwise(texts), signs, strict=True)
        found = [self.comparison(a, sign, b) for (a, b), sign in links if "∞" not in a + b]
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
        within(self.count, MAX_MEMBERS)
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

    def bounds(self, unknown: sympy.Expr, piece: pieces.Piece) -> Iterator[Statement]:
        if isinstance(piece, pieces.SetPoint):
            if len(piece.values) > 1:
                raise Unreadable("malformed")
            yield Comparison(unknown, "=", self.kept(piece.values[0]))
            return
        if piece.low:
            yield Comparison(unknown, ">" if piece.left_open else "≥", self.kept(piece.low))
        if piece.high:
            yield Comparison(unknown, "<" if piece.right_open else "≤", self.kept(piece.high))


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
