import random
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sympy import FiniteSet, I, Interval, Rational, S, Symbol, Union, oo, sqrt

from blattwerk import check
from blattwerk.kinds import Answer, kind_named
from blattwerk.maths.computed import Exact, Tupled

ROOTS = FiniteSet(-7, 6)
STEPS = Interval.open(0, Rational(1, 4))
OUTSIDE = Union(Interval(-oo, -2), Interval.open(3, oo))
A = Symbol("a", positive=True)

RIGHT = {
    ROOTS: [
        *("{-7; 6}", "{6, -7}", "-7,6", "6 und -7", "x = 6 oder x = -7", "x_1 = -7, x_2 = 6", "x1=6; x2=-7"),
        *("L = {-7; 6}", r"\mathbb{L} = \{-7, 6\}", "x ∈ {6; -7}", "[-7, 6]", "(6, -7)", "x = 6 v x = -7"),
        *("Die Nullstellen sind 6 und -7.", "Lösungsmenge: {6; -7}", "λ₁ = 6, λ₂ = -7", "-1/2 ± 13/2"),
        *(
            "x_{1,2} = (-1 ± 13)/2",
            "x = 6\nx = -7",
            "{6} ∪ {-7}",
            "{6; 6; -7}",
            "𝕃 = {−7; 6}",
            "x1/2 = -0,5 ± 6,5",
        ),
    ],
    STEPS: [
        *(
            "]0; 1/4[",
            "(0; 0,25)",
            "(0, 0.25)",
            "0 < x < 0,25",
            "0<η<1/4",
            "1/4 > eta > 0",
            "x > 0 und x < 1/4",
        ),
        *(
            "η ∈ ]0; 0,25[",
            "{x ∈ ℝ | 0 < x < 1/4}",
            r"\left(0, \frac14\right)",
            "(0,0,25)",
            "x > 0, x < 0,25",
        ),
        *("für 0 < η < 0,25", r"0 < \eta < \frac{1}{4}", "]0;0,25["),
    ],
    OUTSIDE: [
        *(
            "]-∞; -2] ∪ ]3; ∞[",
            "x <= -2 oder x > 3",
            "ℝ \\ ]-2; 3]",
            "(-inf, -2] U (3, inf)",
            "x ≤ -2, x > 3",
        ),
        *(r"(-\infty, -2] \cup (3, \infty)", "R ohne (-2; 3]", "]-oo; -2] ∪ ]3; oo["),
    ],
    S.Reals - FiniteSet(2): [
        "ℝ \\ {2}",
        "R\\{2}",
        "x ≠ 2",
        "x != 2",
        r"\mathbb{R} \setminus \{2\}",
        "R - {2}",
    ],
    FiniteSet(-sqrt(2), sqrt(2)): ["±√2", "x = +-sqrt(2)", "{-1,41; 1,41}", "-1.414, 1.414", "{-1,41, 1,41}"],
    FiniteSet(Rational(3, 2)): ["{1,5}", "x = 1,5", "3/2", "x = 3/2 = 1,5"],
    FiniteSet(1, 5): ["{1,5}", "1, 5"],
    FiniteSet(1 + 2 * I, 1 - 2 * I): ["1 ± 2i", "{1+2j, 1-2j}"],
    FiniteSet((1, 2), (3, 4)): ["{(1, 2), (3, 4)}", "(3; 4) und (1; 2)", "(1,2),(3,4)"],
    S.EmptySet: ["∅", "{}", "keine Lösung", "no real solutions", "L = { }", r"\emptyset", "[]"],
    S.Reals: ["ℝ", "alle reellen Zahlen", "(-∞, ∞)", "x ∈ R"],
    Interval(0, oo): ["[0; ∞[", "x >= 0", "ℝ₀⁺", "R_{≥0}"],
    Interval.open(-2, 2): ["|x| < 2", "-2 < x < 2"],
    Interval.open(0, 2 / A): ["(0; 2/a)", "0 < x < 2/a"],
}


@pytest.mark.parametrize(("truth", "answer"), [(t, a) for t, answers in RIGHT.items() for a in answers])
def test_each_ordinary_spelling_is_right(truth, answer):
    assert check(answer, truth).verdict == "correct"


