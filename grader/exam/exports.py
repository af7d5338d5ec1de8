"""Writing an exam's grades and its archive to exports/SHEET/."""

from collections.abc import Mapping

from blattwerk.errors import BlattwerkError
from blattwerk.files import dates, paths
from blattwerk.files.storage import write_file
from blattwerk.files.tables import xlsx_bytes
from blattwerk.grader.exam.grades import DOUBTS, ExamGrade, grade_rows
from blattwerk.grader.exam.inspection import marked_paper, paper_pdf
from blattwerk.grader.exam.office import FilledFile, fill_office_file
from blattwerk.grader.platforms.student_zips import Exported
from blattwerk.grader.status import SheetRecords
from blattwerk.workers import Progress


def export_office(
    records: SheetRecords, grades: Mapping[str, ExamGrade], file: tuple[str, bytes] | None
) -> Exported:
    """`file` is the name and content of the office's own. The filled copy has the same name."""
    sheet, report = records.sheet, Exported()
    if not sheet.exam:
        raise BlattwerkError(
            f"{paths.label(paths.sheet_file, sheet.name)} has no grades. It needs: exam = true"
        )
    if loose := [problem for problem in records.papers.problems if not problem.student]:
        raise BlattwerkError(
            f"Scans that are nobody's yet could change any grade: {len(loose)}. {loose[0]} "
            "Assign them or set them aside in the tab Scans, then export again."
        )
    folder = paths.exports_folder(records.root, sheet.name)
    if file:
        filled = fill_office_file(file[1], file[0], grades, sheet.grades)
        write_file(path := folder / "office" / file[0], filled.data)
        report.written[path] = f"for {filled.system}, with {filled.written} rows filled in"
        _name_differences(filled, report)
    write_file(path := folder / "exam-grades.xlsx", xlsx_bytes(grade_rows(records.course.roster, grades)))
    report.written[path] = "everyone's points, bonus and grade"
    for id, grade in grades.items():
        if grade.doubt:
            report.name(f"No grade. {DOUBTS[grade.doubt]}", f"{id} ({grade.name})")
    return report


def _name_differences(filled: FilledFile, report: Exported) -> None:
    for heading, people in (
        ("Only in the office's file", filled.only_in_file),
        ("Only in the roster", filled.only_in_course),
        ("Open, though the file has an entry", filled.stale),
        ("Changed from what the file had", filled.replaced),
        ("Left as the office wrote it", filled.kept),
    ):
        for who in people:
            report.name(heading, who)


def export_archive(records: SheetRecords, grades: Mapping[str, ExamGrade], progress: Progress) -> Exported:
    """A PDF for each student whose paper is marked to the end. Those of an earlier run are removed."""
    course, sheet, report = records.course, records.sheet, Exported()
    folder, statuses = (
        paths.exports_folder(records.root, sheet.name) / "archive",
        records.statuses(dates.now()),
    )
    written = set()
    for done, student in enumerate(course.roster, 1):
        status = statuses[student.id]
        if status.paper and status.result and not status.questions:
            grade = grades.get(student.id) if sheet.exam else None
            marked = marked_paper(course, sheet, student, status.paper, status.result, grade)
            written.add(path := folder / f"{student.id}.pdf")
            write_file(path, paper_pdf(course, sheet, marked))
            if grade and grade.state == "open":
                report.name("Written without a grade, which is still open", student.id)
        else:
            report.name("Not marked to the end" if status.history.papers else "Without a paper", student.id)
        progress("Archive", done, len(course.roster))
    for path in set(folder.glob("*.pdf")) - written:
        path.unlink()
    report.written[folder] = f"{len(written)} marked papers"
    return report
