import numpy as np
import pytest


def test_the_truths_agree_with_numpy(variants):
    verdicts = set()
    for variant in variants("eigenspaces", 12):
        found = variant.values
        A, (t,) = np.array(found["A"], float), found["characteristic"].free_symbols
        assert float(found["characteristic"].subs(t, 0.3)) == pytest.approx(
            np.linalg.det(A - 0.3 * np.eye(3))
        )
        values = [round(each.real) for each in np.linalg.eigvals(A)]
        assert set(map(int, found["eigenvalues"])) == set(values)
        for value in set(values):
            basis = np.array(found["double_space" if values.count(value) == 2 else "simple_space"], float)
            assert np.allclose(A @ basis, value * basis)
            assert np.linalg.matrix_rank(basis) == 3 - np.linalg.matrix_rank(A - value * np.eye(3))
        low, high = set(values)
        has_simple_minimal_polynomial = not ((A - low * np.eye(3)) @ (A - high * np.eye(3))).any()
        assert (found["diagonalisable"] == "enough") == has_simple_minimal_polynomial
        verdicts.add(found["diagonalisable"])
    assert verdicts == {"enough", "too_few"}


def test_any_basis_is_right(pinned, marked):
    variant = pinned("eigenspaces", A=[[2, 1, 1], [2, 3, 2], [1, 1, 2]])
    typed = {"eigenvalues": "1, 1, 5", "simple_space": "(2, 4, 2)", "double_space": "(1, -1, 0), (1, 1, -2)"}
    assert marked(variant, **typed) == ["correct"] * 3
    assert marked(variant, simple_space="(1, 1, 1)") == ["transposed"]
