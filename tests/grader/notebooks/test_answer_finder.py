"""Notebooks as students and their editors leave them."""

import copy
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from school import LECTURE, School, cell_of, insert, new_cell, strip

from blattwerk.grader.notebooks.answer_finder import Finder
from blattwerk.grader.notebooks.notebook_file import Cell, Notebook
from blattwerk.kinds import kind_named

V = "q1_variance"
RIGHT = {
    "q1_mean_prediction": "4",
    "q1_bias2": "1",
    V: "2,67",
    "q1_mse": "11/3",
    "q1_expected_error": "1 + 8/3 + 1",
}


@pytest.fixture(scope="module")
def school(tmp_path_factory):
    school = School(tmp_path_factory.mktemp("course"), LECTURE)
    school.generate()
    return school


def verdict(school, source, stripped=False):
    notebook = school.notebook(cells={V: source})
    return school.result(strip(notebook) if stripped else notebook).parts[V].verdict


@pytest.mark.slow
@pytest.mark.parametrize("stripped", [False, True])
@pytest.mark.parametrize(
    "source",
    [
        "q1_variance = 2,67",
        "q1_variance=8/3  # Varianz = 4?",
        "  q1_variance = 2^3/3",
        "q1_variance = 2 2/3;",
        "q1_variance: float = 2.67",
        "q1_variance = 8/3; print(q1_variance)",
        'q1_variance = "\\frac{8}{3}"',
        'q1_variance = "\\\\frac{8}{3}"',
        'q1_variance = r"$\\tfrac{8}{3} \\approx 2{,}67$"',
        'q1_variance = "\\u2248 2,67"',
        "q1_variance = \\frac{8}{3}",
        "q1_variance = „2,67“",
        "q1_variance = '2,67' # it's rounded",
        'q1_variance = """\n8/3\n"""',
        "q1_variance = (4 + 0\n    + 4) / 3",
        "q1_variance = (4 + 0 + 4) \\\n / 3",
        "q1_variance = Fraction(8,3)",
        "q1_variance = 8/3 = 2,67",
        "q1_variance ≈ 2,67",
        "q1_variance: 8/3",
        "q1_variance = Var = 2,67",
        "q1_variance = 2.67 (gerundet)",
        "q1_variance = 4/3 + 0\n    + 4/3",
        "q1_variance = 4/3 +\n4/3",
        "q1_variance = (4 + 0 + 4)\n/3\n= 2,67",
        "q1_variance = ... 8/3",
        "q1_variance = ...\nq1_variance = 8/3",
        "q1_variance = 8/3\nq1_variance = ...",
        "q1_variance = 4\nq1_variance = 8/3",
        "# q1_variance = 4\nq1_variance = 8/3",
        "q1_variance = 8/3\nq1_variance",
        "Q1_Variance = 8/3",
        "q1_variance =\n8/3",
        "q1_variance = ...\n2,67",
        "8/3",
        "x = (1 +\nq1_variance = 8/3",
    ],
)
def test_a_typed_answer_is_read_from_the_source(school, source, stripped):
    assert verdict(school, source, stripped) == "correct"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("q1_variance = ...", "blank"),
        ("", "blank"),
        ('q1_variance = ""', "blank"),
        ("q1_variance = None", "blank"),
        ("q1_variance = ...  # keine Zeit", "blank"),
        ("q1_variance = 8,3", "wrong"),
        ("q1_variance = keine Ahnung", "blank"),
        ("q1_variance = 2,67; 4", "unreadable"),
        ("q1_variance = 2.67, 4", "unreadable"),
        ("q1_variance = 8/3 or 4", "unreadable"),
        ("q1_variance = 4 and 8/3", "unreadable"),
        ('q1_variance = "8/3" or "4"', "unreadable"),
        ("q1_variance = np.var(predictions) or 4", "unreadable"),
        ("q1_variance = 8/3 | 4", "unreadable"),
        ("q1_variance = 8/3 // Varianz", "unreadable"),
        ("q1_variance = 8/3 % Kontrolle", "unreadable"),
        ("q1_variance = 9**9**9**9", "unreadable"),
        ("q1_variance = ...  # 8/3", "review"),
        ("# q1_variance = 8/3", "review"),
        ("variance = 8/3", "review"),
        ("q1_varianz = 8/3", "review"),
        ("q1_mse = 8/3", "review"),
        ("q1_variance = ...  # Var(predictions)", "review"),
        ("q1_variance = TODO", "blank"),
        ("print(1)\nprint(8/3)", "review"),
        ("q1_variance = σ**2", "unreadable"),
        pytest.param("q1_variance = 8/3\n" + "#" * 100_000, "review", id="over the limit"),
        pytest.param("q1_variance = ...\n" + "#" * 90_000, "blank", id="long comment"),
        pytest.param('q1_variance = "' + '\\"' * 45_000, "unreadable", id="open string"),
    ],
)
def test_what_is_no_clear_answer_never_passes_for_one(school, source, expected):
    assert verdict(school, source) == expected


@pytest.mark.parametrize(
    ("pieces", "expected"),
    [
        (["11/3", "- 1"], "correct"),
        (["5/3 +", "1"], "correct"),
        (["(4 + 0", "+ 4)", "/ 3"], "correct"),
        (["8/3", "+ 1"], "mistake"),
        (["11/3", "-1"], "review"),
        (["8/3", "4 - 1"], "correct"),
    ],
)
def test_an_answer_that_was_split_in_mid_formula_is_read_whole(school, pieces, expected):
    notebook = insert(school.notebook(q1_variance=pieces[0]), V, *map(new_cell, pieces[1:]), after=True)
    assert school.result(notebook).parts[V].verdict == expected


