"""overrides/SHEET.rubric.json: each part's reusable pairs of points and comment, in a fixed order.

The file does not say which answer got which entry. That follows from overrides with the same points and
comment, so the overrides stay the only source of marks, and a row typed by hand joins the rubric too.
"""

from collections.abc import Iterable
from fractions import Fraction
from pathlib import Path
from typing import Annotated

import msgspec

from blattwerk.files import paths
from blattwerk.files.storage import digest, read_record, write_record
from blattwerk.grader.overrides.override import Override

FORMAT = 1


class RubricEntry(msgspec.Struct, frozen=True):
    points: Annotated[str, msgspec.Meta(pattern=r"^\d+(/[1-9]\d*)?$")]  # an exact fraction
    comment: str

    @staticmethod
    def of(override: Override) -> "RubricEntry":
        return RubricEntry(str(override.points), override.comment)

    @property
    def value(self) -> Fraction:
        return Fraction(self.points)

    @property
    def seen(self) -> str:
        return digest(self.points, self.comment)[:12]


DELETED = RubricEntry("0", "")  # Stands in for a deleted entry, so that later ones keep their letters.


class Rubric(msgspec.Struct):
    format: int = FORMAT
    parts: dict[str, list[RubricEntry]] = {}  # by variable, in small letters

    def entries(self, variable: str) -> list[RubricEntry]:
        return self.parts.get(variable.lower(), [])

    def with_entry(self, variable: str, position: int, entry: RubricEntry) -> "Rubric":
        entries = [entry if at == position else each for at, each in enumerate(self.entries(variable))]
        return Rubric(self.format, self.parts | {variable.lower(): entries})


def read_rubric(root: Path, sheet: str, overrides: Iterable[Override]) -> Rubric:
    """The stored entries, followed by each decision with a comment that is not among them yet."""
    path = paths.rubric_file(root, sheet)
    repair = "Delete it. No mark is lost, but the rubric's letters may change."
    stored = read_record(path, Rubric, FORMAT, repair) if path.exists() else Rubric()
    known = {(variable, entry) for variable, entries in stored.parts.items() for entry in entries}
    for override in overrides:
        variable, entry = override.variable.lower(), RubricEntry.of(override)
        if override.comment and (variable, entry) not in known:
            known.add((variable, entry))
            stored.parts.setdefault(variable, []).append(entry)
    return stored


def write_rubric(root: Path, sheet: str, rubric: Rubric) -> None:
    """Save the rubric if it has changed. The caller holds the decisions' lock."""
    if rubric.parts and rubric != read_rubric(root, sheet, ()):
        write_record(paths.rubric_file(root, sheet), rubric)
