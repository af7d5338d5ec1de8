"""What a run of `grade` adds to a sheet's events, since it could not be worked out later."""

from collections.abc import Iterator
from datetime import datetime
from functools import partial

from blattwerk.generator.course.events import Event, InGroup
from blattwerk.generator.course.groups import members_of
from blattwerk.generator.issue.extensions import former_members
from blattwerk.grader.results import Results
from blattwerk.grader.status import SheetRecords
from blattwerk.grader.status.late_days import released_days
from blattwerk.grader.status.objections import changed_marks


def remember(records: SheetRecords, results: Results, now: datetime) -> None:
    events: list[Event] = [*_new_members(records, now)]
    events += released_days(records.events, results, partial(records.status, now=now))
    if records.course.settings.objection_days and (records.sheet.opens or records.sheet.exam):
        events += changed_marks(records.rules, results, now)
    if events:
        records.record(*events)


def _new_members(records: SheetRecords, now: datetime) -> Iterator[InGroup]:
    """Once a sheet is due, a change of groups must not make anybody's work late after the fact."""
    sheet = records.sheet
    for group in sheet.group_extensions if sheet.due and sheet.due < now else ():
        known = former_members(records.events, group)
        if new := tuple(s.id for s in members_of(records.course.roster, group) if s.id not in known):
            yield InGroup(time=now, by="grade", students=new, group=group)
