import base64
import html
import re
from fractions import Fraction
from xml.etree import ElementTree

import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st
from school import LECTURE, THIRDS, School

from blattwerk import check
from blattwerk.errors import BlattwerkError
from blattwerk.generator.model.library import Library
from blattwerk.kinds import quiz_blanks

EXERCISE = """
from blattwerk import Exercise
exercise = Exercise()

@exercise.draw
def draw(rng):
    return {"n": rng.integer(1, 5)}

@exercise.number(points="1/2", count=True)
def double(n):
    return 2 * n

double.mistakes(credit="1/2", copied=lambda n: n)

@exercise.choice(options=["a", "b", "c", "d"], several=True, shuffle=False)
def some():
    return ["b"]

@exercise.text()
def why(): ...

@exercise.figure
def line(figure, n):
    figure.subplots().plot([0, n])
"""
TEXT = r"""# Own
It is <<n>>. ![a line](line)
## double
Twice.
### solution
So.
### copied
Not `a~b #1 {c} <d> & e\`
## some
Which?
### solution
So.
### a
A
### b
B
### c
C
### d
D
## why
Why?
### solution
So.
"""


def bank(school):
    quiz = ElementTree.parse(school.root / "exports/b/moodle-questions.xml").getroot()
    return quiz.findall("question[@type='cloze']")


def gaps(question):
    """(weight, kind, [(percent, answer, feedback)]), by the rules that Moodle's importer follows."""
    found = []
    for weight, kind, body in re.findall(
        r"\{(\d+):([A-Z_]+):(.*?)(?<!\\)\}", question.findtext("questiontext/text")
    ):
        answers = [re.fullmatch(r"(?:=|%(-?\d+)%)([^#]+)#?(.*)", each).groups() for each in body.split("~")]
        answers = [(int(p or 100), a, re.sub(r"\\([}#])", r"\1", html.unescape(f))) for p, a, f in answers]
        found.append((int(weight), kind, answers))
    return found


def credit(gap, typed):
    for percent, answer, _ in gap[2]:
        value, tolerance = map(float, answer.split(":"))
        if abs(typed - value) <= tolerance:
            return percent
    return 0


def test_gaps_give_the_credit_that_the_sheet_gives(tmp_path, run):
    school = School(tmp_path, THIRDS)
    run("export", "moodle", "b", "--questions", "3")
    (question,) = bank(school)
    mean, _, variance, *_ = found = gaps(question)
    assert [weight for weight, _, _ in found] == [1, 1, 2, 1, 1]
    assert [credit(mean, typed) for typed in (4.33, 4.3333, 4.34, 4.3)] == [100, 100, 0, 0]
    # The predictions 2, 4 and 7 have the variance 38/9, or 19/3 with n - 1.
    assert [credit(variance, typed) for typed in (4.22, 6.33, 5)] == [100, 50, 0]


@pytest.mark.slow
@settings(max_examples=150)
@given(st.integers(-5000, 5000), st.sampled_from([1, 3, 7, 8, 16, 900, 40000]), st.integers(2, 6))
def test_a_gap_takes_every_decimal_that_is_correct_on_paper(numerator, denominator, places):
    truth = sympy.Rational(numerator, denominator)
    part = Library().load("three_datasets").model.parts["bias2"]
    typed = f"{numerator / denominator:.{places}f}"
    value, tolerance = quiz_blanks(part.kind, truth)[0].window
    assert tolerance < Fraction(51, 10_000)
    if check(typed, truth).verdict == "correct":
        assert abs(Fraction(typed) - value) <= tolerance


def test_an_own_exercise_keeps_its_figure_and_odd_text_and_never_repeats_an_issued_variant(tmp_path, run):
    school = School(tmp_path, '[[exercise]]\nuse = "own"\n', language="en")
    school.write("exercises/own/exercise.py", EXERCISE)
    school.write("exercises/own/en.md", TEXT)
    school.generate()
    said = run("export", "moodle", "b", "--questions", "9")
    assert "own: why (text)" in said
    assert "own (3)" in said
    questions = bank(school)
    issued = [items[0]["given"]["n"] for items in school.key().values()]
    drawn = [re.search(r"It is (\d)", each.findtext("questiontext/text"))[1] for each in questions]
    assert sorted(issued + drawn) == list("12345")
    double, some = gaps(questions[0])
    assert html.unescape(double[2][1][2]) == r"<p>Not <code>a~b #1 {c} <d> & e\</code></p>"
    assert "&lt;d&gt;" in double[2][1][2]
    assert some == (2, "MULTIRESPONSE", [(-34, "A", ""), (100, "B", ""), (-34, "C", ""), (-34, "D", "")])
    file = questions[0].find("questiontext/file")
    assert f"@@PLUGINFILE@@/{file.get('name')}" in questions[0].findtext("questiontext/text")
    assert base64.b64decode(file.text).startswith(b"\x89PNG")


