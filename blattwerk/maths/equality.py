"""Whether an answer equals a truth: rationals exactly, all else by ball arithmetic at chosen points."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache
from typing import Literal

import sympy
from flint import fmpq

from blattwerk.maths import balls
from blattwerk.maths.balls import NEGLIGIBLE_BITS, PRECISIONS, Ball, Pole, TooLarge, Undefined, Unknown
from blattwerk.maths.regions import region_points
from blattwerk.maths.sample_points import USUAL, Point, random_point, round_points, symbols_of

Outcome = Literal["same", "different", "outside", "unknown"]

_AGREEING_BITS = 160  # about 48 digits
_NEEDED, _MAX_POINTS = 4, 120
_MAX_SNAPPED = 128
_SIMPLE = 10**12
_MAX_FRACTION_BITS = 20_000
_MAX_SIZE = 2**21  # in bits
_ZERO = Fraction(0)
_NO_VALUE = (sympy.nan, sympy.zoo)
INFINITE = (sympy.oo, -sympy.oo)


def is_infinity(value: object) -> bool:
    """Whether this is ∞ or -∞. Each exists once, and SymPy's == on them is slow."""
    return value is INFINITE[0] or value is INFINITE[1]


def equal(answer: sympy.Expr, truth: sympy.Expr) -> bool:
    """Whether `decide` finds the two equal."""
    return decide(answer, truth) is True


def decide(answer: sympy.Expr, truth: sympy.Expr) -> bool | None:
    """Whether `answer` has the value of `truth` wherever that is defined, single points aside.

    False needs a point at which the two are known to differ. None means that it cannot be decided.
    """
    if answer.is_Rational and truth.is_Rational:
        return bool(answer.p == truth.p and answer.q == truth.q)
    return _decide(answer, truth)


def as_fraction(number: sympy.Expr) -> Fraction | None:
    """A rational exactly, another real number to at least 48 digits, and None for all else."""
    if number.is_Rational:
        return _fraction(number.p, number.q)
    parts = components(number)
    return parts[0] if parts and not parts[1] else None


def components(number: sympy.Expr) -> tuple[Fraction, Fraction] | None:
    """The real and imaginary part of a finite number, or None for all else."""
    if number.is_Rational:
        return _fraction(number.p, number.q), _ZERO
    return _components(number)


_fraction: Callable[[int, int], Fraction] = lru_cache(maxsize=8192)(Fraction)  # slow to make


@lru_cache(maxsize=4096)
def _components(number: sympy.Expr) -> tuple[Fraction, Fraction] | None:
    return None if symbols_of(number) else _accurate(number, {}, allows_complex=True)


def components_at(
    formula: sympy.Expr, point: Mapping[sympy.Symbol, Fraction]
) -> tuple[Fraction, Fraction] | None:
    """Return the real and imaginary part of a formula's value at a point. None if it has none."""
    return _accurate(formula, point, allows_complex=formula.has(sympy.I))


def magnitude(expression: sympy.Expr) -> int | None:
    """Return about log2 of the value at the first sample point that has one, or None. Raises TooLarge."""
    symbols = symbols_of(expression)
    whole = [symbol for symbol in symbols if symbol.is_integer]
    too_large = 0
    for index in range(USUAL if symbols else 1):
        try:
            return _size_at(expression, random_point(symbols, whole, index))
        except TooLarge:
            # The first two points are small ones. At a large one, many a sound formula overflows.
            too_large += index < 2
            if too_large == 2 or not symbols:
                raise
        except (Undefined, Unknown):
            continue
    # Some formulas live where no random point falls, as acos(x - 100) does.
    return 0 if symbols and _is_defined_somewhere(expression, whole) else None


def _size_at(expression: sympy.Expr, point: Point) -> int:
    try:
        return balls.size(_enclose(expression, point, PRECISIONS[0], True))
    except TooLarge:
        raise
    except Unknown:
        return balls.size(_enclose(expression, point, PRECISIONS[-1], True))


