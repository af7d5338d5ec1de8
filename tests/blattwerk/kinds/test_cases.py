"""Functions that are defined by cases."""

from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sympy import Abs, And, Eq, Piecewise, Rational, Symbol, exp, integrate, pi, sign, sin

from blattwerk import check
from blattwerk.grader.marking.check import prepared
from blattwerk.grader.marking.judge import judge_by_truth
from blattwerk.kinds import Answer

X, A, N = Symbol("x", real=True), Symbol("a", positive=True), Symbol("n", integer=True)
DENSITY = Piecewise((2 * X, And(X >= 0, X <= 1)), (0, True))
STEPS = Piecewise((0, X < 0), (Rational(1, 2), Rational(3, 2) > X), (1, True))
MASSES = Piecewise((Rational(1, 4), Eq(X, 0)), (Rational(3, 4), Eq(X, 1)), (0, True))


def rows(table):
    return [row.replace(" ⏎ ", "\n") for line in table.strip().splitlines() for row in line.split(" ¦ ")]


@pytest.mark.parametrize(
    "text",
    rows(r"""
x für x ≥ 0; -x sonst ¦ x für x >= 0, -x für x < 0 ¦ x, falls x > 0, sonst -x ¦ x if x > 0 else -x
f(x) = x für x>=0 und f(x) = -x für x<0 ¦ x, x >= 0; -x, x < 0 ¦ f(x) = { x, x >= 0 ⏎ -x, sonst }
{x für x >= 0, -x sonst ¦ für x >= 0: x; für x < 0: -x ¦ x >= 0: x ⏎ sonst: -x ¦ x (x >= 0), -x (x < 0)
wenn x > 0, dann x, sonst -x ¦ if x > 0 then x else -x ¦ x für x ∈ [0, ∞); -x sonst
x for x > 0, -x otherwise
\begin{cases} x & x \ge 0 \\ -x & \text{sonst} \end{cases} ¦ Piecewise((x, x >= 0), (-x, True))
$f(x) = \begin{cases} x, & \text{für } x \geq 0, \\ -x, & \text{für } x < 0. \end{cases}$
\left\{\begin{array}{ll} x & x>0 \\ 0 & x=0 \\ -x & x<0 \end{array}\right. ¦ x für x > 0, -x für x < 0
Ich glaube x für 2x > 0; 0 für x = 0; -x sonst, weil es der Betrag ist ¦ x if x > 1 else x if x > 0 else -x
"""),
)
def test_cases_are_read_as_people_write_them(text):
    assert check(text, Abs(X)).verdict == "correct"
    assert check(text, X).verdict == "wrong"


@pytest.mark.parametrize(
    ("text", "truth", "verdict"),
    [
        ("2x für 0 <= x <= 1, 0 sonst", DENSITY, "correct"),
        ("0 für x < 0 oder x > 1; 2x sonst", DENSITY, "correct"),
        ("2x für x ≥ 0 und x ≤ 1, 0 für x<0, x>1", DENSITY, "correct"),
        ("2x für x ∈ [0,1], 0 sonst", DENSITY, "correct"),
        ("2x für 0 <= x <= 1001/1000; 0 sonst", DENSITY, "wrong"),
        ("2x für 0 <= x <= 1,001; 0 sonst", DENSITY, "unreadable"),  # It may be a rounding.
        ("2x für 0 <= x <= 1,5; 0 sonst", DENSITY, "wrong"),
        ("2x für 0 <= x <= 1", DENSITY, "unreadable"),
        ("2x", DENSITY, "wrong"),
        ("0 für x<0; 0,5 für 0<=x<1,5; 1 für x>=1,5", STEPS, "correct"),
        ("0 für x<0; 0,5 für 0<=x<1,5", STEPS, "wrong"),
        ("0 für x<0; 1/2 für x>=0; 1 für x>=3/2", STEPS, "unreadable"),
        ("1/4 für x = 0, 3/4 für x = 1, 0 sonst", MASSES, "correct"),
        ("3/4 für x = 0, 1/4 für x = 1, 0 sonst", MASSES, "wrong"),
        ("0", MASSES, "wrong"),
        ("5 für x = 2, x sonst", X, "wrong"),
        ("1 für x >= 0, -1 sonst", sign(X), "wrong"),
        ("sin(x)/x", Piecewise((1, Eq(X, 0)), (sin(X) / X, True)), "wrong"),
        ("min(2x, 9 - x)", Piecewise((2 * X, X < 3), (9 - X, True)), "correct"),
        ("sin x für 0 < x < π; 0 sonst", Piecewise((sin(X), (X >= 0) & (pi >= X)), (0, True)), "correct"),
        ("a e^(-ax) für x ≥ 0; 0 sonst", A * Piecewise((exp(-A * X), X >= 0), (0, True)), "correct"),
        ("1 für n > 3; 0 sonst", Piecewise((1, N >= 4), (0, True)), "correct"),
        ("1 für n > 4; 0 sonst", Piecewise((1, N >= 4), (0, True)), "wrong"),
        ("9^9^9 für x > 0; 0 sonst", DENSITY, "unreadable"),
        ("; ".join(f"{n} für x < {n}" for n in range(20)), STEPS, "unreadable"),
    ],
)
def test_cases_are_compared_on_every_piece_and_at_single_points(text, truth, verdict):
    assert check(text, truth).verdict == verdict


