"""Blattwerk inside `nbgrader generate_feedback` and `nbgrader export`, which follow any manual grading."""

import secrets
from fractions import Fraction
from functools import cached_property
from pathlib import Path
from typing import Any

from nbgrader.api import Gradebook
from nbgrader.plugins import CsvExportPlugin
from nbgrader.preprocessors import GetGrades

from blattwerk.files import dates
from blattwerk.files.storage import write_file
from blattwerk.generator.render.notebook_cells import cell_id
from blattwerk.grader.platforms.nbgrader.download import TIMESTAMP
from blattwerk.grader.platforms.nbgrader.export_records import read_links, read_marked
from blattwerk.grader.platforms.nbgrader.gradebook import enter_penalty
from blattwerk.grader.platforms.nbgrader.marked_notebook import PROVISIONAL
from blattwerk.nbgrader.feedback_gate import FeedbackGate

# raw_score, late_submission_penalty and score, counted from the end since nbgrader quotes no name.
_SCORES = slice(-5, -2)


def _update_penalty(book: Any, root: Path, sheet: str, student: str) -> None:
    """Work the late penalty out again. nbgrader stores it as points, so each manual grade outdates it."""
    marked = read_marked(root, sheet, student)
    if marked and (kept := Fraction(marked.kept)) < 1:
        enter_penalty(book, book.find_submission_notebook(sheet, sheet, student), kept)


def _make_releasable(folder: Path) -> None:
    """Add the exchange's two files, which release_feedback needs and a team mate's folder lacks."""
    needed = {
        TIMESTAMP: f"{dates.now():%Y-%m-%d %H:%M:%S.%f} UTC",
        "submission_secret.txt": secrets.token_hex(64),
    }
    for name, text in needed.items():
        if not (folder / name).exists():
            write_file(folder / name, text.encode())


class FollowManualGrades(GetGrades):  # type: ignore[misc]
    """Replaces Blattwerk's remarks in the feedback wherever a person has graded in the formgrader."""

    def _gate(self, sheet: str) -> FeedbackGate | None:
        """One for each run of nbgrader. None for an assignment that is not Blattwerk's."""
        coursedir = self.parent.parent.coursedir
        if sheet not in self._gates:
            link = read_links(root := Path(coursedir.root)).get(sheet)
            self._gates[sheet] = (
                FeedbackGate(root, root / coursedir.submitted_directory, sheet, link) if link else None
            )
        return self._gates[sheet]

    @cached_property
    def _gates(self) -> dict[str, FeedbackGate | None]:
        return {}

    def preprocess(self, nb: Any, resources: Any) -> tuple[Any, Any]:
        about, coursedir = resources["nbgrader"], self.parent.parent.coursedir
        sheet, student = about["assignment"], about["student"]
        if gate := self._gate(sheet):
            gate.let_through(student)
        with Gradebook(about["db_url"], coursedir.course_id) as book:
            _update_penalty(book, Path(coursedir.root), sheet, student)
            _make_releasable(Path(coursedir.format_path(coursedir.feedback_directory, student, sheet)))
            submission = book.find_submission_notebook(about["notebook"], sheet, student)
            grades = {grade.name: grade for grade in submission.grades}
            for cell in nb.cells:
                own = cell.metadata.get("blattwerk", {})
                grade = grades[cell.metadata.nbgrader.grade_id] if "by_hand" in own else None
                if (
                    grade
                    and grade.manual_score is not None
                    and (own.is_open or grade.manual_score != grade.auto_score)
                ):
                    cell.outputs = own.by_hand
            if not submission.needs_manual_grade:
                nb.cells = [cell for cell in nb.cells if cell.get("id") != cell_id(sheet, PROVISIONAL)]
        graded: tuple[Any, Any] = super().preprocess(nb, resources)
        return graded


def _statuses(gradebook: Any, root: Path) -> dict[tuple[str, str], str]:
    status = {}
    for assignment in gradebook.assignments:
        for each in assignment.submissions:
            key = (assignment.name, each.student_id)
            _update_penalty(gradebook, root, *key)
            is_missing = (marked := read_marked(root, *key)) and marked.is_missing and not each.score
            status[key] = "review" if each.needs_manual_grade else "missing" if is_missing else "graded"
    return status


class ExportWithStatus(CsvExportPlugin):  # type: ignore[misc]
    """nbgrader's table with a last column `status`, and with no score where a person has yet to grade."""

    def export(self, gradebook: Any) -> None:
        status = _statuses(gradebook, Path(self.parent.coursedir.root))
        super().export(gradebook)
        path = Path(self.to or "grades.csv")
        header, *rows = (line.split(b",") for line in path.read_bytes().splitlines())
        waiting = []
        for row in rows:
            name, student = (
                row[header.index(key)].decode(errors="replace") for key in (b"assignment", b"student_id")
            )
            row.append((found := status.get((name, student), "missing")).encode())
            if found == "review":
                row[_SCORES] = [b""] * 3
                waiting.append(f"{student} ({name})")
        write_file(path, b"".join(b",".join(row) + b"\n" for row in ([*header, b"status"], *rows)))
        if waiting:
            self.log.warning("No score yet, since they need manual grading: %s", ", ".join(waiting))
