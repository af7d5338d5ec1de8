"""What a tree is worth.

SymPy works on an expression as soon as it is built, and that work has no bound: 12^0.123456789 never
returns. So rationals are worked out here, with limits, and all else is built unevaluated.
"""

import math
from fractions import Fraction
from functools import reduce
from operator import add, mul
from typing import Any, TypeAlias

import sympy

from generator.equality import TooLarge, as_fraction, magnitude
from grader.typed.limits import MAX_EXPONENT, MAX_RESULT_BITS, MAX_WORKING_BITS, Unreadable, within
from grader.typed.tree import Name, Node, Number

Value: TypeAlias = Fraction | sympy.Expr

FUNCTIONS = {
    **{name: getattr(sympy, name) for name in ("sin", "cos", "tan", "asin", "acos", "atan", "exp")},
    **{name: getattr(sympy, name) for name in ("sinh", "cosh", "tanh", "floor", "ceiling")},
    "factorial": sympy.factorial,
    "binomial": sympy.binomial,
    "ln": sympy.log,
    "abs": sympy.Abs,
    "max": sympy.Max,
    "min": sympy.Min,
}
_ON_RATIONALS: dict[str, Any] = {
    "abs": abs,
    "max": max,
    "min": min,
    "floor": math.floor,
    "ceiling": math.ceil,
}


def expression(node: Node) -> sympy.Expr:
    """A rational, or else an unevaluated expression that is real somewhere and of bounded size."""
    value = _value(node)
    if isinstance(value, Fraction):
        within(_bits(value), MAX_RESULT_BITS)
        return _sympy(value)
    try:
        size = magnitude(value)
    except TooLarge:
        raise Unreadable("over_limit") from None
    if size is None:
        raise Unreadable("undefined")
    if not value.free_symbols:
        within(abs(size), MAX_RESULT_BITS)
    return value


def evaluated(value: sympy.Expr) -> sympy.Expr:
    """`value` in SymPy's usual form where that is quick to find; else a number gets 100 digits."""
    if (plain := _plain(value)) is not None:
        return plain
    number = as_fraction(value)
    return value if number is None else sympy.Float(_sympy(number), 100)


def _value(node: Node) -> Value:
    if isinstance(node, Number | Name):
        return node.value
    values = [_value(operand) for operand in node.operands]
    first, last = values[0], values[-1]
    match node.name:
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
    return _function(node.name, values)


def _combined(kind: Any, values: list[Value]) -> Value:
    step, neutral = (add, Fraction(0)) if kind is sympy.Add else (mul, Fraction(1))
    rational = reduce(lambda a, b: _bounded(step(a, b)), (v for v in values if type(v) is Fraction), neutral)
    others = [value for value in values if type(value) is not Fraction]
    if not others:
        return rational
    return kind(*([] if rational == neutral else [_sympy(rational)]), *others, evaluate=False)


def _quotient(above: Value, below: Value) -> Value:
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
    return sympy.Pow(_sympy(base), _sympy(exponent), evaluate=False)


def _function(name: str, values: list[Value]) -> Value:
    if all(isinstance(value, Fraction) for value in values):
        if name in _ON_RATIONALS:
            return Fraction(_ON_RATIONALS[name](*values))
        if name in ("factorial", "binomial"):
            if any(value < 0 or value.denominator != 1 for value in values):
                raise Unreadable("undefined")
            within(values[0].numerator, MAX_WORKING_BITS)
            count: Any = math.factorial if name == "factorial" else math.comb
            return _bounded(Fraction(count(*map(int, values))))
    return FUNCTIONS[name](*map(_sympy, values), evaluate=False)


def _bits(number: Fraction) -> int:
    return max(number.numerator.bit_length(), number.denominator.bit_length())


def _bounded(number: Fraction) -> Fraction:
    within(_bits(number), MAX_WORKING_BITS)
    return number


def _sympy(value: Value) -> sympy.Expr:
    return sympy.Rational(value.numerator, value.denominator) if isinstance(value, Fraction) else value


def _plain(value: sympy.Expr) -> sympy.Expr | None:
    if not value.args:
        return value
    arguments = []
    for argument in value.args:
        if (plain := _plain(argument)) is None:
            return None
        arguments.append(plain)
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
