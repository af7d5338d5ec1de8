"""Sums of terms in LaTeX, with the signs, coefficients and order that a lecturer would write."""

import re
from collections.abc import Iterable

import sympy

from blattwerk.maths import printing
from blattwerk.maths.values import Value

_GROUP = re.compile(r"\{[^{}]*\}|\([^()]*\)|\[[^\[\]]*\]")


def is_sum(latex: str) -> bool:
    """Whether a formula has a + or - between two terms, outside all brackets."""
    while (shorter := _GROUP.sub("x", latex)) != latex:
        latex = shorter
    return bool(re.search(r"\S *[-+]", latex.strip()))


def term(coefficient: Value, factor: Value = "", *, language: str) -> str:
    """One more term of a sum, with its sign: `+ 3 x`, `- x`, and nothing for a coefficient of 0.

    Both arguments are values, or strings of LaTeX.
    """
    number, times = _latex(coefficient, language), _latex(factor, language)
    if re.fullmatch(r"-?0(?:(?:\.|\{,\})0*)?", number):
        return ""
    if is_sum(number) and (times or number.startswith("-")):
        number = rf"\left({number}\right)"
    sign, number = "-" if number.startswith("-") else "+", number.removeprefix("-").strip()
    if not times:
        return f"{sign} {number}"
    if is_sum(times) or times.startswith("-"):
        times = rf"\left({times}\right)"
    if number == "1":
        return f"{sign} {times}"
    # Side by side, 2 and 3^x would read as 23^x, and 2 and a fraction as a mixed number.
    between = r" \cdot " if re.match(r"\d|\\[dt]?frac", times) else " "
    return f"{sign} {number}{between}{times}"


def terms(coefficients: Iterable[Value], factors: Iterable[Value], *, language: str) -> str:
    """A whole sum in the given order: `x - 2 y` for [1, -2, 0] and ["x", "y", "z"]."""
    coefficients, factors = list(coefficients), list(factors)
    if len(coefficients) != len(factors):
        raise ValueError(f"`terms` got {len(coefficients)} coefficients for {len(factors)} factors")
    written = (term(*pair, language=language) for pair in zip(coefficients, factors, strict=True))
    return re.sub(r"^- ", "-", " ".join(filter(None, written)).removeprefix("+ ")) or "0"


def by_powers(
    polynomial: Value, symbol: Value = None, around: Value = 0, *, rising: bool, language: str
) -> str:
    """A polynomial sorted by the powers of `symbol - around`. The symbol may be given by its name."""
    polynomial, around = printing.printable(polynomial), printing.printable(around)
    variable = _variable(polynomial, symbol)
    if not polynomial.is_polynomial(variable):
        raise ValueError(f"{polynomial} is no polynomial in {variable}")
    coefficients = sympy.Poly(polynomial.subs(variable, variable + around), variable).all_coeffs()[::-1]
    base = printing.latex(variable)
    if around != 0:
        base = f"({base} {term(-around, language=language)})"
        base = rf"\left{base[:-1]}\right)" if r"\frac" in base else base
    powers = ["", base, *(f"{base}^{{{power}}}" for power in range(2, len(coefficients)))]
    pairs = list(zip(coefficients, powers, strict=False))
    return terms(*zip(*(pairs if rising else pairs[::-1]), strict=True), language=language)


def _variable(polynomial: Value, symbol: Value) -> sympy.Symbol:
    symbols = {each.name: each for each in polynomial.free_symbols}
    if symbol is None and len(symbols) > 1:
        raise ValueError(f'name the variable of {polynomial}, as in rising("{max(symbols)}")')
    name = str(symbol or next(iter(symbols), "x"))
    return symbols.get(name, sympy.Symbol(name))


def _latex(value: Value, language: str) -> str:
    return value.strip() if isinstance(value, str) else printing.latex(printing.printable(value), language)
