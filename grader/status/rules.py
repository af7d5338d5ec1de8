"""A sheet's rules: until when each team can earn points, and when nobody can."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property

from blattwerk.generator.course.events import Event, Events, FeedbackSent, GaveUp, ShowExams, ShowSolutions
from blattwerk.generator.course.settings import Sheet
from blattwerk.grader.intake.claims import Ids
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


@dataclass(frozen=True, eq=False)
class Rules:
    """All that holds for a whole class on one sheet."""

    sheet: Sheet  # with every extension
    teams: Mapping[str, Ids]  # by student; on most sheets everyone is a team of one
    events: Events
    early: bool = False  # staff's `--early`: feedback and solutions wait for no deadline
    is_printed: bool = False  # with codes, so work may come as scans

    def deadline(self, team: Ids) -> Deadline:
        """The one place that says when a team is due and what lateness costs it."""
        is_extended = not self.sheet.extensions.keys().isdisjoint(team)
        return Deadline(self.sheet, self.sheet.deadline(*team), is_extended)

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
    def hides_exam(self) -> bool:
        """Whether this is an exam on paper, which students see only while staff let them."""
        is_shown = self.early or any(event.is_open for event in self.events.of_kind(ShowExams)[-1:])
        return self.sheet.exam and self.is_printed and not is_shown

    @property
    def wants_solutions(self) -> bool:
        """Whether staff have asked for worked solutions in the browser."""
        return any(event.wanted for event in self.events.of_kind(ShowSolutions)[-1:])

    def _ended(self, team: Ids) -> Event | None:
        return next((e for e in self.events.about(team) if isinstance(e, GaveUp | FeedbackSent)), None)

    def _closes(self, deadline: Deadline, ended: Event | None) -> datetime | None:
        """A team can hand in until its deadline, and then while late work earns points, unless it gave up.

        Only the site takes work without end. Elsewhere, free lateness or no `due` holds nothing back.
        """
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
