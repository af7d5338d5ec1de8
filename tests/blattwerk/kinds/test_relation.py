import random

import pytest
import relations
from hypothesis import given, settings
from hypothesis import strategies as st
from sympy import (
    Abs,
    And,
    Eq,
    Ne,
    Or,
    Rational,
    Rel,
    S,
    Symbol,
    exp,
    expand,
    log,
    pi,
    sin,
    solveset,
    sqrt,
    symbols,
    tanh,
)

from blattwerk import BlattwerkError, check
from blattwerk.kinds.base.compare_relations import compare_step
from blattwerk.maths.solutions.statements import from_sympy
from blattwerk.reader.shapes.relations import read_relation

X, Y, Z = symbols("x y z", real=True)
N, P = Symbol("n", positive=True, integer=True), Symbol("p", positive=True)
LINE = Eq(Y, 3 - 2 * X)


@pytest.mark.parametrize(
    ("answer", "truth"),
    [
        ("4x + 2y = 6", LINE),
        ("E: 2x - y + 3z = 6", Eq(2 * X - Y + 3 * Z, 6)),
        ("π: y = 2x + 3z - 6", Eq(2 * X - Y + 3 * Z, 6)),
        ("L1: y = 3 - 2x", LINE),
        ("π : 2 = x", Eq(2 * X, pi)),
        ("x : 2 = 3", Eq(X, 6)),
        ("I: x + y = 3, II: x - y = 1", And(Eq(X, 2), Eq(Y, 1))),
        ("(1) x + y = 3\n(2) x - y = 1", And(Eq(X, 2), Eq(Y, 1))),
        ("Die Gerade ist y = -2x + 3", LINE),
        ("2x + y - 3 = 0 ⇔ y = 3 - 2x", LINE),
        ("x = 1,5 - 0,5y", LINE),
        ("1/(1 + exp(-(2x + y - 3))) = 0,5", LINE),
        ("y = 0,33x + 2,67", Eq(3 * Y, X + 8)),
        ("x > 2,67", 3 * X > 8),
        ("x = 8/3 ≈ 2,67", Eq(3 * X, 8)),
        ("x_1 = 2, x_2 = 3", Eq(X**2 - 5 * X + 6, 0)),
        ("x = 2 und x = 3", Eq(X**2 - 5 * X + 6, 0)),
        ("x = 1", Eq(expand((X - 1) ** 3), 0)),
        ("x ≠ 1", expand((X - 1) ** 2) > 0),
        ("x = √2", Eq(X**2 - 2 * sqrt(2) * X + 2, 0)),
        ("]-2; 2[", Abs(X) < 2),
        ("x ∈ ℝ \\ {2}", Ne(X, 2)),
        ("x > ln(2)", exp(X) > 2),
        ("0 < x < 1", log(X) < 0),
        ("x > 0", 1 / (1 + exp(-X)) > Rational(1, 2)),
        ("x = 1", Eq((X - 1) * exp(-X), 0)),
        ("x >= 0", Eq(Abs(X), X)),
        ("sin(x)^2 = 0", Eq(sin(X), 0)),
        ("n >= 4", pi < N),
        ("p = 2", Eq(P**2, 4)),
        ("x + y = 3, x - y = 1", And(Eq(X, 2), Eq(Y, 1))),
        ("x = 3/2 and y = 1/2", And(Eq(X + Y, 2), Eq(X - Y, 1))),
        ("x = 0,33; y = 1,67", And(Eq(X + Y, 2), Eq(5 * X, Y))),
        ("x = 0,33z + 0,67; y = 0,67z + 1,33", And(Eq(X + Y, Z + 2), Eq(2 * X, Y))),
        ("(x + y)^2 = z + y^2", Eq(X**2 + 2 * Y * X, Z)),
        ("x = -y ± sqrt(z + y^2)", Eq(X**2 + 2 * Y * X, Z)),
        ("x = z/y", Eq(X * Y, Z)),
        ("x = 0 und y = 0", Eq(X**2 + Y**2, 0)),
        ("(x = √2 und y = √2) oder (x = -√2 und y = -√2)", And(Eq(X**2 + Y**2, 4), Eq(X * Y, 2))),
        ("(x = 1,41 und y = 1,41) oder (x = -1,41 und y = -1,41)", And(Eq(X**2 + Y**2, 4), Eq(X, Y))),
        ("(x - 0,33)^2 + y^2 < 2", (3 * X - 1) ** 2 + 9 * Y**2 < 18),
        ("(x - 0,33)^2 > 0", Ne(3 * X, 1)),
        ("x^2 - 0,33x - 0,67 = 0", Eq(3 * X**2, X + 2)),
        ("y = 0,33 e^(0,69x)", Eq(3 * Y, 2**X)),
        ("x = 1 und y = e", And(Eq(log(X), 0), Eq(Y, exp(X)))),
        ("x = 0", Eq(exp(X), 1 + X)),
        ("x = 0", Eq(sin(X), X)),
        ("x = π/2", And(Eq(sin(X), 1), X > 0, X < 7)),
        ("x^2 >= 0", tanh(X - 5000) < 1),
        ("x = 1 oder x = -1/2 ± i√3/2", Eq(X**3, 1)),
        ("x = z und y = 2z", And(Eq(X + Y, 3 * Z), Eq(Y, 2 * X))),
        ("(x - 50)^2 + y^2 - 0,01 < 0", 100 * (X - 50) ** 2 + 100 * Y**2 < 1),
    ],
)
def test_a_relation_with_the_same_solutions_is_right(answer, truth):
    assert check(answer, truth).verdict == "correct"


