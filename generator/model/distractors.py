"""Inventing wrong values that look like the right one, to fill up the options of a choice."""

from collections.abc import Iterator, Sequence

import sympy

from blattwerk.generator.model.rng import Rng
from blattwerk.maths.values import Value, is_scalar

ATTEMPTS = 100
MAX_STRIDE = 2**62  # NumPy draws no larger integers


def invented(options: Sequence[Value], count: int, places: int | None, rng: Rng) -> Iterator[Value]:
    """Yield wrong values that resemble the truth, which is `options[0]`. They may repeat.

    The caller appends those that it takes to `options`, and later ones may vary them. Nothing is yielded
    unless the truth is a number, a formula, a vector or a matrix.
    """
    truth = options[0]
    if isinstance(truth, sympy.Rational):
        yield from _numbers_near(truth, options, count, places, rng)
    elif _is_variable(truth):
        for _ in range(ATTEMPTS):
            # Varying only the truth would make it the option that has most in common with the others.
            candidate = _varied(rng.choice(filter(_is_variable, options)), rng)
            if _is_clearly_wrong(candidate, truth):
                yield candidate


def _numbers_near(
    truth: sympy.Rational, options: Sequence[Value], count: int, places: int | None, rng: Rng
) -> Iterator[sympy.Rational]:
    """Numbers from a window in which the truth has a random place, so that it is not the middle one."""
    is_share = 0 < truth < 1
    keeps_sign = all(each * (truth or 1) >= 0 for each in options if isinstance(each, sympy.Rational))
    for width in range(1, 6):
        unit = _unit(truth, places) / (width if is_share and places is None else 1)
        stride = max(1, min(int(abs(truth / unit)) // (3 * count), MAX_STRIDE))
        first = -int(rng.integer(0, 2 * count * width))
        # Unevenly spaced, or the mistakes would stand out.
        offsets = (each for each in range(first, first + 2 * count * width + 1) if each)
        window = [truth + unit * (stride * each + rng.integer(0, stride // 2)) for each in offsets]
        allowed = [
            each
            for each in rng.shuffled(window)
            if (0 < each < 1 if is_share else not keeps_sign or each * (truth or 1) > 0)
        ]
        # Among sevenths, a whole number would stand out.
        yield from allowed if places is not None else sorted(allowed, key=lambda each: each.q != truth.q)


def _unit(truth: sympy.Rational, places: int | None) -> sympy.Rational:
    """The smallest step that keeps the truth's denominator and its trailing zeros."""
    unit = sympy.Rational(1, truth.q if places is None else 10**places)
    while truth and (truth / unit) % 10 == 0:
        unit *= 10
    return unit


def _is_variable(value: Value) -> bool:
    if isinstance(value, tuple | sympy.MatrixBase):
        return len(value) > 0 and all(map(is_scalar, value))
    return is_scalar(value)


def _varied(value: Value, rng: Rng) -> Value:
    """Change one entry, one term's sign or size, or one number in a formula."""
    if not is_scalar(value):
        entries = list(value)
        place = int(rng.integer(0, len(entries) - 1))
        entries[place] = _varied(entries[place], rng)
        return tuple(entries) if isinstance(value, tuple) else sympy.ImmutableMatrix(*value.shape, entries)
    numbers = sorted(value.atoms(sympy.Rational))
    if numbers and (value.is_Rational or rng.choice([True, False])):
        old = rng.choice(numbers)
        return value.xreplace({old: old + sympy.Rational(rng.choice([-2, -1, 1, 2]), old.q)})
    term = rng.choice(value.as_ordered_terms())
    return value + term * (rng.choice([-1, 2, 3, sympy.Rational(1, 2)]) - 1)


def _is_clearly_wrong(candidate: Value, truth: Value) -> bool:
    """Reject what often answers the same question: another constant of integration, a vector's multiple."""
    if is_scalar(candidate) != is_scalar(truth):
        return False
    if not is_scalar(truth):
        return len(candidate) == len(truth) and bool(sympy.Matrix([[*candidate], [*truth]]).rank() == 2)
    if truth.free_symbols:
        return bool(candidate.free_symbols and sympy.expand(candidate - truth).free_symbols)
    return bool(candidate.is_real == truth.is_real and candidate.is_positive == truth.is_positive)
