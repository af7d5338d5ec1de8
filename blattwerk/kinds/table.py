"""A table of numbers or formulas with labelled rows and columns."""

import math
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

import sympy

from blattwerk.kinds.base.compare_numbers import rounded_verdict
from blattwerk.kinds.base.grid.cells import Cells, build, shape_of
from blattwerk.kinds.base.grid.kind import GridKind, GridOptions
from blattwerk.kinds.base.kind import Function, Hint, PublicOption, VariantSetting
from blattwerk.kinds.base.marks import Match
from blattwerk.kinds.base.protocols import HasOwnCell
from blattwerk.kinds.base.widgets import Grid
from blattwerk.maths import printing
from blattwerk.maths.computed import Array, Data, spelt
from blattwerk.maths.values import Value, exact, is_scalar
from blattwerk.reader.errors import Unreadable
from blattwerk.reader.normalise import folded, normalised
from blattwerk.reader.scalar import read_value
from blattwerk.reader.shapes.grids import GridReader, range_ends
from blattwerk.reader.shapes.lists import sections
from blattwerk.reader.shapes.rows import Arrangement, Rows, Shape
from blattwerk.verdicts import Note

Labels = tuple[Value, ...]


@dataclass(frozen=True, kw_only=True)
class TableOptions(GridOptions):
    public = (
        *GridOptions.public,
        PublicOption(
            "rows", lambda kind: kind.widget().row_labels, lambda names: {"rows": tuple(map(str, names))}
        ),
        PublicOption(
            "columns",
            lambda kind: kind.widget().column_labels,
            lambda names: {"columns": tuple(map(str, names))},
        ),
    )

    rows: Iterable[Value] | Function = ()
    columns: Iterable[Value] | Function = ()

    def build(self) -> "TableKind":
        axes: tuple[Any, Any] = (self.rows, self.columns)
        if any(isinstance(e, str) or not (isinstance(e, Iterable) or hasattr(e, "apply")) for e in axes):
            raise TypeError('`rows` and `columns` are lists of labels, such as ["TPR", "FPR"]')
        shared = self.shared()
        shared["helpers"] += tuple(labels for labels in axes if hasattr(labels, "apply"))
        return TableKind(rows=self.rows, columns=self.columns, draws_keys=True, **shared)


