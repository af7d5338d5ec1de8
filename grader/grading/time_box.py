"""Marking a class in short runs, so that a new hand-in never waits behind a thousand others.

A run marks everyone whose work, time or decisions have changed. Those who are due only because the sheet, an
exercise or the solutions have changed get what time is left, and the next run goes on with them.
"""

from collections.abc import Iterable, Mapping, Sequence
from time import monotonic

from msgspec.structs import replace

from blattwerk.grader.grading.cases import GradingCase
from blattwerk.grader.results import StudentResult

_OUTDATED = "outdated "  # before a `status_basis`, so that no status takes the result for current


class TimeBox:
    """Orders one run's cases, and says when to stop. Without `seconds`, all are marked in the given order."""

    def __init__(
        self, cases: Sequence[GradingCase], known: Mapping[str, StudentResult], seconds: float | None
    ) -> None:
        urgent = {case.first for case in cases if seconds is None or _is_urgent(case, known.get(case.first))}
        self.cases = sorted(cases, key=lambda case: case.first not in urgent)
        self._least, self._end = len(urgent), monotonic() + (seconds or 0)

    def is_over(self, done: int) -> bool:
        return self._least <= done < len(self.cases) and monotonic() > self._end


def postponed(
    cases: Iterable[GradingCase], known: Mapping[str, StudentResult], *, still_hold: bool
) -> dict[str, StudentResult]:
    """The results of those who have to wait. They `still_hold` if only their pages are out of date."""
    results = {}
    for case in cases:
        for student in case.records:
            nothing = StudentResult("missing", 0, 0, {}, student.name, student.team)
            result = known.get(student.id, nothing)
            is_kept = still_hold and student.id in known
            results[student.id] = (
                result if is_kept else replace(result, status_basis=_OUTDATED + case.status_basis)
            )
    return results


def _is_urgent(case: GradingCase, result: StudentResult | None) -> bool:
    if result is None:
        return bool(case.submission or case.held)
    return result.status_basis.removeprefix(_OUTDATED) != case.status_basis
