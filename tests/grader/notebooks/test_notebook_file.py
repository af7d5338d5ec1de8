import json
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from blattwerk.errors import BlattwerkError
from blattwerk.grader.notebooks import notebook_file as notebook
from blattwerk.grader.notebooks.notebook_file import Cell, read_notebook, salvage

OWN, FOREIGN = "q1-3f9a12c4ab", "q1-0000000000"


def cell(source, kind="code", **more):
    return {"cell_type": kind, "source": source, **more}


def dump(*cells, **metadata):
    return json.dumps({"cells": cells, "metadata": metadata, "nbformat": 4}, ensure_ascii=False, indent=1)


TITLE = cell(["# Übung\n", "`blattwerk: blatt5 / s001`"], "markdown")
DATA = cell(f"# blattwerk: blatt5 / s001 / {OWN}\nf0 = 5")


def test_cells_keep_their_place_kind_and_ids():
    tagged = {"nbgrader": {"grade_id": "q1_mean"}, "blattwerk": {"sheet": "blatt5"}}
    text = dump(
        cell(["a\r\n", "b"], id="x", metadata=tagged), cell(None, "heading", metadata={"nbgrader": 1})
    )
    assert read_notebook(text.encode(), "a").cells == (
        Cell(1, "code", "a\nb", "q1_mean", "blatt5", "x"),
        Cell(2, "raw", ""),
    )


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_encoding_and_line_ends_make_no_difference(encoding):
    text = dump(TITLE, DATA)
    assert read_notebook(text.replace("\n", "\r\n").encode(encoding), "a") == read_notebook(
        text.encode(), "a"
    )


@pytest.mark.parametrize("output", ["NaN", '"\\ud83d"', '"a\tb"', "1e999"])
def test_what_python_but_not_json_allows_in_outputs_does_no_harm(output):
    text = dump(cell("x = 'é'", outputs=["HERE", float("inf")])).replace('"HERE"', output)
    assert read_notebook(text.encode(), "a").cells[0].source == "x = 'é'"


def test_fifty_megabytes_of_output_are_fine():
    data = (
        dump(cell("x", outputs="HERE")).encode().replace(b'"HERE"', b"[" + b'"1,2\\n",' * 6_600_000 + b"0]")
    )
    assert len(data) > 50 * 2**20
    assert [each.source for each in read_notebook(data, "a").cells] == ["x"]


def test_metadata_names_the_owner_and_stamps_come_from_both_places():
    about = {"sheet": "blatt5", "student": "s002", "stamps": [FOREIGN, 7]}
    read = read_notebook(dump(TITLE, DATA, blattwerk=about).encode(), "a")
    assert (read.sheet, read.student, read.stamps) == ("blatt5", "s002", {OWN, FOREIGN})


@pytest.mark.parametrize(
    ("pasted", "stamps"),
    [
        ([cell(f"# blattwerk: blatt4 / s001 / {FOREIGN}")] * 3, {OWN}),
        ([cell("`blattwerk: blatt4 / s001`", "markdown")], {OWN}),
        ([cell(f"# blattwerk: blatt5 / s002 / {FOREIGN}")] * 3, {OWN, FOREIGN}),
    ],
)
def test_without_metadata_pasted_cells_do_not_change_whose_sheet_it_is(pasted, stamps):
    read = read_notebook(dump(*pasted, TITLE, DATA).encode(), "a")
    assert (read.sheet, read.student, read.stamps) == ("blatt5", "s001", stamps)


def test_a_truncated_file_still_says_whose_it_is():
    left = salvage(dump(TITLE, DATA).partition("f0")[0].encode())
    assert (left.sheet, left.student, left.stamps) == ("blatt5", "s001", {OWN})


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b" \n", "is empty"),
        (b"%PDF-1.7", "is a PDF"),
        (b"<!DOCTYPE html>", "is a web page"),
        (b"q1_mean = 4", "does not hold JSON"),
        (dump(TITLE).encode()[:-20], "is truncated"),
        (b'{"cells": [{"cell_type": "code"}', "is truncated"),
        (b'{"worksheets": []}', "not a Jupyter notebook"),
        (dump(cell([1])).encode(), "not a Jupyter notebook"),
        pytest.param(b'{"a":' * 1_000_000, "nested too deeply", id="deep"),
        pytest.param(dump(*[cell("")] * 10_001).encode(), "10,000 cells", id="many"),
    ],
)
def test_what_is_no_notebook_is_refused_with_the_cause(data, cause):
    with pytest.raises(BlattwerkError, match=f"a.ipynb .*{cause}"):
        read_notebook(data, "a.ipynb")


@pytest.mark.parametrize("limit", ["MAX_MB", "MAX_SOURCE_MB"])
def test_size_has_limits(monkeypatch, limit):
    monkeypatch.setattr(notebook, limit, 1)
    with pytest.raises(BlattwerkError, match="than 1 MB"):
        read_notebook(dump(cell("x" * 2**20)).encode(), "a")


def test_metadata_past_the_limit_is_not_decoded(monkeypatch):
    decoded, table = [], notebook._table
    monkeypatch.setattr(notebook, "MAX_SOURCE_MB", 1)
    monkeypatch.setattr(notebook, "_table", lambda raw: decoded.append(len(raw)) or table(raw))
    with pytest.raises(BlattwerkError, match="than 1 MB"):
        read_notebook(dump(*[cell("", metadata={"blattwerk": {"a": "x" * 400_000}})] * 9).encode(), "a")
    assert 0 < sum(decoded) <= 2**20


KEYS = st.sampled_from(["blattwerk", "nbgrader", "grade_id", "sheet", "student", "stamps"])
ANYTHING = st.recursive(
    st.none() | st.floats() | st.integers() | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=6,
)


@given(ANYTHING, ANYTHING, ANYTHING)
def test_odd_metadata_never_costs_the_answers(of_cell, of_notebook, cell_id):
    document = {"cells": [cell("x = 1", metadata=of_cell, id=cell_id)], "metadata": of_notebook}
    assert read_notebook(json.dumps(document).encode(), "a").cells[0].source == "x = 1"


@settings(max_examples=300)
@given(st.integers(0, 330), st.integers(0, 9), st.binary(max_size=3))
def test_damage_gives_a_notebook_or_a_message(at, length, junk):
    data = dump(TITLE, DATA, blattwerk={"sheet": "blatt5"}).encode()
    with suppress(BlattwerkError):
        assert len(read_notebook(data[:at] + junk + data[at + length :], "a").cells) <= 2
