"""One answer of an uploaded notebook is changed, and no other."""

import json

import nbformat
import pytest
from school import LECTURE, School, cell_of, insert, new_cell, strip

from blattwerk.grader.notebooks.asked_parts import forms
from blattwerk.grader.notebooks.corrections import corrected
from blattwerk.grader.notebooks.notebook_file import read_notebook


@pytest.fixture(scope="module")
def school(tmp_path_factory):
    school = School(tmp_path_factory.mktemp("course"), LECTURE, 1, "en")
    school.generate()
    return school


def correct(notebook, encoding="utf-8", **sources):
    data = json.dumps(notebook, ensure_ascii=False).encode(encoding)
    return json.loads(corrected(data, "b", forms(read_notebook(data, "")), sources))


def answers(school, notebook):
    parts = school.result(notebook).parts
    return {name: (part.answer, part.verdict) for name, part in parts.items() if part.verdict != "blank"}


@pytest.mark.slow
def test_saved_values_stay_even_if_they_build_on_the_changed_answer_and_on_own_files(
    school, jupyter, no_isolation
):
    jupyter.run(new_cell("open('mine.py', 'w').write('def twice(x): return 2 * x')"))
    notebook = school.notebook(q1_mean_prediction="0.5", q1_bias2="mine.twice(q1_mean_prediction)")
    jupyter.run_all(insert(notebook, "q1_mean_prediction", new_cell("import mine")))
    changed = correct(notebook, q1_mean_prediction='q1_mean_prediction = "4"')
    assert [verdict for _, verdict in answers(school, changed).values()] == ["correct", "correct"]


@pytest.mark.parametrize("damage", [dict, strip])
@pytest.mark.parametrize(
    "cells",
    [
        ["q1_variance = 1"],
        ["q1_variance = ..."],
        ["q1_variance = 1", "q1_variance = 2"],
        ["q1_variance = 1", "q1_variance = round(q1_variance, 2)"],
        ["q1_variance = ...", "7"],
        ["q1_varianse = 1"],
    ],
)
def test_however_the_answer_was_given_only_the_new_one_counts(school, damage, cells):
    notebook = school.notebook(cells={"q1_variance": cells[0]}, q1_bias2="1")
    notebook = damage(insert(notebook, "q1_variance", *map(new_cell, cells[1:]), after=True))
    other = {"q1_bias2": ("1", "correct")}
    once = correct(notebook, q1_variance='q1_variance = "5"')
    twice = correct(once, q1_variance='q1_variance = "8/3"')
    assert answers(school, twice) == other | {"q1_variance": ("8/3", "correct")}
    assert answers(school, correct(once, q1_variance="")) == other


@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1252"])
def test_the_result_is_a_valid_notebook_in_which_a_later_edit_is_not_passed_over(school, encoding):
    notebook = school.notebook(cells={"q1_variance": "q1_variance = 1  # ü"})
    notebook["cells"] = [cell for cell in notebook["cells"] if cell["cell_type"] == "code"][1:]
    changed = correct(notebook, encoding, q1_variance='q1_variance = "5"')
    nbformat.validate(changed)
    cell_of(changed, "q1_variance")["source"] = "q1_variance = 8/3"
    assert answers(school, changed)["q1_variance"][1] == "review"
