"""Errors in code are named before marking, and nothing is run for that."""

import json

import pytest
import quiz
from school import School, cell_of, insert, new_cell

from blattwerk.generator.course.templates import Templates
from blattwerk.grader.notebooks.code_errors import syntax_error
from blattwerk.grader.notebooks.notebook_file import read_notebook
from blattwerk.grader.notebooks.validation import validate

USES_HELPER = "def spread(values):\n    return helper(values)"


@pytest.fixture(scope="module")
def school(tmp_path_factory):
    school = School(tmp_path_factory.mktemp("course"), '[[exercise]]\nuse = "quiz"\n', 1, "en")
    quiz.install(school.root, text=quiz.TEXT.replace("![A rising line](line)", ""))
    school.generate()
    return school


def said(notebook, variable="q1_spread"):
    lines = validate(read_notebook(json.dumps(notebook).encode(), ""), Templates(), "en")
    return next((line.is_fine, line.reading) for line in lines if line.variable == variable)


def failed(cell, name="ZeroDivisionError"):
    cell["outputs"] = [{"output_type": "error", "ename": name, "evalue": "so", "traceback": []}]
    return cell


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("def spread(values)\n    return 1", "line 1 (expected ':'): def spread(values)"),
        ("def spread(values):\n    x = 1\nreturn x", "line 3 ('return' outside function): return x"),
        ("%time 1\ndef spread(values):\n    return (1", "line 3"),
    ],
)
def test_a_function_that_python_cannot_read_is_named_with_its_line(school, source, cause):
    is_fine, reading = said(school.notebook(cells={"q1_spread": source}))
    assert not is_fine and cause in reading


@pytest.mark.parametrize(
    "source", ["%time x = 1", "!ls\nx = 1", "  x = 1\n  y = 2", "await f()", "1/0", "np?"]
)
def test_what_jupyter_reads_is_no_error(source):
    assert syntax_error(source) is None


def test_a_saved_error_is_named_unless_it_was_one_of_syntax_that_is_mended(school):
    notebook = school.notebook(cells={"q1_spread": USES_HELPER})
    failed(cell_of(notebook, "q1_spread"))
    assert said(notebook) == (
        False,
        "The cell stopped with an error when it was last run: ZeroDivisionError: so",
    )
    failed(cell_of(notebook, "q1_spread"), "SyntaxError")
    assert said(notebook)[0]


@pytest.mark.parametrize(
    ("cells", "is_fine"),
    [
        ([new_cell("def helper(values)\n    return 1")], False),
        ([failed(new_cell("scale = 1/0")), new_cell("def helper(values):\n    return scale")], False),
        ([failed(new_cell("unused = 1/0")), new_cell("helper = np.var")], True),
        ([failed(new_cell("helper = 1/0")), new_cell("helper = np.var")], True),
    ],
)
def test_a_failed_cell_is_named_only_if_the_answer_builds_on_it(school, cells, is_fine):
    notebook = school.notebook(cells={"q1_spread": USES_HELPER}, q1_double="helper([n])")
    insert(notebook, "q1_double", *cells)
    for variable in ("q1_spread", "q1_double"):
        assert said(notebook, variable)[0] == is_fine
        assert is_fine or "builds on the cell" in said(notebook, variable)[1]
