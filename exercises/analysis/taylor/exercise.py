"""A Taylor polynomial of degree three about a point other than zero, and an estimate from it."""

from collections.abc import Callable

from sympy import Add, Matrix, exp, factorial, log, sqrt

from blattwerk import Exercise, Number, Rational, Rng, Symbol

exercise = Exercise()
x = Symbol("x", real=True)
DEGREE = 3


@exercise.draw
def draw(rng: Rng) -> dict[str, object]:
    centre, slope = rng.integer(1, 5), rng.choice([2, 3, 4])
    inner = slope * (x - centre) + 1  # It is 1 at the centre, so all coefficients are rational.
    outer = rng.choice([log(inner), sqrt(inner), 1 / inner, exp(inner - 1)])
    step = rng.choice([-1, 1]) * rng.choice([Rational(1, 10), Rational(1, 20)])
    return {"f": rng.integer(2, 9) * outer, "centre": centre, "point": centre + step}


@exercise.formula(points=1, symbols=[x])
def derivative(f: Number) -> Number:
    return f.diff(x)


@exercise.step
def higher(derivative: Number) -> list[Number]:
    return [second := derivative.diff(x), second.diff(x)]


@exercise.vector(points=2)
def at_centre(f: Number, derivative: Number, higher: list[Number], centre: Number) -> Matrix:
    return Matrix([each.subs(x, centre) for each in (f, derivative, *higher)])


def series(values: Matrix, base: Number, divisor: Callable[[int], Number] = factorial) -> Number:
    return sum(values[k] / divisor(k) * base**k for k in range(DEGREE + 1))


@exercise.formula(points=2, symbols=[x], around=lambda centre: centre)
def polynomial(at_centre: Matrix, centre: Number) -> Number:
    return series(at_centre, x - centre)


@exercise.number(points=1, places=4, show="decimal")
def estimate(polynomial: Number, point: Number) -> Number:
    return polynomial.subs(x, point)


@exercise.step
def true_value(f: Number, point: Number) -> Number:
    return f.subs(x, point)


@derivative.mistake
def inner_derivative(f: Number, derivative: Number) -> Number:
    (inner,) = f.atoms(Add)
    return derivative / inner.diff(x)


polynomial.mistakes(
    credit="1/2",
    no_factorials=lambda at_centre, centre: series(at_centre, x - centre, lambda k: 1),
    divided_by_k=lambda at_centre, centre: series(at_centre, x - centre, lambda k: max(k, 1)),
)
polynomial.mistakes(
    credit="1/4",
    about_zero=lambda at_centre: series(at_centre, x),
    centre_sign=lambda at_centre, centre: series(at_centre, x + centre),
)
