"""Vectors, matrices and tables, as people type and compute them."""

import json
import random
from fractions import Fraction

import numpy as np
import pytest
from authored import authored, marks
from sympy import I, Matrix, Rational, Symbol, Tuple, eye, sqrt

from blattwerk import check
from blattwerk.grader.marking.check import prepared
from blattwerk.kinds import Answer, Grid, Unreadable, VariantSetting, answer_cell, make_kind
from blattwerk.maths.computed import decode
from blattwerk.recorder.encoder import encode

x = Symbol("x", real=True)
W = Matrix([Rational(7, 11), Rational(5, 11)])
P = Tuple(3, -4)
HALVES = Matrix([Rational(3, 2), Rational(5, 2)])
A = Matrix([[5, 4], [3, 12]])
WIDE = Matrix([[1, 2, 3], [4, 5, 6]])


def cases(table):
    return [pytest.param(truth, text, id=text) for truth, texts in table for text in texts]


RIGHT = [
    (W, ["(7/11, 5/11)", "(0,64; 0,45)", "(0,64, 0,45)", "(0,64 | 0,45)", "[0.64 0.45]", "0,64 0,45"]),
    (W, ["(0,64,0,45)", "w = (7/11; 5/11) ≈ (0,64; 0,45)", "1/11 (7, 5)", "(7, 5)/11", "1/11·(7; 5)^T"]),
    (W, [r"\frac{1}{11}\begin{pmatrix}7\\5\end{pmatrix}", r"\begin{bmatrix}0{,}64\\0{,}45\end{bmatrix}"]),
    (
        W,
        [
            r"\begin{pmatrix}\frac{7}{11}\\\frac{5}{11}\end{pmatrix}",
            r"\begin{pmatrix}7/11 \ 5/11\end{pmatrix}",
        ],
    ),
    (W, ["\begin{pmatrix}\frac{7}{11}\\ \frac{5}{11}\\end{pmatrix}", r"\hat{w} = (0.64, 0.45)^\top"]),
    (W, ["array([0.63636364, 0.45454545])", "Matrix([[7/11], [5/11]])", "0,64\n0,45", "ca. (0,64; 0,45)"]),
    (W, ["w_0 = 0,64, w_1 = 0,45", "w0 = 7/11 und w1 = 5/11", "(Fraction(7, 11), Fraction(5, 11))"]),
    (W, [r"$\vec{w} = \left( \frac{7}{11}, \frac{5}{11} \right)^{T}$", "w* = (0,64; 0,45)ᵀ", "(64 %; 45 %)"]),
    (W, ["(X^T X + 2I)^{-1} X^T y = (7/11, 5/11)", "(7/11 ≈ 0,64; 5/11 ≈ 0,45)", "w^T = [0.64, 0.45]"]),
    (P, ["(3,-4)", "P(3|-4)", "S (3 | −4)", "3, -4", "[3 -4]", "<3, -4>", "⟨3, -4⟩", "(x, y) = (3, -4)"]),
    (P, ["Der Scheitel liegt bei (3|-4).", "(3, -4) ist der Punkt", "Lösung: (3; -4)", "x = 3, y = -4"]),
    (P, [r"\binom{3}{-4}", "-(-3, 4)", "(1, 1) + 2*(1, -2.5)", "[[3, -4]]", "[3. -4.]", "(1 + 2, -2 - 2)"]),
    (
        P,
        [
            "(3, -4), weil die Ableitung dort 0 ist",
            "Der Punkt ist P = (3|-4)",
            "(3,-4,)",
            "∇f(1, 2) = (3, -4)",
        ],
    ),
    (P, ["y = -4, x = 3", "x_2 = -4, x_1 = 3", "3i - 4j", "v = -4j + 3i", "(3.00, -4.00) to 2dp"]),
    (Tuple(1, 0, -2), ["z = -2, y = 0, x = 1", "i - 2k"]),
    (Tuple(3, 4), ["(3,4)", "3,4", "(3 4)", "S(3/4)", "(3 / 4)"]),
    (Matrix([Rational(1, 2), 3]), ["(1/2,3)", "(0,5 / 3)"]),
    (HALVES, ["(1,5, 2,5)", "(1,5,2,5)", "[1,5 2,5]", "(1 1/2; 2 1/2)", "0,5 * (3; 5)", "(3/2,5/2)"]),
    (Matrix([2 * x, abs(x)]), ["(2x, |x|)", "(2 x; abs(x))", "[x + x, sqrt(x^2)]", "∇f = (2*x, |x|)"]),
    (Matrix([2 * x, x**2]), ["x * (2, x)", r"\begin{pmatrix} 2 x \\ x^{2} \end{pmatrix}", "(2x | x²)"]),
    (Matrix([1 + 2 * I, 3]), ["[1+2j 3]", "(1 + 2i; 3)"]),
    (
        A,
        [
            "[[5,4],[3,12]]",
            "[5 4; 3 12]",
            "[5,4;3,12]",
            "((5, 4), (3, 12))",
            "{{5, 4}, {3, 12}}",
            "5 4\n3 12",
        ],
    ),
    (A, ["[[ 5  4]\n [ 3 12]]", "(5|4; 3|12)", "(5 4 | 3 12)", "[5, 4], [3, 12]", "| 5 | 4 |\n| 3 | 12 |"]),
    (A, ["[[5, 3], [4, 12]]^T", "1/2 * [[10, 8], [6, 24]]", "X^T X + λI = [[5, 4], [3, 12]]", "5\t4\n3\t12"]),
    (
        A,
        [
            r"\begin{pmatrix} 5 & 4 \\ 3 & 12 \\ \end{pmatrix}",
            "[[3, 4], [3, 10]] + 2 [[1, 0], [0, 1]] = [5 4; 3 12]",
        ],
    ),
    (A, ["np.array([[5., 4.], [3., 12.]])", "[\n [5, 4],\n [3, 12],\n]", "[5 4]\n[3 12]", "[5, 4,\n 3, 12]"]),
    (A / 2, ["[[2,5; 2]; [1,5; 6]]", "[2,5 2; 1,5 6]", "[[2,5, 2], [1,5, 6]]"]),
    (WIDE, ["[1,2,3;4,5,6]", "[[1], [2]] [[0, 0, 0]] + [[1, 2, 3], [4, 5, 6]]"]),
]


