"""Blattwerk inside `nbgrader autograde`.

No kernel is started. Marking happens in nbgrader's own process, which has the key, and students' code runs in
Blattwerk's isolated one, which has not.
"""
# nbformat and nbconvert are only partly typed.
# mypy: allow-untyped-calls

import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

import nbformat
from nbconvert.exporters import NotebookExporter
from nbgrader.api import Gradebook
from nbgrader.converters import NbGraderException
from nbgrader.preprocessors import NbGraderPreprocessor

from blattwerk.errors import BlattwerkError
from blattwerk.files import paths
from blattwerk.generator.course.course import Course
from blattwerk.generator.course.roster import Student, check_ids
from blattwerk.generator.issue.layout import SheetLayout
from blattwerk.generator.issue.record import require_issued
from blattwerk.generator.render.build_document import Heading
from blattwerk.generator.render.notebook_cells import test_id
from blattwerk.grader.changes import HEADING
from blattwerk.grader.grading.cases import GradingCase, gather
from blattwerk.grader.grading.marked_files import move_marks_with_files
from blattwerk.grader.grading.marker import Marker
from blattwerk.grader.grading.options import GradeOptions
from blattwerk.grader.intake import take_in
from blattwerk.grader.notebooks.notebook_file import read_notebook
from blattwerk.grader.overrides.judged_answers import record_judged
from blattwerk.grader.overrides.table import upgrade_overrides
from blattwerk.grader.platforms.nbgrader import gradebook, marked_notebook
from blattwerk.grader.platforms.nbgrader.course_export import students_there
from blattwerk.grader.platforms.nbgrader.export_records import (
    LastMarking,
    Link,
    read_links,
    read_marked,
    write_marked,
)
from blattwerk.grader.platforms.nbgrader.gradebook_setup import enter_sheet, enter_students
from blattwerk.grader.platforms.nbgrader.slots import slots
from blattwerk.grader.sandbox.runner import Runner
from blattwerk.grader.status import SheetRecords
from blattwerk.portal.deadline_drafts import settle_drafts


class AutogradeRun:
    """One sheet in one call of autograde. The files of submitted/ are taken in exactly as `grade` does."""

    def __init__(self, coursedir: Any, name: str, link: Link, log: Any) -> None:
        self.coursedir, self.root, self.log = coursedir, Path(coursedir.root), log
        home = (self.root / link.course).resolve()
        if not paths.course_file(home).is_file():
            raise BlattwerkError(
                f"The course is no longer in {home}. Run there: blattwerk export nbgrader {name} {self.root}"
            )
        self.course = course = Course(home)
        self.sheet = sheet = course.sheet(name)
        submitted = self.root / coursedir.submitted_directory
        for notice in settle_drafts(course, name):
            log.warning("%s", notice)
        with course.lock():
            issued = require_issued(home, name)
            check_ids(course.roster, name, issued.students)
            with course.decisions_lock():
                upgrade_overrides(home, name)
            holdings = take_in(home, name, [submitted], zone=course.settings.timezone, due=sheet.due)
            with course.decisions_lock():
                move_marks_with_files(SheetRecords(course, sheet, issued))
            gathered = gather(course, sheet, issued, holdings)
        for notice in gathered.notices:
            log.warning("%s", notice)
        for file in gathered.files:
            if file.state == "problem":
                log.warning("%s: %s", file.file, file.reason)
        layout, runner = (
            SheetLayout(course.library, sheet, issued.entries),
            Runner(isolated=not link.unisolated),
        )
        weakref.finalize(self, runner.close)  # nbgrader does not say when it is done.
        self.marker = Marker(course, layout, runner, GradeOptions(unisolated=link.unisolated))
        # Tie new overrides to their answers for the whole class, even if only one student is marked.
        new = [case for case in gathered.cases if any(o.answer is None for o in case.overrides.values())]
        with course.lock():
            record_judged(home, name, ((case.overrides, self.marker.mark(case)[1]) for case in new))
        self.slots = slots(layout)
        self.students = students_there(course, submitted)
        self.cases = {student.id: case for case in gathered.cases for student in case.records}
        with self._book() as book:
            # Read now: nbgrader zeroes the scores of whoever has no file of the right name before marking.
            self.scores = gradebook.auto_scores(book, name)
            enter_sheet(book, sheet, self.slots)
            enter_students(book, self.students)

    def _book(self) -> Any:
        return Gradebook(self.coursedir.db_url, self.coursedir.course_id)

    def also_due(self) -> Iterator[str]:
        """The students to mark, including team mates and others without a notebook in submitted/."""
        asked = {s.id for id, s in self.students.items() if fnmatchcase(id, self.coursedir.student_id)}
        with self._book() as book:
            earlier = {each.student_id for each in book.assignment_submissions(self.sheet.name)}
        for id, student in self.students.items():
            case = self.cases[student.id]
            has_mark = case.submission or case.held or case.overrides or id in earlier
            if has_mark and any(member.id in asked for member in case.records):
                yield id

    def mark(self, id: str) -> Any:
        name, student = self.sheet.name, self.students.get(id, Student(id, id))
        case = self.cases.get(student.id) or GradingCase({student: {}}, held="Not in the roster.")
        student = next(member for member in case.records if member.id == student.id)  # in this sheet's team
        paper, result = self.marker.mark(case)
        if result.status == "review":
            self.log.warning("%s needs manual grading. %s", id, result.reason or case.held)
        with self._book() as book:
            submission = book.find_submission_notebook(name, name, id)
            before = read_marked(self.root, name, id)
            answers = gradebook.enter_marks(submission, self.slots, paper, result, before)
            if before:
                self._report_changes(id, submission)
            gradebook.enter_penalty(book, submission, case.late.kept)
        write_marked(
            self.root, name, id, LastMarking(answers, str(case.late.kept), result.status == "missing")
        )
        file = case.submission if result.file and not case.paper else None
        submitted = read_notebook(file.path.read_bytes(), file.file) if file else None
        heading = Heading.of(self.course, self.sheet, student)
        data = marked_notebook.marked(self.course.templates, heading, self.slots, paper, result, submitted)
        return nbformat.reads(data.decode(), as_version=4)

    def _report_changes(self, id: str, submission: Any) -> None:
        def shown(score: float | None) -> str:
            return "open" if score is None else f"{score:g}"

        before = self.scores.get(id, {})
        after = {grade.name: grade.auto_score for grade in submission.grades}
        changed = [
            f"{slot.name} {shown(before[cell])} -> {shown(after[cell])}"
            for slot in self.slots
            if (cell := test_id(slot.name)) in before and before[cell] != after[cell]
        ]
        if changed:
            self.log.warning("%s: %s (%s)", HEADING, id, "; ".join(changed))


