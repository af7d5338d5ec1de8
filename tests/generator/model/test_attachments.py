"""Data sets, fixed pictures and files, and plots."""

import base64
import io
import json

import nbformat
import numpy as np
import pandas as pd
import pytest
import quiz
from nbclient import NotebookClient
from PIL import Image
from pypdf import PdfReader
from school import School, cell_of, insert, new_cell

from blattwerk import BlattwerkError, Data
from blattwerk.generator.release.manifest import FORMATS
from blattwerk.maths.values import from_json, to_json

PYTHON = """\
from blattwerk import Data, Exercise

exercise = Exercise(hidden="test_set")


@exercise.draw
def draw(rng):
    columns = {"Größe": rng.numpy.integers(0, 99, 200), "town": rng.numpy.choice(["Köln", "a,b"], 200)}
    return {"people": Data(columns, file="people.csv"), "test_set": Data([[1, 2]], file="secret.csv")}


@exercise.step
def sizes(people):
    people["Größe"] *= 2
    return people["Größe"]


@exercise.number()
def total(people, sizes):
    return sizes.sum() + people["Größe"].sum()


@exercise.plot(points=2)
def histogram(figure, sizes):
    figure.subplots().hist(sizes)
"""
TEXT = """\
# People
`<<people>>` has <<len(people)>> rows. Read [the notes](notes.txt).

![A net](netz.png)

## total
Add up.
### solution
See [](working.txt).
## histogram
Draw.
### solution
Like this.
"""


def png():
    Image.new("RGB", (40, 20), "red").save(buffer := io.BytesIO(), "png")
    return buffer.getvalue()


def make(root, text=TEXT, sheet='[[exercise]]\nuse = "quiz"\n', formats=("ipynb",)):
    school = School(root, sheet, language="en")
    folder = quiz.install(root, PYTHON, text)
    for name, content in {"netz.png": png(), "notes.txt": b"Notes", "working.txt": b"Working"}.items():
        (folder / name).write_bytes(content)
    school.generate(formats)
    return school


@pytest.fixture(scope="module")
def school(tmp_path_factory):
    return make(tmp_path_factory.mktemp("data"), formats=FORMATS)


def beside(school, name, student="s1", folder="release"):
    return school.root / folder / "b" / student / name


@pytest.mark.slow
def test_each_student_gets_their_own_file_and_nothing_secret(school):
    ours, theirs = (pd.read_csv(beside(school, "people.csv", student)) for student in ("s1", "s2"))
    assert school.parts("s1")["q1_total"]["truth"] == str(3 * ours["Größe"].sum())
    assert not ours.equals(theirs)
    assert beside(school, "notes.txt").read_bytes() == b"Notes"
    assert not any(beside(school, name).exists() for name in ("secret.csv", "working.txt"))
    assert beside(school, "working.txt", folder="solutions").exists()
    assert (school.root / "issued" / "b.json").stat().st_size < 3000


@pytest.mark.slow
def test_the_picture_is_on_the_sheet_and_the_reference_plot_only_in_the_solution(school, pdflatex):
    assert len(PdfReader(beside(school, "b.pdf")).pages[0].images) == 1
    assert len(PdfReader(pdflatex(beside(school, "b.tex"))).pages[0].images) == 1
    assert "q1-histogram.svg" in beside(school, "b.md", folder="solutions").read_text(encoding="utf-8")
    assert not beside(school, "q1-histogram.svg").exists()


@pytest.mark.slow
def test_the_notebook_works_alone_and_keeps_a_file_that_it_replaces(school, tmp_path):
    work = school.notebook(
        "s1", q1_total='3 * people.describe().loc["count", "Größe"] * people["Größe"].mean()'
    )
    notebook = nbformat.reads(json.dumps(work), as_version=4)
    (tmp_path / "notes.txt").write_bytes(b"Mine")
    NotebookClient(notebook, timeout=120, resources={"metadata": {"path": tmp_path}}).execute()
    assert (tmp_path / "notes.txt.old").read_bytes() == b"Mine"
    assert (tmp_path / "people.csv").read_bytes() == beside(school, "people.csv").read_bytes()
    assert school.result(nbformat.writes(notebook).encode()).parts["q1_total"].verdict == "correct"


@pytest.mark.slow
@pytest.mark.usefixtures("isolation")
def test_the_files_are_there_at_grading_even_without_their_cell(school):
    answer = '3 * pd.read_csv("people.csv")["Größe"].sum() + len(open("notes.txt").read()) - 5'
    work = school.notebook("s1", q1_total=answer)
    work["cells"] = [cell for cell in work["cells"] if "write_bytes" not in "".join(cell["source"])]
    assert school.result(work).parts["q1_total"].verdict == "correct"


@pytest.mark.slow
def test_a_plot_goes_to_a_person_wherever_it_is_drawn_and_a_blank_one_does_not(school):
    def verdict(work):
        return school.result(work).parts["q1_histogram"].verdict

    shown = {
        "output_type": "display_data",
        "metadata": {},
        "data": {"image/png": base64.b64encode(png()).decode()},
    }
    drawn = school.notebook("s1", {"q1_histogram": "people.hist()"})
    cell_of(drawn, "q1_histogram")["outputs"] = [shown]
    below = insert(school.notebook("s1"), "q1_histogram", new_cell("people.plot()"), after=True)
    assert [verdict(work) for work in (drawn, below, school.notebook("s1"))] == ["review", "review", "blank"]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("netz.png", "Netz.png", "line 4: there is no file 'Netz.png'"),
        ("netz.png", "../netz.png", "line 4: there is no file"),
        ("notes.txt", "exercise.py", "holds the solutions"),
        ("Draw.", "![It](histogram)", "Only solutions may show it"),
    ],
)
def test_a_slip_in_the_text_is_named(tmp_path, old, new, message):
    with pytest.raises(BlattwerkError, match=message):
        make(tmp_path, TEXT.replace(old, new))


def test_two_files_of_one_name_are_refused_before_anything_is_issued(tmp_path):
    with pytest.raises(BlattwerkError, match=r"each hand out a file people\.csv"):
        make(tmp_path, sheet='[[exercise]]\nuse = "quiz"\n[[exercise]]\nuse = "quiz"\nid = "again"\n')
    assert not (tmp_path / "issued").exists()


def test_a_data_set_survives_being_stored():
    frame = pd.DataFrame({"x": [0.1, np.nan], "name": ['a "b"', "c\nd"], "is": [True, False]})
    assert from_json(json.loads(json.dumps(to_json(Data(frame))))).load().equals(frame)
    rows = np.random.default_rng(0).normal(size=(10_000, 2))
    assert (from_json(to_json(Data(rows))).load() == rows).all()


@pytest.mark.parametrize(
    ("columns", "file", "message"),
    [
        ({"x": range(10_001)}, "a.csv", "10,000 rows"),
        ({"x": [1], "y": [1, 2]}, "a.csv", "one length"),
        ({"x": [1]}, "../a.csv", "plain name"),
        (["x", "y"], "a.csv", "columns by name"),
    ],
)
def test_a_bad_data_set_is_refused(columns, file, message):
    with pytest.raises((TypeError, ValueError), match=message):
        Data(columns, file=file)
