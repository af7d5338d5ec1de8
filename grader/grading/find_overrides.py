"""Finding the overrides that apply to a student or team, and checking them against the sheet."""

from collections.abc import Container, Iterable, Mapping, Sequence

from blattwerk.errors import BlattwerkError, naming, suggest
from blattwerk.files import paths
from blattwerk.generator.course.roster import Student
from blattwerk.generator.course.settings import Sheet
from blattwerk.generator.issue.item import Item
from blattwerk.generator.issue.layout import SheetLayout
from blattwerk.generator.issue.record import Record
from blattwerk.generator.model.exercise import Part
from blattwerk.grader.overrides.override import Override, check_meant


def check_students(sheet: Sheet, overrides: Iterable[Sequence[Override]], known: set[str]) -> None:
    if unknown := {row.student for rows in overrides for row in rows} - known:
        place = paths.label(paths.overrides_file, sheet.name)
        raise BlattwerkError(f"{place} names '{min(unknown)}', who is not in the roster.")


def team_overrides(
    layout: SheetLayout,
    records: Mapping[Student, Record],
    rows: Sequence[Override],
    stamps: Container[str],
    notices: list[str],
) -> dict[str, Override]:
    """The overrides of all members, by variable. One for a part that left the sheet adds a notice.

    Work that carries the `stamps` of earlier numbers still has the parts that those were issued with.
    """
    found: dict[str, Override] = {}
    for student, record in records.items():
        if not (own := [row for row in rows if row.student == student.id]):
            continue
        place = paths.label(paths.overrides_file, layout.sheet.name)
        seen = {id: [s for s in history if s.stamp in stamps] or history for id, history in record.items()}
        parts = {item.variables[p.name]: (item, p) for item in layout.items(seen) for p in item.parts}
        ever_issued = _variables_ever_issued(layout, record)
        for override in own:
            variable = ever_issued.get(override.variable.lower())
            if variable is None:
                hint = suggest(override.variable, parts)
                raise BlattwerkError(f"{place}: {student.id} has no answer '{override.variable}'. {hint}")
            if variable not in parts:
                notices.append(
                    f"{place}: {variable} is no longer on the sheet, so its overrides do not count."
                )
                continue
            _check(place, override, *parts[variable])
            first = found.setdefault(variable, override)
            if (first.points, first.meant) != (override.points, override.meant):
                raise BlattwerkError(
                    f"{place}: {first.student} and {student.id} share one mark for {variable}. Keep one row."
                )
    return found


def _variables_ever_issued(layout: SheetLayout, record: Record) -> dict[str, str]:
    """By their spelling in lower case."""
    editions = (edition for id in record for edition in layout.entries[id].editions)
    return {variable.lower(): variable for edition in editions for variable in edition.variables.values()}


def _check(place: str, override: Override, item: Item, part: Part) -> None:
    variable, most = item.variables[part.name], item.points[part.name]
    if float(override.points) > float(most):  # A notebook can give 1/3 only as a float.
        raise BlattwerkError(
            f"{place} gives {override.student} {float(override.points):g} points for {variable}, "
            f"which is worth {float(most):g}."
        )
    if override.meant:
        with naming(f"{place}, {variable} of {override.student}"):
            check_meant(part, override.meant)
