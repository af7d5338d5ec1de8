"""The TA's week with downloads from a real Moodle, in moodle_downloads/."""

import csv
import json
import zipfile
from pathlib import Path

import pytest
from school import LECTURE, School

from blattwerk.errors import BlattwerkError
from blattwerk.files.dates import parse_time

DOWNLOADS = Path(__file__).with_name("moodle_downloads")
POLICY = "due = 2026-12-30T23:59:00\n[late]\nper_day = 0.25\n"
ERIKA, MAX, MAX2, SEAN, ANNA, JOERG, LEA = (
    f"{name}@example.org"
    for name in ("emueller", "mgross", "mgross2", "sobrien", "al_oez", "jweiss", "lschmidt")
)


@pytest.fixture(autouse=True)
def today(monkeypatch):
    """Late work has just stopped earning points, so feedback may go out."""
    monkeypatch.setattr("blattwerk.files.dates.now", lambda: parse_time("2027-01-03 10:00", "UTC"))


class Week:
    def __init__(self, root, run, sheet=POLICY, teams=False):
        self.school, self.run, self.root = School(root, "teams = true\n" * teams + sheet + LECTURE), run, root
        self.school.write("roster.csv", (DOWNLOADS / "participants.csv").read_bytes())
        if teams:
            self.school.write(
                "course.toml", (root / "course.toml").read_text() + '[roster]\nteam = "Groups"\n'
            )
        self.school.generate()

    def grade(self, download, owners, worksheet=None, **answers):
        """`owners` are those of the zip's files, in its order. All is right but for the `answers`."""
        with (
            zipfile.ZipFile(DOWNLOADS / f"{download}.zip") as real,
            zipfile.ZipFile(self.root / "d.zip", "w") as own,
        ):
            for name, id in zip(real.namelist(), owners, strict=True):
                own.writestr(name, json.dumps(self.school.notebook(id, self.school.truths(id), **answers)))
        return self.run(
            "grade", "b", "d.zip", *(["--worksheet", DOWNLOADS / f"{worksheet}.csv"] if worksheet else [])
        )

    def export(self, worksheet, *options):
        return self.run("export", "moodle", "b", DOWNLOADS / f"{worksheet}.csv", *options)

    @property
    def students(self):
        return json.loads((self.root / "results/b/results.json").read_bytes())["students"]

    @property
    def marks(self):
        found = {
            id: s["points"] if s["status"] == "graded" else s["status"] for id, s in self.students.items()
        }
        return {id: mark for id, mark in found.items() if mark != "missing"}

    def rows(self, name="worksheet"):
        with (self.root / f"exports/b/moodle-{name}.csv").open(encoding="utf-8-sig") as file:
            return list(csv.DictReader(file))

    @property
    def grades(self):
        return [row.get("Grade", row.get("Bewertung")) for row in self.rows()]

    @property
    def feedback(self):
        with zipfile.ZipFile(self.root / "exports/b/moodle-feedback.zip") as archive:
            return {name.partition("_assign")[0]: archive.read(name).decode() for name in archive.namelist()}


@pytest.fixture
def week(tmp_path, run):
    return Week(tmp_path, run)


def test_a_german_worksheet_goes_back_with_dates_that_moodle_can_read(week):
    week.grade("german-submissions", [MAX, MAX2, ERIKA], "german-worksheet-2-submitted")
    week.export("german-worksheet-2-submitted")
    assert week.grades == ["100,00", "100,00", "75,00", "", "", "", ""]
    assert {row["Zuletzt geändert (Bewertung)"] for row in week.rows()} == {"2027-01-01 09:09"}


def test_the_teacher_is_no_missing_student(week):
    said = week.grade("tz-submissions", [ERIKA], "tz-worksheet-2-submitted")
    assert "6 missing" in said
    assert "tutor" not in week.export("tz-worksheet-2-submitted") + week.run("grades")
    assert "tutor" not in (week.root / "results/grades.csv").read_text(encoding="utf-8")
    week.run("export", "handout", "b")


