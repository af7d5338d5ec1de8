"""Which names a cell would set, judged from its text alone."""

from __future__ import annotations

import ast
import warnings
from collections.abc import Iterable

SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


def parse(source: str) -> ast.Module | None:
    """None for what is not Python."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return ast.parse(source)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def stored_names(statements: Iterable[ast.AST], imports: bool = True) -> set[str]:
    """The global names that the statements store to. `from x import *` stores to "*"."""
    names: set[str] = set()
    for node in global_nodes(statements):
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            names.add(node.id)
        elif isinstance(node, SCOPES):
            names.add(node.name)
        elif isinstance(node, ast.alias) and imports:
            names.add(node.asname or node.name.partition(".")[0])
    return names


def global_nodes(statements: Iterable[ast.AST]) -> Iterable[ast.AST]:
    waiting = list(statements)
    while waiting:
        yield (node := waiting.pop())
        if not isinstance(node, (*SCOPES, ast.Lambda, ast.comprehension)):
            waiting.extend(ast.iter_child_nodes(node))
