"""An exercise's givens and symbols as Python source, for its data cell."""

from collections.abc import Sequence

import sympy

from blattwerk.generator.issue.item import Item, sheet_files
from blattwerk.maths import printing
from blattwerk.maths.datasets import DataSet, pack
from blattwerk.maths.values import Value, leaves

# A file of that name may be the student's own, so the first one that is replaced is kept.
_UNPACK = """
def _unpack(name, packed):
    import base64, pathlib, zlib
    path, kept = pathlib.Path(name), pathlib.Path(name + ".old")
    content = zlib.decompress(base64.b64decode(packed))
    if path.exists() and path.read_bytes() != content and not kept.exists():
        path.rename(kept)
    path.write_bytes(content)
"""


def bindings(item: Item) -> list[tuple[str, str]]:
    """The names that an exercise's data cell binds, with their Python source."""
    variant = item.variant
    givens = {name: value for name, value in variant.givens.items() if name in variant.visible}
    symbols = {symbol for part in item.parts for symbol in part.kind.symbols}
    symbols.update(*(v.free_symbols for v in leaves(tuple(givens.values())) if isinstance(v, sympy.Expr)))
    declared = sorted((s.name, printing.declaration(s)) for s in symbols if s.name not in givens)
    sources = [*declared, *((name, _source(value)) for name, value in givens.items())]
    return [(printing.python_name(name), source) for name, source in sources]


def _source(given: Value) -> str:
    return given.loading() if isinstance(given, DataSet) else printing.python(given)


def unpacking(items: Sequence[Item]) -> str:
    """Python that writes the exercises' files into the working folder. Empty if there are none."""
    if not (files := sheet_files(items)):
        return ""
    datasets = (data for item in items for data in item.variant.datasets.values())
    lines = ["import pandas as pd"] if any(not data.is_array for data in datasets) else []
    lines += [_UNPACK, *(f'_unpack("{name}", "{pack(content)}")' for name, content in files.items())]
    return "\n".join(lines)
