from fractions import Fraction

import numpy as np
import pytest

from blattwerk import BlattwerkError

MODELS = {"line": 1, "parabola": 2}


def test_the_reference_values(pinned):
    values = pinned("line_vs_polynomial", xs=[-1, 0, 1], fs=[1, 0, 1], x0=1, f0=1, sigma2=1).values
    assert (values["line_bias"], values["line_variance"]) == (Fraction(-1, 3), Fraction(5, 6))
    assert (values["parabola_bias"], values["parabola_variance"]) == (0, 1)
    assert values["better_model"] == "line"


def test_the_truths_agree_with_fits_to_every_outcome_of_coin_flip_noise(variants):
    flips = np.array(np.meshgrid(*[[-1, 1]] * 3)).reshape(3, -1)
    for variant in variants("line_vs_polynomial", 300):
        xs, fs, x0, f0, sigma2 = (
            np.array(variant.givens[n], float) for n in ("xs", "fs", "x0", "f0", "sigma2")
        )
        errors = {}
        for model, degree in MODELS.items():
            predictions = np.polyval(np.polyfit(xs, fs[:, None] + np.sqrt(sigma2) * flips, degree), x0)
            assert float(variant.values[f"{model}_bias"]) == pytest.approx(predictions.mean() - f0)
            assert float(variant.values[f"{model}_variance"]) == pytest.approx(predictions.var())
            errors[model] = np.mean((predictions - f0) ** 2)
        assert variant.values["better_model"] == min(errors, key=errors.get)


def test_either_model_wins_often(variants):
    winners = [variant.values["better_model"] for variant in variants("line_vs_polynomial", 300)]
    assert 100 < winners.count("line") < 200


def test_a_design_that_fixes_no_single_parabola_is_refused(pinned):
    with pytest.raises(BlattwerkError, match="three different xs"):
        pinned("line_vs_polynomial", xs=[0, 0, 1], fs=[1, 1, 2], x0=1, f0=2, sigma2=1)
