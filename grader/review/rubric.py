"""A part's rubric as the page offers it, and changing an entry for everyone who has it."""

from collections import Counter
from dataclasses import dataclass, replace
from string import ascii_lowercase

from blattwerk.errors import BlattwerkError
from blattwerk.files.storage import digest
from blattwerk.grader.overrides.rubric import RubricEntry, write_rubric
from blattwerk.grader.overrides.table import set_overrides
from blattwerk.grader.review.answer_decisions import Outdated, deciding, read_comment, read_points
from blattwerk.grader.review.records import ReviewRecords
from blattwerk.grader.status.answers import AnswerSlot

MAX_OFFERED = 300


@dataclass(frozen=True)
class Offer:
    """One entry, with how many answers have it. The first 26 of a part have a letter."""

    position: int
    entry: RubricEntry
    count: int

    @property
    def letter(self) -> str:
        return ascii_lowercase[self.position : self.position + 1]

    @property
    def seen(self) -> str:
        return digest(self.position, self.entry.points, self.entry.comment)


def offers(records: ReviewRecords, variable: str) -> list[Offer]:
    counts = Counter(RubricEntry.of(slot.override) for slot in records.state.queue(variable) if slot.override)
    return [Offer(at, entry, counts[entry]) for at, entry in enumerate(records.rubric.entries(variable))]


def other_comments(records: ReviewRecords, variable: str) -> list[str]:
    """The comments given in other parts, whose points do not carry over."""
    others = (entries for name, entries in records.rubric.parts.items() if name != variable.lower())
    return list(dict.fromkeys(entry.comment for entries in others for entry in entries))[:MAX_OFFERED]


def change_entry(records: ReviewRecords, variable: str, seen: str, points: str, comment: str, by: str) -> int:
    """Change the entry that `seen` stands for, and every decision that has it. Returns how many those are."""
    with deciding(records):
        offer = next((offer for offer in offers(records, variable) if offer.seen == seen), None)
        if offer is None:
            raise Outdated("Since this page was opened, someone has changed this entry. Look again.")
        state, rubric = records.state, records.rubric
        slots = [s for s in state.queue(variable) if s.override and RubricEntry.of(s.override) == offer.entry]
        most = min((slot.part.max_points for slot in slots or state.answers(variable)), default=0)
        new = RubricEntry(str(read_points(points, most)), read_comment(comment))
        _check(new, offer, rubric.entries(variable))
        if slots:
            _rewrite(records, slots, new, by)
        # After the marks: a crash in between then leaves one entry too many, and no wrong count.
        rubric.entries(variable)[offer.position] = new
        write_rubric(records.root, records.sheet, rubric)
    return len(slots)


def _check(new: RubricEntry, old: Offer, entries: list[RubricEntry]) -> None:
    if not new.comment:
        raise BlattwerkError("An entry of the rubric needs a comment.")
    if new != old.entry and new in entries:
        raise BlattwerkError("Another entry has these points and this comment. Word one of them differently.")


def _rewrite(records: ReviewRecords, slots: list[AnswerSlot], new: RubricEntry, by: str) -> None:
    """Each row keeps the answer that it was about, so one whose answer has changed stays open."""
    rows = [
        replace(row, points=new.value, comment=new.comment, answer=slot.judged, by=by)
        for slot in slots
        for row in slot.rows
    ]
    set_overrides(records.root, records.sheet, rows, records.state.results.students)
