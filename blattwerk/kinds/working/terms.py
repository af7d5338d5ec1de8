"""Reading a derivation whose lines are terms, with its calculus and the names of its side calculations."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

import sympy

from blattwerk.kinds import Unreadable
from blattwerk.kinds.formula.antiderivatives import spare_constants
from blattwerk.kinds.working.steps import Label, Step, walk
from blattwerk.maths.balls import TooLarge, Unknown
from blattwerk.maths.calculus import count_nodes, worked_out
from blattwerk.reader.calculus_notation import Notation, bound_letters, bound_symbol
from blattwerk.reader.errors import MAX_CHARACTERS, Reason, within
from blattwerk.reader.evaluate import unchecked_expression
from blattwerk.reader.expression import ScalarReading, read_member
from blattwerk.reader.free_constants import without_remarks
from blattwerk.reader.language import LETTER, pattern
from blattwerk.reader.meaning import Meaning
from blattwerk.reader.parser import parse_layout, parse_term
from blattwerk.reader.shapes.derivations import NumberedLine, cut, naming_the_line, side_calculations
from blattwerk.reader.tree import OPERATORS, Ambiguities, Name, Node, operands, signs_in
from blattwerk.reader.vocabulary import Word, vocabulary

MAX_NODES = 4000  # of all terms, once their derivatives and names are written out

# A label that can be referred to: u, v', f'(x), F(1).
_NAMED = re.compile(r"(?P<name>[^\W\d_](?:_?\d)?)(?P<primes>'*)(?:\((?P<argument>-?[\d.,/]+|[^\W\d_]+)\))?")
_D = r"(?:d|∂|\\partial) ?"
_DIFFERENTIAL = re.compile(rf"(?:\\frac\{{)?{_D}(?P<name>[^\W\d_])(?:(?: ?/ ?|\}}\{{){_D}(?P<over>\w)\}}?)?")
_TIMES_DX = re.compile(r"\*? ?d ?\w$")
# Any other name of the thing that is worked out: ∂/∂w L, Var, S_{n+1}, lim f(x), ∫ f(x) dx.
_LABEL = re.compile(
    r"\\frac\{(?:d|\\partial).*|[d∂].{0,12}/\s*[d∂].*"
    r"|(?:Lim\S* )?\\?[^\W\d][\w'′\\{}^]*(?:_\{.*\})?\s*(?:[(\[].*[)\]])?"
    r"|(?:∫|\\int)\S* ?[^\W\d]\(\w\) ?d ?\w"
)
_CAPTION = re.compile(rf"^(?:{LETTER}+ ){{0,3}}({LETTER}{{5,}}):(?= [^=]*$)")  # Stammfunktion: x³/3
_DOMAIN = r"(?:,|,? <condition>) [^\W\d] ?≠ ?-?[\w./]+$"
_CONSTANTS = ("e", "i", "π")


@dataclass(frozen=True)
class _Chain:
    """The part of a line that is one chain of equations."""

    line: NumberedLine
    label: re.Match[str] | None
    members: list[str]
    is_continued: bool  # from the line before

    @property
    def defines(self) -> str | None:
        label = self.label
        is_general = label and not label["primes"] and (label["argument"] or "x").isalpha()
        return label["name"] if label and is_general and self.members else None


def read_terms(
    lines: Sequence[NumberedLine],
    symbols: Collection[sympy.Symbol],
    variable: sympy.Symbol | None,
    has_integral: bool,
) -> Iterator[Step]:
    """`variable` is that of the task's derivative, integral, limit or sum. Raises Unreadable."""
    own = {*symbols, *([variable] if variable else [])}
    variable = variable or (next(iter(own)) if len(own) == 1 else None)
    chains = list(_chains(lines, vocabulary(frozenset(own)), variable.name if variable else ""))
    reader = _TermReader.of(chains, own, variable, has_integral)
    for chain in reversed(chains):  # A name may be used before its first definition.
        reader.define(chain)
    for chain in chains:
        with naming_the_line(chain.line):
            yield from reader.steps(chain, [each for each in chains if each is not chain])


def _chains(lines: Sequence[NumberedLine], words: Mapping[str, Word], variable: str) -> Iterator[_Chain]:
    is_open = False
    symbols = [each.value for each in words.values() if isinstance(each, Name) and each.value.is_Symbol]
    for line in lines:
        for text in side_calculations(pattern(_DOMAIN).sub("", without_remarks(line.text, symbols))):
            with naming_the_line(line):
                sides = _sides(text, words, variable)
            is_continued, is_open = is_open or not sides[0], not sides[-1]
            label = _NAMED.fullmatch(sides[0]) if len(sides) > 1 else None
            label = None if label and _is_value(label, words) else label
            members = [each for each in sides[bool(label) :] if each.strip(". …")]
            yield _Chain(line, label, members, is_continued and not label)


def _sides(text: str, words: Mapping[str, Word], variable: str) -> list[str]:
    """What stands between the equals signs. du/dx = 2x and du = 2x dx both become u' = 2x."""
    if not signs_in(parse_layout(text, frozenset(["RELATION"])), "RELATION") <= set("=≈"):
        raise Unreadable("malformed")
    first, *others = cut(_CAPTION.sub(r"\1 =", text), "RELATION")
    found = _DIFFERENTIAL.fullmatch(first) if others and "d" not in words else None
    if not found or found["over"] not in (None, variable):
        return [first, *others]
    if found["over"]:
        return [f"{found['name']}'", *others]
    if found["name"] == variable:
        return ["…"]  # dx = du/(2x) only restates du = 2x dx.
    return [f"{found['name']}'", *(_TIMES_DX.sub("", each) or "1" for each in others)]


