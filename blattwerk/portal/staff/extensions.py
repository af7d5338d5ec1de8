"""Extensions for students and groups, and excusing a student from a sheet."""

from dataclasses import dataclass
from datetime import datetime

from flask import Blueprint, g, request
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import BadRequest

from blattwerk.files.dates import parse_time
from blattwerk.generator.course.events import Excused, Extension, FeedbackSent, MoreTime
from blattwerk.generator.course.groups import group_key, group_names, members_of
from blattwerk.generator.course.settings import MOST_MINUTES
from blattwerk.grader.intake.arrival_times import LONGEST_SHEET
from blattwerk.grader.review.answer_decisions import read_comment
from blattwerk.grader.review.refusals import Refused
from blattwerk.portal.site import enrolment, page_context
from blattwerk.portal.staff.frame import (
    SaveError,
    form_page,
    link,
    named,
    one_student,
    paged,
    render,
    saved,
    say,
    selection,
    sheet,
    status_of,
    user,
)

pages = Blueprint("extensions", __name__, url_prefix="/sheets/<sheet>/extensions")


class Unconfirmed(Refused):
    """The extension would let students earn points who may have seen feedback or solutions."""


@dataclass(frozen=True)
class Extended:
    """One line of the list. Without an `event`, the sheet's file or a platform gave the extension."""

    student: str
    group: str
    until: datetime
    event: Extension | None


@pages.route("", methods=["GET", "POST"])
def extensions() -> ResponseReturnValue:
    student = request.form.get("back", "")
    is_known = student in sheet().issued.students
    back = link("students.student", id=student) if is_known else link("extensions.extensions")
    return form_page(_show, lambda: saved(_save(), back))


def _save() -> str:
    action, group = request.form.get("action"), request.form.get("tutorial", "")
    if group and action in ("extend", "take_back"):
        students, who = tuple(each.id for each in members_of(enrolment().course.roster, group)), group
    else:
        student = one_student(request.form.get("student", ""))
        students, who, group = (student,), named(student), ""
    reason, record = read_comment(request.form.get("reason", "")), sheet().records.record
    match action:
        case "extend":
            until = _until(students)
            record(
                Extension(time=g.now, by=user(), students=students, until=until, reason=reason, group=group)
            )
            return _extended(who, students, until)
        case "take_back":
            record(Extension(time=g.now, by=user(), students=students, until=None, group=group))
            return say("extension_taken_back", who=who)
        case "more_time":
            minutes = _minutes(students)
            record(MoreTime(time=g.now, by=user(), students=students, minutes=minutes, reason=reason))
            return f"{say('now_more_time', who=who, minutes=minutes)} {_end_of_test(students)}".strip()
        case "excuse" | "unexcuse":
            is_excused = action == "excuse"
            record(Excused(time=g.now, by=user(), students=students, is_excused=is_excused, reason=reason))
            return say("now_excused" if is_excused else "no_longer_excused", who=who)
    raise BadRequest


def _until(students: tuple[str, ...]) -> datetime:
    """Read the typed deadline. A date alone means the day's end. A past one forgives late work."""
    due, typed = sheet().settings.due, request.form.get("until", "")
    if due is None:
        raise Refused("no_due_to_extend")
    if not students:
        raise Refused("empty_group")
    until = parse_time(typed, enrolment().course.settings.timezone, end_of_day=True)
    if not due < until < due + LONGEST_SHEET:
        raise Refused(
            "until_too_early" if until <= due else "until_too_late", time=_when(until), due=_when(due)
        )
    if until > g.now and "confirmed" not in request.form and (cause := _already_seen(students)):
        raise Unconfirmed(cause)
    return until


def _minutes(students: tuple[str, ...]) -> int:
    typed = request.form.get("minutes", "").strip()
    if not (typed.isdecimal() and len(typed) < 7 and int(typed) <= MOST_MINUTES):
        raise Refused("minutes_unreadable")
    if int(typed) and "confirmed" not in request.form and (cause := _already_seen(students)):
        raise Unconfirmed(cause)
    return int(typed)


def _already_seen(students: tuple[str, ...]) -> str:
    records = sheet().records
    results, sent = records.results, records.events.of_kind(FeedbackSent)
    if results and results.shows_solutions and sent:
        return "solutions_are_out"
    has_seen = (records.window(id, g.now).ended for id in students if id in records.teams)
    return "feedback_is_out" if any(has_seen) else ""


def _extended(who: str, students: tuple[str, ...], until: datetime) -> str:
    """The notice after saving an extension. It says so if the student has a later one, which counts."""
    deadline = sheet().records.rules.sheet.deadline(*students)
    later = say("later_one_counts", time=_when(deadline)) if deadline and deadline > until else ""
    sentences = say("now_extended", who=who, time=_when(until)), later, _end_of_test(students)
    return " ".join(filter(None, sentences))


def _end_of_test(students: tuple[str, ...]) -> str:
    """When the time ends for those who have started a timed test, which may be sooner than staff think."""
    rules = sheet().records.rules
    started = (id for id in students if id in rules.teams and rules.started(rules.teams[id]))
    ends = ((id, rules.deadline(rules.teams[id]).due) for id in started)
    return " ".join(say("test_ends_for", who=named(id), time=_when(end)) for id, end in ends if end)


def _when(time: datetime) -> str:
    return str(page_context()["when"](time))


def _show(error: SaveError | None = None) -> ResponseReturnValue:
    records = sheet().records
    excuses = {id: event for event in records.events.of_kind(Excused) for id in event.students}
    excused = (id for id in enrolment().students if id in records.rules.excused and selection().has([id]))
    return render(
        "extensions",
        status_of(error),
        page=paged(_list()),
        extra_minutes={id: n for id, n in records.rules.extra_minutes.items() if n and selection().has([id])},
        excused={id: excuses.get(id) for id in excused},
        groups=group_names(enrolment().course.roster),
        needs_confirming=isinstance(error, Unconfirmed),
        error=error,
        typed=request.form,
    )


def _list() -> list[Extended]:
    """The groups first. A student is listed unless their deadline is simply that of their group."""
    records = sheet().records
    events = records.events.of_kind(Extension)
    by_group = {group_key(event.group): event for event in events if event.group}
    own = {id: event for event in events if not event.group for id in event.students}
    groups = [Extended("", event.group, event.until, event) for event in by_group.values() if event.until]
    groups += [Extended("", group, until, None) for group, until in sheet().settings.group_extensions.items()]
    roster, found, listed = enrolment().course.roster, [], set()
    for each in groups:
        members = each.event.students if each.event else [s.id for s in members_of(roster, each.group)]
        listed |= {(id, each.until) for id in members}
        found += [each] if selection().has(members) else []
    for id, until in records.rules.sheet.extensions.items():
        event = own.get(id)
        if not selection().has([id]):
            continue
        if event and event.until:
            found.append(Extended(id, "", event.until, event))
            listed.add((id, event.until))
        if (id, until) not in listed:
            found.append(Extended(id, "", until, None))
    return found
