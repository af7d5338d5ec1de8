"""General solutions, lines, planes and bases. All answers are invented."""

import random

import pytest
from sympy import I, Matrix, Rational, cos, exp, eye, linsolve, log, sin, sqrt, symbols, tan

from blattwerk import BlattwerkError, check
from blattwerk.grader.marking.check import prepared
from blattwerk.kinds import Line, answer_cell, cell_hint, public_options
from blattwerk.portal.answer_preview import previews
from blattwerk.portal.forms import Field

x, s, t, a, C1, C2 = symbols("x s t a C1 C2", real=True)
DECAY = C1 * exp(-4 * x) + C2 * exp(-3 * x) + 3
WAVE = C1 * cos(2 * x) + C2 * sin(2 * x)
LINE, PLANE = Matrix([1 + 2 * t, t, 3]), Matrix([1 + s, t, 2 - s - t])
YZ = Matrix([[0, 0], [1, 0], [0, 1]])


def outcome(answer, truth, **options):
    found = check(answer, truth, **options)
    return found.note.key if found.verdict == "wrong" else found.verdict


@pytest.mark.parametrize(
    ("answer", "truth", "expected"),
    [
        ("A e^(-4x) + B e^(-3x) + 3", DECAY, "correct"),
        ("y(x) = C_2e^{-4x} + C_1e^{-3x} + 3, C_1, C_2 \\in \\mathbb{R}", DECAY, "correct"),
        ("y = 3 + e^(-4x)(c₁ + c₂ e^x) mit c₁, c₂ ∈ ℝ", DECAY, "correct"),
        ("3 + (α + β) e^(-4x) + (α - β + 1) e^(-3x) (α, β beliebig)", DECAY, "correct"),
        ("3 + Ae^(-4x) + e^(-3x) B \\quad A, B \\in R", DECAY, "correct"),
        ("y = 3 + K1*exp(-4*x) + K2*exp(-3*x), where K1 and K2 are arbitrary constants", DECAY, "correct"),
        ("Die allgemeine Lösung ist y = Ae^(-4x) + Be^(-3x) + 3.", DECAY, "correct"),
        ("A e^(-4x) + B e^(-3x) + 3", DECAY - 1, "shifted"),
        ("A e^(-4x) + A e^(-3x) + 3", DECAY, "too_small"),
        ("A e^(-4x) + B e^(-3x) + D", DECAY, "too_large"),
        ("A e^(4x) + B e^(3x) + 3", DECAY, "tilted"),
        ("A e^(-4t) + B e^(-3t) + 3", DECAY, "review"),
        ("Ae^x + Bxe^x", (C1 + C2 * x) * exp(x), "correct"),
        ("y = y_h + y_p = E e^(-4x) + F e^(-3x) + 3", DECAY, "correct"),
        ("acos(2x) + bsin(2x)", WAVE, "correct"),
        ("A cos(2x + φ)", WAVE, "correct"),
        ("A cos(3x + φ)", WAVE, "other"),
        ("A e^(2ix) + B e^(-2ix)", WAVE, "review"),
        ("A e^(-0,33x) + 0,69", C1 * exp(-x / 3) + log(2), "correct"),
        ("A e^(-0,3x) + 0,69", C1 * exp(-x / 3) + log(2), "imprecise"),
        ("e^(x + C)", C1 * exp(x), "review"),
        ("A ln(x)", C1 * log(abs(x)), "other"),
        ("-1/(x + k)", 1 / (C1 - x), "correct"),
        ("ln(kx)", log(x) + C1, "correct"),
        ("tan(x - c)", tan(x + C1), "correct"),
        ("1/(1 - x)", 1 / (C1 - x), "other"),
        ("1/(C + x)", 1 / (C1 - x), "review"),
    ],
)
def test_a_general_solution_may_have_any_constants(answer, truth, expected):
    assert outcome(answer, truth, free=[C1, C2]) == expected


