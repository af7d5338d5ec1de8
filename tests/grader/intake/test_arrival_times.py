"""Moodle downloads and worksheets in every order. The sheet is due on the 15th, and a day costs a quarter."""

import json
from datetime import timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from blattwerk.files.dates import parse_time
from blattwerk.generator.course.events import FeedbackSent, record_events
from blattwerk.generator.course.settings import Late
from blattwerk.grader.intake.owners_table import add_decision
from blattwerk.recorder.session import MIME

ERIKA = "Erika Müller_101_assignsubmission_file/a.ipynb"
MAX = "Max Groß_102_assignsubmission_file/a.ipynb"


@pytest.fixture
def week(desk):
    """Each step is Erika's answer in the download and the day in the worksheet. Either may be None."""
    desk.settings = {"due": parse_time("2027-01-15 23:59", "Europe/Berlin"), "late": Late(per_day=0.25)}

    def week(*steps, name="d.zip", others=None):
        for answer, day in steps:
            files = {ERIKA: desk.notebook("s001", answer), **(others or {})}
            paths = [desk.put(name, files)] if answer else []
            worksheet = day and desk.worksheet((101, "Erika Müller", "", f"{day}. Januar 2027, 10:00"))
            desk.result = desk.grade(*paths, worksheet=worksheet)
        before = desk.snapshot()
        assert desk.grade(*paths, worksheet=worksheet) == desk.grade() == desk.result
        assert desk.snapshot() == before
        if desk.result.held:
            return "held"
        late = desk.lateness("s001", chosen := desk.result.chosen["s001"])
        assert "owners.csv" in late.undecided or not late.undecided
        return desk.answer(chosen), "review" if late.undecided else late.days

    return week


@pytest.mark.slow
@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        ([("1", 13), ("1", 14)], ("1", 0)),
        ([("1", 12), ("2", 13), ("1", 14)], ("1", 0)),
        ([("1", 12), ("2", 13), ("1", 14), ("2", 15)], ("2", 0)),
        ([("1", None), ("2", None), ("1", 14)], ("1", 0)),
        ([("1", 12), ("2", 13), ("1", 12)], ("2", 0)),
        ([("1", 12), ("2", 13), ("1", 13)], ("2", 0)),
        ([("1", None), ("2", 17), ("1", 14)], ("2", 2)),
        ([("1", None), ("2", 17), (None, 14)], ("2", 2)),
        ([("1", 14), (None, 17)], ("1", 0)),
        ([("2", 14), ("1", None)], ("2", 0)),
        ([("1", 14), ("1", 17), ("2", 17)], ("2", 2)),
        ([("1", 14), ("2", 14), ("2", 17)], ("2", 2)),
        ([("1", None), (None, 17), ("2", 17)], ("2", 2)),
        ([("1", None), (None, 14), ("2", 14)], ("2", 0)),
        ([("1", None), (None, 14), ("2", None)], ("1", 0)),
        ([("1", None), (None, 14), ("1", 14), ("2", 14)], "held"),
        ([("1", 14), ("2", 14)], "held"),
    ],
)
def test_a_download_with_a_fresh_worksheet_is_current_and_an_old_one_undoes_nothing(week, steps, expected):
    assert week(*steps) == expected


@pytest.mark.parametrize("steps", [[("1", 17), ("1", 14)], [("1", 14), ("1", 17)]])
@pytest.mark.parametrize(("day", "days"), [(14, 0), (17, 2)])
def test_two_times_for_one_download_that_change_the_mark_go_to_a_person(desk, week, steps, day, days):
    assert week(*steps) == ("1", "review")
    add_decision(desk.root, "blatt1", desk.result.files[0], "", f"2027-01-{day} 10:00")
    assert (week(steps[-1]), desk.result.resaved) == (("1", days), ())


