"""Each student's budget of late days, which the sheets spend in the order of their due dates.

A sheet's results say who spent how many days on it. So a sheet needs only the results of those before it.
Days that a receipt for a later sheet has already counted as free are set aside, so that no receipt is undone.
"""

from collections import Counter
from collections.abc import Iterable, Mapping
from functools import lru_cache
from pathlib import Path

from blattwerk.files import paths
from blattwerk.files.cache import Cache
from blattwerk.files.storage import versions
from blattwerk.generator.course.course import Course
from blattwerk.generator.course.events import LateDaysPromised, read_events
from blattwerk.generator.course.settings import Sheet
from blattwerk.generator.issue.extensions import with_extensions
from blattwerk.grader.results import read_making
from blattwerk.grader.status.rules import Rules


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
        settings = self._cache.get("settings", folder, self._settings_files)
        results = self._cache.get("results", known := versions(*settings), self._results_files)
        state = dict(zip(results, versions(*results.values()), strict=True))
        later = self._cache.get("later", known, self._later_sheets)
        key = state, known, versions(*later)
        return self._cache.get("spent", key, lambda: self._added_up(state) + self._promised(later.values()))

    def _later_sheets(self) -> dict[Path, Sheet]:
        """By the file of their events."""
        later = _around(self._course, self._sheet)[1]
        return {paths.events_file(self._course.root, sheet.name): sheet for sheet in later}

    def _promised(self, sheets: Iterable[Sheet]) -> Counter[str]:
        return sum((_promised_on(self._course, sheet) for sheet in sheets), Counter[str]())

    def _settings_files(self) -> list[Path]:
        names, root = self._course.sheet_names(), self._course.root
        return [locate(root, name) for name in names for locate in (paths.sheet_file, paths.issued_file)]

    def _results_files(self) -> dict[str, Path]:
        earlier = earlier_sheets(self._course, self._sheet)
        return {sheet.name: paths.results_file(self._course.root, sheet.name) for sheet in earlier}

    def _added_up(self, state: Mapping[str, object]) -> Counter[str]:
        each = (Counter(_spent_on(self._course.root, name, version)) for name, version in state.items())
        return sum(each, Counter[str]())


def _promised_on(course: Course, sheet: Sheet) -> Counter[str]:
    """By student, the days of their last receipt, unless an extension or an excuse has given them back."""
    events = read_events(course.root, sheet.name)
    promises = {id: event for event in events.of_kind(LateDaysPromised) for id in event.students}
    if not promises:
        return Counter()
    alone = ([student] for student in course.roster)
    rules = Rules(with_extensions(sheet, course.settings.timezone, alone, events), {}, events)
    return Counter(
        {
            id: min(promise.days, rules.deadline(promise.students).cost(promise.handed_in).days)
            for id, promise in promises.items()
            if id not in rules.excused
        }
    )


@lru_cache(maxsize=256)
def _spent_on(root: Path, sheet: str, version: object) -> Mapping[str, int]:
    made = read_making(root, sheet)
    return made.late_days_used if made else {}
