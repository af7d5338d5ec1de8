from sympy import Piecewise, log

from blattwerk import Exercise, Symbol

exercise = Exercise()
time = Symbol("t", positive=True)
T = Symbol("t", real=True)
K, X = Symbol("k", positive=True, integer=True), Symbol("x", negative=True)


@exercise.formula(symbols=[K])
def quotient():
    return 4 + 9 / K


@exercise.formula(symbols=[X])
def logarithm():
    return 13 * log(-X)


@exercise.formula(symbols=[K], form="factored")
def factored():
    return 2 * K**2 - 8


@exercise.formula(symbols=[K], form="single_fraction")
def one_fraction():
    return 1 / K + 1 / (K + 1)


@exercise.formula(antiderivative=X, constant=True)
def primitive():
    return X**3 / 3


@exercise.formula(symbols=[T], jumps="any")
def density():
    return Piecewise((0, T < 0), (T / 2, T <= 2), (0, True))


C1, C2 = Symbol("C1"), Symbol("C2")


@exercise.formula(symbols=[X], free=[C1, C2])
def general():
    return C1 * X + C2 / X + X**2 / 3


@exercise.formula(symbols=[time], unit="m/s", symbol_units={time: "s"})
def speed():
    return 3 * time + 2
