"""The term's rules, applied to one student's scores: what is dropped, who is admitted, and what is lacking.

A score is a range. A student has passed if the rules are met with the least of every score, and has failed if
they are not met with the most. All functions here are pure.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce
from math import ceil, lcm
from typing import Literal, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from blattwerk.generator.course.grade_scale import exact
from blattwerk.generator.course.settings import Category, CourseSettings, Sheet

TermOutcome = Literal["passed", "failed", "open"]
ScoreState = Literal["graded", "missing", "review", "marking", "coming", "excused"]
"""`marking`: the result is being made again. `coming`: the sheet is not graded yet, or its mark not shown."""

Bound = Literal["least", "most"]


class Score(Struct, frozen=True, gc=False, cache_hash=True):
    """One student's points on one sheet. Whatever is still open, they will end between `least` and `most`."""

    state: ScoreState
    least: Fraction
    most: Fraction
    out_of: Fraction
    is_open: bool = False  # they can still hand in
    has_objection: bool = False  # that waits for a reply
    late_days: int = 0  # spent from their budget
    saved: Fraction = Fraction(0)  # the part of `least` that those days saved
    is_time_in_doubt: bool = False  # its hand-in time is open, so it may yet take late days from other sheets

    @property
    def is_ahead(self) -> bool:
        return self.is_open or self.state == "coming"


@dataclass(frozen=True)
class Requirement:
    """What the whole term asks, or one category."""

    category: str  # empty for the whole term
    sheets: tuple[str, ...]
    share: Fraction  # of the points
    min_sheets: int
    min_sheet_share: Fraction


@dataclass(frozen=True)
class TermRules:
    requirements: tuple[Requirement, ...]  # the whole term's first
    drops: tuple[tuple[str, tuple[str, ...], int], ...]  # (category or "", its sheets, how many are dropped)
    lacking_sheets: int = 0  # the number of planned sheets whose points are not known yet

    @staticmethod
    def of(
        settings: CourseSettings, sheets: Sequence[Sheet], share: Fraction | None = None, unfinished: int = 0
    ) -> "TermRules":
        """The rules over these sheets, without the exams. `share` replaces the course's `pass_share`."""
        counted = [sheet for sheet in sheets if not sheet.exam]

        def names(category: str) -> tuple[str, ...]:
            return tuple(sheet.name for sheet in counted if sheet.category == category)

        everything = tuple(sheet.name for sheet in counted)
        groups: dict[str, Category | CourseSettings] = {"": settings, **settings.categories}
        requirements = tuple(
            Requirement(
                name,
                names(name) if name else everything,
                exact(rules.pass_share) if name or share is None else share,
                rules.min_sheets,
                exact(rules.min_sheet_share),
            )
            for name, rules in groups.items()
        )
        lacking = [settings.sheet_count - len(counted), *(r.min_sheets - len(r.sheets) for r in requirements)]
        drops = tuple((name, names(name), rules.drop_lowest) for name, rules in groups.items())
        return TermRules(requirements, drops, max(unfinished, *lacking))


@dataclass(frozen=True)
class Shortfall:
    """A rule that is not met: the student `has` so many points or sheets, and `needs` more."""

    requirement: Requirement
    unit: Literal["points", "sheets"]
    has: Fraction
    needs: Fraction

    @property
    def lacking(self) -> Fraction:
        """What is still needed, rounded up to a hundredth so that earning it is enough."""
        return Fraction(ceil((self.needs - self.has) * 100), 100)


@dataclass(frozen=True)
class Total:
    """The points of several sheets, after dropping those whose loss helps the student most."""

    points: Fraction
    out_of: Fraction
    dropped: tuple[str, ...]
    categories: Mapping[str, tuple[Fraction, Fraction]]  # points and maximum
    shortfalls: tuple[Shortfall, ...]

    @property
    def share(self) -> Fraction:
        return self.points / self.out_of if self.out_of else Fraction(0)


