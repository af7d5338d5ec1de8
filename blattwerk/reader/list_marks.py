"""Take off what is written around the values of a list: bullets, numbers, and words that throw one out."""

import re

from blattwerk.reader.language import LETTER, pattern
from blattwerk.reader.lexer import split_outside

_DISCARDED = (
    r"(?: \((?:[^()\d]*, )?<discarded>(?:, [^()]*)?\)|,? <discarded>| ?[↯✗✘❌]| ∉ D)$"
    r"|^\([a-z]_?\d? ?=[^()=]*\)$"  # At school, brackets throw a solution out.
)
_BETWEEN_VALUES = r"[,;](?=\s)(?! <discarded>)|\n|<and>|<or>|∨"


def bare_list(text: str) -> tuple[str, bool]:
    """Return the values that a list stands by, and whether that surely is all that it says.

    >>> bare_list("1) x = -2 (entfällt)\\n2) x = 3")
    ('x = 3', False)
    """
    lines = text.split("\n")
    if len(lines) > 1 and all(re.fullmatch(r"- [^-=][^=]*", line) for line in lines):
        return text, False  # The dashes may be bullets or minus signs.
    listed = "\n".join(_without_bullets(lines))
    kept = _without_discarded(listed)
    return kept, kept == listed


def is_discarded(value: str) -> bool:
    return bool(re.search(r"\d", value) and pattern(_DISCARDED).search(value))


def _without_bullets(lines: list[str]) -> list[str]:
    """A number before a word stays, since it may belong to it, as in "1. Spalte"."""
    bullets = (rf"[-*] |{place}[.)] (?!{LETTER}{{2}})" for place in range(1, len(lines) + 1))
    found = list(map(re.match, bullets, lines))
    return [each.string[each.end() :] for each in found if each] if len(lines) > 1 and all(found) else lines


def _without_discarded(text: str) -> str:
    """If all values are thrown out, the text stays as it is."""
    if len(re.findall(r"\d+", text)) < 2:
        return text
    values = split_outside(text, _BETWEEN_VALUES)
    kept = [each for each in values if not is_discarded(each)]
    return "; ".join(kept) if 0 < len(kept) < len(values) else text
