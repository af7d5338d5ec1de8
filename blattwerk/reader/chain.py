"""Split an answer such as `Var = 8/3 ≈ 2,67` into its members, and recognise labels and hedges."""

import re
from collections.abc import Callable, Iterator

from blattwerk.reader.errors import MAX_MEMBERS, Unreadable, within
from blattwerk.reader.language import pattern
from blattwerk.reader.lexer import masked
from blattwerk.reader.parser import parse_layout
from blattwerk.reader.tree import Joined

_HEDGE = r"[±∓?∨]|\+-|<alternative>|<and>|<to>"
_RELATIONS = frozenset(["RELATION"])
# Words and signs that would change what the number after a label says.
_STATEMENT = r"[<>≤≥≠≉∈∉→⇔]|<negation>|<compares>|(?=\w{3})<at_least>|<minus>"
_NEXT_ANSWER = re.compile(r"[,;]\D|[0-9%]\s+(?!Σ)[^\W\d]| [/|&] | - [^\W\d]{3,}$")
_PLAIN = r"-?(?:[0-9.,/ %√{}]|\\frac|\\sqrt)+"
_ASIDE = re.compile(
    rf"((?:√\([0-9/]+\)|{_PLAIN}(?<=[0-9}}%])))(?: +|(?<=/[0-9])(?=\(-?[0-9]+[.,]))\(({_PLAIN})\)"
)


def chain_members(text: str) -> list[tuple[str, bool]]:
    """Split `a = b ≈ c` into its members, each with whether ≈ stands before it. Raises Unreadable."""
    if pattern(_HEDGE).search(text):
        raise Unreadable("hedge" if re.search(r"[0-9\\α-ω]", text) else "prose")
    if pattern(_STATEMENT).search(text):
        raise Unreadable("prose")
    layout = parse_layout(" ".join(_lines(text)), _RELATIONS)
    pieces, signs = (layout.members, layout.signs) if isinstance(layout, Joined) else ((layout,), ())
    within(len(pieces), MAX_MEMBERS)
    found = []
    for sign, piece in zip(["", *signs], pieces, strict=True):
        # 8/3 (2,67) gives one value twice; it is no product.
        if aside := _ASIDE.fullmatch(piece.text):
            found += [(aside[1], sign == "≈"), (aside[2], False)]
        elif piece.text or (sign and piece is pieces[-1]):
            found.append((piece.text.removesuffix(":").rstrip(), sign == "≈"))
    return found or [("", False)]


def without_caption(text: str, is_readable: Callable[[str], bool]) -> str:
    """Drops "Varianz:" from the front. A colon between numbers or symbols divides."""
    caption, colon, rest = text.partition(":")
    if not colon or not is_label(caption) or is_readable(caption):
        if colon and rest[:1].isspace() and not caption[-1:].isspace():
            raise Unreadable("ambiguous")  # 1: 8/3
        return text
    is_word = re.search(r"\b[A-ZÀ-Þ][a-zß-ÿ]{2}|\b[A-Z]{3}", caption)
    if is_word or (rest[:1].isspace() and not caption[-1].isspace()):
        return without_caption(rest.strip(), is_readable)
    return text


def is_label(text: str) -> bool:
    """Whether `text`, which is not readable as mathematics, may name the value after it, like `Var(X)`."""
    outer = masked(text)
    return (
        bool(re.search(r"[^\W\d_]", text))
        # 2k = 6 and -Bias = 1 do not state the answer; "1, Var" and "1 Var" hold another one.
        and not re.match(r"-|[0-9.,]+\s*[^\W\d]|[0-9.,/]+(?:\s*[&|]| [/-] )", text)
        and not re.search(r"[,;]|(?<![\w^])[0-9]+\s+[^\W\d]", outer)
        and len(re.findall(r"[^\W\d_]{2,}\s+(?=[^\W\d_])", outer)) < 5
    )


def is_rule(text: str) -> bool:
    """Whether `text`, behind a label, is a formula in letters, as in F1 = 2PR/(P + R) = 0,5.

    In "Bias = 1 Var = 2" and "Bias = 1 / Var = 2" it is one answer and the label of the next.
    """
    return bool(re.search(r"[^\W\d_]", text)) and not _NEXT_ANSWER.search(masked(text))


def is_working(text: str) -> bool:
    """Whether an unreadable member before a quantity is a calculation, as in E = 1/2 m v² = 5 J."""
    return bool(re.search(r"\w ?[-+*/^]|\\frac|sqrt|√", text)) and not re.search(
        r"[,;]\D|^-?[0-9.,]+ ?[^\W\d]\S* (?:[/|&-] )?\w+$", masked(text)
    )


def _lines(text: str) -> Iterator[str]:
    """A line may break in brackets, after an operator or at an equals sign. Else it is a second answer."""
    previous, depth = "=", 0
    for line in filter(None, (" ".join(line.split()) for line in text.splitlines())):
        if not depth and previous[-1] not in "=≈:+-*/" and line[0] not in "=≈":
            raise Unreadable("hedge")
        depth += line.count("(") - line.count(")")
        yield (previous := line)
