from fractions import Fraction

import pytest
import sympy as sp
from hypothesis import given
from hypothesis import strategies as st

from blattwerk.maths.rounding import DEFAULT, distinguishable, rounded


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        *[("8/3", "2.67"), ("-7/3", "-2.33"), ("1/8", "0.13"), ("-1/8", "-0.13"), ("107/40", "2.68")],
        *[("1/30", "0.033"), ("1/3000", "0.00033"), ("249/2500", "0.10"), ("3", "3.00"), ("0", "0.00")],
        *[("sqrt(2)", "1.41"), ("-exp(-5)", "-0.0067"), ("10**30/3", "3" * 30 + ".33")],
    ],
)
def test_a_value_is_rounded_half_up_to_two_places_and_two_digits(value, expected):
    assert f"{rounded(sp.sympify(value)):f}" == expected


def test_a_formula_cannot_be_rounded():
    with pytest.raises(ValueError, match="not a real number"):
        rounded(sp.Symbol("k"))


@pytest.mark.parametrize(
    ("a", "b", "expected"),
    [
        ("8/3", "4", True),
        ("8/3", "8/3", False),
        ("8/3", "2.67", False),
        ("2.67", "2.68", False),
        ("2.67", "2.681", True),
        ("2.665", "2.675", False),
        ("2.6749", "2.6751", False),
        ("2.674", "2.676", False),
        ("0.031", "0.034", True),
        ("0.0951", "0.1049", False),
        ("0", "0.001", True),
        ("0", "1e-13", False),
        ("-0.001", "0.001", True),
        ("10**12", "10**12 + 1", False),
        ("pi", "22/7", False),
        ("pi", "3", True),
        ("(k + 1)**2", "k**2 + 2*k + 1", False),
        ("k", "1.0001*k", True),
        ("k", "2", True),
    ],
)
def test_values_are_distinguishable_unless_one_answer_fits_both(a, b, expected):
    a, b = sp.sympify(a, rational=True), sp.sympify(b, rational=True)
    assert distinguishable(a, b) == distinguishable(b, a) == expected


@given(st.fractions(Fraction(1, 10), 10**9, max_denominator=99), st.integers(-1500, 1500), st.booleans())
def test_a_decimal_may_be_off_by_half_a_hundredth_and_a_floats_noise(value, steps, is_negative):
    error, sign = Fraction(steps, 10**5), -1 if is_negative else 1
    is_near = abs(error) <= Fraction(5, 1000) + value / 10**9
    assert DEFAULT.accepts(sign * (value + error), sign * value) == is_near
