from fractions import Fraction
from statistics import fmean, pvariance

import numpy as np
import pytest

PARTS = ("mean_prediction", "bias2", "variance", "mse", "expected_error")


def truths(variant):
    return [str(variant.values[part]) for part in PARTS]


def test_the_reference_values(pinned):
    assert truths(pinned("three_datasets", f0=5, sigma2=1, predictions=[2, 4, 6])) == [
        "4",
        "1",
        "8/3",
        "11/3",
        "14/3",
    ]
    weighted = pinned(
        "three_datasets", f0=5, sigma2=1, predictions=[2, 4, 8], probabilities=["1/2", 0.25, 0.25]
    )
    assert truths(weighted)[:3] == ["4", "1", "6"]


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("datasets", [3, 4, 5, 6])
def test_the_truths_are_those_of_enumerating_every_outcome(variants, datasets, weighted):
    for variant in variants("three_datasets", 25, datasets=datasets, weighted=weighted):
        given = variant.givens
        f0, sigma = int(given["f0"]), float(given["sigma2"]) ** 0.5
        copies = [int(p * 10) for p in given["probabilities"]] if weighted else 1
        urn = np.repeat([int(p) for p in given["predictions"]], copies).tolist()
        errors = [(f0 + noise - p) ** 2 for p in urn for noise in (-sigma, sigma)]
        expected = [
            fmean(urn),
            (fmean(urn) - f0) ** 2,
            pvariance(urn),
            fmean((f0 - p) ** 2 for p in urn),
            fmean(errors),
        ]
        assert [float(Fraction(truth)) for truth in truths(variant)] == pytest.approx(expected)
        assert len(given["predictions"]) == datasets
