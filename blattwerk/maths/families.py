"""Whether two families are the same set: general solutions, lines and planes, and spans.

A family is a list of formulas with free constants, such as [A·e^x + B] or [1 + 2t, t, 3]. Each choice of the
constants gives a member, which is sampled at some points to a row of numbers. Ranks of such rows then decide,
and a rank that shows a difference is certain.
"""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, lru_cache
from itertools import islice, permutations
from typing import Literal

import sympy

from blattwerk.maths import balls
from blattwerk.maths.balls import ONE, PRECISIONS, ZERO, Ball, Evaluator, Place, Undefined, Unknown
from blattwerk.maths.equality import equal
from blattwerk.maths.fit_unknowns import fitted, moderate_places
from blattwerk.maths.safe_simplify import substitute
from blattwerk.maths.sample_points import symbols_of

Formulas = tuple[sympy.Expr, ...]
Row = list[Ball]
# `shifted` is parallel to the other family, and `tilted` has other directions but a member in common.
Outcome = Literal["same", "too_small", "too_large", "shifted", "tilted", "other", "undecided"]

_POINTS = 10
# (factor, power) pairs to try: one family's constant C is often the other's -C, 1/C or 2C.
_RESCALINGS = tuple(
    (sign * Fraction(f), p) for f, p in ((1, 1), (1, -1), (2, 1), ("1/20", 1)) for sign in (1, -1)
)


def constants_in(formulas: Sequence[sympy.Expr], symbols: Collection[sympy.Symbol]) -> list[sympy.Symbol]:
    return sorted({each for formula in formulas for each in symbols_of(formula)} - set(symbols), key=str)


@lru_cache(maxsize=1024)
def compare_families(ours: Formulas, theirs: Formulas, symbols: tuple[sympy.Symbol, ...]) -> Outcome:
    """Compare two families. Every symbol outside `symbols` is a free constant over all numbers."""
    with balls.precision(PRECISIONS[-1]), suppress(Undefined, Unknown):
        constants = constants_in(theirs, symbols)
        # A symbol that only our formulas have needs a value too.
        domain = [*theirs, *(each for each in symbols if any(f.has(each) for f in ours))]
        places = moderate_places(domain, _choice(constants, 0), _POINTS)
        is_complex = any(each.has(sympy.I) for each in (*ours, *theirs))
        first = _Family(ours, constants_in(ours, symbols), places, is_complex)
        second = _Family(theirs, constants, places, is_complex)
        if places:
            return (
                _compare_flat(first.flat, second.flat)
                if first.flat and second.flat
                else _compare(first, second)
            )
    return "undecided"


@lru_cache(maxsize=1024)
def span_ranks(ours: tuple[Formulas, ...], theirs: tuple[Formulas, ...]) -> tuple[int, int, int] | None:
    """The rank of our vectors, of theirs and of all together, for general values of their symbols."""
    entries = [entry for vector in (*ours, *theirs) for entry in vector]
    is_complex, found = any(each.has(sympy.I) for each in entries), []
    with balls.precision(PRECISIONS[-1]), suppress(Undefined, Unknown):
        for evaluator in (Evaluator(place, is_complex) for place in moderate_places(entries, {}, 4)):
            a, b = ([list(map(evaluator.value, vector)) for vector in each] for each in (ours, theirs))
            found.append((rank(a), rank(b), rank(a + b)))
        return max(found, key=sum, default=None)
    return None


def rank(rows: Sequence[Row]) -> int:
    """By Gaussian elimination. Raises Unknown where a ball is too wide to be taken for zero."""
    units = [(2 * ONE) ** -max(0, *map(balls.size, column)) for column in zip(*rows, strict=True)]
    rest, found = [[x * unit for x, unit in zip(row, units, strict=True)] for row in rows], 0
    while rest:
        row = rest.pop()
        if known := [at for at, x in enumerate(row) if not balls.may_be_zero(x)]:
            at = max(known, key=lambda at: balls.size(row[at]))
            rest = [_less(other, row, other[at] / row[at]) for other in rest]
            found += 1
        elif not all(balls.cleared(x) == 0 for x in row):
            raise Unknown
    return found


def _less(row: Row, other: Row, factor: Ball = ONE) -> Row:
    return [x - factor * y for x, y in zip(row, other, strict=True)]


