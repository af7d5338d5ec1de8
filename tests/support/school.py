"""A course in a temporary folder, with invented students, used as its people would use it."""

import json
import re
import subprocess
import sys

from blattwerk.demo.simulation import fill_in
from blattwerk.generator.course.course import Course
from blattwerk.generator.course.events import FeedbackSent, read_events
from blattwerk.generator.issue.answer_key import answer_key
from blattwerk.generator.release.generate import generate
from blattwerk.grader.grading.options import GradeOptions
from blattwerk.grader.grading.pipeline import grade

LECTURE = """
[[exercise]]
use = "three_datasets"
given = { f0 = 5, sigma2 = 1, predictions = [2, 4, 6] }
"""
THIRDS = """
[[exercise]]
use = "three_datasets"
given = { f0 = 5, sigma2 = 2, predictions = [2, 4, 7] }
"""
THREE = "".join(
    f'[[exercise]]\nuse = "{name}"\n' for name in ("three_datasets", "knn_bias_variance", "knn_formula")
)


def blattwerk(*arguments, cwd, **options):
    command = [sys.executable, "-m", "blattwerk", *map(str, arguments)]
    return subprocess.run(command, cwd=cwd, capture_output=True, encoding="utf-8", timeout=300, **options)


def messages(stderr):
    """Its lines without progress, which only a slow machine prints."""
    lines = filter(None, stderr.splitlines())
    return [line for line in lines if not re.fullmatch(r"[A-Z][\w ]+: \d+( of \d+)?", line)]


def tree(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()
    }


class School:
    def __init__(self, root, sheet=THREE, students=2, language="de"):
        self.root = root
        self.write("course.toml", f'title = "Kurs"\nlanguage = "{language}"\nsecret = "for tests"\n')
        self.enrol(f"s{number}" for number in range(1, students + 1))
        self.set(sheet)

    def write(self, name, text):
        (path := self.root / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return path

    def enrol(self, ids):
        self.write("roster.csv", "id,name\n" + "".join(f"{id},Invented {id}\n" for id in ids))

    def set(self, sheet):
        self.write("sheets/b.toml", f'title = "Blatt"\n{sheet}')

    def open(self):
        course = Course(self.root)
        return course, course.sheet("b")

    def generate(self, formats=("ipynb",), **options):
        return generate(*self.open(), formats, **options)

    def key(self):
        return dict(answer_key(*self.open()))

    def parts(self, student):
        return {part["variable"]: part for item in self.key()[student] for part in item["parts"]}

    def truths(self, student):
        return {
            name: part["truth"] if part["kind"] == "code" else f'{name} = "{part["truth"]}"'
            for name, part in self.parts(student).items()
        }

    def notebook(self, student="s1", cells=None, **answers):
        """The handed-out notebook as plain data. `answers` are right-hand sides, `cells` whole sources."""
        sources = {**(cells or {}), **{name: f"{name} = {value}" for name, value in answers.items()}}
        return json.loads(fill_in((self.root / "release" / "b" / student / "b.ipynb").read_bytes(), sources))

    def hand_in(self, notebook, name="work.ipynb"):
        return self.write(f"inbox/{name}", notebook if isinstance(notebook, bytes) else json.dumps(notebook))

    def grade(self, workers=None, **options):
        inbox = self.root / "inbox"
        return grade(
            *self.open(), [inbox] if inbox.exists() else [], GradeOptions(**options), workers=workers
        )

    def result(self, notebook, student="s1"):
        """The result of this notebook alone, leaving the course as it was."""
        path = self.write(
            "trial/work.ipynb", notebook if isinstance(notebook, bytes) else json.dumps(notebook)
        )
        return grade(*self.open(), [path], GradeOptions(dry_run=True)).results.students[student]

    def feedback(self, student="s1"):
        return (self.root / "results" / "b" / "feedback" / f"{student}.html").read_text(encoding="utf-8")


def had_feedback(school):
    events = read_events(school.root, "b").of_kind(FeedbackSent)
    return sorted(student for event in events for student in event.students)


def cell_of(notebook, variable):
    return next(c for c in notebook["cells"] if c["metadata"].get("nbgrader", {}).get("grade_id") == variable)


def new_cell(source, kind="code"):
    return {"cell_type": kind, "metadata": {}, "source": source} | ({"outputs": []} if kind == "code" else {})


def insert(notebook, variable, *cells, after=False):
    at = notebook["cells"].index(cell_of(notebook, variable)) + after
    notebook["cells"][at:at] = cells
    return notebook


def strip(notebook):
    notebook["metadata"] = {}
    for cell in notebook["cells"]:
        cell["metadata"] = {}
        cell.pop("id", None)
    return notebook
