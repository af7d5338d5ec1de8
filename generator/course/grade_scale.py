"""A sheet's [grades] table: from an exam's points to a grade."""

from fractions import Fraction
from functools import lru_cache
from typing import Annotated, Literal

from msgspec import Meta, Struct

# The least percentage for each grade.
GERMAN: dict[str, float] = {
    "1,0": 95,
    "1,3": 90,
    "1,7": 85,
    "2,0": 80,
    "2,3": 75,
    "2,7": 70,
    "3,0": 65,
    "3,3": 60,
    "3,7": 55,
    "4,0": 50,
}

NonNegative = Annotated[float, Meta(ge=0, le=1_000_000)]
GradeName = Annotated[str, Meta(min_length=1, max_length=30)]


@lru_cache(maxsize=4096)
def exact(number: float) -> Fraction:
    """The decimal as it was typed, so that a limit which is just met counts as met."""
    return Fraction(str(number)).limit_denominator(10_000)


class Bonus(Struct, frozen=True, forbid_unknown_fields=True):
    """Whoever has `share` of the term's points gets these exam `points`, or `steps` up the scale."""

    share: Annotated[float, Meta(ge=0, le=1)]
    points: NonNegative = 0
    steps: Annotated[int, Meta(ge=0)] = 0

    def __post_init__(self) -> None:
        if bool(self.points) == bool(self.steps):
            raise ValueError("A bonus needs either `points` or `steps`")


class Codes(Struct, frozen=True, forbid_unknown_fields=True):
    """What the exam office wants in place of a grade. Left out, the kind of its file decides."""

    absent: GradeName | None = None
    cheated: GradeName | None = None


class GradeScale(Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    scale: dict[GradeName, NonNegative] = {}  # the lower limit of each passing grade
    unit: Literal["percent", "points"] = "percent"
    fail: GradeName = "5,0"
    bonus: tuple[Bonus, ...] = ()
    bonus_can_pass: bool = False
    absent: tuple[str | int, ...] = ()
    cheated: tuple[str | int, ...] = ()
    codes: Codes = Codes()

    def __post_init__(self) -> None:
        limits = self.limits
        if self.unit == "points" and not self.scale:
            raise ValueError('unit = "points" needs a `scale` of its own')
        if len(set(limits.values())) < len(limits):
            raise ValueError("Two grades of `scale` have the same limit")
        if self.fail in limits:
            raise ValueError(f"`scale` lists the passing grades only. Leave out '{self.fail}'")
        if self.unit == "percent" and not 1 < max(limits.values()) <= 100:
            raise ValueError('`scale` holds percentages, such as 50. For points, add unit = "points"')
        numbers = [number for grade in limits if (number := as_number(grade)) is not None]
        if numbers not in (sorted(numbers), sorted(numbers, reverse=True)):
            raise ValueError(f"By their limits, the grades are out of order: {' '.join(limits)}")
        if both := {*map(str, self.absent)} & {*map(str, self.cheated)}:
            raise ValueError(f"'{min(both)}' is under both `absent` and `cheated`")

    @property
    def limits(self) -> dict[str, float]:
        """The passing grades with their lower limits, the best first."""
        return dict(sorted((self.scale or GERMAN).items(), key=lambda pair: -pair[1]))

    @property
    def names(self) -> list[str]:
        """All grades, the best first."""
        return [*self.limits, self.fail]

    def points_needed(self, grade: str, out_of: Fraction) -> Fraction:
        limit = exact(self.limits[grade])
        return limit if self.unit == "points" else limit * out_of / 100

    def bonus_for(self, term_share: Fraction) -> Bonus | None:
        """The bonus with the highest share that is reached."""
        reached = (bonus for bonus in self.bonus if term_share >= exact(bonus.share))
        return max(reached, key=lambda bonus: bonus.share, default=None)

    def grade(self, points: Fraction, out_of: Fraction, bonus: Bonus | None = None) -> str:
        """On the German scale, 25 of 50 points are a 4,0, and with a bonus of one step a 3,7."""
        names, plain = self.names, self._place(points, out_of)
        if bonus is None or (names[plain] == self.fail and not self.bonus_can_pass):
            return names[plain]
        return names[max(0, self._place(points + exact(bonus.points), out_of) - bonus.steps)]

    def points_short(self, points: Fraction, out_of: Fraction, bonus: Bonus | None = None) -> Fraction | None:
        """How many more points would give a better grade. None at the best."""
        extra, now = exact(bonus.points if bonus else 0), self.grade(points, out_of, bonus)
        edges = (self.points_needed(grade, out_of) - less for grade in self.limits for less in (0, extra))
        ahead = sorted(edge for edge in edges if edge > points)
        return next((edge - points for edge in ahead if self.grade(edge, out_of, bonus) != now), None)

    def _place(self, points: Fraction, out_of: Fraction) -> int:
        reached = points if self.unit == "points" or not out_of else 100 * points / out_of
        return sum(reached < exact(limit) for limit in self.limits.values())


def as_number(grade: str) -> Fraction | None:
    """37/10 for "3,7" or "3.7", and None for a grade such as "B+"."""
    whole, _, decimals = grade.strip().replace(",", ".").partition(".")
    return Fraction(f"{whole}.{decimals or 0}") if f"{whole}{decimals}".isdecimal() else None
