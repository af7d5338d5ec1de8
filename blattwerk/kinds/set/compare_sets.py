"""Pairing the points and intervals of a typed set with those of a value, and the share that this earns."""

from collections.abc import Sequence
from fractions import Fraction

import sympy

from blattwerk.kinds import Kind, Match, Note
from blattwerk.maths.values import Value
from blattwerk.reader.expression import ScalarReading
from blattwerk.reader.shapes.set_pieces import Piece, Pieces, TypedPoint, show_pieces
from blattwerk.verdicts import NEEDS_A_PERSON

_RANKS = {"wrong": 0, "partial": 1, "review": 2, "unreadable": 2, "imprecise": 3, "correct": 4}
_WORTH = {"partial": Fraction(1, 2), "imprecise": Fraction(1, 2), "correct": Fraction(1)}


def members(value: sympy.Set) -> list[Value]:
    """A set's points and intervals. Raises TypeError for a set that is not made of these."""
    if isinstance(value, sympy.Union):
        return [member for each in value.args for member in members(each)]
    if isinstance(value, sympy.Interval):
        return [value]
    if isinstance(value, sympy.FiniteSet) or value is sympy.S.EmptySet:
        return list(value.args)
    raise TypeError(f"is {value}, which is not a FiniteSet, an Interval or a Union of these.")


def match_set(element: Kind, pieces: Pieces, value: sympy.Set) -> Match:
    """Compare typed pieces with a set.

    Each member found earns its share, and each surplus entry costs one.
    """
    wanted = members(value)
    table = [[_match_piece(element, piece, member) for member in wanted] for piece in pieces]
    found = [_best([row[at] for row in table]) for at in range(len(wanted))]
    strays = [piece for piece, row in zip(pieces, table, strict=True) if _best(row).verdict == "wrong"]
    verdicts = {match.verdict for match in found}
    if not strays and verdicts <= {"correct", "imprecise"}:
        return Match("imprecise" if "imprecise" in verdicts else "correct")
    if doubt := next((match for match in found if match.verdict in NEEDS_A_PERSON), None):
        return doubt
    return _shared_out(found, strays, not pieces)


def _shared_out(found: Sequence[Match], strays: Sequence[Piece], is_empty: bool) -> Match:
    """`found` holds the best match for each member."""
    absent = sum(match.verdict == "wrong" for match in found)
    earned = sum(_WORTH.get(match.verdict, 0) for match in found) - max(0, len(strays) - absent)
    share = Fraction(max(0, earned)) / max(1, len(found))
    note = _note(strays, absent, len(found) > absent, is_empty)
    return Match("partial" if share else "wrong", share, note)


def _best(matches: Sequence[Match]) -> Match:
    return max(matches, key=lambda match: _RANKS[match.verdict], default=Match("wrong"))


def _note(strays: Sequence[Piece], absent: int, has_hits: bool, is_empty: bool) -> Note:
    if strays and has_hits:
        fields = {
            language: show_pieces(tuple(strays), language, tex=False)[:200] for language in ("de", "en")
        }
        return Note("sets", "strays", fields=fields)
    if not has_hits:
        return Note("sets", "not_empty" if is_empty else "nothing_fits")
    return Note("sets", "incomplete" if absent else "brackets")


def _match_piece(element: Kind, piece: Piece, member: Value) -> Match:
    if isinstance(piece, TypedPoint):
        coordinates = member.args if isinstance(member, sympy.Tuple) else (member,)
        if isinstance(member, sympy.Set) or len(coordinates) != len(piece.values):
            return Match("wrong")
        return _worst([element.compare(*pair) for pair in zip(piece.values, coordinates, strict=True)])
    if not isinstance(member, sympy.Interval):
        return Match("wrong")
    ends = [_match_end(element, piece.low, member.start), _match_end(element, piece.high, member.end)]
    is_alike = (piece.left_open, piece.right_open) == (bool(member.left_open), bool(member.right_open))
    return _worst([*ends, Match("correct" if is_alike else "partial")])


def _match_end(element: Kind, end: ScalarReading | None, value: Value) -> Match:
    if end is None or value.is_infinite:
        return Match("correct" if end is None and value.is_infinite else "wrong")
    return element.compare(end, value)


def _worst(matches: Sequence[Match]) -> Match:
    return min(matches, key=lambda match: _RANKS[match.verdict])
