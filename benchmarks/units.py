"""How sound units are, on every pair of prefix and unit of a first year, and how fast quantities are marked.

    python benchmarks/units.py

Exits with 1 if an answer was falsely accepted or falsely called wrong. Times are processor time.
"""

import runpy
import statistics
import sys
from collections import Counter
from pathlib import Path
from typing import Any

import sympy
from judging import timed

PAIRS = runpy.run_path(str(Path(__file__).parents[1] / "tests" / "support" / "unit_pairs.py"))
T = sympy.Symbol("t", positive=True)
CHARGING = 1 - sympy.exp(-100 * T / 47)
# For each sort of answer: its text, the truth and the options. Each run scales the first two.
SORTS: dict[str, tuple[str, Any, dict[str, Any]]] = {
    "polar form": ("{}∠53,13° Ω", (3 + 4 * sympy.I) / 5, {"unit": "ohm", "significant": 3}),
    "formula with units": ("{} V (1 - e^(-t/470 ms))", CHARGING, {"unit": "V"}),
    "formula with a tolerance": ("{}(1 - e^(-2,1t))", CHARGING, {"tolerance": "1/50"}),
    "vector with a unit": ("{} * (1; 2; 3) kN", sympy.Matrix([1000, 2000, 3000]), {"unit": "N"}),
}
OVER_LIMIT = ["1 m " * 240, "1 kN ist " * 100, "1 " + "kg " * 300, "1 m + " * 1000]


def pairs() -> bool:
    """Print the outcomes, and return whether all were sound."""
    outcomes, times = Counter[str](), []
    for case in PAIRS["cases"]():
        milliseconds, verdict = timed(case.answer, case.truth, unit=case.unit)
        outcome = (
            "right" if verdict == case.verdicts[0] else "to a person" if verdict == "unreadable" else "false"
        )
        outcomes[outcome] += 1
        times.append(milliseconds)
        if outcome != "right":
            print(f"{outcome}: {case.answer} is {verdict} for {float(case.truth)} {case.unit}", flush=True)
    counts = ", ".join(f"{outcomes[name]} {name}" for name in ("right", "to a person", "false"))
    print(f"{len(list(PAIRS['units']()))} units: {counts}; median {statistics.median(times):.1f} ms")
    return not outcomes["false"]


def main() -> int:
    is_sound = pairs()
    for label, (answer, truth, options) in SORTS.items():
        times, verdicts = zip(
            *(timed(answer.format(n), n * truth, **options) for n in range(11, 42)), strict=True
        )
        print(f"{label:26} median {statistics.median(times):5.1f} ms", *set(verdicts))
    print(f"past the limits: at most {max(timed(each, 1, unit='m')[0] for each in OVER_LIMIT):.0f} ms")
    return int(not is_sound)


if __name__ == "__main__":
    sys.exit(main())
