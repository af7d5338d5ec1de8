"""Decimal commas in a table whose cells are separated by commas.

`1,5 gut` may be one and a half points, or one point and the comment "5 gut". It is read as two cells only
if the file shows that it is, as by quotes. Otherwise it is refused, and a person says which is meant.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace

from blattwerk.errors import BlattwerkError
from blattwerk.files.tables import Table, unprotect

Columns = Mapping[str, int | None]

_DECIMALS = re.compile(r"\d+(?!\d|[.,/]\d)")  # at the start of a comment, but not of 4.5 or 9/2
_DECIMALS_AS_MEANT = re.compile(r"\d+($| +[^\W\d]{2})")  # `2*x` and `2 x` are values
_DECIMALS_AS_OWN = re.compile(r"\d{1,3}(?!\d|[-.,/:]\d)")  # but no date, time or staff number


@dataclass(frozen=True)
class SplitNumber:
    """A whole number in a cell, and digits in the next one that could be its decimals."""

    row: int
    column: int
    is_before_own: bool  # The next column is not Blattwerk's: a person added it.
    is_ambiguous: bool  # The file does not show that these are two cells.


def split_numbers(table: Table, columns: Columns, source: str) -> list[SplitNumber]:
    """Find the points and `meant` values that a decimal comma may have split. `source` is the file's text."""
    found = []
    for at in (columns["meant"], columns["points"]) if table.separator == "," else ():
        if at is None:
            continue
        is_own = _is_own(table, columns, at + 1)
        holds_numbers = is_own and _holds_numbers(table, at)
        for row in _digits_after_a_number(table, columns, at, is_own):
            before, after = unprotect(table.cell(row, at)), table.cell(row, at + 1)
            is_unquoted = f"{before},{after}" in source or (after.isdigit() and not is_own)
            fits_column = holds_numbers and len(table.rows[row]) <= len(table.rows[table.header])
            found.append(SplitNumber(row, at, is_own, is_unquoted and not fits_column))
    return found


def as_two_cells(table: Table, columns: Columns, numbers: Iterable[SplitNumber]) -> Table:
    """Rewrite each pair so that it is still read as two cells after saving. Raise for an ambiguous one."""
    rows = [list(row) for row in table.rows]
    for each in numbers:
        row, at = each.row, each.column
        before, after = unprotect(table.cell(row, at)), table.cell(row, at + 1)
        if each.is_ambiguous:
            raise BlattwerkError(
                f"{table.where(row)}: '{before},{after[:40]}' could be one number or two cells. "
                f"Write {before}.{re.split(r'[^0-9]', after)[0]} for the number, with a comma before any "
                f"comment, or {before},'{after[:40]} for two cells."
            )
        if each.is_before_own and at == columns["points"]:
            rows[row][at] = f"{before}.0"  # A person's own column stays as it is.
        else:
            rows[row][at + 1] = f"'{after}"
    return replace(table, rows=tuple(map(tuple, rows)))


def before_own_digits(table: Table, columns: Columns) -> set[int]:
    """Return the rows where the points are followed by digits in a column that a person added."""
    at = columns["points"]
    if at is None or table.separator != "," or not _is_own(table, columns, at + 1):
        return set()
    return {row for row in table.body() if _DECIMALS_AS_OWN.match(table.cell(row, at + 1))}


def _is_own(table: Table, columns: Columns, column: int) -> bool:
    return column not in columns.values() and bool(table.cell(table.header, column))


def _digits_after_a_number(table: Table, columns: Columns, at: int, is_own: bool) -> Iterator[int]:
    """The rows with a whole number in column `at` whose next cell could begin with its decimals."""
    if at + 1 in (columns["student"], columns["variable"], columns["points"], columns["answer"]):
        return  # These are checked for what they are: another answer makes the override stale.
    decimals = _DECIMALS_AS_OWN if is_own else _DECIMALS_AS_MEANT if at + 1 == columns["meant"] else _DECIMALS
    for row in table.body():
        if _is_whole(table.cell(row, at)) and decimals.match(table.cell(row, at + 1)):
            yield row


def _is_whole(cell: str) -> bool:
    return unprotect(cell).lstrip("+-").isdigit()


def _holds_numbers(table: Table, at: int) -> bool:
    """Whether the column after `at` is one of numbers, as a row such as `0.5,2` shows, and has no gaps."""
    pairs = [(table.cell(row, at), table.cell(row, at + 1)) for row in table.body()]
    return all(after[:1].isdigit() for _, after in pairs) and any(a and not _is_whole(a) for a, _ in pairs)
