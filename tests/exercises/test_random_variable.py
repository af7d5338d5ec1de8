import numpy as np
import pytest


def test_the_truths_agree_with_summing_thin_strips(variants):
    for variant in variants("random_variable", 8):
        found = variant.values
        power, bend, end, low, high = (float(found[name]) for name in ("power", "bend", "end", "low", "high"))
        places = np.arange(0.0005, end, 0.001)
        heights = np.minimum(places, bend) ** power
        mass, (x,) = heights / heights.sum(), found["distribution"].free_symbols
        mean = mass @ places
        expected = {
            "constant": 1000 / heights.sum(),
            "probability": mass[(low < places) & (places < high)].sum(),
            "expectation": mean,
            "variance": mass @ (places - mean) ** 2,
        }
        assert {name: float(found[name]) for name in expected} == pytest.approx(expected, rel=1e-5)
        for place in (-1, low, high, end + 1):
            assert float(found["distribution"].subs(x, place)) == pytest.approx(
                mass[places < place].sum(), 1e-5
            )


def test_a_distribution_function_is_typed_in_cases(pinned, marked):
    variant = pinned("random_variable", power=1, bend=2, end=4, low=1, high=3)
    right = "0 für x < 0; x^2/12 für 0 <= x < 2; (x - 1)/3 für 2 <= x <= 4; 1 sonst"
    assert marked(variant, constant="1/6", distribution=right) == ["correct", "correct"]
    assert marked(variant, distribution=right.replace("x - 1", "x - 2")) == ["not_carried"]
