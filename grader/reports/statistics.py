"""The figures of the class report. Nothing that a person has yet to decide enters a mean."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import chain, repeat
from operator import attrgetter
from statistics import fmean, median

import numpy as np
from numpy.typing import NDArray

from blattwerk.grader.reports.cohort import NOT_ASKED, Column, columns
from blattwerk.grader.results import Decision, PartResult, SlipResult, StudentResult

BANDS = 10
FEWEST_TO_CORRELATE = 10

Numbers = NDArray[np.float64]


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


def part_figures(students: Collection[StudentResult], variables: Sequence[str]) -> dict[str, PartFigures]:
    """`students` are those who handed something in."""
    rows = [[*map(student.settled.get, variables, repeat(NOT_ASKED))] for student in students]
    points, most = (_table(rows, len(variables), field) for field in ("points", "max_points"))
    other_points, other_most = (each.sum(axis=1, keepdims=True) - each for each in (points, most))
    figures = {}
    for at, (name, column) in enumerate(columns(students, variables).items()):
        has_points = most[:, at] > 0
        shares = points[has_points, at] / most[has_points, at]
        got, out_of = other_points[has_points, at], other_most[has_points, at]
        figures[name] = _figures(
            column, shares, _correlation(shares[out_of > 0], got[out_of > 0] / out_of[out_of > 0])
        )
    return figures


def _table(rows: Sequence[Sequence[PartResult]], width: int, field: str) -> Numbers:
    return np.fromiter(map(attrgetter(field), chain.from_iterable(rows)), float).reshape(len(rows), width)


def _figures(column: Column, shares: Numbers, discrimination: float | None) -> PartFigures:
    outcomes = Counter(
        map(attrgetter("verdict", "override", "mistake", "slip", "repeats"), filter(None, column))
    )
    verdicts, mistakes, slips = Counter[str](), Counter[str](), Counter[SlipResult]()
    for (verdict, override, mistake, slip, repeats), count in outcomes.items():
        verdicts[_verdict(verdict, override)] += count
        mistakes.update({mistake: count} if mistake else {})
        slips.update({slip: count} if slip and not repeats else {})
    difficulty = fmean(shares.tolist()) if len(shares) else None
    return PartFigures(outcomes.total(), verdicts, mistakes, slips, difficulty, discrimination)


def _verdict(verdict: str, override: Decision | None) -> str:
    if override is None:
        return verdict
    return "review" if override.stale else "decided"


def _correlation(xs: Numbers, ys: Numbers) -> float | None:
    """None for too few pairs, or where one side differs by no more than the noise of floats."""
    if len(xs) < FEWEST_TO_CORRELATE or min(np.ptp(xs), np.ptp(ys)) < 1e-9:
        return None
    return float(np.corrcoef(xs, ys)[0, 1])
