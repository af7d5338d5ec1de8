"""The staff's pages: who has handed in, grading, and the review page."""

from collections import Counter

from flask import Blueprint, Response, abort, g, redirect, request, url_for
from flask.typing import ResponseReturnValue

from blattwerk.errors import BlattwerkError
from blattwerk.portal.deadline_drafts import hand_in_draft
from blattwerk.portal.records import IssuedSheet
from blattwerk.portal.sessions import sign_out
from blattwerk.portal.site import Site, attachment, enrolment, log, page, person
from blattwerk.portal.staff_reviews import Reviews
from blattwerk.portal.student_sheet import StudentSheet


def staff_pages(site: Site, reviews: Reviews) -> Blueprint:
    pages, views = Blueprint("staff", __name__, url_prefix="/staff"), _Staff(site, reviews)
    pages.get("/")(views.overview)
    pages.post("/leave")(views.leave)
    pages.get("/sheets/<name>")(views.sheet)
    pages.get("/sheets/<name>/hand-ins/<student>")(views.hand_in)
    pages.post("/sheets/<name>/drafts/<student>")(views.accept)
    pages.route("/sheets/<name>/review/", methods=["GET", "POST"])(views.review)
    pages.route("/sheets/<name>/review/<path:rest>", methods=["GET", "POST"])(views.review)
    return pages


class _Staff:
    def __init__(self, site: Site, reviews: Reviews) -> None:
        self.site, self.reviews = site, reviews

    def overview(self) -> ResponseReturnValue:
        assignments = self.site.records.assignments(enrolment().course)
        return page("staff", assignments=assignments, now=g.now, is_graded=self.reviews.is_graded)

    def leave(self) -> ResponseReturnValue:
        response = page("message", message="You are signed out.", is_leaving=True)
        sign_out(self.site, response, "staff")
        return response

    def sheet(self, name: str) -> ResponseReturnValue:
        assignment = self._assignment(name)
        views = [self.site.settled(self._view(assignment, id)) for id in assignment.students]
        return page(
            "staff_sheet",
            assignment=assignment,
            views=views,
            counts=Counter((bool(each.status.counted), bool(each.status.unsent)) for each in views),
            is_graded=self.reviews.is_graded(name),
            is_behind=self.site.grader.is_behind(name),
            grading_error=self.site.grader.error(name),
        )

    def hand_in(self, name: str, student: str) -> ResponseReturnValue:
        counted = self._view(self._assignment(name), student).status.counted or abort(404)
        return attachment(f"{name}-{student}.ipynb", counted.path)

    def accept(self, name: str, student: str) -> ResponseReturnValue:
        """Hand in a draft for a student who changed answers and forgot to."""
        with self.site.changing(self._view(self._assignment(name), student)) as view:
            if view.status.unsent:
                hand_in_draft(view, "page", self.site.notebook)
                log.info("%s handed in the draft of %s for %s.", person().id, student, name)
        return redirect(url_for(".sheet", name=name), 303)

    def review(self, name: str, rest: str = "") -> ResponseReturnValue:
        try:
            app = self.reviews.app(self._assignment(name).sheet.name)
        except BlattwerkError as error:
            return page("message", 409, message=str(error))
        # WSGI holds paths as Latin-1.
        mount = f"/staff/sheets/{name}/review".encode().decode("latin-1")
        environ = request.environ | {
            "SCRIPT_NAME": request.environ["SCRIPT_NAME"] + mount,
            "PATH_INFO": request.environ["PATH_INFO"].removeprefix(mount),
            "REMOTE_USER": person().id,
        }
        return Response.from_app(app, environ)

    def _assignment(self, name: str) -> IssuedSheet:
        return self.site.records.assignment(enrolment().course, name) or abort(404)

    def _view(self, assignment: IssuedSheet, student: str) -> StudentSheet:
        if student not in assignment.students:
            abort(404)
        return StudentSheet(assignment, student, g.now)
