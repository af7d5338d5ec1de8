"""Reading CSV and Excel tables, and writing them so that a spreadsheet changes or runs no cell."""

import csv
import io
import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from fractions import Fraction
from functools import cache
from itertools import islice
from pathlib import Path

from blattwerk.errors import BlattwerkError
from blattwerk.files.storage import decode
from blattwerk.files.workbooks import MAX_CELLS, CellAddress, Rows, read_sheets, shown, too_many_cells

CellValue = str | int | float | Fraction | None

MAX_MB = 50
_TITLE_ROWS = 50
_SEPARATORS = ",;\t|"
_SEPARATOR_LINE = re.compile(r'"?sep=([,;\t|: ])"?[,;\t]*\n', re.IGNORECASE)
_INVISIBLE = re.compile(r"\x1b\[[\d;]*m|[\0-\x08\x0e-\x1f\x7f\xad\u200b\u200e\u200f\ufeff]")
_FORMATTED = re.compile(r"(\d+)[.,]00?|(\d{1,3}(?:[., ]\d{3}){2,})(?:[.,]00?)?")
_FORMULA = re.compile(r"[\t\r]|\s*(?!-[\d.,]*\Z)[-=+@]")
_CONVERTED = re.compile(r"[\d\s.,/:%()eE+-]*\d[\d\s.,/:%()eE+-]*|true|false|wahr|falsch", re.IGNORECASE)


class NoHeader(BlattwerkError):
    """A table has none of the expected headers."""


def fold(header: str) -> str:
    """Normalise a header for comparison, by dropping letter case, spaces and punctuation."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", header).casefold()))


@dataclass(frozen=True)
class Table:
    """Every row of a file as it was saved. Rows and columns count from 0, and messages from 1."""

    name: str
    rows: Rows
    header: int = 0
    separator: str = ","
    preamble: str = ""

    @property
    def headers(self) -> tuple[str, ...]:
        return tuple(cell.strip() for cell in self.rows[self.header])

    def columns(self, *names: str) -> list[int]:
        wanted = {fold(name) for name in names}
        return [index for index, header in enumerate(self.headers) if fold(header) in wanted]

    def column(self, *names: str) -> int | None:
        """The one column with any of these headers, if there is one."""
        found = self.columns(*names)
        if len(found) > 1:
            headers = " and ".join(f"'{self.headers[index]}'" for index in found)
            raise BlattwerkError(f"{self.name} has the columns {headers}. Keep one of them.")
        return found[0] if found else None

    def cell(self, row: int, column: int | None) -> str:
        cells = self.rows[row]
        return cells[column].strip() if column is not None and column < len(cells) else ""

    def text(self, row: int, column: int | None) -> str:
        """Read a name or address: on one line, without invisible characters."""
        return " ".join(unicodedata.normalize("NFC", _INVISIBLE.sub("", self.cell(row, column))).split())

    def code(self, row: int, column: int | None) -> str:
        """Read an id without what a spreadsheet may have added: a leading ', a final .0, thousands marks."""
        text = unicodedata.normalize("NFKC", unprotect(self.text(row, column)))
        number = _FORMATTED.fullmatch(text)
        return re.sub(r"\D", "", number[1] or number[2]) if number else text

    def where(self, row: int) -> str:
        return f"{self.name}, row {row + 1}"

    def body(self) -> Iterator[int]:
        """The rows below the header that hold data."""
        width = len(self.rows[self.header])
        for row in range(self.header + 1, len(self.rows)):
            cells = self.rows[row]
            if any(map(str.strip, cells[width:])):
                raise BlattwerkError(
                    f"{self.where(row)} has more cells than the header. "
                    f"Put a cell that holds {self.separator!r} in double quotes."
                )
            if any(map(str.strip, cells)) and cells != self.rows[self.header]:
                yield row

    def filled(self, cells: Mapping[CellAddress, str]) -> bytes:
        """The table as CSV, with the given (row, column) cells replaced verbatim and all others kept."""
        rows = [list(row) for row in self.rows]
        for (row, column), text in cells.items():
            rows[row] += [""] * (column + 1 - len(rows[row]))
            rows[row][column] = text
        return _csv(rows, self.separator, self.preamble)


def read_table(path: Path, headers: Collection[str]) -> Table:
    """Read CSV or a workbook. The header is the row that holds most of the expected `headers`."""
    return parse_table(read_table_file(path), path.name, headers)


def read_table_file(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_MB * 2**20 + 1)
    except OSError as error:
        raise BlattwerkError(f"{path} cannot be read: {error.strerror}.") from error
    if len(data) > MAX_MB * 2**20:
        raise BlattwerkError(f"{path.name} is larger than {MAX_MB} MB, the limit for a table.")
    return data


