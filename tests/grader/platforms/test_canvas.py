import pytest
from school import LECTURE

from blattwerk.errors import BlattwerkError

GRADEBOOK = """\
Student,ID,SIS User ID,SIS Login ID,Section,Blatt (71),Blatt 2 (72),Current Score
,,,,,Manual Posting,,
    Points Possible,,,,,12.00,3.00,(read only)
"s1, Invented",901,s1,a,ML,{},{},50.00
"s2, Invented",902,s2,b,ML,{},EX,50.00
"s3, Invented",903,s3,c,ML,,2.00,50.00
"s4, Invented",904,s4,d,ML,,,
"Student, Test",999,,e,ML,,,
"""


def exported(school):
    return (school.root / "exports/b/canvas-gradebook.csv").read_text(encoding="utf-8-sig")


def test_the_column_named_like_the_sheet_is_filled_and_scaled_and_all_else_is_kept(graded, run):
    graded.write("gb.csv", GRADEBOOK.format("", "1.00", ""))
    said = run("export", "canvas", "b", "--gradebook", "gb.csv")
    assert exported(graded) == GRADEBOOK.format("12.00", "1.00", "2.00")
    assert "Under review, left empty: s3" in said


@pytest.mark.slow
@pytest.mark.parametrize("column", ["Blatt 2", "blatt2", "72", "Blatt 2 (72)"])
def test_another_column_can_be_chosen_and_the_excused_and_unsettled_keep_their_cells(graded, run, column):
    graded.write("gb.csv", GRADEBOOK.format("", "1.00", ""))
    said = run("export", "canvas", "b", "gb.csv", "--column", column)
    assert exported(graded) == GRADEBOOK.format("", "3.00", "")
    assert "stored grade stays: s3 (2.00)" in said


def test_a_gradebook_with_semicolons_gets_decimal_commas(graded, run):
    def german(text):
        return text.replace(", ", " ").replace('"', "").replace(",", ";").replace(".", ",")

    graded.write("gb.csv", german(GRADEBOOK.format("", "", "")))
    run("export", "canvas", "b", "gb.csv")
    assert exported(graded) == german(GRADEBOOK.format("12.00", "", "2.00"))


def test_an_empty_first_column_is_dropped_since_canvas_goes_by_position(graded, run):
    lines = GRADEBOOK.format("", "", "").splitlines(keepends=True)
    graded.write("gb.csv", "".join(f",{line}" for line in lines))
    run("export", "canvas", "b", "gb.csv")
    assert exported(graded) == GRADEBOOK.format("12.00", "", "2.00")


@pytest.mark.slow
@pytest.mark.parametrize(("void", "grade"), [('["variance"]', "18.00"), ("true", "")])
def test_an_excuse_and_a_void_part_reach_canvas(graded, run, void, grade):
    graded.set(f'excused = ["s2"]\n{LECTURE}void = {void}')
    graded.write("gb.csv", GRADEBOOK.format("", "1.00", ""))
    run("export", "canvas", "b", "gb.csv")
    assert exported(graded) == GRADEBOOK.format(grade, "1.00", "EX")


def test_no_column_is_guessed(graded, run):
    graded.write("gb.csv", GRADEBOOK.format("", "", "").replace("Blatt (71)", "Quiz (71)"))
    with pytest.raises(BlattwerkError, match=r"--column: 'Quiz \(71\)', 'Blatt 2 \(72\)'"):
        run("export", "canvas", "b", "gb.csv")


SPLIT = """\
LastName,FirstName,ID,SIS User ID,SIS Login ID,Section,Blatt (71)
    Points Possible,,,,,,12.00
s1,Invented,901,s1,a,ML,{}
s2,Invented,902,s2,b,ML,{}
Student,Test,999,,e,ML,
"""


def test_a_gradebook_with_split_names_serves_as_the_roster_and_is_filled_in(graded, run):
    for name in ("gb.csv", "roster.csv"):
        graded.write(name, SPLIT.format("", ""))
    assert [student.name for student in graded.open()[0].roster] == ["Invented s1", "Invented s2"]
    assert "fits no one" not in run("export", "canvas", "b", "gb.csv")
    assert exported(graded) == SPLIT.format("12.00", "2.00")
