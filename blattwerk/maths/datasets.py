"""A personal data set as a given. It is kept as the CSV file that the student gets, compressed."""

import base64
import csv
import hashlib
import io
import re
import zlib
from collections.abc import Mapping
from functools import cached_property
from numbers import Integral
from typing import Any, Self

MAX_ROWS = 10_000
MAX_BYTES = 4_000_000
FILE_NAME = re.compile(r"\w[\w.-]{0,79}")


def pack(content: bytes) -> str:
    return base64.b64encode(zlib.compress(content, 9)).decode()


class DataSet:
    """Authors know it as `Data`. `columns` is a dict of columns, a DataFrame, or an array of rows.

    Parts get an array of rows back as an array, and the others as a DataFrame. Either is read from the file's
    text, so that they compute with just what the student does.
    """

    def __init__(self, columns: Any, file: str = "data.csv") -> None:
        if not FILE_NAME.fullmatch(file) or not file.lower().endswith(".csv"):
            raise ValueError(f"a data set's file needs a plain name like kunden.csv, not {file!r}")
        self.file = file
        self.is_array = not isinstance(columns, Mapping) and not hasattr(columns, "columns")
        self.content = _csv(_numbered(columns) if self.is_array else dict(columns.items()))
        self.packed = pack(self.content)

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        made = cls.__new__(cls)
        made.file, made.is_array, made.packed = stored["file"], stored["array"], stored["csv"]
        try:
            made.content = zlib.decompress(base64.b64decode(made.packed))
        except zlib.error as error:
            raise ValueError(f"the stored data set {made.file} is damaged") from error
        return made

    def to_json(self) -> dict[str, Any]:
        return {"file": self.file, "array": self.is_array, "csv": self.packed}

    def load(self) -> Any:
        """A fresh DataFrame or array, which the caller may change."""
        return self._loaded.copy()

    @cached_property
    def _loaded(self) -> Any:
        if self.is_array:
            import numpy

            return numpy.loadtxt(io.BytesIO(self.content), delimiter=",", skiprows=1, ndmin=2)
        import pandas

        return pandas.read_csv(io.BytesIO(self.content))

    def loading(self) -> str:
        """The Python expression that gives the same as `load` in a notebook."""
        if self.is_array:
            return f'np.loadtxt("{self.file}", delimiter=",", skiprows=1, ndmin=2)'
        return f'pd.read_csv("{self.file}")'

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


def _csv(columns: Mapping[Any, Any]) -> bytes:
    lengths = {str(name): len(column) for name, column in columns.items()}
    if len(set(lengths.values())) != 1 or 0 in lengths.values():
        raise ValueError(f"a data set needs columns of one length, with at least one row, not {lengths}")
    if (rows := max(lengths.values())) > MAX_ROWS:
        raise ValueError(f"a data set may have {MAX_ROWS:,} rows, not {rows:,}")
    writer = csv.writer(text := io.StringIO(), lineterminator="\n")
    writer.writerow(lengths)
    lists = (column.tolist() if hasattr(column, "tolist") else column for column in columns.values())
    writer.writerows(zip(*(map(_cell, column) for column in lists), strict=True))
    if len(content := text.getvalue().encode()) > MAX_BYTES:
        raise ValueError(f"a data set may have {MAX_BYTES // 10**6} MB as CSV. Round its numbers")
    return content


def _cell(value: Any) -> object:
    """A missing value is an empty cell, and a fraction a decimal."""
    if isinstance(value, str | bool):
        return value
    if value is None or type(value).__name__ in ("NAType", "NaTType") or value != value:
        return ""
    if isinstance(value, Integral):
        return int(value)
    return str(value) if hasattr(value, "isoformat") else float(value)


Data = DataSet  # the public name
