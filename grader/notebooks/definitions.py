"""Whether a cell defines the function or class that a part asks for, even if it does not parse."""

import ast
import re
from collections.abc import Sequence

from blattwerk.name_use import is_stub
from blattwerk.recorder.habits import PLACEHOLDER
from blattwerk.recorder.names import parse
from blattwerk.recorder.statements import MAX_CELL_CHARACTERS, Statement, split, unquoted
from blattwerk.variables import part_name

_HEADER = re.compile(r"(?:def|class)\s+(\w+)\s*(?:\(.*?\))?\s*(?:->[^:]{0,200})?:\s*(.*)", re.DOTALL)
_EMPTY_METHOD = re.compile(r"def\s.*:\s*(\.\.\.|pass)?|@\w+", re.DOTALL)


def defined_name(source: str, variable: str) -> str | None:
    """The name under which a cell defines the answer. The empty definition that was handed out is none."""
    names = (variable, part_name(variable))
    defined = _defined(split(source), names)
    return next((name for name in names if name in defined), None)


def has_other_work(source: str, variable: str) -> bool:
    """Whether a cell holds more than the empty definition, such as a body that is not indented."""
    name = part_name(variable)
    handed_out = re.compile(
        rf"(def|class)\s+{name}\b[^\n]*:|{variable}\s*=\s*{name}|(from|import) .*"
        rf"|{variable}|print\({variable}\)|check_form\(.*"
    )
    texts = (
        each.value if each.target == variable and _is_filler(each.value) else each.text
        for each in split(source)
    )
    return not _is_bare_stub(source, name) and not all(
        handed_out.fullmatch(t) or _is_filler(t) for t in texts
    )


def _is_filler(text: str) -> bool:
    return bool(PLACEHOLDER.fullmatch(text)) or unquoted(text) is not None


def _is_bare_stub(source: str, name: str) -> bool:
    tree = parse(source) if len(source) <= MAX_CELL_CHARACTERS else None
    body = [each for each in tree.body if not isinstance(each, ast.Import | ast.ImportFrom)] if tree else []
    return is_stub(body[:1], name) and [type(each) for each in body[1:]] in ([], [ast.Assign])


def _defined(cell: Sequence[Statement], names: Sequence[str]) -> set[str]:
    defined, current = set(), None
    for statement in cell:
        if statement.is_nested:
            if current and not _is_filler(statement.text) and not _EMPTY_METHOD.fullmatch(statement.text):
                defined.add(current)
            continue
        header = _HEADER.match(statement.text)
        current = header[1] if header and header[1] in names else None
        if header and current and not PLACEHOLDER.fullmatch(header[2]):
            defined.add(current)
        elif not header and not _hands_in(statement, names):
            defined |= _defined_otherwise(statement).intersection(names)
    return defined


def _defined_otherwise(statement: Statement) -> set[str]:
    """The name in a `def` with a broken header, or in an assignment such as `f = lambda x: x`."""
    if broken := re.match(r"(?:def|class)\s+(\w+)", statement.text):
        return {broken[1]}
    return {statement.target} if statement.target and not PLACEHOLDER.fullmatch(statement.value) else set()


def _hands_in(statement: Statement, names: Sequence[str]) -> bool:
    """`q1_f = f` hands in f, and so does `q1_f = f(example)` from a student who tried it out."""
    return statement.value.partition("(")[0].strip() in names
