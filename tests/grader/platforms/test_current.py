import json
import shutil
from datetime import UTC, datetime

import pytest
from school import LECTURE

from blattwerk.errors import BlattwerkError
from blattwerk.grader.grading.current import current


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


def test_feedback_without_solutions_is_out_of_date_once_the_extension_has_ended(graded, monkeypatch):
    graded.set(f"due = 2001-01-15\n[extensions]\ns2 = 2999-01-20\n{LECTURE}")
    graded.grade(solutions=True)
    assert (points(graded)[1], "Lösung:" in graded.feedback("s2")) == (False, False)
    monkeypatch.setattr("blattwerk.files.dates.now", lambda: datetime(3000, 1, 1, tzinfo=UTC))
    assert (points(graded)[1], "Lösung:" in graded.feedback("s2")) == (True, True)
