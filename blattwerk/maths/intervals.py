"""Evaluate an expression at a point, with a known error.

A result is an exact Fraction as long as only rational operations occur, and otherwise an mpmath
interval that encloses the true value. Cancellation widens the interval; it never moves it.
"""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache, reduce
from typing import Any

import sympy
from mpmath import libmp
from mpmath.ctx_iv import MPIntervalContext

Enclosure = Any  # a Fraction, or a real or complex interval, whose types mpmath makes at run time

PRECISIONS = (256, 1024)  # in bits; the second is tried where the first decides nothing
NEGLIGIBLE_BITS = 200  # an interval this narrow around an integer is taken for it

_MAX_EXACT_BITS = 4000
# mpmath's time grows with the size of these arguments. All are powers of two.
_MAX_EXPONENT, _MAX_ANGLE, _MAX_FACTORIAL = 20, 140, 17
_MAX_SUM_LIMIT = 2000
_STIRLING = 110  # below this, mpmath's gamma function first builds a table, which takes a second

ARGUMENT = _u = sympy.Dummy("u")
_DEFINITIONS: dict[Any, Callable[[], sympy.Expr]] = {
    sympy.tan: lambda: sympy.sin(_u) / sympy.cos(_u),
    sympy.cot: lambda: sympy.cos(_u) / sympy.sin(_u),
    sympy.sec: lambda: 1 / sympy.cos(_u),
    sympy.csc: lambda: 1 / sympy.sin(_u),
    sympy.sinh: lambda: (sympy.exp(_u) - sympy.exp(-_u)) / 2,
    sympy.cosh: lambda: (sympy.exp(_u) + sympy.exp(-_u)) / 2,
    sympy.tanh: lambda: 1 - 2 / (sympy.exp(2 * _u) + 1),
    sympy.coth: lambda: 1 / sympy.tanh(_u),
    sympy.sech: lambda: 1 / sympy.cosh(_u),
    sympy.csch: lambda: 1 / sympy.sinh(_u),
    sympy.atan: lambda: sympy.atan2(_u, 1, evaluate=False),
    sympy.asin: lambda: sympy.atan2(_u, sympy.sqrt(1 - _u**2), evaluate=False),
    sympy.acos: lambda: sympy.atan2(sympy.sqrt(1 - _u**2), _u, evaluate=False),
    sympy.acot: lambda: sympy.atan(1 / _u),
    sympy.asec: lambda: sympy.acos(1 / _u),
    sympy.acsc: lambda: sympy.asin(1 / _u),
    sympy.asinh: lambda: sympy.log(_u + sympy.sqrt(_u**2 + 1)),
    sympy.acosh: lambda: sympy.log(_u + sympy.sqrt(_u - 1) * sympy.sqrt(_u + 1)),
    sympy.atanh: lambda: (sympy.log(1 + _u) - sympy.log(1 - _u)) / 2,
    sympy.acoth: lambda: sympy.atanh(1 / _u),
    sympy.asech: lambda: sympy.acosh(1 / _u),
    sympy.acsch: lambda: sympy.asinh(1 / _u),
    sympy.gamma: lambda: sympy.factorial(_u - 1),
}


class Undefined(ValueError):
    """The expression certainly has no value at this point."""


class Pole(Undefined):
    """It is undefined through a division by zero or the like, which may concern this point alone."""


class Unknown(ArithmeticError):
    """This precision cannot tell the value, or whether there is one."""


class TooLarge(Unknown):
    """A value is too large, or too close to zero, to be worked out."""


@cache
def definition(function: Any) -> sympy.Expr | None:
    """A function in terms of simpler ones and of ARGUMENT, or None if it is a basic one."""
    return _DEFINITIONS[function]() if function in _DEFINITIONS else None


def minus(a: sympy.Expr, b: sympy.Expr) -> sympy.Expr:
    """`a - b`, left for the evaluator: SymPy's own work on a student's expression has no bound."""
    return sympy.Add(a, sympy.Mul(-1, b, evaluate=False), evaluate=False)


@cache
def context(bits: int) -> Any:
    """One context for each precision, never changed, so that threads can share it."""
    made = MPIntervalContext()
    made.prec = bits
    return made


