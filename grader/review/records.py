"""The results, decisions and files that the review pages show. Each is cached until it changes."""

from collections.abc import Collection
from threading import RLock

from msgspec.structs import replace

from blattwerk.errors import BlattwerkError
from blattwerk.files import paths
from blattwerk.files.cache import Cache
from blattwerk.files.storage import digest, versions
from blattwerk.generator.course.course import Course
from blattwerk.generator.issue.layout import SheetLayout
from blattwerk.generator.issue.sources_digest import source_versions
from blattwerk.generator.model.exercise_text import TITLE
from blattwerk.grader.intake import Submission
from blattwerk.grader.intake.owners_table import OwnerDecision, decided, read_owners
from blattwerk.grader.overrides.rubric import Rubric, read_rubric
from blattwerk.grader.overrides.table import read_overrides
from blattwerk.grader.reports.cohort import topics
from blattwerk.grader.reports.part_labels import class_labels, own_labels
from blattwerk.grader.results import FileResult, Results
from blattwerk.grader.review.answer_groups import AnswerGroup, grouped
from blattwerk.grader.review.queues import ResultsIndex, ReviewState
from blattwerk.grader.status import SheetRecords

MATHEMATICS = RLock()
"""Hold it to use an exercise in a server's thread, since all threads share flint's precision."""


def file_id(name: str, hash: str) -> str:
    return digest(name, hash)


class ReviewRecords:
    """One sheet's records for marking by hand. Threads may share it."""

    def __init__(self, records: SheetRecords) -> None:
        self.sheet_records, self.issued = records, records.issued
        self.root, self.sheet = records.root, records.sheet.name
        self._cached, self._saves = Cache().get, 0
        self._ungraded = Results(sheet=self.sheet, students={})

    def forget_decisions(self) -> None:
        """Read the decisions anew, since a coarse clock can give two versions of a file one time."""
        self._saves += 1

    @property
    def course(self) -> Course:
        """The course, loaded again when an exercise's files change."""
        return self._cached("course", source_versions(self.root), lambda: Course(self.root))

    @property
    def layout(self) -> SheetLayout:
        course, sheet = self.course, self.sheet_records.sheet
        return self._cached("layout", course, lambda: SheetLayout(course.library, sheet, self.issued.entries))

    @property
    def state(self) -> ReviewState:
        """The last results, with the decisions made since. Before the first grading it has no students."""
        results = self.sheet_records.results or self._ungraded
        graded = self._cached("results", id(results), lambda: ResultsIndex(results))
        key = versions(paths.overrides_file(self.root, self.sheet)), self._saves, len(results.students)
        rows = self._cached("overrides", key, lambda: read_overrides(self.root, self.sheet, results.students))
        return self._cached("state", (graded, key), lambda: ReviewState(graded, rows))

    @property
    def rubric(self) -> Rubric:
        state = self.state
        key = state, versions(paths.rubric_file(self.root, self.sheet))
        return self._cached(
            "rubric", key, lambda: read_rubric(self.root, self.sheet, state.overrides.values())
        )

    @property
    def labels(self) -> dict[str, str]:
        """Each part's name on the sheet, by variable, in the sheet's order."""
        graded, sheet = self.state.graded, self.sheet_records.sheet
        return self._cached(
            "labels", graded, lambda: class_labels(sheet, self.issued, graded.results.students)
        )

    def labels_of(self, student: str) -> dict[str, str]:
        """The same for one student, whose exercises from a pool may stand in other places."""
        if (result := self.state.results.students.get(student)) is None:
            return {}
        return own_labels(self.sheet_records.sheet, self.issued, result.holder or student, result.parts)

    def titles(self, language: str) -> dict[str, str]:
        """The title of each part's exercise, as Markdown. Empty while an exercise cannot be loaded."""

        def read() -> dict[str, str]:
            with MATHEMATICS:
                try:
                    found = topics(self.layout, graded.results)
                    return {name: each.item.text(language, TITLE) for each in found for name in each.parts}
                except BlattwerkError:
                    return {}

        graded = self.state.graded
        return self._cached(("titles", language), (self.course, graded.variables), read)

    def groups(
        self, variable: str, *, everyone: bool, among: frozenset[str] | None = None
    ) -> list[AnswerGroup]:
        """A part's queue, or all answers to it. `among` limits them to the teams of these students."""
        state = self.state

        def group() -> list[AnswerGroup]:
            slots = state.answers(variable) if everyone else state.queue(variable)
            return grouped((s for s in slots if among is None or not among.isdisjoint(s.team)), self.issued)

        return self._cached(("groups", among), (variable, everyone, state), group)

    @property
    def graded_files(self) -> list[FileResult]:
        """What became of each file. Unlike in results.json, one that was set aside names its student."""
        graded, owners = self.state.graded, self.owners

        def read() -> list[FileResult]:
            claims = self.sheet_records.claims_by_team() if owners else {}
            own = {
                (c.file.file, c.file.hash): team[0]
                for team in claims
                for c in claims[team]
                if c.is_discarded and c.is_sure
            }
            files = graded.results.files
            return [replace(f, student=own[f.file, f.hash]) if (f.file, f.hash) in own else f for f in files]

        return self._cached("graded files", (graded, owners), read)

    def unread_files(self, team: Collection[str]) -> dict[str, Submission]:
        """The files of a team that are no readable notebooks, by id, the latest first."""
        graded = (f for f in self.state.results.files if f.student in team or set(team) & {*f.candidates})
        ids = {file_id(file.file, file.hash) for file in graded}
        ids |= {id for id, rows in self.owners.items() if any(row.student in team for row in rows)}
        files = reversed(self.files.items())
        return {id: file for id, file in files if id in ids and file.content.kind != "notebook"}

    @property
    def files(self) -> dict[str, Submission]:
        """All that were taken in, by id."""
        held = self.sheet_records.holdings.submissions
        return self._cached("files", held, lambda: {file_id(each.file, each.hash): each for each in held})

    @property
    def owners(self) -> dict[str, list[OwnerDecision]]:
        """The rows of the owners table, by file id. Of several, the last one counts."""
        held = self.sheet_records.holdings.submissions

        def read() -> dict[str, list[OwnerDecision]]:
            about = decided(read_owners(self.root, self.sheet), held)
            return {file_id(held[at].file, held[at].hash): rows for at, rows in about.items()}

        key = held, versions(paths.owners_file(self.root, self.sheet)), self._saves
        return self._cached("owners", key, read)
