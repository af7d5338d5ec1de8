"""The one evaluator: the value of an expression at a point, with a known error.

A result is an exact fraction as long as only rational operations occur, and otherwise a ball of python-flint,
a midpoint with a radius that encloses the true value. Cancellation widens the ball; it never moves it.
A comparison of balls is true only if it is certain, so `not x > 0` does not mean `x <= 0`.

flint has one precision for the whole process. Calculate with balls only inside `with precision(bits)`, and
let none leave blattwerk.maths: they cannot be pickled or stored.
"""

import math
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache, reduce
from typing import Any

import sympy
from flint import acb, arb, ctx, fmpq
from sympy.core.relational import Relational
from sympy.logic.boolalg import BooleanAtom

Ball = Any  # an exact fmpq, a real arb or a complex acb
Place = Mapping[sympy.Expr, Ball]  # a value for each symbol

PRECISIONS = (256, 1024)  # in bits; the second is tried where the first decides nothing
NEGLIGIBLE_BITS = 200  # a ball this narrow around an integer is taken for it
ZERO, ONE, HALF = fmpq(0), fmpq(1), fmpq(1, 2)

_CLEARED = arb(2) ** -120  # see `cleared`
_MAX_EXACT_BITS = 4000
# The largest arguments, as powers of two.
_MAX_EXPONENT, _MAX_ANGLE, _MAX_FACTORIAL = 20, 140, 17
_MAX_COUNT = 2000  # the limit of a sum, or the n of an exact binomial coefficient
_SIGNS = {"==": (0,), "!=": (-1, 1), "<": (-1,), "<=": (-1, 0), ">": (1,), ">=": (0, 1)}  # of left - right


class Undefined(ValueError):
    """The expression certainly has no value at this point."""


class Pole(Undefined):
    """It is undefined through a division by zero or the like, which may concern this point alone."""


class Unknown(ArithmeticError):
    """This precision cannot tell the value, or whether there is one."""


class TooLarge(Unknown):
    """A value is too large, or too close to zero, to be worked out."""


class Near(sympy.Function):  # type: ignore[misc]
    """`Near(middle, radius)` is a number that is known only approximately, such as a numerical root."""

    nargs = 2


class Operator(sympy.Function):  # type: ignore[misc]
    """An operator of calculus in a student's line. SymPy knows nothing about it; see calculus.py."""


def precision(bits: int) -> AbstractContextManager[Any]:
    manager: AbstractContextManager[Any] = ctx.workprec(bits)
    return manager


def minus(a: sympy.Expr, b: sympy.Expr) -> sympy.Expr:
    """Build `a - b` without simplifying it, since SymPy may never finish with a student's expression."""
    return sympy.Add(a, sympy.Mul(-1, b, evaluate=False), evaluate=False)


def exact(number: Fraction | int) -> Ball:
    return fmpq(number.numerator, number.denominator)


def inexact(value: Ball) -> Ball:
    return arb(value) if type(value) is fmpq else value


def middle(value: Ball) -> Ball:
    """The midpoint of a real ball, exactly."""
    return value if type(value) is fmpq else value.mid().fmpq()


def fraction(value: Ball) -> Fraction:
    """The midpoint of a real ball in Python's own numbers."""
    centre = middle(value)
    return Fraction(int(centre.p), int(centre.q))


def to_sympy(value: Ball) -> sympy.Expr:
    """Convert a real ball to a SymPy expression: a Rational if it is exact, and else `Near`."""
    centre = sympy.Rational(fraction(value))
    return centre if type(value) is fmpq else Near(centre, sympy.Rational(fraction(value.rad())))


def size(value: Ball) -> int:
    """Return about log2 of the largest absolute value in the ball. 0 for zero."""
    if type(value) is fmpq:
        return int(value.p.bit_length() - value.q.bit_length()) if value else 0
    if not value.is_finite():
        raise Unknown
    mantissa, exponent = value.abs_upper().man_exp()
    return int(exponent + mantissa.bit_length())


def may_be_zero(value: Ball) -> bool:
    return not value if type(value) is fmpq else bool(value.contains(0))


def cleared(value: Ball) -> Ball:
    """Return exactly zero for a ball that contains zero and is narrower than 36 digits, else the ball."""
    return ZERO if type(value) is not fmpq and value.contains(0) and value.rad() < _CLEARED else value


def sign(value: Ball) -> int:
    """Return -1, 0 or 1 for a real value. Raises Unknown for an inexact ball that contains zero."""
    if value > 0 or value < 0:
        return 1 if value > 0 else -1
    if value == 0:
        return 0
    raise Unknown


