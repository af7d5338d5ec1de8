"""A typed set as points and intervals, whose ends stay as they were written."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import groupby

import sympy

from blattwerk.reader.errors import Unreadable
from blattwerk.reader.expression import ScalarReading
from blattwerk.reader.language import separator


@dataclass(frozen=True)
class TypedPoint:
    """One value, or the coordinates of a tuple."""

    values: tuple[ScalarReading, ...]


@dataclass(frozen=True)
class TypedInterval:
    """An interval. None is an infinite end."""

    low: ScalarReading | None
    high: ScalarReading | None
    left_open: bool = True
    right_open: bool = True


Piece = TypedPoint | TypedInterval
Pieces = tuple[Piece, ...]

EVERYTHING: Pieces = (TypedInterval(None, None),)


def union(sets: Sequence[Pieces]) -> Pieces:
    """Intervals that meet are joined, where their ends are numbers."""
    pieces = tuple(piece for each in sets for piece in each)
    is_finite = all(isinstance(piece, TypedPoint) for piece in pieces)
    return pieces if is_finite or not _is_numeric(pieces) else _combined(sets, any)


def intersection(sets: Sequence[Pieces]) -> Pieces:
    return _combined(sets, all)


def without(sets: Sequence[Pieces]) -> Pieces:
    """The first set less all others."""
    return _combined(sets, lambda within: within[0] and not any(within[1:]))


def ends(pieces: Iterable[Piece]) -> list[ScalarReading]:
    found = (piece.values if isinstance(piece, TypedPoint) else (piece.low, piece.high) for piece in pieces)
    return [end for each in found for end in each if end is not None]


def _is_numeric(pieces: Pieces) -> bool:
    is_flat = all(isinstance(piece, TypedInterval) or len(piece.values) == 1 for piece in pieces)
    return is_flat and all(end.meaning.number is not None for end in ends(pieces))


def _combined(sets: Sequence[Pieces], rule: Callable[[list[bool]], bool]) -> Pieces:
    """Cut the line at every end, and keep the points and gaps that the rule admits."""
    pieces = tuple(piece for each in sets for piece in each)
    if not _is_numeric(pieces):
        raise Unreadable("ambiguous")
    at = {_place(end): end for end in ends(pieces)}
    cuts = [None, *(at[place] for place in sorted(at)), None]
    index = {place: 2 * rank + 1 for rank, place in enumerate(sorted(at))}  # the gaps are even
    last = 2 * len(at)
    covered = [{cell for piece in each for cell in _cells(piece, index, last)} for each in sets]
    found: list[Piece] = []
    for is_kept, run in groupby(range(last + 1), lambda cell: rule([cell in each for each in covered])):
        if is_kept:
            found.append(_piece(list(run), cuts))
    return tuple(found)


def _piece(cells: list[int], cuts: Sequence[ScalarReading | None]) -> Piece:
    """The point or interval that a run of neighbouring cells makes."""
    first, last = cells[0], cells[-1]
    low, high = cuts[(first + 1) // 2], cuts[last // 2 + 1]
    return (
        TypedPoint((low,))
        if low and first == last and first % 2
        else TypedInterval(low, high, not first % 2, not last % 2)
    )


def _place(end: ScalarReading) -> Fraction:
    assert end.meaning.number is not None
    return end.meaning.number


def _cells(piece: Piece, index: dict[Fraction, int], last: int) -> Iterable[int]:
    if isinstance(piece, TypedPoint):
        return [index[_place(piece.values[0])]]
    first = index[_place(piece.low)] + piece.left_open if piece.low else 0
    return range(first, (index[_place(piece.high)] - piece.right_open if piece.high else last) + 1)


def to_sympy(pieces: Pieces) -> sympy.Set:
    """The set as an exercise's functions take it."""
    points = [[each.value for each in piece.values] for piece in pieces if isinstance(piece, TypedPoint)]
    sets = [_interval(piece) for piece in pieces if isinstance(piece, TypedInterval)]
    if points:
        sets.append(sympy.FiniteSet(*(each[0] if len(each) == 1 else sympy.Tuple(*each) for each in points)))
    return sympy.Union(*sets, evaluate=False) if len(sets) > 1 else sets[0] if sets else sympy.S.EmptySet


def _interval(span: TypedInterval) -> sympy.Set:
    low, high = span.low.value if span.low else -sympy.oo, span.high.value if span.high else sympy.oo
    try:
        return sympy.Interval(low, high, span.left_open, span.right_open)
    except ValueError:  # An end such as x + i is never real.
        return sympy.S.EmptySet


def show_pieces(pieces: Pieces, language: str, tex: bool) -> str:
    comma = f"{separator(language)} "

    def end(reading: ScalarReading | None, infinite: str = "") -> str:
        return infinite if reading is None else reading.latex(language) if tex else reading.text(language)

    def bracketed(left: str, members: Iterable[str], right: str) -> str:
        if not tex:
            return f"{left}{comma.join(members)}{right}"
        left, right = (f"\\{each}" if each in "{}" else each for each in (left, right))
        return rf"\left{left}{comma.join(members)}\right{right}"

    infinity = r"\infty" if tex else "∞"
    blocks = [
        bracketed("[("[s.left_open], (end(s.low, f"-{infinity}"), end(s.high, infinity)), "])"[s.right_open])
        for s in pieces
        if isinstance(s, TypedInterval)
    ]
    points = [[end(each) for each in piece.values] for piece in pieces if isinstance(piece, TypedPoint)]
    if points:
        blocks.append(bracketed("{", (p[0] if len(p) == 1 else bracketed("(", p, ")") for p in points), "}"))
    return (r" \cup " if tex else " ∪ ").join(blocks) or (r"\emptyset" if tex else "∅")
