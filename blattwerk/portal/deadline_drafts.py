"""Drafts at the deadline: handed in where there is nothing else, and otherwise named to the staff."""

from collections.abc import Callable, Iterator
from datetime import datetime

from blattwerk.files import dates
from blattwerk.generator.course.course import Course
from blattwerk.grader.intake.hand_ins import HandIn, store
from blattwerk.portal import sheets
from blattwerk.portal.drafts import drafting
from blattwerk.portal.late_hand_ins import promise_late_days
from blattwerk.portal.records import IssuedSheet, Records
from blattwerk.portal.student_sheet import StudentSheet

WriteNotebook = Callable[[sheets.Copy, sheets.DraftAnswers], bytes]
"""`sheets.notebook`, in this process or another."""


def hand_in_draft(view: StudentSheet, how: str, write: WriteNotebook) -> HandIn:
    """Hand the draft in with the time, the author and the numbers of its last change."""
    last = view.last_entry
    assert last
    is_member = last.student in view.team and last.student in view.assignment.students
    author = last.student if is_member else view.student
    copy = sheets.Copy(view.root, view.sheet.name, author, last.stamps)
    notebook = write(copy, view.answers)
    hand_in = store(view.root, view.sheet.name, author, view.status.in_order(last.time), how, notebook)
    promise_late_days(view)
    return hand_in


def with_drafts(assignment: IssuedSheet, now: datetime) -> Iterator[StudentSheet]:
    """One view for each team that has a draft."""
    authors = drafting(assignment.course.root, assignment.sheet.name) & assignment.teams.keys()
    firsts = {assignment.teams[author][0].id for author in authors}
    return (StudentSheet(assignment, student, now) for student in sorted(firsts))


def settle_drafts(course: Course, sheet: str, *, dry_run: bool = False) -> list[str]:
    """Collect what is due, in case the site was down at the deadline. Returns notices for the TA."""
    assignment = Records(course.root).assignment(course, sheet)
    collected, left = [], []
    for view in with_drafts(assignment, dates.now()) if assignment else ():
        if not view.unsent and any(each.how != "draft" for each in view.hand_ins):
            continue  # as for most of a class, whose status then need not be read
        status = view.status
        if status.is_draft_due:
            collected.append(view.student)
            if not dry_run:
                hand_in_draft(view, "draft", sheets.notebook)
        elif status.unsent:
            left.append(view.student)
        elif status.counted and status.counted.how == "draft":
            collected.append(view.student)
    is_test = assignment and assignment.sheet.duration
    why = "Their time ran out" if is_test else "Handed nothing in on the site"
    notices = {
        f"{why}, so the deadline collected their draft": collected,
        "Have a draft on the site that is not handed in and not graded (see the staff page)": left,
    }
    return [f"{cause}: {', '.join(ids)}." for cause, ids in notices.items() if ids]
