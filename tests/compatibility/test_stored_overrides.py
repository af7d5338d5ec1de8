"""0.1.0-review/ is a course of invented students after three decisions on the review page of 0.1.0.

That page wrote one point and the comment "2 slips" as `1,2 slips`, just as a person types 1.2 points.
"""

import os
import shutil
from pathlib import Path

import pytest

from blattwerk.errors import BlattwerkError
from blattwerk.generator.course.course import Course
from blattwerk.grader.grading.options import GradeOptions
from blattwerk.grader.grading.pipeline import grade

DECIDED = {"s1": (1, "2 slips"), "s2": (0.5, "3 slips"), "s3": (1, "2")}


@pytest.fixture
def root(tmp_path):
    return shutil.copytree(Path(__file__).with_name("0.1.0-review"), tmp_path / "course")


def decided(root, **options):
    course = Course(root)
    students = grade(course, course.sheet("b"), [], GradeOptions(**options)).results.students
    parts = {id: student.parts["q1_variance"] for id, student in students.items()}
    return {id: (part.points, part.override.comment) for id, part in parts.items()}


def type_over(root, old, new):
    table = root / "overrides/b.csv"
    table.write_bytes(table.read_bytes().replace(old, new))


@pytest.mark.parametrize("has_results", [True, False])
def test_the_old_pages_rows_keep_their_marks_and_outlast_the_results(root, has_results):
    if not has_results:
        shutil.rmtree(root / "results")
    before = (root / "overrides/b.csv").read_bytes()
    assert decided(root, dry_run=True) == DECIDED
    assert (root / "overrides/b.csv").read_bytes() == before
    assert decided(root) == DECIDED
    shutil.rmtree(root / "results")
    assert decided(root) == DECIDED


@pytest.mark.parametrize("cells", [b"0.5,3 slips", b"1,2 slips"])
def test_a_decimal_comma_typed_over_such_a_row_is_refused(root, cells):
    type_over(root, cells, b"1,5 gut")
    with pytest.raises(BlattwerkError, match="'1,5 gut' could be one number or two cells"):
        decided(root)


def test_a_course_without_results_is_trusted_only_once(root):
    shutil.rmtree(root / "results")
    decided(root)
    shutil.rmtree(root / "results")
    type_over(root, b"0.5,3 slips", b"1,5 gut")
    with pytest.raises(BlattwerkError, match="row 3: '1,5 gut'"):
        decided(root)


def test_an_own_column_after_the_points_counts_as_it_was_graded_until_the_table_is_edited(root):
    table = root / "overrides/b.csv"
    table.write_text(
        "student,variable,points,tutor\ns1,q1_variance,1,2\ns2,q1_variance,0\ns3,q1_variance,1\n"
    )
    with pytest.raises(BlattwerkError, match="row 2: '1,2'"):
        decided(root)
    os.utime(table, (0, 0))
    assert decided(root) == decided(root) == {"s1": (1, ""), "s2": (0, ""), "s3": (1, "")}


def test_the_table_is_migrated_once_and_the_results_are_never_consulted_again(root):
    table = root / "overrides/b.csv"
    before = table.read_bytes()
    decided(root)
    assert b"1,'2 slips" in table.read_bytes()
    table.write_bytes(before)
    with pytest.raises(BlattwerkError, match="'1,2 slips' could be one number or two cells"):
        decided(root)
