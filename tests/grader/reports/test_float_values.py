import math

import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

from blattwerk import Exercise
from blattwerk.grader.reports.answer_overlap import key
from blattwerk.grader.reports.float_values import float_value
from blattwerk.kinds import Answer
from blattwerk.maths.rounding import rounded

K = sympy.Symbol("k", positive=True)
NUMBER = Exercise().number()(lambda: 1)
FORMULA = Exercise().formula(symbols=[K])(lambda: K)
CHOICE = Exercise().choice(options=["odd", "even"], several=True)(lambda: ["odd"])


def value_of(text, part=NUMBER):
    reading = part.kind.read(Answer(text))
    return part.kind.summary(reading) if reading else ""


@pytest.mark.parametrize(
    ("text", "value"),
    [
        (r"\frac{16}{6}", "8/3"),
        ("1 + 5/3 ≈ 2,67", "8/3"),
        ("2,670", "2.670"),
        ("67 %", "0.67"),
        ("sqrt(2)", "1.414213562373"),
        ("10^20", ""),
        ("", ""),
    ],
)
def test_a_number_has_one_plain_spelling_that_keeps_its_rounding(text, value):
    assert value_of(text) == value


def test_a_formula_is_spelt_as_sympy_prints_it_and_a_choice_by_its_keys():
    assert value_of(r"\frac{2}{k \cdot k}", FORMULA) == "2/k**2"
    assert value_of("B, A", CHOICE) == "even,odd"


def test_an_irrational_truth_has_an_amount_and_a_formula_has_none():
    assert float_value("sqrt(2)/3").value == pytest.approx(math.sqrt(2) / 3)
    assert float_value("sigma**2/k") is float_value("") is float_value("nan") is None


@given(st.integers(-5000, 5000), st.integers(1, 400))
def test_a_fraction_and_its_rounding_by_the_rule_have_the_same_key(above, below):
    value = sympy.Rational(above, below)
    assert key(str(value), False) == key(value_of(f"{rounded(value):f}"), False) == float(rounded(value))
