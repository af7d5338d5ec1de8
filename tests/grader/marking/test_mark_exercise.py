from fractions import Fraction

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from blattwerk.generator.course.settings import Credit
from blattwerk.generator.issue.item import Item
from blattwerk.generator.model.draw import Drawer
from blattwerk.generator.model.library import Library
from blattwerk.generator.model.rng import Rng
from blattwerk.grader.marking.mark_exercise import mark_item
from blattwerk.kinds import Answer

LIBRARY = Library()
LECTURE = {"f0": 5, "sigma2": 1, "predictions": [2, 4, 6]}  # 4, 1, 8/3, 11/3, 14/3
THIRDS = {"f0": 5, "sigma2": 2, "predictions": [2, 4, 7]}  # 13/3, 4/9, 38/9, 14/3, 20/3
KNN = {"weight": 2, "noise": 6, "bound": 1}


def marks(givens, name="three_datasets", credit=None, seed=0, **answers):
    item = Item.alone(Drawer(LIBRARY.load(name), {}, givens).draw(Rng(seed)).variant)
    typed = {f"q1_{part}": [Answer(text)] for part, text in answers.items()}
    return {name[3:]: mark for name, mark in mark_item(item, typed, credit or Credit(), "de").items()}


def last(givens, name="three_datasets", **answers):
    mark = marks(givens, name, **answers)[list(answers)[-1]]
    return mark.mistake or mark.verdict


def test_the_lectures_own_spellings_are_all_correct():
    found = marks(
        LECTURE, mean_prediction="4", bias2="1", variance="2,67", mse="11/3", expected_error="1 + 8/3 + 1"
    )
    assert {(mark.verdict, mark.share) for mark in found.values()} == {("correct", 1)}


def test_a_slip_costs_points_once():
    found = marks(LECTURE, mean_prediction="4", bias2="1", variance="4", expected_error="6")
    assert (found["variance"].mistake, found["variance"].share) == ("divides_by_n_minus_1", Fraction(1, 2))
    assert (found["expected_error"].verdict, found["expected_error"].share) == ("follow_through", 1)


@pytest.mark.parametrize(
    ("answers", "expected"),
    [
        ({"mean_prediction": "4,33", "bias2": "0,45"}, "correct"),  # 0.67² = 0.4489
        ({"mean_prediction": "4,33", "bias2": "0,4489"}, "correct"),
        ({"mean_prediction": "4,33", "bias2": "0,44"}, "correct"),
        ({"mean_prediction": "13/3", "bias2": "0,4489"}, "correct"),
        ({"mean_prediction": "13/3 ≈ 4,33", "bias2": "0,45"}, "correct"),
        ({"mean_prediction": "13/3", "variance": "23 - 4,33² = 4,25"}, "correct"),
        ({"mean_prediction": "13/3", "bias2": "0,45"}, "imprecise"),  # from a 4,33 that is nowhere written
        ({"mean_prediction": "13/3", "bias2": "0,46"}, "wrong"),
        ({"mean_prediction": "13/3", "bias2": "9/20"}, "wrong"),
        ({"bias2": "4/9", "variance": "38/9", "expected_error": "6,66"}, "imprecise"),
        ({"bias2": "-2/3", "variance": "38/9", "expected_error": "-2/3 + 38/9 + 2"}, "bias_not_squared"),
        ({"mean_prediction": "4,33", "variance": "4,25"}, "correct"),  # 23 - 4.33²
        ({"bias2": "0,44", "variance": "4,22", "expected_error": "6,66"}, "correct"),
        ({"mean_prediction": "4,3", "bias2": "0,49"}, "follow_through"),
        ({"mean_prediction": "3", "bias2": "4"}, "follow_through"),
        ({"mean_prediction": "3", "variance": "6"}, "follow_through"),
        ({"mean_prediction": "3", "variance": "9"}, "divides_by_n_minus_1"),
        ({"mean_prediction": "3,67", "bias2": "1,77"}, "follow_through"),  # as typed
        ({"mean_prediction": "3,67", "bias2": "16/9"}, "follow_through"),  # from the 11/3 behind it
        ({"mean_prediction": "3.6666666666666665", "bias2": "16/9"}, "follow_through"),
        ({"mean_prediction": "3,67", "bias2": "1,9"}, "wrong"),
        ({"variance": "6,33", "expected_error": "79/9"}, "follow_through"),  # from the mistake's 19/3
        ({"mse": "5", "expected_error": "7"}, "follow_through"),
        ({"bias2": "1", "variance": "7", "expected_error": "8"}, "noise_forgotten"),
        ({"mean_prediction": "5", "bias2": "0", "variance": "7", "expected_error": "9"}, "follow_through"),
        ({"mean_prediction": "3", "bias2": "4,02"}, "imprecise"),
    ],
)
def test_later_parts_are_worked_from_the_students_own_answers(answers, expected):
    assert last(THIRDS, **answers) == expected