@dataclass(frozen=True, kw_only=True)
class TableKind(GridKind, HasOwnCell):
    """`rows` and `columns` hold the labels, or are functions of the givens that return them.

    A label is Markdown or a number. One that has a section in the exercise's text is worded by it.
    """

    name = "table"
    options = TableOptions
    hint = Hint("kinds", "hint_table", "hint_table_formulas", "hint_table_quoted")
    example = "a list of rows"

    rows: Any = ()
    columns: Any = ()
    worded_labels: frozenset[str] = frozenset()
    wording: Callable[[str], str] = str
    language: str = "en"

    def for_variant(self, setting: VariantSetting) -> Self:
        rows, columns = (
            tuple(labels.apply(setting.values(), exact) if hasattr(labels, "apply") else labels)
            for labels in (self.rows, self.columns)
        )
        worded = frozenset(
            each for each in rows + columns if isinstance(each, str) and setting.has_text(each)
        )
        shaped = replace(super().for_variant(setting), rows=rows, columns=columns, helpers=())
        return replace(shaped, worded_labels=worded, wording=setting.wording, language=setting.language)

    def _assembled(self, entries: list[Value], shape: Shape, raw: Any) -> Value:
        if shape[1] == 1 and not self.helpers and len(self.columns) == shape[0] and len(self.rows) <= 1:
            shape = shape[::-1]
        return build(entries, shape, "matrix" if isinstance(raw, sympy.MatrixBase) else "rows")

    def validate(self, value: Value) -> str | None:
        if problem := super().validate(value):
            return problem
        for name, size in zip(("rows", "columns"), shape_of(value), strict=True):
            labels = getattr(self, name)
            if not hasattr(labels, "apply") and len(labels) not in (0, size):
                return f"has {size} {name}, but `{name}` has {len(labels)} labels."
        return None

    @property
    def _labels(self) -> tuple[str, ...]:
        return (*self.widget().row_labels, *self.widget().column_labels)

    def _by_headings(self, text: str) -> list[Arrangement]:
        """Read `TPR: 2/3, 1; FPR: 0, 1/3`, whose headings may name the rows or the columns."""
        for labels, shape in ((self.rows, self.shape), (self.columns, self.shape[::-1])):
            headed = sections(text, partial(self._is_label, labels))
            if len(order := self._order([heading for heading, _ in headed], labels)) == len(headed) > 0:
                bodies = [headed[at][1] for at in order]
                if shape[1] == 1 and all(map(self._is_entry, bodies)):
                    return [Arrangement((tuple(bodies),), is_flat=True)]
                found = GridReader(shape, self._is_entry).read("\n".join(bodies))
                return found if labels is self.rows else [each.transposed() for each in found]
        return []

    def _is_label(self, labels: Labels, name: str) -> bool:
        return any(self._order([name], (label,)) for label in labels)

    def _oriented(self, found: Arrangement) -> Arrangement:
        """A table may be listed by column where its shape shows that."""
        if 1 not in self.shape and self.shape != found.shape == self.shape[::-1]:
            found = found.transposed()
        if found.shape == self.shape:
            columns = zip(*(self._by_names(row, self.columns) for row in found.rows), strict=True)
            rows = zip(*(self._by_names(column, self.rows) for column in columns), strict=True)
            found = replace(found, rows=tuple(rows))
        return super()._oriented(replace(found, is_flat=1 in self.shape and found.fits(self.shape)))

    def _by_names(self, entries: tuple[str, ...], labels: Labels) -> tuple[str, ...]:
        """Sort a row or a column whose entries are named by these labels, as in `FPR = 1, TPR = 0,5`."""
        names = [re.split("[=:]", each)[0] for each in entries if re.search("[=:]", each)]
        return _by_columns((entries,), self._order(names, labels))[0]

    def read_cells(self, text: str) -> Cells:
        cells = super().read_cells(text)
        has_room = cells.shape != self.shape and len(cells.entries) >= math.prod(self.shape)
        return replace(cells, may_hold_labels=has_room)

    def compare(self, reading: Any, target: Value) -> Match:
        """A person decides on a grid that may hold unknown labels, unless it is a named mistake."""
        match = super().compare(reading, target)
        if reading.may_hold_labels and match.verdict in ("wrong", "partial"):
            return Match("unreadable", note=Note("kinds", "words"), is_guess=True)
        return match

    def _without_labels(self, found: Arrangement) -> Arrangement:
        """Take off a header and a column of labels, also from a table that is listed by column."""
        rows, order = self._unlabelled(found.rows)
        if not order and len(found.rows) > 1:
            corner = ("",) * (len(found.rows[0]) + 1 == len(found.rows[1]))
            turned = Arrangement((corner + found.rows[0], *found.rows[1:])).transposed()
            by_column, order = self._unlabelled(turned.rows)
            rows = by_column if order else rows
        # Labels that are not known may stand in another order than the table's.
        has_unknown_labels = rows != found.rows and not order and bool(self.rows or self.columns)
        return replace(found, rows=rows, is_unsure=found.is_unsure or has_unknown_labels)

    def _unlabelled(self, rows: Rows) -> tuple[Rows, list[int]]:
        """The entries. Labels that are the table's give their order, which is returned too."""
        height, width = self.shape
        across: list[int] = []
        down: list[int] = []
        if len(rows) == height + 1:
            across = self._order(rows[0][-width:], self.columns)
            rows = rows[1:] if across or not any(map(self._is_entry, rows[0][-1:])) else rows
        if all(len(row) == width + 1 for row in rows):
            names = [row[0] for row in rows]
            down = self._order(names, self.rows) if len(rows) == height else []
            is_index = across and names == [str(at) for at in range(height)]  # as pandas prints it
            if down or is_index or not any(self._is_entry(name) for name in names if name):
                rows = tuple(rows[at][1:] for at in down or range(len(rows)))
        return _by_columns(rows, across), across or down

    def _arrangements(self, text: str) -> list[Arrangement]:
        """Two entries may also be written as the ends of a range."""
        ends = range_ends(text) if math.prod(self.shape) == 2 else None
        if ends and all(map(self._is_entry, ends)):
            return [Arrangement((ends,), is_flat=True)]
        return self._by_headings(text.replace("→", ":")) or super()._arrangements(text)

    def data_to_text(self, data: Data) -> str:
        """A DataFrame, Series or dict is arranged by its labels, where they are the table's."""
        if line := self._labelled_line(data):
            return super().data_to_text(line)
        if isinstance(data, dict) and data and all(isinstance(each, list) for each in data.values()):
            return self.data_to_text(self._from_lists(data))
        if not isinstance(data, Array) or data.columns is None or not _is_rectangular(data):
            return super().data_to_text(data)
        return super().data_to_text(self._from_frame(list(data), data.rows or [], data.columns))

    def _from_frame(self, grid: list[Any], rows: list[Data], columns: list[Data]) -> Data:
        if self._order(rows, self.columns) and not self._order(columns, self.columns):
            grid, rows, columns = [list(each) for each in zip(*grid, strict=True)], columns, rows
        across = self._order(columns, self.columns) or range(len(columns))
        down = self._order(rows, self.rows) if rows != list(range(len(rows))) else []
        return [[grid[i][j] for j in across] for i in down or range(len(grid))]

    def _labelled_line(self, data: Data) -> list[Data]:
        """For a table of one row or column, sort a Series's or dict's entries by the labels."""
        if isinstance(data, dict):
            names, entries = list(data), list(data.values())
        elif isinstance(data, Array) and data.rows and len(data.rows) == len(data):
            names, entries = data.rows, data
        else:
            return []
        is_flat = not any(isinstance(entry, list | dict) for entry in entries)
        if 1 not in self.shape or not is_flat or names == list(range(len(names))):
            return []
        return [entries[at] for at in self._order(names, self.columns if self.shape[0] == 1 else self.rows)]

    def _from_lists(self, lists: dict[Any, Any]) -> Data:
        values, names = list(lists.values()), list(lists)
        if order := self._order(names, self.rows):
            return [values[at] for at in order]
        if len(set(map(len, values))) > 1:
            return values
        order = self._order(names, self.columns) or list(range(len(names)))
        return [list(row) for row in zip(*(values[at] for at in order), strict=True)]

    def _order(self, names: Sequence[Data], labels: Labels) -> list[int]:
        """Return each label's index among a student's names. Empty unless all labels are there."""
        found = [_folded(spelt(name)) for name in names]
        places = []
        for label in labels:
            in_python = label if isinstance(label, str) else _number(label, "en")
            spellings = {_folded(each) for each in (str(label), self._shown(label), in_python)}
            spelt_so = [at for at, name in enumerate(found) if name in spellings]
            places += (spelt_so or [at for at, name in enumerate(names) if _is_number(spelt(name), label)])[
                :1
            ]
        return places if len(set(places)) == len(labels) else []

    def _shown(self, label: Value) -> str:
        if isinstance(label, str):
            return self.wording(label) if label in self.worded_labels else label
        return f"${_number(label, self.language)}$"

    def widget(self) -> Grid:
        if self.helpers:
            return Grid(*self.shape)
        return Grid(*self.shape, tuple(map(self._shown, self.rows)), tuple(map(self._shown, self.columns)))

    def cell(self, variable: str, value: Value) -> str | None:
        """The blank cell is a list of rows to fill in, with the labels as comments."""
        if value is not None:
            return None
        names = [[_comment(self._shown(label)) for label in axis] for axis in (self.rows, self.columns)]
        lines = [f"    # {', '.join(names[1])}"] if names[1] else []
        for name in names[0] or [""] * self.shape[0]:
            lines.append(f"    [{', '.join(['...'] * self.shape[1])}],{f'  # {name}' if name else ''}")
        return "\n".join([f"{variable} = [", *lines, "]"])


