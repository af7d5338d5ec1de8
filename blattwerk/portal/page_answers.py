"""From a posted form to the team's draft, and from answers back to the fields of a page."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from flask import request

from blattwerk.portal import answer_preview
from blattwerk.portal.answer_preview import ReadAs
from blattwerk.portal.drafts import DraftEntry, save_draft
from blattwerk.portal.forms import Field, Values, fingerprint
from blattwerk.portal.processes import Busy
from blattwerk.portal.site import Refusal, Site, language, log
from blattwerk.portal.student_sheet import StudentSheet


@dataclass(frozen=True)
class Filled:
    """One part's fields as a page shows them."""

    values: Values
    seen: str
    preview: ReadAs | None = None
    is_outdated: bool = False  # typed for numbers that have since been reissued


def posted(fields: Sequence[Field]) -> dict[str, Values]:
    """The values of the parts that the form holds. Unticked boxes send nothing, hence the hidden field."""
    form = request.form
    sent = (field for field in fields if field.variable in form or f"seen-{field.variable}" in form)
    return {field.variable: field.values(form.getlist(field.variable)) for field in sent}


def touched(values: Mapping[str, Values]) -> dict[str, Values]:
    """Keep the values that differ from what the page was given."""
    return {
        name: each for name, each in values.items() if fingerprint(each) != request.form.get(f"seen-{name}")
    }


def texts_of(fields: Sequence[Field], values: Mapping[str, Values]) -> dict[str, str]:
    """The typed answers. One that is too long is refused, since it would be graded cut short."""
    answers = {
        field.variable: field.text(values[field.variable]) for field in fields if field.variable in values
    }
    if any(len(answers.get(field.variable, "")) > field.most_characters for field in fields):
        raise Refusal(413, "too_long")
    return answers


def save(view: StudentSheet, fields: Sequence[Field], values: Mapping[str, Values], stamps: str) -> None:
    """Put the touched parts into the draft. The caller holds the team's lock."""
    answers, changes = texts_of(fields, values), {}
    for field in (field for field in fields if field.variable in values):
        new, old = values[field.variable], view.draft.get(field.variable)
        if old and old.time > view.now:  # This request was overtaken by a later one.
            continue
        if new != (old.values if old else field.values()) or (old and field.stamp not in old.stamps):
            changes[field.variable] = DraftEntry(new, answers[field.variable], stamps, view.now, view.student)
    if changes:
        save_draft(view.root, view.sheet.name, view.assignment.teams[view.student], view.draft, changes)


def previews(site: Site, fields: Sequence[Field], values: Mapping[str, Values]) -> dict[str, ReadAs]:
    """Read each answer for its preview. If that fails there are none, so the page and draft survive."""
    wanted = {
        field.variable: (field.public, text)
        for field in fields
        if field.variable in values and field.has_preview
        if 0 < len(text := field.text(values[field.variable])) <= field.most_characters
    }
    try:
        found = site.reader.call(answer_preview.previews, list(wanted.values()), language()) if wanted else []
    except (Busy, RuntimeError) as error:
        log.error("A preview failed: %r", error)
        return {}
    return dict(zip(wanted, found, strict=True))


def fill(
    site: Site, fields: Sequence[Field], draft: Mapping[str, DraftEntry], unsaved: Mapping[str, Values]
) -> dict[str, Filled]:
    """The fields with the draft in them, and over it what was posted but could not be saved."""
    entries = {field.variable: draft.get(field.variable) for field in fields}
    saved = {f.variable: f.values(entry.values if (entry := entries[f.variable]) else ()) for f in fields}
    values = {**saved, **unsaved}
    read = previews(site, fields, values)
    filled = {}
    for field in fields:
        name, entry = field.variable, entries[field.variable]
        is_outdated = bool(entry and entry.text and field.stamp not in entry.stamps)
        filled[name] = Filled(values[name], fingerprint(saved[name]), read.get(name), is_outdated)
    return filled