@pytest.mark.parametrize(
    ("answer", "truth", "note"),
    [
        ("y = 3 + 2x", LINE, "other"),
        ("y >= 3 - 2x", LINE, "not_an_equation"),
        ("x*(y + 2x - 3) = 0", LINE, "extra"),
        ("y = 0,35x + 2,67", Eq(3 * Y, X + 8), "other"),
        ("x > 267/100", 3 * X > 8, "missing"),
        ("x = 2", Eq(X**2, 4), "missing"),
        ("(x - 1)(x - 1001/1000) = 0", Eq(X, 1), "extra"),
        ("x >= 1", X > 1, "edge"),
        ("2 > 2x", X > 1, "turned"),
        ("x < 1", log(X) < 0, "extra"),
        ("x = 0", Eq(sin(X), 0), "missing"),
        ("x + y = 3, x - y = 2", And(Eq(X, 2), Eq(Y, 1)), "other"),
        ("x + y = 3", And(Eq(X, 2), Eq(Y, 1)), "extra"),
        ("(x - 50)^2 + y^2 < 1/50", 100 * (X - 50) ** 2 + 100 * Y**2 < 1, "extra"),
        ("x < 1", Or(X < 1, Eq(X, 10**9)), "missing"),
        ("x = 1/2 and y = 3/2", And(Eq(X + Y, 2), Eq(X - Y, 1)), "other"),
        ("x = 3/2 + 10^(-30) and y = 1/2", And(Eq(X + Y, 2), Eq(X - Y, 1)), "other"),
        ("(x + y)^2 = z - y^2", Eq(X**2 + 2 * Y * X, Z), "other"),
        ("x = -y + sqrt(z + y^2)", Eq(X**2 + 2 * Y * X, Z), "missing"),
        ("x = √2 und y = √2", And(Eq(X**2 + Y**2, 4), Eq(X * Y, 2)), "missing"),
        ("(y + 2x - 3)((x - 700)^2 + y^2) = 0", LINE, "extra"),
        ("y/x = 2", Eq(X * Y, 2 * X**2), "missing"),
        ("x = 1 oder x = i", Eq(X**4, 1), "missing"),
        ("sign(x - 1/3) + 1/2 > 0", X > 0, "missing"),
        ("5 - x", LINE, "no_relation"),
    ],
)
def test_other_solutions_are_wrong_and_the_note_says_how(answer, truth, note):
    found = check(answer, truth)
    assert (found.verdict, found.note.key) == ("wrong", note)


def test_where_two_curves_cross_that_are_no_polynomials_a_person_decides():
    assert check("x = 0 und y = 0", And(Eq(Y, sin(X)), Eq(2 * Y, X))).verdict == "review"


@pytest.mark.slow
def test_systems_parameters_and_inequalities_get_the_verdict_that_they_were_built_for():
    for seed in range(120):
        case = relations.case(seed)
        verdict = check(case.answer, case.truth, symbols=relations.SYMBOLS).verdict
        assert verdict == ("correct" if case.is_equal else "wrong"), (seed, case)


@pytest.mark.parametrize(("step", "is_sound"), [("y = 3 und z = 1", True), ("y = 1 und z = 3", False)])
def test_a_step_may_compare_coefficients(step, is_sound):
    before = from_sympy(Eq(Y * (X + 1) + Z, 3 * X + 4))
    assert (compare_step(read_relation(step, [X, Y, Z]), before).verdict == "correct") == is_sound


def test_one_side_of_the_right_equation_goes_to_a_person():
    assert check("3 - 2x", LINE).verdict == "unreadable"


@pytest.mark.parametrize("answer", ["floor(x) > 2", "2x + t = 3"])
def test_what_cannot_be_evaluated_goes_to_a_person(answer):
    assert check(answer, Eq(X, 3)).verdict in ("review", "unreadable")


def test_a_truth_that_sympy_has_already_decided_is_an_error():
    with pytest.raises(BlattwerkError, match="no relation"):
        check("p > 0", P > 0, kind="relation", symbols=[P])


def random_inequality(rng):
    factors = [(X - Rational(rng.randint(-3, 3), rng.choice([1, 3]))) ** rng.randint(1, 3) for _ in range(2)]
    left = factors[0] * factors[1] if rng.random() < 0.7 else factors[0] / (X - 4)
    return left, rng.choice(["<", "<=", ">", ">=", "=="])


@pytest.mark.slow
@settings(max_examples=40)
@given(st.integers())
def test_equality_of_solutions_agrees_with_sympys_solver(seed):
    rng = random.Random(seed)
    (left, sign), (other, other_sign) = random_inequality(rng), random_inequality(rng)
    other = rng.choice([other, left, 3 * left * (X**2 + 1)])
    truth = Rel(other, 0, other_sign, evaluate=False)
    is_same = solveset(Rel(left, 0, sign), X, S.Reals) == solveset(truth, X, S.Reals)
    assert check(f"{expand(left)} {sign} 0", truth).verdict == ("correct" if is_same else "wrong")
