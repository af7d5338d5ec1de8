import random

import numpy as np
import pytest

from blattwerk.grader.reports.cohort import Cohort
from blattwerk.grader.reports.statistics import part_figures, scores
from blattwerk.grader.results import Decision, PartResult, StudentResult


def figures_of(students, variables):
    return part_figures(Cohort(dict(enumerate(students))), variables)


def student(*points, status="graded", most=2, late=0):
    parts = {f"p{n}": PartResult("wrong", None, got, most, "1") for n, got in enumerate(points)}
    return StudentResult(status, sum(points) - late, most * len(points), parts, late_deduction=late)


def test_difficulty_and_discrimination_agree_with_numpy():
    rng = random.Random(1)
    table = np.array([[rng.choice([0, 1, 2]) for _ in range(4)] for _ in range(30)])
    figures = figures_of([student(*map(int, row)) for row in table], ["p0", "p1", "p2", "p3"])
    for column, each in zip(table.T, figures.values(), strict=True):
        assert each.difficulty == pytest.approx(column.mean() / 2)
        assert each.discrimination == pytest.approx(np.corrcoef(column, table.sum(axis=1) - column)[0, 1])


def test_there_is_no_discrimination_among_few_or_equal_results():
    assert figures_of([student(0, 0), student(2, 2)], ["p0"])["p0"].discrimination is None
    assert figures_of([student(0.1, n % 3) for n in range(30)], ["p0"])["p0"].discrimination is None
    assert figures_of([student(n % 3) for n in range(30)], ["p0"])["p0"].discrimination is None


def test_an_open_answer_is_no_zero_and_a_decided_one_has_its_points():
    students = [student(2), student(0, status="review"), student(1)]
    students[1].parts["p0"] = PartResult("unreadable", None, 0, 2, "1")
    students[2].parts["p0"] = PartResult(
        "unreadable", None, 1, 2, "1", override=Decision("", "1", stale=False)
    )
    figures = figures_of(students, ["p0"])["p0"]
    assert figures.difficulty == 0.75
    assert figures.verdicts == {"wrong": 1, "unreadable": 1, "decided": 1}


def test_a_part_from_a_pool_counts_only_those_who_drew_it():
    figures = figures_of([student(0), student(0, 2)], ["p1", "p2"])
    assert [(each.asked, each.difficulty) for each in figures.values()] == [(1, 1), (0, None)]


def test_scores_count_finished_marking_before_lateness_and_put_edges_in_the_upper_band():
    students = [student(got, most=7) for got in (0, 0.7, 2.1, 7)]
    students += [student(7, most=7, late=7), student(0, status="review"), student(0, status="missing")]
    found = scores(students)
    assert found.bands == [1, 1, 0, 1, 0, 0, 0, 0, 0, 2]
    assert (found.mean, found.median, found.most) == (pytest.approx(3.36), 2.1, 7)
    assert scores(students[-2:]) is None
