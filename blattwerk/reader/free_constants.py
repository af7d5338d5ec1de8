"""The free constants of a general solution, a line or a plane, which each student names in their own way."""

import re
from collections.abc import Collection, Mapping

import sympy

from blattwerk.reader.errors import within
from blattwerk.reader.language import pattern, table
from blattwerk.reader.lexer import masked
from blattwerk.reader.normalise import GREEK
from blattwerk.reader.vocabulary import Word, vocabulary

MAX_CONSTANTS = 8

_NAME = rf"(?:{'|'.join(sorted((*GREEK, *table('constants')), key=len, reverse=True))}|[^\W\d_])(?:_?\d)?"
_IS_FREE = r"(?: ?∈ ?[RC](?:\^\(?\d\)?)?| <element_of> [RC]|(?: <states>)?(?: <article>)?(?: <arbitrary>)+)"
_REMARK = (
    rf"[,;|:\s]+\(?(?:(?:<condition>|<all>|<and>|<arbitrary>) |∀ ?)*"
    rf"(?P<names>{_NAME}(?:(?:, ?| <and> ){_NAME}){{0,7}})"
    rf"(?:{_IS_FREE}|(?P<bare>))\)?$"
)
_LABELS = (
    r"(?:^|(?<=[,;:\n]))\s*(?:<and> )?[^\W\d][^\s,;=:()]*(?:\([^()]*\))? ?[=:]|^\([^()]*\)\S* ?=|(?<= )\w+ ?="
)
# Letters that are no constants: a short word before another (but not "at + b"), or the unit vector e₁.
_NO_CONSTANT = r"(?<![-+*/=] )(?=\w\w)(?:<short>|<article>)(?= [\w(])|<span>|<transposed>|\be_?\d\b"
_SUPERPOSITION = r"\b\w_?[hH]\w*(?:\(\w\))? ?\+ ?\w_?[pPs]\w*(?:\(\w\))? ?= ?"  # y_h + y_p =
_MAX_REMARK = 100  # characters


def without_remarks(text: str, symbols: Collection[sympy.Symbol]) -> str:
    """Drop "mit A, B ∈ ℝ" or "t beliebig", the braces of {(1, t) | t ∈ ℝ}, and the brackets of "(+ C)"."""
    builder = re.fullmatch(r"([^{}]*= ?)?\{(.*)\}", text)
    if builder and masked(text).count("{") == 1:
        text = (builder[1] or "") + builder[2].strip()
    for _ in range(MAX_CONSTANTS):
        if (rest := _without_remark(text, symbols)) == text:
            break
        text = rest
    return re.sub(r"\(\s*(\+\s*[^\W\d]\w*)\s*\)$", r"\1", text)


def _without_remark(text: str, symbols: Collection[sympy.Symbol]) -> str:
    """Drop one closing remark, such as ", C ∈ ℝ" in "x + C, C ∈ ℝ". Its constants must occur before it."""
    for start in range(max(1, len(text) - _MAX_REMARK), len(text)):
        if remark := pattern(_REMARK).match(text, start):
            names = [_plain(each) for each in re.findall(_NAME, pattern("<and>").sub(",", remark["names"]))]
            is_said = remark["bare"] is None or pattern("<arbitrary>|<all>|∀").search(remark[0])
            before = text[:start].replace("_", "")
            # In "A + B x, A, B ∈ ℝ", the x is a factor.
            is_factor = re.match(r"\s+\w+,", remark[0]) and names[0] in {each.name for each in symbols}
            if (
                is_said
                and not is_factor
                and len(set(names)) == len(names)
                and all(each in before for each in names)
            ):
                return text[:start]
    return text


def with_free_coordinates(text: str, size: int) -> str:
    """Write the "y beliebig" of "x = 2y, y beliebig, z = 3" as y = y, if that coordinate is lacking."""
    named = re.findall(rf"(?:^|[,;\n] ?| )({_NAME}) ?=", text)
    if not 0 < len(named) < size or re.search(r"= ?[(\[{][^()]*[,;|]", text):
        return text
    return pattern(rf"(?<![\w=*+-])({_NAME}){_IS_FREE}").sub(
        lambda free: f"{free[1]} = {free[1]}" if _is_sibling(free[1], named) else free[0], text
    )


def with_coordinates_in_order(text: str) -> str:
    """Sort "z = 3, y = t, x = 2t", as back substitution leaves it."""
    pieces = pattern(rf"(?:[,;\n]|<and>) ?(?={_NAME} ?=)").split(text)
    names = [_plain(found[1]) for piece in pieces if (found := re.match(rf"({_NAME}) ?=", piece))]
    if len(pieces) < 2 or len(names) < len(pieces) or not _is_sibling(names[0], names[1:]):
        return text
    return "; ".join(piece.strip() for _, piece in sorted(zip(names, pieces, strict=True)))


def _is_sibling(name: str, named: list[str]) -> bool:
    """Whether it is a further coordinate, as y is beside x and z, and x2 beside x1."""
    letters = {each[0] for each in (name, *named)}
    return name not in named and (len(letters) == 1 or letters <= set("xyz"))


def read_constants(text: str, symbols: Collection[sympy.Symbol]) -> tuple[str, tuple[sympy.Symbol, ...]]:
    """The text without remarks, and its letters that mean nothing else. Raises Unreadable.

    >>> read_constants("y = Ae^x + C_2 x, A, C_2 ∈ R", [sympy.Symbol("x")])
    ('y = Ae^x + C_2 x', (A, C2))
    """
    text, words = without_remarks(text, symbols), vocabulary(frozenset(symbols))
    text = re.sub(_SUPERPOSITION, "", text)
    if re.search(r"\bb ?\*? ?(?:sin|cos)", text):  # Beside b sin(x), acos(x) is no inverse function.
        text = re.sub(r"\ba(?=sin|cos)", "a ", text)
    bare = pattern(_NO_CONSTANT).sub(" ", pattern(_LABELS).sub(" ", text))
    found = dict.fromkeys(re.findall(r"(?<![\\\w])\d*([^\W\d_]\w*)", bare))
    names = dict.fromkeys(name for word in found if (name := _constant_in(word, words)))
    has_two_es = re.search(r"\bE(?![\w^])", bare) and re.search(r"e\^|exp", bare)
    if has_two_es and all(symbol.name != "E" for symbol in symbols):
        names["E"] = None
    within(len(names), MAX_CONSTANTS)
    return text, tuple(sympy.Symbol(name, real=True) for name in names)


def _constant_in(word: str, words: Mapping[str, Word]) -> str | None:
    """The one unknown name in a word such as Bxe or C1cos. A word with two is prose."""
    unknown: list[str] = []
    while word and len(unknown) < 2:
        known = next((word[:n] for n in range(min(40, len(word)), 0, -1) if word[:n] in words), "")
        name = re.match(_NAME, word)
        if name and len(name[0]) > len(known):
            unknown.append(known := name[0])
        word = word[len(known) or 1 :]
    return _plain(unknown[0]) if len(unknown) == 1 else None


def _plain(name: str) -> str:
    return name.replace("_", "")
