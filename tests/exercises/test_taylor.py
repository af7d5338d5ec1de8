import numpy as np
import pytest
from sympy import lambdify


def test_the_polynomial_agrees_with_cauchys_formula(variants):
    circle = 0.1 * np.exp(2j * np.pi * np.arange(64) / 64)
    for variant in variants("taylor", 10):
        found, (x,) = variant.values, variant.values["f"].free_symbols
        centre = float(found["centre"])
        on_circle = lambdify(x, found["f"])(centre + circle)
        coefficients = [np.mean(on_circle / circle**k).real for k in range(4)]
        derivatives = np.multiply(coefficients, [1, 1, 2, 6])
        assert list(map(float, found["at_centre"])) == pytest.approx(list(derivatives), abs=1e-6)
        estimate = np.polyval(coefficients[::-1], float(found["point"]) - centre)
        assert float(found["estimate"]) == pytest.approx(estimate)
