"""The recorder's modules must also work as one, in an older Python."""

import ast
import json
import re
from collections import Counter

from school import School

from blattwerk.generator.render.notebook_setup import recorder_source


def test_the_joined_modules_define_no_name_twice_and_need_no_newer_syntax():
    body = ast.parse(recorder_source(), feature_version=(3, 9)).body
    names = [node.name for node in body if isinstance(node, ast.FunctionDef | ast.ClassDef)]
    names += [node.targets[0].id for node in body if isinstance(node, ast.Assign)]
    assert [name for name, count in Counter(names).items() if count > 1] == []


def test_the_first_cell_is_short_and_folded(tmp_path):
    school = School(tmp_path, students=1)
    school.generate()
    cells = json.loads((tmp_path / "release/b/s1/b.ipynb").read_bytes())["cells"]
    assert len(cells[1]["source"]) <= 17 and cells[1]["metadata"]["jupyter"] == {"source_hidden": True}


def test_no_f_string_has_its_own_quotes_inside_its_braces():
    """Only Python 3.12 and later read those, whatever `feature_version` says."""
    source = recorder_source()
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.JoinedStr):
            text = ast.get_source_segment(source, node).lstrip("rf")
            assert text[0] not in text[1:-1]


def test_the_first_cells_comment_gives_the_line_that_prints_its_source_without_running_it(tmp_path, capsys):
    school = School(tmp_path, students=1)
    school.generate()
    *_, comment, unpack, _ = json.loads((tmp_path / "release/b/s1/b.ipynb").read_bytes())["cells"][1][
        "source"
    ]
    exec(unpack + re.search(r"print\(\w+\)$", comment)[0], {})
    assert capsys.readouterr().out == recorder_source() + "\n"
    assert len(unpack) < 15_500
