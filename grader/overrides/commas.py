"""Decimal commas in a table whose cells are separated by commas.

`1,5 gut` may be one and a half points, or one point and the comment "5 gut". It is read as two cells only
where something shows that it is. Otherwise it is refused, and a person says which is meant.
"""

import codecs
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from blattwerk.errors import BlattwerkError
from blattwerk.files import paths
from blattwerk.files.spreadsheet_damage import id_finder
from blattwerk.files.storage import read_text
from blattwerk.files.tables import Table, unprotect
from blattwerk.grader.results import PartResult, read_results

Columns = Mapping[str, int | None]

_DECIMALS = re.compile(r"\d+(?!\d|[.,/]\d)")  # at the start of a comment, but not of 4.5 or 9/2
_DECIMALS_AS_MEANT = re.compile(r"\d+($| +[^\W\d]{2})")  # `2*x` and `2 x` are values
_DECIMALS_AS_OWN = re.compile(r"\d{1,3}(?!\d|[-.,/:]\d)")  # but no date, time or staff number


class Past:
    """What a sheet's records say about how its table was read before."""

    def __init__(self, root: Path, sheet: str) -> None:
        self._root, self._sheet = root, sheet
        self.table, self._results = paths.overrides_file(root, sheet), paths.results_file(root, sheet)

    @cached_property
    def source(self) -> str:
        return read_text(self.table)

    @cached_property
    def is_restored(self) -> bool:
        """Whether a program saved the table, version 0.1 last graded the sheet, and its results are gone."""
        index = paths.submissions_folder(self._root, self._sheet) / "index.json"
        if self._results.exists() or paths.judged_file(self._root, self._sheet).exists():
            return False
        is_old = index.exists() and bool(re.match(rb'\W*format": *1\b', index.read_bytes()))
        return is_old and self.table.read_bytes().startswith(codecs.BOM_UTF8)

    @cached_property
    def is_unchanged(self) -> bool:
        """Whether nobody has saved the table since the last grading."""
        return self.table.stat().st_mtime_ns < self._results.stat().st_mtime_ns

    def graded(self, student: str, variable: str, points: str) -> PartResult | None:
        """The part's last result, if an override gave it these points."""
        part = self._overridden.get(self._find(student), {}).get(variable.lower())
        return part if part and f"{part.points:g}" == points else None

    @cached_property
    def _overridden(self) -> dict[str, dict[str, PartResult]]:
        results = read_results(self._root, self._sheet)
        return {
            id: {variable.lower(): part for variable, part in student.parts.items() if part.override}
            for id, student in (results.students if results else {}).items()
        }

    @cached_property
    def _find(self) -> Callable[[str], str]:
        return id_finder(self._overridden)


def with_commas_checked(table: Table, columns: Columns, past: Past) -> tuple[Table, bool]:
    """Refuse a row in which a decimal comma may have pushed a number's decimals into the next cell.

    Returns the table with its other such rows made unmistakable, and whether only the `past` cleared one.
    """
    rows, is_inherited = [list(row) for row in table.rows], False
    for at in (columns["meant"], columns["points"]) if table.separator == "," else ():
        if at is None:
            continue
        is_own = _is_own(table, columns, at + 1)
        holds_numbers = is_own and _holds_numbers(table, at)
        for row in _digits_after_a_number(table, columns, at, is_own):
            before, after = unprotect(table.cell(row, at)), table.cell(row, at + 1)
            is_plain = f"{before},{after}" in past.source or (after.isdigit() and not is_own)
            if is_plain and not (holds_numbers and len(rows[row]) <= len(rows[table.header])):
                if not _was_two_cells(table, columns, row, at, is_own, past):
                    raise _ambiguous(table.where(row), before, after)
                is_inherited = True
            if is_own and at == columns["points"]:
                rows[row][at] = f"{before}.0"  # A person's own column stays as it is.
            else:
                rows[row][at + 1] = f"'{after}"
    return replace(table, rows=tuple(map(tuple, rows))), is_inherited


def before_own_digits(table: Table, columns: Columns) -> set[int]:
    """The rows in which a column of a person's own has digits right after the points."""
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


def _was_two_cells(table: Table, columns: Columns, row: int, at: int, is_own: bool, past: Past) -> bool:
    """Whether the row was graded so before, or the review page of version 0.1 wrote it so."""
    cell = {name: unprotect(table.cell(row, column)) for name, column in columns.items()}
    part = past.graded(cell["student"], cell["variable"], cell["points"])
    if is_own:
        return past.is_restored or bool(part and past.is_unchanged)
    # That page wrote `1,2 slips` as it is, always with the answer and never with a name.
    if at + 1 != columns["comment"] or cell["comment"].isdigit() or cell["by"]:
        return False
    is_graded = bool(part and part.override and part.override.comment == cell["comment"])
    return bool(table.cell(row, columns["answer"])) and (is_graded or past.is_restored)


def _ambiguous(where: str, before: str, after: str) -> BlattwerkError:
    return BlattwerkError(
        f"{where}: '{before},{after[:40]}' could be one number or two cells. "
        f"Write {before}.{re.split(r'[^0-9]', after)[0]} for the number, with a comma before any "
        f"comment, or {before},'{after[:40]} for two cells."
    )
