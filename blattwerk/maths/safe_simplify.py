"""Prepare a student's value for follow-through, in a form on which SymPy cannot hang."""

from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache

import sympy
from sympy.functions.elementary.piecewise import ExprCondPair
from sympy.logic.boolalg import Boolean

from blattwerk.maths.equality import components, explodes


@lru_cache(maxsize=4096)
def evaluated(value: sympy.Expr) -> sympy.Expr:
    """Simplify a student's value as SymPy usually does, where that is sure to finish.

    Otherwise a number is evaluated to 100 digits, and a formula is wrapped in `Held`.
    """
    if value.is_Atom:
        return value
    with suppress(ValueError):  # SymPy 1.14 fails on the roots of some large integers.
        if not explodes(value) and (plain := _plain(value)) is not None:
            return plain
    if value.free_symbols:
        return Held(value)
    if (parts := components(value)) is None:
        return sympy.nan
    real, imaginary = (sympy.Rational(*part.as_integer_ratio()).evalf(100) for part in parts)
    return real + imaginary * sympy.I if parts[1] else real


class Held(sympy.UnevaluatedExpr):  # type: ignore[misc]
    """Wraps a formula such as k^k^k, so that substituting a number cannot make SymPy hang."""

    def _eval_subs(self, old: sympy.Expr, new: sympy.Expr) -> sympy.Expr:
        return evaluated(substitute(self.args[0], {old: new})) if self.has(old) else self


def substitute(value: sympy.Expr, replacements: Mapping[sympy.Expr, sympy.Expr]) -> sympy.Expr:
    """Replace parts of a student's expression without evaluating anything."""
    if value in replacements:
        return replacements[value]
    if not value.args:
        return value
    if isinstance(value, Held):
        return substitute(value.args[0], replacements)
    if isinstance(value, sympy.Piecewise):
        cases = (tuple(substitute(each, replacements) for each in case) for case in value.args)
        return sympy.Piecewise(*cases, evaluate=False)
    return value.func(*(substitute(argument, replacements) for argument in value.args), evaluate=False)


def _plain(value: sympy.Expr) -> sympy.Expr | None:
    if not value.args:
        return value
    arguments = []
    for argument in value.args:
        if (plain := _plain(argument)) is None:
            return None
        arguments.append(plain)
    if isinstance(value, sympy.Piecewise | Boolean):  # cases and their conditions
        return value.func(*arguments, evaluate=False)
    if isinstance(value, ExprCondPair):
        return ExprCondPair(*arguments)
    if value.is_Add or value.is_Mul or (value.func is sympy.exp and arguments[0].is_Rational):
        return value.func(*arguments)
    # Only a power's base may hold a large number; elsewhere it could end up as an exponent.
    large = 10**12 if value.is_Pow or value.func is sympy.log else 0
    if _is_small(arguments[0], large) and all(_is_small(argument, 0) for argument in arguments[1:]):
        return value.func(*arguments)
    return None


def _is_small(value: sympy.Expr, large: int) -> bool:
    nodes = list(sympy.preorder_traversal(value))
    powers = [node.exp for node in nodes if node.is_Pow]
    nested = sum(node.is_Function for node in nodes) + sum(not power.is_Integer for power in powers)
    return (
        len(nodes) <= 20
        and nested <= 1
        and all(abs(power.p) <= 4 for power in powers if power.is_Rational)
        and all(abs(n.p) <= (large or 20) and n.q <= (large or 4) for n in nodes if n.is_Rational)
    )
