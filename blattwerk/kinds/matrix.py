"""A matrix of numbers or formulas."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import permutations
from typing import Literal

from blattwerk.kinds.base.grid.cells import Cells, build, form_of, rows_of, shape_of
from blattwerk.kinds.base.grid.compare_entries import compare_entries
from blattwerk.kinds.base.grid.kind import GridKind, GridOptions
from blattwerk.kinds.base.kind import Kind
from blattwerk.kinds.base.marks import Match
from blattwerk.maths.values import Value
from blattwerk.verdicts import NEEDS_A_PERSON

MAX_FREE_ROWS = 5  # since each of their orders is tried


@dataclass(frozen=True, kw_only=True)
class MatrixOptions(GridOptions):
    up_to: Literal["row_order"] | None = None

    def build(self) -> "Matrix":
        if self.up_to not in ("row_order", None):
            raise ValueError(f'`up_to` can only be "row_order" for a matrix, not {self.up_to!r}')
        return Matrix(up_to=self.up_to, **self._shared())


@dataclass(frozen=True, kw_only=True)
class Matrix(GridKind):
    """With `up_to="row_order"`, the rows may come in any order."""

    name = "matrix"
    options = MatrixOptions
    example = "a SymPy Matrix or a list of rows"

    up_to: Literal["row_order"] | None = None

    def validate(self, value: Value) -> str | None:
        if self.up_to and value is not None and shape_of(value)[0] > MAX_FREE_ROWS:
            return f"has more than {MAX_FREE_ROWS} rows, which is too many for `up_to`."
        return super().validate(value)

    def distinct(self, a: Value, b: Value) -> bool:
        if not self.up_to or shape_of(a) != shape_of(b):
            return super().distinct(a, b)
        return all(GridKind.distinct(self, a, each) for each in _orders(b))

    def _compare_cells(self, reading: Cells, value: Value) -> Match:
        if not self.up_to or reading.shape != shape_of(value):
            return super()._compare_cells(reading, value)
        outcomes = (compare_entries(self.element, reading, each) for each in _orders(value))
        return max(outcomes, key=_merit)

    def entries(self, value: Value) -> list[tuple[Kind, Value]]:
        return [] if self.up_to else super().entries(value)


def _orders(value: Value) -> Iterator[Value]:
    for rows in permutations(rows_of(value)):
        yield build((entry for row in rows for entry in row), shape_of(value), form_of(value))


def _merit(outcome: Match) -> tuple[bool, bool, Fraction]:
    return outcome.verdict == "correct", outcome.verdict in NEEDS_A_PERSON, outcome.earned(Fraction(1, 2))