def _choice(constants: Sequence[sympy.Symbol], index: int) -> Place:
    """Choose generic values for the constants. Each `index` gives other sizes and signs."""
    sizes = (Fraction(137 + 61 * at * at + 89 * index, 101) for at in range(len(constants)))
    signs = (-1 if index == 1 or (index > 1 and (at + index) % 2) else 1 for at in range(len(constants)))
    return {each: balls.exact(size * sign) for each, size, sign in zip(constants, sizes, signs, strict=True)}


@dataclass(frozen=True)
class _Flat:
    """A family that is linear in its constants: one member plus any multiples of the directions."""

    base: Row
    directions: list[Row]

    def holds(self, member: Row) -> bool:
        return rank([_less(member, self.base), *self.directions]) == rank(self.directions)


@dataclass(frozen=True)
class _Family:
    formulas: Formulas
    constants: list[sympy.Symbol]
    places: list[Place]
    is_complex: bool

    def member(self, choice: Place) -> Row:
        evaluators = (Evaluator({**p, **choice}, self.is_complex, not self.is_complex) for p in self.places)
        return [evaluator.value(formula) for evaluator in evaluators for formula in self.formulas]

    @cached_property
    def samples(self) -> list[tuple[Place, Row]]:
        """Some choices of either sign with their members, as far as those are defined."""
        found = []
        for choice in (_choice(self.constants, index) for index in range(3)):
            with suppress(Undefined):
                found.append((choice, self.member(choice)))
        return found

    @cached_property
    def flat(self) -> _Flat | None:
        """The family as a base and directions. None unless it is linear in its constants."""
        origin = dict.fromkeys(self.constants, ZERO)
        try:
            base = self.member(origin)
            directions = [_less(self.member(origin | {each: ONE}), base) for each in self.constants]
            for choice in (_choice(self.constants, index) for index in range(2 if self.constants else 0)):
                rest = _less(self.member(choice), base)
                for value, direction in zip(choice.values(), directions, strict=True):
                    rest = _less(rest, direction, value)
                if rank([rest]):
                    return None
        except Undefined:
            return None
        return _Flat(base, directions)


def _compare_flat(ours: _Flat, theirs: _Flat) -> Outcome:
    first, second = rank(ours.directions), rank(theirs.directions)
    joint = rank(ours.directions + theirs.directions)
    if not theirs.holds(ours.base):
        if joint == first > second and ours.holds(theirs.base):
            return "too_large"
        return "shifted" if first == second == joint > 0 else "other"
    if joint == second:
        return "same" if first == second else "too_small"
    return "too_large" if joint == first else "tilted"


def _compare(ours: _Family, theirs: _Family) -> Outcome:
    """Where a constant stands inside a function, as in 1/(C - x), members are searched one by one."""
    if len(ours.constants) < (rank(theirs.flat.directions) if theirs.flat else min(1, len(theirs.constants))):
        return "other"
    members = [member for _, member in ours.samples]
    if theirs.flat and not (members and all(map(theirs.flat.holds, members))):
        return "other"
    return "same" if _covers(ours, theirs) and _covers(theirs, ours) else "undecided"


def _covers(family: _Family, other: _Family) -> bool:
    """Whether each sampled member of `other` is also a member of `family`."""
    for choice, _ in other.samples:
        values = {symbol: balls.to_sympy(value) for symbol, value in choice.items()}
        member = [substitute(each, values) for each in other.formulas]
        if not any(_reaches(family, member, start) for start in islice(_starts(family, choice), 8)):
            return False
    return bool(other.samples)


def _starts(family: _Family, choice: Place) -> Iterator[dict[sympy.Symbol, Fraction]]:
    values = [*map(balls.fraction, choice.values()), *[Fraction(1)] * (len(family.constants) - len(choice))]
    for factor, power in _RESCALINGS:
        for order in permutations(values, len(family.constants)):
            yield dict(zip(family.constants, (factor * each**power for each in order), strict=True))


def _reaches(family: _Family, member: Sequence[sympy.Expr], start: dict[sympy.Symbol, Fraction]) -> bool:
    pairs = list(zip(family.formulas, member, strict=True))
    found = fitted(pairs, start, {}) if start else None
    return found is not None and all(equal(substitute(ours, found), theirs) for ours, theirs in pairs)
