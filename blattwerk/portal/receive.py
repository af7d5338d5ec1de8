"""Taking a hand-in: the page's answers, or an uploaded notebook. Whatever would not count is refused."""

from collections.abc import Mapping, Sequence

from flask import request

from blattwerk.portal import answer_preview, limits
from blattwerk.portal.answer_preview import ReceivedAnswers
from blattwerk.portal.forms import Field, Values
from blattwerk.portal.hand_ins import HandIn, store
from blattwerk.portal.page_answers import save, touched
from blattwerk.portal.sheets import Copy
from blattwerk.portal.site import Refusal, Site, language
from blattwerk.portal.standing import Standing


def receive_answers(
    site: Site, standing: Standing, copy: Copy, fields: Sequence[Field], values: Mapping[str, Values]
) -> tuple[HandIn, bool]:
    """Hand the team's draft in with the form's changes. Also says whether it differs from the form."""
    with site.changing(standing) as current:
        save(current, fields, touched(values), copy.stamps)
        draft = current.again().draft
        answers = {field.variable: draft[field.variable].text for field in fields if field.variable in draft}
        if not any(answers.values()):
            raise Refusal(422, "no_answers")
        hand_in = _store(site, current, "page", site.notebook(copy, answers))
    differs = any(f.text(values.get(f.variable, f.values())) != answers.get(f.variable, "") for f in fields)
    return hand_in, differs


def receive_upload(site: Site, standing: Standing, fields: Sequence[Field]) -> HandIn:
    if not (file := request.files.get("notebook")):
        raise Refusal(422, "no_file")
    with site.uploads:
        data = file.read()
        if len(data) > limits.UPLOAD_MB * 2**20:
            raise Refusal(413, "too_large")
        if cause := _objection(
            standing, site.composer.call(answer_preview.arrival, data, fields, language())
        ):
            raise Refusal(422, cause)
        with site.changing(standing) as current:
            return _store(site, current, "upload", data)


def _objection(standing: Standing, arrival: ReceivedAnswers | None) -> str:
    if arrival is None:
        return "no_notebook"
    if (arrival.sheet or standing.sheet.name) != standing.sheet.name:
        return "other_sheet"
    records = [standing.assignment.issued.students.get(member, {}) for member in standing.team]
    own = {stored.stamp for record in records for history in record.values() for stored in history}
    if (arrival.student or standing.student) not in standing.team or (
        arrival.stamps and not arrival.stamps & own
    ):
        return "other_student"
    return "untouched" if all(part.state == "blank" for part in arrival.parts.values()) else ""


def _store(site: Site, standing: Standing, how: str, data: bytes) -> HandIn:
    own = [each.path.stat().st_size for each in standing.hand_ins if each.student == standing.student]
    if len(own) >= limits.HAND_INS or sum(own) + len(data) > limits.HAND_INS_MB * 2**20:
        raise Refusal(429, "too_many")
    return store(site.root, standing.sheet.name, standing.student, standing.now, how, data)
