"""The eigenspaces of a 3 × 3 matrix with a double eigenvalue, which may or may not be diagonalisable."""

from sympy import FiniteSet, Matrix, Poly, Set, expand, eye, prod, roots

from blattwerk import Exercise, Number, Rng, Symbol, require

exercise = Exercise()
t = Symbol("t", real=True)


@exercise.draw
def draw(rng: Rng) -> dict[str, object]:
    double, simple = rng.sample([-3, -2, -1, 1, 2, 3, 4], 2)
    require(double != -simple)
    A = Matrix([[double, rng.integer(0, 1), 0], [0, double, 0], [0, 0, simple]])
    for _ in range(4):  # Shears keep the entries whole.
        (row, column), factor = rng.sample([0, 1, 2], 2), rng.choice([-2, -1, 1, 2])
        A[row, :] += factor * A[column, :]
        A[:, column] -= factor * A[:, row]
    require(max(map(abs, A)) <= 9 and list(A).count(0) <= 2)
    return {"A": A}


def kernel(matrix: Matrix) -> Matrix:
    """A basis of whole numbers, as columns."""
    return Matrix.hstack(*(each * max(entry.q for entry in each) for each in matrix.nullspace()))


@exercise.step
def spectrum(A: Matrix) -> list[Number]:
    """The double eigenvalue, and then the simple one."""
    by_count = {count: value for value, count in roots(A.charpoly(), filter="Q").items()}
    require(set(by_count) == {1, 2}, "A must have a double and a simple eigenvalue")
    return [by_count[2], by_count[1]]


@exercise.step
def shifted(A: Matrix, spectrum: list[Number]) -> list[Matrix]:
    return [A - value * eye(3) for value in spectrum]


@exercise.formula(points=2, symbols=[t])
def characteristic(A: Matrix) -> Number:
    return -Poly(A.charpoly().all_coeffs(), t).as_expr()


@exercise.set(points=1)
def eigenvalues(characteristic: Number) -> Set:
    found = roots(Poly(characteristic, t), filter="Q")
    require(sum(found.values()) == 3, "the eigenvalues must be rational")
    return FiniteSet(*found)


@exercise.matrix(points=2, up_to="span")
def simple_space(shifted: list[Matrix]) -> Matrix:
    return kernel(shifted[1])


@exercise.matrix(points=2, up_to="span")
def double_space(shifted: list[Matrix]) -> Matrix:
    return kernel(shifted[0])


@exercise.choice(points=1, options=["enough", "too_few", "repeated", "splits"])
def diagonalisable(double_space: Matrix) -> str:
    return "enough" if double_space.cols == 2 else "too_few"


characteristic.mistakes(diagonal_only=lambda A: expand(prod(entry - t for entry in A.diagonal())))
characteristic.mistakes(credit="3/4", other_sign=lambda characteristic: -characteristic)
eigenvalues.mistakes(root_signs=lambda eigenvalues: FiniteSet(*(-value for value in eigenvalues)))
simple_space.mistakes(
    transposed=lambda shifted: kernel(shifted[1].T), other_eigenvalue=lambda shifted: kernel(shifted[0])
)
double_space.mistakes(
    transposed=lambda shifted: kernel(shifted[0].T), other_eigenvalue=lambda shifted: kernel(shifted[1])
)
