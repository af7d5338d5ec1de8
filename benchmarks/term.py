"""Time a student's start page and the term's table in a whole term: python benchmarks/term.py FOLDER.

The folder is filled once: 1,000 invented students hand in a sheet on the site, one in twenty of them late.
Eleven more sheets are copies of its records. All twelve get random totals.
"""

import os
import random
import shutil
import statistics
import sys
from collections.abc import Callable
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path
from time import process_time

from harness import CHAPTER, answer_cells, machine, measure, results_of, row

from blattwerk.demo.simulation import fill_in
from blattwerk.files import dates, paths
from blattwerk.files.storage import write_file
from blattwerk.generator.course.course import Course
from blattwerk.generator.course.events import Excused, record_events
from blattwerk.generator.issue.answer_key import answer_key
from blattwerk.generator.issue.sources_digest import sources_digest
from blattwerk.generator.release.generate import generate
from blattwerk.grader.grading.digest import inputs_digest
from blattwerk.grader.grading.pipeline import grade
from blattwerk.grader.intake.hand_ins import store
from blattwerk.grader.intake.submission_index import INDEX
from blattwerk.grader.results import write_results
from blattwerk.grader.status import SheetRecords
from blattwerk.portal.app import application
from blattwerk.portal.links import Person, update_links
from blattwerk.portal.site import Site

STUDENTS, SHEETS = 1000, 12
RULES = "drop_lowest = 2\nmin_sheets = 8\nmin_sheet_share = 0.25\nlate_days = 3\nobjection_days = 7\n"
FIRST, DUE = "blatt0", datetime(2025, 1, 6, tzinfo=UTC)


def grade_first(root: Path) -> None:
    write_file(root / "course.toml", f'title = "Benchmark"\nsecret = "benchmark"\n{RULES}'.encode())
    people = (f"s{n},Invented Student {n},{n % 30}\n" for n in range(STUDENTS))
    write_file(root / "roster.csv", f"id,name,group\n{''.join(people)}".encode())
    entries = "".join(f'[[exercise]]\nuse = "{use}"\n' for use in CHAPTER[:2])
    text = f'title = "{FIRST}"\nopens = 2025-01-01\ndue = {DUE.isoformat()}\n[late]\nper_day = 0.25\n'
    write_file(paths.sheet_file(root, FIRST), (text + entries).encode())
    generate(course := Course(root), sheet := course.sheet(FIRST), ["ipynb"])
    rng = random.Random(0)
    for student, items in answer_key(course, sheet):
        released = (paths.release_folder(root, FIRST) / student / f"{FIRST}.ipynb").read_bytes()
        time = DUE + timedelta(hours=30 if rng.random() < 0.05 else -1)
        store(root, FIRST, student, time, "upload", fill_in(released, answer_cells(student, items)))
    grade(course, sheet)


def copy_first(root: Path, name: str) -> None:
    for folder in (paths.submissions_folder, paths.results_folder):
        shutil.copytree(folder(root, FIRST), folder(root, name), copy_function=os.link)
    index = paths.submissions_folder(root, FIRST) / INDEX
    files = (paths.sheet_file, paths.issued_file, paths.events_file, paths.results_file)
    for file in (index, *(locate(root, FIRST) for locate in files)):
        copy = root / str(file.relative_to(root)).replace(FIRST, name)
        write_file(copy, file.read_bytes().replace(FIRST.encode(), name.encode()))


def make_up_results(root: Path, name: str) -> None:
    """Give the sheet random totals, and have them pass for current."""
    course, rng = Course(root), random.Random(name)
    records = SheetRecords(course, course.sheet(name))
    results, most = results_of(root, name), rng.choice([8, 10, 12, 15, 20])
    for id, status in records.statuses(dates.now()).items():
        own = results.students[id]
        own.points, own.max_points, own.status_basis = rng.randint(0, 2 * most) / 2, most, status.basis
    results.sources = sources_digest(course, records.sheet, records.issued)
    results.inputs = inputs_digest(records, records.rules, results.sources, shows_solutions=False)
    write_results(root, results)


def milliseconds(work: Callable[[], object]) -> int:
    start = process_time()
    work()
    return round(1000 * (process_time() - start))


def main(root: Path) -> None:
    if not (root / "course.toml").exists():
        grade_first(root)
    for name in (f"blatt{number}" for number in range(SHEETS)):
        if not paths.sheet_file(root, name).exists():
            copy_first(root, name)
        make_up_results(root, name)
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
