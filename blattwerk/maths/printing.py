"""Exact values as LaTeX, as plain text and as Python source."""

import math
import re
from datetime import datetime
from fractions import Fraction
from functools import lru_cache
from keyword import iskeyword
from typing import Any

import sympy

from blattwerk.maths import decimals, structures
from blattwerk.maths.rounding import DEFAULT, LARGE, Precision, last_place
from blattwerk.maths.values import STRUCTURES, Number, Value, domain, exact, leaves
from blattwerk.verdicts import points_text


def printable(value: Any) -> Value:
    """As `exact`, but a float, as a step may give one, becomes the fraction of its first 15 digits."""
    if hasattr(value, "dtype"):
        value = value.tolist()
    if isinstance(value, list | tuple):
        return tuple(map(printable, value))
    if isinstance(value, float | sympy.Float):
        return sympy.Rational(f"{float(value):.15g}") if math.isfinite(value) else sympy.S(value)
    return exact(value)


def latex(value: Value, language: str | None = None) -> str:
    """Write a value exactly as LaTeX. With a language, one like 9.612e-19 is a decimal with its mark."""
    if isinstance(value, tuple):
        items = (f"({latex(x, language)})" if isinstance(x, tuple) else latex(x, language) for x in value)
        return _separator(language).join(items)
    if isinstance(value, STRUCTURES):
        return structures.latex(value, lambda member: latex(member, language), _separator(language))
    if isinstance(value, sympy.Piecewise):
        return structures.cases(value, lambda member: latex(member, language), language)
    if not isinstance(value, sympy.Expr):
        return str(value)
    if language and _is_decimal(value):
        return decimals.written(value, language, alone=True)
    if value.is_Integer:
        return str(value.p)
    if value.is_Rational:
        return rf"{'-' if value.p < 0 else ''}\frac{{{abs(value.p)}}}{{{value.q}}}"
    return _formula(value)


def _separator(language: str | None) -> str:
    """In German, (6, 5) would pass for the number 6,5."""
    return r";\ " if language == "de" else r",\ "


def _is_decimal(value: Number) -> bool:
    """Whether nobody would write this rational as a fraction or with all its zeros."""
    if not value.is_Rational or (value.q <= 10_000 and abs(value.p) < LARGE):
        return False
    is_float = decimals.is_unwieldy(value) and last_place(Fraction(value.p, value.q)) is not None
    return is_float or decimals.is_exact(value)


@lru_cache(maxsize=4096)
def _formula(value: Number) -> str:
    # `lambda_` is how Python has to spell λ.
    names = {s: sympy.latex(sympy.Symbol(s.name.rstrip("_"))) for s in value.free_symbols}
    return str(sympy.latex(value, symbol_names=names, ln_notation=True))


def decimal(value: Value, language: str, precision: Precision = DEFAULT) -> str:
    """As a decimal in LaTeX: in full where it ends within four places, else by the rounding rule."""
    value = printable(value)
    if isinstance(value, tuple):
        return _separator(language).join(decimal(item, language, precision) for item in value)
    if isinstance(value, STRUCTURES):
        return structures.latex(
            value,
            lambda member: latex(member) if _has_no_decimal(member) else decimal(member, language, precision),
            _separator(language),
        )
    return latex(value) if value.is_infinite else decimals.written(value, language, precision)


def _has_no_decimal(value: Value) -> bool:
    return not isinstance(value, STRUCTURES) and bool(value.free_symbols or value.is_infinite)


def approx(value: Value, language: str, precision: Precision = DEFAULT) -> str:
    """Write the exact value and its decimal, as in 8/3 ≈ 2.67, or only one if the other adds nothing."""
    value = printable(value)
    numbers = [leaf for leaf in leaves(value) if isinstance(leaf, sympy.Expr) and not leaf.is_infinite]
    if value.free_symbols or all(_is_whole(number) for number in numbers):
        return latex(value, language)
    if numbers == [value] and (decimals.is_unwieldy(value) or _is_decimal(value)):
        return decimals.written(value, language, precision, alone=True)
    sign = "=" if all(decimals.is_exact(x, precision) for x in numbers) else r"\approx"
    exactly = latex(value).replace(_separator(None), _separator(language))
    return f"{exactly} {sign} {decimal(value, language, precision)}"


def _is_whole(number: Number) -> bool:
    """Whether it is an integer, or has the form of 15 - 16i."""
    terms = (term.as_coeff_Mul() for term in sympy.Add.make_args(number))
    return all(factor.is_Integer and rest in (1, sympy.I) for factor, rest in terms)


def ends(value: Number) -> bool:
    return bool(value.is_Rational and 10_000 % value.q == 0)


def paren(value: Value, language: str | None = None) -> str:
    """In brackets, unless it can be squared, subtracted or multiplied as it stands."""
    value = printable(value)
    shown = latex(value, language)
    if isinstance(value, STRUCTURES) or value.is_Symbol or shown.isdigit():
        return shown
    return f"({shown})" if value.is_Integer else rf"\left({shown}\right)"


def plain(value: Value) -> Any:
    """As the answer key shows it: text, or lists of text."""
    if isinstance(value, sympy.MatrixBase):
        return [plain(tuple(row)) for row in value.tolist()]
    if isinstance(value, tuple | sympy.Tuple):
        return [plain(item) for item in value]
    if isinstance(value, sympy.Rational):
        if _is_decimal(value) and decimals.is_exact(value):
            return decimals.written(value, None)
        return str(value.p) if value.q == 1 else f"{value.p}/{value.q}"
    return _plain(value)


_plain = lru_cache(maxsize=4096, typed=True)(str)


def python(value: Value) -> str:
    """Source that makes the value in a notebook, where `sp`, `Fraction` and the symbols are bound."""
    if isinstance(value, tuple):
        return f"[{', '.join(map(python, value))}]"
    if isinstance(value, (*STRUCTURES, sympy.Piecewise)):
        return structures.python(value, python)
    if not isinstance(value, sympy.Expr):
        return repr(value)
    if value.is_Rational:
        return str(value.p) if value.q == 1 else f"Fraction({value.p}, {value.q})"
    names = {symbol.name for symbol in value.free_symbols}
    source = sympy.sstr(value, sympy_integers=True)
    return re.sub(
        r"[^\W\d]\w*", lambda name: python_name(name[0]) if name[0] in names else f"sp.{name[0]}", source
    )


def python_name(name: str) -> str:
    """What a notebook calls a symbol or a given: `lambda_` for lambda, which is a keyword."""
    return f"{name}_" if iskeyword(name) else name


def declaration(symbol: sympy.Symbol) -> str:
    """The Python expression that makes this symbol, with its assumptions."""
    return f'sp.Symbol("{symbol.name}"{"".join(f", {fact}=True" for fact in domain(symbol))})'


def number(value: Fraction) -> int | float:
    """Points as JSON and spreadsheets show them best."""
    return int(value) if value.denominator == 1 else float(value)


points = points_text


def moment(time: datetime, language: str) -> str:
    return f"{time:%d.%m.%Y, %H:%M} Uhr" if language == "de" else f"{time:%Y-%m-%d, %H:%M}"
