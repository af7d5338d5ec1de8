"""The figures of the class report. Nothing that a person has yet to decide enters a mean."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from operator import attrgetter
from statistics import fmean, median

import numpy as np
from numpy.typing import NDArray

from blattwerk.grader.reports.cohort import NOT_ASKED, Cohort, Column
from blattwerk.grader.results import Decision, PartResult, SlipResult, StudentResult

BANDS = 10
FEWEST_TO_CORRELATE = 10

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Scores:
    """The distribution of finished marks, before any deduction for lateness."""

    bands: list[int]  # how many fall in each tenth of the points; full marks and more are in the last
    mean: float
    median: float
    most: float


@dataclass(frozen=True)
class PartFigures:
    asked: int
    verdicts: Counter[str]  # as in results.json, or "decided" where a person set the points
    mistakes: Counter[str]
    slips: Counter[SlipResult]  # those that first show in this part
    difficulty: float | None  # the mean share of the points
    discrimination: float | None  # the correlation with the share earned in all other parts


def scores(students: Collection[StudentResult]) -> Scores | None:
    graded = [(s.points + s.late_deduction, s.max_points) for s in students if s.status == "graded"]
    if not graded:
        return None
    # In hundredths, since 0.7 * 10 / 7 must not fall short of a band's edge.
    bands = Counter(
        min(BANDS * round(100 * got) // max(1, round(100 * most)), BANDS - 1) for got, most in graded
    )
    points, maxima = zip(*graded, strict=True)
    return Scores([bands[band] for band in range(BANDS)], fmean(points), median(points), max(maxima))


def part_figures(cohort: Cohort, variables: Sequence[str]) -> dict[str, PartFigures]:
    """The figures of each part, over the students who handed something in."""
    is_present = np.array([student.status != "missing" for student in cohort.students.values()], bool)
    settled = cache(_settled_points)
    totals = sum(map(settled, cohort.columns.values()))
    figures = {}
    for variable in variables:
        own = settled(column := cohort.column(variable))
        counted = is_present & (own[1] > 0)
        (points, most), (got, out_of) = own[:, counted], (totals - own)[:, counted]
        shares, has_others = points / most, out_of > 1e-9
        discrimination = _correlation(shares[has_others], got[has_others] / out_of[has_others])
        figures[variable] = _figures(column.counts(is_present), shares, discrimination)
    return figures


def _settled_points(column: Column) -> Floats:
    """Two rows: each student's points, and how many they are out of. Both are 0 for an open part."""
    is_settled = ~column.of(attrgetter("needs_a_person"), bool)
    return np.array([column.of(attrgetter(field), float) * is_settled for field in ("points", "max_points")])


def _figures(
    counts: Iterable[tuple[PartResult, int]], shares: Floats, discrimination: float | None
) -> PartFigures:
    verdicts, mistakes, slips = Counter[str](), Counter[str](), Counter[SlipResult]()
    for part, count in counts:
        if part is not NOT_ASKED:
            verdicts[_verdict(part.verdict, part.override)] += count
        if part.mistake:
            mistakes[part.mistake] += count
        if part.slip and not part.repeats:
            slips[part.slip] += count
    difficulty = fmean(shares.tolist()) if len(shares) else None
    return PartFigures(verdicts.total(), verdicts, mistakes, slips, difficulty, discrimination)


def _verdict(verdict: str, override: Decision | None) -> str:
    if override is None:
        return verdict
    return "review" if override.stale else "decided"


def _correlation(xs: Floats, ys: Floats) -> float | None:
    """None for too few pairs, or where one side differs by no more than the noise of floats."""
    if len(xs) < FEWEST_TO_CORRELATE or min(np.ptp(xs), np.ptp(ys)) < 1e-9:
        return None
    return float(np.corrcoef(xs, ys)[0, 1])
