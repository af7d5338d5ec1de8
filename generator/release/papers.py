"""Printing a class's papers with codes: everyone's own, the spare ones, and what the invigilators need."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING

from blattwerk.files import paths
from blattwerk.files.storage import write_file
from blattwerk.generator.course.course import Course
from blattwerk.generator.course.roster import Student
from blattwerk.generator.course.settings import Sheet
from blattwerk.generator.issue.layout import SheetLayout
from blattwerk.generator.issue.printed import PrintedPaper, add_printed
from blattwerk.generator.issue.record import Issued, IssuedEntry, Record
from blattwerk.generator.issue.teams import as_issued, spare_holders
from blattwerk.generator.render.build_document import Heading, compose
from blattwerk.generator.render.document import Document
from blattwerk.generator.render.pdf import join_pdfs
from blattwerk.workers import Progress, spread

if TYPE_CHECKING:
    from blattwerk.generator.render.paper import Paper

PaperJob = tuple[Student, Record, PrintedPaper]


def spare_label(course: Course, holder: Student) -> str:
    """What the paper of "spare 3" calls itself: R3 in German."""
    prefix = course.templates.texts("paper", course.settings.language)["spare_prefix"]
    return f"{prefix}{holder.id.split()[-1]}"


def print_papers(
    course: Course, sheet: Sheet, issued: Issued, per_file: int, progress: Progress
) -> Iterator[bytes]:
    """Yield the print files, with the spare papers last. No paper is given out before it is recorded."""
    jobs = [
        (student, issued.students[student.id], PrintedPaper("personal", student.id, student.id, 0))
        for student in as_issued(course, sheet, issued)
    ]
    jobs += [
        (holder, issued.students[holder.id], PrintedPaper("spare", holder.id, spare_label(course, holder), 0))
        for holder in spare_holders(course, sheet)
    ]
    papers = spread(partial(_printer, course, sheet, issued.entries), jobs, "Print file", None, progress)
    listed: list[PrintedPaper] = []
    while batch := list(islice(papers, per_file)):
        pdf = _recorded(course, sheet, batch)
        listed += [paper.printed for paper in batch]
        for paper in batch:
            if paper.printed.kind == "personal" and not sheet.exam:
                write_file(paths.own_paper_file(course.root, sheet.name, paper.printed.holder), paper.pdf)
        yield pdf
    _for_invigilators(course, sheet, [(job[0].name, paper) for job, paper in zip(jobs, listed, strict=True)])


class _Printer:
    def __init__(self, course: Course, sheet: Sheet, entries: dict[str, IssuedEntry]) -> None:
        from blattwerk.generator.render.paper import PaperRenderer

        self.course, self.sheet, self.layout = course, sheet, SheetLayout(course.library, sheet, entries)
        self.renderer = PaperRenderer(course.templates, course.secret, sheet)

    def __call__(self, job: PaperJob) -> "Paper":
        student, record, printed = job
        items = self.layout.items(record)
        document = compose(replace(Heading.of(self.course, self.sheet, student), on_paper=True), items)
        return self.renderer.paper(document, printed, tuple(item.variant.stamp for item in items))


@contextmanager
def _printer(course: Course, sheet: Sheet, entries: dict[str, IssuedEntry]) -> Iterator[_Printer]:
    yield _Printer(course, sheet, entries)


def _recorded(course: Course, sheet: Sheet, papers: Sequence["Paper"]) -> bytes:
    """Add the papers to the record, and join them in one PDF."""
    add_printed(course.root, sheet.name, {paper.code: paper.printed for paper in papers})
    return join_pdfs(paper.pdf for paper in papers)


def _for_invigilators(course: Course, sheet: Sheet, papers: Sequence[tuple[str, PrintedPaper]]) -> None:
    """Write an exam's list, and the extra sheets."""
    from blattwerk.generator.render.paper import PaperRenderer

    renderer, language = PaperRenderer(course.templates, course.secret, sheet), course.settings.language
    document = Document(language, course.settings.title, sheet.title, sheet.name, "", "", "", ())
    listing, extra = (
        paths.release_root(course.root) / f"{sheet.name}-{name}.pdf" for name in ("invigilators", "extra")
    )
    if sheet.exam:
        write_file(listing, renderer.invigilators_list(document, papers))
    usual = max(5, len(course.roster) // 4) if sheet.exam else 0
    count = usual if sheet.paper.extra_sheets is None else sheet.paper.extra_sheets
    prefix = course.templates.texts("paper", language)["extra_prefix"]
    blanks = (PrintedPaper("extra", "", f"{prefix}{number}", 0) for number in range(1, count + 1))
    if sheets := [renderer.paper(document, blank, ()) for blank in blanks]:
        write_file(extra, _recorded(course, sheet, sheets))
    else:
        extra.unlink(missing_ok=True)
