"""What goes to a student, and the zips that carry it."""

import re
import zipfile
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path, PurePosixPath

from blattwerk.errors import BlattwerkError
from blattwerk.files import paths
from blattwerk.files.storage import files_below, replacing
from blattwerk.generator.course.course import Course
from blattwerk.generator.course.roster import Student
from blattwerk.generator.course.settings import Sheet
from blattwerk.generator.release.manifest import FORMATS, Manifest
from blattwerk.grader.platforms.sent import Release
from blattwerk.variables import PREFIX

StudentFiles = dict[str, Path]  # by the name that the student sees

_FIGURE = re.compile(rf"{PREFIX}-.+\.(svg|pdf|png)")


@dataclass(frozen=True)
class Exported:
    """An export's report: the files written, the students who need attention by cause, and other notices."""

    written: dict[Path, str] = field(default_factory=dict)
    listed: dict[str, list[str]] = field(default_factory=dict)
    notices: list[str] = field(default_factory=list)

    def name(self, cause: str, who: str) -> None:
        self.listed.setdefault(cause, []).append(who)


def released(course: Course, sheet: Sheet, student: Student) -> StudentFiles:
    """A student's sheet, figures and data: only what `generate` wrote, so no stray file goes out."""
    own = {f"{sheet.name}.{format}" for format in FORMATS}
    own |= {PurePosixPath(entry.use).name for entry in sheet.entries if entry.is_notebook}
    folder = paths.release_folder(course.root, sheet.name) / student.id
    shown = (path for path in files_below(folder) if not path.name.startswith("."))
    found = {path.relative_to(folder).as_posix(): path for path in shown}
    if own.isdisjoint(found):
        raise BlattwerkError(f"release/ has no sheet for {student.id}. Run: blattwerk generate {sheet.name}")
    files = {name: path for name, path in found.items() if name in own or _FIGURE.fullmatch(name)}
    if len(files) == len(found):
        return files
    record = paths.manifest_file(course.root, sheet.name)
    written = _manifest(course.root, sheet.name, record.exists() and record.stat().st_mtime_ns).students
    if student.id not in written:
        raise BlattwerkError(
            f"Nothing says which files in {folder} belong to the sheet. Run: blattwerk generate {sheet.name}"
        )
    names = {course.root / name for listed in written[student.id].formats.values() for name in listed}
    return files | {name: path for name, path in found.items() if path in names}


def attachments(course: Course, sheet: Sheet, student: Student) -> StudentFiles:
    """Return a student's files for a mail or a platform. If any lies in a subfolder, all go into one zip."""
    files = released(course, sheet, student)
    if not any("/" in name for name in files):
        return files
    write_zip(packed := paths.packed_file(course.root, sheet.name, student.id), files.items())
    return {packed.name: packed}


@lru_cache(maxsize=4)
def _manifest(root: Path, sheet: str, version: int) -> Manifest:
    """Read the list of generated files once for a whole class, and again when its `version` changes."""
    return Manifest(root, sheet)


def release_notices(course: Course, sheet: Sheet) -> list[str]:
    """Warn if release/ is older than the sheet.

    It is not regenerated here: `generate`'s options are unknown.
    """
    generated = paths.manifest_file(course.root, sheet.name)
    edited = paths.sheet_file(course.root, sheet.name)
    if generated.exists() and edited.stat().st_mtime > generated.stat().st_mtime:
        return [f"{edited.name} is newer than release/. To update that: blattwerk generate {sheet.name}"]
    return []


def feedback(course: Course, sheet: Sheet, student: Student) -> StudentFiles:
    page = paths.feedback_file(course.root, sheet.name, student.id)
    return {f"{sheet.name}-feedback.html": page}


def returning(release: Release, students: Iterable[str], report: Exported) -> set[str]:
    """Record and return those of the students who get their feedback. The others are named in `report`."""
    allowed = set()
    for id in students:
        if cause := release.withheld.get(id):
            report.name(cause, id)
        else:
            allowed.add(id)
    release.record(allowed)
    return allowed


def write_zip(path: Path, members: Iterable[tuple[str, Path]]) -> None:
    """Write a zip atomically, with no file times, and with one member in memory at a time."""
    with replacing(path) as file, zipfile.ZipFile(file, "w") as archive:
        for name, source in members:
            info = zipfile.ZipInfo(name)
            info.create_system, info.external_attr = 3, 0o100644 << 16
            archive.writestr(info, source.read_bytes(), zipfile.ZIP_DEFLATED)
