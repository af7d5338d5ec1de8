"""Expressions as quotients of flint's polynomials, within limits that keep the work on them short.

Whatever is no sum, product or whole power counts as one more variable: x + √2 sin(y) has x, √2 and sin(y).
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any

import sympy
from flint import fmpq, fmpq_mpoly_ctx

from blattwerk.maths.balls import ZERO, Ball, TooLarge, cleared

Polynomial = Any  # flint's fmpq_mpoly
Quotient = tuple[Polynomial, Polynomial]

MAX_DEGREE = 40
MAX_TERMS = 400
MAX_BITS = 4000  # of a coefficient


@dataclass(frozen=True)
class Ring:
    """The polynomials in these variables."""

    variables: tuple[sympy.Expr, ...]
    context: Any

    @classmethod
    def of(cls, expressions: Iterable[sympy.Expr]) -> "Ring":
        variables = tuple(dict.fromkeys(each for node in expressions for each in _variables(node)))
        return cls(variables, fmpq_mpoly_ctx.get(("x", max(1, len(variables))), "lex"))

    def quotient(self, node: sympy.Expr) -> Quotient:
        """The numerator and the denominator, not reduced. Raises TooLarge."""
        one = self.context.constant(1)
        if node.is_Rational:
            return one * fmpq(node.p, node.q), one
        if node.is_Add or node.is_Mul:
            return reduce(_add if node.is_Add else _multiply, map(self.quotient, node.args))
        if _is_whole_power(node):
            above, below = self.quotient(node.base)
            base = (above, below) if node.exp > 0 else (below, above)
            return reduce(_multiply, [base] * abs(node.exp.p), (one, one))
        return self.context.gen(self.variables.index(node)), one


def bounded(polynomial: Polynomial) -> Polynomial:
    """Return the polynomial unchanged, or raise TooLarge if it is past the limits."""
    is_large = len(polynomial) > MAX_TERMS or polynomial.total_degree() > MAX_DEGREE
    if is_large or any(each.height_bits() > MAX_BITS for each in polynomial.coeffs()):
        raise TooLarge
    return polynomial


def coefficients(polynomial: Polynomial, at: int) -> list[Polynomial]:
    """The coefficients in the variable with this number, the constant one first."""
    found: list[dict[Any, Ball]] = [{} for _ in range(max(0, polynomial.degrees()[at]) + 1)]
    for powers, coefficient in polynomial.terms():
        found[powers[at]][*powers[:at], 0, *powers[at + 1 :]] = coefficient
    return list(map(polynomial.context().from_dict, found))


def value_of(polynomial: Polynomial, values: Sequence[Ball]) -> Ball:
    """Evaluate a polynomial with a value for each variable. A result very near zero becomes zero."""
    total = ZERO
    for powers, coefficient in polynomial.terms():
        factors = (value for value, power in zip(values, powers, strict=False) for _ in range(power))
        total += math.prod(factors, start=coefficient)
    return cleared(total)


def _is_whole_power(node: sympy.Expr) -> bool:
    return bool(node.is_Pow and node.exp.is_Integer and abs(node.exp.p) <= MAX_DEGREE)


def _variables(node: sympy.Expr) -> Iterator[sympy.Expr]:
    if node.is_Add or node.is_Mul or _is_whole_power(node):
        for argument in node.args:
            yield from _variables(argument)
    elif not node.is_Rational:
        yield node


def _multiply(a: Quotient, b: Quotient) -> Quotient:
    return bounded(a[0] * b[0]), bounded(a[1] * b[1])


def _add(a: Quotient, b: Quotient) -> Quotient:
    if a[1] == b[1]:
        return a[0] + b[0], a[1]
    return bounded(a[0] * b[1] + b[0] * a[1]), bounded(a[1] * b[1])
