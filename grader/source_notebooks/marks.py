"""nbgrader's points for each graded cell, and what feedback may say about a test before the solutions."""

import builtins
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property

from blattwerk.generator.course.settings import Entry
from blattwerk.generator.issue.item import Item
from blattwerk.generator.issue.layout import SheetLayout
from blattwerk.generator.issue.record import Record, own_entries
from blattwerk.generator.model.source_notebook import SourceCell
from blattwerk.grader.marking.marked_work import MarkedWork, unmarked
from blattwerk.grader.notebooks.notebook_file import Notebook
from blattwerk.grader.sandbox import CellOutcome, Failure, Unavailable
from blattwerk.grader.source_notebooks.notebook_run import (
    SHELL_COMMAND,
    NotebookRun,
    RunCells,
    names_set,
    restored_cells,
    words,
)
from blattwerk.grader.source_notebooks.submitted_cells import SubmittedCells
from blattwerk.kinds import Answer, Mark, Note
from blattwerk.verdicts import Verdict

MAX_ANSWER = 20_000  # characters that results and feedback keep
_OF_THE_RUN = ("machine", "machine_unnamed", "timeout", "memory", "crash", "not_run")
_NUMPY_NUMBER = re.compile(r"np\.(?:float|u?int)\d+\((.*)\)")


def joined(layout: SheetLayout, record: Record, works: Sequence[MarkedWork]) -> MarkedWork:
    """One student's marks from all their notebooks. A notebook that was not handed in is blank."""
    marked = {item.id: item for work in works for item in work.items}
    entries = own_entries(layout.sheet, record)
    items = [marked.get(entry.id) or layout.item(entry, record[entry.id][-1]) for entry in entries]
    marks, hidden = dict[str, Mark](), dict[str, Note]()
    for item in (item for item in items if item.id not in marked):
        name = item.notebook.path.name if item.notebook else f"{layout.sheet.name}.ipynb"
        marks |= unmarked([item], Mark("blank", note=Note("tests", "no_notebook", detail=name))).marks
    for work in works:
        marks |= work.marks
        hidden |= work.hidden_notes
    return MarkedWork(items, marks, hidden_notes=hidden)


def has_open_run(work: MarkedWork) -> bool:
    """Whether a test waits that another machine, or one with more libraries, might settle."""
    notes = (work.marks[variable].note for variable in work.marks if work.needs_a_person(variable))
    return any(
        note and (note.is_refusal or (note.topic == "tests" and note.key in _OF_THE_RUN)) for note in notes
    )


def mark_entry(
    layout: SheetLayout,
    entry: Entry,
    records: Sequence[Record],
    notebook: Notebook,
    own_files: Mapping[str, bytes],
    run_cells: RunCells,
) -> MarkedWork:
    """Mark a notebook by the variant whose stamp it carries. `records` are those of the team's members."""
    if entry.id not in records[0]:
        return MarkedWork([], {})  # It is another member of their pool.
    history = {stored.stamp: stored for record in records for stored in record.get(entry.id, ())}
    carried = [stored for stamp, stored in history.items() if stamp in notebook.stamps]
    item = layout.item(entry, carried[0] if carried else records[0][entry.id][-1])
    if item.notebook and item.notebook.is_personal and len(carried) != 1:
        return unmarked([item], Mark("review", note=Note("marking", "other_numbers")))
    return mark_cells(item, notebook, own_files, run_cells)


def mark_cells(
    item: Item, notebook: Notebook, own_files: Mapping[str, bytes], run_cells: RunCells
) -> MarkedWork:
    """Mark a student's copy of the item's source notebook."""
    assert item.notebook
    submitted, givens = SubmittedCells(item.notebook, notebook), item.variant.givens
    run = NotebookRun(item.notebook, restored_cells(submitted, givens), givens, own_files, run_cells)
    tests, marks, hidden, last_text = _Tests(submitted, run), dict[str, Mark](), dict[str, Note](), ""
    for part in item.parts:
        cell, variable = item.notebook.graded[part.name], item.variables[part.name]
        mark, full_note = tests.mark(cell) if cell.role == "test" else (_manual_mark(submitted, cell), None)
        if mark.verdict == "review" and not item.points[part.name]:
            mark = replace(mark, verdict="wrong")  # No person is asked to award 0 of 0.
        text = answer_text(submitted, cell)
        # Feedback shows an answer once, however many tests it has.
        is_repeated = cell.role == "test" and text == last_text
        marks[variable] = replace(
            mark, answer=Answer(text, "" if is_repeated else text, is_computed=is_repeated)
        )
        hidden |= {variable: full_note} if full_note and full_note != mark.note else {}
        last_text = text
    return MarkedWork([item], marks, hidden_notes=hidden)


