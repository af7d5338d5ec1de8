"""The whole class on paper: the sheets in roster order, and a key for marking by hand."""

import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import msgspec

from blattwerk.files import paths
from blattwerk.files.storage import write_file
from blattwerk.generator.course.course import Course
from blattwerk.generator.course.settings import Sheet
from blattwerk.generator.issue.layout import SheetLayout
from blattwerk.generator.issue.record import Issued
from blattwerk.generator.issue.teams import as_issued
from blattwerk.generator.render.build_document import Heading, compose
from blattwerk.generator.render.document import Document
from blattwerk.generator.render.formats import Renderer
from blattwerk.workers import Progress

STUDENTS_PER_FILE = 1000  # A PDF is joined in memory.


class Printed(msgspec.Struct):
    """What the print files were made from."""

    inputs: str
    boxes: bool


def update_print_files(
    course: Course, sheet: Sheet, issued: Issued, wanted: Printed, progress: Progress, *, is_asked: bool
) -> list[str]:
    """Write the print files if asked to, or renew those that are there and out of date. Returns notices."""
    record = paths.printed_file(course.root, sheet.name)
    if not is_asked:
        if not (_print_files(course, sheet) or _key_file(course, sheet).exists()):
            return []
        try:
            before = msgspec.json.decode(record.read_bytes(), type=Printed)
        except (FileNotFoundError, msgspec.DecodeError):
            before = Printed("", wanted.boxes)
        if before.inputs == wanted.inputs:
            return []
        wanted = Printed(wanted.inputs, before.boxes or wanted.boxes)
    _write(course, sheet, issued, wanted.boxes, progress)
    write_file(record, msgspec.json.encode(wanted))
    how = "with" if wanted.boxes else "without"
    return (
        [] if is_asked else [f"The print file and its key were out of date, and are made anew, {how} boxes."]
    )


def _write(course: Course, sheet: Sheet, issued: Issued, boxes: bool, progress: Progress) -> None:
    layout, renderer = SheetLayout(course.library, sheet, issued.entries), Renderer(course.templates, boxes)

    def documents(label: str, solved: bool) -> Iterator[Document]:
        for done, student in enumerate(as_issued(course, sheet, issued), 1):
            items = layout.items(issued.students[student.id])
            yield compose(Heading.of(course, sheet, student), items, solved=solved)
            progress(label, done, len(course.roster))

    sheets, written = documents("Print file", solved=False), set()
    for number, _ in enumerate(range(0, len(course.roster), STUDENTS_PER_FILE), 1):
        name = f"{sheet.name}-print{f'.{number}' if number > 1 else ''}.pdf"
        written.add(path := paths.release_root(course.root) / name)
        write_file(path, renderer.print_file(islice(sheets, STUDENTS_PER_FILE)))
    key = renderer.answer_key(documents("Answer key", solved=True))
    write_file(_key_file(course, sheet), key)
    for path in set(_print_files(course, sheet)) - written:  # of a class that was larger
        path.unlink()


def _print_files(course: Course, sheet: Sheet) -> list[Path]:
    own = re.compile(rf"{re.escape(sheet.name)}-print(\.\d+)?\.pdf")
    return [path for path in paths.release_root(course.root).glob("*.pdf") if own.fullmatch(path.name)]


def _key_file(course: Course, sheet: Sheet) -> Path:
    return paths.solutions_root(course.root) / f"{sheet.name}-key.pdf"
