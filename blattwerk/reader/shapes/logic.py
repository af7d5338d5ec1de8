"""Reading a formula of propositional logic, in signs, in words or as in digital electronics."""

import re
import unicodedata
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import groupby
from typing import Any

import sympy

from blattwerk.maths import boolean
from blattwerk.reader.errors import (
    MAX_CHARACTERS,
    MAX_DEPTH,
    MAX_MEMBERS,
    MAX_TOKENS,
    BaseReading,
    Unreadable,
    within,
)
from blattwerk.reader.language import pattern
from blattwerk.reader.lexer import Token
from blattwerk.reader.normalise import rewritten
from blattwerk.reader.parser import build
from blattwerk.reader.surrounding_words import Expected, understand, unsure
from blattwerk.reader.tree import Ambiguities, Name, Node, Numeral, integer, operands, operation, ungrouped
from blattwerk.reader.vocabulary import vocabulary

_EXPECTED = Expected(MAX_CHARACTERS)
_IN_SYMPY = {"and": sympy.And, "or": sympy.Or, "not": sympy.Not, "xor": sympy.Xor, "nand": sympy.Nand}
_IN_SYMPY |= {"nor": sympy.Nor, "implies": sympy.Implies, "iff": sympy.Equivalent}
_NAMES = {made.__name__: name for name, made in _IN_SYMPY.items()}
_PLAIN = {"and": "∧", "or": "∨", "not": "¬", "xor": "⊕", "nand": "↑", "nor": "↓", "implies": "→", "iff": "↔"}
_LATEX = {"and": r"\land", "or": r"\lor", "not": r"\lnot ", "xor": r"\oplus", "nand": r"\uparrow"}
_LATEX |= {"nor": r"\downarrow", "implies": r"\rightarrow", "iff": r"\leftrightarrow"}

# Each terminal of grammar.lark with its value, and how it is written. The first match wins.
_TOKENS = (
    ("CALL", None, rf"(?:{'|'.join(_NAMES)})(?=\()"),
    ("IFF", "iff", r"⇔|<iff>|\\(?:long)?leftrightarrow|⊙"),
    ("IMPLIES", "implies", r"→|⊃|<implies>"),
    ("DISJUNCTION", "xor", r"[⊕⊻≠]|\\oplus|\\veebar|<xor>"),
    ("DISJUNCTION", "nor", r"[↓⊽]|\\downarrow|<nor>"),
    ("DISJUNCTION", "or", r"[∨+]|\|\|?"),
    ("CONJUNCTION", "nand", r"[↑⊼]|\\uparrow|<nand>"),
    ("CONJUNCTION", "and", r"[∧*]|&&?"),
    ("_NEGATION", "not", r"[¬!-]|\\(?:overline|bar)"),
    ("_PRIME", "not", "['\u0304]"),
    ("NUMBER", integer(1), r"1(?!\d)|<true>"),
    ("NUMBER", integer(0), r"0(?!\d)|⊥|\\bot|<false>"),
    ("OPEN", None, r"[(\[{]"),
    ("_CLOSE", None, r"[)\]}]"),
    ("_COMMA", None, ","),
)
# Turn these words into signs first, or `bare_answer` would strip "and not c" as a remark.
_CONNECTIVES = (
    (r"<iff>", "⇔"),
    (r"(?<=\()<if> ([^,=()]+?),? <then> ([^,=()]+)(?=\))", r"(\1) → (\2)"),
    (r"(?<=\()<either> ([^,=∨()]+?) <or> ([^,=∨()]+)(?=\))", r"(\1) ⊕ (\2)"),
    (r"<if> ([^,=]+?),? <then> ([^,=]+?)(?=\.?$)", r"(\1) → (\2)"),
    (r"<either> ([^,=∨]+?) <or> ([^,=∨]+?)(?=\.?$)", r"(\1) ⊕ (\2)"),
    (r"(?!Not\()<not>(?=(?:\s*<not>)*\s*(?:[(\[¬]|[^\W\d](?![^\W\d])|<true>|<false>))", "¬"),
    (r"(?!And\()<and>(?=\s*(?:[(\[¬!\d]|[^\W\d](?![^\W\d])|<true>|<false>))", "∧"),
    (r"(?!Or\()<or>(?=\s*(?:[(\[¬!\d]|[^\W\d](?![^\W\d])|<true>|<false>))", "∨"),
)
_SIGNS = ((r"/\\", "∧"), (r"\\/", "∨"), (r"[′´]", "'"), (r"\^\{?\\prime\}?", "'"), (r"\\sim(?![a-z])", "¬"))
_ENTRY = re.compile(r"\\?\w+|⊥")
_CALCULATES = re.compile(r"[-+*/^]|\w ?[(\[]|[)\]] ?\w")
_LABEL = re.compile(r"([^\W\d]\w*)\s*(\([\w ,]*\))?")


