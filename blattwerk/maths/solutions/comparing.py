"""Comparing the solutions of two statements along lines through the space of their symbols.

On a line, a comparison changes its truth only at a root or at the edge of its domain. So it is enough to
try both statements at these points and between them. A difference needs a point that shows it.
"""

import math
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from itertools import count, pairwise
from typing import Any

import sympy

from blattwerk.maths.equality import equal, value_at
from blattwerk.maths.evaluation import substitute
from blattwerk.maths.solutions.floats import Point, Undecided, compiled, value
from blattwerk.maths.solutions.roots import critical_points
from blattwerk.maths.solutions.statements import (
    Comparison,
    Statement,
    comparisons,
    holds,
    symbols_in,
    systems,
)

MAX_PROBES = 20_000

_SCALES = (1, 4, 0.3, 12)  # of the points that the lines run through
_ORDINARY = 1000  # Further out, a point at which floats overflow is passed over.
_NEAR = 1e-2  # within this share of a multiple root, an expanded polynomial drowns in its own noise


@dataclass(frozen=True)
class Difference:
    """Whether the first statement has solutions that the second lacks, and the reverse."""

    extra: bool = False
    missing: bool = False

    def __bool__(self) -> bool:
        return self.extra or self.missing


@lru_cache(maxsize=4096)
def difference(ours: Statement, theirs: Statement) -> Difference:
    """Symbols range over their domains, and an undefined comparison is false. Raises Undecided."""
    if ours == theirs:
        return Difference()
    atoms = list(dict.fromkeys((*comparisons(ours), *comparisons(theirs))))
    if any(atom.difference.has(sympy.I) for atom in atoms):
        return _complex_difference(ours, theirs)
    search = _Search(ours, theirs, atoms)
    search.run()
    return Difference(search.extra, search.missing)


def _complex_difference(ours: Statement, theirs: Statement) -> Difference:
    """Two equations with complex coefficients agree if one is a multiple of the other."""
    if not (isinstance(ours, Comparison) and isinstance(theirs, Comparison)):
        raise Undecided
    ratio = sympy.Mul(ours.difference, sympy.Pow(theirs.difference, -1, evaluate=False), evaluate=False)
    moved = substitute(ratio, {s: sympy.Symbol(f"{s.name}'", **s.assumptions0) for s in ratio.free_symbols})
    is_same = ours.sign == theirs.sign and equal(ratio, moved) and not equal(ratio, sympy.S.Zero)
    return Difference(not is_same, not is_same)


