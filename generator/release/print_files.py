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
from blattwerk.generator.render.pdf import join_pdfs
from blattwerk.workers import Progress

STUDENTS_PER_FILE = 1000  # A PDF is joined in memory.


class PrintInputs(msgspec.Struct):
    """What the print files were made from."""

    inputs: str
    boxes: bool


def update_print_files(
    course: Course,
    sheet: Sheet,
    issued: Issued,
    wanted: PrintInputs,
    progress: Progress,
    *,
    is_asked: bool,
    has_pdfs: bool,
) -> list[str]:
    """Write the print files if asked to, or renew those that are there and out of date. Returns notices.

    `has_pdfs` says that the students' own PDFs are up to date, so that they need only be joined.
    """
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
    _write(course, sheet, issued, is_coded, has_pdfs, progress)
    write_file(record, msgspec.json.encode(wanted))
    how = "with" if is_coded else "without"
    renewed = f"The print file and its key were out of date, and are made anew, {how} boxes."
    return [
        *([] if is_asked else [renewed]),
        *(_needing_a_computer(course, sheet, issued) if sheet.exam else ()),
    ]


def _needing_a_computer(course: Course, sheet: Sheet, issued: Issued) -> Iterator[str]:
    """Name the exercises that come with a file or ask for code, since an exam's paper offers neither."""
    layout = SheetLayout(course.library, sheet, issued.entries)
    for entry in sheet.entries:
        drawn = (record[entry.id][-1] for record in issued.students.values() if entry.id in record)
        if (stored := max(drawn, key=lambda each: each.edition, default=None)) is None:
            continue
        item = layout.item(entry, stored)
        if files := item.files():
            yield f"Exercise '{entry.id}' needs {' and '.join(files)}, which nobody has in an exam on paper."
        if code := [part.name for part in item.parts if part.kind.is_function]:
            yield f"Exercise '{entry.id}' asks for code ({', '.join(code)}), which nobody can run on paper."


def _write(
    course: Course, sheet: Sheet, issued: Issued, is_coded: bool, has_pdfs: bool, progress: Progress
) -> None:
    layout, renderer = SheetLayout(course.library, sheet, issued.entries), Renderer(course.templates)
    students = as_issued(course, sheet, issued)
    spares = spare_holders(course, sheet) if is_coded else ()
    is_worked = bool(course.templates.own_files("key.typ.j2"))  # The built-in key shows no worked solutions.

    def document(holder: Student, solved: bool) -> Document:
        shown = replace(holder, id=spare_label(course, holder)) if holder in spares else holder
        items = layout.items(issued.students[holder.id])
        return compose(Heading.of(course, sheet, shown), items, solved=solved, worked=is_worked)

    def pdf_of(student: Student) -> bytes:
        own = paths.release_folder(course.root, sheet.name) / student.id / f"{sheet.name}.pdf"
        if has_pdfs and own.is_file():
            return own.read_bytes()
        return renderer.typeset(renderer.typst_source(document(student, solved=False)))

    for path in paths.release_folder(course.root, sheet.name).glob(f"*/{sheet.name}-paper.pdf"):
        path.unlink()
    if is_coded:
        files = print_papers(course, sheet, issued, STUDENTS_PER_FILE, progress)
    else:
        sheets = map(pdf_of, _counted(students, "Print file", progress))
        starts = range(0, len(students), STUDENTS_PER_FILE)
        files = (join_pdfs(islice(sheets, STUDENTS_PER_FILE), two_sided=True) for _ in starts)
    written = set()
    for number, pdf in enumerate(files, 1):
        name = f"{sheet.name}-print{f'.{number}' if number > 1 else ''}.pdf"
        written.add(path := paths.release_root(course.root) / name)
        write_file(path, pdf)
    solved = (document(each, solved=True) for each in _counted((*students, *spares), "Answer key", progress))
    write_file(_key_file(course, sheet), renderer.answer_key(solved))
    for path in set(_print_files(course, sheet)) - written:  # of a class that was larger
        path.unlink()


def _counted(holders: Sequence[Student], label: str, progress: Progress) -> Iterator[Student]:
    for done, holder in enumerate(holders, 1):
        progress(label, done, len(holders))
        yield holder


def _print_files(course: Course, sheet: Sheet) -> list[Path]:
    own = re.compile(rf"{re.escape(sheet.name)}-print(\.\d+)?\.pdf")
    return [path for path in paths.release_root(course.root).glob("*.pdf") if own.fullmatch(path.name)]


def _key_file(course: Course, sheet: Sheet) -> Path:
    return paths.solutions_root(course.root) / f"{sheet.name}-key.pdf"
