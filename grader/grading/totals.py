"""Adding up a student's marks to a student's entry in results.json."""

from fractions import Fraction

from blattwerk.generator.course.templates import Templates
from blattwerk.generator.issue.item import Item, regular_points
from blattwerk.generator.model.exercise import Part
from blattwerk.grader.grading.cases import GradingCase
from blattwerk.grader.intake.sheet_notebooks import OWN
from blattwerk.grader.marking.marked_work import MarkedWork
from blattwerk.grader.marking.slip_texts import slip_note
from blattwerk.grader.results import Decision, PartResult, ResultStatus, SlipResult, StudentResult
from blattwerk.maths.printing import number
from blattwerk.variables import prefix
from blattwerk.verdicts import hundredths


def student_result(case: GradingCase, work: MarkedWork, templates: Templates) -> StudentResult:
    """The result of each part, the total after any deduction for lateness, and the status."""
    asked = [(item, part) for item in work.items for part in item.parts]
    parts = {item.variables[part.name]: _part_result(work, item, part, templates) for item, part in asked}
    earned = sum((work.points(item, part) for item, part in asked), Fraction(0))
    kept = hundredths(earned * case.late.kept) if case.late.kept < 1 else earned
    is_open = any(part.needs_a_person for part in parts.values())
    reason = _reason(case, is_open) if work.items else "No sheet was issued to this student. Run generate."
    return StudentResult(
        status=_status(case, work, is_open or bool(reason)),
        points=number(kept),
        max_points=number(regular_points(work.items)),
        parts=parts,
        file=case.submission.file if case.submission else "",
        holder=case.paper.printed.holder if case.paper else "",
        files=_files(case, work),
        reason=reason,
        days_late=case.late.days,
        late_days_used=case.late.covered,
        late_deduction=number(earned - kept),
        status_basis=case.status_basis,
    )


def _files(case: GradingCase, work: MarkedWork) -> dict[str, str]:
    if not any(item.notebook for item in work.items):
        return {}
    files = {item.number: case.notebooks.get(item.id if item.notebook else OWN) for item in work.items}
    return {prefix(number): file.file if file else "" for number, file in files.items()}


def _reason(case: GradingCase, is_open: bool) -> str:
    return " ".join(filter(None, [case.held if is_open else "", case.paper_waits, case.late.undecided]))


def _status(case: GradingCase, work: MarkedWork, needs_a_person: bool) -> ResultStatus:
    if not (case.submission or case.held or work.overrides):
        return "missing"
    return "review" if needs_a_person else "graded"


def _part_result(work: MarkedWork, item: Item, part: Part, templates: Templates) -> PartResult:
    variable = item.variables[part.name]
    mark = work.marks[variable]
    notes = [note for note in (mark.note, mark.slip and slip_note(mark.slip)) if note]
    return PartResult(
        verdict=mark.verdict,
        mistake=mark.mistake,
        points=number(work.points(item, part)),
        max_points=number(item.points[part.name]),
        answer=mark.answer.text,
        value=item.variant.kind(part).summary(mark.reading) if mark.reading else "",
        truth="" if part.kind.is_function else item.truth(part),
        reason=" ".join(templates.explain(note, "en") for note in notes),
        note=f"{notes[0].topic}.{notes[0].key}" if notes else "",
        hidden=templates.explain(work.hidden_notes.get(variable), "en"),
        needs_isolation=mark.note is not None and mark.note.is_refusal,
        override=_decision(work, variable),
        slip=SlipResult(mark.slip.kind, mark.slip.given) if mark.slip else None,
        repeats=item.variables[mark.repeats] if mark.repeats else "",
        bonus=item.bonus or part.name in item.void,
        void=part.name in item.void,
        cost=number(work.cost(item, part)),
        deduction=number(work.deduction(item, part)),
    )


def _decision(work: MarkedWork, variable: str) -> Decision | None:
    if (override := work.overrides.get(variable)) is None:
        return None
    answer = work.marks[variable].answer.text if override.answer is None else override.answer
    return Decision(override.comment, answer, work.is_stale(variable))
