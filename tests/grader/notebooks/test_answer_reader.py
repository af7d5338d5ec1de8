"""Answers that have to be run."""

import pytest
from school import THIRDS, School, cell_of, insert, new_cell

from blattwerk.grader.sandbox import Run, Unavailable
from blattwerk.grader.sandbox.runner import Runner, libraries

pytestmark = pytest.mark.usefixtures("fork_server")
V = "q1_variance"
KNN = '[[exercise]]\nuse = "knn_formula"\ngiven = { weight = 2, noise = 6, bound = 0.9 }\n'


@pytest.fixture(scope="module")
def school(tmp_path_factory):
    school = School(tmp_path_factory.mktemp("course"), f"[limits]\ncell_seconds = 0.5\n{THIRDS}{KNN}")
    school.generate()
    return school


def verdicts(result):
    return {
        name: part.mistake or part.verdict for name, part in result.parts.items() if part.verdict != "blank"
    }


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("q1_variance = np.var(predictions)", "correct"),
        ("q1_variance = round(np.var(predictions), 2)", "correct"),
        ("q1_variance = round(Fraction(38, 9), 2)", "correct"),
        ("q1_variance = round(Rational(38, 9), 2)", "correct"),
        ("q1_variance = np.var(np.array(predictions, dtype=np.float32))", "correct"),
        ("q1_variance = np.array([np.var(predictions)])", "correct"),
        ("q1_variance = f'{np.var(predictions):.2f}'", "correct"),
        ("q1_variance = sum((p - Fraction(13, 3))**2 for p in predictions) / 3", "correct"),
        ("%matplotlib inline\nq1_variance = np.var(predictions)\n1 / 0", "correct"),
        ("q1_variance = 0\nfor p in predictions:\n    q1_variance += (p - 13/3)**2 / 3", "correct"),
        ("q1_variance, other = np.var(predictions), 1", "correct"),
        ("if True:\n    q1_variance = 38/9\nelse:\n    q1_variance = 1", "correct"),
        ("q1_variance = 12,666\nq1_variance = round(q1_variance / 3, 2)", "correct"),
        ("e = 38\nq1_variance = e / 9", "correct"),
        ("q1_variance = Fraction(38/9)", "correct"),
        ("q1_variance = Fraction(4.22)", "correct"),
        ("q1_variance = sp.Rational(np.var(predictions))", "correct"),
        ("q1_variance = 23 - Fraction(np.mean(predictions))**2", "correct"),
        ("E, n = 38, 9\nq1_variance = E / 9", "correct"),
        ("E: float = 38\nq1_variance = E / 9", "correct"),
        ("n = 3; E = 38\nq1_variance = E / 9", "correct"),
        ("%matplotlib inline\nm = E = 38\nq1_variance = E / 9", "correct"),
        ("q1_variance = round(np.var(predictions), 1)", "imprecise"),
        ("q1_variance = np.var(predictions, ddof=1)", "divides_by_n_minus_1"),
        ("q1_variance = np.std(predictions)", "wrong"),
        ("q1_variance = print(4.22)", "correct"),
        ("q1_variance = np.varr(predictions)", "wrong"),
        ("q1_variance = np.array(predictions) * 1.0", "unreadable"),
        ("q1_variance = np.var", "unreadable"),
        ("q1_variance = np.mean(np.array(predictions)**2)\n    - np.mean(predictions)**2", "correct"),
        ("q1_variance = 23 - np.mean(predictions)^2", "correct"),
        ("q1_variance = f0^2", "wrong"),
        ("square = f0^2\nq1_variance = square", "review"),
        ("q1_variance = nowhere", "wrong"),
        ("import not_installed_here\nq1_variance = not_installed_here.var(predictions)", "review"),
    ],
)
def test_a_computed_value_earns_what_it_would_typed(school, source, expected):
    assert verdicts(school.result(school.notebook(cells={V: source}))) == {V: expected}


def test_later_cells_build_on_typed_answers_as_they_were_read(school):
    notebook = school.notebook(
        q1_mean_prediction="4,33",
        q1_bias2="(q1_mean_prediction - f0)**2",
        q1_variance='"\\frac{19}{3}"',
        q1_expected_error="q1_bias2 + q1_variance + sigma2",
        q2_variance="σ²/k",
        q2_weighted_variance="q2_variance * k * (k + weight**2 - 1) / (k + 1)**2",
        q2_smallest_k="1 + sum(bool(q2_weighted_variance.subs({sigma: 6**.5, k: n}) > bound) for n in ns)",
    )
    found = verdicts(school.result(insert(notebook, V, new_cell("ns = range(1, 99)"))))
    assert found.pop(V) == "divides_by_n_minus_1"
    assert found.pop("q1_expected_error") == "follow_through"
    assert list(found.values()) == ["correct"] * 5


