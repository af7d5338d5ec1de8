"""The term at a glance: how each sheet stands, and each student over all sheets."""

from flask import Blueprint, abort, g, redirect, request
from flask.typing import ResponseReturnValue

from blattwerk.grader.review.search import Search
from blattwerk.portal.site import enrolment
from blattwerk.portal.staff.frame import all_sheets, link, paged, render, selection, site
from blattwerk.portal.staff.staff_sheet import stage_of

pages = Blueprint("term", __name__)


def overview() -> ResponseReturnValue:
    sheets = all_sheets()
    names = site().records.sheet_names(enrolment().course)
    return render(
        "term",
        summaries=[(each, each.summary(g.now, selection())) for each in sheets],
        not_issued=sorted(set(names) - {each.name for each in sheets}, key=names.index),
    )


@pages.get("/students")
def students() -> ResponseReturnValue:
    query = request.args.get("q", "").strip()
    found = find_students(query) if query else [id for id in enrolment().students if selection().has([id])]
    if query and len(found) == 1:
        return redirect(link("term.student", id=found[0]))
    sheets = [(each, each.statuses(g.now)) for each in all_sheets()]
    return render("term_students", page=paged(found), sheets=sheets, query=query, stage_of=stage_of)


@pages.get("/students/<id>")
def student(id: str) -> ResponseReturnValue:
    found = enrolment().students.get(id) or abort(404)
    sheets = [(each, each.statuses(g.now)[id]) for each in all_sheets() if id in each.issued.students]
    return render("term_student", student=found, sheets=sheets, stage_of=stage_of)


def find_students(query: str) -> list[str]:
    """Search the whole roster, whichever groups are shown."""
    course = enrolment().course
    return site().records.kept("search", course, lambda: Search(course.roster)).find(query)
