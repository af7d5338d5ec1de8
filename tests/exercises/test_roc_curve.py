import numpy as np
import pytest
from sklearn.metrics import confusion_matrix, roc_auc_score, roc_curve
from sympy import Rational

from blattwerk.generator.course.settings import Credit
from blattwerk.generator.issue.item import Item
from blattwerk.grader.marking.mark_exercise import mark_item
from blattwerk.kinds import Answer

REFERENCE = {"scores": [0.9, 0.8, 0.7, 0.6, 0.4, 0.2], "labels": [1, 1, 0, 1, 0, 0]}


def test_the_reference_ranking_has_an_area_of_eight_ninths(pinned):
    assert pinned("roc_curve", **REFERENCE).values["auc"] == Rational(8, 9)


def test_the_truths_agree_with_scikit_learn_also_where_scores_tie(variants, pinned):
    tied = pinned("roc_curve", scores=[0.3, 0.8, 0.5, 0.5, 0.1], labels=[1, 1, 0, 1, 0])
    for variant in [tied, *variants("roc_curve", 8)]:
        found = variant.values
        scores, labels = np.array(found["scores"], float), np.array(found["labels"], int)
        fpr, tpr, thresholds = roc_curve(labels, scores, drop_intermediate=False)
        prices = np.array([[0, found["alarm_cost"]], [found["miss_cost"], 0]], float)
        cost, best = min(((confusion_matrix(labels, scores >= t) * prices).sum(), t) for t in thresholds[1:])
        assert np.array(found["rates"], float) == pytest.approx(np.c_[tpr, fpr][1:])
        assert float(found["auc"]) == pytest.approx(roc_auc_score(labels, scores))
        assert (float(found["best_threshold"]), float(found["lowest_cost"])) == (best, cost)


def test_no_slip_is_made_up_for_another_of_the_thresholds(pinned):
    scores, labels = [0.84, 0.76, 0.56, 0.43, 0.37, 0.26, 0.15, 0.06], [1, 1, 0, 1, 1, 0, 0, 1]
    item = Item.alone(pinned("roc_curve", scores=scores, labels=labels, miss_cost=3, alarm_cost=8))
    variable = item.variables["best_threshold"]
    mark = mark_item(item, {variable: [Answer("0,37")]}, Credit(), "de")[variable]
    assert (mark.verdict, mark.slip) == ("wrong", None)


def test_swapped_axes_cost_once_and_a_neighbouring_threshold_is_no_rounding(pinned, marked):
    variant = pinned("roc_curve", **REFERENCE, miss_cost=5, alarm_cost=2)
    swapped = "[[0, 1/3], [0, 2/3], [1/3, 2/3], [1/3, 1], [2/3, 1], [1, 1]]"
    assert marked(variant, rates=swapped, auc="1/9") == ["axes_swapped", "follow_through"]
    assert marked(variant, best_threshold="0,7", lowest_cost="7") == ["wrong", "follow_through"]
