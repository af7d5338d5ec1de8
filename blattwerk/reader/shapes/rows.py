"""From a list in brackets to rows of entries. Where separators are ambiguous, the expected shape decides."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

from blattwerk.reader.errors import Unreadable
from blattwerk.reader.lexer import decimal_commas, some_decimal_commas
from blattwerk.reader.parser import parse_layout
from blattwerk.reader.tree import Bracketed, Layout, Term, enclosed, joined_by, members, only_brackets

Shape = tuple[int, int]  # rows, columns
Rows = tuple[tuple[str, ...], ...]
IsEntry = Callable[[str], bool]  # whether a text is one number, one formula or a placeholder

MAX_ENTRIES = 200
MAX_RIVALS = 8
LISTS = ("LINE", "SEMICOLON", "BAR", "COMMA", "AND", "GAP")
GRID_JOINTS = frozenset(["LINE", "SEMICOLON", "COMMA", "AND", "RELATION"])
# Schools write a point as P(3/-4). With a comma, as in (1/2,3), only a spaced slash can mean that.
_SLASHED = re.compile(r"\((?:[-\d. ]+(?:/[-\d. ]+)+|-?[\d,.]+(?: / -?[\d,.]+)+)\)|[-\d., ]+(?: / [-\d., ]+)+")


@dataclass(frozen=True)
class Arrangement:
    """The entries' texts. A flat one is a plain list, which may be a row as well as a column."""

    rows: Rows
    is_flat: bool = False
    names: tuple[str, ...] = ()  # of the entries of a flat list, if each has one
    is_unsure: bool = False  # Its commas allow more readings than were tried.

    @property
    def shape(self) -> Shape | None:
        """None if the rows differ in length."""
        widths = set(map(len, self.rows))
        return (len(self.rows), widths.pop()) if len(widths) == 1 else None

    @property
    def entries(self) -> list[str]:
        return [text for row in self.rows for text in row]

    def transposed(self) -> "Arrangement":
        return self if self.is_flat or not self.shape else Arrangement(tuple(zip(*self.rows, strict=True)))

    def fits(self, shape: Shape) -> bool:
        return self.shape == shape or (1 in shape and self.shape == shape[::-1])


Orient = Callable[[Arrangement], Arrangement]  # may take off a table's labels


def arrangements(
    text: str, shape: Shape, is_entry: IsEntry, orient: Orient = lambda found: found
) -> list[Arrangement]:
    """Arrange a list's entries into rows. Raises Unreadable.

    Returns the one arrangement that has the shape. If several have, the plain reading comes first and they
    follow.
    """

    def is_readable(found: Arrangement) -> bool:
        entries = found.entries
        return len(entries) <= MAX_ENTRIES and all(
            is_entry(e) and not re.match(r"[-+]?0\d", e) for e in entries
        )

    def arranged(spelling: str, joints: frozenset[str], commas: frozenset[int]) -> Arrangement:
        return orient(_arranged(parse_layout(spelling, joints, commas), shape))

    ways, tried = list(_ways(text)), list[Arrangement]()
    for way in ways:
        found = [arranged(*way, commas) for commas in decimal_commas(text)]
        tried += reversed(found)
        if not found[0].fits(shape) and "," in text:
            surplus = len(arranged(*way, frozenset()).entries) - shape[0] * shape[1]
            found += [arranged(*way, commas) for commas in some_decimal_commas(text, surplus) or ()]
        fitting = [each for each in dict.fromkeys(found) if each.fits(shape) and is_readable(each)]
        if len(fitting) > 1 and not (
            found[0] in fitting and len(fitting) == 2 and re.search(r"[;|]|,\s", text)
        ):
            return [
                replace(arranged(*way, frozenset()), is_unsure=len(fitting) > MAX_RIVALS),
                *fitting[:MAX_RIVALS],
            ]
        if fitting:
            return fitting[:1]
    # Nothing has the shape. Prefer an arrangement with an unreadable entry, whose error is more useful.
    best = min(
        reversed(tried),
        key=lambda each: (not each.fits(shape), not is_readable(each), len(each.entries) == 1),
    )
    return [replace(best, is_unsure=best.is_unsure or some_decimal_commas(text, 1) is None)]


def loose_arrangements(text: str, plain: Arrangement, shape: Shape) -> Iterator[Arrangement]:
    """Yield what else a list may mean, if it has unusual separators or gives a matrix in one row.

    >>> [each.entries for each in loose_arrangements("(1,5/2)", Arrangement((("1", "5/2"),), True), (2, 1))]
    [['1,5', '2']]
    """
    if "[" in text or (plain.fits(shape) and re.search(r"[;|\n]|,\s", text)):
        return
    inner = re.sub(r"^\w*\s*\((.*)\)$", r"\1", text).replace("- ", "-")
    slashed = re.split(r"[/:]| [Il] ", inner)
    lists = [plain.entries, re.findall(r"[^\s;|]+", re.sub(r", | / ", " ", inner)), slashed]
    # Some slashes may be those of fractions, as in (3/2/2) and (3/5/4/5).
    lists += [[*slashed[:at], f"{a}/{b}", *slashed[at + 2 :]] for at, (a, b) in enumerate(pairwise(slashed))]
    lists.append(list(map("{}/{}".format, slashed[::2], slashed[1::2])) if len(slashed) % 2 == 0 else [])
    for entries in lists:
        if len(entries) == shape[0] * shape[1] and (entries != plain.entries or not plain.fits(shape)):
            rows = (entries[at : at + shape[1]] for at in range(0, len(entries), shape[1]))
            yield Arrangement(tuple(tuple(map(str.strip, row)) for row in rows))


