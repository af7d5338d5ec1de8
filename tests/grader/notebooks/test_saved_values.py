"""Notebooks that were run in a real kernel and saved are marked from their saved values."""

import copy
import json

import pytest
from school import THIRDS, School, cell_of, insert, new_cell, strip

from blattwerk.generator.course.templates import Templates
from blattwerk.grader.notebooks.notebook_file import read_notebook
from blattwerk.grader.notebooks.validation import validate
from blattwerk.recorder.session import MIME
from blattwerk.recorder.statements import digest

pytestmark = pytest.mark.slow
V = "q1_variance"
SHRINKAGE = '[[exercise]]\nuse = "shrinkage_estimator"\ngiven = { beta = 2, sigma2 = 8, n = 4, c = 0.5 }\n'
F = "q2_mse_formula"


@pytest.fixture(scope="module")
def school(tmp_path_factory):
    school = School(tmp_path_factory.mktemp("course"), THIRDS + SHRINKAGE, students=1, language="en")
    school.generate()
    return school


def verdict(school, notebook, variable=V):
    return school.result(notebook).parts[variable].verdict


HABITS = [
    ({V: f"{V} = np.var(predictions)"}, "correct"),
    ({V: f"{V} = np.std(predictions)"}, "wrong"),
    ({"q1_bias2": "scale = np.random.uniform(1.02, 1.025)", V: f"{V} = 38/9 * scale"}, "imprecise"),
    ({"q1_bias2": "scale = 1.02", V: f"{V} = 38/9 * scale"}, "wrong"),
    ({V: f"{V} = 38/9 * np.random.uniform(1.1, 1.2)"}, "wrong"),
    ({V: "np.var(predictions)"}, "correct"),
    ({V: "np.std(predictions)"}, "wrong"),
    ({V: "print(np.var(predictions))"}, "correct"),
    ({V: f"{V} = ...\nprint('Varianz:', np.var(predictions))"}, "correct"),
    ({V: "v = np.var(predictions)\nprint(f'Varianz = {v:.2f}')"}, "correct"),
    ({V: "v = np.var(predictions)\nprint(v + 1)"}, "review"),
    ({V: f"{V} = print(np.var(predictions))"}, "correct"),
    ({V: f"%time {V} = np.var(predictions)"}, "correct"),
    ({V: f"%%time\n{V} = np.var(predictions)"}, "correct"),
    ({V: f"%%capture\n{V} = np.var(predictions)"}, "correct"),
    ({V: f"{V} == np.var(predictions)"}, "correct"),
    ({V: f"{V} = np.var(predictions)\n{V} == 1"}, "correct"),
    ({V: "q1_varaince = np.var(predictions)"}, "correct"),
    ({V: "Q1_Variance = np.var(predictions)"}, "correct"),
    (
        {V: f"i = sp.Symbol('i')\n{V} = sp.Sum((sp.Array(predictions)[i] - sp.S(13)/3)**2, (i, 0, 2)) / 3"},
        "correct",
    ),
    ({V: f"{V} = 23 - np.mean(predictions)^2"}, "correct"),
    ({V: f"{V} = np.var(predictions)\n1 / 0"}, "correct"),
    ({V: f"{V} = np.var(predictions)\n{V} /= 0 * len(predictions) // 0"}, "wrong"),
    ({V: f"{V} = nowhere + 1"}, "wrong"),
    ({V: f"{V} = np.array(predictions)"}, "unreadable"),
    (
        {"q1_mean_prediction": "q1_mean_prediction = 13/3 = 4,33", V: f"{V} = 23 - q1_mean_prediction**2"},
        "correct",
    ),
    ({"q1_mse": "q1_mse = “4,667”", "q1_expected_error": "q1_expected_error = q1_mse + sigma2"}, "correct"),
    ({"q1_bias2": 'q1_bias2 = "\\frac{2^2}{9}"', "q1_mse": "q1_mse = q1_bias2 + 38/9"}, "correct"),
    ({F: f"{F} = lambda c: (c - 1)**2 * beta**2 + c**2 * sigma2 / n"}, "correct"),
    ({F: f"def {F}(x):\n    return (x - 1)**2 * beta**2 + x**2 * sigma2 / n"}, "correct"),
    ({"q2_bias": "c = 0.5\nq2_bias = -1", F: f"{F} = (c - 1)^2 * beta^2 + c^2 * sigma2 / n"}, "correct"),
    ({F: f"c = 0.5\n{F} = (c - 1)**2 * beta**2 + c**2 * sigma2 / n"}, "review"),
    ({F: f"{F} = (c - 1)**2 * beta**2 + 2 * c**2", "q2_best_c": "q2_best_c = c + 1/6"}, "correct"),
    ({F: f"{F} = 4(c-1)² + 2c²", "q2_best_c": f"q2_best_c = sp.solve(sp.diff({F}))"}, "correct"),
]


