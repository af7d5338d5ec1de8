"""The letters that carry a sheet or its feedback."""

from blattwerk.generator.course.course import Course
from blattwerk.generator.course.roster import Student
from blattwerk.generator.course.settings import Sheet
from blattwerk.generator.issue.record import require_issued
from blattwerk.grader.platforms.mail.letters import Letter, Mailing
from blattwerk.grader.platforms.sent import Release
from blattwerk.grader.platforms.student_zips import (
    Exported,
    StudentFiles,
    attachments,
    feedback,
    release_notices,
)
from blattwerk.grader.results import StudentResult


def sheet_letters(course: Course, sheet: Sheet) -> Mailing:
    """A letter with each student's sheet. It is sent again for new exercises or numbers, not for a typo."""
    issued, letters = require_issued(course.root, sheet.name), []
    for student in course.roster:
        files, record = attachments(course, sheet, student), issued.students.get(student.id, {})
        stamps = sorted(record[entry.id][-1].stamp for entry in sheet.entries if entry.id in record)
        letters.append(_letter(course, sheet, student, "sheet", repr(stamps), files))
    return Mailing(letters, Exported(notices=release_notices(course, sheet)))


def feedback_letters(course: Course, release: Release) -> Mailing:
    """A letter with each student's feedback. It is sent again for new points, comments or solutions."""
    report, letters, sheet, results = Exported(), [], release.sheet, release.results
    for student in course.roster:
        if cause := release.withheld.get(student.id):
            report.name(cause, student.id)
            continue
        result = results.students[student.id]
        what = "solutions" if result.status == "missing" else "feedback"
        version = repr((_marks(result), results.shows_solutions))
        letters.append(_letter(course, sheet, student, what, version, feedback(course, sheet, student)))
    return Mailing(letters, report, release.record)


def _marks(result: StudentResult) -> object:
    parts = sorted(result.parts.items())
    return float(result.points), [
        (name, float(p.points), p.override.comment if p.override else "") for name, p in parts
    ]


def _letter(
    course: Course, sheet: Sheet, student: Student, what: str, version: str, files: StudentFiles
) -> Letter:
    language = course.language(student)
    texts, title = course.templates.texts("mail", language), sheet.titles.get(language, sheet.title)
    fields = {"course": course.settings.title, "sheet": title, "name": student.name or student.id}
    subject, body = (texts[f"{what}_{key}"].format(**fields) for key in ("subject", "body"))
    return Letter(student, f"{sheet.name} {what}", version, subject, body, files)
