"""Rebuilding a student's exercises from the record of what they were issued."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from blattwerk.errors import BlattwerkError
from blattwerk.files import paths
from blattwerk.generator.course.settings import Entry, Sheet
from blattwerk.generator.issue.item import Item
from blattwerk.generator.issue.record import IssuedEntry, Record, StoredVariant
from blattwerk.generator.issue.renamed_parts import suspected_rename
from blattwerk.generator.model.exercise_loader import Loaded
from blattwerk.generator.model.library import Library
from blattwerk.generator.model.variant import Variant
from blattwerk.maths.values import from_json


@dataclass(frozen=True)
class SheetLayout:
    """Turns what is stored for a student into items, with today's sheet and today's exercise code."""

    library: Library
    sheet: Sheet
    entries: Mapping[str, IssuedEntry]

    def items(self, record: Record) -> list[Item]:
        return [self.item(entry, record[entry.id][-1]) for entry in self.sheet.entries if entry.id in record]

    def item(self, entry: Entry, stored: StoredVariant) -> Item:
        known = self.entries[entry.id]
        edition = known.editions[stored.edition]
        exercise = self.library.load(edition.use)
        if (entry.id, stored.edition) not in self._checked:
            if rename := suspected_rename(exercise, edition, self.sheet.name):
                raise BlattwerkError(f"Exercise '{entry.id}': {rename}")
            self._checked.add((entry.id, stored.edition))
        givens = {name: from_json(value) for name, value in stored.given.items()}
        options = exercise.with_defaults(edition.options)
        variant = Variant(exercise, options, givens, stored.orders, stored.stamp)
        return Item(
            entry.id, known.number, variant, edition.variables, entry.points, entry.bonus, edition.added
        )

    @cached_property
    def _checked(self) -> set[tuple[str, int]]:
        """The editions, by entry, in which nothing was renamed."""
        return set()


def check_pools(library: Library, sheet: Sheet) -> None:
    """Refuse a pool whose members differ in points, since every student's sheet must be worth the same."""
    for pool in sheet.pools:
        members = [entry for entry in sheet.entries if entry.pool == pool]
        totals = {entry.id: _total(library.load(entry.use), entry) for entry in members}
        if len(set(totals.values())) > 1:
            listed = ", ".join(f"{id}: {total:g}" for id, total in totals.items())
            raise BlattwerkError(
                f"{paths.label(paths.sheet_file, sheet.name)}: a pool's exercises differ in points "
                f"({listed}). Set `points` on the pool."
            )


def _total(exercise: Loaded, entry: Entry) -> float:
    options = exercise.options(entry.options)
    return entry.points or float(sum(part.worth(options) for part in exercise.parts(options)))
