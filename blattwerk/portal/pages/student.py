"""A student's pages. No address names a student, so none leads to another's things."""

from collections.abc import Mapping
from contextlib import suppress

from flask import Blueprint, Response, abort, g, redirect, request, url_for
from flask.typing import ResponseReturnValue
from markupsafe import escape

from blattwerk.generator.course.events import GaveUp
from blattwerk.grader.intake.hand_ins import HandIn
from blattwerk.portal import answer_preview, sheets
from blattwerk.portal.forms import Field, Values, fingerprint
from blattwerk.portal.page_answers import fill, posted, previews, save, touched
from blattwerk.portal.processes import Busy
from blattwerk.portal.receive import receive_answers, receive_upload
from blattwerk.portal.records import IssuedSheet
from blattwerk.portal.sessions import sign_out
from blattwerk.portal.site import (
    Refusal,
    Site,
    as_refusal,
    attachment,
    enrolment,
    language,
    page,
    person,
    previews_html,
    sentence,
    texts,
)
from blattwerk.portal.student_sheet import StudentSheet

# The feedback page is one file with its style, font and figures inside. It runs no script.
_FEEDBACK_POLICY = (
    "default-src 'none'; style-src 'unsafe-inline'; font-src data:; img-src data:; "
    "form-action 'none'; base-uri 'none'; frame-ancestors 'none'"
)


def student_pages(site: Site) -> Blueprint:
    pages, views = Blueprint("student", __name__), _Student(site)
    pages.get("/sheets/")(views.overview)
    pages.post("/leave")(views.leave)
    pages.get("/sheets/<name>")(views.sheet)
    pages.post("/sheets/<name>")(views.submit)
    pages.post("/sheets/<name>/draft")(views.draft)
    pages.post("/sheets/<name>/upload")(views.upload)
    pages.get("/sheets/<name>/files/<file>")(views.download)
    pages.get("/sheets/<name>/receipts/<code>")(views.receipt)
    pages.get("/sheets/<name>/receipts/<code>/notebook")(views.handed_in)
    pages.get("/sheets/<name>/feedback")(views.feedback)
    pages.post("/sheets/<name>/give-up")(views.give_up)
    return pages


