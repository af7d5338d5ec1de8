"""The grades of a class, with the bonus that each student has earned in the term."""

from collections.abc import Mapping
from fractions import Fraction

from blattwerk.generator.course.grade_scale import GradeScale
from blattwerk.grader.exam.grades import ExamGrade, Shares, exam_grade, remarks_of
from blattwerk.grader.grading.current import current, is_graded
from blattwerk.grader.reports import term
from blattwerk.grader.results import StudentResult
from blattwerk.grader.status import SheetRecords


def class_grades(
    records: SheetRecords, results: Mapping[str, StudentResult], scale: GradeScale | None = None
) -> dict[str, ExamGrade]:
    course, scale = records.course, scale or records.sheet.grades
    remarks = remarks_of(records.sheet, records.events, records.teams)
    sheets = [course.sheet(name) for name in course.sheet_names() if scale.bonus and is_graded(course, name)]
    graded = [(sheet, current(course, sheet)[0].results.students) for sheet in sheets if not sheet.exam]

    def shares(id: str) -> Shares:
        scores = [term.score(sheet, students[id]) for sheet, students in graded if id in students]
        out_of = sum(each.out_of for each in scores) or Fraction(1)
        return sum(each.least for each in scores) / out_of, sum(each.most for each in scores) / out_of

    return {id: exam_grade(scale, result, remarks.get(id, ""), shares(id)) for id, result in results.items()}
