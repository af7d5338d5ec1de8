"""A two-page PDF without figures, against one pdflatex pass over the same sheet.

Run `python benchmarks/pdf.py`. Every student has other numbers, and the two programs take turns.
"""

import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from io import BytesIO
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory

from harness import SHEET, make_course
from pypdf import PdfReader

from blattwerk.generator.course.course import Course
from blattwerk.generator.course.templates import Templates
from blattwerk.generator.issue.assign_variants import issue
from blattwerk.generator.issue.layout import SheetLayout
from blattwerk.generator.render.build_document import Heading, compose
from blattwerk.generator.render.document import Document
from blattwerk.generator.render.formats import Renderer

ROUNDS = 10
STUDENTS_PER_ROUND = 10
TARGET = 8


def milliseconds(work: Callable[[], object]) -> tuple[float, float]:
    """Wall time, and CPU time including that of child processes."""
    wall, cpu = time.perf_counter(), sum(os.times()[:4])
    work()
    return 1000 * (time.perf_counter() - wall), 1000 * (sum(os.times()[:4]) - cpu)


def documents(students: int) -> list[Document]:
    with TemporaryDirectory() as folder:
        course = Course(make_course(Path(folder), students))
        issued, _ = issue(course, sheet := course.sheet(SHEET))
        layout = SheetLayout(course.library, sheet, issued.entries)
        headings = (replace(Heading.of(course, sheet, student), sheet="sheet") for student in course.roster)
        return [compose(heading, layout.items(issued.students[heading.student])) for heading in headings]


def main() -> int:
    if not shutil.which("pdflatex"):
        sys.exit("This benchmark needs pdflatex.")
    renderer = Renderer(Templates())
    opener, *others = documents(1 + ROUNDS * STUDENTS_PER_ROUND)
    first = milliseconds(partial(renderer.files, opener, "pdf"))
    ours, theirs = [], []
    with TemporaryDirectory() as folder:
        command = ["pdflatex", "-interaction=batchmode", "-halt-on-error", "sheet.tex"]
        for turn in range(ROUNDS):
            sheets = others[turn::ROUNDS]
            ours += [milliseconds(partial(renderer.files, sheet, "pdf")) for sheet in sheets]
            Path(folder, "sheet.tex").write_bytes(renderer.files(sheets[0], "tex")["sheet.tex"])
            theirs.append(
                milliseconds(partial(subprocess.run, command, cwd=folder, check=True, capture_output=True))
            )
        pdfs = renderer.files(sheets[0], "pdf")["sheet.pdf"], Path(folder, "sheet.pdf").read_bytes()
    print(
        "Pages: {} from Blattwerk, {} from pdflatex".format(*(len(PdfReader(BytesIO(p)).pages) for p in pdfs))
    )
    print(f"The first PDF of a process, not counted below: {first[0]:.0f} ms")
    ratios = []
    for column, clock in enumerate(("Wall", "CPU")):
        own, tex = (mean(row[column] for row in rows) for rows in (ours, theirs))
        ratios.append(tex / own)
        print(
            f"{clock} time: {own:.1f} ms against {tex:.0f} ms, {tex / own:.1f} times faster (target {TARGET})"
        )
    return int(ratios[0] < TARGET)


if __name__ == "__main__":
    sys.exit(main())
