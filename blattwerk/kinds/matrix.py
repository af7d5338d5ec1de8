"""A matrix of numbers or formulas."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import permutations
from typing import Any, Literal, Self

import sympy

from blattwerk.kinds.base.grid.bases import MAX_LENGTH, Vectors, columns_of, compare_spans, read_vectors
from blattwerk.kinds.base.grid.cells import Cells, build, form_of, rows_of, shape_of
from blattwerk.kinds.base.grid.compare_entries import compare_entries
from blattwerk.kinds.base.grid.kind import GridKind, GridOptions
from blattwerk.kinds.base.kind import Hint, Kind, PublicOption, Samples, VariantSetting
from blattwerk.kinds.base.marks import Answer, Carried, Mark, Match
from blattwerk.kinds.base.widgets import Line
from blattwerk.kinds.vector import VectorFamily
from blattwerk.maths import printing
from blattwerk.maths.computed import Data, unwrapped
from blattwerk.maths.families import span_ranks
from blattwerk.maths.values import Value
from blattwerk.reader.errors import Unreadable
from blattwerk.reader.language import separator
from blattwerk.reader.surrounding_words import Expected, understand
from blattwerk.verdicts import NEEDS_A_PERSON, Note

MAX_FREE_ROWS = 5  # since each of their orders is tried


@dataclass(frozen=True, kw_only=True)
class MatrixOptions(GridOptions):
    public = (
        *GridOptions.public,
        PublicOption("basis", lambda kind: isinstance(kind, Basis), lambda _: {"class": Basis}),
    )

    up_to: Literal["row_order", "span"] | None = None

    def build(self) -> "Matrix":
        if self.up_to not in ("row_order", "span", None):
            raise ValueError(f'`up_to` is "row_order" or "span" for a matrix, not {self.up_to!r}')
        if self.up_to == "span":
            self.refuse_measures('up_to="span"')
            return Basis(**self.shared())
        return Matrix(up_to=self.up_to, **self.shared())


@dataclass(frozen=True, kw_only=True)
class Matrix(GridKind):
    """With `up_to="row_order"`, the rows may come in any order."""

    name = "matrix"
    options = MatrixOptions
    hint = Hint("kinds", "hint_matrix", "hint_matrix_formulas", "hint_matrix_quoted")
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


@dataclass(frozen=True, kw_only=True)
class Basis(Matrix):
    """Any basis of the space that the columns span. `shape` is one vector's, so as not to reveal how many."""

    example = "a SymPy Matrix whose columns span the space, or a list of such columns"
    hint = Hint("families", "hint_basis")

    @property
    def _vector(self) -> VectorFamily:
        return VectorFamily(symbols=self.symbols, element=self.element, shape=self.shape)

    def to_value(self, raw: Any) -> Value:
        """Columns that depend on earlier ones are dropped."""
        if isinstance(raw, list | tuple) and raw and all(isinstance(each, sympy.MatrixBase) for each in raw):
            raw = sympy.Matrix.hstack(*raw)
        if (value := super().to_value(raw)) is None:
            return None
        kept: list[tuple[Value, ...]] = []
        for column in columns_of(value):
            ranks = span_ranks((*kept, column), ())
            kept += [column] if ranks is None or ranks[0] > len(kept) else []
        return sympy.ImmutableMatrix(kept).T if kept else value

    def validate(self, value: Value) -> str | None:
        if value is not None and not any(value):
            return "spans only the zero vector, which has no basis to type."
        if value is not None and value.rows > MAX_LENGTH:
            return f"has vectors of more than {MAX_LENGTH} entries."
        return Matrix(
            element=self.element,
            shape=(self.shape[0], value.cols) if value is not None and any(self.shape) else (0, 0),
        ).validate(value)

    def distinct(self, a: Value, b: Value) -> bool:
        ranks = span_ranks(columns_of(a), columns_of(b)) if a.rows == b.rows else None
        return ranks is None or len(set(ranks)) > 1

    def for_variant(self, setting: VariantSetting) -> Self:
        return self if setting.truth is None else replace(self, shape=(setting.truth.rows, 1))

    def read(self, answer: Answer) -> Vectors | None:  # type: ignore[override]
        return understand(answer.text, self._read_vectors, Expected(is_open_list=True))

    def _read_vectors(self, text: str) -> Vectors:
        def read_matrix(text: str, shape: tuple[int, int]) -> Cells:
            return Matrix(symbols=self.symbols, element=self.element, shape=shape).read_cells(text)

        return read_vectors(text, self.shape[0], self.symbols, self._vector.read_cells, read_matrix)

    def looks_typed(self, source: str) -> bool:
        """Never: lists and sets of tuples are valid Python, so the cell is run."""
        return False

    def data_to_text(self, data: Data) -> str:
        """`nullspace` returns a list of columns, each of them a list of rows."""
        if not isinstance(data, list) or not any(isinstance(each, list) for each in data):
            return super().data_to_text(data)
        if len(data) > MAX_LENGTH:
            raise Unreadable("over_limit")
        rows = ([unwrapped(entry) for entry in each] if isinstance(each, list) else each for each in data)
        return super().data_to_text(list(rows))

    def compare(self, reading: Vectors, value: Value) -> Match:  # type: ignore[override]
        return compare_spans(reading, value, self.rounding)

    def summary(self, reading: Vectors) -> str:  # type: ignore[override]
        return ", ".join(map(self._vector.summary, reading.vectors))

    def carry(self, mark: Mark, truth: Value) -> Carried | None:
        """Even a right answer is carried, since later parts may depend on which basis it is."""
        value = mark.reading and mark.reading.value
        carried = None if value is None else self._carried(mark.verdict, truth, value, mark.matched)
        return carried or (Carried("correct") if mark.verdict == "correct" else None)

    def is_plausible(self, value: Value, truth: Value) -> bool:
        """With too few vectors, a later part may still count them."""
        entries = all(self.element.is_plausible(entry, truth[0]) for entry in value)
        return value.rows == truth.rows and self.validate(value) is None and entries

    def widget(self) -> Line:
        return Line()

    def entries(self, value: Value) -> list[tuple[Kind, Value]]:
        return []

    def instructions(self) -> tuple[Note, ...]:
        return (*super().instructions(), Note("families", "ask_basis"))

    def to_text(self, value: Value) -> str:
        return ", ".join(self._vector.to_text(value.col(at)) for at in range(value.cols))

    def to_markdown(self, value: Value, language: str) -> str:
        vectors = (printing.latex(value.col(at), language) for at in range(value.cols))
        return r"$\left\{" + rf"{separator(language)}\ ".join(vectors) + r"\right\}$"

    def samples(self, value: Value) -> Samples:
        mixed = value * sympy.Matrix(value.cols, value.cols, lambda i, j: 2 if i <= j else 0)
        right = [self.to_text(value), self.to_text(mixed), self.to_markdown(value, "de")]
        moved = (
            value + sympy.Matrix(*value.shape, lambda i, j, at=at: int((i, j) == (at, 0)))
            for at in range(value.rows)
        )
        slips = [self.to_value(each) for each in (*moved, value[:, :-1]) if any(each)]
        wrong = [each for each in slips if self.distinct(each, value)]
        return Samples([Answer(text) for text in right], wrong[:3], [Answer(self.to_text(value)[:-1])])


def _orders(value: Value) -> Iterator[Value]:
    for rows in permutations(rows_of(value)):
        yield build((entry for row in rows for entry in row), shape_of(value), form_of(value))


def _merit(outcome: Match) -> tuple[bool, bool, Fraction]:
    return outcome.verdict == "correct", outcome.verdict in NEEDS_A_PERSON, outcome.earned(Fraction(1, 2))
