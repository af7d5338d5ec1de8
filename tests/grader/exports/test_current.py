import json
import shutil

import pytest
from school import LECTURE

from generator.errors import BlattwerkError
from grader.exports.current import current


def points(school):
    graded, is_regraded = current(*school.open())
    return [each.points for each in graded.results.students.values()], is_regraded


def test_results_are_made_again_exactly_when_something_behind_them_has_changed(graded):
    assert points(graded) == ([6, 1, 1, 0], False)
    overrides = graded.write("overrides/b.csv", "student,variable,points\ns3,q1_variance,2\n")
    assert points(graded) == ([6, 1, 3, 0], True)
    assert points(graded) == ([6, 1, 3, 0], False)
    overrides.unlink()
    assert points(graded) == ([6, 1, 1, 0], True)
    graded.write("submissions/b/late.ipynb", json.dumps(graded.notebook("s4", q1_bias2=1)))
    assert points(graded) == ([6, 1, 1, 1], True)
    graded.set(LECTURE + "points = 12\n")
    assert points(graded) == ([12, 2, 2, 2], True)
    graded.enrol(["s1", "s2", "s3"])
    assert points(graded) == ([12, 2, 2], True)
    shutil.rmtree(graded.root / "results")
    assert points(graded) == ([12, 2, 2], True)


def test_an_export_never_runs_code_without_isolation_by_itself(graded):
    graded.grade(unisolated=True)
    assert points(graded) == ([6, 1, 1, 0], False)
    graded.write("overrides/b.csv", "student,variable,points\ns3,q1_variance,2\n")
    with pytest.raises(BlattwerkError, match="grade b --unisolated"):
        points(graded)


def test_a_sheet_that_was_never_graded_has_nothing_to_export(school):
    with pytest.raises(BlattwerkError, match="not graded yet"):
        points(school)
