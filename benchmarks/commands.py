"""Every command and page, for a small and a large class. Linux only, with the extra [nbgrader].

    python benchmarks/commands.py [--students 10 200] [--exercises NAME ...]

Commands run on one core, and count with their processor time. Pages count with the time that passes, and are
fetched over HTTP, each for the first time. The sheet has the exercises that the other benchmarks leave out,
and its invented students write as the demo's do. The exam and the nbgrader course are short ones.
"""

import argparse
import json
import re
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlencode
from urllib.request import HTTPCookieProcessor, ProxyHandler, Request, build_opener

from harness import BIN, CHAPTER, LONG_SHEET, SHEET, course_of, machine, measure, override_one, row
from platforms import canvas, ilias, lti

from blattwerk.demo import exam
from blattwerk.demo.simulation import simulate_class
from blattwerk.files.storage import write_file
from blattwerk.generator.course.course import Course
from blattwerk.generator.issue.printed import read_printed
from blattwerk.generator.model.library import Library
from blattwerk.grader.platforms.nbgrader.gradebook_setup import open_gradebook
from blattwerk.grader.status import SheetRecords
from blattwerk.portal.links import Person, update_links

Timed = Iterator[tuple[str, float]]


class Browser:
    def __init__(self, address: str) -> None:
        self.address = address
        self._opener = build_opener(ProxyHandler({}), HTTPCookieProcessor())

    def open(self, path: str, form: dict[str, str] | None = None) -> str:
        data = form and urlencode(form).encode()
        request = Request(self.address + path, data or None, {"Origin": self.address})
        with self._opener.open(request) as response:
            return str(response.read().decode(errors="replace"))

    def hidden_fields(self, path: str) -> dict[str, str]:
        return dict(re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', self.open(path)))


def seconds(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def run(root: Path, line: str, note: str = "") -> tuple[str, float]:
    return f"`{line}` {note}".strip(), measure(["blattwerk", *line.split()], root, "one").processor


@contextmanager
def running(root: Path, line: str) -> Iterator[tuple[Browser, str, float]]:
    """A command that serves pages: a browser for them, the path that it printed, and how long it took."""
    start = time.perf_counter()
    with subprocess.Popen([BIN / "blattwerk", *line.split()], cwd=root, stdout=subprocess.PIPE) as server:
        try:
            assert server.stdout
            printed = re.search(r"(http://[\d.:]+)(\S*)", server.stdout.readline().decode())
            assert printed
            yield Browser(printed[1]), printed[2], time.perf_counter() - start
        finally:
            server.terminate()
            server.communicate()


def instructor(root: Path, exercise: str) -> Timed:
    for line in ("--help", "init other", "list", f"preview {exercise}", f"verify {exercise}", "new own"):
        yield run(root, line)
    yield run(root, f"generate {SHEET}")
    yield run(root, f"generate {SHEET}", "with nothing to do")
    for line in (f"generate {SHEET} --print", f"key {SHEET}", f"export handout {SHEET}"):
        yield run(root, line)
    yield run(root, "export links --url https://example.org")
    yield run(root, f"export moodle {SHEET} --questions 10")
    yield run(root, f"export nbgrader {SHEET} nbgrader")
    yield run(root, f"mail {SHEET}", "up to its question")


def assistant(root: Path) -> Timed:
    course = Course(root)
    for place, (name, data) in enumerate(simulate_class(course, course.sheet(SHEET))):
        write_file(root / ("inbox" if place else "late") / name, data)
    yield run(root, "validate late/abgabe-001.ipynb")
    yield run(root, "practice")
    yield run(root, f"grade {SHEET} inbox")
    yield run(root, f"grade {SHEET} late", "with one new file")
    override_one(root)
    yield run(root, "grades", "after one override")
    yield run(root, f"export handout {SHEET} --early", "with feedback")
    rows = "".join(f"Participant {n},{s.name},{s.email},,100.00,-\n" for n, s in enumerate(course.roster, 1))
    header = "Identifier,Full name,Email address,Grade,Maximum grade,Last modified (grade)\n"
    write_file(root / "worksheet.csv", (header + rows).encode())
    yield run(root, f"export moodle {SHEET} worksheet.csv --early")
    with canvas(course):
        yield run(root, f"export canvas {SHEET} gradebook.csv")
    with ilias(course):
        yield run(root, f"export ilias {SHEET} empty.zip --early", "with feedback")
    with lti(course):
        yield run(root, f"export lti {SHEET}", "to a platform on loopback")


def review_page(root: Path) -> Timed:
    with running(root, f"review {SHEET} --no-browser") as (browser, first, start):
        yield "`review`, until it serves", start
        yield "Review: overview", seconds(partial(browser.open, first))
        sheet = f"/staff/sheets/{SHEET}"
        for path in ("/students", "/students/s003", "/files", "/similar", "/next"):
            yield f"Review: {path}", seconds(partial(browser.open, sheet + path))
        variable = re.findall(r"q\d+_\w+", browser.open(f"{sheet}/students/s003"))[0]
        answers = f"{sheet}/answers/all/{variable}"
        yield "Review: all answers to a part", seconds(partial(browser.open, answers))
        decision = browser.hidden_fields(answers) | {"points": "0"}
        yield "Review: save a decision", seconds(partial(browser.open, answers, decision))


def site(root: Path, exercise: str) -> Timed:
    links, sheet = update_links(root), f"/sheets/{SHEET}"
    with running(root, "serve --port 0") as (student, _, start):
        yield "`serve`, until it serves", start
        entry = f"/enter/{links.token(Person('student', 's003'))}"
        yield "Site: sign in", seconds(partial(student.open, entry))
        yield "Site: the sheet", seconds(partial(student.open, sheet))
        form = student.hidden_fields(sheet) | {
            re.findall(r'data-part="(\w+)"', student.open(sheet))[0]: "8/3"
        }
        yield "Site: save and preview an answer", seconds(partial(student.open, f"{sheet}/draft", form))
        yield "Site: hand in", seconds(partial(student.open, sheet, form))
        yield "Site: practise", seconds(partial(student.open, f"/practice/{exercise}"))
        staff = Browser(student.address)
        staff.open(f"/enter/{links.token(Person('staff', 'staff'))}")
        yield "Site: a sheet for staff", seconds(partial(staff.open, f"/staff{sheet}"))


def paper_exam(root: Path, students: int) -> Timed:
    course_of(root, students, ("three_datasets", "knn_formula", "misconceptions"))
    file = root / "sheets" / f"{SHEET}.toml"
    file.write_text(f"exam = true\n{file.read_text()}")
    yield run(root, f"generate {SHEET} --print", "for an exam")
    course = Course(root)
    sheet, printed = course.sheet(SHEET), read_printed(root, SHEET)
    answers, enrolled = exam.simulate_answers(course, sheet), {student.id for student in course.roster}
    for code, pages in exam.printed_pages(course, sheet):
        if printed[code].holder in enrolled:
            exam.write_on(pages, printed[code], "Invented Student", answers[code])
            write_file(root / "scans" / f"{code}.pdf", exam.scanned(pages, code))
    yield run(root, f"grade {SHEET} scans")
    records = SheetRecords(course, sheet)
    papers = records.papers.papers.values()
    records.record(*(event for paper in papers for event in exam.read_boxes(paper, answers[paper.id], "ta")))
    yield run(root, f"grade {SHEET}", "once the boxes are read")
    rows = "".join(f"{id};\n" for id in sorted(enrolled))
    write_file(root / "office.csv", f"REGISTRATION_NUMBER;GRADE\n{rows}".encode())
    yield run(root, f"export office {SHEET} office.csv")
    yield run(root, f"export archive {SHEET}")


def nbgrader_course(root: Path, students: int) -> Timed:
    def cell(source: str, name: str, **marks: object) -> dict[str, object]:
        fixed = {"grade_id": name, "schema_version": 3, "grade": False, "solution": False, "locked": False}
        return {"cell_type": "code", "source": source, "metadata": {"nbgrader": fixed | marks}}

    solution = cell("### BEGIN SOLUTION\nx = 1\n### END SOLUTION", "x", solution=True)
    cells = [solution, cell("assert x == 1", "test", grade=True, points=1)]
    notebook = {"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4}
    write_file(root / "old" / "source" / "ps1" / "problem.ipynb", json.dumps(notebook).encode())
    with open_gradebook(root / "old" / "gradebook.db", "old") as book:
        for number in range(students):
            book.add_student(f"s{number:03}", first_name="Invented", last_name="Student")
    yield run(root, "import nbgrader old --into new")


def term(root: Path, students: int, exercises: Sequence[str]) -> dict[str, float]:
    course_of(root, students, exercises)
    with (root / "course.toml").open("a") as settings:
        settings.write(f'staff = ["staff"]\npractice = ["{exercises[0]}"]\n')
        settings.write('[mail]\nhost = "127.0.0.1"\nsender = "staff@example.org"\n')
    sheet = root / "sheets" / f"{SHEET}.toml"
    sheet.write_text(f"opens = 2020-01-01\ndue = 2099-01-01\n{sheet.read_text()}")
    parts = [instructor(root, exercises[0]), assistant(root), review_page(root), site(root, exercises[0])]
    parts += [
        paper_exam(root.with_suffix(".exam"), students),
        nbgrader_course(root.with_suffix(".nb"), students),
    ]
    return dict(each for part in parts for each in part)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--students", nargs="+", type=int, default=(10, 200))
    others = [name for name in Library().folders if name not in (*CHAPTER, *LONG_SHEET)]
    parser.add_argument("--exercises", nargs="+", default=others)
    chosen = parser.parse_args()
    with TemporaryDirectory() as scratch:
        columns = [term(Path(scratch, str(size)), size, chosen.exercises) for size in chosen.students]
        _, demo = run(Path(scratch), "demo")
    print(f"{machine()}; {len(chosen.exercises)} exercises\n")
    row("Command or page", *(f"{size} students" for size in chosen.students))
    print("|---" + "|--:" * len(columns) + "|")
    for what in columns[0]:
        row(what, *(f"{column[what]:.2f} s" for column in columns))
    print(f"\n`demo`, with a class of its own: {demo:.1f} s")


if __name__ == "__main__":
    main()
