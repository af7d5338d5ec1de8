import re
from html import unescape

import pytest
from school import THIRDS, School

from blattwerk.grader.reports.term import score

KNN = """
[[exercise]]
use = "knn_bias_variance"
given = { xs = [0, 2, 5, 8, 10], fs = [16, 17, 17, 14, 11], x0 = 7, f0 = 15, sigma2 = 4, k = 3 }
"""
FORMULA = '[[exercise]]\nuse = "knn_formula"\ngiven = { weight = 5, noise = 21, bound = "7/10" }\n'


def graded(tmp_path, sheet, language="en", **answers):
    school = School(tmp_path, sheet, 1, language)
    school.generate()
    school.hand_in(school.notebook(**{f"q1_{name}": f'"{text}"' for name, text in answers.items()}))
    return school, school.grade().results.students["s1"]


def said(school, name):
    """The words of the feedback on one part, with mathematics run together."""
    block = school.feedback().split(f'id="q1_{name}"')[1].split('class="question"')[0]
    text = re.sub(r"<[^>]*>", "", block[block.index('<div class="mark') :])
    return " ".join(unescape(text).split())


@pytest.mark.slow
@pytest.mark.parametrize(
    ("language", "sentence"),
    [
        ("en", "This is what comes out with σ2=16. The sheet has 4."),
        ("de", "Das ergibt sich mit σ2=16. Auf dem Blatt steht 4."),
    ],
)
def test_a_slip_is_told_in_the_sheets_own_symbols(tmp_path, language, sentence):
    school, result = graded(tmp_path, KNN, language, variance="16/3", expected_error="0 + 16/3 + 16 + 1")
    first, later = result.parts["q1_variance"], result.parts["q1_expected_error"]
    assert sentence in said(school, "variance").replace("𝜎", "σ")
    assert first.reason == "This is what comes out with sigma2 = 16. The sheet has 4."
    assert (first.slip.kind, first.slip.given, first.points) == ("squared", "sigma2", 0)
    assert (later.verdict, later.repeats, later.points) == ("follow_through", "q1_variance", 1)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("sheet", "name", "answer", "sentence"),
    [
        (THIRDS, "variance", "7,13", "too high"),
        (THIRDS, "variance", "1,13", "too low"),
        (THIRDS, "variance", "713", "order of magnitude"),
        (THIRDS, "variance", "-1,13", "cannot have this value"),
        (THIRDS, "variance", "211/50", "A fraction counts as exact"),
        (KNN, "best_k", "2,5", "whole number"),
        (KNN, "best_k", "1", "does not follow from the givens"),
        (FORMULA, "variance", "7/k", "lacks a quantity"),
        (FORMULA, "variance", "7 sigma^2/k", "constant factor"),
        (FORMULA, "variance", "sigma^2/k + 7", "constant term"),
        (FORMULA, "variance", "sigma^2/(k + 7)", "other values"),
    ],
    ids=lambda value: value[:12].strip(),
)
def test_a_plain_wrong_says_what_kind_of_miss_it_is(tmp_path, sheet, name, answer, sentence):
    school, _ = graded(tmp_path, sheet, **{name: answer})
    assert sentence in said(school, name)


def test_a_mistake_on_an_own_earlier_answer_says_so(tmp_path):
    school, _ = graded(tmp_path, THIRDS, mean_prediction="3,5", bias2="-1,5", variance="19/3")
    assert "your own earlier result" in said(school, "bias2")
    assert "your own earlier result" not in said(school, "variance")


@pytest.mark.parametrize("solutions", [False, True])
def test_a_choice_shows_which_ticks_cost_points(tmp_path, solutions):
    school = School(tmp_path, '[[exercise]]\nuse = "misconceptions"\n', 1, "en")
    school.generate()
    part = school.parts("s1")["q1_true_statements"]
    missed, *kept = part["truth"].split(", ")
    extra, *left = (letter for letter in part["options"] if letter not in part["truth"])
    school.hand_in(school.notebook(q1_true_statements=repr(", ".join([*kept, extra]))))
    school.grade(solutions=solutions)
    words = said(school, "true_statements")
    assert f"({missed}) Missing from your choice" in words and f"({extra}) Wrongly chosen" in words
    assert words.count("costs points") == 2
    assert (f"({left[0]}) Rightly left out" in words) != solutions


@pytest.mark.parametrize(("comment", "is_kept"), [("", True), ("Close enough", False)])
def test_a_persons_mark_without_a_comment_keeps_the_explanation(tmp_path, comment, is_kept):
    school, _ = graded(tmp_path, THIRDS, variance="19/3", mse="7,13")
    rows = "".join(f"s1,q1_{name},0.25,{comment}\n" for name in ("variance", "mse"))
    school.write("overrides/b.csv", f"student,variable,points,comment\n{rows}")
    school.grade()
    assert ("sample" in said(school, "variance")) == ("too high" in said(school, "mse")) == is_kept


def test_bonus_points_count_but_do_not_raise_the_maximum(tmp_path):
    school = School(tmp_path, f"{THIRDS}{FORMULA}bonus = true\n", 1, "en")
    school.generate()
    school.hand_in(school.notebook(cells=school.truths("s1")))
    result = school.grade().results.students["s1"]
    assert (result.points, result.max_points, result.parts["q2_variance"].bonus) == (10, 6, True)
    assert "10 of 6 points" in school.feedback() and "Bonus points (up to 4)" in school.feedback()
    result.status, result.reason = "review", "Which file counts is in doubt."
    assert (score(school.open()[1], result).most, score(school.open()[1], result).out_of) == (10, 6)


@pytest.mark.slow
def test_feedback_opens_with_the_points_per_exercise_and_links_to_what_lost_points(tmp_path):
    school, result = graded(tmp_path, THIRDS + KNN, mean_prediction="13/3", variance="7,13")
    summary = school.feedback().split('id="summary"')[1].split("<section")[0]
    assert re.findall(r"<b>([\d.]+)</b> /", summary) == ["1", "0"]
    lost = [name for name in result.parts if name != "q1_mean_prediction"]
    assert re.findall(r'href="#(q\w+)"', summary) == lost
