from dataclasses import replace

import pytest

from blattwerk.errors import BlattwerkError
from blattwerk.files.tables import xlsx_bytes
from blattwerk.generator.course.roster import Student, check_name, read_roster
from blattwerk.generator.course.settings import RosterColumns

ERIKA = Student("00123", "Erika Müller", "e@example.org")


def read(tmp_path, text, **columns):
    (tmp_path / "roster.csv").write_text(text, encoding="utf-8")
    return read_roster(tmp_path, RosterColumns(**columns))


@pytest.mark.parametrize(
    "text",
    [
        "id,name,email,note\n00123,Erika Müller,e@example.org,invented\n",
        'ID, Name, E-Mail\n00123, "Erika  Mu\u0308ller", e@example.org',
        "Teilnehmerliste\n\nName;Vorname;Matr.-Nr.;Mail\nMüller;Erika;00123;e@example.org\n;;;\n",
        "Vorname,Name,Matrikelnummer,email\nErika,Erika Müller,00123,e@example.org",
        "Vorname,Nachname,ID-Nummer,Matrikelnr.,E-Mail-Adresse,Gruppen\nErika,Müller,,00123,e@example.org,Di",
        '"First name","Last name","ID number","Email address",Groups\nErika,Müller,00123,e@example.org,Tue',
        "id,name,email\n00123,Erika Müller,e@example.org\n\nTotal,,\n",
    ],
)
def test_a_roster_reads_the_same_however_it_is_laid_out(tmp_path, text):
    assert [replace(student, group="") for student in read(tmp_path, text)] == [ERIKA]


def test_a_workbook_is_a_roster_too_but_not_beside_a_csv(tmp_path):
    rows = [["id", "name", "email"], [ERIKA.id, ERIKA.name, ERIKA.email]]
    (tmp_path / "roster.xlsx").write_bytes(xlsx_bytes(rows))
    assert read_roster(tmp_path, RosterColumns()) == (ERIKA,)
    with pytest.raises(BlattwerkError, match="both"):
        read(tmp_path, "id\n1")


def test_a_canvas_gradebook_is_a_roster(tmp_path):
    text = (
        "Student,ID,SIS User ID,SIS Login ID,Section,Blatt 1 (123)\n,,,,,Manual Posting\n"
        '    Points Possible,,,,,12\n"Müller, Erika",4711,00123,emuel,A,EX\n"Student, Test",9,,ab12,A,\n'
    )
    assert read(tmp_path, text) == (
        Student("00123", "Müller, Erika", lms_id="4711", login="emuel", group="A"),
    )


@pytest.mark.parametrize(
    "text",
    [
        "Vorname,Nachname,ID-Nummer,E-Mail-Adresse\nErika,Müller,,e@example.org",
        "ID,Vollständiger Name,E-Mail-Adresse\nTeilnehmer/in7,Erika Müller,e@example.org",
    ],
)
def test_where_moodle_gives_no_student_number_the_email_is_the_id(tmp_path, text):
    assert read(tmp_path, text) == (Student(ERIKA.email, ERIKA.name, ERIKA.email),)


def test_settings_choose_among_columns(tmp_path):
    text = "ID,Matrikelnummer,Wer,Gruppe,Sprache\n1,00123,Erika,Rot,Deutsch\n2,00124,Max,rot,en-GB\n3,5,,,\n"
    with pytest.raises(BlattwerkError, match=r'\'Matrikelnummer\'.*id = "ID" under \[roster\]'):
        read(tmp_path, text)
    assert read(tmp_path, text, id="matrikelnummer", name="Wer", team="Gruppe", lms_id="ID") == (
        Student("00123", "Erika", team="Rot", language="de", lms_id="1"),
        Student("00124", "Max", team="Rot", language="en", lms_id="2"),
        Student("5", "5", lms_id="3"),
    )
    with pytest.raises(BlattwerkError, match="no such column"):
        read(tmp_path, text, id="Nummer")


@pytest.mark.parametrize("nothing", ["", "-", "n/a"])
def test_students_with_no_team_do_not_form_one(tmp_path, nothing):
    assert [s.team for s in read(tmp_path, f"id,team\n1,{nothing}\n2,{nothing}\n3,A")] == ["", "", "A"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("id,name\n", "lists no students"),
        ("name\nErika", "no column of student ids"),
        ("id,name\ns1,A\n\nS1,B", "row 4: the id 'S1' is a duplicate of row 2"),
        ("id,name\ns1,A\n../x,B", r"row 3: the id '\.\./x'"),
        ("id,name\ns1,A\n,B", "row 3 has nothing in column 'id'"),
        ("id,name\n1.23457E+11,A", "rounded"),
        ("id,language\n1,fr", "row 2: the language 'fr'"),
    ],
)
def test_a_bad_roster_names_its_row_and_cause(tmp_path, text, cause):
    with pytest.raises(BlattwerkError, match=cause):
        read(tmp_path, text)


@pytest.mark.parametrize(
    "name", ["", "..", "a b", "a/b", "a\\b", "a`", "a:b", "a.", "-a", "Nul.x", "a\n", "x" * 101]
)
def test_a_name_that_is_unsafe_on_some_system_is_refused(name):
    with pytest.raises(BlattwerkError, match="The sheet"):
        check_name(name, "The sheet")