def interval(value: Enclosure, bits: int) -> Enclosure:
    return context(bits).mpf(value.numerator) / value.denominator if type(value) is Fraction else value


def is_complex(value: Enclosure) -> bool:
    return type(value) is not Fraction and not hasattr(value, "_mpi_")


def size(value: Enclosure) -> int:
    """About log2 of the largest absolute value that is enclosed; 0 for zero."""
    if type(value) is Fraction:
        return value.numerator.bit_length() - value.denominator.bit_length() if value else 0
    _, mantissa, exponent, length = abs(value)._mpi_[1]
    return int(exponent + length) if mantissa else 0


def ends(value: Enclosure) -> tuple[Fraction, Fraction]:
    """The bounds of a real enclosure."""
    if type(value) is Fraction:
        return value, value
    low, high = (Fraction(*map(int, libmp.to_rational(end))) for end in value._mpi_)
    return low, high


def nearest_integer(value: Enclosure) -> Fraction | None:
    """The integer in a real interval of negligible width, as for sqrt(2)^2 or sin(pi)."""
    whole = libmp.to_int(value.mid._mpi_[0], libmp.round_nearest)
    is_narrow = value.delta == 0 or size(value.delta) < -NEGLIGIBLE_BITS
    return Fraction(whole) if is_narrow and value.a <= whole <= value.b else None


