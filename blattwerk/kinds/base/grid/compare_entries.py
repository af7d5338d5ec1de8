"""Comparing a grid that was read with a value, entry by entry."""

from dataclasses import replace
from fractions import Fraction

from blattwerk.kinds.base.compare_quantities import NO_UNIT
from blattwerk.kinds.base.grid.cells import Cells, Place, entries_of, rows_of, shape_of
from blattwerk.kinds.base.kind import Kind
from blattwerk.kinds.base.marks import Match
from blattwerk.maths.values import Value
from blattwerk.reader.shapes.rows import Shape
from blattwerk.verdicts import NEEDS_A_PERSON, Note

_MAX_LISTED = 12


def compare_entries(element: Kind, cells: Cells, value: Value) -> Match:
    shape = shape_of(value)
    if cells.shape != shape:
        return Match("wrong", note=_shape_note(cells, shape))
    missed = _missed(element, cells, value)
    if not missed:
        return Match("correct", Fraction(1), value=value)
    if doubt := next((match for match in missed.values() if match.verdict in NEEDS_A_PERSON), None):
        return Match(doubt.verdict, note=doubt.note)
    wrong = [place for place, match in missed.items() if match.verdict != "imprecise"]
    size, halves = shape[0] * shape[1], sum(missed[place].share for place in wrong)  # for a missing unit
    right, close = Fraction(size - len(missed) + halves, size), Fraction(len(missed) - len(wrong), size)
    shown = replace(cells, marked=frozenset(missed))
    if not wrong:
        return Match("imprecise", right, close=close, shown=shown, value=value)
    note = Note("kinds", "transposed") if _is_transposed(element, cells, value) else _places(missed, shape)
    return Match("partial" if right or close else "wrong", right, _unit_note(missed) or note, close, shown)


def _unit_note(missed: dict[Place, Match]) -> Note | None:
    """Return a note on a wrong unit, or on missing units if nothing else is wrong."""
    notes = [match.note for match in missed.values() if match.note]
    if all(match.note == NO_UNIT and match.share for match in missed.values()):
        return NO_UNIT
    return next((note for note in notes if note.key == "dimension"), None)


def _missed(element: Kind, cells: Cells, value: Value) -> dict[Place, Match]:
    """How each entry that is not correct compares. A zero needs no unit."""
    rows = rows_of(value)
    matches = {
        (i, j): element.compare(entry, wanted) if entry else Match("blank")
        for i, (row, wanted_row) in enumerate(zip(cells.rows, rows, strict=True))
        for j, (entry, wanted) in enumerate(zip(row, wanted_row, strict=True))
    }
    return {
        (i, j): match
        for (i, j), match in matches.items()
        if match.verdict != "correct" and not (match.note == NO_UNIT and match.share and rows[i][j] == 0)
    }


def _is_transposed(element: Kind, cells: Cells, value: Value) -> bool:
    if cells.shape != shape_of(value)[::-1]:
        return False
    turned = (entry for column in zip(*cells.rows, strict=True) for entry in column)
    pairs = zip(turned, entries_of(value), strict=True)
    return all(entry and element.compare(entry, wanted).verdict == "correct" for entry, wanted in pairs)


def _places(missed: dict[Place, Match], shape: Shape) -> Note:
    if len(missed) == shape[0] * shape[1]:
        return Note("kinds", "no_entry")
    names = [str(i + j + 1) if 1 in shape else f"({i + 1}; {j + 1})" for i, j in missed]
    listed = ", ".join(names[:_MAX_LISTED]) + (", …" if len(names) > _MAX_LISTED else "")
    return Note("kinds", "entries" if 1 in shape else "cells", fields={"places": listed})


def _shape_note(cells: Cells, shape: Shape) -> Note:
    if cells.shape is None:
        return Note("kinds", "ragged")
    if cells.shape == shape[::-1]:
        key = "turned"
    elif 1 in shape and 1 in cells.shape:
        sizes = {"got": str(max(cells.shape)), "wanted": str(max(shape))}
        return Note("kinds", "too_short" if max(cells.shape) < max(shape) else "too_long", fields=sizes)
    else:
        key = "shape"
    return Note(
        "kinds", key, fields={"got": "{} × {}".format(*cells.shape), "wanted": "{} × {}".format(*shape)}
    )