@dataclass(frozen=True)
class TypedProposition(BaseReading):
    tree: Node
    rivals: tuple[Node, ...] = ()  # what else the spelling could mean

    @cached_property
    def value(self) -> Any:
        return to_sympy(self.tree)

    def text(self, language: str) -> str:
        return show(self.tree, tex=False)

    def latex(self, language: str) -> str:
        return show(self.tree, tex=True)


def read_logic(typed: str, symbols: Collection[sympy.Symbol]) -> TypedProposition | None:
    """Read a whole answer. None if it is blank. Raises Unreadable."""
    within(len(typed.strip()), MAX_CHARACTERS)
    # In "nicht a ∧ b" or "a ∧ b oder c", the word may deny the formula or offer a second one.
    has_word = pattern(r"(?:<not>|<or>)\s+(?:[(¬]|\w\b)").search(typed)
    is_mixed = has_word and re.search(r"[¬∧∨]|\\(?:l?neg|lnot|land|lor|wedge|vee)", typed)
    read = partial(_read_chain, symbols=tuple(symbols))

    def verbatim(text: str) -> TypedProposition | None:
        try:
            return read(text)
        except Unreadable as error:
            if error.reason == "over_limit":
                raise
            return None

    reading = understand(_in_signs(typed), read, _EXPECTED, verbatim)
    return unsure(reading) if reading and is_mixed else reading


def _in_signs(typed: str) -> str:
    """Write connectives as signs. A tilde negates, except in LaTeX, where it is a space."""
    text = rewritten(typed, _SIGNS)
    if not re.search(r"\\[a-z]{2}", text):
        text = re.sub(r"(~~[^~]*[^~\s]~~(?!\S))|[~∼]", lambda found: found[1] or "¬", text)
    text = re.sub(
        r"\\(?:text|mathrm)\s*\{([A-Za-z ]*)\}", r" \1 ", text.replace("~", " ") if "\\" in text else text
    )
    return rewritten(text, _CONNECTIVES)


def _read_chain(text: str, symbols: tuple[sympy.Symbol, ...]) -> TypedProposition:
    """Read `f = A = B`. All members must be equivalent, and the last one is judged."""
    words, members = _words(symbols), [each.strip() for each in text.split("=")]
    within(len(members), MAX_MEMBERS)
    within(len(re.findall(r"\S", text)), 2 * MAX_TOKENS)
    if len(members) > 1 and (not members[0] or _is_label(members[0], words)):
        members = members[1:]
    readings = [_read_formula(each, words, symbols) for each in members]
    if not _are_equivalent([each.tree for each in readings], symbols):
        as_equivalence = TypedProposition(operation("iff", *(each.tree for each in readings)))
        raise Unreadable("chain", [*readings, as_equivalence], readings[-1])
    return readings[-1]


def _words(symbols: Collection[sympy.Symbol]) -> dict[str, Name]:
    """The symbols' spellings, in the other letter case too where that names no other symbol."""
    known = vocabulary(frozenset(symbols)).items()
    words = {word: name for word, name in known if isinstance(name, Name) and name.value in symbols}
    return {word.swapcase(): name for word, name in words.items() if word.isascii()} | words


def _is_label(member: str, words: Mapping[str, Name]) -> bool:
    found = _LABEL.fullmatch(member)
    return bool(found) and member[0] not in words and not member.startswith(tuple(_NAMES))


