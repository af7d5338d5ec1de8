"""What students write in place of `variable = value`, where its meaning is plain."""

from __future__ import annotations

import inspect
import re
import sys
from collections.abc import Mapping, Sequence
from keyword import iskeyword
from typing import Any

from blattwerk.recorder.statements import Statement, outside_strings

PRINTED = "_printed"  # the name under which `printed` is known to students' code
PLACEHOLDER = re.compile(r"(\.\.\.|…|None|pass|raise NotImplementedError(\(.*\))?|return( None| \.\.\.)?)?")
_SHOWS = re.compile(r"\b(print|display)\(")


def without_dots(value: str) -> str:
    """Remove the placeholder that a student typed behind, as in `... 8/3`."""
    return re.sub(r"^(\.\.\.|…)\s*", "", value)


def comparison(statement: Statement) -> tuple[str, str] | None:
    """The name and the value in `q1_variance == 2`, which may be meant as an assignment."""
    found = "==" in statement.text and re.fullmatch(r"(\w+)\s*==\s*(.+)", statement.text, re.DOTALL)
    return (found[1], found[2]) if found else None


def shown_result(statements: Sequence[Statement]) -> Statement | None:
    """The last statement, if it prints or leaves a result and nothing else in the cell does."""
    if not statements:
        return None
    last = statements[-1]
    word = re.match(r"\w*", last.text)
    is_other = last.target or last.is_nested or last.text[0] in "%!@" or (word and iskeyword(word[0]))
    return None if is_other or any(_SHOWS.search(each.text) for each in statements[:-1]) else last


def as_python(value: str, is_mathematical: bool, has_symbols: bool) -> str:
    """A computed answer as it was meant: `print(x)` stands for x, and `^` next to a number is a power."""
    value = re.sub(r"^(print|display)\(", f"{PRINTED}(", value)
    if not is_mathematical or "^" not in value:
        return value
    power = r"\^" if has_symbols else r"\^(?=\s*\(?-?[\d./]+\)?(?!\w))|(?<=\d)\^"
    return outside_strings(value, lambda code: re.sub(power, "**", code))


def printed(*arguments: Any, **options: Any) -> Any:
    """Print, and return the result among the arguments: the one that is no label, or else the whole text."""
    print(*arguments, **options)
    values = [each for each in arguments if not isinstance(each, str)]
    return values[0] if len(values) == 1 else " ".join(map(str, arguments))


def make_symbols(declared: Mapping[str, Sequence[str]]) -> dict[str, Any]:
    """SymPy symbols from their names and assumptions."""
    symbol = sys.modules["sympy"].Symbol
    return {name: symbol(name, **dict.fromkeys(facts, True)) for name, facts in declared.items()}


def as_formula(value: Any, declared: Mapping[str, Sequence[str]]) -> Any:
    """A function of a formula's symbols, such as `lambda c: c**2`, applied to them. Else the value itself."""
    if not declared or not (inspect.isfunction(value) or isinstance(value, sys.modules["sympy"].Lambda)):
        return value
    symbols = make_symbols(declared)
    if inspect.isfunction(value):
        parameters = inspect.signature(value).parameters.values()
        names = [each.name for each in parameters if each.name in symbols or each.default is each.empty]
    else:
        names = [each.name for each in value.variables]
    if len(names) == len(symbols) == 1:
        names = list(symbols)
    try:
        return value(*(symbols[name] for name in names))
    except Exception:  # It has other arguments or needs numbers, and is refused like any function.
        return value
