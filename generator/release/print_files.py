"""The whole class on paper: the sheets in roster order, and a key for marking by hand.

An exam, and any sheet with boxes, is printed with codes, so that its scans can be read.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

import msgspec

from blattwerk.files import paths
from blattwerk.files.storage import write_file
from blattwerk.generator.course.course import Course
from blattwerk.generator.course.roster import Student
from blattwerk.generator.course.settings import Sheet
from blattwerk.generator.issue.layout import SheetLayout
from blattwerk.generator.issue.record import Issued
from blattwerk.generator.issue.teams import as_issued, spare_holders
from blattwerk.generator.release.papers import print_papers, spare_label
from blattwerk.generator.render.build_document import Heading, compose
from blattwerk.generator.render.document import Document
from blattwerk.generator.render.formats import Renderer
from blattwerk.workers import Progress

STUDENTS_PER_FILE = 1000  # A PDF is joined in memory.


class PrintInputs(msgspec.Struct):
    """What the print files were made from."""

    inputs: str
    boxes: bool


def update_print_files(
    course: Course, sheet: Sheet, issued: Issued, wanted: PrintInputs, progress: Progress, *, is_asked: bool
) -> list[str]:
    """Write the print files if asked to, or renew those that are there and out of date. Returns notices."""
    record = paths.print_inputs_file(course.root, sheet.name)
    if not is_asked:
        if not (_print_files(course, sheet) or _key_file(course, sheet).exists()):
            return []
        try:
            before = msgspec.json.decode(record.read_bytes(), type=PrintInputs)
        except (FileNotFoundError, msgspec.DecodeError):
            before = PrintInputs("", wanted.boxes)
        if before.inputs == wanted.inputs:
            return []
        wanted = PrintInputs(wanted.inputs, before.boxes or wanted.boxes)
    is_coded = wanted.boxes or sheet.exam
    _write(course, sheet, issued, is_coded, progress)
    write_file(record, msgspec.json.encode(wanted))
    how = "with" if is_coded else "without"
    return (
        [] if is_asked else [f"The print file and its key were out of date, and are made anew, {how} boxes."]
    )


def _write(course: Course, sheet: Sheet, issued: Issued, is_coded: bool, progress: Progress) -> None:
    layout, renderer = SheetLayout(course.library, sheet, issued.entries), Renderer(course.templates)
    students = as_issued(course, sheet, issued)
    spares = spare_holders(course, sheet) if is_coded else ()

    def documents(label: str, holders: Sequence[Student], solved: bool) -> Iterator[Document]:
        for done, holder in enumerate(holders, 1):
            shown = replace(holder, id=spare_label(course, holder)) if holder in spares else holder
            yield compose(
                Heading.of(course, sheet, shown), layout.items(issued.students[holder.id]), solved=solved
            )
            progress(label, done, len(holders))

    for path in paths.release_folder(course.root, sheet.name).glob(f"*/{sheet.name}-paper.pdf"):
        path.unlink()
    if is_coded:
        files = print_papers(course, sheet, issued, STUDENTS_PER_FILE, progress)
    else:
        sheets, starts = documents("Print file", students, False), range(0, len(students), STUDENTS_PER_FILE)
        files = (renderer.print_file(islice(sheets, STUDENTS_PER_FILE)) for _ in starts)
    written = set()
    for number, pdf in enumerate(files, 1):
        name = f"{sheet.name}-print{f'.{number}' if number > 1 else ''}.pdf"
        written.add(path := paths.release_root(course.root) / name)
        write_file(path, pdf)
    key = renderer.answer_key(documents("Answer key", (*students, *spares), True))
    write_file(_key_file(course, sheet), key)
    for path in set(_print_files(course, sheet)) - written:  # of a class that was larger
        path.unlink()


def _print_files(course: Course, sheet: Sheet) -> list[Path]:
    own = re.compile(rf"{re.escape(sheet.name)}-print(\.\d+)?\.pdf")
    return [path for path in paths.release_root(course.root).glob("*.pdf") if own.fullmatch(path.name)]


def _key_file(course: Course, sheet: Sheet) -> Path:
    return paths.solutions_root(course.root) / f"{sheet.name}-key.pdf"
