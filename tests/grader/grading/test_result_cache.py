"""`grade` keeps the results that still hold, and always ends with those of marking everyone."""

import json
import random
import shutil
from datetime import UTC, datetime

import pytest
from school import School, tree

from blattwerk.grader.grading.current import current
from blattwerk.grader.grading.live import catch_up
from blattwerk.grader.grading.marker import Marker
from blattwerk.grader.sandbox import Failure, StepValue, Take, Unavailable
from blattwerk.grader.sandbox.runner import Runner

EXERCISE = """
from blattwerk import Exercise
from factors import FACTOR

exercise = Exercise()


@exercise.draw
def draw(rng):
    return {"n": rng.integer(3, 40)}


@exercise.number(points=1)
def scaled(n):
    return FACTOR * n


@exercise.number(points=2)
def shifted(scaled):
    return scaled + %d
"""
TEXT = "# Zahlen\n\n%s $n = <<n>>$.\n" + "".join(
    f"\n## {name}\n\nWie viel?\n\n### solution\n\nEs sind <<{name}>>.\n" for name in ("scaled", "shifted")
)
SHEET = 'due = 2030-01-15T23:59:00\n%s\n[[exercise]]\nuse = "own"\n'


@pytest.fixture
def school(tmp_path):
    school = School(tmp_path / "course", SHEET % "", students=4)
    school.write("lib/factors.py", "FACTOR = 2\n")
    school.write("exercises/own/exercise.py", EXERCISE % 1)
    school.write("exercises/own/de.md", TEXT % "Es ist")
    school.generate()
    for student in ("s1", "s2"):
        school.hand_in(school.notebook(student, school.truths(student)), f"{student}.ipynb")
    school.grade()
    return school


@pytest.fixture
def marked(monkeypatch):
    """The students who are marked from now on."""
    ids, mark = [], Marker.__call__
    monkeypatch.setattr(Marker, "__call__", lambda self, case: ids.append(case.first) or mark(self, case))
    return ids


class Week:
    """What can happen to a course between two runs. Each `change_` method does one such thing."""

    def __init__(self, school, rng, monkeypatch):
        self.school, self.rng, self.monkeypatch = school, rng, monkeypatch
        self.ids, self.options, self.rows = ["s1", "s2", "s3", "s4"], {}, {}

    def change_file(self):
        student = self.rng.choice(sorted(self.school.key()))
        cells = {
            name: self.rng.choice(
                [truth, truth, f"{name} = {self.rng.randint(5, 80)}", f'{name} = "4 oder 5"']
            )
            for name, truth in self.school.truths(student).items()
        }
        self.school.hand_in(self.school.notebook(student, cells), f"{student}.ipynb")

    def change_override(self):
        row = self.rng.choice(["s1", "s2", "s3"]), self.rng.choice(["q1_scaled", "q1_shifted"])
        self.rows[row] = self.rng.choice([None, "0,Nein,", "1,Ja,", "0.5,,7"])
        rows = "".join(f"{id},{name},{rest}\n" for (id, name), rest in self.rows.items() if rest)
        self.school.write("overrides/b.csv", f"student,variable,points,comment,meant\n{rows}")

    def change_roster(self):
        self.ids = ["s1", "s2", "s3", *self.rng.sample(["s4", "s5", "s6"], 2)]
        self.rng.shuffle(self.ids)
        rows = (f"{id},Invented {id}{self.rng.choice(['', '', 'a'])}\n" for id in self.ids)
        self.school.write("roster.csv", "id,name\n" + "".join(rows))

    def change_issue(self):
        self.school.generate(reissue=self.rng.random() < 0.5)

    def change_sheet(self):
        settings = [
            "late = { per_day = 0.2 }",
            "credit = { follow_through = 0.5 }",
            'extensions = { s2 = "2030-03-01 12:00" }',
        ]
        text = SHEET % "\n".join(self.rng.sample(settings, self.rng.randint(0, 3)))
        self.school.set(text + self.rng.choice(["", "points = 6\n"]))

    def change_code(self):
        self.school.write("exercises/own/exercise.py", EXERCISE % self.rng.randint(1, 3))

    def change_text(self):
        self.school.write("exercises/own/de.md", TEXT % self.rng.choice(["Sei", "Gegeben ist"]))

    def change_lib(self):
        self.school.write("lib/factors.py", f"FACTOR = {self.rng.randint(2, 4)}\n")

    def change_template(self):
        self.school.write("templates/page.css", f"body {{ margin: {self.rng.randint(1, 9)}em }}")

    def change_title(self):
        title = f'title = "Kurs {self.rng.randint(1, 9)}"'
        self.school.write("course.toml", f'{title}\nlanguage = "de"\nsecret = "for tests"\n')

    def change_date(self):
        now = datetime(2030, self.rng.choice([1, 2, 4]), 10, tzinfo=UTC)
        self.monkeypatch.setattr("blattwerk.files.dates.now", lambda: now)

    def change_page(self):
        page = self.rng.choice(sorted((self.school.root / "results/b/feedback").iterdir()))
        page.unlink() if self.rng.random() < 0.5 else page.write_text("damaged")

    def change_results(self):
        results = json.loads((self.school.root / "results/b/results.json").read_bytes())
        results["students"]["s1"]["points"] = 99
        self.school.write("results/b/results.json", json.dumps(results))

    def change_solutions(self):
        self.options = {"solutions": self.rng.random() < 0.7, "early": self.rng.random() < 0.3}

    def change_cache(self):
        shutil.rmtree(self.school.root / ".cache", ignore_errors=True)


