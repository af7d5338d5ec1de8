"""Finding out from a notebook's text whether a function uses something that its part forbids.

Only what the function can reach counts, so another exercise may use the same library. This catches honest
use under any alias. It is no defence against a student who hides it.
"""

import ast
import builtins
import re
import warnings
from collections.abc import Iterator, Sequence

from blattwerk.kinds.code.global_names import dotted, global_uses, imported
from blattwerk.name_use import bound

_USUAL = {"np": "numpy", "sp": "sympy", "pd": "pandas"}


def forbidden_use(cells: Sequence[str], roots: Sequence[str], forbid: Sequence[str]) -> str | None:
    """The first entry of `forbid` that the definitions of the names in `roots` use."""
    used = set(_reached(_statements(cells), roots)) if forbid else set()
    for entry in forbid:
        prefix = f"{_expanded(entry, _USUAL)}."
        if any(f"{name}.".startswith(prefix) for name in used):
            return entry
    return None


def _statements(cells: Sequence[str]) -> Iterator[ast.stmt]:
    for cell in cells:
        with warnings.catch_warnings(action="ignore"):
            try:
                yield from ast.parse(re.sub(r"(?m)^[%!].*", "", cell)).body
            except (SyntaxError, ValueError, RecursionError, MemoryError):
                continue  # It defined nothing.


def _definitions(statements: Iterator[ast.stmt]) -> tuple[dict[str, ast.stmt], dict[str, str], list[str]]:
    """Return the last statement that sets each name, each import's full name, and the `*` modules."""
    own: dict[str, ast.stmt] = {}
    aliases, starred = dict(_USUAL), []
    for statement in statements:
        imports = {} if isinstance(statement, ast.FunctionDef | ast.ClassDef) else _imports(statement)
        if "*" in imports:
            starred.append(imports.pop("*").removesuffix(".*"))
        for name in imports:
            own.pop(name, None)
        aliases |= imports
        own |= dict.fromkeys(bound([statement], imports=False), statement)
    return own, {name: target for name, target in aliases.items() if name not in own}, starred


def _reached(statements: Iterator[ast.stmt], roots: Sequence[str]) -> Iterator[str]:
    """Yield the full name of each library object that the roots use, directly or indirectly."""
    own, aliases, starred = _definitions(statements)
    yield from (aliases[name] for name in roots if name in aliases)
    waiting, seen = list(roots), set()
    while waiting:
        if (name := waiting.pop()) in own and name not in seen:
            seen.add(name)
            known = aliases | _imports(own[name])
            for use in _uses(own[name]):
                if (top := use.partition(".")[0]) in own and top not in known:
                    waiting.append(top)
                else:
                    yield from _meanings(use, known, starred)


def _imports(statement: ast.stmt) -> dict[str, str]:
    return {name: target for node in ast.walk(statement) for name, target in imported(node).items()}


def _uses(statement: ast.stmt) -> list[str]:
    """The global names in a statement, its methods as `.sort`, and modules that it imports by a string."""
    try:
        uses = list(global_uses(statement))
    except RecursionError:
        return []
    for node in ast.walk(statement):
        match node:
            case ast.Call(func=called, args=[ast.Constant(value=str(module)), *_]) if _is_import(called):
                uses.append(module)
            case ast.Call(func=ast.Attribute(attr=method)):
                uses.append(f".{method}")
    return uses


def _is_import(called: ast.expr) -> bool:
    return (dotted(called) or "").endswith(("__import__", "import_module"))


def _meanings(use: str, aliases: dict[str, str], starred: Sequence[str]) -> list[str]:
    top = use.partition(".")[0]
    if not top or top in aliases or hasattr(builtins, top):
        return [_expanded(use, aliases)]
    return [use, *(f"{module}.{use}" for module in starred)]


def _expanded(name: str, aliases: dict[str, str]) -> str:
    top, dot, rest = name.partition(".")
    return aliases.get(top, top) + dot + rest
