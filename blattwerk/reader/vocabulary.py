"""The words of an answer: the part's symbols in all their spellings, constants and functions."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from functools import lru_cache

import sympy

from blattwerk.reader.language import table
from blattwerk.reader.normalise import GREEK
from blattwerk.reader.tree import Name

_CIRCULAR = ("sin", "cos", "tan", "cot", "sec", "csc")
TRIGONOMETRIC = (*_CIRCULAR, *(f"{name}h" for name in _CIRCULAR))

# A function's spellings, and the operation each stands for.
FUNCTIONS = {
    **{name: name for name in ("exp", "ln", "log", "log2", "log10", "factorial", "floor", "cbrt", "sigmoid")},
    **{name: name for name in TRIGONOMETRIC},
    **{f"{prefix}{name}": f"a{name}" for name in TRIGONOMETRIC for prefix in ("a", "arc")},
    **{f"ar{name}h": f"a{name}h" for name in _CIRCULAR},
    **dict.fromkeys(["atan2", "arctan2"], "atan2"),
    **dict.fromkeys(["sign", "sgn", "signum"], "sign"),
    **dict.fromkeys(["gamma", "Gamma", "Γ"], "gamma"),
    "cosec": "csc",
    "cosech": "csch",
    "cotan": "cot",
    "lg": "log10",
    "ld": "log2",
    "lb": "log2",
    **{spelt: name for name in ("sin", "cos", "tan", "exp", "ln") for spelt in (name.title(), name.upper())},
    **dict.fromkeys(["sqrt", "Sqrt", "SQRT", "√"], "sqrt"),
    **dict.fromkeys(["abs", "Abs", "fabs"], "abs"),
    **dict.fromkeys(["ceil", "ceiling"], "ceiling"),
    **dict.fromkeys(["Fraction", "Rational"], "div"),
    **dict.fromkeys(
        ["binomial", "Binomial", "binom", "comb", "choose", "nchoosek", "nCr", "ncr"], "binomial"
    ),
    **dict.fromkeys(["perm", "nPr", "npr"], "nPr"),
    **dict.fromkeys(["gcd", "GCD", "gcf", "hcf"], "gcd"),
    **dict.fromkeys(["lcm", "LCM"], "lcm"),
    **dict.fromkeys(["root", "nthroot"], "root"),
    "fact": "factorial",
    **dict.fromkeys(["max", "Max"], "max"),
    **dict.fromkeys(["min", "Min"], "min"),
}
FUNCTIONS |= {word: FUNCTIONS[name] for word, name in table("names").items() if name in FUNCTIONS}
TWO_ARGUMENTS = {"div", "binomial", "nPr", "root", "atan2"}
SEVERAL_ARGUMENTS = {*TWO_ARGUMENTS, "max", "min", "gcd", "lcm"}
TAKE_ANGLES = frozenset(_CIRCULAR)

_CONSTANTS = {
    **dict.fromkeys(["e", "E"], Name(sympy.E, "e")),
    **dict.fromkeys(["pi", "Pi", "PI", "π"], Name(sympy.pi, "π")),
    **dict.fromkeys(["i", "I"], Name(sympy.I, "i")),
    "j": Name(sympy.I, "j"),
    **dict.fromkeys(["∞", "oo", "inf", "Inf", "infty"], Name(sympy.oo, "∞")),
}
_CONSTANTS |= {word: _CONSTANTS[name] for word, name in table("names").items() if name in _CONSTANTS}
INFINITY = "|".join(word for word, name in _CONSTANTS.items() if name.value is sympy.oo)
_ALIASES = {"lambda": ["lamda", "lam"], "epsilon": ["eps"], "sigma": ["Sigma"]}
_ACCENTS = {"hat": "\u0302", "bar": "\u0304"}
_PARTS = re.compile(r"(.+?)(?:_?(hat|bar))?(?:_?([0-9]+)|_(.*))?")

Word = Name | str


@lru_cache(maxsize=256)
def vocabulary(symbols: frozenset[sympy.Symbol]) -> Mapping[str, Word]:
    """Map each known word to its symbol, constant or function. A declared symbol wins, even over e."""
    words: dict[str, Word] = {**FUNCTIONS, **_CONSTANTS}
    ordered = sorted(symbols, key=str)
    for symbol in ordered:
        # If the symbol is sigma2, students write σ², so read σ as its square root.
        if symbol.name.endswith("2") and (stem := symbol.name[:-1]) in GREEK:
            root = Name(sympy.sqrt(symbol), GREEK[stem])
            words |= dict.fromkeys(_spellings(stem), root)
    names = {symbol: Name(symbol, symbol.name.rstrip("_")) for symbol in ordered}
    for symbol, name in names.items():
        words |= dict.fromkeys(_spellings(symbol.name), name)
    return words | {symbol.name: name for symbol, name in names.items()}


def _spellings(name: str) -> Iterator[str]:
    if not (match := _PARTS.fullmatch(name)):
        return
    stem, accent, index = match[1], match[2], match[3] or match[4]
    marks = [accent, f"_{accent}", _ACCENTS[accent]] if accent else [""]
    indices = ["", "_"] if name.endswith("_") else [""]
    if index:
        indices = [f"{joint}{form}" for form in _forms(index) for joint in ("", "_")]
    for form in _forms(stem):
        for mark in marks:
            for ending in indices:
                yield unicodedata.normalize("NFC", form + mark + ending)


def _forms(name: str) -> list[str]:
    spelt = next((word for word, letter in GREEK.items() if letter == name), name)
    return [spelt, GREEK.get(spelt, spelt), *_ALIASES.get(spelt, [])]
