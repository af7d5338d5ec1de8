"""One sheet as the staff's pages read it: everyone's status, and what waits for a person."""

import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from threading import Lock
from typing import Literal

from blattwerk.files import paths
from blattwerk.files.storage import digest, versions
from blattwerk.generator.course.events import Objection
from blattwerk.generator.course.settings import Sheet
from blattwerk.generator.issue.sources import source_versions
from blattwerk.grader.intake.claims import Ids
from blattwerk.grader.intake.hand_ins import HandIn
from blattwerk.grader.results import FileResult
from blattwerk.grader.review.records import ReviewRecords
from blattwerk.grader.status import SheetRecords, TeamStatus
from blattwerk.grader.status.objections import Dispute
from blattwerk.portal.drafts import read_draft
from blattwerk.portal.records import IssuedSheet
from blattwerk.portal.staff.presence import Presence
from blattwerk.portal.staff.selection import EVERYONE, Selection
from blattwerk.portal.student_sheet import unsent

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
    """All staff share it. It lasts until the roster, the settings or what was issued change."""

    def __init__(self, issued: IssuedSheet) -> None:
        self.issued, self.presence = issued, Presence()
        self.review = ReviewRecords(issued.records)
        self._class = _ClassStatuses(issued)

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
        found = self._class.at(now)
        return {id: found[id] for id in self.issued.students if selection.has(found[id].team)}

    def stage(self, student: str, status: TeamStatus) -> Stage:
        """A status in one word, for lists and counts."""
        return _stage(status, student in self.records.rules.excused)

    def open_files(self, now: datetime, selection: Selection) -> list[FileResult]:
        """The files that could not be marked, and those whose lateness is undecided."""
        undated = {
            (claim.file.file, claim.file.hash)
            for status in self._class.at(now).values()
            if "time" in status.questions
            for claim in status.files
            if claim.state == "graded" or claim.fault
        }
        files = self.files(selection)
        return [file for file in files if file.state == "problem" or (file.file, file.hash) in undated]

    def files(self, selection: Selection) -> list[FileResult]:
        """A file that is nobody's yet is shown to all staff."""
        files, teams = self.review.state.results.files, self.records.teams
        return [f for f in files if f.student not in teams or selection.has(teams[f.student or ""])]

    def open_answers(self, selection: Selection) -> int:
        return sum(count for count, _ in self.review.state.progress(selection.students).values())

    def disputes(self, now: datetime, selection: Selection) -> list[Dispute]:
        """All objections, oldest first."""
        teams = self.records.teams
        objectors = {teams[e.by] for e in self.records.events.of_kind(Objection) if e.by in teams}
        statuses = self._class.at(now) if objectors else {}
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


class _ClassStatuses:
    """Everyone's status. A team's is worked out again only when something that it rests on has changed."""

    def __init__(self, issued: IssuedSheet) -> None:
        self._issued, self._lock = issued, Lock()
        self._known: dict[str, TeamStatus] = {}
        self._shared: object = None
        self._own: tuple[Mapping[str, object], ...] = ({}, {}, {}, {})
        self._since: datetime | None = None
        self._until: datetime | None = None

    def at(self, now: datetime) -> Mapping[str, TeamStatus]:
        records = self._issued.records
        with self._lock:
            shared, own = self._shared_inputs(), self._own_inputs()
            if shared != self._shared or not self._holds_at(now):
                self._known, self._until = {}, None
            changed = records.teams.keys() - self._known.keys()
            for before, after in zip(self._own, own, strict=True):
                changed |= _differing(before, after) & records.teams.keys()
            if changed:
                members = {member for id in changed for member in records.teams[id]}
                fresh = records.statuses(now, self._unsent, members)
                self._known, self._since = self._known | fresh, now
                self._until = min(filter(None, (self._until, *_next_changes(fresh.values()))), default=None)
            self._shared, self._own = shared, own
            return self._known

    def _holds_at(self, now: datetime) -> bool:
        """Requests overlap, so `now` may be a little earlier than the last one's."""
        is_earlier = self._since is not None and (self._since - now).total_seconds() > 5
        return not is_earlier and (self._until is None or now < self._until)

    def _shared_inputs(self) -> object:
        records = self._issued.records
        owners = versions(paths.owners_file(records.root, records.sheet.name))
        results = records.results
        made = results and (
            results.sources,
            results.shows_solutions,
            [f.hash for f in results.files if f.blank],
        )
        return records.rules, records.holdings, owners, made, source_versions(records.root)

    def _own_inputs(self) -> tuple[Mapping[str, object], ...]:
        """By student: their result, their overrides, and the versions of their hand-ins and their draft."""
        records, name = self._issued.records, self._issued.sheet.name
        return (
            records.results.students if records.results else {},
            {team[0]: rows for team, rows in records.overrides.items()},
            _entries(paths.hand_ins_folder(records.root, name)),
            _entries(paths.drafts_folder(records.root, name), ".jsonl"),
        )

    def _unsent(self, team: Ids, hand_ins: Sequence[HandIn]) -> datetime | None:
        members = self._issued.teams.get(team[0], ())
        return unsent(read_draft(self._issued.course.root, self._issued.sheet.name, members), hand_ins)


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


def _entries(folder: Path, suffix: str = "") -> dict[str, object]:
    """The version of each entry of a folder, by its name."""
    found: dict[str, object] = {}
    with suppress(FileNotFoundError), os.scandir(folder) as entries:
        for entry in entries:
            if entry.name.endswith(suffix) and not entry.name.startswith("."):
                stat = entry.stat()
                found[entry.name.removesuffix(suffix)] = stat.st_mtime_ns, stat.st_size
    return found


def _differing(before: Mapping[str, object], after: Mapping[str, object]) -> set[str]:
    if before is after or before == after:
        return set()
    return {key for key in before.keys() | after.keys() if before.get(key) != after.get(key)}


def _next_changes(statuses: Iterable[TeamStatus]) -> Iterable[datetime | None]:
    """When time alone next changes a status: at a deadline, and at the end of each late day."""
    for status in statuses:
        if (window := status.window).is_open:
            yield from (window.deadline.end(window.late.days), window.closes)
