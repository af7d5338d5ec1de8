import csv
import io

import pytest
from school import blattwerk

from blattwerk.generator.course.events import Excused, Extension, read_events

pytestmark = pytest.mark.slow


def test_an_extension_forgives_lateness_and_is_stored_with_who_and_when(school, visitor, clock):
    clock("2999-02-01T12:00")
    visitor.form(address := visitor.file("first"))(action="give", student="s5")
    visitor.form(address)(action="date", time="16.01.2999 10:00")
    assert school.caught_up()["s5"]["points"] == 1.5
    send = visitor.form("/students/s5", "/extensions")
    assert send(action="extend", student="s5", back="s5", until="16.01.2999", reason="Ill").location.endswith(
        "/s5"
    )
    assert "being marked" in visitor.words("/students/s5")
    assert school.grade().results.students["s5"].points == 2
    (event,) = read_events(school.root, "b").of_kind(Extension)
    assert (event.by, event.time.month, event.reason) == ("Invented TA", 2, "Ill")
    assert "2999-02-01, 12:00, Invented TA : extended until 2999-01-16, 23:59 Ill" in visitor.words(
        "/students/s5"
    )


@pytest.mark.parametrize(
    ("student", "until", "said"),
    [
        ("s1", "15.01.2999 12:00", "not after the sheet"),
        ("s1", "20.01.3000", "Check the year"),
        ("s1", "soon", "cannot be read as a date"),
        ("Invented", "20.01.2999", "fits 7 students"),
    ],
)
def test_a_doubtful_extension_is_refused_and_stays_in_the_form(school, visitor, student, until, said):
    response = visitor.form("/extensions")(action="extend", student=student, until=until)
    assert (response.status_code, said in response.text, f'value="{until}"' in response.text) == (
        422,
        True,
        True,
    )
    assert not read_events(school.root, "b").of_kind(Extension)


def test_extending_after_solutions_went_out_has_to_be_confirmed(school, visitor):
    visitor.records.sheet_records.record_feedback(["s2"], "export")
    send = visitor.form("/extensions")
    assert (
        "solutions of this sheet have gone out"
        in send(action="extend", student="s1", until="20.01.2999").text
    )
    assert send(action="extend", student="s1", until="20.01.2999", confirmed="on").status_code == 303


def test_an_excuse_leaves_the_sheet_out_of_the_table_which_is_the_commands(school, visitor):
    def table():
        return visitor.open("/staff/grades.csv").data

    def most():
        rows = csv.DictReader(io.StringIO(table().decode("utf-8-sig")))
        return {row["id"]: float(row["max_points"]) for row in rows}

    whole, send = most()["s7"], visitor.form("/extensions")
    send(action="excuse", student="s7", reason="Joined late")
    assert whole and (most()["s7"], most()["s1"]) == (0, whole)
    assert "excused" in visitor.words("/students?show=excused")
    assert blattwerk("grades", cwd=school.root).returncode == 0
    assert table() == (school.root / "results" / "grades.csv").read_bytes()
    send(action="unexcuse", student="s7")
    assert most()["s7"] == whole
    assert [event.by for event in read_events(school.root, "b").of_kind(Excused)] == ["Invented TA"] * 2
