"""Lists of names, which choices, orders, groups, words and the labels of tables share."""

import re
from collections.abc import Callable, Collection
from typing import TypeVar

from blattwerk.reader.errors import Unreadable
from blattwerk.reader.language import pattern
from blattwerk.reader.lexer import masked
from blattwerk.reader.parser import parse_layout
from blattwerk.reader.tree import Joined, Layout, Term, joined_by

T = TypeVar("T")
LookUp = Callable[[str], list[T] | None]  # what a piece of text names; None if it names nothing

LIST_JOINTS = frozenset(["LINE", "SEMICOLON", "COMMA", "AND"])
_MAX_HEADING = 100  # characters


def parse_list(text: str, joints: Collection[str]) -> Layout | None:
    """Parse a list whose members may be quoted, or marked as in "a) … b) …". None for unpaired brackets."""
    for closer in re.finditer(r"(?<![_(])\)", masked(text)):
        text = f"{text[: closer.start()]}.{text[closer.end() :]}"
    try:
        return parse_layout(re.sub(r"(?<!\w)'|'(?!\w)", "", text), frozenset(joints))
    except Unreadable as error:
        if error.reason == "over_limit":
            raise
        return None


def named_in(node: Layout | None, look_up: LookUp[T]) -> list[T] | None:
    """Return all that a list names, in order and through all levels. None if it holds anything else.

    >>> named_in(parse_list("a, (b und c)", LIST_JOINTS), lambda text: [text] if len(text) == 1 else None)
    ['a', 'b', 'c']
    """
    if node is None or not node.text:
        return None if node is None else []
    if (whole := look_up(node.text)) is not None:
        return whole
    if isinstance(node, Joined):
        pieces = [named_in(member, look_up) for member in node.members]
    elif isinstance(node, Term) and node.parts != (node.source,):
        inner = (Term(part, (part,)) if isinstance(part, str) else part.content for part in node.parts)
        pieces = [named_in(each, look_up) for each in inner]
    else:
        return None
    return None if None in pieces else [each for piece in pieces for each in piece or ()]


def sections(text: str, is_heading: Callable[[str], object]) -> list[tuple[str, str]]:
    """Cut text into headings and what follows each. Empty unless it starts with a heading.

    >>> sections("Ham: 1, 2; Spam = 3", str.isalpha)
    [('Ham', '1, 2'), ('Spam', '3')]
    """
    chain = joined_by(parse_list(text, ["RELATION", "COLON"]) or parse_layout(""), "RELATION")
    if not chain or not set(chain.signs) <= set(":=≈"):
        return []
    found: list[tuple[str, str]] = []
    heading = pending = ""
    for member, sign in zip(chain.members, chain.signs, strict=False):
        pending += member.source
        starts = (word.start() for word in re.finditer(r"(?<![^\s,;.])\S", masked(pending)))
        near = (at for at in starts if len(pending) - at <= _MAX_HEADING and bool(at) == bool(heading))
        start = next((at for at in near if is_heading(pending[at:].strip())), None)
        if start is None:
            pending += sign
            continue
        found += [(heading, _trimmed(pending[:start]))] if heading else []
        heading, pending = pending[start:].strip(), ""
    return [*found, (heading, _trimmed(pending + chain.members[-1].source))] if heading else []


def _trimmed(body: str) -> str:
    return pattern(r"(?:[,;]|\s<and>|(?<=\w)\.)$").sub("", body.strip()).strip()
