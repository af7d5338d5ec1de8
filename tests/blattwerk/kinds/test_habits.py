"""Right answers in students' habits, and the near misses beside them. All are invented and model-labelled."""

from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from authored import authored, marks
from sympy import (
    Abs,
    And,
    Derivative,
    Eq,
    FiniteSet,
    Integer,
    Interval,
    Matrix,
    Max,
    Or,
    Rational,
    atan,
    cos,
    diag,
    exp,
    eye,
    log,
    oo,
    sin,
    symbols,
)

from blattwerk import BlattwerkError, check
from blattwerk.grader.marking.check import prepared
from blattwerk.grader.notebooks.scope import NotebookScope

x, y, w = symbols("x y w", real=True)
PRIMITIVE = {"antiderivative": x, "constant": True}
FACTORED, WORKING = {"form": "factored"}, {"kind": "working"}
RATES = [[Rational(2, 3), 0], [1, Rational(1, 3)]]
TABLE = {"rows": ["a", "b"], "columns": ["TPR", "FPR"]}
LINEAR = (Eq(3 * x + 4, x + 10), Eq(x, 3))
QUADRATIC = (Eq(x**2 + x, 6), Or(Eq(x, 2), Eq(x, -3)))
SYSTEM = (And(Eq(x + y, 3), Eq(x - y, 1)), And(Eq(x, 2), Eq(y, 1)))
SPEED, M_S = Rational(25, 2), {"unit": "m/s"}
PAIR, SQUARE, ROOTS = Matrix([1, 2]), Matrix([[1, 2], [3, 4]]), FiniteSet(-7, 6)
GROUPS = [{"A", "C"}, {"B", "D"}]
WORDS = ["Überanpassung", "Overfitting"]

