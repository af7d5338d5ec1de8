"""Describe how a wrong answer is off, such as "too high", without revealing the truth.

The sentences are in misses.toml.
"""

from fractions import Fraction

import sympy

from blattwerk.grader.marking.simplicity import is_number
from blattwerk.kinds import Kind, Note, Options
from blattwerk.maths.equality import as_fraction, components, equal
from blattwerk.maths.values import Value, is_scalar

_FAR = 10  # times too large or too small
_NEAR = 50  # one part in this many


def describe_miss(kind: Kind, answer: Value, truth: Value) -> Note | None:
    """Return a note on how the answer differs. None for a choice, which gets feedback for each option."""
    if isinstance(kind.widget(), Options):
        return None
    got, wanted = (components(each) if is_scalar(each) else None for each in (answer, truth))
    if got and wanted and (got[1] or wanted[1]):
        return Note("misses", _of_complex(got, wanted))
    if is_number(answer) and is_number(truth):
        return Note("misses", _of_number(kind, answer, truth))
    if is_scalar(answer) and is_scalar(truth):
        return Note("misses", _of_formula(kind, answer, truth))
    return Note("misses", "other")


def _of_complex(got: tuple[Fraction, Fraction], wanted: tuple[Fraction, Fraction]) -> str:
    is_real_near, is_imaginary_near = (abs(a - b) * _NEAR <= abs(b) for a, b in zip(got, wanted, strict=True))
    if is_real_near:
        return "near" if is_imaginary_near else "imaginary_part"
    return "real_part" if is_imaginary_near else "both_parts"


def _of_number(kind: Kind, answer: Value, truth: Value) -> str:
    got, wanted = as_fraction(answer), as_fraction(truth)
    if got is None or wanted is None:
        return "other"
    if kind.validate(answer):
        return "not_whole" if kind.is_guessable and got.denominator != 1 else "impossible"
    # For a small count, "too high" or "too low" could give the answer away.
    if kind.is_guessable and abs(wanted) < _FAR:
        return "other"
    if wanted and abs(got - wanted) * _NEAR <= abs(wanted) and not kind.is_guessable:
        return "near"
    if got * wanted > 0 and not 1 / _FAR < got / wanted < _FAR:
        return "magnitude"
    return "too_high" if got > wanted else "too_low"


def _of_formula(kind: Kind, answer: Value, truth: Value) -> str:
    if truth.free_symbols - answer.free_symbols:
        return "symbol_missing"
    if answer.free_symbols != truth.free_symbols or not kind.is_plausible(answer, truth):
        return "formula"
    point = {symbol: sympy.Integer(2 + n) for n, symbol in enumerate(sorted(truth.free_symbols, key=str))}
    got, wanted = answer.xreplace(point), truth.xreplace(point)
    if not (got.is_Rational and wanted.is_Rational):
        return "formula"
    if got and wanted and equal(answer, truth * got / wanted):
        return "factor"
    return "offset" if equal(answer, truth + got - wanted) else "formula"
