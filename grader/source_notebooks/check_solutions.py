"""Before a sheet is handed out: does each source notebook pass its own tests on this machine?"""

from collections.abc import Iterator
from functools import partial

from blattwerk.errors import naming
from blattwerk.files import paths
from blattwerk.generator.course.course import Course
from blattwerk.generator.course.settings import Sheet
from blattwerk.generator.model.notebook_exercise import NotebookExercise
from blattwerk.generator.model.rng import Rng
from blattwerk.grader.sandbox import Unavailable
from blattwerk.grader.sandbox.runner import Runner
from blattwerk.grader.source_notebooks.marks import doubt_note, failure_note, score
from blattwerk.grader.source_notebooks.notebook_run import NotebookRun, RunCells, solved_cells
from blattwerk.kinds import Note

DRAWS = 5  # for a notebook with givens


def check_solutions(course: Course, sheet: Sheet) -> Iterator[str]:
    """Notices about each test that the author's own solution fails, and each file that is not handed out."""
    with Runner() as runner, naming(paths.label(paths.sheet_file, sheet.name)):
        for entry in (entry for entry in sheet.entries if entry.is_notebook):
            exercise = course.library.load(entry.use)
            assert isinstance(exercise, NotebookExercise)
            folder = entry.use.rpartition("/")[0]
            for name in exercise.notebook.withheld:
                yield f"{folder}/{name} holds solutions or hidden tests, so students do not get it."
            try:
                failed = _failed(exercise, partial(runner.run_cells, limits=sheet.limits))
            except Unavailable as error:
                yield f"The solution in {entry.use} was not tried. {error.reason}"
                continue
            for id, note in failed.items():
                why = " | ".join(course.templates.explain(note, "en").split("\n"))
                yield f"The solution in {entry.use} fails its own test '{id}'. {why}"


def _failed(exercise: NotebookExercise, run_cells: RunCells) -> dict[str, Note]:
    """The first reason for each test that misses its points in any draw."""
    notebook, failed = exercise.notebook, dict[str, Note]()
    for draw in range(DRAWS if notebook.is_personal else 1):
        givens = exercise.draw(Rng("check", draw), {})
        run = NotebookRun(notebook, solved_cells(notebook, givens), givens, {}, run_cells)
        for cell, outcome, doubt in zip(run.cells, run.outcomes, run.doubts, strict=True):
            if not (cell.origin and cell.is_test):
                continue
            if outcome.failure or outcome.stderr or outcome.skipped_command:
                note = doubt_note(doubt) if doubt else failure_note(cell.source, outcome)
                failed.setdefault(cell.origin.grade_id, note)
            elif score(outcome, cell.origin.points) != cell.origin.points:
                failed.setdefault(cell.origin.grade_id, Note("tests", "value", detail=outcome.shown))
    return failed