@dataclass(frozen=True)
class Standing:
    """One student's term."""

    scores: Mapping[str, Score]  # by sheet, exams included
    so_far: Total  # over the sheets that are graded, with the least of what is not settled
    so_far_at_most: Total
    worst: Total  # over all sheets, those to come included, if no more points are earned
    best: Total  # over all sheets, if every open point is earned
    outcome: TermOutcome
    needs: tuple[Shortfall, ...]  # the least that must still be earned under each rule

    def sheets_with(self, *states: ScoreState) -> list[str]:
        return [name for name, score in self.scores.items() if score.state in states]

    @property
    def late_days(self) -> int:
        return sum(score.late_days for score in self.scores.values())


def standing(rules: TermRules, scores: Mapping[str, Score]) -> Standing:
    whole = _Sums(rules, _without_doubtful_days(scores))
    graded = {name: score for name, score in scores.items() if score.state != "coming"}
    so_far = whole if graded == whole.scores else _Sums(rules, graded)
    worst, best = whole.totals()
    outcome: TermOutcome = "failed" if best.shortfalls else "open" if worst.shortfalls else "passed"
    least, most = (worst, best) if so_far is whole else so_far.totals()
    needs = tuple(map(whole.cheapest, worst.shortfalls))
    return Standing(scores, least, most, worst, best, "open" if rules.lacking_sheets else outcome, needs)


def _without_doubtful_days(scores: Mapping[str, Score]) -> Mapping[str, Score]:
    """While one sheet's time is in doubt, it may use up the late days, so no sheet can count on them."""
    if not any(score.is_time_in_doubt for score in scores.values()):
        return scores
    return {name: replace(score, least=score.least - score.saved) for name, score in scores.items()}


class _Kept(NamedTuple):
    """The sum of some sheets, in whole units, and which others were dropped for it."""

    least: int = 0
    most: int = 0
    out_of: int = 0
    dropped: tuple[str, ...] = ()

    def plus(self, other: "_Kept") -> "_Kept":
        return _Kept(self[0] + other[0], self[1] + other[1], self[2] + other[2], self[3] + other[3])

    def margin(self, bound: Bound, share: Fraction) -> int:
        """Not negative if the share is reached, and larger the further it is passed."""
        points = self.least if bound == "least" else self.most
        return points * share.denominator - share.numerator * self.out_of