def answer_text(submitted: SubmittedCells, graded: SourceCell) -> str:
    """What the student wrote for a graded cell. A person's decision lasts until this changes."""
    if submitted.is_blank(graded):
        return ""
    return "\n\n".join(each.cell.source.strip() for each in submitted.answer(graded))[:MAX_ANSWER]


def _manual_mark(submitted: SubmittedCells, cell: SourceCell) -> Mark:
    if submitted.is_blank(cell):
        return Mark("blank")
    if not submitted.copies(cell):
        return Mark("review", note=Note("tests", "deleted"))
    return Mark("review", note=Note("marking", "text") if cell.role == "manual" else Note("tests", "task"))


def score(outcome: CellOutcome, points: Fraction) -> Fraction | None:
    """A test's points by nbgrader's rule, or None if its last value leaves them unclear."""
    if outcome.failure or outcome.stderr:
        return Fraction(0)
    # NumPy 2 prints np.float64(0.5), for which nbgrader gives all points, where NumPy 1 got half a point.
    wrapped = _NUMPY_NUMBER.fullmatch(outcome.shown)
    try:
        value = float(wrapped[1] if wrapped else outcome.shown)
    except ValueError:
        return points
    if wrapped:
        return None if 0 <= value < points else points
    if value > float(points):
        return None if points else points
    return Fraction(str(value)) if 0 <= value < float(points) else points


def failure_note(source: str, outcome: CellOutcome) -> Note:
    """Say how a test failed, and in which of its lines."""
    lines = source.split("\n")
    line = lines[outcome.line - 1].strip()[:300] if 0 < outcome.line <= len(lines) else ""
    detail = outcome.failure.detail if outcome.failure else " ".join(outcome.stderr.split())[:300]
    return Note("tests", "error" if outcome.failure else "stderr", detail=f"{detail}\n{line}".strip())


def doubt_note(doubt: Failure) -> Note:
    if doubt is SHELL_COMMAND:
        return Note("tests", "shell")
    return Note("tests", "machine" if doubt.kind == "error" else doubt.kind, detail=doubt.detail)


