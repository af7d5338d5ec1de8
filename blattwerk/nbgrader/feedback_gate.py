"""Apply the release rules in `nbgrader generate_feedback`, since `release_feedback` checks nothing."""

from pathlib import Path

from blattwerk.errors import BlattwerkError
from blattwerk.files import dates
from blattwerk.generator.course.course import Course
from blattwerk.grader.grading.current import require_not_secret
from blattwerk.grader.platforms.nbgrader.course_export import students_there
from blattwerk.grader.platforms.nbgrader.export_records import Link
from blattwerk.grader.status import SheetRecords


class FeedbackGate:
    """Lets one sheet's feedback through, student by student."""

    def __init__(self, root: Path, submitted: Path, name: str, link: Link) -> None:
        course = Course((root / link.course).resolve())
        self._records, self._is_early = SheetRecords(course, course.sheet(name)), link.early
        if not link.early:
            require_not_secret(course, self._records.sheet)
        self._students, self._root = students_there(course, submitted), root

    def let_through(self, id: str) -> None:
        """Record that this student's feedback goes out, or refuse it. `id` is nbgrader's."""
        student, records = self._students[id].id if id in self._students else id, self._records
        window = records.rules.window(records.teams.get(student, (student,)), dates.now())
        if window.is_open and not self._is_early:
            raise BlattwerkError(
                f"{id} may still hand in, so gets no feedback yet. To hand it out anyway, run in the course: "
                f"blattwerk export nbgrader {records.sheet.name} {self._root} --early"
            )
        records.record_feedback([student], by="nbgrader")
