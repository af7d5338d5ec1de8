import json
import unicodedata
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from blattwerk.files.dates import parse_time
from blattwerk.generator.course.roster import Student
from blattwerk.generator.course.settings import Late

ERIKA = "Erika Müller_101_assignsubmission_file/"
MAX = "Max Groß_102_assignsubmission_file/"
PDF = b"%PDF-1.7 scan"
DUE = parse_time("2027-01-15 23:59", "Europe/Berlin")
ON_TIME, LATE = "Freitag, 15. Januar 2027, 10:37", "Samstag, 16. Januar 2027, 08:00"


@pytest.mark.parametrize(
    "name",
    [
        "Erika Müller_101_assignsubmission_file/blatt1.ipynb",
        "Erika Müller_101_assignsubmission_file_/Meine Lösung.txt",
        "Erika Müller_101_assignsubmission_file_blatt1.ipynb",
        unicodedata.normalize("NFD", "wrapper/Erika Müller_101_assignsubmission_file/a/b.ipynb"),
        "Müller, Erika_101_assignsubmission_file/blatt1.ipynb",
        "Erika Muller_101_assignsubmission_file/blatt1.ipynb",
        "Blatt 1/Abgaben/Mueller_Erika_e_muel2s_99/blatt1.ipynb",
        "Blatt 1/Abgaben/Team 7/Married_Name_x_4711/blatt1 (2).ipynb",
        "Mueller_Erika_unknown_99/blatt1.ipynb",
        "muellererika_999_99887_blatt1.ipynb",
        "mllererika_999_99887_blatt1.ipynb",
        "othername_LATE_4711_99887_blatt1.ipynb",
        "submitted/s001/blatt1/blatt1.ipynb",
    ],
)
def test_the_uploader_gets_their_own_notebook_and_never_a_classmates(desk, name):
    own = desk.grade(desk.put("a.zip", {name: desk.notebook("s001")}), dry_run=True)
    assert (desk.answers(own), own.held) == ({"s001": "4"}, {})
    foreign = desk.grade(desk.put("a.zip", {name: desk.notebook("s002")}))
    assert not foreign.chosen
    assert list(foreign.held) == ["s001"]
    assert "not the notebook's owner" in foreign.held["s001"]
    assert foreign.files[0].candidates == ("s001", "s002")


@pytest.mark.parametrize(
    "name",
    [
        "Untitled",
        "ML_Blatt_eins_2027/x.ipynb",
        "loesung_1_2_final.ipynb",
        "Teilnehmer_in_101_assignsubmission_file/blatt1.ipynb",
        "Participant_101_assignsubmission_file/blatt1.ipynb",
        "Erika Maria Müller_101_assignsubmission_file/blatt1.ipynb",
    ],
)
def test_without_a_usable_name_the_owner_decides(desk, name):
    result = desk.grade(desk.put("in", {name: desk.notebook("s001", metadata=False)}))
    assert desk.answers(result) == {"s001": "4"}


def test_a_stranger_who_uploads_a_students_notebook_goes_to_a_person(desk):
    result = desk.grade(desk.put("a.zip", {"Otto Gast_9_assignsubmission_file/a": desk.notebook("s001")}))
    assert not result.chosen
    assert "Otto Gast" in result.held["s001"]


def test_namesakes_are_told_apart_by_their_notebooks(desk):
    files = {
        "Kim Lee_104_assignsubmission_file/a.ipynb": desk.notebook("s005", "5"),
        "Kim Lee_105_assignsubmission_file/a.ipynb": desk.notebook("s004", "4"),
    }
    assert desk.answers(desk.grade(desk.put("a.zip", files))) == {"s004": "4", "s005": "5"}


def test_a_namesake_cannot_replace_the_others_work_and_the_worksheet_tells_who_is_who(desk):
    desk.take(desk.put("a.zip", {"Kim Lee_104_assignsubmission_file/a": desk.notebook("s004", "4")}))
    result = desk.grade(
        desk.put("b.zip", {"Kim Lee_105_assignsubmission_file/a": desk.notebook("s004", "5")})
    )
    assert (result.chosen, list(result.held)) == ({}, ["s004", "s005"])
    rows = [(104, "Kim Lee", "KIM1@example.org", "-"), (105, "Kim Lee", "kim2@example.org", "-")]
    result = desk.grade(worksheet=desk.worksheet(*rows))
    assert (desk.answers(result), list(result.held)) == ({"s004": "4"}, ["s005"])


