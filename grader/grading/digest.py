"""Digests of all that a sheet's results are made from, which tell whether they are still current."""

import hashlib
import os
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import msgspec

from blattwerk import variables, verdicts
from blattwerk.files import paths
from blattwerk.files.storage import fingerprint
from blattwerk.generator.course.course import Course
from blattwerk.generator.course.settings import Sheet
from blattwerk.generator.issue.record import Issued
from blattwerk.generator.model.library import code_folders
from blattwerk.grader.grading.options import GradeOptions
from blattwerk.grader.intake.submission_index import COPY_NAME

_MARKING_PACKAGES = ("files", "maths", "kinds", "generator", "grader", "recorder", "templates")


@cache
def engine_digest() -> str:
    """Hashes the code and texts that marks come from. A version number does not change with every edit."""
    code = fingerprint(*code_folders(*_MARKING_PACKAGES))
    modules = [content_digest(Path(str(module.__file__))) for module in (variables, verdicts)]
    return _digest(code, modules, [name for name in _installed() if name.startswith("sympy-")])[:16]


def marking_digest(course: Course, sheet: Sheet, issued: Issued, options: GradeOptions) -> str:
    """Hashes what all students' marks and pages rest on. An extension concerns only its student."""
    editions = (issued.entries[entry.id].editions for entry in sheet.entries if entry.id in issued.entries)
    return _digest(
        _course_facts(course, msgspec.structs.replace(sheet, extensions={})),
        issued.entries,
        [course.library.fingerprint(edition.use) for each in editions for edition in each],
        (options.solutions and not options.solutions_withheld, options.unisolated),
        (sys.version, _installed()),
    )


def _installed() -> list[str]:
    """The packages with their versions, since exercises and students' code may use any of them."""
    found = (path for entry in sys.path if entry for path in Path(entry).glob("*.dist-info"))
    return sorted({path.name for path in found})


def inputs_digest(course: Course, sheet: Sheet, *, withheld: bool) -> str:
    """Hashes contents, not file times, so that a copied or restored course stays current.

    `withheld` says whether worked solutions are waiting for a deadline.
    """
    root = course.root
    records = (paths.issued_file, paths.overrides_file, paths.owners_file)
    return _digest(
        _course_facts(course, sheet),
        course.roster,
        [course.library.fingerprint(entry.use) for entry in sheet.entries],
        withheld,
        [path.is_file() and content_digest(path) for path in (each(root, sheet.name) for each in records)],
        sorted(_held(paths.submissions_folder(root, sheet.name))),
    )


def _course_facts(course: Course, sheet: Sheet) -> tuple[str, ...]:
    settings, templates = course.settings, fingerprint(paths.templates_root(course.root))
    return engine_digest(), settings.title, settings.language, settings.timezone, repr(sheet), templates


def _held(folder: Path) -> Iterator[tuple[str, str, str]]:
    """The place, name and hash of each file. A copy is named after its content, so it is not read."""
    for parent, _, names in os.walk(folder):
        place = Path(parent).relative_to(folder).as_posix()
        for name in (name for name in names if not name.endswith(".partial")):
            is_read = not COPY_NAME.fullmatch(name) and Path(parent, name).is_file()
            yield place, name, content_digest(Path(parent, name)) if is_read else ""


def content_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _digest(*facts: object) -> str:
    return hashlib.sha256(msgspec.json.encode(facts)).hexdigest()[:32]
