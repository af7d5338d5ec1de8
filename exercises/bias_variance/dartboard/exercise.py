"""Bias and variance on a dartboard: told apart by eye in four clouds, then computed for a few throws."""

from typing import Any

import numpy as np
from sympy import sqrt

from blattwerk import Exercise, Number, Numbers, Rng, mean, require

exercise = Exercise(hidden=["kinds", "scatter"])
BOARDS, KINDS = ["1", "2", "3", "4"], ["neither", "bias", "variance", "both"]


@exercise.draw
def draw(rng: Rng) -> dict[str, object]:
    # Deviations that add up to zero give everyone a whole mean.
    rows = [(rng.choice([-1, 1]) * rng.integer(1, 5), *rng.integers(3, low=1, high=4)) for _ in "xy"]
    xs, ys = (rng.shuffled([mid + p, mid - q, mid + q - r, mid + r - p]) for mid, p, q, r in rows)
    require(len(set(zip(xs, ys, strict=True))) == 4)
    return {"kinds": rng.shuffled(KINDS), "scatter": rng.integer(0, 9999), "xs": xs, "ys": ys}


@exercise.figure
def boards(figure: Any, kinds: tuple[str, ...], scatter: Number) -> None:
    from matplotlib.lines import Line2D

    def mark(places: Any, **look: Any) -> None:  # Without axes, which take longest to make.
        figure.add_artist(Line2D(np.real(places), np.imag(places), linestyle="", transform=inches, **look))

    random = np.random.RandomState(int(scatter))  # NumPy keeps this generator's stream as it is.
    figure.set_size_inches(6, 1.7)
    inches, middles, throws = figure.dpi_scale_trans, 0.73 + 0.94j + 1.5 * np.arange(len(kinds)), []
    for letter, middle, kind in zip("ABCD", middles, kinds, strict=False):
        turns = np.exp(2j * np.pi * (np.arange(14) + random.rand(14)) / 14)
        cloud = turns * np.sqrt(random.permutation(np.linspace(0.1, 1, 14)))
        cloud = (cloud - cloud.mean()) * (0.3 if kind in ("variance", "both") else 0.085)
        throws += list(cloud + middle + (0.42 * random.choice(turns) if kind in ("bias", "both") else 0))
        figure.text(middle.real, 0.06, letter, horizontalalignment="center", transform=inches)
    for diameter in (32, 64, 96):  # in points
        mark(middles, marker="o", markersize=diameter, color="0.6", fillstyle="none", markeredgewidth=0.7)
    mark(middles, marker="+", markersize=22, color="0.45")
    mark(throws, marker="o", markersize=2.5, color="k")


@exercise.choice(points=1, options=BOARDS, several=True, shuffle=False, listed=False)
def high_bias(kinds: tuple[str, ...]) -> list[str]:
    require(sorted(kinds) == sorted(KINDS), f"kinds must hold each of {', '.join(KINDS)} once")
    return [BOARDS[kinds.index(kind)] for kind in ("bias", "both")]


@exercise.choice(points=1, options=BOARDS, several=True, shuffle=False, listed=False)
def high_variance(kinds: tuple[str, ...]) -> list[str]:
    return [BOARDS[kinds.index(kind)] for kind in ("variance", "both")]


@exercise.choice(points=1, options=BOARDS, shuffle=False, listed=False)
def overfitting(high_bias: frozenset[str], high_variance: frozenset[str]) -> str | None:
    return min(left) if len(left := high_variance - high_bias) == 1 else None


@exercise.number(points=1, minimum=0)
def bias2(xs: Numbers, ys: Numbers) -> Number:
    require(len(xs) == len(ys) > 1, "give two throws or more, each with an x and a y")
    return mean(xs) ** 2 + mean(ys) ** 2


@exercise.number(points=2, minimum=0)
def variance(xs: Numbers, ys: Numbers) -> Number:
    return mean(x**2 + y**2 for x, y in zip(xs, ys, strict=True)) - bias2(xs, ys)


@variance.route
def shortcut(xs: Numbers, ys: Numbers, bias2: Number) -> Number | None:
    mse = 2 * mean(c**2 for c in xs + ys)
    return None if bias2 in (variance(xs, ys), mse) else mse - bias2  # no reward for a swap, or for a zero


high_bias.mistakes(bias_and_variance_swapped=lambda kinds: high_variance(kinds))
high_variance.mistakes(bias_and_variance_swapped=lambda kinds: high_bias(kinds))
overfitting.mistakes(underfitting=lambda kinds: BOARDS[kinds.index("bias")])
bias2.mistakes(bias_and_variance_swapped=lambda xs, ys: variance(xs, ys))
bias2.mistakes(credit="1/2", bias_not_squared=lambda bias2: sqrt(bias2))
variance.mistakes(bias_and_variance_swapped=lambda xs, ys: bias2(xs, ys))
variance.mistakes(spread_around_centre=lambda variance, xs, ys: variance + bias2(xs, ys))
variance.mistakes(credit="1/2", divides_by_n_minus_1=lambda variance, xs: variance * len(xs) / (len(xs) - 1))
