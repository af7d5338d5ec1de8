import runpy
from fractions import Fraction
from pathlib import Path

import pytest

from blattwerk.generator.course.settings import Credit
from blattwerk.generator.issue.item import Item
from blattwerk.generator.model.draw import Drawer
from blattwerk.generator.model.library import Library
from blattwerk.generator.model.rng import Rng
from blattwerk.grader.marking.diagnosis import Diagnoser
from blattwerk.grader.marking.mark_exercise import mark_item
from blattwerk.kinds import Answer

LIBRARY = Library()
GIVENS = {
    "three_datasets": {"f0": 19, "sigma2": 4, "predictions": [15, 18, 19]},
    "averaged_error": {
        "probabilities": ["1/2", "1/5", "1/5", "1/10"],
        "biases": [1, 4, -5, 3],
        "variances": [4, 3, 11, 8],
        "sigma2": 2,
    },
    "shrinkage_estimator": {"beta": -4, "sigma2": 75, "n": 6, "c": "2/3"},
    "line_vs_polynomial": {"xs": [2, 5, 8], "fs": [14, 12, 17], "x0": 3, "f0": 13, "sigma2": 3},
    "tradeoff_curve": {"a": 10, "b": 14, "sigma2": 9, "flexibility": "9/10"},
    "knn_bias_variance": {
        "xs": [0, 2, 5, 8, 10],
        "fs": [16, 17, 17, 14, 11],
        "x0": 7,
        "f0": 15,
        "sigma2": 5,
        "k": 2,
    },
    "knn_formula": {"weight": 5, "noise": 21, "bound": "7/10"},
    "knn_cross_validation": {"xs": [5, 6, 11, 13, 14], "ys": [3, 2, 3, 5, 4]},
    "bagging": {"sigma2": 24, "rho": "1/5", "models": 15, "f0": 14, "expectation": 15, "margin": "17/100"},
}


def marks(name, credit=None, library=LIBRARY, **answers):
    item = Item.alone(Drawer(library.load(name), {}, GIVENS.get(name, {})).draw(Rng(0)).variant)
    typed = {f"q1_{part}": [Answer(text)] for part, text in answers.items()}
    found = mark_item(item, typed, credit or Credit(), "de")
    return [found[variable] for variable in typed]


def shares(name, **answers):
    return [mark.share for mark in marks(name, **answers)]


def own_exercise(folder, source, *parts):
    (folder / "own").mkdir()
    (folder / "own" / "exercise.py").write_text(f"from blattwerk import *\n{source}")
    sections = "".join(f"## {part}\nWhat?\n### solution\nSo.\n" for part in parts)
    (folder / "own" / "en.md").write_text(f"# Own\nText.\n{sections}")
    return Library(folder)


def test_the_same_named_mistake_keeps_its_name_and_costs_once():
    found = marks("knn_cross_validation", Credit(follow_through=0.75), cv_1="8", cv_2="5.75", cv_3="70/9")
    assert {(mark.verdict, mark.mistake) for mark in found} == {("mistake", "sum_not_mean")}
    assert [(mark.share, mark.repeats) for mark in found] == [(0.5, ""), (0.75, "cv_1"), (0.75, "cv_1")]


def test_a_named_mistake_is_repeated_on_own_answers_too():
    *_, last = found = marks(
        "averaged_error", first_error="5", bias2="12.75", variance="6.5", expected_error="19.25"
    )
    assert [mark.share for mark in found] == [Fraction(1, 2), Fraction(1, 2), 1, 1]
    assert (last.mistake, last.repeats, last.is_on_own) == ("noise_forgotten", "first_error", True)


def test_a_repeated_mistake_that_takes_no_work_earns_nothing():
    assert shares("line_vs_polynomial", parabola_bias="0", parabola_variance="0") == [0, 0]
    assert shares("line_vs_polynomial", line_variance="3", parabola_variance="3") == [0, 0]


