import json
import time
from threading import Event

import pytest
from school import THIRDS, School

from blattwerk.background import Worker
from blattwerk.files import dates
from blattwerk.grader.grading import live, marker
from blattwerk.grader.grading.live import LiveGrader
from blattwerk.grader.intake.hand_ins import store
from blattwerk.grader.results import read_results
from blattwerk.grader.sandbox.runner import Runner
from blattwerk.grader.status import SheetRecords


@pytest.fixture
def school(tmp_path):
    school = School(tmp_path, THIRDS)
    school.generate()
    return school


@pytest.fixture
def grader(school, monkeypatch):
    """It works in this process, and only when told to."""
    monkeypatch.setattr(Worker, "call", lambda _, function, *arguments: function(*arguments))
    return LiveGrader(school.root)


def hand_in(school, student, answer):
    notebook = json.dumps(school.notebook(student, q1_variance=answer)).encode()
    store(school.root, "b", student, dates.now(), "upload", notebook)


def work(grader):
    while grader.step() and not grader.error("b"):
        pass


def points(school):
    results = read_results(school.root, "b")
    return results and [each.points for each in results.students.values()]


def test_a_broken_table_is_reported_and_never_passes_for_current(school, grader):
    work(grader)
    assert points(school) is None
    hand_in(school, "s1", "38/9")
    assert grader.is_behind("b")
    work(grader)
    assert (points(school), grader.is_behind("b")) == ([2, 0], False)
    school.write("overrides/b.csv", "student,variable,points\ns1,q1_variance,many\n")
    work(grader)
    assert grader.is_behind("b") and "many" in grader.error("b")
    school.write("overrides/b.csv", "student,variable,points\ns1,q1_variance,1\n")
    work(grader)
    assert (points(school), grader.is_behind("b")) == ([1, 0], False)


def test_new_work_is_isolated_also_where_a_person_graded_without_isolation(school, grader, monkeypatch):
    hand_in(school, "s1", "38/9")
    school.grade(unisolated=True)
    runners = []
    monkeypatch.setattr(marker, "Runner", lambda isolated: runners.append(isolated) or Runner(isolated))
    hand_in(school, "s2", "38/9")
    work(grader)
    assert (points(school), runners) == ([2, 2], [True])


@pytest.mark.slow
def test_the_real_processes_notice_a_hand_in_and_run_its_slow_code(school, isolation):
    with LiveGrader(school.root):
        hand_in(school, "s2", "0\nimport time; time.sleep(1.1)\nq1_variance = sum([38]) / 9")
        for _ in range(1200):
            if points(school) == [0, 2]:
                break
            time.sleep(0.1)
    assert points(school) == [0, 2]


def test_a_hand_in_goes_before_a_regrading_of_everyone_which_then_goes_on(school, grader, monkeypatch):
    monkeypatch.setattr("blattwerk.grader.grading.live.RUN_SECONDS", 0)
    school.enrol(["s1", "s2", "s3"])
    school.generate()

    def current():
        statuses = SheetRecords(*school.open()).statuses(dates.now())
        return [id for id, status in statuses.items() if status.result]

    for student, sheet in (("s3", THIRDS), ("s2", f"credit.imprecise = 1\n{THIRDS}")):
        school.set(sheet)
        hand_in(school, student, "38/9")
        grader.step()
        assert (current(), grader.is_behind("b")) == ([student], True)
        assert read_results(school.root, "b").students[student].points == 2
        work(grader)
        assert current() == ["s1", "s2", "s3"]
    kept = read_results(school.root, "b")
    assert school.grade(everyone=True).results == kept


@pytest.mark.slow
@pytest.mark.parametrize("code", ["while True: pass", "import time; time.sleep(0.3)"])
def test_slow_code_holds_up_nobody_else_and_gets_the_marks_of_grade(
    school, grader, isolation, monkeypatch, code
):
    monkeypatch.setattr("blattwerk.grader.grading.slow_runs.PATIENCE_SECONDS", 0.15)
    may_end, run_in_full = Event(), live.run_in_full
    monkeypatch.setattr(live, "run_in_full", lambda *run: may_end.wait(60) and run_in_full(*run))
    school.set(f"limits.cell_seconds = 0.6\n{THIRDS}")
    hand_in(school, "s1", f"0\n{code}\nq1_variance = sum([38]) / 9")
    hand_in(school, "s2", "38/9")
    work(grader)  # It comes to rest, although one student waits.
    statuses = SheetRecords(*school.open()).statuses(dates.now())
    assert (statuses["s1"].result, statuses["s2"].result.points, grader.is_behind("b")) == (None, 2, True)
    may_end.set()
    while grader.is_behind("b"):
        grader.step() or time.sleep(0.05)
    kept = read_results(school.root, "b")
    assert kept.students["s1"].status == ("graded" if "sleep" in code else "review")
    assert school.grade(everyone=True).results == kept
