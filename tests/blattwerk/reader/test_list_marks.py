"""Words and marks beside the members of a list. All answers are invented."""

import pytest
from sympy import EmptySet, Eq, FiniteSet, I, Interval, Matrix, Symbol, log, oo, sqrt

from blattwerk import check
from blattwerk.verdicts import NEEDS_A_PERSON

THROWN_OUT = [
    "x1 = -2 (entfällt), x2 = 3",
    "x1 = 3, x2 = -2 entfällt",
    "x = 3 oder x = -2 (keine Lösung)",
    "x=-2 (Scheinlösung); x=3",
    "x1=-2 (nicht in D), x2=3",
    "x1=-2 ∉ D, x2=3",
    "x1 = -2 ↯, x2 = 3",
    "(x1=-2), x2=3",
    "x1=-2 (negativ, entfällt), x2=3",
    "x1=-2 (nicht sinnvoll)\nx2=3",
    "x1=-2 (falsch), x2=3 (richtig)",
    "x1 = -2 entfällt, da negativ; x2 = 3",
    "x = -2 (rejected) or x = 3",
    "x=3, x=-2 is extraneous",
]


def outcome(text, truth):
    verdict = check(text, truth).verdict
    return "person" if verdict in NEEDS_A_PERSON else verdict


@pytest.mark.parametrize("text", THROWN_OUT)
def test_a_solution_that_is_thrown_out_does_not_count(text):
    truths = (FiniteSet(3), 3, FiniteSet(-2, 3), -2)
    assert [outcome(text, truth) for truth in truths] == ["correct", "correct", "person", "person"]


@pytest.mark.parametrize(
    ("text", "truth"),
    [
        ("* 2\n* 3", FiniteSet(2, 3)),
        ("• 2\n• 3", FiniteSet(2, 3)),
        ("- -2\n- 3", FiniteSet(-2, 3)),
        ("- 2\n- 3", FiniteSet(-2, -3)),
        ("1. 5\n2. 7", FiniteSet(5, 7)),
        ("2 (doppelt), 3", FiniteSet(2, 3)),
        ("5 (2-fach), 7 (einfach)", FiniteSet(5, 7)),
        ("1) 5\n2) 7", Matrix([5, 7])),
        ("- x = 5\n- y = 7", Matrix([5, 7])),
        ("- 2, 0\n- -1, 3", Matrix([[2, 0], [-1, 3]])),
        ("5 (nicht gerundet)", 5),
        ("negativ unendlich", -oo),
        ("D = -3 < 0, keine Lösung", EmptySet),
    ],
)
def test_bullets_numbers_and_multiplicities_are_passed_over(text, truth):
    assert outcome(text, truth) == "correct"


@pytest.mark.parametrize(
    ("text", "truth"),
    [
        ("- 2\n- 3", FiniteSet(2, 3)),
        ("x = -2 (blorp), x = 3", FiniteSet(3)),
        ("x = -2 (gilt nie), x = 3", FiniteSet(-2, 3)),
        ("(5 (nicht); 7)", Matrix([5, 7])),
        ("1. Zeile: 2 0\n2. Zeile: -1 3", Matrix([[2, 0], [-1, 3]])),
        ("1. Spalte: 2 0\n2. Spalte: -1 3", Matrix([[2, 0], [-1, 3]])),
        ("first row (2,0), second row (-1,3)", Matrix([[2, 0], [-1, 3]])),
        ("x > 1 aber kleiner 4", Interval.open(1, 4)),
        ("1 < x < 4 mit Rändern", Interval.open(1, 4)),
        ("q < 0\nkeine Lösung", EmptySet),
        ("keine eindeutige Lösung", EmptySet),
        ("log3 zur Basis 2", log(3, 2)),
        ("20 Grad unter null", 20),
        ("5 (keine Lösung)", 5),
        ("doppelt so viel wie 5", 5),
        ("Vielfaches von 5", 5),
        ("conjugate of 1+2i", 1 + 2 * I),
    ],
)
def test_words_that_may_change_a_value_go_to_a_person(text, truth):
    assert outcome(text, truth) == "person"


@pytest.mark.parametrize(
    ("ending", "expected"),
    [
        ("x1 = 3, x2 = -2 (entfällt)", "correct"),
        ("x1 = -2 (Scheinlösung)\nx2 = 3", "correct"),
        ("x1 = 3, (x2 = -2)", "correct"),
        ("x = 3 oder x = -2\nProbe: √9 = 3, aber √4 ≠ -2\nx = 3", "correct"),
        ("x = 3 oder x = -2\nProbe:\n√9 = 3\n√4 = 2\nL = {3}", "correct"),
        ("x = 3 oder x = -2\nProbe: √4 ≠ -2", "person"),
        ("x = 3 oder x = -2\nProbe: √9 = 3", "partial"),
        ("x1 = 3 (entfällt), x2 = -2", "person"),
    ],
)
def test_a_derivation_may_throw_out_what_squaring_has_added(ending, expected):
    x = Symbol("x", real=True)
    truth = (Eq(sqrt(x + 6), x), Eq(x, 3))
    assert outcome(f"x + 6 = x²\n{ending}", truth) == expected


@pytest.mark.parametrize(
    ("text", "verdict"), [("* b: 3; 4\n* a: 1; 2", "correct"), ("a: 1/2\nb: 3/4", "unreadable")]
)
def test_a_tables_labels_hold_behind_bullets_and_its_slashes_may_separate(text, verdict):
    assert check(text, [[1, 2], [3, 4]], rows=["a", "b"], columns=["TPR", "FPR"]).verdict == verdict
