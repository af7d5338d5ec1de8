"""How well and how fast typed answers are judged.

    python benchmarks/answers.py [TABLE.jsonl ...]

A table's rows have `answer`, `truth` (SymPy syntax) and either `verdict` (symbols are positive) or
`equal` (symbols are real). Truths are evaluated as Python, so pass only tables that you trust.
"""

import json
import re
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path

import sympy

from blattwerk import check
from blattwerk.kinds.base.compare_numbers import rounded_verdict
from blattwerk.maths.rounding import distinguishable
from blattwerk.reader.scalar import read_scalar

OVER_LIMIT = [
    "9^9^9",
    "99999999!",
    "1e999999999",
    "exp(exp(exp(exp(9))))",
    "e^e^e^e^e^e^x",
    "(x+1)^(10^9)",
    "sqrt(10^5000+1)",
    "sin(10^10^5)",
    "(" * 400 + "1" + ")" * 400,
    "-" * 300 + "1",
    "1+" * 499 + "1",
    "1" * 10**6,
]


def truth_of(source: str, **domain: bool) -> sympy.Expr:
    names = set(re.findall(r"[A-Za-z_]\w*\b(?!\()", source)) - {"E", "pi"}
    return sympy.sympify(source, {name: sympy.Symbol(name, **domain) for name in names}, rational=True)


def measure(path: Path) -> None:
    rows = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
    seconds, right, accepted, false_accepts = [], 0, 0, 0
    for row in rows:
        truth = truth_of(row["truth"], **{"real" if "equal" in row else "positive": True})
        start = time.process_time()
        result = check(row["answer"], truth)
        seconds.append(time.process_time() - start)
        is_equal, is_accepted = row.get("equal", row.get("verdict") == "correct"), result.verdict == "correct"
        accepted += is_equal and is_accepted
        false_accepts += is_accepted and not is_equal
        if "equal" in row:
            agrees = is_equal == is_accepted
        else:
            agrees = result.verdict == row["verdict"] or (row["verdict"], result.verdict) == (
                "wrong",
                "imprecise",
            )
        right += agrees
        if not agrees:
            print(f"  {row['answer']!r} for {row['truth']}: {result.verdict} {result.reason or ''}")
    equal = sum(row.get("equal", row.get("verdict") == "correct") for row in rows)
    print(
        f"{path.name}: {right} of {len(rows)} rows as labelled, {accepted} of {equal} equal rows accepted, "
        f"{false_accepts} false accepts; median {statistics.median(seconds) * 1e3:.2f} ms, "
        f"slowest {max(seconds) * 1e3:.0f} ms"
    )


def speed() -> None:
    slowest = 0.0
    check("x + sin(1)", sympy.Symbol("x"))  # loads the kinds
    for answer in OVER_LIMIT:
        start = time.process_time()
        result = check(answer, sympy.Symbol("x", positive=True))
        slowest = max(slowest, time.process_time() - start)
        if result.reason != "over_limit":
            print(f"  {answer[:30]!r} was not refused: {result.verdict} {result.reason or ''}")
    print(f"slowest refusal of {len(OVER_LIMIT)} over-limit answers: {slowest * 1e3:.1f} ms")

    truth, others = sympy.Rational(8, 3), [sympy.Rational(n, 7) for n in range(5000)]
    decimal = read_scalar("2,67")
    assert decimal is not None
    jobs: dict[str, Callable[[int], object]] = {
        "read a new decimal": lambda n: read_scalar(f"{n},25"),
        "read a new chain": lambda n: read_scalar(f"Var = {3 * n}/3 + 1/4 = {n},25"),
        "compare a wrong decimal": lambda n: rounded_verdict(decimal, others[n]),
        "distinguishable": lambda n: distinguishable(truth, others[n]),
    }
    for name, job in jobs.items():
        start = time.process_time()
        for n in range(len(others)):
            job(n)
        print(f"{name}: {(time.process_time() - start) / len(others) * 1e6:.1f} µs")


if __name__ == "__main__":
    speed()
    for argument in sys.argv[1:]:
        measure(Path(argument))
