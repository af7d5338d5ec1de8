"""Helpers for grid values (vectors, matrices and tables), and `Cells`, the reading of a typed grid."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, Literal

import sympy

from blattwerk.maths.structures import pmatrix
from blattwerk.maths.values import Value
from blattwerk.reader.errors import BaseReading
from blattwerk.reader.expression import ScalarReading
from blattwerk.reader.language import separator
from blattwerk.reader.shapes.rows import Shape

Container = Literal["matrix", "tuple", "rows"]  # a SymPy Matrix, a SymPy Tuple, or a tuple of tuples
Place = tuple[int, int]


def rows_of(value: Value) -> Sequence[Sequence[Value]]:
    """A grid's entries by row. A Tuple counts as a column."""
    if isinstance(value, sympy.MatrixBase):
        return _matrix_rows(value) if isinstance(value, sympy.ImmutableMatrix) else value.tolist()
    return [[entry] for entry in value] if isinstance(value, sympy.Tuple) else value


@lru_cache(maxsize=1024)
def _matrix_rows(matrix: sympy.ImmutableMatrix) -> Sequence[Sequence[Value]]:
    """SymPy converts every entry of a matrix anew whenever it is asked for."""
    return tuple(map(tuple, matrix.tolist()))


def shape_of(value: Value) -> Shape:
    if isinstance(value, sympy.MatrixBase):
        return value.rows, value.cols
    rows = rows_of(value)
    return len(rows), len(rows[0])


def entries_of(value: Value) -> list[Value]:
    return [entry for row in rows_of(value) for entry in row]


def form_of(value: Value) -> Container:
    return "matrix" if isinstance(value, sympy.MatrixBase) else "rows" if type(value) is tuple else "tuple"


def build(entries: Iterable[Value], shape: Shape, form: Container) -> Value:
    """Make a grid from its entries, row by row."""
    entries = tuple(entries)
    if form == "rows":
        return tuple(entries[start : start + shape[1]] for start in range(0, len(entries), shape[1]))
    return sympy.Tuple(*entries) if form == "tuple" else _matrix(shape, entries)


@lru_cache(maxsize=1024)
def _matrix(shape: Shape, entries: tuple[Value, ...]) -> sympy.ImmutableMatrix:
    """SymPy is slow to make a matrix, and a right answer has the same one as its truth."""
    return sympy.ImmutableMatrix(*shape, entries)


@dataclass(frozen=True)
class Cells(BaseReading):
    """The reading of each entry, or None for one left empty."""

    rows: tuple[tuple[ScalarReading | None, ...], ...]
    form: Container = "matrix"
    rivals: tuple["Cells", ...] = ()  # what else its commas or names could mean
    marked: frozenset[Place] = frozenset()  # the entries that feedback shows as wrong
    may_hold_labels: bool = False  # It has another shape than its table, and enough entries for it.
    has_truth_values: bool = False  # Its ones and zeros were typed as w and f, or the like.

    @property
    def shape(self) -> Shape | None:
        """None if the rows differ in length."""
        widths = set(map(len, self.rows))
        return (len(self.rows), widths.pop()) if len(widths) == 1 else None

    @property
    def entries(self) -> list[Any]:
        return [entry for row in self.rows for entry in row]

    @cached_property
    def value(self) -> Value:
        """None unless every entry is there."""
        if self.shape is None or any(entry is None for entry in self.entries):
            return None
        form = "matrix" if self.form == "tuple" and self.shape[1] > 1 else self.form
        return build((entry.value for entry in self.entries), self.shape, form)

    def text(self, language: str) -> str:
        comma = f"{separator(language)} "
        rows = [comma.join(entry.text(language) if entry else "?" for entry in row) for row in self.rows]
        if all(len(row) == 1 for row in self.rows):
            return f"({comma.join(rows)})"
        return f"[{comma.join(f'[{row}]' for row in rows)}]"

    def latex(self, language: str) -> str:
        def shown(place: Place, entry: ScalarReading | None) -> str:
            text = entry.latex(language) if entry else "?"
            return rf"\boxed{{{text}}}" if place in self.marked else text

        return pmatrix(
            [shown((i, j), entry) for j, entry in enumerate(row)] for i, row in enumerate(self.rows)
        )


def lacks_unit(reading: object) -> bool:
    """Whether a quantity, or any entry of a grid of quantities, lacks its unit. A zero entry needs none."""
    if isinstance(reading, Cells):
        return any(lacks_unit(entry) for entry in reading.entries if entry and entry.meaning.number != 0)
    measure = reading.meaning.measure if isinstance(reading, ScalarReading) else None
    return bool(measure and measure.lacks_unit)
