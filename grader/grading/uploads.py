"""Whose each held file is, for the exports that go back to a platform."""

from functools import partial
from pathlib import Path

from blattwerk.generator.course.course import Course
from blattwerk.generator.course.settings import Sheet
from blattwerk.generator.issue.record import require_issued
from blattwerk.grader.intake import take_in
from blattwerk.grader.platforms.accounts import Uploads


def uploads(course: Course, sheet: Sheet, worksheet: Path | None = None) -> Uploads:
    """Whose each held file is, with the rows of a `worksheet`.

    If its times, removals or extensions change anything, the worksheet is kept, which outdates the results.
    """
    from blattwerk.grader.grading.cases import gather  # with SymPy, which the other exports do without

    zone, issued = course.settings.timezone, require_issued(course.root, sheet.name)
    take = partial(take_in, course.root, sheet.name, (), zone=zone, due=sheet.due)
    holdings = take(worksheet=worksheet, dry_run=True)
    gathered = gather(course, sheet, issued, holdings)
    if worksheet:
        before = gather(course, sheet, issued, take(dry_run=True))
        is_same = [case.basis for case in gathered.cases] == [case.basis for case in before.cases]
        if not is_same or gathered.rules.sheet != before.rules.sheet:
            with course.lock():
                take(worksheet=worksheet)
    members = (tuple(student.id for student in case.records) for case in gathered.cases)
    teams = {student: team for team in members for student in team}
    chosen = {s.id: case.submission for case in gathered.cases for s in case.records if case.submission}
    return Uploads(holdings.submissions, holdings.participants, chosen, teams, holdings.notices)