@pytest.mark.parametrize(
    "source",
    ["**q1_variance** = 8/3", "**q1_variance = 2**3/3**", "*q1\\_variance* = 8/3", "`q1_variance` = 8/3"],
)
def test_emphasis_in_a_markdown_answer_is_not_part_of_it(school, source):
    notebook = school.notebook(cells={V: source})
    cell_of(notebook, V)["cell_type"] = "markdown"
    assert school.result(notebook).parts[V].verdict == "correct"


def duplicated(notebook):
    return insert(notebook, V, copy.deepcopy(cell_of(notebook, V)))


def duplicated_then_filled(notebook):
    return insert(notebook, V, cell_of(notebook, V) | {"source": f"{V} = ..."}, after=True)


def copied_in_another_spelling(notebook):
    return insert(notebook, V, new_cell(f"{V} = 8/3"))


def split(notebook):
    cell_of(notebook, V)["source"] = "# (4 + 0 + 4) / 3\nsumme = 8"
    return insert(notebook, V, new_cell(f"{V} = 8/3"), after=True)


def split_after_the_equals_sign(notebook):
    cell_of(notebook, V)["source"] = f"{V} = "
    return insert(notebook, V, new_cell("8/3"), after=True)


def moved(notebook):
    notebook["cells"].remove(cell := cell_of(notebook, V))
    notebook["cells"].insert(0, cell)
    return notebook


def retyped_to_markdown(notebook):
    cell_of(notebook, V).update(cell_type="markdown", source="q1\\_variance = $\\frac{8}{3}$")
    return notebook


def replaced_by_a_fresh_cell(notebook):
    insert(notebook, V, new_cell(f"{V} = 8/3"))["cells"].remove(cell_of(notebook, V))
    return notebook


def merged_into_one_cell(notebook):
    for variable in RIGHT:
        notebook["cells"].remove(cell_of(notebook, variable))
    notebook["cells"].append(new_cell("\n".join(f"{name} = {value}" for name, value in RIGHT.items())))
    return notebook


def without_test_cells(notebook):
    notebook["cells"] = [cell for cell in notebook["cells"] if "check_form(" not in "".join(cell["source"])]
    return notebook


def with_cells_of_another_sheet(notebook):
    pasted = cell_of(notebook, V) | {"source": f"{V} = 17", "id": "other"}
    pasted["metadata"] = pasted["metadata"] | {"blattwerk": {"sheet": "last_week"}}
    return insert(
        notebook, V, new_cell("# blattwerk: last_week / s1 / q1-0123456789\nf0 = 9"), pasted, after=True
    )


def with_other_givens_and_points(notebook):
    return json.loads(json.dumps(notebook).replace("f0 = 5", "f0 = 4").replace('"points": 2', '"points": 20'))


def with_50_mb_of_output(notebook):
    cell_of(notebook, V)["outputs"] = [{"output_type": "stream", "name": "stdout", "text": "x" * 50_000_000}]
    return notebook


def with_bom_and_crlf(notebook):
    return (
        b"\xef\xbb\xbf"
        + json.dumps(notebook, indent=1).replace("\n", "\r\n").replace('\\n"', '\\r\\n"').encode()
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    "damage",
    [
        *(
            strip,
            duplicated,
            duplicated_then_filled,
            copied_in_another_spelling,
            split,
            split_after_the_equals_sign,
        ),
        *(moved, retyped_to_markdown, replaced_by_a_fresh_cell, merged_into_one_cell, without_test_cells),
        *(with_cells_of_another_sheet, with_other_givens_and_points, with_50_mb_of_output, with_bom_and_crlf),
    ],
)
def test_a_damaged_notebook_is_marked_as_it_was_meant(school, damage):
    result = school.result(damage(school.notebook(**RIGHT)))
    assert (result.status, result.points, result.max_points) == ("graded", 6, 6)


@pytest.mark.parametrize("offset", [0, 2])
@pytest.mark.parametrize(
    "cell",
    [
        new_cell("8/3"),
        new_cell("print(np.var(predictions))"),
        new_cell("Die Varianz ist $\\frac{8}{3}$.", "markdown"),
    ],
)
def test_a_result_beside_a_blank_answer_cell_goes_to_a_person(school, cell, offset):
    notebook = school.notebook()
    notebook["cells"].insert(notebook["cells"].index(cell_of(notebook, V)) + offset, cell)
    verdicts = [part.verdict for part in school.result(notebook).parts.values()]
    assert verdicts == ["blank", "blank", "review", "blank", "blank"]


@pytest.mark.parametrize("other", ["4", "5"])
def test_copies_that_disagree_go_to_a_person(school, other):
    result = school.result(insert(school.notebook(**RIGHT), V, new_cell(f"{V} = {other}")))
    assert (result.status, result.parts[V].verdict, result.parts[V].answer) == (
        "review",
        "review",
        f"{other} | 2,67",
    )


@pytest.mark.parametrize("change", [strip, without_test_cells, lambda notebook: notebook])
def test_an_untouched_notebook_is_blank_throughout(school, change):
    assert {part.verdict for part in school.result(change(school.notebook())).parts.values()} == {"blank"}


@pytest.mark.slow
@settings(max_examples=300)
@given(
    st.lists(
        st.sampled_from(
            [V, " = ", "\n", '"', "'''", "(", ")", "\\", "#", ";", "if x:", "  ", "8/3", "def f(", "\0"]
        )
    )
)
def test_any_cell_yields_only_answers_that_stand_in_it(pieces):
    source = "".join(pieces)
    for kind in ("number", "choice", "code"):
        finder = Finder(Notebook((Cell(1, "code", source, V),)), "b", {V: kind_named(kind)()})
        assert all(set(written.text) <= {*source, " "} for written in finder.copies(V))
