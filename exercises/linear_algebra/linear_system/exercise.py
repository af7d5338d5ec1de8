"""Three equations in three unknowns, with one solution or a line of them."""

from sympy import Matrix

from blattwerk import Exercise, Number, Rng, Symbol, require

exercise = Exercise()
t = Symbol("t", real=True)


@exercise.draw(solutions=["any", "one", "family"])
def draw(rng: Rng, solutions: str = "any") -> dict[str, object]:
    def factor() -> Number:
        return rng.choice([-3, -2, -1, 1, 2, 3])

    is_family = rng.choice([True, False]) if solutions == "any" else solutions == "family"
    lower = Matrix([[1, 0, 0], [factor(), 1, 0], [factor(), factor(), 1]])
    pivot, last_pivot = factor(), 0 if is_family else factor()
    upper = Matrix([[1, factor(), factor()], [0, pivot, pivot * factor()], [0, 0, last_pivot]])
    A = lower * upper
    b = A * Matrix([factor(), factor(), factor()])
    require(max(map(abs, A)) <= 12 and b[0] != 0)
    return {"A": A, "b": b}


@exercise.matrix(points=2)
def eliminated(A: Matrix, b: Matrix) -> Matrix:
    require(A[0, 0] != 0, "the first equation must hold the first unknown")
    rows = A.row_join(b)
    return (rows[1:, :] - rows[1:, 0] * rows[0, :] / A[0, 0])[:, 1:]


@exercise.step
def echelon(A: Matrix, b: Matrix, eliminated: Matrix) -> Matrix:
    """The extended matrix in row echelon form."""
    require(eliminated[0, 0] != 0, "the second pivot must not be zero")
    last = eliminated[1, :] - eliminated[1, 0] / eliminated[0, 0] * eliminated[0, :]
    return Matrix([[*A[0, :], b[0]], [0, *eliminated[0, :]], [0, *last]])


@exercise.number(points=1, count=True, minimum=0, maximum=3)
def rank(echelon: Matrix) -> Number:
    return 3 if echelon[2, 2] != 0 else 2


@exercise.vector(points=3, free=[t])
def solution(echelon: Matrix) -> Matrix:
    require(echelon[2, 2] != 0 or echelon[2, 3] == 0, "the system must have a solution")
    return back_substituted(echelon, sign=-1)


def back_substituted(echelon: Matrix, sign: int) -> Matrix:
    """Solve from the last row up. `sign` is what the known terms get as they change sides."""
    z = echelon[2, 3] / echelon[2, 2] if echelon[2, 2] != 0 else t
    y = (echelon[1, 3] + sign * echelon[1, 2] * z) / echelon[1, 1]
    x = (echelon[0, 3] + sign * (echelon[0, 1] * y + echelon[0, 2] * z)) / echelon[0, 0]
    return Matrix([x, y, z]).expand()


eliminated.mistakes(credit="1/2", right_side_kept=lambda eliminated, b: eliminated[:, :2].row_join(b[1:, :]))
rank.mistakes(free_parameters=lambda rank: 3 - rank)
solution.mistakes(
    credit="1/3",
    sides_changed=lambda echelon: back_substituted(echelon, sign=1),
    one_point=lambda solution: solution.subs(t, 0) if solution.has(t) else None,
    homogeneous=lambda solution: solution - solution.subs(t, 0) if solution.has(t) else None,
)