def _ways(text: str) -> Iterator[tuple[str, frozenset[str]]]:
    """The sets of separators to try. A bar, a slash or a space may also stand inside an entry."""
    bars = [{"BAR"}] if "|" in text else [{"SLASH"}] if _SLASHED.fullmatch(text) else []
    extras = [*(each | {"GAP"} for each in bars), {"GAP"}, *bars, set[str]()]
    for spelling in dict.fromkeys((text, text.replace("\n", " "))):  # NumPy wraps a long row.
        yield from (
            (spelling, GRID_JOINTS | each)
            for each in extras
            if " " in text or "\t" in text or "GAP" not in each
        )


def is_list(pair: Bracketed) -> bool:
    """Whether brackets hold entries, rather than grouping a formula's terms."""
    inner = parse_layout(pair.content.text, GRID_JOINTS | {"BAR", "GAP"})
    is_bars = inner.text.startswith("|") and inner.text.endswith("|") and "," not in inner.text
    if pair.brackets == "{}":
        return bool(re.search(r"[,;]", inner.text)) and not re.fullmatch(r"\d+,\d+", inner.text)
    is_split = bool(joined_by(inner, *LISTS)) and not is_bars
    return pair.brackets[0] == "[" or is_split or any(map(is_list, only_brackets(inner)))


def _listed(node: Layout) -> list[Layout]:
    """The members of the outermost list. An empty one is left out, unless it stands between semicolons."""
    while (found := joined_by(node, *LISTS)) and len(filled := [e for e in found.members if e.text]) == 1:
        node = filled[0]
    if not (found := joined_by(node, *LISTS)):
        pairs = only_brackets(node)
        return (
            [Term(pair.source, (pair,)) for pair in pairs]
            if len(pairs) > 1 and all(map(is_list, pairs))
            else [node]
        )
    if found.joint in ("COMMA", "AND"):
        return members(found, "COMMA", "AND")
    if found.joint == "BAR" and not all(each.text for each in found.members):
        return [node]  # The bars are those of |x|.
    last = max(at for at, each in enumerate(found.members) if each.text or not at)
    return [each for each in found.members[: last + 1] if each.text or found.joint == "SEMICOLON"]


def _bracketed_row(node: Layout) -> Bracketed | None:
    """The brackets of a row, which may have a name, as in μ1 = (5; 4)."""
    listed = _listed(node)
    pair = enclosed(_unnamed(listed[0])[1]) if len(listed) == 1 else None
    return pair if pair and is_list(pair) else None


def _unnamed(node: Layout) -> tuple[str, Layout]:
    """The name and the value of `w_0 = 3`. Anything else has no name."""
    relation = joined_by(node, "RELATION")
    if (
        relation
        and len(relation.members) == 2
        and re.fullmatch(r"[^\W\d][^\s]{0,20}", relation.members[0].text)
    ):
        return relation.members[0].text, relation.members[1]
    return "", node


def _arranged(node: Layout, shape: Shape) -> Arrangement:
    pair = enclosed(node)
    while pair and (inner := enclosed(pair.content)) and _doubles(pair, inner):
        pair = inner
    lines = _listed(pair.content if pair and (is_list(pair) or joined_by(pair.content, "BAR")) else node)
    bracketed = [found for line in lines if (found := _bracketed_row(line))]
    names = [_unnamed(line)[0] for line in lines]
    if all(names) and len(set(names)) < len(names):
        raise Unreadable("hedge")
    if lines and len(bracketed) == len(lines):
        rows = [tuple(each.text for each in _listed(row.content)) for row in bracketed]
        if len({re.sub(r"\d", "", name) for name in names}) == 1:
            rows = [row for _, row in sorted(zip(names, rows, strict=True), key=lambda e: (len(e[0]), e[0]))]
        return Arrangement(tuple(rows))
    rows = [tuple(each.text for each in _listed(line)) for line in lines]
    if len(lines) > 1 and all(names):
        return _named(
            [(name, line.text[len(name) :].strip(" =")) for name, line in zip(names, lines, strict=True)],
            shape,
        )
    if all(len(row) == 1 for row in rows):
        return Arrangement((tuple(row[0] for row in rows),), is_flat=True)
    return Arrangement(tuple(rows))


def _doubles(outer: Bracketed, inner: Bracketed) -> bool:
    """Whether the outer brackets add nothing, as those of array([[1, 2], [3, 4]])."""
    has_rows = all(map(_bracketed_row, _listed(inner.content)))
    return is_list(inner) and (outer.brackets != inner.brackets or has_rows)


def _named(entries: list[tuple[str, str]], shape: Shape) -> Arrangement:
    """Read `x = 1, y = 2`, or `a11 = 1, a12 = 2, …` by the two digits in the names."""
    names, texts = zip(*entries, strict=True)
    by_index = {"".join(re.findall(r"\d", name)): text for name, text in entries}
    places = [[f"{i + 1}{j + 1}" for j in range(shape[1])] for i in range(shape[0])]
    if (
        1 not in shape
        and len(by_index) == len(names)
        and by_index.keys() == {p for row in places for p in row}
    ):
        return Arrangement(tuple(tuple(by_index[place] for place in row) for row in places))
    return Arrangement((texts,), is_flat=True, names=names)
