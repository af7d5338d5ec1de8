"""Grading one student or team: mark the submission and write the feedback page."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import TypeVar

from blattwerk.errors import BlattwerkError
from blattwerk.files import paths
from blattwerk.files.storage import write_file
from blattwerk.generator.course.course import Course
from blattwerk.generator.course.settings import Limits, Sheet
from blattwerk.generator.issue.layout import SheetLayout
from blattwerk.generator.issue.record import IssuedEntry
from blattwerk.generator.render.build_document import Heading
from blattwerk.grader.grading.cases import GradingCase
from blattwerk.grader.grading.options import GradeOptions
from blattwerk.grader.grading.paper_marks import write_paper_marks
from blattwerk.grader.grading.paper_source import PaperSource
from blattwerk.grader.grading.saved_value_check import mark_notebook
from blattwerk.grader.grading.slow_runs import CodeRun, SlowRuns, TakesLong
from blattwerk.grader.grading.totals import student_result
from blattwerk.grader.intake import Submission
from blattwerk.grader.intake.sheet_notebooks import OWN
from blattwerk.grader.marking.feedback import feedback_page
from blattwerk.grader.marking.marked_work import MarkedWork, mark_source, unmarked
from blattwerk.grader.notebooks.drawings import draw, undrawn_cell, write_drawing
from blattwerk.grader.notebooks.notebook_file import Notebook, read_notebook
from blattwerk.grader.notebooks.notebook_source import NotebookSource, finder_for
from blattwerk.grader.results import StudentResult
from blattwerk.grader.sandbox import CellOutcome, Failure, Step, StepOutcome, Unavailable, WholeCell
from blattwerk.grader.sandbox.runner import Runner
from blattwerk.grader.source_notebooks.marks import has_open_run, joined, mark_entry
from blattwerk.kinds import Mark, Note
from blattwerk.verdicts import NEEDS_A_PERSON

T = TypeVar("T")


@dataclass
class _Runs:
    """Runs one student's code, and notes whether another machine or a quieter one might get further."""

    runner: Runner
    limits: Limits
    slow: SlowRuns | None
    basis: str
    met_trouble: bool = False

    def __call__(self, steps: Sequence[Step]) -> Mapping[str, StepOutcome]:
        try:
            outcomes = self._outcome(partial(Runner.run, steps=steps))
        except Unavailable:
            self.met_trouble = True
            raise
        self.met_trouble |= any(_may_pass(each) for each in outcomes.values() if isinstance(each, Failure))
        return outcomes

    def cells(
        self, cells: Sequence[WholeCell], files: Mapping[str, bytes], preload: tuple[str, ...]
    ) -> list[CellOutcome]:
        return self._outcome(partial(Runner.run_cells, cells=cells, files=files, preload=preload))

    def _outcome(self, method: partial[T]) -> T:
        run = CodeRun(method, self.limits)
        return self.slow.outcome(run, self.runner, self.basis) if self.slow else run.on(self.runner)


def _may_pass(failure: Failure) -> bool:
    if failure.kind != "error":
        return failure.kind not in ("undefined", "unsupported")
    return failure.is_local or failure.detail.startswith(("ModuleNotFoundError", "ImportError"))


