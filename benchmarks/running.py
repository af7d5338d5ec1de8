"""What one notebook of simple computed answers costs in isolation, on one core.

Run: python benchmarks/running.py [NOTEBOOKS]
"""

import os
import statistics
import sys
import time

from blattwerk.generator.course.settings import Limits
from blattwerk.grader.sandbox import Run, Step, StepValue, Take
from blattwerk.grader.sandbox.runner import Runner

ANSWERS = (
    "np.mean(predictions)",
    "(np.mean(predictions) - f0) ** 2",
    "np.var(predictions)",
    "sum(Fraction(p) ** 2 for p in predictions) / 3",
    "round(float(np.std(predictions)), 2)",
    "sigma**2 / k + f0",
    "sp.Rational(sum(predictions), 3)",
)


def notebook(student: int, first_cell: str = "") -> list[Step]:
    """20 cells and 14 answers, with numbers of the student's own."""
    steps: list[Step] = []

    def cell(source: str) -> None:
        steps.append(Run(len(steps) + 1, source))

    cell("import numpy as np; import sympy as sp; from fractions import Fraction")
    cell(f"{first_cell}\nprint('Blatt 5')")
    for exercise in (1, 2):
        cell(f"f0 = {student % 11 + exercise}\npredictions = [2, {student + 3}, 7]")
        cell("sigma, k = sp.symbols('sigma k', positive=True)")
        for part, answer in enumerate(ANSWERS):
            name = f"q{exercise}_{part}"
            cell(f"{name} = {answer}")
            steps.append(Take(name, name))
    return steps


def milliseconds(runner: Runner, steps: list[Step]) -> float:
    began = time.perf_counter()
    outcomes = runner.run(steps, Limits())
    elapsed = time.perf_counter() - began
    assert len(outcomes) == 14 and all(isinstance(o, StepValue) for o in outcomes.values()), outcomes
    return 1000 * elapsed


def main(count: int) -> None:
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    for label, first_cell in (
        ("NumPy and SymPy", ""),
        ("with pyplot imported", "import matplotlib.pyplot as plt"),
        ("with scikit-learn imported", "from sklearn.linear_model import LinearRegression"),
    ):
        with Runner() as runner:
            first, *further = (milliseconds(runner, notebook(n, first_cell)) for n in range(count + 1))
        print(f"{label}: first notebook {first:.0f} ms, each further {statistics.median(further):.1f} ms")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 200)
