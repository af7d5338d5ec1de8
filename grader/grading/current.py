"""Results that match today's records, and what may go out of them. Nothing is exported from any others."""

from functools import partial

from blattwerk.errors import BlattwerkError
from blattwerk.files import dates, paths
from blattwerk.generator.course.course import Course
from blattwerk.generator.course.settings import Sheet
from blattwerk.generator.issue.sources_digest import sources_digest
from blattwerk.grader.changes import Graded
from blattwerk.grader.grading.digest import inputs_digest
from blattwerk.grader.grading.options import GradeOptions
from blattwerk.grader.platforms.sent import Release
from blattwerk.grader.results import Making, Results, read_making, read_results
from blattwerk.grader.status import SheetRecords
from blattwerk.grader.status.late_days import earlier_sheets
from blattwerk.workers import Progress, silent

_EARLY_HINT = "to hand it out anyway: --early"
_NO_FEEDBACK = {
    "missing": "Nothing handed in, so without feedback",
    "open": f"May still hand in, so without feedback ({_EARLY_HINT})",
    "marking": "Changed since the grading, so without feedback until the next export",
    "exam": "The exam is not open for inspection, so without feedback (--early gives it out now)",
    "test": "Without feedback, since others can still take the test",
    "review": "Under review, so without feedback",
}


def is_graded(course: Course, sheet: str) -> bool:
    """Held submissions count, since their results can be made again."""
    return (paths.results_file(course.root, sheet)).exists() or course.has_submissions(sheet)


def current(
    course: Course, sheet: Sheet, progress: Progress = silent, *, update_earlier: bool = True
) -> tuple[Graded, bool]:
    """The results, and whether the sheet had to be graded again for them."""
    if update_earlier:
        update_earlier_sheets(course, sheet, progress)
    if not is_graded(course, sheet.name):
        raise BlattwerkError(
            f"The sheet '{sheet.name}' is not graded yet. Run: blattwerk grade {sheet.name} PATH"
        )
    made = read_making(course.root, sheet.name)
    is_fresh = made and is_current(SheetRecords(course, sheet), made)
    if is_fresh and (results := read_results(course.root, sheet.name)) and _is_whole(course, results):
        return Graded(results, None, []), False
    if made and made.unisolated:
        raise BlattwerkError(
            f"results/{sheet.name} is out of date, and was made without isolation, which an export never "
            f"chooses for you. Run: blattwerk grade {sheet.name} --unisolated"
            + (" --solutions" if made.solutions else "")
        )
    from blattwerk.grader.grading.pipeline import grade  # with SymPy, which current results do without

    results = None  # A large class's results are not held twice.
    return grade(course, sheet, (), GradeOptions.like(made), progress=progress), True


def update_earlier_sheets(course: Course, sheet: Sheet, progress: Progress = silent) -> None:
    """How many late days are left for a sheet depends on the results of those before it."""
    for earlier in earlier_sheets(course, sheet):
        made = read_making(course.root, earlier.name)
        if is_graded(course, earlier.name) and not (made and is_current(SheetRecords(course, earlier), made)):
            current(course, earlier, progress, update_earlier=False)


def is_current(records: SheetRecords, made: Making) -> bool:
    """Whether grading again would read the same as that run did."""
    rules = records.rules
    options = GradeOptions.like(made).at(rules, dates.now())
    sources = sources_digest(records.course, records.sheet, records.issued)
    return made.inputs == inputs_digest(records, rules, sources, shows_solutions=options.shows_solutions)


def _is_whole(course: Course, results: Results) -> bool:
    pages = {page.stem for page in paths.feedback_folder(course.root, results.sheet).glob("*.html")}
    has_report = (paths.results_folder(course.root, results.sheet) / "report.html").exists()
    return has_report and results.students.keys() <= pages


def require_not_secret(course: Course, sheet: Sheet, early: bool = False) -> None:
    """Call it before a sheet's exercises go out by any way but the site. `early` frees only an exam."""
    if sheet.exam and not early and SheetRecords(course, sheet).rules.hides_exam:
        raise BlattwerkError(
            f"'{sheet.name}' is an exam on paper that is not open for inspection, so it cannot be handed "
            f"out. Open the inspection in the tab Grades: blattwerk review {sheet.name}"
        )
    if sheet.duration and SheetRecords(course, sheet).rules.is_test_running(dates.now()):
        raise BlattwerkError(
            f"'{sheet.name}' is a timed test that somebody can still start or work on, so it cannot be "
            "handed out. Students take it on the course site: blattwerk serve"
        )


def release_of(
    course: Course, sheet: Sheet, results: Results, early: bool = False, by: str = "export"
) -> Release:
    """What an export may hand out of the current results. `early` lifts the wait for deadlines."""
    records, now = SheetRecords(course, sheet, results=results), dates.now()
    wait = records.rules.solutions_wait(now) if results.shows_solutions and not early else ""
    for_all = wait and f"Without feedback, since it holds worked solutions and {wait} ({_EARLY_HINT})"
    statuses = records.statuses(now, early=early)
    withheld = {
        id: for_all if status.gets_only_solutions else _NO_FEEDBACK.get(status.no_feedback, for_all)
        for id, status in statuses.items()
    }
    return Release(records.rules.sheet, results, withheld, partial(records.record_feedback, by=by))
