"""Comparing what a student's function returned with what the reference did. Both are plain data."""

import cmath
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Literal

import sympy

from blattwerk.kinds.base.compare_numbers import rounded_verdict
from blattwerk.maths.computed import Array, Data, Exact, Tupled, Unordered, spelt
from blattwerk.maths.rounding import FLOAT_NOISE
from blattwerk.maths.values import is_scalar
from blattwerk.reader.errors import Unreadable
from blattwerk.reader.scalar import read_scalar

RELATIVE_NOISE = 1e-6  # Two sound algorithms differ by more than the last bit.
Cause = Literal["imprecise", "wrong", "shape", "keys", "other", "nothing"]
_SPECIAL = {"oo": "inf", "-oo": "-inf", "nan": "nan"}


@dataclass(frozen=True)
class Mismatch:
    """Why two results differ, and the entries at `path` where they first do."""

    cause: Cause
    got: Data = None
    want: Data = None
    path: tuple[object, ...] = ()


def difference(got: Data, want: Data, path: tuple[object, ...] = (), lone: bool = True) -> Mismatch | None:
    """Return where two results differ, or None. A `lone` value, outside any list, may also come as `[x]`."""
    if got is None and want is not None:
        return Mismatch("nothing", got, want, path)
    if isinstance(want, dict) or (_named_rows(want) and (isinstance(got, dict) or _named_rows(got))):
        return _by_key(got, want, path)
    if isinstance(want, list):
        return _by_position(got, want, path)
    while lone and isinstance(got, list) and len(got) == 1:
        (got,) = got
    cause = _scalar(got, want)
    return Mismatch(cause, got, want, path) if cause else None


def _named_rows(data: Data) -> bool:
    """Whether this is a Series with unique text labels, which is compared by label and not by order."""
    if not isinstance(data, Array) or data.columns is not None or not data.rows:
        return False
    return all(isinstance(row, str) for row in data.rows) and len(set(data.rows)) == len(data)


def _entries(data: Data) -> dict[str, Data] | None:
    if isinstance(data, dict):
        return {shown(key): value for key, value in data.items()}
    if isinstance(data, Array) and data.rows is not None and data.columns is None:
        return dict(zip(map(shown, data.rows), data, strict=False))
    return None


def _by_key(got: Data, want: Data, path: tuple[object, ...]) -> Mismatch | None:
    ours, theirs = _entries(want) or {}, _entries(got)
    if theirs is None or theirs.keys() != ours.keys():
        return Mismatch("keys", got, want, path)
    return _worst(difference(theirs[key], ours[key], (*path, key)) for key in ours)


def _by_position(got: Data, want: list[Data], path: tuple[object, ...]) -> Mismatch | None:
    if isinstance(got, str | dict):
        return Mismatch("other", got, want, path)
    if not isinstance(got, list):
        return Mismatch("shape", got, want, path)
    if len(got) != len(want):
        return Mismatch("wrong" if isinstance(want, Unordered) else "shape", got, want, path)
    if isinstance(want, Unordered):
        got, want = sorted(got, key=_rank), sorted(want, key=_rank)
    lone = isinstance(want, Tupled)
    pairs = enumerate(zip(_with_columns_of(want, got), want, strict=True))
    return _worst(difference(a, b, (*path, index), lone) for index, (a, b) in pairs)


def _with_columns_of(want: Data, got: list[Data]) -> list[Any]:
    """Put a DataFrame's columns into the reference's order, if it has the same ones."""
    ours, theirs = ([*map(shown, getattr(each, "columns", None) or ())] for each in (want, got))
    rows = [row for row in got if isinstance(row, list) and len(row) == len(ours)]
    if ours == theirs or sorted(ours) != sorted(theirs) or len(rows) != len(got):
        return got
    order = [theirs.index(name) for name in ours]
    return [[row[index] for index in order] for row in rows]


def _rank(member: Data) -> tuple[float, str]:
    """Sort the members of a set so that 2, 2.0 and 1.9999999999 get the same place."""
    number = as_number(member)
    return (number.real, "") if number is not None and not cmath.isnan(number) else (0, shown(member))


def _worst(differences: Iterable[Mismatch | None]) -> Mismatch | None:
    """The first real difference, or else the first that is only too coarse a rounding."""
    imprecise = None
    for found in filter(None, differences):
        if found.cause != "imprecise":
            return found
        imprecise = imprecise or found
    return imprecise


def as_number(data: Data) -> complex | None:
    """None for what is no plain number, or too large for a float."""
    with suppress(ValueError, OverflowError, ZeroDivisionError):
        if isinstance(data, int | float | complex):
            return complex(data)
        if isinstance(data, Exact) and len(data.text) < 700:
            above, _, below = data.text.partition("/")
            return complex(int(above) / int(below) if below else float(_SPECIAL.get(above, above)))
    return None


def _scalar(got: Data, want: Data) -> Cause | None:
    if got == want:
        return None
    if isinstance(got, list):
        return "shape"
    if want is None or isinstance(want, str):
        return "wrong"
    if isinstance(got, str | dict):
        return "other"
    theirs, ours = as_number(got), as_number(want)
    if isinstance(want, int) and isinstance(got, int):
        return "wrong"
    if theirs is not None and ours is not None and _is_close(theirs, ours):
        return None
    return _as_typed(got, want)


def _is_close(a: complex, b: complex) -> bool:
    return (cmath.isnan(a) and cmath.isnan(b)) or cmath.isclose(
        a, b, rel_tol=RELATIVE_NOISE, abs_tol=FLOAT_NOISE
    )


def _as_typed(got: Data, want: Data) -> Cause | None:
    """Judge as a typed answer is judged: formulas by their value, and a rightly rounded number counts."""
    try:
        if isinstance(want, Exact):
            truth = sympy.sympify(want.text)  # the author's text, never the student's
            truth = truth.xreplace({s: sympy.Symbol(s.name, real=True) for s in truth.free_symbols})
        elif isinstance(want, int | float):
            truth = sympy.Rational(Fraction(want))
        else:
            return "wrong"
        reading = read_scalar(spelt(got), truth.free_symbols)
        verdict = rounded_verdict(reading, truth) if reading and is_scalar(truth) else "wrong"
    except (Unreadable, ValueError, OverflowError, TypeError, AttributeError):
        return "wrong"  # such as an infinite reference, which only itself equals
    if verdict == "imprecise" and not isinstance(want, int):
        return "imprecise"
    return None if verdict == "correct" else "wrong"


def shown(data: Any, digits: int = 8) -> str:
    """Write plain data as Python would, with short floats."""
    if isinstance(data, dict):
        return "{" + ", ".join(f"{shown(key)}: {shown(value, digits)}" for key, value in data.items()) + "}"
    if isinstance(data, list | tuple):
        left, right = (
            "{}" if isinstance(data, Unordered) else "()" if isinstance(data, Tupled | tuple) else "[]"
        )
        return left + ", ".join(shown(item, digits) for item in data) + right
    if isinstance(data, float):
        return f"{data:.{digits}g}"
    return data.text if isinstance(data, Exact) else repr(data)


def shape(data: Data) -> tuple[int, ...]:
    """Return a nested list's dimensions, judged by its first entries: (2, 3) for two rows of three."""
    return (len(data), *(shape(data[0]) if data else ())) if isinstance(data, list) else ()
