"""A list of vectors as it was read, and whether it is a basis of a space."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property

import sympy

from blattwerk.kinds.base.compare_numbers import judge_decimals
from blattwerk.kinds.base.free_constants import UNDECIDED
from blattwerk.kinds.base.grid.cells import Cells
from blattwerk.kinds.base.marks import Match
from blattwerk.kinds.base.rounded_decimals import Formulas, unknown, unrounded
from blattwerk.maths.families import compare_families, constants_in, span_ranks
from blattwerk.maths.rounding import Precision
from blattwerk.maths.safe_simplify import evaluated, substitute
from blattwerk.maths.values import Value
from blattwerk.reader.errors import BaseReading, Unreadable, first_doubt, within
from blattwerk.reader.free_constants import without_remarks
from blattwerk.reader.language import separator
from blattwerk.reader.shapes.rows import Shape
from blattwerk.reader.shapes.vector_lists import vector_lists, without_span
from blattwerk.verdicts import Note

MAX_LENGTH = 12  # of a vector, and the number of vectors


@dataclass(frozen=True)
class Vectors(BaseReading):
    """The vectors as they were typed. One with `constants`, such as s(1, 0) + t(0, 1), stands for several."""

    vectors: tuple[Cells, ...]
    constants: tuple[sympy.Symbol, ...] = ()
    is_span: bool = False  # The answer names the space, as span{…} does, so its vectors may be dependent.

    @cached_property
    def columns(self) -> tuple[Formulas, ...]:
        typed = tuple(tuple(entry.meaning.expression for entry in each.entries) for each in self.vectors)
        return tuple(_members(typed[0], self.constants)) if self.constants else typed

    @cached_property
    def value(self) -> Value:
        if len(set(map(len, self.columns))) > 1:
            return None
        return sympy.ImmutableMatrix([list(map(evaluated, column)) for column in self.columns]).T

    def text(self, language: str) -> str:
        return f"{separator(language)} ".join(each.text(language) for each in self.vectors)

    def latex(self, language: str) -> str:
        return rf"{separator(language)}\ ".join(each.latex(language) for each in self.vectors)


def _members(family: Formulas, constants: Sequence[sympy.Symbol]) -> Iterator[Formulas]:
    """Yield the family's vectors with each constant set to 1 in turn, and the others to 0."""
    for chosen in constants:
        values = {each: sympy.Integer(each == chosen) for each in constants}
        yield tuple(substitute(entry, values) for entry in family)


def columns_of(matrix: Value) -> tuple[Formulas, ...]:
    return tuple(map(tuple, matrix.T.tolist()))


def read_vectors(
    text: str,
    length: int,
    symbols: Sequence[sympy.Symbol],
    read_vector: Callable[[str], Cells],
    read_matrix: Callable[[str, Shape], Cells],
) -> Vectors:
    """Read a list or set of vectors, or the rows or columns of a matrix. Raises Unreadable."""
    text, is_span = without_span(without_remarks(text, symbols))
    found = _as_list(text, length, lambda pieces: _listed(list(map(read_vector, pieces)), symbols, is_span))
    is_fitting = found is not None and all(each.shape == (length, 1) for each in found.vectors)
    # The commas of what looks like one vector may also part the entries of a matrix.
    may_be_matrix = found and len(found.vectors) == 1 and re.search(r"(?:\[|\( ?\()[^;]*\d,\d", text)
    if (is_fitting and not may_be_matrix) or (matrix := _as_matrix(text, length, read_matrix)) is None:
        if found is None:
            raise Unreadable(Note("families", "no_vectors"))
        return found
    if found and is_fitting and (";" in text or not re.search(r"[)\]] ?, ?[(\[]", text)):
        return replace(found, unsure="ambiguous")  # [1,0;0,1], but not [[1,0],[0,1],[1,1]]
    return _listed(matrix, symbols, is_span)


def _as_list(text: str, length: int, read: Callable[[list[str]], Vectors]) -> Vectors | None:
    """The first reading as vectors of this length, or else the first as vectors at all."""
    misfit = None
    for pieces in vector_lists(text):
        within(len(pieces), MAX_LENGTH)
        try:
            found = read(pieces)
        except Unreadable as error:
            if error.reason in ("over_limit", "too_many_entries"):
                raise
            continue
        if all(each.shape == (length, 1) for each in found.vectors):
            return found
        if all(len(each.rows) > 1 == len(each.rows[0]) for each in found.vectors):
            misfit = misfit or found
    return misfit


