from sympy import Matrix, Tuple, sqrt

from blattwerk import Exercise, Rational, Symbol

exercise = Exercise()
x = Symbol("x", real=True)


@exercise.vector()
def column():
    return Matrix([Rational(7, 11), -2, sqrt(2)])


@exercise.vector()
def point():
    return Tuple(3, Rational(9, 2))


@exercise.vector(up_to="scale")
def direction():
    return Matrix([1, 2])


@exercise.vector(up_to="sign")
def unit():
    return Matrix([1, -1]) / sqrt(2)


@exercise.vector(symbols=[x])
def gradient():
    return [2 * x + 1, x**2 / 3]


@exercise.vector(free=[x])
def line():
    return Matrix([1 + 2 * x, x / 3, 3])


@exercise.vector(free=[x])
def only_solution():
    return Matrix([Rational(1, 3), 2])


@exercise.vector(unit="kN")
def force():
    return [3, Rational(-9, 2)]
