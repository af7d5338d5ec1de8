"""The migration of an overrides table that version 0.1.0 wrote or graded.

That version saved one point and the comment "2 slips" as `1,2 slips`, which is now refused as ambiguous.
Its results show which rows it took as two cells. The first `grade` saves those rows unmistakably and
creates SHEET.judged.json, which 0.1.0 never wrote, so the migration is not applied again.
"""

import codecs
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from blattwerk.files import paths
from blattwerk.files.spreadsheet_damage import id_finder
from blattwerk.files.tables import Table, unprotect
from blattwerk.grader.overrides.decimal_commas import Columns, SplitNumber
from blattwerk.grader.results import PartResult, read_results


def is_unmigrated(root: Path, sheet: str) -> bool:
    """Whether version 0.1.0 was the last to grade this sheet."""
    if paths.judged_file(root, sheet).exists():
        return False
    index = paths.submissions_folder(root, sheet) / "index.json"
    return index.exists() and bool(re.match(rb'\W*format": *1\b', index.read_bytes()))


def as_graded_by_0_1_0(
    root: Path, sheet: str, table: Table, columns: Columns, numbers: Sequence[SplitNumber]
) -> list[SplitNumber]:
    """The same numbers, no longer ambiguous where 0.1.0 is known to have meant two cells."""
    path, results_path = paths.overrides_file(root, sheet), paths.results_file(root, sheet)
    students = results.students if (results := read_results(root, sheet)) else {}
    find = id_finder(students)
    # Without results, only a table that a program saved is trusted. Those begin with a byte order mark.
    is_trusted = not results_path.exists() and path.read_bytes().startswith(codecs.BOM_UTF8)
    is_unedited = bool(students) and path.stat().st_mtime_ns < results_path.stat().st_mtime_ns

    def graded(cell: dict[str, str]) -> PartResult | None:
        """The row's last result, if an override gave it the row's points."""
        parts = student.parts if (student := students.get(find(cell["student"]))) else {}
        part = next((each for name, each in parts.items() if name.lower() == cell["variable"].lower()), None)
        return part if part and part.override and f"{part.points:g}" == cell["points"] else None

    def was_two_cells(number: SplitNumber) -> bool:
        cell = {name: unprotect(table.cell(number.row, column)) for name, column in columns.items()}
        part = graded(cell)
        if number.is_before_own:
            return is_trusted or (is_unedited and part is not None)
        # The review page wrote a comment as it was, always with the answer and never with a name.
        if number.column + 1 != columns["comment"] or cell["comment"].isdigit() or cell["by"]:
            return False
        has_comment = bool(part and part.override and part.override.comment == cell["comment"])
        return bool(table.cell(number.row, columns["answer"])) and (has_comment or is_trusted)

    return [replace(each, is_ambiguous=False) if was_two_cells(each) else each for each in numbers]
