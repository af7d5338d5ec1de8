"""How sound and how quick the comparison of relations is, and how quick that of families and bases.

    python benchmarks/relations.py [COUNT [FIRST_SEED]]

Exits with 1 if a relation was falsely accepted or falsely called wrong. Times are processor times.
"""

import runpy
import statistics
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from judging import Outcomes, timed
from sympy import Eq, Matrix, exp, log, symbols

RELATIONS = runpy.run_path(str(Path(__file__).parents[1] / "tests" / "support" / "relations.py"))
x, y, z, s, t = symbols("x y z s t", real=True)
PLANE, SPACE = Matrix([1 + s, t, 2 - s - t]), Matrix([[1, 0], [0, 1], [-1, -1]])
DECAY = s * exp(-4 * x) + t * exp(-3 * x) + 3

Question = tuple[str, Any, dict[str, Any]]


def new_answers(n: int) -> Iterator[tuple[str, Question]]:
    """Each `n` gives other texts, so no cache helps. Those of odd `n` are wrong."""
    off = n % 2
    yield "general solution", (f"{n}A e^(-4x) + B e^(-3x) + {3 + off}", DECAY, {"free": [s, t]})
    yield "plane", (f"({n}; 0; {3 - n + off}) + λ(1; -1; 0) + μ({n}; 0; -{n})", PLANE, {"free": [s, t]})
    yield "basis", (f"{{(1, -1, {off}), ({n}, 0, -{n})}}", SPACE, {"up_to": "span"})
    yield "rounded formula", (f"{n / 7 + off:.3f} e^(-0.33x) + 0.69", n * exp(-x / 3) / 7 + log(2), {})


PAST_LIMITS: tuple[Question, ...] = (
    (" + ".join(f"C{n} x^{n}" for n in range(10)), DECAY, {"free": [s, t]}),
    ("(1, 2, 3) + " * 900 + "t(1, 2, 3)", PLANE, {"free": [s, t]}),
    ("(1, 2, 3), " * 150, SPACE, {"up_to": "span"}),
    (" + ".join(f"0.3{n} x^{n}" for n in range(40)), x / 3, {}),
    (" or ".join(f"x = {n}" for n in range(70)), Eq(x, 1), {}),
    (" + ".join(f"sin({n}x)" for n in range(1, 30)) + " = 0", Eq(x, 1), {}),
    ("(x + y + z + s + t)^30 = (x - y)^7 + z^9", Eq(x * y, z * s * t), {}),
)


def main(count: int = 6000, first: int = 0) -> int:
    outcomes, times = Outcomes(), defaultdict[str, list[float]](list)
    for seed in range(first, first + count):
        case = RELATIONS["case"](seed)
        times[case.family].append(outcomes.judge(seed, case, symbols=RELATIONS["SYMBOLS"]))
    print(outcomes)
    for n in range(2, 42):
        for name, (answer, truth, options) in new_answers(n):
            took, verdict = timed(answer, truth, **options)
            assert verdict == ("wrong" if n % 2 else "correct"), answer
            times[name].append(took)
    for name, each in times.items():
        print(f"{name}: median {statistics.median(each):.1f} ms, slowest {max(each):.0f} ms")
    past = (timed(answer, truth, **options) for answer, truth, options in PAST_LIMITS)
    print("past a limit:", ", ".join(f"{verdict} in {took:.0f} ms" for took, verdict in past))
    return outcomes.has_false


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
