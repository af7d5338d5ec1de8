from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from sympy import Rational

NAME = "shrinkage_estimator"


def enumerated(givens, factor):
    """Bias, variance and MSE over all samples of measurements that lie 1 below or σ² above β."""
    beta, sigma2, n = (int(givens[name]) for name in ("beta", "sigma2", "n"))
    outcomes = [(beta - 1, Fraction(sigma2, sigma2 + 1)), (beta + sigma2, Fraction(1, sigma2 + 1))]
    sums = {0: Fraction(1)}
    for _ in range(n):
        before, sums = sums, {}
        for (total, p), (y, q) in product(before.items(), outcomes):
            sums[total + y] = sums.get(total + y, 0) + p * q
    estimates = [(Fraction(str(factor)) * total / n, p) for total, p in sums.items()]
    centre = sum(p * estimate for estimate, p in estimates)
    spreads = (sum(p * (estimate - around) ** 2 for estimate, p in estimates) for around in (centre, beta))
    return centre - beta, *spreads


def test_the_reference_values_are_reproduced(pinned):
    values = pinned(NAME, beta=2, sigma2=8, n=4, c="1/2").values
    found = [str(values[name]) for name in ("bias", "variance", "mse", "best_c")]
    assert found == ["-1", "1/2", "3/2", "2/3"]


def test_bias_variance_and_mse_agree_with_enumerating_every_sample(variants):
    for variant in variants(NAME, 100):
        found = tuple(variant.values[name] for name in ("bias", "variance", "mse"))
        assert found == enumerated(variant.givens, variant.givens["c"])


def test_the_formula_gives_the_enumerated_mse_for_any_factor(variants):
    for variant in variants(NAME, 30):
        formula = variant.values["mse_formula"]
        (symbol,) = formula.free_symbols
        for factor in (Rational(-1), Rational(2, 7), Rational(3)):
            assert formula.subs(symbol, factor) == enumerated(variant.givens, factor)[2]


def test_the_best_factor_is_the_one_that_a_simulation_finds(variants):
    rng = np.random.default_rng(0)
    for variant in variants(NAME, 30):
        beta, sigma2, n = (int(variant.givens[name]) for name in ("beta", "sigma2", "n"))
        means = rng.normal(beta, sigma2**0.5, (50_000, n)).mean(axis=1, keepdims=True)
        (factor,), *_ = np.linalg.lstsq(means, np.full(len(means), beta))
        assert float(variant.values["best_c"]) == pytest.approx(factor, abs=0.01)
