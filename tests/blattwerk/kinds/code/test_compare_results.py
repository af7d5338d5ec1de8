from collections import Counter
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

from blattwerk.kinds.code.cases import as_data
from blattwerk.kinds.code.compare_results import difference

x = sympy.Symbol("x")
SIX = np.arange(6.0)


def cause(got, want):
    found = difference(as_data(got), as_data(want))
    return found and found.cause


@pytest.mark.parametrize(
    ("got", "want", "expected"),
    [
        (SIX.reshape(3, 2), SIX.reshape(2, 3), "shape"),
        (SIX, SIX.reshape(2, 3), "shape"),
        (SIX.reshape(6, 1), SIX, "shape"),
        (SIX.reshape(2, 3).tolist(), SIX.reshape(2, 3), None),
        ([[1], [2, 3]], [[1, 2], [3]], "shape"),
        ((np.array([1.5]), 2), (1.5, 2.0), None),
        ({"b": 1.0, "a": 0.1 + 0.2}, {"a": 0.3, "b": 1}, None),
        ({"a": 0.4}, {"a": 0.3}, "wrong"),
        ({"a": 1, "b": 2}, {"a": 1}, "keys"),
        (Counter([np.int64(1), 1]), {1.0: 2}, None),
        (pd.Series({"b": 2, "a": 1}), pd.Series({"a": 1, "b": 2}), None),
        (pd.Series({"b": 1, "a": 2}), pd.Series({"a": 1, "b": 2}), "wrong"),
        (pd.DataFrame({"b": [2], "a": [1]}), pd.DataFrame({"a": [1], "b": [2]}), None),
        (pd.DataFrame({"b": [1], "a": [2]}), pd.DataFrame({"a": [1], "b": [2]}), "wrong"),
        ([10, 2, 0.1 + 0.2], {0.3, 2, 10}, None),
        ({1, 2}, {1, 2, 3}, "wrong"),
        ({(2, 1), (1, 2)}, {(1, 2), (2, 1)}, None),
        (np.inf, float("inf"), None),
        (sympy.oo, np.inf, None),
        (-np.inf, np.inf, "wrong"),
        (1e300, np.inf, "wrong"),
        (np.inf, 1.0, "wrong"),
        (np.nan, np.nan, None),
        (np.nan, 1.0, "wrong"),
        (10**30 + 1, 10**30, "wrong"),
        (10**400, 1.0, "wrong"),
        (3.2, 3, "wrong"),
        (Fraction(1, 3), 1 / 3, None),
        (1 / 3, sympy.Rational(1, 3), None),
        (2.67, 8 / 3, None),
        (2.7, 8 / 3, "imprecise"),
        (1j * 1j + 1j, -1 + 1j, None),
        (1 + 1j, 1 - 1j, "wrong"),
        ((x + 1) ** 2, x**2 + 2 * x + 1, None),
        (x**2, x**3, "wrong"),
        (np.True_, True, None),
        (False, True, "wrong"),
        ("a", "b", "wrong"),
        (None, 0.0, "nothing"),
        (0, None, "wrong"),
        ({"bias": 1, "variance": 2}, (1, 2), "other"),
    ],
)
def test_results_are_compared_by_shape_and_value(got, want, expected):
    assert cause(got, want) == expected


SCALARS = st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=3) | st.fractions()
RESULTS = st.recursive(
    SCALARS | st.frozensets(st.integers() | st.text(max_size=2), max_size=4),
    lambda inner: (
        st.lists(inner, max_size=3) | st.tuples(inner, inner) | st.dictionaries(st.integers(), inner)
    ),
    max_leaves=8,
)


@pytest.mark.slow
@given(RESULTS, RESULTS)
@settings(max_examples=80, derandomize=True, deadline=None)
def test_every_result_agrees_with_itself_and_none_with_a_longer_one(result, other):
    assert cause(result, result) is None
    assert cause([other, result, result], [other, result]) == "shape"
    assert cause(other, result) in (None, "imprecise", "wrong", "shape", "keys", "other", "nothing")