def test_a_profile_in_another_zone_does_not_make_early_work_late(week):
    week.grade("tz-submissions", [ERIKA], "tz-worksheet-2-submitted")
    assert week.marks == {ERIKA: 6}


@pytest.mark.parametrize(
    ("times", "marks"),
    [
        (("30 December 2026, 8:00 PM", "31 December 2026, 8:00 PM"), {ERIKA: 6, SEAN: 4.5}),
        (("30 December 2026, 3:00 AM", "30 December 2026, 11:00 PM"), {ERIKA: 6, SEAN: "review"}),
    ],
    ids=["ahead", "behind"],
)
def test_how_late_an_upload_was_tells_the_zone(week, times, marks):
    text = (DOWNLOADS / "drafts-worksheet-2-submitted.csv").read_text(encoding="utf-8")
    text = text.replace("Wednesday, 30 December 2026, 12:00 PM", times[0])
    text = text.replace("Thursday, 31 December 2026, 12:00 PM", times[1])
    text = text.replace("12 hours 1 min", "12 hours 1 min" if marks[SEAN] == 4.5 else "8 hours 1 min")
    said = week.grade(
        "drafts-submissions", [MAX, ERIKA, SEAN], week.school.write("ws.csv", text).with_suffix("")
    )
    assert "another time zone" in said
    assert week.marks == marks | {MAX: "review"}


@pytest.mark.parametrize(
    ("hour", "date"),
    [("06:00", "2027-01-02 09:48 +0100"), ("12:00", "2027-01-02 03:48"), ("20:00", "2027-01-02 03:48")],
    ids=["behind", "same", "ahead"],
)
def test_a_new_grade_from_a_profile_to_the_west_is_not_dated_before_the_stored_one(week, hour, date):
    late = f'Zur Bewertung abgegeben - 12 Stunden 1 Minute zu spät,"31. Dezember 2026, {hour}"'
    week.school.write(
        "ws.csv",
        "ID,Vollständiger Name,E-Mail-Adresse,Status,Zuletzt geändert (Abgabe),Bewertung,Bestwertung,"
        "Zuletzt geändert (Bewertung)\n"
        f'Teilnehmer/in1,Erika Müller,{ERIKA},{late},"1,00","6,00","2. Januar 2027, 03:48"\n'
        f'Teilnehmer/in2,Lea Schmidt,{LEA},Keine Abgabe,-,"1,00","6,00","2. Januar 2027, 03:48"\n',
    )
    week.school.write("w.ipynb", json.dumps(week.school.notebook(ERIKA, week.school.truths(ERIKA))))
    week.run("grade", "b", "w.ipynb", "--time", "2026-12-31 12:00")
    said = week.run("export", "moodle", "b", "ws.csv")
    assert ("grading dates were corrected" in said) == ("+0100" in date)
    assert week.grades == ["4,50", "1,00"]
    assert [row["Zuletzt geändert (Bewertung)"] for row in week.rows()] == [date, "2027-01-02 03:48"]


def test_a_draft_that_was_submitted_later_asks_for_nothing(week):
    week.grade("drafts-submissions", [MAX, ERIKA, SEAN], "drafts-worksheet-2-submitted")
    text = (DOWNLOADS / "drafts-worksheet-2-submitted.csv").read_text(encoding="utf-8")
    path = week.school.write("ws.csv", text.replace("Draft (not submitted)", "Submitted for grading"))
    said = week.grade("drafts-submissions", [MAX, ERIKA, SEAN], path.with_suffix(""))
    assert "It is a draft." in said
    assert "Give it to" not in said


def test_extensions_and_overrides_count_and_hold_feedback_and_solutions_back(week):
    week.grade("ext-submissions", [MAX, ERIKA, SEAN], "ext-worksheet-2-submitted")
    assert "extension is still open" in week.run("grade", "b", "--solutions")
    week.export("ext-worksheet-2-submitted")
    assert week.grades == ["100.00", "100.00", "", "50.00", "", "", ""]
    assert list(week.feedback) == ["Seán O'Brien_18"]


