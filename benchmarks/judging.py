"""What the benchmarks of marking share: timing one answer, and counting false verdicts."""

import time
from collections import Counter
from typing import Any

from blattwerk import check


def timed(answer: str, truth: Any, **options: Any) -> tuple[float, str]:
    """Milliseconds of processor time to judge an answer, and its verdict."""
    start = time.process_time()
    verdict = check(answer, truth, **options).verdict
    return (time.process_time() - start) * 1000, verdict


class Outcomes(Counter[str]):
    """How answers were judged that are known to be equal to their truth, or known to differ."""

    def judge(self, seed: int, case: Any, **options: Any) -> float:
        """Count the case, print it unless it is judged rightly, and return the milliseconds."""
        milliseconds, verdict = timed(case.answer, case.truth, **options)
        if verdict in ("unreadable", "review"):
            outcome = "to a person"
        elif (verdict == "correct") == case.is_equal:
            outcome = "right"
        else:
            outcome = "false wrong" if case.is_equal else "false accept"
        self[outcome] += 1
        if outcome != "right":
            print(f"{seed}: {outcome}: {case.answer} for {case.truth}", flush=True)
        return milliseconds

    def __str__(self) -> str:
        return ", ".join(
            f"{self[name]} {name}" for name in ("right", "to a person", "false accept", "false wrong")
        )

    @property
    def has_false(self) -> bool:
        return bool(self["false accept"] or self["false wrong"])