def test_a_student_cannot_pose_as_a_classmate_by_naming_folders(desk):
    inner = desk.zipped({ERIKA + "blatt1.ipynb": desk.notebook("s001", "0")})
    desk.take(desk.put("a.zip", {ERIKA + "blatt1.ipynb": desk.notebook("s001")}))
    result = desk.grade(desk.put("b.zip", {MAX + "x.zip": inner}))
    assert (desk.answers(result), list(result.held)) == ({"s001": "4"}, ["s002"])


def test_the_same_uploaders_later_file_replaces_the_earlier_and_the_old_zip_does_not_undo_that(desk):
    first = desk.put(
        "a.zip", {ERIKA + "a.ipynb": desk.notebook("s001", "1"), MAX + "a": desk.notebook("s002")}
    )
    desk.take(first)
    desk.take(desk.put("b.zip", {ERIKA + "b.ipynb": desk.notebook("s001", "2")}))
    result = desk.grade(first)
    assert desk.answers(result) == {"s001": "2", "s002": "4"}
    assert desk.states(result) == ["superseded", "graded", "graded"]


def test_a_return_to_an_earlier_version_without_times_goes_to_a_person(desk):
    for name, answer in zip("abc", "121", strict=True):
        result = desk.grade(desk.put(f"{name}.zip", {ERIKA + "a.ipynb": desk.notebook("s001", answer)}))
    assert list(result.held) == ["s001"]


def test_canvas_orders_downloads_by_its_own_count(desk):
    desk.take(desk.put("new.zip", {"muellererika_4711_200_a.ipynb": desk.notebook("s001", "2")}))
    result = desk.grade(desk.put("old.zip", {"muellererika_4711_100_a.ipynb": desk.notebook("s001", "1")}))
    assert desk.answers(result) == {"s001": "2"}


@pytest.mark.parametrize("folder", ["", ERIKA])
def test_two_different_notebooks_of_one_run_go_to_a_person(desk, folder):
    files = {folder + "a.ipynb": desk.notebook("s001", "1"), folder + "b.ipynb": desk.notebook("s001", "2")}
    result = desk.grade(desk.put("in", files))
    assert "2 different notebooks" in result.held["s001"]
    assert desk.states(result) == ["problem", "problem"]


def test_copies_with_the_same_cells_are_one(desk):
    files = {"a.ipynb": desk.notebook("s001"), "b.ipynb": desk.notebook("s001", metadata=False)}
    assert desk.states(desk.grade(desk.put("in", files))) == ["graded", "superseded"]


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("in/erika.ipynb", "in/erika.ipynb", {"s001": "2"}),
        ("in/erika.ipynb", "mail/erika.ipynb", {"s001": "2"}),
        ("in/e/blatt1.ipynb", "again/e/blatt1.ipynb", {"s001": "2"}),
        ("in/e/blatt1.ipynb", "in/m/blatt1.ipynb", {}),
        ("in/erika.ipynb", "in/other.ipynb", {}),
    ],
)
def test_with_no_uploader_only_the_same_name_makes_a_correction(desk, first, second, expected):
    for name, answer in ((first, "1"), (second, "2")):
        desk.put(name, desk.notebook("s001", answer))
        result = desk.grade(desk.downloads / name.split("/")[0])
    assert desk.answers(result) == expected
    assert bool(result.held) != bool(expected)


def test_a_mailed_correction_after_the_upload_goes_to_a_person(desk):
    desk.take(desk.put("a.zip", {ERIKA + "blatt1.ipynb": desk.notebook("s001", "1")}))
    assert list(desk.grade(desk.put("blatt1.ipynb", desk.notebook("s001", "2"))).held) == ["s001"]


def test_a_blank_copy_loses_to_a_filled_one_even_if_it_came_later(desk):
    desk.take(desk.put("a.zip", {ERIKA + "a.ipynb": desk.notebook("s001")}))
    result = desk.grade(desk.put("b.zip", {ERIKA + "a.ipynb": desk.notebook("s001", "...")}))
    assert desk.answers(result) == {"s001": "4"}