@pytest.mark.parametrize("name", ["d.zip", "d (1).zip"])
def test_the_same_work_saved_again_after_the_deadline_costs_nothing_and_is_named(desk, week, name):
    week(("1", 14))
    assert week(("1", 17), name=name, others={MAX: desk.notebook("s002")}) == ("1", 0)
    assert desk.result.resaved == ("s001",)


def test_of_several_downloads_in_a_folder_a_fresh_worksheet_dates_the_last(desk, week):
    week(("1", 12), name="in/1.zip")
    desk.take(desk.downloads / "in", worksheet=desk.worksheet((101, "", "", "12. Januar 2027, 10:00")))
    desk.put("in/2.zip", {ERIKA: desk.notebook("s001", "2")})
    for day in (13, 14):
        worksheet = desk.worksheet((101, "", "", f"{day}. Januar 2027, 10:00"))
        assert desk.answers(desk.grade(desk.downloads / "in", worksheet=worksheet)) == {"s001": "2"}


HISTORY = st.lists(
    st.tuples(st.sampled_from([0, 1]), st.sampled_from(["1", "2", "3", "pdf", None])), min_size=2, max_size=5
)


def downloads(desk, history):
    """What Moodle would give after each event, one a day: an upload, or with None a removal."""
    state, found = {}, []
    for day, (who, answer) in enumerate(history, 13):
        state[who] = (answer, day)
        files, rows = {}, ["Identifier,Full name,Status,Last modified (submission),Last modified (grade)"]
        for at, (path, name) in enumerate([(ERIKA, "Erika Müller"), (MAX, "Max Groß")]):
            answer, when = state.get(at, (None, 0))
            status = f"Submitted for grading - {'3 mins late' * (when > 15)},2027-01-{when} 10:00"
            rows.append(f"10{at + 1},{name},{status if answer else 'No submission,-'},2027-01-{day} 11:00")
            if answer:
                files[path] = b"%PDF" if answer == "pdf" else desk.notebook(f"s00{at + 1}", answer)
        if files:
            found.append((files, "\n".join(rows).encode()))
    return found


@pytest.mark.slow
@settings(max_examples=50)
@given(HISTORY, st.randoms(use_true_random=False), st.booleans())
def test_the_order_of_dated_downloads_changes_nothing_and_an_undated_one_displaces_none(
    desk, history, rng, same
):
    desk.settings = {"due": parse_time("2027-01-15 23:59", "Europe/Berlin"), "late": Late(per_day=0.25)}
    given = list(enumerate(downloads(desk, history)))

    def outcome(result):
        late = {id: desk.lateness(id, file) for id, file in result.chosen.items()}
        return (
            desk.answers(result),
            {id: (each.days, bool(each.undecided)) for id, each in late.items()},
            set(result.held),
        )

    def grade(order):
        desk.root = desk.root.with_name(f"c{len(list(desk.root.parent.iterdir()))}")
        desk.root.mkdir()
        for at, (files, rows) in order:
            desk.take(desk.put(f"{0 if same else at}.zip", files), worksheet=desk.put("ws.csv", rows))
        return outcome(desk.grade())

    in_order = grade(given)
    assert grade(rng.sample(given, len(given))) == in_order
    if given and "s001" in in_order[0]:
        assert outcome(desk.grade(desk.put("x.zip", {ERIKA: desk.notebook("s001", "9")}))) == in_order
        last = [answer for who, answer in history if who == 0][-1]
        assert in_order[0]["s001"] == last or last in ("pdf", None)


@pytest.mark.parametrize(("minutes", "is_open"), [(0, False), (1, True)])
def test_an_undated_file_is_on_time_only_if_it_was_taken_in_by_the_deadline(
    desk, week, monkeypatch, minutes, is_open
):
    monkeypatch.setattr("blattwerk.files.dates.now", lambda: desk.sheet.due + timedelta(minutes=minutes))
    assert week(("1", None)) == ("1", "review" if is_open else 0)
    monkeypatch.setattr("blattwerk.files.dates.now", lambda: desk.sheet.due + timedelta(days=9))
    assert week(("1", None), name="again.zip") == ("1", "review" if is_open else 0)


