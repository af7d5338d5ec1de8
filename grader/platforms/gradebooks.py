"""Filling in grades, as far as it is the same for Moodle's worksheet and Canvas's gradebook."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction

from blattwerk.errors import BlattwerkError
from blattwerk.files.tables import Table, defuse
from blattwerk.generator.course.course import Course
from blattwerk.generator.course.roster import HEADERS, Student
from blattwerk.grader.platforms.accounts import Participant, Uploads
from blattwerk.grader.platforms.match_accounts import link_rows, staff
from blattwerk.grader.platforms.student_zips import Exported
from blattwerk.grader.platforms.worksheets import participants
from blattwerk.grader.results import Results, StudentResult
from blattwerk.verdicts import hundredths

_NOT_FINAL = {"review": "Under review", "missing": "Nothing handed in"}


@dataclass(frozen=True)
class StudentRow:
    number: int
    person: Participant
    student: Student


def linked(course: Course, table: Table, uploads: Uploads, report: Exported) -> list[StudentRow]:
    """Return the rows that match exactly one student. Unmatched rows and students are listed in `report`."""
    people = participants(table)
    ids = link_rows(people.values(), course.roster, uploads)
    if not ids:
        raise BlattwerkError(f"No row of {table.name} fits a student of the roster by id, email or name.")
    students, found = {student.id: student for student in course.roster}, set(ids.values())
    for person in people.values():
        if person.key not in ids:
            who = f"{person.name} ({person.number})".strip()
            report.name("Left out, since the row fits no one student", who)
    found |= staff(course.roster, list(people.values()), uploads.chosen)
    for id in students:
        if id not in found:
            report.name(f"Left out, since {table.name} has no row that is surely theirs", id)
    return [
        StudentRow(at, person, students[ids[person.key]])
        for at, person in people.items()
        if person.key in ids
    ]


def why_no_grade(results: Results, student: str) -> str:
    """Why no grade goes to a platform for this student. Empty if their mark is final."""
    result = results.students[student]
    if student in results.excused:
        return "Excused"
    if result.parts and not result.max_points:
        return "With every part void"
    return _NOT_FINAL.get(result.status, "")


def settled(
    table: Table, column: int, rows: list[StudentRow], results: Results, report: Exported
) -> Iterator[tuple[StudentRow, StudentResult]]:
    """Yield the rows with a final mark. Others keep their cell: an empty one erases a grade in Canvas."""
    for row in (row for row in rows if row.student.id in results.students):
        id, stored = row.student.id, table.cell(row.number, column)
        if not (cause := why_no_grade(results, id)):
            yield row, results.students[id]
        elif cause not in _NOT_FINAL.values():
            report.name(f"{cause}, so left as it is", id)
        elif stored:
            report.name(f"{cause}, so the stored grade stays", f"{id} ({stored})")
        else:
            report.name(f"{cause}, left empty", id)


def read_number(text: str) -> Fraction | None:
    """Read a grade. Both platforms write two decimals at most, so three digits are a group of thousands."""
    match = re.fullmatch(r"(\d{1,3}(?:[.,\s']\d{3})+|\d{1,9})(?:[.,](\d{1,9}))?", text)
    return Fraction(re.sub(r"\D", "", match[1]) + "." + (match[2] or "0")) if match else None


def fill_grade(
    table: Table,
    row: StudentRow,
    column: int,
    result: StudentResult,
    most: Fraction | None,
    comma: bool,
    report: Exported,
    has_bonus: bool = False,
) -> dict[tuple[int, int], str]:
    """Return the cell to change, with the mark scaled to `most` and rounded to hundredths.

    Points above `most` are cut off, unless the platform `has_bonus`.
    """
    points, own = Fraction(str(result.points)), Fraction(str(result.max_points))
    if most and own and most != own:
        points = (
            hundredths(points * most / own) if points > own else min(most, hundredths(points * most / own))
        )
        notice = f"The marks are scaled from {float(own):g} points to the maximum there, {float(most):g}."
        if notice not in report.notices:
            report.notices.append(notice)
    if most and not has_bonus and points > most:
        points = most
        report.name(
            "Bonus points above the maximum grade are cut off, since Moodle refuses them", row.student.id
        )
    stored = table.cell(row.number, column)
    if read_number(stored) == points:
        return {}
    text = f"{float(points):.2f}".replace(".", "," if comma else ".")
    if stored:
        report.name("A stored grade is replaced", f"{row.student.id} ({stored} -> {text})")
    return {(row.number, column): text}


def for_upload(
    table: Table, cells: Mapping[tuple[int, int], str], separator: str = ",", without: int | None = None
) -> bytes:
    """The filled table as CSV, as both importers want it: header first, and no empty rows or columns."""
    names = table.columns(*HEADERS["name"], *HEADERS["first"], *HEADERS["last"], "Group", "Gruppe")
    columns = [at for at, header in enumerate(table.headers) if header and at != without]

    def written(row: int, at: int) -> str:
        old = table.rows[row][at] if at < len(table.rows[row]) else ""
        # Defuse formulas in names: a TA may open the file in a spreadsheet, and the importers ignore names.
        return cells.get((row, at), defuse(old) if at in names else old)

    rows = (
        tuple(table.headers[at] for at in columns),
        *(tuple(written(row, at) for at in columns) for row in table.body()),
    )
    return replace(table, rows=rows, header=0, separator=separator, preamble="").filled({})
