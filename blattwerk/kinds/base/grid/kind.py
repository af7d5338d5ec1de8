"""The kind of answer that is a grid of another kind's entries."""

import ast
import math
import re
import warnings
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import islice, product
from typing import Any, ClassVar, Self

import sympy
from sympy.logic.boolalg import BooleanAtom

from blattwerk.kinds.base.grid.cells import (
    Cells,
    Container,
    build,
    entries_of,
    form_of,
    lacks_unit,
    rows_of,
    shape_of,
)
from blattwerk.kinds.base.grid.compare_entries import compare_entries
from blattwerk.kinds.base.kind import Kind, PublicOption, Samples, VariantSetting
from blattwerk.kinds.base.marks import Answer, Carried, Mark, Match
from blattwerk.kinds.base.number_options import MeasureOptions, PrecisionOptions
from blattwerk.kinds.base.protocols import HasEntries, Numeric
from blattwerk.kinds.base.registry import make_kind, public_options, restore
from blattwerk.kinds.base.scalar import Scalar
from blattwerk.kinds.base.symbols import SymbolsOption, declared
from blattwerk.kinds.base.widgets import Grid, Widget
from blattwerk.maths import printing, structures
from blattwerk.maths.computed import Data, Unordered
from blattwerk.maths.equality import as_fraction
from blattwerk.maths.values import Value, is_scalar
from blattwerk.reader.errors import Unreadable, first_doubt
from blattwerk.reader.expression import ScalarReading
from blattwerk.reader.language import pattern, separator
from blattwerk.reader.lexer import masked
from blattwerk.reader.normalise import normalised
from blattwerk.reader.shapes.grids import GRID, GridReader, refuse_oversize, too_large
from blattwerk.reader.shapes.logic import with_truth_values_as_digits
from blattwerk.reader.shapes.rows import MAX_ENTRIES, Arrangement, Shape
from blattwerk.reader.surrounding_words import is_blank, understand, unsure
from blattwerk.reader.units.tokens import unit_at
from blattwerk.verdicts import NEEDS_A_PERSON, Note

MAX_COLUMNS = 30  # what LaTeX is set up for
_MAX_MEANINGS = 8
_LAST_UNIT = (
    r"(?s)(?P<grid>.*[)\]](?: ?\^ ?(?:T|\(T\)|\{T\}))?|[-\d.,;/| ]+\d)"
    r" ?(?:\* ?|<element_of> )?(?P<bracket>\[)?"
    r"(?P<unit>(?:[^\W\d]|[°€%]|1/)[^\n;,\[\]]{0,40}?)(?(bracket)\])"
)
_UNIT_IN_HEADER = r"(?:<element_of> |[\[(/] ?)((?:[^\W\d]|[°€%])[^\s\])|;,]{0,20})"
_PROGRAM = re.compile(
    r"""["'@]|\b(?:for|if|lambda)\b|[\w)\]]\[|\b(?:array|Matrix|Tuple|diag|eye|identity)\(|[\w)\]]\.T\b"""
)


def _restored_entry(public: Any) -> dict[str, Any]:
    if public["kind"] not in ("number", "formula"):
        raise ValueError("the entries of a grid are numbers or formulas")
    return {"element": (element := restore(public)), "symbols": element.symbols}


def _restored_shape(stored: Any) -> dict[str, Any]:
    rows, columns = stored
    return {"shape": (int(rows), int(columns))}


@dataclass(frozen=True, kw_only=True)
class GridOptions(PrecisionOptions):
    """Entries are formulas if there are symbols, and else numbers with the options of `number`."""

    public: ClassVar[tuple[PublicOption, ...]] = (
        PublicOption("shape", lambda kind: list(kind.shape), _restored_shape),
        PublicOption("entry", lambda kind: public_options(kind.element), _restored_entry),
    )

    symbols: SymbolsOption = ()

    def shared(self) -> dict[str, Any]:
        """The fields that every grid has."""
        symbols, given = declared(self.symbols), self.given(PrecisionOptions)
        if symbols and (misfits := given.keys() - self.given(MeasureOptions)):
            raise TypeError(
                f"'{min(misfits)}' is for entries that are numbers, and does not go with `symbols`"
            )
        element = make_kind("formula", symbols=symbols, **given) if symbols else make_kind("number", **given)
        return {
            "symbols": symbols,
            "element": element,
            "rounding": element.rounding,
            "unit": element.unit,
            "helpers": element.helpers,
        }


