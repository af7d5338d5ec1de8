"""A team's deadline, and what it costs to miss it."""

from dataclasses import dataclass, replace
from datetime import MAXYEAR, UTC, datetime, timedelta
from fractions import Fraction
from functools import cached_property, lru_cache
from math import ceil

from blattwerk.files import paths
from blattwerk.files.dates import zone_shifts
from blattwerk.generator.course.settings import Sheet
from blattwerk.grader.intake import Submission

_DAY, _MINUTE = timedelta(days=1), timedelta(minutes=1)
_MOST_DAYS = 36_500


@dataclass(frozen=True)
class Lateness:
    """`days` counts started days, and `kept` is the share of the earned points that is left.

    While `undecided` gives a reason, the time is in doubt and the mark is not final.
    """

    days: int = 0
    kept: Fraction = Fraction(1)
    undecided: str = ""
    covered: int = 0  # so many of the days are free, and come out of the budget of late days


@dataclass(frozen=True)
class Deadline:
    """One team's due time, with the sheet's late policy. `Rules.deadline` makes it."""

    sheet: Sheet
    due: datetime | None
    is_extended: bool = False
    free_days: int = 0  # what is left of the team's budget of late days
    is_exact: bool = False  # a test's clock stops at `due`, and not at the end of that minute

    @cached_property
    def per_day(self) -> Fraction:
        return _as_typed(self.sheet.late.per_day) if self.sheet.late else Fraction(0)

    @property
    def days_with_points(self) -> int | None:
        """How many days late work can be and still earn something. None if lateness costs nothing."""
        return min(ceil(1 / self.per_day) - 1 + self.free_days, _MOST_DAYS) if self.per_day else None

    def cost(self, time: datetime) -> Lateness:
        """What it costs to hand in at this time. No late day is spent on work that earns nothing."""
        if not (days := self._days_late(time)):
            return Lateness()
        covered = min(days, self.free_days)
        kept = self.kept(days - covered)
        return Lateness(days, kept, covered=covered if kept else 0)

    def kept(self, days: int) -> Fraction:
        """The share of the earned points that is left after paying for so many days."""
        return max(Fraction(0), 1 - days * self.per_day)

    def cost_of(self, file: Submission) -> Lateness:
        """What a file's time costs. Unlike the site's clock, a platform can leave that in doubt."""
        if self.due is None:
            return Lateness()
        late, doubt = self.cost(file.time) if file.time else Lateness(), self._doubt(file)
        if (
            file.time
            and late.days
            and file.punctual
            and not self.sheet.duration
            and self._fits_another_zone(file.time)
        ):
            late = Lateness()
            if file.punctual == "unsure":
                doubt = "Moodle does not call it late, but its time is, unless that is in another time zone."
        if not (doubt and self.per_day):
            return late
        table = paths.label(paths.owners_file, self.sheet.name)
        advice = f"To settle it, enter its time on the review page or in {table}."
        return replace(late, undecided=f"{file.file} may be late. {doubt} {advice}")

    def end(self, days: int = 0) -> datetime | None:
        """The first moment at which work is more than `days` late."""
        if self.due is None or self.due.year == MAXYEAR:  # 9999-12-31 stands for never.
            return None
        if self.is_exact:
            return self.due
        last = (self.due if days else self.due.astimezone(UTC)) + self._grace + days * _DAY
        return _whole_minute(last) + _MINUTE

    @property
    def _grace(self) -> timedelta:
        return timedelta(minutes=self.sheet.late.grace_minutes if self.sheet.late else 0)

    def _days_late(self, time: datetime) -> int:
        if self.due and self.is_exact:
            return (time - self.due) // _DAY + 1 if time >= self.due else 0
        time = _whole_minute(time)
        if self.due is None or time - self.due <= self._grace:
            return 0
        # In one zone Python subtracts by the clock, so a day ends at the same hour when summer time does.
        return max(1, ceil((time.astimezone(self.due.tzinfo) - self.due - self._grace) / _DAY))

    def _fits_another_zone(self, time: datetime) -> bool:
        return self.due is not None and not self._days_late(time - max(zone_shifts(self.due)))

    def _doubt(self, file: Submission) -> str:
        """Why it is not known how late a file is."""
        if file.time_doubt:
            return file.time_doubt
        is_dated = file.time and (not file.time_guessed or self._days_late(file.time))
        if file.is_flagged_late and not is_dated and not self.is_extended:
            return "Its name marks it as LATE but gives no time. A person or an extension decides."
        if not file.time and file.taken and self._days_late(file.taken):
            return "It has no time, and was taken in after the deadline."
        return ""


@lru_cache(maxsize=64)
def _as_typed(share: float) -> Fraction:
    return Fraction(str(share))


def _whole_minute(time: datetime) -> datetime:
    """Moodle gives no seconds, so everywhere a deadline of 23:59 lasts to the end of that minute."""
    return time.astimezone(UTC).replace(second=0, microsecond=0)
