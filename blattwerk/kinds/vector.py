"""A vector or a point, which may be written as a row or as a column."""

import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, Literal

import sympy

from blattwerk.kinds.base import free_constants
from blattwerk.kinds.base.grid.cells import Cells, build, entries_of, form_of, shape_of
from blattwerk.kinds.base.grid.compare_entries import compare_entries
from blattwerk.kinds.base.grid.kind import GridKind, GridOptions
from blattwerk.kinds.base.kind import Hint, Kind, PublicOption, Samples
from blattwerk.kinds.base.marks import Answer, Carried, Mark, Match
from blattwerk.kinds.base.symbols import SymbolsOption, declared
from blattwerk.kinds.base.widgets import Line
from blattwerk.kinds.formula import Formula
from blattwerk.maths import printing
from blattwerk.maths.computed import Data, Unordered
from blattwerk.maths.equality import as_fraction, equal
from blattwerk.maths.families import constants_in
from blattwerk.maths.values import Value
from blattwerk.reader.errors import Unreadable
from blattwerk.reader.free_constants import read_constants, with_coordinates_in_order, with_free_coordinates
from blattwerk.reader.language import pattern
from blattwerk.reader.shapes.rows import Arrangement, Shape
from blattwerk.reader.shapes.vector_lists import (
    with_factors_marked,
    with_span_spelt_out,
    with_unit_vectors_spelt_out,
)
from blattwerk.reader.surrounding_words import unsure
from blattwerk.verdicts import NEEDS_A_PERSON, Note

_COARSE_SIZE = Fraction(3, 10)  # smaller entries, rounded too coarsely, fit nearly any direction
_EITHER_SIGN = re.compile(r"^([^=]{0,40}= ?)?± ?(?=[^,;]*[(\[])")
# One equation such as E: 2x - y + z = 3, which is solved for none of the coordinates.
_COORDINATE = r"[\d.,/ *]*(?:[yz]|x(?:_?\d)?) ?"
_IN_COORDINATES = re.compile(
    rf"(?:\w+ ?: ?)?-?{_COORDINATE}(?:[-+]{_COORDINATE})+(?:[-+][\d.,/ ]+)?=[-\d.,/ ]+"
)
_ANY_MULTIPLE = r"^([^=]{0,40}= ?)?(?:[a-zαλμ] ?\* ?(?=[(\[\\])|<span> ?[{(](.*)[})]$)"


@dataclass(frozen=True, kw_only=True)
class VectorOptions(GridOptions):
    public = (
        *GridOptions.public,
        PublicOption("up_to", lambda kind: kind.up_to, lambda what: {"up_to": what}),
        PublicOption("free", lambda kind: isinstance(kind, VectorFamily), lambda _: {"class": VectorFamily}),
    )

    up_to: Literal["scale", "sign"] | None = None
    free: SymbolsOption = ()

    def build(self) -> "Vector":
        if self.up_to not in ("scale", "sign", None):
            raise ValueError(f'`up_to` is "scale" or "sign", not {self.up_to!r}. A matrix has "span"')
        if not (free := free_constants.checked_constants(self.free)):
            return Vector(up_to=self.up_to, **self.shared())
        if self.up_to:
            raise ValueError("`free` and `up_to` cannot be used together")
        self.refuse_measures("`free`")
        symbols = tuple(each for each in declared(self.symbols) if each not in free)
        return VectorFamily(free=free, **replace(self, symbols=symbols).shared())


