"""Read and change a table in overrides/, which people also edit in a spreadsheet."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from pathlib import Path

from blattwerk.errors import BlattwerkError
from blattwerk.files.tables import Table, read_table


def edited(
    table: Table,
    headers: Mapping[str, tuple[str, ...]],
    changes: Iterable[tuple[int | None, Mapping[str, str]]],
    removed: Collection[int],
) -> bytes:
    """The table's file with rows changed, added (row None) or removed, and everything else kept."""
    rows = [list(row) for row in table.rows]
    columns = {field: table.column(*names) for field, names in headers.items()}
    for row, cells in changes:
        if row is None:
            rows.append([])
        for field, text in cells.items():
            column = columns[field]
            if column is None:
                column = columns[field] = len(rows[table.header])
                rows[table.header].append(field)
            target = rows[-1 if row is None else row]
            target += [""] * (len(rows[table.header]) - len(target))
            target[column] = text
    return replace(table, rows=tuple(tuple(r) for at, r in enumerate(rows) if at not in removed)).filled({})


def read_decisions(path: Path, headers: Mapping[str, tuple[str, ...]]) -> Table:
    """Read a table in overrides/. One that is absent or empty has no rows."""
    name = f"{path.parent.name}/{path.name}"
    if not path.exists() and (workbook := path.with_suffix(".xlsx")).exists():
        raise BlattwerkError(f"{path.parent.name}/{workbook.name} is not read. Save it as {name}.")
    if not path.exists() or (path.stat().st_size < 100 and not path.read_bytes().strip(b"\xef\xbb\xbf \r\n")):
        return Table(name, ((),))
    return replace(read_table(path, [*headers, *(n for names in headers.values() for n in names)]), name=name)
