"""A student's marked paper, for the inspection and the archive: the scan, with marks, reasons and total."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from io import BytesIO

from blattwerk.generator.course.course import Course
from blattwerk.generator.course.roster import Student
from blattwerk.generator.course.settings import Sheet
from blattwerk.generator.issue.printed import Box
from blattwerk.generator.render.document import Document
from blattwerk.grader.exam.grades import ExamGrade
from blattwerk.grader.exam.pictures import page_picture
from blattwerk.grader.grading.paper_marks import BoxMark, ExerciseMarks, read_paper_marks
from blattwerk.grader.intake.papers import ScannedPaper, StackPage
from blattwerk.grader.results import StudentResult
from blattwerk.languages import Language


@dataclass(frozen=True)
class MarkedPage:
    page: StackPage
    marks: Sequence[tuple[Box, BoxMark]]


@dataclass(frozen=True)
class MarkedPaper:
    student: Student
    language: Language
    title: str
    summary: Sequence[str]  # sentences on the total and the grade
    exercises: Sequence[ExerciseMarks]
    pages: Sequence[MarkedPage]

    @property
    def without_page(self) -> list[BoxMark]:
        """The marks that stand beside no scan, such as those of a page that was lost."""
        shown = {mark.variable for page in self.pages for _, mark in page.marks}
        return [mark for exercise in self.exercises for mark in exercise.boxes if mark.variable not in shown]


def marked_paper(
    course: Course,
    sheet: Sheet,
    student: Student,
    paper: ScannedPaper,
    result: StudentResult,
    grade: ExamGrade | None,
) -> MarkedPaper:
    """`result` must be current. Homework has no `grade`."""
    language = course.language(student)
    exercises = read_paper_marks(course.root, sheet.name, student.id)
    marks = [mark for exercise in exercises for mark in exercise.boxes]
    boxes = [(box, mark) for mark in marks for box in paper.printed.boxes_of(mark.variable, "result")]
    pages = [
        MarkedPage(page, [(box, mark) for box, mark in boxes if paper.page_of(box.variable) is page])
        for page in paper.pages
        if page.scan.has_picture
    ]
    summary = list(_summary(course, language, result, grade))
    if lost := sorted(paper.empty - paper.copies.keys()):
        sentence = course.templates.texts("paper", language)["lost_pages"]
        summary.append(sentence.format(", ".join(map(str, lost))))
    return MarkedPaper(student, language, sheet.titles.get(language, sheet.title), summary, exercises, pages)


def _summary(course: Course, language: str, result: StudentResult, grade: ExamGrade | None) -> Iterator[str]:
    def number(value: float) -> str:
        return f"{value:g}".replace(".", "," if language == "de" else ".")

    texts = course.templates.texts("paper", language) | course.templates.texts("feedback", language)
    yield texts["total"].format(points=number(result.points), most=number(result.max_points))
    if result.days_late:
        yield texts["late"].format(days=result.days_late, deduction=number(result.late_deduction))
    if grade and grade.state == "cheated":
        yield texts["cheated"]
    if grade and grade.state == "open" and grade.doubt != "excused":
        yield texts["grade_open"]
    if grade and grade.grade:
        yield texts["grade"].format(grade=grade.grade)
    if grade and grade.grade and grade.is_raised and (bonus := grade.bonus):
        yield texts["bonus_in_points" if bonus.points else "bonus_in_steps"].format(
            number(bonus.points or bonus.steps)
        )


def paper_pdf(course: Course, sheet: Sheet, marked: MarkedPaper) -> bytes:
    """The marks and their reasons, and then each scanned page with the marks beside its boxes."""
    from pypdf import PdfReader, PdfWriter

    from blattwerk.generator.render.paper import PaperRenderer

    renderer, student = PaperRenderer(course.templates, "", sheet), marked.student
    name = renderer.printable(student.name)
    document = Document(
        marked.language, course.settings.title, marked.title, sheet.name, student.id, name, "", ()
    )
    verdicts = course.templates.texts("feedback", marked.language)
    pdf = renderer.typeset("marked_paper.typ.j2", document, marked=marked, verdicts=verdicts)
    writer = PdfWriter(clone_from=PdfReader(BytesIO(pdf)))
    for overlay, each in zip(
        list(writer.pages)[len(writer.pages) - len(marked.pages) :], marked.pages, strict=True
    ):
        picture = page_picture(course.root, sheet.name, each.page)
        picture.save(
            scan := BytesIO(),
            "PDF",
            resolution=picture.width / float(overlay.mediabox.width) * 72,
            quality=70,
        )
        overlay.merge_page(PdfReader(scan).pages[0], over=False)
        overlay.compress_content_streams()
    writer.write(output := BytesIO())
    return output.getvalue()