@dataclass(frozen=True, kw_only=True)
class Vector(GridKind):
    """With `up_to`, the opposite vector is right as well, or every multiple but zero."""

    name = "vector"
    options = VectorOptions
    hint = Hint("kinds", "hint_vector", "hint_vector_formulas", "hint_vector_quoted")
    example = "a SymPy Matrix with one column, a Tuple or a list"

    up_to: Literal["scale", "sign"] | None = None

    def _assembled(self, entries: list[Value], shape: Shape, raw: Any) -> Value:
        if 1 not in shape:
            raise TypeError(f"a vector has one column, not {shape[1]}. Use @exercise.matrix")
        is_tuple = isinstance(raw, list | tuple | sympy.Tuple)
        return build(entries, (len(entries), 1), "tuple" if is_tuple else "matrix")

    def validate(self, value: Value) -> str | None:
        if self.up_to == "scale" and value is not None and all(entry == 0 for entry in entries_of(value)):
            return "is the zero vector, which has no direction."
        return super().validate(value)

    def distinct(self, a: Value, b: Value) -> bool:
        if not self.up_to or shape_of(a) != shape_of(b):
            return super().distinct(a, b)
        if self.up_to == "scale":
            a, b = _normalised(a, like=a), _normalised(b, like=a)
        return super().distinct(a, b) and super().distinct(a, _times(-1, b))

    def _arrangements(self, text: str) -> list[Arrangement]:
        """Where `up_to` leaves the sign or a factor open, the answer may say so, as in ±(1, 2)."""
        text = _EITHER_SIGN.sub(r"\1", text) if self.up_to else text
        if self.up_to == "scale" and not self.symbols:
            text = pattern(_ANY_MULTIPLE).sub(r"\1\2", text)
        return super()._arrangements(self._without_unit_vectors(text))

    def read_cells(self, text: str) -> Cells:
        """A sum such as √2 i + j may be the right vector, although it reads as one complex number."""
        cells = super().read_cells(text)
        is_one_term = cells.shape == (1, 1) or not re.search(r"[,;|\n\[]", text)
        is_sum = is_one_term and self.shape != (1, 1) and re.search(r"(?<!p)[ij]\b", text)
        return unsure(cells) if is_sum else cells

    def _without_unit_vectors(self, text: str) -> str:
        is_taken = any(symbol.name in ("i", "j", "k") for symbol in self.symbols)
        return text if is_taken or self.shape[0] < 2 else with_unit_vectors_spelt_out(text, self.shape[0])

    def _oriented(self, found: Arrangement) -> Arrangement:
        return super()._oriented(replace(found, is_flat=True) if len(found.rows) == 1 else found)

    def _compare_cells(self, reading: Cells, value: Value) -> Match:
        if not self.up_to or reading.shape != shape_of(value):
            return super()._compare_cells(reading, value)
        factors = (1, -1) if self.up_to == "sign" else _factors(reading, entries_of(value))
        outcomes = [compare_entries(self.element, reading, _times(factor, value)) for factor in factors]
        if self.up_to == "scale":
            return _direction(reading, outcomes)
        return max(outcomes, key=lambda each: (each.verdict in NEEDS_A_PERSON, each.earned(Fraction(1, 2))))

    def entries(self, value: Value) -> list[tuple[Kind, Value]]:
        return [] if self.up_to else super().entries(value)


@dataclass(frozen=True, kw_only=True)
class VectorFamily(Vector):
    """A vector with `free` constants: a line, a plane, or a single point where the truth holds none."""

    hint = Hint("families", "hint_vector")

    free: tuple[sympy.Symbol, ...] = ()  # the author's constants; students choose their own

    def _plain(self, constants: Collection[sympy.Symbol]) -> Vector:
        """An ordinary vector whose entries may hold these constants."""
        symbols = (*self.symbols, *constants)
        element = Formula(symbols=symbols, rounding=self.rounding) if constants else self.element
        return Vector(symbols=symbols, element=element, shape=self.shape, form=self.form)

    def _of(self, *values: Value) -> Vector:
        return self._plain(
            constants_in([entry for each in values for entry in entries_of(each)], self.symbols)
        )

    def to_value(self, raw: Any) -> Value:
        return self._plain(self.free).to_value(raw)

    def validate(self, value: Value) -> str | None:
        return self._plain(self.free).validate(value)

    def distinct(self, a: Value, b: Value) -> bool:
        if shape_of(a) != shape_of(b) or self._of(a, b).symbols == self.symbols:
            return super().distinct(a, b)
        return free_constants.are_distinct(tuple(entries_of(a)), tuple(entries_of(b)), self.symbols)

    def _read_truth_values(self, text: str) -> None:
        """Here t and w are the names of constants."""

    def read_cells(self, text: str) -> Cells:
        if _IN_COORDINATES.fullmatch(text) and self.shape[0] > 1:
            raise Unreadable(Note("families", "not_parametric"), ())
        text = with_span_spelt_out(self._without_unit_vectors(text))
        text, constants = read_constants(with_free_coordinates(text, self.shape[0]), self.symbols)
        text = with_coordinates_in_order(text)
        cells = self._plain(constants).read_cells(with_factors_marked(text) if constants else text)
        # 2x + y = 3 may be the right line, but not in the form that can be compared.
        return replace(cells, unsure="prose") if cells.shape != self.shape and "=" in text else cells

    def looks_typed(self, source: str) -> bool:
        with suppress(Unreadable):
            return self._plain(read_constants(source, self.symbols)[1]).looks_typed(source)
        return False

    def data_to_text(self, data: Data) -> str:
        """`linsolve` returns a set of one tuple."""
        return super().data_to_text(data[0] if isinstance(data, Unordered) and len(data) == 1 else data)

    def _compare_cells(self, reading: Cells, value: Value) -> Match:
        if reading.shape != shape_of(value) or (
            all(reading.entries) and self._of(reading.value, value).symbols == self.symbols
        ):
            return super()._compare_cells(reading, value)
        if not all(reading.entries):
            return Match("wrong", note=Note("families", "other"))
        return free_constants.compare_family(
            reading.entries, tuple(entries_of(value)), self.symbols, self.rounding
        )

    def summary(self, reading: Cells) -> str:
        return self._plain(
            constants_in([each.value for each in reading.entries if each], self.symbols)
        ).summary(reading)

    def carry(self, mark: Mark, truth: Value) -> Carried | None:
        """Even a right answer is carried, since later parts may depend on its point and its directions."""
        value = mark.reading and mark.reading.value
        if value is None or shape_of(value) != shape_of(truth):
            return None
        if self._of(value, truth).symbols == self.symbols:
            return super().carry(mark, truth)
        own = free_constants.with_constants(tuple(entries_of(value)), self.symbols, self.free)
        meanings = [own and build(own, shape_of(truth), form_of(truth)), mark.matched]
        carried = self._carried(mark.verdict, truth, *meanings) if own else None
        return carried or (Carried("correct") if mark.verdict == "correct" else None)

    def is_plausible(self, value: Value, truth: Value) -> bool:
        return self._plain(self.free).is_plausible(value, truth)

    def widget(self) -> Line:
        return Line()

    def entries(self, value: Value) -> list[tuple[Kind, Value]]:
        return []

    def instructions(self) -> tuple[Note, ...]:
        return (*super().instructions(), Note("families", "ask_parameters"))

    def to_text(self, value: Value) -> str:
        return self._of(value).to_text(value)

    def to_markdown(self, value: Value, language: str) -> str:
        """As a point plus multiples of directions, where it is that."""
        column = sympy.ImmutableMatrix(entries_of(value))
        constants = constants_in(entries_of(value), self.symbols)
        directions = {each: column.diff(each) for each in constants}
        if not constants or any(each.has(*constants) for each in directions.values()):
            return self._of(value).to_markdown(value, language)
        point = column.subs(dict.fromkeys(constants, 0))
        terms = [f"{printing.latex(t)} {printing.latex(each, language)}" for t, each in directions.items()]
        return f"${' + '.join([printing.latex(point, language)] * any(point) + terms)}$"

    def samples(self, value: Value) -> Samples:
        plain = self._of(value).samples(value)
        right = [*plain.right, Answer(self.to_markdown(value, "de"))]
        return Samples(right, (each for each in plain.wrong if self.distinct(each, value)), plain.unreadable)


