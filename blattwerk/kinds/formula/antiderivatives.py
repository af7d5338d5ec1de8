"""Comparing antiderivatives, which may differ by a constant and may name one."""

from collections.abc import Collection
from itertools import pairwise

import sympy

from blattwerk.maths.balls import minus
from blattwerk.maths.equality import decide, equal
from blattwerk.maths.safe_simplify import substitute
from blattwerk.reader.language import table

_NAMES = "C c K k D d A C_0 C_1 c_1 C_2 c_2"
_STEP = sympy.Rational(1, 2**40)


def spare_constants(symbols: Collection[sympy.Symbol]) -> tuple[sympy.Symbol, ...]:
    """The letters that a student may use for the constant. They are positive, as in ln(k|x|)."""
    taken = {symbol.name for symbol in symbols}
    return tuple(
        sympy.Symbol(name, positive=True)
        for name in (*_NAMES.split(), *table("constants"))
        if name not in taken
    )


def grow_alike(answer: sympy.Expr, truth: sympy.Expr, variable: sympy.Symbol) -> bool | None:
    """Whether both change equally over a small step, as two antiderivatives do. None if undecided.

    Comparing steps lets each piece of the domain have its own constant.
    """
    return decide(growth(answer, variable), growth(truth, variable))


def growth(formula: sympy.Expr, variable: sympy.Symbol) -> sympy.Expr:
    moved = sympy.Mul(variable, 1 + _STEP, evaluate=False)  # which never steps over zero
    return minus(substitute(formula, {variable: moved}), formula)


def is_arbitrary(answer: sympy.Expr, constant: sympy.Symbol) -> bool:
    """Whether the constant can shift the answer by any amount, as C and ln(C) can and C² cannot."""
    if [term for term in sympy.Add.make_args(answer) if term.has(constant)] == [constant]:
        return True
    for values in ((1, 2, 3), (1, 2, 4)):
        shifted = [substitute(answer, {constant: sympy.Integer(value)}) for value in values]
        first, second = (minus(b, a) for a, b in pairwise(shifted))
        if equal(first, second) and not equal(shifted[0], shifted[1]):
            return True
    return False


def without_constants(value: sympy.Expr, symbols: Collection[sympy.Symbol]) -> sympy.Expr:
    """Put numbers in for the student's constants, so that later parts get one antiderivative."""
    is_inner = {
        s: any(each.has(s) for each in value.atoms(sympy.log)) for s in value.free_symbols - set(symbols)
    }
    return substitute(value, {constant: sympy.Integer(inner) for constant, inner in is_inner.items()})
