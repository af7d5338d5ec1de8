"""Objections to a mark: which there are, which wait for a reply, and until when a student can make one."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, time, timedelta
from math import isclose
from zoneinfo import ZoneInfo

from blattwerk.generator.course.events import Event, Marked, Objection, Reply
from blattwerk.generator.course.settings import CourseSettings
from blattwerk.grader.intake.file_owners import Ids
from blattwerk.grader.results import PartResult, Results, StudentResult
from blattwerk.grader.status.rules import Rules


@dataclass(frozen=True)
class Dispute:
    """An objection and what became of it. `part` is today's mark, or None while that is being made."""

    team: Ids  # whose mark it is about; the student who objected may have left since
    objection: Objection
    part: PartResult | None
    reply: Reply | None = None

    @property
    def student(self) -> str:
        return self.objection.by

    def is_about(self, points: float) -> bool:
        return is_same_mark(self.objection.points, points)

    @property
    def is_open(self) -> bool:
        """Whether it waits for a reply. It does not once the part has full points, as after a correction."""
        return self.reply is None and not (self.part and _is_full(self.part))


def disputes(team: Ids, events: Sequence[Event], result: StudentResult | None) -> list[Dispute]:
    """A team's objections with their replies, oldest first. A second reply replaces the first."""
    found: list[Dispute] = []
    latest: dict[str, int] = {}
    for event in events:
        if isinstance(event, Objection):
            latest[event.variable] = len(found)
            found.append(Dispute(team, event, result.parts.get(event.variable) if result else None))
        elif isinstance(event, Reply) and (place := latest.get(event.variable)) is not None:
            found[place] = replace(found[place], reply=event)
    # A part that has left the sheet has no mark to dispute.
    return [each for each in found if each.part or each.reply or result is None]


def objection_periods(
    settings: CourseSettings, rules: Rules, team: Ids, result: StudentResult
) -> dict[str, datetime]:
    """The last minute for an objection, for each part that has lost points and was not objected to.

    The period starts when the team can first see the mark, so a mark that changes starts a new one.
    """
    if not settings.objection_days:
        return {}
    events, zone = rules.events.about(team), ZoneInfo(settings.timezone)
    marked = {variable: e.time for e in events if isinstance(e, Marked) for variable in e.points}
    last = {each.objection.variable: each for each in disputes(team, events, result)}
    shown_from = rules.feedback_from(team)

    def end(variable: str) -> datetime:
        day = max(marked[variable], shown_from).astimezone(zone).date()
        return datetime.combine(day + timedelta(days=settings.objection_days), time(23, 59), zone)

    return {
        variable: end(variable)
        for variable, part in result.parts.items()
        if variable in marked and not _is_full(part) and not _is_disputed(last.get(variable), part)
    }


def changed_marks(rules: Rules, results: Results, now: datetime) -> Iterator[Marked]:
    """An event for each team with settled points that differ from those last recorded."""
    for team in dict.fromkeys(rules.teams.values()):
        if (result := results.students.get(team[0])) and result.status == "graded":
            events = (event for event in rules.events.about(team) if isinstance(event, Marked))
            known = {variable: points for event in events for variable, points in event.points.items()}
            if new := {v: part.points for v, part in result.parts.items() if known.get(v) != part.points}:
                yield Marked(time=now, by="grade", students=team, points=new)


def is_same_mark(a: float, b: float) -> bool:
    """Whether two points are equal to the hundredth, as pages show them."""
    return isclose(a, b, abs_tol=0.00501)


def _is_full(part: PartResult) -> bool:
    return part.points >= part.max_points and not part.needs_a_person


def _is_disputed(last: Dispute | None, part: PartResult) -> bool:
    """Whether this mark was already objected to. After a reply, only a changed mark can be disputed again."""
    return last is not None and (last.reply is None or is_same_mark(last.reply.points, part.points))