CHANGES = [name for name in vars(Week) if name.startswith("change_")]


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(4))
def test_after_any_changes_the_results_are_those_of_marking_everyone(school, monkeypatch, tmp_path, seed):
    rng = random.Random(seed)
    week, done = Week(school, rng, monkeypatch), []
    for change in rng.sample(steps := [*CHANGES, *["change_file", "change_override"] * 3], len(steps)):
        getattr(week, change)()
        done.append(change)
        school.grade(**week.options)
        skipped = shutil.ignore_patterns("results", ".cache", "inbox", "release", "solutions")
        fresh = School.__new__(School)
        fresh.root = shutil.copytree(school.root, tmp_path / str(len(done)), ignore=skipped)
        fresh.grade(**week.options)
        assert tree(school.root / "results") == tree(fresh.root / "results"), done


def test_only_the_student_with_a_new_file_is_marked(school, marked):
    school.hand_in(school.notebook("s3", school.truths("s3")), "s3.ipynb")
    assert [change.student for change in school.grade().changes] == marked == ["s3"]


def test_an_export_after_an_override_marks_its_student_once(school, marked):
    school.write("overrides/b.csv", "student,variable,points\ns2,q1_scaled,0\n")
    assert current(*school.open())[0].results.students["s2"].points == 2
    school.grade()
    assert marked == ["s2"]


def test_an_extension_that_changes_no_lateness_marks_nobody_again(school, marked):
    school.set(SHEET % 'extensions = { s2 = "2030-03-01 12:00" }')
    school.grade()
    assert marked == []


def test_a_copied_course_keeps_its_results(school, marked, tmp_path):
    school.root = shutil.copytree(school.root, tmp_path / "copy", copy_function=shutil.copy)
    school.grade()
    assert marked == []
    school.grade(everyone=True)
    assert marked == ["s1", "s2", "s3", "s4"]


def test_solutions_that_an_interrupted_run_left_in_the_pages_are_taken_out(school, monkeypatch):
    plain = school.feedback()
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr("blattwerk.grader.reports.publish.report_page", lambda *_: 1 / 0)
        school.grade(solutions=True, early=True)
    assert school.feedback() != plain
    school.grade()
    assert school.feedback() == plain


@pytest.mark.slow
@pytest.mark.parametrize(
    "trouble",
    [Unavailable("No isolation."), Failure("timeout"), Failure("error", detail="ModuleNotFoundError: x")],
)
def test_a_mark_that_depends_on_the_machine_is_tried_again_but_not_by_the_review_page(
    school, monkeypatch, marked, trouble
):
    def run(self, steps, limits):
        if isinstance(outcome, Unavailable):
            raise outcome
        return {step.key: outcome for step in steps if isinstance(step, Take)}

    monkeypatch.setattr(Runner, "run", run)
    school.hand_in(school.notebook("s3", q1_scaled="len(range(n)) * 2"), "s3.ipynb")
    outcome = trouble
    assert school.grade().results.students["s3"].status == "review"
    outcome = StepValue(int(school.parts("s3")["q1_scaled"]["truth"]))
    assert catch_up(school.root, "b").changes == []
    assert school.grade().results.students["s3"].points == 1
    school.grade()
    assert marked == ["s3", "s3"]
