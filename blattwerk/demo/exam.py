"""An invented class that sits an exam: its handwriting, its scans, and a TA who reads the boxes."""

import io
import random
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing
from functools import cache
from itertools import count, islice
from pathlib import Path

import pypdfium2 as pdfium
from PIL import Image, ImageDraw, ImageFont

from blattwerk.demo.simulation import worked_values
from blattwerk.files import dates, paths
from blattwerk.files.storage import write_file
from blattwerk.generator.course.course import Course
from blattwerk.generator.course.events import BoxRead, Event, PaperGiven, ShowExams
from blattwerk.generator.course.settings import Sheet
from blattwerk.generator.issue.item import Item
from blattwerk.generator.issue.layout import SheetLayout
from blattwerk.generator.issue.printed import COVER, Box, PrintedPaper, read_printed
from blattwerk.generator.issue.record import require_issued
from blattwerk.generator.release.generate import generate
from blattwerk.grader.changes import Graded
from blattwerk.grader.grading.pipeline import grade
from blattwerk.grader.intake.papers import ScannedPaper
from blattwerk.grader.status import SheetRecords
from blattwerk.workers import Progress

EXAM = "klausur"
DPI = 150
_PER_MM = DPI / 25.4
_INK = 45
_PAPERS_A_STACK = 10
_LEFT_TO_MARK = 8
BoxTexts = Mapping[str, str]  # what a student writes in each result box, by variable


def run_exam(course: Course, progress: Progress) -> Graded:
    """Print, write, scan and mark an exam. Some pages and the last papers' boxes are left to do."""
    write_file(paths.sheet_file(course.root, EXAM), course.templates.render("course/exam.toml.j2").encode())
    sheet, inbox = course.sheet(EXAM), course.root / "scans"
    generate(course, sheet, (), print_file=True, progress=progress)
    answers = simulate_answers(course, sheet)
    papers = _written_papers(course, sheet, answers)
    for number in count(1):
        if not (stack := [page for pages in islice(papers, _PAPERS_A_STACK) for page in pages]):
            break
        write_file(inbox / f"stack-{number}.pdf", scanned(stack, str(number)))
        progress("Writing and scanning the exam", number, None)
    grade(course, sheet, [inbox], progress=progress)
    records = SheetRecords(course, sheet)
    read = [paper for paper in records.papers.papers.values() if paper.owner][:-_LEFT_TO_MARK]
    records.record(*(event for paper in read for event in read_boxes(paper, answers[paper.id], "demo")))
    records.record(ShowExams(time=dates.now(), by="demo", is_open=True))
    return grade(course, sheet, progress=progress)


def _written_papers(
    course: Course, sheet: Sheet, answers: Mapping[str, BoxTexts]
) -> Iterator[list[Image.Image]]:
    """Yield each written paper's pages, with some mishaps.

    s009 is absent and s012 writes on a spare paper. The scanner skips one page and takes another twice.
    """
    printed, names = read_printed(course.root, sheet.name), {s.id: s.name for s in course.roster}
    names["spare 1"] = names.pop("s012")
    del names["s009"]
    for code, pages in printed_pages(course, sheet):
        if (holder := printed[code].holder) in names:
            write_on(pages, printed[code], names[holder], answers[code])
            yield {"s020": pages[:1] + pages[2:], "s027": pages + pages[1:2]}.get(holder, pages)


def simulate_answers(course: Course, sheet: Sheet) -> dict[str, BoxTexts]:
    """What is written on each printed paper, by its code."""
    issued = require_issued(course.root, sheet.name)
    layout = SheetLayout(course.library, sheet, issued.entries)
    papers = {code: paper for code, paper in read_printed(course.root, sheet.name).items() if paper.holder}
    return {code: _answers(layout.items(issued.students[p.holder]), p.holder) for code, p in papers.items()}


