"""Matrices, tuples, sets and relations stay what they are: as values, stored, printed and in a notebook."""

import json
from fractions import Fraction

import pytest
import sympy as sp

from blattwerk.generator.render.markup import check_markdown
from blattwerk.maths import printing
from blattwerk.maths.values import exact, from_json, from_setting, to_json

x = sp.Symbol("x", real=True)
HALF = sp.Rational(1, 2)
STRUCTURES = [
    sp.Matrix([[1, HALF], [x, sp.sqrt(2)]]),
    sp.Matrix([1, -2]),
    sp.Matrix([[1, -2]]),
    sp.Tuple(1, HALF),
    sp.FiniteSet(6, -7, HALF),
    sp.FiniteSet(sp.Tuple(1, 2)),
    sp.S.EmptySet,
    sp.S.Reals,
    sp.S.Integers,
    sp.Interval.open(0, HALF),
    sp.Union(sp.Interval(-sp.oo, 0), sp.Interval.Lopen(1, 2), sp.FiniteSet(5)),
    sp.S.Reals - sp.FiniteSet(2),
    sp.Eq(2 * x, HALF),
    sp.Eq(x, x, evaluate=False),
    sp.And(x > 0, x <= HALF),
    sp.Or(x < 0, sp.Ne(x, 3)),
    sp.Piecewise((x / 2, x > 0), (0, True)),
]


@pytest.mark.parametrize("structure", STRUCTURES, ids=str)
def test_a_structure_survives_storage_and_the_notebook_and_can_be_typeset(structure):
    value = exact(structure)
    assert value == structure
    assert {from_json(json.loads(json.dumps(to_json(value))))} == {value}
    assert eval(printing.python(value), {"sp": sp, "Fraction": Fraction, "x": x}) == structure
    check_markdown(f"${printing.latex(value)}$ ${printing.approx(value, 'de')}$")


def test_structures_print_as_on_a_blackboard():
    assert printing.latex(exact(sp.Matrix([1, -2]))) == r"\begin{pmatrix} 1 \\ -2 \end{pmatrix}"
    assert printing.decimal(sp.FiniteSet(6, -HALF), "de") == r"\left\{-0{,}5;\ 6\right\}"
    assert printing.decimal(sp.Interval(HALF, sp.oo), "en") == r"\left[0.5,\ \infty\right)"


def test_a_float_or_a_unit_in_a_value_is_refused():
    from sympy.physics.units import meter

    with pytest.raises(TypeError, match="holds a float"):
        exact(sp.Matrix([0.5]))
    with pytest.raises(TypeError, match="holds a SymPy unit"):
        exact(3 * meter)


def test_a_pinned_list_becomes_the_structure_that_is_drawn():
    assert from_setting([[1, "1/2"], [0.25, 3]], exact(sp.eye(3))) == sp.Matrix([[1, HALF], [HALF / 2, 3]])
    assert from_setting([1, 2, 2], exact(sp.ones(2, 1))) == sp.Matrix([1, 2, 2])
    assert from_setting([1, 2], sp.FiniteSet(3)) == sp.FiniteSet(1, 2)
    assert from_setting([1, 2], sp.Interval.open(0, 1)) == sp.Interval.open(1, 2)
    with pytest.raises(TypeError, match="rows of the same length"):
        from_setting([[1, 2], [3]], exact(sp.eye(2)))


def test_a_stored_value_never_runs_a_string():
    with pytest.raises(ValueError, match="no stored value"):
        from_json({"apply": "Tuple", "to": [{"text": "1 + 1"}]})


def test_in_german_a_pair_cannot_pass_for_a_decimal():
    assert printing.latex(sp.Tuple(6, 5), "de") == r"\left(6;\ 5\right)"
    assert printing.approx(sp.Tuple(6, HALF), "de").count(";") == 2
