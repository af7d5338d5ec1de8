"""A saved value that would lose points is checked by a run.

It may be stale, as when the student corrected a cell above and did not run the answer again. If the run
would earn more, a person decides: taking the better of the two would give everybody two guesses.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from blattwerk.generator.issue.layout import SheetLayout
from blattwerk.generator.issue.record import Record
from blattwerk.grader.marking.marked_work import MarkedWork, mark_source
from blattwerk.grader.notebooks.notebook_source import NotebookSource
from blattwerk.grader.overrides.override import Override
from blattwerk.kinds import Mark, Note
from blattwerk.verdicts import NEEDS_A_PERSON

MAX_SHOWN = 300  # characters of each value


def mark_notebook(
    layout: SheetLayout,
    source: NotebookSource,
    records: Sequence[Record],
    language: str,
    overrides: Mapping[str, Override],
) -> MarkedWork:
    """Mark as `mark_source` does, and again from a run where that could change the points."""
    saved = mark_source(layout, source, records, language, overrides)
    losing = [variable for variable, each in saved.marks.items() if each.share < 1]
    out_of_order = source.reader(saved.items).distrust(losing)
    if not out_of_order:
        return saved
    answers = source.answers(saved.items)
    if all(answers[variable] == [saved.marks[variable].answer] for variable in out_of_order):
        return saved
    run = mark_source(layout, source, records, language, overrides).marks
    marks = {v: _checked(each, run[v], out_of_order.get(v, False)) for v, each in saved.marks.items()}
    return replace(saved, marks=marks)


def _checked(saved: Mark, run: Mark, ran_out_of_order: bool) -> Mark:
    if run.share > saved.share:
        # A saved error is no guess at the answer, so the run's value is the only one.
        return run if saved.answer.verdict == "wrong" else _for_a_person(saved, _both_values(saved, run))
    is_unchecked = run.verdict in NEEDS_A_PERSON and saved.verdict not in NEEDS_A_PERSON
    return _for_a_person(saved, run.note) if is_unchecked and ran_out_of_order else saved


def _both_values(saved: Mark, run: Mark) -> Note:
    if saved.answer.text == run.answer.text:
        return Note("running", "follows_from_run")
    values = {"saved": saved.answer.text[:MAX_SHOWN], "run": run.answer.text[:MAX_SHOWN]}
    return Note("running", "stale", fields=values)


def _for_a_person(saved: Mark, note: Note | None) -> Mark:
    return Mark("review", answer=saved.answer, reading=saved.reading, note=note)
