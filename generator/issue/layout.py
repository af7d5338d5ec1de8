"""Rebuilding a student's exercises from the record of what they were issued."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

from blattwerk.errors import BlattwerkError
from blattwerk.files import paths
from blattwerk.generator.course.course import Course
from blattwerk.generator.course.settings import Entry, Sheet
from blattwerk.generator.issue.item import Item
from blattwerk.generator.issue.points import share_out
from blattwerk.generator.issue.record import IssuedEntry, Record, StoredVariant, own_entries
from blattwerk.generator.issue.renames import suspected_rename
from blattwerk.generator.model.exercise_loader import LoadedExercise
from blattwerk.generator.model.library import Library
from blattwerk.generator.model.variant import Variant
from blattwerk.maths.values import from_json
from blattwerk.variables import PREFIX


@dataclass(frozen=True)
class SheetLayout:
    """Turns what is stored for a student into items, with today's sheet and today's exercise code."""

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
        void = self._void_parts(entry, known)
        return Item(
            entry.id, known.number, variant, edition.variables, entry.points, entry.bonus, edition.added, void
        )

    def _void_parts(self, entry: Entry, known: IssuedEntry) -> set[str]:
        """`void` names a part as its exercise does, or by its variable."""
        if not entry.void:
            return set()
        pairs = [pair for edition in known.editions for pair in edition.variables.items()]
        parts = {variable: part for part, variable in pairs} | {part: part for part, _ in pairs}
        if entry.void is True:
            return set(parts.values())
        if unknown := [name for name in entry.void if name not in parts]:
            raise BlattwerkError(
                f"{paths.label(paths.sheet_file, self.sheet.name)}: `void` names '{unknown[0]}', which is no "
                f"part of '{entry.id}'. Its parts are: {', '.join(dict(pairs))}."
            )
        return {parts[name] for name in entry.void}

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


def entry_points(course: Course, sheet: Sheet) -> dict[str, tuple[Fraction, Fraction]]:
    """By entry, its share of the sheet's maximum and the most that it can earn. Nothing need be issued."""
    found = {}
    for entry in sheet.entries:
        exercise = course.library.load(entry.use)
        options = exercise.options(entry.options)
        parts = exercise.parts(options)
        shares = share_out(tuple(part.worth(options) for part in parts), entry.points)
        named = (
            {re.sub(f"^{PREFIX}_", "", name) for name in entry.void} if isinstance(entry.void, tuple) else ()
        )
        regular = (share for part, share in zip(parts, shares, strict=True) if part.name not in named)
        is_extra = entry.bonus or entry.void is True
        found[entry.id] = Fraction(0 if is_extra else sum(regular)), Fraction(sum(shares))
    return found


def _total(exercise: LoadedExercise, entry: Entry) -> float:
    options = exercise.options(entry.options)
    return entry.points or float(sum(part.worth(options) for part in exercise.parts(options)))