def test_an_edited_owner_gains_nothing_and_blocks_nobody(desk):
    desk.take(desk.put("in", {"a.ipynb": desk.notebook("s001")}))
    result = desk.grade(desk.put("in", {"a.ipynb": desk.notebook("s001", "0", numbers="s002")}))
    assert (desk.answers(result), list(result.held)) == ({"s001": "4"}, ["s002"])
    assert "issued to s002" in result.files[1].reason


def test_an_edited_owner_without_stamps_blocks_nobody_either(desk):
    desk.take(desk.put("in", {"a.ipynb": desk.notebook("s001")}))
    bare = desk.notebook("s001", "0", metadata=False).replace(desk.stamp("s001").encode(), b"")
    result = desk.grade(desk.put("in", {"a.ipynb": bare}))
    assert (desk.answers(result), desk.states(result)) == ({"s001": "4"}, ["graded", "problem"])


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda desk: PDF, "PDF"),
        (lambda desk: b"", "empty"),
        (lambda desk: desk.notebook("s001")[:-40], "truncated"),
        (lambda desk: desk.notebook("s001", sheet="blatt2"), "another sheet: blatt2"),
        (lambda desk: desk.notebook("s001", numbers="lost"), "issued/blatt1.json"),
        (lambda desk: desk.notebook("s999"), "s999, is not in the roster"),
        (lambda desk: b'{"cells": []}', "no answer cells"),
        (lambda desk: desk.zipped({}), "no files"),
    ],
)
def test_an_upload_that_cannot_be_marked_holds_its_student_and_nobody_else(desk, make, cause):
    result = desk.grade(desk.put("a.zip", {ERIKA + "a.ipynb": make(desk), MAX + "a": desk.notebook("s002")}))
    assert (list(result.chosen), list(result.held)) == (["s002"], ["s001"])
    assert cause in result.held["s001"]


def test_bad_files_with_no_uploader_are_traced_by_their_tags_or_names(desk):
    files = {
        "cut.ipynb": desk.notebook("s001")[:150],
        "Blatt1_Max_Gross.pdf": PDF,
        "s003/scan.pdf": PDF,
        "unknown.pdf": PDF,
        "list.csv": b"a,b",
    }
    result = desk.grade(desk.put("in", files))
    assert list(result.held) == ["s001", "s002", "s003"]
    assert [account.file for account in result.files if account.state == "ignored"] == ["in/list.csv"]


def test_a_pdf_beside_the_notebook_is_ignored_but_one_in_its_place_is_not(desk):
    both = {ERIKA + "a.ipynb": desk.notebook("s001"), MAX + "a.ipynb": desk.notebook("s002")}
    desk.take(desk.put("a.zip", both))
    again = {ERIKA + "a.ipynb": desk.notebook("s001"), ERIKA + "a.pdf": PDF, MAX + "a.pdf": PDF}
    result = desk.grade(desk.put("a.zip", again))
    assert (list(result.chosen), list(result.held)) == (["s001"], ["s002"])
    assert desk.states(result) == ["graded", "problem", "ignored", "problem"]


def test_a_blank_notebook_beside_a_pdf_is_not_a_zero(desk):
    files = {ERIKA + "a.ipynb": desk.notebook("s001", "..."), ERIKA + "a.pdf": PDF}
    assert "PDF" in desk.grade(desk.put("a.zip", files)).held["s001"]


@pytest.mark.parametrize("folder", ["", ERIKA])
def test_a_truncated_resubmission_holds_the_student_until_a_whole_one_comes(desk, folder):
    desk.take(desk.put("a.zip", {folder + "a.ipynb": desk.notebook("s001", "1")}))
    result = desk.grade(desk.put("a.zip", {folder + "a.ipynb": desk.notebook("s001", "2")[:-30]}))
    assert list(result.held) == ["s001"]
    result = desk.grade(desk.put("a.zip", {folder + "a.ipynb": desk.notebook("s001", "2")}))
    assert desk.states(result) == ["superseded", "superseded", "graded"]


def test_answers_in_a_fresh_notebook_count_only_with_an_uploader(desk):
    fresh = json.dumps({"cells": [{"cell_type": "code", "source": "q1_mean = 4"}]}).encode()
    result = desk.grade(desk.put("in", {ERIKA + "a.ipynb": fresh, "s002.ipynb": fresh}))
    assert (desk.answers(result), list(result.held)) == ({"s001": "4"}, ["s002"])