@pytest.mark.parametrize(("truth", "text"), cases(RIGHT))
def test_ordinary_spellings_are_correct(truth, text):
    assert check(text, truth).verdict == "correct"


UNSURE = [
    (
        P,
        [
            "(3, -4) oder (4, 3)",
            "nicht (3, -4)",
            "(3, -4",
            "P = (3, -4), P = (4, 3)",
            "(3, -4)?",
            "{3, -4}",
            "2P = (3, -4)",
            "±(3, -4)",
        ],
    ),
    (P, ["y = 3, x = -4", "(3, 4) = (3, -4)", "minus (3, -4)", "das Doppelte von (3, -4)", "1 + 2 (3, -4)"]),
    (P, ["(3, -4), (4, 3)x", "(3, -4) zum Quadrat", "(3, -4)^2", "t * (3, -4)", "(3 oder 4, -4)"]),
    (P, ["x2 = 3, x1 = -4", "1 + 3i - 4j", "3j - 4i"]),
    (Matrix([Rational(3, 2), 2]), ["(1,5,2)"]),
    (A, ["[[5, 4], [3, 12]]^-1", r"\begin{vmatrix} 5 & 4 \\ 3 & 12 \end{vmatrix}", "det [[5, 4], [3, 12]]"]),
    (A, ["Die Inverse von [[5, 4], [3, 12]]", "B [[5, 4], [3, 12]] C"]),
]


@pytest.mark.parametrize(("truth", "text"), cases(UNSURE))
def test_what_might_mean_something_else_earns_nothing_by_itself(truth, text):
    assert check(text, truth).share == 0


