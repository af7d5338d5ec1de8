"""What every kind promises. A kind's examples are the parts of examples/NAME.py, beside this file."""

import json
import runpy
from pathlib import Path

import pytest

from blattwerk.generator.model.exercise_loader import LoadedExercise
from blattwerk.generator.model.variant import Variant
from blattwerk.grader.marking.judge import judge_by_truth
from blattwerk.kinds import (
    Answer,
    Unreadable,
    answer_cell,
    cell_hint,
    kind_names,
    model_answer,
    public_options,
    restore,
)
from blattwerk.verdicts import NEEDS_A_PERSON

EXAMPLES = Path(__file__).parent / "examples"


def variant_of(name):
    model = runpy.run_path(str(EXAMPLES / f"{name}.py"))["exercise"]
    model.draw(lambda rng: {})
    return Variant(LoadedExercise(EXAMPLES, model, model.drawing, ()), {}, {})


CASES = [
    pytest.param(variant.kind(part), variant.truth(part), id=f"{name}-{part.name}")
    for name in kind_names()
    for variant in [variant_of(name)]
    for part in variant.parts
]
AUTOMATIC = [case for case in CASES if case.values[0].is_automatic]


def mark(kind, answer, truth):
    return judge_by_truth(kind, answer, truth)


def test_every_kind_has_an_example():
    assert {case.values[0].name for case in CASES} == set(kind_names())


@pytest.mark.parametrize(("kind", "truth"), CASES)
def test_nothing_is_a_blank_answer(kind, truth):
    assert kind.read(Answer("")) is kind.read(Answer(" \n")) is None


@pytest.mark.parametrize(("kind", "truth"), AUTOMATIC)
def test_the_truth_and_each_right_sample_earn_full_marks(kind, truth):
    assert kind.validate(truth) is None
    for answer in (model_answer(kind, truth), *kind.samples(truth).right):
        found = mark(kind, answer, truth)
        assert (found.verdict, found.share) == ("correct", 1), answer
        assert kind.carry(found, truth).verdict == "correct"


@pytest.mark.parametrize(("kind", "truth"), [case for case in CASES if case.values[0].has_value])
def test_another_value_is_distinct_earns_less_and_reads_back_as_itself(kind, truth):
    assert list(kind.samples(truth).wrong)
    assert not kind.distinct(truth, truth)
    for other in kind.samples(truth).wrong:
        found = mark(kind, model_answer(kind, other), truth)
        assert kind.distinct(other, truth)
        assert found.share < 1
        assert found.verdict not in NEEDS_A_PERSON
        assert mark(kind, model_answer(kind, other), other).verdict == "correct"


@pytest.mark.parametrize(("kind", "truth"), [case for case in CASES if case.values[0].has_value])
def test_an_unreadable_sample_says_why_in_both_languages(kind, truth, templates):
    assert kind.samples(truth).unreadable
    for answer in kind.samples(truth).unreadable:
        with pytest.raises(Unreadable) as caught:
            kind.read(answer)
        assert templates.explain(caught.value.note, "de") != templates.explain(caught.value.note, "en")


@pytest.mark.parametrize(("kind", "truth"), AUTOMATIC)
def test_the_public_options_read_an_answer_as_the_kind_does(kind, truth):
    public = restore(json.loads(json.dumps(public_options(kind))))
    for answer in kind.samples(truth).right:
        assert public.read(answer).text("de") == kind.read(answer).text("de")


@pytest.mark.parametrize(("kind", "truth"), CASES)
def test_an_answer_cell_names_its_variable_and_a_hint_has_its_text(kind, truth, templates):
    assert "q1_x =" in answer_cell(kind, "q1_x")
    compile(answer_cell(kind, "q1_x", truth), "cell", "exec")
    assert all(
        templates.explain(cell_hint(kind, ()), language) or not cell_hint(kind, ())
        for language in ("de", "en")
    )


@pytest.fixture(scope="module")
def templates():
    from blattwerk.generator.course.templates import Templates

    return Templates()
