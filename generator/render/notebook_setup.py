"""The line of a notebook's first cell that starts the recorder, for a kernel that has no Blattwerk."""

import ast
import base64
import json
import zlib
from collections.abc import Mapping, Sequence
from functools import cache
from importlib.resources import files
from typing import Any

from blattwerk.generator.issue.item import Item
from blattwerk.generator.render.notebook_cells import cell_id
from blattwerk.kinds import Kind
from blattwerk.kinds.base.scalar import Scalar
from blattwerk.maths.values import domain
from blattwerk.reader.names import vocabulary
from blattwerk.recorder.answering import Asked
from blattwerk.recorder.session import SETUP_MARK
from blattwerk.recorder.statements import digest
from blattwerk.variables import prefix

# Each comes after those that it imports.
_MODULES = "statements names plain habits guessing history lending answering reporting session"
_TEXTS = """got no_answer function failed no_value no_data several mixed outdated not_run misspelt
    some_open all_done"""


def recorder_line(sheet: str, items: Sequence[Item], language: str, texts: Mapping[str, str]) -> str:
    """One line, so that the cell stays short where an editor does not fold it."""
    described = {
        "name": sheet,
        "parts": {
            item.variables[p.name]: _asked(sheet, item.variables[p.name], item.kind(p, language))
            for item in items
            for p in item.parts
        },
        "givens": {
            prefix(item.number): [name for name in item.variant.givens if name in item.variant.visible]
            for item in items
        },
        "words": " ".join(vocabulary(frozenset())),
        "texts": {key: texts[key] for key in _TEXTS.split()},
    }
    scope = {SETUP_MARK: json.dumps(described, ensure_ascii=False, separators=(",", ":"))}
    return f'import base64, zlib; exec(zlib.decompress(base64.b64decode("{_packed()}")), {scope!r})'


def _asked(sheet: str, variable: str, kind: Kind) -> tuple[Any, ...]:
    symbols = {symbol.name: domain(symbol) for symbol in kind.symbols}
    starter = kind.cell(variable)
    return Asked(_form(kind), cell_id(sheet, variable), symbols, digest(starter) if "\n" in starter else "")


def _form(kind: Kind) -> str:
    if kind.is_function:
        return "function"
    if not kind.is_mathematical:
        return "words" if kind.is_automatic else "prose"
    return "scalar" if isinstance(kind, Scalar) else "mathematics"


def recorder_source() -> str:
    """The recorder's modules as one, without docstrings and without their imports of each other."""
    package = files("blattwerk")
    paths = [package / "variables.py", package / "reader" / "giving_up.py"]
    paths += [package / "recorder" / f"{name}.py" for name in _MODULES.split()]
    trees = [ast.parse(path.read_text(encoding="utf-8")) for path in paths]
    tree = ast.Module([node for each in trees for node in each.body if not _is_joined_import(node)], [])
    for node in ast.walk(tree):
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef):
            node.body = [each for each in node.body if not _is_docstring(each)] or [ast.Pass()]
    start = f"install(get_ipython(), json.loads({SETUP_MARK}), gives_up)"
    return f"from __future__ import annotations\n{ast.unparse(tree)}\n{start}"


def _is_joined_import(node: ast.stmt) -> bool:
    return isinstance(node, ast.ImportFrom) and str(node.module).startswith(("blattwerk", "__future__"))


def _is_docstring(node: ast.stmt) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


@cache
def _packed() -> str:
    return base64.b64encode(zlib.compress(recorder_source().encode(), 9)).decode()