@pytest.mark.parametrize(
    ("answer", "truth", "share", "note"),
    [
        ("{6}", ROOTS, "1/2", "incomplete"),
        ("{6; 7}", ROOTS, "1/2", "strays"),
        ("{-7; 6; 1}", ROOTS, "1/2", "strays"),
        ("{-7; -6; 6; 7}", ROOTS, "0", "strays"),
        ("{7; -6}", ROOTS, "0", "nothing_fits"),
        ("∅", ROOTS, "0", "not_empty"),
        ("-7 <= x <= 6", ROOTS, "0", "nothing_fits"),
        ("x^2 + x - 42 = 0", ROOTS, "0", "unsolved"),
        ("[0; 1/4]", STEPS, "1/2", "brackets"),
        ("x < 1/4", STEPS, "0", "nothing_fits"),
        ("{0; 1/4}", STEPS, "0", "nothing_fits"),
        ("x > 3", OUTSIDE, "1/2", "incomplete"),
        ("x^2 > 4", OUTSIDE, "0", "unsolved"),
        ("{1}", S.EmptySet, "0", "nothing_fits"),
    ],
)
def test_each_right_member_earns_its_share_and_listing_many_earns_nothing(answer, truth, share, note):
    found = check(answer, truth)
    assert (found.share, found.note.key) == (Fraction(share), note)


def test_too_few_digits_are_imprecise():
    assert check("{-1,4; 1,4}", FiniteSet(-sqrt(2), sqrt(2))).verdict == "imprecise"


def test_and_between_conditions_that_exclude_each_other_asks_a_person_only_if_or_is_right():
    assert check("x <= -2 und x > 3", OUTSIDE).verdict == "review"
    assert check("x <= -5 und x > 4", OUTSIDE).verdict == "wrong"


@pytest.mark.parametrize("answer", ["; ".join(map(str, range(100))), "{" * 300 + "1" + "}" * 300, "1" * 3000])
def test_what_is_past_the_limits_is_refused(answer):
    assert check(answer, ROOTS).reason == "over_limit"


@pytest.mark.parametrize(
    ("data", "truth"),
    [
        ([6.0, -7.000000001], ROOTS),
        ([{"x": Exact("6")}, {"x": -7}], ROOTS),
        ({Exact("6"): 1, Exact("-7"): 2}, ROOTS),
        ({Exact("x"): 6}, FiniteSet(6)),
        (Tupled([0, 0.25]), STEPS),
        (Exact("]0; 1/4["), STEPS),
        ([], S.EmptySet),
    ],
)
def test_a_computed_set_is_read_like_a_typed_one(data, truth):
    kind = kind_named("set")()
    assert kind.compare(kind.read(Answer(kind.data_to_text(data))), truth).verdict == "correct"


def random_set(rng, depth):
    """The text, and the same set by SymPy's own algebra."""
    if not depth:
        low, left, right = rng.randint(-4, 3), rng.random() < 0.5, rng.random() < 0.5
        if rng.random() < 0.3:
            return f"{{{low}}}", FiniteSet(low)
        high = low + rng.randint(1, 4)
        return f"{'[('[left]}{low}; {high}{'])'[right]}", Interval(low, high, left, right)
    (first, a), (second, b) = (random_set(rng, rng.randrange(depth)) for _ in range(2))
    sign, value = rng.choice([("∪", a | b), ("∩", a & b), ("∖", a - b)])
    return f"({first}) {sign} ({second})", value


@pytest.mark.slow
@given(st.integers())
def test_set_algebra_agrees_with_sympys(seed):
    rng = random.Random(seed)
    (text, value), (_, other) = random_set(rng, 3), random_set(rng, 2)
    assert check(text, value).verdict == "correct"
    assert (check(text, other).verdict == "correct") == (value == other)


@pytest.mark.parametrize(
    ("truth", "answers"),
    [
        (
            S.Reals - Interval(-1, 1),
            "R-[-1,1] ¦ IR-[-1,1] ¦ R/[-1,1] ¦ R minus [-1,1] ¦ R-([-1,0]∪[0,1]) ¦ D = ℝ − [−√(1); 1]",
        ),
        (Interval(0, 6) - Interval.open(1, 2), "[0,6]-(1,2) ¦ [0;6] - ]1;2[ ¦ [0,6]-(ln(e),2)"),
        (FiniteSet(1, 3), "{1,2,3}-{2} ¦ {1,2,3}-(1,3) ¦ {1;3}-∅ ¦ {(4-1)-(1+1); 3}"),
        (Interval.open(0, oo), "R - R_0^- ¦ R^+_0 - {0} ¦ R+ - {0}"),
    ],
)
def test_a_minus_between_sets_is_their_difference(truth, answers):
    assert [answer for answer in answers.split(" ¦ ") if check(answer, truth).verdict != "correct"] == []