@pytest.mark.parametrize(("cells", "expected"), HABITS)
def test_a_saved_value_gets_its_mark_where_nothing_can_be_run(school, jupyter, no_isolation, cells, expected):
    assert verdict(school, jupyter.run_all(school.notebook(cells=cells)), [*cells][-1]) == expected


@pytest.mark.parametrize(("cells", "expected"), HABITS)
def test_our_own_run_gives_the_same_mark(school, fork_server, cells, expected):
    assert verdict(school, school.notebook(cells=cells), [*cells][-1]) == expected


def test_a_file_that_we_lack_makes_no_difference(school, jupyter, fork_server, tmp_path):
    (tmp_path / "mine.txt").write_text("38")
    helper = new_cell(f"total = int(open({str(tmp_path / 'mine.txt')!r}).read())")
    for answer, expected in (("total / 9", "correct"), ("total / 2", "wrong")):
        notebook = jupyter.run_all(insert(school.notebook(q1_variance=answer), V, helper))
        assert verdict(school, notebook) == expected


# Cells above the answer. The last one has a slip, 17 for 19, which the student then corrects.
STALE = [
    (["a = 17"], "2 * a / 9"),
    (
        ["import pandas as pd\ndf = pd.DataFrame({'a': [0]})\nalias = df", "alias['a'] = 17"],
        "df.a.sum() / 4.5",
    ),
    (["b = {}\ndef put(d, x): d['a'] = x", "put(b, 17)"], "2 * b['a'] / 9"),
    (["from pathlib import Path", "Path('a.txt').write_text('17')"], "int(Path('a.txt').read_text()) / 4.5"),
]


def corrected_but_not_run_again(school, jupyter, helpers, answer, slip="17", correction="19"):
    cells = [new_cell(source.replace("17", slip)) for source in helpers]
    notebook = jupyter.run_all(insert(school.notebook(q1_variance=answer), V, *cells))
    cells[-1]["source"] = helpers[-1].replace("17", correction)
    jupyter.run(cells[-1])
    return notebook


@pytest.mark.parametrize(("helpers", "answer"), STALE)
def test_a_person_sees_both_values_if_a_run_would_earn_more(school, jupyter, fork_server, helpers, answer):
    part = school.result(corrected_but_not_run_again(school, jupyter, helpers, answer)).parts[V]
    assert (part.verdict, part.points) == ("review", 0)
    assert "saved 3.777" in part.reason and "gives 4.222" in part.reason


@pytest.mark.parametrize(
    ("slip", "correction", "expected"),
    [("17", "16", "wrong"), ("19", "17", "correct"), ("None", "19", "correct")],
)
def test_nobody_is_asked_unless_there_are_two_guesses(
    school, jupyter, fork_server, slip, correction, expected
):
    assert (
        verdict(school, corrected_but_not_run_again(school, jupyter, *STALE[0], slip, correction)) == expected
    )


