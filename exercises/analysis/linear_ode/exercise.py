"""An initial value problem of second order with constant coefficients and a linear right-hand side."""

from sympy import FiniteSet, Matrix, Poly, Set, cos, exp, im, linear_eq_to_matrix, re, roots, sin, symbols

from blattwerk import Exercise, Number, Rng, require

exercise = Exercise()
x, C1, C2, r = symbols("x C1 C2 r", real=True)
CASES = ["distinct", "double", "complex"]


@exercise.draw(case=[*CASES, "any"])
def draw(rng: Rng, case: str = "distinct") -> dict[str, object]:
    a, b = rng.sample([-4, -3, -2, -1, 1, 2, 3], 2)
    require(a != -b)
    coefficients = {"distinct": (-a - b, a * b), "double": (-2 * a, a**2), "complex": (-2 * a, a**2 + b**2)}
    case = rng.choice(CASES) if case == "any" else case
    p, q = coefficients[case]
    slope, offset = rng.choice([-2, -1, 1, 2, 3]), rng.integer(-3, 3)
    # The initial values are worked out backwards, so that the solution's constants are whole.
    first, second = (rng.choice([-3, -2, -1, 1, 2, 3]) for _ in range(2))
    y0 = offset + first + (second if case == "distinct" else 0)
    v0 = slope + a * first + (second if case == "double" else b * second)
    return {"p": p, "q": q, "forcing": q * slope * x + p * slope + q * offset, "y0": y0, "v0": v0}


@exercise.set(points=1)
def exponents(p: Number, q: Number) -> Set:
    return FiniteSet(*roots(Poly([1, p, q], r)))


@exercise.formula(points=2, symbols=[x], free=[C1, C2])
def homogeneous(exponents: Set) -> Number:
    first, *others = exponents
    require(len(others) <= 1)
    if not others:
        return (C1 + C2 * x) * exp(first * x)
    if im(first) == 0:
        return C1 * exp(first * x) + C2 * exp(others[0] * x)
    frequency = abs(im(first))
    return exp(re(first) * x) * (C1 * cos(frequency * x) + C2 * sin(frequency * x))


@exercise.formula(points=2, symbols=[x])
def particular(p: Number, q: Number, forcing: Number) -> Number:
    require(q != 0 and forcing.diff(x, 2) == 0, "q must not be zero, and the right-hand side must be linear")
    return forcing / q - p * forcing.diff(x) / q**2


@exercise.formula(points=1, symbols=[x], free=[C1, C2])
def general(homogeneous: Number, particular: Number) -> Number:
    return homogeneous + particular


@exercise.step
def at_zero(general: Number) -> list[Number]:
    return [general.subs(x, 0), general.diff(x).subs(x, 0)]


def fitted(family: Number, y0: Number, v0: Number) -> Number:
    """The member of the family that has these initial values."""
    conditions = [family.subs(x, 0) - y0, family.diff(x).subs(x, 0) - v0]
    constants = Matrix.solve(*linear_eq_to_matrix(conditions, [C1, C2]))
    return family.subs(dict(zip((C1, C2), constants, strict=True)))


@exercise.formula(points=2, symbols=[x])
def initial(general: Number, y0: Number, v0: Number) -> Number:
    return fitted(general, y0, v0)


@homogeneous.mistake(credit="1/2")
def one_constant(exponents: Set, homogeneous: Number) -> Number:
    return homogeneous.subs(C2, 0 if len(exponents) == 1 else C1)


@initial.mistake(credit="1/2")
def fitted_too_early(homogeneous: Number, particular: Number, y0: Number, v0: Number) -> Number:
    return fitted(homogeneous, y0, v0) + particular


exponents.mistakes(root_signs=lambda exponents: FiniteSet(*(-each for each in exponents)))
particular.mistakes(credit="1/2", derivative_dropped=lambda q, forcing: forcing / q)
general.mistakes(homogeneous_only=lambda homogeneous: homogeneous)
