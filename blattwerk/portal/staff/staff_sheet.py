"""One sheet as the staff's pages read it: everyone's status, and what waits for a person."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial
from typing import Literal

from blattwerk.files import paths
from blattwerk.files.cache import Cache
from blattwerk.files.storage import digest, entry_versions, versions
from blattwerk.generator.course.events import Objection
from blattwerk.generator.course.settings import Sheet
from blattwerk.grader.intake.hand_ins import of_the_page
from blattwerk.grader.results import FileResult
from blattwerk.grader.review.records import ReviewRecords
from blattwerk.grader.status import SheetRecords, TeamStatus
from blattwerk.grader.status.class_statuses import ClassStatuses
from blattwerk.grader.status.objections import Dispute
from blattwerk.portal.drafts import read_draft
from blattwerk.portal.records import IssuedSheet
from blattwerk.portal.staff.presence import Presence
from blattwerk.portal.staff.selection import EVERYONE, Selection
from blattwerk.portal.staff.work_in_progress import WorkInProgress
from blattwerk.portal.student_sheet import unsent

_SAVING = timedelta(minutes=1)  # A save that began before the deadline may end after it.

Stage = Literal["review", "marking", "graded", "draft", "open", "missing", "excused"]


@dataclass(frozen=True)
class Summary:
    """How a sheet stands for some students."""

    stages: Counter[Stage]
    open_answers: int
    open_files: int
    open_objections: int
    asked: list[str]  # one member of each team with a question that is not about an answer
    drafts: list[str]  # the same for drafts that staff may count
    may_hand_in: int
    mean: float | None  # the share of the points, over those who are graded

    @property
    def students(self) -> int:
        return self.stages.total()

    @property
    def handed_in(self) -> int:
        return self.stages["review"] + self.stages["marking"] + self.stages["graded"]

    @property
    def is_settled(self) -> bool:
        waiting = self.open_answers, self.open_files, self.open_objections
        return not (any(waiting) or self.stages["review"] or self.stages["marking"])


class StaffSheet:
    """One sheet's state, shared by all staff until the roster, the settings or what was issued change."""

    def __init__(self, issued: IssuedSheet) -> None:
        self.issued, self.presence = issued, Presence()
        self.review = ReviewRecords(issued.records)
        self.in_progress = WorkInProgress(issued, self.review)
        self._class, self._cached = ClassStatuses(), Cache().get

    @property
    def settings(self) -> Sheet:
        return self.issued.sheet

    @property
    def name(self) -> str:
        return self.settings.name

    @property
    def records(self) -> SheetRecords:
        return self.issued.records

    @property
    def version(self) -> str:
        """Changes with every decision, hand-in and grading, so that an open page can follow."""
        places = paths.results_file, paths.overrides_file, paths.owners_file, paths.events_file
        files = (place(self.records.root, self.name) for place in (*places, paths.hand_ins_folder))
        return digest(versions(*files))

    def statuses(self, now: datetime, selection: Selection = EVERYONE) -> Mapping[str, TeamStatus]:
        """By student, in the roster's order."""
        plain = self.records.of_class(now)
        drafts = self._draft_versions(now)

        def with_drafts(students: Collection[str]) -> Mapping[str, TeamStatus]:
            times = {plain[id].team: self._unsent(plain[id], drafts) for id in students}
            typing = [id for id in students if times[plain[id].team]]
            own = self.records.statuses(now, lambda team, _: times[team], typing) if typing else {}
            return {id: own.get(id) or plain[id] for id in students}

        found = self._class.get(self.records.teams, None, (plain, drafts), with_drafts)
        return {id: found[id] for id in self.issued.students if selection.has(found[id].team)}

    def _draft_versions(self, now: datetime) -> dict[str, object]:
        """Each draft file's version. Cached once nobody can hand in, since no draft changes then."""
        rules, folder = self.records.rules, paths.drafts_folder(self.records.root, self.name)
        is_closed = rules.closes is not None and rules.closes + _SAVING < now
        read = partial(entry_versions, folder, ".jsonl")
        return self._cached("drafts", (rules, versions(folder)), read) if is_closed else read()

    def _unsent(self, status: TeamStatus, drafts: Mapping[str, object]) -> datetime | None:
        def read() -> datetime | None:
            members = self.issued.teams.get(status.team[0], ())
            return unsent(read_draft(self.records.root, self.name, members), of_the_page(status.hand_ins))

        return self._cached(status.team, (list(map(drafts.get, status.team)), status.hand_ins), read)

    def stage(self, student: str, status: TeamStatus) -> Stage:
        """A status in one word, for lists and counts."""
        return _stage(status, student in self.records.rules.excused)

    def open_files(self, now: datetime, selection: Selection) -> list[FileResult]:
        """The files that could not be marked, and those whose lateness is undecided."""
        undated = {
            (claim.file.file, claim.file.hash)
            for status in self.records.of_class(now).values()
            if "time" in status.questions
            for claim in status.files
            if claim.state == "graded" or claim.fault
        }
        files = self.files(selection)
        return [file for file in files if file.state == "problem" or (file.file, file.hash) in undated]

    def files(self, selection: Selection) -> list[FileResult]:
        """The files of the selected students, and those that are nobody's yet."""
        files, teams = self.review.graded_files, self.records.teams
        return [f for f in files if f.student not in teams or selection.has(teams[f.student or ""])]

    def open_answers(self, selection: Selection) -> int:
        return sum(count for count, _ in self.review.state.progress(selection.students).values())

    def disputes(self, now: datetime, selection: Selection) -> list[Dispute]:
        """All objections, oldest first."""
        teams = self.records.teams
        objections = self.records.events.of_kind(Objection)
        objectors = {teams[id] for event in objections for id in event.students if id in teams}
        statuses = self.records.of_class(now) if objectors else {}
        found = (each for team in objectors if selection.has(team) for each in statuses[team[0]].disputes)
        return sorted(found, key=lambda each: (each.objection.time, each.student, each.objection.variable))

    def summary(self, now: datetime, selection: Selection) -> Summary:
        statuses, excused = self.statuses(now, selection), self.records.rules.excused
        stages = {id: _stage(status, id in excused) for id, status in statuses.items()}
        firsts = {id: status for id, status in statuses.items() if id == status.team[0]}
        graded = [
            result for id, each in statuses.items() if stages[id] == "graded" and (result := each.result)
        ]
        most = sum(result.max_points for result in graded)
        return Summary(
            stages=Counter(stages.values()),
            open_answers=self.open_answers(selection),
            open_files=len(self.open_files(now, selection)),
            open_objections=sum(each.is_open for each in self.disputes(now, selection)),
            asked=[id for id, status in firsts.items() if status.questions not in ((), ("answers",))],
            drafts=[id for id, status in firsts.items() if status.may_count_draft],
            may_hand_in=sum(status.window.is_open for status in statuses.values()),
            mean=sum(result.points for result in graded) / most if most else None,
        )


def _stage(status: TeamStatus, is_excused: bool) -> Stage:
    if status.questions:
        return "review"
    if is_excused:
        return "excused"
    if status.no_feedback != "missing":
        return "graded" if status.result else "marking"
    if status.unsent:
        return "draft"
    return "open" if status.window.is_open else "missing"
