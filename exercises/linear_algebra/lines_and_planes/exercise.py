"""A plane through three points, a line through two, where they meet, and a point's distance."""

from sympy import Eq, Matrix, gcd, sqrt, symbols

from blattwerk import Exercise, Number, Rng, require

exercise = Exercise()
r, s, t, x, y, z = symbols("r s t x y z", real=True)


@exercise.draw
def draw(rng: Rng) -> dict[str, object]:
    A, u, v, w = (Matrix(rng.integers(3, -3, 3)) for _ in range(4))
    across = u.cross(v)
    require(0 not in across and across.dot(w) != 0 and across.dot(A) != 0)
    meeting = A + rng.integer(-1, 2) * u + rng.choice([-1, 2]) * v
    P = meeting - rng.choice([-2, -1, 2, 3]) * w
    require(max(map(abs, [*P, *meeting])) <= 9 and any(meeting))
    return {"A": A, "B": A + u, "C": A + v, "P": P, "Q": P + w}


@exercise.vector(points=1, free=[r, s])
def plane(A: Matrix, B: Matrix, C: Matrix) -> Matrix:
    return A + r * (B - A) + s * (C - A)


@exercise.step
def cross_product(plane: Matrix) -> Matrix:
    across = plane.diff(r).cross(plane.diff(s))
    require(any(across), "A, B and C must not lie on a line")
    return across


@exercise.vector(points=2, up_to="scale")
def normal(cross_product: Matrix) -> Matrix:
    return cross_product / gcd(list(cross_product))


@exercise.relation(points=1, symbols=[x, y, z])
def equation(normal: Matrix, A: Matrix) -> Eq:
    return Eq(normal.dot([x, y, z]), normal.dot(A))


@exercise.vector(points=1, free=[t])
def line(P: Matrix, Q: Matrix) -> Matrix:
    return P + t * (Q - P)


@exercise.step
def along_the_line(equation: Eq, line: Matrix) -> Number:
    """The plane's equation for a point of the line, with all on one side."""
    return (equation.lhs - equation.rhs).subs(dict(zip((x, y, z), line, strict=True))).expand()


@exercise.step
def parameter(along_the_line: Number) -> Number:
    require(along_the_line.coeff(t) != 0, "the line must not be parallel to the plane")
    return -along_the_line.subs(t, 0) / along_the_line.coeff(t)


@exercise.vector(points=2)
def intersection(line: Matrix, parameter: Number) -> Matrix:
    return line.subs(t, parameter)


@exercise.number(points=2, minimum=0)
def distance(normal: Matrix, A: Matrix, P: Matrix) -> Number:
    return abs(normal.dot(P - A)) / sqrt(normal.dot(normal))


@distance.route
def from_the_equation(equation: Eq, P: Matrix) -> Number:
    side = equation.lhs - equation.rhs
    at_the_point = side.subs(dict(zip((x, y, z), P, strict=True)))
    return abs(at_the_point) / sqrt(sum(side.diff(each) ** 2 for each in (x, y, z)))


plane.mistakes(points_as_directions=lambda A, B, C: A + r * B + s * C if B.cross(C).norm() else None)
line.mistakes(points_as_directions=lambda P, Q: P + t * Q if any(Q) else None)
normal.mistakes(credit="1/2", middle_sign=lambda normal: Matrix([normal[0], -normal[1], normal[2]]))
equation.mistakes(through_origin=lambda normal: Eq(normal.dot([x, y, z]), 0))
intersection.mistakes(credit="1/2", parameter_sign=lambda line, parameter: line.subs(t, -parameter))
distance.mistakes(
    not_normalised=lambda normal, A, P: abs(normal.dot(P - A)),
    along_the_line=lambda P, intersection: (intersection - P).norm(),
)
