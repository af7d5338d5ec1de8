"""Results that match today's records. Nothing is exported from any others."""

from blattwerk.errors import BlattwerkError
from blattwerk.files import paths
from blattwerk.generator.course.course import Course
from blattwerk.generator.course.settings import Sheet
from blattwerk.grader.changes import Graded
from blattwerk.grader.grading.digest import inputs_digest
from blattwerk.grader.grading.options import GradeOptions
from blattwerk.grader.grading.release_rules import solutions_wait
from blattwerk.grader.results import Making, Results, read_making, read_results
from blattwerk.workers import Progress, silent


def is_graded(course: Course, sheet: str) -> bool:
    """Held submissions count, since their results can be made again."""
    return (paths.results_file(course.root, sheet)).exists() or course.has_submissions(sheet)


def current(course: Course, sheet: Sheet, progress: Progress = silent) -> tuple[Graded, bool]:
    """The results, and whether the sheet had to be graded again for them."""
    if not is_graded(course, sheet.name):
        raise BlattwerkError(
            f"The sheet '{sheet.name}' is not graded yet. Run: blattwerk grade {sheet.name} PATH"
        )
    made = read_making(course.root, sheet.name)
    is_current = made and _is_current(course, sheet, made)
    if is_current and (results := read_results(course.root, sheet.name)) and _is_whole(course, results):
        return Graded(results, None, []), False
    if made and made.unisolated:
        raise BlattwerkError(
            f"results/{sheet.name} is out of date, and was made without isolation, which an export never "
            f"chooses for you. Run: blattwerk grade {sheet.name} --unisolated"
            + (" --solutions" if made.solutions else "")
        )
    from blattwerk.grader.grading.pipeline import grade  # with SymPy, which current results do without

    results = None  # A large class's results are not held twice.
    options = GradeOptions(solutions=bool(made and made.solutions), early=bool(made and made.early))
    return grade(course, sheet, (), options, progress=progress), True


def _is_current(course: Course, sheet: Sheet, made: Making) -> bool:
    wait = solutions_wait(course, sheet, solutions=made.solutions, early=made.early)
    return made.inputs == inputs_digest(course, sheet, withheld=bool(wait))


def _is_whole(course: Course, results: Results) -> bool:
    pages = {page.stem for page in paths.feedback_folder(course.root, results.sheet).glob("*.html")}
    has_report = (paths.results_folder(course.root, results.sheet) / "report.html").exists()
    return has_report and results.students.keys() <= pages
