"""Take off what is written around the values of a list: bullets, numbers, and words that throw one out."""

import re

from blattwerk.reader.language import LETTER, pattern
from blattwerk.reader.lexer import split_outside

# Unlike "0 = 5, keine Lösung", this is a value that could be thrown out: -2, or x = -2.
_VALUE = re.compile(r"(?=.*\b\d)(?:[^=<>≤≥]*$|(?:.*: )?\(?[^\W\d]_?\d? ?[=≈<>≤≥])")
_DISCARDED = r"(?: \((?:[^()\d]*, )?<discarded>(?:, [^()]*)?\)|,? <discarded>| ?[↯✗✘❌]| ∉ D)$"
# At school, brackets around one of several numbered solutions throw it out.
_IN_BRACKETS = re.compile(r"\((([a-z])_?\d ?=[^()=]*)\)")
_BETWEEN_VALUES = r"[,;](?=\s)(?! <discarded>)|<and>|<or>|∨"


def may_be_signs(text: str) -> bool:
    """Whether each line opens with a dash that may be a bullet or a minus sign."""
    return "\n" in text and all(re.fullmatch(r"- [^-=\[A-Z][^=<>≤≥:]*", line) for line in text.split("\n"))


def without_bullets(text: str) -> str:
    """Remove the marks of a list, if there are several lines and each has one.

    A number before a word stays, since it may belong to it, as in "1. Spalte".
    """
    lines = list(filter(None, text.split("\n")))
    numbers = (rf"{place}[.)] (?!{LETTER}{{2}})" for place in range(1, len(lines) + 1))
    has_bullets = {line[:2] for line in lines} in ({"- "}, {"+ "}, {"* "})
    if len(lines) < 2 or not (has_bullets or all(map(re.match, numbers, lines))):
        return text
    return "\n".join(line.partition(" ")[2] for line in lines)


def without_discarded(text: str) -> str:
    """Drop the values that are thrown out, unless nothing else is left.

    >>> without_discarded("x = -2 (entfällt), x = 3")
    'x = 3'
    """
    marked = _with_brackets_crossed_out(text)
    if not pattern("<discarded>|[↯✗✘❌∉]").search(marked):
        return text
    lines = marked.split("\n")
    kept = list(map(_kept, lines))
    return "\n".join(filter(None, kept)) if kept != lines and any(kept) else text


def is_discarded(value: str) -> bool:
    return bool(pattern(_DISCARDED).search(value) and _VALUE.match(value))


def _with_brackets_crossed_out(text: str) -> str:
    found = _IN_BRACKETS.search(text)
    has_another = found and re.search(rf"(?<![(\w]){found[2]}_?\d ?=", text)
    return _IN_BRACKETS.sub(r"\1 ↯", text) if has_another else text


def _kept(line: str) -> str:
    values = split_outside(line, _BETWEEN_VALUES)
    kept = [each for each in values if not is_discarded(each)]
    return "; ".join(kept) if len(kept) < len(values) else line