def test_without_a_run_a_person_decides_on_a_losing_value_that_ran_out_of_order(
    school, jupyter, no_isolation
):
    notebook = corrected_but_not_run_again(school, jupyter, *STALE[1], correction="16")
    assert school.result(notebook).parts[V].needs_isolation
    jupyter.run(cell_of(notebook, V))
    assert verdict(school, notebook) == "review"  # The second exercise's data ran before it.
    assert verdict(school, jupyter.run_all(notebook)) == "wrong"


def test_an_edited_answer_cell_has_no_saved_value(school, jupyter, no_isolation):
    notebook = jupyter.run_all(school.notebook(q1_variance="np.var(predictions)"))
    cell_of(notebook, V)["source"] = f"{V} = np.var(predictions) + 0"
    assert verdict(school, notebook) == "review"


def test_a_value_from_a_notebook_of_0_2_0_is_run_once_a_cell_that_it_lists_has_changed(
    school, jupyter, fork_server
):
    notebook = corrected_but_not_run_again(school, jupyter, *STALE[0])
    needs = json.dumps({digest("a = 17"): 5})
    (output,) = cell_of(notebook, V)["outputs"]
    output["data"][MIME]["record"] = output["data"][MIME]["record"].replace(
        '"value"', f'"needs":{needs},"value"'
    )
    assert verdict(school, notebook) == "correct"


def test_in_vs_code_a_bare_result_is_an_answer_too(school, jupyter):
    notebook = school.notebook()
    at = notebook["cells"].index(cell_of(notebook, V))
    answer, test = notebook["cells"][at : at + 2]
    jupyter.restart()
    jupyter.run(*notebook["cells"][: at + 2], uris=True)
    assert jupyter.text(test) == f"{V}: no answer yet"
    for source, shown in (("f0 + 1", "6"), ("np.var(predictions)", "4.222")):
        answer["source"] = source
        assert jupyter.run(answer, test, uris=True).startswith(f"{V}: got {shown}")


def test_comments_imports_and_a_second_session_leave_a_value_current(school, jupyter, no_isolation):
    imports = new_cell("from statistics import pvariance")
    notebook = jupyter.run_all(insert(school.notebook(q1_variance="pvariance(predictions)"), V, imports))
    jupyter.restart()
    jupyter.run(*notebook["cells"][:4], imports, notebook["cells"][1])
    cell_of(notebook, V)["source"] = f"# b)\r\n{V} = pvariance(predictions)  # fertig\r\n"
    assert verdict(school, notebook) == "correct"


def test_earlier_drafts_of_a_cell_leave_a_value_current(school, jupyter, no_isolation):
    notebook = jupyter.run_all(school.notebook(cells={V: f"p = [1]\nfor x in p:\n    s = x\n{V} = s"}))
    cell_of(notebook, V)["source"] = f"p = [38]\nfor x in p:\n    s = x\n{V} = s / 9"
    jupyter.run(cell_of(notebook, V))
    assert verdict(school, notebook) == "correct"


def test_a_student_who_goes_back_computes_with_that_exercises_data(school, jupyter, no_isolation):
    helper, E = new_cell("noise = sigma2"), "q1_expected_error"
    notebook = jupyter.run_all(insert(school.notebook(q1_expected_error="14/3 + sigma2"), E, helper))
    jupyter.run(cell_of(notebook, E))
    assert (verdict(school, notebook, E), jupyter.run(new_cell("sigma2"))) == ("correct", "8")
    cell_of(notebook, E)["source"] = f"{E} = 14/3 + noise"
    jupyter.run(helper, cell_of(notebook, E))
    assert verdict(school, notebook, E) == "review"


def test_a_value_built_on_a_wrong_guess_at_a_typed_answer_is_not_taken(school, jupyter, fork_server):
    notebook = jupyter.run_all(
        school.notebook(q1_bias2='"sqrt(0,197530864197531)"', q1_mse="q1_bias2 + 38/9")
    )
    assert verdict(school, notebook, "q1_mse") == "correct"