def _by_columns(rows: Rows, order: list[int]) -> Rows:
    is_full = all(len(row) == len(order) for row in rows)
    return tuple(tuple(row[at] for at in order) for row in rows) if is_full else rows


def _number(label: Value, language: str) -> str:
    """A label in LaTeX, as a decimal if that is short: a threshold of 0.85 is not 17/20 to its reader."""
    value = exact(label)
    is_decimal = isinstance(value, sympy.Rational) and printing.ends(value)
    return printing.decimal(value, language) if is_decimal else printing.latex(value)


def _is_number(name: str, label: Value) -> bool:
    """Whether a student's label, such as "t = 0,33", is this number or a rounding of it."""
    if isinstance(label, str) or not is_scalar(value := exact(label)) or not re.search(r"\d", name):
        return False
    try:
        return rounded_verdict(read_value(name.removesuffix(":")), value) == "correct"
    except Unreadable:
        return False


def _is_rectangular(frame: Array) -> bool:
    width = len(frame.columns or ())
    has_rows = len(frame.rows or frame) == len(frame)
    return has_rows and all(isinstance(row, list) and len(row) == width for row in frame)


def _folded(label: str) -> str:
    return folded(normalised(label[:200]))


def _comment(label: str) -> str:
    plain = re.sub(r"\\frac\{(\w+)\}\{(\w+)\}", r"\1/\2", label.replace("{,}", ","))
    plain = re.sub(r"\\(?:text|mathrm|operatorname)\{([^{}]*)\}", r"\1", plain).replace(r"\mid", "|")
    return " ".join(re.sub(r"[$\\]", "", plain).split())