def parse_table(data: bytes, name: str, headers: Collection[str]) -> Table:
    known = {fold(header) for header in headers}
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        sheets = [Table(name, rows, _header(rows, known)[1]) for rows in read_sheets(data, name)]
        table = next((sheet for sheet in sheets if _header(sheet.rows, known)[0]), Table(name, ()))
    else:
        table = _read_csv(decode(data, name), name, known)
    if not _header(table.rows, known)[0]:
        examples = ", ".join(islice(headers, 3))
        raise NoHeader(f"{name} has no header row with columns such as {examples}.")
    return table


def _header(rows: Iterable[Sequence[str]], known: set[str]) -> tuple[int, int]:
    """Find the row with the most known headers. Returns their count and the row."""
    scores = [len(known.intersection(map(fold, row))) for row in islice(rows, _TITLE_ROWS)] or [0]
    return max(scores), scores.index(max(scores))


def _read_csv(text: str, name: str, known: set[str]) -> Table:
    declared = _SEPARATOR_LINE.match(text)
    text = text[declared.end() :] if declared else text
    start = text[:100_000]

    def fit(separator: str) -> tuple[int, int]:
        with suppress(csv.Error):
            rows = list(islice(csv.reader(io.StringIO(start), delimiter=separator), _TITLE_ROWS))
            score, header = _header(rows, known)
            return score, len(rows[header]) if rows else 0
        return 0, 0

    separator = declared[1] if declared else max(_SEPARATORS, key=fit)
    if text.count(separator) + text.count("\n") > MAX_CELLS:
        raise too_many_cells(name)
    csv.field_size_limit(MAX_MB * 2**20)
    padded = re.search(re.escape(separator) + ' +"[^"]', text) is not None
    rows = _parse(text, name, separator, padded, strict=False)
    if any("\n" in cell for row in rows for cell in row):  # A stray quote would swallow the rows after it.
        rows = _parse(text, name, separator, padded, strict=True)
    return Table(name, rows, _header(rows, known)[1], separator, declared[0] if declared else "")


def _parse(text: str, name: str, separator: str, padded: bool, *, strict: bool) -> Rows:
    rows: list[tuple[str, ...]] = []
    try:
        for row in csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=padded, strict=strict):
            rows.append(tuple(row))
    except csv.Error as error:
        raise BlattwerkError(
            f"{name}, row {len(rows) + 1}: a double quote is not closed ({error})."
        ) from error
    return tuple(rows)


def defuse(text: str) -> str:
    """Escape text so that no spreadsheet takes it for a formula."""
    return f"'{text}" if _FORMULA.match(text) else text


def protect(text: str) -> str:
    """Escape text so that a spreadsheet saves it unchanged, rather than 8/3 as a date or 007 as 7."""
    converted = _CONVERTED.fullmatch(text[:40]) and not re.fullmatch(r"0|-?[1-9]\d{0,9}", text)
    return f"'{text}" if converted or text.startswith("'") or text != text.strip() else defuse(text)


def unprotect(cell: str) -> str:
    """Undo `protect`. A cell that a person typed is only stripped."""
    return cell[1:] if cell.startswith("'") else cell.strip()


def _csv(rows: Iterable[Iterable[str]], separator: str, preamble: str = "") -> bytes:
    out = io.StringIO()
    out.write(preamble.replace("\n", "\r\n"))
    csv.writer(out, delimiter=separator).writerows(rows)
    # Without the byte order mark, Excel garbles umlauts.
    return out.getvalue().encode("utf-8-sig", "replace")


def csv_bytes(rows: Iterable[Iterable[CellValue]], separator: str = ",") -> bytes:
    @cache
    def written(value: CellValue) -> str:
        if value is None or isinstance(value, str):
            return defuse(value or "")
        return shown(float(value))

    return _csv((map(written, row) for row in rows), separator)


def xlsx_bytes(rows: Iterable[Iterable[CellValue]]) -> bytes:
    from xlsxwriter import Workbook

    out = io.BytesIO()
    with Workbook(out, {"in_memory": True}) as book:
        book.set_properties({"created": datetime(2000, 1, 1)})
        sheet = book.add_worksheet()
        text = book.add_format({"num_format": "@"})
        for row, values in enumerate(rows):
            for column, value in enumerate(values):
                if isinstance(value, str):
                    sheet.write_string(row, column, value, text)
                elif value is not None:
                    sheet.write_number(row, column, float(value))
        sheet.freeze_panes(1, 0)
        sheet.autofit()
    return out.getvalue()
