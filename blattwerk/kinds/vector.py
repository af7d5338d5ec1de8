"""A vector or a point, which may be written as a row or as a column."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, Literal

import sympy

from blattwerk.kinds.base.grid.cells import Cells, build, entries_of, form_of, shape_of
from blattwerk.kinds.base.grid.compare_entries import compare_entries
from blattwerk.kinds.base.grid.kind import GridKind, GridOptions
from blattwerk.kinds.base.kind import Kind, Public
from blattwerk.kinds.base.marks import Match
from blattwerk.maths.equality import as_fraction, equal
from blattwerk.maths.values import Value
from blattwerk.reader.language import pattern
from blattwerk.reader.shapes.rows import Arrangement, Shape
from blattwerk.verdicts import NEEDS_A_PERSON, Note

_COARSE_SIZE = Fraction(3, 10)  # smaller entries, rounded too coarsely, fit nearly any direction
_EITHER_SIGN = re.compile(r"^([^=]{0,40}= ?)?± ?(?=[^,;]*[(\[])")
_ANY_MULTIPLE = r"^([^=]{0,40}= ?)?(?:[a-zαλμ] ?\* ?(?=[(\[\\])|<span> ?[{(](.*)[})]$)"


@dataclass(frozen=True, kw_only=True)
class VectorOptions(GridOptions):
    public = (*GridOptions.public, Public("up_to", lambda kind: kind.up_to, lambda what: {"up_to": what}))

    up_to: Literal["scale", "sign"] | None = None

    def build(self) -> "Vector":
        if self.up_to not in ("scale", "sign", None):
            raise ValueError(f'`up_to` is "scale" or "sign", not {self.up_to!r}')
        return Vector(up_to=self.up_to, **self._shared())


@dataclass(frozen=True, kw_only=True)
class Vector(GridKind):
    """With `up_to`, the opposite vector is right as well, or every multiple but zero."""

    name = "vector"
    options = VectorOptions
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
        return super()._arrangements(text)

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


def _direction(reading: Cells, outcomes: list[Match]) -> Match:
    """Judge a direction as a whole, since some factor fits any single entry."""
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
    """For each usual rounding, the middle of the factors that round to the entries read."""
    for places in (2, 3, 4):
        slack = Fraction(1, 2 * 10**places)
        low = max(got / each - slack / abs(each) for got, each in real)
        high = min(got / each + slack / abs(each) for got, each in real)
        if low <= high and low * high > 0:
            yield sympy.Rational((low + high) / 2)
