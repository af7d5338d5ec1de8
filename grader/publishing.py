"""What is written for the class as a whole, once everyone is marked."""

from msgspec.structs import replace

from generator.course import Course
from generator.issued import Issued
from generator.item import Layout
from generator.settings import Sheet
from generator.storage import write_file
from grader.cohort import once_per_team, topics
from grader.report import report_page
from grader.results import Results, feedback_folder, results_folder, write_results
from grader.similar import find_similar


def publish(course: Course, sheet: Sheet, issued: Issued, results: Results, *, dry_run: bool) -> Results:
    """The results with `similar` filled in."""
    students, asked = once_per_team(results), topics(Layout(course.library, sheet, issued.entries), results)
    results = replace(results, similar=find_similar(students, asked))
    if not dry_run:
        folder = results_folder(course.root, sheet.name)
        write_results(course.root, results)
        for page in feedback_folder(course.root, sheet.name).glob("*.html"):
            if page.stem not in results.students and page.stem in issued.students:
                page.unlink()
        write_file(folder / "report.html", report_page(course, sheet, issued, students, asked))
    return results
