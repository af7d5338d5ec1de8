"""The pages of a whole term: 1,000 students in 40 groups, and twelve sheets. The aim is 300 ms.

    python benchmarks/term_pages.py [--students 1000] [--sheets 12] [--keep FOLDER]

Everyone has a draft and a hand-in on the site for each sheet, with words in place of a twentieth of the
answers. The last sheet is still open, and the others are copies of the first, which has some overrides.
The figures are the processor time of the request, with nothing else running in the process.
"""

import argparse
import os
import random
import re
import shutil
import time
from collections.abc import Callable
from contextlib import closing
from datetime import timedelta
from fractions import Fraction
from pathlib import Path
from tempfile import TemporaryDirectory

from flask.testing import FlaskClient
from harness import answer_cells, machine, results_of, row

from blattwerk.demo.simulation import fill_in
from blattwerk.files import dates, paths
from blattwerk.files.storage import write_file
from blattwerk.generator.course.course import Course
from blattwerk.generator.course.events import Extension, record_events
from blattwerk.generator.course.groups import group_column
from blattwerk.generator.issue.answer_key import answer_key
from blattwerk.generator.issue.sources_digest import sources_digest
from blattwerk.generator.release.generate import generate
from blattwerk.grader.grading.live import catch_up
from blattwerk.grader.grading.pipeline import grade
from blattwerk.grader.intake.hand_ins import read_hand_ins, store
from blattwerk.grader.intake.submission_index import INDEX
from blattwerk.grader.overrides.override import Override
from blattwerk.grader.overrides.table import set_overrides
from blattwerk.grader.results import write_results
from blattwerk.grader.status import SheetRecords
from blattwerk.portal.app import application
from blattwerk.portal.drafts import DraftEntry, save_draft
from blattwerk.portal.links import Person, update_links
from blattwerk.portal.site import Site
from blattwerk.portal.staff.app import read_ahead
from blattwerk.workers import tune_process

EXERCISES = ("three_datasets", "knn_bias_variance", "knn_formula")  # 13 answers
GROUP = 25