@pytest.mark.parametrize(
    ("answer", "truth", "expected"),
    [
        ("(3,1,3) + s(4,2,0)", LINE, "correct"),
        ("g: x = (3|1|3) + λ·(-2|-1|0), λ ∈ ℝ", LINE, "correct"),
        (
            r"\vec x = \begin{pmatrix}1\\0\\3\end{pmatrix} + r\begin{pmatrix}1\\0,5\\0\end{pmatrix}",
            LINE,
            "correct",
        ),
        ("L = {(1 + 2z, z, 3) | z ∈ ℝ}", LINE, "correct"),
        ("x = 1 + 2t, y = t, z = 3", LINE, "correct"),
        ("x1 = 1 + 2x2, x2 frei, x3 = 3", LINE, "correct"),
        ("(x, y, z) = (1 + 2y, y, 3)", LINE, "correct"),
        ("(1; 0; 3) + t (0,89; 0,45; 0)", LINE, "correct"),
        ("(1,0,3) + span{(2,1,0)}", LINE, "correct"),
        ("(1,0,3) + t(1,2,0)", LINE, "tilted"),
        ("(1,1,3) + t(2,1,0)", LINE, "shifted"),
        ("r = i + 3k + λ(2i + j)", LINE, "correct"),
        ("(1,0,3) + (2,1,0)t", LINE, "correct"),
        ("z = 3, y = 0,5t, x = 1 + t", LINE, "correct"),
        ("x = 1 + 2y, z = 3, y ∈ ℝ", LINE, "correct"),
        ("(1,0,3)", LINE, "too_small"),
        ("E: x = (0,0,3) + r(1,-1,0) + s(1,1,-2)", PLANE, "correct"),
        ("(0,0,3) + r(1,-1,0) + s(-2,2,0)", PLANE, "too_small"),
        ("x + y + z = 3", PLANE, "not_parametric"),
        ("E: 2x1 - x2 + x_3 = 4", PLANE, "not_parametric"),
        ("(0,33; 2)", Matrix([Rational(1, 3), 2]), "correct"),
        ("x = 1/3, y = 5", Matrix([Rational(1, 3), 2]), "partial"),
        ("(1/3, 2) + t(1, 1)", Matrix([Rational(1, 3), 2]), "too_large"),
        (Matrix([1 + 2 * a, a, 3]), LINE, "correct"),
        (linsolve([x - 2 * a - 1, s - 3], x, a, s), LINE, "correct"),
    ],
)
def test_a_line_or_plane_may_have_any_point_and_directions(answer, truth, expected):
    assert outcome(answer, truth, free=[s, t]) == expected


@pytest.mark.parametrize(
    ("answer", "truth", "expected"),
    [
        ("(0,1,0)^T, (0,0,1)^T", YZ, "correct"),
        ("B = {(0,1,1), (0,1,-1)}", YZ, "correct"),
        ("v1 = (0; 1,5; 0) und v2 = (0|1|2)", YZ, "correct"),
        ("(0,1,0) (0,0,1)", YZ, "correct"),
        ("[[0,1,0],[0,0,1]]", YZ, "correct"),
        ("[0 1 0; 0 1 1]", YZ, "correct"),
        ("[1,0;0,1]", eye(2), "unreadable"),
        ("[[0,0],[1,1],[0,1]]", YZ, "correct"),
        ("[[0,0],[1,1],[0,1]]^T", YZ, "correct"),
        (r"\begin{pmatrix}0,5\\1,5\end{pmatrix}", Matrix([1, 3]), "correct"),
        (r"\{\begin{pmatrix}0,5\\1,5\\2,5\end{pmatrix}\}", Matrix([1, 3, 5]), "correct"),
        ("[[1,0]; [0,1]]", eye(2), "unreadable"),
        ("[0 0; 1 1; 0 1]", YZ, "correct"),
        (r"\begin{pmatrix}0&0\\1&0\\0&1\end{pmatrix}", YZ, "correct"),
        (
            r"\left\{\begin{pmatrix}0\\1\\0\end{pmatrix},\begin{pmatrix}0\\1\\1\end{pmatrix}\right\}",
            YZ,
            "correct",
        ),
        ("Eig(A, 2) = span{(0,1,0), (0,0,1), (0,1,1)}", YZ, "correct"),
        ("<(0,1,0), (0,0,1)>", YZ, "correct"),
        ("A basis is (0,1,0) and (0,0,1)", YZ, "correct"),
        ("s(0,1,0) + t(0,0,1), s, t ∈ ℝ", YZ, "correct"),
        ("(0,1,0) + t(0,0,1)", YZ, "outside"),
        ("1/√2 (0,1,1), 1/√2 (0,1,-1)", YZ, "correct"),
        ("(0,1,0), (0,0,1), (0,1,1)", YZ, "dependent"),
        ("{(0,1,0), (0,2,0)}", YZ, "too_few"),
        ("(0,1,0)", YZ, "too_few"),
        ("(0,1,0), (1,0,0)", YZ, "outside"),
        ("(1; 0), (0; 1)", YZ, "length"),
        ("(0,1,0) oder (0,0,1)", YZ, "hedge"),
        ("e2, e3", YZ, "unreadable"),
        ("(1,2),(3,4)", eye(2), "correct"),
        ("{(-2,-4)}", Matrix([1, 2]), "correct"),
        ("(0,45; 0,89)", Matrix([1, 2]), "correct"),
        ("(0,45; 0,80)", Matrix([1, 2]), "outside"),
        ("(1; 1,41)", Matrix([sqrt(2), 2]), "correct"),
        ("(i, -1)", Matrix([1, I]), "correct"),
        ("(1/a, 1)", Matrix([1, a]), "correct"),
        (Matrix([[1, 0, 0]]).nullspace(), YZ, "correct"),
        ({(0, 1, 0), (0, 0, 1)}, YZ, "correct"),
        (YZ, [Matrix([0, 1, 1]), Matrix([0, 2, 2]), Matrix([0, 0, 1])], "correct"),
    ],
)
def test_any_basis_of_the_space_is_right(answer, truth, expected):
    assert outcome(answer, truth, up_to="span") == expected


