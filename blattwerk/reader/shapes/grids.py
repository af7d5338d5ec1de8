"""Reading a vector, a matrix or a table with its factors, sums, products and chains.

Arithmetic on grids is written into the entries' texts, so the grammar of single values does all of it.
"""

import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import reduce
from itertools import islice

from blattwerk.reader.errors import MAX_CHARACTERS, MAX_TOKENS, Unreadable, within
from blattwerk.reader.language import pattern
from blattwerk.reader.lexer import decimal_commas, masked
from blattwerk.reader.normalise import rewritten
from blattwerk.reader.parser import parse_layout
from blattwerk.reader.shapes.rows import (
    GRID_JOINTS,
    MAX_ENTRIES,
    Arrangement,
    IsEntry,
    Orient,
    Shape,
    arrangements,
    is_list,
    loose_arrangements,
)
from blattwerk.reader.surrounding_words import Expected
from blattwerk.reader.tree import Bracketed, Joined, Term, joined_by
from blattwerk.reader.vocabulary import FUNCTIONS
from blattwerk.verdicts import Note

GRID = Expected(limit=10_000)
_MAX_GRIDS = 8  # in one sum, product or chain
_MAX_DIAGONAL = 14  # so that the matrix stays within the limit on entries
_MAX_NAMED = 4
_ANY_SHAPE = (0, 0)

_SPELLINGS = (
    (r"(?m)^[-|: ]*-[-|: ]*\n", ""),  # the rule of a Markdown table
    (r"^<([^<>]*)>$|(?:(?<=[=*] )|(?<=\*))<([^<>]*)>$", r"(\1\2)"),
    (r"\\binom(?=\{)(?<![^= ]\\binom)\{((?:[^{}]|\{[^{}]*\})*)\}\{((?:[^{}]|\{[^{}]*\})*)\}$", r"[\1; \2]"),
    (r"(?<=[)\]])(?: ?\^ ?(?:[Tt]\b|\( ?[Tt] ?\)|\{ ?[Tt] ?\})| ?T\b|\.T\b|'| ?<transposed>)", "ᵀ"),
    (r"[→⇔]|(?<=[^\W\d]):(?=\s*[(\[])|(?<=[^\W\d]\d):(?=\s*[(\[])", "="),
    (r"^[^\W\d][\w^*]* ?=\s*(?=[^=]*$)|^[A-Z](?:_?\d)? ?(?=\([^()]*\)$)", ""),  # A = …, or the point P(1|2)
    ("&", ";"),
)
_NORM = re.compile(r"\|+ ?\(.*\) ?\|+")
_DIAGONAL = re.compile(r"\bdiag\s*(\((?:[^()]|\([^()]*\))*\))")
_IDENTITY = re.compile(
    r"(?:(?<![^\W\d])[IE](?:_([1-9]\d?))?|\b(?:eye|identity)\(([1-9]\d?)\))(?=\s*(?:$|[-+] ))"
)
_FUNCTION_AHEAD = re.compile(rf"(?:(?<![A-Za-z])(?:{'|'.join(FUNCTIONS)})|\^|_)\s*$")
_NUMERAL = r"[-+]?\d+(?:[.,]\d+)?"
_RANGE = (
    rf"({_NUMERAL}) ?[<≤] ?[^\W\d]\w* ?[<≤] ?({_NUMERAL})|(?:<from> )?({_NUMERAL}) (?:<to>|-) ({_NUMERAL})"
    rf"|<between> ({_NUMERAL}) <and> ({_NUMERAL})|[(\[] ?({_NUMERAL}) ?(?:;|, ) ?({_NUMERAL}) ?[)\]]"
)


def too_large() -> Unreadable:
    return Unreadable(Note("kinds", "too_many_entries", fields={"limit": str(MAX_ENTRIES)}))


def refuse_oversize(text: str) -> None:
    """Raise Unreadable where the separators alone show that there are too many entries, or too long a one."""
    lists = re.split(r"[()\[\]\n]", text)
    if len(re.findall(r"[,;&|\s]+", text)) > 4 * MAX_ENTRIES or any(
        e.count(";") > MAX_ENTRIES for e in lists
    ):
        raise too_large()
    for term in re.split(r"[,;&|=\s]", text):
        within(len(term), 2 * MAX_CHARACTERS)
        within(2 * term.count("+"), MAX_TOKENS)


class _NoGridError(Exception):
    """The text is no grid, and no sum or product of grids."""


