"""Mark a part by its author's `@part.check` function, for questions that have many right answers."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

import sympy

from blattwerk.errors import BlattwerkError
from blattwerk.generator.model.definition import Definition
from blattwerk.generator.model.exercise import Part
from blattwerk.generator.model.time_limit import Overdue, within
from blattwerk.generator.model.variant import Variant
from blattwerk.grader.marking.follow_through import mixtures
from blattwerk.grader.marking.judge import rounded_from
from blattwerk.grader.marking.slips import changed_givens
from blattwerk.kinds import Carried, Kind, Mark, Note, Reading, Slip, Target
from blattwerk.maths.values import Value
from blattwerk.verdicts import Verdict

MAX_SECONDS = 3
FULL = Fraction(1)


@dataclass(frozen=True)
class Checking:
    """One part's check, with what is known of the student's earlier answers."""

    variant: Variant
    part: Part
    checker: Definition
    earlier: Mapping[str, Carried]
    follow: Fraction

    def mark(self, reading: Reading) -> Mark:
        """A check that fails or takes too long leaves the answer to a person."""
        kind, example = self.variant.kind(self.part), self.variant.truth(self.part)
        if reading.value is None or kind.validate(reading.value):
            return Mark("wrong", reading=reading, note=_shape_note(kind, reading, example))
        if not kind.is_plausible(reading.value, example):
            return Mark("review", reading=reading, note=Note("unreadable", "over_limit"))
        try:
            return within(MAX_SECONDS, lambda: self._mark(kind, reading, example))
        except Overdue:
            return Mark("review", reading=reading, note=Note("kinds", "check_slow"))
        except (BlattwerkError, SystemExit):
            # The error's text could give the answer away. `verify` shows it to the author.
            return Mark("review", reading=reading, note=Note("kinds", "check_failed"))

    def passes_under(self, slip: Slip, reading: Reading) -> bool:
        """Whether the check gives full credit once a given is as the student misread it."""
        kind, example = self.variant.kind(self.part), self.variant.truth(self.part)
        if not slip.given or reading.value is None or kind.validate(reading.value):
            return False
        answer, changes = _meanings(kind, reading, example)[0], changed_givens(slip, self.variant.visible)

        def passes() -> bool:
            starts = ({}, *(own for own, _ in self._own_values()))
            return any(self.run(answer, {**own, **changes})[0] == FULL for own in starts)

        try:
            return within(MAX_SECONDS, passes)
        except (Overdue, BlattwerkError, SystemExit):
            return False

    def _mark(self, kind: Kind, reading: Reading, example: Value) -> Mark:
        written, *meanings = _meanings(kind, reading, example)
        mark = replace(self._best(written), reading=reading)
        if mark.share == FULL:
            return mark
        if written != example and rounded_from(kind, reading, [Target(example, "correct", FULL)]):
            return Mark("correct", FULL, reading=reading, matched=example)
        if any(self._best(meant).share > mark.share for meant in meanings):
            return Mark("review", reading=reading, note=Note("kinds", "check_rounded"))
        return self._named_mistake(kind, reading, mark) if not mark.mistake else mark

    def _best(self, answer: Value) -> Mark:
        best = self._outcome(*self.run(answer, {}), "correct", FULL)
        for own, is_sound in self._own_values() if best.share < FULL else ():
            try:
                credit, key = self.run(answer, own)
            except BlattwerkError:
                continue  # The student's values cause an error, such as a division by zero.
            verdict: Verdict = "correct" if is_sound else "follow_through"
            mark = self._outcome(credit, key, verdict, FULL if is_sound else self.follow)
            best = mark if mark.share > best.share else best
        return best

    def _own_values(self) -> Iterator[tuple[dict[str, Value], bool]]:
        """Yield each mixture of the student's earlier answers for the check, and whether all are right."""
        for own in mixtures(self.variant.needs(self.part, self.checker), self.earlier, ""):
            is_sound = all(self.earlier[name].verdict == "correct" for name in own)
            if is_sound or self.part.follow_through:
                yield own, is_sound

    def run(self, answer: Value, own: Mapping[str, Value]) -> tuple[Fraction, str | None]:
        """Call the check for its credit and its feedback's heading. Raises BlattwerkError."""
        values = self.variant.values_with(self.part, self.checker, own)
        credit, key = self.checker.apply({**values, "answer": answer}, _verdict)
        if key is not None and not self.variant.has_text(self.part, key, shared="mistakes"):
            raise self.checker.error(f"the section '### {key}' is missing under '## {self.part.name}'.")
        return credit, key

    @staticmethod
    def _outcome(credit: Fraction, key: str | None, if_right: Verdict, scale: Fraction) -> Mark:
        verdict: Verdict = if_right if credit == 1 else "mistake" if key else "partial" if credit else "wrong"
        return Mark(verdict, credit * scale, mistake=key)

    def _named_mistake(self, kind: Kind, reading: Reading, mark: Mark) -> Mark:
        for name, value in self.variant.mistakes(self.part).items():
            if kind.compare(reading, value).verdict == "correct":
                share = max(mark.share, self.part.known_mistakes[name].credit)
                return Mark("mistake", share, reading=reading, mistake=name)
        return mark


def carry_own(kind: Kind, mark: Mark, example: Value) -> Carried | None:
    """Return what later parts build on: the student's own answer, even if it is right but not the example."""
    carried = kind.carry(replace(mark, verdict="partial"), example)
    return carried and replace(carried, verdict=mark.verdict)


def _meanings(kind: Kind, reading: Reading, example: Value) -> tuple[Value, ...]:
    """Return the answer's exact value, followed by the values that it may be a rounding of."""
    carried = kind.carry(Mark("partial", reading=reading), example)
    is_example = kind.compare(reading, example).verdict == "correct"
    values = carried.values if carried and carried.values else (reading.value,)
    return (*values, example) if is_example else values


def _shape_note(kind: Kind, reading: Reading, example: Value) -> Note | None:
    """Say what is wrong with an answer's shape, but never how its entries differ from the example's."""
    note = kind.compare(reading, example).note
    return note if note and note.key in ("too_short", "too_long", "shape", "turned", "ragged") else None


def _verdict(result: Any) -> tuple[Fraction, str | None]:
    credit, key = result if isinstance(result, tuple) and len(result) == 2 else (result, None)
    if str(credit) in ("True", "False") or isinstance(credit, sympy.logic.boolalg.Boolean):
        credit = int(bool(credit))
    try:
        share = Fraction(str(credit))
    except ValueError:
        share = Fraction(-1)
    if not 0 <= share <= 1 or not isinstance(key, str | None):
        example = '("1/2", "sign")'
        raise TypeError(f"a check returns a truth value, or a credit and a heading as in {example}")
    return share, key
