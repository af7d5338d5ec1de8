"""How sound the equality of formulas is, on random identities and small false changes to them.

    python benchmarks/equality.py [COUNT [FIRST_SEED]]

Exits with 1 if an answer was falsely accepted or falsely called wrong.
"""

import runpy
import statistics
import sys
from pathlib import Path

from judging import Outcomes

IDENTITIES = runpy.run_path(str(Path(__file__).parents[1] / "tests" / "support" / "identities.py"))


def main(count: int = 10_000, first: int = 0) -> int:
    outcomes, symbols = Outcomes(), IDENTITIES["SYMBOLS"].values()
    times = [
        outcomes.judge(seed, IDENTITIES["case"](seed), symbols=symbols)
        for seed in range(first, first + count)
    ]
    print(outcomes)
    print(f"median {statistics.median(times):.1f} ms, slowest {max(times):.0f} ms")
    return outcomes.has_false


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