class MarkWithBlattwerk(NbGraderPreprocessor):  # type: ignore[misc]
    """Takes the place of Execute, SaveAutoGrades and AssignLatePenalties."""

    def preprocess(self, nb: Any, resources: Any) -> tuple[Any, Any]:
        about = resources["nbgrader"]
        with _reported(self.log):
            return self.parent.runs[about["assignment"]].mark(about["student"]), resources


class SubmissionExporter(NotebookExporter):
    """Sets autograde up for Blattwerk's sheets, and leaves any other assignment to nbgrader.

    Preprocessors alone come too late: by then nbgrader has refused a renamed or unreadable file.
    """

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        autograde: Any = self.parent
        coursedir = autograde.coursedir
        names = sorted({Path(folder).name for folder in autograde.assignments})
        with _reported(self.log):
            links = read_links(Path(coursedir.root))
            if not links:
                raise BlattwerkError("blattwerk.json is missing. Run `blattwerk export nbgrader` again.")
            if 0 < len(links.keys() & names) < len(names):
                raise BlattwerkError("Autograde Blattwerk's sheets and other assignments in separate calls.")
            self.runs = {
                name: AutogradeRun(coursedir, name, links[name], self.log) for name in names if name in links
            }
        if not self.runs:
            return
        folders = {Path(folder) for folder in autograde.assignments} | {
            Path(coursedir.format_path(coursedir.submitted_directory, id, name))
            for name, run in self.runs.items()
            for id in run.also_due()
        }
        autograde.assignments = {str(folder): [str(folder / f"{folder.name}.ipynb")] for folder in folders}
        autograde.sanitize_preprocessors = []
        autograde.autograde_preprocessors = [MarkWithBlattwerk]
        # An override, a corrected key or a team mate's upload changes a mark, but no timestamp.
        autograde.force = True

    def from_filename(self, filename: str, resources: Any = None, **options: Any) -> Any:
        if self.runs:
            return self.from_notebook_node(nbformat.v4.new_notebook(), resources, **options)
        return super().from_filename(filename, resources, **options)


@contextmanager
def _reported(log: Any) -> Iterator[None]:
    """Log our error and raise nbgrader's, the only one on which it ends without a traceback."""
    try:
        yield
    except BlattwerkError as error:
        log.error("%s", error)
        raise NbGraderException(str(error)) from error
