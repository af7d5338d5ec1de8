"""The lines of a notebook's first cell that start the recorder, for a kernel that has no Blattwerk."""

import ast
import base64
import io
import json
import re
import tokenize
import zlib
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from importlib.resources import files

from blattwerk.generator.issue.item import Item
from blattwerk.generator.render.notebook_cells import cell_id
from blattwerk.kinds import Kind, Upload, answer_cell
from blattwerk.kinds.base.scalar import Scalar
from blattwerk.maths.values import domain
from blattwerk.reader.vocabulary import vocabulary
from blattwerk.recorder.rewriter import AskedPart
from blattwerk.recorder.session import SETUP_MARK
from blattwerk.recorder.statements import digest

# Each comes after those that it imports.
_MODULES = "statements names encoder habits typed_values exercise_scope rewriter report session"
_TEXTS = "got no_answer paste function failed no_value no_data several not_run some_open all_done"
# The name that holds the recorder's source in a notebook. The grader drops each line with SETUP_MARK in it.
SOURCE_NAME = f"{SETUP_MARK}_RECORDER"
_Place = tuple[int, int]  # a line and a column


def recorder_lines(sheet: str, items: Sequence[Item], language: str, texts: Mapping[str, str]) -> str:
    """One line that unpacks the source, and one that runs it. VS Code folds no cell, so they are few."""
    parts = {
        item.variables[p.name]: _asked(sheet, item.variables[p.name], item.kind(p, language))
        for item in items
        for p in item.parts
    }
    described = {
        "name": sheet,
        "parts": parts,
        "words": " ".join(vocabulary(frozenset())),
        "texts": {key: texts[key] for key in _TEXTS.split()},
    }
    scope = {SETUP_MARK: json.dumps(described, ensure_ascii=False, separators=(",", ":"))}
    packed = _packed(any(part.form == "file" for part in parts.values()))
    unpacked = f'zlib.decompress(base64.b64decode("{packed}")).decode()'
    return f"import base64, zlib; {SOURCE_NAME} = {unpacked}\nexec({SOURCE_NAME}, {scope!r})"


def _asked(sheet: str, variable: str, kind: Kind) -> AskedPart:
    symbols = {symbol.name: domain(symbol) for symbol in kind.symbols}
    starter = answer_cell(kind, variable)
    return AskedPart(
        _form(kind), cell_id(sheet, variable), symbols, digest(starter) if "\n" in starter else ""
    )


def _form(kind: Kind) -> str:
    if kind.is_function:
        return "function"
    if isinstance(kind.widget(), Upload):
        return "file"
    if not kind.is_mathematical:
        return "words" if kind.is_automatic else "prose"
    return "scalar" if isinstance(kind, Scalar) else "mathematics"


@cache
def _packed(with_files: bool) -> str:
    return base64.b64encode(zlib.compress(recorder_source(with_files).encode(), 9)).decode()


def recorder_source(with_files: bool = False) -> str:
    """The recorder's modules as one, each under its first line, without other comments and type hints."""
    package = files("blattwerk")
    paths = [package / "variables.py", *(package / "recorder" / f"{name}.py" for name in _MODULES.split())]
    paths += [package / "recorder" / "files.py"] if with_files else []
    modules = "".join(_shortened(path.read_text(encoding="utf-8")) for path in paths)
    start = f"install(get_ipython(), json.loads({SETUP_MARK}))"
    return f"from __future__ import annotations\n{modules}\n{start}\n"


def _shortened(source: str) -> str:
    """Cut from the text itself: `ast.unparse` may write f-strings that only the same Python can read."""
    lines = source.encode().splitlines(keepends=True)  # ast counts columns in bytes
    for (first, start), (last, end) in sorted(_unneeded(source), reverse=True):
        head, tail = lines[first - 1][:start].removesuffix(b" -> "), lines[last - 1][end:]
        lines[first - 1 : last] = [head + tail] if (head + tail).strip() else []
    title = source.partition("\n")[0].strip('"')
    return re.sub(r"\n{3,}", "\n\n", f"\n# {title}\n{b''.join(lines).decode()}")


def _unneeded(source: str) -> Iterator[tuple[_Place, _Place]]:
    """Where each comment, docstring, type hint of a function and joined import starts and ends."""
    for token in tokenize.generate_tokens(io.StringIO(source).readline):
        if token.type == tokenize.COMMENT:
            line, column = token.start
            yield (line, len(token.line[:column].rstrip().encode())), (line, len(token.line.encode()) - 1)
    for node in ast.walk(ast.parse(source)):
        match node:
            case ast.Expr(ast.Constant(str())) | ast.ImportFrom("__future__"):
                yield _start(node), _end(node)
            case ast.ImportFrom(str(module)) if module.startswith("blattwerk"):
                yield _start(node), _end(node)
            case ast.arg(name, ast.expr()):
                yield (node.lineno, node.col_offset + len(name)), _end(node)
            case ast.FunctionDef(returns=ast.expr() as hint):
                yield _start(hint), _end(hint)


def _start(node: ast.stmt | ast.expr) -> _Place:
    return node.lineno, node.col_offset


def _end(node: ast.stmt | ast.expr | ast.arg) -> _Place:
    return node.end_lineno or 0, node.end_col_offset or 0