class _Sums:
    """Sums one student's scores, trying each choice of dropped sheets that could be the best."""

    def __init__(self, rules: TermRules, scores: Mapping[str, Score]) -> None:
        self.rules, self.scores = rules, scores
        counted = {name: score for name, score in scores.items() if score.state != "excused"}
        # Whole numbers are as exact as fractions, and many times quicker.
        self.unit = lcm(*(v.denominator for s in counted.values() for v in (s.least, s.most, s.out_of)))
        self.sheets = {
            name: _Kept(self._units(score.least), self._units(score.most), self._units(score.out_of))
            for name, score in counted.items()
        }
        self.choices = {
            category: _choices({name: self.sheets[name] for name in names if name in counted}, count)
            for category, names, count in rules.drops
        }

    def totals(self) -> tuple[Total, Total]:
        least = self._total("least")
        is_settled = all(each.least == each.most for each in self.sheets.values())
        return least, least if is_settled else self._total("most")

    def cheapest(self, shortfall: Shortfall) -> Shortfall:
        """The same rule, with the sheets dropped that leave the fewest points to earn."""
        if shortfall.unit == "sheets":
            return shortfall
        rule = shortfall.requirement
        choices = self.choices[rule.category] if rule.category else _combined(self._allowed("most"))
        reachable = [kept for kept in choices if kept.margin("most", rule.share) >= 0] or choices
        kept = max(reachable, key=lambda kept: kept.margin("least", rule.share))
        return Shortfall(rule, "points", self._points(kept.least), rule.share * self._points(kept.out_of))

    def _units(self, points: Fraction) -> int:
        return points.numerator * self.unit // points.denominator

    def _points(self, units: int) -> Fraction:
        return Fraction(units, self.unit)

    def _allowed(self, bound: Bound) -> Iterable[list[_Kept]]:
        """For each category, the choices that meet its own share, or else the one that comes nearest."""
        for rule in self.rules.requirements:
            choices = self.choices[rule.category]
            meeting = [kept for kept in choices if not rule.category or kept.margin(bound, rule.share) >= 0]
            yield meeting or [_best(choices, bound, rule.share)]

    def _total(self, bound: Bound) -> Total:
        dropped = _best(_combined(self._allowed(bound)), bound, self.rules.requirements[0].share).dropped
        sums: dict[str, tuple[Fraction, Fraction]] = {}
        shortfalls: list[Shortfall] = []
        for rule in self.rules.requirements:
            kept = [self.sheets[name] for name in rule.sheets if name in self.sheets and name not in dropped]
            points = self._points(sum(getattr(each, bound) for each in kept))
            out_of = self._points(sum(each.out_of for each in kept))
            sums[rule.category] = points, out_of
            if points < rule.share * out_of:
                shortfalls.append(Shortfall(rule, "points", points, rule.share * out_of))
            shortfalls += self._too_few_sheets(rule, bound)
        in_order = tuple(name for name in self.sheets if name in dropped)
        return Total(*sums.pop(""), in_order, sums, tuple(shortfalls))

    def _too_few_sheets(self, rule: Requirement, bound: Bound) -> list[Shortfall]:
        """Check `min_sheets`. Each excused sheet lowers it by one, so everyone may miss equally many."""
        if not rule.min_sheets:
            return []
        own = [name for name in rule.sheets if name in self.scores]
        counted = [self.sheets[name] for name in own if name in self.sheets]
        needed = rule.min_sheets - (len(own) - len(counted))
        reached = sum(each.margin(bound, rule.min_sheet_share) >= 0 for each in counted)
        return [Shortfall(rule, "sheets", Fraction(reached), Fraction(needed))] if reached < needed else []


def _choices(sheets: Mapping[str, _Kept], count: int) -> list[_Kept]:
    """Return the possible sums after dropping up to `count` sheets.

    One sheet is always kept, as is any that is worth 0. Dropping fewer can be better: the worst sheet of a
    category may still lie above the term's average.
    """
    worthy = {name: sheet for name, sheet in sheets.items() if sheet.out_of}
    whole = reduce(_Kept.plus, sheets.values(), _Kept())
    by_count: list[list[_Kept]] = [[whole], *([] for _ in range(min(count, len(worthy) - 1)))]
    for name, sheet in worthy.items():
        without = _Kept(-sheet.least, -sheet.most, -sheet.out_of, (name,))
        for size in reversed(range(1, len(by_count))):
            by_count[size] = _unbeaten([*by_count[size], *(k.plus(without) for k in by_count[size - 1])])
    return [kept for choices in by_count for kept in choices]


def _combined(categories: Iterable[list[_Kept]]) -> list[_Kept]:
    found = [_Kept()]
    for choices in categories:
        found = _unbeaten(each.plus(choice) for each in found for choice in choices)
    return found


def _unbeaten(choices: Iterable[_Kept]) -> list[_Kept]:
    """Discard each choice that has fewer points than another with the same maximum and open points."""
    best: dict[tuple[int, int, int], _Kept] = {}
    for kept in choices:
        key = kept.out_of, kept.most - kept.least, len(kept.dropped)
        if key not in best or kept.least > best[key].least:
            best[key] = kept
    return list(best.values())


def _best(choices: Sequence[_Kept], bound: Bound, share: Fraction) -> _Kept:
    """The choice with the highest percentage. Ties go to more dropped sheets, then to the larger margin."""

    def merit(kept: _Kept) -> tuple[Fraction, int, int]:
        return Fraction(getattr(kept, bound), kept.out_of or 1), len(kept.dropped), kept.margin(bound, share)

    return max(choices, key=merit)