def test_a_typed_formula_is_in_the_symbols_that_the_student_declared(school):
    formula = 'sigma, k = sp.symbols("sigma k")\nq2_weighted_variance = sigma**2 * (k + 3) / (k + 1)**2'
    solved = "sp.ceiling(max(sp.solve(q2_weighted_variance.subs(sigma, sqrt(noise)) - bound, k)))"
    notebook = school.notebook(cells={"q2_weighted_variance": formula}, q2_smallest_k=solved)
    assert list(verdicts(school.result(notebook)).values()) == ["correct"] * 2


@pytest.mark.parametrize("formula", ["sigma2/k", "sigma**2/K"])
def test_a_formula_in_other_letters_goes_to_a_person(school, formula):
    assert verdicts(school.result(school.notebook(q2_variance=formula))) == {"q2_variance": "unreadable"}


def test_what_a_wrong_function_computed_goes_to_a_person(tmp_path):
    school = School(tmp_path, '[[exercise]]\nuse = "simulation"')
    school.generate()
    swapped = "def decompose(p, t):\n    return p.var(0).mean(), ((p.mean(0) - t)**2).mean()"
    result = school.result(school.notebook(cells={"q1_decompose": swapped, "q1_bias2": SIMULATION}))
    assert verdicts(result) == {"q1_decompose": "wrong", "q1_bias2": "review"}


def test_a_typed_answer_follows_through_from_a_computed_one(school):
    notebook = school.notebook(q1_mean_prediction="np.median(predictions)", q1_bias2="1")
    assert verdicts(school.result(notebook)) == {"q1_mean_prediction": "wrong", "q1_bias2": "follow_through"}


def test_a_later_cell_may_carry_an_answer_on(school):
    notebook = insert(
        school.notebook(q1_variance="np.var(predictions)"), V, new_cell(f"{V} = round({V}, 2)"), after=True
    )
    assert school.result(notebook).parts[V].answer == "4.22"


def test_a_computed_answer_in_a_cell_retyped_to_markdown_is_run(school):
    notebook = school.notebook(q1_variance="np.var(predictions)")
    cell_of(notebook, V)["cell_type"] = "markdown"
    assert verdicts(school.result(notebook)) == {V: "correct"}


@pytest.mark.parametrize(
    ("source", "is_run"),
    [("np.sum([4])", False), ("np.sum([q1_mse])", True), ('globals()["q1_" + "mse"]', True)],
)
def test_another_exercises_typed_answer_is_run_only_if_code_may_use_it(school, monkeypatch, source, is_run):
    sent, run = [], Runner.run
    monkeypatch.setattr(
        Runner, "run", lambda self, steps, limits: sent.extend(steps) or run(self, steps, limits)
    )
    result = school.result(school.notebook(q1_mse="4", q2_smallest_k=source))
    assert result.parts["q2_smallest_k"].value == "4"
    assert any(getattr(step, "source", "") == "q1_mse = 4" for step in sent) == is_run


@pytest.mark.parametrize(
    ("call", "loaded"),
    [
        ("mean()", set()),
        ("hist()", {"matplotlib.pyplot"}),
        ("plot.scatter('a', 'b')", {"matplotlib.pyplot"}),
        ("a.corr(df.b, method='spearman')", {"matplotlib.pyplot", "scipy.stats"}),
    ],
)
def test_what_pandas_would_import_is_loaded_before_the_cells_time_starts(call, loaded):
    chosen = libraries([Run(1, "import pandas as pd"), Run(2, f"df.{call}")])
    assert {"matplotlib.pyplot", "scipy.stats"}.intersection(chosen) == loaded


def test_code_may_use_another_exercises_givens(school):
    result = school.result(school.notebook(q2_smallest_k="len(predictions) + 1"))
    assert result.parts["q2_smallest_k"].value == "4"