@pytest.mark.parametrize(
    ("name", "part", "answer", "slip"),
    [
        ("knn_bias_variance", "variance", "12,5", ("squared", "sigma2")),
        ("bagging", "limit", "0,98", ("rooted", "sigma2")),
        ("bagging", "bias", "29", ("negated", "f0")),
        ("bagging", "limit", "8,4", ("digits", "sigma2")),
        ("shrinkage_estimator", "variance", "4/675", None),
        ("three_datasets", "mse", "134/3", None),
        ("three_datasets", "mean_prediction", "16,5", ("left_out", "predictions")),
        ("averaged_error", "variance", "3,4", ("term_left_out", "variances")),
        ("three_datasets", "mse", "17", ("sum", "")),
        ("three_datasets", "variance", "-2,89", ("sign", "")),
        ("tradeoff_curve", "optimum", "12/5", ("reciprocal", "")),
        ("tradeoff_curve", "optimum", "41,67", ("power_of_ten", "")),
        ("bagging", "variance", "43/7", None),
        ("bagging", "variance", "216/35", ("confused", "models")),
        ("knn_formula", "weighted_variance", "sigma*(k+24)/(k+4)^2", ("symbol", "")),
    ],
)
def test_a_slip_is_named_and_earns_nothing_where_it_first_shows(name, part, answer, slip):
    [mark] = marks(name, **{part: answer})
    assert (mark.verdict, mark.share) == ("wrong", 0)
    assert (mark.slip and (mark.slip.kind, mark.slip.given)) == slip


def test_later_parts_under_the_same_slip_follow_through_even_beside_another_error():
    *_, last = found = marks(
        "knn_bias_variance",
        mean_prediction="12.5",
        bias="-2.5",
        variance="25/2",
        expected_error="6.25 + 12.5 + 25",
    )
    assert [mark.share for mark in found] == [0, 1, 0, 1]
    assert (last.verdict, last.slip.kind, last.repeats) == ("follow_through", "squared", "variance")


def test_a_later_part_bears_out_a_slip_that_alone_might_be_chance():
    [alone] = marks("line_vs_polynomial", parabola_bias="2")
    first, later = marks("line_vs_polynomial", line_variance="5", parabola_variance="17/3")
    assert alone.slip is None
    assert (first.slip.kind, first.share, later.share) == ("squared", 0, 1)


def test_a_named_mistake_goes_on_as_a_slip_where_a_later_part_has_no_name_for_it():
    assert shares("knn_formula", variance="sigma/k", weighted_variance="sigma*(k+24)/(k+4)^2") == [0, 1]


def test_a_part_that_asks_for_the_given_follows_a_slip_that_is_known():
    assert shares("tradeoff_curve", lowest_error="521/6", floor="81") == [0, 1]


def test_a_wrong_result_waits_for_a_function_that_could_not_be_run():
    item = Item.alone(Drawer(LIBRARY.load("simulation"), {}, {}).draw(Rng(0)).variant)
    answers = {"q1_decompose": [Answer("def", verdict="review")], "q1_bias2": [Answer("0,123")]}
    assert mark_item(item, answers, Credit(), "de")["q1_bias2"].verdict == "review"


def test_a_slip_is_found_after_a_rightly_rounded_answer_that_was_carried_on_exactly():
    _, mark = marks("three_datasets", mean_prediction="17,33", variance="53/18")  # (49/9 + 4/9) / 2
    assert (mark.slip.kind, mark.slip.stated) == ("left_out", 19)


def test_a_slip_that_first_shows_late_is_not_excused_by_another_error():
    assert shares("knn_bias_variance", variance="3,17", expected_error="0.25 + 3.17 + 25") == [0, 0]


@pytest.mark.parametrize(
    ("name", "answers"),
    [
        ("knn_cross_validation", {"cv_1": "1", "cv_2": "2", "cv_3": "3", "best_k": "1"}),
        ("knn_cross_validation", {"cv_1": "10", "cv_2": "20", "cv_3": "30", "best_k": "1"}),
        ("shrinkage_estimator", {"bias": "1", "variance": "1", "mse": "2"}),
        ("shrinkage_estimator", {"bias": "6", "variance": "75", "mse": "111"}),
        ("shrinkage_estimator", {"mse_formula": "(c-2/3)^2", "best_c": "2/3"}),
        ("shrinkage_estimator", {"mse_formula": "(c-0,37)^2 + 5", "best_c": "0,37"}),
        ("shrinkage_estimator", {"mse_formula": "(c-1)^2 + c^2", "best_c": "1/2"}),
        ("knn_bias_variance", {"mean_prediction": "15", "bias": "0"}),
        ("knn_formula", {"weighted_variance": "sigma^2/(100k)", "smallest_k": "1"}),
        ("tradeoff_curve", {"optimum": "0", "lowest_error": "19"}),
    ],
)
def test_invented_answers_earn_no_follow_through_and_the_feedback_says_so(name, answers):
    *_, last = marks(name, **answers)
    assert (last.share, last.note.key) == (0, "trivial")


