"""Saving the points for an answer, unless it has changed since the TA saw it."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from fractions import Fraction

from blattwerk.errors import BlattwerkError
from blattwerk.grader.overrides.override import Override, check_meant
from blattwerk.grader.overrides.rubric import write_rubric
from blattwerk.grader.overrides.table import remove_overrides, set_overrides
from blattwerk.grader.review.cards import part_of
from blattwerk.grader.review.records import ReviewRecords
from blattwerk.grader.status.answers import AnswerSlot

MAX_COMMENT = 2000
_POINTS = re.compile(r"\d{1,6}([.,]\d{0,2})?|[.,]\d{1,2}|\d{1,6}/[1-9]\d?", re.ASCII)


class Outdated(BlattwerkError):
    """The page that a decision came from no longer shows how things stand."""


def decide(
    records: ReviewRecords,
    variable: str,
    seen: Mapping[str, str],
    points: str,
    comment: str,
    meant: str,
    by: str,
) -> list[AnswerSlot]:
    """Save one decision for a group. `seen` holds each student's Slot.seen as the page showed it."""
    with _unchanged(records, variable, seen) as slots:
        comment = read_comment(comment)
        value = read_points(points, min(slot.part.max_points for slot in slots))
        if meant := meant.strip():
            check_meant(part_of(records, slots[0]), meant)
        overrides = [
            Override(student, name, value, comment, slot.part.answer, meant, by)
            for slot in slots
            for student, name in _keys(slot) or [(slot.student, variable)]
        ]
        set_overrides(records.root, records.sheet, overrides, records.state.results.students)
    return slots


def take_back(records: ReviewRecords, variable: str, seen: Mapping[str, str]) -> list[AnswerSlot]:
    with _unchanged(records, variable, seen) as slots:
        keys = [key for slot in slots for key in _keys(slot)]
        remove_overrides(records.root, records.sheet, keys, records.state.results.students)
    return slots


def read_comment(text: str) -> str:
    comment = re.sub(r"[\x00-\x08\x0b-\x1f\x7f]", "", text).strip()
    if len(comment) > MAX_COMMENT:
        raise BlattwerkError(f"A comment can have up to {MAX_COMMENT} characters.")
    return comment


def read_points(text: str, most: float) -> Fraction:
    text = text.strip()
    if _POINTS.fullmatch(text) and float(value := Fraction(text.replace(",", "."))) <= most:
        return value
    raise BlattwerkError(f"Give points from 0 to {most:g}, with up to two decimals, such as 0.5 or 0,5.")


@contextmanager
def deciding(records: ReviewRecords) -> Iterator[None]:
    with records.course.decisions_lock():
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
            raise Outdated(
                "Since this page was opened, the answer or its mark has changed. "
                "Here is how it stands now: look at it, and decide again."
            )
        # Before a row changes or goes: its entry keeps its letter even if no answer has it any more.
        write_rubric(records.root, records.sheet, records.rubric)
        yield slots


def _keys(slot: AnswerSlot) -> list[tuple[str, str]]:
    """The keys of a slot's rows, under whichever team member and spelling a person typed them."""
    return [(row.student, row.variable) for row in slot.rows]