@pytest.mark.parametrize(
    ("text", "truth"),
    [
        ("2x für 0 < x < 1; 0 sonst", DENSITY),
        ("0 für x <= 0; 1/2 für x <= 3/2; 1 sonst", STEPS),
        ("1/a für |x| < a/2; 0 sonst", Piecewise((1 / A, Abs(X) <= A / 2), (0, True))),
    ],
)
def test_the_author_says_whether_the_side_of_a_jump_matters(text, truth):
    verdicts = [check(text, truth, jumps=jumps).verdict for jumps in ("any", "exact", None)]
    assert verdicts == ["correct", "wrong", "review"]


def test_computed_cases_are_right_and_typed_ones_are_shown_and_carried():
    assert check(DENSITY, DENSITY).verdict == check(MASSES, MASSES).verdict == "correct"
    kind, truth = prepared(DENSITY, None, {})
    mark = judge_by_truth(kind, Answer("3x^2 if 0<x<0.5 else 0"), truth)
    assert mark.reading.text("de") == "3 · x^2 für 0 < x ∧ x < 0,5; 0 sonst"
    assert integrate(kind.carry(mark, truth).values[0], (X, -5, 5)) == Rational(1, 8)


LINES = st.lists(st.tuples(st.integers(0, 1), st.integers(0, 1)), min_size=3, max_size=3)
CUTS = st.tuples(
    st.integers(-1, 0), st.integers(1, 2), st.sampled_from(["<", "<="]), st.sampled_from(["<", "<="])
)


@pytest.mark.slow
@settings(max_examples=150)
@given(LINES, CUTS, CUTS, st.integers(0, 3))
def test_the_verdict_agrees_with_a_table_of_values(lines, cuts, other_cuts, changed):
    def table(lines, cuts):
        def case(x):
            holds = [
                x < cut or (x == cut and sign == "<=") for cut, sign in zip(cuts[:2], cuts[2:], strict=True)
            ]
            return lines[[*holds, True].index(True)]

        return [case(x)[0] * x + case(x)[1] for x in (Fraction(n, 4) for n in range(-12, 16))]

    others = [(slope, offset + (at == changed)) for at, (slope, offset) in enumerate(lines)]
    conditions = [cut > X if sign == "<" else cut >= X for cut, sign in zip(cuts[:2], cuts[2:], strict=True)]
    truth = Piecewise(*zip((m * X + b for m, b in lines), [*conditions, True], strict=True))
    words = [*(f"für x {other_cuts[at + 2]} {other_cuts[at]}" for at in (0, 1)), "sonst"]
    text = "; ".join(f"{m}x + {b} {word}" for (m, b), word in zip(others, words, strict=True))
    verdict = check(text, truth, symbols=[X], jumps="exact").verdict
    assert (verdict == "correct") == (table(lines, cuts) == table(others, other_cuts))
