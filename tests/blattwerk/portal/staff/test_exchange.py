"""Uploads and exports, which must give what the commands give."""

import io
import json
import re
import time
import zipfile

import pytest
from school import blattwerk

from blattwerk.generator.course.events import FeedbackSent, Uploaded, read_events
from blattwerk.portal import limits

pytestmark = pytest.mark.slow
UPLOAD = "0" * 32


def finished(visitor, response):
    assert response.status_code == 303, response.text
    while "Under way" in (page := visitor.get(response.location)):
        time.sleep(0.05)
    return page


def exported(visitor, **fields):
    page = finished(visitor, visitor.form("/exchange", "/export")(**fields))
    return {
        name: visitor.open(address).data for address, name in re.findall(r'href="(\S+/jobs/\w+/(\S+))"', page)
    }


def download(school):
    """As Moodle packs it."""
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        archive.writestr(
            "Invented s7_17_assignsubmission_file/b.ipynb",
            json.dumps(school.notebook("s7", q1_variance="8/3")),
        )
    return data.getvalue()


def test_an_upload_is_taken_in_once_marked_and_recorded(school, visitor):
    send = visitor.form("/exchange", "/upload")
    pages = [finished(visitor, send(files=(io.BytesIO(download(school)), "../Kurs ü.zip"))) for _ in range(2)]
    assert "1 new file is taken in" in pages[0] and "no new file" in pages[1]
    assert "being marked" in visitor.words("/students/s7")
    assert school.caught_up()["s7"]["points"] == 2
    assert "Moodle" in visitor.words("/students/s7")
    event = read_events(school.root, "b").of_kind(Uploaded)[0]
    assert (event.by, event.files) == ("Invented TA", ("Kurs ü.zip",))
    assert not list(school.root.glob("exports/**/*.zip"))


def test_an_upload_in_pieces_survives_one_that_is_sent_twice_but_no_gap(school, visitor):
    data, send = download(school), visitor.form("/exchange", "/staff/uploads")

    def piece(start, end):
        about = {"upload": UPLOAD, "field": "files", "number": 0, "name": "all.zip", "offset": start}
        return send(piece=(io.BytesIO(data[start:end]), "blob"), **about).status_code

    assert [piece(0, 900), piece(0, 900), piece(1000, None), piece(900, None)] == [204, 204, 400, 204]
    finished(visitor, visitor.form("/exchange", "/upload")(upload=UPLOAD))
    assert school.caught_up()["s7"]["points"] == 2


def test_an_upload_past_the_stated_limit_is_refused_and_leaves_nothing(school, visitor, monkeypatch):
    monkeypatch.setattr(limits, "STAFF_UPLOAD_MB", 1)
    assert "500 files with 1 MB in all" in visitor.words("/exchange")
    send = visitor.form("/exchange", "/staff/uploads")
    for number, status in enumerate((204, 204, 413)):
        about = {"upload": UPLOAD, "field": "files", "number": number, "name": "a.zip", "offset": 0}
        assert send(piece=(io.BytesIO(bytes(400_000)), "blob"), **about).status_code == status
    assert not list(school.root.glob("exports/.browser/*"))


@pytest.mark.parametrize(
    ("action", "fields", "said"),
    [
        ("/upload", {}, "Choose a file"),
        ("/upload", {"time": "15.01.2062 10:00"}, "is in the future"),
        ("/export", {"kind": "canvas"}, "Choose a file"),
        ("/export", {"kind": "moodle_questions", "count": "many"}, "1 to 1000"),
    ],
)
def test_an_incomplete_form_starts_nothing(visitor, action, fields, said):
    response = visitor.form("/exchange", action)(**fields)
    assert (response.status_code, said in response.text) == (422, True)


def test_a_wrong_table_is_named(visitor):
    send = visitor.form("/exchange", "/export")
    page = finished(visitor, send(kind="moodle", table=(io.BytesIO(b"a,b\n1,2\n"), "other.csv")))
    assert "other.csv is neither a Canvas gradebook nor a Moodle grading worksheet" in page


def test_the_exports_are_those_of_the_commands(school, visitor):
    rows = "".join(f"Participant {n},Invented s{n},,100.00,-\n" for n in range(1, 8))
    table = f"Identifier,Full name,Grade,Maximum grade,Last modified (grade)\n{rows}".encode()
    visitor.form("/answers/student/q2_why?at=s4")(points="3")
    visitor.form("/answers/student/q2_double?at=s4")(points="0")
    files = exported(visitor, kind="moodle", table=(io.BytesIO(table), "worksheet.csv"))
    assert re.search(rb"Invented s4,\"?[1-9]", files["moodle-worksheet.csv"])
    assert blattwerk("export", "moodle", "b", school.write("w.csv", table), cwd=school.root).returncode == 0
    assert files == {name: (school.root / "exports" / "b" / name).read_bytes() for name in files}


def test_ilias_gets_the_sheets_and_then_the_feedback_in_its_own_folders(school, visitor, clock):
    def packed(kind):
        with zipfile.ZipFile(template := io.BytesIO(), "w") as archive:
            for n in (1, 4):
                archive.writestr(f"multi_feedback_Blatt_77/Name_Other_s{n}_90{n}/", b"")
        (data,) = exported(visitor, kind=kind, table=(io.BytesIO(template.getvalue()), "leer.zip")).values()
        return [name.partition("/")[2] for name in zipfile.ZipFile(io.BytesIO(data)).namelist()]

    assert packed("ilias_sheets") == ["Name_Other_s1_901/b.ipynb", "Name_Other_s4_904/b.ipynb"]
    for variable in ("q2_why", "q2_double"):
        visitor.form(f"/answers/student/{variable}?at=s4")(points="1")
    clock("2999-02-01T12:00")
    assert packed("ilias") == ["Name_Other_s4_904/b-feedback.html"]


def test_a_folder_comes_as_a_zip_and_feedback_that_goes_out_names_who_sent_it(school, visitor, clock):
    for variable in ("q2_why", "q2_double"):
        visitor.form(f"/answers/student/{variable}?at=s4")(points="1")
    clock("2999-02-01T12:00")
    files = exported(visitor, kind="handout", feedback="on")
    assert len(zipfile.ZipFile(io.BytesIO(files["handout.zip"])).namelist()) == 7 + 1
    assert [(e.by, e.students) for e in read_events(school.root, "b").of_kind(FeedbackSent)] == [
        ("Invented TA", ("s4",)),
        ("Invented TA", ("s7",)),  # who handed nothing in, and gets the solutions
    ]


def test_grades_that_lack_a_decision_are_not_handed_out(school, visitor):
    assert visitor.open("/results/grades.csv").status_code == 200
    visitor.form("/answers/student/q1_variance?at=s4")(points="1,25")
    assert visitor.open("/results/grades.csv").status_code == 409
    school.caught_up()
    assert b"1.25" in visitor.open("/results/grades.csv").data


def test_reading_feedback_ends_nobodys_handing_in_and_an_old_one_is_not_shown(school, visitor):
    assert "Adding gives" in visitor.get("/students/s4/feedback.html")
    assert "Not released yet" in visitor.words("/students/s4/feedback")
    assert not read_events(school.root, "b").of_kind(FeedbackSent)
    visitor.form("/answers/student/q1_variance?at=s4")(points="1")
    assert visitor.open("/students/s4/feedback.html").status_code == 404
