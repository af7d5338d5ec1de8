import csv
import json
import re
import shutil
import subprocess
import sys
from html import unescape

import pytest
from school import LECTURE, School
from visitors import links, words

from blattwerk.grader.grading.live import catch_up
from blattwerk.grader.review.records import ReviewRecords
from blattwerk.grader.status import SheetRecords
from blattwerk.portal.app import application
from blattwerk.portal.links import LocalUser
from blattwerk.portal.site import Site

SHEET = f"""due = 2999-01-15T23:59:00
late = {{ per_day = 0.25 }}
{LECTURE}
[[exercise]]
use = "own"
"""
EXERCISE = """
from blattwerk import Exercise

exercise = Exercise()

@exercise.draw
def draw(rng):
    return {"n": rng.integer(10, 9999)}

@exercise.number(points=2)
def double(n):
    return 2 * n

@exercise.text(points=3)
def why(n):
    pass
"""
WORDING = """# Doubling
Let $n = <<n>>$.
## double
Compute twice $n$.
### solution
Adding gives $<<double>>$.
## why
Say why.
### solution
Two equal terms.
"""
MARKUP = "<script>document.title='run'</script><img src=x onerror=alert(1)> << 7*7 >>"
ANSWERS = {
    "s1": {"q1_variance": '"8/3 oder 3"', "q2_double": '"keine Ahnung"', "q2_why": f'"""{MARKUP}"""'},
    "s2": {"q1_variance": '"8/3 oder 3"', "q2_double": '"Keine Ahnung!"', "q2_why": '"Darum."'},
    "s3": {"q1_variance": '"8/3 oder 3"', "q2_double": '"40 + (50"', "q1_mean_prediction": "5"},
    "s4": {"q1_variance": "8/3", "q2_double": '"40 + (50"', "q2_why": '"Darum."'},
}


@pytest.fixture(scope="session")
def graded_once(tmp_path_factory):
    """s1 to s4 have answers that need a person, s5 has two notebooks, and s6 a damaged one."""
    school = School(tmp_path_factory.mktemp("review"), SHEET, students=7, language="en")
    school.write("exercises/own/exercise.py", EXERCISE)
    school.write("exercises/own/en.md", WORDING)
    school.generate()
    for student, answers in ANSWERS.items():
        school.hand_in(school.notebook(student, **{"q1_mean_prediction": "4", **answers}), f"{student}.ipynb")
    school.hand_in(school.notebook("s5", q1_variance="8/3"), "first.ipynb")
    school.hand_in(school.notebook("s5", q1_variance="77"), "second.ipynb")
    school.hand_in(json.dumps(school.notebook("s6")).encode()[:3000], "broken.ipynb")
    school.grade(solutions=True, early=True)
    return school.root


class Reviewed(School):
    def __init__(self, root):
        self.root = root

    def rows(self):
        """overrides/b.csv, read without Blattwerk."""
        path = self.root / "overrides" / "b.csv"
        text = path.read_text(encoding="utf-8-sig") if path.exists() else ""
        return {(row["student"], row["variable"]): row for row in csv.DictReader(text.splitlines(True))}

    def points(self):
        return {key: row["points"] for key, row in self.rows().items()}

    def results(self):
        return json.loads((self.root / "results" / "b" / "results.json").read_bytes())

    def caught_up(self):
        catch_up(self.root, "b", False)
        return self.results()["students"]


@pytest.fixture
def school(graded_once, tmp_path):
    return Reviewed(shutil.copytree(graded_once, tmp_path / "course"))


class Assistant:
    """Someone who has signed in. Nothing is graded again unless a test says so.

    An address that does not start with /staff is below that of the sheet.
    """

    def __init__(self, school, app, link):
        self.school, self.app, self.client = school, app, app.test_client()
        self.client.get(link)

    @property
    def records(self):
        return ReviewRecords(SheetRecords(*self.school.open()))

    def whole(self, address):
        return address if address.startswith("/staff") else f"/staff/sheets/b{address}"

    def open(self, address, **options):
        return self.client.get(self.whole(address), buffered=True, **options)

    def get(self, address):
        response = self.open(address, follow_redirects=True)
        assert response.status_code == 200, response.text
        return response.text

    def words(self, address):
        return words(self.open(address, follow_redirects=True))

    def form(self, address, action=None):
        """Opens a page, and returns a function that sends its form."""
        page = self.get(address)
        hidden = {}
        for name, value in re.findall(
            r'type="hidden" name="(csrf|student|seen|offered|version)" value="(.*?)"', page
        ):
            hidden.setdefault(name, []).append(value)
        decision = re.search(r'action="([^"]*)"[^>]* id="decision"', page)
        target = self.whole(action or (unescape(decision[1]) if decision else address))
        return lambda **fields: self.client.post(target, data=hidden | fields, buffered=True)

    def file(self, name):
        return re.search(rf'href="(\S+/files/\w+)"><bdi>inbox/{name}', self.get("/files?show=all"))[1]


@pytest.fixture
def visitor(school, in_process):
    """As under `review`."""
    user = LocalUser("Invented TA")
    return Assistant(school, application(Site(school.root, user)), f"/enter/{user.ticket}")


@pytest.fixture
def assistant(school, app):
    """As under `serve`: gives the browser of a name from `staff`."""
    return lambda name: Assistant(school, app, links(school)[name])


@pytest.fixture
def serve(school):
    """Starts the real command, and returns its process and the address that it printed."""
    processes = []

    def start(*options):
        command = [sys.executable, "-m", "blattwerk", "review", "b", "--no-browser", *options]
        process = subprocess.Popen(command, cwd=school.root, stdout=subprocess.PIPE, encoding="utf-8")
        processes.append(process)
        return process, re.search(r"http://\S+", process.stdout.readline())[0]

    yield start
    for process in processes:
        process.kill()
        process.communicate()
