import math
import pickle
from fractions import Fraction

import pytest
import sympy as sp
from hypothesis import given, settings
from hypothesis import strategies as st

from blattwerk import check
from blattwerk.maths import balls
from blattwerk.maths.equality import components
from blattwerk.maths.roots import FINE, in_order, roots

x = sp.Symbol("x", real=True)


def real_roots(expression):
    with balls.precision(1024):
        return [float(balls.fraction(each)) for each in in_order(roots(expression, x, {}, [], FINE).real)]


@settings(max_examples=30, derandomize=True)
@given(
    st.lists(st.tuples(st.integers(-9, 9), st.integers(1, 3)), min_size=1, max_size=3),
    st.sampled_from([1, 2]),
)
def test_each_root_of_a_polynomial_is_found_once_even_with_irrational_coefficients(factors, radicand):
    product = sp.Mul(*((x - root * sp.sqrt(radicand)) ** power for root, power in factors)) * (x**2 + 1)
    expected = sorted({root * math.sqrt(radicand) for root, _ in factors})
    assert real_roots(sp.expand(product)) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        (sp.exp(x) - 3, [math.log(3)]),
        (sp.cosh(x - 2) - 1, [2]),
        (sp.log(x) - 20, [math.exp(20)]),
        (sp.exp(-((x - 3) ** 2)) - sp.Rational(9999, 10000), [2.98999975, 3.01000025]),
        (sp.exp(x) + 1, []),
    ],
)
def test_a_scan_finds_roots_that_touch_or_lie_close_together(expression, expected):
    assert real_roots(expression) == pytest.approx(expected)


@pytest.mark.parametrize(
    "function",
    [
        sp.sin,
        sp.tan,
        sp.sec,
        sp.tanh,
        sp.csch,
        sp.asin,
        sp.acos,
        sp.acot,
        sp.asinh,
        sp.atanh,
        sp.asech,
        sp.gamma,
    ],
)
def test_the_evaluator_agrees_with_sympy(function):
    value = function(sp.Rational(3, 7), evaluate=False)
    assert abs(components(value)[0] - Fraction(str(value.evalf(60)))) < Fraction(1, 10**48)


def test_no_ball_and_no_precision_outlasts_a_comparison():
    import flint

    before = flint.ctx.prec
    found = check("x > 1,41", sp.Gt(x**3, 2 * sp.sqrt(2)))
    assert found.verdict == "correct"
    assert b"flint" not in pickle.dumps((found.share, found.reading.value, components(sp.sqrt(2) + sp.I)))
    assert flint.ctx.prec == before
