"""Later cells compute with a typed answer of any kind, alike in the student's kernel and in our run."""

import pytest
import quiz
from school import School

pytestmark = pytest.mark.slow
PYTHON = """\
import sympy as sp

from blattwerk import Exercise, Symbol

exercise = Exercise()
x, y = Symbol("x", real=True), Symbol("y", real=True)


@exercise.draw
def draw(rng):
    return {"n": rng.integer(2, 99)}


@exercise.vector()
def point():
    return (sp.Rational(3, 2), 2)


@exercise.matrix()
def square():
    return sp.Matrix([[1, 2], [3, 4]])


@exercise.table(rows=["a", "b"], columns=["u", "v"])
def counts():
    return [[1, 2], [3, 4]]


@exercise.groups(items=["A", "B", "C"])
def clusters():
    return [["A", "C"], ["B"]]


@exercise.set()
def roots():
    return sp.FiniteSet(-1, 8)


@exercise.set()
def span():
    return sp.Interval.open(-sp.oo, 7)


@exercise.relation(symbols=[x, y])
def line():
    return sp.Eq(y, 7 - 2 * x)


@exercise.working(symbols=[x], form="expanded")
def steps():
    return (x + 1) ** 2, x**2 + 2 * x + 1


@exercise.number()
def seven():
    return 7
"""
PARTS = ["point", "square", "counts", "clusters", "roots", "span", "line", "steps", "seven"]
CASES = [
    ("point", "(1.5, 2)", "2 * sum(q1_point)"),
    ("point", "(1,5; 2)", "2 * sum(q1_point)"),
    ("point", '"(3/2|2)"', "len(q1_point + q1_point) + 2 * q1_point[0]"),
    ("point", "[1.5 2]", "2 * sum(q1_point)"),
    ("point", "np.array([n - n + 1.5, 2])", "2 * q1_point.sum()"),
    ("point", "sp.Matrix([sp.S(3) / 2, 2])", "2 * sum(q1_point)"),
    ("square", "[[1, 2],\n  [3, 4]]", "sum(q1_square[1])"),
    ("square", "[1 2; 3 4]", "sum(q1_square[1])"),
    ("square", "1/2 * [[2, 4], [6, 8]]", "q1_square[1, :].sum()"),
    ("counts", "[\n    # u, v\n    [1, 2],  # a\n    [3, 2^2],  # b\n]", "sum(q1_counts[1])"),
    ("counts", "__import__('pandas').DataFrame({'v': [2, 4], 'u': [1, 3]})", "q1_counts.iloc[1].sum()"),
    ("clusters", "[6, 1, 6]", "sum(q1_clusters[:2])"),
    ("clusters", "{A, C}, {B}", "7 + 0 * len(q1_clusters)"),
    ("roots", "{-1; 8}", "sum(q1_roots)"),
    ("roots", "[8, -1]", "sum(q1_roots)"),
    ("roots", "sp.solveset((x + 1) * (x - 8), x)", "sum(q1_roots)"),
    ("span", "]-oo; 7[", "n - n + 7"),
    ("span", "sp.solveset(x < 7, x, sp.Reals)", "q1_span.sup"),
    ("line", "y = 7 - 2x", "sp.solve(q1_line, y)[0].subs(x, 0)"),
    ("line", "sp.Eq(2 * x + y, 7)", "sp.solve(q1_line, y)[0].subs(x, 0)"),
    ("steps", 'r"""\n(x+1)^2\n= (x+1)(x+1)\n= x^2 + 2x + 1\n"""', "n - n + 7"),
]


@pytest.fixture(scope="module")
def school(tmp_path_factory):
    school = School(
        tmp_path_factory.mktemp("course"), '[[exercise]]\nuse = "quiz"', students=1, language="en"
    )
    quiz.install(
        school.root, PYTHON, "# Kinds\n<<n>>\n" + "".join(f"## {p}\nSay.\n### solution\nSo.\n" for p in PARTS)
    )
    school.generate()
    return school


def verdicts(school, notebook):
    return [part.verdict for part in school.result(notebook).parts.values() if part.verdict != "blank"]


@pytest.mark.parametrize(("part", "typed", "later"), CASES)
def test_in_the_students_kernel(school, jupyter, no_isolation, part, typed, later):
    notebook = jupyter.run_all(school.notebook(**{f"q1_{part}": typed, "q1_seven": later}))
    assert verdicts(school, notebook) == ["correct"] * 2
    assert jupyter.text(notebook["cells"][-1]).startswith(f"Still open: {len(PARTS) - 2} of")


@pytest.mark.parametrize(("part", "typed", "later"), CASES)
def test_in_our_run(school, fork_server, part, typed, later):
    assert verdicts(school, school.notebook(**{f"q1_{part}": typed, "q1_seven": later})) == ["correct"] * 2
