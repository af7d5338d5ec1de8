"""The members of a pool that names a subject's folder, as in `pool = "bias_variance"`."""

from contextlib import suppress
from pathlib import Path

import msgspec

from blattwerk.errors import BlattwerkError, suggest
from blattwerk.files import paths
from blattwerk.generator.model.library import Library


class _Entry(msgspec.Struct):
    subject: str = ""


class _Entries(msgspec.Struct):
    """The little of issued/SHEET.json that is needed here. The students' variants are skipped."""

    entries: dict[str, _Entry] = {}


def pool_members(root: Path, library: Library, sheet: str, subject: str) -> list[str]:
    """Once the sheet is issued they stay the same, whatever is added to the folder or moved out of it."""
    with suppress(FileNotFoundError, msgspec.DecodeError):  # Whatever reads the record reports its damage.
        entries = msgspec.json.decode(paths.issued_file(root, sheet).read_bytes(), type=_Entries).entries
        if issued := [id for id, entry in entries.items() if subject and entry.subject == subject]:
            return issued
    subjects = {name: members for name, members in library.subjects().items() if name}
    if subject in library.folders and subject not in subjects:
        raise BlattwerkError(f"'{subject}' is an exercise, not a subject. Write use = \"{subject}\".")
    if subject not in subjects:
        raise BlattwerkError(f"there is no subject '{subject}'. {suggest(subject, subjects)}")
    return subjects[subject]
