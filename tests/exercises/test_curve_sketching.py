import numpy as np
import pytest
from sympy import lambdify


def test_the_truths_agree_with_a_fine_grid(variants):
    grid = np.arange(-1200, 1201) / 100
    for variant in variants("curve_sketching", 10):
        found, (x,) = variant.values, variant.values["f"].free_symbols
        heights = lambdify(x, found["f"])(grid)
        slopes = np.gradient(heights, grid)
        turns = np.diff(np.sign(np.diff(heights)))
        assert sorted(map(float, found["stationary"])) == list(grid[1:-1][turns != 0])
        peak, middle = 1 + np.argmin(turns), np.argmin(abs(np.diff(heights, 2))) + 1
        assert list(map(float, found["maximum"])) == pytest.approx([grid[peak], heights[peak]])
        assert list(map(float, found["inflection"])) == pytest.approx([grid[middle], heights[middle]])
        tangent = heights[middle] + slopes[middle]
        assert float(found["tangent"].subs(x, grid[middle] + 1)) == pytest.approx(tangent, abs=0.01)
        assert [each in found["rising"] for each in grid[50::100]] == list(slopes[50::100] > 0)
