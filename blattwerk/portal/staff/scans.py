"""The scanned pages that wait for a person, and each paper with all its pages."""

from collections.abc import Iterator
from functools import partial

from flask import Blueprint, Response, abort, g, request
from flask.typing import ResponseReturnValue

from blattwerk.grader.exam.inspection import paper_pdf
from blattwerk.grader.exam.pictures import box_picture, jpeg, page_picture
from blattwerk.grader.intake.papers import PageProblem
from blattwerk.grader.review import page_decisions
from blattwerk.portal.own_sheet import own_marked_paper
from blattwerk.portal.site import attachment
from blattwerk.portal.staff.frame import (
    SaveError,
    form_page,
    link,
    named,
    one_student,
    paged,
    render,
    saved,
    say,
    selection,
    sheet,
    site,
    status_of,
    this_page,
    user,
)
from blattwerk.portal.staff.students import view_of

_MOST_BLANKS = 120  # on one page
_THUMBNAIL = (420, 594)

pages = Blueprint("scans", __name__, url_prefix="/sheets/<sheet>/scans")


def is_printed() -> bool:
    return sheet().records.rules.is_printed


def problems() -> list[PageProblem]:
    """The problems with the selected students' pages, and with those that are nobody's yet."""
    records = sheet().records
    found = records.papers.problems if is_printed() else []
    return [each for each in found if each.student not in records.teams or selection().has([each.student])]


def count_open() -> int:
    return len(problems())


@pages.route("", methods=["GET", "POST"])
def scans() -> ResponseReturnValue:
    return form_page(_show, lambda: saved(_decide(), this_page()))


@pages.route("/papers/<id>", methods=["GET", "POST"])
def paper(id: str) -> ResponseReturnValue:
    return form_page(partial(_show_paper, id), lambda: saved(_decide(), link("scans.scans")))


def _show_paper(id: str, error: SaveError | None) -> Response:
    found = sheet().records.papers.scanned.get(id) or abort(404)
    status = sheet().statuses(g.now).get(found.owner)
    is_marked = bool(
        status and status.paper and status.paper.id == id and status.result and not status.questions
    )
    return render("paper", status_of(error), paper=found, is_marked=is_marked, error=error)


@pages.get("/pictures/<id>")
def picture(id: str) -> ResponseReturnValue:
    """A whole page, or the part of it that holds one `box` with its working."""
    papers, variable = sheet().records.papers, request.args.get("box", "")
    page = papers.pages.get(id) or abort(404)
    paper = next(
        (each for each in papers.papers.values() if variable and each.page_of(variable) is page), None
    )
    if paper and page.scan.has_picture:
        data = box_picture(sheet().records.root, sheet().name, paper, variable, with_work=True).jpeg
    else:
        image = page_picture(sheet().records.root, sheet().name, page)
        if "small" in request.args:
            image.thumbnail(_THUMBNAIL)
        data = jpeg(image)
    return Response(data, mimetype="image/jpeg", headers={"Cache-Control": "private, max-age=600"})


@pages.get("/marked/<id>")
def marked(id: str) -> ResponseReturnValue:
    """The PDF that the student gets in the inspection."""
    view = view_of(id)
    shown = own_marked_paper(site(), view) or abort(404)
    pdf = site().composer.call(paper_pdf, view.assignment.course, view.sheet, shown)
    return attachment(f"{sheet().name}-{id}.pdf", pdf)


def _show(error: SaveError | None = None) -> Response:
    papers, found = sheet().records.papers, problems()
    return render(
        "scans",
        status_of(error),
        papers=papers,
        blanks=[each.pages[0] for each in found if each.kind == "blank"][:_MOST_BLANKS],
        boxless=[each for each in found if _is_boxless(each)],
        page=paged([each for each in found if each.kind != "blank" and not _is_boxless(each)]),
        likely_place=partial(page_decisions.likely_place, papers),
        error=error,
    )


def _is_boxless(problem: PageProblem) -> bool:
    """Whether it is a missing page for rough work, which a scanner may have skipped as blank."""
    boxes = problem.paper.printed.boxes if problem.paper else ()
    return problem.kind == "missing" and all(box.page != problem.number for box in boxes)


def _decide() -> str:
    records, form = sheet().records, request.form
    scan, id, action = form.get("scan", ""), form.get("paper", ""), form.get("action", "")
    if action == "place":
        page_decisions.place_page(
            records, scan, form.get("label", ""), form.get("number", -1, type=int), user()
        )
    elif action == "aside":
        page_decisions.set_aside(records, form.getlist("scan"), user())
    elif action == "restore":
        page_decisions.take_back_page(records, scan, user())
    elif action in ("empty", "missing"):
        page_decisions.count_as_empty(records, _missing_pages(), user(), is_empty=action == "empty")
    elif action == "give":
        page_decisions.give_paper(records, id, student := one_student(form.get("who", "")), user())
        return say("scan_given", who=named(student))
    elif action in ("unused", "ungive"):
        page_decisions.give_paper(records, id, "" if action == "unused" else None, user())
    else:
        page_decisions.settle_doubled(records, scan, form.get("others", ""), user())
    return say("scan_saved")


def _missing_pages() -> Iterator[tuple[str, int]]:
    for each in request.form.getlist("page"):
        id, _, number = each.partition(" ")
        yield id, int(number) if number.isdecimal() else abort(400)