def test_a_team_shares_the_latest_upload_of_any_member(desk):
    desk.settings = {"teams": True}
    desk.take(desk.put("a.zip", {MAX + "a.ipynb": desk.notebook("s001", "1")}))
    result = desk.grade(desk.put("b.zip", {ERIKA + "a": desk.notebook("s002", "2", numbers="s001")}))
    assert desk.answers(result) == {"s001": "2", "s002": "2"}


def test_a_teams_bad_upload_holds_every_member(desk):
    desk.settings = {"teams": True}
    assert list(desk.grade(desk.put("a.zip", {"A_7_assignsubmission_file/a.pdf": PDF})).held) == [
        "s001",
        "s002",
    ]


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"late": Late()}, "1"),
        ({"late": Late(per_day=0.1)}, "2"),
        ({}, "2"),
        ({"late": Late(), "extensions": {"s001": DUE.replace(day=20)}}, "2"),
    ],
)
def test_a_late_file_replaces_one_on_time_unless_it_would_earn_nothing(desk, settings, expected):
    desk.settings = {"due": DUE, **settings}
    for answer, time in (("1", ON_TIME), ("2", LATE)):
        download = desk.put("a.zip", {ERIKA + "a.ipynb": desk.notebook("s001", answer)})
        result = desk.grade(download, worksheet=desk.worksheet((101, "", "erika@example.org", time)))
    assert desk.answers(result) == {"s001": expected}


def test_a_resubmission_never_inherits_the_first_files_time(desk, monkeypatch):
    monkeypatch.setattr("blattwerk.files.dates.now", lambda: DUE.replace(day=20))
    desk.settings = {"due": DUE, "late": Late(per_day=0.5)}
    first = desk.put("a.zip", {ERIKA + "a.ipynb": desk.notebook("s001", "1")})
    desk.take(first, worksheet=desk.worksheet((101, "Erika Müller", "", ON_TIME)))
    result = desk.grade(desk.put("a.zip", {ERIKA + "a.ipynb": desk.notebook("s001", "2")}))
    assert (desk.answers(result), desk.states(result)) == ({"s001": "1"}, ["graded", "problem"])
    chosen = desk.grade(worksheet=desk.worksheet((101, "Erika Müller", "", LATE))).chosen["s001"]
    late = desk.lateness("s001", chosen)
    assert (desk.answer(chosen), late.days, late.undecided) == ("2", 1, "")


def test_nbgraders_timestamps_order_files_whatever_run_they_came_in(desk):
    for answer, day in (("2", 14), ("1", 13)):
        files = {
            "s001/blatt1/blatt1.ipynb": desk.notebook("s001", answer),
            "s001/blatt1/timestamp.txt": f"2027-01-{day} 10:00:00.123456 UTC".encode(),
        }
        result = desk.grade(desk.put("submitted", files))
    assert desk.answers(result) == {"s001": "2"}
    assert result.chosen["s001"].time.isoformat() == "2027-01-14T11:00:00.123456+01:00"


def test_a_roster_of_ids_alone_is_enough_for_moodle(desk):
    desk.students = [Student("s001", "s001")]
    assert list(desk.grade(desk.put("a.zip", {ERIKA + "a": desk.notebook("s001")})).chosen) == ["s001"]


def test_a_moodle_number_that_equals_a_classmates_lms_id_is_chance(desk):
    desk.students = [desk.students[0], replace(desk.students[1], lms_id="101")]
    assert list(desk.grade(desk.put("a.zip", {ERIKA + "a": desk.notebook("s001")})).chosen) == ["s001"]


FORGERY = st.tuples(st.sampled_from(["", MAX]), st.sampled_from(["a.ipynb", "s001.pdf"]), st.integers(0, 400))


@pytest.mark.slow
@settings(max_examples=40)
@given(st.sampled_from(["", ERIKA]), st.lists(FORGERY, max_size=3), st.integers(0, 3))
def test_nothing_made_from_a_classmates_own_sheet_changes_a_students_mark(desk, own, forgeries, position):
    desk.root = desk.root.with_name(desk.root.name + "_")
    forged = desk.notebook("s001", "0", numbers="s002")
    runs = [{folder + name: forged[: cut or None]} for folder, name, cut in forgeries]
    runs.insert(position, {own + "a.ipynb": desk.notebook("s001")})
    for files in runs:
        result = desk.grade(desk.put("a.zip", files))
    assert desk.answers(result) == {"s001": "4"}
