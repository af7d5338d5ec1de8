"""A file that an answer cell names is saved with the notebook by the student's own kernel."""

import json

import pytest
from every_kind import install
from school import School, cell_of, new_cell

from blattwerk.grader.notebooks.asked_parts import forms
from blattwerk.grader.notebooks.notebook_file import read_notebook
from blattwerk.grader.notebooks.validation import inspect


@pytest.mark.slow
def test_named_files_are_embedded_and_a_missing_one_is_told(tmp_path, jupyter):
    install(school := School(tmp_path, students=1, language="en"), ["file"])
    jupyter.run(new_cell("open('a scan.pdf', 'wb').write(b'%PDF-1.4 invented')"))
    notebook = jupyter.run_all(school.notebook(q1_sketch='"a scan.pdf"'))
    read = read_notebook(json.dumps(notebook).encode(), "")
    assert [file.content for file in inspect(read, forms(read))["q1_sketch"].files] == [b"%PDF-1.4 invented"]
    cell = cell_of(notebook, "q1_sketch")
    assert "No such file" in jupyter.run(cell | {"source": 'q1_sketch = "lost.jpg"'})
    assert "picture is pasted in" in jupyter.run(cell | {"source": "q1_sketch = ..."})
