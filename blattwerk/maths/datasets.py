"""A personal data set as a given. It is kept as the CSV file that the student gets, compressed."""

import base64
import csv
import hashlib
import io
import re
import zlib
from collections.abc import Mapping
from datetime import date
from functools import cached_property
from numbers import Integral
from typing import Any, Self

MAX_ROWS = 10_000
MAX_BYTES = 4_000_000
FILE_NAME = re.compile(r"\w[\w.-]{0,79}")


def pack(content: bytes) -> str:
    return base64.b64encode(zlib.compress(content, 9)).decode()


class DataSet:
    """A personal data set, which authors create as `Data(columns)`.

    `columns` is a dict of columns, a DataFrame, or an array of rows. Parts receive the last as an array, and
    the others as a DataFrame. Both are read back from the CSV text, so the truth is computed from exactly the
    student's data. `reading` holds the arguments that `pandas.read_csv` needs to keep dates as dates, and
    texts such as "NA" or "01067" as texts.
    """

    def __init__(self, columns: Any, file: str = "data.csv") -> None:
        if not FILE_NAME.fullmatch(file) or not file.lower().endswith(".csv"):
            raise ValueError(f"a data set's file needs a plain name like kunden.csv, not {file!r}")
        self.file = file
        self.is_array = not isinstance(columns, Mapping) and not hasattr(columns, "columns")
        named = _numbered(columns) if self.is_array else columns
        lists = {str(name): _as_list(column) for name, column in named.items()}
        if len(lists) != len(named.keys()):
            raise ValueError("a data set's columns need different names")
        self.content = _csv(lists)
        self.packed = pack(self.content)
        self.reading = _reading(lists, self.content)

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        made = cls.__new__(cls)
        made.file, made.is_array, made.packed = stored["file"], stored["array"], stored["csv"]
        made.reading = stored.get("reading", {})
        try:
            made.content = zlib.decompress(base64.b64decode(made.packed))
        except zlib.error as error:
            raise ValueError(f"the stored data set {made.file} is damaged") from error
        return made

    def to_json(self) -> dict[str, Any]:
        stored = {"file": self.file, "array": self.is_array, "csv": self.packed}
        return stored | ({"reading": self.reading} if self.reading else {})

    def load(self) -> Any:
        """A fresh DataFrame or array, which the caller may change."""
        return self._loaded.copy()

    @cached_property
    def _loaded(self) -> Any:
        if self.is_array:
            import numpy

            return numpy.loadtxt(io.BytesIO(self.content), delimiter=",", skiprows=1, ndmin=2)
        return _read(self.content, self.reading)

    def loading(self) -> str:
        """The Python expression that gives the same as `load` in a notebook."""
        if self.is_array:
            return f'np.loadtxt("{self.file}", delimiter=",", skiprows=1, ndmin=2)'
        arguments = "".join(f", {name}={value!r}" for name, value in self.reading.items())
        return f'pd.read_csv("{self.file}"{arguments})'

    @cached_property
    def _rows(self) -> list[list[str]]:
        return list(csv.reader(io.StringIO(self.content.decode())))

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(self._rows[0])

    def head(self, count: int = 5) -> str:
        """The first rows as a Markdown table, spelt as in the file."""
        escaped = [
            [re.sub(r"([^\w\s.-]|_)", r"\\\1", cell) for cell in row] for row in self._rows[: count + 1]
        ]
        escaped.insert(1, ["--:"] * len(self.columns))
        return "\n".join(f"| {' | '.join(' '.join(cell.split()) for cell in row)} |" for row in escaped)

    def __getitem__(self, key: Any) -> Any:
        """For texts, as in `<<people["age"].max()>>`."""
        return self.load()[key]

    def __len__(self) -> int:
        return len(self._rows) - 1

    def __eq__(self, other: object) -> bool:
        return isinstance(other, DataSet) and (self.file, self.content) == (other.file, other.content)

    def __hash__(self) -> int:
        return hash(self.content)

    def __str__(self) -> str:
        return self.file

    def __repr__(self) -> str:
        return f"Data({self.file}, {hashlib.sha256(self.content).hexdigest()[:16]})"


def _numbered(rows: Any) -> dict[str, Any]:
    import numpy

    array = numpy.asarray(rows)
    if array.ndim != 2 or array.dtype.kind in "US":
        raise TypeError('Data takes columns by name, as in {"x": xs, "y": ys}, or rows of numbers')
    return {f"x{number}": column for number, column in enumerate(array.T, 1)}


def _as_list(column: Any) -> list[Any]:
    if type(column).__module__ == "numpy" and column.dtype.kind == "M":
        column = column.astype("datetime64[us]")  # In nanoseconds, `tolist` would give integers.
    values = column.tolist() if hasattr(column, "tolist") else column
    return [_as_list(each.reshape(1))[0] if type(each).__name__ == "datetime64" else each for each in values]


def _read(content: bytes, arguments: Mapping[str, Any]) -> Any:
    import pandas

    return pandas.read_csv(io.BytesIO(content), **arguments)


def _reading(columns: Mapping[str, list[Any]], content: bytes) -> dict[str, Any]:
    """Find the arguments for `pandas.read_csv` that give back these columns. Most data sets need none."""
    present = {name: [each for each in column if not _is_missing(each)] for name, column in columns.items()}
    dates = [name for name, cells in present.items() if cells and all(isinstance(x, date) for x in cells)]
    texts = [name for name, cells in present.items() if any(isinstance(x, str) for x in cells)]
    reading: dict[str, Any] = {"parse_dates": dates, "date_format": "ISO8601"} if dates else {}
    if not dates and not texts:
        return reading
    frame = _read(content, reading)
    if unread := [name for name in dates if frame[name].dtype.kind != "M"]:
        raise ValueError(f"the times in the column '{unread[0]}' need one offset from UTC, or none")
    if any(frame[name].dropna().tolist() != present[name] for name in texts):
        gaps = {name: [""] for name in columns if len(present[name]) < len(columns[name])}
        reading |= {"dtype": dict.fromkeys(texts, "str"), "keep_default_na": False, "na_values": gaps}
    return reading


def _csv(columns: Mapping[str, list[Any]]) -> bytes:
    lengths = {name: len(column) for name, column in columns.items()}
    if len(set(lengths.values())) != 1 or 0 in lengths.values():
        raise ValueError(f"a data set needs columns of one length, with at least one row, not {lengths}")
    if (rows := max(lengths.values())) > MAX_ROWS:
        raise ValueError(f"a data set may have {MAX_ROWS:,} rows, not {rows:,}")
    writer = csv.writer(text := io.StringIO(), lineterminator="\n")
    writer.writerow(lengths)
    writer.writerows(zip(*(map(_cell, column) for column in columns.values()), strict=True))
    if len(content := text.getvalue().encode()) > MAX_BYTES:
        raise ValueError(f"a data set may have {MAX_BYTES // 10**6} MB as CSV. Round its numbers")
    return content


def _is_missing(value: Any) -> bool:
    return value is None or type(value).__name__ in ("NAType", "NaTType") or bool(value != value)


def _cell(value: Any) -> object:
    """A missing value is an empty cell, and a fraction a decimal."""
    if isinstance(value, str | bool):
        return value
    if _is_missing(value):
        return ""
    if isinstance(value, Integral):
        return int(value)
    return str(value) if hasattr(value, "isoformat") else float(value)


Data = DataSet  # the public name
