"""Reading a typed grid with what stands around it: labels, words, factors, sums and chains.

Arithmetic on grids is written into the entries' texts, so the parser of single answers does all of it.
"""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from functools import reduce
from unicodedata import normalize

from blattwerk.kinds.base.grid.layout import Layout, Shape, is_list, layouts
from blattwerk.kinds.base.grid.notation import plain, with_named_matrices
from blattwerk.kinds.base.screening import require_commitment, tidied
from blattwerk.reader import phrases
from blattwerk.reader.brackets import bracketed, masked, split
from blattwerk.reader.errors import Unreadable
from blattwerk.reader.names import FUNCTIONS
from blattwerk.reader.shapes.remarks import without_remark
from blattwerk.verdicts import Note

MAX_ENTRIES = 200
MAX_CHARACTERS = 10_000
MAX_GRIDS = 8  # in one sum, product or chain

_RELATION = re.compile(r":?[=≈]+|→|:(?=\s*[(\[])|(?<=[^\W\d]{2}):|\b(?:ca\.|etwa|ungefähr|approx\.?|about)\s")
_LABELLED = re.compile(r"([^\W\d][^=≈]{0,20}?)\s*[=≈]")
_NEXT_LABEL = re.compile(r"(?:[,;\n]|\s(?:und|and)\s)\s*(?=[^\W\d][^=≈,;\s]{0,20}\s*[=≈])")
_NAMED_NUMERAL = re.compile(r"[^\W\d]\w* ?= ?-?[0-9][0-9.,/]*(?<=[0-9])")
_NAMED_ROW = re.compile(rf"{_NAMED_NUMERAL.pattern}(?: {_NAMED_NUMERAL.pattern})+")  # x=1 y=2
_CALL = re.compile(r"[^\W\d][\w ']*(?<! )\([^()]*\)")  # the label grad f(1, 1)
_FUNCTION_AHEAD = re.compile(rf"(?:(?<![A-Za-z])(?:{'|'.join(FUNCTIONS)})|\^|_|\*\*)\s*$")
_WORD = re.compile(r"\s*([^\W\d][\w'\u0300-\u036f\u20d7]*(?:-[^\W\d]+)*)(?:[,.]?\s++(?![*/])|$)")
# Words that make the grid beside them the argument of an operation.
_APPLIED = re.compile(r"(?i)\b(?:von|aus|of|zu|det|inv|inverse?|spur|tr|trace|norm|diag|rang|rank)$")
_APPLIED_BEHIND = re.compile(r"(?i)(?:invers|invertiert|inverse|inverted|normiert|normali[sz]ed)\b")
# Schools write a point as P(3/-4). With a comma, as in (1/2,3), only a spaced slash can mean that.
_SLASHED_POINT = re.compile(r"[^()/]*\((?:[-\d. ]+(?:/[-\d. ]+)+|-?[\d,.]+(?: / -?[\d,.]+)+)\)")
_CLOSING_WORDS = re.compile(r",?\s+(?:[^\W\d_]{2,}[,.]?(?:\s+[^\W\d_]+[,.]?)*|\((?:gerundet|rounded)\))$")


def too_large() -> Unreadable:
    return Unreadable(Note("kinds", "too_many_entries", fields={"limit": str(MAX_ENTRIES)}))


class _NoGridError(Exception):
    """The text is no grid, and no sum or product of grids."""


