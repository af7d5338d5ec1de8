"""An author's slip gets a message with their file and line, and `check` says what it cannot judge."""

import pytest
import sympy
from authored import authored

from blattwerk import BlattwerkError, check

SLIPS = [
    ("vector()", "eye(2)", "", "has one column"),
    ("vector()", "3", "", "a vector is a SymPy Matrix"),
    ("vector()", "None", "", "is None"),
    ("vector()", "[0.5, 1]", "", "float"),
    ("vector()", "[Symbol('x'), 1]", "", "symbols"),
    ("vector()", "['a', 'b']", "", "number"),
    ("vector(up_to='length')", "[1, 2]", "", "up_to"),
    ("vector(upto='sign')", "[1, 2]", "", "Did you mean 'up_to'"),
    ("vector(up_to='scale')", "[0, 0]", "", "zero vector"),
    ("vector()", "[1, 2]", "3", "a vector is"),
    ("matrix()", "[[1, 2], [3]]", "", "same length"),
    ("matrix()", "ones(15)", "", "more than 200 entries"),
    ("matrix()", "eye(2)", "FiniteSet(1)", "a matrix is"),
    ("table(columns=['a'])", "eye(2)", "", "has 2 columns"),
    ("table(rows='abc')", "eye(2)", "", "lists of labels"),
    ("order()", "['a']", "", "needs the option 'options'"),
    ("order(options=['a', 'b'])", "['a', 'c']", "", "not among the options"),
    ("order(options=['a', 'b'])", "{'a', 'b'}", "", "list of keys"),
    ("order(options=['a', 'b'], after={'a': 'b'})", "['a', 'b']", "", "breaks the rules"),
    ("order(options=['a', 'b'])", "['a', 'b']", "['a', 'z']", "not among the options"),
    ("groups(items=['a', 'b'])", "[['a']]", "", "exactly once"),
    ("groups(items=['a', 'b'])", "[0, 1, 1]", "", "3 labels for 2 items"),
    ("groups(items=['a', 'b'])", "[0, 1]", "[['a', 'z']]", "not among the items"),
    ("word()", "3", "", "a word is a string"),
    ("word(case=True)", "'a'", "", "no option 'case'"),
    ("choice(options=['a', 'b'])", "'a'", "('a', 3)", "keys"),
    ("number()", "1", "(1, 2)", "number"),
    ("number()", "eye(2)", "", "number"),
    ("number()", "1", "Eq(Symbol('x'), 1)", "number"),
    ("number()", "3 * __import__('sympy.physics.units').physics.units.meter", "", "unit"),
]


@pytest.mark.parametrize(("decorator", "truth", "mistake", "cause"), SLIPS)
def test_a_slip_is_named_with_its_line(tmp_path, decorator, truth, mistake, cause):
    code = f"@exercise.{decorator}\ndef part(): return {truth}\n"
    code += f"part.mistakes(slip=lambda: {mistake})" if mistake else ""
    sections = {"part": ["slip"] * bool(mistake) + ["a", "b"] * ("options" in decorator)}
    line = "5" if mistake else "[34]"
    with pytest.raises(BlattwerkError, match=rf"exercise\.py, line {line}: .*{cause}"):
        authored(tmp_path, code, sections)


@pytest.mark.parametrize(
    ("truth", "options", "cause"),
    [
        (object(), {}, "no kind of answer"),
        (None, {}, "no kind of answer"),
        ({"a": 1}, {}, "no kind of answer"),
        ([], {}, "cannot judge"),
        (0.5, {}, "float"),
        (sympy.nan, {}, "cannot judge"),
        (1, {"up_to": "scale"}, "no option 'up_to'"),
        (sympy.eye(2), {"up_to": "scale"}, "one column"),
        (1, {"kind": "colour"}, "no kind of answer 'colour'"),
    ],
)
def test_check_says_what_it_cannot_judge(truth, options, cause):
    with pytest.raises(BlattwerkError, match=cause):
        check("1", truth, **options)


def test_check_passes_over_the_options_that_only_a_sheet_needs():
    assert check("(1, 2)", [1, 2], points=3, follow_through=False).verdict == "correct"
