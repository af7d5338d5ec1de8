"""Every export, for the commands and for the staff's pages alike.

Each first collects the site's due drafts and brings the results up to date. What only one export needs is
imported there, since current results go out without SymPy.
"""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from fractions import Fraction
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from blattwerk.errors import BlattwerkError
from blattwerk.files import dates, paths
from blattwerk.generator.course.course import Course
from blattwerk.generator.course.settings import Sheet
from blattwerk.grader.changes import Graded
from blattwerk.grader.grading.current import current, is_graded, release_of, require_not_secret
from blattwerk.grader.grading.uploads import uploads
from blattwerk.grader.platforms.sent import Release
from blattwerk.grader.platforms.student_zips import Exported
from blattwerk.grader.results import Results
from blattwerk.grader.status import SheetRecords
from blattwerk.workers import Progress, silent

if TYPE_CHECKING:
    from blattwerk.grader.exam.grades import ExamGrade
    from blattwerk.grader.reports.term import TermTable
    from blattwerk.portal.lti.grades import Posted


@dataclass(frozen=True)
class Exports:
    """`by` is recorded with the feedback that goes out. The other fields let a terminal follow the work."""

    course: Course
    by: str = "export"
    note: Callable[[str], None] = lambda text: None
    regraded: Callable[[Graded], None] = lambda graded: None
    progress: Callable[[], AbstractContextManager[Progress]] = lambda: nullcontext(silent)

    def sheet(self, name: str, *, dry_run: bool = False) -> Sheet:
        """The sheet, once its due drafts are handed in: the site may have been down at the deadline."""
        sheet = self.course.sheet(name)
        if paths.drafts_folder(self.course.root, sheet.name).exists():
            from blattwerk.portal.deadline_drafts import settle_drafts

            for notice in settle_drafts(self.course, sheet.name, dry_run=dry_run):
                self.note(notice)
        return sheet

    def results(self, sheet: Sheet, *, update_earlier: bool = True) -> Results:
        with self.progress() as progress:
            graded, is_regraded = current(self.course, sheet, progress, update_earlier=update_earlier)
        if is_regraded:
            self.regraded(graded)
        return graded.results

    def release(self, sheet: Sheet, results: Results, early: bool = False) -> Release:
        return release_of(self.course, sheet, results, early, self.by)

    def moodle_sheets(self, sheet: Sheet, worksheet: Path | None) -> Exported:
        from blattwerk.grader.platforms.moodle.grades import read_moodle
        from blattwerk.grader.platforms.moodle.zips import export_sheets

        require_not_secret(self.course, sheet)
        table = read_moodle(worksheet) if worksheet else None
        return export_sheets(self.course, sheet, uploads(self.course, sheet), table)

    def moodle_questions(self, sheet: Sheet, count: int, early: bool = False) -> Exported:
        from blattwerk.grader.platforms.moodle.questions import export_questions

        require_not_secret(self.course, sheet, early)
        wait = "" if early else SheetRecords(self.course, sheet).rules.solutions_wait(dates.now())
        with self.progress() as progress:
            return export_questions(self.course, sheet, count, progress, solutions_wait=wait)

    def moodle(self, sheet: Sheet, worksheet: Path | None, early: bool = False) -> Exported:
        """The filled worksheet, and the zip of the feedback."""
        from blattwerk.grader.platforms.moodle.grades import export_grades, grade_column, read_moodle
        from blattwerk.grader.platforms.moodle.zips import export_feedback

        course = self.course
        if table := read_moodle(worksheet) if worksheet else None:
            grade_column(table)
        held = uploads(course, sheet, worksheet if is_graded(course, sheet.name) else None)
        results, report = self.results(sheet), Exported(notices=list(held.notices))
        release = self.release(sheet, results, early)
        if table:
            ids = (row.student.id for row in export_grades(course, results, held, table, report))
            # The report has named those without a mark already. They may still get the solutions.
            marked = {id for id, result in results.students.items() if result.status == "graded"}
            only = [id for id in ids if id in marked or release.withheld.get(id) == ""]
        else:
            only = list(results.students)
            report.notices.append("For the grades, give the grading worksheet: --worksheet FILE")
        export_feedback(course, release, held, report, only)
        return report

    def ilias(self, sheet: Sheet, template: Path | None, *, sheets: bool, early: bool = False) -> Exported:
        """The feedback, or the sheets if those are asked for or nothing is graded."""
        from blattwerk.grader.platforms.ilias import TEMPLATE, export_zip

        if template is None:
            raise BlattwerkError(f"{TEMPLATE}, and give it: --template FILE")
        has_feedback = not sheets and is_graded(self.course, sheet.name)
        if not has_feedback:
            require_not_secret(self.course, sheet)
        release = self.release(sheet, self.results(sheet), early) if has_feedback else None
        return export_zip(self.course, sheet, template, uploads(self.course, sheet), release)

    def canvas(self, sheet: Sheet, gradebook: Path | None, column: str | None) -> Exported:
        from blattwerk.grader.platforms.canvas import export_gradebook

        if gradebook is None:
            raise BlattwerkError("Give the file from Canvas's Grades > Export: --gradebook FILE")
        results = self.results(sheet)
        return export_gradebook(self.course, sheet, results, uploads(self.course, sheet), gradebook, column)

    def handout(
        self, sheet: Sheet, feedback: bool | None, url: str, *, early: bool = False, new_links: bool = False
    ) -> Exported:
        """If `feedback` is None, it goes in once the sheet is graded, unless it holds solutions."""
        from blattwerk.grader.platforms.handout import export_handout

        require_not_secret(self.course, sheet, early)
        is_wanted = is_graded(self.course, sheet.name) if feedback is None else feedback
        results = self.results(sheet) if is_wanted else None
        if results and results.shows_solutions and not feedback:
            results = None
            self.note("The feedback holds worked solutions, so it is left out. To hand it out: --feedback")
        release = self.release(sheet, results, early) if results else None
        with self.progress() as progress:
            return export_handout(self.course, sheet, release, url, progress, new_links=new_links)

    def nbgrader(
        self, sheet: Sheet, folder: Path, *, unisolated: bool = False, early: bool = False
    ) -> Exported:
        require_not_secret(self.course, sheet, early)
        if not has_nbgrader():
            raise BlattwerkError(
                "This needs nbgrader in Blattwerk's own Python. "
                "After pipx: pipx inject --include-deps blattwerk nbgrader. "
                "After uv: install again, adding --with-executables-from nbgrader. Else: pip install nbgrader"
            )
        from blattwerk.grader.platforms.nbgrader.course_export import export_course
        from blattwerk.portal.nbgrader_submissions import copy_hand_ins

        report = export_course(self.course, sheet, folder, unisolated=unisolated, early=early)
        if count := copy_hand_ins(self.course, sheet.name, folder):
            report.name("Hand-ins of the course site, copied into submitted/", str(count))
        return report

    def lti(self, sheet: Sheet) -> tuple["Posted", Results]:
        from blattwerk.portal.lti.grades import post_grades
        from blattwerk.portal.lti.tool import registered

        registered(self.course)
        results = self.results(sheet)
        with self.progress() as progress:
            return post_grades(self.course, sheet.title, results, progress), results

    def exam_grades(self, sheet: Sheet) -> tuple[SheetRecords, dict[str, "ExamGrade"]]:
        from blattwerk.grader.exam.grades import class_grades

        results = self.results(sheet)
        records = SheetRecords(self.course, sheet, results=results)
        return records, class_grades(records, records.statuses(dates.now()), lambda: self.term(Exported()))

    def term(self, report: Exported, share: Fraction | None = None, *, so_far: bool = False) -> "TermTable":
        """The term's table. What is left out of it or may change is named in `report`."""
        from blattwerk.grader.reports.term import SheetScores, term_table

        course, columns, unfinished, now = self.course, [], 0, dates.now()
        sheets = list(self._sheets_by_date(report))
        for sheet in sheets if course.settings.late_days else ():
            if is_graded(course, sheet.name):  # This may give late days back to an earlier sheet.
                self.results(sheet, update_earlier=False)
        for sheet in sheets:
            results = self.results(sheet, update_earlier=False) if is_graded(course, sheet.name) else None
            scores = SheetScores(SheetRecords(course, sheet, results=results))
            if results is None and not sheet.exam:
                report.name("Not graded yet, so not counted", sheet.name)
            if results and any(file.state == "problem" and not file.student for file in results.files):
                report.name("With files that are nobody's yet, which may change an outcome", sheet.name)
            is_awaited = not so_far and scores.is_in_term(now)
            if is_awaited and scores.is_unfinished:
                unfinished += not sheet.exam
            elif results or is_awaited:
                columns.append(scores.of_current_results(now, so_far=so_far))
        order = course.sheet_names()
        columns.sort(key=lambda column: order.index(column.sheet.name))
        return term_table(course, columns, unfinished, share, so_far=so_far)

    def _sheets_by_date(self, report: Exported) -> Iterator[Sheet]:
        """The order in which they spend late days. A faulty sheet that was never issued is passed over."""
        sheets = []
        for name in self.course.sheet_names():
            try:
                sheets.append(self.course.sheet(name))
            except BlattwerkError as error:
                if paths.issued_file(self.course.root, name).exists():
                    raise
                report.notices.append(f"Not counted: {error}")
        for sheet in sorted(sheets, key=lambda sheet: sheet.due.timestamp() if sheet.due else 0):
            yield self.sheet(sheet.name)


def has_nbgrader() -> bool:
    spec = find_spec("nbgrader")
    return bool(spec and spec.origin)  # A mere folder of that name has no origin.
