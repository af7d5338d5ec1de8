"""Evaluate a parsed answer to a SymPy value.

SymPy works on an expression as soon as it is built, and that work has no bound: 12^0.123456789 never
returns. So rationals are worked out here, with limits, and all else is built unevaluated.
"""

import math
from dataclasses import replace
from fractions import Fraction
from functools import reduce
from itertools import zip_longest
from operator import add, mul
from typing import Any, TypeAlias

import sympy

from blattwerk.maths import calculus
from blattwerk.maths.balls import Operator, TooLarge
from blattwerk.maths.equality import as_fraction, is_infinity, magnitude
from blattwerk.maths.solutions.statements import Comparison, Junction, Statement, to_sympy
from blattwerk.reader.errors import (
    MAX_EXPONENT,
    MAX_RESULT_BITS,
    MAX_WORKING_BITS,
    MAX_WRITTEN_OUT,
    Unreadable,
    within,
)
from blattwerk.reader.tree import Name, Node, Numeral, Operation, integer, operands, ungrouped
from blattwerk.reader.vocabulary import TRIGONOMETRIC

Value: TypeAlias = Fraction | sympy.Expr

_IN_SYMPY = {
    **{name: getattr(sympy, name) for each in TRIGONOMETRIC for name in (each, f"a{each}")},
    **{name: getattr(sympy, name) for name in ("exp", "floor", "ceiling", "sign", "atan2", "gamma")},
    "factorial": sympy.factorial,
    "binomial": sympy.binomial,
    "ln": sympy.log,
    "abs": sympy.Abs,
    "max": sympy.Max,
    "min": sympy.Min,
}
_OPERATORS = {
    **dict.fromkeys(["derivative", "prime"], calculus.DerivativeOf),
    "sum": calculus.SumOf,
    "product": calculus.ProductOf,
    "limit": calculus.LimitOf,
    "integral": calculus.IntegralOf,
    "at": calculus.At,
    "O": calculus.Remainder,
}
_ON_RATIONALS: dict[str, Any] = {
    "abs": abs,
    "max": max,
    "min": min,
    "floor": math.floor,
    "ceiling": math.ceil,
}


def expression(node: Node) -> sympy.Expr:
    """A rational, ±∞, or an unevaluated expression that is defined somewhere and of bounded size."""
    value = unchecked_expression(node)
    if value.is_Rational:
        within(max(value.p.bit_length(), value.q.bit_length()), MAX_RESULT_BITS)
    if value.is_Rational or is_infinity(value):
        return value
    if value.has(Operator) or value.free_symbols & value.atoms(sympy.Dummy):
        raise Unreadable("unknown_symbol")  # an index outside its sum
    try:
        size = magnitude(value)
    except TooLarge:
        raise Unreadable("over_limit") from None
    if size is None:
        raise Unreadable("undefined")
    if not value.free_symbols:
        within(abs(size), MAX_RESULT_BITS)
    return value


def unchecked_expression(node: Node) -> sympy.Expr:
    """The value of a term that may hold operators of calculus, or is one of their bounds."""
    negated = operands(ungrouped(node), "neg")
    if isinstance(bare := ungrouped(negated[0] if negated else node), Name) and bare.value is sympy.oo:
        return -sympy.oo if negated else sympy.oo
    return _sympy(_value(node))


def _operator(node: Operation) -> Value:
    """A sum or product between two integers is written out. All others are left to maths/calculus.py."""
    body, *others = node.operands
    arguments = list(map(unchecked_expression, others))
    if arguments and not arguments[0].is_Symbol:
        raise Unreadable("malformed")
    if node.name in ("sum", "product") and all(end.is_Integer for end in arguments[1:]):
        indices = range(int(arguments[1]), int(arguments[2]) + 1)
        within(max(0, indices.stop - indices.start) * _written_size(body), MAX_WRITTEN_OUT)
        terms = [_value(_replaced(body, others[0], integer(index))) for index in indices]
        return _combined(sympy.Add if node.name == "sum" else sympy.Mul, terms)
    made = calculus.Antiderivative if node.name == "integral" and len(others) == 1 else _OPERATORS[node.name]
    return made(_sympy(_value(body)), *arguments)


def _written_size(node: Node) -> int:
    """The numbers and names in a term. A further sum in it is past the limit."""
    if not isinstance(node, Operation):
        return 1
    if node.name in ("sum", "product"):
        return MAX_WRITTEN_OUT + 1
    return sum(map(_written_size, node.operands))


def _replaced(node: Node, name: Node, number: Node) -> Node:
    if isinstance(node, Operation):
        return replace(node, operands=tuple(_replaced(each, name, number) for each in node.operands))
    return number if node == name else node


