"""Recognise a typed answer in the student's kernel, and give it a value that later cells can compute with.

The real parser is not there, so this is a guess. `grade` reads the text itself, and checks by a run any
value that was built on a guess and would lose points.
"""

from __future__ import annotations

import ast
import builtins
import math
import re
import sys
import unicodedata
import warnings
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from fractions import Fraction
from typing import Any

from blattwerk.recorder.names import parse
from blattwerk.recorder.statements import labels, unquoted

_FUNCTIONS = ("sqrt", "exp", "log", "sin", "cos", "tan", "tanh", "pi", "factorial")
_ONLY_IN_CODE = (ast.Attribute, ast.Subscript, ast.Lambda, ast.comprehension, ast.IfExp, ast.JoinedStr)
_SPELLINGS = (
    (r"[$]|\\left|\\right", ""),
    (r"\\[dt]?frac\{([^{}]*)\}\{([^{}]*)\}", r"((\1)/(\2))"),
    (r"[·×]|\\cdot", "*"),
    (r"[−–]", "-"),
    (r"\^", "**"),
    (r"²", "**2"),
    (r"³", "**3"),
    (r"(?<![\w.])(\d+(?:\.\d+)?)(?![eE]-?\d|j\b) ?(?=[^\W\d]|\()", r"\1*"),
    (r"\) ?(?=[\w(])", ")*"),
)


def is_typed(
    value: str, is_mathematical: bool, symbols: Collection[str], known: Collection[str], words: set[str]
) -> bool:
    """Whether a right-hand side is an answer as it stands.

    `known` are the names that have a value, and `words` the functions and constants that the parser reads.
    """
    if unquoted(value) is not None:
        return True
    tree = parse(f"_ = {value}")
    if tree is None:  # Python should report a real syntax error itself.
        used = re.findall(r"([^\W\d]\w*)[(\[.]", value)
        return "=" in re.sub(r"\(.*", "", value) or all(name not in known or name in symbols for name in used)
    nodes = list(ast.walk(tree))
    names = {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)}
    names -= set(symbols)
    if _is_code(nodes, names, known):
        return False
    names -= set(re.findall(r"\b([CP])\([^()]*,", value))  # C(5, 2) counts.
    return names <= words or not is_mathematical or bool(symbols) or _is_remark(value)


def _is_code(nodes: list[ast.AST], names: set[str], known: Collection[str]) -> bool:
    is_built_in = any(hasattr(builtins, name) for name in names - {"abs"})
    return (
        is_built_in or not names.isdisjoint(known) or any(isinstance(node, _ONLY_IN_CODE) for node in nodes)
    )


def _is_remark(value: str) -> bool:
    """Whether unknown names are words, as in `2.67 (gerundet)`, rather than variables."""
    return not value.isascii() or bool(re.search(r"[\d)] ?\(|//|%", value))


def guess(value: str, is_scalar: bool, symbols: Mapping[str, Any]) -> Any:
    """The value of a typed piece of mathematics, or its text if that takes more than a few rules."""
    text = unquoted(value)
    text = value if text is None else text.strip()
    if re.search(r"(\^|\*\*)\W*(\d+\W*(\^|\*\*)|\d{5})", text):  # It might never come back.
        return text
    for candidate in _candidates(text, is_scalar):
        with suppress(Exception), warnings.catch_warnings():
            warnings.simplefilter("ignore")
            result = eval(candidate, _mathematical_names(symbols))  # in the student's own kernel alone
            if not (is_scalar and isinstance(result, (tuple, list, set))) and not _is_function(result):
                return result
    return text


def _is_function(value: Any) -> bool:
    return callable(value) and not hasattr(value, "free_symbols")


def _candidates(text: str, is_scalar: bool) -> Iterator[str]:
    """What the text could be in Python: as it stands, and then with the usual spellings translated."""
    pieces = re.split("[=≈]", text.split("=", len(labels(text)))[-1]) if is_scalar else [_structure(text)]
    for piece in pieces:
        yield piece.strip().replace("^", "**")
        if is_scalar:
            piece = _with_points(piece)
        piece = re.sub("[α-ω]", lambda letter: unicodedata.name(letter[0]).split()[-1].lower(), piece)
        for pattern, replacement in _SPELLINGS:
            piece = re.sub(pattern, replacement, piece)
        yield piece.strip()


def _with_points(text: str) -> str:
    return re.sub(r"(?<=\d)(,|\{,\})(?=\d)", ".", text)


def _structure(text: str) -> str:
    """Translate `(0,5; 2)`, `(1|2)`, `[1 2; 3 4]`, `1/2 * [[…]]` and `y = 2x`."""
    text = text.replace("|", ";")
    if re.fullmatch(r"[^=<>!]+=[^=]+", text):
        return f"Eq({text.replace('=', ',')})"
    factor, _, grid = text.partition("*") if re.match(r"[^\[(*]+\*\s*[\[(]", text) else ("", "", text)
    grid = grid.strip()
    if ";" in grid or re.fullmatch(r"\[[-\d./ ]+\]", grid):
        grid = _with_points(grid)
        rows = [re.split(r",? +", row.strip()) for row in grid[1:-1].split(";")]
        if re.fullmatch(r"\[[-\d./,; ]+\]", grid) and len(rows[0]) > 1:
            grid = ", ".join(f"[{', '.join(row)}]" for row in rows)
            grid = f"[{grid}]" if len(rows) > 1 else grid
        grid = grid.replace(";", ",")
    return f"({factor}) * array({grid})" if factor else grid


def _mathematical_names(symbols: Mapping[str, Any]) -> dict[str, Any]:
    sympy = sys.modules["sympy"]
    library = sympy if symbols else math
    names = {name: getattr(library, name) for name in _FUNCTIONS}
    names.update(ln=library.log, e=library.exp(1), Rational=sympy.Rational, Fraction=Fraction, abs=abs)
    names.update(i=sympy.I if symbols else 1j, Eq=sympy.Eq, array=sys.modules["numpy"].array)
    return {**names, "sqrt": sympy.sqrt, "__builtins__": {}, **symbols}
