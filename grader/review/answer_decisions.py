"""Saving the points for an answer, unless it has changed since the TA saw it."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from fractions import Fraction

from blattwerk.files import dates
from blattwerk.generator.course.events import TakenBack
from blattwerk.generator.issue.item import find_part
from blattwerk.grader.overrides.override import Override, check_meant
from blattwerk.grader.overrides.rubric import RubricEntry, write_rubric
from blattwerk.grader.overrides.table import remove_overrides, set_overrides
from blattwerk.grader.review.cards import marked_work
from blattwerk.grader.review.records import MATHEMATICS, ReviewRecords
from blattwerk.grader.review.refusals import Outdated, Refused
from blattwerk.grader.status.answers import AnswerSlot
from blattwerk.maths import printing

MAX_COMMENT = 2000
_POINTS = re.compile(r"\d{1,6}([.,]\d{0,2})?|[.,]\d{1,2}|\d{1,6}/[1-9]\d{0,3}", re.ASCII)


@dataclass(frozen=True)
class Entered:
    """A decision as it was typed. `offered` holds the `seen` of each rubric entry that the page showed."""

    points: str
    comment: str = ""
    meant: str = ""
    offered: Collection[str] = ()


def decide(
    records: ReviewRecords, variable: str, seen: Mapping[str, str], entered: Entered, by: str
) -> tuple[list[AnswerSlot], bool]:
    """Save one decision for a group, and say whether it was new. A repeated one keeps its TA and time.

    `seen` holds each student's `AnswerSlot.seen` as the page showed it.
    """
    with _unchanged(records, variable, seen) as slots:
        points = read_points(entered.points, min(slot.part.max_points for slot in slots))
        entry = _as_in_rubric(records, variable, points, read_comment(entered.comment), entered.offered)
        if meant := entered.meant.strip():
            with MATHEMATICS:
                check_meant(find_part(marked_work(records, slots[0]).items, variable)[1], meant)
        overrides = [
            Override(student, name, entry.value, entry.comment, slot.part.answer, meant, by, now(records))
            for slot in slots
            if not _is_decided_so(slot, entry, meant)
            for student, name in _keys(slot) or [(slot.student, variable)]
        ]
        if overrides:
            set_overrides(records.root, records.sheet, overrides, records.state.results.students)
    return slots, bool(overrides)


def take_back(records: ReviewRecords, variable: str, seen: Mapping[str, str], by: str) -> list[AnswerSlot]:
    with _unchanged(records, variable, seen) as slots:
        remove_decisions(records, slots, by)
    return slots


def remove_decisions(records: ReviewRecords, slots: Sequence[AnswerSlot], by: str) -> None:
    """Delete the slots' overrides, and record who did so. Call it within `deciding`."""
    keys = [key for slot in slots for key in _keys(slot)]
    remove_overrides(records.root, records.sheet, keys, records.state.results.students)
    if decided := [slot for slot in slots if slot.rows]:
        students = tuple(id for slot in decided for id in slot.team)
        event = TakenBack(time=dates.now(), by=by, students=students, about=decided[0].variable)
        records.sheet_records.record(event)


def read_comment(text: str) -> str:
    comment = re.sub(r"[\x00-\x08\x0b-\x1f\x7f]", "", text).strip()
    if len(comment) > MAX_COMMENT:
        raise Refused("long_comment", most=MAX_COMMENT)
    return comment


def read_points(text: str, most: float) -> Fraction:
    """Read the points that a TA typed. For a part worth 2/3, which pages show as 0.67, 0.67 means 2/3."""
    simple, text = Fraction(str(most)).limit_denominator(10_000), text.strip()
    exact = simple if float(simple) == most else Fraction(str(most))
    if _POINTS.fullmatch(text):
        value = Fraction(text.replace(",", "."))
        if value == _as_shown(exact):
            return exact
        if value <= exact:
            return value
    raise Refused("bad_points", most=exact_points(exact, "en"))


def exact_points(points: Fraction, language: str) -> str:
    """Points as `read_points` reads them back: 1,5 or 2/3."""
    is_decimal = points == _as_shown(points) or points.denominator >= 10_000
    return printing.points(points, language) if is_decimal else str(points)


def now(records: ReviewRecords) -> str:
    """The present time, as it is written in the column `when`."""
    zone = dates.time_zone(records.sheet_records.course.settings.timezone)
    return dates.now().astimezone(zone).isoformat(" ", "seconds")


@contextmanager
def deciding(records: ReviewRecords) -> Iterator[None]:
    """Hold the decisions' lock, and read them as they are under it."""
    with records.sheet_records.course.decisions_lock():
        records.forget_decisions()
        try:
            yield
        finally:
            records.forget_decisions()


@contextmanager
def _unchanged(records: ReviewRecords, variable: str, seen: Mapping[str, str]) -> Iterator[list[AnswerSlot]]:
    with deciding(records):
        state = records.state
        slots = [slot for student in seen if (slot := state.slot(student, variable))]
        if not slots or [slot.seen for slot in slots] != list(seen.values()):
            raise Outdated("answer_outdated")
        # Save the rubric first, so that an entry keeps its letter after its last override is gone.
        write_rubric(records.root, records.sheet, records.rubric)
        yield slots


def _as_in_rubric(
    records: ReviewRecords, variable: str, points: Fraction, comment: str, offered: Collection[str]
) -> RubricEntry:
    """Find the rubric entry that a decision means, so that the rubric gets no near duplicate of it.

    With the comment of an entry of 2/3 points, 0.67 means that entry. One that has changed since the page
    offered it is refused.
    """
    wanted, entries = RubricEntry(str(points), comment), records.rubric.entries(variable)
    if wanted in entries or not comment:
        return wanted
    if wanted.seen in offered:
        raise Outdated("entry_outdated")
    return next((e for e in entries if e.comment == comment and _as_shown(e.value) == points), wanted)


def _is_decided_so(slot: AnswerSlot, entry: RubricEntry, meant: str) -> bool:
    known = slot.override
    return bool(known and not slot.is_stale and (RubricEntry.of(known), known.meant) == (entry, meant))


def _as_shown(points: Fraction) -> Fraction:
    return Fraction(printing.points(points, "en"))


def _keys(slot: AnswerSlot) -> list[tuple[str, str]]:
    """The keys of a slot's rows, under whichever team member and spelling a person typed them."""
    return [(row.student, row.variable) for row in slot.rows]