def explodes(formula: sympy.Expr) -> bool:
    """Whether `formula` is too large to work out when all its symbols are 100."""
    try:
        _enclose(formula, dict.fromkeys(symbols_of(formula), Fraction(100)), PRECISIONS[0], True)
    except (Undefined, Unknown) as error:
        return isinstance(error, TooLarge)
    return False


@lru_cache(maxsize=4096)
def _decide(answer: sympy.Expr, truth: sympy.Expr) -> bool | None:
    if answer.has(*_NO_VALUE) or truth.has(*_NO_VALUE):
        return False
    if answer == truth or is_infinity(answer) or is_infinity(truth):
        return bool(answer == truth)
    symbols = tuple(dict.fromkeys(symbols_of(truth) + symbols_of(answer)))
    if not symbols:
        outcome = _compare(answer, truth, {}, allows_complex=True)
        return None if outcome == "unknown" else outcome == "same"
    return _decide_formulas(answer, truth, symbols)


def _decide_formulas(answer: sympy.Expr, truth: sympy.Expr, symbols: Collection[sympy.Symbol]) -> bool | None:
    allows_complex = answer.has(sympy.I) or truth.has(sympy.I)
    whole = [s for s in symbols if s.is_integer or (not allows_complex and _alternates(s, answer, truth))]
    counts = Counter[Outcome]()
    for point in _points(answer, truth, symbols, whole, counts):
        outcome = _compare(answer, truth, point, allows_complex)
        if outcome == "different":
            return False
        counts[outcome] += 1
    return True if counts["same"] >= max(_NEEDED, counts["unknown"] / 4) else None


def _alternates(symbol: sympy.Symbol, answer: sympy.Expr, truth: sympy.Expr) -> bool:
    """Whether the symbol must be an integer: it is the n of (-1)^n, and an exponent in the truth too."""
    if not (ours := _powers_to(symbol, truth)):
        return False
    return any(power.base.is_Rational and power.base < 0 for power in (*ours, *_powers_to(symbol, answer)))


@lru_cache(maxsize=1024)
def _powers_to(symbol: sympy.Symbol, formula: sympy.Expr) -> tuple[sympy.Expr, ...]:
    return tuple(power for power in formula.atoms(sympy.Pow) if power.exp.has(symbol))


def _points(
    answer: sympy.Expr,
    truth: sympy.Expr,
    symbols: Collection[sympy.Symbol],
    whole: Collection[sympy.Symbol],
    counts: Mapping[Outcome, int],
) -> Iterator[Point]:
    """Yield the points to compare at, the cheap ones first, since most wrong answers fail there.

    `counts` holds the outcomes so far, and decides how many more points are needed.
    """
    yield from (random_point(symbols, whole, index) for index in range(USUAL))
    if answer.has(sympy.floor, sympy.ceiling) or truth.has(sympy.floor, sympy.ceiling):
        yield from round_points(symbols, whole)
    for point in region_points((truth, answer), [random_point(symbols, whole, n) for n in (0, 1)], whole):
        yield point
        # In a narrow domain no random point is valid, so confirm with nearby ones.
        steps = range(1, _NEEDED) if counts["same"] < _NEEDED else ()
        yield from (_nudged(point, step, keep=whole) for step in steps)
    for index in range(USUAL, _MAX_POINTS):
        if counts["same"] < USUAL / 2:
            yield random_point(symbols, whole, index)


def _nudged(point: Point, step: int = 1, keep: Collection[sympy.Symbol] = ()) -> Point:
    return {
        symbol: value if symbol in keep else value + (value or 1) * Fraction(step, 1_000_003 + 7919 * i * i)
        for i, (symbol, value) in enumerate(point.items())
    }


def _compare(answer: sympy.Expr, truth: sympy.Expr, point: Point, allows_complex: bool) -> Outcome:
    for bits in PRECISIONS:
        with suppress(Unknown):
            try:
                wanted = _enclose(truth, point, bits, allows_complex)
            except Undefined:
                return "outside"
            try:
                given = _enclose(answer, point, bits, allows_complex, odd_roots=not allows_complex)
            except Pole:
                return "different" if _is_pole(answer, _nudged(point), allows_complex) else "outside"
            except Undefined:
                return "different"
            return _relation(given, wanted, bits)
    return "unknown"