def _read_formula(
    text: str, words: Mapping[str, Name], symbols: tuple[sympy.Symbol, ...]
) -> TypedProposition:
    forks = Ambiguities()
    tree = _parse(text, words, forks)
    rivals = [_parse(text, words, Ambiguities(taken="caret"))] if "caret" in forks.met else []
    # A ⇔ B may be a step from A to B. It is one if the two are equivalent.
    if sides := operands(tree, "iff"):
        if _are_equivalent(sides, symbols):
            tree, rivals = sides[-1], [*rivals, tree]
        elif all(operands(ungrouped(side), *_IN_SYMPY) for side in sides):
            rivals.append(sides[-1])
    return TypedProposition(tree, tuple(rivals), unsure="ambiguous" if forks.open else None)


def _are_equivalent(trees: Collection[Node], symbols: tuple[sympy.Symbol, ...]) -> bool:
    return len(trees) < 2 or len({truth_table(tree, symbols) for tree in trees}) == 1


def _parse(text: str, words: Mapping[str, Name], forks: Ambiguities) -> Node:
    if re.search(r"[\w)']\n[\w(¬!]", text):
        raise Unreadable("hedge")  # A second line is no further factor.
    found = []
    depth = 0
    for token in _tokens(unicodedata.normalize("NFD", text), words, forks):
        found.append(token)
        depth += (token.type == "OPEN") - (token.type == "_CLOSE")
        within(len(found), MAX_TOKENS)
        within(depth, MAX_DEPTH)
    node: Node = build(found, "proposition", _LogicBuilder(forks))
    return node


def _tokens(text: str, words: Mapping[str, Name], forks: Ambiguities) -> Iterator[Token]:
    names = "|".join(map(re.escape, sorted(words, key=len, reverse=True))) or "(?!)"
    signs = pattern("|".join(f"({spelling})" for _, _, spelling in _TOKENS))
    for piece in re.split(rf"((?<![\w\\])(?:{names})(?!\w))", text):
        if piece in words:  # A symbol called f or w is no truth value.
            yield Token("NAME", words[piece])
            continue
        at = 0
        while at < len(piece):
            if piece[at].isspace():
                at += 1
            elif found := signs.match(piece, at):
                kind, value, _ = _TOKENS[(found.lastindex or 1) - 1]
                yield Token(kind, _NAMES.get(found[0], value))
                at = found.end()
            elif found := re.compile(names).match(piece, at):
                yield Token("NAME", words[found[0]])
                at = found.end()
                if piece[at : at + 1].isdigit():
                    raise Unreadable("unknown_symbol")
            else:
                yield _keyboard_sign(piece[at:], text, forks)
                at += 1


def _keyboard_sign(rest: str, text: str, forks: Ambiguities) -> Token:
    """People type v for ∨ and ^ for ∧. Beside Python's & and |, the caret is its exclusive or."""
    if re.match(r"[vV](?![^\W\d]{2})", rest):
        return Token("DISJUNCTION", "or")
    if rest[0] != "^":
        is_word = re.search(r"[^\W\d]{4}", text)
        raise Unreadable("malformed" if not rest[0].isalpha() else "prose" if is_word else "unknown_symbol")
    is_xor = bool(re.search("[&|]", text)) != forks.other("caret")
    return Token("DISJUNCTION", "xor") if is_xor else Token("CONJUNCTION", "and")


@dataclass(frozen=True)
class _LogicBuilder:
    """One method for each rule of the grammar. `forks.open` is set where courses group differently."""

    forks: Ambiguities

    def proposition(self, node: Node) -> Node:
        return node

    def leaf(self, node: Node) -> Node:
        return node

    def bracket(self, _: None, node: Node) -> Node:
        return operation("group", ungrouped(node))

    def negate(self, node: Node) -> Node:
        return operation("not", node)

    def product(self, *factors: Node) -> Node:
        if any(isinstance(ungrouped(each), Numeral) for each in factors):
            raise Unreadable("prose")  # In "a ∧ b (falsch)" the word is a remark.
        return operation("and", *factors)

    def connect(self, node: Node, *rest: Any) -> Node:
        """A run of one connective is one operation. → groups to the right, and the others to the left."""
        names, others = rest[::2], rest[1::2]
        self.forks.open |= len(set(names)) > 1 or (len(names) > 1 and names[0] in ("implies", "nand", "nor"))
        if names[0] == "implies":
            *premises, last = node, *others
            conclusion: Node = last
            for premise in reversed(premises):
                conclusion = operation("implies", premise, conclusion)
            return conclusion
        for name, run in groupby(zip(names, others, strict=True), key=lambda pair: pair[0]):
            node = operation(name, node, *(each for _, each in run))
        return node

    def connective_call(self, name: str, _: None, *arguments: Node) -> Node:
        if len(arguments) != {"not": 1, "implies": 2}.get(name, max(2, len(arguments))):
            raise Unreadable("malformed")
        return operation("group", operation(name, *arguments))