CASES = [
    (10, {}, "correct", r"5 über 2 ¦ {5 \choose 2} ¦ \$10"),
    (3, {}, "unreadable", "7 mod 4"),
    (Rational(1, 400), {}, "correct", "2,5 ‰"),
    (oo, {}, "correct", "float('inf')"),
    (Rational(5, 9), {"percent": True}, "correct", "5/9*100 = 55,56 %"),
    (90, {"unit": "min"}, "correct", "1 h 30 min ¦ 1 Stunde und 30 Minuten"),
    (90, {"unit": "min"}, "unreadable", "1 h 90 min ¦ 30 min 1 h"),
    (4, {"unit": "MB"}, "correct", "4000 KB ¦ 4 MByte"),
    (Rational(25, 2), {"unit": "€"}, "correct", "€12.50 ¦ EUR 12,50"),
    (5, {"unit": "J"}, "correct", "5 (kg*m^2)/s^2 ¦ 5 [J]"),
    (5, {"unit": "um"}, "correct", r"5\,\mu m"),
    (sin(x) * cos(x), {}, "correct", "sinxcosx ¦ Sin(x)Cos(x) ¦ d/dx sin(x)^2/2 = sin x cos x"),
    (Max(0, x), {}, "correct", "max{0, x} ¦ np.maximum(0, x)"),
    (x**2 + 1, {}, "wrong", "y^2 + 2 ¦ x^2 + c + 3"),
    (x**2 + 1, {}, "unreadable", "y^2 + 1 ¦ x^2 + 1 + y - y"),
    (x**2 + x - 6, FACTORED, "correct", "(x + 3)(x - 2) = x^2 + x - 6"),
    (Integer(12), FACTORED, "correct", "2^2 * 3"),
    (Integer(12), FACTORED, "wrong_form", "12 ¦ 4 * 3"),
    (
        x * log(x) - x,
        PRIMITIVE,
        "correct",
        "xlnx - x (+C) ¦ xlnx - x + c mit c aus R ¦ x ln x - x + Konstante",
    ),
    (log(Abs(x)), PRIMITIVE, "unreadable", "ln|x| + b"),
    (atan(x), PRIMITIVE, "correct", "-arccot(x) + C"),
    (diag(1, 2), {}, "correct", r"diag(1, 2) ¦ np.diag([1,2]) ¦ \operatorname{diag}(1; 2) ¦ I + diag(0, 1)"),
    (2 * eye(2), {}, "correct", "2I ¦ 2 E_2 ¦ 2*np.eye(2)"),
    (Matrix([3, 4]), {}, "wrong", "(1, 1) oder (2, 2)"),
    (Matrix([3, 4]), {}, "unreadable", "(3, 4) oder (2, 2)"),
    (RATES, TABLE, "correct", "TPR: 2/3, 1 ⏎ FPR: 0, 1/3 ¦ TPR FPR ⏎ a 0.67 0 ⏎ b 1 0.33"),
    (FiniteSet(-7, 6), {}, "correct", r"{-7|6} ¦ x1=6 x2=-7 ¦ [-7.  6.] ¦ x_1 = 6 \quad x_2 = -7"),
    (FiniteSet(1, 2, 3), {}, "wrong", "{{1, 2}, 3}"),
    (FiniteSet((1, 2), (3, 4)), {}, "correct", "P1(1|2), P2(3|4) ¦ (x,y) = (1,2) or (x,y) = (3,4)"),
    (FiniteSet((1, 2)), {}, "correct", "x = 1, y = 2"),
    (Interval(0, oo), {}, "correct", "x => 0 ¦ >= 0 ¦ alle x >= 0 ¦ [-1, oo) & [0, oo)"),
    (Interval.open(0, Rational(1, 4)), {}, "correct", "0 < x < 2/8 = 0,25"),
    (Eq(y, 3 - 2 * x), {}, "correct", "y(x) = 3 - 2x ¦ {(x, y) | 2x + y = 3} ¦ 2x + y = 3, also y = 3 - 2x"),
    (Eq(x * y, 1), {}, "correct", "x(y) = 1"),
    (Abs(x) > 3, {}, "correct", "x ∉ [-3,3] ¦ x < -3, x > 3 ¦ (x<-3) | (x>3) ¦ not -3 <= x <= 3"),
    (And(Eq(x, 1), Eq(y, 2)), {}, "correct", "(x, y) = (1, 2)"),
    (WORDS, {}, "correct", "Overfitting (Überanpassung) ¦ Das Modell leidet unter Overfitting"),
    (WORDS, {}, "correct", "Overfitting, weil es nicht generalisiert ¦ Overfitting, nicht Underfitting"),
    (WORDS, {}, "wrong", "Underfitting, nicht Overfitting"),
    (WORDS, {}, "review", "Das ist kein Overfitting"),
    (WORDS, {}, "review", "Overfitting / Underfitting ¦ Es ist Underfitting oder es ist Overfitting"),
    (
        LINEAR,
        WORKING,
        "correct",
        "2x = 6 ⏎ x = 3 ⏎ Probe: 3*3 + 4 = 3 + 10 ¦ 2x = 6; x = 3 ¦ 2x = 6 ⏎ x = 3 ✓",
    ),
    (LINEAR, WORKING, "correct", "2x + 4 = 10 / -4 ⏎ 2x = 6 / :2 ⏎ x = 3 ¦ 2x + 4 = 10 (subtract 4) ⏎ x = 3"),
    (LINEAR, WORKING, "correct", "-2x = -6 ⏎ x = -6 / -2 ⏎ x = 3"),
    (LINEAR, WORKING, "wrong", "x = 1 ⏎ 2x = 2 ⏎ 3x = 3 ⏎ x = 1"),
    (QUADRATIC, WORKING, "correct", "x1,2 = -1/2 ± √(1/4 + 6) ⏎ x_1 = 2 ⏎ x_2 = -3"),
    (QUADRATIC, WORKING, "correct", "(x - 2)(x + 3) = 0 ⏎ x = 2 ⏎ x = -3 ¦ x = 2 oder ⏎ x = -3"),
    (QUADRATIC, WORKING, "correct", "x1 = (-1 + 5)/2 = 2 ⏎ x2 = (-1 - 5)/2 = -3"),
    (QUADRATIC, WORKING, "partial", "(x - 2)(x + 3) = 0 ⏎ x = 2 ⏎ x = 3"),
    (QUADRATIC, WORKING, "correct", "p = 1, q = -6 ⏎ x = 2 oder x = -3"),
    (LINEAR, WORKING, "correct", "2x = 6 ⏎ x = 3 ⏎ 3*3 + 4 = 13"),
    (SYSTEM, WORKING, "correct", "2x = 4 ⏎ x = 2 ⏎ 2 + y = 3 ⏎ y = 1"),
    (SYSTEM, WORKING, "partial", "2x = 4 ⏎ x = 2 ⏎ 2 + y = 3 ⏎ y = 5 ¦ 2x = 4 ⏎ x = 2"),
    (SYSTEM, WORKING, "wrong", "x + y = 3 ¦ 0 = 0"),
    (Eq(sin(x), 0), {}, "correct", "cos(x)^2 = 1"),
    (Eq(x, 1), {}, "unreadable", "y = 1"),
    (Eq(x, 1), {}, "wrong", "y = 2"),
    ((Eq(2 * w, x), Eq(w, x / 2)), WORKING, "correct", r"w* = x/2 ¦ \hat{w} = x/2"),
    (
        (Derivative(x**2 * exp(x), x), x * (x + 2) * exp(x)),
        WORKING,
        "correct",
        "2x e^x + x^2 e^x ¦ (x^2 + 2x)e^x",
    ),
    (((x + 1) ** 3 - x**3 - 2 * x**2 - x - 1, x * (x + 2)), WORKING, "correct", "x^2 + 2x"),
    ((x**2 + 4 * x + 1, (x + 2) ** 2 - 3), WORKING, "partial", "x(x + 4) + 1"),
    (18, {"count": True}, "correct", "17,33 ≈ 18 ¦ 52/3 = 17,33 ≈ 18 ¦ 17,33, also 18"),
    (18, {"count": True}, "unreadable", "16,9 ≈ 18"),
    (SPEED, M_S, "correct", "12,5 m/s nach rechts ¦ 12,5 m/s nach links ¦ 12,5 m/s flat"),
    (SPEED, M_S, "correct", "12,5 m/s, also 45 km/h ¦ 12,5 m/s bzw. 45 km/h"),
    (SPEED, M_S, "correct", "12,5 M/S ¦ 12,5 m/S ¦ 45 KM/H"),
    (5, {"unit": "mW"}, "wrong", "5 MW ¦ 5 KM/H"),
    (SPEED, M_S, "unreadable", "12,5 m/s bzw. 50 km/h"),
    (SPEED, M_S, "wrong", "12,5 m/s kg ¦ 12,5 m s"),
    (PAIR, {}, "correct", "w = (1,2) -> Minimum ¦ (1,2) # Gewichte ¦ 1, 2, weil der Gradient 0 ist"),
    (PAIR, {}, "correct", "x=1 y=2 ¦ grad f(3,4) = (1,2)"),
    (PAIR, {}, "unreadable", "siehe oben ¦ (1,2) -> vielleicht ¦ (1,2) = Minimum"),
    (PAIR, {}, "unreadable", "(1,2) (nicht normiert)"),
    (RATES, TABLE, "unreadable", "[[0,67,0],[1,0,33]]"),
    (RATES, TABLE, "correct", "FPR TPR ⏎ a 0 2/3 ⏎ b 1/3 1 ¦ TPR FPR ⏎ b 1 1/3 ⏎ a 2/3 0"),
    (RATES, TABLE, "correct", "| |FPR|TPR| ⏎ |-|-|-| ⏎ |b|1/3|1| ⏎ |a|0|2/3|"),
    (RATES, TABLE | {"rows": [8, 5]}, "correct", "|t|TPR|FPR| ⏎ |5|1|1/3| ⏎ |8|2/3|0| ¦ [8 2/3 0; 5 1 1/3]"),
    (RATES, TABLE | {"rows": [8, 5]}, "correct", "TPR FPR ⏎ 0 2/3 0 ⏎ 1 1 1/3"),
    (RATES, TABLE, "wrong", "FPR TPR ⏎ a 2/3 0 ⏎ b 1 1/3"),
    (LINEAR, WORKING, "correct", "2x = 6, weil man x und 4 abzieht ⏎ x = 3"),
    (PAIR, {}, "blank", "w = ¦ (?, ?) ¦ w1 = (...; ...)"),
    (SQUARE, {}, "correct", "1 2 / 3 4 ¦ a11=1, a12=2, a21=3, a22=4 ¦ a₁₁ = 1, a₂₁ = 3, a₁₂ = 2, a₂₂ = 4"),
    (ROOTS, {}, "correct", "6 -7 ¦ -7 6 ¦ 6 / -7 ¦ {6, -7}, weil (x-6)(x+7)=0"),
    (ROOTS, {}, "correct", "x = 6, weil 36 + 6 - 42 = 0, und x = -7"),
    (ROOTS, {}, "wrong", "- ¦ (x-6)(x+7) = 0"),
    (FiniteSet(-1), {}, "correct", "6 -7"),
    (FiniteSet(), {}, "correct", "keine, da D < 0 ¦ gibt es nicht ¦ none"),
    (FiniteSet(), {}, "unreadable", "-"),
    (
        Interval.open(0, 1),
        {},
        "correct",
        "zwischen 0 und 1 ¦ η liegt zwischen 0 und 1 ¦ 0 < x < 1, da es sonst wächst",
    ),
    (Interval(0, 1), {}, "correct", "von 0 bis 1 ¦ from 0 to 1 ¦ von 0 bis einschließlich 1"),
    (Interval(0, 1), {}, "correct", "zwischen 0 und 1 (einschließlich) ¦ between 0 and 1, inclusive"),
    (Interval(0, 1), {}, "unreadable", "von 0 bis 1 ausschließlich ¦ zwischen 0 und einschließlich 1"),
    (Interval.open(0, 1), {}, "partial", "zwischen 0 und 1 einschließlich"),
    (Interval.open(0, 1), {}, "unreadable", "nie zwischen 0 und 1 ¦ outside from 0 to 1"),
    (ROOTS, {}, "correct", "6 weil positiv und -7 ¦ {6; -7} wegen Teilern 6 und 7"),
    (Rational(8, 3), {}, "correct", "8/3 → 2,7 ¦ v = 8/3 => v = 2,66 ¦ 8/3 → 2,67"),
    (ROOTS, {}, "correct", "6; -7 weil Teiler von 42 und 84"),
    (ROOTS, {}, "correct", "6, weil 36 + 6 - 42 = 0 und -7"),
    (ROOTS, {}, "unreadable", "x=6, da x=-7 ebenfalls ¦ x = 6, weil es passt, und x = 7"),
    (Rational(8, 3), {}, "imprecise", "2,667 → 2,7"),
    (Rational(8, 3), {}, "unreadable", "8/3 → 2,9 ¦ 8/3 → 3"),
    (Eq(y, 3 - 2 * x), {}, "correct", "y = 3 - 2x, weil w^T x = 0 ¦ Die Gerade y = 3 - 2x"),
    (WORDS, {}, "review", "overfit ¦ überangepasst ¦ Das Modell overfittet"),
    (WORDS, {}, "wrong", "underfit ¦ unterangepasst ¦ Overflow"),
    (
        list("BCAD"),
        {},
        "correct",
        "B, C, A, D, weil der Anfang zuerst kommt ¦ zuerst B, dann C, A, zuletzt D",
    ),
    (list("BCAD"), {}, "unreadable", "zuletzt D, zuerst B, dann C, dann A ¦ C, A, D, zuerst B"),
    ("wahr", {}, "correct", "Die Aussage ist wahr ¦ Das ist wahr."),
    (x * (y + 1), {}, "correct", "a) x (y + 1) ¦ (x) (y + 1)"),
    (Interval.open(0, 1) | Interval.open(2, 3), {}, "correct", "]0;1[U]2;3[ ¦ 0<x<1 ∪ 2<x<3 ¦ (0,3)-[1,2]"),
    (PAIR, {}, "correct", "The point is (1, 2). ¦ 0,5(2;4) ¦ (1, 2), nicht (2, 1)"),
    (GROUPS, {}, "correct", "{A, C} und der Rest ¦ {A, C}, {B, D}, weil A nah an C liegt"),
]


