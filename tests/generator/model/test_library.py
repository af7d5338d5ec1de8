"""An author's errors name the author's file and line."""

import pytest
import quiz

from blattwerk.errors import BlattwerkError
from blattwerk.generator.issue.item import Item
from blattwerk.generator.model.draw import Drawer
from blattwerk.generator.model.library import Library
from blattwerk.generator.model.rng import Rng
from blattwerk.generator.render.build_document import check_markup


def failure(tmp_path, **files):
    quiz.install(tmp_path, **files)
    with pytest.raises(BlattwerkError) as caught:
        drawer = Drawer(Library(tmp_path / "exercises").load("quiz"), {}, {})
        check_markup(Item.alone(drawer.draw(Rng(1)).variant), "en")
    return str(caught.value)


def line_of(text, piece):
    return text[: text.index(piece)].count("\n") + 1


@pytest.mark.parametrize(
    ("old", "new", "offset", "message"),
    [
        ("def double(n):", "def double(nn):", -1, "Did you mean 'n'?"),
        ("def double(n):", "def double(n)", 0, "SyntaxError"),
        ("return 2 * n", "return 2 * m", 0, "NameError"),
        ("return 2 * n", "return 0.5 * n", -2, "holds a float"),
        ("return 2 * n", "return n / 0", -2, "not a real number"),
        ("return 2 * n", "return n ^ Rational(1, 2)", 0, "A power is written **"),
        ("return 2 * n", "return np.sqrt(n)", 0, "use SymPy's functions"),
        ("@exercise.number(points=1)", "@exercise.number", 0, "needs brackets"),
        ("@exercise.number(points=1)", "@exercise.formula(symbols=['n'])", 0, "not the name alone"),
        ("return 2 * n", "return None", -2, "neither a number nor a formula"),
        ("return parity", "return 'evne'", -2, "Did you mean 'even'?"),
        ("def double(n):", "def double(side):", -1, "'side' is neither a given nor defined earlier"),
        ("@exercise.number(points=1)", "@exercise.number(point=1)", 0, "TypeError"),
        ('credit="1/2"', "credit=2", 0, "from 0 to 1"),
        ("import numpy as np", "import nunpy as np", 0, "ModuleNotFoundError"),
    ],
)
def test_an_error_in_the_code_names_its_line(tmp_path, old, new, offset, message):
    found = failure(tmp_path, python=quiz.PYTHON.replace(old, new))
    assert f"exercise.py, line {line_of(quiz.PYTHON, old) + offset}: " in found
    assert message in found


@pytest.mark.parametrize(
    ("old", "new", "offset", "message"),
    [
        ("Double it.", "Double <<nn>>.", 0, "Did you mean 'n'?"),
        ("Double it.", "It is <<double>>.", 0, "would give an answer away"),
        ("Double it.", "It is <<parity>>.", 0, "would give an answer away"),
        ("Divide by the count.", "It is <<double>>.", 0, "would give an answer away"),
        ("Double it.", "Double <<n +>>.", 0, "TemplateSyntaxError"),
        ("Double it.", "Double <<n.nothing>>.", 0, "nothing"),
        ("Double it.", "Double <<1 / 3>>.", 0, "is a float"),
        ("Double it.", "Double $\\frakk{n}$.", 0, "frakk"),
        ("Double it.", "Double {{ n }}.", 0, "write <<n>>"),
        ("## double", "## doubel", 0, "Did you mean 'double'?"),
        ("### sample_variance\nDivide by the count.", "", -4, "'### sample_variance' is missing"),
        ("![A rising line](line)", "![A rising line](lien)", 0, "Did you mean 'line'?"),
    ],
)
def test_an_error_in_the_text_names_its_line(tmp_path, old, new, offset, message):
    found = failure(tmp_path, text=quiz.TEXT.replace(old, new))
    assert f"en.md, line {line_of(quiz.TEXT, old) + offset}: " in found
    assert message in found


def test_a_mistake_that_always_equals_the_truth_ends_the_redrawing(tmp_path):
    python = quiz.PYTHON + "\ndouble.mistakes(same=lambda n: n + n)\n"
    text = quiz.TEXT.replace("Double it.", "Double it.\n### same\nNo.")
    assert "cannot be told from the truth or another mistake (double: same)" in failure(
        tmp_path, python=python, text=text
    )


def test_a_fraction_outside_a_formula_becomes_one(tmp_path):
    quiz.install(
        tmp_path,
        text=quiz.TEXT.replace(
            "Double it.", r"<<share>> of \$5, $1 + <<share>>$, `<<share * 3>>`, <<share|decimal>>"
        ),
    )
    variant = Drawer(Library(tmp_path / "exercises").load("quiz"), {}, {}).draw(Rng(1)).variant
    assert (
        Item.alone(variant).text("en", ("double",)) == r"$\frac{1}{3}$ of \$5, $1 + \frac{1}{3}$, `1`, 0.33"
    )


def test_a_courses_exercise_hides_the_built_in_one_of_that_name(tmp_path):
    quiz.install(tmp_path, name="three_datasets")
    assert "double" in Library(tmp_path / "exercises").load("three_datasets").model.parts
