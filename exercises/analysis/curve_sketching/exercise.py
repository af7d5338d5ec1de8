"""A cubic's stationary points, where it rises, its point of inflection and the tangent there."""

from typing import Any

import numpy as np
from sympy import FiniteSet, Interval, Matrix, Poly, Reals, Set, expand, roots

from blattwerk import Exercise, Number, Numbers, Rng, Symbol, require

exercise = Exercise()
x = Symbol("x", real=True)


@exercise.draw
def draw(rng: Rng, sketch: bool = False) -> dict[str, object]:
    middle, half = rng.choice([-4, -3, -2, -1, 1, 2, 3, 4]), rng.integer(1, 3)
    require(abs(middle) != half)
    slope = 3 * rng.choice([-2, -1, 1, 2]) * ((x - middle) ** 2 - half**2)
    return {"f": Poly(slope, x).integrate().as_expr() + rng.choice([-1, 1]) * rng.integer(1, 12)}


@exercise.formula(points=1, symbols=[x])
def derivative(f: Number) -> Number:
    return f.diff(x)


@exercise.set(points=1)
def stationary(derivative: Number) -> Set:
    slope = Poly(derivative, x)
    require(slope.degree() == 2 and slope.discriminant() > 0, "f must be a cubic with two stationary points")
    return FiniteSet(*roots(slope))


@exercise.step
def second(derivative: Number) -> Number:
    return derivative.diff(x)


@exercise.step
def extrema(stationary: Set, second: Number) -> list[Number]:
    """Where f has its local maximum, and where its local minimum."""
    require(len(stationary) == 2)
    return sorted(stationary, key=lambda place: second.subs(x, place))


def point_of(f: Number, place: Number) -> Matrix:
    return Matrix([place, expand(f.subs(x, place))])


@exercise.vector(points=2)
def maximum(f: Number, extrema: Numbers) -> Matrix:
    return point_of(f, extrema[0])


@exercise.set(points=1)
def rising(extrema: Numbers) -> Set:
    peak, trough = extrema
    return Interval.open(trough, peak) if trough < peak else Reals - Interval(peak, trough)


@exercise.vector(points=1)
def inflection(f: Number, second: Number) -> Matrix:
    (place,) = roots(Poly(second, x))
    return point_of(f, place)


@exercise.step
def steepest(derivative: Number, inflection: Matrix) -> Number:
    return derivative.subs(x, inflection[0])


@exercise.formula(points=2, symbols=[x])
def tangent(inflection: Matrix, steepest: Number) -> Number:
    return expand(inflection[1] + steepest * (x - inflection[0]))


@exercise.file(points=2, when="sketch")
def graph() -> None:
    pass


@exercise.figure
def curve(figure: Any, f: Number, tangent: Number, extrema: Numbers, inflection: Matrix) -> None:
    def heights(function: Number, places: Any) -> Any:
        return np.polyval([float(each) for each in Poly(function, x).all_coeffs()], places)

    marked = np.array([float(each) for each in (*extrema, inflection[0])])
    places = marked[2] + np.linspace(-1.1, 1.1, 81) * np.ptp(marked)
    axes = figure.subplots()
    axes.plot(places, heights(f, places), label="f")
    axes.plot(places[24:-24], heights(tangent, places[24:-24]), label="t")
    axes.plot(marked, heights(f, marked), "ko", linestyle="none")
    axes.set(xlabel="x", ylabel="y")
    axes.legend()


derivative.mistakes(constant_kept=lambda f: f.diff(x) + f.subs(x, 0))
stationary.mistakes(root_signs=lambda stationary: FiniteSet(*(-place for place in stationary)))
maximum.mistakes(
    credit="1/2",
    minimum=lambda f, extrema: point_of(f, extrema[1]),
    height_from_derivative=lambda derivative, extrema: point_of(derivative, extrema[0]),
)
rising.mistakes(falling=lambda rising: Reals - rising.closure)
tangent.mistakes(credit="1/2", not_shifted=lambda inflection, steepest: inflection[1] + steepest * x)
