"""Changing some cells of another system's table, so that all else stays as that system wrote it."""

import codecs
import io
import re
from collections.abc import Mapping

from blattwerk.files.workbooks import CellAddress

NewCells = Mapping[CellAddress, str | int | float]  # by row and column, both from 0

_WIDE = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}


def edit_csv(data: bytes, separator: str, cells: Mapping[CellAddress, str], skipped_lines: int = 0) -> bytes:
    """Replace cells in a CSV file. All other bytes are kept, including encoding, quotes and line ends."""
    encoding, mark = _lossless_encoding(data), re.escape(separator)
    field = re.compile(rf'((?:\ufeff|\xef\xbb\xbf)? *"(?:[^"]|"")*"|)([^{mark}\r\n]*)({mark}|\r\n|\r|\n|\Z)')
    pieces, row, column = [], -skipped_lines, 0
    for found in field.finditer(data.decode(encoding)):
        quoted, plain, end = found.groups()
        old = quoted + plain
        pieces.append(_field(cells[row, column], separator, bool(quoted)) if (row, column) in cells else old)
        if end != separator:  # A spreadsheet may have left out a row's empty cells at its end.
            last = max((at for line, at in cells if line == row), default=0)
            beyond = (cells.get((row, at), "") for at in range(column + 1, last + 1))
            pieces += [separator + _field(text, separator, False) for text in beyond]
        pieces.append(end)
        row, column = (row, column + 1) if end == separator else (row + 1, 0)
    return "".join(pieces).encode(encoding, "replace")


def _lossless_encoding(data: bytes) -> str:
    try:
        data.decode("utf-8")
    except UnicodeDecodeError:
        # Latin-1 gives each byte a character of its own, and has Windows-1252's umlauts.
        return _WIDE.get(data[:2], "latin-1")
    return "utf-8"


def _field(text: str, separator: str, is_quoted: bool) -> str:
    needs_quotes = is_quoted or separator in text or '"' in text
    return '"' + text.replace('"', '""') + '"' if needs_quotes else text


def edit_xlsx(data: bytes, sheet: int, cells: NewCells) -> bytes:
    from openpyxl import load_workbook

    book = load_workbook(io.BytesIO(data), rich_text=True)
    for (row, column), value in cells.items():
        cell = book.worksheets[sheet].cell(row + 1, column + 1, value)
        if isinstance(value, str):
            cell.data_type = "s"  # never a formula
    book.save(output := io.BytesIO())
    return output.getvalue()


def edit_xls(data: bytes, sheet: int, cells: NewCells) -> bytes:
    from xlrd import open_workbook
    from xlutils.filter import XLRDReader, XLWTWriter, process

    book, writer = (
        open_workbook(file_contents=data, formatting_info=True, logfile=io.StringIO()),
        XLWTWriter(),
    )
    process(XLRDReader(book, "table.xls"), writer)
    copy = writer.output[0][1]
    for (row, column), value in cells.items():
        style = writer.style_list[book.sheet_by_index(sheet).cell_xf_index(row, column)]
        copy.get_sheet(sheet).write(row, column, value, style)
    copy.save(output := io.BytesIO())
    return output.getvalue()
