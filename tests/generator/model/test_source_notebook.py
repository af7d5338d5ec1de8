"""What `generate` hands out of a source notebook."""

import gzip
import io
import json
import tarfile
import zipfile

import pytest
import typst
from hypothesis import given, settings
from hypothesis import strategies as st
from school import tree
from source_notebooks import (
    DOUBLING,
    WRITING,
    NotebookSchool,
    answer,
    check,
    code,
    essay,
    hidden,
    markdown,
    notebook,
    solution,
    task,
)

from blattwerk.errors import BlattwerkError
from blattwerk.generator.model.source_notebook import NbgraderSettings, SourceFolder
from blattwerk.grader.notebooks.notebook_file import read_notebook


def test_students_get_their_notebooks_and_files_but_nothing_secret(tmp_path):
    shown = essay("pic", "![](attachment:a.png)") | {"attachments": {"a.png": {"image/png": "MODEL"}}}
    ran = code("1") | {"outputs": [{"output_type": "stream", "name": "stdout", "text": "MODEL"}]}
    scheme = task("t", "Do.\n=== BEGIN MARK SCHEME ===\nSECRET\n=== END MARK SCHEME ===")
    school = NotebookSchool(tmp_path, p=DOUBLING, q=WRITING, r=notebook(shown, ran, scheme))
    for name in ("p.ipynb.bak", "q.json", "old/p.ipynb", ".ipynb_checkpoints/p.py", "unused.ipynb"):
        school.write(f"source/b/{name}", WRITING if name == "q.json" else DOUBLING)
    school.generate(("pdf", "md"))
    files = tree(tmp_path / "release" / "b" / "s2")
    assert files.keys() == {"p.ipynb", "q.ipynb", "r.ipynb", "data/factor.txt"}
    assert not any(word in data for data in files.values() for word in (b"MODEL", b"SECRET", b"4711"))
    own = read_notebook(files["q.ipynb"], "q")
    assert (own.sheet, own.student, len(own.stamps)) == ("b", "s2", 1)
    assert b"SECRET" in (tmp_path / "solutions" / "b" / "s2" / "p.ipynb").read_bytes()
    assert school.generate().written == 0
    school.write("source/b/data/factor.txt", "3")
    assert school.generate().written == 2


def test_a_sheet_may_have_exercises_beside_its_notebooks(tmp_path):
    school = NotebookSchool(tmp_path, '[[exercise]]\nuse = "three_datasets"', p=DOUBLING)
    school.generate(("ipynb", "md"))
    assert tree(tmp_path / "release" / "b" / "s1").keys() == {"b.ipynb", "b.md", "p.ipynb", "data/factor.txt"}


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ([answer("a", "### BEGIN SOLUTION\n1")], "cell 1: line 1 has BEGIN SOLUTION without END"),
        (
            [check("a", "### BEGIN HIDEN TESTS\n1\n### END HIDDEN TESTS")],
            "line 3 has END HIDDEN TESTS without",
        ),
        ([check("a", hidden(hidden("1")))], "again before"),
        ([code(solution("1"))], "no answer cell"),
        ([code(hidden("1"))], "no graded cell"),
        ([answer("a", "1"), check("a", "1")], "cell 2: the id 'a' is used twice"),
        ([check("", "1")], "no id"),
        ([check("a", "1", "many")], "no number"),
        ([check("a", "### HASHED AUTOTEST x")], "tests nothing until it is expanded"),
        ([{"cell_type": "code"}], "no Jupyter notebook"),
        ([code("### DRAW GIVENS\nx = object()")], "'x' is a object"),
        ([code("### DRAW GIVENS\nx = y")], "line 2: NameError"),
    ],
)
def test_a_faulty_source_is_refused_before_anything_is_written(tmp_path, cells, message):
    with pytest.raises(BlattwerkError, match=message):
        NotebookSchool(tmp_path, p=notebook(*cells)).generate()
    assert not (tmp_path / "release").exists()


def test_a_notebook_beside_the_courses_own_files_is_refused(tmp_path):
    school = NotebookSchool(tmp_path, p=DOUBLING)
    school.write("p.ipynb", DOUBLING)
    school.set('[[exercise]]\nnotebook = "p.ipynb"')
    with pytest.raises(BlattwerkError, match="folder of their own"):
        school.generate()


def test_any_id_and_an_old_schema_give_parts(tmp_path):
    cells = [
        code("1") | {"metadata": {"nbgrader": {"grade": True, "grade_id": id, "points": "2"}}} for id in "1aA"
    ]
    school = NotebookSchool(tmp_path, p=notebook(*cells, markdown("x") | {"metadata": {"nbgrader": {}}}))
    school.generate()
    assert {name: part["points"] for name, part in school.parts("s1").items()} == dict.fromkeys(
        ["q1_cell_1", "q1_a", "q1_A_"], 2
    )


