"""Taking a hand-in: the page's answers, or an uploaded notebook. Whatever would not count is refused."""

from collections.abc import Mapping, Sequence

from flask import request

from blattwerk.grader.intake.hand_ins import HandIn, store
from blattwerk.portal import answer_preview, limits
from blattwerk.portal.answer_preview import ReceivedAnswers
from blattwerk.portal.forms import Field, Values
from blattwerk.portal.page_answers import save, touched
from blattwerk.portal.sheets import Copy
from blattwerk.portal.site import Refusal, Site, language
from blattwerk.portal.student_sheet import StudentSheet


def receive_answers(
    site: Site, view: StudentSheet, copy: Copy, fields: Sequence[Field], values: Mapping[str, Values]
) -> tuple[HandIn, bool]:
    """Hand the team's draft in with the form's changes. Also says whether it differs from the form."""
    with site.changing(view) as current:
        save(current, fields, touched(values), copy.stamps)
        draft = current.again().draft
        answers = {field.variable: draft[field.variable].text for field in fields if field.variable in draft}
        if not any(answers.values()):
            raise Refusal(422, "no_answers")
        hand_in = _store(site, current, "page", site.notebook(copy, answers))
    differs = any(f.text(values.get(f.variable, f.values())) != answers.get(f.variable, "") for f in fields)
    return hand_in, differs


def receive_upload(site: Site, view: StudentSheet, fields: Sequence[Field]) -> HandIn:
    if not (file := request.files.get("notebook")):
        raise Refusal(422, "no_file")
    with site.uploads:
        data = file.read()
        if len(data) > limits.UPLOAD_MB * 2**20:
            raise Refusal(413, "too_large")
        if cause := _objection(view, site.composer.call(answer_preview.arrival, data, fields, language())):
            raise Refusal(422, cause)
        with site.changing(view) as current:
            return _store(site, current, "upload", data)


def _objection(view: StudentSheet, arrival: ReceivedAnswers | None) -> str:
    if arrival is None:
        return "no_notebook"
    if (arrival.sheet or view.sheet.name) != view.sheet.name:
        return "other_sheet"
    records = [view.assignment.issued.students.get(member, {}) for member in view.team]
    own = {stored.stamp for record in records for history in record.values() for stored in history}
    if (arrival.student or view.student) not in view.team or (arrival.stamps and not arrival.stamps & own):
        return "other_student"
    return "untouched" if all(part.state == "blank" for part in arrival.parts.values()) else ""


def _store(site: Site, view: StudentSheet, how: str, data: bytes) -> HandIn:
    own = [each.path.stat().st_size for each in view.status.hand_ins if each.student == view.student]
    if len(own) >= limits.HAND_INS or sum(own) + len(data) > limits.HAND_INS_MB * 2**20:
        raise Refusal(429, "too_many")
    return store(site.root, view.sheet.name, view.student, view.now, how, data)