def truth_table(tree: Node, symbols: tuple[sympy.Symbol, ...]) -> int:
    """As `boolean.TruthTables` has it: one bit for each assignment."""
    tree, table = ungrouped(tree), boolean.TruthTables(len(symbols))
    if isinstance(tree, Name):
        return table.column(symbols.index(tree.value))
    if isinstance(tree, Numeral):
        return table.always if tree.value else 0
    return table.connect(tree.name, [truth_table(each, symbols) for each in tree.operands])


def to_sympy(tree: Node) -> Any:
    tree = ungrouped(tree)
    if isinstance(tree, Name):
        return tree.value
    if isinstance(tree, Numeral):
        return sympy.true if tree.value else sympy.false
    return _IN_SYMPY[tree.name](*map(to_sympy, tree.operands))


def from_sympy(value: Any) -> Node:
    """Raises TypeError for what is no formula of propositional logic."""
    if isinstance(value, sympy.Symbol):
        return Name(value, value.name.rstrip("_"))
    if value is sympy.true or value is sympy.false:
        return integer(int(bool(value)))
    if isinstance(value, sympy.ITE | sympy.logic.boolalg.Xnor):
        return from_sympy(value.to_nnf())
    if type(value) not in _IN_SYMPY.values():
        raise TypeError(
            f"{value!s:.60} is no logical formula. Join symbols with &, |, ~, Implies and Equivalent"
        )
    members = sorted(map(from_sympy, value.args), key=_order) if value.func is not sympy.Implies else None
    return operation(_NAMES[value.func.__name__], *(members or map(from_sympy, value.args)))


def _order(node: Node) -> str:
    """Alphabetical, so that ¬a stands before b."""
    return re.sub(r"\W", "", show(node, tex=False))


def show(node: Node, tex: bool, is_inner: bool = False) -> str:
    """With brackets around every inner connective, so that no rule of precedence is needed to read it."""
    node, signs = ungrouped(node), _LATEX if tex else _PLAIN
    if isinstance(node, Numeral):
        return node.text
    if isinstance(node, Name):
        return str(sympy.latex(sympy.Symbol(node.text))) if tex else node.text
    members = [show(each, tex, is_inner=True) for each in node.operands]
    if node.name == "not":
        return signs["not"] + members[0]
    shown = f" {signs[node.name]} ".join(members)
    return f"({shown})" if is_inner else shown


def with_truth_values_as_digits(text: str, count: int) -> str | None:
    """Write a grid of w and f, or T and F, with 1 and 0. None if it holds other entries.

    >>> with_truth_values_as_digits("f = (w; f; w)", 3)
    'f = (1; 0; 1)'
    """
    label = found[0] if (found := re.match(r"[^\W\d][\w(), ]*=\s*(?=[^=]*$)", text)) else ""
    body = text.removeprefix(label)
    entries, transposed = re.split(r"(?=(?<=[)\]]) ?\^? ?[({]?T[)}]?$)|$", body, maxsplit=1)
    if len(entries) == count > 2 and pattern("(?i)[wf]+|[tf]+|[01]+").fullmatch(entries):
        entries = " ".join(entries)
    elif not re.search(r"[^\W\d]|⊥", entries):
        return None
    words = _ENTRY.findall(entries)
    if len(words) < 2 or not all(map(_truth_value, words)) or _CALCULATES.search(entries):
        return None
    return label + _ENTRY.sub(lambda word: _truth_value(word[0]), entries) + transposed


def _truth_value(word: str) -> str:
    return (
        "1"
        if pattern("1|<true>").fullmatch(word)
        else "0"
        if pattern(r"0|⊥|\\bot|<false>").fullmatch(word)
        else ""
    )
