from fractions import Fraction
from itertools import product

import numpy as np
import pytest

from blattwerk import BlattwerkError


@pytest.mark.parametrize("test_points", [3, 4, 6])
def test_the_truths_agree_with_enumerating_point_prediction_and_noise(variants, test_points):
    fit, noise = np.array(list(product([-1, 1], repeat=2))).T
    for variant in variants("averaged_error", 80, test_points=test_points):
        givens = {name: np.array(value, float) for name, value in variant.givens.items()}
        # Ten equally likely rows, in which each point occurs as often as its probability says.
        rows = np.repeat(np.arange(test_points), np.rint(10 * givens["probabilities"]).astype(int))
        predictions = givens["biases"][rows, None] + np.sqrt(givens["variances"][rows, None]) * fit
        errors = (np.sqrt(givens["sigma2"]) * noise - predictions) ** 2
        expected = {
            "first_error": errors[0].mean(),
            "bias2": np.mean(predictions.mean(axis=1) ** 2),
            "variance": predictions.var(axis=1).mean(),
            "expected_error": errors.mean(),
        }
        assert {name: float(variant.values[name]) for name in expected} == pytest.approx(expected)


def test_opposite_biases_do_not_cancel(pinned):
    givens = {"probabilities": [0.5, 0.25, 0.25], "biases": [2, -1, -3], "variances": [1, 2, 6], "sigma2": 2}
    values = pinned("averaged_error", **givens).values
    assert (values["bias2"], values["variance"], values["expected_error"]) == (
        Fraction(9, 2),
        Fraction(5, 2),
        9,
    )


def test_probabilities_that_do_not_add_up_are_refused(pinned):
    with pytest.raises(BlattwerkError, match="add up to 1"):
        pinned("averaged_error", probabilities=[0.5, 0.25], biases=[1, -1], variances=[1, 2], sigma2=2)