def nearest_integer(value: Ball) -> Ball | None:
    """The integer in a real ball of negligible width, as for sqrt(2)^2 or sin(pi)."""
    is_narrow = value.is_exact() or size(value.rad()) < -NEGLIGIBLE_BITS
    whole = value.unique_fmpz() if is_narrow else None
    return None if whole is None else fmpq(whole)


@lru_cache(maxsize=4096)
def is_quick(node: sympy.Expr) -> bool:
    """Whether the evaluator needs no help from SymPy, so that it can be asked thousands of times."""
    return bool(node.is_Atom or (node.func in _OPERATIONS and all(map(is_quick, node.args))))


@dataclass(frozen=True)
class Evaluator:
    """Evaluates expressions at one point. Use it inside `with precision(bits)`.

    `value` raises Undefined or Unknown where it has no result.
    """

    point: Place
    allows_complex: bool = False  # roots and logarithms of negative numbers take their principal values
    odd_roots: bool = False  # the cube root of -8 is -2, as in school
    snaps: bool = False  # whether `nearest_integer` may decide a step, as in ceil(log2(8))
    clears: bool = False  # apply `cleared` after each step, which is needed when evaluating at a root

    def value(self, node: sympy.Expr) -> Ball:
        if node.is_Symbol:
            return self.point[node]
        if node.is_Rational:
            return fmpq(node.p, node.q)
        if operation := _OPERATIONS.get(node.func):
            result = operation(self, *map(self.value, node.args))
        elif isinstance(node, Operator):
            result = self.operator(node)
        elif isinstance(node, sympy.Piecewise):
            return self._case(node)
        elif isinstance(node, sympy.UnevaluatedExpr):
            return self.value(node.args[0])
        else:
            result = self._by_sympy(node)
        if type(result) is fmpq:
            return result if result.height_bits() <= _MAX_EXACT_BITS else arb(result)
        if not result.is_finite():
            raise Unknown
        return cleared(result) if self.clears else result

    def operator(self, node: sympy.Expr) -> Ball:
        """No error bound is known for an integral or a limit. numerical_calculus.py does without one."""
        raise Unknown

    def _case(self, cases: sympy.Piecewise) -> Ball:
        """The value of the first case whose condition holds."""
        for piece, condition in cases.args:
            if self._holds(condition):
                return self.value(piece)
        raise Pole

    def _holds(self, condition: Any) -> bool:
        if isinstance(condition, sympy.And | sympy.Or):
            return (all if isinstance(condition, sympy.And) else any)(map(self._holds, condition.args))
        if isinstance(condition, BooleanAtom):
            return bool(condition)
        if not isinstance(condition, Relational):  # Only an author can write such a one.
            return bool(self._by_sympy(sympy.Piecewise((1, condition), (0, True))))
        left, right = (self.real(self.value(side)) for side in condition.args)
        return sign(cleared(left - right)) in _SIGNS[condition.rel_op]

    def _by_sympy(self, node: sympy.Expr) -> Ball:
        """Let SymPy evaluate what only an author can write, such as zeta. Two precisions give the error."""
        known = {symbol: self.point[symbol] for symbol in node.free_symbols}
        if any(type(each) is not fmpq for each in known.values()):
            raise Unknown
        if node.has(sympy.Sum, sympy.Product):
            _limit(max(map(abs, known.values()), default=0), _MAX_COUNT)
        number = node.subs({symbol: to_sympy(each) for symbol, each in known.items()}).doit()
        if number.is_Rational:
            return self.value(number)
        if number.has(sympy.nan, sympy.zoo, sympy.oo, -sympy.oo):
            raise Pole
        real, imaginary = map(_estimate, *(number.evalf(digits).as_real_imag() for digits in (70, 80)))
        if imaginary == 0:
            return real
        return self.add(real, self.multiply(imaginary, self.imaginary_unit()))

    def real(self, value: Ball) -> Ball:
        """Return a value as a real number, exact if it is known to be an integer.

        Raises Undefined if complex.
        """
        if type(value) is acb:
            if self.sign(value.imag):
                raise Undefined
            value = value.real
        if type(value) is fmpq or not (self.snaps or value.is_exact()) or size(value) > _MAX_ANGLE:
            return value
        return value if (whole := nearest_integer(value)) is None else whole

    def sign(self, value: Ball) -> Ball:
        return fmpq(sign(self.real(value)))

    def imaginary_unit(self) -> Ball:
        if not self.allows_complex:
            raise Undefined
        return acb(0, 1)

    def add(self, *terms: Ball) -> Ball:
        total = sum(terms[1:], terms[0])
        return cleared(total) if self.clears else total

    def multiply(self, *factors: Ball) -> Ball:
        product = math.prod(factors[1:], start=factors[0])
        return ZERO if product == 0 else product

    def reciprocal(self, value: Ball) -> Ball:
        value = cleared(value) if self.clears else value
        if may_be_zero(value) and not self.sign(abs(value)):
            raise Pole
        return 1 / value

    def power(self, base: Ball, exponent: Ball) -> Ball:
        _limit(size(exponent) + (abs(size(base)) + 1).bit_length(), _MAX_EXPONENT + 1)
        if _is_whole(exponent):
            return self._whole_power(base, int(exponent.p))
        if may_be_zero(base):
            return self._power_of_zero(base, exponent)
        if acb not in (type(base), type(exponent)) and base < 0:
            return self._power_of_negative(base, exponent)
        if type(exponent) is fmpq and exponent == HALF:
            return inexact(base).sqrt()
        return self.exp(exponent * self.log(base))

    def _whole_power(self, base: Ball, exponent: int) -> Ball:
        if exponent < 0:
            base, exponent = self.reciprocal(base), -exponent
        if type(base) is fmpq and (base.height_bits() - 1) * exponent <= _MAX_EXACT_BITS:
            return base**exponent
        if type(base) is arb and exponent and base.contains(0):  # flint's own power is NaN here
            return arb(0, base.abs_upper() ** exponent)
        return inexact(base) ** exponent

    def _power_of_zero(self, base: Ball, exponent: Ball) -> Ball:
        """The base is zero, or cannot be told from it, as under the root of sin² + cos² - 1."""
        is_positive = inexact(exponent).real > 0
        if base == 0:
            if is_positive:
                return ZERO
            raise Pole
        if not is_positive or acb in (type(base), type(exponent)) or ctx.prec < PRECISIONS[-1]:
            raise Unknown
        return arb(0, self.power(base.abs_upper(), exponent).abs_upper())

    def _power_of_negative(self, base: Ball, exponent: Ball) -> Ball:
        exponent = self.real(exponent)
        if _is_whole(exponent) or (type(exponent) is fmpq and self.odd_roots and exponent.q % 2):
            return (-1 if exponent.p % 2 else 1) * self.power(-base, exponent)
        if self.allows_complex:
            return self.exp(exponent * self.log(base))
        if type(exponent) is arb and exponent.contains_integer():
            raise Unknown
        raise Undefined

    def exp(self, value: Ball) -> Ball:
        return _bounded(value, _MAX_EXPONENT).exp()

    def log(self, value: Ball) -> Ball:
        self.reciprocal(value)
        if type(value) is acb or value > 0:
            return inexact(value).log()
        return inexact(-value).log() + arb.pi() * self.imaginary_unit()

    def root(self, value: Ball) -> Ball:
        return self.power(value, HALF)

    def asin(self, value: Ball) -> Ball:
        return self.atan2(value, self.root(self.add(ONE, -value * value)))

    def acos(self, value: Ball) -> Ball:
        return self.atan2(self.root(self.add(ONE, -value * value)), value)

    def acosh(self, value: Ball) -> Ball:
        return self.log(value + self.root(self.add(value, -ONE)) * self.root(self.add(value, ONE)))

    def atanh(self, value: Ball) -> Ball:
        return (self.log(1 + value) - self.log(1 - value)) / 2

    def atan2(self, y: Ball, x: Ball) -> Ball:
        y, x = self.real(y), self.real(x)
        self.reciprocal(abs(x) + abs(y))
        return arb.atan2(arb(y), arb(x))

    def floor(self, value: Ball) -> Ball:
        _limit(size(value), _MAX_ANGLE)
        value = self.real(value)
        whole = value.floor() if type(value) is fmpq else value.floor().unique_fmpz()
        if whole is None:
            raise Unknown
        return fmpq(whole)

    def larger(self, a: Ball, b: Ball) -> Ball:
        a, b = self.real(a), self.real(b)
        return a if a >= b else b if b >= a else arb(a).max(arb(b))

    def factorial(self, value: Ball) -> Ball:
        _limit(size(value), _MAX_FACTORIAL)
        value = self.real(value)
        if _is_whole(value) and value < 400:
            if value < 0:
                raise Pole
            return fmpq(math.factorial(int(value.p)))
        return arb(value + 1).gamma()

    def binomial(self, n: Ball, k: Ball) -> Ball:
        n, k = self.real(n), self.real(k)
        if _is_whole(k):
            if k < 0 or (_is_whole(n) and 0 <= n < k):
                return ZERO
            if _is_whole(n) and 0 <= n <= _MAX_COUNT:
                return fmpq(math.comb(int(n.p), int(k.p)))
            if k <= 110:
                return math.prod(((n - i) / (i + 1) for i in range(int(k.p))), start=ONE)
        return self.factorial(n) * self.reciprocal(self.factorial(k) * self.factorial(n - k))


