"""Drafts at the deadline: handed in where there is nothing else, and otherwise named to the staff."""

from collections.abc import Callable, Iterator
from datetime import datetime

from blattwerk.generator.course.course import Course
from blattwerk.grader.marking import lateness
from blattwerk.portal import sheets
from blattwerk.portal.drafts import drafting
from blattwerk.portal.hand_ins import HandIn, store
from blattwerk.portal.records import IssuedSheet, Records
from blattwerk.portal.standing import Standing

Writer = Callable[[sheets.Copy, dict[str, str]], bytes]
"""`sheets.notebook`, in this process or another."""


def hand_in_draft(standing: Standing, how: str, write: Writer) -> HandIn:
    """Hand the draft in with the time, the author and the numbers of its last change."""
    last = standing.last_entry
    assert last
    author = last.student if last.student in standing.assignment.students else standing.student
    copy = sheets.Copy(standing.root, standing.sheet.name, author, last.stamps)
    notebook = write(copy, {variable: entry.text for variable, entry in standing.draft.items()})
    return store(standing.root, standing.sheet.name, author, last.time, how, notebook)


def with_drafts(records: Records, assignment: IssuedSheet, now: datetime) -> Iterator[Standing]:
    """One standing for each team that has a draft."""
    authors = drafting(records.root, assignment.sheet.name) & assignment.teams.keys()
    firsts = {assignment.teams[author][0].id for author in authors}
    return (Standing(records, assignment, student, now) for student in sorted(firsts))


def settle_drafts(course: Course, sheet: str, *, dry_run: bool = False) -> list[str]:
    """Collect what is due, in case the site was down at the deadline. Returns notices for the TA."""
    records = Records(course.root)
    assignment = records.assignment(course, sheet)
    collected, left = [], []
    for standing in with_drafts(records, assignment, lateness.now()) if assignment else ():
        if standing.is_draft_due:
            collected.append(standing.student)
            if not dry_run:
                hand_in_draft(standing, "draft", sheets.notebook)
        elif standing.unsent:
            left.append(standing.student)
        elif standing.counted and standing.counted.how == "draft":
            collected.append(standing.student)
    notices = {
        "Handed nothing in on the site, so the deadline collected their draft": collected,
        "Have a draft on the site that is not handed in and not graded (see the staff page)": left,
    }
    return [f"{cause}: {', '.join(ids)}." for cause, ids in notices.items() if ids]
