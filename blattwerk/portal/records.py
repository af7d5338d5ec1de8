"""The course folder as a long-running process reads it: each file again only when it has changed."""

import logging
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from pathlib import Path

from blattwerk.errors import BlattwerkError
from blattwerk.files import paths
from blattwerk.files.cache import Cache
from blattwerk.files.storage import versions
from blattwerk.generator.course.course import Course
from blattwerk.generator.course.roster import Student
from blattwerk.generator.course.settings import Sheet
from blattwerk.generator.issue.record import Issued, StoredVariant, read_issued
from blattwerk.generator.issue.sources_digest import source_versions
from blattwerk.generator.issue.teams import as_issued
from blattwerk.grader.reports.term import EntryPoints, SheetScores, TermScores
from blattwerk.grader.status import SheetRecords
from blattwerk.portal.forms import Field
from blattwerk.portal.links import Links, LocalUser, Person, people, read_links

log = logging.getLogger("blattwerk")


@dataclass(frozen=True, eq=False)
class Enrolment:
    """The course, and who may sign in."""

    course: Course
    links: Links
    people: Sequence[Person]

    @cached_property
    def students(self) -> dict[str, Student]:
        return {student.id: student for student in self.course.roster}

    @cached_property
    def by_token(self) -> dict[str, Person]:
        return {self.links.token(person): person for person in self.people}

    @cached_property
    def by_session(self) -> dict[str, Person]:
        return {self.links.signature("session", person): person for person in self.people}


@dataclass(frozen=True, eq=False)
class IssuedSheet:
    """A sheet together with what was issued for it."""

    course: Course
    sheet: Sheet
    issued: Issued

    @cached_property
    def records(self) -> SheetRecords:
        """The way to every status of this sheet."""
        return SheetRecords(self.course, self.sheet, self.issued)

    @cached_property
    def students(self) -> dict[str, Student]:
        """Those in the roster who were issued the sheet, each with the team that they have on it."""
        students = as_issued(self.course, self.sheet, self.issued)
        return {student.id: student for student in students if self.issued.students.get(student.id)}

    @cached_property
    def teams(self) -> dict[str, tuple[Student, ...]]:
        """Each student's team, with those who have left the roster, since their hand-ins still count."""
        groups = (members for members in self.records.members if members[0].id in self.students)
        return {member.id: members for members in groups for member in members}

    @cached_property
    def fields(self) -> dict[tuple[str, str], list[Field]]:
        """Room to remember each form's fields, by student and stamps."""
        return {}

    def stamps(self, student: str, seen: Container[str] = ()) -> str:
        """Names the student's numbers: those among `seen` that the team was once issued, or else today's."""
        held = (
            self.histories(student, e.id) for e in self.sheet.entries if e.id in self.issued.students[student]
        )
        histories = ([stored.stamp for stored in history] for history in held)
        return " ".join(max(reversed(history), key=lambda stamp: stamp in seen) for history in histories)

    def histories(self, student: str, entry: str) -> list[StoredVariant]:
        """The variants of an exercise that the team was ever issued, with the student's present one last."""
        members = sorted((member.id for member in self.teams[student]), key=lambda id: id == student)
        return [stored for id in members for stored in self.issued.students.get(id, {}).get(entry, ())]


class Records:
    """A cache of the course's files. One that becomes unreadable stays as it was, so a typo stops nobody."""

    def __init__(self, root: Path, local: LocalUser | None = None) -> None:
        self.root, self._local = root, local
        self.kept = Cache().get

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

        def read() -> Enrolment:
            if self._local:
                return Enrolment(course, self._local.links, [self._local.person])
            return Enrolment(course, read_links(self.root), people(course))

        return self.kept("enrolment", (course, links), read)

    def assignment(self, course: Course, name: str) -> IssuedSheet | None:
        """None if there is no such sheet, or if it has not been issued or has never been readable."""
        if name not in self.sheet_names(course):
            return None
        sheet_key, issued_key = versions(
            paths.sheet_file(self.root, name), paths.issued_file(self.root, name)
        )
        try:
            sheet = self.kept(("sheet", name), (course, sheet_key, issued_key), lambda: course.sheet(name))
            issued = self.kept(("issued", name), issued_key, lambda: read_issued(self.root, name))
        except BlattwerkError as error:
            message = f"{error} The site does not show this sheet."
            self.kept(("fault", name), message, lambda: log.warning(message))
            return None
        key = course, sheet_key, issued_key
        if issued is None:
            return None
        return self.kept(("assignment", name), key, lambda: IssuedSheet(course, sheet, issued))

    def term(self, course: Course, entry_points: EntryPoints) -> TermScores:
        """All sheets' scores, those of sheets that are not issued yet included."""
        sources = source_versions(self.root)

        def scores(name: str) -> SheetScores | None:
            if assignment := self.assignment(course, name):
                key: object = assignment, sources
                return self.kept(("scores", name), key, lambda: SheetScores(assignment.records, entry_points))
            key = course, versions(paths.sheet_file(self.root, name)), sources
            return self.kept(("scores", name), key, lambda: _planned(course, name, entry_points))

        sheets = list(filter(None, map(scores, self.sheet_names(course))))
        return self.kept("term", (course, sheets), lambda: TermScores(course, sheets))

    def sheet_names(self, course: Course) -> list[str]:
        return self.kept("sheet names", versions(paths.sheets_root(self.root)), course.sheet_names)

    def is_on_open_sheet(self, course: Course, exercise: str, now: datetime) -> bool:
        """Whether anybody can still earn points for this exercise, so that its solution must wait."""
        sheets = self._known_to_practice(course, now)
        asking = (each for each in sheets if any(entry.use == exercise for entry in each.sheet.entries))
        return any(each.records.rules.solutions_wait(now) for each in asking)

    def on_running_tests(self, course: Course, now: datetime) -> set[str]:
        """The exercises of timed tests that are under way, of which practice must show nothing."""
        tests = (each for each in self._known_to_practice(course, now) if each.sheet.duration)
        running = (each.sheet for each in tests if each.records.rules.is_test_running(now))
        return {entry.use for sheet in running for entry in sheet.entries}

    def _known_to_practice(self, course: Course, now: datetime) -> Iterator[IssuedSheet]:
        """All but coming tests and exams: a change in practice would tell which exercises they ask."""
        for each in self.assignments(course):
            sheet = each.sheet
            is_coming = (sheet.exam or sheet.duration) and sheet.opens and now < sheet.opens
            if not (is_coming or (sheet.exam and each.records.rules.is_paper_exam)):
                yield each

    def assignments(self, course: Course) -> list[IssuedSheet]:
        return list(filter(None, (self.assignment(course, name) for name in self.sheet_names(course))))


def _planned(course: Course, name: str, entry_points: EntryPoints) -> SheetScores | None:
    """A sheet that is still being written may be faulty, which must stop no page."""
    try:
        return SheetScores(SheetRecords(course, course.sheet(name), Issued()), entry_points)
    except BlattwerkError:
        return None
