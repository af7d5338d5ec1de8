"""Reading which items an answer puts together: as lists of names, or as one label for each item."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from blattwerk.reader.errors import Unreadable
from blattwerk.reader.language import pattern
from blattwerk.reader.lexer import sentence_tokens
from blattwerk.reader.normalise import folded
from blattwerk.reader.shapes.lists import LIST_JOINTS, named_in, parse_list, sections
from blattwerk.reader.tree import Bracketed, Layout, Term, joined_by, signs_in
from blattwerk.reader.unlisted_words import CHANGES
from blattwerk.verdicts import Note

Places = list[list[int]]  # each group's items, by their position

_JOINTS = LIST_JOINTS | {"BAR", "SLASH", "VERSUS", "PLUS", "DASH", "GAP"}
_GROUP_NAME = r"(?:<group> ?)?(-?\w+)"


def read_groups(text: str, names: Mapping[str, int], count: int) -> Places:
    """`names` gives each of the `count` items' position by its folded names. Raises Unreadable."""
    reader = _GroupReader(names, count)
    others = " ".join(word for word in text.split() if not reader.look_up(word.strip(",;(){}[]'")))
    if pattern(rf"{CHANGES}|[∨≠∖?¬✗✘❌↯\\]").search(others):
        raise Unreadable(Note("kinds", "words"))
    for way in (reader.by_headings, reader.by_labels, reader.by_brackets, reader.by_separators):
        if found := way(text):
            return found
    raise Unreadable(Note("kinds", "groups_form"))


def grouped(labels: Sequence[object]) -> Places:
    """The positions that have the same label."""
    return [[at for at, each in enumerate(labels) if each == label] for label in dict.fromkeys(labels)]


@dataclass(frozen=True)
class _GroupReader:
    """One method for each way to write groups. It returns nothing for a text that is written otherwise."""

    names: Mapping[str, int]
    count: int

    def by_headings(self, text: str) -> Places:
        """Read `A: 1, B: 2, C: 1` or `Cluster 1: A, C  Cluster 2: B, D`."""
        text = re.sub(r"(?<![\w(])(\d\d?)[.)] ", r"\1: ", text).replace("→", ":")
        labels = [
            (at, label[1].casefold())
            for heading, body in sections(text, self.items)
            for at in self.items(heading)
            if (label := pattern(_GROUP_NAME).fullmatch(body))
        ]
        if sorted(at for at, _ in labels) == list(range(self.count)):
            return grouped([label for _, label in sorted(labels)])
        headed = sections(text, pattern(rf"{_GROUP_NAME}|\[\w+\]").fullmatch)
        groups = [self.items(body) for _, body in headed]
        has_item_as_heading = any(self.look_up(heading) and not heading.isdigit() for heading, _ in headed)
        return groups if len(groups) > 1 and all(groups) and not has_item_as_heading else []

    def by_labels(self, text: str) -> Places:
        """Read `[0, 1, 0, 1]`, with one label for each item."""
        text = re.sub(r"^[^\W\d][\w ]*[:=]|(?<=\d)\.0*(?!\d)", "", text)
        layout = parse_list(text, LIST_JOINTS - {"AND"} | {"GAP"})
        labels = named_in(layout, lambda label: [label] if re.fullmatch(r"-?\w+", label) else None) or []
        labels = list(labels[0]) if len(labels) == 1 and labels[0].isdigit() else labels
        are_numbers = all(re.fullmatch(r"-?\d+", label) for label in labels)
        are_labels = are_numbers or not any(folded(label) in self.names for label in labels)
        is_nested = re.search(r"\w.*[(\[]|\{", text) or (";" in text and re.search(r"\w(?:,| +\w)", text))
        return grouped(labels) if are_labels and len(labels) == self.count and not is_nested else []

    def by_brackets(self, text: str) -> Places:
        """Read `{A, C}, {B, D}`, with any headings and words between them, or `{A, C} und der Rest`."""
        parts = list(_innermost(parse_list(text, ())))
        inside = [part.content.text for part in parts if isinstance(part, Bracketed)]
        outside = "".join(part if isinstance(part, str) else " " for part in parts)
        groups = [self.items(each) for each in inside if each]
        words = sentence_tokens(pattern(rf"{_GROUP_NAME}\s*[:=]").sub(" ", outside))
        if not groups or not all(groups) or any(folded(word) in self.names for word in words):
            return []
        rest = [at for at in range(self.count) if not any(at in group for group in groups)]
        return [*groups, rest] if rest and pattern("<the_rest>").search(outside) else groups

    def by_separators(self, text: str) -> Places:
        """Read `A, C | B, D` or `AC, BD`. The loosest joint separates the groups."""
        layout = parse_list(text, _JOINTS)
        if not layout or not (outer := joined_by(layout, *_JOINTS)):
            return []
        groups = [named_in(each, self.look_up) or [] for each in outer.members if each.text]
        # In "A, B, C" and "A, C und B, D", the commas may just as well stand inside the groups.
        alone = [len(group) == 1 for group in groups]
        is_open = all(alone) or (any(alone) and "∧" in signs_in(outer, "COMMA", "AND"))
        return groups if len(groups) > 1 and all(groups) and not (outer.joint == "COMMA" and is_open) else []

    def items(self, text: str) -> list[int]:
        """The items that a text lists, or nothing if it holds anything else."""
        return named_in(parse_list(text, _JOINTS - {"BAR", "SLASH", "VERSUS"}), self.look_up) or []

    def look_up(self, text: str) -> list[int] | None:
        """Read one name, or several that run together, as AC or P1P3."""
        for words in ([text], re.findall(r"[^\W\d]\d+", text), list(text)):
            if folded("".join(words)) == folded(text) and all(folded(word) in self.names for word in words):
                return [self.names[folded(word)] for word in words]
        return None


def _innermost(node: Layout | None) -> Iterator[str | Bracketed]:
    """The brackets that hold no others, and the text around them."""
    for part in node.parts if isinstance(node, Term) else ():
        is_outer = isinstance(part, Bracketed) and re.search(r"[(\[{]", part.content.text)
        yield from _innermost(part.content) if is_outer and isinstance(part, Bracketed) else [part]
