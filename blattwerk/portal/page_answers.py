"""From a posted form to values, and from a draft back to the fields of a page and the notes below them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import msgspec
from flask import request

from blattwerk.background import Busy
from blattwerk.portal import answer_preview
from blattwerk.portal.answer_preview import ReadAs
from blattwerk.portal.draft_merge import Seen
from blattwerk.portal.drafts import Draft, DraftEntry
from blattwerk.portal.forms import Field, Values
from blattwerk.portal.site import Refusal, Site, language, log, macros


@dataclass(frozen=True)
class Filled:
    """One part's fields as a page shows them."""

    field: Field
    values: Values
    seen: Seen
    entry: DraftEntry | None
    preview: ReadAs | None

    @property
    def seen_json(self) -> str:
        return msgspec.json.encode(self.seen).decode()

    @property
    def is_outdated(self) -> bool:
        """Whether it was typed for other numbers than the page shows."""
        return bool(self.entry and self.entry.text and self.field.stamp not in self.entry.stamps)


def posted(fields: Sequence[Field]) -> dict[str, Values]:
    """The values of the parts that the form holds. Unticked boxes send nothing, hence the hidden field."""
    form = request.form
    sent = (field for field in fields if field.variable in form or f"seen-{field.variable}" in form)
    return {field.variable: field.values(form.getlist(field.variable)) for field in sent}


def posted_seen(field: Field) -> Seen | None:
    """What the form started from. If that cannot be read, it must not overwrite anything."""
    if not (text := request.form.get(f"seen-{field.variable}")):
        return None
    try:
        seen = msgspec.json.decode(text.encode(errors="replace"), type=Seen)
    except (msgspec.DecodeError, RecursionError):
        return Seen(field.values())
    return Seen(field.values(seen.values), seen.version, seen.page[:40], seen.edit)


def texts_of(fields: Sequence[Field], values: Mapping[str, Values]) -> dict[str, str]:
    """The typed answers. One that is too long is refused, since it would be graded cut short."""
    if any(field.is_too_long(values[field.variable]) for field in fields if field.variable in values):
        raise Refusal(413, "too_long")
    return {
        field.variable: field.text(values[field.variable]) for field in fields if field.variable in values
    }


def fill(
    site: Site, fields: Sequence[Field], draft: Draft, unsaved: Mapping[str, Values] = {}, read: bool = True
) -> dict[str, Filled]:
    """The fields with the draft in them, and over it what was posted but could not be saved."""
    filled = {}
    for field in fields:
        entry = draft.get(field.variable)
        seen = Seen(field.values(entry.values), entry.version) if entry else Seen(field.values())
        sent, values = posted_seen(field), unsaved.get(field.variable)
        if values is not None and not (sent and sent.values == values):
            filled[field.variable] = Filled(field, values, sent or seen, entry, None)
        else:
            filled[field.variable] = Filled(field, seen.values, seen, entry, None)
    previews = _previews(site, list(filled.values())) if read else {}
    return {name: replace(each, preview=previews.get(name)) for name, each in filled.items()}


def _previews(site: Site, parts: Sequence[Filled]) -> dict[str, ReadAs]:
    """Read each answer for its preview. If that fails there are none, so the page and draft survive."""
    wanted = [
        (part.field, part.values)
        for part in parts
        if part.field.has_preview or part.field.is_code
        if part.field.text(part.values) and not part.field.is_too_long(part.values)
    ]
    try:
        found = site.reader.call(answer_preview.previews, wanted, language()) if wanted else []
    except (Busy, RuntimeError) as error:
        log.error("A preview failed: %r", error)
        return {}
    return {field.variable: each for (field, _), each in zip(wanted, found, strict=True)}


def as_json(filled: Mapping[str, Filled], names: Mapping[str, str] = {}) -> dict[str, Any]:
    """The parts as the page's script takes them. `names` are those of the team."""
    notes = macros("notes")
    return {
        variable: {
            "values": part.values,
            "version": part.seen.version,
            "rivalPages": [rival.page for rival in part.entry.rivals] if part.entry else [],
            "notes": {
                "preview": notes.preview(part.preview).strip(),
                "notes": notes.notes(part, names).strip(),
            },
        }
        for variable, part in filled.items()
    }