@pytest.mark.parametrize("position", [0, 99])
def test_a_moved_cell_computes_with_its_own_exercises_givens(tmp_path, position):
    school = School(tmp_path, THIRDS + '[[exercise]]\nuse = "knn_bias_variance"')
    school.generate()
    notebook = school.notebook(q1_mse="np.mean((np.array(predictions) - f0)**2)", q2_variance="v")
    notebook["cells"].remove(moved := cell_of(notebook, "q1_mse"))
    notebook["cells"].insert(position, moved)
    notebook["cells"] += [
        new_cell("v = sigma2 / k"),
        notebook["cells"].pop(notebook["cells"].index(cell_of(notebook, "q2_variance"))),
    ]
    assert verdicts(school.result(notebook)) == {"q1_mse": "correct", "q2_variance": "correct"}


def test_another_sheets_data_cell_does_not_change_the_givens(school):
    pasted = new_cell("# blattwerk: last_week / s1 / q1-0123456789\npredictions = [1, 1, 9]")
    assert verdicts(school.result(insert(school.notebook(q1_variance="np.var(predictions)"), V, pasted))) == {
        V: "correct"
    }


def test_cells_that_were_run_in_another_order_go_to_a_person(school):
    notebook = insert(
        school.notebook(q1_variance="v", q1_mse="q1_expected_error"), V, new_cell("v = 38/9"), after=True
    )
    assert verdicts(school.result(notebook)) == {V: "review", "q1_mse": "wrong"}


@pytest.mark.parametrize(
    "below", ["m, var = 1, np.var", "def var(x): return np.var(x)", "from numpy import var"]
)
def test_any_way_of_setting_a_name_further_down_goes_to_a_person(school, below):
    notebook = insert(school.notebook(q1_variance="var(predictions)"), V, new_cell(below), after=True)
    assert verdicts(school.result(notebook)) == {V: "review"}


@pytest.mark.parametrize("mean", ["E = np.mean(predictions)", "E = 13/3", "E = 4,33", 'm = E = "4,33"'])
def test_a_name_that_is_set_along_with_an_answer_can_be_built_on(school, mean):
    notebook = school.notebook(q1_mean_prediction=mean, q1_bias2="(E - 5)**2")
    assert list(verdicts(school.result(notebook)).values()) == ["correct"] * 2


@pytest.mark.parametrize(
    ("above", "several", "one", "expected"),
    [
        ("", "1 and 3", '"B" or "A" or "C"', ["correct", "unreadable"]),
        ("", "1 & 3", "2 or 4", ["correct", "unreadable"]),
        ("", "1 + 3", "B or C", ["correct", "unreadable"]),
        ("", "2, 1 and 3", "1 | 2", ["partial", "wrong"]),
        ("", '{"A"} | {"C"}', '"B" if 1 < 2 else "A"', ["correct", "correct"]),
        ("B = 4", "A, C", "B", ["correct", "review"]),
        ("B = 4; best = 2", '"A, C"', "best", ["correct", "correct"]),
    ],
)
def test_options_are_not_taken_for_python(tmp_path, above, several, one, expected):
    kinds = 'given = { kinds = ["bias", "variance", "both", "neither"] }'
    school = School(tmp_path, f'[[exercise]]\nuse = "dartboard"\n{kinds}', students=1)
    school.generate()
    notebook = insert(
        school.notebook(q1_high_bias=several, q1_overfitting=one), "q1_high_bias", new_cell(above)
    )
    assert list(verdicts(school.result(notebook)).values()) == expected


BODY = "b, v = ((p.mean(0) - t)**2).mean(), p.var(0).mean()"


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (f"def decompose(p, t):\n    {BODY}\n    return round(b, 2), round(v, 2)", "correct"),
        (f"def decompose(p, t):\n    {BODY}\n    return round(b, 1), round(v, 1)", "imprecise"),
        (
            f"def decompose(p, t):\n    {BODY}\n    return b, v\nq1_decompose = decompose(np.eye(2), 1)",
            "correct",
        ),
        (f"def decompose(p, t):\n{BODY}\nreturn b, v\nq1_decompose = decompose", "review"),
        (f"def decompose(p, t):\n    ...\ndef mine(p, t):\n    {BODY}\n    return b, v", "review"),
        ('def decompose(p, t):\n    """Later."""\n    ...\n\n\nq1_decompose = decompose', "blank"),
    ],
)
def test_work_on_a_function_is_marked_or_goes_to_a_person(tmp_path, source, expected):
    school = School(tmp_path, '[[exercise]]\nuse = "simulation"', students=1)
    school.generate()
    assert (
        school.result(school.notebook(cells={"q1_decompose": source})).parts["q1_decompose"].verdict
        == expected
    )


