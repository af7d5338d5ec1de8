from decimal import Decimal
from fractions import Fraction

import pytest
import sympy as sp
from hypothesis import given, settings
from hypothesis import strategies as st
from math_core import LatexToMathML

from blattwerk import check
from blattwerk.kinds import Unreadable
from blattwerk.kinds.base.compare_numbers import rounded_verdict
from blattwerk.maths.equality import equal
from blattwerk.maths.rounding import distinguishable, rounded
from blattwerk.reader.expression import read_expression
from blattwerk.reader.python_source import is_mathematics
from blattwerk.reader.scalar import read_scalar

quick = settings(max_examples=200)
sigma, k = SYMBOLS = sp.symbols("sigma k", positive=True)
MATHML = LatexToMathML()
PIECES = [
    *"0129.,+-*/:^!%()[]{}|_= \n≈²⁻₁½√σkeE…$\\",
    *("10", "999", "2,67", "1.250", "1e9", "**", "sqrt", "ln", "log", "exp", "sin", "max", "Fraction", "pi"),
    *(r"\frac", r"\overline", r"\left", r"\sqrt[3]", r"\text{", "Var", "ca.", "oder"),
]


def rational(fraction):
    return sp.Rational(fraction.numerator, fraction.denominator)


@pytest.mark.slow
@settings(quick, max_examples=1000)
@given(st.lists(st.sampled_from(PIECES), max_size=10).map("".join) | st.text(max_size=20))
def test_any_text_is_read_or_refused(text):
    assert is_mathematics(text, SYMBOLS) in (True, False)
    try:
        reading = read_scalar(text, SYMBOLS)
    except Unreadable:
        return
    if reading is not None:
        assert rounded_verdict(reading, reading.value) in ("correct", "unreadable")
        assert MATHML.convert_with_local_state(reading.latex("de"), displaystyle=False).startswith("<math")


def combined(parts):
    """Each entry is a value by SymPy's own arithmetic, then its Python, LaTeX and Unicode spellings."""
    forms = [
        (lambda a, b: a + b, "({}+{})", r"\left({} + {}\right)", "[{} + {}]"),
        (lambda a, b: a - b, "({}-{})", r"\left({} - {}\right)", "({} − {})"),
        (lambda a, b: a * b, "({}*{})", r"{{{} \cdot {}}}", "({}×{})"),
        (lambda a, b: a / (b**2 + 1), "({}/({}**2+1))", r"\frac{{{}}}{{{}^{{2}}+1}}", "({} ÷ ({}² + 1))"),
        (
            lambda a, b: sp.sqrt(a**2 + 1) * b,
            "(sqrt({}**2+1)*{})",
            r"(\sqrt{{{}^2+1}}\,({}))",
            "(√({}²+1)·{})",
        ),
    ]
    return st.builds(
        lambda form, a, b: (form[0](a[0], b[0]), *(form[n].format(a[n], b[n]) for n in (1, 2, 3))),
        st.sampled_from(forms),
        parts,
        parts,
    )


LEAVES = st.integers(0, 12).map(lambda n: (sp.Integer(n), *[str(n)] * 3)) | st.sampled_from(
    [
        (sigma, "sigma", r"\sigma ", "σ"),
        (k, "k", "k", "k"),
        (sp.Rational(5, 2), "(5/2)", r"{2\frac12}", "(2½)"),
    ]
)


@pytest.mark.slow
@quick
@given(st.recursive(LEAVES, combined, max_leaves=6))
def test_equal_spellings_get_equal_verdicts(entry):
    value, *spellings = entry
    for spelling in spellings:
        reading = read_scalar(spelling, SYMBOLS)
        assert (rounded_verdict(reading, value), rounded_verdict(reading, value + 1)) == (
            "correct",
            "wrong",
        ), spelling
        assert equal(reading.value, value)
        for shown in (reading.text("de"), reading.text("en"), reading.latex("de")):
            assert rounded_verdict(read_scalar(shown, SYMBOLS), value) == "correct", shown


@pytest.mark.slow
@quick
@given(st.fractions(-1000, 1000, max_denominator=5000), st.integers(-12, 6), st.sampled_from([1, sp.pi]))
def test_every_rounded_value_reads_back_as_correct(fraction, exponent, factor):
    value = rational(fraction) * sp.Integer(10) ** exponent * factor
    decimal = rounded(value)
    for text in (str(decimal), f"{decimal:f}".replace(".", ","), repr(float(decimal)), repr(float(value))):
        assert check(text, value).verdict == "correct", text


@pytest.mark.slow
@quick
@given(st.integers(-3000, 3000), st.integers(-120, 120), st.sampled_from([10**3, 10**4, 10**5]))
def test_values_are_distinguishable_exactly_when_no_decimal_is_correct_for_both(start, gap, scale):
    a, b = Fraction(start, scale), Fraction(start + gap, scale)
    nearby = {
        f"{Decimal(round((a + b) / 2 * 10**places) + step).scaleb(-places):f}"
        for places in range(1, 8)
        for step in (-1, 0, 1)
    }
    shared = [
        t for t in nearby if {rounded_verdict(read_scalar(t), rational(v)) for v in (a, b)} == {"correct"}
    ]
    assert distinguishable(rational(a), rational(b)) == (not shared), shared


@pytest.mark.slow
@quick
@given(st.from_regex(r"-?[0-9]{1,4}([.,][0-9]{1,13}|/[1-9][0-9]{0,3})?", fullmatch=True))
def test_a_plain_number_is_read_as_the_grammar_reads_it(text):
    assert read_scalar(text) == read_expression(text)
