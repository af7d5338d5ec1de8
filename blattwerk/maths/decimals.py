"""Numbers as decimals, as a lecturer would write them: 2,67, 0,03177 and 9,612·10⁻¹⁹."""

from decimal import Decimal
from fractions import Fraction
from functools import lru_cache

import sympy

from blattwerk.maths.equality import components
from blattwerk.maths.rounding import (
    DEFAULT,
    LARGE,
    PLACES,
    SCIENTIFIC_DIGITS,
    Precision,
    exponent,
    last_place,
    to_places,
)

SHOWN_DIGITS = 4  # of a decimal that has no exact value beside it
_SMALL = Fraction(1, 10**4)
_SHORT_PLACES, _SHORT_DIGITS = 4, 10
_LONG_FRACTION, _LONG_FORMULA = 10**20, 48
_TYPEABLE = ("exponential", "trigonometric", "hyperbolic", "complexes")  # SymPy's modules of functions


def in_full(number: Fraction) -> Decimal | None:
    """Return the number as an exact decimal if that is short, as 0.25 or 6.022e23. Else None."""
    places = last_place(number)
    if places is None:
        return None
    digits = str(abs(number.numerator) * 10**places // number.denominator).rstrip("0")
    if not places and abs(number) >= LARGE:
        is_short = len(digits) <= _SHORT_DIGITS
        return to_places(number, len(digits) - 1 - exponent(number)) if is_short else None
    # 1/65536 is shorter than its digits.
    is_short = len(digits) <= min(_SHORT_DIGITS, len(str(number.denominator)))
    return to_places(number, places) if places <= _SHORT_PLACES or is_short else None


def digits_of(number: Fraction, precision: Precision = DEFAULT, *, alone: bool = False) -> Decimal:
    """Return the exact decimal if it is short, and else a rounded one.

    With `alone`, no exact value is printed beside it, so it gets more digits.
    """
    if precision.places is not None or precision.significant:
        return precision.round(number) if number or precision.places else Decimal(0)
    if (full := in_full(number)) is not None:
        return full
    is_scientific = not _SMALL <= abs(number) < LARGE
    if precision.is_default and not alone and not is_scientific:
        return precision.round(number)
    places = (SHOWN_DIGITS if alone else SCIENTIFIC_DIGITS) - 1 - exponent(number)
    if precision.absolute:
        return to_places(number, max(places, precision.places_for(number)))
    return to_places(number, places if is_scientific else max(places, PLACES))


def spelled(digits: Decimal, language: str | None) -> str:
    """Write a decimal as LaTeX with the language's decimal mark, or as plain text without a language."""
    power = digits.adjusted()
    if not digits or _SMALL <= abs(Fraction(digits)) < LARGE:
        return _marked(f"{digits:f}", language)
    mantissa = _marked(f"{digits:e}".partition("e")[0], language)
    return rf"{mantissa} \cdot 10^{{{power}}}" if language else f"{mantissa}e{power}"


def _marked(text: str, language: str | None) -> str:
    return text.replace(".", "{,}") if language == "de" else text


@lru_cache(maxsize=8192)
def written(
    value: sympy.Expr, language: str | None, precision: Precision = DEFAULT, *, alone: bool = False
) -> str:
    """A real or complex number in decimals. Raises ValueError for anything else."""
    if (parts := components(value)) is None:
        raise ValueError(f"{value} is not a number")
    real = spelled(digits_of(parts[0], precision, alone=alone), language)
    if not parts[1]:
        return real
    imaginary = spelled(digits_of(abs(parts[1]), precision, alone=alone), language)
    imaginary += r"\,i" if language else "*i"
    if not parts[0]:
        return f"-{imaginary}" if parts[1] < 0 else imaginary
    return f"{real} {'-' if parts[1] < 0 else '+'} {imaginary}"


@lru_cache(maxsize=4096)
def is_exact(value: sympy.Expr, precision: Precision = DEFAULT) -> bool:
    """Whether `written` loses nothing."""
    parts = components(value)
    return parts is not None and all(Fraction(digits_of(part, precision)) == part for part in parts)


def is_unwieldy(value: sympy.Expr) -> bool:
    """Whether a number's exact form is too long to show, as a float's fraction or a sum of logarithms."""
    if value.is_Rational:
        return bool(value.q > 10**6 and abs(value.p) * value.q >= _LONG_FRACTION)
    if components(value) is None:
        return False
    is_typeable = all(type(call).__module__.endswith(_TYPEABLE) for call in value.atoms(sympy.Function))
    return not is_typeable or value.has(sympy.Sum, sympy.Integral) or len(str(value)) > _LONG_FORMULA
