"""How simple a value of any kind is. Simple values are the ones that people guess."""

from collections.abc import Iterator
from math import prod

import sympy

from blattwerk.maths.values import Value, is_scalar, leaves

_PER_SYMBOL = 8  # each symbol makes a formula this many times rarer


def is_number(value: Value) -> bool:
    return is_scalar(value) and bool(value.is_Rational or value.is_number)


def is_zero(value: Value) -> bool:
    """Whether this is the number 0, or a vector, matrix or table of zeros."""
    if isinstance(value, tuple | sympy.Tuple | sympy.MatrixBase):
        return all(map(is_zero, value))
    return value is sympy.S.Zero


def height(number: sympy.Rational) -> int:
    """About how many numbers are as simple: 1 for 0 and 1, 7 for 7, 19 for 17/3, and double if negative."""
    return max(1, int(abs(number.p) + number.q - 1)) * (2 if number.p < 0 else 1)


def numbers(value: Value) -> set[sympy.Rational]:
    """The rational numbers that are written in a value."""
    return {number for term in _terms(value) for number in term.atoms(sympy.Rational)}


def nodes(value: Value) -> int:
    """How many numbers, symbols and operations a value is made of."""
    return sum(1 for term in _terms(value) for _ in sympy.preorder_traversal(term))


def rarity(value: Value, truth: Value) -> int:
    """Estimate how many wrong answers are as simple as this one. Numbers also in the truth do not count."""
    if isinstance(value, sympy.Rational):
        return height(value)
    symbols = {symbol for term in _terms(value) for symbol in term.free_symbols}
    is_root = is_number(value) and not value.is_Rational
    return prod(map(height, numbers(value) - numbers(truth))) * int(_PER_SYMBOL ** (len(symbols) + is_root))


def _terms(value: Value) -> Iterator[sympy.Basic]:
    return (leaf for leaf in leaves(value) if isinstance(leaf, sympy.Basic))
