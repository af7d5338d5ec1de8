import numpy as np
import pytest
from sklearn.naive_bayes import BernoulliNB

from blattwerk.generator.issue.item import Item
from blattwerk.grader.notebooks.notebook_source import kinds


def mails(found, words):
    """A row for each mail, spam first, in which each word occurs as often as the givens say."""
    sizes = list(map(int, found["mails"]))
    rows = [[i < found[word][y] for word in words] for y, size in enumerate(sizes) for i in range(size)]
    return np.array(rows, bool), np.repeat([0, 1], sizes)


def test_the_truths_agree_with_scikit_learn(variants):
    for variant in variants("naive_bayes", 10):
        found = variant.values
        plain = BernoulliNB(alpha=1e-12).fit(*mails(found, ["offer", "meeting"]))
        smooth = BernoulliNB(alpha=1).fit(*mails(found, ["prize"]))
        likelihoods = np.exp(plain.predict_joint_log_proba([[1, 0]]) - plain.class_log_prior_)
        assert float(found["prior"]) == pytest.approx(np.exp(plain.class_log_prior_[0]))
        assert np.array(found["likelihoods"], float) == pytest.approx(likelihoods)
        assert float(found["posterior"]) == pytest.approx(plain.predict_proba([[1, 0]])[0, 0])
        assert np.array(found["smoothed"], float) == pytest.approx(np.exp(smooth.feature_log_prob_).T)
        assert float(found["smoothed_posterior"]) == pytest.approx(smooth.predict_proba([[1]])[0, 0])


def test_the_posterior_follows_from_wrong_likelihoods_and_has_its_own_mistakes(pinned, marked):
    variant = pinned("naive_bayes", mails=[10, 30], offer=[8, 6], meeting=[1, 18], prize=[4, 0])
    assert marked(variant, likelihoods="0,8; 0,2", posterior="57,1 %") == [
        "absent_word_ignored",
        "follow_through",
    ]
    answers = {"75": "correct", "90 %": "no_prior", "0,18": "not_normalised"}
    assert {text: marked(variant, posterior=text)[0] for text in answers} == answers


def test_a_notebook_shows_and_reads_the_tables_labels_in_its_language(pinned):
    item = Item.alone(pinned("naive_bayes"))
    part = item.parts[3]
    assert "# Spam, erwünscht\n    [..., ...],  # P(Gewinn | y)" in item.starter(part, "de")
    assert (
        kinds([item], "de")[item.variables[part.name]].data_to_text({"erwünscht": 2, "Spam": 1}) == "[1; 2]"
    )
