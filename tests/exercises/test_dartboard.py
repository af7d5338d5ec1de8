from fractions import Fraction
from itertools import combinations

import numpy as np
import pytest
from matplotlib.figure import Figure

from blattwerk.generator.course.settings import Credit
from blattwerk.generator.issue.item import Item
from blattwerk.grader.marking.mark_exercise import mark_item
from blattwerk.kinds import Answer, public_options, restore


def boards(variant):
    """Each drawn cloud's distance from the centre and its spread, in board radii, by its letter's key."""
    figure = Figure()
    variant.exercise.model.figures["boards"].apply({**variant.givens, "figure": figure})
    dots, crosses, *_, rim = sorted(figure.artists, key=lambda line: line.get_markersize())
    centres, radius = crosses.get_xydata(), rim.get_markersize() / 2 / 72  # in inches
    assert (rim.get_xydata() == centres).all()
    found = {}
    for centre, cloud in zip(centres, np.split(dots.get_xydata(), 4), strict=True):
        (label,) = (text.get_text() for text in figure.texts if text.get_position()[0] == centre[0])
        throws = (cloud - centre) / radius
        assert np.abs(throws).max() < 1.14  # neither cut off nor on the next board
        found[str("ABCD".index(label) + 1)] = (
            np.linalg.norm(throws.mean(axis=0)),
            np.sqrt(throws.var(axis=0).sum()),
        )
    return found


@pytest.mark.slow
def test_the_answers_are_what_the_picture_plainly_shows(variants):
    for variant in variants("dartboard", 40):
        found = boards(variant)
        assert all(distance < 0.01 or distance > 0.6 for distance, _ in found.values())
        assert all(spread < 0.1 or spread > 0.3 for _, spread in found.values())
        off = {label for label, (distance, _) in found.items() if distance > 0.6}
        wide = {label for label, (_, spread) in found.items() if spread > 0.3}
        assert (variant.values["high_bias"], variant.values["high_variance"]) == (off, wide)
        assert {variant.values["overfitting"]} == wide - off


def test_bias_and_variance_agree_with_the_distances_between_throws(variants):
    for variant in variants("dartboard", 200):
        throws = np.array([variant.givens["xs"], variant.givens["ys"]], dtype=int).T
        pairs = sum(int((p - q) @ (p - q)) for p, q in combinations(throws, 2))
        variance = Fraction(pairs, len(throws) ** 2)
        assert variant.values["variance"] == variance
        assert variant.values["bias2"] == Fraction(int((throws**2).sum()), len(throws)) - variance


def test_the_lecture_s_table_on_one_axis_gives_its_values(pinned):
    values = pinned("dartboard", xs=[2 - 5, 4 - 5, 6 - 5], ys=[0, 0, 0]).values
    assert (values["bias2"], values["variance"]) == (1, Fraction(8, 3))


def test_swapping_is_diagnosed_while_the_shortcut_from_a_slip_is_followed(pinned):
    item = Item.alone(pinned("dartboard", xs=[1, 2, 4, 5], ys=[0, 4, 1, 3]))  # bias² 13, variance 5

    def mark(bias2, variance):
        answers = {"q1_bias2": [Answer(bias2)], "q1_variance": [Answer(variance)]}
        return mark_item(item, answers, Credit(), "en")["q1_variance"]

    assert mark("5", "13").mistake == "bias_and_variance_swapped"
    assert mark("10", "8").verdict == "follow_through"


def test_the_numbers_of_earlier_sheets_are_still_read_also_without_the_course(variants):
    item = Item.alone(*variants("dartboard", 1))
    kind = item.kind(item.parts[0], "de")
    for reader in (kind, restore(public_options(kind))):
        assert {reader.read(Answer(text)).text("de") for text in ("1 und 3", "Scheibe 1, 3", "A, C")} == {
            "A, C"
        }
