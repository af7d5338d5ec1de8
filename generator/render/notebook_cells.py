"""The .ipynb format: cells with stable ids and nbgrader's metadata, and the file that holds them."""

import hashlib
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

import msgspec

from blattwerk.generator.render.document import Document

FORMAT = 2

JsonCell = dict[str, Any]
# The metadata that folds a cell's code away in Jupyter, and in Colab. VS Code reads neither.
FOLDED = {"jupyter": {"source_hidden": True}, "cellView": "form"}


def test_id(variable: str) -> str:
    """The name under which nbgrader knows an answer's test cell."""
    return f"test-{variable}"


@lru_cache(maxsize=4096)
def cell_id(sheet: str, role: str) -> str:
    """The same id for the same cell in every student's notebook."""
    return hashlib.sha256(f"{sheet}/{role}".encode()).hexdigest()[:12]


def cell(sheet: str, role: str, kind: str, source: str, **metadata: Any) -> JsonCell:
    made: JsonCell = {"cell_type": kind, "id": cell_id(sheet, role), "metadata": metadata}
    made["source"] = source.strip().splitlines(keepends=True)
    return made | {"execution_count": None, "outputs": []} if kind == "code" else made


def nbgrader_metadata(grade_id: str, *, is_test: bool = False) -> dict[str, Any]:
    roles = {"grade": is_test, "locked": is_test, "solution": not is_test, "task": False}
    return {"cell_type": "code", "grade_id": grade_id, "schema_version": 3, **roles}


def owner_metadata(document: Document, stamps: Sequence[str]) -> dict[str, Any]:
    """Whose sheet a notebook is, and which variants it holds."""
    owner = {"sheet": document.sheet, "student": document.student, "language": document.language}
    return {"format": FORMAT, "stamps": stamps, **owner}


def dump(cells: Sequence[JsonCell], **metadata: Any) -> bytes:
    """A notebook file for a Python kernel."""
    metadata["kernelspec"] = {"display_name": "Python 3", "language": "python", "name": "python3"}
    metadata["language_info"] = {"name": "python"}
    return notebook_bytes(cells, metadata)


def notebook_bytes(cells: Sequence[JsonCell], metadata: Mapping[str, Any]) -> bytes:
    """A notebook file, laid out as Jupyter saves it."""
    notebook = {"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}
    return msgspec.json.format(msgspec.json.encode(notebook, order="sorted"), indent=1) + b"\n"
