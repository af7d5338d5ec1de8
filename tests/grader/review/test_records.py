import pytest
from school import LECTURE, School

from blattwerk.grader.review.records import ReviewRecords
from blattwerk.grader.status import SheetRecords


@pytest.mark.parametrize("file", ["exercises/own/en.md", "exercises/algebra/own/en.md", "lib/helpers.py"])
def test_the_course_is_loaded_again_when_an_exercise_or_shared_code_is_edited(tmp_path, file):
    school = School(tmp_path, LECTURE)
    school.write(file, "")
    records = ReviewRecords(SheetRecords(*school.open()))
    before = records.course
    assert records.course is before
    school.write(file, "# edited")
    assert records.course is not before
