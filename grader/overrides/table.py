"""overrides/SHEET.csv: the points that a person decided, and the answer they were decided for."""

import re
from collections.abc import Collection, Iterable
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction
from pathlib import Path

from blattwerk.errors import BlattwerkError
from blattwerk.files import paths
from blattwerk.files.spreadsheet_damage import day_and_month, id_finder
from blattwerk.files.storage import read_text, write_file, write_record
from blattwerk.files.tables import Table, protect, unprotect
from blattwerk.grader.overrides.decimal_commas import Columns, as_two_cells, before_own_digits, split_numbers
from blattwerk.grader.overrides.edit_table import edited, read_decisions
from blattwerk.grader.overrides.judged_answers import Judged
from blattwerk.grader.overrides.migration import as_graded_by_0_1_0, is_unmigrated
from blattwerk.grader.overrides.override import Override, OverrideKey

_HEADERS = {
    "student": ("student", "id", "student id", "matrikelnummer"),
    "variable": ("variable",),
    "points": ("points", "punkte"),
    "comment": ("comment", "kommentar"),
    "answer": ("answer", "antwort"),
    "meant": ("meant", "gemeint"),
    "by": ("by", "von"),
    "when": ("when", "wann"),
}
_NEEDED = ("student", "variable", "points")
_POINTS = re.compile(r"\+?(\d{1,9}([.,]\d{0,20})?|[.,]\d{1,20}|\d{1,20}/[1-9]\d{0,19})")


def read_overrides(root: Path, sheet: str, students: Collection[str] = ()) -> dict[OverrideKey, Override]:
    """Read the overrides by (student, variable). Ids that a spreadsheet changed are matched to `students`."""
    table = _read(root, sheet)
    overrides: dict[OverrideKey, tuple[int, Override]] = {}
    for row, override in _rows(table, students).items():
        first, known = overrides.setdefault((override.student, override.variable), (row, override))
        if known != override:
            raise BlattwerkError(
                f"{table.where(row)} disagrees with row {first + 1} about {override.variable} "
                f"of {override.student}. Delete one of them."
            )
    return {key: override for key, (_, override) in overrides.items()}


def set_overrides(
    root: Path, sheet: str, overrides: Iterable[Override], students: Collection[str] = ()
) -> None:
    table = _read(root, sheet)
    new = {(override.student, override.variable): override for override in overrides}
    rows: dict[OverrideKey, int] = {}
    repeated = set()
    for row, old in _rows(table, students).items():
        key = (old.student, old.variable)
        if key in new and rows.setdefault(key, row) != row:
            repeated.add(row)
    crowded = before_own_digits(table, _columns(table))
    changes = [(rows.get(key), _cells(each, table, rows.get(key) in crowded)) for key, each in new.items()]
    write_file(paths.overrides_file(root, sheet), edited(table, _HEADERS, changes, repeated), durable=True)


def remove_overrides(
    root: Path, sheet: str, keys: Iterable[OverrideKey], students: Collection[str] = ()
) -> None:
    table, unwanted = _read(root, sheet), set(keys)
    rows = {row for row, old in _rows(table, students).items() if (old.student, old.variable) in unwanted}
    if rows:
        write_file(paths.overrides_file(root, sheet), edited(table, _HEADERS, [], rows), durable=True)


def upgrade_overrides(root: Path, sheet: str) -> None:
    """Migrate a table of version 0.1.0, before grading replaces its results. Needs the decisions' lock."""
    path = paths.overrides_file(root, sheet)
    if not (path.exists() and is_unmigrated(root, sheet)):
        return
    with suppress(BlattwerkError):  # Files are taken in first. Reading the overrides then says what is wrong.
        if (table := _read(root, sheet)) != _as_saved(root, sheet):
            write_file(path, table.filled({}), durable=True)
        write_record(paths.judged_file(root, sheet), Judged())


def _read(root: Path, sheet: str) -> Table:
    table = _as_saved(root, sheet)
    columns, path = _columns(table), paths.overrides_file(root, sheet)
    numbers = split_numbers(table, columns, read_text(path)) if table.headers else []
    # A dry run saves nothing, so it has to see the table as the migration will leave it.
    if any(each.is_ambiguous for each in numbers) and is_unmigrated(root, sheet):
        numbers = as_graded_by_0_1_0(root, sheet, table, columns, numbers)
    return as_two_cells(table, columns, numbers)


def _as_saved(root: Path, sheet: str) -> Table:
    table = read_decisions(paths.overrides_file(root, sheet), _HEADERS)
    for field in _NEEDED:
        if table.headers and table.column(*_HEADERS[field]) is None:
            raise BlattwerkError(f"{table.name} has no column '{field}'. It needs: {','.join(_NEEDED)}.")
    return table


def _columns(table: Table) -> Columns:
    return {field: table.column(*names) for field, names in _HEADERS.items()}


def _rows(table: Table, students: Collection[str]) -> dict[int, Override]:
    columns = _columns(table)
    find = id_finder(students)
    overrides = {}
    for row in table.body():
        raw = dict(enumerate(table.rows[row]))
        cells = {field: "" if at is None else raw.get(at, "") for field, at in columns.items()}
        student, variable, points, comment, answer, meant, by, when = map(unprotect, cells.values())
        if not student or not variable:
            raise BlattwerkError(f"{table.where(row)} needs both a student and a variable.")
        if not _POINTS.fullmatch(points):
            raise BlattwerkError(
                f"{table.where(row)}: the points '{points[:40]}' are not a number of 0 or more, "
                "such as 1.5 or 1,5."
            )
        if day_and_month(meant):
            raise BlattwerkError(
                f"{table.where(row)}: a spreadsheet has made the date '{meant}' of what the student meant. "
                "Type it again with a leading apostrophe: '8/3"
            )
        value = Fraction(points.replace(",", "."))
        judged = answer if cells["answer"].strip() else None
        overrides[row] = Override(find(student), variable, value, comment, judged, meant, by, when)
    return overrides


def _cells(override: Override, table: Table, is_before_digits: bool) -> dict[str, str]:
    def text(value: str) -> str:
        # Digits after the points would read as their decimals.
        return f"'{value}" if value[:1].isdigit() else protect(value)

    decimal = f"{Decimal(override.points.numerator) / override.points.denominator:f}"
    if table.separator == ";":  # A German spreadsheet would read 1.5 as the first of May.
        decimal = decimal.replace(".", ",")
    elif decimal.isdigit() and is_before_digits:  # The digits in the next cell would be read as decimals.
        decimal += ".0"
    points = decimal if _POINTS.fullmatch(decimal) else f"'{override.points}"
    if not _POINTS.fullmatch(unprotect(points)):
        raise BlattwerkError(f"The points for {override.variable} must be a number of 0 or more.")
    cells = {
        "student": protect(override.student),
        "variable": protect(override.variable),
        "points": points,
        "comment": text(override.comment),
        "answer": "" if override.answer is None else protect(override.answer) or "'",
    }
    if override.meant or table.columns(*_HEADERS["meant"]):
        cells["meant"] = text(override.meant)
    if override.by or table.columns(*_HEADERS["by"]):
        cells["by"] = text(override.by)
    if override.when or table.columns(*_HEADERS["when"]):
        cells["when"] = protect(override.when)
    return cells