def _is_value(label: re.Match[str], words: Mapping[str, Word]) -> bool:
    """Whether it is one of the part's symbols, or a constant, and so the first member of its chain."""
    word = words.get(label["name"])
    is_symbol = isinstance(word, Name) and word.value.free_symbols
    return not label["primes"] and bool(is_symbol or label["name"] in _CONSTANTS or isinstance(word, str))


def _is_plain(node: Node) -> bool:
    return not operands(node, *OPERATORS) and not (
        isinstance(node, Name) and isinstance(node.value, sympy.Dummy)
    )


@dataclass
class _TermReader:
    words: Mapping[str, Word]
    notation: Notation
    variable: sympy.Symbol | None
    allowed: set[sympy.Symbol]  # the symbols that may be left once all is worked out
    definitions: dict[sympy.Symbol, sympy.Expr] = field(default_factory=dict)
    nodes: int = 0

    @classmethod
    def of(
        cls,
        chains: list[_Chain],
        symbols: set[sympy.Symbol],
        variable: sympy.Symbol | None,
        has_integral: bool,
    ) -> "_TermReader":
        known = vocabulary(frozenset(symbols))
        taken = {word for word, name in known.items() if isinstance(name, Name) and name.value.free_symbols}
        functions = {c.defines: c.label["argument"] or "" for c in reversed(chains) if c.defines and c.label}
        bound = bound_letters("\n".join(chain.line.text for chain in chains)) - taken
        letters = {*functions, *functions.values(), *bound} - taken - {""}
        constants = {e for e in spare_constants(symbols) if has_integral and e.name not in {"d", *letters}}
        words = {"O": "O", "o": "o", **vocabulary(frozenset(symbols | constants))}
        words |= {letter: Name(bound_symbol(letter), letter) for letter in letters}
        name = variable.name if variable else ""
        return cls(
            words,
            Notation(name, frozenset(taken), frozenset(bound), functions),
            variable,
            symbols | constants,
        )

    def define(self, chain: _Chain) -> None:
        if chain.defines:
            with suppress(Unreadable):
                name, value = bound_symbol(chain.defines), unchecked_expression(self._tree(chain.members[0]))
                if not value.has(name):
                    self.definitions[name] = value

    def steps(self, chain: _Chain, others: list[_Chain]) -> Iterator[Step]:
        label, opens_chain = self._label(chain, others), not chain.is_continued
        argument = {bound_symbol(chain.label["argument"] or "")} if chain.label else set()
        for position, member in enumerate(chain.members):
            is_last = position == len(chain.members) - 1
            try:
                reading, is_plain = self._read(member, argument)
            except Unreadable as error:
                if is_last or error.reason == "over_limit" or not _LABEL.fullmatch(member):
                    raise
                label = label or (Label(member, is_short=False) if opens_chain else None)
                continue
            opens_line = not (position or is_last or chain.is_continued or chain.label)
            yield Step(chain.line.number, reading, opens_line, opens_chain, label, is_plain)
            label, opens_chain = None, False
        self.define(chain)

    def _label(self, chain: _Chain, others: list[_Chain]) -> Label | None:
        if chain.label is None:
            return None
        name, value = chain.label["name"], None
        is_paired = any(e.label and e.label["name"] == name and e.label[0] != chain.label[0] for e in others)
        spelling = re.compile(rf"(?<![a-z]{{2}}){re.escape(name)}(?![a-z]{{2}})")
        is_used = is_paired or any(spelling.search(member) for each in others for member in each.members)
        if not chain.defines and bound_symbol(name) in self.definitions:
            with suppress(Unreadable):
                value = self._worked_out(self._tree(chain.label[0]))
        is_general = (chain.label["argument"] or "x").isalpha()  # f' and f'(x) are one label
        return Label(name + chain.label["primes"] if is_general else chain.label[0], True, is_used, value)

    def _tree(self, text: str, forks: Ambiguities | None = None) -> Node:
        within(len(text), MAX_CHARACTERS)
        return parse_term(self.notation.rewrite(text), self.words, forks or Ambiguities())

    def _read(self, text: str, extra: set[sympy.Symbol]) -> tuple[ScalarReading, bool]:
        """A member's reading, and whether it is plain. `extra` is the u of g(u) = ln u."""
        tree = self._tree(text, forks := Ambiguities())
        if all(map(_is_plain, walk(tree))):
            return read_member(text, self.words), True
        meaning = self._meaning(tree, extra)
        rivals: list[tuple[Reason, Meaning]] = []
        for fork, reason in forks.met.items():
            with suppress(Unreadable):
                rivals.append((reason, self._meaning(self._tree(text, Ambiguities(taken=fork)), extra)))
        self.nodes += count_nodes(meaning.expression)
        within(self.nodes, MAX_NODES)
        return ScalarReading(meaning, tuple(rivals)), False

    def _meaning(self, tree: Node, extra: set[sympy.Symbol]) -> Meaning:
        value = self._worked_out(tree)
        if not value.free_symbols <= self.allowed | extra:
            raise Unreadable("unknown_symbol")
        return Meaning(tree, value, None, None, cut_off=False)

    def _worked_out(self, tree: Node) -> sympy.Expr:
        try:
            return worked_out(unchecked_expression(tree), self.definitions, self.variable)
        except Unknown as error:
            raise Unreadable("over_limit" if isinstance(error, TooLarge) else "undecided") from None
