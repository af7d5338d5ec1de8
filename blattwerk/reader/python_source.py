"""Whether the right-hand side of an answer cell is typed mathematics or a program."""

import ast
import keyword
import re
import warnings
from collections.abc import Collection

import sympy

from blattwerk.reader.combinatorics import with_counting_calls
from blattwerk.reader.errors import MAX_CHARACTERS, Unreadable
from blattwerk.reader.scalar import PLAIN_NUMBER, read_scalar
from blattwerk.reader.surrounding_words import gives_up
from blattwerk.reader.vocabulary import FUNCTIONS, vocabulary

_NUMBER_OR_NAME = re.compile(
    r"[0-9][0-9_]*\.?[0-9]*(?:[eE][-+]?[0-9]+)?(?:[ij]\b)?|\\[A-Za-z]+|([A-Za-z_][\w.]*)", re.A
)
_MODULE = re.compile(r"(?:np|numpy|math|sp|sym|sympy|fractions)\.")
_PROGRAM = re.compile(
    r"""["'<>@&]|//|%\s*-?[\w(]|[A-Za-z]\[[0-9]+\]$|==|!=|^\s*\[[^\]]*\]\s*$|^\s*\{.*\}\s*$""", re.S
)
_CODE = re.compile(r"""[A-Za-z]\w*[(\[]|[A-Za-z]\.[A-Za-z]|[_"'#\n]""")
_ALSO_ENGLISH = {"and", "or", "is", "in", "not", "as", "with", "for", "from"}


def is_mathematics(source: str, symbols: Collection[sympy.Symbol]) -> bool:
    """Whether the source is typed mathematics and not Python.

    The caller must first rule out the student's own variables: their `e` is not Euler's number.
    """
    if PLAIN_NUMBER.fullmatch(source := source.strip()):
        return True
    words = vocabulary(frozenset(symbols))
    declared = {symbol.name for symbol in symbols}
    if source == "None" or _is_worded(source, symbols):
        return True
    # A lone E is a variable that holds an expected value far more often than it is 2.718.
    if _PROGRAM.search(source) or source in {"e", "E", "i", "j", "I"} - declared:
        return False
    names = {match[1] for match in _NUMBER_OR_NAME.finditer(with_counting_calls(source, words)) if match[1]}
    names -= declared
    if not all(_is_mathematical_name(name, words) for name in names):
        return False
    try:
        read_scalar(source, symbols)
    except Unreadable as error:
        return error.reason in ("over_limit", "undefined", "chain") or not is_python(source)
    return True


def _is_worded(source: str, symbols: Collection[sympy.Symbol]) -> bool:
    """Whether this is no Python but a value with words, as in `113 Modelle`, or a way to give up."""
    if gives_up(source):
        return True
    names = set(re.findall(r"[^\W\d]\w*", source)) - {symbol.name for symbol in symbols}
    if not names or _CODE.search(source) or is_python(source):
        return False
    if any(keyword.iskeyword(name) for name in names - _ALSO_ENGLISH):
        return False
    try:
        return read_scalar(source, symbols) is not None
    except Unreadable as error:
        return bool(error.readings)


def _is_mathematical_name(name: str, words: Collection[str]) -> bool:
    """Whether a Python name, such as `np.sqrt`, means the same to the parser as it does to Python."""
    word = _MODULE.sub("", name, count=1)
    if word in FUNCTIONS:
        # NumPy's max takes an axis second, and Python's needs no help.
        return FUNCTIONS[word] not in ("max", "min")
    return word in words and (word == name or word in ("e", "E", "pi"))


def is_python(source: str) -> bool:
    with warnings.catch_warnings(action="ignore"):
        try:
            ast.parse(source[:MAX_CHARACTERS], mode="eval")
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            return False
    return True