class _Student:
    def __init__(self, site: Site) -> None:
        self.site = site

    def overview(self) -> ResponseReturnValue:
        shown = filter(_is_shown, self.site.records.assignments(enrolment().course))
        views = [self._settled(each) for each in shown]
        return page("sheets", views=views, has_practice=bool(enrolment().course.settings.practice))

    def leave(self) -> ResponseReturnValue:
        response = page("message", message=sentence("left"), is_leaving=True)
        sign_out(self.site, response, "student")
        return response

    def sheet(self, name: str) -> ResponseReturnValue:
        return self._sheet_page(self._view(name), is_saved="saved" in request.args)

    def submit(self, name: str) -> ResponseReturnValue:
        """The whole form, which either saves the draft or hands it in. A failure loses nothing typed."""
        view = self._view(name)
        copy = self._copy(view, request.form.get("stamps"))
        fields = self._fields(view, copy)
        values = posted(fields)
        try:
            if request.form.get("action") == "save":
                self._save(view, copy, fields, values)
                return redirect(url_for(".sheet", name=name, saved=1), 303)
            self._check_hand_in(view)
            hand_in, differs = receive_answers(self.site, view, copy, fields, values)
        except Exception as error:
            return self._sheet_page(view.again(), as_refusal(error), touched(values))
        return redirect(url_for(".receipt", name=name, code=hand_in.code, merged=1 if differs else None), 303)

    def draft(self, name: str) -> ResponseReturnValue:
        """Save the parts that were just edited, and say how each is read."""
        view = self._view(name)
        copy = self._copy(view, request.form.get("stamps"))
        fields = self._fields(view, copy)
        values = posted(fields)
        self._save(view, copy, fields, values)
        shown = previews_html(values, previews(self.site, fields, values))
        return {"previews": shown, "seen": {variable: fingerprint(each) for variable, each in values.items()}}

    def upload(self, name: str) -> ResponseReturnValue:
        view = self._view(name)
        try:
            self._check_hand_in(view)
            hand_in = receive_upload(self.site, view, self._fields(view, self._copy(view)))
        except Exception as error:
            return self._sheet_page(view.again(), as_refusal(error))
        return redirect(url_for(".receipt", name=name, code=hand_in.code), 303)

    def download(self, name: str, file: str) -> ResponseReturnValue:
        return attachment(file, self.site.composer.call(sheets.download, self._copy(self._view(name)), file))

    def receipt(self, name: str, code: str) -> ResponseReturnValue:
        view = self._view(name)
        hand_in, fields, arrival = _hand_in(view, code), [], None
        # The receipt stands even if the list of answers cannot be made just now.
        with suppress(Busy), self.site.uploads:
            fields = self._fields(view, self._copy(view))
            arrival = self.site.composer.call(
                answer_preview.arrival, hand_in.path.read_bytes(), fields, language()
            )
        context = {"hand_in": hand_in, "fields": fields, "arrival": arrival}
        return page("receipt", view=view, is_merged="merged" in request.args, **context)

    def handed_in(self, name: str, code: str) -> ResponseReturnValue:
        return attachment(f"{name}-{code}.ipynb", _hand_in(self._view(name), code).path)

    def give_up(self, name: str) -> ResponseReturnValue:
        """End the team's handing in, so that it may see its feedback."""
        with self.site.changing(self._view(name)) as view:
            if view.status.may_give_up:
                view.assignment.records.record(GaveUp(time=view.now, by=view.student, students=view.team))
        return redirect(url_for(".feedback", name=name), 303)

    def feedback(self, name: str) -> ResponseReturnValue:
        view = self._view(name)
        if view.feedback_page is None:
            raise Refusal(404, "no_feedback")
        html = view.feedback_page.read_text(encoding="utf-8")
        view.assignment.records.record_feedback([view.student], by=view.student)
        back = f'<nav><a href="{escape(url_for(".sheet", name=name))}">{escape(texts()["back"])}</a></nav>'
        headers = {"Content-Security-Policy": _FEEDBACK_POLICY}
        return Response(html.replace("<body>", f"<body>{back}", 1), mimetype="text/html", headers=headers)

    def _sheet_page(
        self,
        view: StudentSheet,
        refusal: Refusal | None = None,
        unsaved: Mapping[str, Values] = {},
        is_saved: bool = False,
    ) -> Response:
        copy = self._copy(view)
        shown = self.site.composer.call(sheets.sheet_page, copy)
        view.assignment.fields[copy.student, copy.stamps] = shown.fields
        return page(
            "sheet",
            refusal.status if refusal else 200,
            view=view,
            shown=shown,
            stamps=copy.stamps,
            filled=fill(self.site, shown.fields, view.draft, unsaved),
            problem=sentence(refusal.key) if refusal else "",
            is_saved=is_saved,
        )

    def _view(self, name: str) -> StudentSheet:
        assignment = self.site.records.assignment(enrolment().course, name)
        if assignment is None or not _is_shown(assignment):
            raise Refusal(404, "no_sheet")
        return self._settled(assignment)

    def _settled(self, assignment: IssuedSheet) -> StudentSheet:
        view = StudentSheet(assignment, person().id, g.now)
        # On a full disk the draft stays a draft for now, and the page can still be read.
        with suppress(OSError):
            return self.site.settled(view)
        return view

    def _copy(self, view: StudentSheet, stamps: str | None = None) -> sheets.Copy:
        own = view.assignment.stamps(view.student, (stamps or "").split())
        return sheets.Copy(self.site.root, view.sheet.name, view.student, own)

    def _fields(self, view: StudentSheet, copy: sheets.Copy) -> list[Field]:
        known, key = view.assignment.fields, (copy.student, copy.stamps)
        if key not in known:
            known[key] = self.site.composer.call(sheets.sheet_fields, copy)
        return known[key]

    def _save(
        self, view: StudentSheet, copy: sheets.Copy, fields: list[Field], values: Mapping[str, Values]
    ) -> None:
        if not view.window.is_open:
            raise Refusal(409, "closed")
        with self.site.changing(view) as current:
            save(current, fields, touched(values), copy.stamps)

    def _check_hand_in(self, view: StudentSheet) -> None:
        if not view.window.is_open:
            raise Refusal(409, "closed")
        if view.status.hand_ins and view.window.late.days > request.form.get("days", 0, type=int):
            raise Refusal(409, "late_meanwhile")  # The page did not name this cost.
        if not self.site.hand_in_rate.allows(view.student):
            raise Refusal(429, "too_fast")


def _is_shown(assignment: IssuedSheet) -> bool:
    opens = assignment.sheet.opens
    return opens is not None and opens <= g.now and person().id in assignment.students


def _hand_in(view: StudentSheet, code: str) -> HandIn:
    return next((each for each in view.status.hand_ins if each.code == code), None) or abort(404)