@pytest.mark.parametrize(
    ("truth", "text", "verdict", "share", "note"),
    [
        (A, "[[5, 4], [3, 11]]", "partial", Fraction(3, 4), "cells"),
        (A, "[[5, 4], [?, ...]]", "partial", Fraction(1, 2), "cells"),
        (A, "[[5, 3], [4, 12]]", "partial", Fraction(1, 2), "transposed"),
        (A, "[5, 4, 3, 12]", "wrong", 0, "shape"),
        (A, "[5 4; 3]", "wrong", 0, "ragged"),
        (WIDE, "[[1,4],[2,5],[3,6]]", "wrong", 0, "turned"),
        (W, "(0,6; 0,45)", "imprecise", Fraction(3, 4), None),
        (W, "(5/11, 7/11)", "wrong", 0, "no_entry"),
        (P, "(3, -4, 0)", "wrong", 0, "too_long"),
        (Tuple(1, 2), "(1,2,3)", "wrong", 0, "too_long"),
        (P, "3", "wrong", 0, "too_short"),
        (P, "[3, -4; 3, -4]", "wrong", 0, "shape"),
        (Matrix([[1, 2]]), "[[1], [2]]", "wrong", 0, "turned"),
        (P, "[..., ...]", "blank", 0, None),
        (P, "keine Ahnung", "blank", 0, None),
    ],
)
def test_each_right_entry_earns_its_share_and_a_wrong_shape_is_named(truth, text, verdict, share, note):
    found = check(text, truth)
    assert (found.verdict, found.share, found.note and found.note.key) == (verdict, share, note)


def test_feedback_marks_the_wrong_entries():
    found = check("[[5, 4], [3, 11]]", A)
    assert found.note.fields["places"] == "(2; 2)"
    assert found.reading.latex("de") == r"\begin{pmatrix} 5 & 4 \\ 3 & \boxed{11} \end{pmatrix}"


@pytest.mark.parametrize(
    ("up_to", "text", "verdict"),
    [
        ("scale", "(-2, -4, 0)", "correct"),
        ("scale", "(0,45; 0,89; 0)", "correct"),
        ("scale", "1/sqrt(5) (1, 2, 0)", "correct"),
        ("scale", "t * (1, 2, 0)", "correct"),
        ("scale", "[-0.4472135954999579, -0.8944271909999159, 1e-17]", "correct"),
        ("scale", "(0, 0, 0)", "wrong"),
        ("scale", "(1, 3, 0)", "wrong"),
        ("scale", "(1, -2, 0)", "wrong"),
        ("scale", "(0.01, 0.01, 0)", "wrong"),
        ("scale", "(1, ?, 0)", "wrong"),
        ("sign", "(-1, -2, 0)", "correct"),
        ("sign", "±(1, 2, 0)", "correct"),
        ("sign", "(2, 4, 0)", "partial"),
    ],
)
def test_a_vector_up_to_scale_or_sign(up_to, text, verdict):
    assert check(text, Matrix([1, 2, 0]), up_to=up_to).verdict == verdict


def test_random_multiples_rounded_to_two_places_are_correct_and_other_directions_are_not():
    rng = random.Random(1)
    for _ in range(60):
        truth = [rng.choice([-1, 1]) * rng.randint(1, 9) for _ in range(3)]
        typed = np.array(truth) * rng.uniform(0.2, 3)
        assert check(str(typed.round(2).tolist()), truth, up_to="scale").verdict == "correct", typed
        assert check(str((typed * [1, 1.3, 1]).round(2).tolist()), truth, up_to="scale").share == 0, typed


def test_entries_take_the_precision_options_of_numbers():
    assert check("(0.64, 0.45)", W, places=3).verdict == "imprecise"
    assert check("(0.636, 0.455)", W, places=3).verdict == "correct"
    assert check("(0.71, 1.41)", np.array([0.5**0.5, 2**0.5]), approximate=True).verdict == "correct"


@pytest.mark.parametrize(
    "text", ["[" + "1, " * 300 + "1]", "1 " * 300, "[" * 100 + "1" + "]" * 100, "(1, 2)" * 5000, "a" * 9000]
)
def test_input_past_the_limits_is_refused(text):
    assert check(text, P).reason in ("too_many_entries", "over_limit")


def test_a_web_form_reads_back_entry_by_entry():
    rng = random.Random(2)
    spellings = {"1,5": Rational(3, 2), "-2": -2, "1 / 4": Rational(1, 4), "2 sqrt(2)": 2 * sqrt(2), "": 7}
    spellings |= {"(1+2)": 3, "max(1, 2)": 2, "1 000": 1000}
    for _ in range(100):
        rows, columns = rng.randint(1, 3), rng.randint(1, 3)
        typed = rng.choices(list(spellings), k=rows * columns)
        truth = Matrix(rows, columns, [spellings[each] for each in typed])
        found = check(Grid(rows, columns).text(typed), truth, kind="matrix")
        assert found.share == 1 - Fraction(typed.count(""), len(typed)), typed


