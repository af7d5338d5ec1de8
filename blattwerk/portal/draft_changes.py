"""The three ways in which a draft changes: an edit, a choice between rivals, and an uploaded notebook.

Call each with the team's lock held. Each returns the draft as it is afterwards.
"""

from collections.abc import Mapping, Sequence
from datetime import timedelta

from msgspec.structs import replace

from blattwerk.grader.intake.hand_ins import HandIn
from blattwerk.portal.answer_preview import ReceivedAnswers
from blattwerk.portal.draft_merge import Edit, Seen, apply_edit, with_rival
from blattwerk.portal.drafts import Draft, DraftEntry, Rival, UploadedAnswer, save_draft
from blattwerk.portal.forms import Field, Values
from blattwerk.portal.student_sheet import StudentSheet

_MOST_SHOWN = 2000  # characters of a notebook's answer that the fields cannot hold


def save_edits(
    view: StudentSheet, fields: Sequence[Field], sent: Mapping[str, tuple[Values, Seen | None]], stamps: str
) -> Draft:
    """Merge a page's values in. Those that do not say what they started from replace what is there."""
    changes = {}
    for field in (field for field in fields if field.variable in sent):
        (values, seen), old = sent[field.variable], _entry(view, field)
        new = apply_edit(field, old, Edit(values, seen or Seen(old.values, old.version), view.student))
        if new != old:
            changes[field.variable] = _dated(view, field, old, new, stamps)
    return _save(view, changes)


def choose_rival(view: StudentSheet, field: Field, version: int, place: int, stamps: str) -> Draft:
    """Keep the saved values (place 0) or a rival's, unless the part has changed since they were shown."""
    old = _entry(view, field)
    choices = [old.values, *(rival.values for rival in old.rivals)]
    if old.version != version or not 0 <= place < len(choices):
        return view.draft
    new = replace(old, values=choices[place], rivals=(), page="", edit=0, sent=None)
    return _save(view, {field.variable: _dated(view, field, old, new, stamps)})


def take_upload(view: StudentSheet, fields: Sequence[Field], upload: HandIn, found: ReceivedAnswers) -> Draft:
    """Make an uploaded notebook's answers the draft's.

    What was typed before stays as a change where the notebook has no answer, and else becomes a rival, unless
    an earlier hand-in holds it.
    """
    stamps, times = " ".join(sorted(found.stamps)) or view.stamps, [each.time for each in view.hand_ins]
    changes = {}
    for field in fields:
        part, old = found.parts[field.variable], _entry(view, field)
        values, source = part.values or field.values(), "" if part.state == "blank" else part.text
        text, result = field.text(values), "" if part.values else part.result
        uploaded = UploadedAnswer(upload.code, stamps, text, source[:_MOST_SHOWN], result[:_MOST_SHOWN])
        new = DraftEntry(values, text, stamps, upload.time, upload.student)
        new = replace(new, hand_ins=len(times), handed_in=text, uploaded=uploaded)
        is_typed = bool(old.text) and not old.is_as_uploaded
        if is_typed and (not source or old.is_unsent(times)):
            time = max(old.time, upload.time + timedelta(microseconds=1))
            new = replace(new, values=old.values, text=old.text, stamps=old.stamps, time=time)
        elif is_typed and old.is_unsent(times[:-1]):
            new = with_rival(field, new, Rival(old.values, old.student))
        for rival in old.rivals:
            new = with_rival(field, new, rival)
        changes[field.variable] = new
    return _save(view, changes)


def _entry(view: StudentSheet, field: Field) -> DraftEntry:
    blank = DraftEntry(field.values(), "", "", view.now, view.student, hand_ins=0)
    return view.draft.get(field.variable, blank)


def _dated(view: StudentSheet, field: Field, old: DraftEntry, new: DraftEntry, stamps: str) -> DraftEntry:
    """Stamp a changed answer with this student and the present time. An unchanged one keeps its own."""
    text, times = field.text(new.values), [each.time for each in view.hand_ins]
    if text == old.text and (new.values == old.values or field.stamp in old.stamps):
        return new
    return replace(
        new,
        text=text,
        stamps=stamps,
        time=view.now,
        student=view.student,
        hand_ins=len(times),
        handed_in=old.handed_in if old.is_unsent(times) else old.text,
    )


def _save(view: StudentSheet, changes: Draft) -> Draft:
    return (
        save_draft(view.root, view.sheet.name, view.members, view.draft, changes) if changes else view.draft
    )