def make_term(root: Path, students: int, sheets: int) -> None:
    tas = "".join(f'{n} = "TA {n}"\n' for n in range(-(-students // GROUP)))
    settings = 'title = "Benchmark"\nsecret = "benchmark"\nstaff = ["Lecturer"]\ndrop_lowest = 2\n'
    write_file(root / "course.toml", f"{settings}[groups]\n{tas}".encode())
    people = (f"s{n:03},Invented Student {n},{n // GROUP}\n" for n in range(students))
    write_file(root / "roster.csv", f"id,name,group\n{''.join(people)}".encode())
    add_sheet(root, "blatt1", weeks_ago=11)
    add_sheet(root, f"blatt{sheets}", weeks_ago=-1)
    for number in range(2, sheets):
        copy_sheet(root, "blatt1", f"blatt{number}")


def index_file(root: Path, sheet: str) -> Path:
    return paths.submissions_folder(root, sheet) / INDEX


def copy_sheet(root: Path, old: str, new: str) -> None:
    """The same records under another name, since generating and marking a sheet takes most of a minute."""
    for folder in (paths.submissions_folder, paths.drafts_folder, paths.results_folder):
        shutil.copytree(folder(root, old), folder(root, new), copy_function=os.link)
    files = [paths.sheet_file, paths.issued_file, paths.overrides_file, paths.judged_file, paths.results_file]
    for file in (*files, index_file):
        write_file(file(root, new), file(root, old).read_bytes().replace(old.encode(), new.encode()))
    course = Course(root)
    records = SheetRecords(course, course.sheet(new))
    results = results_of(root, new)
    results.sources = sources_digest(course, records.sheet, records.issued)
    for id, status in records.statuses(dates.now()).items():
        results.students[id].status_basis = status.basis
    write_results(root, results, group_column(course.roster))


def add_sheet(root: Path, name: str, weeks_ago: int) -> None:
    due, rng = dates.now() - timedelta(weeks=weeks_ago), random.Random(name)
    handed_in = min(due, dates.now()) - timedelta(days=1)
    entries = "".join(f'[[exercise]]\nuse = "{each}"\n' for each in EXERCISES)
    head = f'title = "{name}"\nopens = 2020-01-01\ndue = {due:%Y-%m-%d}\n'
    write_file(paths.sheet_file(root, name), (head + entries).encode())
    course = Course(root)
    sheet, roster, decided = course.sheet(name), {each.id: each for each in course.roster}, []
    generate(course, sheet, ["ipynb"])
    for id, items in answer_key(course, sheet):
        cells = answer_cells(id, items)
        for variable in [variable for variable in cells if rng.random() < 0.05]:
            cells[variable] = f'{variable} = "siehe Seite {rng.randrange(99)} unten"'
            if weeks_ago > 0 and rng.random() < 0.5:
                decided.append(Override(id, variable, Fraction(0), "Give one value."))
        draft = {
            name: DraftEntry((text,), text, "", handed_in, id, hand_ins=0) for name, text in cells.items()
        }
        save_draft(root, name, [roster[id]], {}, draft)
        notebook = (paths.release_folder(root, name) / id / f"{name}.ipynb").read_bytes()
        store(root, name, id, handed_in, "page", fill_in(notebook, cells))
    set_overrides(root, name, decided)
    grade(course, sheet)


def milliseconds(action: Callable[[], object]) -> float:
    start = time.process_time()
    action()
    return 1000 * (time.process_time() - start)


def fetch(client: FlaskClient, address: str) -> str:
    response = client.get(address, follow_redirects=True, buffered=True)
    assert response.status_code == 200, address
    return response.get_data().decode(errors="replace")


def decide(client: FlaskClient, sheet: str) -> float:
    page = fetch(client, f"/staff/sheets/{sheet}/next")
    form = dict(re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', page)) | {"points": "0"}
    (action,) = re.findall(r'action="([^"]*)"[^>]* id="decision"', page)

    def send() -> None:
        assert 'id="saved"' in client.post(action, data=form, follow_redirects=True).text

    return milliseconds(send)


def measure(root: Path, sheets: int) -> None:
    links, last = update_links(root), f"blatt{sheets}"
    with closing(Site(root)) as site:
        app = application(site)
        print(f"Reading the course at the start: {milliseconds(lambda: read_ahead(app)) / 1000:.1f} s\n")
        scores = site.term.table(dates.now()).standings["s007"].scores
        assert len(scores) == sheets and all(each.state in ("graded", "review") for each in scores.values())
        lecturer, ta, student = clients = [app.test_client() for _ in range(3)]
        people = Person("staff", "Lecturer"), Person("staff", "TA 3"), Person("student", "s500")
        for client, person in zip(clients, people, strict=True):
            client.get(f"/enter/{links.token(person)}")
        sheet = f"/staff/sheets/{last}"
        pages = {
            "The term": (lecturer, "/staff/"),
            "The term, as a TA": (ta, "/staff/"),
            "Students over all sheets": (lecturer, "/staff/students"),
            "One student's term": (lecturer, "/staff/students/s007"),
            "A sheet": (lecturer, sheet),
            "Its hand-ins": (lecturer, f"{sheet}/students"),
            "One student's work": (lecturer, f"{sheet}/students/s007"),
            "The next open answer": (lecturer, f"{sheet}/next"),
            "All answers to a part": (lecturer, f"{sheet}/answers/all/q1_variance"),
            "All files": (lecturer, f"{sheet}/files?show=all"),
            "Extensions": (lecturer, f"{sheet}/extensions"),
            "The report": (lecturer, f"{sheet}/report"),
            "The report, as a TA": (ta, f"{sheet}/report"),
            "Upload and export": (lecturer, f"{sheet}/exchange"),
            "The term's table as CSV": (lecturer, "/staff/grades.csv"),
            "A student's start page": (student, "/sheets/"),
        }

        def after(change: Callable[[], object]) -> list[float]:
            """Each page is the first to be fetched after the change."""
            return [(change(), milliseconds(lambda: fetch(*page)))[1] for page in pages.values()]  # noqa: B023

        def hand_in() -> None:
            earlier = read_hand_ins(root, last, ["s007"])[-1]
            store(root, last, "s007", dates.now(), "page", earlier.path.read_bytes() + b" ")

        def regrade() -> None:
            decisions.append(decide(lecturer, last))
            catch_up(root, last)

        def extend() -> None:
            until = dates.now() + timedelta(weeks=2)
            record_events(
                root, last, Extension(time=dates.now(), by="Lecturer", students=("s008",), until=until)
            )

        decisions: list[float] = []
        columns = after(lambda: None), after(lambda: None), after(hand_in), after(regrade), after(extend)
        row("Page", "First visit", "Again", "After a hand-in", "After a regrading", "After an extension")
        print("|---|--:|--:|--:|--:|--:|")
        for name, *times in zip(pages, *columns, strict=True):
            row(name, *(f"{each:.0f} ms" for each in times))
        print(f"\nSaving a decision and showing the next answer: at most {max(decisions):.0f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--students", type=int, default=1000)
    parser.add_argument("--sheets", type=int, default=12)
    parser.add_argument("--keep", type=Path, help="Make the course here, or use the one that is here.")
    chosen = parser.parse_args()
    tune_process()
    with TemporaryDirectory() as scratch:
        root = (chosen.keep or Path(scratch)).resolve()
        if not paths.course_file(root).exists():
            make_term(root, chosen.students, chosen.sheets)
        print(f"{machine()}; {chosen.students} students, {chosen.sheets} sheets")
        measure(root, chosen.sheets)


if __name__ == "__main__":
    main()
