import shutil

import pytest
from school import School

from blattwerk.errors import BlattwerkError
from blattwerk.grader.platforms.student_zips import released

EXERCISE = """
from blattwerk import Exercise
exercise = Exercise()

@exercise.draw
def draw(rng):
    return {"n": rng.integer(1, 50)}

@exercise.number()
def double(n):
    return 2 * n
"""


def test_the_files_that_a_sheet_needs_go_out_with_it_and_no_stray_file_does(tmp_path):
    school = School(tmp_path, '[[exercise]]\nuse = "own"\n')
    school.write("exercises/own/exercise.py", EXERCISE)
    school.write("exercises/own/de.md", "# A\n<<n>> [Daten](daten.csv)\n## double\nWas?\n### solution\nSo.\n")
    school.write("exercises/own/daten.csv", "x\n1\n")
    school.generate()
    school.write("release/b/s1/loesung.pdf", b"%PDF")
    course, sheet = school.open()
    assert sorted(released(course, sheet, course.roster[0])) == ["b.ipynb", "daten.csv"]
    shutil.rmtree(tmp_path / ".cache")
    with pytest.raises(BlattwerkError, match="generate b"):
        released(course, sheet, course.roster[0])