@dataclass(frozen=True)
class _Tests:
    submitted: SubmittedCells
    run: NotebookRun

    @cached_property
    def _places(self) -> dict[str, int]:
        """Where each test is among the cells that run."""
        return {c.origin.grade_id: at for at, c in enumerate(self.run.cells) if c.origin and c.is_test}

    @cached_property
    def _refusal(self) -> str:
        try:
            _ = self.run.outcomes
        except Unavailable as error:
            return error.reason
        return ""

    def mark(self, test: SourceCell) -> tuple[Mark, Note | None]:
        """The mark, whose note any student may read, and the full note for staff and for the solutions."""
        if (at := self._places.get(test.grade_id)) is None:
            is_blank = self.submitted.is_blank(test)
            return Mark("blank") if is_blank else Mark("review", note=Note("tests", "deleted")), None
        if self._refusal:
            return Mark("review", note=Note("marking", "not_run", detail=self._refusal.rstrip("."))), None
        outcome = self.run.outcomes[at]
        earned, has_failed = score(outcome, test.points), bool(outcome.failure or outcome.stderr)
        if outcome.skipped_command and not has_failed:
            return Mark("review", note=doubt_note(SHELL_COMMAND)), None  # It may have passed for that reason.
        if earned == test.points and not has_failed:
            return Mark("correct", Fraction(1)), None
        if doubt := self._doubt(test, at):
            is_harmless = at < self._first_hidden or doubt.kind != "error" or doubt is SHELL_COMMAND
            public = doubt_note(doubt) if is_harmless else Note("tests", "machine_unnamed")
            return Mark("review", note=public), doubt_note(doubt)
        if earned is None:
            value = Note("tests", "value", detail=outcome.shown)
            return Mark("review", note=Note("tests", "unclear_value")), value
        if earned:
            return Mark("partial", earned / test.points, note=Note("tests", "partial")), None
        verdict: Verdict = "blank" if self.submitted.is_blank(test) else "wrong"
        if not has_failed:
            return Mark(verdict, note=Note("tests", "partial")), None
        return Mark(verdict, note=self._public_note(test, at)), self._note(self.run, test, at)

    def _answers(self, test: SourceCell) -> list[int]:
        """Where the test's answer is among the cells that run before it."""
        numbers = {each.cell.number for each in self.submitted.answer(test)}
        before = self.run.cells[: self._places[test.grade_id]]
        return [at for at, cell in enumerate(before) if cell.number in numbers]

    def _doubt(self, test: SourceCell, at: int) -> Failure | None:
        """Why the test may have failed through no fault of the student's."""
        doubts = self.run.doubts
        doubt = any(doubts) and next(
            filter(None, (doubts[each] for each in (at, *self._answers(test)))), None
        )
        if doubt and self.submitted.is_blank(test) and words(test.restored).isdisjoint(self._own_names):
            return None
        return doubt or None

    @cached_property
    def _own_names(self) -> set[str]:
        """The names that the student's own code sets."""
        own = (each for each in self.submitted.cells if each.is_changed and each.kind == "code")
        return {name for each in own for name in names_set(each.cell.source)}

    def _note(self, run: NotebookRun, test: SourceCell, at: int) -> Note:
        """How the test failed in a run, after the error in the student's own cell if there was one."""
        note = failure_note(run.cells[at].source, run.outcomes[at])
        causes = (run.outcomes[each].failure for each in self._answers(test))
        if (cause := next(filter(None, causes), None)) and not self.submitted.is_blank(test):
            return Note("tests", f"{note.key}_after", detail=note.detail, fields={"cause": cause.detail})
        return note

    def _public_note(self, test: SourceCell, at: int) -> Note | None:
        """The note for the student. It comes from a run without hidden tests, which errors could quote."""
        if at < self._first_hidden or self._is_harmless(test, at):
            is_hidden = self.run.outcomes[at].line in test.hidden_lines
            return Note("tests", "hidden") if is_hidden else self._note(self.run, test, at)
        if self.submitted.is_blank(test):
            return None
        outcome = self._visible_run.outcomes[at]
        if (outcome.failure or outcome.stderr) and not outcome.is_fatal:
            return self._note(self._visible_run, test, at)
        causes = (self._visible_run.outcomes[each].failure for each in self._answers(test))
        cause = next((each.detail for each in causes if each), "")
        return Note("tests", "hidden_after" if cause else "hidden", fields={"cause": cause})

    def _is_harmless(self, test: SourceCell, at: int) -> bool:
        """Whether the note would only quote the visible test, and would miss no visible error."""
        outcome = self.run.outcomes[at]
        has_cause = any(self.run.outcomes[each].failure for each in self._answers(test))
        if has_cause and not self.submitted.is_blank(test):
            return False
        if outcome.line in test.hidden_lines:
            later = enumerate(test.restored.split("\n")[outcome.line :], outcome.line + 1)
            return not any(_is_code(line) for number, line in later if number not in test.hidden_lines)
        kind, _, message = outcome.failure.detail.partition(": ") if outcome.failure else ("", "", "")
        message = re.sub(r"^name '(\w+)' is not defined$", r"\1", message)
        return outcome.line > 0 and hasattr(builtins, kind) and message in test.handed_out

    @cached_property
    def _first_hidden(self) -> int:
        """The place from which on the student's process may have seen a hidden test."""
        if self.run.notebook.withheld:
            return 0
        return next(
            (at for at, cell in enumerate(self.run.cells) if cell.has_hidden_tests), len(self.run.cells)
        )

    @cached_property
    def _visible_run(self) -> NotebookRun:
        outcomes = self.run.outcomes
        failed = (at for at in self._places.values() if outcomes[at].failure or outcomes[at].stderr)
        return self.run.as_handed_out(max(failed))


def _is_code(line: str) -> bool:
    """Whether a line can fail. Tests often end with a comment or with print("Success!")."""
    return not re.fullmatch(r"""\s*(#.*|print\((["'])[^"'{}]*\2\)\s*)?""", line)
