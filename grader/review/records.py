"""A sheet's files as the page reads them. Each is read again only when it has changed."""

from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any, TypeVar, cast

from blattwerk.files import paths
from blattwerk.files.storage import digest, files_below, versions
from blattwerk.generator.course.course import Course
from blattwerk.generator.course.roster import read_roster
from blattwerk.generator.issue.layout import SheetLayout
from blattwerk.generator.issue.record import Issued, require_issued
from blattwerk.grader.intake import Submission, submission_index
from blattwerk.grader.intake.owners import OwnerDecision, decided, read_owners
from blattwerk.grader.overrides.rubric import Rubric, read_rubric
from blattwerk.grader.overrides.table import read_overrides
from blattwerk.grader.results import require_results
from blattwerk.grader.review.answer_groups import Group, grouped
from blattwerk.grader.review.queues import Index, State
from blattwerk.grader.review.search import Search

T = TypeVar("T")


def decision_files(root: Path, sheet: str) -> tuple[Path, Path]:
    return paths.overrides_file(root, sheet), paths.owners_file(root, sheet)


def file_id(name: str, hash: str) -> str:
    return digest(name, hash)


class ReviewRecords:
    def __init__(self, root: Path, sheet: str) -> None:
        self.root, self.sheet = root, sheet
        self._results = paths.results_file(root, sheet)
        self._issued = paths.issued_file(root, sheet)
        self._index = paths.submissions_folder(root, sheet) / submission_index.INDEX
        self._overrides, self._owners = decision_files(root, sheet)
        self._rubric = paths.rubric_file(root, sheet)
        self._cache: dict[str, tuple[object, Any]] = {}

    def _cached(self, name: str, key: object, read: Callable[[], T]) -> T:
        known = self._cache.get(name)
        if known is None or known[0] != key:
            known = self._cache[name] = key, read()
        return cast(T, known[1])

    def forget_decisions(self) -> None:
        """Drop the cached decisions, since a coarse clock can give two versions of a file one time."""
        for name in ("overrides", "state", "groups", "owners", "rubric"):
            self._cache.pop(name, None)

    @property
    def course(self) -> Course:
        """The course, loaded again when its settings or an exercise's files change."""
        code = files_below(paths.exercises_root(self.root), paths.lib_root(self.root))
        return self._cached(
            "course", versions(paths.course_file(self.root), *code), lambda: Course(self.root)
        )

    @property
    def issued(self) -> Issued:
        return self._cached("issued", versions(self._issued), lambda: require_issued(self.root, self.sheet))

    @property
    def stamps(self) -> dict[str, tuple[str, ...]]:
        return self._cached("stamps", versions(self._issued), self.issued.stamps)

    @property
    def layout(self) -> SheetLayout:
        course = self.course
        return SheetLayout(course.library, course.sheet(self.sheet), self.issued.entries)

    @property
    def state(self) -> State:
        key = results, overrides = versions(self._results, self._overrides)
        graded = self._cached("results", results, lambda: Index(require_results(self.root, self.sheet)))
        ids = graded.results.students
        rows = self._cached(
            "overrides", (overrides, len(ids)), lambda: read_overrides(self.root, self.sheet, ids)
        )
        return self._cached("state", key, lambda: State(graded, rows))

    @property
    def rubric(self) -> Rubric:
        def read() -> Rubric:
            return read_rubric(self.root, self.sheet, self.state.overrides.values())

        return self._cached("rubric", versions(self._rubric, self._overrides), read)

    @property
    def version(self) -> str:
        """Changes with every decision and every grading, so that an open page can follow."""
        return digest(versions(self._results, self._overrides, self._owners))

    def search(self, query: str) -> list[str]:
        """The students whose id, name, team or email address fits."""

        def index() -> Search:
            course = self.course
            return Search(self.state.results.students, read_roster(course.root, course.settings.roster))

        return self._cached("search", versions(self._results, *self.root.glob("roster.*")), index).find(query)

    def unread_files(self, team: Collection[str]) -> dict[str, Submission]:
        """The files of a team that are no readable notebooks, by id, the latest first."""
        accounts = (f for f in self.state.results.files if f.student in team or set(team) & {*f.candidates})
        ids = {file_id(account.file, account.hash) for account in accounts}
        ids |= {id for id, rows in self.owners.items() if any(row.student in team for row in rows)}
        files = reversed(self.files.items())
        return {id: file for id, file in files if id in ids and file.content.kind != "notebook"}

    def groups(self, variable: str, *, everyone: bool) -> list[Group]:
        def group() -> list[Group]:
            slots = self.state.answers(variable) if everyone else self.state.queue(variable)
            return grouped(slots, self.issued)

        key = variable, everyone, versions(self._results, self._overrides, self._issued)
        return self._cached("groups", key, group)

    @property
    def files(self) -> dict[str, Submission]:
        def read() -> dict[str, Submission]:
            return {file_id(each.file, each.hash): each for each in self._submissions}

        return self._cached("files", versions(self._index), read)

    @property
    def _submissions(self) -> tuple[Submission, ...]:
        return self._cached(
            "index", versions(self._index), lambda: submission_index.load(self._index.parent).submissions
        )

    @property
    def owners(self) -> dict[str, list[OwnerDecision]]:
        """The rows of the owners table, by file id. Of several, the last one counts."""

        def read() -> dict[str, list[OwnerDecision]]:
            files = self._submissions
            about = decided(read_owners(self.root, self.sheet), files)
            return {file_id(files[at].file, files[at].hash): rows for at, rows in about.items()}

        return self._cached("owners", versions(self._index, self._owners), read)
