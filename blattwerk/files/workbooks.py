"""The sheets of an Excel workbook, as rows of text."""

import io
import re
import zipfile
from collections.abc import Iterable

from blattwerk.errors import BlattwerkError

Rows = tuple[tuple[str, ...], ...]
CellAddress = tuple[int, int]

MAX_CELLS = 5_000_000
_MAX_UNPACKED_MB = 200


def too_many_cells(name: str) -> BlattwerkError:
    return BlattwerkError(f"{name} spans more than {MAX_CELLS:,} cells. Delete what is not the table.")


def read_sheets(data: bytes, name: str) -> list[Rows]:
    from python_calamine import CalamineWorkbook

    try:
        if data.startswith(b"PK"):
            _check_extent(data, name)
        with CalamineWorkbook.from_filelike(io.BytesIO(data)) as book:
            sheets = [book.get_sheet_by_name(sheet, load_merged_cells=True) for sheet in book.sheet_names]
            return [_sheet_rows(sheet.to_python(False), sheet.merged_cell_ranges) for sheet in sheets]
    except BlattwerkError:
        raise
    except Exception as error:  # Neither library has one class for all kinds of damage.
        raise BlattwerkError(f"{name} cannot be read as a workbook ({error}). Save it again.") from error


def _sheet_rows(
    values: Iterable[Iterable[object]], merged: Iterable[tuple[CellAddress, CellAddress]]
) -> Rows:
    """Turn cells into text. A cell that is merged over several rows is repeated in each of them."""
    rows = [list(map(shown, row)) for row in values]
    for (top, column), (bottom, _) in merged:
        for row in rows[top + 1 : bottom + 1]:
            if column < len(row) and any(row):
                row[column] = rows[top][column]
    return tuple(map(tuple, rows))


def _check_extent(data: bytes, name: str) -> None:
    """Refuse a huge sheet. The reader fills in its whole rectangle, so one far-off cell exhausts memory."""
    with zipfile.ZipFile(io.BytesIO(data)) as book:
        if sum(member.file_size for member in book.infolist()) > _MAX_UNPACKED_MB * 2**20:
            raise too_many_cells(name)
        for member in book.namelist():
            width = height = 0
            for cell in re.finditer(rb'<c r="([A-Z]{1,3})(\d{1,9})"[^<>/]*>', book.read(member)):
                column = sum((letter - 64) * 26**place for place, letter in enumerate(cell[1][::-1]))
                width, height = max(width, column), max(height, int(cell[2]))
            if width * height > MAX_CELLS:
                raise too_many_cells(name)


def shown(value: object) -> str:
    return str(int(value)) if isinstance(value, float) and value.is_integer() else str(value)
