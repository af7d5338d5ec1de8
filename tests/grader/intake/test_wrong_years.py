"""A typed hand-in time whose year cannot be meant."""

from datetime import UTC, datetime

import pytest
from school import LECTURE, School

from blattwerk.errors import BlattwerkError
from blattwerk.grader.grading.pipeline import grade


@pytest.mark.slow
@pytest.mark.parametrize("year", [2002, 2202])
def test_a_wrong_year_is_refused_in_the_option_and_in_the_table(tmp_path, year):
    school = School(tmp_path, "due = 2020-01-15\nlate = { per_day = 0.5 }\n" + LECTURE, students=1)
    school.generate()
    path = school.hand_in(school.notebook(q1_variance="8/3"))
    with pytest.raises(BlattwerkError, match="Check the year"):
        grade(*school.open(), [path], time=datetime(year, 1, 15, tzinfo=UTC))
    assert not list(tmp_path.glob("submissions/b/*"))
    school.write("overrides/b.owners.csv", f"file,time\nwork.ipynb,{year}-01-15 10:00\n")
    with pytest.raises(BlattwerkError, match=r"b\.owners\.csv.*Check the year"):
        school.grade()
    school.write("overrides/b.owners.csv", "file,time\nwork.ipynb,2020-01-16 10:00\n")
    assert school.grade().results.students["s1"].points == 1
