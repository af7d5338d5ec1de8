"""Reading which items an answer puts together: as lists of names, or as one label for each item."""

import re
from collections.abc import Mapping, Sequence

from blattwerk.kinds.base.screening import require_commitment, tidied
from blattwerk.reader.errors import Unreadable
from blattwerk.verdicts import Note

Places = list[list[int]]  # each group's items, by their position

MAX_CHARACTERS = 5000

_NOISE = re.compile(
    r"\\(?:left|right|text|mathrm|boxed|quad|[,; ])|[$`\"'„“”]|\b(?:np\.)?array\b|,\s*dtype=\w+"
)
_INNERMOST = re.compile(r"[(\[{]([^()\[\]{}]*)[)\]}]")
_HEADING = re.compile(r"(?:(?:cluster|gruppe|group|klasse|class)\s*)?\w+\s*[:=]", re.IGNORECASE)
_PAIR = re.compile(r"(\w+)\s*(?::|=|->|→)\s*(?:cluster|gruppe|group)?\s*(-?\w+)", re.IGNORECASE)
_THE_REST = re.compile(r"rest\w*|übrigen?|anderen?|others|remaining", re.IGNORECASE)
_MEMBERS = re.compile(r"\s*(?:[,;&+]|\b(?:und|and)\b)\s*")


def folded(name: str) -> str:
    return re.sub(r"[\s_${}\\]", "", name).casefold().translate(str.maketrans("₀₁₂₃₄₅₆₇₈₉", "0123456789"))


def read_groups(text: str, names: Mapping[str, int], count: int) -> Places:
    """`names` gives each of the `count` items' position by its folded names. Raises Unreadable."""
    if len(text) > MAX_CHARACTERS:
        raise Unreadable("over_limit")
    text = re.sub(r"_\{(\w+)\}", r"\1", _NOISE.sub(" ", tidied(text))).replace(r"\{", "{").replace(r"\}", "}")
    text = text.strip().removesuffix(".")
    require_commitment(text)
    for way in (_by_pairs, _by_labels, _by_brackets, _by_separators):
        if found := way(text, names, count):
            return found
    raise Unreadable(Note("kinds", "groups_form"))


def grouped(labels: Sequence[object]) -> Places:
    """The positions that have the same label."""
    return [[at for at, each in enumerate(labels) if each == label] for label in dict.fromkeys(labels)]


def _by_pairs(text: str, names: Mapping[str, int], count: int) -> Places:
    """Read `A: 1, B: 2, C: 1`."""
    pairs = _PAIR.findall(text)
    places = [names.get(folded(name), -1) for name, _ in pairs]
    if re.search(r"\w", _PAIR.sub("", text)) or sorted(places) != list(range(count)):
        return []
    return grouped([label.casefold() for _, (_, label) in sorted(zip(places, pairs, strict=True))])


def _by_labels(text: str, names: Mapping[str, int], count: int) -> Places:
    """Read `[0, 1, 0, 1]`, with one label for each item."""
    found = re.fullmatch(r"(?:[^\W\d][\w ]*[:=])?[\s(\[]*([^(){}\[\]|/:=]*?)[\s)\]]*", text)
    if not found or (";" in found[1] and re.search(r"\w(?:,| +\w)", found[1])):
        return []
    labels = re.split(r"[\s,;]+", re.sub(r"(?<=\d)\.0*(?!\d)", "", found[1]))
    labels = list(labels[0]) if len(labels) == 1 and labels[0].isdigit() else labels
    are_numbers = all(re.fullmatch(r"-?\d+", label) for label in labels)
    are_labels = are_numbers or not any(folded(label) in names for label in labels)
    return grouped(labels) if are_labels and len(labels) == count else []


def _by_brackets(text: str, names: Mapping[str, int], count: int) -> Places:
    """Read `{A, C}, {B, D}`, with any headings and words between the groups, or `{A, C} und der Rest`."""
    groups = [_members(inside, names) for inside in _INNERMOST.findall(text) if inside.strip()]
    outside = re.findall(r"\w+", _HEADING.sub(" ", _INNERMOST.sub(" ", text)))
    if not groups or not all(groups) or any(folded(word) in names for word in outside):
        return []
    rest = [at for at in range(count) if not any(at in group for group in groups)]
    return [*groups, rest] if rest and any(map(_THE_REST.fullmatch, outside)) else groups


def _by_separators(text: str, names: Mapping[str, int], count: int) -> Places:
    """Read `A, C | B, D`, `AC, BD` or `Cluster 1: A, C  Cluster 2: B, D`."""
    text = _HEADING.sub(";", text)
    for separator in (r"[;|/\n]", ",", r"\b(?:und|and)\b", r"\s"):
        pieces = [piece for piece in re.split(separator, text) if piece.strip(" ,")]
        groups = [_members(piece, names) for piece in pieces]
        if len(groups) > 1 and all(groups):
            return groups if separator != "," or any(len(group) > 1 for group in groups) else []
    return []


def _members(text: str, names: Mapping[str, int]) -> list[int]:
    """The items that a text lists, or nothing if it holds anything else."""
    found = []
    for piece in filter(None, _MEMBERS.split(text.strip())):
        for words in ([piece], piece.split(), re.findall(r"[^\W\d]\d+", piece), list(piece)):
            is_whole = folded("".join(words)) == folded(piece)
            if is_whole and all(folded(word) in names for word in words):
                found += [names[folded(word)] for word in words]
                break
        else:
            return []
    return found
