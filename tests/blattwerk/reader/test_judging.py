import json
import re
from fractions import Fraction
from pathlib import Path

import pytest
import sympy

from blattwerk import check
from blattwerk.kinds.base.compare_numbers import rounded_verdict
from blattwerk.reader.scalar import read_scalar

HERE = Path(__file__).parent


def truth_of(source):
    names = set(re.findall(r"[A-Za-z_]\w*\b(?!\()", source)) - {"E", "pi", "oo", "I"}
    return sympy.sympify(source, {name: sympy.Symbol(name, positive=True) for name in names})


def spelling_groups():
    tables = [path.read_text(encoding="utf-8") for path in sorted(HERE.glob("*.txt"))]
    for group in (group for table in tables for group in table.split("\n## ")[1:]):
        head, *lines = group.strip().splitlines()
        answers = [answer for line in lines for answer in line.split(" ¦ ")]
        yield pytest.param(*head.split(" -> "), answers, id=head)


def outcome(answer, truth):
    result = check(answer, truth)
    return result.reason or result.verdict


@pytest.mark.parametrize(("truth", "expected", "answers"), list(spelling_groups()))
def test_each_spelling_gets_its_verdict(truth, expected, answers):
    outcomes = {answer: outcome(answer, truth_of(truth)) for answer in answers}
    assert {answer: got for answer, got in outcomes.items() if got != expected} == {}


def test_each_kind_of_answer_gets_its_verdict():
    for line in (HERE / "answers.jsonl").read_text(encoding="utf-8").splitlines():
        row = json.loads(line)
        allowed = {"wrong", "imprecise"} if row["verdict"] == "wrong" else {row["verdict"]}
        assert check(row["answer"], truth_of(row["truth"])).verdict in allowed, row


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ("", "blank"),
        (" \n\t", "blank"),
        ("\n  8/3\r\n", "correct"),
        ("Var = 8/3\n    ≈ 2,67", "correct"),
        ("2\n2/3", "hedge"),
        ("3\n-1/3", "hedge"),
        ("\frac{8}{3} \approx 2{,}67", "correct"),
        ("\tfrac{1}{3} \times 8", "correct"),
        ("2\u202f2/3", "correct"),
        ("\ufeff8\u00a0/\u20093\u200b", "correct"),
    ],
)
def test_white_space_and_swallowed_backslashes_are_read_as_meant(answer, expected):
    assert outcome(answer, sympy.Rational(8, 3)) == expected


@pytest.mark.parametrize(
    "answer",
    [
        "1" * 10**6,
        "1+" * 400 + "1",
        "(" * 99 + "1" + ")" * 99,
        "-" * 300 + "1",
        "1^" * 150 + "1",
        "1=" * 20 + "1",
    ],
    ids=["long", "many terms", "brackets", "signs", "tower", "chain"],
)
def test_an_answer_past_a_limit_is_refused(answer):
    assert outcome(answer, 1) == "over_limit"


@pytest.mark.parametrize(
    "truth",
    [
        *("-8/3", "10**12/7", "2*sqrt(6)/3", "2**(1/3)", "1 - exp(-1)", "E", "log(2)/log(3)", "pi**2/6"),
        *("sigma**2*(k + 1)*(2*k + 1)/(6*k**3)", "lambda_*mu/(n + lambda_)", "w_1**2 + w_2*f0", "sigma2/B"),
        *(
            "Abs(x - y)",
            "Max(1, k)",
            "Min(x, y, 2)",
            "exp(-x**2/2)/sqrt(2*pi)",
            "log(k)**2",
            "sin(x)**2*cos(x)",
        ),
        *("factorial(n + 1)/factorial(k)", "binomial(n, k)*p**k", "ceiling(x/3) + floor(y)", "2**k*3**n"),
        *(
            "sqrt(2)*3**k",
            "x*2**k",
            "atan(x)",
            "x**(3/2)",
            "x**(-1/3)",
            "xbar - mu_x",
            "bias**2 + noise",
            "E*x",
        ),
        *("2*2**(1/3)", "2*Abs(x - 1)*Abs(y - 2)", "factorial(n)**2", "(1 - 1/n)**n", "beta_1*theta"),
    ],
)
def test_what_sympy_prints_reads_back_as_correct(truth):
    value = truth_of(truth)
    assert outcome(str(value), value) == "correct"
    assert outcome(sympy.latex(value), value) == "correct", sympy.latex(value)


def test_a_truth_may_be_an_int_or_a_fraction():
    assert check("3", 3).verdict == check("2,67", Fraction(8, 3)).verdict == "correct"


def test_a_count_is_never_nearly_right():
    reading = read_scalar("200,2")
    assert rounded_verdict(reading, sympy.Integer(200)) == "imprecise"
    assert rounded_verdict(reading, sympy.Integer(200), count=True) == "wrong"


@pytest.mark.parametrize("target", [sympy.nan, sympy.zoo, sympy.oo, sympy.I, sympy.sqrt(-2) + 1])
def test_nothing_matches_a_target_without_a_real_value(target):
    assert {rounded_verdict(read_scalar(answer), target) for answer in ("1", "1,00", "sqrt(2)")} == {"wrong"}


def test_the_domain_of_a_symbol_decides():
    assert check("sqrt(x^2)", sympy.Symbol("x", positive=True)).verdict == "correct"
    assert check("sqrt(x^2)", sympy.Symbol("x", real=True)).verdict == "wrong"


def test_a_declared_symbol_wins_over_a_constant():
    e = sympy.Symbol("e", positive=True)
    assert check("2e", 2 * e).verdict == "correct"
