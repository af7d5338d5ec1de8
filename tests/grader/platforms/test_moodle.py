import csv
import io
import json
import zipfile

import pytest
from school import LECTURE

from blattwerk.errors import BlattwerkError

GERMAN = (
    "ID,Vollständiger Name,Bewertung,Bestwertung,Zuletzt geändert (Abgabe),"
    "Zuletzt geändert (Bewertung),Feedback als Kommentar"
)
ENGLISH = (
    "Identifier,Full name,Grade,Maximum Grade,Last modified (submission),"
    "Last modified (grade),Feedback comments"
)
TIME = "Dienstag, 2. Dezember 2025, 10:37"
GRADE, COMMENT = 2, 6


def worksheet(school, header=GERMAN, most="6,00", title="", separator=",", **changes):
    """`changes` are cells by column, as in s2={GRADE: "3,00"}."""
    rows = [header.split(",")]
    for n in range(1, 5):
        cells = [f"Teilnehmer/in10{n}", f"Invented s{n}", "", most, TIME if n < 4 else "-", "-", ""]
        rows.append([changes.get(f"s{n}", {}).get(at, cell) for at, cell in enumerate(cells)])
    csv.writer(text := io.StringIO(), delimiter=separator).writerows(rows)
    school.write("ws.csv", "\ufeff" + title + text.getvalue())
    return rows


def filled(school):
    text = (school.root / "exports/b/moodle-worksheet.csv").read_text(encoding="utf-8-sig")
    return list(csv.reader(io.StringIO(text)))


def column(school, at):
    return [row[at] for row in filled(school)[1:]]


def members(school, name):
    with zipfile.ZipFile(school.root / "exports/b" / name) as archive:
        return {member: archive.read(member) for member in archive.namelist()}


def test_only_grades_and_comments_change_and_unsettled_students_stay_empty_and_are_listed(graded, run):
    rows = worksheet(graded)
    said = run("export", "moodle", "b", "--worksheet", "ws.csv")
    rows[1][GRADE], rows[2][GRADE] = "6,00", "1,00"
    rows[1][COMMENT] = "Ergebnis: 6 von 6 Punkten (Einzelheiten in der Feedbackdatei)."
    rows[2][COMMENT] = "Ergebnis: 1 von 6 Punkten (Einzelheiten in der Feedbackdatei)."
    assert filled(graded) == rows
    assert "Under review, left empty: s3" in said
    assert "Nothing handed in, left empty: s4" in said
    assert "graded again" not in said
    assert members(graded, "moodle-feedback.zip") == {
        f"Invented s{n}_10{n}_assignsubmission_file/b-feedback.html": graded.feedback(f"s{n}").encode()
        for n in (1, 2)
    }


@pytest.mark.slow
@pytest.mark.parametrize(
    ("header", "most", "grades"),
    [
        (ENGLISH, "100.00", ["100.00", "16.67"]),
        (ENGLISH, "100,00", ["100.00", "16.67"]),
        (GERMAN, "10", ["10,00", "1,67"]),
        (GERMAN, "1.200,00", ["1200,00", "200,00"]),
    ],
)
def test_grades_are_scaled_and_written_in_the_worksheets_locale(graded, run, header, most, grades):
    worksheet(graded, header, most)
    assert "scaled from 6 points" in run("export", "moodle", "b", "ws.csv")
    assert column(graded, GRADE) == [*grades, "", ""]


def test_a_worksheet_that_went_through_a_spreadsheet_comes_out_as_moodle_takes_it(graded, run):
    worksheet(graded)
    run("export", "moodle", "b", "ws.csv")
    clean = filled(graded)
    worksheet(graded, title="Blatt 1;;\r\n;;\r\n", separator=";")
    run("export", "moodle", "b", "ws.csv")
    assert filled(graded) == clean


def test_stored_grades_stay_and_an_exports_own_sentence_is_renewed(graded, run):
    old = "Ergebnis: 0,5 von 6 Punkten (Einzelheiten in der Feedbackdatei). Abzug wegen Verspätung: 1."
    worksheet(graded, s2={GRADE: "0,50", COMMENT: old}, s4={GRADE: "5,00"})
    assert "s2 (0,50 -> 1,00)" in run("export", "moodle", "b", "ws.csv")
    assert column(graded, COMMENT)[1] == "Ergebnis: 1 von 6 Punkten (Einzelheiten in der Feedbackdatei)."
    assert column(graded, GRADE) == ["6,00", "1,00", "", "5,00"]
    worksheet(graded, s2={COMMENT: f"Gut! {old}"})
    assert "names an outdated result: s2" in run("export", "moodle", "b", "ws.csv")


def test_blind_marking_is_linked_through_the_notebooks_and_the_zip_names_nobody(school, run):
    for id, notebook in school.work.items():
        school.hand_in(notebook, f"Teilnehmer_10{id[1]}_assignsubmission_file_/b.ipynb")
    school.grade()
    worksheet(school, **{f"s{n}": {1: ""} for n in range(1, 5)})
    run("export", "moodle", "b", "ws.csv")
    assert column(school, GRADE) == ["6,00", "1,00", "", ""]
    assert "Participant_101_assignsubmission_file_/b-feedback.html" in members(school, "moodle-feedback.zip")