@dataclass(frozen=True)
class Marker:
    course: Course
    layout: SheetLayout
    runner: Runner
    options: GradeOptions
    slow: SlowRuns | None = None

    def __call__(self, case: GradingCase) -> dict[str, StudentResult]:
        """Each member's result. Empty, with no page written, if the team has to wait for its slow code."""
        try:
            work, result = self.mark(case)
            if OWN in case.notebooks and not (case.paper or self.options.dry_run):
                self._draw_plots(case, work)
        except TakesLong:
            return {}
        sheet, root = self.layout.sheet, self.course.root
        # Whoever may be asked for their file again must not be sent the solutions.
        is_solved = self.options.shows_solutions and not (case.held and result.status != "graded")
        for student in () if self.options.dry_run else case.records:
            heading = Heading.of(self.course, sheet, student)
            page = partial(feedback_page, self.course.templates, heading, work, result)
            unsolved = paths.unsolved_feedback_file(root, sheet.name, student.id)
            # This one first: the site may be reading, and takes it while solutions have to wait.
            if (self.options.shows_solutions and sheet.opens) or unsolved.exists():
                write_file(unsolved, page(solutions=False))
            write_file(paths.feedback_file(root, sheet.name, student.id), page(solutions=is_solved))
            if case.paper:
                write_paper_marks(root, self.course.templates, heading, work)
        return {s.id: result.for_member(s.name, s.team) for s in case.records}

    def _runs(self, case: GradingCase) -> _Runs:
        return _Runs(self.runner, self.layout.sheet.limits, self.slow, case.basis)

    def _draw_plots(self, case: GradingCase, work: MarkedWork) -> None:
        """Draw each plot that waits for a person and was handed in without a picture."""
        sheet, submission = self.layout.sheet, case.notebooks[OWN]
        plots = [i.variables[part.name] for i in work.items for part in i.parts if part.kind.is_drawing]
        for variable in filter(work.needs_a_person, plots):
            with suppress(Unavailable, OSError):  # The person still has the code.
                finder = finder_for(_read(submission), sheet.name, work.items)
                if cell := undrawn_cell(finder, variable):
                    drawing = draw(finder, work.items, variable, cell, self._runs(case))
                    write_drawing(
                        paths.drawing_file(self.course.root, sheet.name, submission.hash, variable), drawing
                    )

    def mark(self, case: GradingCase) -> tuple[MarkedWork, StudentResult]:
        """Mark without writing anything. If marking a submission crashes, it goes to a person."""
        case = self._bind_overrides(case)
        runs = self._runs(case)
        try:
            work = self._marked_work(case, runs)
        except Exception as error:
            if case.submission is None or isinstance(error, BlattwerkError | TakesLong):
                raise
            reason = f"{case.submission.file} could not be marked: {type(error).__name__}: {error}"
            case = replace(case, submission=None, notebooks={}, paper=None, held=reason[:500])
            work, runs.met_trouble = self._marked_work(case, runs), True
        result = student_result(case, work, self.course.templates)
        result.retry = runs.met_trouble or _has_open_check(work) or has_open_run(work)
        return work, result

    def _bind_overrides(self, case: GradingCase) -> GradingCase:
        """Tie new overrides that name no answer to the replaced submission, the one that their author saw."""
        unbound = {variable: each for variable, each in case.overrides.items() if each.answer is None}
        if not (unbound and case.replaced):
            return case
        marks = self.mark(
            replace(case, submission=[*case.replaced.values()][-1], notebooks=case.replaced, replaced={})
        )[0].marks
        bound = {v: replace(each, answer=marks[v].answer.text) for v, each in unbound.items() if v in marks}
        return replace(case, overrides={**case.overrides, **bound})

    def _marked_work(self, case: GradingCase, runs: _Runs) -> MarkedWork:
        if case.paper:
            student, record = next(iter(case.records.items()))
            language = self.course.language(student)
            source = PaperSource(case.paper, case.overrides)
            work = mark_source(self.layout, source, [record], language, case.overrides)
        elif case.submission:
            works = [self._marked(case, name, file, runs) for name, file in case.notebooks.items()]
            work = (
                works[0]
                if self._has_one_notebook
                else joined(self.layout, next(iter(case.records.values())), works)
            )
        else:
            mark = Mark("review", note=Note("marking", "held")) if case.held else Mark("blank")
            work = unmarked(self.layout.items(next(iter(case.records.values()))), mark)
        overrides = {v: each for v, each in case.overrides.items() if v in work.marks}
        right = {v: mark.answer.text for v, mark in work.marks.items() if mark.share == 1}
        stamps = {v: item.variant.stamp for item in work.items for v in item.variables.values()}
        helped = {v: each.with_numbers(stamps[v]) for v, each in case.assistance.items() if v in stamps}
        costs = {v: each.cost(right.get(v, "")) for v, each in helped.items()}
        return replace(work, overrides=overrides, costs=costs)

    @property
    def _has_one_notebook(self) -> bool:
        return not any(entry.is_notebook for entry in self.layout.sheet.entries)

    def _marked(self, case: GradingCase, name: str, file: Submission, runs: _Runs) -> MarkedWork:
        """The marks of one notebook: a source notebook's, or those of all other exercises of the sheet."""
        notebook, sheet = _read(file), self.layout.sheet
        members = sorted(case.records, key=lambda student: student.id != notebook.student)
        records = [case.records[student] for student in members]
        if name != OWN:
            entry = next(entry for entry in sheet.entries if entry.id == name)
            return mark_entry(
                self.layout, entry, records, notebook, _files_beside(file, case.beside), runs.cells
            )
        source = NotebookSource(notebook, sheet.name, runs, always_run=sheet.run == "always")
        return mark_notebook(self.layout, source, records, self.course.language(members[0]), case.overrides)


def _files_beside(notebook: Submission, files: Sequence[Submission]) -> dict[str, bytes]:
    """The files below the notebook's folder, by their path from there. Of two versions, the later."""
    folder = notebook.file.rpartition("/")[0].rpartition("/")[2]
    found = {f"/{file.file}".rpartition(f"/{folder}/")[2]: file for file in files if not file.is_lost}
    return {name: file.read() for name, file in found.items() if not name.startswith("/")}


def _has_open_check(work: MarkedWork) -> bool:
    """An author's check has a time limit, so an answer that it left open may be settled next time."""
    checked = (item.variables[part.name] for item in work.items for part in item.parts if part.checker)
    return any(work.marks[variable].verdict in NEEDS_A_PERSON for variable in checked)


def _read(submission: Submission) -> Notebook:
    try:
        return read_notebook(submission.read(), f"Its copy {submission.path.name}")
    except BlattwerkError as error:
        # It was read when it came in, so this is the disk's fault and concerns this student alone.
        raise OSError(f"{error} Give grade the file again.") from error


@contextmanager
def marker(
    course: Course,
    sheet: Sheet,
    entries: Mapping[str, IssuedEntry],
    options: GradeOptions,
    slow: SlowRuns | None,
) -> Iterator[Marker]:
    with Runner(isolated=not options.unisolated) as runner:
        yield Marker(course, SheetLayout(course.library, sheet, entries), runner, options, slow)