@pytest.mark.parametrize(("truth", "options", "verdict", "answers"), CASES, ids=[case[3] for case in CASES])
def test_each_spelling_gets_the_verdict_of_a_fair_marker(truth, options, verdict, answers):
    for answer in answers.split(" ¦ "):
        assert check(answer.replace(" ⏎ ", "\n"), truth, **options).verdict == verdict, answer


@pytest.mark.parametrize("truth", [3, x, PAIR, Eq(x, y), LINEAR, WORDS, GROUPS, list("BA")])
def test_every_kind_takes_the_same_placeholders_for_blank(truth):
    for answer in ("", "\t", "...", "…", "??", "-", "–", "—", "_", "/", "keine Ahnung", "k.A."):
        assert check(answer, truth).verdict == "blank", answer


@pytest.mark.parametrize(
    ("answer", "truth", "options", "verdict"),
    [
        (np.float32(25 / 9), Rational(25, 9), {}, "correct"),
        (Fraction(6, 8), Rational(3, 4), {"form": "lowest_terms"}, "correct"),
        (0.75, Rational(3, 4), {"form": "lowest_terms"}, "wrong_form"),
        ([{x: 1, y: 2}], And(Eq(x, 1), Eq(y, 2)), {}, "correct"),
        (pd.DataFrame([[2 / 3, 0], [1, np.nan]]), RATES, TABLE, "partial"),
    ],
)
def test_check_judges_computed_answers(answer, truth, options, verdict):
    assert check(answer, truth, **options).verdict == verdict


