import numpy as np
import pytest


def test_the_truths_agree_with_numpy(variants):
    for variant in variants("lines_and_planes", 8):
        found = variant.values
        A, B, C, P, Q, normal, meeting = (
            np.array(found[name], float).ravel() for name in (*"ABCPQ", "normal", "intersection")
        )
        directions = np.column_stack([B - A, C - A])
        assert np.allclose(normal @ directions, 0)
        *_, t = np.linalg.solve(np.column_stack([directions, P - Q]), P - A)
        assert np.allclose(meeting, P + t * (Q - P))
        foot = A + directions @ np.linalg.lstsq(directions, P - A)[0]
        assert float(found["distance"]) == pytest.approx(np.linalg.norm(P - foot))
        symbols = sorted(found["equation"].free_symbols, key=str)
        holds = [found["equation"].subs(dict(zip(symbols, found[name], strict=True))) for name in "ABCP"]
        assert holds == [True, True, True, False]


def test_a_slip_in_the_normal_costs_once(pinned, marked):
    points = {"A": [1, 0, 0], "B": [0, 2, 0], "C": [0, 0, 3], "P": [3, 1, 4], "Q": [4, 2, 5]}
    variant = pinned("lines_and_planes", **points)
    assert marked(variant, plane="x = (0, 2, 0) + u (1, -2, 0) + v (0, -2, 3)") == ["correct"]
    assert marked(variant, normal="(6, -3, 2)", equation="6x - 3y + 2z = 6", distance="17/7") == [
        "middle_sign",
        "follow_through",
        "follow_through",
    ]
