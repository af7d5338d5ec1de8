"""Bias² = a(1 − t)² and variance = bt² over the flexibility t: the curves, the optimum and the floor."""

from typing import Any

import numpy as np
from sympy import sqrt

from blattwerk import Exercise, Number, Rational, Rng, require

exercise = Exercise(hidden=["curves"])
NUMBERS, CURVES = ["1", "2", "3", "4", "5"], ["squared_bias", "variance", "noise", "test", "training"]


@exercise.draw
def draw(rng: Rng) -> dict[str, object]:
    sigma2 = rng.integer(4, 10)
    b = sigma2 + rng.integer(2, 9)  # so that the curves end well apart
    # The optimum stays clear of 1/2, and so of the point where the curves cross.
    a = rng.choice([a for a in range(b // 2 + 1, min(2 * b, 21)) if 10 * abs(a - b) > a + b])
    t = rng.choice([Rational(n, 10) for n in range(1, 10) if abs(n * (a + b) - 10 * a) > a + b])
    return {"a": a, "b": b, "sigma2": sigma2, "flexibility": t, "curves": rng.shuffled(CURVES)}


@exercise.figure
def errors(figure: Any, a: Number, b: Number, sigma2: Number, curves: tuple[str, ...], language: str) -> None:
    from matplotlib.lines import Line2D
    from matplotlib.markers import TICKDOWN, TICKLEFT
    from matplotlib.ticker import MaxNLocator

    t = np.linspace(0, 1, 41)
    bias2, variance, noise = float(a) * (1 - t) ** 2, float(b) * t**2, np.full_like(t, float(sigma2))
    heights = np.array([bias2, variance, noise, bias2 + variance + noise, bias2 + noise * (1 - t / 2)])
    top, point = 1.05 * heights.max(), "," if language == "de" else "."
    levels = np.array([y for y in MaxNLocator(7, steps=[1, 2, 5, 10]).tick_values(0, top) if y <= top])

    def line(x: Any, y: Any, **look: Any) -> None:  # Without axes, whose ticks take longest to make.
        figure.add_artist(Line2D(x, np.divide(y, top), color="k", **look))

    figure.set_size_inches(3.7, 2.3)
    for letter, curve, style in zip("ABCDE", curves, ["-", "--", ":", "-.", (0, (9, 2))], strict=True):
        line(t, height := heights[CURVES.index(curve)], linestyle=style)
        figure.text(1.02, height[-1] / top, letter, va="center")
    line([0, 0.5, 1], [0, 0, 0], linewidth=0.8, marker=TICKDOWN, markersize=3.5)
    line(0 * levels, levels, linestyle="", marker=TICKLEFT, markersize=3.5)
    line([0, 0], [0, top], linewidth=0.8)
    for x in (0, 0.5, 1):
        figure.text(x, -0.045, f"{x:g}".replace(".", point), ha="center", va="top")
    for y in levels:
        figure.text(-0.025, y / top, f"{y:g}".replace(".", point), ha="right", va="center")
    figure.text(0.5, -0.13, "t", ha="center", va="top", style="italic")
    figure.text(0, 1.03, "Fehler" if language == "de" else "Error", ha="center")


@exercise.choice(points="1/2", options=NUMBERS, shuffle=False, listed=False)
def bias_curve(curves: tuple[str, ...]) -> str:
    require(sorted(curves) == sorted(CURVES), f"curves must hold each of {', '.join(CURVES)} once")
    return NUMBERS[curves.index("squared_bias")]


@exercise.choice(points="1/2", options=NUMBERS, shuffle=False, listed=False)
def variance_curve(curves: tuple[str, ...]) -> str:
    return NUMBERS[curves.index("variance")]


@exercise.choice(points="1/2", options=NUMBERS, shuffle=False, listed=False)
def test_curve(curves: tuple[str, ...]) -> str:
    return NUMBERS[curves.index("test")]


@exercise.number(points=2, minimum=0, maximum=1)
def optimum(a: Number, b: Number, sigma2: Number) -> Number:
    require(min(a, b, sigma2) > 0, "a, b and sigma2 must be positive")
    return a / (a + b)


@exercise.number(points=1, minimum=0)
def lowest_error(a: Number, b: Number, sigma2: Number, optimum: Number) -> Number:
    return a * (1 - optimum) ** 2 + b * optimum**2 + sigma2


@exercise.number(points="1/2", minimum=0)
def floor(sigma2: Number) -> Number:
    return sigma2


@exercise.choice(points=1, options=["under", "over", "best"])
def regime(flexibility: Number, optimum: Number) -> str:
    return "under" if flexibility < optimum else "over" if flexibility > optimum else "best"


bias_curve.mistakes(training_error_for_bias=lambda curves: NUMBERS[curves.index("training")])
bias_curve.mistakes(bias_and_variance_swapped=lambda curves: variance_curve(curves))
variance_curve.mistakes(bias_and_variance_swapped=lambda curves: bias_curve(curves))
test_curve.mistakes(training_error_for_test_error=lambda curves: NUMBERS[curves.index("training")])
optimum.mistakes(training_error_for_test_error=lambda: 1, curves_cross=lambda a, b: 1 / (1 + sqrt(b / a)))
lowest_error.mistakes(credit="1/2", noise_forgotten=lambda lowest_error, sigma2: lowest_error - sigma2)
floor.may_be_copied()
floor.mistakes(noise_forgotten=lambda: 0, minimum_of_this_family=lambda lowest_error: lowest_error)
