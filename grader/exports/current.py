"""Results that match today's records. Nothing is exported from any others."""

from generator.course import Course
from generator.errors import BlattwerkError
from generator.settings import Sheet
from generator.workers import Progress, silent
from grader.grading import Graded, grade
from grader.inputs import inputs_digest
from grader.marker import Options
from grader.results import feedback_folder, read_results, results_folder


def is_graded(course: Course, sheet: str) -> bool:
    """Held submissions count, since their results can be made again."""
    return (results_folder(course.root, sheet) / "results.json").exists() or course.has_submissions(sheet)


def current(course: Course, sheet: Sheet, progress: Progress = silent) -> tuple[Graded, bool]:
    """The results, and whether the sheet had to be graded again for them."""
    if not is_graded(course, sheet.name):
        raise BlattwerkError(
            f"The sheet '{sheet.name}' is not graded yet. Run: blattwerk grade {sheet.name} PATH"
        )
    results = read_results(course.root, sheet.name)
    if results and results.inputs == inputs_digest(course, sheet, solutions=results.solutions):
        pages = {page.stem for page in feedback_folder(course.root, sheet.name).glob("*.html")}
        if results.students.keys() <= pages:
            return Graded(results, None, []), False
    if results and results.unisolated:
        raise BlattwerkError(
            f"results/{sheet.name} is out of date, and was made without isolation, which an export never "
            f"chooses for you. Run: blattwerk grade {sheet.name} --unisolated"
            + (" --solutions" if results.solutions else "")
        )
    options = Options(solutions=bool(results and results.solutions))
    del results  # A large class's results are not held twice.
    return grade(course, sheet, (), options, progress=progress), True
