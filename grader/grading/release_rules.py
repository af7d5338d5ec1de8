"""Applying the release rules to a course's own deadlines."""

from blattwerk.files import paths
from blattwerk.generator.course.course import Course
from blattwerk.generator.course.settings import Sheet
from blattwerk.grader.intake import with_extensions
from blattwerk.grader.intake.submission_index import load
from blattwerk.grader.platforms.release import Release, solutions_withheld
from blattwerk.grader.results import Results


def release_of(course: Course, sheet: Sheet, results: Results, early: bool = False) -> Release:
    """What may go out of these results. `early` lifts the wait for deadlines."""
    return Release(course.root, _with_all_deadlines(course, sheet), results, early)


def solutions_wait(course: Course, sheet: Sheet, *, solutions: bool, early: bool) -> str:
    """Say why the feedback does not get the worked solutions that were asked for. Empty if it does."""
    return solutions_withheld(_with_all_deadlines(course, sheet)) if solutions and not early else ""


def _with_all_deadlines(course: Course, sheet: Sheet) -> Sheet:
    """The sheet with every extension that counts."""
    holdings = load(paths.submissions_folder(course.root, sheet.name))
    return with_extensions(sheet, holdings, course.roster)
