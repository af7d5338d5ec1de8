"""Writing moved grade limits into a sheet's file, with its comments and layout kept."""

from collections.abc import Mapping
from pathlib import Path

import tomlkit
from tomlkit.items import Table

from blattwerk.files import paths
from blattwerk.files.storage import read_text, write_file


def write_limits(root: Path, sheet: str, limits: Mapping[str, float], comment: str) -> None:
    path = paths.sheet_file(root, sheet)
    document, scale = tomlkit.parse(read_text(path)), tomlkit.inline_table()
    scale.update({grade: int(limit) if limit == int(limit) else limit for grade, limit in limits.items()})
    grades = document.setdefault("grades", tomlkit.table())
    grades.pop("scale", None)
    grades["scale"] = scale
    if isinstance(grades, Table):  # An inline table has no room for a comment.
        scale.comment(" ".join(comment.split()))
    write_file(path, tomlkit.dumps(document).encode(), durable=True)
