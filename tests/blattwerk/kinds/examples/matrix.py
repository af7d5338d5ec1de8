from sympy import Matrix

from blattwerk import Exercise

exercise = Exercise()


@exercise.matrix()
def inverse():
    return Matrix([[5, 4], [4, 12]]).inv()


@exercise.matrix()
def row():
    return Matrix([[1, -2, 3]])


@exercise.matrix(up_to="span")
def kernel():
    return Matrix([[2, 1, -3]]).nullspace()
