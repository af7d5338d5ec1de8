"""Each student's grade in an exam, from the points, the term's bonus and any remark."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal

from blattwerk.errors import BlattwerkError
from blattwerk.files import paths
from blattwerk.files.tables import CellValue
from blattwerk.generator.course.events import Events, ExamRemark
from blattwerk.generator.course.grade_scale import Bonus, GradeScale, exact
from blattwerk.generator.course.groups import group_column
from blattwerk.generator.course.roster import Student
from blattwerk.generator.course.settings import Sheet
from blattwerk.grader.reports.term import TermTable
from blattwerk.grader.results import StudentResult
from blattwerk.grader.status import SheetRecords, TeamStatus

State = Literal["graded", "absent", "cheated", "open"]
Doubt = Literal["", "review", "missing", "has_work", "bonus", "excused"]
Shares = tuple[Fraction, Fraction]  # the least and the most of the term's points that a student may end with

DOUBTS: dict[Doubt, str] = {
    "review": "The marking is not finished, or an objection waits",
    "missing": "Without a paper, and not marked as absent",
    "has_work": "Marked as absent, but there is a paper",
    "bonus": "The grade depends on homework that is not settled",
    "excused": "Excused from this exam",
}


@dataclass(frozen=True)
class ExamGrade:
    """`grade` is empty unless the `state` is graded. If it is open, `doubt` says why."""

    name: str
    state: State
    grade: str = ""
    doubt: Doubt = ""
    points: Fraction | None = None
    out_of: Fraction = Fraction(0)
    bonus: Bonus | None = None
    short: Fraction | None = None  # the points that are lacking for a better grade
    is_raised: bool = False  # by the bonus


def remarks_of(sheet: Sheet, events: Events, students: Iterable[str]) -> dict[str, str]:
    """Who was "absent" or "cheated", by the sheet's lists and by what staff entered since."""
    listed = {str(id): "absent" for id in sheet.grades.absent}
    listed |= {str(id): "cheated" for id in sheet.grades.cheated}
    if unknown := listed.keys() - set(students):
        place = paths.label(paths.sheet_file, sheet.name)
        raise BlattwerkError(
            f"{place} lists '{min(unknown)}' as {listed[min(unknown)]}, who is not in the roster."
        )
    return listed | {id: event.remark for event in events.of_kind(ExamRemark) for id in event.students}


def exam_grade(scale: GradeScale, result: StudentResult, remark: str, shares: Shares) -> ExamGrade:
    """Nobody counts as absent for lack of a scan: a lost paper must not become a fail."""
    name, is_missing = result.name, result.status == "missing"
    if remark == "cheated":
        return ExamGrade(name, "cheated")
    if remark == "absent":
        return ExamGrade(name, "absent") if is_missing else ExamGrade(name, "open", doubt="has_work")
    if result.status != "graded":
        return ExamGrade(name, "open", doubt="missing" if is_missing else "review")
    points, out_of = exact(result.points), exact(result.max_points)
    bonus, best = map(scale.bonus_for, shares)
    grade = scale.grade(points, out_of, bonus)
    if grade != scale.grade(points, out_of, best):
        return ExamGrade(name, "open", doubt="bonus", points=points, out_of=out_of)
    short, is_raised = scale.points_short(points, out_of, bonus), grade != scale.grade(points, out_of)
    return ExamGrade(name, "graded", grade, "", points, out_of, bonus, short, is_raised)


def class_grades(
    records: SheetRecords,
    statuses: Mapping[str, TeamStatus],
    term: Callable[[], TermTable],
    scale: GradeScale | None = None,
) -> dict[str, ExamGrade]:
    """The `term` is asked for only if there is a bonus. A `scale` is tried in place of the sheet's."""
    scale, remarks = scale or records.sheet.grades, remarks_of(records.sheet, records.events, records.teams)
    table = term() if scale.bonus else None

    def shares(id: str) -> Shares:
        if table is None or (own := table.standings.get(id)) is None:
            return Fraction(0), Fraction(0)
        return (Fraction(0), Fraction(1)) if table.rules.lacking_sheets else (own.worst.share, own.best.share)

    def grade(student: Student) -> ExamGrade:
        status = statuses[student.id]
        if student.id in records.rules.excused and status.has_work and not remarks.get(student.id):
            return ExamGrade(student.name, "open", doubt="excused")
        is_objected_to = any(each.is_open for each in status.disputes)
        if status.result and not (status.questions or is_objected_to):
            result = status.result
        else:
            result = StudentResult("review" if status.has_work else "missing", 0, 0, {}, student.name)
        return exam_grade(scale, result, remarks.get(student.id, ""), shares(student.id))

    return {student.id: grade(student) for student in records.course.roster if student.id in statuses}


def distribution(scale: GradeScale, grades: Iterable[ExamGrade]) -> dict[str, int]:
    """How many have each grade, the best first."""
    counts = Counter(each.grade for each in grades)
    return {grade: counts[grade] for grade in scale.names}


def grade_rows(roster: Iterable[Student], grades: Mapping[str, ExamGrade]) -> Iterator[list[CellValue]]:
    groups = group_column(roster)
    yield [
        "id",
        "name",
        "status",
        "grade",
        "points",
        "max_points",
        "bonus_points",
        "bonus_steps",
        "points_short",
        *groups[""],
    ]
    for id, each in grades.items():
        bonus = (each.bonus.points or None, each.bonus.steps or None) if each.bonus else (None, None)
        yield [
            id,
            each.name,
            each.state,
            each.grade,
            each.points,
            each.out_of or None,
            *bonus,
            each.short,
            *groups[id],
        ]