@dataclass(frozen=True, kw_only=True)
class GridKind(Kind, HasEntries):
    """`element` reads and compares each entry. `shape` and `form` are the truth's, once that is known."""

    is_mathematical = True
    example: ClassVar[str]  # what an author's function should return

    element: Scalar
    shape: Shape = (0, 0)
    form: Container = "matrix"

    def to_value(self, raw: Any) -> Value:
        if raw is None:
            return None
        if not (rows := _as_rows(raw)):
            raise TypeError(f"a {self.name} is {self.example}, not {raw!s:.60}")
        if len(set(map(len, rows))) != 1 or not rows[0]:
            raise TypeError(f"the rows of a {self.name} must have the same length")
        entries = [self.element.to_value(_as_number(entry)) for row in rows for entry in row]
        if not all(map(is_scalar, entries)):
            raise TypeError(f"the entries of a {self.name} must be numbers or formulas")
        return self._assembled(entries, (len(rows), len(rows[0])), raw)

    def _assembled(self, entries: list[Value], shape: Shape, raw: Any) -> Value:
        return build(entries, shape, "matrix")

    def validate(self, value: Value) -> str | None:
        if value is None:
            return f"is None, but a {self.name} is {self.example}."
        rows, columns = shape_of(value)
        if rows * columns > MAX_ENTRIES or columns > MAX_COLUMNS:
            return f"has more than {MAX_ENTRIES} entries or {MAX_COLUMNS} columns."
        if any(self.shape) and (rows, columns) != self.shape:
            return "has another shape than the part's."
        problem = next(filter(None, map(self.element.validate, entries_of(value))), None)
        return problem and f"has an entry that {problem}"

    def distinct(self, a: Value, b: Value) -> bool:
        return shape_of(a) != shape_of(b) or any(map(self.element.distinct, entries_of(a), entries_of(b)))

    def for_variant(self, setting: VariantSetting) -> Self:
        if (truth := setting.truth) is None:
            return self
        # A tolerance around an entry that is zero is relative to the largest entry.
        largest = max(entries_of(truth), key=lambda entry: abs(as_fraction(entry) or Fraction(0)))
        element = self.element.for_variant(replace(setting, truth=largest))
        return replace(
            self, shape=shape_of(truth), form=form_of(truth), element=element, rounding=element.rounding
        )

    def instructions(self) -> tuple[Note, ...]:
        return self.element.instructions()

    def read(self, answer: Answer) -> Cells | None:
        def read(text: str) -> Cells:
            return self._read_truth_values(text) or self.read_cells(text)

        refuse_oversize(answer.text[: GRID.limit])
        expected = replace(GRID, has_units=bool(self.element.unit), names=self._labels)
        return understand(answer.text, read, expected, self._read_truth_values)

    @property
    def _labels(self) -> tuple[str, ...]:
        return ()

    def _read_truth_values(self, text: str) -> Cells | None:
        """Read w and f as 1 and 0. With another shape, the columns of the variables may be there too."""
        if self.symbols or (digits := with_truth_values_as_digits(text, math.prod(self.shape))) is None:
            return None
        cells = replace(self.read_cells(digits), has_truth_values=True)
        return cells if cells.shape == self.shape else unsure(cells)

    def read_cells(self, text: str) -> Cells:
        text, unit = self._without_unit(text)
        plain, *others = (_with_unit(self._oriented(each), unit) for each in self._arrangements(text))
        cells = self._cells(plain)
        if lacks_unit(cells) and self._names_a_unit(text):
            cells = unsure(cells)  # It may stand in a header.
        if self._may_hold_working(text, cells) or self._may_be_slashed(text, cells):
            cells = unsure(cells)
        if not any(cells.entries):
            raise Unreadable(Note("kinds", "words"))
        rivals = tuple(self._cells(each) for each in others if all(map(self._is_entry, each.entries)))
        return replace(cells, rivals=rivals, unsure="ambiguous" if plain.is_unsure else cells.unsure)

    def _may_hold_working(self, text: str, cells: Cells) -> bool:
        """Whether a list of named values may name more than the entries, as `λ = 1, v = (2, 3)` does."""
        if text.count("=") < 2 or not re.search(r"[,;\n].*=", masked(text)):
            return False
        names_a_vector = 1 in self.shape and re.search(r"= ?[(\[][^()]*[,;|]", text)
        return cells.shape != self.shape or bool(names_a_vector)

    def _may_be_slashed(self, text: str, cells: Cells) -> bool:
        """Whether the rows would be complete if their slashes separated entries, as in `a: 0,5/0,25`."""
        return "\n" in text and 0 < math.prod(self.shape) - len(cells.entries) == text.count("/")

    def _without_unit(self, text: str) -> tuple[str, str]:
        """Split `(3; 4) kN` into the grid and the unit of all its entries."""
        found = self.element.unit and pattern(_LAST_UNIT).fullmatch(text)
        if not found or not self._is_unit(found["unit"]):
            return text, ""
        return found["grid"], found["unit"]

    def _is_unit(self, text: str) -> bool:
        """A lone T transposes, unless the part asks for teslas."""
        unit = unit_at(text, 0, lambda word: word in {symbol.name for symbol in self.symbols})
        return bool(unit and unit[1] == len(text)) and (text != "T" or self._fits(text))

    def _fits(self, unit: str) -> bool:
        with suppress(Unreadable):
            return bool((measure := self.element.read_value(f"1 {unit}").meaning.measure) and measure.fits)
        return False

    def _names_a_unit(self, text: str) -> bool:
        return any(map(self._fits, pattern(_UNIT_IN_HEADER).findall(text)[:MAX_COLUMNS]))

    def _arrangements(self, text: str) -> list[Arrangement]:
        names = [symbol.name for symbol in self.symbols]
        return GridReader(self.shape, self._is_entry, names, self._without_labels).read(text)

    def _without_labels(self, found: Arrangement) -> Arrangement:
        return found

    def _oriented(self, found: Arrangement) -> Arrangement:
        """Turn a plain list into the row or the column that is expected."""
        if not found.is_flat:
            return found
        is_row = self.shape[0] == 1 and self.shape[1] > 1
        return replace(found, rows=(tuple(found.entries),) if is_row else tuple((e,) for e in found.entries))

    def _entry(self, text: str) -> ScalarReading | None:
        """None for a placeholder."""
        is_placeholder = text in ("None", "Ellipsis") or not text.strip(".?_- ")
        return None if is_placeholder else self.element.read_member(text)

    def _is_entry(self, text: str) -> bool:
        try:
            self._entry(text)
        except Unreadable:
            return False
        return True

    def _cells(self, found: Arrangement) -> Cells:
        """Read each entry. If one is ambiguous, raise Unreadable, listing the possible grids if few."""
        meanings: list[Sequence[ScalarReading | None]] = []
        first = None
        for text in found.entries:
            try:
                meanings.append([self._entry(text)])
            except Unreadable as error:
                if error.readings is None or error.reason == "prose" or not found.fits(self.shape):
                    raise Unreadable(
                        Note("kinds", "words") if error.reason == "prose" else error.note
                    ) from None
                first = first or error
                meanings.append(error.readings or [None])
        grids = [self._filled(found, entries) for entries in islice(product(*meanings), _MAX_MEANINGS + 1)]
        if first:
            raise Unreadable(first.note, grids if len(grids) <= _MAX_MEANINGS else None)
        return grids[0]

    def _filled(self, found: Arrangement, entries: Sequence[ScalarReading | None]) -> Cells:
        remaining = iter(entries)
        rows = tuple(tuple(islice(remaining, len(row))) for row in found.rows)
        return Cells(rows, self.form, unsure=first_doubt(entries))

    def looks_typed(self, source: str) -> bool:
        if is_blank(source):
            return True
        # Beside the brackets, I is the student's own variable.
        if _PROGRAM.search(source) or re.search(r"\b[IE]\b", masked(source)) or _repeats_a_list(source):
            return False
        try:
            texts = self._arrangements(normalised(source))[0].entries
        except Unreadable:
            return False
        return all(is_blank(text) or self.element.looks_typed(text) for text in texts)

    def data_to_text(self, data: Data) -> str:
        if isinstance(data, dict):
            data = list(data.values())
        match data:
            case [list(entries), str(unit)] if self.element.unit:
                return f"{self.data_to_text(entries)} {unit}"
        if isinstance(data, Unordered):
            raise Unreadable(Note("kinds", "unordered"))
        if not isinstance(data, list):
            return self.element.data_to_text(data)
        rows = [row if isinstance(row, list) else [row] for row in data]
        if sum(map(len, rows)) > MAX_ENTRIES:
            raise too_large()
        lines = [
            "; ".join("?" if _is_missing(e) else self.element.data_to_text(e) for e in row) for row in rows
        ]
        is_nested = any(isinstance(row, list) for row in data)
        return f"[{'; '.join(f'[{line}]' if is_nested else line for line in lines)}]"

    def compare(self, reading: Cells, value: Value) -> Match:
        if reading.has_truth_values and not set(entries_of(value)) <= {0, 1}:
            return Match("unreadable", note=Note("unreadable", "unknown_symbol"))  # F may be a force.
        match = self._compare_cells(reading, value)
        rivals = () if match.verdict in ("correct", *NEEDS_A_PERSON) else reading.rivals
        if any(self._compare_cells(rival, value).verdict == "correct" for rival in rivals):
            return Match("unreadable", note=Note("kinds", "ambiguous"))
        return match

    def _compare_cells(self, reading: Cells, value: Value) -> Match:
        return compare_entries(self.element, reading, value)

    def summary(self, reading: Cells) -> str:
        return _listed(
            [[self.element.summary(each) if each else "?" for each in row] for row in reading.rows]
        )

    def carry(self, mark: Mark, truth: Value) -> Carried | None:
        """Later parts may go on from the entries as written, or from what they are roundings of."""
        reading, shape = mark.reading, shape_of(truth)
        if not isinstance(reading, Cells) or reading.shape != shape or not all(reading.entries):
            return None
        model = truth if mark.matched is None else mark.matched
        pairs = list(map(self._carried_entry, reading.entries, entries_of(model)))
        if None in pairs:
            return None
        meanings = (build(entries, shape, form_of(truth)) for entries in zip(*pairs, strict=True))
        return self._carried(mark.verdict, truth, *meanings)

    def _carried_entry(self, entry: ScalarReading, model: Value) -> Any:
        """The entry's typed value and the exact one that it rounds. None if later parts cannot use it."""
        is_near = self.element.compare(entry, model).verdict in ("correct", "imprecise", "partial")
        mark = Mark("imprecise" if is_near else "wrong", reading=entry, matched=model if is_near else None)
        if (carried := self.element.carry(mark, model)) is None:
            return None
        values = carried.values or (model,)
        return values[0], model if is_near else values[-1]

    def is_plausible(self, value: Value, truth: Value) -> bool:
        if shape_of(value) != shape_of(truth):
            return False
        return all(map(self.element.is_plausible, entries_of(value), entries_of(truth)))

    def widget(self) -> Widget:
        return Grid(*self.shape)

    def entries(self, value: Value) -> list[tuple[Kind, Value]]:
        return [(self.element, entry) for entry in entries_of(value)]

    def to_text(self, value: Value) -> str:
        return _listed([list(map(self.element.to_text, row)) for row in rows_of(value)])

    def to_markdown(self, value: Value, language: str) -> str:
        bare = replace(self, element=replace(self.element, unit=None))
        return f"${self.element.latex_with_unit(bare.latex_of(value, language))}$"

    def latex_of(self, value: Value, language: str) -> str:
        """The exact grid, and its decimals where they add something. Unwieldy entries are decimals only."""
        shown = sympy.ImmutableMatrix(value) if form_of(value) == "rows" else value
        entries = entries_of(value)
        if any(entry.free_symbols for entry in entries) or all(entry.is_Integer for entry in entries):
            return printing.latex(shown, language)

        number = self.element if isinstance(self.element, Numeric) else None

        def digits(entry: Value) -> str:
            return (number and number.in_digits(entry, language)) or printing.decimal(entry, language)

        rounded = structures.latex(shown, digits, rf"{separator(language)}\ ")
        is_exact = all(entry.is_Rational and 100 % entry.q == 0 for entry in entries)
        if number and any(number.in_text(entry, language) for entry in entries):
            return rounded if is_exact else rf"\approx {rounded}"
        sign = "=" if is_exact else r"\approx"
        return f"{printing.latex(shown, language)} {sign} {rounded}"

    def samples(self, value: Value) -> Samples:
        entries, shape = entries_of(value), shape_of(value)
        spellings = [self.element.samples(entry).right for entry in entries]
        right = [self.to_text(value), self.to_markdown(value, "de"), self.to_markdown(value, "en")]
        right += [Grid(*shape).text([each[at].text for each in spellings]) for at in (0, -1)]
        slips = (
            build([*entries[:at], slip, *entries[at + 1 :]], shape, form_of(value))
            for at in dict.fromkeys((0, len(entries) - 1))
            for slip in islice(self.element.samples(entries[at]).wrong, 3)
        )
        wrong = (slip for slip in slips if self.distinct(slip, value))
        return Samples([Answer(text) for text in right], wrong, [Answer(self.to_text(value)[:-1])])


