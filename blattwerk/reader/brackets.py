"""Looking at typed text outside its brackets. Any bracket closes any other, as in [0; 1)."""

import re
from collections.abc import Iterator

_BRACKET = re.compile(r"([(\[{])|[)\]}]")


def depths(text: str) -> Iterator[tuple[int, int]]:
    """The place of each bracket, and how many are open after it."""
    depth = 0
    for bracket in _BRACKET.finditer(text):
        depth += 1 if bracket[1] else -1
        yield bracket.start(), depth


def bracketed(text: str) -> Iterator[tuple[int, int]]:
    """The start and end of each outermost pair of brackets."""
    start = None
    for place, depth in depths(text):
        if depth == 1 and start is None:
            start = place
        elif not depth and start is not None:
            yield start, place + 1
            start = None


def masked(text: str) -> str:
    """The text with all that stands between brackets replaced by as many underscores."""
    pieces, position = [], 0
    for start, end in bracketed(text):
        pieces += [text[position : start + 1], "_" * (end - start - 2)]
        position = end - 1
    return "".join(pieces) + text[position:]


def separated(text: str, separator: re.Pattern[str]) -> tuple[list[str], list[str]]:
    """The stripped pieces between the separators that stand outside all brackets, and the separators."""
    found = list(separator.finditer(masked(text)))
    starts, ends = [0, *(each.end() for each in found)], [*(each.start() for each in found), len(text)]
    return [text[a:b].strip() for a, b in zip(starts, ends, strict=True)], [each[0] for each in found]


def split(text: str, separator: re.Pattern[str]) -> list[str]:
    return separated(text, separator)[0]


def is_enclosed(text: str) -> bool:
    """Whether one pair of brackets holds the whole text."""
    return next(bracketed(text), None) == (0, len(text))
