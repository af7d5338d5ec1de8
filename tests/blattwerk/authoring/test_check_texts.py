import pytest
from authored import written

from blattwerk.authoring.check_texts import notation_warnings

CODE = "x = Symbol('x')\n@exercise.number()\ndef part(): return 5"
GIVENS = "{'one': 1, 'zero': 0, 'minus': -2, 'twelve': 12, 'total': x + 1, 'values': [1, -2]}"


def warnings(root, formula):
    item = written(root, CODE, f"## part\nLet ${formula}$ and `x + <<minus>>`.", GIVENS)
    return " ".join(message for _, message in notation_warnings(item, "de"))


@pytest.mark.parametrize(
    ("formula", "shown", "advice"),
    [
        ("y'' + <<one>> y'", "`+ 1 y'`", "term"),
        (r"<<zero>>\, \lambda", "0", "term"),
        ("y' + <<minus>>y", "`+ -2y`", "term"),
        ("y + <<twelve|term>>", "+ + 12", "no sign before it"),
        (r"3 \cdot <<minus>>", r"\cdot -2", "paren"),
        ("<<minus>>^2", "-2^2", "paren"),
        ("4 - <<total>>", "- x + 1", "paren"),
        ("<<total>> y", "x + 1 y", "paren"),
        ("x^<<twelve>>", "x^12", "braces"),
        ("<<values|join(' + ')>>", "1 + -2", "map"),
    ],
)
def test_a_formula_that_prints_badly_gets_a_warning(tmp_path, formula, shown, advice):
    found = warnings(tmp_path, formula)
    assert all(each in found for each in ("de.md, under the heading in line 2", shown, advice))


def test_well_written_formulas_get_none(tmp_path):
    formulas = [
        "y'' <<one|term('y')>> <<minus|term('z')>> <<zero|term>> = <<minus>>",
        r"<<one>> \cdot <<minus|paren>> + <<minus|squared>> + <<total>>",
        r"x_<<one>> y^{<<minus>>} + <<twelve>> x + <<one>>\,\mathrm{m} \le <<minus>>^\circ",
        r"(<<values>>) + \frac{<<minus>>}{<<total>>} + 2 <<total|paren>>",
    ]
    assert warnings(tmp_path, "$ and $".join(formulas)) == ""
