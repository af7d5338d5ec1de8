"""The digest of all that a sheet's results are made from, which tells whether they are still current."""

import hashlib
import os
from collections.abc import Iterator
from pathlib import Path

from blattwerk.files import paths
from blattwerk.files.storage import digest
from blattwerk.grader.intake.hand_ins import HAND_IN_NAME
from blattwerk.grader.intake.submission_index import COPY_NAME
from blattwerk.grader.status import Rules, SheetRecords


def inputs_digest(records: SheetRecords, rules: Rules, sources: str, *, shows_solutions: bool) -> str:
    """Add the class's records to the digest of the sheet's `sources`."""
    root, sheet = records.root, rules.sheet
    files = (paths.issued_file, paths.papers_file, paths.overrides_file, paths.owners_file)
    tables = (each(root, sheet.name) for each in files)
    return digest(
        sources,
        (sheet.due, sheet.late, sheet.extensions, sheet.duration, sheet.extra_minutes, shows_solutions),
        (rules.late_days, sorted(rules.days_spent.items()), sorted(rules.excused)),
        bool(records.course.settings.objection_days and (sheet.opens or sheet.exam)),
        [(student, student.group) for student in records.course.roster],
        [event for event in rules.events.all if event.affects_marks],
        [path.is_file() and content_digest(path) for path in tables],
        sorted(_held(paths.submissions_folder(root, sheet.name))),
    )


def _held(folder: Path) -> Iterator[tuple[str, str, str]]:
    """The place, name and hash of each file. A file with a hash in its name is not read."""
    for parent, _, names in os.walk(folder):
        place = parent.removeprefix(str(folder)).replace(os.sep, "/")
        for name in (name for name in names if not name.endswith(".partial")):
            is_named = COPY_NAME.fullmatch(name) or HAND_IN_NAME.fullmatch(name)
            is_read = not is_named and Path(parent, name).is_file()
            yield place, name, content_digest(Path(parent, name)) if is_read else ""


def content_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
