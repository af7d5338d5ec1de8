"""Dropping the remark behind an answer that has several members, such as a vector or a set."""

import re

from blattwerk.maths.brackets import masked
from blattwerk.maths.typed import phrases

_MAX_CHARACTERS = 2000
_OPENING = re.compile(
    rf"(?<=[^\s=<>≤≥+*/^-]),?\s+(?:{phrases.REASON.pattern}|#)\s+(?=[^\s=<>≤≥+*/^])", re.IGNORECASE
)
_ARROW_TO_WORDS = re.compile(r"(?<=[0-9)\]}ᵀT])\s*(?:[-=]>|[→⇒])\s*[^\W\d_]{4,}(?: [^\W\d_]+)*[.!]?$")
# In "x = 6, weil 6² = 36, und x = -7" the answer goes on after the reason.
_GOES_ON = re.compile(r"[,;.]\s+\S|\n|\b(?:oder|or|auch|sowie|aber|too|but)\b|\b(?:und|and) \S+ ?=")


def without_reason(text: str) -> str:
    """Drop a closing "weil …" or "# …", unless it doubts the answer or may hold more of it."""
    if len(text) > _MAX_CHARACTERS:
        return text
    outside = masked(text := text.rstrip())
    if not (opening := _OPENING.search(outside)):
        return text
    reason = outside[opening.end() :]
    return text if _GOES_ON.search(reason) or phrases.DOUBT.search(reason) else text[: opening.start()]


def without_remark(text: str) -> str:
    """Drop a reason, and an arrow that leads from a grid to mere words, as in "(1, 2) → Minimum"."""
    text = without_reason(text)
    arrow = _ARROW_TO_WORDS.search(text[-200:])
    is_remark = arrow and not (phrases.DOUBT.search(arrow[0]) or phrases.ALTERNATIVE.search(arrow[0]))
    return text.removesuffix(arrow[0]) if arrow and is_remark else text
