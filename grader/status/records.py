"""Read from the course folder what `team_status` needs. Each file is read again only when it has changed."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property, partial
from pathlib import Path
from typing import TypeVar

from blattwerk.files import dates, paths
from blattwerk.files.cache import Cache
from blattwerk.files.storage import entry_versions, versions
from blattwerk.generator.course.course import Course
from blattwerk.generator.course.events import (
    Event,
    EventReader,
    Events,
    FeedbackSent,
    LeftTeam,
    record_events,
)
from blattwerk.generator.course.roster import Student
from blattwerk.generator.course.settings import Sheet
from blattwerk.generator.issue.extensions import with_extensions
from blattwerk.generator.issue.printed import PrintedPaper, read_printed
from blattwerk.generator.issue.record import Issued, read_issued
from blattwerk.generator.issue.sources_digest import source_versions, sources_digest
from blattwerk.generator.issue.teams import as_issued, departed, teams
from blattwerk.grader.intake import Holdings, Submission, submission_index
from blattwerk.grader.intake.arrival_times import moodle_extensions
from blattwerk.grader.intake.file_owners import Claim, Ids
from blattwerk.grader.intake.file_store import outputs_digest
from blattwerk.grader.intake.hand_ins import HandIn, after, as_submission, read_hand_ins
from blattwerk.grader.intake.owners_table import read_owners
from blattwerk.grader.intake.papers import ClassPapers
from blattwerk.grader.intake.sheet_notebooks import SheetNotebooks
from blattwerk.grader.intake.team_claims import ClassClaims, Inspection
from blattwerk.grader.overrides.override import Override
from blattwerk.grader.overrides.table import read_overrides
from blattwerk.grader.platforms.sent import read_sent
from blattwerk.grader.results import Results, read_results
from blattwerk.grader.status.class_statuses import ClassStatuses
from blattwerk.grader.status.late_days import EarlierSheets, takes_late_days
from blattwerk.grader.status.rules import Rules, Window
from blattwerk.grader.status.team import History, TeamStatus, team_status

T = TypeVar("T")
Unsent = Callable[[Ids, Sequence[HandIn]], datetime | None]
"""Given a team and its hand-ins: when its draft last changed, if that holds answers not yet handed in."""


def _no_draft(team: Ids, hand_ins: Sequence[HandIn]) -> None:
    return None


@dataclass(frozen=True, eq=False)
class _Grading:
    """The last results, with the hashes of the files that they found blank."""

    results: Results | None

    @cached_property
    def blank(self) -> frozenset[str]:
        return frozenset(file.hash for file in (self.results.files if self.results else ()) if file.blank)


class SheetRecords:
    """The records of one sheet. Threads may share it, and it computes no mathematics.

    Make a new one when the course's settings, its roster, the sheet's file or what was issued have changed.
    """

    def __init__(
        self, course: Course, sheet: Sheet, issued: Issued | None = None, results: Results | None = None
    ) -> None:
        """Pass `issued` and `results` if they were just read, since those of a large class take room."""
        self._given = _Grading(results) if results else None
        self.course, self.sheet, self.root = course, sheet, course.root
        self.issued = issued or read_issued(course.root, sheet.name) or Issued()
        self._cache, self._events = Cache(), EventReader(course.root, sheet.name)
        self._class = ClassStatuses()
        self._earlier = EarlierSheets(course, sheet)
        # Every save looks at these, and making a path takes longer than the look.
        self._index = paths.submissions_folder(self.root, sheet.name) / submission_index.INDEX
        self._event_files = paths.events_file(self.root, sheet.name), paths.sent_file(self.root, sheet.name)
        self._papers_file = paths.papers_file(self.root, sheet.name)

    @cached_property
    def members(self) -> list[tuple[Student, ...]]:
        """Each team, with those who have left the roster, since what they handed in still counts."""
        students = as_issued(self.course, self.sheet, self.issued)
        return list(teams((*students, *departed(students, self.issued))).values())

    @cached_property
    def teams(self) -> dict[str, Ids]:
        """Each student's team."""
        return {id: ids for team in self.members for ids in [tuple(s.id for s in team)] for id in ids}

    @cached_property
    def notebooks(self) -> SheetNotebooks:
        return SheetNotebooks(self.course.notebooks, self.sheet, self.issued)

    @cached_property
    def stamps(self) -> dict[str, Ids]:
        return self.issued.stamps()

    @property
    def rules(self) -> Rules:
        events, granted = self.events, self._cached("granted", [self._index], self._read_granted)
        key = events, granted, bool(self.printed), self._earlier.days_spent()
        return self._cache.get("rules", key, lambda: self._rules(events, granted))

    def of_class(self, now: datetime) -> Mapping[str, TeamStatus]:
        """Everyone's status, without drafts. It is the same object until any of them may have changed."""
        rules, results, overrides = self.rules, self._results_of_today, self.overrides
        folder = paths.hand_ins_folder(self.root, self.sheet.name)
        made = self._grading.blank, bool(results and results.shows_solutions)
        shared = rules, rules.phase(now), made, self.papers if self.printed else None
        own = (
            self._claims.versions,
            results.students if results else {},
            {team[0]: rows for team, rows in overrides.items()},
            self._cached("hand-ins", [folder], partial(entry_versions, folder)),
        )
        return self._class.get(
            self.teams, shared, own, lambda students: self.statuses(now, students=students)
        )

    @property
    def events(self) -> Events:
        return self._cached("events", self._event_files, self._read_events)

    @property
    def results(self) -> Results | None:
        """The last results, current or not. Do not change them: all callers share them."""
        return self._grading.results

    @property
    def papers(self) -> ClassPapers:
        """The scanned pages, sorted into papers."""
        claims, events = self._claims, self.events
        return self._cache.get("papers", (claims, events, self.printed), lambda: self.papers_of(claims))

    @property
    def taken_in(self) -> Collection[str]:
        """The names of the site's files that `grade` has read."""
        return self._claims.names

    @property
    def printed(self) -> Mapping[str, PrintedPaper]:
        read = partial(read_printed, self.root, self.sheet.name)
        return self._cached("printed", [self._papers_file], read)

    def window(self, student: str, now: datetime) -> Window:
        """Far quicker than the whole status, for a request that only saves a draft."""
        return self.rules.window(self.teams[student], now)

    def status(self, student: str, now: datetime, unsent: Unsent = _no_draft) -> TeamStatus:
        return self.statuses(now, unsent, [student])[student]

    def statuses(
        self,
        now: datetime,
        unsent: Unsent = _no_draft,
        students: Iterable[str] | None = None,
        *,
        early: bool = False,
    ) -> dict[str, TeamStatus]:
        """By student, for the whole class unless `students` are named. A team's members share one."""
        rules = replace(self.rules, early=True) if early else self.rules
        claims, overrides, results = self._claims, self.overrides, self._results_of_today
        papers, left_behind = self.papers, self._left_behind
        wanted = self.teams if students is None else {student: self.teams[student] for student in students}

        def status(team: Ids) -> TeamStatus:
            hand_ins = self._hand_ins(team, left_behind)
            fresh = [
                self._fresh(each, claims.run + 1) for each in hand_ins if each.path.name not in claims.names
            ]
            history = History(
                team,
                claims.of_team(team, fresh),
                hand_ins,
                overrides.get(team, ()),
                unsent(team, hand_ins),
                results.students.get(team[0]) if results else None,
                bool(results and results.shows_solutions),
                papers.of_team(team),
            )
            return team_status(rules, history, now)

        found = {team: status(team) for team in set(wanted.values())}
        return {student: found[team] for student, team in wanted.items()}

    def hand_ins(self, team: Ids) -> list[HandIn]:
        """The team's on the site, oldest first, with those of members who have since moved to another."""
        return self._hand_ins(team, self._left_behind)

    def claims_by_team(self) -> dict[Ids, Sequence[Claim]]:
        """Whose each held file is, before any of a team's files are weighed against each other."""
        claims = self._claims
        return {team: claims.unweighed(team) for team in self.teams.values()}

    def feedback_page(self, status: TeamStatus, student: str) -> Path | None:
        """The page that this student may see now, if any. Call `record_feedback` before showing it."""
        if status.no_feedback and not status.sees_solutions:
            return None
        unsolved = paths.unsolved_feedback_file(self.root, self.sheet.name, student)
        # A run of `grade` may have put the solutions in without having written its results yet.
        if not status.sees_solutions and (status.history.has_solutions or unsolved.exists()):
            return unsolved
        return paths.feedback_file(self.root, self.sheet.name, student)

    def record(self, *events: Event) -> None:
        record_events(self.root, self.sheet.name, *events)

    def record_feedback(self, students: Iterable[str], by: str) -> None:
        """Record that feedback goes out to these students' teams, unless it has before."""
        told = {id for event in self.events.of_kind(FeedbackSent) for id in event.students}
        new = {self.teams[id] for id in students if id in self.teams and not told.issuperset(self.teams[id])}
        times = {team: after(dates.now(), self.hand_ins(team)) for team in sorted(new)}
        if times:
            self.record(*(FeedbackSent(time=time, by=by, students=team) for team, time in times.items()))

    def rules_with(self, holdings: Holdings) -> Rules:
        """The rules for files that are not stored yet, as in a dry run."""
        return self._rules(self.events, moodle_extensions(self.sheet.due, holdings, self.course.roster))

    def claims_of(self, holdings: Holdings, is_blank: Callable[[Submission], bool]) -> ClassClaims:
        students = [student for team in self.members for student in team]
        decisions, inspection = read_owners(self.root, self.sheet.name), Inspection(is_blank, outputs_digest)
        heirs = {name: team[0] for name, (_, team) in self._left_behind.items()}
        return ClassClaims(
            holdings, decisions, self.sheet, students, self.stamps, inspection, self.notebooks, heirs
        )

    def papers_of(self, claims: ClassClaims) -> ClassPapers:
        return ClassPapers(self.printed, claims.stacks, self.events, self.teams)

    def read_overrides(self) -> dict[Ids, list[Override]]:
        """By team. Those of someone who is not in the roster stand under their id alone."""
        found = defaultdict[Ids, list[Override]](list)
        for row in read_overrides(self.root, self.sheet.name, [s.id for s in self.course.roster]).values():
            found[self.teams.get(row.student, (row.student,))].append(row)
        return found

    def _cached(self, name: str, files: Iterable[Path], read: Callable[[], T]) -> T:
        return self._cache.get(name, versions(*files), read)

    def _rules(self, events: Events, granted: Mapping[str, datetime]) -> Rules:
        sheet = with_extensions(self.sheet, self.course.settings.timezone, self.members, events, granted)
        late_days = self.course.settings.late_days if takes_late_days(self.course, sheet) else 0
        spent, is_printed = self._earlier.days_spent(), bool(self.printed)
        return Rules(sheet, self.teams, events, is_printed=is_printed, late_days=late_days, days_spent=spent)

    def _read_events(self) -> Events:
        sent = sorted(read_sent(self.root, self.sheet.name).feedback.items(), key=lambda pair: pair[1])
        if not sent:
            return self._events.read()
        older = [FeedbackSent(time=time, by="", students=(student,)) for student, time in sent]
        return Events().plus([*older, *self._events.read().all])

    def _read_granted(self) -> dict[str, datetime]:
        return moodle_extensions(self.sheet.due, self.holdings, self.course.roster)

    def _hand_ins(self, team: Ids, left_behind: Mapping[str, tuple[str, Ids]]) -> list[HandIn]:
        kept = {name: student for name, (student, heirs) in left_behind.items() if heirs == team}
        found = read_hand_ins(self.root, self.sheet.name, {*team, *kept.values()})
        return [
            each
            for each in found
            if each.path.name in kept or (each.student in team and each.path.name not in left_behind)
        ]

    @property
    def _left_behind(self) -> dict[str, tuple[str, Ids]]:
        """By name, the hand-ins of those who changed teams: who made each, and the team that keeps it."""
        moves = self.events.of_kind(LeftTeam)
        named = {members[0].team: self.teams[members[0].id] for members in self.members} if moves else {}
        return {
            name: (move.students[0], team)
            for move in reversed(moves)
            if (team := named.get(move.team) or self.teams.get(move.mate))
            for name in move.hand_ins
        }

    @property
    def holdings(self) -> Holdings:
        def read() -> Holdings:
            return replace(submission_index.load(self._index.parent), zone=self.course.settings.timezone)

        return self._cached("holdings", [self._index], read)

    @property
    def _claims(self) -> ClassClaims:
        blank = self._grading.blank  # To find out takes the exercises, so `grade` does it.
        key = versions(self._index, paths.owners_file(self.root, self.sheet.name)), blank, self._left_behind
        return self._cache.get(
            "claims", key, lambda: self.claims_of(self.holdings, lambda f: f.hash in blank)
        )

    @property
    def overrides(self) -> dict[Ids, list[Override]]:
        return self._cached(
            "overrides", [paths.overrides_file(self.root, self.sheet.name)], self.read_overrides
        )

    @property
    def _grading(self) -> _Grading:
        file = paths.results_file(self.root, self.sheet.name)
        return self._given or self._cached(
            "results", [file], lambda: _Grading(read_results(self.root, self.sheet.name))
        )

    @property
    def _results_of_today(self) -> Results | None:
        """The results, unless the sheet, an exercise, a template or Blattwerk has changed since."""

        def read() -> str:
            return sources_digest(Course(self.root), self.sheet, self.issued)

        if (results := self.results) is None:
            return None
        return (
            results
            if results.sources == self._cache.get("sources", source_versions(self.root), read)
            else None
        )

    def _fresh(self, hand_in: HandIn, run: int) -> Submission:
        return self._cache.get(hand_in.path, run, partial(as_submission, hand_in, self.sheet.name, run))
