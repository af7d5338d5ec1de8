"""The course folder as a long-running process reads it: each file again only when it has changed."""

import logging
from collections.abc import Callable, Container
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from pathlib import Path
from threading import Lock
from typing import Any, TypeVar, cast

from blattwerk.errors import BlattwerkError
from blattwerk.files import paths
from blattwerk.files.storage import versions
from blattwerk.generator.course.course import Course
from blattwerk.generator.course.roster import Student
from blattwerk.generator.course.settings import Sheet
from blattwerk.generator.issue.record import Issued, read_issued
from blattwerk.generator.issue.teams import as_issued, departed, teams
from blattwerk.grader.grading.release_rules import release_of
from blattwerk.grader.platforms.release import Release, feedback_times
from blattwerk.grader.results import read_results
from blattwerk.portal.forms import Field
from blattwerk.portal.links import Links, Person, people, read_links

T = TypeVar("T")
log = logging.getLogger("blattwerk")


@dataclass(frozen=True, eq=False)
class Enrolment:
    """The course, and who may sign in."""

    course: Course
    links: Links

    @cached_property
    def students(self) -> dict[str, Student]:
        return {student.id: student for student in self.course.roster}

    @cached_property
    def by_token(self) -> dict[str, Person]:
        return {self.links.token(person): person for person in people(self.course)}

    @cached_property
    def by_session(self) -> dict[str, Person]:
        return {self.links.signature("session", person): person for person in people(self.course)}


@dataclass(frozen=True, eq=False)
class IssuedSheet:
    """A sheet together with what was issued for it."""

    course: Course
    sheet: Sheet
    issued: Issued

    @cached_property
    def students(self) -> dict[str, Student]:
        """Those in the roster who were issued the sheet, each with the team that they have on it."""
        students = as_issued(self.course, self.sheet, self.issued)
        return {student.id: student for student in students if self.issued.students.get(student.id)}

    @cached_property
    def teams(self) -> dict[str, tuple[Student, ...]]:
        """Each student's team, with those who have left the roster, since their hand-ins still count."""
        students = list(self.students.values())
        groups = teams([*students, *departed(students, self.issued)]).values()
        return {member.id: members for members in groups for member in members}

    @cached_property
    def fields(self) -> dict[tuple[str, str], list[Field]]:
        """Room to remember each form's fields, by student and stamps."""
        return {}

    def stamps(self, student: str, seen: Container[str] = ()) -> str:
        """Names the student's numbers: those among `seen` that they were once issued, or else today's."""
        record = self.issued.students[student]
        histories = ([stored.stamp for stored in record[e.id]] for e in self.sheet.entries if e.id in record)
        return " ".join(max(reversed(history), key=lambda stamp: stamp in seen) for history in histories)


@dataclass(frozen=True)
class Grading:
    """A sheet's results with the rules for what may go out of them, and the names of their files."""

    release: Release
    files: frozenset[str]


class Records:
    """A cache of the course's files. One that becomes unreadable stays as it was, so a typo stops nobody."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self._cache: dict[object, tuple[object, Any]] = {}
        self._locks: dict[object, Lock] = {}

    def kept(self, name: object, key: object, read: Callable[[], T]) -> T:
        """Call `read`, and cache its result under `name` for as long as `key` stays the same."""
        if (known := self._cache.get(name)) and known[0] == key:
            return cast(T, known[1])
        with self._locks.setdefault(name, Lock()):
            if not (known := self._cache.get(name)) or known[0] != key:
                known = self._cache[name] = key, _read_or_keep(read, known)
            return cast(T, known[1])

    @property
    def course(self) -> Course:
        def read() -> Course:
            course = Course(self.root)
            course.roster  # noqa: B018 (a faulty roster must show here)
            return course

        files = self.kept("course files", versions(self.root), self._course_files)
        return self.kept("course", versions(*files), read)

    def _course_files(self) -> list[Path]:
        rosters = (path for path in self.root.iterdir() if path.stem.lower() == "roster")
        return [paths.course_file(self.root), *sorted(rosters)]

    @property
    def enrolment(self) -> Enrolment:
        course, links = self.course, versions(paths.site_links_file(self.root))
        return self.kept("enrolment", (course, links), lambda: Enrolment(course, read_links(self.root)))

    def assignment(self, course: Course, name: str) -> IssuedSheet | None:
        """None if there is no such sheet, or if it has not been issued or has never been readable."""
        if name not in self.sheet_names(course):
            return None
        sheet_key, issued_key = versions(
            paths.sheet_file(self.root, name), paths.issued_file(self.root, name)
        )
        try:
            sheet = self.kept(("sheet", name), (course, sheet_key), lambda: course.sheet(name))
            issued = self.kept(("issued", name), issued_key, lambda: read_issued(self.root, name))
        except BlattwerkError as error:
            message = f"{error} The site does not show this sheet."
            self.kept(("fault", name), message, lambda: log.warning(message))
            return None
        key = course, sheet_key, issued_key
        if issued is None:
            return None
        return self.kept(("assignment", name), key, lambda: IssuedSheet(course, sheet, issued))

    def sheet_names(self, course: Course) -> list[str]:
        return self.kept("sheet names", versions(paths.sheets_root(self.root)), course.sheet_names)

    def assignments(self, course: Course) -> list[IssuedSheet]:
        return list(filter(None, (self.assignment(course, name) for name in self.sheet_names(course))))

    def grading(self, assignment: IssuedSheet) -> Grading | None:
        """None until the sheet is graded."""
        name = assignment.sheet.name

        def read() -> Grading | None:
            if (results := read_results(self.root, name)) is None:
                return None
            for student in results.students.values():
                student.parts = {}  # The site does not need them, and they take most of the memory.
            files = frozenset(file.file.rpartition("/")[2] for file in results.files)
            return Grading(release_of(assignment.course, assignment.sheet, results), files)

        return self.kept(("grading", name), (assignment, versions(paths.results_file(self.root, name))), read)

    def feedback_times(self, name: str) -> dict[str, datetime]:
        key = versions(paths.sent_file(self.root, name))
        return self.kept(("sent", name), key, lambda: feedback_times(self.root, name))


def _read_or_keep(read: Callable[[], T], known: tuple[object, T] | None) -> T:
    try:
        return read()
    except BlattwerkError as error:
        if known is None:
            raise
        log.warning("%s The site goes on with what it read before.", error)
        return known[1]