def test_one_time_dates_a_whole_download_but_not_what_the_platform_dates_or_calls_late(desk, week):
    week(("1", 17))
    files = {
        ERIKA: desk.notebook("s001", "1"),
        "s002.ipynb": desk.notebook("s002"),
        "diazana_LATE_333_444_a.ipynb": desk.notebook("s003"),
    }
    for day, days in ((16, 1), (15, 0)):
        result = desk.grade(desk.put("d.zip", files), time=desk.sheet.due.replace(day=day))
        late = {id: desk.lateness(id, file) for id, file in result.chosen.items()}
        assert [each.days for each in late.values()] == [2, days, days]
        assert [id for id in late if late[id].undecided] == ["s003"] * (day == 15)


def test_a_worksheet_alone_does_not_date_a_file_that_was_held_before_its_time(desk, week, monkeypatch):
    monkeypatch.setattr("blattwerk.files.dates.now", lambda: desk.sheet.due.replace(day=14))
    week(("1", None))
    monkeypatch.setattr("blattwerk.files.dates.now", lambda: desk.sheet.due.replace(day=20))
    assert week((None, 17)) == ("1", 0)


@pytest.mark.parametrize(("answer", "expected"), [("2", "held"), ("1", ("1", 0))])
def test_other_work_that_comes_after_the_feedback_waits_for_a_person(desk, week, answer, expected):
    week(("1", 12))
    record_events(
        desk.root,
        "blatt1",
        FeedbackSent(time=desk.holdings.submissions[0].taken, by="export", students=("s001",)),
    )
    assert week((answer, 13)) == expected


def test_going_back_to_an_earlier_version_after_the_feedback_waits_for_a_person_too(desk, week):
    week(("1", 12), ("2", 13))
    record_events(
        desk.root,
        "blatt1",
        FeedbackSent(time=desk.holdings.submissions[-1].taken, by="export", students=("s001",)),
    )
    assert week(("1", 12), name="old.zip") == ("2", 0)
    assert week(("1", 14)) == "held"


def run(desk, value, count=1, **metadata):
    """A notebook with the same cells as ever, whose run saved this value."""
    notebook = json.loads(desk.notebook("s001", "1"))
    record = json.dumps({"code": "abc", "answers": {"q1_mean": {"value": value, "needs": {"abc": count}}}})
    output = {"output_type": "display_data", "data": {MIME: {"record": record}}, "metadata": {}}
    notebook["cells"][-1] |= {"outputs": [output] if value else [], "execution_count": count}
    notebook["metadata"] |= metadata
    return json.dumps(notebook).encode()


@pytest.mark.parametrize(("first", "second"), [(3, 4), (None, 4), (3, None)])
def test_the_same_cells_with_other_saved_values_are_marked_with_their_own_time(desk, week, first, second):
    week(("1", 14), others={ERIKA: run(desk, first)})
    assert week(("1", 17), others={ERIKA: run(desk, second)}) == ("1", 2)
    assert desk.result.chosen["s001"].read() == run(desk, second)


def test_a_late_rerun_with_the_same_values_keeps_the_first_file_and_its_time(desk, week):
    week(("1", 14), others={ERIKA: run(desk, 3)})
    assert week(("1", 17), others={ERIKA: run(desk, 3, count=9, kernel="other")}) == ("1", 0)
    assert desk.result.chosen["s001"].read() == run(desk, 3)


def test_of_two_files_in_no_known_order_with_the_same_cells_the_one_that_was_run_counts(desk):
    result = desk.grade(desk.put("in", {"a.ipynb": run(desk, None), "b.ipynb": run(desk, 3)}))
    assert desk.states(result) == ["superseded", "graded"]
