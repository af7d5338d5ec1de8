from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from blattwerk.generator.course.events import Events, Extension, GaveUp
from blattwerk.generator.course.roster import Student
from blattwerk.generator.course.settings import Late, Sheet
from blattwerk.generator.issue.extensions import with_extensions
from blattwerk.grader.status import Rules

ZONE = "Europe/Berlin"
DUE = datetime(2026, 10, 23, 23, 59, tzinfo=ZoneInfo(ZONE))  # Summer time ends two nights later.
DAY = timedelta(days=1)
TEAMS = [("s1",), ("s2",), ("s3", "s4")]
MINUTES = st.integers(-30, 30)


def rules(*events, **settings):
    sheet, events = Sheet(name="b", title="B", entries=(), **{"due": DUE, **settings}), Events().plus(events)
    members = [[Student(id, id) for id in team] for team in TEAMS]
    return Rules(with_extensions(sheet, ZONE, members, events), {id: t for t in TEAMS for id in t}, events)


def open_teams(rules, now):
    return [team[0] for team in TEAMS if rules.window(team, now).is_open]


def gave_up(*students):
    return GaveUp(time=DUE + DAY, by=students[0], students=students)


def extension(student, days):
    return Extension(time=DUE, by="Ada", students=(student,), until=days and DUE + days * DAY)


@given(MINUTES, st.dictionaries(st.sampled_from(["s1", "s2", "s3", "s4"]), MINUTES), st.integers(0, 10))
def test_a_team_has_its_latest_deadline_and_solutions_wait_for_everyone(now, extensions, grace):
    given = {id: DUE + timedelta(minutes=each) for id, each in extensions.items()}
    sheet, time = rules(extensions=given, late=Late(grace_minutes=grace)), DUE + timedelta(minutes=now)
    expected = [team[0] for team in TEAMS if max(0, *(extensions.get(id, 0) for id in team)) + grace >= now]
    assert open_teams(sheet, time) == expected
    assert bool(sheet.solutions_wait(time)) == bool(expected)


@given(st.sampled_from([0.1, 0.25, 0.3, 0.5, 1]), st.integers(0, 11), st.integers(-62, 62), st.integers(0, 2))
def test_a_window_is_open_exactly_while_work_earns_something(per_day, days, minutes, grace):
    now = (DUE + days * DAY).astimezone(UTC) + timedelta(minutes=minutes, seconds=30)
    sheet = rules(late=Late(per_day=per_day, grace_minutes=grace))
    window = sheet.window(("s1",), now)
    assert window.is_open == (window.late.kept > 0) == bool(sheet.solutions_wait(now))


@pytest.mark.parametrize("settings", [{"late": Late(per_day=0.25)}, {"due": None, "opens": DUE}])
def test_solutions_wait_until_the_last_team_has_given_up(settings):
    some = rules(gave_up("s1"), gave_up("s4"), **settings)
    assert open_teams(some, DUE + DAY) == ["s2"]
    assert some.solutions_wait(DUE + DAY)
    assert not rules(gave_up("s1"), gave_up("s2"), gave_up("s3"), **settings).solutions_wait(DUE + DAY)


@pytest.mark.parametrize("settings", [{"due": None}, {"late": Late(per_day=0)}])
def test_only_the_site_takes_work_without_end(settings):
    assert not rules(**settings).solutions_wait(DUE + DAY)
    assert rules(opens=DUE - DAY, **settings).solutions_wait(DUE + 999 * DAY)


def test_an_extension_covers_the_team_can_be_taken_back_and_never_shortens_another():
    now = DUE + 2 * DAY
    assert open_teams(rules(extension("s4", 3)), now) == ["s3"]
    assert open_teams(rules(extension("s4", 3), extension("s4", None)), now) == []
    assert open_teams(rules(extension("s1", 1), extensions={"s1": DUE + 3 * DAY}), now) == ["s1"]
    assert open_teams(rules(gave_up("s1"), extension("s1", 3)), now) == ["s1"]
