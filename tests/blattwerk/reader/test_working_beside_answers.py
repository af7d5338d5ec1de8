"""Working that stands beside an answer never makes it wrong. All answers are invented."""

import pytest
from sympy import Eq, FiniteSet, Interval, Matrix, Symbol, oo

from blattwerk import check

x, y = Symbol("x", real=True), Symbol("y", real=True)
ROOTS, FROM_TWO = FiniteSet(2, 3), Interval(2, oo)


@pytest.mark.parametrize(
    ("text", "truth", "verdict"),
    [
        ("(x-2)(x-3) = 0\nx1 = 2\nx2 = 3", ROOTS, "correct"),
        ("D = ℝ \\ {0}, L = {2; 3}", ROOTS, "correct"),
        ("L = {2; 3}, D = ℝ", ROOTS, "correct"),
        ("2x ≥ 4 | :2\nx ≥ 2", FROM_TWO, "correct"),
        ("x > 1\nx < 4", Interval.open(1, 4), "correct"),
        ("x1 = 1, x2 = 4\nL = (1; 4)", Interval.open(1, 4), "correct"),
        ("(x-2)(x-3) = 0, x = 2, x = 3", ROOTS, "unreadable"),
        ("D = 1, x1 = 2, x2 = 3", ROOTS, "unreadable"),
        ("x ≠ 0\nx = 2, x = 3", ROOTS, "unreadable"),
        ("x ∈ ℝ\nx ≥ 2", FROM_TWO, "unreadable"),
        ("x = 1\ny = 2x + 1", Eq(y, 2 * x + 1), "unreadable"),
        ("λ = 1, v = (2,3)", Matrix([2, 3]), "unreadable"),
        ("x = 2, y = 3, f = 13", Matrix([2, 3]), "unreadable"),
        ("120 (5·4·3·2·1)", 120, "unreadable"),
        ("5 ± 1", Interval(4, 6), "review"),
        ("4 - 6", Interval(4, 6), "review"),
        ("{4; 6}", Interval(4, 6), "wrong"),
        ("(x-2)(x-3) = 0", ROOTS, "wrong"),
        ("x1 = 5\nx2 = 7", ROOTS, "wrong"),
        ("x = 1\ny = 2x + 2", Eq(y, 2 * x + 1), "wrong"),
        ("x = 5, y = 7", Matrix([2, 3]), "wrong"),
        (r"\left(\frac{1}{2},\ \sqrt{5}\right)", Matrix([2, 3]), "wrong"),
        (r"\{\frac{1}{2}; \arctan 5; sqrt(7)\}", ROOTS, "wrong"),
        ("7 (3+4)", 49, "correct"),
    ],
)
def test_working_is_told_from_the_answer_or_left_to_a_person(text, truth, verdict):
    assert check(text, truth).verdict == verdict
