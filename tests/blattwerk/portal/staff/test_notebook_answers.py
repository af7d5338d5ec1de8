"""Manual cells and tests of nbgrader's source notebooks on the review page."""

import json

import pytest
from source_notebooks import DOUBLING, WRITING, NotebookSchool

pytestmark = pytest.mark.usefixtures("isolation")


@pytest.fixture
def school(tmp_path):
    school = NotebookSchool(tmp_path, p=DOUBLING, q=WRITING)
    school.generate()
    school.hand_in(school.work("s1", "p", double="def double(x): return min(2 * x, 99)"), "p.ipynb")
    school.hand_in(school.work("s1", "q", why="It keeps <b>sums</b>."), "q.ipynb")
    stranger = school.work("s2", "q", half="half = 21")
    school.hand_in(stranger | {"cells": stranger["cells"][1:], "metadata": {}}, "whose.ipynb")
    school.hand_in(school.work("s2", "p", double="double = lambda x: 2 * x"), "other.ipynb")
    school.grade()
    return school


def test_a_manual_answer_is_shown_from_its_own_notebook_and_decided(school, visitor):
    address = "/answers/queue/q2_why?at=s1"
    assert "It keeps &lt;b&gt;sums" in visitor.get(address)
    assert all(text in visitor.words(address) for text in ("Why is doubling linear", "MODEL answer"))
    assert visitor.form(address)(points="1.5").status_code == 303
    result = school.grade().results.students["s1"]
    assert (result.status, result.points) == ("graded", 2.5)


def test_staff_see_why_a_hidden_test_failed(visitor):
    page = visitor.words("/answers/all/q1_large?at=s1")
    assert "AssertionError: SECRET" in page
    assert "min(2 * x, 99)" in page


def test_giving_a_student_one_notebook_leaves_their_other_one(school, visitor):
    page = visitor.file("whose")
    assert visitor.form(page)(action="give", student="s2").status_code == 303
    school.grade()
    assert json.loads((school.root / "results/b/results.json").read_bytes())["students"]["s2"]["points"] == 4