def test_a_draft_is_marked_only_once_a_person_says_so(week):
    week.grade("drafts-submissions", [MAX, ERIKA, SEAN], "drafts-worksheet-2-submitted")
    assert week.marks == {MAX: "review", ERIKA: 6, SEAN: 4.5}
    week.school.write(
        "overrides/b.owners.csv", f"file,student\nMax Groß_47_assignsubmission_file/blatt1.ipynb,{MAX}\n"
    )
    week.export("drafts-worksheet-2-submitted")
    assert week.grades[:2] == ["100.00", "100.00"]


@pytest.mark.slow
@pytest.mark.parametrize("order", [1, -1])
def test_a_removed_submission_stops_counting_and_a_reopened_one_keeps_its_mark(week, order):
    steps = [
        lambda: week.grade(
            "reopen-submissions", [MAX, ERIKA, SEAN], "reopen-worksheet-2-submitted", q1_bias2=77
        ),
        lambda: week.grade("reopen-submissions-2", [MAX], "reopen-worksheet-3-reopened"),
    ]
    for step in steps[::order]:
        step()
    assert week.marks == {MAX: 6, ERIKA: 5}
    assert "newer upload" not in week.export("reopen-worksheet-3-reopened")
    assert week.grades[:2] == ["83.33", "100.00"]


@pytest.mark.parametrize(
    ("download", "owners", "worksheet"),
    [
        ("reopen-submissions", [MAX, ERIKA, SEAN], "reopen-worksheet-3-reopened"),
        ("reopen-submissions-2", [MAX], "reopen-worksheet-2-submitted"),
    ],
)
def test_a_worksheet_from_another_day_than_its_zip_dates_nothing(week, download, owners, worksheet):
    assert "disagrees with the download" in week.grade(download, owners, worksheet)
    assert week.marks == dict.fromkeys(owners, "review")


def test_an_old_zip_without_its_worksheet_replaces_nothing(week):
    week.grade("reopen-submissions-2", [MAX], "reopen-worksheet-3-reopened")
    week.grade("reopen-submissions", [MAX, ERIKA, SEAN], q1_bias2=77)
    assert week.marks[MAX] == 6


def test_one_option_dates_a_download_without_a_worksheet(week):
    assert "--time '2026-12-30 23:59'" in week.grade("tz-submissions", [ERIKA])
    assert week.marks == {ERIKA: "review"}
    week.run("grade", "b", "--time", "30.12.2026")
    assert week.marks == {ERIKA: 6}


def test_groups_get_their_grades_and_one_folder_each(tmp_path, run):
    week = Week(tmp_path, run, teams=True)
    week.grade("group-submissions", [ERIKA, SEAN, LEA, ANNA], "group-worksheet-2-submitted")
    assert f"blattwerk mail b`): {LEA}" in week.export("group-worksheet-2-submitted")
    assert week.grades == ["100.00", "100.00", "75.00", "75.00", "100.00", "100.00", "75.00"]
    assert list(week.feedback) == ["Die Öfen_3", "Gruppe 2_2", "Team A_1"]


@pytest.mark.parametrize(("owner", "mate"), [(ERIKA, MAX), (MAX, ERIKA)])
def test_a_groups_feedback_shows_no_id_but_that_in_its_notebook(tmp_path, run, owner, mate):
    week = Week(tmp_path, run, teams=True)
    week.grade("group-submissions", [owner, SEAN, LEA, ANNA], "group-worksheet-2-submitted")
    week.export("group-worksheet-2-submitted")
    assert owner in week.feedback["Team A_1"]
    assert mate not in week.feedback["Team A_1"]


