"""A student's paper on the site: printing it, handing in photos, and inspecting it once it is marked."""

from collections.abc import Sequence

from flask import Blueprint, Response, redirect, request, url_for
from flask.typing import ResponseReturnValue

from blattwerk.files import paths
from blattwerk.generator.render.markup import to_html, to_inline_html
from blattwerk.grader.exam.inspection import MarkedPaper, paper_pdf
from blattwerk.grader.exam.pictures import jpeg, page_picture
from blattwerk.grader.intake.hand_ins import photos_of
from blattwerk.portal.own_sheet import own_marked_paper, own_sheet
from blattwerk.portal.photos import receive_photos
from blattwerk.portal.site import Refusal, Site, as_refusal, attachment, enrolment, language, page, sentence
from blattwerk.portal.student_sheet import StudentSheet

_REFRESH_SECONDS = "2"


class PaperPage:
    def __init__(self, site: Site) -> None:
        self.site = site

    def register(self, pages: Blueprint) -> None:
        pages.get("/sheets/<name>/paper")(self.paper)
        pages.post("/sheets/<name>/paper")(self.photos)
        pages.get("/sheets/<name>/paper/print")(self.to_print)
        pages.get("/sheets/<name>/paper/marked")(self.marked_pdf)
        pages.get("/sheets/<name>/paper/pages/<code>")(self.scan)

    def paper(self, name: str) -> ResponseReturnValue:
        return self._page(self._view(name))

    def photos(self, name: str) -> ResponseReturnValue:
        view = self._view(name)
        try:
            if not view.window.is_open:
                raise Refusal(409, "closed")
            if not self.site.hand_in_rate.allows(view.student):
                raise Refusal(429, "too_fast")
            files = [file for file in request.files.getlist("photos") if file]
            refused = receive_photos(self.site, view, files, is_insisted="anyway" in request.form)
        except Exception as error:
            refusal = as_refusal(error)
            return self._page(view.again(), refusal.status, problem=sentence(refusal.key))
        if refused:
            return self._page(view.again(), 422, refused)
        return redirect(url_for(".paper", name=name), 303)

    def to_print(self, name: str) -> ResponseReturnValue:
        view = self._view(name)
        path = paths.own_paper_file(view.root, name, view.student)
        return attachment(path.name, path if path.exists() else None)

    def marked_pdf(self, name: str) -> ResponseReturnValue:
        view = self._view(name)
        if (marked := _marked(self.site, view)) is None:
            raise Refusal(404, "no_feedback")
        pdf = self.site.composer.call(paper_pdf, enrolment().course, view.sheet, marked)
        return attachment(f"{name}-{view.student}.pdf", pdf)

    def scan(self, name: str, code: str) -> ResponseReturnValue:
        """A page of the student's paper: one that the team photographed, or any once it is marked."""
        view = self._view(name)
        pages = {page.id: page for page in view.status.paper.pages} if view.status.paper else {}
        if code not in pages or (view.status.no_feedback and not pages[code].uploaders):
            raise Refusal(404, "not_found")
        return Response(jpeg(page_picture(view.root, name, pages[code])), mimetype="image/jpeg")

    def _view(self, name: str) -> StudentSheet:
        view = own_sheet(self.site, name)
        if not view.is_printed:
            raise Refusal(404, "not_found")
        return view

    def _page(
        self,
        view: StudentSheet,
        status: int = 200,
        refused: Sequence[tuple[str, str]] = (),
        problem: str = "",
    ) -> Response:
        records, photos = view.assignment.records, photos_of(view.root, view.sheet.name, view.team)
        is_reading = any(photo.name not in records.taken_in for photo in photos)
        response = page(
            "paper",
            status,
            view=view,
            marked=_marked(self.site, view),
            photos=len(photos),
            is_reading=is_reading,
            refused=refused,
            problem=problem,
            verdicts=enrolment().course.templates.texts("feedback", language()),
            html=to_html,
            inline=to_inline_html,
        )
        if is_reading and status == 200:
            response.headers["Refresh"] = _REFRESH_SECONDS
        return response


def _marked(site: Site, view: StudentSheet) -> MarkedPaper | None:
    """The marked paper, if the student may see it. That is recorded, as for the feedback page."""
    if marked := None if view.status.no_feedback else own_marked_paper(site, view):
        view.assignment.records.record_feedback([view.student], by=view.student)
    return marked
