"""The class's results as a table, with a column for each part, and the exercises that were asked."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, count, repeat
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from blattwerk.generator.issue.item import Item
from blattwerk.generator.issue.layout import SheetLayout
from blattwerk.generator.issue.record import StoredVariant, pack
from blattwerk.generator.model.draw import working_example
from blattwerk.generator.model.exercise import Part
from blattwerk.grader.results import PartResult, Results, StudentResult

NOT_ASKED = PartResult("blank", None, 0, 0, "")  # in the column of a part that a student did not draw


@dataclass(frozen=True, eq=False)
class Topic:
    """An exercise of the sheet. `item` has example numbers, good for its texts but not for its truths."""

    item: Item
    parts: dict[str, Part]  # by variable


def once_per_team(results: Results) -> dict[str, StudentResult]:
    """The results of everyone who was given a sheet, with each team under its first member only."""
    teams = results.teams()
    return {id: each for id, each in results.students.items() if each.parts and id == teams[id][0]}


class Column:
    """All students' results for one part. Most share a result object, so each is evaluated only once."""

    def __init__(self, parts: Sequence[PartResult]) -> None:
        self.parts, identities = parts, [*map(id, parts)]
        self._distinct = dict(zip(identities, parts, strict=True))
        places = dict(zip(self._distinct, count()))
        self._places = np.fromiter(map(places.__getitem__, identities), np.int32)

    def of(self, function: Callable[[PartResult], object], kind: DTypeLike = object) -> NDArray[Any]:
        """The function's value for each student."""
        values: NDArray[Any] = np.fromiter(map(function, self._distinct.values()), kind)
        return values[self._places]

    def counts(self, among: NDArray[np.bool_]) -> Iterator[tuple[PartResult, int]]:
        """The results of some students, each with how many have it."""
        counts = np.bincount(self._places[among]).tolist()
        return (pair for pair in zip(self._distinct.values(), counts, strict=False) if pair[1])


class Cohort:
    """The class's results, by student and by variable. `students` holds each team once."""

    def __init__(self, students: Mapping[str, StudentResult]) -> None:
        self.students = students
        sheets = [student.parts for student in students.values()]
        variables = [*dict.fromkeys(chain.from_iterable(sheets))]
        # Transposing the whole table is much quicker than a look-up for each part.
        rows = (map(parts.get, variables, repeat(NOT_ASKED)) for parts in sheets)
        self.columns = dict(zip(variables, map(Column, zip(*rows, strict=True)), strict=True))

    def column(self, variable: str) -> Column:
        return self.columns.get(variable) or Column([NOT_ASKED] * len(self.students))


def topics(layout: SheetLayout, results: Results) -> list[Topic]:
    """The sheet's exercises in order. A replaced edition adds only the parts that no newer one has."""
    found, unplaced = [], set(results.variables())
    for entry in layout.sheet.entries:
        editions = layout.entries[entry.id].editions if entry.id in layout.entries else []
        for index, edition in reversed(list(enumerate(editions))):
            if unplaced.isdisjoint(edition.variables.values()):
                continue
            exercise = layout.library.load(edition.use)
            example = working_example(exercise, exercise.with_defaults(edition.options), edition.pinned)
            item = layout.item(entry, StoredVariant(index, "", pack(example)))
            parts = {item.variables[p.name]: p for p in item.parts if item.variables[p.name] in unplaced}
            found.append(Topic(item, parts))
            unplaced -= parts.keys()
    return found
