"""Right answers in loose spellings never get a zero, and wrong ones that look right earn no full points.

All answers are invented and model-labelled.
"""

import logging
from dataclasses import replace
from fractions import Fraction

import pytest
from sympy import (
    Abs,
    And,
    Eq,
    FiniteSet,
    I,
    Implies,
    Interval,
    Matrix,
    Or,
    Rational,
    S,
    Tuple,
    Xor,
    cos,
    exp,
    log,
    oo,
    pi,
    sin,
    sqrt,
    symbols,
)

from blattwerk import check
from blattwerk.grader.marking.judge import judge_by_truth
from blattwerk.kinds import Answer, make_kind
from blattwerk.maths.fit_unknowns import is_ruled_out
from blattwerk.reader.units.conversion import _registry
from blattwerk.verdicts import NEEDS_A_PERSON

x, y, t, a, b = symbols("x y t a b", real=True)
p, q, r = symbols("p q r")
POINT, SQUARE = Matrix([Rational(3, 2), 2]), Matrix([[1, 2], [0, -1]])
RATES, TABLE = [[Rational(1, 2), 1], [Rational(1, 4), 0]], {"rows": ["a", "b"], "columns": ["TPR", "FPR"]}
PUNCTURED = S.Reals - FiniteSet(-1, 1)
LINEAR = (Eq(3 * x + 4, x + 10), Eq(x, 3))
TWO_CASES = (Eq(Abs(x - 1), 2), Or(Eq(x, 3), Eq(x, -1)))
ACCELERATION = {"unit": "m/s^2"}

