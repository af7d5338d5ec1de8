import numpy as np
from sympy import Matrix


def test_the_truths_agree_with_numpy(variants):
    ranks = set()
    for variant in variants("linear_system", 12):
        found = variant.values
        A, b = np.array(found["A"], float), np.array(found["b"], float)
        ranks.add(found["rank"])
        assert found["rank"] == np.linalg.matrix_rank(A) == 3 - len(found["solution"].free_symbols)
        for value in (0, 1.5):
            point = np.array(
                found["solution"].subs(dict.fromkeys(found["solution"].free_symbols, value)), float
            )
            assert np.allclose(A @ point, b)
        rows = np.hstack([A, b])
        assert np.allclose(np.array(found["eliminated"], float), (rows - np.outer(A[:, 0], rows[0]))[1:, 1:])
    assert ranks == {2, 3}


def test_a_family_is_right_with_any_point_direction_and_letter(pinned, marked):
    variant = pinned("linear_system", A=[[1, 1, 1], [2, 3, 4], [1, 2, 3]], b=[6, 20, 14])
    assert variant.values["eliminated"] == Matrix([[1, 2, 8], [1, 2, 8]])
    assert marked(variant, solution="(1; 2; 3) + λ (-2; 4; -2)") == ["correct"]
    assert marked(variant, solution="x = s - 2, y = 8 - 2s, z = s") == ["correct"]
    assert marked(variant, solution="(-2; 8; 0)") == ["one_point"]
    assert marked(variant, eliminated="[1 2 9; 1 2 9]", solution="(-3; 9; 0) + t (1; -2; 1)") == [
        "partial",
        "follow_through",
    ]
