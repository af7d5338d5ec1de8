"""Reading which items an answer puts together: as lists of names, or as one label for each item."""

import re
from collections.abc import Iterator, Mapping, Sequence

from blattwerk.reader.errors import Unreadable
from blattwerk.reader.language import pattern
from blattwerk.reader.lexer import sentence_tokens
from blattwerk.reader.normalise import folded
from blattwerk.reader.parser import parse_layout
from blattwerk.reader.tree import Bracketed, Layout, Term
from blattwerk.verdicts import Note

Places = list[list[int]]  # each group's items, by their position


_HEADING = r"(?:<group>\s*)?\w+\s*[:=]"
_PAIR = r"(\w+)\s*[:=→]\s*(?:<group>\s*)?(-?\w+)"


def read_groups(text: str, names: Mapping[str, int], count: int) -> Places:
    """`names` gives each of the `count` items' position by its folded names. Raises Unreadable."""
    text = re.sub(r"(?<!\w)'|'(?!\w)", " ", text).strip()
    if pattern("<negation>|<alternative>|<without>|<changes_next>|<changes_last>|<compares>|[∨≠∖?]").search(
        " ".join(word for word in text.split() if folded(word.strip(",;(){}[]")) not in names)
    ):
        raise Unreadable(Note("kinds", "words"))
    for way in (_by_pairs, _by_labels, _by_brackets, _by_separators):
        if found := way(text, names, count):
            return found
    raise Unreadable(Note("kinds", "groups_form"))


def grouped(labels: Sequence[object]) -> Places:
    """The positions that have the same label."""
    return [[at for at, each in enumerate(labels) if each == label] for label in dict.fromkeys(labels)]


def _by_pairs(text: str, names: Mapping[str, int], count: int) -> Places:
    """Read `A: 1, B: 2, C: 1`."""
    pairs = pattern(_PAIR).findall(text)
    places = [names.get(folded(name), -1) for name, _ in pairs]
    if re.search(r"\w", pattern(_PAIR).sub("", text)) or sorted(places) != list(range(count)):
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
    inside, outside = [], ""
    for part in _innermost(parse_layout(text, frozenset())):
        inside += [part.content.text] if isinstance(part, Bracketed) else []
        outside += part if isinstance(part, str) else " "
    groups = [_members(each, names) for each in inside if each]
    words = sentence_tokens(pattern(_HEADING).sub(" ", outside))
    if not groups or not all(groups) or any(folded(word) in names for word in words):
        return []
    rest = [at for at in range(count) if not any(at in group for group in groups)]
    return [*groups, rest] if rest and pattern("<the_rest>").search(outside) else groups


def _innermost(node: Layout) -> Iterator[str | Bracketed]:
    """The brackets that hold no others, and the text around them."""
    for part in node.parts if isinstance(node, Term) else ():
        is_outer = isinstance(part, Bracketed) and re.search(r"[(\[{]", part.content.text)
        yield from _innermost(part.content) if is_outer and isinstance(part, Bracketed) else [part]


def _by_separators(text: str, names: Mapping[str, int], count: int) -> Places:
    """Read `A, C | B, D`, `AC, BD` or `Cluster 1: A, C  Cluster 2: B, D`."""
    text = pattern(_HEADING).sub(";", text)
    for separator in (r"[;|/\n]", ",", "<and>", r"\s"):
        pieces = [piece for piece in pattern(separator).split(text) if piece.strip(" ,")]
        groups = [_members(piece, names) for piece in pieces]
        if len(groups) > 1 and all(groups):
            return groups if separator != "," or any(len(group) > 1 for group in groups) else []
    return []


def _members(text: str, names: Mapping[str, int]) -> list[int]:
    """The items that a text lists, or nothing if it holds anything else."""
    found = []
    for piece in filter(None, pattern(r"\s*(?:[,;&+]|<and>)\s*").split(text.strip())):
        for words in ([piece], piece.split(), re.findall(r"[^\W\d]\d+", piece), list(piece)):
            is_whole = folded("".join(words)) == folded(piece)
            if is_whole and all(folded(word) in names for word in words):
                found += [names[folded(word)] for word in words]
                break
        else:
            return []
    return found