def _is_whole(value: Ball) -> bool:
    return type(value) is fmpq and value.q == 1


def _limit(amount: float, limit: int) -> None:
    if amount > limit:
        raise TooLarge


def _bounded(value: Ball, bits: int) -> Ball:
    _limit(size(value), bits)
    return inexact(value)


def _angle(value: Ball) -> Ball:
    return _bounded(value, _MAX_EXPONENT if type(value) is acb else _MAX_ANGLE)


def _estimate(rough: sympy.Expr, fine: sympy.Expr) -> Ball:
    if not (rough.is_Number and fine.is_Number):
        raise Unknown
    first, second = arb(str(rough)), arb(str(fine))
    return arb(second.mid(), (2 * abs(first - second) + abs(second) / 10**70).abs_upper())


# Each takes the evaluator and the values of its arguments. Add a function here to make it known.
_OPERATIONS: dict[Any, Callable[..., Ball]] = {
    sympy.Add: Evaluator.add,
    sympy.Mul: Evaluator.multiply,
    sympy.Pow: Evaluator.power,
    sympy.exp: Evaluator.exp,
    sympy.log: Evaluator.log,
    sympy.sin: lambda e, x: _angle(x).sin(),
    sympy.cos: lambda e, x: _angle(x).cos(),
    sympy.tan: lambda e, x: _angle(x).sin() * e.reciprocal(_angle(x).cos()),
    sympy.cot: lambda e, x: _angle(x).cos() * e.reciprocal(_angle(x).sin()),
    sympy.sec: lambda e, x: e.reciprocal(_angle(x).cos()),
    sympy.csc: lambda e, x: e.reciprocal(_angle(x).sin()),
    sympy.sinh: lambda e, x: _bounded(x, _MAX_EXPONENT).sinh(),
    sympy.cosh: lambda e, x: _bounded(x, _MAX_EXPONENT).cosh(),
    sympy.tanh: lambda e, x: _bounded(x, _MAX_EXPONENT).tanh(),
    sympy.coth: lambda e, x: e.reciprocal(_bounded(x, _MAX_EXPONENT).tanh()),
    sympy.sech: lambda e, x: e.reciprocal(_bounded(x, _MAX_EXPONENT).cosh()),
    sympy.csch: lambda e, x: e.reciprocal(_bounded(x, _MAX_EXPONENT).sinh()),
    sympy.asin: Evaluator.asin,
    sympy.acos: Evaluator.acos,
    sympy.atan: lambda e, x: e.atan2(x, ONE),
    sympy.atan2: Evaluator.atan2,
    sympy.acot: lambda e, x: e.atan2(e.reciprocal(x), ONE),
    sympy.asec: lambda e, x: e.acos(e.reciprocal(x)),
    sympy.acsc: lambda e, x: e.asin(e.reciprocal(x)),
    sympy.asinh: lambda e, x: inexact(x).asinh(),
    sympy.acosh: Evaluator.acosh,
    sympy.atanh: Evaluator.atanh,
    sympy.acoth: lambda e, x: e.atanh(e.reciprocal(x)),
    sympy.asech: lambda e, x: e.acosh(e.reciprocal(x)),
    sympy.acsch: lambda e, x: inexact(e.reciprocal(x)).asinh(),
    sympy.Abs: lambda e, x: abs(x),
    sympy.sign: Evaluator.sign,
    sympy.floor: Evaluator.floor,
    sympy.ceiling: lambda e, x: -e.floor(-x),
    sympy.Max: lambda e, *values: reduce(e.larger, values),
    sympy.Min: lambda e, *values: -reduce(e.larger, (-x for x in values)),
    sympy.factorial: Evaluator.factorial,
    sympy.gamma: lambda e, x: e.factorial(x - 1),
    sympy.binomial: Evaluator.binomial,
    Near: lambda e, centre, radius: arb(centre, arb(radius).abs_upper()),
    type(sympy.pi): lambda e: arb.pi(),
    type(sympy.E): lambda e: arb.const_e(),
    type(sympy.I): Evaluator.imaginary_unit,
}
