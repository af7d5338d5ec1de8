"""Each student's budget of late days, which the sheets spend in the order of their due dates.

A sheet's results say who spent how many days on it. So a sheet needs only the results of those before it.
Days that a receipt for any other sheet has counted as free are set aside at once, so no receipt is undone.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from pathlib import Path

from msgspec.structs import replace

from blattwerk.files import paths
from blattwerk.files.cache import Cache
from blattwerk.files.storage import versions
from blattwerk.generator.course.course import Course
from blattwerk.generator.course.events import EventReader, Events, LateDaysPromised
from blattwerk.generator.course.settings import Sheet
from blattwerk.generator.issue.extensions import with_extensions
from blattwerk.grader.results import Results, read_making
from blattwerk.grader.status.rules import Rules
from blattwerk.grader.status.team import TeamStatus


def takes_late_days(course: Course, sheet: Sheet) -> bool:
    """No day is spent on an exam or a timed test, or where lateness costs nothing anyway."""
    if sheet.duration:
        return False
    return (
        bool(course.settings.late_days and sheet.due and sheet.late and sheet.late.per_day) and not sheet.exam
    )


def earlier_sheets(course: Course, sheet: Sheet) -> list[Sheet]:
    """The sheets that spend late days before this one, the first first. Names decide between equal dates."""
    return _around(course, sheet)[0]


def _around(course: Course, sheet: Sheet) -> tuple[list[Sheet], list[Sheet]]:
    """The other sheets that spend late days: those before this one, and those after it."""
    if not takes_late_days(course, sheet):
        return [], []
    names = course.sheet_names()
    issued = (name for name in names if name != sheet.name and paths.issued_file(course.root, name).exists())
    spending = [sheet, *(each for each in map(course.sheet, issued) if takes_late_days(course, each))]
    spending.sort(key=lambda each: (each.due, names.index(each.name)))
    place = spending.index(sheet)
    return spending[:place], spending[place + 1 :]


class EarlierSheets:
    """Reads what one sheet cannot spend, and again only when a file has changed."""

    def __init__(self, course: Course, sheet: Sheet) -> None:
        self._course, self._sheet, self._cache = course, sheet, Cache()

    def days_spent(self) -> Mapping[str, int]:
        """By student."""
        if not takes_late_days(self._course, self._sheet):
            return {}
        folder = versions(paths.sheets_root(self._course.root))
        known = versions(*self._cache.get("settings", folder, self._settings_files))
        others = self._cache.get("others", known, self._other_sheets)
        each = [other.days() for other in others]
        return self._cache.get("spent", each, lambda: sum(each, Counter[str]()))

    def _settings_files(self) -> list[Path]:
        names, root = self._course.sheet_names(), self._course.root
        return [locate(root, name) for name in names for locate in (paths.sheet_file, paths.issued_file)]

    def _other_sheets(self) -> list["_OtherSheet"]:
        earlier, later = _around(self._course, self._sheet)
        return [_OtherSheet(self._course, sheet, sheet in earlier) for sheet in (*earlier, *later)]


class _OtherSheet:
    """The days that another sheet has taken: by its receipts and, if it is earlier, by its results."""

    def __init__(self, course: Course, sheet: Sheet, is_earlier: bool) -> None:
        self._course, self._sheet, self._is_earlier, self._cache = course, sheet, is_earlier, Cache()
        self._events = _event_reader(course.root, sheet.name)
        self._files = [paths.events_file(course.root, sheet.name)]
        self._files += [paths.results_file(course.root, sheet.name)] if is_earlier else []

    def days(self) -> Counter[str]:
        state = versions(*self._files)
        return self._cache.get("days", state, lambda: self._promised() | self._in_results(state[-1]))

    def _in_results(self, version: object) -> Counter[str]:
        return Counter(_spent_on(self._course.root, self._sheet.name, version) if self._is_earlier else {})

    def _promised(self) -> Counter[str]:
        """By student, the days of their last receipt, unless an extension or an excuse gave them back."""
        if not (promises := _last_promises(events := self._events.read())):
            return Counter()
        alone, zone = ([student] for student in self._course.roster), self._course.settings.timezone
        rules = Rules(with_extensions(self._sheet, zone, alone, events), {}, events)
        return Counter(
            {
                id: min(promise.days, rules.deadline(promise.students).cost(promise.handed_in).days)
                for id, promise in promises.items()
                if id not in rules.excused
            }
        )


def _last_promises(events: Events) -> dict[str, LateDaysPromised]:
    """By student, the last word on their latest work."""
    in_order = sorted(events.of_kind(LateDaysPromised), key=lambda promise: promise.handed_in)
    return {id: promise for promise in in_order for id in promise.students}


def released_days(
    events: Events, results: Results, status_of: Callable[[str], TeamStatus]
) -> Iterator[LateDaysPromised]:
    """Give back the days that the work which counts does not need, as after staff chose an earlier file."""
    for id, promise in _last_promises(events).items():
        if (result := results.students.get(id)) and result.days_late < promise.days:
            status = status_of(id)  # It also knows what came while the results were being made.
            if status.late.days < promise.days and not (status.held or status.late.undecided):
                yield replace(promise, time=status.now, by="grade", students=(id,), days=status.late.days)


@lru_cache(maxsize=256)
def _event_reader(root: Path, sheet: str) -> EventReader:
    """One for all sheets that ask."""
    return EventReader(root, sheet)


@lru_cache(maxsize=256)
def _spent_on(root: Path, sheet: str, version: object) -> Mapping[str, int]:
    made = read_making(root, sheet)
    return made.late_days_used if made else {}
