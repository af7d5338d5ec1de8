import json
import re

import pytest

pytestmark = pytest.mark.slow


@pytest.fixture
def later(clock):
    return lambda: clock("2999-02-01T12:00")


def test_choosing_between_two_notebooks_marks_the_chosen_one(school, visitor):
    assert visitor.form(visitor.file("first"))(action="give", student="S5").status_code == 303
    student = school.caught_up()["s5"]
    assert (student["status"], student["points"]) == ("graded", 2)


def test_a_students_notebook_is_replaced_only_when_that_is_confirmed(school, visitor):
    send = visitor.form(visitor.file("second"))
    visitor.form(visitor.file("first"))(action="give", student="s5")
    assert "already has a notebook" in send(action="give", student="s5").text
    assert school.caught_up()["s5"]["file"] == "inbox/first.ipynb"
    send(action="give", student="s5", replace="on")
    assert school.caught_up()["s5"]["file"] == "inbox/second.ipynb"


def test_a_name_that_fits_several_students_or_none_is_refused(school, visitor):
    send = visitor.form(visitor.file("first"))
    assert "fits 7 students" in send(action="give", student="invented").text
    assert "fits no student" in send(action="give", student="nobody").text
    assert not (school.root / "overrides").exists()


def test_discarding_can_be_taken_back_but_not_by_a_stale_tab(school, visitor):
    address = visitor.file("broken")
    stale = visitor.form(address)
    visitor.form(address)(action="discard")
    assert school.caught_up()["s6"]["status"] == "missing"
    assert stale(action="take_back").status_code == 409
    visitor.form(address)(action="take_back")
    assert school.caught_up()["s6"]["status"] == "review"


def test_a_time_decides_lateness_and_leaves_the_owner_alone(school, visitor, later):
    later()
    address = visitor.file("first")
    assert visitor.form(address)(action="date", time="16.01.2999").status_code == 422
    visitor.form(address)(action="date", time="20.01.2999 10:00")
    visitor.form(address)(action="give", student="s5")
    visitor.form(address)(action="date", time="16.01.2999 10:00")
    student = school.caught_up()["s5"]
    assert (student["days_late"], student["points"]) == (1, 1.5)


PDF = b"%PDF-1.4\n% invented\n"


def mark_by_hand(school, visitor, student, **points):
    for variable in school.parts(student):
        visitor.form(f"/answers/student/{variable}?at={student}")(points=points.get(variable, "0"))


def test_a_pdf_whose_name_fits_nobody_is_given_to_a_student_and_keeps_its_lateness(school, visitor, later):
    school.hand_in(PDF, "scan.pdf")
    school.grade()
    later()
    visitor.form(address := visitor.file("scan"))(action="give", student="s7")
    visitor.form(address)(action="date", time="17.01.2999 10:00")
    assert school.caught_up()["s7"]["status"] == "review"
    assert f'src="{address}/view#' in visitor.get("/answers/student/q2_why?at=s7")
    mark_by_hand(school, visitor, "s7", q1_variance="2", q2_double="2")
    assert school.caught_up()["s7"]["points"] == 2
    visitor.form(address)(action="discard")
    student = school.caught_up()["s7"]
    assert (student["status"], student["days_late"], student["points"]) == ("graded", 2, 2)
    assert "Invented TA" in visitor.get(address).partition("<main")[2]


def test_only_a_real_pdf_or_photo_is_served_to_be_shown(school, visitor):
    school.hand_in(PDF, "scan.pdf")
    school.hand_in(b"<html><b>no PDF</b>", "page.pdf")
    school.grade()
    with visitor.open(f"{visitor.file('scan')}/view") as response:
        assert (response.mimetype, response.data) == ("application/pdf", PDF)
    assert visitor.open(f"{visitor.file('page')}/view").status_code == 404


def test_a_truncated_notebook_shows_the_cells_before_the_cut(school, visitor):
    whole = json.dumps(school.notebook("s7", q1_variance="4711", q2_why='"Cut here."'), indent=1).encode()
    school.hand_in(whole[: whole.index(b"Cut here")], "cut.ipynb")
    school.grade()
    for address in (visitor.file("cut"), "/answers/student/q1_variance?at=s7"):
        assert "q1_variance = 4711" in visitor.get(address)


