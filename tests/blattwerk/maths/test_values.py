import json
import statistics
from fractions import Fraction

import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

from blattwerk import check
from blattwerk.generator.issue.points import share_out
from blattwerk.maths import printing
from blattwerk.maths.values import exact, from_json, from_setting, mean, to_json

x, n = sympy.Symbol("x", positive=True), sympy.Symbol("lambda_", integer=True, nonnegative=True)
quick = settings(max_examples=150)
rationals = st.fractions(-1000, 1000, max_denominator=5000).map(exact)
numbers = rationals | st.builds(lambda a, b: a + sympy.sqrt(b), rationals, st.integers(2, 50))
formulas = st.sampled_from(
    [x**2 / 3, sympy.exp(-x) + sympy.pi, sympy.sqrt(x) / (n + 1), sympy.log(x) * n, sympy.E]
)


@pytest.mark.slow
@quick
@given(
    st.recursive(
        numbers | formulas | st.text() | st.booleans(), lambda inner: st.lists(inner).map(tuple), max_leaves=6
    )
)
def test_a_given_comes_back_from_storage_unchanged(value):
    assert from_json(json.loads(json.dumps(to_json(value)))) == value


@pytest.mark.slow
@quick
@given(numbers | formulas, st.sampled_from(["de", "en"]))
def test_every_printed_value_reads_back_as_correct(value, language):
    printed = [printing.plain(value), printing.latex(value), printing.approx(value, language)]
    printed += [] if value.free_symbols else [printing.decimal(value, language)]
    assert {check(text, value).verdict for text in printed} == {"correct"}


@quick
@given(numbers | formulas)
def test_the_data_cell_rebuilds_a_given_exactly(value):
    assert (
        exact(eval(printing.python(value), {"sp": sympy, "Fraction": Fraction, "x": x, "lambda_": n}))
        == value
    )


def test_german_decimals_have_a_comma():
    assert printing.approx(sympy.Rational(8, 3), "de") == r"\frac{8}{3} \approx 2{,}67"
    assert printing.approx(sympy.Rational(1, 8), "en") == r"\frac{1}{8} = 0.125"
    assert printing.points(Fraction(3, 2), "de") == "1,5"


@pytest.mark.parametrize("setting", [0.1, "0,1", "0.10", "1/10"])
def test_a_pinned_number_is_exact_however_it_is_spelt(setting):
    assert from_setting(setting, sympy.Integer(1)) == sympy.Rational(1, 10)


@quick
@given(st.lists(st.integers(1, 4).map(Fraction), min_size=1, max_size=8).map(tuple), st.integers(2, 80))
def test_a_sheets_points_are_shared_out_in_proportion_and_add_up(weights, halves):
    shares = share_out(weights, halves / 2)
    assert sum(shares) == Fraction(halves, 2)
    assert all(
        abs(share - weight * sum(shares) / sum(weights)) < 0.01
        for share, weight in zip(shares, weights, strict=True)
    )
    assert min(shares) > 0


@given(st.lists(st.tuples(st.fractions(max_denominator=50), st.integers(1, 9)), min_size=1, max_size=8))
def test_a_mean_is_that_of_the_statistics_module(weighted):
    values, weights = zip(*weighted, strict=True)
    repeated = [value for value, weight in weighted for _ in range(weight)]
    assert Fraction(str(mean(value for value in values))) == statistics.mean(values)
    assert Fraction(str(mean(values, weights))) == statistics.mean(repeated)
