"""A part's rubric as the page offers it, and changing an entry for everyone who has it."""

from collections import Counter
from dataclasses import dataclass, replace
from string import ascii_lowercase

from blattwerk.files.storage import digest
from blattwerk.grader.overrides.rubric import DELETED, RubricEntry, write_rubric
from blattwerk.grader.overrides.table import set_overrides
from blattwerk.grader.review.answer_decisions import (
    deciding,
    now,
    read_comment,
    read_points,
    remove_decisions,
)
from blattwerk.grader.review.records import ReviewRecords
from blattwerk.grader.review.refusals import Outdated, Refused
from blattwerk.grader.status.answers import AnswerSlot

MAX_OFFERED = 300


@dataclass(frozen=True)
class RubricChoice:
    """One entry, with how many answers have it. The first 26 of a part have a letter."""

    position: int
    entry: RubricEntry
    count: int

    @property
    def letter(self) -> str:
        return ascii_lowercase[self.position : self.position + 1]

    @property
    def seen(self) -> str:
        return digest(self.position, self.entry.seen)


def offers(records: ReviewRecords, variable: str) -> list[RubricChoice]:
    counts = Counter(RubricEntry.of(slot.override) for slot in records.state.queue(variable) if slot.override)
    entries = enumerate(records.rubric.entries(variable))
    return [RubricChoice(at, entry, counts[entry]) for at, entry in entries if entry != DELETED]


def other_comments(records: ReviewRecords, variable: str) -> list[str]:
    """The comments given in other parts, whose points do not carry over."""
    others = (entries for name, entries in records.rubric.parts.items() if name != variable.lower())
    comments = (entry.comment for entries in others for entry in entries if entry != DELETED)
    return list(dict.fromkeys(comments))[:MAX_OFFERED]


def change_entry(records: ReviewRecords, variable: str, seen: str, points: str, comment: str, by: str) -> int:
    """Change the entry that `seen` stands for, and every decision that has it. Returns how many those are.

    Made equal to another entry, it merges into that.
    """
    with deciding(records):
        offer = _offer(records, variable, seen)
        slots = _having(records, variable, offer) or records.state.answers(variable)
        most = min((slot.part.max_points for slot in slots), default=0)
        new = RubricEntry(str(read_points(points, most)), read_comment(comment))
        if not new.comment:
            raise Refused("entry_needs_comment")
        return _replace(records, variable, offer, new, by)


def merge_entries(records: ReviewRecords, variable: str, seen: str, into: str, by: str) -> int:
    """Give the answers of one entry another, and delete the first."""
    with deciding(records):
        offer, target = _offer(records, variable, seen), _offer(records, variable, into)
        for slot in _having(records, variable, offer):
            read_points(target.entry.points, slot.part.max_points)
        return _replace(records, variable, offer, target.entry, by)


def delete_entry(records: ReviewRecords, variable: str, seen: str, count: int, by: str) -> int:
    """Delete an entry and take its decisions back, if those are still the `count` that the page named."""
    with deciding(records):
        offer = _offer(records, variable, seen)
        if offer.count != count:
            raise Outdated("entry_outdated")
        rubric = records.rubric
        remove_decisions(records, _having(records, variable, offer), by)
        write_rubric(records.root, records.sheet, rubric.with_entry(variable, offer.position, DELETED))
    return count


def _offer(records: ReviewRecords, variable: str, seen: str) -> RubricChoice:
    if offer := next((offer for offer in offers(records, variable) if offer.seen == seen), None):
        return offer
    raise Outdated("entry_outdated")


def _having(records: ReviewRecords, variable: str, offer: RubricChoice) -> list[AnswerSlot]:
    queue = records.state.queue(variable)
    return [slot for slot in queue if slot.override and RubricEntry.of(slot.override) == offer.entry]


def _replace(records: ReviewRecords, variable: str, offer: RubricChoice, new: RubricEntry, by: str) -> int:
    """Change an entry in all its overrides. Those whose answer has changed since stay open."""
    if new == offer.entry:
        return 0
    rubric, slots = records.rubric, _having(records, variable, offer)
    rows = [
        replace(row, points=new.value, comment=new.comment, answer=slot.judged, by=by, when=now(records))
        for slot in slots
        for row in slot.rows
    ]
    if rows:
        set_overrides(records.root, records.sheet, rows, records.state.results.students)
    # After the marks: a crash in between then leaves one entry too many, and no wrong count.
    kept = DELETED if new in rubric.entries(variable) else new
    write_rubric(records.root, records.sheet, rubric.with_entry(variable, offer.position, kept))
    return len(slots)
