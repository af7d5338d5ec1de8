"""The seeded points at which two formulas are compared."""

import random
from collections.abc import Collection, Iterator
from fractions import Fraction
from functools import lru_cache
from itertools import product

import sympy

from blattwerk.maths.balls import Place, exact

Point = dict[sympy.Symbol, Fraction]

# Most points are small, where formulas tend to be defined and evaluate accurately.
_SCALES = (3, 1, 8, 1, 40, 0.1, 4, 1000, 0.5, 200, 2, 10**5, 0.001, 15, 1, 6)
USUAL = len(_SCALES)
_FACTS = ("positive", "negative", "nonnegative", "nonpositive", "nonzero", "even", "odd", "prime")
_ROUND_NUMBERS = (*range(13), 16, 24, 27, 32, 60, 64, 100, 128, 3_603_600_000)


@lru_cache(maxsize=4096)
def symbols_of(expression: sympy.Expr) -> tuple[sympy.Symbol, ...]:
    return tuple(sorted(expression.free_symbols, key=lambda symbol: symbol.name))


def place_of(point: Point) -> Place:
    """The point as the evaluator takes it."""
    return {symbol: exact(value) for symbol, value in point.items()}


def random_point(symbols: Collection[sympy.Symbol], whole: Collection[sympy.Symbol], index: int) -> Point:
    """Return the seeded point number `index`. The symbols in `whole` take integers."""
    return {symbol: _coordinate(symbol, symbol in whole, index) for symbol in symbols}


def round_points(symbols: Collection[sympy.Symbol], whole: Collection[sympy.Symbol]) -> Iterator[Point]:
    """Yield points at round numbers, where formulas such as ceil(k/10) and floor(k/10) + 1 differ."""
    for index, (symbol, value) in enumerate(product(whole, _ROUND_NUMBERS)):
        if admits(symbol, value):
            yield random_point(symbols, whole, index % 4) | {symbol: Fraction(value)}


def admits(symbol: sympy.Symbol, value: Fraction | float) -> bool:
    """Whether the symbol's assumptions on sign, parity and primality hold for the value."""
    number = sympy.Integer(int(value) if value == int(value) else (value > 0) - (value < 0))
    return all(getattr(number, fact) for fact in _facts(symbol))


@lru_cache(maxsize=1024)
def _facts(symbol: sympy.Symbol) -> list[str]:
    return [f"is_{fact}" for fact in (*_FACTS, "zero") if symbol.assumptions0.get(fact)]


@lru_cache(maxsize=16384)
def _coordinate(symbol: sympy.Symbol, is_whole: bool, index: int) -> Fraction:
    """Draw one symbol's value. It does not depend on other symbols, so a truth's values can be cached."""
    if symbol.is_zero:
        return Fraction(0)
    rng = random.Random(f"{symbol.name} {index}")
    scale = _SCALES[index] if index < USUAL else rng.choice(_SCALES)
    while True:
        if is_whole:
            value: float = rng.randint(-int(scale) - 5, int(scale) + 5)
        else:
            value = int(rng.uniform(-scale, scale) * 2**40) / 2**40
        if admits(symbol, value):
            return Fraction(value)
