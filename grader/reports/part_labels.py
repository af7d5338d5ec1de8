"""The names that parts have on the sheet, such as "1 a)" for q1_gram."""

from collections.abc import Iterable, Mapping
from itertools import groupby
from string import ascii_lowercase

from msgspec.structs import replace

from blattwerk.generator.course.settings import Sheet
from blattwerk.generator.issue.record import Issued, own_entries
from blattwerk.grader.results import StudentResult
from blattwerk.variables import prefix, prefix_of


def own_labels(sheet: Sheet, issued: Issued, holder: str, variables: Iterable[str]) -> dict[str, str]:
    """Each part's label on the sheet of `holder`. `variables` must be all of that sheet's, in order."""
    entries = own_entries(sheet, issued.students.get(holder, {}))
    numbers = {prefix(issued.entries[entry.id].number): number for number, entry in enumerate(entries, 1)}
    return {
        variable: f"{numbers[exercise]} {letter(index)})" if exercise in numbers else variable
        for exercise, parts in groupby(variables, prefix_of)
        for index, variable in enumerate(parts)
    }


def class_labels(sheet: Sheet, issued: Issued, students: Mapping[str, StudentResult]) -> dict[str, str]:
    """Each part's label, in the sheet's order. One from a pool is named as for the first student with it."""
    labels: dict[str, str] = {}
    sheet = replace(sheet, shuffle=False)
    for id, student in students.items():
        if not labels.keys() >= student.parts.keys():
            own = own_labels(sheet, issued, student.holder or id, student.parts)
            labels |= {variable: label for variable, label in own.items() if variable not in labels}
    places = {
        prefix(issued.entries[e.id].number): at
        for at, e in enumerate(sheet.entries)
        if e.id in issued.entries
    }
    ordered = sorted(labels, key=lambda variable: places.get(prefix_of(variable), len(places)))
    return {variable: labels[variable] for variable in ordered}


def letter(index: int) -> str:
    return ascii_lowercase[index % 26] * (index // 26 + 1)
