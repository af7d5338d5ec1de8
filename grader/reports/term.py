"""The term's table: every student's points over all graded sheets, and who has passed."""

import re
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cache, lru_cache
from typing import Literal

from msgspec import Struct

from blattwerk.errors import BlattwerkError
from blattwerk.files.tables import Value
from blattwerk.generator.course.roster import Student
from blattwerk.generator.course.settings import Sheet
from blattwerk.grader.results import Status, StudentResult
from blattwerk.verdicts import hundredths

Outcome = Literal["passed", "failed", "open"]


class Score(Struct, frozen=True, gc=False, cache_hash=True):
    """One student on one sheet. Whatever a person still decides, the mark lies from `least` to `most`."""

    status: Status
    least: Fraction
    most: Fraction
    out_of: Fraction


@lru_cache(maxsize=4096)
def _exact(points: float) -> Fraction:
    return Fraction(str(points)).limit_denominator(10_000)


@lru_cache(maxsize=4096)
def _settled(status: Status, points: float, out_of: float) -> Score:
    """Many students share a score. As one object, it is quick to look up in `term_rows`."""
    return Score(status, _exact(points), _exact(points), _exact(out_of))


def score(sheet: Sheet, result: StudentResult) -> Score:
    if result.status != "review":
        return _settled(result.status, result.points, result.max_points)
    out_of = _exact(result.max_points)
    if result.reason:  # Which file counts, or when it came, is in doubt.
        return Score("review", Fraction(0), _exact(result.reachable), out_of)
    sure = sum(_exact(part.points) for part in result.settled.values())
    undecided = sum(_exact(part.max_points) for part in result.parts.values() if part.needs_a_person)
    kept = max(Fraction(0), 1 - result.days_late * _exact(sheet.late.per_day if sheet.late else 0))
    least, most = (hundredths(each * kept) for each in (sure, sure + undecided))
    return Score("review", least, most, out_of)


def outcome(scores: Sequence[Score], threshold: Fraction) -> Outcome:
    needed = threshold * sum(each.out_of for each in scores)
    if sum(each.least for each in scores) >= needed:
        return "passed"
    return "failed" if sum(each.most for each in scores) < needed else "open"


def parse_threshold(text: str) -> Fraction:
    match = re.fullmatch(r"\s*(\d{1,3}/[1-9]\d{0,2}|\d{0,3}[.,]?\d{1,9})\s*(%?)\s*", text)
    share = Fraction(match[1].replace(",", ".")) / (100 if match[2] else 1) if match else None
    if share is None or share > 1:
        raise BlattwerkError(f"The threshold '{text}' is no share of the points. Write it as 0.5 or 50%.")
    return share


def term_rows(
    students: Sequence[Student], sheets: Mapping[str, Mapping[str, Score]], threshold: Fraction
) -> Iterator[list[Value]]:
    """What is not settled stays empty. A sheet that was not handed in is empty too, and earns nothing."""
    yield [
        *("id", "name", "email", *sheets, "points", "max_points", "percent", "result"),
        *("at_least", "at_most", "review", "missing"),
    ]
    cells = cache(lambda *scores: _cells(dict(zip(sheets, scores, strict=True)), threshold))
    for student in students:
        scores = (sheet[student.id] for sheet in sheets.values())
        yield [student.id, student.name, student.email, *cells(*scores)]


def _cells(scores: Mapping[str, Score], threshold: Fraction) -> list[Value]:
    least = sum((each.least for each in scores.values()), Fraction(0))
    most = sum((each.most for each in scores.values()), Fraction(0))
    out_of = sum((each.out_of for each in scores.values()), Fraction(0))
    review, missing = _sheets_with(scores, "review"), _sheets_with(scores, "missing")
    # Rounded down, so that nobody who failed seems to have reached the threshold.
    percent = Fraction(least * 1000 // out_of, 10) if out_of and not review else None
    return [
        *(each.least if each.status == "graded" else None for each in scores.values()),
        *(None if review else least, out_of, percent, outcome(list(scores.values()), threshold)),
        *((least, most) if review else (None, None)),
        *(review, missing),
    ]


def _sheets_with(scores: Mapping[str, Score], status: Status) -> str | None:
    return " ".join(name for name, each in scores.items() if each.status == status) or None
