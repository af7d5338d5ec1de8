import re

import pytest
import sympy
from authored import written
from hypothesis import given
from hypothesis import strategies as st
from sympy import E, Integer, Matrix, Rational, sqrt
from sympy.abc import a, x

from blattwerk import BlattwerkError, Data
from blattwerk.generator.model.exercise_text import INTRO, Section, read_wording
from blattwerk.generator.render.build_document import Heading, compose


def filled(source, language="de", **values):
    return Section("de.md", 1, source, language).render(values)


def question(item, language="en"):
    return compose(Heading(language, ""), [item], solved=True).tasks[0].questions[0]


def test_a_minus_at_the_start_of_a_value_is_printed(tmp_path):
    (path := tmp_path / "en.md").write_text("# Title\nThe sum is $<<-total>>$.")
    assert read_wording(path)[INTRO].render({"total": Integer(12)}) == "The sum is $-12$."


@pytest.mark.parametrize(
    ("source", "value", "expected"),
    [
        ("""y'' <<v|term("y'")>>""", 1, "y'' + y'"),
        ("""y'' <<v|term("y'")>>""", -1, "y'' - y'"),
        ("""y'' <<v|term("y'")>>""", 0, "y'' "),
        ("x <<v|term>>", -1, "x - 1"),
        ("x <<v|term('y')>>", Rational(-2, 3), r"x - \frac{2}{3} y"),
        ("x <<v|decimal|term('y')>>", Rational(-5, 2), "x - 2{,}5 y"),
        ("x <<v|decimal(2)|term('y')>>", 0, "x "),
        ("x <<v|term('y')>>", 1 - sqrt(2), r"x + \left(1 - \sqrt{2}\right) y"),
        ("x <<v|term('3^n')>>", 2, r"x + 2 \cdot 3^n"),
        ("x <<v|term('y - 1')>>", -1, r"x - \left(y - 1\right)"),
        ("x <<v|term('e^{-x}')>>", 2, "x + 2 e^{-x}"),
        ("<<terms(v, 'xyz')>>", Matrix([[0, -1, 2]]), "-y + 2 z"),
        ("<<terms(v, ['x', ''])>>", (0, 0), "0"),
        ("<<v|rising>>", x**3 / 6 - x + 1, r"1 - x + \frac{1}{6} x^{3}"),
        ("<<v|falling>>", 4 - x**2, "-x^{2} + 4"),
        ("<<v|rising(around=-1)>>", x**2, "1 - 2 (x + 1) + (x + 1)^{2}"),
        ("<<v|rising('x', 1)>>", E * x + a, r"a + e + e (x - 1)"),
        ("a<<' +' if v>>", 0, "a"),
        ("<<v.age.max()>>", Data({"age": [3, 7]}), "7"),
        ("<<v|decimal(3)>>", 2 / 3, "0{,}667"),
        ("<<v|decimal|paren>>", Rational(-1, 2), r"\left(-0{,}5\right)"),
    ],
)
def test_signs_coefficients_and_powers_print_as_a_lecturer_writes_them(source, value, expected):
    assert filled(f"${source}$", v=value) == f"${expected}$"


@given(st.lists(st.integers(-2, 2), min_size=1, max_size=5), st.integers(-2, 2))
def test_a_sorted_polynomial_keeps_its_value(coefficients, around):
    polynomial = sympy.Poly(coefficients, x).as_expr()
    for order in ("rising", "falling"):
        latex = filled(f"$<<p|{order}(around=c)>>$", p=polynomial, c=around).strip("$")
        python = re.sub(r"(?<=\d) (?=[x(])", "*", latex).replace("^{", "**(").replace("}", ")")
        assert not re.search(r"[-+] *[-+]|\b[01] [x(]", latex)
        assert [eval(python, {"x": at}) for at in range(5)] == [polynomial.subs(x, at) for at in range(5)]


@pytest.mark.parametrize(
    ("source", "value", "code"),
    [
        ("<<v|decimal>>", Rational(37, 10), "3.7"),
        ("<<v|decimal>>", (Rational(1, 2), Rational(3, 10**7)), "0.5, 3e-7"),
        ("<<v>>", Rational(8, 3), "8/3"),
        ("[<<v>>]", (Integer(1), Rational(-1, 2)), "[1, -1/2]"),
        ("[<<v>>]", Matrix([[1, 2], [3, 4]]), "[[1, 2], [3, 4]]"),
        ("<<v>>", 2 * x, "2*x"),
        ("<<v>>", r"\d+", r"\d+"),
    ],
)
def test_in_code_a_value_is_spelt_as_in_a_program(source, value, code):
    assert filled(f"`k = {source}`", v=value) == f"`k = {code}`"
    assert filled(f"```python\nk = {source}\n```", v=value) == f"```python\nk = {code}\n```"


def test_a_table_sets_words_as_text_and_the_rest_as_formulas():
    row = ["within groups", "x_1", None, "$y$ m", Rational(1, 2)]
    assert filled("<<table({'a': row}, decimals=true)>>", row=row).startswith(
        "| a | within groups | $x_1$ |  | $y$ m | $0{,}5$ |"
    )


STEPS = """
    exercise.hidden = frozenset(["secret"])
    @exercise.step
    def doubled(secret): return 2 * secret
    @exercise.number()
    def result(doubled): return doubled + 1
    @exercise.step
    def checked(result): return result - 1
"""


def test_a_question_shows_a_step_and_needs_no_solution(tmp_path):
    asked = question(written(tmp_path, STEPS, "## result\nAdd 1 to <<doubled>>.", "{'secret': 4}"))
    assert (asked.text, asked.answer, asked.solution) == ("Add 1 to 8.", "$9$", "")


@pytest.mark.parametrize("name", ["checked", "result", "secret"])
def test_a_question_shows_nothing_that_builds_on_an_answer(tmp_path, name):
    with pytest.raises(BlattwerkError, match=f"line 3: '{name}' would give an answer away"):
        written(tmp_path, STEPS, f"## result\nIt is <<{name}>>.", "{'secret': 4}")


def test_a_taylor_polynomial_rises_in_the_answer_and_the_question_names_its_symbols(tmp_path):
    code = """
        x, k = symbols("x lambda_")
        @exercise.formula(symbols=[x, k], around=lambda a: a)
        def taylor(a): return 2 + 3 * (x - a) - (x - a) ** 2
    """
    item = written(tmp_path, code, "## taylor\nExpand.\n### solution\n<<taylor>>", "{'a': 1}")
    asked = question(item)
    assert asked.answer == asked.solution == "$2 + 3 (x - 1) - (x - 1)^{2}$"
    assert asked.text == r"Expand. Symbols you may use: $x$, $\lambda$."
