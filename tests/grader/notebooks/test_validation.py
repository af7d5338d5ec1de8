"""`validate` reads an answer as `grade` and practice do, from the data that the notebook carries."""

import json
from pathlib import Path

import pytest
import quiz
from hypothesis import given, settings
from hypothesis import strategies as st
from school import School, strip

from blattwerk.demo.simulation import fill_in
from blattwerk.generator.course.settings import Credit
from blattwerk.generator.course.templates import Templates
from blattwerk.generator.render.build_document import Heading, compose
from blattwerk.generator.render.notebook import NotebookWriter
from blattwerk.grader.marking.mark_exercise import mark_item
from blattwerk.grader.notebooks.asked_parts import language_of
from blattwerk.grader.notebooks.notebook_file import read_notebook
from blattwerk.grader.notebooks.notebook_source import read_answers
from blattwerk.grader.notebooks.validation import validate
from blattwerk.grader.sandbox import Unavailable
from blattwerk.practice import Practice

NEGATIVE = """\
import sympy

from blattwerk import Exercise, Symbol

exercise = Exercise()
x = Symbol("x", negative=True)


@exercise.draw
def draw(rng):
    return {"c": rng.integer(2, 99)}


@exercise.formula(symbols=[x])
def f(c):
    return c * sympy.log(-x)
"""
TEMPLATES = Templates()


def read(notebook):
    return read_notebook(json.dumps(notebook).encode(), "work.ipynb")


def lines(notebook):
    return {line.variable: line for line in validate(read(notebook), TEMPLATES, "en")}


@pytest.fixture(scope="module")
def school(tmp_path_factory):
    sheet = '[[exercise]]\nuse = "negative"\n[[exercise]]\nuse = "quiz"\n'
    school = School(tmp_path_factory.mktemp("course"), sheet, students=1, language="en")
    quiz.install(school.root, NEGATIVE, "# Log\n<<c>>\n## f\nGive f.\n### solution\nSo.\n", "negative")
    quiz.install(school.root, text=quiz.TEXT.replace("![A rising line](line)", ""))
    question = "<<question.text>>\n<% for l, w in question.options %>\n(<<l>>) <<w>>\n<% endfor %>\n"
    school.write("templates/notebook/question.md.j2", question)
    school.write("templates/texts/notebook.toml", '[en]\nsetup = "Start here."\n')
    school.generate()
    return school


def without_own_metadata(notebook):
    return notebook | {"metadata": {}}


def with_answer_cells_only(notebook):
    kept = [cell for cell in notebook["cells"] if cell["metadata"].get("nbgrader", {}).get("solution")]
    return notebook | {"cells": kept}


@pytest.mark.parametrize("damage", [dict, without_own_metadata, with_answer_cells_only])
def test_domains_options_and_language_survive_restyled_templates_and_editors(school, damage):
    notebook = damage(
        school.notebook(q1_f='"13*log(-x)"', q2_primes='"B, D"', q2_kind='"Odd"', q2_side='"C"')
    )
    shown = lines(notebook)
    assert [shown[name].is_fine for name in ("q1_f", "q2_primes", "q2_kind")] == [True, True, True]
    assert not shown["q2_side"].is_fine
    assert language_of(read(notebook)) == "en"


def test_without_any_metadata_no_readable_answer_is_rejected(school):
    shown = lines(strip(school.notebook(q1_f='"13*log(-x)"', q2_primes='"B, D"')))
    assert shown["q1_f"].is_fine and shown["q2_primes"].reading == "B, D"


@pytest.mark.parametrize("damage", [dict, strip])
def test_neither_a_misspelt_variable_nor_an_untouched_stub_counts(school, damage):
    shown = lines(damage(school.notebook(cells={"q2_double": "q2_dubble = 4", "q2_side": 'q2_sied = "A"'})))
    assert set(shown) == set(school.parts("s1"))
    assert not any(line.is_fine for line in shown.values())
    assert "Call it q2_side" in shown["q2_side"].reading


def test_a_notebook_of_format_1_is_still_read():
    path = Path(__file__).parents[2] / "compatibility/0.1.0/notebooks/late-arrival.ipynb"
    notebook = json.loads(path.read_bytes())
    graded = [cell["metadata"].get("nbgrader", {}) for cell in notebook["cells"]]
    shown = lines(notebook)
    assert set(shown) == {each["grade_id"] for each in graded if each.get("solution")}
    assert any(line.is_fine for line in shown.values())


JSON = st.recursive(
    st.none() | st.integers() | st.sampled_from(["number", "choice", "formula", "base", "x", "real", "zero"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["symbol", "is"]), inner),
    max_leaves=6,
)


@given(st.dictionaries(st.sampled_from(["kind", "symbols", "options", "variable"]), JSON))
def test_damaged_options_cost_only_their_own_part(damage):
    parts = [{"variable": "q1_a", "kind": "formula"} | damage, {"variable": "q1_b", "kind": "number"}]
    cell = {"cell_type": "code", "source": "q1_a = 'x'\nq1_b = 2"}
    notebook = {"cells": [cell], "metadata": {"blattwerk": {"sheet": "b", "parts": parts}}}
    assert lines(notebook)["q1_b"].reading == "2"


def refuse(steps):
    raise Unavailable("")


@pytest.fixture(
    scope="module", params=["knn_formula", "three_datasets", "knn_bias_variance", "misconceptions"]
)
def handed_out(request):
    practice = Practice(request.param, language="en", seed=1)
    document = compose(Heading("en", "", sheet="b", student="s1"), [practice.item])
    return practice, NotebookWriter(Templates(), document).write([practice.item])


WORDS = [
    "2",
    "0,5",
    "8/3",
    "sigma",
    "k",
    "noise",
    "f0",
    "A",
    "C",
    "x",
    "np.pi",
    r"\frac{1}{2}",
    "oder",
    "...",
]
VALUES = st.builds(
    lambda words, joint, quote: quote + joint.join(words) + quote,
    st.lists(st.sampled_from(WORDS), min_size=1, max_size=3),
    st.sampled_from(["/", "**", "^", ", ", " ", " = ", " + "]),
    st.sampled_from(["", '"']),
)


@pytest.mark.slow
@settings(max_examples=60)
@given(VALUES, st.integers(0, 9))
def test_validate_practice_and_grade_read_an_answer_alike(handed_out, value, index):
    practice, blank = handed_out
    item = practice.item
    variable = item.variables[item.parts[index % len(item.parts)].name]
    source = f"{variable} = {value}"
    notebook = read_notebook(fill_in(blank, {variable: source}), "work.ipynb")
    answers = read_answers(notebook, "b", [item], refuse)
    assert read_answers(practice.notebook(source), "practice", [item], refuse) == answers

    mark = mark_item(item, answers, Credit(), "en")[variable]
    (line,) = (line for line in validate(notebook, TEMPLATES, "en") if line.variable == variable)
    if mark.reading and not line.is_fine:  # Only the truth shows that no member of a broken chain is right.
        assert " = " in value and mark.share < 1
    elif mark.reading:
        assert line.reading.startswith(mark.reading.text("en"))
    elif not line.is_fine:
        assert mark.verdict == "blank" or line.reading.startswith(TEMPLATES.explain(mark.note, "en"))
    else:  # It needs a run, or only the truth shows that it is ambiguous.
        assert mark.note.is_refusal or mark.note.topic == "unreadable"
