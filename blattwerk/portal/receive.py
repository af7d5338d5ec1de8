"""Taking a hand-in: the page's answers, or an uploaded notebook. Whatever would not count is refused."""

import io
from collections.abc import Sequence
from contextlib import suppress

from flask import request
from werkzeug.datastructures import FileStorage

from blattwerk.grader.intake.hand_ins import HandIn, store
from blattwerk.grader.intake.sheet_notebooks import OWN
from blattwerk.portal import answer_preview, limits, source_notebooks
from blattwerk.portal.answer_preview import ReceivedAnswers
from blattwerk.portal.draft_changes import take_upload
from blattwerk.portal.forms import Field
from blattwerk.portal.late_hand_ins import spending_late_days
from blattwerk.portal.sheets import Copy
from blattwerk.portal.site import Refusal, Site, language
from blattwerk.portal.source_notebooks import NotebookUpload
from blattwerk.portal.student_sheet import StudentSheet


def receive_draft(site: Site, view: StudentSheet, copy: Copy) -> HandIn:
    """Hand the team's draft in. If the hand-in that counts holds it, as after a double tap, that stays."""
    with site.changing(view) as current:
        last = _last_if_it_counts(current)
        is_on_these_numbers = current.upload or all(e.stamps == copy.stamps for e in current.draft.values())
        is_own_choice = last and (last.how != "draft" or current.window.late.days)
        if last and is_own_choice and is_on_these_numbers and not current.status.unsent:
            return last
        if not (current.upload or any(current.answers.texts.values())):
            raise Refusal(422, "no_answers")
        return _store(site, current, "page", site.notebook(copy, current.answers))


def receive_notebooks(site: Site, view: StudentSheet, copy: Copy, fields: Sequence[Field]) -> HandIn:
    """Take several files for a sheet with source notebooks, and return the last hand-in.

    One file that is not the team's notebook refuses all. Untouched notebooks are left out.
    """
    files = [file for file in request.files.getlist("notebook") if file]
    if not files or len(files) > len(view.sheet.entries):
        raise Refusal(422, "twice" if files else "no_file")
    with site.uploads:
        contents = [file.read() for file in files]
        uploads = [
            _checked(view, site.composer.call(source_notebooks.inspect, copy, data)) for data in contents
        ]
    if len({upload.entry for upload in uploads}) < len(uploads):
        raise Refusal(422, "twice")
    touched = {
        upload.entry: data for upload, data in zip(uploads, contents, strict=True) if not upload.is_untouched
    }
    if not touched:
        raise Refusal(422, "untouched")
    hand_ins = [receive_upload(site, view, fields, io.BytesIO(touched.pop(OWN)))] if OWN in touched else []
    with site.changing(view) as current:
        for entry, data in touched.items():
            last = current.status.counting.get(entry or "")
            is_same = last and last.path.read_bytes() == data
            hand_ins.append(last if last and is_same else _store(site, current, "notebook", data))
    return hand_ins[-1]


def _checked(view: StudentSheet, upload: NotebookUpload | None) -> NotebookUpload:
    if upload is None:
        raise Refusal(422, "no_notebook")
    if cause := _not_theirs(view, upload.answers) or ("other_sheet" if upload.entry is None else ""):
        raise Refusal(422, cause)
    return upload


def receive_upload(
    site: Site, view: StudentSheet, fields: Sequence[Field], file: FileStorage | io.BytesIO | None
) -> HandIn:
    if not file:
        raise Refusal(422, "no_file")
    with site.uploads:
        data = file.read()
        if len(data) > limits.UPLOAD_MB * 2**20:
            raise Refusal(413, "too_large")
        arrival = site.composer.call(answer_preview.arrival, data, fields, language())
        if arrival is None:
            raise Refusal(422, "no_notebook")
        if cause := _objection(view, arrival):
            raise Refusal(422, cause)
        with site.changing(view) as current:
            if (
                (last := _last_if_it_counts(current))
                and last.how == "upload"
                and last.path.read_bytes() == data
            ):
                return last
            hand_in = _store(site, current, "upload", data)
            with suppress(OSError):  # The hand-in stands, and the next page tries again.
                take_upload(current.again(), fields, hand_in, arrival)
            return hand_in


def with_upload_taken(site: Site, view: StudentSheet, fields: Sequence[Field]) -> StudentSheet:
    """The sheet with its last upload in the draft. Hold the team's lock.

    Only a crash, or an upload to 0.2.0, leaves one out.
    """
    if not (view.upload and view.is_upload_new):
        return view
    arrival = site.composer.call(answer_preview.arrival, view.upload.path.read_bytes(), fields, language())
    return view.with_draft(take_upload(view, fields, view.upload, arrival)) if arrival else view


def _last_if_it_counts(view: StudentSheet) -> HandIn | None:
    return next(
        (each for each in view.hand_ins[-1:] if each in view.status.counting.values() or view.status.held),
        None,
    )


def require_known_cost(view: StudentSheet) -> None:
    """A page that was left open has not named what handing in costs by now."""
    late, days = view.window.late, request.form.get("days", 0, type=int)
    paid = days - request.form.get("covered", 0, type=int)
    if view.window.deadline.per_day and (late.days > days or late.days - late.covered > paid):
        raise Refusal(409, "late_meanwhile")


def _objection(view: StudentSheet, arrival: ReceivedAnswers) -> str:
    is_untouched = all(part.state == "blank" for part in arrival.parts.values())
    return _not_theirs(view, arrival) or ("untouched" if is_untouched else "")


def _not_theirs(view: StudentSheet, arrival: ReceivedAnswers) -> str:
    if (arrival.sheet or view.sheet.name) != view.sheet.name:
        return "other_sheet"
    records = [view.assignment.issued.students.get(member, {}) for member in view.team]
    own = {stored.stamp for record in records for history in record.values() for stored in history}
    if (arrival.student or view.student) not in view.team or (arrival.stamps and not arrival.stamps & own):
        return "other_student"
    return ""


def _store(site: Site, view: StudentSheet, how: str, data: bytes) -> HandIn:
    own = [each.path.stat().st_size for each in view.status.hand_ins if each.student == view.student]
    if len(own) >= limits.HAND_INS or sum(own) + len(data) > limits.HAND_INS_MB * 2**20:
        raise Refusal(429, "too_many")
    with spending_late_days(view) as current:
        require_known_cost(current)
        return store(site.root, view.sheet.name, view.student, view.status.in_order(view.now), how, data)