@dataclass(frozen=True)
class Evaluator:
    """`value` raises Undefined or Unknown where it has no result."""

    point: Mapping[sympy.Symbol, Enclosure]
    bits: int
    allows_complex: bool = False  # roots and logarithms of negative numbers take their principal values
    odd_roots: bool = False  # the cube root of -8 is -2, as in school
    snaps: bool = False  # whether `nearest_integer` may decide a step, as in ceil(log2(8))

    def value(self, node: sympy.Expr) -> Enclosure:
        if node.is_Rational:
            return Fraction(node.p, node.q)
        if node.is_Symbol:
            return self.point[node]
        if method := _OPERATIONS.get(node.func):
            result = method(self, *map(self.value, node.args))
        elif (formula := definition(node.func)) is not None:
            result = replace(self, point={ARGUMENT: self.value(node.args[0])}).value(formula)
        elif isinstance(node, sympy.UnevaluatedExpr):
            return self.value(node.args[0])
        else:
            result = self._by_sympy(node)
        if type(result) is not Fraction:
            _limit(abs(size(result)), 2 << _MAX_EXPONENT)
        elif result.numerator.bit_length() + result.denominator.bit_length() > 2 * _MAX_EXACT_BITS:
            return self._interval(result)
        return result

    def _by_sympy(self, node: sympy.Expr) -> Enclosure:
        """Constants, and what only an author can write, such as Piecewise, Sum or erf."""
        known = {symbol: self.point[symbol] for symbol in node.free_symbols}
        if node.has(sympy.Sum, sympy.Product):
            _limit(max(map(abs, known.values()), default=0), _MAX_SUM_LIMIT)
        exact = node.subs({s: sympy.Rational(*x.as_integer_ratio()) for s, x in known.items()}).doit()
        if exact.is_Rational:
            return Fraction(exact.p, exact.q)
        if exact.has(sympy.nan, sympy.zoo, sympy.oo, -sympy.oo):
            raise Pole
        real, imaginary = exact.evalf(libmp.prec_to_dps(PRECISIONS[0])).as_real_imag()
        if not imaginary:
            return self._around(real)
        if not self.allows_complex:
            raise Undefined
        return context(self.bits).mpc(self._around(real), self._around(imaginary))

    def _around(self, number: sympy.Expr) -> Enclosure:
        ctx = context(self.bits)
        if number.is_zero:
            return ctx.zero
        if not number.is_Float or number._prec < NEGLIGIBLE_BITS:
            raise Unknown
        return ctx.make_mpf((number._mpf_,) * 2) * (1 + ctx.mpf((-1, 1)) / 2 ** (number._prec - 8))

    def _interval(self, value: Enclosure) -> Enclosure:
        return interval(value, self.bits)

    def _real(self, value: Enclosure) -> Enclosure:
        """A real argument, made exact where it stands for an integer."""
        if is_complex(value):
            if self.sign(value.imag):
                raise Undefined
            value = value.real
        if type(value) is Fraction or not (self.snaps or value.a == value.b) or size(value) > _MAX_ANGLE:
            return value
        return value if (whole := nearest_integer(value)) is None else whole

    def sign(self, value: Enclosure) -> Fraction:
        value = self._real(value)
        if value > 0 or value < 0:
            return Fraction(1 if value > 0 else -1)
        if type(value) is Fraction:
            return value
        raise Unknown

    def add(self, *terms: Enclosure) -> Enclosure:
        exact = sum((term for term in terms if type(term) is Fraction), Fraction(0))
        others = [term for term in terms if type(term) is not Fraction]
        return sum(others, self._interval(exact)) if others else exact

    def multiply(self, *factors: Enclosure) -> Enclosure:
        exact = math.prod((factor for factor in factors if type(factor) is Fraction), start=Fraction(1))
        others = [factor for factor in factors if type(factor) is not Fraction]
        return math.prod(others, start=self._interval(exact)) if others and exact else exact

    def reciprocal(self, value: Enclosure) -> Enclosure:
        if not abs(value) > 0 and not self.sign(abs(value)):
            raise Pole
        return 1 / value

    def power(self, base: Enclosure, exponent: Enclosure) -> Enclosure:
        _limit(size(exponent) + (abs(size(base)) + 1).bit_length(), _MAX_EXPONENT + 1)
        if type(exponent) is Fraction and exponent.denominator == 1:
            return self._whole_power(base, exponent.numerator)
        if not abs(base) > 0:
            return self._power_of_zero(base, exponent)
        if not is_complex(base) and not is_complex(exponent) and base < 0:
            return self._power_of_negative(base, exponent)
        if not is_complex(base) and type(exponent) is Fraction and exponent == Fraction(1, 2):
            return context(self.bits).sqrt(self._interval(base))
        return self.exp(self.multiply(exponent, self.log(base)))

    def _whole_power(self, base: Enclosure, exponent: int) -> Enclosure:
        if exponent < 0:
            base = self.reciprocal(base)
        if type(base) is Fraction:
            length = max(base.numerator.bit_length(), base.denominator.bit_length()) - 1
            if length * abs(exponent) <= _MAX_EXACT_BITS:
                return base ** abs(exponent)
        return self._interval(base) ** abs(exponent)

    def _power_of_zero(self, base: Enclosure, exponent: Enclosure) -> Enclosure:
        """The base is zero, or cannot be told from it, as under the root of sin² + cos² - 1."""
        is_positive = exponent.real > 0
        if abs(base) == 0:
            if is_positive:
                return Fraction(0)
            raise Pole
        if not is_positive or is_complex(base) or is_complex(exponent) or self.bits < PRECISIONS[-1]:
            raise Unknown
        return context(self.bits).mpf((0, self.power(abs(base).b, exponent).b))

    def _power_of_negative(self, base: Enclosure, exponent: Enclosure) -> Enclosure:
        exponent = self._real(exponent)
        is_exact = type(exponent) is Fraction
        if is_exact and (exponent.denominator == 1 or (self.odd_roots and exponent.denominator % 2)):
            return self.multiply(Fraction(-1) ** exponent.numerator, self.power(-base, exponent))
        if self.allows_complex:
            return self.exp(self.multiply(exponent, self.log(base)))
        if not is_exact:
            self.floor(exponent)  # raises Unknown if the exponent may be whole
        raise Undefined

    def exp(self, value: Enclosure) -> Enclosure:
        _limit(size(value), _MAX_EXPONENT)
        return context(self.bits).exp(self._interval(value))

    def log(self, value: Enclosure) -> Enclosure:
        self.reciprocal(value)
        ctx, value = context(self.bits), self._interval(value)
        if is_complex(value) or value > 0:
            return ctx.ln(value)
        if not self.allows_complex:
            raise Undefined
        return ctx.mpc(ctx.ln(-value), +ctx.pi)

    def sin(self, value: Enclosure) -> Enclosure:
        return context(self.bits).sin(self._angle(value))

    def cos(self, value: Enclosure) -> Enclosure:
        return context(self.bits).cos(self._angle(value))

    def _angle(self, value: Enclosure) -> Enclosure:
        _limit(size(value), _MAX_EXPONENT if is_complex(value) else _MAX_ANGLE)
        return self._interval(value)

    def atan2(self, y: Enclosure, x: Enclosure) -> Enclosure:
        y, x = self._real(y), self._real(x)
        self.reciprocal(self.add(abs(x), abs(y)))
        ctx = context(self.bits)
        return ctx.make_mpf(libmp.mpi_atan2(self._interval(y)._mpi_, self._interval(x)._mpi_, self.bits))

    def floor(self, value: Enclosure) -> Fraction:
        _limit(size(value), _MAX_ANGLE)
        low, high = map(math.floor, ends(self._real(value)))
        if low != high:
            raise Unknown
        return Fraction(low)

    def larger(self, a: Enclosure, b: Enclosure) -> Enclosure:
        a, b = self._real(a), self._real(b)
        difference = self.add(a, -b)
        if difference > 0 or difference < 0:
            return a if difference > 0 else b
        return self.multiply(Fraction(1, 2), self.add(a, b, abs(difference)))

    def factorial(self, value: Enclosure) -> Enclosure:
        _limit(size(value), _MAX_FACTORIAL)
        value = self._real(value)
        if type(value) is Fraction and value.denominator == 1 and value < 400:
            if value < 0:
                raise Pole
            return Fraction(math.factorial(value.numerator))
        steps = max(0, _STIRLING - math.floor(ends(value)[0]))
        _limit(steps, 3 * _STIRLING)
        shifted = self._interval(value + steps)
        large = context(self.bits).make_mpf(libmp.mpi_factorial(shifted._mpi_, PRECISIONS[0]))
        return self.multiply(large, self.reciprocal(self._rising(value + 1, steps)))

    def _rising(self, start: Enclosure, count: int) -> Enclosure:
        if type(start) is Fraction:
            p, q = start.as_integer_ratio()
            return self._interval(Fraction(math.prod(range(p, p + count * q, q)))) / q**count
        return self.multiply(*(start + n for n in range(count)))

    def binomial(self, n: Enclosure, k: Enclosure) -> Enclosure:
        n, k = self._real(n), self._real(k)
        if type(k) is Fraction and k.denominator == 1:
            is_whole = type(n) is Fraction and n.denominator == 1
            if k < 0 or (is_whole and 0 <= n < k):
                return Fraction(0)
            if is_whole and 0 <= n <= _MAX_SUM_LIMIT:
                return Fraction(math.comb(n.numerator, k.numerator))
            if k <= _STIRLING:
                return self._rising(self.add(n, 1 - k), k.numerator) / math.factorial(k.numerator)
        below = self.multiply(self.factorial(k), self.factorial(self.add(n, -k)))
        return self.multiply(self.factorial(n), self.reciprocal(below))