def test_what_builds_on_an_unreadable_answer_goes_to_a_person_with_it(school):
    notebook = school.notebook(q1_mean_prediction='"13/3 oder 5"', q1_bias2="(q1_mean_prediction - f0)**2")
    assert verdicts(school.result(notebook)) == {"q1_mean_prediction": "unreadable", "q1_bias2": "review"}


@pytest.mark.parametrize(
    ("trouble", "expected"),
    [
        ("1 / 0", "wrong"),
        ("import sys; sys.exit()", "wrong"),
        ("while True: pass", "review"),
        ("import os; os._exit(1)", "review"),
    ],
)
def test_a_failing_cell_costs_only_what_depends_on_it_and_is_named(school, trouble, expected):
    notebook = school.notebook(
        q1_mean_prediction="np.mean(predictions)",
        q1_variance="v",
        q1_mse="np.mean((np.array(predictions) - f0)**2)",
    )
    insert(notebook, V, new_cell(f"{trouble}\nv = 38/9"))
    result = school.result(notebook)
    assert verdicts(result) == {"q1_mean_prediction": "correct", V: expected, "q1_mse": "correct"}
    assert f"“{trouble}”" in result.parts[V].reason


def test_a_notebook_of_typed_answers_is_not_run(school, monkeypatch):
    monkeypatch.setattr(Runner, "run", lambda *_, **__: pytest.fail("it was run"))
    assert verdicts(school.result(insert(school.notebook(q1_variance="38/9"), V, new_cell("x = 1")))) == {
        V: "correct"
    }


def test_without_isolation_typed_answers_are_marked_and_computed_ones_wait(school, monkeypatch):
    def refuse(*_, **__):
        raise Unavailable("the kernel is too old")

    monkeypatch.setattr(Runner, "run", refuse)
    result = school.result(school.notebook(q1_mean_prediction="13/3", q1_variance="np.var(predictions)"))
    assert verdicts(result) == {"q1_mean_prediction": "correct", V: "review"}
    assert result.status == "review"
    assert "the kernel is too old" in result.parts[V].reason
    assert [name for name, part in result.parts.items() if part.needs_isolation] == [V]


def test_students_code_cannot_read_the_issued_numbers(school):
    source = f"q1_variance = len(open({str(school.root / 'issued' / 'b.json')!r}).read()) * 0 + 38/9"
    assert "PermissionError" in school.result(school.notebook(cells={V: source})).parts[V].reason


@pytest.mark.parametrize("formula", ["4*(c-1)^2 + 2c^2", "beta**2 * (c - 1)**2 + c**2 * sigma2 / n"])
def test_a_name_is_a_symbol_in_a_formula_and_a_given_elsewhere(tmp_path, formula):
    given = "given = { beta = 2, sigma2 = 8, n = 4, c = 0.5 }"
    school = School(tmp_path, f'[[exercise]]\nuse = "shrinkage_estimator"\n{given}')
    school.generate()
    notebook = school.notebook(q1_bias="(c - 1) * beta", q1_mse_formula=formula, q1_best_c="c + 1/6")
    assert list(verdicts(school.result(notebook)).values()) == ["correct"] * 3


SIMULATION = """
x, results = np.arange(len(fs)), []
for degree in degrees:
    fits = np.polyfit(x, np.random.normal(fs, sigma, (2000, len(x))).T, degree)
    results.append(decompose((np.vander(x, degree + 1).astype(float) @ fits).T, np.array(fs)))
q1_bias2 = results[0][0]
"""


@pytest.mark.parametrize(
    "mistake", [None, "divides_by_n_minus_1", "wrong_axis", "bias_averaged_then_squared"]
)
def test_a_slip_in_a_function_costs_nothing_more_in_the_simulation_built_on_it(tmp_path, mistake):
    school = School(tmp_path, '[[exercise]]\nuse = "simulation"', students=6)
    school.generate()
    for student in school.key():
        part = school.parts(student)["q1_decompose"]
        cells = {"q1_decompose": part["mistakes"].get(mistake, part["truth"]), "q1_bias2": SIMULATION}
        answers = {"q1_variance": "results[2][1]", "q1_best_degree": "degrees[np.argmin(np.sum(results, 1))]"}
        result = school.result(school.notebook(student, cells, **answers), student)
        assert (result.parts["q1_decompose"].mistake, result.points) == (mistake, 7.5 if mistake else 9)
