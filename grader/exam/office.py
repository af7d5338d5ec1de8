"""Filling in the exam office's own file: HISinOne's .xlsx, QIS's .xls or TUMonline's CSV."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from blattwerk.errors import BlattwerkError
from blattwerk.files.cell_edits import edit_csv, edit_xls, edit_xlsx
from blattwerk.files.spreadsheet_damage import id_finder
from blattwerk.files.storage import decode
from blattwerk.files.tables import NoHeader, Table, fold, parse_table
from blattwerk.files.workbooks import CellAddress, read_sheets
from blattwerk.generator.course.grade_scale import GradeScale, as_number
from blattwerk.grader.exam.grades import ExamGrade


@dataclass(frozen=True)
class OfficeSystem:
    name: str
    ids: tuple[str, ...]  # the headers of the two columns
    grades: tuple[str, ...]
    absent: str = "NE"
    cheated: str = "TA"
    factor: int = 1  # QIS writes 3,7 as 370.


SYSTEMS = (
    OfficeSystem("QIS", ("mtknr",), ("bewertung",), factor=100),
    OfficeSystem("TUMonline", ("REGISTRATION_NUMBER",), ("GRADE",), "X-5.0", "U-5.0"),
    OfficeSystem("HISinOne", ("Matrikelnummer", "Matrikelnr"), ("Leistung", "Bewertung", "Note")),
)
_HEADERS = [header for system in SYSTEMS for header in (*system.ids, *system.grades)]
_NAMES = ("Vorname", "FIRST_NAME_OF_STUDENT", "Nachname", "FAMILY_NAME_OF_STUDENT", "sortname")
_END = fold("endHISsheet")
_XLSX, _XLS = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


@dataclass
class FilledFile:
    """The file, and everyone for whom it does not simply gain a grade. Each is named with their id."""

    system: str
    data: bytes = b""
    written: int = 0
    stale: list[str] = field(default_factory=list)  # The grade is open, but the file has an entry.
    only_in_file: list[str] = field(default_factory=list)
    only_in_course: list[str] = field(default_factory=list)
    replaced: list[str] = field(default_factory=list)  # an earlier grade
    kept: list[str] = field(default_factory=list)  # a remark of the office, such as a withdrawal


def fill_office_file(
    data: bytes, name: str, grades: Mapping[str, ExamGrade], scale: GradeScale
) -> FilledFile:
    table = _read(data, name)
    system, id_column, grade_column = _columns(table)
    rows, filled = _rows_by_student(table, id_column), FilledFile(system.name)
    codes = {"absent": scale.codes.absent or system.absent, "cheated": scale.codes.cheated or system.cheated}
    cells: dict[CellAddress, str | int | float] = {}
    for id, own in _matched(rows, grades, filled, table).items():
        grade = grades[id]
        who, value = f"{id} ({grade.name})", codes.get(grade.state) or _value(grade.grade, system)
        for row in own:
            old = table.cell(row, grade_column)
            if grade.state == "open":
                filled.stale += [f"{who}: {old}"] if old else []
            elif old and as_number(old) is None and old not in (*codes.values(), *scale.names):
                filled.kept.append(f"{who}: {old}, and not {value}")
            else:
                cells[row, grade_column] = value
                if old and (as_number(old) or old) != (as_number(str(value)) or value):
                    filled.replaced.append(f"{who}: {old} is now {value}")
    filled.data, filled.written = _edited(data, table, cells, system), len(cells)
    return filled


def _read(data: bytes, name: str) -> Table:
    if not data.startswith((_XLSX, _XLS)):
        try:
            decode(data, name)
        except BlattwerkError:  # TUMonline also writes a DOS code page.
            data = data.decode("cp850").encode()
    try:
        return parse_table(data, name, _HEADERS)
    except NoHeader:
        raise _unknown(name) from None


def _unknown(name: str) -> BlattwerkError:
    known = "; ".join(f"{each.ids[0]} and {each.grades[0]} ({each.name})" for each in SYSTEMS)
    return BlattwerkError(
        f"{name} is no exam office's file that Blattwerk knows. It needs the columns {known}."
    )


def _columns(table: Table) -> tuple[OfficeSystem, int, int]:
    for system in SYSTEMS:
        ids, grades = table.column(*system.ids), table.column(*system.grades)
        if ids is not None and grades is not None:
            return system, ids, grades
    raise _unknown(table.name)


def _rows_by_student(table: Table, column: int) -> dict[str, list[int]]:
    """Someone who is enrolled in two programmes has two rows."""
    rows = defaultdict[str, list[int]](list)
    for row in table.body():
        if _END in map(fold, table.rows[row]):
            break
        if id := table.code(row, column):
            rows[id].append(row)
    return rows


def _matched(
    rows: Mapping[str, list[int]], grades: Mapping[str, ExamGrade], filled: FilledFile, table: Table
) -> dict[str, list[int]]:
    """The rows of each student of the course. Those on one list only are entered in `filled`."""
    find, matched = id_finder(grades), defaultdict[str, list[int]](list)
    for id, own in rows.items():
        if (student := find(id)) in grades:
            matched[student] += own
        else:
            filled.only_in_file.append(f"{id} ({_name(table, own[0])})")
    filled.only_in_course = [f"{id} ({each.name})" for id, each in grades.items() if id not in matched]
    return matched


def _name(table: Table, row: int) -> str:
    columns: Sequence[int] = [at for header in _NAMES for at in table.columns(header)]
    return " ".join(table.text(row, at) for at in columns) or f"row {row + 1}"


def _value(grade: str, system: OfficeSystem) -> str | int | float:
    if (number := as_number(grade)) is None:
        return grade
    return round(number * system.factor) if system.factor > 1 else float(number)


def _edited(
    data: bytes, table: Table, cells: Mapping[CellAddress, str | int | float], system: OfficeSystem
) -> bytes:
    if not data.startswith((_XLSX, _XLS)):
        mark = (
            "," if system.name == "HISinOne" and table.separator == ";" else "."
        )  # as German Excel saves it
        texts = {at: str(v).replace(".", mark) if isinstance(v, float) else str(v) for at, v in cells.items()}
        return edit_csv(data, table.separator, texts, skipped_lines=bool(table.preamble))
    sheet = read_sheets(data, table.name).index(table.rows)
    try:
        return (edit_xlsx if data.startswith(_XLSX) else edit_xls)(data, sheet, cells)
    except Exception as error:  # Neither library has one class for all that it cannot take.
        raise BlattwerkError(f"{table.name} cannot be filled in ({error}). Download it again.") from error