class _Search:
    def __init__(self, ours: Statement, theirs: Statement, atoms: Sequence[Comparison]) -> None:
        self.ours, self.theirs = ours, theirs
        self.symbols = sorted(symbols_in(ours) | symbols_in(theirs), key=str)
        self.functions = {atom: compiled(atom.difference) for atom in atoms}
        self.extra = self.missing = self.has_solution = False
        self.met: set[Comparison] = set()  # those whose boundary a line has crossed
        self.probes = count()

    def run(self) -> None:
        if not self.symbols:
            return self.record(self.verdicts(self.values({})))
        if len(self.symbols) == 1:
            return self.through({})
        starts = [_start(self.symbols, index) for index in range(len(_SCALES))]
        for start in starts:
            self.through(start)
        # A point, a curve in space or a small circle is missed by lines at random, so start on it.
        unmet = ([atom] for atom in self.functions if atom not in self.met)
        for group in (*systems(self.ours), *systems(self.theirs), *unmet):
            for start in filter(None, (self.projected(each, group) for each in starts)):
                self.through(start)
        if not (self.has_solution or self.extra or self.missing):
            raise Undecided
        return None

    def through(self, anchor: Point) -> None:
        for symbol in self.symbols:
            if not (self.extra and self.missing):
                self.along(symbol, anchor)

    def along(self, symbol: sympy.Symbol, anchor: Point) -> None:
        critical = {x for atom in self.functions for x in critical_points(atom.difference, symbol, anchor)}
        places = _places(symbol, critical | {anchor.get(symbol, 0.0)})
        values = {x: self.values({**anchor, symbol: x}) for x in places}
        for x, found in values.items():
            if self.extra and self.missing:
                return
            verdicts = self.verdicts(found)
            if not verdicts and abs(x) <= _ORDINARY:
                raise Undecided
            self.met |= _zeros(found)
            if len(set(verdicts)) > 1 and self.is_noise(symbol, anchor, x, values):
                continue
            if len(set(verdicts)) > 1 and x not in critical and x != anchor.get(symbol):
                verdicts = self.exact_verdicts({**anchor, symbol: x})
            self.record(verdicts)

    def values(self, point: Point) -> dict[Comparison, float | None]:
        if next(self.probes) > MAX_PROBES:
            raise Undecided
        return {atom: value(function, point) for atom, function in self.functions.items()}

    def verdicts(self, values: dict[Comparison, float | None]) -> tuple[bool, ...]:
        """Of both statements, or nothing if a value is beyond floats."""
        if any(each is not None and math.isnan(each) for each in values.values()):
            return ()

        def verdict(atom: Comparison) -> bool:
            found = values[atom]
            return found is not None and atom.holds_for(found)

        return holds(self.ours, verdict), holds(self.theirs, verdict)

    def exact_verdicts(self, point: Point) -> tuple[bool, ...]:
        """Away from a root, a zero may be no more than saturation, as in tanh(40) - 1."""
        exact = {symbol: Fraction(x) for symbol, x in point.items()}
        found = {atom: value_at(atom.difference, exact) for atom in self.functions}
        return self.verdicts({a: None if v is None else (v > 0) - (v < 0) for a, v in found.items()})

    def record(self, verdicts: tuple[bool, ...]) -> None:
        self.extra |= verdicts == (True, False)
        self.missing |= verdicts == (False, True)
        self.has_solution |= any(verdicts)

    def is_noise(
        self,
        symbol: sympy.Symbol,
        anchor: Point,
        x: float,
        values: dict[float, dict[Comparison, float | None]],
    ) -> bool:
        """Whether `x` is a poor copy of a root next to it, at which more comparisons are on their edge."""
        zeros = _zeros(values[x])
        return bool(zeros) and any(
            abs(other - x) <= _NEAR * max(abs(x), not other)
            and zeros < _zeros(found)
            and zeros <= _zeros(self.values({**anchor, symbol: (x + other) / 2}))
            for other, found in values.items()
        )

    def projected(self, start: Point, group: Sequence[Comparison]) -> Point | None:
        """A point near `start` at which all these comparisons are on their edge, by Newton's method."""
        import numpy as np

        def residuals(place: np.ndarray) -> np.ndarray:
            point = dict(zip(self.symbols, map(float, place), strict=True))
            return np.array([value(self.functions[atom], point) for atom in group], dtype=float)

        place = np.array([start[symbol] for symbol in self.symbols])
        for _ in range(60):
            here, steps = residuals(place), np.diag(1e-6 * (1 + abs(place)))
            if not here.any():
                point = dict(zip(self.symbols, map(float, place), strict=True))
                return point if all(_allows(symbol, x) for symbol, x in point.items()) else None
            slopes = np.array([(residuals(place + step) - here) / step.sum() for step in steps]).T
            if not np.isfinite(slopes).all():
                return None
            place = _tidied(place - np.linalg.lstsq(slopes, here)[0])
        return None


def _tidied(place: Any) -> Any:
    """Newton's method only comes close to a whole number, and zero has to be hit."""
    import numpy as np

    return np.where(abs(place - place.round()) < 1e-9, place.round(), place)


def _zeros(values: dict[Comparison, float | None]) -> set[Comparison]:
    """The comparisons that are on their edge, or on that of their domain."""
    return {atom for atom, found in values.items() if not found}


def _places(symbol: sympy.Symbol, critical: set[float]) -> list[float]:
    ordered = sorted(x for x in critical if abs(x) < 1e100)
    ends = [2 * ordered[0] - 1.37, 2 * ordered[-1] + 1.37]
    places = [*ordered, *(a + (b - a) * 0.4871 for a, b in pairwise(ordered)), *ends]
    if symbol.is_integer:
        places = [float(round(x) + step) for x in places for step in (-2, -1, 0, 1, 2)]
    return [x for x in dict.fromkeys(places) if _allows(symbol, x)]


def _allows(symbol: sympy.Symbol, x: float) -> bool:
    if symbol.is_integer and (x % 1 or (symbol.is_odd if x % 2 == 0 else symbol.is_even)):
        return False
    return (symbol.is_zero if x == 0 else symbol.is_negative if x < 0 else symbol.is_positive) is not False


def _start(symbols: Sequence[sympy.Symbol], index: int) -> Point:
    return {symbol: next(x for x in _draws(symbol, index) if _allows(symbol, x)) for symbol in symbols}


def _draws(symbol: sympy.Symbol, index: int) -> Iterator[float]:
    rng = random.Random(f"{symbol.name} {index}")
    for _ in range(200):
        yield float(rng.randint(-9, 9)) if symbol.is_integer else rng.uniform(-1, 1) * _SCALES[index]
    yield 0.0
