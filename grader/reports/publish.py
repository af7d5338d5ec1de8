"""What is written for the class as a whole, once everyone is marked."""

from msgspec.structs import replace

from blattwerk.files import paths
from blattwerk.files.storage import write_file
from blattwerk.generator.course.course import Course
from blattwerk.generator.course.groups import group_column
from blattwerk.generator.course.settings import Sheet
from blattwerk.generator.issue.layout import SheetLayout
from blattwerk.generator.issue.record import Issued
from blattwerk.grader.reports.cohort import Cohort, once_per_team, topics
from blattwerk.grader.reports.report import report_page
from blattwerk.grader.reports.similar import find_similar
from blattwerk.grader.results import Results, write_results


def publish(course: Course, sheet: Sheet, issued: Issued, results: Results, *, dry_run: bool) -> Results:
    """Write results.json, grades.csv and the report. Returns the results with `similar` filled in."""
    cohort = Cohort(once_per_team(results))
    asked = topics(SheetLayout(course.library, sheet, issued.entries), results)
    results = replace(results, similar=find_similar(cohort, asked))
    if not dry_run:
        folder = paths.results_folder(course.root, sheet.name)
        for page in paths.feedback_folder(course.root, sheet.name).glob("*.html"):
            if page.stem not in results.students and page.stem in issued.students:
                page.unlink()
        write_file(folder / "report.html", report_page(course, sheet, issued, cohort, asked))
        write_results(course.root, results, group_column(course.roster))
    return results
