"""The answers of a class by part, as the staff's pages list them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

from blattwerk.grader.overrides.override import Override, OverrideKey
from blattwerk.grader.results import Results
from blattwerk.grader.status.answers import AnswerSlot
from blattwerk.verdicts import NEEDS_A_PERSON

_ON_OTHER_PAGES = ("paper.unread", "paper.no_page")  # Those of the boxes and of the scans have these.


@dataclass(frozen=True, eq=False)
class ResultsIndex:
    """The results, with the indexes that are made once for each grading."""

    results: Results

    @cached_property
    def teams(self) -> dict[str, tuple[str, ...]]:
        return self.results.teams()

    @cached_property
    def variables(self) -> list[str]:
        return self.results.variables()

    @cached_property
    def hashes(self) -> dict[tuple[str, str], str]:
        """The hash of each file that was marked, by a team's first member and the file's name."""
        graded = (file for file in self.results.files if file.state == "graded")
        return {(self.teams[f.student][0], f.file): f.hash for f in graded if f.student in self.teams}

    @cached_property
    def doubtful(self) -> dict[str, set[str]]:
        """The teams whose answer needs a person, by variable.

        Those without a notebook are left out while a file of theirs waits, since that comes first.
        """
        problems = (file for file in self.results.files if file.state == "problem")
        waiting = {id for file in problems for id in (file.student, *file.candidates)}
        found: dict[str, set[str]] = {}
        for id, student in self.results.students.items():
            if student.file or waiting.isdisjoint(self.teams[id]):
                for variable, part in student.parts.items():
                    if part.verdict in NEEDS_A_PERSON and part.note not in _ON_OTHER_PAGES:
                        found.setdefault(variable, set()).add(self.teams[id][0])
        return found


@dataclass(frozen=True, eq=False)
class ReviewState:
    """The last results, with the overrides as they are now."""

    graded: ResultsIndex
    overrides: Mapping[OverrideKey, Override]

    @property
    def results(self) -> Results:
        return self.graded.results

    @cached_property
    def _rows(self) -> dict[str, dict[str, tuple[Override, ...]]]:
        rows: dict[str, dict[str, tuple[Override, ...]]] = {}
        for override in self.overrides.values():
            if team := self.graded.teams.get(override.student):
                by_team = rows.setdefault(override.variable.lower(), {})
                by_team[team[0]] = (*by_team.get(team[0], ()), override)
        return rows

    def slot(self, student: str, variable: str) -> AnswerSlot | None:
        result = self.results.students.get(student)
        if result is None or variable not in result.parts:
            return None
        team = self.graded.teams[student]
        rows = self._rows.get(variable.lower(), {}).get(team[0], ())
        return AnswerSlot(
            team, variable, result, self.graded.hashes.get((team[0], result.file_of(variable)), ""), rows
        )

    def of_student(self, student: str) -> list[AnswerSlot]:
        return [slot for name in self.results.students[student].parts if (slot := self.slot(student, name))]

    def queue(self, variable: str) -> Iterator[AnswerSlot]:
        """The answers to a part that need a person or were decided by one."""
        students = self.graded.doubtful.get(variable, set()) | self._rows.get(variable.lower(), {}).keys()
        return filter(None, (self.slot(student, variable) for student in students))

    def answers(self, variable: str) -> Iterator[AnswerSlot]:
        slots = (self.slot(id, variable) for id, team in self.graded.teams.items() if id == team[0])
        return (slot for slot in slots if slot and (slot.result.file or slot.rows or slot.is_open))

    def progress(self, among: frozenset[str] | None = None) -> dict[str, tuple[int, int]]:
        """By variable, how many answers are open and how many decided, in the teams of these students."""
        if among not in self._progress:
            found = {
                name: [is_open for team, is_open in queue if among is None or not among.isdisjoint(team)]
                for name, queue in self._openness.items()
            }
            self._progress[among] = {name: (sum(each), each.count(False)) for name, each in found.items()}
        return self._progress[among]

    @cached_property
    def _progress(self) -> dict[frozenset[str] | None, dict[str, tuple[int, int]]]:
        return {}

    @cached_property
    def _openness(self) -> dict[str, list[tuple[tuple[str, ...], bool]]]:
        return {name: [(s.team, s.is_open) for s in self.queue(name)] for name in self.graded.variables}