@pytest.mark.parametrize(
    "answers",
    [
        {"bias2": "1", "variance": "-2", "expected_error": "1"},
        {"bias2": "0", "variance": "0", "expected_error": "2"},
        {"mse": "0", "expected_error": "2"},
        {"mean_prediction": "0", "bias2": "25"},
        {"bias2": "1", "variance": "3 oder 4", "expected_error": "6"},
        {"bias2": "1", "variance": "", "expected_error": "3"},
        {"mean_prediction": "1e200", "bias2": "1"},
    ],
)
def test_nothing_follows_from_impossible_trivial_unreadable_or_blank_answers(answers):
    assert last(THIRDS, **answers) == "wrong"


def test_a_sheet_sets_the_credit_for_follow_through_and_imprecision():
    found = marks(
        THIRDS, credit=Credit(follow_through=0.75, imprecise=0.2), mean_prediction="4,3", bias2="0,49"
    )
    assert (found["mean_prediction"].share, found["bias2"].share) == (Fraction(1, 5), Fraction(3, 4))


def test_with_pinned_givens_the_truth_wins_over_a_mistake_that_equals_it():
    assert last(LECTURE, expected_error="14/3") == "correct"  # σ² = 1 is its own square
    assert last(LECTURE, expected_error="11/3") == "noise_forgotten"


@pytest.mark.parametrize(
    ("answers", "expected"),
    [
        ({"weighted_variance": "σ²(k+3)/(k+1)²"}, "correct"),
        ({"weighted_variance": "sigma^2/(k+1)"}, "only_divisor_squared"),
        ({"smallest_k": "7"}, "correct"),
        ({"smallest_k": "7,02"}, "wrong"),
        ({"weighted_variance": "sigma^2/(k+1)", "smallest_k": "5"}, "follow_through"),
        ({"weighted_variance": "sigma^2", "smallest_k": "5"}, "wrong"),
        ({"weighted_variance": "0.01", "smallest_k": "1"}, "wrong"),
        ({"smallest_k": "k² - 4k - 17 = 0 => k = 7"}, "correct"),
        ({"weighted_variance": "k^k^k", "smallest_k": "5"}, "wrong"),
        ({"weighted_variance": "(k!)!", "smallest_k": "5"}, "wrong"),
        ({"weighted_variance": "sigma^0.123456789/k", "smallest_k": "5"}, "wrong"),
    ],
)
def test_a_number_follows_from_the_students_own_formula(answers, expected):
    assert last(KNN, "knn_formula", **answers) == expected


BAGGING = {"sigma2": 8, "rho": "1/4", "models": 10, "margin": "7/10"}
POINTS = {"xs": [0, 1, 3, 7, 12], "ys": [2, 4, 3, 7, 10]}  # 34/5, 119/20, 352/45
SHRINKAGE = {"beta": 2, "sigma2": 8, "n": 4, "c": "1/2"}
THROWS = {"xs": [8, 4, 1, 3], "ys": [4, 9, 4, 3]}  # 41, 12
PROOF = {
    "noise_mean": 3,
    "covariance_factor": 0,
    "noise_factor": 6,
    "variance_factor": 0.7,
    "mean_factor": 1.6,
}
TERMS = ("noise", "cross1", "bias2", "cross2", "variance")