# The truth, the options, and the answers for each outcome.
CASES = [
    (Rational(3, 8), {}, {"correct": "37,5 v.H. ¦ 37.5 pct", "person": "Gegenwahrscheinlichkeit von 3/8"}),
    (-4, {}, {"person": "Abnahme um 4 ¦ it decreases by 4 ¦ 4 Grad unter Null", "wrong": "Abnahme um 5"}),
    (4, {}, {"correct": "Abnahme um 4 ¦ ein Verlust von 4"}),
    (1200, {}, {"correct": "1200,- € ¦ 1200.-", "person": "1,2 TEUR"}),
    (0, {}, {"person": "O ¦ sehr klein", "wrong": "z"}),
    (oo, {}, {"person": "sehr groß"}),
    (pi / 4, {}, {"person": "45 Grad ¦ 45 degrees ¦ pi over 4 ¦ Π/4", "wrong": "30 Grad"}),
    (2 * sqrt(3), {}, {"person": "2V3 ¦ Wurzel aus 4+4+4 ¦ Wurzel aus 4*3"}),
    (2, {}, {"correct": "³√8", "person": "dritte Wurzel von 8 ¦ 3. Wurzel aus 8 ¦ zwei einhalb ¦ 0b10"}),
    (3, {}, {"person": "drei (0, 1, -1)"}),
    (Rational(7, 2), {}, {"correct": "7 halves"}),
    (120, {}, {"correct": "5! Möglichkeiten", "person": "(10 3)", "wrong": "(10 4)"}),
    (Rational(1, 1024), {}, {"person": "9.77e^-4 ¦ 9.77*e-4"}),
    (log(2) / 3, {}, {"correct": "In(2)/3"}),
    (3 - 4 * I, {}, {"person": "(3, -4) ¦ konjugiert zu 3-4i ¦ 3-4i konjugiert", "wrong": "(3, 4)"}),
    (Rational(3, 4), {"form": "lowest_terms"}, {"correct": "6/8 gekürzt 3/4"}),
    (Rational(1962, 100), ACCELERATION, {"person": "2g ¦ 2 G", "wrong": "3 g ¦ 19,62 g"}),
    (20, ACCELERATION, {"person": "2 g"}),
    (150_000_000, {"unit": "m/s"}, {"person": "c/2"}),
    (90, {"unit": "min"}, {"person": "1:30 h ¦ 90 m", "wrong": "1:20 h ¦ 80 m"}),
    (72, {"unit": "km/h"}, {"person": "72 km in der Stunde ¦ 72 km an hour", "wrong": "72 km"}),
    (2048, {"unit": "byte"}, {"correct": "2 KiB", "person": "2 KB", "wrong": "3 KB"}),
    (30, {"unit": "degree"}, {"correct": "30˚", "person": "30⁰"}),
    (Rational(9, 5), {"unit": "m"}, {"person": "(1,8 ± 0,1) m"}),
    (x**2, {}, {"correct": "dy/dx = x² ¦ x ↦ x²", "person": "Stammfunktion von x² ¦ x² abgeleitet"}),
    (sin(x) ** 2, {}, {"person": "sinx^2 ¦ sin2(x)", "wrong": "sin(x^2)"}),
    (x * (x + 1) / 2, {}, {"person": "x+1 choose 2"}),
    ((x + 1) / (x - 2), {}, {"correct": "x+1 ⏎ ---- ⏎ x-2", "person": "x+1 / x-2", "wrong": "x+1/x-2"}),
    (exp(-x / 2) * cos(3 * x), {}, {"correct": "cos 3x e^(-x/2)", "person": "e^-x/2 cos 3x"}),
    (a * exp(x) + b * x, {"free": [a, b]}, {"correct": "A e^x + B x, A, B ∈ R"}),
    (POINT, {}, {"person": "(1,5/2) ¦ (3/2/2) ¦ (1,5 I 2) ¦ f(1,5) = 2", "wrong": "(2,5/3)"}),
    (POINT, {}, {"person": "Länge von (1,5; 2) ¦ |(1,5; 2)|"}),
    (Matrix([1, -2, 3]), {}, {"person": "(1 - 2 3)"}),
    (Matrix([1, 1]), {"up_to": "scale"}, {"person": "v = (1,1) zu λ = 3"}),
    (SQUARE, {}, {"person": "Spalten (1,0) und (2,-1) ¦ columns: (1,2), (0,-1) ¦ (1,2), (0,-1) als Spalten"}),
    (SQUARE, {}, {"person": "a=1,b=2,c=0,d=-1 ¦ (1; 2 | 0; -1) ¦ Transponierte von [[1,2],[0,-1]]"}),
    (RATES, TABLE, {"correct": "a: FPR=1, TPR=0.5; b: FPR=0, TPR=0.25 ¦ TPR: b=0.25, a=0.5; FPR: b=0, a=1"}),
    (RATES, TABLE, {"wrong": "a: FPR=0.5, TPR=1; b: FPR=0.25, TPR=0"}),
    (FiniteSet(-2, 2), {}, {"correct": "x₁≈2 x₂≈-2 ¦ 0 (+-) 2", "person": "N1(2|0), N2(-2|0) ¦ 2/-2"}),
    (Interval.Lopen(-1, 3), {}, {"correct": "[-1; 3], x ≠ -1", "person": "integers in (-1,3]"}),
    (PUNCTURED, {}, {"correct": r"x ≠ 1, -1 ¦ alle außer 1 und -1 ¦ R ohne -1 und 1 ¦ R \ -1, 1"}),
    (S.Reals - Interval(-2, 3), {}, {"correct": r"R\[-2,3]", "person": "x < -2 / x > 3"}),
    (Interval(0, oo), {}, {"correct": "R+0 ¦ R0+ ¦ f(x) ≥ 0", "person": "R+ mit 0", "partial": "R+"}),
    (FiniteSet(Tuple(0, 0), Tuple(1, 2)), {}, {"correct": "x=0,y=0 oder x=1,y=2"}),
    (FiniteSet(Tuple(0, 0), Tuple(1, 2)), {}, {"person": "x1=0, y1=0, x2=1, y2=2 ¦ Ursprung und (1,2)"}),
    (And(Eq(x, 2), Eq(y, -1)), {}, {"correct": "y=-1 x=2 ¦ x=2 / y=-1 ¦ x = 2, also y = -1"}),
    (And(Eq(x, 2), Eq(y, -1)), {}, {"wrong": "x=3 → y=-1"}),
    (LINEAR, {}, {"correct": "2x+4=10 I-4 ⏎ 2x=6 I:2 ⏎ x=3 ¦ 2x=6 /2 ⏎ x=3 ¦ 2x+4=10 ⏎ -4 -4 ⏎ 2x=6 ⏎ x=3"}),
    (LINEAR, {}, {"partial": "2x+4=10 ⏎ 2x=10 +4 ⏎ x=7"}),
    (TWO_CASES, {}, {"correct": "x-1=2 ⏎ x=3 ⏎ x-1=-2 ⏎ x=-1 ¦ x-1=2 ⏎ x-1=-2 ⏎ L={-1;3}"}),
    (TWO_CASES, {}, {"partial": "x-1=2 ⏎ x=3 ¦ x-1=2 ⏎ x=3 ⏎ x+1=-2 ⏎ x=-1"}),
    (Implies(p, q) & r, {}, {"correct": "(wenn p dann q) und r"}),
    (Xor(p, q), {}, {"person": "p oder q, aber nicht beide"}),
    ([{"A", "B"}, {"C", "D", "E"}], {}, {"person": "A-B, C-E"}),
    (list("CABD"), {}, {"person": "C A B D von hinten"}),
    (
        "konvergent",
        {},
        {"person": "Sie konvergiert ¦ converges ¦ nicht divergent", "wrong": "divergent"},
    ),
    ("Sattelpunkt", {}, {"person": "SP ¦ S.P.", "wrong": "HP"}),
    ("Minimum", {}, {"person": "Minima ¦ minimal", "wrong": "Maximum"}),
]