def test_a_quiz_would_give_away_a_pinned_exercise_that_was_issued(tmp_path, run):
    School(tmp_path, LECTURE).generate()
    with pytest.raises(BlattwerkError, match="nothing for a Moodle question bank"):
        run("export", "moodle", "b", "--questions", "1")


KINDS = """
from sympy import I, Matrix, oo
from blattwerk import Exercise, Rational
exercise = Exercise()

@exercise.draw
def draw(rng):
    return {"n": rng.integer(1, 5)}

@exercise.matrix()
def grid(n):
    return Matrix([[n, Rational(50, 3)], [0, -1]])

@exercise.table(rows=["r"], columns=["x", "y"])
def rates():
    return [[1, 2]]

@exercise.vector(up_to="scale")
def direction():
    return [1, 2]

@exercise.number(unit="km/h")
def speed():
    return 36

@exercise.number()
def root():
    return 1 - 2 * I

@exercise.number()
def limit():
    return oo

@exercise.word()
def term():
    return ["Überanpassung", "A* #1 & <b>"]

@exercise.order(options=["p", "q", "r"])
def steps():
    return ["q", "p"]

@exercise.order(options=["p", "q", "r"], after={"r": ["p", "q"]})
def free():
    return ["p", "q", "r"]

@exercise.groups(items=["A", "B", "C"])
def clusters():
    return [{"A", "C"}, {"B"}]
"""
PARTS = ["grid", "rates", "direction", "speed", "root", "limit", "term", "steps", "free", "clusters"]


def test_each_kind_gets_the_gaps_that_can_hold_it_and_german_decimals_have_points(tmp_path, run):
    school = School(tmp_path, '[[exercise]]\nuse = "own"\n')
    school.write("exercises/own/exercise.py", KINDS)
    parts = "".join(f"## {name}\nWas?\n### solution\nSo.\n" for name in PARTS)
    school.write(
        "exercises/own/de.md", f"# Eigen\n$<<n>>$\n{parts}## options\n### p\nP\n### q\nQ\n### r\nR\n"
    )
    said = run("export", "moodle", "b", "--questions", "1")
    assert re.findall(r"own: (\w+)", said) == ["direction", "limit", "free"]
    (question,) = bank(school)
    found = gaps(question)
    assert [kind[0] for _, kind, _ in found] == list("NNNNNNNNNSMMMM")
    assert [weight for weight, _, _ in found] == [1] * 4 + [2, 2, 4, 2, 2, 4] + [2] * 4
    assert [
        credit(gap, typed) for gap, typed in zip(found[1:9], (16.67, 0, -1, 1, 2, 36, 1, -2), strict=True)
    ] == [100] * 8
    right = [[answer for percent, answer, _ in gap[2] if percent == 100] for gap in found[9:]]
    text, solution = (question.findtext(f"{field}/text") for field in ("questiontext", "generalfeedback"))
    assert "ueberanpassung" in right[0]
    assert [re.search(rf"\({letter}\) (.)", text)[1] for (letter,) in right[1:3]] == ["Q", "P"]
    assert right[3:] == [["B"], ["A"]]
    assert "16.67" in solution
    assert ("Dezimalpunkt" in text, "Einheit" in text, "Mengenklammern" in text) == (True, False, False)


def test_worked_solutions_wait_for_the_sheets_deadline(school, run):
    def has_solution(*options):
        run("export", "moodle", "b", "--questions", "1", *options)
        bank = (school.root / "exports/b/moodle-questions.xml").read_text(encoding="utf-8")
        return "Abweichungen" in bank.partition("<generalfeedback")[2]

    school.set('due = 2999-01-15\n[[exercise]]\nuse = "three_datasets"\n')
    assert (has_solution(), has_solution("--early")) == (False, True)