def forged(notebook, value):
    (output,) = cell_of(notebook, V)["outputs"]
    record = output["data"][MIME]["record"].replace("4.222222222222222", value)
    output["data"][MIME] = output["metadata"][MIME] = {"record": record}
    return notebook


def test_a_sheet_can_have_every_notebook_run(tmp_path, jupyter, fork_server):
    school = School(tmp_path, THIRDS, students=1)
    school.generate()
    notebook = forged(jupyter.run_all(school.notebook(q1_variance="np.var(predictions)")), "77")
    assert verdict(school, notebook) == "review"
    school.set(f'run = "always"\n{THIRDS}')
    assert verdict(school, notebook) == "correct"


def test_saved_data_is_bounded_and_never_evaluated(school, jupyter, no_isolation, tmp_path):
    saved = jupyter.run_all(school.notebook(q1_variance="np.var(predictions)"))
    code = json.dumps({"exact": f"__import__('os').mkdir({str(tmp_path / 'x')!r})"})
    for value in (
        code,
        "[" * 100_000,
        "9" * 5000,
        f"[{'0,' * 200_000}0]",
        '{"pickle": "x"}',
        '1, "needs": 3}}}',
    ):
        assert verdict(school, forged(copy.deepcopy(saved), value)) in ("review", "unreadable", "wrong")
    assert not (tmp_path / "x").exists()


def as_vs_code_saves(notebook):
    """Its serializer splits text into lines, passes JSON through JavaScript and keeps metadata."""
    for cell in notebook["cells"]:
        for output in cell.get("outputs", ()):
            if "data" in output:
                output["data"]["text/plain"] = output["data"]["text/plain"].splitlines(keepends=True)
    return json.loads(json.dumps(notebook, sort_keys=True, allow_nan=False))


def as_colab_saves(notebook):
    """It has cell ids of its own, in the metadata, and no execution counts from earlier sessions."""
    notebook = as_vs_code_saves(strip(notebook)) | {"nbformat_minor": 0}
    for number, cell in enumerate(notebook["cells"]):
        cell["metadata"] = {"id": f"colab{number}", "outputId": "0", "colab": {"height": 35}}
        cell.update({"execution_count": None} if "outputs" in cell else {})
    return notebook


def without(place):
    def save(notebook):
        cell_of(notebook, V)["outputs"][0][place].pop(MIME)
        return notebook

    return save


@pytest.mark.parametrize("save", [as_vs_code_saves, as_colab_saves, without("data"), without("metadata")])
def test_a_value_survives_other_editors(school, jupyter, no_isolation, save):
    notebook = insert(school.notebook(q1_variance="np.var(p)"), V, new_cell("p = np.array(predictions)"))
    assert verdict(school, save(jupyter.run_all(notebook))) == "correct"


@pytest.mark.parametrize(
    ("variable", "value", "shown", "expected"),
    [
        (V, "38/9 = 4.22", "got 38/9 = 4.22", "correct"),
        (V, "38/9 + arctan(0)", "got 38/9 + arctan(0)", "correct"),
        (V, "4,22", "got 4,22", "correct"),
        (V, '"\\frac{38}{9}"', "got \\frac{38}{9}", "correct"),
        (V, "... 4.22 (rounded)", "got 4.22 (rounded)", "correct"),
        (V, "Fraction(38, 9) + 0 * f0", "got 38/9", "correct"),
        (F, "4(c-1)^2 + 2c^2", "got 4(c-1)^2 + 2c^2", "correct"),
        (V, '"?"', "no answer yet", "blank"),
        (V, "TODO", "no answer yet", "blank"),
        (V, "", "no answer yet", "blank"),
        (V, "f0 / 0", "no value, because the cell stops (ZeroDivisionError: division by zero)", "wrong"),
        (V, "predictions", "One value is asked for, but the calculation gives [2, 4, 7]", "unreadable"),
    ],
)
def test_what_stands_under_an_answer_agrees_with_its_mark(
    school, jupyter, no_isolation, variable, value, shown, expected
):
    notebook = school.notebook(**{variable: value})
    jupyter.restart()
    at = notebook["cells"].index(cell_of(notebook, variable))
    jupyter.run(*notebook["cells"][: at + 2])
    answer, test = notebook["cells"][at : at + 2]
    assert jupyter.text(answer) + jupyter.text(test) == f"{variable}: {shown}"
    assert any(each["output_type"] == "error" for each in answer["outputs"]) == (expected == "wrong")
    assert verdict(school, notebook, variable) == expected


