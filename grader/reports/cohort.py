"""The class as a whole: whose work counts, and which questions were asked."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from blattwerk.generator.issue.item import Item
from blattwerk.generator.issue.layout import Layout
from blattwerk.generator.issue.record import Stored, pack
from blattwerk.generator.model.drawing import store
from blattwerk.generator.model.exercise import Part
from blattwerk.grader.results import PartResult, Results, StudentResult

Column = Sequence[PartResult | None]  # one part of every student; None where it was not asked
NOT_ASKED = PartResult("blank", None, 0, 0, "")  # stands in for None where a whole column is read at once


@dataclass(frozen=True, eq=False)
class Topic:
    """An exercise of the sheet. `item` has example numbers, good for its texts but not for its truths."""

    item: Item
    parts: dict[str, Part]  # by variable


def once_per_team(results: Results) -> dict[str, StudentResult]:
    """The results of everyone who was given a sheet, with each team under its first member only."""
    first: dict[tuple[bool, str], str] = {}
    for id, student in results.students.items():
        if student.parts:
            first.setdefault((bool(student.team), student.team or id), id)
    return {id: results.students[id] for id in first.values()}


def columns(students: Collection[StudentResult], variables: Sequence[str]) -> dict[str, Column]:
    """The class's results by variable. Turning the whole table is much quicker than a look-up for each."""
    rows = [[*map(student.parts.get, variables)] for student in students]
    return dict(zip(variables, zip(*rows, strict=True) if rows else [()] * len(variables), strict=True))


def topics(layout: Layout, results: Results) -> list[Topic]:
    """The sheet's exercises in order. A replaced edition adds only the parts that no newer one has."""
    found, unplaced = [], set(results.variables())
    for entry in layout.sheet.entries:
        editions = layout.entries[entry.id].editions if entry.id in layout.entries else []
        for index, edition in reversed(list(enumerate(editions))):
            if unplaced.isdisjoint(edition.variables.values()):
                continue
            exercise = layout.library.load(edition.use)
            example = store(exercise.example(exercise.with_defaults(edition.options)))
            item = layout.item(entry, Stored(index, "", pack(example | edition.pinned)))
            parts = {item.variables[p.name]: p for p in item.parts if item.variables[p.name] in unplaced}
            found.append(Topic(item, parts))
            unplaced -= parts.keys()
    return found