def _as_matrix(text: str, length: int, read: Callable[[str, Shape], Cells]) -> list[Cells] | None:
    """The columns of a matrix if they have this length, and else its rows."""
    most = len(re.findall(r"[,;&|\s]+", text)) // length + 1
    for count in range(2, min(most, length + 1) + 1):
        for shape in ((length, count), (count, length)):
            with suppress(Unreadable):
                if (matrix := read(text, shape)).shape == shape:
                    lines = zip(*matrix.rows, strict=True) if shape[0] == length else matrix.rows
                    return [replace(matrix, rows=tuple(zip(each))) for each in lines]
    return None


def _listed(vectors: list[Cells], symbols: Sequence[sympy.Symbol], is_span: bool) -> Vectors:
    entries = [entry for each in vectors for entry in each.entries]
    constants = tuple(constants_in([each.meaning.expression for each in entries if each], symbols))
    if not all(entries) or (constants and len(vectors) > 1):
        raise Unreadable(Note("families", "no_vectors"))
    is_ambiguous = any(each.rivals for each in vectors) or any(each.rivals for each in entries)
    doubt = "ambiguous" if is_ambiguous else first_doubt(vectors)
    return Vectors(tuple(vectors), constants, is_span or bool(constants), unsure=doubt)


def compare_spans(reading: Vectors, value: Value, precision: Precision) -> Match:
    wanted = columns_of(value)
    if any(len(each) != value.rows for each in reading.columns):
        return Match("wrong", note=Note("families", "length", fields={"wanted": str(value.rows)}))
    if reading.constants and not _is_subspace(reading):
        return Match("wrong", note=Note("families", "outside"))
    match = _by_ranks(reading.columns, wanted, reading.is_span)
    if match.note == Note("families", "outside") and not reading.constants:
        return _as_rounded(reading, wanted, precision) or match
    return match


def _is_subspace(reading: Vectors) -> bool:
    """Whether a vector with constants describes a subspace. (1, 0) + t(0, 1) does not."""
    family = tuple(entry.meaning.expression for entry in reading.vectors[0].entries)
    symbols = tuple(constants_in(family, reading.constants))
    return compare_families(family, _combination(reading.columns, reading.constants), symbols) == "same"


def _combination(columns: Sequence[Formulas], factors: Sequence[sympy.Expr]) -> Formulas:
    products = (
        [sympy.Mul(factor, entry, evaluate=False) for entry in column]
        for column, factor in zip(columns, factors, strict=True)
    )
    return tuple(sympy.Add(*row, evaluate=False) for row in zip(*products, strict=True))


def _by_ranks(given: tuple[Formulas, ...], wanted: tuple[Formulas, ...], is_span: bool) -> Match:
    if (ranks := span_ranks(given, wanted)) is None:
        return UNDECIDED
    ours, theirs, joint = ranks
    if joint > theirs or ours < theirs:
        return Match("wrong", note=Note("families", "outside" if joint > theirs else "too_few"))
    if len(given) > ours and not is_span:
        return Match("wrong", note=Note("families", "dependent"))
    return Match("correct", Fraction(1))


def _as_rounded(reading: Vectors, wanted: tuple[Formulas, ...], precision: Precision) -> Match | None:
    """Move each vector into the space, as far as the rounding of its decimals allows."""
    factors = [unknown(f"real {at}") for at in range(len(wanted))]
    if any(entry.has(sympy.I) for column in wanted for entry in column):
        factors = [each + sympy.I * unknown(f"imaginary {at}") for at, each in enumerate(factors)]
    member, columns, verdicts = _combination(wanted, factors), [], set[str]()
    for vector, column in zip(reading.vectors, reading.columns, strict=True):
        trees = [entry.meaning.tree for entry in vector.entries]
        try:
            exact = unrounded(trees, lambda formulas: list(zip(formulas, member, strict=True)), precision)
        except Unreadable:
            return UNDECIDED
        columns.append(exact.formulas if exact else column)
        verdicts.add(judge_decimals(exact, precision) if exact else "correct")
    if "wrong" in verdicts:
        return None
    match = _by_ranks(tuple(columns), wanted, reading.is_span)
    return Match("imprecise") if match.verdict == "correct" and "imprecise" in verdicts else match
