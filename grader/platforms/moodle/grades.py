"""Fill in Moodle's grading worksheet."""

import re
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from fractions import Fraction
from pathlib import Path

from blattwerk.errors import BlattwerkError
from blattwerk.files import paths
from blattwerk.files.dates import parse_time
from blattwerk.files.storage import write_file
from blattwerk.files.tables import Table
from blattwerk.generator.course.course import Course
from blattwerk.generator.course.roster import is_canvas
from blattwerk.grader.platforms import gradebooks
from blattwerk.grader.platforms.accounts import AccountKey, Listing, UploadedFile, Uploads
from blattwerk.grader.platforms.gradebooks import StudentRow
from blattwerk.grader.platforms.moodle.comments import comment, own_comment
from blattwerk.grader.platforms.moodle.submission_status import GRADED, clock_shift
from blattwerk.grader.platforms.student_zips import Exported
from blattwerk.grader.platforms.worksheets import GRADE, read_worksheet
from blattwerk.grader.results import Results, StudentResult

WORKFLOW = ("Marking workflow state", "Status des Bewertungsworkflows")
_MAXIMUM = ("Maximum Grade", "Bestwertung")
_COMMENT = ("Feedback comments", "Feedback als Kommentar")
_OUTDATED = "A person's comment stays, but names an outdated result"
_OUTDATED_OWN = "Upload moodle-comments.csv first, or their comment names an outdated result"

ChangedCells = dict[tuple[int, int], str]


def read_moodle(worksheet: Path) -> Table:
    table = read_worksheet(worksheet)
    if is_canvas(table):
        raise BlattwerkError(f"{table.name} is a Canvas gradebook. Use: blattwerk export canvas")
    return table


def export_grades(
    course: Course, results: Results, uploads: Uploads, table: Table, report: Exported
) -> list[StudentRow]:
    """Write the worksheet for upload, and return the rows whose upload was the one graded."""
    column = grade_column(table)
    rows = _not_overtaken(gradebooks.linked(course, table, uploads, report), uploads, results, report)
    graded = list(gradebooks.settled(table, column, rows, results, report))
    cells: ChangedCells = {}
    for row, result in graded:
        cells |= gradebooks.fill_grade(table, row, column, result, *_maximum(table, row.number), report)
    if moved := _true_dates(course, results.sheet, table, [row for row, _ in cells]):
        report.notices.append(
            "By its column Status, the worksheet's clock is behind, so its grading dates were corrected. If "
            "instead the sheet's due is later than Moodle's, Moodle may overwrite a grade that was changed "
            "there since this download: then check its preview, or export from a fresh worksheet."
        )
    cells |= _readable_dates(table) | moved
    folder = paths.exports_folder(course.root, results.sheet)
    left_out = _add_comments(course, table, graded, cells, folder / "moodle-comments.csv", report)
    write_file(path := folder / "moodle-worksheet.csv", gradebooks.for_upload(table, cells, without=left_out))
    report.written[path] = f"{len(graded)} grades, for 'Upload grading worksheet'"
    if table.columns(*WORKFLOW):
        report.notices.append("Students see grades and feedback once you set the workflow state to Released.")
    return rows


def grade_column(table: Table) -> int:
    """Find the column of grades, and refuse a worksheet that cannot be filled in."""
    column = table.column(*GRADE)
    if column is None or not table.columns(*GRADED):
        raise BlattwerkError(
            f"{table.name} lacks the column '{'Grade' if column is None else GRADED[0]}', which Moodle "
            "needs. Use the assignment's 'Download grading worksheet', in German or English."
        )
    if table.columns("Scale", "Skala") and not table.columns(*_MAXIMUM):
        raise BlattwerkError(f"{table.name} is graded on a scale. Set the assignment's grade type to points.")
    return column


