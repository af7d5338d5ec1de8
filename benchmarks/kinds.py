"""How fast matrices, derivations, logic and the like are judged, and how fast huge input is refused.

    python benchmarks/kinds.py

Every answer is new, so that no cache has seen it. Times are processor time.
"""

import random
import statistics
import time
from collections.abc import Callable
from typing import Any

import sympy
from sympy import Derivative, Integral, Limit, Piecewise, Rational, Sum, binomial, exp, log, sin

from blattwerk.grader.marking.check import prepared
from blattwerk.grader.marking.judge import judge_by_truth
from blattwerk.kinds import Answer

RUNS = 20
X, K, N = sympy.Symbol("x", real=True), sympy.Symbol("k"), sympy.Symbol("n", integer=True, positive=True)
LETTERS = sympy.symbols("a:e")
WORKING = {"kind": "working"}
Case = tuple[str, Any, dict[str, Any]]  # the answer, the truth and the options


def logic(n: int) -> Case:
    truth = sympy.SOPform(LETTERS, [row for row in range(32) if (n * 2654435761) >> row & 1])
    return str(truth), truth, {"form": "minimal", "symbols": LETTERS}  # SymPy's form is not always minimal.


def matrix(n: int, most_below: int, spell: Callable[[Rational], str] = str) -> Case:
    rng = random.Random(n)
    rows = [
        [Rational(rng.randint(-9999, 9999), rng.randint(1, most_below)) for _ in range(10)] for _ in range(10)
    ]
    return (
        str([list(map(spell, row)) for row in rows]).replace("'", ""),
        sympy.Matrix(rows),
        {"kind": "matrix"},
    )


def derivation(root: int) -> Case:
    """Ten equations, each with one x less on both sides than the one before."""
    shift = 37 * root
    lines = [f"{n + 1}x + {n * shift} = {n}x + {root + n * shift}" for n in range(9, 0, -1)]
    start = sympy.Eq(11 * X + 10 * shift, 10 * X + root + 10 * shift)
    return "\n".join([*lines, f"x = {root}"]), (start, sympy.Eq(X, root)), WORKING


CASES: dict[str, Callable[[int], Case]] = {
    "10 × 10 integers": lambda n: matrix(n, 1),
    "10 × 10 fractions": lambda n: matrix(n, 99),
    "10 × 10 decimals": lambda n: matrix(n, 99, lambda entry: f"{float(entry):.4f}"),
    "ten equations": derivation,
    "counting": lambda n: (f"C({n + 5},2) * {n}C1", binomial(n + 5, 2) * n, {}),
    "cases": lambda n: (
        f"0 für x < 0; x^2/{n * n} für 0 <= x <= {n}; 1 sonst",
        Piecewise((0, X < 0), (X**2 / n**2, n > X), (1, True)),
        {},
    ),
    "minimal formula": logic,
    "truth table": lambda n: (f"{n:08b}".translate({48: "f ", 49: "w "}), [*map(int, f"{n:08b}")], {}),
    "chain rule": lambda n: (
        f"u = {n} + x^2\nu' = 2x\nf'(x) = u'/u\n= 2x/({n} + x^2)",
        (Derivative(log(n + X**2), X), 2 * X / (n + X**2)),
        WORKING,
    ),
    "by parts": lambda n: (
        f"∫ {n}x e^x dx = {n}x e^x - ∫ {n}e^x dx\n= {n}(x - 1)e^x + C",
        (Integral(n * X * exp(X), X), n * (X - 1) * exp(X)),
        WORKING,
    ),
    "definite integral": lambda n: (
        f"∫_0^{n} x^2 dx = [x^3/3]_0^{n} = {n**3}/3",
        (Integral(X**2, (X, 0, n)), Rational(n**3, 3)),
        WORKING,
    ),
    "limit": lambda n: (f"lim_{{x→0}} {n}cos({n}x) = {n}", (Limit(sin(n * X) / X, X, 0), n), WORKING),
    "sum": lambda n: (
        f"{n} Σ_{{k=1}}^n k = {n}n(n+1)/2",
        (Sum(n * K, (K, 1, N)), n * N * (N + 1) / 2),
        WORKING,
    ),
    "series": lambda n: (f"1 + {n}x + O(x^2)", (exp(n * X), exp(n * X).series(X, 0, 2)), WORKING),
}
AREA = (Integral(X**2, (X, 0, 1)), Rational(1, 3))
OVER_LIMIT: list[Case] = [
    (str([[1] * 100] * 100), sympy.eye(2), {"kind": "matrix"}),
    (str([[1] * 15] * 15), sympy.eye(2), {"kind": "matrix"}),
    ("1 " * 4000, [1, 2], {"kind": "vector"}),
    (f"({'; '.join(f'{n}' + '+0' * 14 for n in range(290))})", [1, 2], {"kind": "vector"}),
    (f"({'; '.join(['1' + '+0' * 400] * 12)})", [1, 2], {"kind": "vector"}),
    (f"({'1+' * 4990}1; 2)", [1, 2], {"kind": "vector"}),
    ("[" * 4000 + "1" + "]" * 4000, sympy.eye(2), {"kind": "table"}),
    ("A, " * 100_000, ["A", "B"], {"kind": "order"}),
    ("{A}, " * 100_000, [["A"], ["B"]], {"kind": "groups"}),
    ("Wort " * 100_000, "Wort", {"kind": "word"}),
    (str(set(range(5000))), sympy.FiniteSet(1), {"kind": "set"}),
    ("x + 1\n" * 500, (X + 1, X + 1), WORKING),
    ("C(99999,5000)", 1, {}),
    (r"\sum_{k=1}^{99999999} k", 1, {}),
    ("; ".join(f"{n} für x < {n}" for n in range(50)), X, {}),
    ("¬" * 900 + "a", ~LETTERS[0], {}),
    ("a ∨ b ∧ " * 110 + "a", LETTERS[0] | LETTERS[1], {}),
    ("(x^x)" + "'" * 30, AREA, WORKING),
    ("∫_0^1 " * 6 + "x y z u v w dx dy dz du dv dw", AREA, WORKING),
    ("∫_0^1 sin(1/x^9) dx\n" * 40, AREA, WORKING),
    ("∫" * 3900, AREA, WORKING),
]


def timed(answer: str, truth: Any, options: dict[str, Any]) -> tuple[float, str]:
    """Milliseconds to read and judge an answer, and its verdict."""
    kind, value = prepared(truth, options.get("kind"), {k: v for k, v in options.items() if k != "kind"})
    start = time.process_time()
    verdict = judge_by_truth(kind, Answer(answer), value).verdict
    return (time.process_time() - start) * 1000, verdict


def main() -> None:
    for label, case in CASES.items():
        times, verdicts = zip(*[timed(*case(n)) for n in range(2, RUNS + 3)][1:], strict=True)
        middle = statistics.median(times)
        print(f"{label:20} median {middle:5.1f} ms, most {max(times):5.1f} ms", *set(verdicts))
    for each in OVER_LIMIT:
        print("{:32} {:5.1f} ms {}".format(repr(each[0][:28]), *timed(*each)))


if __name__ == "__main__":
    main()