@pytest.mark.parametrize(
    ("name", "givens", "answers", "expected"),
    [
        ("bagging", BAGGING, {"variance": "1", "limit": "1", "models_needed": "0"}, "wrong"),
        ("bagging", BAGGING, {"limit": "15", "models_needed": "-10"}, "wrong"),
        ("bagging", BAGGING, {"limit": "1", "models_needed": "10"}, "follow_through"),
        ("bagging", BAGGING, {"models_needed": "8,57"}, "not_rounded"),
        ("knn_cross_validation", POINTS, {"cv_1": "1", "best_k": "1"}, "wrong"),
        (
            "knn_cross_validation",
            POINTS,
            {"cv_1": "1", "cv_2": "5,95", "cv_3": "7,82", "best_k": "1"},
            "follow_through",
        ),
        ("shrinkage_estimator", SHRINKAGE, {"bias": "0", "variance": "1/2", "mse": "1/2"}, "wrong"),
        ("shrinkage_estimator", SHRINKAGE, {"bias": "0", "variance": "1/2", "mse_formula": "2c^2"}, "wrong"),
        ("dartboard", THROWS, {"bias2": "53", "variance": "0"}, "wrong"),
        ("dartboard", THROWS, {"bias2": "40", "variance": "13"}, "follow_through"),
        (
            "derivation",
            PROOF,
            {"noise": "9", "expected_error": "0.7σ² + 0.36 f0² - 3.6 f0 + 9"},
            "follow_through",
        ),
        ("derivation", PROOF, dict.fromkeys(TERMS, "1") | {"expected_error": "5"}, "wrong"),
        ("shrinkage_estimator", SHRINKAGE, {"mse_formula": "c^2", "best_c": "0"}, "wrong"),
        ("shrinkage_estimator", SHRINKAGE, {"mse_formula": "4(c-1)^2", "best_c": "1"}, "unbiased_is_best"),
        (
            "shrinkage_estimator",
            SHRINKAGE,
            {"mse_formula": "4(c-1)^2 + 8c^2", "best_c": "1/3"},
            "follow_through",
        ),
    ],
)
def test_follow_through_needs_work_and_a_possible_result(name, givens, answers, expected):
    assert last(givens, name, **answers) == expected


def test_the_same_junk_in_every_part_earns_no_choice():
    item = Item.alone(Drawer(LIBRARY.load("line_vs_polynomial"), {}, {}).draw(Rng(0)).variant)
    junk = {part.name: "1" for part in item.parts[:4]}
    found = [last({}, "line_vs_polynomial", **junk, better_model=letter) for letter in "ABCD"]
    assert (found.count("correct"), found.count("follow_through")) == (1, 0)


def test_the_plain_variance_of_weighted_predictions_is_diagnosed():
    givens = {"f0": 5, "sigma2": 1, "predictions": [2, 4, 8], "probabilities": [0.5, 0.25, 0.25]}
    assert last(givens, mean_prediction="4", variance="56/9") == "weights_ignored"


@settings(max_examples=60)
@given(st.integers(0, 10**6), st.fractions(1, 30, max_denominator=9))
def test_right_work_from_any_wrong_mean_loses_only_the_mean(seed, mean):
    givens = Drawer(LIBRARY.load("three_datasets"), {}, {}).draw(Rng(seed)).variant.givens
    f0, sigma2, predictions = int(givens["f0"]), int(givens["sigma2"]), list(map(int, givens["predictions"]))
    assume(mean > 3 and mean != f0)  # These would count as invented.
    bias2, variance = (mean - f0) ** 2, sum((p - mean) ** 2 for p in predictions) / 3
    worked = {"bias2": bias2, "variance": variance, "expected_error": bias2 + variance + sigma2}
    found = marks({}, seed=seed, mean_prediction=str(mean), **{name: str(v) for name, v in worked.items()})
    assert [found[name].share for name in worked] == [1, 1, 1]