def computed(value, truth, **options):
    kind, _ = prepared(truth, None, options)
    return check(kind.data_to_text(decode(json.loads(encode(value)))), truth, **options).verdict


def test_computed_values_are_marked_like_typed_ones():
    import pandas as pd

    floats = np.array([7, 5]) / 11
    for value in (floats, floats[:, None], floats[None, :], W, list(W), pd.Series(floats), ["0,64", "5/11"]):
        assert computed(value, W) == "correct"
    assert computed(np.array(A.tolist(), float), A) == computed(A, A) == "correct"
    assert computed(np.linalg.inv([[5, 4], [3, 12]]) @ [[5, 4], [3, 12]], eye(2)) == "correct"
    with pytest.raises(Unreadable):
        computed({3, -4}, P)
    labels = {"rows": ["a", "b"], "columns": ["TPR", "FPR"]}
    frame = pd.DataFrame({"fpr": [12, 4], "extra": [0, 0], "tpr": [3, 5]}, index=["b", "a"])
    for value in (frame, frame.T, pd.DataFrame([[5, 4], [3, 12]]), {"FPR": [4, 12], "TPR": [5, 3]}):
        assert computed(value, A, **labels) == "correct"


def test_a_line_of_a_table_is_arranged_by_a_series_labels_or_written_as_a_phrase():
    import pandas as pd

    limits, labels = Matrix([[2, 8]]), {"rows": ["mean"], "columns": ["low", "high"]}
    for value in (pd.Series({"high": 8, "low": 2}), {"High": 8, "Low": 2}, pd.Series([2, 8])):
        assert computed(value, limits, **labels) == "correct"
    right = [
        "5 ± 3",
        "KI = 5,0 +- 2*1,5",
        "2 ≤ μ ≤ 8",
        "von 2 bis 8",
        "μ ∈ ]2; 8[",
        "2 - 8",
        "High: 8, low = 2",
    ]
    wrong = ["5 ± 2", "3 < x < 9", "high: 2; low: 8"]
    verdicts = {text: check(text, limits, **labels).verdict for text in right + wrong}
    assert verdicts == dict.fromkeys(right, "correct") | dict.fromkeys(wrong, "wrong")


def test_a_table_may_be_listed_by_column_where_its_shape_shows_that():
    assert check("[[1, 4], [2, 5], [3, 6]]", WIDE, kind="table").verdict == "correct"
    assert check("[[5, 3], [4, 12]]", A, kind="table").verdict == "partial"


def test_rows_may_have_names_and_come_in_any_order_where_that_is_allowed():
    for text in ("μ1 = (5; 4), μ2 = (3; 12)", "m_2 = (3|12); m_1 = (5|4)", "(5|4) und (3|12)"):
        assert check(text, A).verdict == "correct"
    assert check("[3 12; 5 4]", A).verdict == "wrong"
    shares = [
        check(text, A, up_to="row_order").share for text in ("[3 12; 5 4]", "[3 12; 5 0]", "[5 4; 5 4]")
    ]
    assert shares == [1, Fraction(3, 4), Fraction(1, 2)]


def test_a_number_labels_a_row_as_a_decimal_and_finds_its_row_in_a_frame():
    import pandas as pd

    labels = {"rows": [Rational(17, 20), Rational(1, 2)], "columns": [Rational(1, 3), 2]}
    grid = (
        make_kind("table", **labels).for_variant(VariantSetting(dict, dict, truth=A, language="de")).widget()
    )
    assert (*grid.row_labels, *grid.column_labels) == ("$0{,}85$", "$0{,}5$", r"$\frac{1}{3}$", "$2$")
    assert computed(pd.DataFrame([[3, 12], [5, 4]], index=[0.5, 0.85]), A, **labels) == "correct"


RIDGE = """
    @exercise.matrix()
    def gram(X): return X.T * X + 2 * eye(2)
    gram.mistakes(everywhere=lambda X: X.T * X + 2 * ones(2), outer=lambda X: X * X.T + 2 * eye(3))

    @exercise.vector()
    def w(gram, X): return gram.solve(X.T * Matrix([1, 2, 2]))

    @exercise.number()
    def guess(w): return w[0] + 100 * w[1]

    @exercise.table(rows=["a", "b"], columns=["tpr"])
    def both(w): return [[w[0]], [2 * w[1]]]
"""


