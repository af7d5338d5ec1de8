"""The page of one sheet: showing it, saving its draft, and handing in."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from urllib.parse import urlencode

from flask import Blueprint, Response, redirect, request, send_file, url_for
from flask.typing import ResponseReturnValue
from markupsafe import Markup

from blattwerk.background import Busy
from blattwerk.generator.course.events import Started
from blattwerk.portal import answer_files, plots, sheets
from blattwerk.portal.draft_changes import choose_rival, save_edits
from blattwerk.portal.drafts import version_of
from blattwerk.portal.file_changes import change_files, store_posted_files
from blattwerk.portal.forms import Field, Values
from blattwerk.portal.own_sheet import copy_of, fields_of, listed_sheet, own_sheet
from blattwerk.portal.page_answers import as_json, fill, posted, posted_seen, texts_of
from blattwerk.portal.part_help import NO_CHECK, check_answer, reveal_hint
from blattwerk.portal.receive import receive_draft, receive_notebooks, receive_upload, with_upload_taken
from blattwerk.portal.site import Refusal, Site, as_refusal, attachment, macros, page, person, sentence
from blattwerk.portal.student_sheet import StudentSheet


class SheetPage:
    def __init__(self, site: Site) -> None:
        self.site = site

    def register(self, pages: Blueprint) -> None:
        pages.get("/sheets/<name>")(self.sheet)
        pages.post("/sheets/<name>")(self.submit)
        pages.post("/sheets/<name>/start")(self.start)
        pages.post("/sheets/<name>/draft")(self.draft)
        pages.post("/sheets/<name>/upload")(self.upload)
        pages.post("/sheets/<name>/plot")(self.plot)
        pages.get("/sheets/<name>/added/<file>")(self.added_file)

    def sheet(self, name: str) -> ResponseReturnValue:
        view = listed_sheet(self.site, name)
        if view.is_sealed:
            return page("start", view=view)
        if view.is_paper_exam:
            return redirect(url_for(".paper", name=name))
        if view.is_upload_new:
            with suppress(Busy, OSError), self.site.changing(view) as current:  # The page can still be read.
                view = with_upload_taken(self.site, current, fields_of(self.site, current))
        return self._page(view)

    def start(self, name: str) -> ResponseReturnValue:
        """Start the clock of a timed test. It is on the disk before anything of the sheet is shown."""
        with self.site.changing(listed_sheet(self.site, name)) as view:
            if view.is_sealed and view.window.is_open:
                view.assignment.records.record(Started(time=view.now, by=view.student, students=view.team))
        return redirect(url_for(".sheet", name=name), 303)

    def submit(self, name: str) -> ResponseReturnValue:
        """The whole form, which either saves the draft or hands it in. A failure loses nothing typed."""
        view, stamps = own_sheet(self.site, name), request.form.get("stamps")
        fields = fields_of(self.site, view, stamps)
        values = posted(fields)
        try:
            view = self._save(view, fields, values)
            variable, cause = self._help(view, fields)
            if variable:
                said = {"part": variable, "unchecked": cause} if cause else {}
                return redirect(f"{url_for('.sheet', name=name)}?{urlencode(said)}#part-{variable}", 303)
            if request.form.get("action") == "save" or _has_button():
                return redirect(url_for(".sheet", name=name), 303)
            self._check_hand_in(view)
            hand_in = receive_draft(self.site, view, copy_of(view, stamps))
        except Exception as error:
            return self._page(view.again(), as_refusal(error), values)
        shown = texts_of(fields, values)
        differs = any(entry.text != shown.get(variable, "") for variable, entry in view.draft.items())
        differs = differs and not any(file.filename for file in request.files.values())
        return redirect(url_for(".receipt", name=name, code=hand_in.code, merged=1 if differs else None), 303)

    def draft(self, name: str) -> ResponseReturnValue:
        """For the page's script: save what was edited, and tell what is newer than the page."""
        view, form = own_sheet(self.site, name), request.form
        fields = fields_of(self.site, view, form.get("stamps"))
        values = posted(fields)
        if values or request.files or _has_button():
            view = self._save(view, fields, values)
        pressed, cause = self._help(view, fields)
        view = view.again() if pressed else view
        known = form.get("version", version_of(view.draft), type=int)
        newer = {variable for variable, entry in view.draft.items() if entry.version > known}
        changed = [field for field in fields if field.variable in values or field.variable in newer]
        status = macros("status")
        is_current = form.get("standing", view.standing) == view.standing
        helped = fields if pressed or not is_current else _with_dependents(view, fields, changed)
        return {
            "parts": as_json(fill(self.site, changed, view.draft, read="quiet" not in form), view.names),
            "help": _help_below(view, helped, {pressed: cause}),
            "version": version_of(view.draft),
            "state": status.draft_state(view).striptags(),
            "standing": view.standing,
            "isOpen": view.window.is_open,
            "sections": {} if is_current else {id: getattr(status, id)(view) for id in _SECTIONS},
            "isOutdated": form.get("stamps") != view.stamps,
        }

    def upload(self, name: str) -> ResponseReturnValue:
        view = own_sheet(self.site, name)
        try:
            self._check_hand_in(view)
            fields = fields_of(self.site, view)
            if view.notebooks:
                hand_in = receive_notebooks(self.site, view, copy_of(view), fields)
            else:
                hand_in = receive_upload(self.site, view, fields, request.files.get("notebook"))
        except Exception as error:
            return self._page(view.again(), as_refusal(error))
        return redirect(url_for(".receipt", name=name, code=hand_in.code), 303)

    def plot(self, name: str) -> ResponseReturnValue:
        """For the page's script: run a plot's code as the draft has it, and show the figure."""
        view, variable = own_sheet(self.site, name), request.form.get("plot", "")
        if not any(field.is_plot and field.variable == variable for field in fields_of(self.site, view)):
            raise Refusal(400, "bad_request")
        if not self.site.practice_rate.allows(person()):
            raise Refusal(429, "too_fast")
        answers = view.answers
        if entry := view.draft.get(variable):  # Also an uploaded one is drawn anew.
            answers.texts[variable] = entry.text
        drawing = self.site.runner.call(plots.drawing, copy_of(view), answers, variable)
        return {"html": macros("notes").drawn(drawing)}

    def added_file(self, name: str, file: str) -> ResponseReturnValue:
        """A photo or PDF that the team's draft holds."""
        view = own_sheet(self.site, name)
        held = [entry.values for entry in view.draft.values()]
        held += [rival.values for entry in view.draft.values() for rival in entry.rivals]
        if not (answer_files.NAME.fullmatch(file) and any(file in " ".join(values) for values in held)):
            raise Refusal(404, "not_found")
        path = answer_files.path_of(view.root, name, file)
        return attachment(file, path) if file.endswith(".pdf") else send_file(path.resolve())

    def _page(
        self, view: StudentSheet, refusal: Refusal | None = None, unsaved: Mapping[str, Values] = {}
    ) -> Response:
        copy = copy_of(view)
        shown = self.site.composer.call(sheets.sheet_page, copy)
        view.assignment.fields[copy.student, copy.stamps] = shown.fields
        return page(
            "sheet",
            refusal.status if refusal else 200,
            view=view,
            shown=shown,
            version=version_of(view.draft),
            help=_help_below(
                view, shown.fields, {request.args.get("part", ""): request.args.get("unchecked", "")}
            ),
            filled=fill(self.site, shown.fields, view.draft, unsaved),
            problem=sentence(refusal.key) if refusal else "",
        )

    def _save(
        self, view: StudentSheet, fields: Sequence[Field], values: Mapping[str, Values]
    ) -> StudentSheet:
        if not view.window.is_open:
            raise Refusal(409, "closed")
        texts_of(fields, values)  # Refuses what is too long.
        edited = [field for field in fields if field.variable in values and not field.is_upload]
        sent = {field.variable: (values[field.variable], posted_seen(field)) for field in edited}
        stamps = copy_of(view, request.form.get("stamps")).stamps
        with self.site.changing(view) as current:
            current = with_upload_taken(self.site, current, fields)
            current = current.with_draft(save_edits(current, fields, sent, stamps))
            if choice := request.form.get("choose"):
                current = current.with_draft(choose_rival(current, *_choice(choice, fields), stamps))
        if not (request.files or "remove" in request.form):
            return current
        added = store_posted_files(self.site, current, fields)
        with self.site.changing(current) as current:
            removed = request.form.get("remove", "")
            return current.with_draft(change_files(current, fields, added, removed, stamps))

    def _help(self, view: StudentSheet, fields: Sequence[Field]) -> tuple[str, str]:
        """Do what a button for help asks. Returns its part, if there is one, and why no check was used."""
        if "check" in request.form:
            return request.form["check"].partition(" ")[0], check_answer(self.site, view, fields)
        if "hint" in request.form:
            reveal_hint(self.site, view, fields)
        return request.form.get("hint", "").partition(" ")[0], ""

    def _check_hand_in(self, view: StudentSheet) -> None:
        if not view.window.is_open:
            raise Refusal(409, "closed")
        if not self.site.hand_in_rate.allows(view.student):
            raise Refusal(429, "too_fast")


