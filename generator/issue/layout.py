"""Rebuilding a student's exercises from the record of what they were issued."""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

from blattwerk.errors import BlattwerkError, naming
from blattwerk.files import paths
from blattwerk.generator.course.course import Course
from blattwerk.generator.course.settings import Entry, Sheet
from blattwerk.generator.issue.item import Item
from blattwerk.generator.issue.points import share_out
from blattwerk.generator.issue.record import (
    Edition,
    IssuedEntry,
    Record,
    StoredVariant,
    own_entries,
    read_issued,
)
from blattwerk.generator.issue.renames import suspected_rename
from blattwerk.generator.model.library import Library
from blattwerk.generator.model.variant import Variant
from blattwerk.maths.values import from_json


@dataclass(frozen=True)
class SheetLayout:
    """Which exercises a sheet has, and under which numbers and variables they were issued.

    It turns a student's stored givens into items, with today's sheet file and today's exercise code.
    """

    library: Library
    sheet: Sheet
    entries: Mapping[str, IssuedEntry]

    def items(self, record: Record) -> list[Item]:
        return [self.item(entry, record[entry.id][-1]) for entry in own_entries(self.sheet, record)]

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
        void = _void_parts(self.sheet, entry, known)
        return Item(
            entry.id, known.number, variant, edition.variables, entry.points, entry.bonus, edition.added, void
        )

    def regular_points(self, entry: Entry, edition: Edition) -> dict[str, Fraction]:
        """Each part's share of the sheet's maximum, which is 0 for a bonus or a void part."""
        void = _void_parts(self.sheet, entry, self.entries[entry.id])
        points = part_points(self.library, entry, edition)
        return {part: Fraction(0) if entry.bonus or part in void else points[part] for part in points}

    def check_options(self) -> None:
        """Refuse a misspelt key that an [[exercise]] gained after it was issued, such as `viod = true`."""
        for entry in (entry for entry in self.sheet.entries if entry.id in self.entries):
            edition = self.entries[entry.id].editions[-1]
            if new := {name: value for name, value in entry.options.items() if name not in edition.options}:
                with naming(entry_place(self.sheet, entry.id)):
                    self.library.load(entry.use).options(new)

    @cached_property
    def _checked(self) -> set[tuple[str, int]]:
        """The editions, by entry, in which nothing was renamed."""
        return set()


def entry_place(sheet: Sheet, entry: str) -> str:
    """How an error names one [[exercise]] of a sheet."""
    return f"{paths.label(paths.sheet_file, sheet.name)}, exercise '{entry}'"


def part_points(library: Library, entry: Entry, edition: Edition | None) -> dict[str, Fraction]:
    """The points by part in this edition. Without one, as the entry would be issued today."""
    exercise = library.load(edition.use if edition else entry.use)
    options = exercise.with_defaults(edition.options) if edition else exercise.options(entry.options)
    parts = [part for part in exercise.parts(options) if not edition or part.name in edition.variables]
    shares = share_out(tuple(part.worth(options) for part in parts), entry.points)
    return {part.name: share for part, share in zip(parts, shares, strict=True)}


def check_pools(layout: SheetLayout) -> None:
    """Refuse a pool whose members differ in points, since every student's sheet must be worth the same."""
    sheet = layout.sheet
    for pool in sheet.pools:
        totals = {
            entry.id: sum(part_points(layout.library, entry, layout.entries[entry.id].editions[-1]).values())
            for entry in sheet.entries
            if entry.pool == pool
        }
        if len(set(totals.values())) > 1:
            listed = ", ".join(f"{id}: {float(total):g}" for id, total in totals.items())
            raise BlattwerkError(
                f"{paths.label(paths.sheet_file, sheet.name)}: a pool's exercises differ in points "
                f"({listed}). Set `points` on the pool."
            )


def entry_points(course: Course, sheet: Sheet) -> dict[str, tuple[Fraction, Fraction]]:
    """By entry, its share of the sheet's maximum and the most that it can earn. Nothing need be issued."""
    issued, found = read_issued(course.root, sheet.name), {}
    for entry in sheet.entries:
        known = issued.entries.get(entry.id) if issued else None
        points = part_points(course.library, entry, known.editions[-1] if known else None)
        if known:
            void = _void_parts(sheet, entry, known)
        else:
            void = set(points if entry.void is True else entry.void or ())
        regular = (each for part, each in points.items() if not entry.bonus and part not in void)
        found[entry.id] = sum(regular, Fraction(0)), sum(points.values(), Fraction(0))
    return found


def _void_parts(sheet: Sheet, entry: Entry, known: IssuedEntry) -> set[str]:
    """`void` names a part as its exercise does, or by its variable."""
    if not entry.void:
        return set()
    pairs = [pair for edition in known.editions for pair in edition.variables.items()]
    parts = {variable: part for part, variable in pairs} | {part: part for part, _ in pairs}
    if entry.void is True:
        return set(parts.values())
    if unknown := [name for name in entry.void if name not in parts]:
        raise BlattwerkError(
            f"{paths.label(paths.sheet_file, sheet.name)}: `void` names '{unknown[0]}', which is no "
            f"part of '{entry.id}'. Its parts are: {', '.join(dict(pairs))}."
        )
    return {parts[name] for name in entry.void}
