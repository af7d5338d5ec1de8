import cmath

import numpy as np
import pytest
from sympy import I, Integer

from blattwerk.generator.model.variant import Variant


def test_the_truths_agree_with_pythons_complex_numbers(variants):
    for variant in variants("complex_numbers", 20):
        found = variant.values
        z, w, u, radicand = (complex(found[name]) for name in ("z", "w", "u", "radicand"))
        expected = [z * w, z / w, *cmath.polar(u), u ** int(found["n"])]
        names = ("product", "quotient", "modulus", "argument", "power")
        assert [complex(found[name]) for name in names] == pytest.approx(expected)
        assert np.poly([complex(each) for each in found["roots"]]) == pytest.approx([1, 0, 0, -radicand])


@pytest.fixture
def numbers(variants):
    givens = {"z": 2 + I, "w": 1 - 3 * I, "u": I - 1, "n": Integer(5), "radicand": 8 * I}
    return Variant(variants("complex_numbers", 1)[0].exercise, {}, givens)


def test_any_spelling_is_right_but_the_question_is_no_answer(numbers, marked):
    answers = {"quotient": "(-1+7i)/10", "argument": "135°", "roots": "2e^(iπ/6), 2∠150°, -2i"}
    assert marked(numbers, **answers) == ["correct"] * 3
    assert marked(numbers, quotient="(2+i)/(1-3i)", power="(-1+i)^5") == ["wrong_form"] * 2


def test_the_wrong_quadrant_costs_once(numbers, marked):
    assert marked(numbers, argument="-π/4", power="-4 + 4i") == ["wrong_quadrant", "follow_through"]


def test_one_root_alone_is_named(numbers, marked):
    assert marked(numbers, roots="√3 + i") == ["one_root"]
