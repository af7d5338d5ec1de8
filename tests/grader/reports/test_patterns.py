import random
from fractions import Fraction
from types import SimpleNamespace

import pytest
import sympy

from blattwerk import Exercise
from blattwerk.grader.reports.cohort import Cohort, Topic
from blattwerk.grader.reports.patterns import find_patterns
from blattwerk.grader.results import PartResult, StudentResult

K = sympy.Symbol("k", positive=True)
NUMBER = Exercise().number()(lambda: 1)


def patterns(rows, part=NUMBER):
    """`rows` hold an answer, its truth, and the truth of another part."""
    students = []
    for answer, truth, other in rows:
        verdict = "correct" if answer == truth else "wrong"
        parts = {
            "a": PartResult(verdict, None, 0, 1, "", str(truth), value=str(answer)),
            "b": PartResult("blank", None, 0, 1, "", str(other)),
        }
        students.append(StudentResult("graded", 0, 2, parts))
    found = find_patterns(
        Cohort(dict(enumerate(students))),
        Topic(
            SimpleNamespace(variant=SimpleNamespace(kind=lambda each: each.kind)), {"a": part, "b": NUMBER}
        ),
        {},
    )
    return [(each.kind, str(each.what), each.count) for each in found]


def numbers(slips, size=40, seed=0):
    """The first students make these slips, a fifth of the others any slip, and the rest none."""
    rng = random.Random(seed)
    for position in range(size):
        truth, other, stray = (Fraction(rng.randint(10, 200), 9) for _ in range(3))
        usual = stray if rng.random() < 0.2 else truth
        yield slips[position](truth, other) if position < len(slips) else usual, truth, other


@pytest.mark.parametrize("rounds", [False, True])
@pytest.mark.parametrize(
    ("slip", "kind", "what"),
    [
        (lambda truth, other: truth * 3 / 2, "ratio", "3/2"),
        (lambda truth, other: -truth, "ratio", "-1"),
        (lambda truth, other: truth - Fraction(1, 3), "offset", "-1/3"),
        (lambda truth, other: other, "part", "b"),
        (lambda truth, other: 0, "value", "0"),
    ],
)
def test_a_shared_slip_is_found_whether_exact_or_rounded(slip, kind, what, rounds):
    def spelt(*values):
        return f"{float(slip(*values)):.2f}" if rounds else slip(*values)

    assert patterns(numbers([spelt] * 14)) == [(kind, what, 14)]


def test_two_slips_in_one_part_are_both_found():
    slips = [lambda truth, _: 2 * truth] * 12 + [lambda truth, _: truth + 50] * 9
    assert patterns(numbers(slips)) == [("ratio", "2", 12), ("offset", "50", 9)]


def test_a_few_students_are_no_pattern():
    double = [lambda truth, _: 2 * truth]
    assert patterns(numbers(double * 3, size=3)) == patterns(numbers(double * 12, size=400)) == []


def test_with_pinned_givens_the_shared_value_is_named_once():
    assert patterns([("2.33", "8/3", 1), ("7/3", "8/3", 1), ("8/3", "8/3", 1)] * 5) == [("value", "7/3", 10)]


@pytest.mark.slow
@pytest.mark.parametrize("size", [20, 60, 500])
def test_stray_errors_and_guessed_small_integers_are_no_pattern(size):
    rng = random.Random(size)
    guesses = [[[rng.randint(1, 5) for _ in range(3)] for _ in range(size)] for _ in range(30)]
    strays = [numbers([], size, seed) for seed in range(30)]
    assert sum(bool(patterns(rows)) for rows in guesses + strays) <= 1


def test_spellings_of_one_wrong_formula_count_together():
    answers = ["(k + 1)/k", "1 + 1/k", "1/k"] * 3 + ["k", "2*k"]
    formula = Exercise().formula(symbols=[K])(lambda: K)
    assert patterns([(answer, "1/k", 1) for answer in answers], formula) == [("formula", "(k + 1)/k", 6)]


def test_a_favourite_wrong_option_is_found_but_not_the_only_wrong_one_of_two():
    def chosen(options, answers):
        part = Exercise().choice(options=list(options))(lambda: "x")
        return patterns([(answer, "x", 1) for answer in answers], part)

    assert chosen("wxyz", "x" * 40 + "y" * 14 + "wz") == [("choice", "y", 14)]
    assert chosen("wxyz", "x" * 40 + "wyz" * 6) == chosen("xy", "x" * 40 + "y" * 20) == []
    assert chosen("xy", "x" * 5 + "y" * 30) == [("choice", "y", 30)]