def _answers(items: Iterable[Item], seed: str) -> BoxTexts:
    rng = random.Random(f"exam {seed}")
    skill = rng.uniform(0.4, 0.99)
    return {
        item.variables[part.name]: item.variant.kind(part).to_text(value)
        for item in items
        for part, value in worked_values(item, rng, skill)
        if part.kind.has_value
    }


def printed_pages(
    course: Course, sheet: Sheet, file: str = "print"
) -> Iterator[tuple[str, list[Image.Image]]]:
    """Yield each paper's code and rendered pages from a print file. The sheet must have been printed once."""
    papers = read_printed(course.root, sheet.name).items()
    with closing(
        pdfium.PdfDocument(paths.release_root(course.root) / f"{sheet.name}-{file}.pdf")
    ) as document:
        pages = (page.render(DPI / 72, grayscale=True).to_pil().copy() for page in document)
        for code, paper in papers:
            if (paper.kind == "extra") == (file == "extra"):
                yield code, [next(pages) for _ in range(paper.pages)]


def write_on(pages: list[Image.Image], paper: PrintedPaper, name: str, answers: BoxTexts) -> None:
    rng = random.Random(name)
    for box in paper.boxes:
        draw, text = ImageDraw.Draw(pages[box.page - 1]), answers.get(box.variable, "")
        if box.variable == COVER:
            _handwrite(draw, box, name if box.role == "result" else name.lower(), rng, (5, 6))
        elif box.role == "tick" and box.letter in text.replace(",", " ").split():
            left, top, right, bottom = (
                _PER_MM * (mm + rng.uniform(-0.5, 0.5)) for mm in (box.x, box.y, box.x + 5, box.y + 5)
            )
            draw.line((left, top, right, bottom), _INK, 3)
            draw.line((left, bottom, right, top), _INK, 3)
        elif box.role == "work" and text:
            _handwrite(draw, box, f"… = {text}", rng, (10, 9))
        elif box.role == "result" and not paper.boxes_of(box.variable, "tick"):
            _handwrite(draw, box, text, rng, (4, 4))


def _handwrite(
    draw: ImageDraw.ImageDraw, box: Box, text: str, rng: random.Random, at: tuple[int, int]
) -> None:
    x, y = (box.x + at[0] + rng.uniform(0, 4)) * _PER_MM, (box.y + at[1]) * _PER_MM
    font = _font(max(14, min(rng.randint(28, 36), int((box.width - 12) * _PER_MM * 1.7 / max(1, len(text))))))
    for character in " ".join(text.split()):
        draw.text((x, y + rng.uniform(-2, 2)), character, _INK, font)
        x += font.getlength(character)


@cache
def _font(size: int) -> ImageFont.FreeTypeFont:
    import matplotlib

    return ImageFont.truetype(
        Path(matplotlib.get_data_path(), "fonts", "ttf", "DejaVuSans-Oblique.ttf"), size
    )


def scanned(pages: Iterable[Image.Image], seed: str) -> bytes:
    """The pages as one PDF, each a little askew, and every back upside down."""
    rng = random.Random(seed)
    turns = ((page, rng.uniform(-1.5, 1.5) + 180 * (number % 2)) for number, page in enumerate(pages))
    first, *rest = (page.rotate(angle, Image.Resampling.BILINEAR, fillcolor=255) for page, angle in turns)
    first.save(file := io.BytesIO(), "PDF", save_all=True, append_images=rest, resolution=DPI, quality=60)
    return file.getvalue()


def read_boxes(paper: ScannedPaper, answers: BoxTexts, by: str) -> list[Event]:
    """What a TA enters for a paper: whose it is, and what each of its boxes says."""
    now = dates.now()
    boxes = (
        variable for variable in paper.printed.variables if variable != COVER and paper.page_of(variable)
    )
    return [
        PaperGiven(time=now, by=by, paper=paper.id, to=paper.owner),
        *(
            BoxRead(
                time=now,
                by=by,
                paper=paper.id,
                variable=v,
                text=answers.get(v, ""),
                pictures=paper.pictures_of(v),
            )
            for v in boxes
        ),
    ]