def _limit(amount: float, limit: int) -> None:
    if amount > limit:
        raise TooLarge


def _imaginary_unit(evaluator: Evaluator) -> Enclosure:
    if not evaluator.allows_complex:
        raise Undefined
    return context(evaluator.bits).j


_OPERATIONS: dict[Any, Callable[..., Enclosure]] = {
    sympy.Add: Evaluator.add,
    sympy.Mul: Evaluator.multiply,
    sympy.Pow: Evaluator.power,
    sympy.exp: Evaluator.exp,
    sympy.log: Evaluator.log,
    sympy.sin: Evaluator.sin,
    sympy.cos: Evaluator.cos,
    sympy.atan2: Evaluator.atan2,
    sympy.sign: Evaluator.sign,
    sympy.floor: Evaluator.floor,
    sympy.factorial: Evaluator.factorial,
    sympy.binomial: Evaluator.binomial,
    sympy.ceiling: lambda evaluator, x: -evaluator.floor(-x),
    sympy.Abs: lambda evaluator, x: abs(x),
    sympy.Max: lambda evaluator, *values: reduce(evaluator.larger, values),
    sympy.Min: lambda evaluator, *values: -reduce(evaluator.larger, (-x for x in values)),
    type(sympy.pi): lambda evaluator: +context(evaluator.bits).pi,
    type(sympy.E): lambda evaluator: +context(evaluator.bits).e,
    type(sympy.I): _imaginary_unit,
}
