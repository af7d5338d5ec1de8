"""Derivatives, integrals, limits and sums in a student's line, without SymPy's own, which have no bound.

`worked_out` removes what needs only rules: derivatives, brackets with bounds, and names from side
calculations. What is left is estimated numerically in numerical_calculus.py.
"""

from collections.abc import Mapping
from functools import cache, lru_cache
from typing import Any

import sympy

from blattwerk.maths.balls import Operator, TooLarge, Unknown, is_quick, minus
from blattwerk.maths.equality import as_fraction, is_infinity
from blattwerk.maths.safe_simplify import substitute

MAX_NODES = 1500  # of one worked-out term

Definitions = Mapping[sympy.Symbol, sympy.Expr]


class DerivativeOf(Operator):
    """`DerivativeOf(body, variable)`"""


class Antiderivative(Operator):
    """`Antiderivative(body, variable)` is an indefinite integral."""


class Remainder(Operator):
    """`Remainder(body)` is O(body)."""


class Binding(Operator):
    """An operator whose variable has a meaning only in its body."""

    @property
    def free_symbols(self) -> set[sympy.Symbol]:
        body, variable, *others = self.args
        return set(body.free_symbols - {variable}).union(*(each.free_symbols for each in others))


class At(Binding):
    """`At(body, variable, value)`, as F(1). With two values it is [F] from the first to the second."""


class IntegralOf(Binding):
    """`IntegralOf(body, variable, low, high)`"""


class SumOf(Binding):
    """`SumOf(body, variable, low, high)`"""


class ProductOf(Binding):
    """`ProductOf(body, variable, low, high)`"""


class LimitOf(Binding):
    """`LimitOf(body, variable, point, side)`, where the side is 1, -1, or 0 for both."""


def worked_out(value: sympy.Expr, names: Definitions, variable: sympy.Symbol | None) -> sympy.Expr:
    """`variable` is the one of the task. Raises Unknown where no rule applies, and TooLarge."""

    @cache
    def work(node: sympy.Expr, hidden: frozenset[sympy.Symbol]) -> sympy.Expr:
        if node in names and node not in hidden:
            return work(names[node], hidden | {node})
        if not node.args:
            return node
        if isinstance(node, DerivativeOf | Antiderivative):
            return _bounded(differential(node, hidden))
        if isinstance(node, Binding):
            body, bound, *others = node.args
            return _bounded(
                _bind(node.func, work(body, hidden | {bound}), bound, [work(e, hidden) for e in others])
            )
        return _bounded(node.func(*(work(each, hidden) for each in node.args), evaluate=False))

    def differential(node: sympy.Expr, hidden: frozenset[sympy.Symbol]) -> sympy.Expr:
        body, over = node.args
        meant = work(over, hidden)  # what the u of du stands for
        if isinstance(node, DerivativeOf):
            slope = derivative(work(body, hidden | {over}), over)
            return slope if meant == over else substitute(slope, {over: meant})
        if meant == over or variable is None:
            return Antiderivative(work(body, hidden), over)
        return Antiderivative(_times(work(body, hidden), derivative(meant, variable)), variable)

    return work(value, frozenset())


def _bind(operator: Any, body: sympy.Expr, variable: sympy.Symbol, others: list[sympy.Expr]) -> sympy.Expr:
    """Put values in, or give the variable a name of its own, so that no later substitution meets it."""
    if body.has(Antiderivative):
        raise Unknown
    if operator is At:
        *low, high = (_at(body, variable, end) for end in others)
        return minus(high, low[0]) if low else high
    is_improper = (
        operator is LimitOf and isinstance(body, IntegralOf | SumOf) and not body.args[0].has(variable)
    )
    if is_improper and variable in body.args[2:]:
        return substitute(body, {variable: others[0]})
    own = _own_name(variable, count_nodes(body))
    return operator(substitute(body, {variable: own}), own, *others)


@cache
def _own_name(variable: sympy.Symbol, size: int) -> sympy.Dummy:
    """A body is larger than any body within it, so nested operators never share a name."""
    return sympy.Dummy(variable.name, real=True)


def _at(body: sympy.Expr, variable: sympy.Symbol, value: sympy.Expr) -> sympy.Expr:
    """At ∞, and at the 0 of x ln x, a bound means the limit."""
    plain = value if is_infinity(value) else substitute(body, {variable: value})
    if is_infinity(value) or not (
        plain.free_symbols or plain.has(Operator, sympy.I) or as_fraction(plain) is not None
    ):
        return _bind(LimitOf, body, variable, [value, sympy.S.Zero])
    return plain


@lru_cache(maxsize=8192)
def count_nodes(value: sympy.Expr) -> int:
    return 1 + sum(map(count_nodes, value.args))


def _bounded(value: sympy.Expr) -> sympy.Expr:
    if count_nodes(value) > MAX_NODES:
        raise TooLarge
    return value


@lru_cache(maxsize=4096)
def derivative(value: sympy.Expr, variable: sympy.Symbol) -> sympy.Expr:
    """By the rules alone, with nothing simplified. Raises Unknown where they do not reach."""
    if isinstance(value, Antiderivative):
        if value.args[1] != variable:
            raise Unknown
        return value.args[0]
    if isinstance(value, Operator) and variable in value.free_symbols:
        raise Unknown
    if value.is_Atom or isinstance(value, Operator):
        return sympy.S.One if value == variable else sympy.S.Zero
    if isinstance(value, sympy.Piecewise):
        return sympy.Piecewise(*((derivative(e, variable), when) for e, when in value.args), evaluate=False)
    inner = [(at, derivative(each, variable)) for at, each in enumerate(value.args)]
    terms = (_times(_outer(value, at), each) for at, each in inner if each is not sympy.S.Zero)
    return _bounded(sympy.Add(*terms, evaluate=False))


def _outer(value: sympy.Expr, at: int) -> sympy.Expr:
    """The derivative of an operation in one of its arguments."""
    if value.is_Add or value.is_Mul:
        return _times(*value.args[:at], *value.args[at + 1 :]) if value.is_Mul else sympy.S.One
    if value.is_Pow:
        base, exponent = value.args
        if at:
            return _times(value, sympy.log(base, evaluate=False))
        lower = exponent - 1 if exponent.is_Rational else minus(exponent, sympy.S.One)
        return _times(exponent, sympy.Pow(base, lower, evaluate=False))
    arguments, rule = _rule(value.func, len(value.args), at)
    return substitute(rule, dict(zip(arguments, value.args, strict=True)))


@cache
def _rule(function: Any, count: int, at: int) -> tuple[list[sympy.Dummy], sympy.Expr]:
    """SymPy's table of derivatives, which is asked about placeholders only."""
    arguments = [sympy.Dummy(real=True) for _ in range(count)]
    if not is_quick(rule := function(*arguments).diff(arguments[at])):
        raise Unknown
    return arguments, rule


def _times(*factors: sympy.Expr) -> sympy.Expr:
    return sympy.Mul(*(each for each in factors if each is not sympy.S.One), evaluate=False)


def with_remainder(value: sympy.Expr) -> sympy.Expr:
    """An author's series, with SymPy's O as a student's is read."""
    order = value.getO()
    return value if order is None else sympy.Add(value.removeO(), Remainder(order.expr), evaluate=False)
