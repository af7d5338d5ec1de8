"""Dropping the remark behind an answer that has several members, such as a vector or a set."""

import re

from blattwerk.reader import phrases
from blattwerk.reader.brackets import masked

_MAX_CHARACTERS = 2000
_OPENING = re.compile(
    rf"(?<=[^\s=<>≤≥+*/^-]),?\s+(?:{phrases.REASON.pattern}|#)\s+(?=[^\s=<>≤≥+*/^])", re.IGNORECASE
)
_ARROW_TO_WORDS = re.compile(r"(?<=[0-9)\]}ᵀT])\s*(?:[-=]>|[→⇒])\s*[^\W\d_]{4,}(?: [^\W\d_]+)*[.!]?$")
# In "x = 6, weil 6² = 36, und x = -7" the answer goes on after the reason.
_GOES_ON = re.compile(
    r"[,;.]\s+\S|\n|\b(?:oder|or|auch|ebenfalls|ebenso|sowie|aber|too|as well|but)\b|\b(?:und|and) \S+ ?="
)
# So does a bare list in "6, weil 6² = 36 und -6", but not in "2, weil Teiler von 12 und 18".
_ONE_MORE = re.compile(r"(?:[^\W\d]{2}|= ?[-0-9]+) (?:und|and) [-−]?[0-9][0-9.,/]*$")


def without_reason(text: str) -> str:
    """Drop a closing "weil …" or "# …", unless it doubts the answer or may hold more of it."""
    if len(text) > _MAX_CHARACTERS:
        return text
    outside = masked(text := text.rstrip())
    if not (opening := _OPENING.search(outside)):
        return text
    answer, reason = text[: opening.start()], outside[opening.end() :]
    goes_on = _GOES_ON.search(reason) or (_ONE_MORE.search(reason) and answer[-1].isdigit())
    return text if goes_on or phrases.DOUBT.search(reason) else answer


def without_remark(text: str) -> str:
    """Drop a reason, and an arrow that leads from a grid to mere words, as in "(1, 2) → Minimum"."""
    text = without_reason(text)
    arrow = _ARROW_TO_WORDS.search(text[-200:])
    is_remark = arrow and not (phrases.DOUBT.search(arrow[0]) or phrases.ALTERNATIVE.search(arrow[0]))
    return text.removesuffix(arrow[0]) if arrow and is_remark else text
