"""How fast a large matrix and a derivation are judged, and how fast input past the limits is refused.

    python benchmarks/kinds.py

Every answer is new, so that no cache has seen it. Times are processor time.
"""

import random
import statistics
import time
from collections.abc import Callable
from typing import Any

import sympy

from blattwerk.grader.marking.check import prepared
from blattwerk.grader.marking.judge import judge_by_truth
from blattwerk.kinds import Answer

RUNS = 30
X = sympy.Symbol("x", real=True)
Case = tuple[str, Any, str]  # the answer, the truth and the kind

OVER_LIMIT: list[Case] = [
    (str([[1] * 100] * 100), sympy.eye(2), "matrix"),
    (str([[1] * 15] * 15), sympy.eye(2), "matrix"),
    ("1 " * 4000, [1, 2], "vector"),
    (f"({'; '.join(f'{n}' + '+0' * 14 for n in range(290))})", [1, 2], "vector"),
    (f"({'; '.join(['1' + '+0' * 400] * 12)})", [1, 2], "vector"),
    (f"({'1+' * 4990}1; 2)", [1, 2], "vector"),
    ("[" * 4000 + "1" + "]" * 4000, sympy.eye(2), "table"),
    ("A, " * 100_000, ["A", "B"], "order"),
    ("{A}, " * 100_000, [["A"], ["B"]], "groups"),
    ("Wort " * 100_000, "Wort", "word"),
    (str(set(range(5000))), sympy.FiniteSet(1), "set"),
    ("x + 1\n" * 500, (X + 1, X + 1), "working"),
]


def matrix(entry: Callable[[], sympy.Rational], spell: Callable[[sympy.Rational], str]) -> Case:
    rows = [[entry() for _ in range(10)] for _ in range(10)]
    return str([list(map(spell, row)) for row in rows]).replace("'", ""), sympy.Matrix(rows), "matrix"


def derivation(rng: random.Random) -> Case:
    """Ten equations, each with one x less on both sides than the one before."""
    root, shift = rng.randint(2, 99), rng.randint(1, 999)
    lines = [f"{n + 1}x + {n * shift} = {n}x + {root + n * shift}" for n in range(9, 0, -1)]
    start = sympy.Eq(11 * X + 10 * shift, 10 * X + root + 10 * shift)
    return "\n".join([*lines, f"x = {root}"]), (start, sympy.Eq(X, root)), "working"


def timed(answer: str, truth: Any, name: str) -> tuple[float, str]:
    """Milliseconds to read and judge an answer, and its verdict."""
    kind, value = prepared(truth, name, {})
    start = time.process_time()
    verdict = judge_by_truth(kind, Answer(answer), value).verdict
    return (time.process_time() - start) * 1000, verdict


def main() -> None:
    rng = random.Random(0)

    def fraction() -> sympy.Rational:
        return sympy.Rational(rng.randint(-9999, 9999), rng.randint(2, 99))

    cases: dict[str, Callable[[], Case]] = {
        "10 × 10 integers": lambda: matrix(lambda: sympy.Integer(rng.randint(-9999, 9999)), str),
        "10 × 10 fractions": lambda: matrix(fraction, str),
        "10 × 10 decimals": lambda: matrix(fraction, lambda entry: f"{float(entry):.4f}"),
        "derivation of 10 lines": lambda: derivation(rng),
    }
    for label, case in cases.items():
        times, verdicts = zip(*[timed(*case()) for _ in range(RUNS + 1)][1:], strict=True)
        print(
            f"{label:24} median {statistics.median(times):5.1f} ms, most {max(times):5.1f} ms", *set(verdicts)
        )
    for each in OVER_LIMIT:
        print("{:24} {:5.1f} ms {}".format(f"{each[2]}, {len(each[0])} long", *timed(*each)))


if __name__ == "__main__":
    main()
