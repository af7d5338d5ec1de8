"""An author's function or class as source that runs by itself, with the imports and helpers that it needs."""

import ast
import linecache
import sys
from collections.abc import Collection, Mapping
from copy import deepcopy
from functools import lru_cache
from importlib.util import resolve_name
from pathlib import Path
from types import ModuleType
from typing import Any, cast

from blattwerk.files.storage import read_text
from blattwerk.generator.model.shared_code import is_shared
from blattwerk.kinds.code.global_names import dotted, global_uses
from blattwerk.name_use import bound, changed

Globals = Mapping[str, Any]  # a module's globals
Defining = ast.FunctionDef | ast.ClassDef

NOTEBOOK_IMPORTS = ("from fractions import Fraction", "import numpy as np", "import sympy as sp")


class Unshowable(Exception):
    """An author's code cannot be shown as source that runs in a notebook. The message says why."""


@lru_cache(maxsize=64)
def _parse(text: str) -> ast.Module:
    return ast.parse(text)


def _module(file: str) -> ast.Module:
    """Parse a file in any encoding. Code from a notebook's cell has no file, and is only in `linecache`."""
    return _parse(read_text(Path(file)) if Path(file).is_file() else "".join(linecache.getlines(file)))


def find(file: str, name: str, line: int, is_class: bool) -> Defining:
    """The `def`, `class` or `name=lambda …` of this name that is nearest to the line."""
    found = [each for node in ast.walk(_module(file)) if (each := _defining(node, name))]
    found = [each for each in found if isinstance(each, ast.ClassDef) == is_class]
    if not found:
        raise Unshowable("students see this function's source, so write it with `def`.")
    return min(found, key=lambda node: abs(node.lineno - line))


def _defining(node: ast.AST, name: str) -> Defining | None:
    if isinstance(node, ast.keyword) and node.arg == name and isinstance(node.value, ast.Lambda):
        made = cast(ast.FunctionDef, ast.parse(f"def {name}(): pass").body[0])
        made.args, made.body = node.value.args, [ast.Return(node.value.body)]
        return ast.copy_location(made, node)
    return node if isinstance(node, Defining) and node.name == name else None


class SourceListing:
    """Collects statements, each after those that it needs.

    The names in `provided` are the notebook's own: they are noted in `used`, and their source is left out.
    """

    def __init__(self, provided: Collection[str]) -> None:
        self.provided = provided
        self.used: list[str] = []
        self.declared: list[str] = []  # the steps, parts and mistakes among the helpers
        self._imports: dict[str, None] = {}
        self._blocks: dict[str, None] = {}
        self._seen: set[tuple[int, str]] = set()

    def text(self, without: Collection[str] = ()) -> str:
        imports = "\n".join(line for line in self._imports if line not in without)
        return "\n\n\n".join(filter(None, [imports, *self._blocks]))

    def add(self, statement: ast.stmt, scope: Globals, renamed: Mapping[str, str] = {}) -> None:
        plain = _Plain(scope, renamed)
        statement = plain.visit(deepcopy(statement))
        if isinstance(statement, Defining):
            statement.name = renamed.get(statement.name, statement.name)
        for module, name in plain.from_lib:
            self._need(name, vars(module))
        taken = {name for _, name in plain.from_lib} | bound([statement])
        for name in dict.fromkeys(use.partition(".")[0] for use in global_uses(statement)):
            if name not in taken:
                self._need(name, scope)
        self._blocks[ast.unparse(statement)] = None

    def _need(self, name: str, scope: Globals) -> None:
        if name not in scope or (id(scope), name) in self._seen:
            return
        self._seen.add((id(scope), name))
        if name in self.provided and not is_shared(scope["__name__"]):
            self.used.append(name)
            return
        body = _module(scope["__file__"]).body
        own = [each for each in body if name in bound([each]) | changed([each])]
        for statement in own or [each for each in body if "*" in bound([each])]:
            if isinstance(statement, ast.Import | ast.ImportFrom):
                self._import(statement, name, scope)
                continue
            if any(_is_declaration(each, scope) for each in getattr(statement, "decorator_list", ())):
                self.declared.append(name)
            self.add(statement, scope)

    def _import(self, statement: ast.Import | ast.ImportFrom, name: str, scope: Globals) -> None:
        aliases = [a for a in statement.names if (a.asname or a.name.partition(".")[0]) in (name, "*")]
        if isinstance(statement, ast.Import):
            self._imports[ast.unparse(ast.Import(aliases))] = None
            return
        module = resolve_name("." * statement.level + (statement.module or ""), scope.get("__package__"))
        original = name if aliases[0].name == "*" else aliases[0].name
        if is_shared(module):
            self._need(original, vars(sys.modules[module]))
            self._blocks |= {f"{name} = {original}": None} if name != original else {}
            return
        if module.partition(".")[0] == "blattwerk":
            if not getattr(scope[name], "__module__", "").startswith("sympy"):
                raise Unshowable(f"this runs in notebooks, which do not have Blattwerk's `{original}`.")
            module = "sympy"
        self._imports[ast.unparse(ast.ImportFrom(module, aliases, 0))] = None


def _is_declaration(decorator: ast.expr, scope: Globals) -> bool:
    """Whether a decorator is one of Blattwerk's, such as `@exercise.code(…)` or `@part.trial`."""
    owner, _, method = (
        dotted(decorator.func if isinstance(decorator, ast.Call) else decorator) or ""
    ).partition(".")
    return str(getattr(getattr(scope.get(owner), method, None), "__module__", "")).startswith("blattwerk.")


class _Plain(ast.NodeTransformer):
    """Drops annotations and Blattwerk's decorators, and turns `helpers.f` from lib/ into `f`."""

    def __init__(self, scope: Globals, renamed: Mapping[str, str]) -> None:
        self.scope, self.renamed = scope, renamed
        self.from_lib: list[tuple[ModuleType, str]] = []

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        node.returns = None
        return self._definition(node)

    def visit_ClassDef(self, node: ast.ClassDef) -> ast.AST:
        return self._definition(node)

    def _definition(self, node: Defining) -> ast.AST:
        node.decorator_list = [each for each in node.decorator_list if not _is_declaration(each, self.scope)]
        return self.generic_visit(node)

    def visit_arg(self, node: ast.arg) -> ast.AST:
        return ast.arg(self.renamed.get(node.arg, node.arg))

    def visit_Name(self, node: ast.Name) -> ast.AST:
        return ast.Name(self.renamed.get(node.id, node.id), node.ctx)

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        top, *path = (dotted(node.value) or "").split(".")
        owner = self.scope.get(top)
        for name in path:
            owner = getattr(owner, name, None) if isinstance(owner, ModuleType) else None
        if isinstance(owner, ModuleType) and is_shared(owner.__name__):
            self.from_lib.append((owner, node.attr))
            return ast.Name(node.attr, node.ctx)
        return self.generic_visit(node)


def stub(node: Defining) -> str:
    """A function's header, or those of a class and its public methods, each with `...` for a body."""
    if isinstance(node, ast.FunctionDef):
        header = ast.unparse(_Plain({}, {}).visit(deepcopy(node.args)))
        return f"def {node.name}({header}):\n    ..."
    methods = [each for each in node.body if isinstance(each, ast.FunctionDef)]
    public = [stub(each) for each in methods if not each.name.startswith("_") or each.name.endswith("__")]
    body = "\n\n".join(public) or "..."
    return f"class {node.name}:\n" + "\n".join(f"    {line}".rstrip() for line in body.split("\n"))
