from fractions import Fraction

import openpyxl
import pytest
from exam_hall import EXAM
from pypdf import PdfReader
from school import LECTURE, blattwerk

from blattwerk.files import dates
from blattwerk.generator.course.events import ExamRemark
from blattwerk.generator.course.grade_scale import Bonus, GradeScale
from blattwerk.generator.release.generate import generate
from blattwerk.grader.exam.grades import class_grades, exam_grade
from blattwerk.grader.platforms.student_zips import Exported
from blattwerk.grader.results import StudentResult
from blattwerk.portal.exports import Exports

SCALE = GradeScale(bonus=(Bonus(0.8, steps=1),))


@pytest.mark.parametrize(
    ("status", "points", "remark", "shares", "expected"),
    [
        ("graded", 30, "", (0, 0), ("graded", "4,0", "")),
        ("graded", 30, "", (0.8, 1), ("graded", "3,7", "")),
        ("graded", 30, "", (0.7, 0.8), ("open", "", "bonus")),
        ("graded", 29, "", (0.7, 0.8), ("graded", "5,0", "")),
        ("review", 60, "", (0, 0), ("open", "", "review")),
        ("review", 60, "cheated", (0, 0), ("cheated", "", "")),
        ("missing", 0, "", (0, 0), ("open", "", "missing")),
        ("missing", 0, "absent", (0, 0), ("absent", "", "")),
        ("graded", 60, "absent", (0, 0), ("open", "", "has_work")),
    ],
)
def test_a_grade_is_open_while_anything_could_change_it(status, points, remark, shares, expected):
    found = exam_grade(
        SCALE, StudentResult(status, points, 60, {}), remark, [Fraction(str(s)) for s in shares]
    )
    assert (found.state, found.grade, found.doubt) == expected


@pytest.mark.slow
def test_the_bonus_comes_from_the_homework_and_a_remark_in_the_browser_wins_over_the_sheet(hall):
    hall.scan(hall.pages("s1"))
    hall.read("s1", hall.right("s1") | {"q1_variance": ""})
    hall.set(EXAM + '[grades]\nbonus = [{ share = 0.8, steps = 2 }]\nabsent = ["s2"]')

    def grades():
        hall.grade()
        statuses = hall.records().statuses(dates.now())
        found = class_grades(hall.records(), statuses, lambda: Exports(hall.open()[0]).term(Exported()))
        return [each.grade or each.state for each in found.values()]

    assert grades() == ["3,0", "absent"]
    hall.write("sheets/h.toml", f'title = "Homework"\n{LECTURE}')
    course = hall.open()[0]
    generate(course, course.sheet("h"), ["ipynb"])
    hall.write("submissions/h/s1.ipynb", (hall.root / "solutions" / "h" / "s1" / "h.ipynb").read_bytes())
    assert blattwerk("grade", "h", cwd=hall.root).returncode == 0
    hall.decide(ExamRemark, students=("s2",), remark="")
    assert grades() == ["2,3", "open"]
    # With nothing on a second sheet that nobody has graded yet, the share would fall to a half.
    hall.write("sheets/i.toml", f'title = "Homework"\ndue = 2020-01-15T23:59:00\n{LECTURE}')
    generate(course, course.sheet("i"), ["ipynb"])
    assert grades() == ["open", "open"]
    (hall.root / "sheets" / "i.toml").unlink()
    hall.write("course.toml", "sheet_count = 2\n" + (hall.root / "course.toml").read_text(encoding="utf-8"))
    assert grades() == ["open", "open"]


@pytest.mark.slow
def test_the_office_gets_no_grade_while_a_paper_is_nobodys(hall):
    hall.scan(hall.pages("s1") + hall.pages("R1"))
    hall.read("s1", hall.right("s1"))
    hall.decide(ExamRemark, students=("s2",), remark="absent")
    hall.write("office.csv", "REGISTRATION_NUMBER;GRADE\ns1;\ns2;\n")
    run = blattwerk("export", "office", "b", "office.csv", cwd=hall.root)
    assert run.returncode and "Nobody is known to have written on R1" in run.stderr
    assert not (hall.root / "exports").exists()
    hall.give("R1", "")
    assert blattwerk("export", "office", "b", "office.csv", cwd=hall.root).returncode == 0


@pytest.mark.slow
def test_the_exports_write_no_open_grade_and_name_everyone_who_has_none(hall):
    hall.scan(hall.pages("s1") + hall.pages("s2"))
    hall.read("s1", hall.right("s1"))
    before = hall.write(
        "office.csv", '"REGISTRATION_NUMBER";"GRADE"\n"s1";""\n"s2";""\n"s9";""\n'
    ).read_bytes()
    run = blattwerk("export", "office", "b", "office.csv", cwd=hall.root)
    assert "Only in the office's file: s9" in run.stdout
    assert "No grade. The marking is not finished, or an objection waits: s2" in run.stdout
    folder = hall.root / "exports" / "b"
    assert (folder / "office" / "office.csv").read_bytes() == before.replace(b'"s1";""', b'"s1";"1.0"')
    rows = list(openpyxl.load_workbook(folder / "exam-grades.xlsx").active.values)
    assert [row[2:5] for row in rows[1:]] == [("graded", "1,0", 6), ("open", "", None)]
    assert "Not marked to the end: s2" in blattwerk("export", "archive", "b", cwd=hall.root).stdout
    (pdf,) = (folder / "archive").iterdir()
    assert "Note 1,0" in PdfReader(pdf).pages[0].extract_text()
