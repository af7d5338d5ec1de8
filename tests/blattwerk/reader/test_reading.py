from typing import get_args

import pytest
import sympy as sp

from blattwerk.generator.course.templates import Templates
from blattwerk.reader.errors import Reason
from blattwerk.reader.scalar import read_scalar

sigma, k = SYMBOLS = sp.symbols("sigma k", positive=True)


@pytest.mark.parametrize(
    ("answer", "value"),
    [
        ("2,67", sp.Rational(267, 100)),
        ("1 + 2,67 + 1", sp.Rational(467, 100)),
        ("8/3 ≈ 2,67", sp.Rational(8, 3)),
        ("√9", 3),
        ("sqrt(8/3)", 2 * sp.sqrt(6) / 3),
        ("1 - e^-3,7", 1 - sp.exp(sp.Rational(-37, 10))),
        ("(σ/√k)²", sigma**2 / k),
        ("0,5σ²", sigma**2 / 2),
    ],
)
def test_the_value_is_exactly_what_was_typed(answer, value):
    assert read_scalar(answer, SYMBOLS).value == value


def test_a_number_that_sympy_cannot_build_exactly_is_still_fit_for_arithmetic():
    assert float((read_scalar("12^0.123456789").value - 1) ** 2) == pytest.approx((12**0.123456789 - 1) ** 2)


@pytest.mark.parametrize("answer", ["2^2^k", "k^9999", "(k!)^(k!)", "tanh((k-0.1)^(0.123456789-e))"])
def test_a_wild_formula_is_still_fit_for_arithmetic(answer):
    value = read_scalar(answer, SYMBOLS).value
    assert not ((value - 1) ** 2).subs(k, 90).is_negative


def test_a_number_put_into_a_wild_formula_gives_its_value():
    assert read_scalar("2^2^k", SYMBOLS).value.subs(k, 3) == 256


@pytest.mark.parametrize(
    ("answer", "german", "english", "latex"),
    [
        ("-10/3", "-10/3", "-10/3", r"\frac{-10}{3}"),
        ("2.670", "2,670", "2.670", "2{,}670"),
        ("Var = 16:6 = 2,67", "16/6", "16/6", r"\frac{16}{6}"),
        ("-2⅓", "-2 1/3", "-2 1/3", r"-2\frac{1}{3}"),
        ("63,2%", "63,2 %", "63.2 %", r"63{,}2\,\%"),
        ("1/2k", "1/2 · k", "1/2 · k", r"\frac{1}{2} \cdot k"),
        ("σ²/(2k)", "sigma^2/(2 · k)", "sigma^2/(2 · k)", r"\frac{\sigma^{2}}{2 \cdot k}"),
        ("max(0.5, k)", "max(0,5; k)", "max(0.5, k)", r"\operatorname{max}\left(0{,}5; k\right)"),
    ],
)
def test_a_reading_shows_how_it_was_understood(answer, german, english, latex):
    reading = read_scalar(answer, SYMBOLS)
    assert (reading.text("de"), reading.text("en"), reading.latex("de")) == (german, english, latex)


@pytest.mark.parametrize("language", ["de", "en"])
def test_every_reason_has_its_sentence(language):
    assert set(Templates().texts("unreadable", language)) == set(get_args(Reason))
