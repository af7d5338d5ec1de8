"""An exam with `shuffle` and a pool, from its papers to the site and the exports."""

import io

import pytest
from exam_hall import Hall
from pypdf import PdfReader
from visitors import Visitor, configure, links

from blattwerk.errors import BlattwerkError
from blattwerk.generator.course.events import Excused, Objection, ShowExams
from blattwerk.grader.grading.paper_marks import read_paper_marks
from blattwerk.grader.review.records import ReviewRecords
from blattwerk.portal.app import application
from blattwerk.portal.exports import Exports
from blattwerk.portal.site import Site

pytestmark = pytest.mark.slow
EXERCISE = """
from blattwerk import Exercise

exercise = Exercise()

@exercise.draw
def draw(rng):
    return {"n": rng.integer(10_000, 99_999)}

@exercise.number()
def double(n):
    return 2 * n
"""
SHEET = """exam = true
shuffle = true
paper = { spares = 1, extra_sheets = 0, room_mm = 0 }
[[exercise]]
use = "own"
[[exercise]]
pool = [{ use = "own", id = "b" }, { use = "own", id = "c" }, { use = "own", id = "d" }]
draw = 2
"""


class OwnHall(Hall):
    def set(self, sheet):
        self.write("exercises/own/exercise.py", EXERCISE)
        self.write("exercises/own/en.md", "# Doubling\nLet n be <<n>>.\n## double\nCompute twice $n$.\n")
        configure(self, 'objection_days = 7\nstaff = ["TA"]\n')
        super().set(sheet)


@pytest.fixture
def hall(tmp_path):
    return OwnHall(tmp_path / "course", SHEET, students=1, language="en")


def givens(pdf):
    text = " ".join(" ".join(page.extract_text() for page in PdfReader(io.BytesIO(pdf)).pages).split())
    return [each.partition(".")[0] for each in text.split("Let n be ")[1:]]


def test_labels_and_downloads_are_those_of_the_paper_that_was_written(hall, in_process):
    hall.scan(hall.pages("S1"))
    hall.give("S1", "s1")
    hall.read("S1", dict.fromkeys(hall.printed[hall.codes["S1"]].variables, ""))
    hall.decide(ShowExams, is_open=True)
    on_paper = {
        box.variable: box.label for task in read_paper_marks(hall.root, "b", "s1") for box in task.boxes
    }
    assert [*on_paper] != [*hall.parts("s1")]
    assert ReviewRecords(hall.records()).labels_of("s1") == on_paper

    addresses, app = links(hall), application(Site(hall.root))
    student, ta = Visitor(app, addresses["s1"]), Visitor(app, addresses["TA"])
    student.open("/sheets/b/feedback")
    for variable in on_paper:
        student.post("/sheets/b/objections", variable=variable, points="0", text="Look again")
        assert ta.get(f"/staff/sheets/b/objections/s1/{variable}").status_code == 200
    assert {each.variable: each.label for each in hall.records().events.of_kind(Objection)} == on_paper

    printed = givens((hall.root / "release" / "b-print.pdf").read_bytes())
    assert len(printed) == 6
    assert givens(student.get("/sheets/b/files/b.pdf").data) == printed[3:]
    assert givens(ta.get("/staff/sheets/b/students/s1/sheet.pdf").data) == printed[3:]


def test_no_export_hands_the_exam_out_before_its_inspection(hall):
    course, sheet = hall.open()
    exports = Exports(course)
    with pytest.raises(BlattwerkError, match="not open for inspection"):
        exports.handout(sheet, None, "")
    with pytest.raises(BlattwerkError, match="not open for inspection"):
        exports.moodle_sheets(sheet, None)
    assert not list(hall.root.glob("exports/**/*.zip"))
    hall.decide(ShowExams, is_open=True)
    assert exports.handout(sheet, None, "").written


def test_an_excused_student_gets_no_grade_for_their_paper(hall):
    def grade():
        course, sheet = hall.open()
        found = Exports(course).exam_grades(sheet)[1]["s1"]
        return found.grade, found.doubt

    hall.scan(hall.pages("s1"))
    hall.read("s1", dict.fromkeys(hall.parts("s1"), ""))
    assert grade() == ("5,0", "")
    hall.decide(Excused, students=("s1",), is_excused=True)
    assert grade() == ("", "excused")
