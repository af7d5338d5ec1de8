from fractions import Fraction
from pathlib import Path

import pytest

from blattwerk.files.dates import parse_time, stored_time
from blattwerk.generator.course.events import Events
from blattwerk.generator.course.settings import Late, Sheet
from blattwerk.grader.intake import Submission
from blattwerk.grader.platforms.accounts import Uploader
from blattwerk.grader.status import Lateness, Rules

ZONE = "Europe/Berlin"
# Summer time ends in the night after.
DUE = parse_time("2026-10-24 23:59", ZONE)
EXTENDED = {"s2": parse_time("2026-10-30 23:59", ZONE)}


def late(time=None, students=("s1",), uploader=None, **settings):
    sheet = Sheet(name="b", title="B", entries=(), **{"due": DUE, **settings})
    when = time and stored_time(time, ZONE)
    file = Submission("a.ipynb", "", Path(), uploader=uploader, time=when)
    return Rules(sheet, {}, Events()).deadline(students).cost_of(file)


@pytest.mark.parametrize(
    ("time", "grace", "days", "kept"),
    [
        ("2026-10-24 23:59:59", 0, 0, "1"),
        ("2026-10-25 00:00", 0, 1, "7/10"),
        ("2026-10-25 00:14", 15, 0, "1"),
        ("2026-10-25 00:15", 15, 1, "7/10"),
        ("2026-10-25 23:59", 0, 1, "7/10"),
        ("2026-10-26 00:00", 0, 2, "2/5"),
        ("2026-10-28 12:00", 0, 4, "0"),
    ],
)
def test_each_started_day_costs_its_share(time, grace, days, kept):
    assert late(time, late=Late(per_day=0.3, grace_minutes=grace)) == Lateness(days, Fraction(kept))


def test_without_a_policy_lateness_is_reported_and_free():
    assert late("2026-10-26 12:00") == Lateness(2)
    assert late("2026-10-26 12:00", due=None, late=Late()) == Lateness()


def test_one_members_extension_covers_the_team():
    assert late("2026-10-26 12:00", ("s1", "s2"), late=Late(), extensions=EXTENDED) == Lateness()
    assert late("2026-10-26 12:00", ("s1",), late=Late(), extensions=EXTENDED).kept == 0


def test_canvas_flag_without_a_time_is_left_to_a_person_or_an_extension():
    flagged = Uploader("canvas", late=True)
    assert "A person or an extension decides" in late(uploader=flagged, late=Late()).undecided
    assert late(students=["s2"], uploader=flagged, late=Late(), extensions=EXTENDED) == Lateness()
    assert late(uploader=flagged) == late(late=Late()) == Lateness()


@pytest.mark.parametrize(("time", "running"), [("2026-10-31 00:09:59", True), ("2026-10-31 00:10", False)])
def test_an_extension_runs_to_the_end_of_its_grace(time, running):
    sheet = Sheet(name="b", title="B", entries=(), due=DUE, extensions=EXTENDED, late=Late(grace_minutes=10))
    assert Rules(sheet, {}, Events()).window(("s2",), stored_time(time, ZONE)).is_open == running
