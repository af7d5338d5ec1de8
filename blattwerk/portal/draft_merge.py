"""Merge what a page sends into the draft, which a team mate or another device may have changed meanwhile.

Each page says what it started from, so this is a three-way merge: of a grid by cells, and of several lines
by lines. Where both sides changed the same place, the draft stays and the page's values become a rival.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import pairwise

import msgspec
from msgspec.structs import replace

from blattwerk.kinds import Editor, Grid
from blattwerk.portal.drafts import DraftEntry, Rival
from blattwerk.portal.forms import Field, Values

MAX_RIVALS = 10
MAX_MERGED_LINES = 1000  # Comparing lines takes quadratic time. Longer texts conflict as a whole.


class Seen(msgspec.Struct, frozen=True, omit_defaults=True):
    """What a page last had from the server for one part. It sends this back with each edit."""

    values: Values
    version: int = 0
    page: str = ""  # a random name that the page's script gives itself
    edit: int = 0  # its count of edits, since requests may overtake each other


@dataclass(frozen=True)
class Edit:
    values: Values
    seen: Seen
    student: str


def apply_edit(field: Field, entry: DraftEntry, edit: Edit) -> DraftEntry:
    """The entry with the edit's values merged in, or with them as a rival. Unchanged if there is no news."""
    seen, base = edit.seen, edit.seen.values
    if seen.page and seen.page == entry.page:
        if seen.edit <= entry.edit:
            return entry
        if seen.version < entry.version:  # The page has not heard that its last edit arrived.
            base = entry.sent or entry.values
    if edit.values in (base, entry.values):
        return entry
    others = tuple(rival for rival in entry.rivals if not (seen.page and rival.page == seen.page))
    values = None if _hides_unseen_upload(entry, seen) else merge(field, base, entry.values, edit.values)
    if values is None:
        return with_rival(field, replace(entry, rivals=others), Rival(edit.values, edit.student, seen.page))
    return replace(
        entry,
        values=values,
        rivals=tuple(rival for rival in others if rival.values != values),
        page=seen.page,
        edit=seen.edit,
        sent=None if values == edit.values else edit.values,
    )


def with_rival(field: Field, entry: DraftEntry, rival: Rival) -> DraftEntry:
    known = (entry.values, *(each.values for each in entry.rivals))
    if not field.text(rival.values) or field.text(rival.values) in map(field.text, known):
        return entry
    return replace(entry, rivals=(*entry.rivals, rival)[-MAX_RIVALS:])


def _hides_unseen_upload(entry: DraftEntry, seen: Seen) -> bool:
    """Whether an edit would replace an uploaded answer that the page never showed, since it fits no field."""
    is_only_in_notebook = entry.is_as_uploaded and entry.uploaded and entry.uploaded.source and not entry.text
    return bool(is_only_in_notebook) and seen.version < entry.version


def merge(field: Field, base: Values, saved: Values, sent: Values) -> Values | None:
    """Both sides' changes to `base` together, or None if they conflict.

    A side that changed only blanks around the answer, or deleted it, gives way to one that wrote something.
    """
    if field.text(saved) in (field.text(base), field.text(sent), ""):
        return sent
    if field.text(sent) in (field.text(base), ""):
        return saved
    match field.widget:
        case Grid():
            cells = [_merge_cell(*cell) for cell in zip(base, saved, sent, strict=True)]
            return None if None in cells else tuple(cell or "" for cell in cells)
        case Editor():
            lines = merge_lines(*(values[0].split("\n") for values in (base, saved, sent)))
            return None if lines is None or len(text := "\n".join(lines)) > field.most_characters else (text,)
    return None


def _merge_cell(base: str, saved: str, sent: str) -> str | None:
    if saved.strip() in (base.strip(), sent.strip()):
        return sent
    return saved if sent.strip() == base.strip() else None


@dataclass(frozen=True, order=True)
class _Hunk:
    """Lines that take the place of base[start:end]."""

    start: int
    end: int
    lines: tuple[str, ...]


def merge_lines(base: Sequence[str], one: Sequence[str], other: Sequence[str]) -> list[str] | None:
    """Apply both sides' changes. None if they touch the same lines, or insert where the other changed."""
    if max(map(len, (base, one, other))) > MAX_MERGED_LINES:
        return None
    hunks = sorted(_hunks(base, one) | _hunks(base, other))
    for first, second in pairwise(hunks):
        is_insertion = first.start == first.end or second.start == second.end
        if first.end > second.start or (first.end == second.start and is_insertion):
            return None
    lines = list(base)
    for hunk in reversed(hunks):
        lines[hunk.start : hunk.end] = hunk.lines
    return lines


def _hunks(base: Sequence[str], changed: Sequence[str]) -> set[_Hunk]:
    return {
        _Hunk(start, end, tuple(changed[first:last]))
        for action, start, end, first, last in SequenceMatcher(None, base, changed).get_opcodes()
        if action != "equal"
    }
