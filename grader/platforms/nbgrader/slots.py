"""Map personal sheets onto one list of graded cells, since nbgrader needs the same cells for all students."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

from blattwerk.generator.course.settings import Entry
from blattwerk.generator.issue.item import Item
from blattwerk.generator.issue.layout import SheetLayout
from blattwerk.generator.model.exercise import Part
from blattwerk.variables import prefix


@dataclass(frozen=True)
class Slot:
    """One graded cell: a part, or a whole exercise where students have different parts.

    `entries` are the exercises that can fill it, as in a pool. Of those that a student drew, the one at
    `position` does. `points` is its share of the sheet's maximum.
    """

    name: str
    points: Fraction
    entries: tuple[str, ...]
    position: int = 0
    part: str | None = None

    def parts(self, items: Sequence[Item]) -> list[tuple[Item, Part]]:
        own = sorted((item for item in items if item.id in self.entries), key=lambda item: item.number)
        return [
            (item, part)
            for item in own[self.position : self.position + 1]
            for part in item.parts
            if self.part in (None, part.name)
        ]


def slots(layout: SheetLayout) -> list[Slot]:
    groups: dict[str, list[Entry]] = {}
    for entry in layout.sheet.entries:
        if entry.id in layout.entries:
            groups.setdefault(entry.pool or entry.id, []).append(entry)
    found = []
    for name, entries in groups.items():
        ids = tuple(entry.id for entry in entries)
        editions = [
            layout.regular_points(entry, edition)
            for entry in entries
            for edition in layout.entries[entry.id].editions
        ]
        number = min(layout.entries[id].number for id in ids)
        if name not in layout.sheet.pools and all(points == editions[0] for points in editions):
            variables = layout.entries[name].editions[-1].variables
            found += [Slot(variables[part], points, ids, part=part) for part, points in editions[0].items()]
        else:
            most = max(sum(points.values(), Fraction(0)) for points in editions)
            draws = range(layout.sheet.pools.get(name, 1))
            found += [Slot(f"{prefix(number)}-{position + 1}", most, ids, position) for position in draws]
    return found