def test_each_student_gets_their_own_values_in_place_of_the_drawing(tmp_path):
    drawing = (
        "### DRAW GIVENS\nimport random\nimport numpy as np\nrng = np.random.default_rng()\n_secret = 3\n"
        "n = random.randint(1, 10**9)\nxs = rng.normal(size=(2, 2))\n"
        "more = {'a': (np.random.rand(),), 'b': {1}}"
    )
    found = []
    for name in ("one", "two"):
        school = NotebookSchool(tmp_path / name, p=notebook(code(drawing), check("t", "assert n")))
        school.generate()
        found.append(["".join(school.work(id, "p")["cells"][1]["source"]) for id in ("s1", "s2")])
    assert found[0] == found[1]
    first, second = {}, {}
    exec(found[0][0], first)
    exec(found[0][1], second)
    assert first.keys() == {"__builtins__", "random", "np", "n", "xs", "more"}
    assert first["xs"].shape == (2, 2)
    assert first["n"] != second["n"]
    assert first["more"] != second["more"]


LINES = st.lists(st.sampled_from(["x = 1", "", "    y = 2", "# text"]), max_size=3).map("\n".join)
PIECES = st.lists(
    st.one_of(LINES, LINES.map(solution), LINES.map(lambda text: "  " + solution(text))), max_size=4
)


@pytest.mark.slow
@settings(max_examples=40)
@given(PIECES, st.lists(st.one_of(LINES, LINES.map(hidden)), max_size=4))
def test_the_cells_are_cut_as_nbgrader_cuts_them(tmp_path, pieces, tests):
    import nbformat
    from nbgrader.preprocessors import ClearHiddenTests, ClearSolutions

    text = notebook(
        answer("a", "\n".join(pieces)), essay("e", "\n".join(pieces)), check("t", "\n".join(tests))
    )
    (tmp_path / "p.ipynb").write_text(text)
    theirs = nbformat.from_dict(json.loads(text))
    for step in (ClearSolutions, ClearHiddenTests):
        theirs, _ = step().preprocess(theirs, {})
    ours = SourceFolder(tmp_path, NbgraderSettings()).read("p.ipynb")
    assert [cell.handed_out for cell in ours.cells] == [cell.source for cell in theirs.cells]


MEDIAN = "def median(values):\n    return sorted(values)[len(values) // 2]  # defined if odd"


def as_pdf(text):
    return typst.compile(f"```python\n{text}\n```".encode())


def as_zip(name, data):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, data)
    return packed.getvalue()


def as_tar(name, data):
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w:gz") as archive:
        (member := tarfile.TarInfo(name)).size = len(data)
        archive.addfile(member, io.BytesIO(data))
    return packed.getvalue()


def as_docx(text):
    runs = "".join(f"<w:t>{text[at : at + 4]}</w:t>" for at in range(0, len(text), 4))
    return as_zip("word/document.xml", f"<?xml version='1.0'?><w:p>{runs}</w:p>")


@pytest.mark.parametrize(
    "packed",
    [
        as_pdf,
        as_docx,
        lambda text: text.encode("utf-16"),
        lambda text: gzip.compress(text.encode() * 9),
        lambda text: as_zip("old/p.py", text * 9),
        lambda text: as_tar("old.zip", as_zip("p.pdf", as_pdf(text))),
    ],
)
def test_a_solution_is_found_inside_any_file_beside_the_notebook(tmp_path, packed):
    texts = {"region": solution("x = 1"), "hidden": hidden("assert x"), "whole": f"# Key\n{MEDIAN}"}
    for name, text in (texts | {"task": "Write median(values).\nx = 1"}).items():
        (tmp_path / name).write_bytes(packed(text))
    (tmp_path / "damaged").write_bytes(packed("A task sheet")[:-30])
    (tmp_path / "p.ipynb").write_text(notebook(answer("a", MEDIAN), answer("b", "x = 1")))
    assert SourceFolder(tmp_path, NbgraderSettings()).read("p.ipynb").withheld == [
        "hidden",
        "region",
        "whole",
    ]


def test_a_document_that_is_called_a_solution_is_withheld_unread(tmp_path):
    secret = ["Blatt1_Musterlösung.PDF", "ps1-solutions.pdf"]
    for name in (*secret, "Auflösung.pdf", "resolution.pdf", "solution.py"):
        (tmp_path / name).write_bytes(b"a scan")
    (tmp_path / "p.ipynb").write_text(DOUBLING)
    assert SourceFolder(tmp_path, NbgraderSettings()).read("p.ipynb").withheld == secret
