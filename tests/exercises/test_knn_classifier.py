from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.neighbors import KNeighborsClassifier

NAME = "knn_classifier"


def predicted(k, X, y, queries):
    """By scikit-learn. Weights that fall very slightly with the rank give a tie to the nearest point."""
    model = KNeighborsClassifier(k, weights=lambda d: np.tile(1 + 1e-3 * 0.25 ** np.arange(k), (len(d), 1)))
    return model.fit(X, y).predict(queries).tolist()


@pytest.mark.slow
def test_the_example_by_hand_agrees_with_scikit_learn(variants):
    for variant in variants(NAME, 25):
        us, vs, labels, query = (np.array(variant.givens[n], int) for n in ("us", "vs", "labels", "query"))
        X = np.column_stack([us, vs])
        usual = KNeighborsClassifier(4).fit(X, labels)
        assert float(variant.values["radius2"]) == pytest.approx(usual.kneighbors([query])[0].max() ** 2)
        assert [variant.values["prediction"]] == predicted(4, X, labels, [query])
        assert variant.mistakes(variant.parts[1])["ties"] == usual.predict([query])[0]


@pytest.mark.slow
def test_the_references_agree_with_scipy_and_scikit_learn_on_every_case(variants):
    for seed, drawn in enumerate(variants(NAME, 4)):
        variant = replace(drawn, stamp=str(seed))
        distances, model = variant.parts[2:]
        for case in variant.kind(distances).cases:
            assert np.allclose(case.result(distances.definition), cdist(*case.arguments, "sqeuclidean"))
        for case in variant.kind(model).cases:
            assert case.result(model.definition) == predicted(*case.arguments)