@dataclass(frozen=True)
class Parser:
    shape: Shape
    is_entry: Callable[[str], bool]  # whether a text is readable as one number or formula
    names: Collection[str] = ()  # of the part's symbols

    def parse(self, text: str) -> list[Layout]:
        """The plain reading of an answer, then any rivals to it. Raises Unreadable."""
        if len(text) > MAX_CHARACTERS or len(re.findall(r"[,;&|]|\\\\", text)) > 4 * MAX_ENTRIES:
            raise too_large()
        text = _without_reason(plain(without_remark(tidied(text))))
        if self.shape[0] == self.shape[1] > 1 and not re.search(r"[,;\n]", masked(text)):
            text = with_named_matrices(text, self.shape[0], self.names)
        require_commitment(re.sub(r"(?:^|(?<=[,;\s]))\?(?=\s*[,;])|(?<=[,;])\s*\?", "", masked(text)))
        found = self._named_entries(text) or self._chain(split(text, _RELATION))
        if sum(map(len, found[0].rows)) > MAX_ENTRIES:
            raise too_large()
        return found

    def _named_entries(self, text: str) -> list[Layout]:
        """Read `x = 1, y = 2`. Names that are not in order leave open which entry is which."""
        entries = _NAMED_NUMERAL.findall(text) if _NAMED_ROW.fullmatch(text) else split(text, _NEXT_LABEL)
        names = [found[1] for entry in entries if (found := _LABELLED.match(entry))]
        if len(entries) < 2 or len(names) != len(entries):
            return []
        if len(set(names)) < len(names):
            raise Unreadable("hedge")
        named = [(name, entry[len(name) :].strip(" =")) for name, entry in zip(names, entries, strict=True)]
        if 1 not in self.shape and (by_index := _by_index(named, self.shape)):
            return [by_index]
        orders = dict.fromkeys(tuple(entry for _, entry in each) for each in (named, sorted(named)))
        return [Layout((order,), is_flat=True) for order in orders]

    def _chain(self, members: list[str]) -> list[Layout]:
        """Read the last member. Earlier ones of its shape must agree with it, and the others are labels."""
        if len(members) > MAX_GRIDS:
            raise Unreadable("over_limit")
        found = self._member(members[-1])
        for member in filter(None, reversed(members[:-1])):
            if re.search(r"[)\]]\s*[,;]", masked(member)):
                raise Unreadable("hedge")
            if earlier := self._working(member, found[0]):
                found = [_combined(earlier, found[0], "{} = {}")]
            elif re.fullmatch(r"(?:-|[\d.,/]+\s*\*?)\s*[^\W\d][\w^{}-]*", member):
                raise Unreadable(Note("kinds", "words"))  # 2w = (4, 6) does not state w.
        return found

    def _working(self, member: str, result: Layout) -> Layout | None:
        if _CALL.fullmatch(member):
            return None
        try:
            layout = _like(self._expression(member)[0], result)
        except _NoGridError:
            return None
        entries = [entry for row in layout.rows for entry in row]
        is_label = all(re.fullmatch(r"[^\W\d]\w*", entry) for entry in entries)
        return None if is_label or not all(map(self.is_entry, entries)) else layout

    def _member(self, text: str) -> list[Layout]:
        if (closing := _CLOSING_WORDS.search(text[-200:])) and not self.is_entry(closing[0].strip(", ")):
            words = closing[0].strip(", ")
            if phrases.CHANGES_LAST.match(words) or _APPLIED_BEHIND.match(words):
                raise Unreadable(Note("kinds", "words"))
            text = text.removesuffix(closing[0])
        if re.fullmatch(r"\{[^{}()\[\]]*[,;][^{}()\[\]]*\}", text):
            raise Unreadable(Note("kinds", "unordered"))
        if 1 in self.shape and text.count("/") + 1 == max(self.shape) and _SLASHED_POINT.fullmatch(text):
            text = text.replace("/", "|")
        try:
            return self._expression(text)
        except _NoGridError:
            found = layouts(self._without_words(text), self.shape)
        if not found[0].fits(self.shape) and self._holds_a_grid_among_words(text):
            raise Unreadable(Note("kinds", "words"))
        return found

    def _holds_a_grid_among_words(self, text: str) -> bool:
        grids = (layouts(text[start:end], self.shape)[0] for start, end in _list_spans(text)[:MAX_GRIDS])
        return bool(re.search(r"[^\W\d_]{3}", text)) and any(grid.fits(self.shape) for grid in grids)

    def _without_words(self, text: str) -> str:
        """Drop the words in front of an answer, and a name such as the P of P(1|2)."""
        last = ""
        while (word := _WORD.match(text)) and word[1] not in FUNCTIONS and not self.is_entry(word[1]):
            text, last = text[word.end() :], word[1]
        if _APPLIED.search(last) or phrases.CHANGES_NEXT.search(last):
            raise Unreadable(Note("kinds", "words"))
        return text.strip()

    def _expression(self, text: str) -> list[Layout]:
        """Read one grid, or a sum of products of grids and factors."""
        spans = _list_spans(text)
        if not 0 < len(spans) <= MAX_GRIDS:
            raise _NoGridError
        ends = [0, *(edge for span in spans for edge in span), len(text)]
        between = [text[start:end] for start, end in zip(ends[::2], ends[1::2], strict=True)]
        between[0] = self._without_words(between[0])
        grids = [layouts(text[start:end], self.shape) for start, end in spans]
        if len(grids) == 1:
            return [self._sum([layout], between) for layout in grids[0]]
        if any(sum(map(len, each[0].rows)) > MAX_ENTRIES for each in grids):
            raise too_large()
        return [self._sum([each[0] for each in grids], between)]

    def _sum(self, grids: list[Layout], between: list[str]) -> Layout:
        terms: list[Layout] = []
        before = between[0]
        for grid, after in zip(grids, between[1:], strict=True):
            behind = re.match(r"\s*(ᵀ?)\s*(?:([*/:])\s*([^-+]*[^-+*\s]))?", after)
            assert behind is not None
            grid = grid.transposed() if behind[1] else grid
            grid = self._scaled(grid, before.strip(), behind[2] or "*", behind[3] or "")
            if terms and before.strip()[:1] not in ("+", "-"):
                grid = _product(terms.pop(), grid)
            terms.append(grid)
            before = after[behind.end() :]
        if before.strip():
            raise _NoGridError
        return reduce(lambda total, term: _combined(total, _like(term, total), "({}) + ({})"), terms)

    def _scaled(self, grid: Layout, before: str, operator: str, behind: str) -> Layout:
        factor = before.lstrip("+").strip("*@ \n")
        factor = "-1" if factor == "-" else factor
        if not factor and not behind:
            return grid
        if not all(self.is_entry(each) and not _is_sum(each) for each in (factor, behind) if each):
            raise _NoGridError
        start, end = f"({factor})*" if factor else "", f" {operator} {behind}" if behind else ""
        return _bounded(replace(grid, rows=tuple(tuple(f"{start}({e}){end}" for e in r) for r in grid.rows)))


