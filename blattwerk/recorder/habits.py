"""What students write in place of `variable = value`, where its meaning is plain."""

from __future__ import annotations

import inspect
import re
import sys
from collections.abc import Callable, Mapping, Sequence
from keyword import iskeyword
from typing import Any

from blattwerk.recorder.statements import Statement, outside_strings

PRINTED = "_printed"  # the name under which `printed` is known to students' code
MAX_PRINTED = 100
PLACEHOLDER = re.compile(r"(\.\.\.|…|None|pass|raise NotImplementedError(\(.*\))?|return( None| \.\.\.)?)?")
_SHOWS = re.compile(r"\b(print|display)\(")


def without_dots(value: str) -> str:
    """Remove the placeholder that a student typed behind, as in `... 8/3`."""
    return re.sub(r"^(\.\.\.|…)\s*", "", value)


def near_assignment(statement: Statement, variables: Mapping[str, str]) -> tuple[str, str] | None:
    """The variable and the value that `q1_varianz = 2` or `q1_variance == 2` was meant to assign.

    `variables` holds the sheet's, by their names in lower case.
    """
    if statement.is_nested:
        return None
    comparison = "==" in statement.text and re.fullmatch(r"(\w+)\s*==\s*(.+)", statement.text, re.DOTALL)
    if comparison and comparison[1].lower() in variables:
        return variables[comparison[1].lower()], comparison[2]
    name = (statement.target or "").lower()
    if len(name) < 3 or name in variables or not re.match(r"\w?\d", name):  # The shortest variable has 4.
        return None
    near = [variable for right, variable in variables.items() if is_misspelt(name, right)]
    return (near[0], statement.value) if len(near) == 1 else None


def is_misspelt(name: str, right: str) -> bool:
    """Whether one letter is missing, added, replaced or swapped. `q1_bias` is no slip for `q1_bias2`."""
    if (
        name == right
        or abs(len(name) - len(right)) > 1
        or re.findall(r"\d", name) != re.findall(r"\d", right)
    ):
        return False
    start = next(
        (at for at, pair in enumerate(zip(name, right)) if pair[0] != pair[1]), min(len(name), len(right))
    )
    a, b = name[start:], right[start:]
    return a[1:] == b[1:] or a[1:] == b or a == b[1:] or (a[:2] == b[1::-1] and a[2:] == b[2:])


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


def result_of(
    function: Any, arguments: Sequence[Any], source: str, names: dict[str, Any]
) -> tuple[Any, bool]:
    """Call a student's function, directly or through the `probe` that an author's `source` defines."""
    if not source:
        return _watching_prints(lambda: function(*arguments), names)
    scope: dict[str, Any] = {"__name__": "blattwerk.probe"}
    exec(source, scope)
    return _watching_prints(lambda: scope["probe"](function, names, *arguments), names)


def _watching_prints(call: Callable[[], Any], names: dict[str, Any]) -> tuple[Any, bool]:
    """A function's result, or what it prints if it returns nothing, and whether it was printed."""
    shown: list[Any] = []

    def watching(*arguments: Any, **options: Any) -> None:
        print(*arguments, **options)
        if len(shown) < MAX_PRINTED:
            shown.extend([each for each in arguments if not isinstance(each, str)] or arguments)

    names.setdefault("print", watching)
    try:
        result = call()
    finally:
        if names.get("print") is watching:
            del names["print"]
    if result is not None or not shown:
        return result, False
    return shown[0] if len(shown) == 1 else tuple(shown), True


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