def test_check_refuses_an_answer_that_is_no_data():
    with pytest.raises(BlattwerkError, match="plain data"):
        check(print, 1)


EXERCISE = """
@exercise.number()
def mean(predictions):
    return Rational(sum(predictions), 3)

@exercise.number()
def bias(mean, f0):
    return mean - f0

@exercise.number()
def root():
    return 2 + 3 * I

@exercise.text()
def why():
    pass
"""


@pytest.fixture
def item(tmp_path):
    sections = dict.fromkeys(("mean", "bias", "root", "why"), ())
    return authored(tmp_path, EXERCISE, sections, "{'predictions': [15, 18, 19], 'f0': 21}")


def test_a_worked_slip_that_equals_a_given_keeps_its_follow_through(item):
    assert marks(item, mean="(15 + 29 + 19)/3 = 21", bias="0")["bias"].verdict == "follow_through"
    assert marks(item, mean="21", bias="0")["bias"].verdict == "wrong"


def test_a_letter_goes_to_a_person_only_if_a_value_of_the_sheet_makes_it_right(item):
    assert marks(item, bias="52/3 - f")["bias"].verdict == "unreadable"
    assert marks(item, bias="52/3 + f")["bias"].verdict == "wrong"


def test_feedback_names_the_wrong_part_of_a_complex_number(item):
    notes = [marks(item, root=text)["root"].note.key for text in ("2 + 7i", "9 + 3i", "9 + 7i")]
    assert notes == ["imaginary_part", "real_part", "both_parts"]


def test_free_text_that_gives_up_is_blank(item):
    assert marks(item, why="-")["why"].verdict == "blank"
    assert marks(item, why="Keine Ahnung.")["why"].verdict == "blank"
    assert marks(item, why="Keine Ahnung, aber die Varianz sinkt.")["why"].verdict == "review"


def test_unquoted_groups_are_typed_even_if_a_given_has_an_items_name(monkeypatch):
    kind, _ = prepared([{"A", "C"}, {"B", "D"}], "groups", {"items": list("ABCD")})
    scope = NotebookScope([], "b", {"q1_groups": kind})
    monkeypatch.setattr(scope, "_bound", lambda variable: {"A"})
    assert scope.is_typed("q1_groups", "{A, C}, {B, D}")