@pytest.mark.parametrize(
    ("small", "large", "options"),
    [(YZ[:, 0], YZ, {"up_to": "span"}), (Matrix([1, 2, 3]), PLANE, {"free": [s, t]})],
)
def test_nothing_that_a_student_gets_shows_the_dimension(small, large, options):
    def shown(truth):
        kind, _ = prepared(truth, None, options)
        return (
            public_options(kind),
            kind.widget(),
            answer_cell(kind, "q"),
            cell_hint(kind, ()),
            kind.instructions(),
        )

    assert shown(small) == shown(large)
    assert shown(small)[1] == Line()


@pytest.mark.parametrize(
    ("typed", "truth", "options", "shown"),
    [
        ("y = Ae^x + 1, A ∈ R", DECAY, {"free": [C1, C2]}, "<mi>A</mi>"),
        ("(1|0|3) + λ(2|1|0)", LINE, {"free": [t]}, "<mi>λ</mi>"),
        ("{(0,1,0), (0,0,1)}", YZ, {"up_to": "span"}, ";"),
    ],
)
def test_the_site_shows_how_it_reads_an_answer_without_the_truth(typed, truth, options, shown):
    public = public_options(prepared(truth, None, options)[0])
    (read,) = previews([(Field("q1_a", "1 a)", "", Line(), public, (), ""), (typed,))], "de")
    assert read.is_fine
    assert shown in read.reading


@pytest.mark.parametrize(
    ("truth", "options", "message"),
    [
        (DECAY, {"free": ["C1"]}, "not the name alone"),
        (LINE, {"free": [t], "up_to": "scale"}, "cannot be used together"),
        (Matrix([0, 0]), {"up_to": "span"}, "only the zero vector"),
    ],
)
def test_an_author_is_told_what_cannot_be_asked(truth, options, message):
    with pytest.raises(BlattwerkError, match=message):
        check("1", truth, **options)


@pytest.mark.slow
def test_bases_and_planes_agree_with_sympys_ranks():
    rng = random.Random(0)

    def drawn(rows, columns):
        return Matrix(rows, columns, lambda *_: rng.randint(-2, 2))

    for _ in range(60):
        truth, point = drawn(4, 2), drawn(4, 1)
        given = truth * drawn(2, 2) if rng.random() < 0.7 else drawn(4, 2)
        shift = truth * drawn(2, 1) if rng.random() < 0.7 else drawn(4, 1)
        if truth.rank() == 2:
            first, second, own = (tuple(each) for each in (given[:, 0], given[:, 1], point + shift))
            is_basis = given.rank() == given.row_join(truth).rank() == 2
            assert check(f"{first}, {second}", truth, up_to="span").verdict == (
                "correct" if is_basis else "wrong"
            )
            is_same = is_basis and truth.row_join(shift).rank() == 2
            found = check(f"{own} + λ{first} + μ{second}", point + truth * Matrix([s, t]), free=[s, t])
            assert found.verdict == ("correct" if is_same else "wrong")
