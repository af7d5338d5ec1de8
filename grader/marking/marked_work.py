"""Mark one student's whole sheet against the variants that they were issued."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Protocol

from blattwerk.generator.course.settings import Entry
from blattwerk.generator.issue.item import Item
from blattwerk.generator.issue.layout import SheetLayout
from blattwerk.generator.issue.record import Record, in_own_order
from blattwerk.generator.model.exercise import Part
from blattwerk.grader.marking.mark_exercise import mark_item, points
from blattwerk.grader.overrides.override import Override
from blattwerk.kinds import Answer, Mark, Note
from blattwerk.variables import prefix
from blattwerk.verdicts import NEEDS_A_PERSON, Cost, cost_in_points

_NOTHING = Fraction(0)


@dataclass(frozen=True)
class MarkedWork:
    """A student's sheet with a mark for every part, and what a person decided. Both are by variable."""

    items: Sequence[Item]
    marks: Mapping[str, Mark]
    overrides: Mapping[str, Override] = field(default_factory=dict)
    # These tell of hidden tests. They replace a mark's note for staff, and for students with the solutions.
    hidden_notes: Mapping[str, Note] = field(default_factory=dict)
    costs: Mapping[str, Cost] = field(default_factory=dict)  # of hints and failed checks

    def points(self, item: Item, part: Part) -> Fraction:
        """What counts."""
        awarded, deduction = self.awarded(item, part), self.deduction(item, part)
        return awarded - deduction if deduction else awarded

    def deduction(self, item: Item, part: Part) -> Fraction:
        """Help never costs more than the part has earned."""
        cost = self.cost(item, part)
        return cost and min(cost, self.awarded(item, part))

    def cost(self, item: Item, part: Part) -> Fraction:
        cost = self.costs.get(item.variables[part.name])
        return cost_in_points(item.points[part.name], cost.share) if cost else _NOTHING

    def awarded(self, item: Item, part: Part) -> Fraction:
        """What the answer itself earns, from the grader or from a person."""
        variable = item.variables[part.name]
        if override := self.overrides.get(variable):
            return override.points
        return points(item, part, self.marks[variable])

    def is_stale(self, variable: str) -> bool:
        override = self.overrides.get(variable)
        return override is not None and not override.is_about(self.marks[variable].answer.text)

    def needs_a_person(self, variable: str) -> bool:
        if variable in self.overrides:
            return self.is_stale(variable)
        return self.marks[variable].verdict in NEEDS_A_PERSON


def unmarked(items: Sequence[Item], mark: Mark) -> MarkedWork:
    return MarkedWork(items, {item.variables[part.name]: mark for item in items for part in item.parts})


class AnswerSource(Protocol):
    """Where a student's answers come from, such as a notebook or a web form."""

    @property
    def stamps(self) -> Collection[str]:
        """The stamps found in the work, which identify the variants that it answers."""

    def mentions(self, number: int) -> bool:
        """Whether it has a place for the exercise of this number."""

    def names(self, variable: str) -> bool:
        """Whether it has a place for this answer."""

    def answers(self, items: Sequence[Item]) -> Mapping[str, Sequence[Answer]]:
        """Every copy of every answer, by variable."""


def mark_source(
    layout: SheetLayout,
    source: AnswerSource,
    records: Sequence[Record],
    language: str,
    overrides: Mapping[str, Override] = {},
    only: str | None = None,
) -> MarkedWork:
    """Mark all answers in `source`. With a variable as `only`, mark just that variable's exercise.

    `records` are the issued variants of the student, or of each team member, with the work's owner first.
    """
    seen = [
        _variant_seen(layout, entry, source, records)
        for entry in layout.sheet.entries
        if entry.id in records[0] and not entry.is_notebook
    ]
    items = in_own_order(layout.sheet, (item for item, _ in seen), lambda item: item.variant.stamp)
    answers = source.answers(items)
    marks: dict[str, Mark] = {}
    for item, doubt in seen:
        if only and only not in item.variables.values():
            continue
        if doubt:
            for variable in (item.variables[part.name] for part in item.parts):
                marks[variable] = Mark("review", answer=(answers.get(variable) or [Answer()])[-1], note=doubt)
        else:
            marks |= mark_item(item, answers, layout.sheet.credit, language, overrides)
            for variable in _unseen(item, source):
                if marks[variable].verdict == "blank":
                    marks[variable] = Mark("review", note=Note("marking", "other_parts"))
    return MarkedWork(items, marks)


def _unseen(item: Item, source: AnswerSource) -> list[str]:
    """List the variables that the work cannot contain, since their parts were added or renamed later."""
    current = {item.variables[part.name] for part in item.parts}
    has_former = any(map(source.names, set(item.variables.values()) - current))
    newer = current if has_former else current.intersection(item.added)
    return [variable for variable in newer if not source.names(variable)]


def _variant_seen(
    layout: SheetLayout, entry: Entry, source: AnswerSource, records: Sequence[Record]
) -> tuple[Item, Note | None]:
    """The variant that the student worked on, and the reason if that is in doubt."""
    history = {stored.stamp: stored for record in records for stored in record.get(entry.id, ())}
    number = layout.entries[entry.id].number
    carried = {stamp for stamp in source.stamps if stamp.startswith(f"{prefix(number)}-")}
    possible = carried & history.keys() if carried else history.keys()
    if len(possible) != 1:
        return layout.item(entry, records[0][entry.id][-1]), Note("marking", "other_numbers")
    is_absent = source.stamps and not carried and not source.mentions(number)
    doubt = Note("marking", "added_later") if is_absent else None
    return layout.item(entry, history[next(iter(possible))]), doubt
