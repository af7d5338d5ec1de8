"""Entering a sheet's cells and the roster into nbgrader's gradebook. Manual grades are never touched."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import UTC
from pathlib import Path
from typing import Any

from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from nbgrader import api, dbutil
from sqlalchemy import NullPool, create_engine
from sqlalchemy.exc import DBAPIError

from blattwerk.errors import BlattwerkError
from blattwerk.files.tables import defuse
from blattwerk.generator.course.roster import Student
from blattwerk.generator.course.settings import Sheet
from blattwerk.generator.render.notebook_cells import test_id
from blattwerk.grader.platforms.nbgrader.master import TEST_SOURCE
from blattwerk.grader.platforms.nbgrader.slots import Slot

_KERNEL = '{"display_name": "Python 3", "language": "python", "name": "python3"}'


@contextmanager
def open_gradebook(path: Path, course_id: str) -> Iterator[Any]:
    """Open nbgrader's database, or make it."""
    url = f"sqlite:///{path}"
    try:
        if not path.exists() or not path.stat().st_size:
            _stamp_version(url)
        with api.Gradebook(url, course_id) as book:
            yield book
    except DBAPIError as error:
        raise BlattwerkError(f"nbgrader's gradebook {path} cannot be written: {error.orig}.") from error


def _stamp_version(url: str) -> None:
    """Record the schema's version. nbgrader would ask the `alembic` command, which may not be on PATH."""
    with create_engine(url, poolclass=NullPool).begin() as connection:
        MigrationContext.configure(connection).stamp(ScriptDirectory(dbutil.ALEMBIC_DIR), "head")


def enter_sheet(book: Any, sheet: Sheet, slots: Sequence[Slot]) -> None:
    """Add or update the assignment. Unlike generate_assignment, this also works after submissions."""
    name = sheet.name
    due = sheet.due.astimezone(UTC).replace(tzinfo=None) if sheet.due else None
    book.update_or_create_assignment(name, duedate=due)
    notebook = book.update_or_create_notebook(name, name, kernelspec=_KERNEL)
    _drop_cells(book, notebook, {each for slot in slots for each in (slot.name, test_id(slot.name))})
    tests = {cell.name: cell for cell in notebook.grade_cells}
    answers = {cell.name: cell for cell in notebook.solution_cells}
    sources = {cell.name: cell for cell in notebook.source_cells}

    def enter(known: Mapping[str, Any], kind: Any, name: str, **fields: Any) -> Any:
        cell = known.get(name) or kind(name=name, notebook=notebook)
        for field, value in fields.items():
            setattr(cell, field, value)
        book.db.add(cell)
        return cell

    # One transaction: the gradebook's own methods commit each cell, which takes over a second for a sheet.
    submissions = list(notebook.submissions)
    for slot in slots:
        test = enter(tests, api.GradeCell, test_id(slot.name), max_score=float(slot.points), cell_type="code")
        enter(sources, api.SourceCell, test.name, cell_type="code", locked=True, source=TEST_SOURCE)
        answer = enter(answers, api.SolutionCell, slot.name)
        enter(sources, api.SourceCell, slot.name, cell_type="code", locked=False)
        if submissions and test.name not in tests:
            book.db.flush()  # gives the cells their ids
            for submission in submissions:
                book.db.add(api.Grade(cell_id=test.id, notebook=submission))
                book.db.add(api.Comment(cell_id=answer.id, notebook=submission))
    book.db.commit()


def _drop_cells(book: Any, notebook: Any, wanted: set[str]) -> None:
    cells = [cell for cell in (*notebook.grade_cells, *notebook.solution_cells) if cell.name not in wanted]
    grades = [grade for cell in cells for grade in cell.grades]
    comments = [comment for cell in cells for comment in cell.comments]
    _refuse_manual(grades, comments)
    for each in (*grades, *comments, *cells, *(c for c in notebook.source_cells if c.name not in wanted)):
        book.db.delete(each)
    book.db.commit()


def _refuse_manual(grades: Sequence[Any], comments: Sequence[Any]) -> None:
    by_hand = [grade for grade in grades if grade.manual_score is not None or grade.extra_credit]
    if manual := by_hand + [comment for comment in comments if comment.manual_comment]:
        each = manual[0]
        raise BlattwerkError(
            f"nbgrader's gradebook holds a manual grade or comment of {each.student.id} for {each.name}, "
            "which is no longer a cell of this sheet. Clear it in the formgrader, or export to a new folder."
        )


def enter_students(book: Any, students: Mapping[str, Student]) -> None:
    """Add or update the students. The keys are nbgrader's ids, which may be logins."""
    known = {student.id: student for student in book.students}
    for id, student in students.items():
        last, comma, first = student.name.partition(",")
        if not comma:
            first, _, last = student.name.rpartition(" ")
        entry = known.get(id) or api.Student(id=id)
        entry.first_name, entry.last_name, entry.email = map(_plain, (first, last, student.email))
        book.db.add(entry)
        if student.id not in students and student.id in known and not known[student.id].submissions:
            book.db.delete(known[student.id])
    book.db.commit()


def _plain(text: str) -> str:
    """Remove what would be markup, since nbgrader puts names into CSV and HTML unescaped."""
    return defuse(" ".join(re.sub(r'[,;"<>\\]', " ", text).split()))
