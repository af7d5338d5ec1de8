"""nbgrader's database: cells, students and marks. Manual grades are never touched."""

import hashlib
import re
from collections.abc import Mapping, Sequence
from datetime import UTC
from fractions import Fraction
from pathlib import Path
from typing import Any

from nbgrader import api, dbutil

from blattwerk.errors import BlattwerkError
from blattwerk.files.tables import defuse
from blattwerk.generator.course.roster import Student
from blattwerk.generator.course.settings import Sheet
from blattwerk.generator.render.notebook_cells import test_id
from blattwerk.grader.marking.paper import Paper
from blattwerk.grader.platforms.nbgrader.folder import Marked
from blattwerk.grader.platforms.nbgrader.notebooks import TEST_SOURCE
from blattwerk.grader.platforms.nbgrader.slots import Slot
from blattwerk.grader.results import StudentResult
from blattwerk.verdicts import hundredths

_KERNEL = '{"display_name": "Python 3", "language": "python", "name": "python3"}'


def open_gradebook(path: Path, course_id: str) -> Any:
    """Open nbgrader's database, or make it."""
    url = f"sqlite:///{path}"
    if not path.exists() or not path.stat().st_size:
        _stamp_version(url)
    return api.Gradebook(url, course_id)


def _stamp_version(url: str) -> None:
    """Left to itself, nbgrader asks the `alembic` command, which takes seconds and may not be on PATH."""
    from alembic.migration import MigrationContext
    from alembic.script import ScriptDirectory
    from sqlalchemy import NullPool, create_engine

    with create_engine(url, poolclass=NullPool).begin() as connection:
        MigrationContext.configure(connection).stamp(ScriptDirectory(dbutil.ALEMBIC_DIR), "head")


def enter_sheet(book: Any, sheet: Sheet, slots: Sequence[Slot]) -> None:
    """Unlike generate_assignment, this can add and remove cells after there are submissions."""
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
    """By nbgrader's id for each, which may be a login."""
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
    """nbgrader puts names into CSV and HTML as they are."""
    return defuse(" ".join(re.sub(r'[,;"<>\\]', " ", text).split()))


def auto_scores(book: Any, sheet: str) -> dict[str, dict[str, float | None]]:
    """The automatic scores that the gradebook holds for a sheet, by student and cell."""
    grade, notebook, submission = api.Grade, api.SubmittedNotebook, api.SubmittedAssignment
    rows = (
        book.db.query(submission.student_id, api.BaseCell.name, grade.auto_score)
        .filter(grade.cell_id == api.BaseCell.id, grade.notebook_id == notebook.id)
        .filter(notebook.assignment_id == submission.id)
        .filter(submission.assignment_id == api.Assignment.id, api.Assignment.name == sheet)
    )
    scores: dict[str, dict[str, float | None]] = {}
    for student, cell, score in rows:
        scores.setdefault(student, {})[cell] = score
    return scores


def enter_marks(
    submission: Any, slots: Sequence[Slot], paper: Paper, result: StudentResult, before: Marked | None
) -> dict[str, str]:
    """Returns a digest of each slot's answer, by which the next run knows a manual grade to be outdated."""
    grades, answers = {grade.name: grade for grade in submission.grades}, {}
    for slot in slots:
        grade, parts = grades[test_id(slot.name)], slot.parts(paper.items)
        variables = [item.variables[part.name] for item, part in parts]
        points = sum(paper.points(item, part) for item, part in parts)
        is_open = bool(result.reason) or any(map(paper.needs_a_person, variables))
        judged = repr([result.reason, *(paper.marks[variable].answer.text for variable in variables)])
        answers[slot.name] = hashlib.sha256(judged.encode()).hexdigest()[:16]
        grade.auto_score = None if is_open and not points else float(points)
        if grade.manual_score is None:
            grade.needs_manual_grade = is_open
        elif not before or before.answers.get(slot.name) != answers[slot.name]:
            grade.needs_manual_grade = True
    return answers


def enter_penalty(book: Any, submission: Any, kept: Fraction) -> None:
    """A share of the score as it stands, manual grades included."""
    book.db.commit()
    earned = Fraction(str(round(submission.score, 6)))
    left = hundredths(earned * kept)
    submission.late_submission_penalty = float(earned - left) if kept < 1 else None
    book.db.commit()