@pytest.mark.parametrize(
    ("name", "answers"),
    [
        ("three_datasets", {"mean_prediction": "17", "bias2": "4", "variance": "3", "expected_error": "11"}),
        ("knn_bias_variance", {"mean_prediction": "17", "bias": "2"}),
        ("shrinkage_estimator", {"bias": "2", "variance": "50/9", "mse": "86/9"}),
        ("shrinkage_estimator", {"mse_formula": "16(c-1)^2 + 16c^2", "best_c": "1/2"}),
        ("bagging", {"limit": "2", "models_needed": "130"}),
        ("knn_cross_validation", {"cv_1": "1", "cv_2": "1,15", "cv_3": "14/9", "best_k": "1"}),
    ],
)
def test_real_slips_keep_their_follow_through_however_simple_their_values(name, answers):
    assert set(shares(name, **answers)[1:]) == {1}


@pytest.mark.parametrize(("second", "verdict"), [([0, 0], "wrong"), ([0, 7], "review")])
def test_only_a_function_that_computes_something_sends_a_wrong_result_to_a_person(second, verdict):
    item = Item.alone(Drawer(LIBRARY.load("simulation"), {}, {}).draw(Rng(0)).variant)
    answers = {"q1_decompose": [Answer(outputs=([0, 0], second))], "q1_bias2": [Answer("0,123")]}
    assert mark_item(item, answers, Credit(), "de")["q1_bias2"].verdict == verdict


def test_a_right_answer_is_not_searched_for_slips(monkeypatch):
    monkeypatch.setattr(Diagnoser, "diagnose", lambda *_: pytest.fail("searched"))
    assert shares("three_datasets", mean_prediction="17,33", bias2="25/9") == [1, 1]


def test_no_slip_shows_a_hidden_given_or_states_the_truth(tmp_path):
    source = """
exercise = Exercise(hidden="secret")
@exercise.draw
def draw(rng): return {"secret": 37, "shown": 53}
@exercise.number()
def total(secret, shown): return secret + shown
@exercise.number()
def same(shown): return shown
"""
    library = own_exercise(tmp_path, source, "total", "same")
    for answers in ({"total": "37^2 + 53"}, {"total": "74"}, {"same": "53^2"}):
        assert marks("own", library=library, **answers)[0].slip is None
    assert marks("own", library=library, total="37 + 53^2")[0].slip.given == "shown"


def test_a_slip_that_would_make_the_exercise_run_for_ever_is_given_up(tmp_path):
    source = """
from itertools import product
exercise = Exercise()
@exercise.draw
def draw(rng): return {"coins": 7}
@exercise.number()
def cases(coins): return sum(1 for _ in product("HT", repeat=coins))
"""
    [mark] = marks("own", library=own_exercise(tmp_path, source, "cases"), cases="4711")
    assert (mark.verdict, mark.slip) == ("wrong", None)


def test_a_long_list_is_worked_through_only_a_few_times(tmp_path):
    source = """
exercise = Exercise()
@exercise.draw
def draw(rng): return {"values": range(10_000), "factor": 13}
@exercise.number()
def total(values, factor):
    total.calls = getattr(total, "calls", 0) + 1
    return sum(map(int, values)) * factor
"""
    library = own_exercise(tmp_path, source, "total")
    assert marks("own", library=library, total="49995000 * 169")[0].slip.kind == "squared"
    marks("own", library=library, total="123456789")
    assert library.load("own").model.parts["total"].calls < 12


@pytest.mark.slow
def test_most_slips_are_found_and_few_random_answers_are_explained():
    calibrate = runpy.run_path(str(Path(__file__).parents[3] / "benchmarks" / "slips.py"))["calibrate"]
    result = calibrate(list(GIVENS), variants=5)
    assert result.found.rate >= 0.8
    assert result.explained.rate <= 0.02


@pytest.mark.slow
def test_a_slip_is_found_beside_a_large_data_set(tmp_path):
    source = """
exercise = Exercise()
@exercise.draw
def draw(rng): return {"data": Data({"x": rng.numpy.random(10_000)}), "factor": 13}
@exercise.step
def centred(data): return data["x"] - 1
@exercise.number(approximate=True)
def scaled(centred, factor): return float(centred.mean()) * int(factor)
"""
    library = own_exercise(tmp_path, source, "scaled")
    truth = Drawer(library.load("own"), {}, {}).draw(Rng(0)).variant.values["scaled"]
    for factor, kind in ((13, "squared"), (10_000, "sum"), (1.37, None)):
        [mark] = marks("own", library=library, scaled=f"{float(truth) * factor:.4f}")
        assert (mark.slip and mark.slip.kind) == kind
