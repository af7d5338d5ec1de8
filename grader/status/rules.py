"""A sheet's rules: until when each team can earn points, and when nobody can."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from functools import cached_property

from blattwerk.generator.course.events import (
    Event,
    Events,
    Excused,
    FeedbackSent,
    GaveUp,
    MoreTime,
    ShowExams,
    ShowSolutions,
    Started,
)
from blattwerk.generator.course.settings import Sheet
from blattwerk.grader.intake.file_owners import Ids
from blattwerk.grader.status.deadlines import Deadline, Lateness

_LONG_AGO = datetime.min.replace(tzinfo=UTC)
_MAX_NAMED = 10


@dataclass(frozen=True)
class Window:
    """Whether a team can still earn points, and at what cost."""

    deadline: Deadline
    is_open: bool  # work handed in now could earn points, so the site takes it
    late: Lateness  # what handing in now would cost
    closes: datetime | None  # the first moment at which it is closed; None if no date is set for that
    ended: Event | None  # the team's first `GaveUp` or `FeedbackSent`; later work waits for a person

    @property
    def due(self) -> datetime | None:
        return self.deadline.due

    @property
    def is_before_deadline(self) -> bool:
        return self.due is not None and not self.late.days

    @property
    def takes_checks(self) -> bool:
        return self.is_open and not self.late.days


@dataclass(frozen=True, eq=False)
class Rules:
    """All that holds for a whole class on one sheet."""

    sheet: Sheet  # with every extension
    teams: Mapping[str, Ids]  # by student; on most sheets everyone is a team of one
    events: Events
    early: bool = False  # staff's `--early`: feedback and solutions wait for no deadline
    is_printed: bool = False  # with codes, so work may come as scans
    late_days: int = 0  # each student's budget for the term, if this sheet spends from it
    days_spent: Mapping[str, int] = field(default_factory=dict)  # by student; see late_days.py

    def deadline(self, team: Ids) -> Deadline:
        """The one place that says when a team is due and what lateness costs it."""
        is_extended = not self.sheet.extensions.keys().isdisjoint(team)
        deadline = Deadline(self.sheet, self.sheet.deadline(*team), is_extended, self._free_days(team))
        return self._with_clock(deadline, team) if self.sheet.duration else deadline

    def _with_clock(self, deadline: Deadline, team: Ids) -> Deadline:
        """A test ends after its duration, or at the deadline if that is sooner. Extra time moves both."""
        if deadline.due and (extra := self._extra(team)):
            due = (deadline.due.astimezone(UTC) + timedelta(minutes=extra)).astimezone(deadline.due.tzinfo)
            deadline = replace(deadline, due=due, is_extended=True)
        if (started := self.started(team)) is None:
            return deadline
        stops, end = started.astimezone(UTC) + timedelta(minutes=self.minutes(team)), deadline.end()
        return deadline if end and end <= stops else replace(deadline, due=stops, is_exact=True)

    def started(self, team: Ids) -> datetime | None:
        """When the team's clock of a timed test began to run. Teams that were merged keep the later one."""
        return max((e.time for e in self.events.about(team) if isinstance(e, Started)), default=None)

    def minutes(self, team: Ids) -> int:
        """How long the team has for a timed test."""
        return (self.sheet.duration or 0) + self._extra(team)

    def _extra(self, team: Ids) -> int:
        return max((self.extra_minutes.get(id, 0) for id in team), default=0)

    @cached_property
    def extra_minutes(self) -> dict[str, int]:
        """By student, from the sheet's file and from staff."""
        given = {id: event.minutes for event in self.events.of_kind(MoreTime) for id in event.students}
        return self.sheet.extra_minutes | given

    def is_test_running(self, now: datetime) -> bool:
        """Whether this is a timed test that somebody can still start or work on."""
        return bool(self.sheet.duration) and (self.closes is None or now < self.closes)

    def is_sealed(self, team: Ids, now: datetime) -> bool:
        """Whether the team may see nothing of the sheet, since it has not started the test.

        A missed test stays sealed, since an extension may yet open it. Feedback or solutions lift that.
        """
        if not self.sheet.duration or self.is_paper_exam or self.started(team):
            return False
        window = self.window(team, now)
        return window.is_open or not window.ended

    def _free_days(self, team: Ids) -> int:
        """A team shares its mark, so it can spend only days that every member has, but for the excused."""
        spent = (self.days_spent.get(id, 0) for id in team if id not in self.excused)
        return self.late_days and max(0, self.late_days - max(spent, default=self.late_days))

    def phase(self, now: datetime) -> object:
        """A value that changes whenever somebody's deadline passes, or another day after it."""
        windows = (self.window(team, now) for team in self._one_team_per_deadline)
        return [(window.is_open, window.is_open and window.late.days) for window in windows]

    @cached_property
    def _one_team_per_deadline(self) -> list[Ids]:
        return list({(self.deadline(team).due, closes): team for team, closes in self._closing}.values())

    def window(self, team: Ids, now: datetime) -> Window:
        deadline, ended = self.deadline(team), self._ended(team)
        closes = self._closes(deadline, ended)
        return Window(deadline, closes is None or now < closes, deadline.cost(now), closes, ended)

    def solutions_wait(self, now: datetime) -> str:
        """Say who can still earn points, so that nobody may see solutions. Empty once nobody can."""
        if self.early:
            return ""
        if self.hides_exam:
            return "the exam is not open for inspection"
        plain = Deadline(self.sheet, self.sheet.due)
        if plain.due and not plain.cost(now).days:
            return f"the sheet is not due until {plain.due:%Y-%m-%d %H:%M}"
        if (last := self.closes) and last <= now:
            return ""
        if self.sheet.duration:
            return "somebody can still start the test or work on it"
        waiting = sorted(id for team, closes in self._closing if not closes or now < closes for id in team)
        if self.sheet.extensions.keys() >= set(waiting):
            more = " …" if len(waiting) > _MAX_NAMED else ""
            return f"an extension is still open for {', '.join(waiting[:_MAX_NAMED])}{more}"
        if plain.due is None:
            return "the sheet is on the site and has no `due`"
        until = f" until {last.astimezone(plain.due.tzinfo):%Y-%m-%d %H:%M}" if last else ""
        return f"late work still earns points{until}"

    @property
    def closes(self) -> datetime | None:
        """The first moment at which nobody can earn points any more. None if no date is set for that."""
        return self._closing[0][1] if self._closing else _LONG_AGO

    @property
    def is_paper_exam(self) -> bool:
        """Such an exam takes no work on the site, whatever its dates."""
        return self.sheet.exam and self.is_printed

    @property
    def hides_exam(self) -> bool:
        """Whether this is an exam on paper, which students see only while staff let them."""
        is_shown = self.early or any(event.is_open for event in self.events.of_kind(ShowExams)[-1:])
        return self.is_paper_exam and not is_shown

    @property
    def wants_solutions(self) -> bool:
        """Whether staff have asked for worked solutions in the browser."""
        return any(event.wanted for event in self.events.of_kind(ShowSolutions)[-1:])

    @cached_property
    def excused(self) -> frozenset[str]:
        """The students whose term leaves this sheet out, whether or not they hand it in."""
        decided = {id: event.is_excused for event in self.events.of_kind(Excused) for id in event.students}
        return frozenset(id for id in (*self.sheet.excused, *decided) if decided.get(id, True))

    def feedback_from(self, team: Ids) -> datetime:
        """When the team's feedback was no longer held back for a deadline, or for an exam's inspection."""
        gave_up = (event.time for event in self.events.about(team) if isinstance(event, GaveUp))
        closes = min(filter(None, (self._closes(self.deadline(team), None), *gave_up)), default=_LONG_AGO)
        closes = (self.sheet.duration and self.closes) or closes
        return max([closes, *(event.time for event in self.events.of_kind(ShowExams) if event.is_open)])

    def _ended(self, team: Ids) -> Event | None:
        return next((e for e in self.events.about(team) if isinstance(e, GaveUp | FeedbackSent)), None)

    def _closes(self, deadline: Deadline, ended: Event | None) -> datetime | None:
        """A team can hand in until its deadline, and then while late work earns points, unless it gave up.

        Only the site takes work without end. Elsewhere, free lateness or no `due` holds nothing back.
        """
        if self.is_paper_exam:
            return _LONG_AGO
        is_late_taken = deadline.due is None or self.sheet.late is not None
        if is_late_taken and not ended:
            if deadline.due and deadline.days_with_points is not None:
                return deadline.end(deadline.days_with_points)
            if self.sheet.opens:
                return None
        return deadline.end() or _LONG_AGO

    @cached_property
    def _closing(self) -> list[tuple[Ids, datetime | None]]:
        """When each team's window closes, the last first. An extension whose student is unknown counts."""
        teams = {*self.teams.values(), *((id,) for id in self.sheet.extensions if id not in self.teams)}
        found = [(team, self._closes(self.deadline(team), self._ended(team))) for team in teams]
        return sorted(found, key=lambda pair: (pair[1] is None, pair[1] or _LONG_AGO), reverse=True)
