"""Put the staff's pages together below /staff.

To add a page, write a module with a Blueprint `pages` whose views call `frame.render`, and add it to AREAS.
A page about one sheet has `<sheet>` in its address and reads it with `frame.sheet()`. The guard lets only
staff in, and checks the token that `form` in staff/pieces.html.j2 puts into each form. Texts go into
texts/staff.toml or any texts/staff_*.toml.
"""

from contextlib import suppress
from threading import Event
from time import monotonic, process_time, thread_time
from typing import Any

from flask import Blueprint, Flask, Response, g, request
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import HTTPException

from blattwerk.background import Busy
from blattwerk.errors import BlattwerkError
from blattwerk.files import dates
from blattwerk.generator.course.templates import BUILT_IN
from blattwerk.grader.review.refusals import Refused
from blattwerk.portal.guard import POLICY
from blattwerk.portal.sessions import sign_out
from blattwerk.portal.site import STAFF_LANGUAGE_COOKIE, Site, as_refusal, language, page
from blattwerk.portal.staff import (
    answers,
    boxes,
    exam_grades,
    exchange,
    extensions,
    files,
    frame,
    objections,
    report,
    rubric,
    scans,
    sheets,
    students,
    term,
    uploads,
)
from blattwerk.portal.staff.frame import Tab, Workplace
from blattwerk.portal.staff.selection import EVERYONE

AREAS = (
    term.pages,
    sheets.pages,
    answers.pages,
    rubric.pages,
    scans.pages,
    boxes.pages,
    exam_grades.pages,
    files.pages,
    objections.pages,
    students.pages,
    extensions.pages,
    report.pages,
    exchange.pages,
    uploads.pages,
)
COURSE_TABS = (
    Tab("overview", "tab_term"),
    Tab("term.students", "tab_all_students", area="term"),
)
SHEET_TABS = (
    Tab("sheets.overview", "tab_overview"),
    Tab("scans.scans", "tab_scans", area="scans", count=scans.count_open, is_shown=scans.is_printed),
    Tab("boxes.first_open", "tab_boxes", area="boxes", count=boxes.count_open, is_shown=scans.is_printed),
    Tab("exam.grades", "tab_grades", is_shown=exam_grades.is_exam),
    Tab("answers.first_open", "tab_answers", area="answers", count=answers.count_open),
    Tab("files.files", "tab_files", area="files", count=files.count_open),
    Tab(
        "objections.objections",
        "tab_objections",
        area="objections",
        count=objections.count_open,
        is_shown=objections.is_used,
    ),
    Tab("students.students", "tab_students", area="students"),
    Tab("extensions.extensions", "tab_extensions"),
    Tab("report.report", "tab_report"),
    Tab("sheets.similar", "tab_similar", count=sheets.count_similar, is_urgent=False),
    Tab("exchange.overview", "tab_exchange", area="exchange"),
)

AT_WORK_SECONDS = 300
BUSY_SHARE = 0.3  # of one core
_POLICY = f"{POLICY}; frame-src 'self'"
_YEAR = 365 * 24 * 3600


def add_staff_pages(app: Flask, site: Site) -> None:
    app.extensions["staff"] = Workplace(site, COURSE_TABS, SHEET_TABS)
    staff = Blueprint("staff", __name__, url_prefix="/staff")
    staff.get("/")(term.overview)
    staff.post("/leave")(leave)
    for pages in AREAS:
        staff.register_blueprint(pages)
    staff.url_value_preprocessor(_take_sheet)
    staff.before_request(_note_visit)
    staff.after_request(_finish)
    app.register_blueprint(staff)


def leave() -> ResponseReturnValue:
    response = page("message", message=frame.say("left"), is_leaving=True)
    sign_out(frame.site(), response, "staff")
    return response


def failed(error: Exception) -> Response:
    """The page for a request that failed. Unlike students, staff are told the cause."""
    refusal = as_refusal(error)
    message = frame.explain(error) if isinstance(error, BlattwerkError | OSError) else frame.say(refusal.key)
    typed = {} if isinstance(error, HTTPException) else request.form
    g.pop("sheet_name", None)  # The sheet's tabs may be what fails.
    status = frame.status_of(error) if isinstance(error, Refused) else refusal.status
    return frame.render("error", status, frame.link("overview"), message=message, typed=typed)


def _take_sheet(endpoint: str | None, values: dict[str, Any] | None) -> None:
    if values and "sheet" in values:
        g.sheet_name = values.pop("sheet")


def _note_visit() -> None:
    frame.workplace().visited = monotonic()


def _finish(response: Response) -> Response:
    response.headers.setdefault("Content-Security-Policy", _POLICY)
    if "language" in request.args and "person" in g:
        path, is_secure = f"{request.script_root}/", request.is_secure
        response.set_cookie(
            STAFF_LANGUAGE_COOKIE, language(), _YEAR, path=path, secure=is_secure, samesite="Lax"
        )
    return response


def keep_reading_ahead(app: Flask, stopping: Event) -> None:
    """At the start, after a change to the roster or the settings, and for as long as staff are at work.

    The last waits while requests keep the process busy, since they would queue behind it.
    """
    place: Workplace = app.extensions["staff"]
    pause, known, spent = 0.0, None, process_time()
    while not stopping.wait(pause):
        start, is_quiet = thread_time(), process_time() - spent < BUSY_SHARE * pause
        with suppress(BlattwerkError, OSError):  # The pages say what is wrong.
            course = place.site.records.course
            if course is not known or (is_quiet and monotonic() - place.visited < AT_WORK_SECONDS):
                known = course
                read_ahead(app)
        pause = min(max(2, 10 * (thread_time() - start)), 15)  # It must leave the process to the students.
        spent = process_time()


def read_ahead(app: Flask) -> None:
    """Read and work out what the pages need, so that the next visitor does not wait for it."""
    place: Workplace = app.extensions["staff"]
    course, now = place.site.records.course, dates.now()
    for issued in reversed(place.site.records.assignments(course)):
        with suppress(BlattwerkError):  # Its pages say what is wrong.
            sheet = place.sheet(issued)
            sheet.summary(now, EVERYONE)
            sheet.review.titles(course.settings.language)
    with suppress(BlattwerkError, Busy):
        place.site.term.table(now)
    for name in (BUILT_IN / "staff").glob("*.html.j2"):
        course.templates.jinja.get_template(f"staff/{name.name}")
