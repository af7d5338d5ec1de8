"""A student's pages. No address names a student, so none leads to another's things."""

from collections.abc import Mapping
from contextlib import suppress

from flask import Blueprint, Response, abort, g, redirect, request, url_for
from flask.typing import ResponseReturnValue
from markupsafe import escape

from blattwerk.files import paths
from blattwerk.portal import answer_preview, sheets
from blattwerk.portal.forms import Field, Values, fingerprint
from blattwerk.portal.hand_ins import HandIn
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
from blattwerk.portal.standing import Standing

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
    return pages


class _Student:
    def __init__(self, site: Site) -> None:
        self.site = site

    def overview(self) -> ResponseReturnValue:
        shown = filter(_is_shown, self.site.records.assignments(enrolment().course))
        standings = [self._settled(each) for each in shown]
        return page("sheets", standings=standings, has_practice=bool(enrolment().course.settings.practice))

    def leave(self) -> ResponseReturnValue:
        response = page("message", message=sentence("left"), is_leaving=True)
        sign_out(self.site, response, "student")
        return response

    def sheet(self, name: str) -> ResponseReturnValue:
        return self._sheet_page(self._standing(name), is_saved="saved" in request.args)

    def submit(self, name: str) -> ResponseReturnValue:
        """The whole form, which either saves the draft or hands it in. A failure loses nothing typed."""
        standing = self._standing(name)
        copy = self._copy(standing, request.form.get("stamps"))
        fields = self._fields(standing, copy)
        values = posted(fields)
        try:
            if request.form.get("action") == "save":
                self._save(standing, copy, fields, values)
                return redirect(url_for(".sheet", name=name, saved=1), 303)
            self._check_hand_in(standing)
            hand_in, differs = receive_answers(self.site, standing, copy, fields, values)
        except Exception as error:
            return self._sheet_page(standing.again(), as_refusal(error), touched(values))
        return redirect(url_for(".receipt", name=name, code=hand_in.code, merged=1 if differs else None), 303)

    def draft(self, name: str) -> ResponseReturnValue:
        """Save the parts that were just edited, and say how each is read."""
        standing = self._standing(name)
        copy = self._copy(standing, request.form.get("stamps"))
        fields = self._fields(standing, copy)
        values = posted(fields)
        self._save(standing, copy, fields, values)
        shown = previews_html(values, previews(self.site, fields, values))
        return {"previews": shown, "seen": {variable: fingerprint(each) for variable, each in values.items()}}

    def upload(self, name: str) -> ResponseReturnValue:
        standing = self._standing(name)
        try:
            self._check_hand_in(standing)
            hand_in = receive_upload(self.site, standing, self._fields(standing, self._copy(standing)))
        except Exception as error:
            return self._sheet_page(standing.again(), as_refusal(error))
        return redirect(url_for(".receipt", name=name, code=hand_in.code), 303)

    def download(self, name: str, file: str) -> ResponseReturnValue:
        return attachment(
            file, self.site.composer.call(sheets.download, self._copy(self._standing(name)), file)
        )

    def receipt(self, name: str, code: str) -> ResponseReturnValue:
        standing = self._standing(name)
        hand_in, fields, arrival = _hand_in(standing, code), [], None
        # The receipt stands even if the list of answers cannot be made just now.
        with suppress(Busy), self.site.uploads:
            fields = self._fields(standing, self._copy(standing))
            arrival = self.site.composer.call(
                answer_preview.arrival, hand_in.path.read_bytes(), fields, language()
            )
        context = {"hand_in": hand_in, "fields": fields, "arrival": arrival}
        return page("receipt", standing=standing, is_merged="merged" in request.args, **context)

    def handed_in(self, name: str, code: str) -> ResponseReturnValue:
        return attachment(f"{name}-{code}.ipynb", _hand_in(self._standing(name), code).path)

    def feedback(self, name: str) -> ResponseReturnValue:
        standing = self._standing(name)
        if standing.release is None:
            raise Refusal(404, "no_feedback")
        html = paths.feedback_file(self.site.root, name, standing.student).read_text(encoding="utf-8")
        standing.release.record([standing.student])
        back = f'<nav><a href="{escape(url_for(".sheet", name=name))}">{escape(texts()["back"])}</a></nav>'
        headers = {"Content-Security-Policy": _FEEDBACK_POLICY}
        return Response(html.replace("<body>", f"<body>{back}", 1), mimetype="text/html", headers=headers)

    def _sheet_page(
        self,
        standing: Standing,
        refusal: Refusal | None = None,
        unsaved: Mapping[str, Values] = {},
        is_saved: bool = False,
    ) -> Response:
        copy = self._copy(standing)
        shown = self.site.composer.call(sheets.sheet_page, copy)
        standing.assignment.fields[copy.student, copy.stamps] = shown.fields
        return page(
            "sheet",
            refusal.status if refusal else 200,
            standing=standing,
            shown=shown,
            stamps=copy.stamps,
            filled=fill(self.site, shown.fields, standing.draft, unsaved),
            problem=sentence(refusal.key) if refusal else "",
            is_saved=is_saved,
        )

    def _standing(self, name: str) -> Standing:
        assignment = self.site.records.assignment(enrolment().course, name)
        if assignment is None or not _is_shown(assignment):
            raise Refusal(404, "no_sheet")
        return self._settled(assignment)

    def _settled(self, assignment: IssuedSheet) -> Standing:
        standing = Standing(self.site.records, assignment, person().id, g.now)
        # On a full disk the draft stays a draft for now, and the page can still be read.
        with suppress(OSError):
            return self.site.settled(standing)
        return standing

    def _copy(self, standing: Standing, stamps: str | None = None) -> sheets.Copy:
        own = standing.assignment.stamps(standing.student, (stamps or "").split())
        return sheets.Copy(self.site.root, standing.sheet.name, standing.student, own)

    def _fields(self, standing: Standing, copy: sheets.Copy) -> list[Field]:
        known, key = standing.assignment.fields, (copy.student, copy.stamps)
        if key not in known:
            known[key] = self.site.composer.call(sheets.sheet_fields, copy)
        return known[key]

    def _save(
        self, standing: Standing, copy: sheets.Copy, fields: list[Field], values: Mapping[str, Values]
    ) -> None:
        if not standing.is_open:
            raise Refusal(409, "closed")
        with self.site.changing(standing) as current:
            save(current, fields, touched(values), copy.stamps)

    def _check_hand_in(self, standing: Standing) -> None:
        if not standing.is_open:
            raise Refusal(409, "closed")
        if standing.latest and standing.late.days > request.form.get("days", 0, type=int):
            raise Refusal(409, "late_meanwhile")  # The page did not name this cost.
        if not self.site.hand_in_rate.allows(standing.student):
            raise Refusal(429, "too_fast")


def _is_shown(assignment: IssuedSheet) -> bool:
    opens = assignment.sheet.opens
    return opens is not None and opens <= g.now and person().id in assignment.students


def _hand_in(standing: Standing, code: str) -> HandIn:
    return next((each for each in standing.hand_ins if each.code == code), None) or abort(404)
