"""Time a student's start page and the term's table in a whole term: python benchmarks/term.py FOLDER.

The folder is filled once, with 1,000 invented students who hand in twelve sheets, one in twenty of them late.
"""

import random
import statistics
import sys
from collections.abc import Callable
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path
from time import process_time

from harness import CHAPTER, answer_cells, machine, measure, row

from blattwerk.demo.simulation import fill_in
from blattwerk.files import dates
from blattwerk.files.storage import write_file
from blattwerk.generator.course.course import Course
from blattwerk.generator.course.events import Excused, record_events
from blattwerk.generator.issue.key import answer_key
from blattwerk.generator.release.generate import generate
from blattwerk.grader.grading.pipeline import grade
from blattwerk.grader.intake.hand_ins import store
from blattwerk.portal.app import application
from blattwerk.portal.links import Person, update_links
from blattwerk.portal.site import Site

STUDENTS, SHEETS = 1000, 12
RULES = "drop_lowest = 2\nmin_sheets = 8\nmin_sheet_share = 0.25\nlate_days = 3\nobjection_days = 7\n"


def fill(root: Path) -> None:
    write_file(root / "course.toml", f'title = "Benchmark"\nsecret = "benchmark"\n{RULES}'.encode())
    people = (f"s{n},Invented Student {n},{n % 30}\n" for n in range(STUDENTS))
    write_file(root / "roster.csv", f"id,name,group\n{''.join(people)}".encode())
    rng = random.Random(0)
    for number in range(SHEETS):
        name, due = f"blatt{number}", datetime(2025, 1, 6, tzinfo=UTC) + timedelta(weeks=number)
        entries = "".join(f'[[exercise]]\nuse = "{use}"\npoints = {4 + number % 5}\n' for use in CHAPTER[:2])
        text = f'title = "{name}"\nopens = 2025-01-01\ndue = {due.isoformat()}\n[late]\nper_day = 0.25\n'
        write_file(root / "sheets" / f"{name}.toml", (text + entries).encode())
        generate(course := Course(root), sheet := course.sheet(name), ["ipynb"], workers=1)
        for student, items in answer_key(course, sheet):
            released = (root / "release" / name / student / f"{name}.ipynb").read_bytes()
            time = due + timedelta(hours=30 if rng.random() < 0.05 else -1)
            store(root, name, student, time, "upload", fill_in(released, answer_cells(student + name, items)))
        grade(course, sheet, workers=1)


def milliseconds(work: Callable[[], object]) -> int:
    start = process_time()
    work()
    return round(1000 * (process_time() - start))


def main(root: Path) -> None:
    if not (root / "course.toml").exists():
        fill(root)
    row("`grades`, in s", f"{measure(['blattwerk', 'grades'], root, 'one').processor:.1f}")
    links = update_links(root, "http://localhost")
    with closing(Site(root)) as site:
        app = application(site)

        def start_page(number: int) -> int:
            client = app.test_client()
            client.get(links.link(Person("student", f"s{number}")))
            return milliseconds(lambda: client.get("/sheets/").text.index("Zulassung"))

        row("Start page, the server's first", start_page(0))
        times = [start_page(number) for number in range(1, 51)]
        row("Start page, median and most of 50", statistics.median(times), max(times))
        row("The table for staff, first", milliseconds(lambda: site.term.table(dates.now())))
        row("The table for staff, again", milliseconds(lambda: site.term.table(dates.now())))
        record_events(root, "blatt0", Excused(time=dates.now(), by="", students=("s1",), is_excused=False))
        row("Start page, after an event", start_page(1))
        row("The table for staff, after an event", milliseconds(lambda: site.term.table(dates.now())))


if __name__ == "__main__":
    print(f"{machine()}. Processor time in ms.")
    main(Path(sys.argv[1]).resolve())
