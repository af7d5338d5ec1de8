import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from blattwerk.grader.sandbox import Exact, Failure, StepValue

IMPORTS = "import numpy as np, sympy as sp; from fractions import Fraction; from decimal import Decimal"


@pytest.mark.parametrize(
    ("source", "data"),
    [
        ("...", None),
        ("np.var([2, 4, 6])", 8 / 3),
        ("np.float32(2.67)", 2.67),
        ("np.array([[0.1], [2.67]], dtype='float32')", [[0.1], [2.67]]),
        ("np.array(3)", 3),
        ("np.matrix([[1, 2]])", [[1, 2]]),
        ("np.array([Fraction(1, 2)])", [Exact("1/2")]),
        ("np.array(['a'])[0]", "a"),
        ("np.int8(3) > 2", True),
        ("(math := __import__('math')).nan, -math.inf", [math.nan, -math.inf]),
        ("{10, 9, 8}", [8, 9, 10]),
        ("{'exact': '1', 'dict': (1,)}", {"exact": "1", "dict": [1]}),
        ("Fraction(8, 3)", Exact("8/3")),
        ("Fraction(8 / 3), sp.Rational(8 / 3)", [8 / 3, 8 / 3]),
        ("sp.Rational(1 / 3) * sp.Symbol('k') + sp.S.Half", Exact("0.333333333333333*k + 1/2")),
        ("Decimal('2.70')", Exact("2.70")),
        ("sp.Symbol('sigma')**2 / sp.Symbol('k')", Exact("sigma**2/k")),
        ("round(sp.Rational(8, 3), 2)", 2.67),
        ("sp.N(sp.Rational(8, 3), 3)", 2.67),
        ("sp.Float(8 / 3)", 8 / 3),
        ("sp.Integer(3) > 2", True),
        ("sp.Matrix([[1, 2]])", [[Exact("1"), Exact("2")]]),
        ("'a\\ud800'", "a?"),
    ],
)
def test_a_value_comes_back_as_the_student_saw_it(isolated, source, data):
    assert repr(isolated(IMPORTS, f"x = {source}")) == repr(StepValue(data))


def test_a_pandas_result_comes_back_as_its_numbers(isolated):
    assert isolated("import pandas as pd\nx = pd.DataFrame([2, 4, 6]).var()") == StepValue([4.0])


@pytest.mark.parametrize(
    ("source", "name"),
    [
        ("x = [len]", "builtin_function_or_method"),
        ("x = (n for n in [1])", "generator"),
        ("x = 10**5000", "int"),
        ("x = 'a' * 10**6", "str"),
        ("x = ['a' * 10**5] * 100", "list"),
        ("x = np.zeros(10**6)", "ndarray"),
        ("x = []; x.append(x)", "list"),
    ],
)
def test_anything_else_or_too_much_is_unsupported(isolated, source, name):
    assert isolated(IMPORTS, source) == Failure("unsupported", 2, name)


@settings(max_examples=40)
@given(
    st.recursive(
        st.none() | st.booleans() | st.integers() | st.floats() | st.text(),
        lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner),
        max_leaves=10,
    )
)
def test_plain_data_is_unchanged(isolated, data):
    assert repr(isolated("from math import inf, nan", f"x = {data!r}")) == repr(StepValue(data))
