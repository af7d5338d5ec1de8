"""Late days on the site: those that a receipt counts as free must stay free, whatever other sheets want."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from threading import Lock

from blattwerk.generator.course.events import LateDaysPromised
from blattwerk.portal.student_sheet import StudentSheet

_SPENDING = Lock()  # A team's lock covers one sheet, and two sheets must not spend the same day.


@contextmanager
def spending_late_days(view: StudentSheet) -> Iterator[StudentSheet]:
    """Store a hand-in within this block. It gives the sheet with the late days that are left by now."""
    if not view.window.late.covered:
        yield view
        return
    with _SPENDING:
        yield view.again()
        promise_late_days(view)


def promise_late_days(view: StudentSheet) -> None:
    """Set aside the days that the work which now counts has spent."""
    if not (view.window.late.days and view.window.deadline.free_days):
        return
    status = view.again().status
    if status.work and status.work.time and (days := status.late.covered):
        promise = LateDaysPromised(
            time=view.now, by=view.student, students=view.team, days=days, handed_in=status.work.time
        )
        with suppress(OSError):  # The hand-in stands.
            view.assignment.records.record(promise)
