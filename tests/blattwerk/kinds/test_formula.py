import random

import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st
from sympy import Abs, Rational, Symbol, atan, cos, exp, expand, factor, log, sin, sqrt

from blattwerk import BlattwerkError, check

X, Y = Symbol("x", real=True), Symbol("y", real=True)

FORMS = [
    (
        "factored",
        2 * X**2 - 8,
        ["2(x-2)(x+2)", "-2(2-x)(x+2)", "2x^2-8 = 2(x+2)(x-2)"],
        ["2x^2 - 8", "2(x^2-4)", "(2x-4)(x+2)"],
    ),
    ("factored", X**2 * Y - Y, ["y(x-1)(x+1)"], ["(xy-y)(x+1)", "y*x*(x - 1/x)", "y(x-1)(x+1) + 0"]),
    ("factored", X**2 - Rational(1, 4), ["(x-0,5)(x+0,5)", "(2x-1)(2x+1)/4"], ["x^2 - 1/4"]),
    ("factored", (X - sqrt(2)) * (X + sqrt(2)), ["(x+√2)(x-√2)"], ["x^2 - 2"]),
    ("expanded", (X + 1) ** 2 / 2, ["x^2/2 + x + 1/2", "(x^2+2x+1)/2"], ["(x+1)^2/2", "x(x/2+1) + 1/2"]),
    ("single_fraction", 1 / X + 1 / Y, ["(x+y)/(xy)", r"\frac{x+y}{x y}"], ["1/x + 1/y", "(1 + x/y)/x"]),
    ("lowest_terms", (X + 1) / (2 * X), ["(x+1)/(2x)"], ["(2x+2)/(4x)", "(x^2-1)/(2x(x-1))"]),
    ("lowest_terms", Rational(8, 3), ["8/3", "16/6 = 8/3", "2 2/3"], ["16/6", "2,67", "1 + 5/3", "-8/-3"]),
]


@pytest.mark.parametrize(("form", "truth", "right", "unfinished"), FORMS)
def test_the_right_value_in_another_form_is_wrong_form_and_earns_nothing(form, truth, right, unfinished):
    assert {answer: check(answer, truth, form=form).verdict for answer in right} == dict.fromkeys(
        right, "correct"
    )
    for answer in unfinished:
        found = check(answer, truth, form=form)
        assert (answer, found.verdict, found.share, found.note.key) == (answer, "wrong_form", 0, form)
    assert check("17", truth, form=form).verdict == "wrong"


def test_functions_around_a_polynomial_are_no_factors_and_a_huge_factor_goes_to_a_person():
    assert check("abs(x^2 - 1) * sign(x^2 - 1)", X**2 - 1, form="factored").verdict == "wrong_form"
    assert check("x^20 + x + 3", X**20 + X + 3, form="factored").verdict == "review"


@pytest.mark.slow
@settings(max_examples=40)
@given(st.integers())
def test_what_sympy_factors_is_factored_and_what_it_expands_is_expanded(seed):
    rng = random.Random(seed)
    first, second = (
        rng.randint(1, 4) * X + rng.choice([-3, -2, 1, 5]) * rng.choice([1, Y]) for _ in range(2)
    )
    factored, expanded = str(factor(first * second)), str(expand(first * second))
    verdicts = [
        check(a, first * second, form=f).verdict
        for f in ("factored", "expanded")
        for a in (factored, expanded)
    ]
    assert verdicts == ["correct", "wrong_form", "wrong_form", "correct"]


@pytest.mark.parametrize(
    ("answer", "truth", "plain", "with_constant"),
    [
        ("x^3/3 + C", X**3 / 3, "correct", "correct"),
        ("F(x) = (x^3 - k)/3", X**3 / 3, "correct", "correct"),
        ("x^3/3 + 7", X**3 / 3, "correct", "wrong_form"),
        ("x^3/3 + c^2", X**3 / 3, "correct", "wrong_form"),
        ("C*x^3/3", X**3 / 3, "wrong", "wrong"),
        ("2x + C", X**3 / 3, "wrong", "wrong"),
        ("-cos(x)^2 + C", sin(X) ** 2, "correct", "correct"),
        ("-cos(2x)/2 + const", 1 - cos(X) ** 2, "correct", "correct"),
        ("ln(K|2x|)", log(Abs(X)), "correct", "correct"),
        ("ln(x) + C", log(Abs(X)), "wrong", "wrong"),
        ("-atan(1/x) + C", atan(X), "correct", "correct"),
        ("e^(2x) + C", exp(2 * X) / 2, "wrong", "wrong"),
    ],
)
def test_antiderivatives_may_differ_by_a_constant(answer, truth, plain, with_constant):
    assert check(answer, truth, antiderivative=X).verdict == plain
    assert check(answer, truth, antiderivative=X, constant=True).verdict == with_constant


