"""What is refused before an answer with several members is taken apart."""

import re

from blattwerk.reader.brackets import depths
from blattwerk.reader.errors import MAX_DEPTH, Unreadable
from blattwerk.verdicts import Note

MAX_WORD = 400  # letters and digits in a row

_HEDGE = re.compile(
    r"[?±∓∨]|\\(?:pm|mp|lor|vee)\b|\b(?:oder|or|bzw|entweder|either|vielleicht|vllt|evtl|eventuell"
    r"|wahrscheinlich|vermutlich|glaube|geraten|maybe|perhaps|probably|guess|think)\b",
    re.IGNORECASE,
)
# Words that would change what the answer beside them says.
_MODIFIER = re.compile(
    r"≠|!=|\\neq?\b|\b(?:nicht|not|kein\w*|no|nie|never|ungleich|falsch|wrong|außer|except|ohne|without"
    r"|minus|plus|mal|times|hoch|durch|geteilt|divided|umgekehrt\w*|reversed?|rückwärts|backwards)\b",
    re.IGNORECASE,
)


def tidied(text: str) -> str:
    """Shorten runs of white space and refuse an endless word. Patterns take quadratic time on both."""
    if any(len(word) > MAX_WORD for word in re.findall(r"\w+", text)):
        raise Unreadable("over_limit")
    return re.sub(r"\s{4,}", lambda run: "\n" if "\n" in run[0] else " ", text)


def require_paired(text: str) -> None:
    """Refuse brackets that do not pair up, or that are nested past the limit."""
    levels = [0, *(depth for _, depth in depths(text))]
    if max(levels) > MAX_DEPTH:
        raise Unreadable("over_limit")
    if min(levels) < 0 or levels[-1]:
        raise Unreadable(Note("kinds", "brackets"))


def require_commitment(words: str) -> None:
    """Refuse the words around an answer if they offer a choice, or change what the answer says."""
    if _HEDGE.search(words):
        raise Unreadable("hedge")
    if _MODIFIER.search(words):
        raise Unreadable(Note("kinds", "words"))