def _with_unit(found: Arrangement, unit: str) -> Arrangement:
    if not unit:
        return found
    rows = tuple(tuple(each if is_blank(each) else f"{each} {unit}" for each in row) for row in found.rows)
    return replace(found, rows=rows)


def _is_missing(entry: Data) -> bool:
    """Whether an entry was left out. pandas fills such gaps with NaN."""
    return entry is None or (isinstance(entry, float) and math.isnan(entry))


def _as_number(entry: Any) -> Any:
    """An author's truth value is 1 or 0."""
    return int(bool(entry)) if isinstance(entry, bool | BooleanAtom) else entry


def _as_rows(raw: Any) -> list[list[Any]]:
    """An author's list, array, matrix or DataFrame by row. Empty for anything else."""
    raw = raw.to_numpy() if hasattr(raw, "to_numpy") else raw
    raw = raw.tolist() if hasattr(raw, "tolist") else raw
    rows = raw if isinstance(raw, list | tuple | sympy.Tuple) else ()
    return [list(row) if _is_row(row) else [row] for row in rows]


def _is_row(entry: Any) -> bool:
    return isinstance(entry, list | tuple | sympy.Tuple | sympy.MatrixBase) or getattr(entry, "ndim", 0) > 0


def _listed(rows: Sequence[Sequence[str]]) -> str:
    if all(len(row) == 1 for row in rows):
        return f"({', '.join(row[0] for row in rows)})"
    return f"[{', '.join('[' + ', '.join(row) + ']' for row in rows)}]"


def _repeats_a_list(source: str) -> bool:
    """Whether this is Python such as `[0] * 3`, which makes a longer list and scales nothing."""
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(source[:200], mode="eval").body
    except (SyntaxError, ValueError):
        return False
    match tree:
        case ast.BinOp(left=ast.List(elts=[_]), op=ast.Mult(), right=ast.Constant(value=int())):
            return True
    return False
