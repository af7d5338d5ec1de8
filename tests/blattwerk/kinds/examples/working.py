from sympy import Derivative, Eq, Integral, exp, false, log

from blattwerk import Exercise, Symbol

exercise = Exercise()
X = Symbol("x", real=True)


@exercise.working(symbols=[X], form="factored")
def factorise():
    return (X + 1) ** 2 - 4, (X - 1) * (X + 3)


@exercise.working(symbols=[X], leap=False)
def solve():
    return Eq(3 * X + 4, X + 10), Eq(2 * X, 6), Eq(X, 3)


@exercise.working(symbols=[X])
def differentiate():
    return Derivative(log(1 + exp(-2 * X)), X), -2 / (1 + exp(2 * X))


@exercise.working(symbols=[X])
def integrate():
    return Integral(X * exp(X), X), (X - 1) * exp(X)


@exercise.working(symbols=[X])
def expand():
    return exp(2 * X), exp(2 * X).series(X, 0, 3)


@exercise.working(symbols=[X])
def refute():
    return Eq(2 * (X + 1), 2 * X + 3, evaluate=False), false