@dataclass(frozen=True)
class GridReader:
    shape: Shape
    is_entry: IsEntry
    names: Collection[str] = ()  # of the part's symbols
    orient: Orient = lambda found: found

    def read(self, text: str) -> list[Arrangement]:
        """The plain reading of normalised text, then any rivals to it. Raises Unreadable."""
        refuse_oversize(text)
        if _NORM.fullmatch(text) or (1 not in self.shape and pattern("<by_column>").search(text)):
            raise Unreadable(Note("kinds", "words"))
        text = _without_edge_bars(rewritten(text, _SPELLINGS))
        if self.shape[0] == self.shape[1] > 1 and not re.search(r"[,;\n]", masked(text)):
            text = _with_named_matrices(text, self.shape[0], self.names, self.is_entry)
        if pattern("<or>|[∨±∓]").search(masked(text)):
            raise Unreadable("hedge")
        chain = joined_by(parse_layout(text, GRID_JOINTS, _most(text)), "RELATION")
        found = self._chain(chain) if chain and not _is_named_list(chain) else self._member(text)
        if len(found[0].entries) > MAX_ENTRIES:
            raise too_large()
        if found[0].names:  # Names that are not in order leave open which entry is which.
            in_order = tuple(text for _, text in sorted(zip(found[0].names, found[0].entries, strict=False)))
            at = 0 if _are_coordinates(found[0].names) else len(found)
            found.insert(at, self.orient(Arrangement((in_order,), is_flat=True)))
        return [*found, *loose_arrangements(text, found[0], self.shape)]

    def _chain(self, chain: Joined) -> list[Arrangement]:
        """Read the last member. Earlier ones of its shape must agree with it, and the others are labels."""
        within(len(chain.members), _MAX_GRIDS)
        if not set(chain.signs) <= set("=≈"):
            raise Unreadable(Note("kinds", "words"))
        *before, last = (each.text for each in chain.members)
        found = self._member(last)
        for member in filter(None, reversed(before)):
            if earlier := self._working(member, found[0]):
                found = [_combined(earlier, found[0], "{} = {}")]
            elif pattern(r"^(?:-|[\d.,/]+\s*\*?)\s*[^\W\d][\w^{}-]*$|<negation>").search(member):
                raise Unreadable(Note("kinds", "words"))  # 2w = (4, 6) does not state w.
            elif len(found[0].entries) == 1 and re.search(r"[(\[].*\d", member):
                found[0] = replace(found[0], is_unsure=True)  # f(1) = 2, or (1; 1) zu λ = 3
        return found

    def _working(self, member: str, result: Arrangement) -> Arrangement | None:
        try:
            grid = _like(self._expression(member, self.shape)[0], result)
        except (_NoGridError, Unreadable):
            return None
        is_label = all(re.fullmatch(r"[^\W\d]\w*", entry) for entry in grid.entries)
        return None if is_label or not all(map(self.is_entry, grid.entries)) else grid

    def _member(self, text: str) -> list[Arrangement]:
        if re.fullmatch(r"\{[^{}()\[\]]*[,;][^{}()\[\]]*\}", text):
            raise Unreadable(Note("kinds", "unordered"))
        for shape in (self.shape, _ANY_SHAPE):  # The factors of a product have other shapes than it has.
            with suppress(_NoGridError):
                return self._expression(text, shape)
        return arrangements(text, self.shape, self.is_entry, self.orient)

    def _expression(self, text: str, shape: Shape) -> list[Arrangement]:
        """Read one grid, or a sum of products of grids and factors."""
        term = parse_layout(text, GRID_JOINTS - {"RELATION"}, _most(text))
        between, lists = [""], []
        for part in term.parts if isinstance(term, Term) else ():
            if (
                isinstance(part, Bracketed)
                and is_list(part)
                and not _FUNCTION_AHEAD.search(between[-1][-12:])
            ):
                lists.append(part.source)
                between.append("")
            else:
                between[-1] += part if isinstance(part, str) else part.source
        if not 0 < len(lists) <= _MAX_GRIDS:
            raise _NoGridError
        if len(lists) == 1:
            is_turned = between[1].startswith("ᵀ")
            orient: Orient = self.orient if not is_turned else lambda found: found
            found = arrangements(lists[0], shape[::-1] if is_turned else shape, self.is_entry, orient)
            return [self._sum([grid], between) for grid in found]
        grids = [arrangements(each, shape, self.is_entry)[0] for each in lists]
        if any(len(grid.entries) > MAX_ENTRIES for grid in grids):
            raise too_large()
        return [self._sum(grids, between)]

    def _sum(self, grids: list[Arrangement], between: list[str]) -> Arrangement:
        terms: list[Arrangement] = []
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

    def _scaled(self, grid: Arrangement, before: str, operator: str, behind: str) -> Arrangement:
        factor = before.lstrip("+").strip("*@ \n")
        factor = "-1" if factor == "-" else factor
        if not factor and not behind:
            return grid
        if not all(self.is_entry(f"({each})*1") and not _is_sum(each) for each in (factor, behind) if each):
            raise _NoGridError
        start, end = f"({factor})*" if factor else "", f" {operator} {behind}" if behind else ""
        return _bounded(replace(grid, rows=tuple(tuple(f"{start}({e}){end}" for e in r) for r in grid.rows)))


