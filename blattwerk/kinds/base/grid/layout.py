"""Splitting a typed grid into rows of entries. Where separators are ambiguous, the expected shape decides."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations, islice, pairwise, product

from blattwerk.reader.brackets import bracketed, is_enclosed, masked, split

Shape = tuple[int, int]  # rows, columns
Rows = tuple[tuple[str, ...], ...]

MAX_RIVALS = 8
_MAX_OPEN_COMMAS = 10  # that are tried both as decimal mark and as separator
_NEWLINE = re.compile(r"\n|\\\\")
_SEMICOLON = re.compile(r"[;&]")
_SLASH = re.compile(" / ")  # between rows, as in 1 2 / 3 4
_BAR = re.compile(r"\|")
_COMMA = re.compile(",")
_CLEAR_COMMA = re.compile(r"(?<!\d),|,(?!\d)|,? (?:und|and) ")  # not between digits, so no decimal comma
_GAP = re.compile(r"(?<=[\w)\]}.%!?])\s+(?=[-+]?(?:[\w(\\√?]|\.[\d.]))")
_NUMERAL = re.compile(r"[-+]?\d+(?:[.,]\d*)?")
_NO_ENTRY = re.compile(r"[.,]\d+,\d|,\d+\.\d|^[-+]?0\d")


@dataclass(frozen=True)
class Layout:
    """The entries' texts. A flat layout is a plain list, which may be a row as well as a column."""

    rows: Rows
    is_flat: bool = False

    @property
    def shape(self) -> Shape | None:
        """None if the rows differ in length."""
        widths = set(map(len, self.rows))
        return (len(self.rows), widths.pop()) if len(widths) == 1 else None

    def transposed(self) -> "Layout":
        return self if self.is_flat or not self.shape else Layout(tuple(zip(*self.rows, strict=True)))

    def fits(self, shape: Shape) -> bool:
        is_line = 1 in shape and self.shape == shape[::-1]
        return self.shape == shape or is_line


def layouts(text: str, shape: Shape) -> list[Layout]:
    """The plain reading of a grid, then any others that its commas allow and that have this shape."""
    body = _peeled(text)
    if (lines := _bracketed_rows(body)) is not None:
        return _of_lines(lines, shape)
    found = [_of_lines(lines, shape, is_bare=True) for lines in _bare_lines(body)]
    return next((each for each in found if each[0].fits(shape)), found[0])


def is_list(text: str) -> bool:
    """Whether text in one pair of brackets holds entries, rather than grouping a formula's terms."""
    body = text[1:-1].strip()
    if text[0] == "[" or (text[0] == "(" and re.search(r"[,;|&\n]", masked(body))):
        return True
    return _bracketed_rows(body) is not None or (text[0] == "(" and len(split(body, _GAP)) > 1)


def _peeled(text: str) -> str:
    """Take off the outer brackets, and any that merely double them, as in array([[1, 2], [3, 4]])."""
    if not is_enclosed(text) or not is_list(text):
        return text
    body = text[1:-1].strip()
    if is_enclosed(body) and (text[0] != body[0] or _bracketed_rows(body[1:-1].strip()) is not None):
        return _peeled(body)
    return body


def _bracketed_rows(body: str) -> list[str] | None:
    """The insides of the rows, if the body is nothing but rows in brackets."""
    if body[:1] not in ("(", "[", "{") or re.search(r"[^\s,;|_()\[\]{}]", masked(body)):
        return None
    rows = [body[start:end] for start, end in bracketed(body)]
    are_lists = all(is_list(row) or (row[0] == "{" and "," in row) for row in rows)
    return [row[1:-1].strip() for row in rows] if are_lists else None


def _bare_lines(body: str) -> Iterator[list[str]]:
    """Each way to cut text into lines that have no brackets of their own."""
    for separator in (_NEWLINE, _SEMICOLON, _BAR):
        lines = split(body, separator)
        if separator is _NEWLINE:
            lines = [line.strip("|, ") for line in lines if not re.fullmatch(r"[-|:\s]*", line)]
        elif separator is _SEMICOLON and not lines[-1]:
            lines.pop()
        if len(lines) > 1 and (all(lines) or separator is _SEMICOLON):
            yield lines
    if "\n" in body or ";" not in masked(body).rstrip("; "):
        yield [" ".join(body.split())]
    if len(lines := split(body, _SLASH)) > 1 and all(" " in line for line in lines):
        yield lines


def _of_lines(lines: list[str], shape: Shape, is_bare: bool = False) -> list[Layout]:
    if 1 in shape:
        wanted = max(shape) if len(lines) == 1 else 1
    else:
        wanted = shape[1] if len(lines) == shape[0] else shape[0] if len(lines) == shape[1] else 0
    options = [_entries(line, wanted) for line in lines]
    rows = tuple(each[0] for each in options)
    is_flat = is_bare and (len(rows) == 1 or all(len(row) == 1 for row in rows))
    rivals = islice(product(*(each[1:] or each for each in options)), MAX_RIVALS)
    return [Layout(each, is_flat) for each in dict.fromkeys((rows, *rivals))]


def _entries(line: str, wanted: int) -> list[tuple[str, ...]]:
    """A row's entries, followed by the other ways to get `wanted` entries if no one way is clear."""
    if len(pieces := split(line, _SEMICOLON)) > 1:
        return [tuple(pieces if pieces[-1] else pieces[:-1])]
    line = line.removesuffix(",")
    ways = [way for way in _ways(line, wanted) if not any(map(_NO_ENTRY.search, way))] or [(line,)]
    if fitting := [way for way in ways if len(way) == wanted]:
        return fitting[:1]
    others = [] if re.search(r",\s", line) else list(_with_decimal_commas(line, wanted))
    return others if len(others) == 1 else [ways[0], *others]


def _ways(line: str, wanted: int) -> Iterator[tuple[str, ...]]:
    """The usual ways to split a row, the likeliest first."""
    bars, clear, commas, gaps = (tuple(split(line, each)) for each in (_BAR, _CLEAR_COMMA, _COMMA, _GAP))
    if len(bars) > 1 and all(bars):
        yield bars
    if len(clear) > 1:
        yield from (clear, commas) if re.search(r",\s| (?:und|and) ", line) else (commas, clear)
        return
    if len(gaps) > 1 and (wanted != 1 or all(map(_NUMERAL.fullmatch, gaps))):
        yield gaps
        if len(commas) == 1:
            return
    yield from (commas, (line,))


def _with_decimal_commas(line: str, wanted: int) -> Iterator[tuple[str, ...]]:
    """Each way to get `wanted` entries by taking some commas between digits as decimal marks."""
    outside = masked(line)
    cuts = {found.start() for found in _COMMA.finditer(outside)}
    unsure = [found.start() for found in re.finditer(r"(?<=\d),(?=\d)", outside)]
    marks = len(cuts) + 1 - wanted
    if wanted < 1 or not 0 < marks <= len(unsure) <= _MAX_OPEN_COMMAS:
        return
    for kept in combinations(unsure, marks):
        ends = [-1, *sorted(cuts.difference(kept)), len(line)]
        way = tuple(line[start + 1 : end].strip() for start, end in pairwise(ends))
        if not any(map(_NO_ENTRY.search, way)):
            yield way
