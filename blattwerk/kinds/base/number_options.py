"""The options of a number part: checking what the author wrote, and telling the student."""

import cmath
from collections.abc import Mapping
from dataclasses import dataclass, replace
from decimal import Decimal
from fractions import Fraction
from numbers import Complex, Rational
from typing import Any, Literal

import sympy

from blattwerk.kinds.base.kind import KindOptions
from blattwerk.maths import decimals
from blattwerk.maths.rounding import DEFAULT, MAX_DIGITS, Precision
from blattwerk.reader.units import parse_unit
from blattwerk.verdicts import Note

_FLOAT_DIGITS = 15
_EXCLUSIVE = (
    ("count", "places significant absolute approximate percent unit show"),
    ("absolute", "places significant"),
    ("percent", "unit"),
)


@dataclass(frozen=True, kw_only=True)
class PrecisionOptions(KindOptions):
    """The options that a number shares with the entries of a grid. docs/kinds.md describes them."""

    minimum: sympy.Expr | None = None
    maximum: sympy.Expr | None = None
    count: bool = False
    smallest: bool = False
    places: int | None = None
    significant: int | None = None
    absolute: Fraction | float | str | None = None
    tolerance: Fraction | float | str | None = None
    approximate: bool = False
    percent: bool = False
    show: Literal["decimal"] | None = None


def checked_options(options: Mapping[str, Any]) -> dict[str, Any]:
    """Turn a decorator's options into the fields of a Number. Raises TypeError or ValueError."""
    given = {name: value for name, value in options.items() if value is not None and value is not False}
    for name, others in _EXCLUSIVE:
        if name in given and (clash := [other for other in others.split() if other in given]):
            raise ValueError(f"`{name}` and `{clash[0]}` cannot be used together")
    if "smallest" in given and "count" not in given:
        raise ValueError("`smallest` needs count=True")
    if given.get("show", "decimal") != "decimal":
        raise ValueError(f'`show` can only be "decimal", not {given["show"]!r}')
    if "unit" in given:
        if not isinstance(given["unit"], str):
            raise TypeError('`unit` takes a string such as "m/s"')
        parse_unit(given["unit"])
    places, significant = _whole(given, "places", 0), _whole(given, "significant", 1)
    precision = Precision(places, significant, _positive(given, "absolute"))
    given["tolerance"] = _positive(given, "tolerance")
    precision = DEFAULT if precision.is_default else precision
    rounding = _of_percentage(precision) if "percent" in given else precision
    return {"precision": precision, "rounding": rounding, "is_guessable": "count" in given} | given


def _of_percentage(precision: Precision) -> Precision:
    """The precision of the value itself, where the author's places and distance refer to its percentage."""
    if precision.is_default:
        return precision
    places = None if precision.places is None else precision.places + 2
    return replace(precision, places=places, absolute=precision.absolute and precision.absolute / 100)


def _whole(options: dict[str, Any], name: str, least: int) -> int | None:
    if (value := options.pop(name, None)) is None:
        return None
    if isinstance(value, bool) or not hasattr(value, "__index__") or not least <= value <= MAX_DIGITS:
        raise ValueError(f"`{name}` takes a whole number from {least} to {MAX_DIGITS}, not {value!r}")
    return int(value)


def _positive(options: dict[str, Any], name: str) -> Fraction | None:
    if (value := options.pop(name, None)) is None:
        return None
    try:
        number = Fraction(str(value))
    except (ValueError, ZeroDivisionError):
        number = Fraction(-1)
    if number < 0 or (name == "absolute" and not number):
        raise ValueError(f'`{name}` takes a positive number such as 0.05 or "1/20", not {value!r}')
    return number


def without_floats(raw: Any, approximate: bool) -> Any:
    """Make a float exact to 15 digits if the part allows one. Anything else is returned as it is."""
    if getattr(raw, "shape", None) == ():
        raw = raw.item()
    if isinstance(raw, Decimal):
        return Fraction(raw)
    if not _is_float(raw):
        return raw
    number = complex(raw)
    if cmath.isnan(number):
        raise TypeError("the result is NaN, which is no number")
    if cmath.isinf(number):
        return sympy.oo if number.real > 0 else -sympy.oo
    is_whole = isinstance(raw, complex) and number.real.is_integer() and number.imag.is_integer()
    if not approximate and not is_whole:
        raise TypeError(
            f"{raw} {'holds' if isinstance(raw, sympy.Expr) else 'is'} a float. "
            "Use Rational(1, 2), not 0.5 or 1 / 2; for a result of SciPy or NumPy, "
            "give the part approximate=True"
        )
    real, imaginary = (sympy.Rational(f"{part:.{_FLOAT_DIGITS}g}") for part in (number.real, number.imag))
    return real + imaginary * sympy.I


def _is_float(raw: Any) -> bool:
    if isinstance(raw, sympy.Expr):
        return not raw.is_Rational and not raw.is_Matrix and bool(raw.has(sympy.Float) and raw.is_number)
    return isinstance(raw, Complex) and not isinstance(raw, Rational)


def precision_notes(precision: Precision, unit: str | None, percent: bool) -> tuple[Note, ...]:
    """The sentences that the sheet prints for a part."""
    notes = [Note("number", "percent")] if percent else []
    if unit:
        # Places and distances mean nothing without their unit.
        is_named = precision.places is not None or precision.absolute
        notes.append(
            Note("number", "in_unit", detail=_readable(unit)) if is_named else Note("number", "unit")
        )
    if precision.places is not None:
        key = {0: "whole", 1: "place"}.get(precision.places, "places")
        notes.append(Note("number", key, detail=str(precision.places)))
    if digits := precision.significant:
        notes.append(Note("number", "digit" if digits == 1 else "digits", detail=str(digits)))
    if precision.absolute:
        text = f"{decimals.digits_of(precision.absolute, alone=True):f}"
        fields = {"with_point": text, "with_comma": text.replace(".", ",")}
        notes.append(Note("number", "absolute_percent" if percent else "absolute", fields=fields))
    return tuple(notes)


def _readable(unit: str) -> str:
    """With no sign that Markdown would take for emphasis."""
    return parse_unit(unit).text.replace("*", "·").replace("^2", "²").replace("^3", "³")
