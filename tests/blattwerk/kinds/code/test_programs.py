"""Functions and classes, from an author's file to a student's mark."""

import pickle

import pytest
import quiz
from school import School, tree

from blattwerk import BlattwerkError
from blattwerk.authoring.verify import verify
from blattwerk.generator.course.templates import Templates
from blattwerk.generator.render.formats import Renderer
from blattwerk.grader.sandbox.runner import Runner

PYTHON = """\
import numpy as np
import geometry
from scipy.linalg import eigh as secret_solver

from blattwerk import Exercise

exercise = Exercise(hidden="answer")
SECRET_AXIS = 0


@exercise.draw
def draw(rng):
    return {"n": rng.integer(3, 40), "answer": 7}


def clouds(rng):
    return [(rng.numpy.normal(size=(rows, 2)),) for rows in (3, 5)]


@exercise.code(inputs=clouds, starter="def centre(X):\\n    middle = ...\\n    return X - middle")
def centre(X):
    return X - geometry.secret_mean(X, SECRET_AXIS)


centre.mistakes(credit="1/2", by_row=lambda X: X - X.mean(axis=1, keepdims=True))


@exercise.code(
    inputs=clouds, forbid=["sklearn"],
    compare=lambda got, want: np.allclose(got, want) or np.allclose(got, -want)
)
def axis(X):
    return secret_solver(centre(X).T @ centre(X))[1][:, -1]


@exercise.code()
class Tally:
    def __init__(self):
        self.secret_items = []

    def add(self, item):
        self.secret_items.append(item)

    def distinct(self):
        return set(self.secret_items)


@Tally.trial(points=1)
def starts_empty():
    return Tally().distinct()


@Tally.trial(points=3)
def repeats(cls, n):
    tally = cls()
    for item in (n, 1, n):
        tally.add(item)
    return tally.distinct()
"""
TEXT = """\
# Programs
## centre
Centre.
### solution
So.
### by_row
Mind the axis.
## axis
Find it.
### solution
So.
## Tally
Count.
### solution
So.
"""
CENTRE = "def centre(X):\n    return X - X.mean(axis=0)\nq1_centre = centre"
AXIS = "def axis(X):\n    return {}np.linalg.svd(centre(X))[2][0]\nq1_axis = axis"
TALLY = (
    "class Tally(list):\n    def add(self, item):\n        self.append(item)\n"
    "    def distinct(self):\n        return {}\nq1_Tally = Tally"
)


def make(root, python=PYTHON):
    school = School(root, '[[exercise]]\nuse = "quiz"\ngiven = { n = 9 }', students=1, language="en")
    quiz.install(root, python, TEXT)
    school.write("lib/geometry.py", "def secret_mean(X, axis):\n    return X.sum(axis) / X.shape[axis]\n")
    school.generate(("ipynb", "md"))
    return school


@pytest.fixture(scope="module")
def school(tmp_path_factory):
    return make(tmp_path_factory.mktemp("programs"))


def marks(school, **cells):
    return school.result(school.notebook("s1", cells)).parts


@pytest.mark.slow
def test_it_passes_verify(school):
    assert verify(school.open()[0].library.load("quiz"), {}, 2, Renderer(Templates())).seeds == 2


@pytest.mark.slow
@pytest.mark.usefixtures("isolation")
def test_the_shown_source_earns_full_marks_and_the_starters_are_blank(school):
    solved = school.result((school.root / "solutions" / "b" / "s1" / "b.ipynb").read_bytes())
    assert (solved.points, solved.max_points) == (6, 6)
    assert {part.verdict for part in marks(school).values()} == {"blank"}


@pytest.mark.slow
@pytest.mark.usefixtures("isolation")
def test_no_reference_reaches_the_notebook_or_the_students_process(school, monkeypatch):
    sent, run = [], Runner.run
    monkeypatch.setattr(
        Runner, "run", lambda self, steps, limits: sent.append(steps) or run(self, steps, limits)
    )
    found = marks(school, q1_centre=CENTRE, q1_axis=AXIS.format("-"), q1_Tally=TALLY.format("set(self)"))
    assert [part.verdict for part in found.values()] == ["correct"] * 3
    assert b"repeats" in pickle.dumps(sent)
    assert b"secret_" not in (pickle.dumps(sent) + b"".join(tree(school.root / "release").values())).lower()


@pytest.mark.slow
@pytest.mark.usefixtures("isolation")
def test_a_mistake_costs_once_and_each_trial_earns_its_points(school):
    by_row = CENTRE.replace("axis=0", "axis=1, keepdims=True")
    found = marks(school, q1_centre=by_row, q1_axis=AXIS.format(""), q1_Tally=TALLY.format("list(self)"))
    assert [(part.verdict, part.points) for part in found.values()] == [
        ("mistake", 0.5),
        ("follow_through", 1),
        ("partial", 1),
    ]
    assert "repeats(n=9)" in found["q1_Tally"].reason
    assert found["q1_Tally"].reason.endswith("Your result: [9, 1, 9]\nExpected: {1, 9}")


@pytest.mark.slow
@pytest.mark.usefixtures("isolation")
def test_feedback_names_a_shape_a_forbidden_library_and_an_error(school):
    pca = (
        "from sklearn.decomposition import PCA\naxis = lambda X: PCA().fit(X).components_[0]\nq1_axis = axis"
    )
    flat = CENTRE.replace("X - X.mean(axis=0)", "(X - X.mean(axis=0)).T")
    found = marks(school, q1_centre=flat, q1_axis=pca, q1_Tally=TALLY.format("{self[0], *self}"))
    assert "shape (2, 3), not (3, 2)" in found["q1_centre"].reason
    assert (found["q1_axis"].verdict, found["q1_axis"].points) == ("wrong", 0)
    assert "uses sklearn" in found["q1_axis"].reason
    assert found["q1_Tally"].points == 3
    assert "IndexError" in found["q1_Tally"].reason


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("repeats(cls, n)", "repeats(cls, answer)", "'answer' would give answers away"),
        ("repeats(cls, n)", "repeats(cls, rng)", "'rng' is no visible given"),
        ("return Tally().distinct()", "return 1", "never uses 'Tally'"),
        ("@exercise.code()", "@exercise.code(inputs=clouds)", "a class is tried by @Tally.trial"),
        ('starter="def centre', 'starter="def other', "the starter must define 'centre'"),
    ],
)
def test_an_authors_slip_is_named_with_its_line(tmp_path, old, new, message):
    with pytest.raises(BlattwerkError, match=rf"exercise.py, line \d+: .*{message}"):
        make(tmp_path, PYTHON.replace(old, new))
