"""The release rules inside `nbgrader generate_feedback`, whose pages `release_feedback` hands out unseen."""

from pathlib import Path

from blattwerk.errors import BlattwerkError
from blattwerk.generator.course.course import Course
from blattwerk.generator.issue.record import require_issued
from blattwerk.generator.issue.teams import as_issued
from blattwerk.grader.grading.release_rules import release_of
from blattwerk.grader.platforms.nbgrader.course import students_there
from blattwerk.grader.platforms.nbgrader.folder import Link
from blattwerk.grader.results import Results, StudentResult


class Gate:
    """Lets one sheet's feedback through, student by student."""

    def __init__(self, root: Path, submitted: Path, name: str, link: Link) -> None:
        course = Course((root / link.course).resolve())
        sheet = course.sheet(name)
        # The marks are in nbgrader's gradebook, so these results tell only the teams.
        teams = as_issued(course, sheet, require_issued(course.root, name))
        students = {student.id: StudentResult("graded", 0, 0, {}, team=student.team) for student in teams}
        self._release = release_of(course, sheet, Results(sheet=name, students=students), link.early)
        self._students, self._root = students_there(course, submitted), root

    def let_through(self, id: str) -> None:
        """Record that this student's feedback goes out, or refuse it. `id` is nbgrader's."""
        student, release = self._students[id].id if id in self._students else id, self._release
        if not release.early and release.may_hand_in(student):
            raise BlattwerkError(
                f"{id} may still hand in, so gets no feedback yet. To hand it out anyway, run in the course: "
                f"blattwerk export nbgrader {release.sheet.name} {self._root} --early"
            )
        release.record([student])
