"""Which of the last results still hold, so that only the other students are marked again.

Each result carries a `basis`: a hash of all that it was made from, of itself, and of the feedback page
that was written with it. It is kept only if today's records and files give the same hash.
"""

import hashlib
import os
import sys
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

import msgspec

from blattwerk.files import paths
from blattwerk.files.storage import digest, write_file
from blattwerk.generator.course.course import Course
from blattwerk.generator.course.settings import Sheet
from blattwerk.generator.issue.sources_digest import installed_packages
from blattwerk.grader.grading.cases import GradingCase
from blattwerk.grader.grading.digest import content_digest
from blattwerk.grader.grading.options import GradeOptions
from blattwerk.grader.results import StudentResult

Known = dict[str, tuple[int, int, str]]  # by file name: its size, its time of change and its hash


class ResultCache:
    """For one run of `grade`. Make it before marking, so that a file edited meanwhile counts as new."""

    def __init__(self, course: Course, sheet: Sheet, sources: str, options: GradeOptions) -> None:
        pages = options.shows_solutions, options.shows_solutions and bool(sheet.opens)
        # Exercises and students' code may use any package.
        self._shared = digest(sources, pages, options.unisolated, sys.version, installed_packages())
        self._pages = paths.feedback_folder(course.root, sheet.name)
        self._hashes = _FileHashes(paths.hashes_file(course.root, sheet.name))

    def holds(self, case: GradingCase, before: Mapping[str, StudentResult]) -> bool:
        """Whether marking the case again would give every member the same result and the same page."""
        return all(
            (result := before.get(student.id))
            and result.basis == self._basis(case, student.id, result)
            and _met_the_same_answers(case, result)
            for student in case.records
        )

    def seal(self, case: GradingCase, marked: Mapping[str, StudentResult]) -> None:
        """Give new results their basis, once their pages are written."""
        for student, result in marked.items():
            self._hashes.forget(self._page(student))
            # Without points of their own, a student's maximum is taken from the others.
            result.basis = self._basis(case, student, result) if result.parts else ""

    def save(self) -> None:
        self._hashes.save()

    def _page(self, student: str) -> str:
        """As text, since pathlib takes longer than the look at the file."""
        return f"{self._pages}/{student}.html"

    def _basis(self, case: GradingCase, student: str, result: StudentResult) -> str:
        files = (self._page(student), *(str(file.path) for file in case.notebooks.values()))
        own = (case.basis, [*map(self._hashes.of, files)])
        facts = (self._shared, own, msgspec.structs.replace(result, basis=""))
        return hashlib.sha256(msgspec.json.encode(facts)).hexdigest()[:16]


def _met_the_same_answers(case: GradingCase, result: StudentResult) -> bool:
    """An override that names no answer learns it in marking, so that answer is no part of the basis."""
    return all(
        (part := result.parts.get(variable)) and part.override and part.override.answer == override.answer
        for variable, override in case.overrides.items()
    )


class _FileHashes:
    """The hashes of pages and copies. As in git, a file is read again only if its size or time changed."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._stored: Known = {}
        self._seen: Known = {}
        with suppress(FileNotFoundError, msgspec.DecodeError):
            self._stored = msgspec.json.decode(path.read_bytes(), type=Known)

    def of(self, file: str) -> str:
        """Empty if the file is gone."""
        name = os.path.basename(file)  # noqa: PTH119
        try:
            status = os.stat(file)  # noqa: PTH116
            known = self._stored.get(name)
            if not known or known[:2] != (status.st_size, status.st_mtime_ns):
                known = self._stored[name] = (
                    status.st_size,
                    status.st_mtime_ns,
                    content_digest(Path(file))[:16],
                )
        except OSError:
            return ""
        self._seen[name] = known
        return known[2]

    def forget(self, file: str) -> None:
        self._stored.pop(Path(file).name, None)

    def save(self) -> None:
        write_file(self._path, msgspec.json.encode(self._seen))
