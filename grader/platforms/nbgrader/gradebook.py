"""The marks in nbgrader's gradebook. Manual grades are never touched."""

import hashlib
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from nbgrader import api

from blattwerk.generator.render.notebook_cells import test_id
from blattwerk.grader.marking.marked_work import MarkedWork
from blattwerk.grader.platforms.nbgrader.export_records import LastMarking
from blattwerk.grader.platforms.nbgrader.slots import Slot
from blattwerk.grader.results import StudentResult
from blattwerk.verdicts import hundredths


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
    submission: Any,
    slots: Sequence[Slot],
    work: MarkedWork,
    result: StudentResult,
    before: LastMarking | None,
) -> dict[str, str]:
    """Store the automatic scores. Returns a digest of each answer, to notice later that it has changed."""
    grades, answers = {grade.name: grade for grade in submission.grades}, {}
    for slot in slots:
        grade, parts = grades[test_id(slot.name)], slot.parts(work.items)
        variables = [item.variables[part.name] for item, part in parts]
        points = sum(work.points(item, part) for item, part in parts)
        is_open = bool(result.reason) or any(map(work.needs_a_person, variables))
        judged = repr([result.reason, *(work.marks[variable].answer.text for variable in variables)])
        answers[slot.name] = hashlib.sha256(judged.encode()).hexdigest()[:16]
        grade.auto_score = None if is_open and not points else float(points)
        if grade.manual_score is None:
            grade.needs_manual_grade = is_open
        elif not before or before.answers.get(slot.name) != answers[slot.name]:
            grade.needs_manual_grade = True
    return answers


def enter_penalty(book: Any, submission: Any, kept: Fraction) -> None:
    """Store the late penalty so that `kept` of the current score remains, manual grades included."""
    book.db.commit()
    earned = Fraction(str(round(submission.score, 6)))
    left = hundredths(earned * kept)
    submission.late_submission_penalty = float(earned - left) if kept < 1 else None
    book.db.commit()
