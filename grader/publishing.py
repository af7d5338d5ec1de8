"""What is written for the class as a whole, once everyone is marked."""

from generator.course import Course
from generator.issued import Issued
from generator.settings import Sheet
from grader.results import Results, results_folder, write_results


def publish(course: Course, sheet: Sheet, issued: Issued, results: Results, *, dry_run: bool) -> Results:
    if not dry_run:
        write_results(course.root, results)
        for page in (results_folder(course.root, sheet.name) / "feedback").glob("*.html"):
            if page.stem not in results.students and page.stem in issued.students:
                page.unlink()
    return results
