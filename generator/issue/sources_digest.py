"""The digest that says whether something made from a sheet is still current.

`generate` stores it with the handed-out files, and `grade` with the results. It hashes contents and not file
times, so a copied or restored course stays current.
"""

import sys
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path

from msgspec.structs import replace

from blattwerk.errors import BlattwerkError
from blattwerk.files import paths
from blattwerk.files.storage import digest, files_below, fingerprint, versions
from blattwerk.generator.course.course import Course
from blattwerk.generator.course.grade_scale import GradeScale
from blattwerk.generator.course.settings import Sheet
from blattwerk.generator.issue.record import Issued
from blattwerk.generator.model.library import code_folders

_MATHEMATICS = ("sympy-", "python_flint-")


@cache
def engine_digest() -> str:
    """Hash Blattwerk's own code and texts. A version number does not change with every edit."""
    code = fingerprint(code_folders("files")[0].parent, *code_folders("generator", "grader", "templates"))
    return digest(code, [name for name in installed_packages() if name.startswith(_MATHEMATICS)])[:16]


def installed_packages() -> list[str]:
    """Their names with their versions."""
    found = (path for entry in sys.path if entry for path in Path(entry).glob("*.dist-info"))
    return sorted({path.name for path in found})


def sources_digest(course: Course, sheet: Sheet, issued: Issued) -> str:
    """Hash what all students' files are made from: the engine, the sheet, its exercises and the templates.

    Dates are left out, since each student's own digest holds their deadline: an extension for Ada outdates
    only Ada's files. The grade scale is left out since no mark depends on it.
    """
    editions = (issued.entries[entry.id].editions for entry in sheet.entries if entry.id in issued.entries)
    exercises = {entry.use for entry in sheet.entries} | {
        edition.use for each in editions for edition in each
    }
    undated = replace(sheet, opens=None, due=None, late=None, extensions={}, group_extensions={})
    return digest(
        engine_digest(),
        (course.settings.title, course.settings.language, course.settings.timezone),
        repr(replace(undated, duration=None, extra_minutes={}, excused=(), category="", grades=GradeScale())),
        issued.entries,
        [course.library.fingerprint(name) for name in sorted(exercises)],
        fingerprint(paths.templates_root(course.root)),
    )


def source_versions(root: Path) -> object:
    """A value that changes with the course's exercises, lib/, templates and source notebooks.

    It looks only at file times, so a running site can ask at every request.
    """
    settings = paths.course_file(root), *(paths.sheet_file(root, name) for name in paths.sheet_names(root))
    folders, files = _notebook_sources(root, versions(*settings))
    own = paths.exercises_root(root), paths.lib_root(root), paths.templates_root(root)
    return versions(*files_below(*own, *folders), *files)


@lru_cache(maxsize=1)
def _notebook_sources(root: Path, settings_version: object) -> tuple[list[Path], list[Path]]:
    """The folders of the sheets' source notebooks, which may be anywhere, and their header and footer."""
    folders, files = set[Path](), list[Path]()
    with suppress(BlattwerkError, OSError):  # Whatever reads these files next reports their faults.
        course = Course(root)
        files = [root / name for name in (course.settings.nbgrader.header, course.settings.nbgrader.footer)]
        for name in course.sheet_names():
            with suppress(BlattwerkError):
                folders |= {(root / e.use).parent for e in course.sheet(name).entries if e.is_notebook}
    return sorted(folders - {root}), [file for file in files if file != root]