def _direction(reading: Cells, outcomes: list[Match]) -> Match:
    """Judge a direction as a whole. There is no credit for single entries, since some factor fits any one."""
    by_verdict = {outcome.verdict: outcome for outcome in outcomes}
    if "correct" in by_verdict:
        return by_verdict["correct"]
    sizes = (abs(as_fraction(entry.value) or Fraction(0)) for entry in reading.entries)
    if "imprecise" in by_verdict and max(sizes) >= _COARSE_SIZE:
        return replace(by_verdict["imprecise"], share=Fraction(0), close=Fraction(1))
    if "unreadable" in by_verdict:
        return by_verdict["unreadable"]
    is_zero = all(entry and entry.value == 0 for entry in reading.entries)
    return Match("wrong", note=Note("kinds", "zero_vector" if is_zero else "direction"))


def _times(factor: Value, vector: Value) -> Value:
    return build((factor * entry for entry in entries_of(vector)), shape_of(vector), form_of(vector))


def _normalised(vector: Value, like: Value) -> Value:
    """Divide a vector by its entry at the place where `like` is largest."""
    sizes = [abs(as_fraction(entry) or Fraction(entry != 0)) for entry in entries_of(like)]
    pivot = entries_of(vector)[sizes.index(max(sizes))]
    return vector if pivot == 0 else _times(1 / pivot, vector)


def _factors(reading: Cells, wanted: list[Value]) -> Iterator[Value]:
    """The factors that could turn the wanted entries into those read, which may be rounded."""
    if not all(reading.entries):
        return
    pairs = [(entry.value, each) for entry, each in zip(reading.entries, wanted, strict=True) if each != 0]
    pairs = [(got, each) for got, each in pairs if not equal(got, sympy.S.Zero)]
    yield from dict.fromkeys(got / each for got, each in pairs[:3])
    numbers = [(as_fraction(got), as_fraction(each)) for got, each in pairs]
    real = [(got, each) for got, each in numbers if got is not None and each]
    if not real or len(real) < len(pairs):
        return
    length = sympy.sqrt(sum(each**2 for each in wanted))
    yield (1 if real[0][0] * real[0][1] > 0 else -1) / length
    yield from _middle_factors(real)


def _middle_factors(real: list[tuple[Fraction, Fraction]]) -> Iterator[Value]:
    """For 2, 3 and 4 places, yield the middle of the range of factors that round to the typed entries."""
    for places in (2, 3, 4):
        slack = Fraction(1, 2 * 10**places)
        low = max(got / each - slack / abs(each) for got, each in real)
        high = min(got / each + slack / abs(each) for got, each in real)
        if low <= high and low * high > 0:
            yield sympy.Rational((low + high) / 2)
