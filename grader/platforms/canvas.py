"""Canvas: the names in its download, and one assignment's column of its gradebook."""

import re
from fractions import Fraction
from pathlib import Path

from blattwerk.errors import BlattwerkError
from blattwerk.files import paths
from blattwerk.files.storage import write_file
from blattwerk.files.tables import Table, fold
from blattwerk.generator.course.course import Course
from blattwerk.generator.course.roster import is_canvas
from blattwerk.generator.course.settings import Sheet
from blattwerk.grader.platforms import gradebooks
from blattwerk.grader.platforms.accounts import Uploader, Uploads
from blattwerk.grader.platforms.student_zips import Exported
from blattwerk.grader.platforms.worksheets import read_worksheet
from blattwerk.grader.results import Results

_ASSIGNMENT = re.compile(r"(?P<title>.*) \((?P<id>\d+)\)", re.DOTALL)
_EXEMPT = ("EX", "N/A")
# A group's name can end in a number, as in team_2_4713_99003_a.ipynb, so ids that are long are tried first.
_FILES = (
    re.compile(r"(?P<late>LATE_|late_)?(?P<name>anon)_(?P<number>[A-Za-z0-9]{1,18})_(?P<upload>\d{1,18})_.+"),
    re.compile(r"(?P<name>[^\d]*?)_(?P<late>LATE_|late_)?(?P<number>\d{3,18})_(?P<upload>\d{3,18})_.+"),
    re.compile(r"(?P<name>.*?)_(?P<late>LATE_|late_)(?P<number>\d{1,18})_(?P<upload>\d{1,18})_.+"),
    re.compile(r"(?P<name>.*?)_(?P<late>)(?P<number>\d{3,18})_(?P<upload>\d{3,18})_.+"),
    re.compile(r"(?P<name>[^\d_]*)_(?P<late>)(?P<number>\d{1,18})_(?P<upload>\d{1,18})_.+"),
)


def uploader(name: str) -> Uploader | None:
    match = next(filter(None, (pattern.fullmatch(name) for pattern in _FILES)), None)
    if "." not in name or not match:
        return None
    number, upload, late = match["number"], match["upload"], bool(match["late"])
    is_plain = not re.search(r"[\d_]", match["name"])
    certain = late or (is_plain and min(len(number), len(upload)) >= 3)
    return Uploader("canvas", match["name"], "", number, late, int(upload), certain)


def export_gradebook(
    course: Course,
    sheet: Sheet,
    results: Results,
    uploads: Uploads,
    gradebook: Path,
    wanted: str | None = None,
) -> Exported:
    report, table = Exported(), read_worksheet(gradebook)
    if not is_canvas(table):
        raise BlattwerkError(
            f"{table.name} lacks the columns Student, ID and Section. In Canvas, use Grades > Export."
        )
    column = _column(table, sheet, wanted)
    most = _points_possible(table, column)
    rows = []
    cells: dict[tuple[int, int], str] = {}
    for row in gradebooks.linked(course, table, uploads, report):
        if table.cell(row.number, column).upper() in _EXEMPT:
            report.name("Excused or not assigned in Canvas, left so", row.student.id)
        elif row.student.id in results.excused:
            cells[row.number, column] = "EX"
            report.name("Excused, and entered as EX", row.student.id)
        else:
            rows.append(row)
    separator = ";" if table.separator == ";" else ","
    graded = list(gradebooks.settled(table, column, rows, results, report))
    for row, result in graded:
        cells |= gradebooks.fill_grade(
            table, row, column, result, most, separator == ";", report, has_bonus=True
        )
    path = paths.exports_folder(course.root, sheet.name) / "canvas-gradebook.csv"
    write_file(path, gradebooks.for_upload(table, cells, separator))
    report.written[path] = f"{len(graded)} grades in '{table.headers[column]}', for Grades > Import"
    return report


def _column(table: Table, sheet: Sheet, wanted: str | None) -> int:
    """Find the assignment's column, by name alone: a guess could overwrite another one's grades."""
    names = [wanted] if wanted else [sheet.name, sheet.title, sheet.title.partition(":")[0]]
    assignments = {
        column: match
        for column, header in enumerate(table.headers)
        if (match := _ASSIGNMENT.fullmatch(header))
    }
    if not assignments:
        raise BlattwerkError(
            f"{table.name} has no assignment's column, such as 'Blatt 1 (123)'. "
            "Publish the assignment in Canvas, and export the gradebook again."
        )

    def same(a: str, b: str) -> bool:
        return fold(a) == fold(b) and re.findall(r"\d+", a) == re.findall(r"\d+", b)

    found = [
        column
        for column, match in assignments.items()
        if any(same(name, text) for name in names for text in (match[0], match["title"], match["id"]))
    ]
    if len(found) != 1:
        listed = ", ".join(f"'{assignments[column][0]}'" for column in found or assignments)
        raise BlattwerkError(
            f"{table.name} has {'several columns' if found else 'no column'} called '{names[0]}'. "
            f"Choose one with --column: {listed}."
        )
    return found[0]


def _points_possible(table: Table, column: int) -> Fraction | None:
    for row in table.body():
        if not table.cell(row, table.column("ID")) and table.cell(row, table.column("Student", "LastName")):
            text = table.cell(row, column)
            if text and gradebooks.read_number(text) is None:
                raise BlattwerkError(
                    f"{table.where(row)}: the points possible, '{text[:40]}', are no number."
                )
            return gradebooks.read_number(text)
    raise BlattwerkError(f"{table.name} lacks the row 'Points Possible'. Use the file as Canvas exports it.")