_SECTIONS = (
    "status",
    "deadline",
    "cost",
    "clock",
    "history",
)  # Each is a macro of status.html.j2, and an id in the page.


def _help_below(view: StudentSheet, fields: Sequence[Field], causes: Mapping[str, str]) -> dict[str, Markup]:
    """The hints and checks of these parts. `causes` says why a check that was asked for used none."""
    if not view.has_help:
        return {}
    below, known = macros("help").help, {part: key for part, key in causes.items() if key in NO_CHECK}
    return {field.variable: below(view, field, known.get(field.variable)).strip() for field in fields}


def _with_dependents(view: StudentSheet, fields: Sequence[Field], changed: Sequence[Field]) -> list[Field]:
    """The changed parts, and those with a check that rests on one of them."""
    edited = {field.variable for field in changed}
    checks = (check for each in view.assistance.values() for check in each.checks)
    resting = {check.variable for check in checks if not edited.isdisjoint(check.rests_on)}
    return [field for field in fields if field.variable in edited | resting]


def _has_button() -> bool:
    """Whether a button below a part sent the form."""
    return bool({"choose", "remove", "hint", "check"} & request.form.keys())


def _choice(text: str, fields: Sequence[Field]) -> tuple[Field, int, int]:
    """A button's value: the variable, the version of its entry, and the place of the chosen values."""
    try:
        variable, version, place = text.split()
        return {field.variable: field for field in fields}[variable], int(version), int(place)
    except (ValueError, KeyError) as error:
        raise Refusal(400, "bad_request") from error
