"""What every page about one of a student's sheets starts from. No address names a student."""

from contextlib import suppress

from flask import g

from blattwerk.grader.exam.grades import class_grades
from blattwerk.grader.exam.inspection import MarkedPaper, marked_paper
from blattwerk.portal import sheets
from blattwerk.portal.forms import Field
from blattwerk.portal.records import IssuedSheet
from blattwerk.portal.site import Refusal, Site, enrolment, person
from blattwerk.portal.student_sheet import StudentSheet


def own_sheets(site: Site) -> list[StudentSheet]:
    return [_settled(site, each) for each in site.records.assignments(enrolment().course) if _is_shown(each)]


def own_sheet(site: Site, name: str) -> StudentSheet:
    view = listed_sheet(site, name)
    if view.is_sealed:
        raise Refusal(409, "not_started")
    return view


def listed_sheet(site: Site, name: str) -> StudentSheet:
    """Like `own_sheet`, but also for a test that is not started. Show no exercise while it `is_sealed`."""
    assignment = site.records.assignment(enrolment().course, name)
    if assignment is None or not _is_shown(assignment):
        raise Refusal(404, "no_sheet")
    return _settled(site, assignment)


def copy_of(view: StudentSheet, stamps: str | None = None) -> sheets.Copy:
    """The sheet with the numbers that a form names, or else with those that its page shows now."""
    own = view.assignment.stamps(view.student, stamps.split()) if stamps else view.stamps
    return sheets.Copy(view.root, view.sheet.name, view.student, own)


def written_copy(view: StudentSheet) -> sheets.Copy:
    """The sheet to download. For an exam on paper it has the numbers of the paper that is marked."""
    if not (view.is_paper_exam and (paper := view.status.paper)):
        return copy_of(view)
    stamps, holder = " ".join(paper.printed.stamps), paper.printed.holder
    return sheets.Copy(view.root, view.sheet.name, view.student, stamps, holder)


def own_marked_paper(site: Site, view: StudentSheet) -> MarkedPaper | None:
    """The student's scan with its marks and grade. None until it is marked to the end."""
    status, records = view.status, view.assignment.records
    if status.questions or not (status.paper and status.result):
        return None
    own = {view.student: status} if view.sheet.exam else {}
    grade = class_grades(records, own, lambda: site.term.table(view.now)).get(view.student)
    student = view.assignment.students[view.student]
    return marked_paper(records.course, view.sheet, student, status.paper, status.result, grade)


def fields_of(site: Site, view: StudentSheet, stamps: str | None = None) -> list[Field]:
    copy = copy_of(view, stamps)
    known, key = view.assignment.fields, (copy.student, copy.stamps)
    if key not in known:
        known[key] = site.composer.call(sheets.sheet_fields, copy)
    return known[key]


def _is_shown(assignment: IssuedSheet) -> bool:
    opens = assignment.sheet.opens
    if assignment.sheet.exam and (rules := assignment.records.rules).is_paper_exam:
        return not rules.hides_exam and person().id in assignment.students
    return opens is not None and opens <= g.now and person().id in assignment.students


def _settled(site: Site, assignment: IssuedSheet) -> StudentSheet:
    view = StudentSheet(assignment, person().id, g.now)
    # On a full disk the draft stays a draft for now, and the page can still be read.
    with suppress(OSError):
        return site.settled(view) if view.window.late.days else view
    return view