def outcome(verdict):
    return "person" if verdict in NEEDS_A_PERSON else verdict


@pytest.mark.parametrize(
    ("truth", "options", "expected", "answer"),
    [
        (truth, options, expected, answer)
        for truth, options, groups in CASES
        for expected, answers in groups.items()
        for answer in answers.split(" ¦ ")
    ],
)
def test_a_loose_spelling_gets_its_outcome(truth, options, expected, answer):
    assert outcome(check(answer.replace(" ⏎ ", "\n"), truth, **options).verdict) == expected


@pytest.mark.parametrize(
    ("wordings", "truth", "expected", "answers"),
    [
        ("wahr falsch", "A", "correct", "w ¦ ja ¦ stimmt ¦ true"),
        ("wahr falsch", "A", "wrong", "f ¦ nein ¦ stimmt nicht"),
        (
            "mehr wenig gleich",
            "B",
            "person",
            "B, A wäre Overfitting ¦ anything but B ¦ B can be excluded",
        ),
        ("eins zwei drei vier", "AC", "person", "A, C. B gilt nur für kleines k ¦ A, C im Gegensatz zu B"),
    ],
)
def test_words_beside_options_get_their_outcome(wordings, truth, expected, answers):
    texts, several = dict(zip("ABCD", wordings.split(), strict=False)), len(truth) > 1
    kind = replace(make_kind("choice", options=list(texts), several=several), wording=texts.get)
    for answer in answers.split(" ¦ "):
        mark = judge_by_truth(kind, Answer(answer), frozenset(truth) if several else truth)
        assert outcome(mark.verdict) == expected, answer


@pytest.mark.parametrize(
    ("truth", "options", "near", "far"),
    [
        (x / 3, {}, "0,33x", "0,35x"),
        (Eq(y, x / 3), {}, "y = 0,33x", "y = 0,35x"),
        (Matrix([t / 3, t]), {"free": [t]}, "s (0,33; 1)", "s (0,35; 1)"),
        (Matrix([1, 3]), {"up_to": "span"}, "(0,33; 1)", "(0,35; 1)"),
    ],
)
def test_a_failed_search_for_a_rounding_proves_nothing(monkeypatch, truth, options, near, far):
    monkeypatch.setattr("blattwerk.kinds.base.rounded_decimals.fitted", lambda *_: None)
    assert outcome(check(near, truth, **options).verdict) == "person"
    assert check(far, truth, **options).verdict == "wrong"


@pytest.mark.parametrize("hundredths", range(28, 40))
def test_just_the_slopes_that_are_out_of_reach_are_ruled_out(hundredths):
    start, reach = {a: Fraction(hundredths, 100), b: Fraction(0)}, {a: Fraction(1, 100)}
    assert is_ruled_out([(a * x + 5, x / 3 + b)], start, reach) == (hundredths not in (33, 34))


def test_setting_up_the_units_logs_nothing(caplog):
    with caplog.at_level(logging.WARNING):
        assert _registry.__wrapped__().Quantity(250, "ct").to("euro").magnitude == Fraction(5, 2)
    assert not caplog.records
