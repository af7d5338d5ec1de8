"""Which names Python code reads, binds or changes, judged from its text alone."""

import ast
import re
from collections.abc import Iterable, Iterator, Sequence

from blattwerk.recorder.names import SCOPES, global_nodes, stored_names

CHANGING = {"add", "append", "extend", "fill", "fit", "insert", "remove", "reverse", "sort", "update"}
MAGICS = {"run_line_magic", "run_cell_magic"}
DEFINITION = re.compile(r"\b(?:def|class)[ \t]+(\w+)")
IMPORT = re.compile(r"\b(?:import|as)[ \t]+(\w+)")
ASSIGNMENT = re.compile(r"(?:^|;)([\w, \t]{1,500})(?::[\w\[\]. ]{1,100}|[-+*/]{0,2})=(?!=)", re.MULTILINE)


def bound(statements: Iterable[ast.AST], imports: bool = True) -> set[str]:
    """The global names that the statements bind, also inside a magic such as `%time x = 1`."""
    statements = list(statements)
    names = stored_names(statements, imports)
    for node in global_nodes(statements):
        if isinstance(node, ast.Call) and _method(node) in MAGICS and node.args:
            names |= guessed(str(getattr(node.args[-1], "value", "")))
    return names


def guessed(source: str, imports: bool = True) -> set[str]:
    """The names that text seems to bind, for a cell that does not parse."""
    # What is indented under a definition is local to it.
    outside = re.sub(r"(?m)^((?:def|class)\b.*)(?:\n(?:[ \t].*)?$)*", r"\1", source)
    targets = " ".join(ASSIGNMENT.findall(outside))
    imported = IMPORT.findall(outside) if imports else ()
    return {*DEFINITION.findall(outside), *imported, *re.findall(r"\w+", targets)}


def _method(call: ast.Call) -> str:
    return call.func.attr if isinstance(call.func, ast.Attribute) else ""


def read_names(statement: ast.AST) -> set[str]:
    """The global names whose earlier values a statement, or a function that it defines, may use."""
    return set(_reads(statement, set()))


def _reads(node: ast.AST, stored: set[str]) -> Iterator[str]:
    """Walk in the order of evaluation, adding to `stored` what is set on the way."""
    if isinstance(node, ast.Name):
        if isinstance(node.ctx, ast.Store):
            stored.add(node.id)
        elif node.id not in stored:
            yield node.id
        return
    if isinstance(node, ast.AugAssign) and isinstance(node.target, ast.Name) and node.target.id not in stored:
        yield node.target.id
    if isinstance(node, (*SCOPES, ast.Lambda)):
        stored = stored | {each.arg for each in ast.walk(node) if isinstance(each, ast.arg)}
    elif hasattr(node, "generators"):
        stored = set(stored)
    for child in _in_order(node):
        yield from _reads(child, stored)


def _in_order(node: ast.AST) -> list[ast.AST]:
    """A node's children, with what is assigned or looped over before the names that receive it."""
    fields = (getattr(node, field, None) for field in ("iter", "value"))
    first = getattr(node, "generators", [each for each in fields if isinstance(each, ast.AST)])
    return [*first, *(each for each in ast.iter_child_nodes(node) if each not in first)]


def is_stub(statements: Sequence[ast.stmt], name: str) -> bool:
    """Whether the statements define this function or class with nothing in it."""
    definitions = [each for each in statements if isinstance(each, SCOPES) and each.name == name]
    return bool(definitions) and _is_empty(definitions[-1])


def _is_empty(node: ast.AST) -> bool:
    if isinstance(node, SCOPES):
        return all(map(_is_empty, node.body))
    if isinstance(node, ast.Return):
        return node.value is None or getattr(node.value, "value", 0) in (None, ...)
    if isinstance(node, ast.Raise):
        return "NotImplementedError" in ast.dump(node)
    return isinstance(node, ast.Pass) or (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant))


def changed(statements: Iterable[ast.AST]) -> set[str]:
    """The global names whose objects the statements alter, as in `x[0] = 1` or `x.append(1)`."""
    names: set[str] = set()
    for node in global_nodes(statements):
        if isinstance(node, ast.Subscript | ast.Attribute) and isinstance(node.ctx, ast.Store):
            target: ast.expr = node
        elif isinstance(node, ast.Expr) and isinstance(node.value, ast.Call) and _changes(node.value):
            target = node.value.func
        else:
            continue
        while isinstance(target, (ast.Subscript, ast.Attribute)):
            target = target.value
        if isinstance(target, ast.Name):
            names.add(target.id)
    return names


def _changes(call: ast.Call) -> bool:
    return _method(call) in CHANGING or any(each.arg == "inplace" for each in call.keywords)


def is_misspelt(name: str, right: str) -> bool:
    """Whether one letter is missing, added, replaced or swapped. `q1_bias` is no slip for `q1_bias2`."""
    if (
        name == right
        or abs(len(name) - len(right)) > 1
        or re.findall(r"\d", name) != re.findall(r"\d", right)
    ):
        return False
    pairs = enumerate(zip(name, right, strict=False))
    start = next((at for at, (a, b) in pairs if a != b), min(len(name), len(right)))
    a, b = name[start:], right[start:]
    return a[1:] == b[1:] or a[1:] == b or a == b[1:] or (a[:2] == b[1::-1] and a[2:] == b[2:])
