import pytest

from blattwerk.errors import BlattwerkError
from blattwerk.files.dates import parse_time
from blattwerk.generator.course.settings import Late
from blattwerk.grader.intake.owners_table import add_decision

ERIKA = "Erika Müller_101_assignsubmission_file/blatt1.ipynb"
MAX = "Max Groß_102_assignsubmission_file/blatt1.ipynb"


def write(desk, text):
    path = desk.root / "overrides/blatt1.owners.csv"
    path.parent.mkdir(exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return path


def test_the_last_decision_settles_a_conflict(desk):
    a, b = desk.grade(
        desk.put("in", {"a": desk.notebook("s001", "1"), "b": desk.notebook("s001", "2")})
    ).files
    for account, answer in ((a, "1"), (b, "2"), (a, "1")):
        add_decision(desk.root, "blatt1", account, "s001")
        assert desk.answers(desk.grade()) == {"s001": answer}
    add_decision(desk.root, "blatt1", a, "-")
    assert desk.states(desk.grade()) == ["ignored", "graded"]


def test_a_decision_follows_the_upload_into_the_next_download_but_spares_a_classmates_copy(desk):
    files = {ERIKA: desk.notebook("s001"), MAX: desk.notebook("s001")}
    add_decision(desk.root, "blatt1", desk.grade(desk.put("a.zip", files)).files[1], "-")
    result = desk.grade(desk.put("b.zip", files))
    assert (desk.states(result), result.held) == (["graded", "ignored", "superseded", "ignored"], {})


def test_a_file_name_alone_gives_away_even_another_sheets_notebook(desk):
    desk.take(desk.put("in", {"x/Lösung.ipynb": desk.notebook("s002", sheet="blatt2")}))
    write(desk, "Student;File\nS001;lo\u0308sung.ipynb\n")
    result = desk.grade()
    assert (desk.answers(result), result.held) == ({"s001": "4"}, {})


def test_a_download_given_by_mistake_is_discarded_in_one_row(desk):
    wrong = {ERIKA: desk.notebook("s001", sheet="blatt2"), MAX: desk.notebook("s002", sheet="blatt2")}
    assert len(desk.grade(desk.put("blatt2.zip", wrong)).held) == 2
    write(desk, "file,student\nblatt2.zip,-\n")
    assert desk.states(desk.grade()) == ["ignored", "ignored"]


def test_deciding_again_keeps_the_other_rows_and_columns(desk):
    a, _ = desk.grade(desk.put("in", {"=a": b"1", "b": b"2"})).files
    path = write(desk, f"file;hash;student;why\nin/=a;{a.hash};s001;mail\nb;;-;spam\n")
    add_decision(desk.root, "blatt1", a, "s002")
    assert path.read_text("utf-8-sig") == f"file;hash;student;why\nb;;-;spam\nin/=a;{a.hash};s002;mail\n"


def test_a_person_can_enter_the_time_that_canvas_withholds(desk):
    desk.settings = {"due": parse_time("2027-01-15 23:59", "Europe/Berlin"), "late": Late(per_day=0.25)}
    desk.take(desk.put("muellererika_LATE_4711_100_a.ipynb", desk.notebook("s001")))
    write(desk, "file,student,time\nmuellererika_LATE_4711_100_a.ipynb,,16.01.2027 23:30\n")
    late = desk.lateness("s001", desk.grade().chosen["s001"])
    assert (late.days, late.kept, late.undecided) == (1, 0.75, "")


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("blatt1.ipynb,,s001,", "row 2 fits 2 files"),
        ("typo.ipynb,,s001,", "row 2: no file 'typo.ipynb'"),
        (f"{ERIKA},{'0' * 64},s001,", "with this hash"),
        (f"{ERIKA},,,", "row 2 needs a file and a student"),
        (f"{ERIKA},,,16.01.2027, 08:30", "row 2: the time is split over two cells"),
        (f"{ERIKA},,,soon", "row 2: 'soon' cannot be read"),
    ],
)
def test_a_row_that_is_unclear_is_named(desk, row, message):
    write(desk, f"file,hash,student,time,by\n{row}\n")
    with pytest.raises(BlattwerkError, match=message):
        desk.grade(desk.put("a.zip", {ERIKA: desk.notebook("s001"), MAX: desk.notebook("s002")}))