@pytest.mark.parametrize(
    ("options", "message"),
    [({"form": "factorised"}, "Did you mean 'factored'"), ({"constant": True}, "needs")],
)
def test_a_bad_option_is_named(options, message):
    with pytest.raises(BlattwerkError, match=message):
        check("x", X, **options)


T = sympy.Symbol("t", real=True)


@pytest.mark.parametrize(
    ("answer", "truth", "verdict"),
    [
        ("0,3333t + 0,6931", T / 3 + sympy.log(2), "correct"),
        ("0,33(t + 2,08)", T / 3 + sympy.log(2), "correct"),
        ("0,3t + 0,7", T / 3 + sympy.log(2), "imprecise"),
        ("0,35t + 0,69", T / 3 + sympy.log(2), "wrong"),
        ("33/100 t + 0,69", T / 3 + sympy.log(2), "wrong"),
        ("0,3333t", T / 3 + sympy.log(2), "wrong"),
        ("5(1 - e^(-2,128t))", 5 - 5 * sympy.exp(-100 * T / 47), "correct"),
        ("5 - 5e^(-2127,66t)", 5 - 5 * sympy.exp(-100_000 * T / 47), "correct"),
        ("5(1 - e^(-0,47t))", 5 - 5 * sympy.exp(-100 * T / 47), "wrong"),
        (
            "1,41 sin(314,16t + 0,79)",
            sympy.sin(100 * sympy.pi * T) + sympy.cos(100 * sympy.pi * T),
            "correct",
        ),
        ("0,5 * 0,67 t^2", T**2 / 3, "correct"),
        ("1,5t^0,67", 3 * T ** sympy.Rational(2, 3) / 2, "correct"),
        ("|t - 1,41|", abs(T - sympy.sqrt(2)), "correct"),
        ("0,33t für t > 1; 0 sonst", sympy.Piecewise((T / 3, T > 1), (0, True)), "correct"),
        ("2,1t", T * sympy.Rational(21003, 10000), "correct"),
        ("(1/2,1) t", T * sympy.Rational(10000, 21003), "wrong"),
        ("t - 1,41", abs(T - sympy.sqrt(2)), "wrong"),
        ("t^2 + 0,00t", T**2 + T / 1000, "wrong"),
        ("(0,33 + 0,67i)t", (1 + 2 * sympy.I) * T / 3, "correct"),
    ],
)
def test_a_decimal_in_a_formula_may_be_a_rounding(answer, truth, verdict):
    assert check(answer, truth).verdict == verdict


@pytest.mark.parametrize(
    ("answer", "truth", "options", "verdict"),
    [
        ("0,33t^3 + C", T**3 / 3, {"antiderivative": T}, "correct"),
        ("0,33t^3 + C", T**3 / 3, {"antiderivative": T, "form": "exact"}, "wrong_form"),
        ("0,5t^2 + C", T**2 / 2, {"antiderivative": T, "form": "exact"}, "correct"),
        ("0,33t", T / 3, {"form": "exact"}, "wrong_form"),
        ("0,25t", T / 4, {"form": "exact"}, "correct"),
        ("1,41", sympy.sqrt(2), {"form": "exact"}, "wrong_form"),
        ("√2 ≈ 1,41", sympy.sqrt(2), {"form": "exact"}, "correct"),
        ("(0,33t; 2)", [T / 3, 2], {}, "correct"),
    ],
)
def test_the_form_exact_forbids_roundings(answer, truth, options, verdict):
    assert check(answer, truth, **options).verdict == verdict


@pytest.mark.slow
def test_rightly_rounded_coefficients_are_right_and_a_changed_one_is_wrong():
    rng = random.Random(0)
    shapes = [
        "({}) t^2 + ({}) t + ({})",
        "({}) exp(({}) t) + ({})",
        "({}) sin(({}) t + ({}))",
        "({})/(t^2 + ({}) t + ({}))",
    ]
    for shape in shapes * 10:
        exact = [sympy.Rational(rng.randint(2, 30), 7) * rng.choice([1, -1, sympy.sqrt(2)]) for _ in range(3)]
        truth = sympy.sympify(
            shape.replace(") t", ")*t").replace(") e", ")*e").replace(") s", ")*s").format(*exact), {"t": T}
        )
        typed = [f"{float(each):.{rng.randint(2, 4)}f}" for each in exact]
        assert check(shape.format(*typed), truth).verdict == "correct", typed
        typed[0] = f"{float(exact[0]) + 0.1:.2f}"
        assert check(shape.format(*typed), truth).verdict == "wrong", typed
