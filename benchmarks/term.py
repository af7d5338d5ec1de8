"""The pages of a whole term: 1,000 students in 40 groups, and twelve sheets. The aim is 300 ms.

    python benchmarks/term.py [--students 1000] [--sheets 12] [--keep FOLDER]

Everyone has a draft and a hand-in on the site for each sheet, with words in place of a twentieth of the
answers. The last sheet is still open. The others have some overrides, and one hand-in in twenty was late.
The figures are the processor time of the request, with nothing else running in the process.
"""

import argparse
import random
import re
import time
from collections.abc import Callable
from contextlib import closing
from datetime import timedelta
from fractions import Fraction
from pathlib import Path
from tempfile import TemporaryDirectory

from flask.testing import FlaskClient
from harness import answer_cells, machine, measure, row

from blattwerk.demo.simulation import fill_in
from blattwerk.files import dates, paths
from blattwerk.files.storage import write_file
from blattwerk.generator.course.course import Course
from blattwerk.generator.course.events import Extension, record_events
from blattwerk.generator.issue.answer_key import answer_key
from blattwerk.generator.release.generate import generate
from blattwerk.grader.grading.live import catch_up
from blattwerk.grader.grading.pipeline import grade
from blattwerk.grader.intake.hand_ins import read_hand_ins, store
from blattwerk.grader.overrides.override import Override
from blattwerk.grader.overrides.table import set_overrides
from blattwerk.portal.app import application
from blattwerk.portal.drafts import DraftEntry, save_draft
from blattwerk.portal.links import Person, update_links
from blattwerk.portal.site import Site
from blattwerk.portal.staff.app import read_ahead
from blattwerk.workers import tune_process

EXERCISES = ("three_datasets", "knn_bias_variance", "knn_formula")  # 13 answers
GROUP = 25
RULES = "drop_lowest = 2\nmin_sheets = 8\nmin_sheet_share = 0.25\nlate_days = 3\nobjection_days = 7\n"


def make_term(root: Path, students: int, sheets: int) -> None:
    tas = "".join(f'{n} = "TA {n}"\n' for n in range(-(-students // GROUP)))
    settings = f'title = "Benchmark"\nsecret = "benchmark"\nstaff = ["Lecturer"]\n{RULES}'
    write_file(root / "course.toml", f"{settings}[groups]\n{tas}".encode())
    people = (f"s{n:03},Invented Student {n},{n // GROUP}\n" for n in range(students))
    write_file(root / "roster.csv", f"id,name,group\n{''.join(people)}".encode())
    for number in range(1, sheets):
        add_sheet(root, f"blatt{number}", weeks_ago=sheets - number + 1)
    add_sheet(root, f"blatt{sheets}", weeks_ago=-1)


def add_sheet(root: Path, name: str, weeks_ago: int) -> None:
    due, rng = dates.now() - timedelta(weeks=weeks_ago), random.Random(name)
    entries = "".join(f'[[exercise]]\nuse = "{each}"\n' for each in EXERCISES)
    head = f'title = "{name}"\nopens = 2020-01-01\ndue = {due:%Y-%m-%d}\nlate = {{ per_day = 0.25 }}\n'
    write_file(paths.sheet_file(root, name), (head + entries).encode())
    course = Course(root)
    sheet, roster, decided = course.sheet(name), {each.id: each for each in course.roster}, []
    generate(course, sheet, ["ipynb"])
    for id, items in answer_key(course, sheet):
        cells = answer_cells(id, items)
        is_late = weeks_ago > 0 and rng.random() < 0.05
        handed_in = min(due, dates.now()) + timedelta(days=2 if is_late else -1)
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


def time_pages(root: Path, sheets: int) -> None:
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
        time_pages(root, chosen.sheets)
        print(f"`grades`: {measure(['blattwerk', 'grades'], root, 'one').processor:.1f} s")


if __name__ == "__main__":
    main()
