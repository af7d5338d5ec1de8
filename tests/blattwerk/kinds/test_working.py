from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sympy import Derivative, Eq, Or, Rational, Symbol, exp, log, sqrt

from blattwerk import BlattwerkError, check

X = Symbol("x", real=True)
SIMPLIFY = ((X + 2) ** 2 - (X - 2) ** 2 + 2 * X, 10 * X)
SOLVE = (Eq(3 * X + 4, X + 10), Eq(2 * X, 6), Eq(X, 3))
FACTOR = ((X + 1) ** 2 - 4, (X - 1) * (X + 3))


def judged(lines, truth, **options):
    return check(lines.replace(" ⏎ ", "\n"), truth, kind="working", **options)


@pytest.mark.parametrize(
    ("lines", "truth"),
    [
        ("x^2+4x+4 - (x^2-4x+4) + 2x ⏎ = 8x + 2x ⏎ = 10x", SIMPLIFY),
        ("(x+2)^2-(x-2)^2+2x = 8x+2x = 10*x", SIMPLIFY),
        ("T(x) = 8x + 2x (binomische Formeln) ⏎ Zusammenfassen: ⏎ T(x) = 10x  # fertig", SIMPLIFY),
        (r"\begin{aligned} &= 8x + 2x \\ &= 10x \end{aligned}", SIMPLIFY),
        ("1) 8x + 2x ⏎ 2) 10x", SIMPLIFY),
        ("10x", SIMPLIFY),
        ("- 2x + 4 = 10 ⏎ - 2x = 6 ⏎ - x = 3", SOLVE),
        ("- 2x - 2x ⏎ - 4x", (-X * (X + 4) + X**2, -4 * X)),
        ("x^2 + 2x - 3 ⏎ (x - 1)(x + 3) = x^2 + 2x - 3", FACTOR),
        ("x^2 + 2x - 3 ⏎ (x + 3)(x - 1)", FACTOR),
        ("3x + 4 = x + 10 | -x ⏎ 2x + 4 = 10 | -4 ⏎ 2x = 6 | :2 ⏎ x = 3", SOLVE),
        ("2x = 6 <=> 3 = x", SOLVE),
        ("⇔ 2x = 6 ⏎ ⇔ x = 6/2 = 3 ⏎ L = {3}", SOLVE),
        ("x^2 = 9/4 ⏎ x = ±1,5", (Eq(4 * X**2, 9), Or(Eq(X, Rational(3, 2)), Eq(X, Rational(-3, 2))))),
        ("x + 2 = x^2 ⏎ x = 2 oder x = -1 ⏎ x = 2", (Eq(sqrt(X + 2), X), Eq(X, 2))),
        ("-2x > -6 ⏎ x < 3", (4 - 2 * X > -2, X < 3)),
        ("f'(x) = e^x/(1 + e^x) ⏎ = 1/(1 + e^(-x))", (Derivative(log(1 + exp(X)), X), 1 / (1 + exp(-X)))),
    ],
)
def test_a_sound_derivation_is_right_in_any_ordinary_layout(lines, truth):
    assert judged(lines, truth).verdict == "correct"


@pytest.mark.parametrize(
    ("lines", "truth", "share", "key", "line"),
    [
        ("2x + 4 = 10 ⏎ 2x = 14 ⏎ x = 7", SOLVE, "2/3", "broken", "2"),
        ("x^2+4x+4 - x^2-4x+4 + 2x ⏎ = 8 + 2x", SIMPLIFY, "1/2", "broken", "1"),
        ("2x + 4 = 10 ⏎ 2x = 5 ⏎ x = 3", SOLVE, "2/3", "broken", "2"),
        ("x^2 = 4 ⏎ x = 2", (Eq(X**2 + 1, 5), Or(Eq(X, 2), Eq(X, -2))), "1/2", "missing", "2"),
        ("x = 4", SOLVE, "0", "broken", "1"),
        ("1 ⏎ 2 - 1 ⏎ 3 - 2", SIMPLIFY, "0", "broken", "1"),
        ("x = 4 ⏎ x = 4 ⏎ 4 = x", SOLVE, "0", "broken", "1"),
    ],
)
def test_the_first_broken_line_is_named_and_right_steps_after_it_count(lines, truth, share, key, line):
    found = judged(lines, truth)
    assert (found.share, found.note.key, found.note.fields["line"]) == (Fraction(share), key, line)


def test_the_start_typed_back_earns_nothing_and_half_the_way_earns_half():
    assert judged("(x+2)^2 - (x-2)^2 + 2x", SIMPLIFY).share == judged("x + 10 = 3x + 4", SOLVE).share == 0
    assert judged("2x = 6", SOLVE).share == judged("x^2 + 2x - 3", FACTOR).share == Fraction(1, 2)
    assert judged("x^2 + 2x - 3", FACTOR, form="factored").verdict == "wrong_form"


def test_an_author_can_refuse_a_leap():
    assert judged("3x + 4 = x + 10 ⏎ x = 3 ⏎ 3 = x", SOLVE, leap=False).note.key == "leap"
    assert judged("2x = 6 ⏎ x = 3", SOLVE, leap=False).verdict == "correct"


def test_a_line_without_a_place_goes_to_a_person_and_an_unreadable_line_is_named():
    assert judged("(x+5)^2 = x^2+10x+25 ⏎ 10x", SIMPLIFY).verdict == "review"
    assert judged("8x + 2x ⏎ 10x +* (", SIMPLIFY).note.fields == {"line": "2"}
    assert judged("10x ⏎ " * 50, SIMPLIFY).reason == "over_limit"


def test_a_goal_that_does_not_follow_is_the_authors_error():
    with pytest.raises(BlattwerkError, match="does not follow"):
        judged("x = 3", (SOLVE[0], Eq(X, 4)))


@pytest.mark.slow
@settings(max_examples=30)
@given(st.integers(2, 9), st.integers(1, 20), st.integers(-9, 9), st.integers(0, 2))
def test_a_slip_in_any_line_of_a_linear_equation_is_found_there(factor, offset, root, at):
    truth = (Eq((factor + 1) * X + offset, X + factor * root + offset), Eq(X, root))
    roots = [root + (line >= at) for line in range(3)]
    first = f"{factor}x + {offset} = {factor * roots[0] + offset}"
    found = judged(f"{first} ⏎ {factor}x = {factor * roots[1]} ⏎ x = {roots[2]}", truth)
    assert (found.share, found.note.fields["line"]) == (Fraction(2, 3) if at else Fraction(1, 2), str(at + 1))
