"""A student's pages around the sheet: the list of sheets, downloads, receipts and feedback."""

from contextlib import suppress

from flask import Blueprint, Response, abort, g, redirect, request, url_for
from flask.typing import ResponseReturnValue

from blattwerk.background import Busy
from blattwerk.errors import BlattwerkError
from blattwerk.generator.course.events import GaveUp
from blattwerk.grader.intake.hand_ins import HandIn
from blattwerk.portal import answer_preview, sheets, source_notebooks
from blattwerk.portal.own_sheet import copy_of, fields_of, listed_sheet, own_sheet, own_sheets, written_copy
from blattwerk.portal.pages.objections import add_objection_page, with_objections
from blattwerk.portal.pages.paper import PaperPage
from blattwerk.portal.pages.sheet import SheetPage
from blattwerk.portal.sessions import sign_out
from blattwerk.portal.site import (
    Refusal,
    Site,
    attachment,
    enrolment,
    language,
    log,
    macros,
    page,
    person,
    sentence,
)
from blattwerk.portal.student_sheet import StudentSheet
from blattwerk.portal.student_term import StudentTerm

# The feedback page is one file with its style, font and figures inside. The site adds only its own script.
_FEEDBACK_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'unsafe-inline'; font-src data:; img-src data:; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)


def student_pages(site: Site) -> Blueprint:
    pages, views = Blueprint("student", __name__), _Student(site)
    pages.get("/sheets/")(views.overview)
    pages.post("/leave")(views.leave)
    pages.get("/sheets/<name>/files/<file>")(views.download)
    pages.get("/sheets/<name>/receipts/<code>")(views.receipt)
    pages.get("/sheets/<name>/receipts/<code>/notebook")(views.handed_in)
    pages.get("/sheets/<name>/feedback")(views.feedback)
    pages.post("/sheets/<name>/give-up")(views.give_up)
    add_objection_page(site, pages)
    SheetPage(site).register(pages)
    PaperPage(site).register(pages)
    return pages


class _Student:
    def __init__(self, site: Site) -> None:
        self.site = site

    def overview(self) -> ResponseReturnValue:
        has_practice = bool(enrolment().course.settings.practice)
        views, student = own_sheets(self.site), enrolment().students[person().id]
        try:
            term = StudentTerm.of(self.site.term, student, views, g.now)
        except (BlattwerkError, Busy) as error:  # The way to the sheets must stay open.
            log.error("The term cannot be worked out: %s", error)
            term = None
        return page("sheets", views=views, term=term, has_practice=has_practice)

    def leave(self) -> ResponseReturnValue:
        response = page("message", message=sentence("left"), is_leaving=True)
        sign_out(self.site, response, "student")
        return response

    def download(self, name: str, file: str) -> ResponseReturnValue:
        view = own_sheet(self.site, name)
        is_source = view.notebooks and file in (f"{name}.zip", *(each.name for each in view.notebooks))
        download = source_notebooks.download if is_source else sheets.download
        return attachment(file, self.site.composer.call(download, written_copy(view), file))

    def receipt(self, name: str, code: str) -> ResponseReturnValue:
        view = own_sheet(self.site, name)
        hand_in, fields, arrival, file = _hand_in(view, code), [], None, ""
        # The receipt stands even if the list of answers cannot be made just now.
        with suppress(Busy), self.site.uploads:
            data = hand_in.path.read_bytes()
            if hand_in.how != "notebook":
                fields = fields_of(self.site, view)
                arrival = self.site.composer.call(answer_preview.arrival, data, fields, language())
            elif upload := self.site.composer.call(source_notebooks.inspect, copy_of(view), data):
                fields, arrival = upload.fields, upload.answers
                file = next((each.name for each in view.notebooks if each.entry == upload.entry), "")
        context = {"hand_in": hand_in, "fields": fields, "arrival": arrival, "file": file}
        return page("receipt", view=view, is_merged="merged" in request.args, **context)

    def handed_in(self, name: str, code: str) -> ResponseReturnValue:
        return attachment(f"{name}-{code}.ipynb", _hand_in(own_sheet(self.site, name), code).path)

    def give_up(self, name: str) -> ResponseReturnValue:
        """End the team's handing in, so that it may see its feedback."""
        with self.site.changing(own_sheet(self.site, name)) as view:
            if view.status.may_give_up:
                time = view.status.in_order(view.now)
                view.assignment.records.record(GaveUp(time=time, by=view.student, students=view.team))
        return redirect(url_for(".feedback", name=name), 303)

    def feedback(self, name: str) -> ResponseReturnValue:
        view = listed_sheet(self.site, name)  # Whoever missed a test gets its solutions too.
        if view.feedback_page is None:
            raise Refusal(404, "no_feedback")
        html = with_objections(view, view.feedback_page.read_text(encoding="utf-8"))
        view.assignment.records.record_feedback([view.student], by=view.student)
        html = html.replace("<body>", f"<body>{macros('status').above_feedback(view)}", 1)
        return Response(html, mimetype="text/html", headers={"Content-Security-Policy": _FEEDBACK_POLICY})


def _hand_in(view: StudentSheet, code: str) -> HandIn:
    return next((each for each in view.status.hand_ins if each.code == code), None) or abort(404)
