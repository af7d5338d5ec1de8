"""overrides/SHEET.judged.json: for each override with an empty `answer`, the answer that it decided.

They are kept beside the table and not in it, because a person may have that open in a spreadsheet.
"""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path

from msgspec import Struct

from blattwerk.files import paths
from blattwerk.files.storage import read_record, write_record
from blattwerk.grader.overrides.override import Override
from blattwerk.grader.results import StudentResult

FORMAT = 1


class JudgedRow(Struct):
    """An override as it was first graded. Once its points, comment or `meant` change, this is outdated."""

    points: str
    comment: str
    meant: str
    answer: str


class Judged(Struct):
    format: int = FORMAT
    students: dict[str, dict[str, JudgedRow]] = {}  # by variable

    def complete(self, variable: str, override: Override) -> Override:
        """Fill in an override's missing answer, if the same override has been graded before."""
        row = self.students.get(override.student, {}).get(variable)
        if override.answer is None and row and row == _row(override, row.answer):
            return replace(override, answer=row.answer)
        return override


def read_judged(root: Path, sheet: str) -> Judged:
    repair = "Restore it from a backup, or delete it and check the overrides that have no answer."
    path = paths.judged_file(root, sheet)
    return read_record(path, Judged, FORMAT, repair) if path.exists() else Judged()


def record_judged(
    root: Path, sheet: str, marked: Iterable[tuple[Mapping[str, Override], StudentResult]]
) -> None:
    """Store the graded answer of each override that names none. The caller holds the course's lock."""
    new = [
        (override, variable, part.override.answer)
        for overrides, result in marked
        for variable, override in overrides.items()
        if override.answer is None and (part := result.parts.get(variable)) and part.override
    ]
    if new:
        judged = read_judged(root, sheet)
        for override, variable, answer in new:
            judged.students.setdefault(override.student, {})[variable] = _row(override, answer)
        write_record(paths.judged_file(root, sheet), judged)


def _row(override: Override, answer: str) -> JudgedRow:
    return JudgedRow(str(override.points), override.comment, override.meant, answer)
