"""Values through the encoder and the decoder."""

import json
import math

import numpy as np
import pandas as pd
import pytest
import sympy as sp

from blattwerk.maths.computed import Exact, Tupled, Unordered, decode, spelt, unwrapped
from blattwerk.recorder.encoder import encode

x, y = sp.symbols("x y", real=True)


def sent(value):
    return decode(json.loads(encode(value)))


@pytest.mark.parametrize(
    ("value", "shape"),
    [
        (np.zeros((3, 2)), (3, 2)),
        (np.zeros((0, 4)), (0, 4)),
        (sp.Matrix([1, 2]), (2, 1)),
        (pd.Series([1]), (1,)),
    ],
)
def test_an_array_keeps_its_shape(value, shape):
    assert sent(value).shape == shape


def test_a_table_keeps_its_labels_and_each_columns_type():
    table = sent(pd.DataFrame({"n": [1, 2], "p": [0.5, 0.25]}, index=["a", "b"]))
    assert (repr(table), table.rows, table.columns) == ("[[1, 0.5], [2, 0.25]]", ["a", "b"], ["n", "p"])


@pytest.mark.parametrize("dtype", [None, "string", "category"])
def test_a_columns_unique_values_and_a_tables_labels_are_arrays(dtype):
    table = pd.DataFrame({"c": pd.Series(["a", "b", "a"], dtype=dtype)})
    assert (sent(table.c.unique()), sent(table.columns.values)) == (["a", "b"], ["c"])


@pytest.mark.parametrize("dtype", ["Int64", "Float64"])
def test_nullable_numbers_stay_numbers(dtype):
    assert sent(pd.Series([1, 2, 1], dtype=dtype).unique()) == [1, 2]


@pytest.mark.parametrize(
    ("value", "number"), [(round(sp.Rational(8, 3), 2), 2.67), (sp.Float(8 / 3), 8 / 3), (sp.Float(0), 0)]
)
def test_a_sympy_float_has_the_digits_that_it_was_rounded_to(value, number):
    assert sent(value) == number


def test_containers_keep_their_type():
    data = sent({1: (2, 3), (4, "a"): {frozenset({7, 6}), frozenset({5})}, "z": [1 - 2j, -math.inf]})
    assert data == {1: [2, 3], (4, "a"): [[5], [6, 7]], "z": [1 - 2j, -math.inf]}
    assert [type(each) for each in data.values()] == [Tupled, Unordered, list]
    assert spelt(data["z"]) == "[1.0 - 2.0*I, -inf]"
    assert unwrapped(sent({"n_neighbors": np.array([2])})) == 2


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (sp.FiniteSet(6, -7), "{-7; 6}"),
        (sp.Interval.Lopen(0, sp.S(1) / 4) | sp.Interval(2, sp.oo), "]0; 1/4] ∪ [2; oo["),
        (sp.Complement(sp.Reals, sp.FiniteSet(2), evaluate=False), "ℝ \\ {2}"),
        (sp.EmptySet, "∅"),
        (sp.Eq(y, 3 - 2 * x), "y = 3 - 2*x"),
        ((x > 0) & sp.Ne(x, 2), "x > 0 and x ≠ 2"),
        (sp.Sum(x**2, (x, 1, 3)) * y, "14*y"),
    ],
)
def test_sympy_values_come_as_they_are_typed(value, text):
    assert sent(value) == Exact(text)


@pytest.mark.parametrize(
    "forged",
    [
        {"dict": [[{"dict": []}, 1]]},
        {"dict": [[1]]},
        {"array": [], "shape": [-1]},
        {"set": 1},
        {"complex": ["1", 2]},
    ],
)
def test_anything_else_is_refused(forged):
    with pytest.raises(ValueError):
        decode(forged)
