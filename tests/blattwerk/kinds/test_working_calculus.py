"""Derivations as people write them: with side calculations, continued lines and calculus."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sympy import (
    Abs,
    Derivative,
    E,
    Eq,
    Integral,
    Limit,
    Or,
    Rational,
    S,
    Sum,
    Symbol,
    atan,
    cos,
    exp,
    false,
    latex,
    log,
    oo,
    pi,
    sin,
    sqrt,
    true,
)

from blattwerk import BlattwerkError, check
from blattwerk.grader.marking.check import prepared

X, A, K = Symbol("x", real=True), Symbol("a", positive=True), Symbol("k", integer=True)
N = Symbol("n", integer=True, positive=True)
TASKS = {
    "chain": (Derivative(log(1 + X**2), X), 2 * X / (1 + X**2)),
    "product": (Derivative(X**2 * sin(X), X), X**2 * cos(X) + 2 * X * sin(X)),
    "second": (Derivative(X**3, X, 2), 6 * X),
    "square": (Derivative(A * X**2, X), 2 * A * X),
    "line": (Integral(X + 1, X), X**2 / 2 + X),
    "parts": (Integral(X * exp(X), X), (X - 1) * exp(X)),
    "inner": (Integral(2 * X / (1 + X**2), X), log(1 + X**2)),
    "log": (Integral(1 / X, X), log(Abs(X))),
    "area": (Integral(X**2, (X, 0, 1)), Rational(1, 3)),
    "bounds": (Integral(2 * X * exp(X**2), (X, 0, 2)), exp(4) - 1),
    "improper": (Integral(X * exp(-A * X), (X, 0, oo)), 1 / A**2),
    "pole": (Integral(log(X), (X, 0, 1)), S(-1)),
    "limit": (Limit((X**2 - 1) / (X - 1), X, 1), S(2)),
    "sine": (Limit((X - sin(X)) / X**3, X, 0), Rational(1, 6)),
    "euler": (Limit((1 + 2 / N) ** N, N, oo), E**2),
    "infinite": (Limit((N**2 + 1) / N, N, oo), oo),
    "gauss": (Sum(K, (K, 1, N + 1)), (N + 1) * (N + 2) / 2),
    "geometric": (Sum(3 / S(2) ** K, (K, 0, oo)), S(6)),
    "series": (exp(X) * sin(X), (exp(X) * sin(X)).series(X, 0, 3)),
    "centre": (log(X), log(X).series(X, 1, 3)),
    "factor": (N * (N + 1) + 2 * (N + 1), (N + 1) * (N + 2)),
    "never": (Eq(2 * (X + 1), 2 * X + 3, evaluate=False), false),
    "always": (Eq(2 * (X + 1) - X, X + 2, evaluate=False), true),
    "roots": (Eq(X**2 - X, 6), Or(Eq(X, 3), Eq(X, -2))),
}
# Each row: the task, the verdict, and the lines.
ROWS = r"""
chain correct f(x) = ln(1+x^2) ⏎ f'(x) = 1/(1+x^2) * 2x ⏎ = 2x/(1+x^2)
chain correct ln(1+x^2) ⏎ 2x/(1+x^2)
chain correct u = 1+x^2 ⏎ u' = 2x ⏎ f'(x) = u'/u ⏎ = 2x/(1+x^2)
chain correct Let u = 1+x^2 ⏎ So f'(x) = 2x/(1+x^2)
chain correct 2x/(1+x^2) (Leibniz's rule)
chain correct Sei u(x) = 1+x^2, u'(x) = 2x ⏎ Kettenregel: f'(x) = u'(x)/u(x) = 2x/(1+x^2)
chain correct g(u) = ln u, h(x) = 1+x^2 ⏎ g'(u) = 1/u ⏎ h'(x) = 2x ⏎ f'(x) = g'(h(x)) h'(x) = 2x/(1+x^2)
chain correct u = 1+x^2 ⏎ du/dx = 2x ⏎ dy/dx = 1/u * du/dx ⏎ = 2x/(1+x^2)
chain correct f'(x) = 1/u * 2x mit u = 1+x^2 ⏎ = 2x/(1+x^2)
chain correct (1+x^2)' = 2x ⏎ (ln(1+x^2))' = 2x/(1+x^2)
chain correct \frac{\mathrm{d}}{\mathrm{d}x} \ln(1+x^2) = \frac{(1+x^2)'}{1+x^2} = \frac{2x}{1+x^2}
chain correct f(x) = ln(1+x^2) ⇒ f'(x) = 2x/(1+x^2)
chain correct d/dx f(x) = 2x/(1+x^2)
chain wrong f(x) = ln(1+x^2) ⏎ f'(x) = 1/(1+x^2)
chain wrong f(x) = ln(1+x^2)
chain wrong d/dx ln(1+x^2)
chain wrong u = 1+x^2 ⏎ u' = x ⏎ f'(x) = x/(1+x^2)
chain partial u = 1+x^2 ⏎ f'(x) = u'/u
chain partial f'(x) = 2x * 1/(1+x^2) ⏎ f'(x) = 2/(1+x^2)
chain review u = 1+x^2 ⏎ u' = x ⏎ f'(x) = 2x/(1+x^2)
chain review f(x) = ln(1+x^2) = 2x/(1+x^2)
chain review q = 7x ⏎ 2x/(1+x^2)
chain correct f(x) = ln(u), u = 1+x^2 ⏎ df/du = 1/u ⏎ du/dx = 2x ⏎ df/dx = df/du * du/dx = 2x/(1+x^2)
chain correct innere Funktion: 1+x^2 ⏎ Ableitung: 2x/(1+x^2), x ≠ 0
chain review 1+x^2 → 2x ⏎ f'(x) = 2x/(1+x^2)
chain review 2x ⏎ f'(x) = 2x/(1+x^2)
chain review Ableiten: 1/(1+x^2) ⏎ Ergebnis: 2x/(1+x^2)
square correct f = ax^2 ⏎ ∂f/∂a = x^2 ⏎ ∂f/∂x = 2ax
chain correct u = 1+x^2\nu' = 2x\nf'(x) = 2x/(1+x^2)
chain unreadable f'(x) = u'/u ⏎ = z
product correct u = x^2, v = sin x ⏎ u' = 2x, v' = cos x ⏎ f' = u'v + uv' ⏎ = 2x sin x + x^2 cos x
product correct d/dx (x^2 sin x) ⏎ = d/dx(x^2) sin x + x^2 d/dx sin x ⏎ = 2x sin x + x^2 cos x
product correct (x^2)' sin(x) + x^2 (sin x)' ⏎ = 2x sin(x) ⏎ + x^2 cos(x)
product partial (x^2)' (sin x)' ⏎ = 2x cos x
second correct f(x) = x^3 ⏎ f'(x) = 3x^2 ⏎ f''(x) = 6x
second correct \frac{d^2}{dx^2} x^3 = (3x^2)' = 6x
second wrong f(x) = x^3 ⏎ f'(x) = 3x^2
square correct \lim_{h \to 0} \frac{a(x+h)^2 - ax^2}{h} ⏎ = lim h→0 2ax + ah ⏎ = 2ax
square correct ∂/∂x (a x^2) = a (x^2)' = 2ax
line correct = (x+1)^2/2
line correct ∫ (x+1) dx = ∫ x dx + ∫ dx = x^2/2 + x + C
line correct f(x) = x + 1 ⏎ F(x) = x^2/2 + x + c, c ∈ ℝ
line correct \int x + 1 \,\mathrm{d}x = \frac{x^2}{2} + C_1 + x + C_2 = \frac{x^2}{2} + x + C
line wrong = x^2 + x
line wrong ∫ (x+1) dx
line wrong x^2/2 + Cx
parts correct u = x, v' = e^x ⏎ u' = 1, v = e^x ⏎ ∫ x e^x dx = x e^x - ∫ e^x dx ⏎ = x e^x - e^x + C
parts correct u = x, dv = e^x dx ⏎ du = dx, v = e^x ⏎ I = uv - ∫ v du ⏎ = (x - 1)e^x
parts partial ∫ x e^x dx = x e^x + ∫ e^x dx ⏎ = x e^x + e^x + C
inner correct u = 1 + x^2 ⏎ du = 2x dx ⏎ dx = du/(2x) ⏎ ∫ du/u = ln|u| + C ⏎ = ln(1 + x^2) + C
inner correct Substitution: z = 1+x^2 ⏎ \int \frac{2x}{z} \frac{dz}{2x} = \ln z = \ln(1+x^2)
log correct ∫ dx/x = ln|x| + C
log wrong ∫ 1/x dx = ln(x) + C
area correct \int_0^1 x^2 dx ⏎ = [x^3/3]_0^1 ⏎ = 1/3 - 0 = 1/3
area correct ∫₀¹ x² dx = x³/3 |_0^1 = 0,33
area correct \int\limits_{0}^{1} t^2\,dt = \left[\frac{t^3}{3}\right]_{t=0}^{t=1} = \frac13
area correct F(x) = x^3/3 ⏎ F(1) = 1/3, F(0) = 0 ⏎ A = F(1) - F(0) = 1/3
area correct ∫ x^2 dx = x^3/3 + C ⏎ [x^3/3]_0^1 = 1/3
area partial = [x^3/2]_0^1 ⏎ = 1/2
area partial ∫_0^1 x^2 dx = [x^3/3]_0^1
area partial ∫_0^2 x^2 dx = 8/3
area review ∫_0^1 x^2 dx = x^3/3 = 1/3
bounds correct u = x^2 ⏎ ∫_0^4 e^u du = [e^u]_0^4 = e^4 - 1
improper correct ∫_0^∞ x e^(-ax) dx = [-x e^(-ax)/a]_0^∞ + 1/a ∫_0^∞ e^(-ax) dx = 1/a^2
improper correct \lim_{b \to \infty} \int_0^b x e^{-ax} dx = \lim_{b\to\infty} (1 - (ab+1)e^{-ab})/a^2 = 1/a^2
pole correct ∫_0^1 ln x dx = [x ln x - x]_0^1 = -1
limit correct \lim_{x \to 1} \frac{(x-1)(x+1)}{x-1} = \lim_{x \to 1} x + 1 = 2
limit correct (x^2-1)/(x-1) = x + 1 ⏎ lim_{x→1^+} (x + 1) = 2
limit correct (x^2-1)/(x-1) = x + 1 → 2
limit partial lim(x→1) (x^2-1)/(x-1) = lim(x→1) (x - 1) = 0
sine correct lim_{x→0} (1 - cos x)/(3x^2) = lim_{x→0} (x^3/6 + O(x^5))/x^3 = 1/6
euler correct \lim_{n\to\infty} ((1 + 2/n)^{n/2})^2 = e^2
infinite correct \lim_{n\to\infty} (n + 1/n) = ∞
gauss correct \sum_{k=1}^{n} k + (n+1) ⏎ = n(n+1)/2 + n + 1 ⏎ = (n+1)(n+2)/2
gauss partial \sum_{i=1}^{n} i + n ⏎ = n(n+3)/2
geometric correct 3 \sum_{k=0}^{\infty} (1/2)^k = 3/(1 - 1/2) = 6
series correct (1 + x + O(x^2))(x + O(x^3)) ⏎ = x + x^2 + O(x^3)
series correct (1 + x + x^2/2 + O(x^3))(x + O(x^3)) ⏎ ≈ x + x^2
series correct x + x^2 + o(x^2)
series partial x + O(x^2)
series partial (1 + x + O(x^2))(x + O(x^3))
series wrong x + O(x^3)
series wrong x + x^2 + O(x^4)
centre correct (x-1) - (x-1)^2/2 + O((x-1)^3)
centre wrong (x-1) + (x-1)^2/2 + O((x-1)^3)
factor correct n(n+1) ⏎ + 2(n+1) ⏎ = n^2+3n+2 ⏎ = (n+1)(n+2)
factor correct = n^2 + n + ⏎ 2n + 2 ⏎ = n^2 + 4n + 2 ⏎ - n ⏎ = (n+1) ⏎ · (n+2)
factor correct n^2 + 3n + 2\n= (n+1)(n+2)
factor correct n(n+1) = n^2 + n ⏎ n^2 + 3n + 2 = (n+1)(n+2)
factor review n(n+1) = n^2 + 1 ⏎ (n+1)(n+2)
never correct 2x + 2 = 2x + 3 ⏎ 2 = 3 ⏎ keine Lösung
never correct 2 = 3, Widerspruch ⏎ L = {}
never correct 0 = 1 ↯
never correct 0 = 1 => The equation has no solution.
never correct L = ∅
never partial 2x + 2 = 2x + 3 ⏎ 2x = 2x + 1
never partial 2x = 2x + 1 ⏎ x = 1
never wrong alle x
always correct x + 2 = x + 2 ⏎ 0 = 0 (wahre Aussage) ⏎ L = ℝ
always correct 0 = 0 ⏎ true for all x
always correct x ist beliebig
always correct all x
always partial 0 = 0 ⏎ keine Lösung
roots correct x^2 - x - 6 = 0 ⏎ p = -1, q = -6 ⏎ D = b^2 - 4ac = 25 ⏎ x = (1 ± 5)/2 ⏎ x = 3 oder x = -2
roots correct f(x) = x^2 - x - 6 ⏎ x^2 - x ⏎ - 6 = 0 ⏎ x = 3 oder x = -2
roots partial x^2 - x - 6 = 0 ⏎ keine Lösung
roots correct (x - 3)(x + 2) = 0, x ∈ ℝ ⏎ x = 3 oder x = -2
roots correct x = 3 oder x = -2 ⏎ x = 5 ist keine Lösung
"""


def judged(lines, truth, **options):
    return check(lines.replace(" ⏎ ", "\n"), truth, kind="working", **options)


@pytest.mark.parametrize(
    ("task", "verdict", "lines"), [row.split(" ", 2) for row in ROWS.strip().splitlines()]
)
def test_a_derivation_gets_the_verdict_of_a_reader(task, verdict, lines):
    assert judged(lines, TASKS[task]).verdict == verdict


def test_a_slip_that_changes_the_variable_of_a_limit_is_not_tried():
    kind, truth = prepared(TASKS["limit"], "working", {})
    assert not kind.is_plausible(tuple(line.xreplace({X: X**2}) for line in truth), truth)


def test_copying_the_task_is_no_intermediate_step():
    truth = (Integral((X + 1) ** 2, X), Integral(X**2 + 2 * X + 1, X), X**3 / 3 + X**2 + X)
    assert judged("∫ (x+1)^2 dx = x^3/3 + x^2 + x", truth, leap=False).note.key == "leap"
    assert judged("∫ x^2 + 2x + 1 dx = x^3/3 + x^2 + x", truth, leap=False).verdict == "correct"


def test_the_refusal_of_one_goal_does_not_carry_over_to_an_equal_looking_one():
    with pytest.raises(BlattwerkError):
        judged("0", (sin(X) ** 2 + cos(X) ** 2 - 1, false))
    assert judged("0", (sin(X) ** 2 + cos(X) ** 2 - 1, 0)).verdict == "correct"


@pytest.mark.parametrize(
    "lines",
    [
        "(x^x)" + "'" * 12,
        r"\sum_{k=1}^{99999999} k",
        "u = x*x*x*x*x*x*x ⏎ v = u*u*u*u*u*u*u ⏎ w = v*v*v*v*v*v*v ⏎ z = w*w*w*w*w*w*w ⏎ z*z",
        "∫_0^1 " * 6 + "x y z u v w dx dy dz du dv dw",
        "∫_0^1 sin(1/x^9) dx",
        "lim_{x→0} sin(1/x)",
    ],
)
def test_what_cannot_be_worked_out_within_the_limits_goes_to_a_person(lines):
    assert judged(lines, TASKS["area"]).verdict in ("unreadable", "review")


def test_an_answer_of_one_value_may_hold_a_finite_sum_but_no_other_operator():
    assert check(r"\sum_{k=0}^{2} x^k/k!", 1 + X + X**2 / 2).verdict == "correct"
    assert check(r"\prod_{i=1}^{4} i + Σ(j=1..3) 2j", 36).verdict == "correct"
    assert check(r"\sum_{k=0}^{3} x^k/k!", 1 + X + X**2 / 2).verdict == "wrong"
    for question in ("d/dx x^2", "(x^2)'", "∫ 2 dx", r"\sum_{k=1}^{x} 2", r"\lim_{h \to 0} (2x + h)"):
        assert check(question, 2 * X).verdict == "unreadable"


FUNCTIONS = st.recursive(
    st.sampled_from([X, X + 2, 2 * X, X**2]),
    lambda inner: (
        st.builds(
            lambda f, g: f(g),
            st.sampled_from([sin, cos, atan, lambda g: exp(-(g**2)), lambda g: sqrt(1 + g**2)]),
            inner,
        )
        | st.builds(lambda f, g: f * g, inner, inner)
        | st.builds(lambda f, g: f / (pi + g**2), inner, inner)
    ),
    max_leaves=3,
)


@pytest.mark.slow
@settings(max_examples=25, deadline=None)
@given(FUNCTIONS, st.sampled_from(["", "+ 1/1000"]))
def test_each_operator_agrees_with_sympys_derivative_and_the_fundamental_theorem(function, slip):
    slope, change = function.diff(X), function.subs(X, 1) - function.subs(X, 0)
    shown, moved = latex(function), latex(function.subs(X, X + Symbol("h")))
    cases = [
        (rf"\frac{{d}}{{dx}}({shown})", slope),
        (rf"\lim_{{h \to 0}} \frac{{{moved} - ({shown})}}{{h}}", slope),
        (rf"\int_0^1 ({latex(slope)}) dx", change),
        (f"[{shown}]_0^1", change),
    ]
    for line, value in cases:
        found = judged(
            f"({line.replace('operatorname{atan}', 'arctan')}) {slip}", (value, value), symbols=[X]
        )
        assert found.note.key == ("broken" if slip else "unfinished"), line