def _are_coordinates(names: Sequence[str]) -> bool:
    """Whether the names are x, y, z or x1, x2, … out of order, as back substitution leaves them."""
    plain = [name.replace("_", "") for name in names]
    numbered = [f"{plain[0][:1]}{index + 1}" for index in range(len(plain))]
    return plain != sorted(plain) and sorted(plain) in (list("xyz")[: len(plain)], numbered)


def _most(text: str) -> frozenset[int]:
    """Take as many commas as possible for decimal marks, as is right for a factor: 0,5 * (3; 5)."""
    return max(decimal_commas(text), key=len)


def _is_named_list(chain: Joined) -> bool:
    """Whether this is `x = 1 y = 2`, and no chain."""
    return (
        all(re.fullmatch(rf"{_NUMERAL}(?:/\d+)? [^\W\d]\w*", each.text) for each in chain.members[1:-1])
        and len(chain.members) > 2
    )


def _without_edge_bars(text: str) -> str:
    """Take the outer bars from the rows of a Markdown table."""
    lines = text.split("\n")
    is_table = all(re.fullmatch(r"\|.*\|.*\|", line) for line in lines) and (
        len(lines) > 1 or text.startswith("| ")
    )
    return "\n".join(line[1:-1].replace("|", ";") for line in lines) if is_table else text


def _with_named_matrices(text: str, size: int, taken: Collection[str], is_entry: IsEntry) -> str:
    """Write out diag(1, 2) and the identity matrix. `taken` are the names of the part's symbols."""

    def diagonal(entries: Sequence[str]) -> str:
        if len(entries) > _MAX_DIAGONAL:
            raise Unreadable("over_limit")
        rows = (
            "; ".join(e if at == row else "0" for at, e in enumerate(entries)) for row in range(len(entries))
        )
        return f" [{'; '.join(f'[{row}]' for row in rows)}]"

    def listed(found: re.Match[str]) -> str:
        return diagonal(arrangements(found[1], (size, 1), is_entry)[0].entries)

    def identity(found: re.Match[str]) -> str:
        return found[0] if found[0] in taken else diagonal(["1"] * int(found[1] or found[2] or size))

    text = _DIAGONAL.sub(listed, text, count=_MAX_NAMED)
    # Among the entries of a grid, I and E are numbers.
    outside = masked(text)
    for found in reversed(list(islice(_IDENTITY.finditer(text), _MAX_NAMED))):
        if outside[found.start()] != "_":
            text = text[: found.start()] + identity(found) + text[found.end() :]
    return text.strip()


def _is_sum(factor: str) -> bool:
    """In 1 + 2 (3, 4), the 1 + 2 is no factor."""
    return bool(re.search(r"[^eE^*/\s]\s*[-+]", masked(factor)))


def _like(grid: Arrangement, other: Arrangement) -> Arrangement:
    """The grid in the other's shape, which may turn a row into a column."""
    if grid.shape and grid.shape == other.shape:
        return grid
    if grid.shape and other.shape and grid.fits(other.shape):
        return Arrangement(tuple(zip(*grid.rows, strict=True)), grid.is_flat)
    raise _NoGridError


def _combined(left: Arrangement, right: Arrangement, form: str) -> Arrangement:
    rows = tuple(tuple(map(form.format, a, b)) for a, b in zip(left.rows, right.rows, strict=True))
    return _bounded(replace(right, rows=rows))


def _product(left: Arrangement, right: Arrangement) -> Arrangement:
    if left.is_flat and right.shape and 1 not in right.shape:  # A row times a matrix is a row.
        return replace(_product(replace(left, is_flat=False), right), is_flat=True)
    if right.is_flat:
        right = Arrangement(tuple((entry,) for row in right.rows for entry in row))
    if left.is_flat or not left.shape or not right.shape or left.shape[1] != right.shape[0]:
        raise _NoGridError
    if _length(left) * right.shape[1] + _length(right) * left.shape[0] > GRID.limit:
        raise too_large()
    columns = right.transposed().rows
    return Arrangement(
        tuple(tuple(" + ".join(map("({})*({})".format, row, each)) for each in columns) for row in left.rows)
    )


def _length(grid: Arrangement) -> int:
    return sum(len(entry) + 3 for row in grid.rows for entry in row)


def _bounded(grid: Arrangement) -> Arrangement:
    if _length(grid) > 2 * GRID.limit:
        raise too_large()
    return grid


def range_ends(text: str) -> tuple[str, ...] | None:
    """The two ends of `503 ± 4,56`, `1 ≤ μ ≤ 2`, `von 1 bis 2` or `μ ∈ ]1; 2[`."""
    text = pattern(r"^[^\W\d]\w*\s*(?:[=:≈∈]|<element_of>)\s*").sub("", text)
    if text.count("±") == 1:
        middle, radius = text.split("±")
        return f"{middle} - ({radius})", f"{middle} + ({radius})"
    found = pattern(_RANGE).fullmatch(text)
    return tuple(filter(None, found.groups())) if found else None
