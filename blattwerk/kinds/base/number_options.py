"""The options of a number part: checking what the author wrote, and telling the student."""

import cmath
from collections.abc import Collection, Mapping
from dataclasses import dataclass, fields, replace
from decimal import Decimal
from fractions import Fraction
from numbers import Complex, Rational
from typing import Any, Literal

import sympy

from blattwerk.kinds.base.kind import Function, KindOptions, PublicOption
from blattwerk.maths import decimals
from blattwerk.maths.equality import as_fraction
from blattwerk.maths.rounding import DEFAULT, MAX_DIGITS, Precision
from blattwerk.reader.normalise import GREEK
from blattwerk.reader.units.tokens import ANY_UNIT, parse_unit
from blattwerk.verdicts import Note

SymbolUnits = tuple[tuple[sympy.Symbol, str], ...]

_FLOAT_DIGITS = 15
_DISTANCES = ("tolerance", "absolute")
_EXCLUSIVE = (
    ("count", "places significant absolute approximate percent unit show"),
    ("absolute", "places significant"),
    ("percent", "unit"),
)


UNIT = PublicOption("unit", lambda kind: bool(kind.unit), lambda _: {"unit": ANY_UNIT})
Distance = Fraction | float | str | Function | None


@dataclass(frozen=True, kw_only=True)
class MeasureOptions(KindOptions):
    """The options that numbers, formulas and the entries of grids share. docs/kinds.md describes them."""

    places: int | None = None
    significant: int | None = None
    tolerance: Distance = None
    unit: str | None = None
    symbol_units: Mapping[sympy.Symbol, str] | None = None

    def given(self, record: Any) -> dict[str, Any]:
        """Return the fields of the options class `record` that the author has set."""
        values = vars(self)
        return {
            each.name: values[each.name] for each in fields(record) if values[each.name] is not each.default
        }

    def refuse_measures(self, option: str) -> None:
        """Refuse `unit` and `tolerance` beside `option`.

        There, students choose letters, and V may be no volt.
        """
        if self.unit or self.tolerance:
            raise ValueError(
                f"{option} goes with neither `unit` nor `tolerance`. Name the unit in the question"
            )

    def for_formula(self, symbols: Collection[sympy.Symbol]) -> dict[str, Any]:
        """The fields of a Formula that these options settle. Raises TypeError or ValueError."""
        found = checked_options(self.given(MeasureOptions), symbols)
        return {name: value for name, value in found.items() if name not in ("precision", "is_guessable")}


@dataclass(frozen=True, kw_only=True)
class PrecisionOptions(MeasureOptions):
    """The options that a number shares with the entries of a grid. docs/kinds.md describes them."""

    minimum: sympy.Expr | None = None
    maximum: sympy.Expr | None = None
    count: bool = False
    smallest: bool = False
    absolute: Distance = None
    approximate: bool = False
    percent: bool = False
    show: Literal["decimal"] | None = None


def checked_options(options: Mapping[str, Any], symbols: Collection[sympy.Symbol] = ()) -> dict[str, Any]:
    """Turn a decorator's options into the fields of a Number. Raises TypeError or ValueError."""
    given = {name: value for name, value in options.items() if value is not None and value is not False}
    for name, others in _EXCLUSIVE:
        if name in given and (clash := [other for other in others.split() if other in given]):
            raise ValueError(f"`{name}` and `{clash[0]}` cannot be used together")
    if "smallest" in given and "count" not in given:
        raise ValueError("`smallest` needs count=True")
    if given.get("show", "decimal") != "decimal":
        raise ValueError(f'`show` can only be "decimal", not {given["show"]!r}')
    given["symbol_units"] = _checked_units(given.get("unit"), given.get("symbol_units", {}), symbols)
    functions = {name: given.pop(name) for name in _DISTANCES if hasattr(given.get(name), "apply")}
    given |= {"of_givens": tuple(functions.items()), "helpers": tuple(functions.values())}
    places, significant = _whole(given, "places", 0), _whole(given, "significant", 1)
    precision = Precision(places, significant, checked_distance("absolute", given.pop("absolute", None)))
    given["tolerance"] = checked_distance("tolerance", given.get("tolerance"))
    return precision_fields(precision, "percent" in given) | {"is_guessable": "count" in given} | given


def precision_fields(precision: Precision, percent: bool) -> dict[str, Any]:
    precision = DEFAULT if precision.is_default else precision
    return {"precision": precision, "rounding": _of_percentage(precision) if percent else precision}


def _checked_units(unit: Any, of_symbols: Any, symbols: Collection[sympy.Symbol]) -> SymbolUnits:
    if not isinstance(of_symbols, Mapping) or not set(of_symbols) <= set(symbols):
        raise TypeError('`symbol_units` gives the units of some of the `symbols`, as in {t: "ms"}')
    if unit is None:
        if of_symbols:
            raise ValueError("`symbol_units` needs `unit`")
        return ()
    for each in (unit, *of_symbols.values()):
        if not isinstance(each, str) or each == ANY_UNIT:
            raise TypeError('`unit` takes a string such as "m/s"')
        parse_unit(each)
    return tuple(of_symbols.items())


def _of_percentage(precision: Precision) -> Precision:
    """Convert a precision that refers to a percentage into that of the value: 1 place becomes 3."""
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


def checked_distance(name: str, value: Any) -> Fraction | None:
    """The value of `tolerance` or `absolute`. Raises ValueError."""
    if value is None:
        return None
    try:
        number = Fraction(str(as_fraction(value) if isinstance(value, sympy.Expr) else value))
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


def symbol_notes(symbol_units: SymbolUnits) -> tuple[Note, ...]:
    """The sentences that say in which unit each symbol is measured."""
    listed = ((symbol.name.rstrip("_"), _readable(unit)) for symbol, unit in symbol_units)
    return tuple(
        Note("number", "symbol_unit", fields={"symbol": GREEK.get(name, name), "unit": unit})
        for name, unit in listed
    )


def _readable(unit: str) -> str:
    """The unit with no sign that Markdown would take for emphasis."""
    return parse_unit(unit).text.replace("*", "·").replace("^2", "²").replace("^3", "³")
