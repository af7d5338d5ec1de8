"""Grids that are written as a phrase: named rows, labelled entries, or the two limits of a range."""

import re
from collections.abc import Sequence
from itertools import pairwise

_MAX_PHRASE = 1000  # characters
_NAME = r"[^\W\d]\w{0,20}"
_ROW = re.compile(
    r"\s*(?:\\?(?P<name>[^\W\d][\w{}']{0,20})\s*[=:≈]\s*)?(?P<row>[(\[][^()\[\]]*[)\]])\s*(?:[,;.]|und|and)?"
)
_NUMERAL = r"[-+−]?\d+(?:[.,]\d+)?"
_LEAD = re.compile(rf"\s*(?:\\?{_NAME}\s*(?:[=:≈∈]|\\in\b|in\b))?\s*")
_AROUND = re.compile(r"±|\+/?-|\\pm(?![a-z])")
_BELOW = r"\s*(?:<=?|≤|\\leq?\b)\s*"
_RANGES = [
    re.compile(pattern)
    for pattern in (
        rf"({_NUMERAL}){_BELOW}\\?{_NAME}{_BELOW}({_NUMERAL})",
        rf"(?:von |from )?({_NUMERAL}) (?:bis|to|-|–) ({_NUMERAL})",
        rf"(?:zwischen|between) ({_NUMERAL}) (?:und|and) ({_NUMERAL})",
        rf"[\[\]]\s*({_NUMERAL})\s*(?:;|, )\s*({_NUMERAL})\s*[\[\]]",
    )
]


def named_rows(text: str) -> str | None:
    """Turn `μ2 = (8; 5) und μ1 = (2; 1)` into rows in brackets, in the order of the names' numbers."""
    rows, at, text = [], 0, text.strip()
    while len(text) <= _MAX_PHRASE and (found := _ROW.match(text, at)):
        rows.append((found["name"] or "", found["row"]))
        at = found.end()
    if at < len(text) or len(rows) < 2 or not (all(name for name, _ in rows) or re.search("und|and", text)):
        return None
    if len({re.sub(r"[\d₀-₉]", "", name) for name, _ in rows}) == 1:
        rows.sort(key=lambda row: (len(row[0]), row[0]))
    return f"[{', '.join(row for _, row in rows)}]"


def labelled(text: str, labels: Sequence[str]) -> tuple[str, ...] | None:
    """The entries of `Ham: 0,1; Spam: 0,7` in the order of the labels, if it names each of them once."""
    if len(text) > _MAX_PHRASE or not labels or not all(labels):
        return None
    found = [list(re.finditer(rf"(?i)(?<![\w.,]){re.escape(label)}\s*[=:≈]", text)) for label in labels]
    if any(len(each) != 1 for each in found):
        return None
    ends = dict(pairwise([*sorted(each[0].start() for each in found), len(text)]))
    if len(ends) < len(labels) or text[: min(ends)].strip():
        return None
    entries = (text[each[0].end() : ends[each[0].start()]].strip() for each in found)
    return tuple(re.sub(r"(?:[,;]| und| and)$", "", entry).strip() for entry in entries)


def around(text: str) -> tuple[str, str] | None:
    """The middle and the radius of `503 ± 4,56`."""
    middle, *rest = _AROUND.split(_without_lead(text))
    return (middle.strip(), rest[0].strip()) if len(rest) == 1 else None


def limits(text: str) -> tuple[str, str] | None:
    """The two numerals of `1 ≤ μ ≤ 2`, `von 1 bis 2` or `μ ∈ ]1; 2[`."""
    text = _without_lead(text) if len(text) <= _MAX_PHRASE else ""
    return next(((found[1], found[2]) for each in _RANGES if (found := each.fullmatch(text))), None)


def _without_lead(text: str) -> str:
    return _LEAD.sub("", text, count=1).strip()
