"""A sheet of nbgrader's source notebooks on the site."""

import io
import json
import zipfile

import pytest
from source_notebooks import DOUBLE, DOUBLING, WRITING, NotebookSchool, check, notebook
from visitors import DUE, words

from blattwerk.files import dates
from blattwerk.portal.records import Records
from blattwerk.portal.staff.selection import EVERYONE
from blattwerk.portal.staff.staff_sheet import StaffSheet


@pytest.fixture
def school(tmp_path, request):
    school = NotebookSchool(tmp_path / "course", DUE + getattr(request, "param", ""), p=DOUBLING, q=WRITING)
    school.generate()
    return school


def upload(visitor, *notebooks):
    visitor.open()
    files = [(io.BytesIO(json.dumps(each).encode()), "work.ipynb") for each in notebooks]
    return visitor.post("/sheets/b/upload", notebook=files)


def test_the_page_hands_out_the_notebooks_and_nothing_secret(visit):
    page = visit("s1").open()
    assert "p.ipynb : Not handed in." in words(page)
    assert 'id="answers"' not in page.text
    with zipfile.ZipFile(io.BytesIO(visit("s1").get("/sheets/b/files/b.zip").data)) as archive:
        assert set(archive.namelist()) == {"b/p.ipynb", "b/q.ipynb", "b/data/factor.txt"}
        assert archive.read("b/p.ipynb") == visit("s1").get("/sheets/b/files/p.ipynb").data
        sent = page.data + b"".join(map(archive.read, archive.namelist()))
    assert b"SECRET" not in sent
    assert b"MODEL" not in sent


@pytest.mark.usefixtures("isolation")
def test_notebooks_are_handed_in_together_or_singly_and_each_counts(school, visit):
    first = school.work("s1", "p", double="def double(x): return 2")
    receipt = words(upload(visit("s1"), first, school.work("s1", "q")))
    assert "This hand-in counts." in receipt
    assert "q.ipynb : Not handed in." in receipt
    assert "def double(x): return 2" in receipt
    both = school.work("s1", "p", double=DOUBLE), school.work("s1", "q", half="half = 21")
    upload(visit("s1"), *both)
    upload(visit("s1"), both[0])
    page = words(visit("s1").open())
    assert "Notebooks handed in: 2 of 2." in page
    assert page.count("uploaded notebook") == 3
    assert school.grade().results.students["s1"].points == 4


def test_one_wrong_file_refuses_the_whole_upload(school, visit):
    own = school.work("s1", "p", double=DOUBLE)
    for other in (school.work("s2", "q", half="1"), own, json.loads(notebook(check("t", "1"))), "text"):
        assert upload(visit("s1"), own, other).status_code == 422
    assert "holds no answer" in words(upload(visit("s1"), school.work("s1", "p")))
    assert not (school.root / "submissions").exists()


@pytest.mark.usefixtures("isolation")
@pytest.mark.parametrize("school", ['[[exercise]]\nuse = "three_datasets"'], indirect=True)
def test_a_notebook_does_not_keep_the_pages_draft_from_being_collected(school, visit, clock):
    truth = school.parts("s1")["q1_variance"]
    visit("s1").open()
    visit("s1").save(q1_variance=truth["truth"])
    upload(visit("s1"), school.work("s1", "p", double=DOUBLE))
    clock("2040-01-16T08:00")
    assert "Notebooks handed in: 2 of 3." in words(visit("s1").open())
    assert school.grade().results.students["s1"].points == 3 + truth["points"]


@pytest.mark.parametrize("school", ['[[exercise]]\nuse = "three_datasets"'], indirect=True)
def test_staff_see_a_changed_draft_although_a_notebook_came_after_it(school, visit, clock):
    visit("s1").hand_in(q1_variance="1")
    visit("s1").open(), visit("s1").save(q1_variance="2")
    upload(visit("s1"), school.work("s1", "p", double=DOUBLE))
    clock("2040-01-16T08:00")
    records = Records(school.root)
    staff_sheet = StaffSheet(records.assignment(records.course, "b"))
    assert staff_sheet.summary(dates.now(), EVERYONE).drafts == ["s1"]
