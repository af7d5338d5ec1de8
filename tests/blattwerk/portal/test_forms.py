"""What is typed into the page is what the grader finds in the notebook."""

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from sympy import Symbol

from blattwerk.generator.course.templates import Templates
from blattwerk.generator.render.notebook_cells import cell, dump
from blattwerk.grader.notebooks.answer_finder import Finder
from blattwerk.grader.notebooks.notebook_file import read_notebook
from blattwerk.kinds import Editor, Grid, Options, Order, make_kind, public_options, restore
from blattwerk.portal.answer_preview import previews
from blattwerk.portal.forms import Field

PIECES = [
    '"',
    '"""',
    "'",
    "\\",
    "\\u0041",
    r"\frac{1}{2}",
    "\n",
    "\r\n",
    "#",
    "...",
    "…",
    ";",
    "\t",
    " ",
    "(",
    "-",
]
PIECES += [
    "q1_b = 3",
    "Q1_B",
    "blattwerk: c / s9 / q1-0123456789",
    "%time ",
    "!ls",
    "\u2028",
    "😀",
    "„",
    "{x}",
]


def field(widget, letters=()):
    return Field("q1_a", "1 a)", "", widget, {"kind": "number"}, letters, "")


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=8).map("".join))
@example("x\nq1_b = 3")
@example("1\\")
def test_any_text_comes_out_of_its_cell_as_it_went_in(typed):
    part = field(Editor("maths"))
    text = part.text(part.values([typed]))
    cells = [cell("b", "a", "code", part.cell(text)), cell("b", "b", "code", "q1_b = ...")]
    notebook = read_notebook(dump(cells), "")
    finder = Finder(notebook, "b", dict.fromkeys(("q1_a", "q1_b"), restore(part.public)))
    assert [(each.kind, each.text) for each in finder.copies("q1_a")] == [("typed", text)] * bool(text)
    assert not (finder.copies("q1_b") or notebook.student or notebook.stamps)


def test_whatever_is_posted_fits_the_widget():
    assert field(Options(True), "ABC").values(["C", "Z", "A", "A"]) == ("A", "C")
    assert field(Order(), "ABC").values(["C", "Z"]) == ("C", "", "")
    assert field(Grid(1, 2)).values(["1\0", "2", "3"]) == ("1", "2")


@pytest.mark.parametrize(
    ("name", "options", "typed", "remarks"),
    [
        ("number", {"unit": "m/s"}, "12,5", ["The unit is missing."]),
        ("number", {"unit": "m/s"}, "12,5 km/h", []),
        ("number", {}, "12,5", []),
        ("matrix", {}, "[[1; ?]; [?; 4]]", ["2 entries are still empty."]),
        ("order", {"options": ["a", "b", "c"]}, "A, B, A", ["(A) is used more than once."]),
        ("formula", {"symbols": [Symbol("x"), Symbol("k")]}, "2 y", ["You may use: x, k."]),
    ],
)
def test_the_live_reading_remarks_on_an_answers_form(name, options, typed, remarks):
    part = Field("q1_a", "1 a)", "", Editor("maths"), public_options(make_kind(name, **options)), (), "")
    (read,) = previews([(part, (typed,))], "en")
    assert [Templates().explain(note, "en") for note in read.remarks] == remarks


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        ("6.222222222222221", "6,222222..."),
        ("0.000000001234", "0,000000001234"),
        ("3.14159265", "3,14159265"),
    ],
)
def test_a_floats_many_digits_are_cut_short_with_a_sign(typed, shown):
    (read,) = previews([(field(Editor("maths")), (typed,))], "de")
    assert read.reading.striptags().replace(" ", "") == shown