def _list_spans(text: str) -> list[tuple[int, int]]:
    """Where the brackets stand that hold entries, and no function's arguments."""
    return [
        (start, end)
        for start, end in bracketed(text)
        if is_list(text[start:end]) and not _FUNCTION_AHEAD.search(text[max(0, start - 12) : start])
    ]


def _by_index(named: list[tuple[str, str]], shape: Shape) -> Layout | None:
    """Arrange `a11 = 1, a12 = 2, …` by the two digits in the names, if they give each place once."""
    entries = {"".join(re.findall(r"\d", normalize("NFKC", name))): entry for name, entry in named}
    places = [[f"{i + 1}{j + 1}" for j in range(shape[1])] for i in range(shape[0])]
    if len(entries) != len(named) or entries.keys() != {place for row in places for place in row}:
        return None
    return Layout(tuple(tuple(entries[place] for place in row) for row in places))


def _without_reason(text: str) -> str:
    """After a closing bracket the grid is complete, so that any "because …" can go, however long."""
    reason = phrases.REASON.search(masked(text))
    result = text[: reason.start()].rstrip(", ") if reason else ""
    return result if result.endswith((")", "]", "ᵀ")) else text


def _is_sum(factor: str) -> bool:
    """In 1 + 2 (3, 4), the 1 + 2 is no factor."""
    return bool(re.search(r"[^eE^*/\s]\s*[-+]", masked(factor)))


def _like(layout: Layout, other: Layout) -> Layout:
    """The layout in the other's shape, which may turn a row into a column."""
    if layout.shape and layout.shape == other.shape:
        return layout
    if layout.shape and other.shape and layout.fits(other.shape):
        return Layout(tuple(zip(*layout.rows, strict=True)), layout.is_flat)
    raise _NoGridError


def _combined(left: Layout, right: Layout, form: str) -> Layout:
    rows = tuple(tuple(map(form.format, a, b)) for a, b in zip(left.rows, right.rows, strict=True))
    return _bounded(replace(right, rows=rows))


def _product(left: Layout, right: Layout) -> Layout:
    if right.is_flat:
        right = Layout(tuple((entry,) for row in right.rows for entry in row))
    if left.is_flat or not left.shape or not right.shape or left.shape[1] != right.shape[0]:
        raise _NoGridError
    if _length(left) * right.shape[1] + _length(right) * left.shape[0] > MAX_CHARACTERS:
        raise too_large()
    columns = right.transposed().rows
    return Layout(
        tuple(tuple(" + ".join(map("({})*({})".format, row, each)) for each in columns) for row in left.rows)
    )


def _length(layout: Layout) -> int:
    return sum(len(entry) + 3 for row in layout.rows for entry in row)


def _bounded(layout: Layout) -> Layout:
    if _length(layout) > 2 * MAX_CHARACTERS:
        raise too_large()
    return layout
