"""Each student's own deadline, from all the places where an extension can be given."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from zoneinfo import ZoneInfo

from msgspec.structs import replace

from blattwerk.errors import BlattwerkError
from blattwerk.files import paths
from blattwerk.generator.course.events import Events, Extension, InGroup
from blattwerk.generator.course.groups import group_key, members_of
from blattwerk.generator.course.roster import Student
from blattwerk.generator.course.settings import Sheet


def with_extensions(
    sheet: Sheet,
    zone: str,
    teams: Iterable[Sequence[Student]],
    events: Events,
    from_platform: Mapping[str, datetime] = {},
) -> Sheet:
    """The sheet with every extension in `extensions`, given to each member of a team.

    The latest one counts, and none ends before `due`: moving `due` past an extension harms nobody.
    """
    teams = list(teams)
    given = {
        id: event.until for event in events.of_kind(Extension) if not event.group for id in event.students
    }
    by_group = _by_group(sheet, [student for team in teams for student in team], events)
    latest: dict[str, datetime] = {}
    for student, until in (*sheet.extensions.items(), *from_platform.items(), *given.items(), *by_group):
        if until:
            known = latest.get(student) or sheet.due or until
            latest[student] = max(until, known).astimezone(ZoneInfo(zone))
    for team in teams if latest else ():
        if own := [latest[member.id] for member in team if member.id in latest]:
            latest |= {member.id: max(own) for member in team}
    return replace(sheet, extensions=latest)


def check_extra_minutes(sheet: Sheet, students: Iterable[str]) -> None:
    """Refuse extra time that reaches nobody, since its student would be cut off early."""
    if id := min(sheet.extra_minutes.keys() - set(students), default=""):
        place = paths.label(paths.sheet_file, sheet.name)
        raise BlattwerkError(f"{place} gives extra minutes to '{id}', who is not in the roster.")


def former_members(events: Events, group: str) -> set[str]:
    """Who was in the group at any time since the sheet was due."""
    own = (event for event in events.of_kind(InGroup) if group_key(event.group) == group_key(group))
    return {id for event in own for id in event.students}


def _by_group(sheet: Sheet, students: Sequence[Student], events: Events) -> Iterator[tuple[str, datetime]]:
    for group, until in sheet.group_extensions.items():
        members = {student.id for student in members_of(students, group)} | former_members(events, group)
        yield from ((id, until) for id in sorted(members))
    last = {group_key(event.group): event for event in events.of_kind(Extension) if event.group}
    for event in last.values():
        if event.until:
            yield from ((id, event.until) for id in event.students)