@pytest.mark.slow
@pytest.mark.parametrize("is_given", [True, False])
def test_a_group_id_that_equals_a_participant_number_is_not_that_participant(tmp_path, run, is_given):
    week = Week(tmp_path, run, "", teams=True)
    week.grade("group2-submissions", [ERIKA, SEAN, ANNA], is_given and "group2-worksheet-2-submitted")
    week.export("group2-worksheet-2-submitted") if is_given else run("export", "moodle", "b")
    assert week.marks == dict.fromkeys([ERIKA, MAX, MAX2, SEAN, ANNA, JOERG], 6)
    teams = {"Die Öfen b_53": "Die Öfen", "Gruppe 2 b_52": "Gruppe 2", "Team A b_51": "Team_A"}
    assert week.feedback.keys() == teams.keys()
    assert all(teams[folder] in page for folder, page in week.feedback.items())


def test_a_group_that_is_no_team_gets_nobodys_personal_feedback(week):
    week.grade("group2-submissions", [ERIKA, SEAN, ANNA], "group2-worksheet-2-submitted")
    week.export("group2-worksheet-2-submitted")
    assert (week.grades, week.feedback) == (["100.00", "", "", "75.00", "100.00", "", ""], {})


def test_blind_marking_is_linked_through_the_notebooks(week):
    week.grade("blind-submissions", [MAX, MAX2, ERIKA, SEAN], "blind-worksheet-2-submitted")
    week.export("blind-worksheet-2-submitted")
    assert week.grades == ["100.00"] * 4 + [""] * 3
    assert "Erika" in week.feedback["Participant_37"]


@pytest.mark.slow
def test_a_persons_comment_is_never_uploaded(week):
    week.grade("plain-submissions", [MAX, MAX2, ERIKA, SEAN, JOERG, ANNA], "plain-worksheet-2-submitted")
    week.export("plain-worksheet-4-rich-comment")
    assert week.grades == ["100.00"] * 5 + ["75.00", ""]
    assert "Feedback comments" not in week.rows()[0]
    comments = {row["Email address"]: row["Feedback comments"] for row in week.rows("comments")}
    assert ERIKA not in comments
    assert comments[MAX].startswith("Ergebnis: 6 von 6")


@pytest.mark.slow
def test_comments_that_a_regrading_outdates_are_named_if_they_need_their_own_upload(week):
    week.grade("plain-submissions", [MAX, MAX2, ERIKA, SEAN, JOERG, ANNA], "plain-worksheet-2-submitted")
    week.export("plain-worksheet-2-submitted")
    path = week.root / "exports/b/moodle-comments.csv"
    text = path.read_text(encoding="utf-8").replace("Ergebnis: 6 von", "Gut! Ergebnis: 6 von", 1)
    stored = week.school.write("ws.csv", text).with_suffix("")
    assert "outdated" not in week.export(stored)
    week.school.write("overrides/b.csv", f"student,variable,points\n{JOERG},q1_bias2,0\n")
    said = week.export(stored)
    assert f"moodle-comments.csv first, or their comment names an outdated result: {JOERG}\n" in said


@pytest.mark.parametrize(
    ("name", "cause"), [("blind", "blind marking"), ("flow", "workflow"), ("group2", "group")]
)
def test_where_sheets_cannot_go_through_moodle_the_way_that_works_is_named(week, name, cause):
    with pytest.raises(BlattwerkError, match=f"{cause}.*export handout b"):
        week.export(f"{name}-worksheet-1-empty", "--sheets")
    assert not (week.root / "exports").exists()


@pytest.mark.parametrize(
    "header", ["Identifiant,Nom complet,Statut,Note", "ID,Fullständigt namn,Status,Betyg"]
)
def test_a_worksheet_in_a_third_language_is_refused_for_that_reason(week, header):
    week.school.write("ws.csv", f"{header}\nParticipant1,Erika Müller,x,\n")
    with pytest.raises(BlattwerkError, match="another language"):
        week.run("grade", "b", "--worksheet", "ws.csv")