def _is_pole(formula: sympy.Expr, point: Point, allows_complex: bool) -> bool:
    try:
        _enclose(formula, point, PRECISIONS[-1], allows_complex)
    except (Undefined, Unknown) as error:
        return isinstance(error, Pole)
    return False


def _relation(given: Ball, wanted: Ball, bits: int) -> Outcome:
    """Raises Unknown if the balls overlap but are too wide to show agreement."""
    if type(given) is type(wanted) is fmpq:
        return "same" if given == wanted else "different"
    with balls.precision(bits):
        gap = given - wanted
        if not gap.contains(0):
            return "different"
        if gap.abs_upper() * 2**_AGREEING_BITS <= balls.inexact(wanted).abs_lower():
            return "same"
        may_be_zero = balls.may_be_zero(wanted) and balls.may_be_zero(given)
        if may_be_zero and bits == PRECISIONS[-1] and gap.abs_upper() * 2**NEGLIGIBLE_BITS < 1:
            return "same"
    raise Unknown


def _is_defined_somewhere(formula: sympy.Expr, whole: Collection[sympy.Symbol]) -> bool:
    start = random_point(symbols_of(formula), whole, 0)
    return any(components_at(formula, point) for point in region_points([formula], [start], whole))


def _accurate(
    formula: sympy.Expr, point: Mapping[sympy.Symbol, Fraction], allows_complex: bool
) -> tuple[Fraction, Fraction] | None:
    for bits in PRECISIONS:
        try:
            value = _enclose(formula, point, bits, allows_complex)
            if type(value) is fmpq:
                return balls.fraction(value), _ZERO
            return _middle(value.real, bits), _middle(value.imag, bits)
        except Undefined:
            break
        except Unknown:
            continue
    return None


def _middle(value: Ball, bits: int) -> Fraction:
    """Return a ball's value as a fraction. Raises Unknown unless the ball is narrow."""
    if abs(balls.size(value)) > _MAX_FRACTION_BITS:
        raise TooLarge
    whole = balls.nearest_integer(value)
    if whole is not None and (whole or value.is_exact() or bits == PRECISIONS[-1]):
        return balls.fraction(whole)
    centre, radius = balls.fraction(value), balls.fraction(value.rad())
    low, high = centre - radius, centre + radius
    if (high - low) * 2**_AGREEING_BITS > abs(low):
        raise Unknown
    # The parts of 3/5 + 9i/5 come as balls. No other value lies this close to so simple a fraction.
    simple = low.limit_denominator(_SIMPLE)
    return simple if low <= simple <= high and (high - low) * _SIMPLE**4 < 1 else (low + high) / 2


def _enclose(
    formula: sympy.Expr,
    point: Mapping[sympy.Symbol, Fraction],
    bits: int,
    allows_complex: bool,
    odd_roots: bool = False,
) -> Ball:
    # As pairs of integers, which are much quicker to look up than fractions.
    coordinates = tuple(point[symbol].as_integer_ratio() for symbol in symbols_of(formula))
    result = _cached(formula, coordinates, bits, allows_complex, odd_roots)
    if isinstance(result, type):
        raise result
    return result


@lru_cache(maxsize=8192)
def _cached(
    formula: sympy.Expr,
    coordinates: tuple[tuple[int, int], ...],
    bits: int,
    allows_complex: bool,
    odd_roots: bool,
) -> Ball:
    # Snap to integers only at small whole points. Elsewhere a value may just seem whole, as tanh(1000) does.
    snaps = bits == PRECISIONS[-1] and all(q == 1 and abs(p) <= _MAX_SNAPPED for p, q in coordinates)
    point = {symbol: fmpq(*each) for symbol, each in zip(symbols_of(formula), coordinates, strict=True)}
    try:
        with balls.precision(bits):
            value = balls.Evaluator(point, allows_complex, odd_roots, snaps).value(formula)
        return TooLarge if abs(balls.size(value)) > _MAX_SIZE else value
    except (Undefined, Unknown) as error:
        return type(error)
