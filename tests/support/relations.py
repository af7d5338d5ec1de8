"""Random pairs of relations, and whether they have the same solutions. Nothing of Blattwerk is used here.

That is known from SymPy's solvers, from ranks, from a table of signs, or from the step that made the answer.
"""

import random
from dataclasses import dataclass
from fractions import Fraction

from sympy import And, Eq, Matrix, Or, Rational, Rel, expand, real_roots, symbols

SYMBOLS = x, y, z, p, q = symbols("x y z p q", real=True)


@dataclass(frozen=True)
class Case:
    family: str
    answer: str
    truth: object
    is_equal: bool


def case(seed):
    family = FAMILIES[seed % len(FAMILIES)]
    rng = random.Random(seed)
    while not (found := family(rng)):
        pass
    return Case(family.__name__, *found)


def _nonzero(rng):
    return rng.choice([-5, -4, -3, -2, -1, 1, 2, 3, 4, 5])


def _slip(rng):
    """Zero for half of the answers."""
    return rng.choice([0, 0, 0, 1, Rational(-1, 7), Rational(1, 10**12)])


def _equation(left, right=0):
    return Eq(left, right, evaluate=False)


def linear_system(rng):
    """One solution, a line, a plane or none. The answer is the reduced system."""
    unknowns = Matrix([x, y, z][: rng.randint(2, 3)])
    size = len(unknowns)
    rows = Matrix(rng.randint(2, size), size + 1, lambda *_: rng.randint(-6, 6))
    if not all(any(rows[i, :size]) for i in range(rows.rows)):
        return None
    reduced = rows.rref()[0][: rows.rank(), :]
    reduced[rng.randrange(reduced.rows), rng.randrange(size + 1)] += _slip(rng)
    is_empty = [each[:, :size].rank() < each.rank() for each in (rows, reduced)]
    is_equal = all(is_empty) or rows.rank() == reduced.rank() == rows.col_join(reduced).rank()
    answer = " and ".join(map("{} = {}".format, reduced[:, :size] * unknowns, reduced[:, size]))
    return answer, And(*map(_equation, rows[:, :size] * unknowns, rows[:, size])), is_equal


def line_and_conic(rng):
    """The points are listed, with roots where they are irrational. One may be lost or moved."""
    conic = sum(rng.randint(-3, 3) * term for term in (x**2, x * y, y**2, x, y)) + _nonzero(rng)
    line = rng.randint(-3, 3) * x + rng.randint(-3, 3)
    met = expand(conic.subs(y, line))
    if not met.has(x) or not real_roots(met):
        return None
    roots = [root for root in met.as_poly(x).all_roots(radicals=True) if root.is_real]
    listed, slip = list(dict.fromkeys(roots)), _slip(rng)
    is_lost = len(listed) > 1 and rng.random() < 0.2
    answer = " or ".join(
        f"(x = {root} and y = {expand(line.subs(x, root)) + slip})" for root in listed[is_lost:]
    )
    return answer, And(_equation(conic), _equation(y, line)), not (slip or is_lost)


def two_circles(rng):
    """One circle is replaced by the line through the points where they meet."""
    a, b, slip = _nonzero(rng), rng.randint(-4, 4), _slip(rng)
    first, second = rng.randint(1, 30), rng.randint(1, 30)
    offset = a * a + b * b + first - second

    def meets(value):
        return value**2 <= 4 * first * (a * a + b * b)

    truth = And(_equation(x**2 + y**2, first), _equation((x - a) ** 2 + (y - b) ** 2, second))
    answer = f"x^2 + y^2 = {first} and {2 * a * x + 2 * b * y} = {offset + slip}"
    return answer, truth, not slip or not (meets(offset) or meets(offset + slip))


def parameters(rng):
    """The square is completed, in an equation or an inequality."""
    half, rest = _nonzero(rng) * p + rng.randint(-2, 2), rng.choice([q, p * q, q**2 + 1, 3 * q - p])
    sign, slip, factor = rng.choice(["==", "<", ">="]), _slip(rng), rng.randint(1, 4)
    truth = Rel(expand(factor * (x**2 + 2 * half * x)), factor * rest, sign, evaluate=False)
    return f"({x + half})^2 {sign} {expand(rest + half**2) + slip}", truth, not slip


def inequality(rng):
    """A product or a quotient, against intervals that a table of signs gives."""
    roots = sorted({Fraction(rng.randint(-9, 9), rng.randint(1, 3)) for _ in range(rng.randint(1, 4))})
    powers = [rng.choice([1, 1, 2, 3, -1]) for _ in roots]
    above = below = Rational(1)
    for root, power in zip(roots, powers, strict=True):
        above, below = (above * (x - root) ** power, below) if power > 0 else (above, below * (x - root))
    ends = [None, *roots, None]
    gaps = [at for at in range(len(roots) + 1) if sum(powers[at:]) % 2 == 0]
    pieces = [
        " and ".join([f"x > {ends[at]}"] * (at > 0) + [f"x < {ends[at + 1]}"] * (at < len(roots)))
        for at in gaps
    ]
    is_strict, lists_roots = rng.random() < 0.5, rng.random() < 0.5
    zeros = [f"x = {root}" for root, power in zip(roots, powers, strict=True) if power > 0]
    truth = Rel(expand(above) / expand(below), 0, ">" if is_strict else ">=", evaluate=False)
    answer = " or ".join(f"({each})" for each in pieces + zeros * lists_roots)
    return answer, truth, is_strict != lists_roots or not zeros


def region(rng):
    """A product of two lines is positive in two of their four corners."""
    first, second = (_nonzero(rng) * x + _nonzero(rng) * y + rng.randint(-40, 40) for _ in range(2))
    if not first.coeff(x) * second.coeff(y) - first.coeff(y) * second.coeff(x):
        return None
    slip = _slip(rng)
    truth = Or(And(first > 0, second > 0), And(first < 0, second < 0))
    return f"{expand(first * second)} > {slip}", truth, not slip


FAMILIES = (linear_system, line_and_conic, two_circles, parameters, inequality, region)
