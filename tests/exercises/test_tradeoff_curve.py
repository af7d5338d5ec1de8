from fractions import Fraction
from itertools import pairwise

import numpy as np
import pytest
from matplotlib.figure import Figure


def drawn(variant):
    """The heights of each curve, by the key of the letter at its right end, as read off the scale."""
    figure = Figure()
    variant.exercise.model.figures["errors"].apply({**variant.givens, "figure": figure, "language": "en"})
    texts = [(*text.get_position(), text.get_text()) for text in figure.texts]
    labels = {y: str("ABCDE".index(text) + 1) for x, y, text in texts if x > 1}
    (scale,) = {round(float(text) / y, 10) for x, y, text in texts if x < 0 < y}
    curves = (line.get_ydata() for line in figure.artists if len(line.get_xdata()) > 20)
    return {labels[curve[-1]]: (curve * scale).round(8) for curve in curves}


@pytest.mark.slow
def test_the_named_curves_have_the_shapes_that_the_lecture_describes(variants):
    for variant in variants("tradeoff_curve", 40):
        curves, values = drawn(variant), variant.values
        bias2, variance, test = (curves.pop(values[f"{name}_curve"]) for name in ("bias", "variance", "test"))
        noise, training = sorted(curves.values(), key=np.ptp)
        assert [*bias2[[0, -1]], *variance[[0, -1]]] == [int(values["a"]), 0, 0, int(values["b"])]
        assert set(noise) == {float(values["floor"])}
        assert test == pytest.approx(bias2 + variance + noise)
        assert test.min() < min(test[0], test[-1]) - 1
        assert (np.diff(training) < 0).all() and (training <= test).all() and training[-1] < noise[-1]


def test_the_labels_stand_well_apart(variants):
    for variant in variants("tradeoff_curve", 40):
        curves = np.array(list(drawn(variant).values()))
        assert min(high - low for low, high in pairwise(sorted(curves[:, -1]))) > curves.max() / 16


def test_the_optimum_and_the_regime_agree_with_a_search(variants):
    for variant in variants("tradeoff_curve", 200):
        a, b, sigma2, t = (Fraction(str(variant.givens[n])) for n in ("a", "b", "sigma2", "flexibility"))

        def error(t, a=a, b=b, sigma2=sigma2):
            return a * (1 - t) ** 2 + b * t**2 + sigma2

        best = Fraction(np.argmin(error(np.linspace(0, 1, 20_001), int(a), int(b), 0)).item(), 20_000)
        best = best.limit_denominator(50)
        assert (variant.values["optimum"], variant.values["lowest_error"]) == (best, error(best))
        assert variant.values["regime"] == ("under" if error(t + Fraction(1, 1000)) < error(t) else "over")


def test_both_regimes_are_common(variants):
    regimes = [variant.values["regime"] for variant in variants("tradeoff_curve", 200)]
    assert 70 < regimes.count("under") < 130