def test_a_name_stays_text(graded, run):
    worksheet(graded, s4={1: "=1+1"})
    run("export", "moodle", "b", "ws.csv")
    assert column(graded, 1)[3] == "'=1+1"


def test_an_upload_after_the_graded_download_is_not_given_the_old_mark(graded, run):
    worksheet(graded)
    run("grade", "b", "--worksheet", "ws.csv")
    later = {4: "Mittwoch, 3. Dezember 2025, 09:00"}
    worksheet(graded, s2=later, s4=later)
    assert "download and grade again: s2, s4" in run("export", "moodle", "b", "ws.csv")
    assert column(graded, GRADE) == ["6,00", "", "", ""]


def test_the_same_files_with_a_fresh_worksheet_are_exported_again(graded, run):
    for changes in ({}, {4: "Mittwoch, 3. Dezember 2025, 09:00"}):
        worksheet(graded, s2=changes)
        run("grade", "b", "inbox", "--worksheet", "ws.csv")
    assert "newer upload" not in run("export", "moodle", "b", "ws.csv")
    assert column(graded, GRADE) == ["6,00", "1,00", "", ""]


def test_times_that_the_grading_did_not_know_count_in_the_export(graded, run):
    graded.set(f"due = 2025-12-01T23:59:00\n[late]\nper_day = 0.25\n{LECTURE}")
    worksheet(graded)
    run("export", "moodle", "b", "ws.csv")
    assert column(graded, GRADE) == ["4,50", "0,75", "", ""]
    assert column(graded, COMMENT)[0].endswith("Abzug wegen Verspätung: 1,5.")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"header": GERMAN.replace("Bestwertung", "Skala")}, "on a scale"),
        ({"header": GERMAN.replace(",Bewertung", ",Note")}, "lacks the column 'Grade'"),
        ({"most": "viel"}, "row 2: the maximum grade 'viel'"),
        ({f"s{n}": {0: f"Teilnehmer/in90{n}"} for n in range(1, 5)}, "of the same assignment"),
    ],
)
def test_a_worksheet_that_cannot_be_filled_in_is_refused(graded, run, changes, message):
    worksheet(graded, **changes)
    with pytest.raises(BlattwerkError, match=message):
        run("export", "moodle", "b", "ws.csv")
    assert not (graded.root / "exports").exists()


def test_the_sheets_are_zipped_before_anything_is_graded(school, run):
    worksheet(school)
    school.write("release/b/s1/tried.ipynb", "a TA's answers")
    run("export", "moodle", "b", "ws.csv", "--sheets")
    assert members(school, "moodle-sheets.zip") == {
        f"Invented s{n}_10{n}_assignsubmission_file/b.ipynb": (
            school.root / f"release/b/s{n}/b.ipynb"
        ).read_bytes()
        for n in range(1, 5)
    }


def test_without_a_worksheet_the_download_gives_the_numbers_for_the_feedback(graded, run):
    run("export", "moodle", "b")
    assert [name.split("_")[1] for name in members(graded, "moodle-feedback.zip")] == ["101", "102"]


@pytest.mark.parametrize("is_discarded", [True, False])
def test_another_sheets_download_does_not_vouch_for_its_worksheet(graded, run, is_discarded):
    other = json.dumps(graded.notebook("s1")).replace('"b"', '"c"').replace("blattwerk: b", "blattwerk: c")
    graded.write("wrong/Invented s1_901_assignsubmission_file/c", "%PDF-1.4" if is_discarded else other)
    worksheet(graded, **{f"s{n}": {0: f"Teilnehmer/in90{n}"} for n in range(1, 5)})
    run("grade", "b", "wrong", "--worksheet", "ws.csv")
    if is_discarded:
        graded.write("overrides/b.owners.csv", "file,student\nwrong,-\n")
    with pytest.raises(BlattwerkError, match="of the same assignment"):
        run("export", "moodle", "b", "ws.csv")
    worksheet(graded)
    run("export", "moodle", "b", "ws.csv")
    assert column(graded, GRADE) == ["6,00", "1,00", "", ""]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("void", "grades"), [('["variance"]', ["", "1,50", "", ""]), ("true", ["", "", "", ""])]
)
def test_a_void_part_raises_the_share_and_the_excused_get_no_grade(graded, run, void, grades):
    graded.set(f'excused = ["s1"]\n{LECTURE}void = {void}')
    worksheet(graded)
    assert "Excused, so left as it is: s1" in run("export", "moodle", "b", "--worksheet", "ws.csv")
    assert column(graded, GRADE) == grades


@pytest.mark.slow
def test_the_excused_get_their_feedback_and_whoever_missed_the_sheet_the_solutions(graded, run):
    graded.set(f'due = 2001-01-15\nexcused = ["s1"]\n{LECTURE}')
    graded.grade(solutions=True)
    worksheet(graded)
    run("export", "moodle", "b", "--worksheet", "ws.csv")
    assert column(graded, GRADE) == ["", "1,00", "", ""]
    assert [name.split("_")[0][-2:] for name in members(graded, "moodle-feedback.zip")] == ["s1", "s2", "s4"]