def test_the_last_cell_and_validate_list_what_is_open(school, jupyter):
    helper = new_cell("m = 13/3")
    answers = dict.fromkeys(school.parts("s1"), "1") | {
        "q1_bias2": "(m - f0)**2",
        V: "f0 / 0",
        "q1_mse": "...",
    }
    notebook = school.notebook(**answers | {"q2_bias": "(c - 1) * beta"})
    cell_of(notebook, "q2_mse")["source"] = "q2_mes = 3"
    jupyter.run_all(insert(notebook, "q1_bias2", helper))
    heading, *lines = jupyter.run(notebook["cells"][-1]).splitlines()
    assert heading == f"Still open: 3 of {len(answers)} answers"
    assert [line[:24] for line in lines] == [
        "q1_variance: no value, b",
        "q1_mse: no answer yet",
        "q2_mse: no answer yet si",
    ]

    cell_of(notebook, "q1_bias2")["source"] = "q1_bias2 = (f0 - m)**2"
    lines = validate(read_notebook(json.dumps(notebook).encode(), "a"), Templates(), "en")
    assert (
        [line.variable for line in lines if not line.is_fine]
        == [V, "q1_mse", "q2_mse"]
        == [line.variable for line in lines[:3]]
    )
    readings = {line.variable: line.reading for line in lines}
    assert readings["q2_bias"].endswith("1 (saved)") and "will be computed" in readings["q1_bias2"]
    assert len(lines) == len(answers)


OWN_EXERCISE = """
from sympy import Matrix, Symbol
from blattwerk import Exercise
exercise = Exercise()
exercise.draw(lambda rng: {"A": Matrix([[2, 1], [1, 3]]), "N": 6})

@exercise.matrix()
def inverse(A): return A.inv()

@exercise.number()
def corner(A): return A[0, 0] / 4

@exercise.formula(symbols=[Symbol("N"), Symbol("A")])
def density(): return Symbol("N") / Symbol("A")
"""


@pytest.mark.usefixtures("isolation")
def test_numpy_takes_a_given_matrix_as_floats_in_the_kernel_and_in_a_run(tmp_path, jupyter):
    school = School(tmp_path, '[[exercise]]\nuse = "own"\n', students=1, language="en")
    school.write("exercises/own/exercise.py", OWN_EXERCISE)
    parts = "".join(f"## {part}\n?\n### solution\n!\n" for part in ("inverse", "corner", "density"))
    school.write("exercises/own/en.md", f"# Own\n{parts}")
    school.generate()
    cells = {
        "q1_inverse": "q1_inverse = np.linalg.inv(np.array(A))",
        "q1_corner": "B = np.array(A)\nB[0, 0] = B[0, 0] / 4\nq1_corner = B[0, 0]",
        "q1_density": 'q1_density = "N/A"',
    }
    assert school.result(school.notebook("s1", cells)).points == 3
    notebook = jupyter.run_all(school.notebook("s1", cells))
    assert school.result(notebook).points == 3
    assert jupyter.text(cell_of(notebook, "q1_density")) == "q1_density: got N/A"