def test_a_half_marked_file_is_not_discarded_and_its_open_parts_never_become_zeros(school, visitor, later):
    later()
    visitor.form(address := visitor.file("broken"))(action="date", time="15.01.2999 10:00")
    visitor.form("/answers/student/q1_variance?at=s6")(points="2")
    assert "marked only in part" in visitor.form(address)(action="discard").text
    school.write("overrides/b.owners.csv", "file,student,time\nbroken.ipynb,-,2999-01-15 10:00\n")
    student = school.caught_up()["s6"]
    assert (student["status"], student["parts"]["q2_why"]["verdict"]) == ("review", "review")
    assert "s6" in [slot.student for slot in visitor.records.state.queue("q2_why")]
    mark_by_hand(school, visitor, "s6", q1_variance="2")
    assert school.caught_up()["s6"]["status"] == "graded"


def test_a_problem_file_downloads_unchanged_and_is_never_shown_as_a_page(school, visitor):
    with visitor.open(f"{visitor.file('broken')}/download") as response:
        assert response.data == (school.root / "inbox" / "broken.ipynb").read_bytes()
        assert response.headers["Content-Disposition"] == "attachment; filename=broken.ipynb"
        assert response.mimetype == "application/octet-stream"


@pytest.mark.parametrize(
    ("time", "said"), [("15.01.3062 10:00", "future"), ("15.01.2998 10:00", "before the sheet")]
)
def test_a_time_in_the_wrong_year_is_refused(school, visitor, later, time, said):
    later()
    assert said in visitor.form(visitor.file("first"))(action="date", time=time).text
    assert not (school.root / "overrides" / "b.owners.csv").exists()


def test_marks_and_lateness_go_with_a_photo_to_its_real_owner(school, visitor, later):
    school.enrol(f"s{number}" for number in range(1, 9))
    school.generate()
    school.hand_in(b"\xff\xd8\xff invented", "photo.jpg")
    school.grade()
    later()
    visitor.form(address := visitor.file("photo"))(action="give", student="s7")
    visitor.form(address)(action="date", time="17.01.2999 10:00")
    school.caught_up()
    mark_by_hand(school, visitor, "s7", q1_variance="2", q2_double="2")
    visitor.form(address)(action="give", student="s8")
    students = school.caught_up()
    assert [(students[id]["status"], students[id]["points"]) for id in ("s7", "s8")] == [
        ("missing", 0),
        ("graded", 2),
    ]
    assert {row["by"] for row in school.rows().values()} == {"Invented TA"}


def test_points_for_one_part_of_a_student_without_a_file_leave_the_others_open(school, visitor):
    visitor.form("/answers/student/q1_variance?at=s7")(points="2")
    assert school.caught_up()["s7"]["status"] == "review"
    assert "Only some parts have points" in visitor.words("/students/s7")
    assert "s7" in [slot.student for slot in visitor.records.state.queue("q2_why")]


def test_an_undated_pdf_that_is_marked_and_set_aside_still_waits_for_its_time(school, visitor, later):
    later()
    visitor.form(visitor.file("first"))(action="give", student="s5")
    visitor.form(visitor.file("broken"))(action="discard")
    school.hand_in(PDF, "scan.pdf")
    school.grade()
    visitor.form(address := visitor.file("scan"))(action="give", student="s7")
    school.caught_up()
    mark_by_hand(school, visitor, "s7", q1_variance="2")
    visitor.form(address)(action="discard")
    while "/answers/" in (answer := visitor.open("/next").location):
        visitor.form(answer)(points="0")

    def overview():
        while visitor.app.extensions["staff"].site.grader.step():
            pass
        return visitor.words("")

    assert "When did it come?" in overview() and "settled" not in overview()
    assert re.search(r"scan.pdf marked by hand .* may be late", visitor.words("/files"))
    reasons = [file["reason"].partition(" in ")[0] for file in school.results()["files"] if "reason" in file]
    assert {"Discarded", "Marked by hand, and set aside"} <= set(reasons)
    visitor.form(address)(action="date", time="15.01.2999 10:00")
    assert "settled" not in visitor.words("")
    assert "Everything is settled" in overview()
    assert "iscarded" not in visitor.words(address) + visitor.words("/students/s7")
    school.write("overrides/b.csv", (school.root / "overrides/b.csv").read_bytes() + b"s4,q1_variance,1\r\n")
    assert "settled" not in visitor.words("")
