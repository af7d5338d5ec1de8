import json

import pytest
from school import THIRDS, School, blattwerk

from blattwerk.generator.issue import sources_digest
from blattwerk.grader.grading.current import current
from blattwerk.grader.grading.live import LiveGrader, catch_up

CHANGE = "s1: 0 -> 2 (q1_variance wrong 0 -> correct 2)"


@pytest.fixture
def school(tmp_path):
    school = School(tmp_path, THIRDS)
    school.generate()
    school.hand_in(school.notebook(q1_variance="38/9"))
    school.grade()
    return school


@pytest.fixture
def upgraded(school, monkeypatch):
    """Graded by an engine that differs, and gave another mark."""
    with monkeypatch.context() as patch:
        patch.setattr(sources_digest, "_MATHEMATICS", ())
        sources_digest.engine_digest.cache_clear()
        school.grade()
    sources_digest.engine_digest.cache_clear()
    results = json.loads((school.root / "results/b/results.json").read_bytes())
    results["students"]["s1"]["points"] = 0
    results["students"]["s1"]["parts"]["q1_variance"] |= {"verdict": "wrong", "points": 0}
    school.write("results/b/results.json", json.dumps(results))
    return school


def test_an_export_marks_again_once_after_an_upgrade(upgraded):
    graded, is_regraded = current(*upgraded.open())
    assert is_regraded and list(map(str, graded.changes)) == [CHANGE]
    assert "another version" in graded.notices[0]
    assert not current(*upgraded.open())[1]


def test_the_review_page_marks_everyone_again_after_an_upgrade(upgraded):
    assert catch_up(upgraded.root, "b").changes == [CHANGE]
    assert catch_up(upgraded.root, "b").changes == []


@pytest.mark.slow
def test_the_review_page_prints_the_changes(upgraded, capsys):
    with LiveGrader(upgraded.root, report=print) as grader:
        grader.wake("b")
        grader.finish()
    assert CHANGE in capsys.readouterr().out


@pytest.mark.slow
def test_the_terms_table_prints_the_changes(upgraded):
    assert CHANGE in blattwerk("grades", cwd=upgraded.root).stdout


def test_a_run_that_dies_at_the_report_leaves_no_results_that_pass_for_current(school, monkeypatch):
    school.hand_in(school.notebook("s2", q1_variance="38/9"), "s2.ipynb")
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr("blattwerk.grader.reports.publish.report_page", lambda *_: 1 / 0)
        school.grade()
    assert [change.student for change in current(*school.open())[0].changes] == ["s2"]


def test_a_missing_report_is_written_again(school):
    (report := school.root / "results/b/report.html").unlink()
    current(*school.open())
    assert report.exists()
