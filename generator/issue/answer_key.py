"""The answer key as plain data."""

from collections.abc import Iterator
from typing import Any

from blattwerk.generator.course.course import Course
from blattwerk.generator.course.settings import Sheet
from blattwerk.generator.issue.item import Item
from blattwerk.generator.issue.layout import SheetLayout
from blattwerk.generator.issue.record import require_issued
from blattwerk.generator.model.computed_options import value_of
from blattwerk.kinds import Options, lettered
from blattwerk.maths.printing import number, plain


def answer_key(course: Course, sheet: Sheet) -> Iterator[tuple[str, list[dict[str, Any]]]]:
    issued = require_issued(course.root, sheet.name)
    layout = SheetLayout(course.library, sheet, issued.entries)
    students = [student.id for student in course.roster if student.id in issued.students]
    return ((id, [_item(item) for item in layout.items(issued.students[id])]) for id in students)


def _item(item: Item) -> dict[str, Any]:
    parts = []
    for part in item.parts:
        entry: dict[str, Any] = {
            "part": part.name,
            "variable": item.variables[part.name],
            "kind": item.notebook.graded[part.name].role if item.notebook else part.kind.name,
            "points": number(item.points[part.name]),
            "truth": item.truth(part),
            "mistakes": item.mistakes(part),
        }
        kind = item.variant.kind(part)
        if kind.keys:
            entry["options"] = {letter: plain(value_of(key)) for letter, key in lettered(kind.keys)}
        if isinstance(widget := kind.widget(), Options):
            entry["several"] = widget.several
        parts.append(entry)
    given = {name: plain(value) for name, value in item.variant.givens.items()}
    return {"exercise": item.id, "use": item.variant.exercise.name, "given": given, "parts": parts}
