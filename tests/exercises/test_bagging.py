from fractions import Fraction

import numpy as np
import pytest

from blattwerk.generator.course.settings import Credit
from blattwerk.generator.issue.item import Item
from blattwerk.grader.marking.mark_exercise import mark_item
from blattwerk.kinds import Answer

NAME = "bagging"


def summed(givens, models):
    """The variance of the average, from one row of the covariance matrix: all rows have the same sum."""
    sigma2, rho = (Fraction(str(givens[name])) for name in ("sigma2", "rho"))
    return sum(sigma2 if other == 0 else rho * sigma2 for other in range(models)) / models


def verdicts(variant, **typed):
    answers = {f"q1_{name}": [Answer(text)] for name, text in typed.items()}
    marks = mark_item(Item.alone(variant), answers, Credit(), "en")
    return [marks[variable].mistake or marks[variable].verdict for variable in answers]


def test_the_reference_values_are_reproduced(pinned):
    values = pinned(NAME, sigma2=8, rho="1/4", models=10).values
    assert (str(values["variance"]), values["limit"]) == ("13/5", 2)


def test_variance_and_limit_agree_with_the_covariance_matrix(variants):
    for variant in variants(NAME, 200):
        givens, values = variant.givens, variant.values
        assert values["variance"] == summed(givens, int(givens["models"]))
        # Doubling the models halves the distance to the limit.
        assert values["limit"] == 2 * summed(givens, 14) - summed(givens, 7)


def test_the_models_needed_meet_the_margin_and_one_fewer_does_not(variants):
    for variant in variants(NAME, 200):
        needed, bound = (
            int(variant.values["models_needed"]),
            variant.values["limit"] + variant.givens["margin"],
        )
        assert summed(variant.givens, needed) <= bound < summed(variant.givens, needed - 1)


def test_bias_and_variance_agree_with_a_simulated_ensemble(variants):
    rng = np.random.default_rng(0)
    for variant in variants(NAME, 20):
        givens = {name: float(value) for name, value in variant.givens.items()}
        models = int(givens["models"])
        covariance = givens["sigma2"] * np.where(np.eye(models), 1, givens["rho"])
        bagged = rng.multivariate_normal([givens["expectation"]] * models, covariance, 40_000).mean(axis=1)
        assert float(variant.values["bias"]) == pytest.approx(bagged.mean() - givens["f0"], abs=0.1)
        assert float(variant.values["variance"]) == pytest.approx(bagged.var(), rel=0.03)


def test_a_miscounted_variance_is_followed_through_but_ignoring_the_correlation_is_not(pinned):
    variant = pinned(NAME, sigma2=8, rho="1/4", models=10, margin=0.13)
    miscounted = verdicts(variant, variance="1.7", limit="1", models_needed="54")
    assert miscounted == ["pairs_counted_once", "follow_through", "follow_through"]
    assert verdicts(variant, variance="0.8", limit="0") == ["correlation_ignored"] * 2
