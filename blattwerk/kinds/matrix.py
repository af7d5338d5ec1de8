"""A matrix of numbers or formulas."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from itertools import permutations
from typing import Any, Literal

from blattwerk.kinds.base.grid.cells import Cells, build, form_of, rows_of, shape_of
from blattwerk.kinds.base.grid.comparing import Outcome, compare_entries
from blattwerk.kinds.base.grid.kind import Gridded, holds_numbers, is_line
from blattwerk.kinds.base.kind import Kind
from blattwerk.maths.values import Value
from blattwerk.verdicts import NEEDS_A_PERSON

MAX_FREE_ROWS = 5  # since each of their orders is tried


@dataclass(frozen=True, kw_only=True)
class Matrix(Gridded):
    """With `up_to="row_order"`, the rows may come in any order."""

    name = "matrix"
    example = "a SymPy Matrix or a list of rows"

    up_to: Literal["row_order"] | None = None

    def __post_init__(self) -> None:
        if self.up_to not in ("row_order", None):
            raise ValueError(f'`up_to` can only be "row_order" for a matrix, not {self.up_to!r}')

    @classmethod
    def suits(cls, truth: Any, options: Mapping[str, Any]) -> int:
        if not holds_numbers(truth) or is_line(truth):
            return 0
        return 6 if options.get("up_to") == "row_order" else 4

    def objection(self, value: Value) -> str | None:
        if self.up_to and value is not None and shape_of(value)[0] > MAX_FREE_ROWS:
            return f"has more than {MAX_FREE_ROWS} rows, which is too many for `up_to`."
        return super().objection(value)

    def distinct(self, a: Value, b: Value) -> bool:
        if not self.up_to or shape_of(a) != shape_of(b):
            return super().distinct(a, b)
        return all(Gridded.distinct(self, a, each) for each in _orders(b))

    def _outcome(self, reading: Cells, value: Value) -> Outcome:
        if not self.up_to or reading.shape != shape_of(value):
            return super()._outcome(reading, value)
        outcomes = (compare_entries(self.element, reading, each) for each in _orders(value))
        return max(outcomes, key=_merit)

    def entries(self, value: Value) -> list[tuple[Kind, Value]]:
        return [] if self.up_to else super().entries(value)


def _orders(value: Value) -> Iterator[Value]:
    for rows in permutations(rows_of(value)):
        yield build((entry for row in rows for entry in row), shape_of(value), form_of(value))


def _merit(outcome: Outcome) -> tuple[bool, bool, Fraction]:
    return outcome.verdict == "correct", outcome.verdict in NEEDS_A_PERSON, outcome.share(Fraction(1, 2))