def _value(node: Node) -> Value:
    if isinstance(node, Numeral | Name):
        if node.value is sympy.oo:
            raise Unreadable("undefined")  # ∞ stands alone; nothing is calculated with it.
        return node.value
    if node.name in _OPERATORS:
        return _operator(node)
    if node.name == "cases":
        values = (_sympy(_value(each)) for each in node.operands[::2])
        conditions = (to_sympy(_statement(each)) for each in node.operands[1::2])
        return sympy.Piecewise(*zip_longest(values, conditions, fillvalue=sympy.true), evaluate=False)
    return _apply(node.name, [_value(operand) for operand in node.operands])


def _statement(node: Any) -> Statement:
    """The condition of a case."""
    if node.name in ("and", "or"):
        return Junction(node.name, tuple(map(_statement, node.operands)))
    left, right = (_sympy(_value(side)) for side in node.operands)
    return Comparison(left, node.name, right)


def _apply(name: str, values: list[Value]) -> Value:
    first, last = values[0], values[-1]
    match name:
        case "group":
            return first
        case "add":
            return _combined(sympy.Add, values)
        case "mul":
            return _combined(sympy.Mul, values)
        case "neg":
            return _combined(sympy.Mul, [Fraction(-1), first])
        case "div":
            return _quotient(first, last)
        case "pow":
            return _power(first, last)
        case "sqrt":
            return _power(first, Fraction(1, 2))
        case "root":
            return _power(first, _quotient(Fraction(1), last))
        case "logb":
            return _quotient(_function("ln", [first]), _function("ln", [last]))
    return _function(name, values)


def _combined(kind: Any, values: list[Value]) -> Value:
    step, neutral = (add, Fraction(0)) if kind is sympy.Add else (mul, Fraction(1))
    rational = reduce(lambda a, b: _bounded(step(a, b)), (v for v in values if type(v) is Fraction), neutral)
    others = [value for value in values if type(value) is not Fraction]
    if not others:
        return rational
    return kind(*([] if rational == neutral else [_sympy(rational)]), *others, evaluate=False)


def _quotient(above: Value, below: Value) -> Value:
    if type(above) is Fraction and type(below) is Fraction and below:
        return _bounded(above / below)
    return _combined(sympy.Mul, [above, _power(below, Fraction(-1))])


def _power(base: Value, exponent: Value) -> Value:
    if base is sympy.E:
        return _function("exp", [exponent])
    if isinstance(exponent, Fraction):
        within(math.ceil(abs(exponent)), MAX_EXPONENT)
        if isinstance(base, Fraction) and exponent.denominator == 1:
            if not base and exponent <= 0:
                raise Unreadable("undefined")
            within((_bits(base) - 1) * abs(exponent.numerator), MAX_WORKING_BITS)
            return _bounded(base**exponent.numerator)
        if exponent.denominator % 2 and exponent.denominator > 1 and (as_fraction(_sympy(base)) or 0) < 0:
            # The cube root of -8 is -2, where SymPy would take a complex one.
            root = _power(_combined(sympy.Mul, [Fraction(-1), base]), exponent)
            return _combined(sympy.Mul, [Fraction(-1) ** exponent.numerator, root])
    return sympy.Pow(_sympy(base), _sympy(exponent), evaluate=False)


def _of_whole_numbers(name: str, values: list[Value]) -> Fraction:
    """The greatest common divisor or the least common multiple."""
    if not all(isinstance(value, Fraction) and value.denominator == 1 for value in values):
        raise Unreadable("undecided")
    step = math.gcd if name == "gcd" else math.lcm
    return reduce(lambda a, b: _bounded(Fraction(step(int(a), int(b)))), values)


def _function(name: str, values: list[Value]) -> Value:
    if name in ("gcd", "lcm"):
        return _of_whole_numbers(name, values)
    if name == "nPr":
        return _combined(sympy.Mul, [_function("binomial", values), _function("factorial", values[1:])])
    if name == "sigmoid":
        decay = _function("exp", [_combined(sympy.Mul, [Fraction(-1), values[0]])])
        return _quotient(Fraction(1), _combined(sympy.Add, [Fraction(1), decay]))
    if all(isinstance(value, Fraction) for value in values):
        if name in _ON_RATIONALS:
            return Fraction(_ON_RATIONALS[name](*values))
        if name in ("factorial", "binomial") and all(x >= 0 and x.denominator == 1 for x in values):
            within(values[0].numerator, MAX_WORKING_BITS)
            count: Any = math.factorial if name == "factorial" else math.comb
            return _bounded(Fraction(count(*map(int, values))))
    return _IN_SYMPY[name](*map(_sympy, values), evaluate=False)


def _bits(number: Fraction) -> int:
    return max(number.numerator.bit_length(), number.denominator.bit_length())


def _bounded(number: Fraction) -> Fraction:
    within(_bits(number), MAX_WORKING_BITS)
    return number


def _sympy(value: Value) -> sympy.Expr:
    return sympy.Rational(value.numerator, value.denominator) if isinstance(value, Fraction) else value