@pytest.fixture(scope="module")
def ridge(tmp_path_factory):
    sections = {"gram": ["everywhere", "outer"], "w": [], "guess": [], "both": ["tpr"]}
    return authored(tmp_path_factory.mktemp("c"), RIDGE, sections, '{"X": Matrix([[1, 0], [1, 1], [1, 3]])}')


def test_a_named_mistake_keeps_its_right_entries_and_is_followed_through(ridge):
    own = np.linalg.solve([[5, 6], [6, 12]], [5, 8])
    found = marks(ridge, gram="[[5, 6], [6, 12]]", w=str(own.round(2).tolist()), guess=str(own @ [1, 100]))
    assert (found["gram"].mistake, found["gram"].share) == ("everywhere", Fraction(1, 2))
    assert found["w"].verdict == found["guess"].verdict == "follow_through"
    assert marks(ridge, gram="[[3,1,1],[1,4,4],[1,4,12]]")["gram"].mistake == "outer"


def test_going_on_with_rounded_entries_is_correct_and_a_singular_matrix_leads_nowhere(ridge):
    assert marks(ridge, w="(0,64; 0,45)", guess="45,64")["guess"].verdict == "correct"
    assert marks(ridge, gram="[[1, 1], [1, 1]]", w="(1, 1)")["w"].verdict == "wrong"
    assert marks(ridge, w="(0, 0)", guess="0")["guess"].share == 0


def test_a_table_is_handed_out_as_a_blank_grid_with_its_worded_labels(ridge):
    kind = ridge.kind(ridge.parts[-1], "de")
    assert kind.widget() == Grid(2, 1, ("a", "b"), ("Text rpt",))
    assert answer_cell(kind, "q") == "q = [\n    # Text rpt\n    [...],  # a\n    [...],  # b\n]"
    assert kind.read(Answer("[\n [...],\n [...],\n]")) is None


@pytest.mark.parametrize(
    ("answer", "verdict"),
    [
        ("| 0,84 | 0,25 | 0 |\n| 0,5 | 0,5 | 0,25 |\n| 0,33 | 1 | 0,75 |", "correct"),
        ("| t = 0,50 | 0,5 | 0,25 |\n| t = 0,84 | 0,25 | 0 |\n| t = 1/3 | 1 | 0,75 |", "correct"),
        ("0,84: 0,25; 0\n0,5: 0,5; 0,25\n0,33: 1; 0,75", "correct"),
        ("t | 0,84 | 0,5 | 0,33\nTPR | 0,25 | 0,5 | 1\nFPR | 0 | 0,25 | 0,75", "correct"),
        ("FPR 0 0,25 0,75\nTPR 0,25 0,5 1", "correct"),
        ("| 0,84 | 7 | 0 |\n| 0,5 | 0,5 | 0,25 |\n| 0,33 | 1 | 0,75 |", "partial"),
        ("| 1 | 0,25 | 0 |\n| 2 | 0,5 | 0,25 |\n| 3 | 1 | 0,75 |", "unreadable"),
        ("| 0,25 | 0 |\n| 0,5 | 0,25 |", "wrong"),
    ],
)
def test_a_table_may_have_numbers_as_labels_and_no_header(answer, verdict):
    truth, rows = Matrix([[1, 0], [2, 1], [4, 3]]) / 4, [Rational(21, 25), Rational(1, 2), Rational(1, 3)]
    assert check(answer, truth, rows=rows, columns=["TPR", "FPR"]).verdict == verdict


@pytest.mark.parametrize("answer", ["(1,2)*[[1,2],[3,4]]", "[[1, 3], [3, 3.5]] * <1, 2>"])
def test_a_vector_may_stand_on_either_side_of_a_matrix(answer):
    assert check(answer, [7, 10]).verdict == "correct"


@pytest.mark.parametrize(("truth", "text"), [(Tuple(3, 0), "3i"), (Tuple(3, -4), "√9 i - 4j")])
def test_a_sum_of_unit_vectors_is_not_marked_wrong_as_a_complex_number(truth, text):
    assert check(text, truth).verdict == "unreadable"