def _maximum(table: Table, row: int) -> tuple[Fraction | None, bool]:
    """The assignment's maximum grade, and whether its locale writes a decimal comma."""
    text = table.cell(row, table.column(*_MAXIMUM))
    most = gradebooks.read_number(text)
    if table.columns(*_MAXIMUM) and not most:
        raise BlattwerkError(f"{table.where(row)}: the maximum grade '{text[:40]}' is no number above 0.")
    # Only a German Moodle reads a comma, so one that a spreadsheet put into an English file is not copied.
    return most, bool(table.columns("Bewertung")) and not re.search(r"\.\d\d$", text)


def _readable_dates(table: Table) -> ChangedCells:
    """Rewrite the grading dates as ISO: Moodle cannot read its own German ones, and skips such rows."""
    cells: ChangedCells = {}
    for column in table.columns(GRADED[1]):
        for row in table.body():
            with suppress(BlattwerkError):
                cells[row, column] = f"{parse_time(table.cell(row, column), 'UTC'):%Y-%m-%d %H:%M}"
    return cells


def _true_dates(course: Course, sheet: str, table: Table, changed: list[int]) -> ChangedCells:
    """Return corrected grading dates for the `changed` rows, if the worksheet's clock is behind the course's.

    Moodle reads a date without a zone in its server's zone, and would skip these rows as changed since the
    download. Dates are never moved back: the apparent shift may only mean that Moodle has another deadline,
    and an earlier date would also make Moodle skip the row.
    """
    zone, column = course.settings.timezone, table.columns(*GRADED)[0]
    shift, cells = clock_shift(table, zone, course.sheet(sheet).due), ChangedCells()
    for row in changed if shift < timedelta() else ():
        with suppress(BlattwerkError):
            cells[row, column] = f"{parse_time(table.cell(row, column), zone) - shift:%Y-%m-%d %H:%M %z}"
    return cells


def _not_overtaken(
    rows: list[StudentRow], uploads: Uploads, results: Results, report: Exported
) -> list[StudentRow]:
    """Leave out the rows of those who uploaded again after the download that was graded."""
    listing, newest = Listing(uploads.participants), {person.key: person for person in uploads.participants}
    files: dict[AccountKey, list[UploadedFile]] = {}
    for file in uploads.files:
        for person in listing.rows(file.uploader):
            files.setdefault(person.key, []).append(file)
    kept = []
    for row in rows:
        person, own = newest.get(row.person.key, row.person), files.get(row.person.key, [])
        result = results.students.get(row.student.id)
        is_first = bool(files and person.time and result and result.status == "missing")
        if person.status == "reopened":
            report.name(
                "Reopened in Moodle, so the earlier attempt counts if it was taken in", row.student.id
            )
        elif person.status != "draft" and (all(map(person.is_newer, own)) if own else is_first):
            report.name("Left out, since Moodle has a newer upload: download and grade again", row.student.id)
            continue
        kept.append(row)
    return kept


def _add_comments(
    course: Course,
    table: Table,
    graded: list[tuple[StudentRow, StudentResult]],
    cells: ChangedCells,
    path: Path,
    report: Exported,
) -> int | None:
    """Add each result's sentence to `cells`. Return the comments' column if the upload must leave it out.

    The worksheet shows a teacher's comment without its formatting, and uploading it would overwrite the
    original. So if there is any such comment, the other rows' comments are written to `path` instead.
    """
    path.unlink(missing_ok=True)
    if (column := table.column(*_COMMENT)) is None:
        return None
    own = own_comment(course)
    written = {row for row in table.body() if (text := table.cell(row, column)) and not own.fullmatch(text)}
    for row, result in graded:
        text = comment(course, row.student, result)
        if row.number not in written:
            cells[row.number, column] = text
        if written and (old := own.search(table.cell(row.number, column))) and old[0] != text:
            report.name(_OUTDATED if row.number in written else _OUTDATED_OWN, row.student.id)
    if not written:
        return None
    others = tuple(() if row in written else each for row, each in enumerate(table.rows))
    write_file(path, gradebooks.for_upload(replace(table, rows=others), cells))
    report.written[path] = "the result as a comment, where no person wrote one. To use it, upload it first"
    return column
