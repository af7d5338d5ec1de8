"""Each student's own deadline, from all the places where an extension can be given."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from zoneinfo import ZoneInfo

from msgspec.structs import replace

from blattwerk.generator.course.events import Events, Extension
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
    given = {student: event.until for event in events.of_kind(Extension) for student in event.students}
    latest: dict[str, datetime] = {}
    for student, until in (*sheet.extensions.items(), *from_platform.items(), *given.items()):
        if until:
            known = latest.get(student) or sheet.due or until
            latest[student] = max(until, known).astimezone(ZoneInfo(zone))
    for team in teams if latest else ():
        if own := [latest[member.id] for member in team if member.id in latest]:
            latest |= {member.id: max(own) for member in team}
    return replace(sheet, extensions=latest)
