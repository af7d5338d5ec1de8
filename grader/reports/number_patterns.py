"""What wrong numbers have in common: a value, a ratio to the truth, an offset, or another part's value."""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from itertools import accumulate
from typing import Literal, NamedTuple

import sympy

from blattwerk.grader.reports.float_values import FloatValue, float_value
from blattwerk.grader.results import PartResult

NOISE = 0.1  # the share of wrong answers that any one everyday slip may have

_GUESS = 1 / 3  # the same, for a small whole number
_MARGIN = 1.25  # on a rate that is itself estimated

NumberRelation = Literal["part", "value", "ratio", "offset"]
FloatRange = tuple[float, float]


class Miss(NamedTuple):
    answer: FloatValue
    truth: float
    sheet: dict[str, PartResult]


class Lead(NamedTuple):
    kind: NumberRelation
    what: str | sympy.Expr
    fits: list[bool]  # for each miss
    by_chance: float


def leads(misses: Sequence[Miss], others: Sequence[str]) -> Iterator[Lead]:
    """Yield the commonest relation of each kind, with the rate at which it would hold by chance.

    That rate is estimated by pairing each answer with other students' sheets.
    """
    dealt = [
        Miss(miss.answer, other.truth, other.sheet)
        for shift in range(1, 2 + min(100 // len(misses), len(misses) - 2))
        for miss, other in zip(misses, [*misses[shift:], *misses[:shift]], strict=True)
        if abs(miss.answer.value - other.truth) > miss.answer.slack
    ]

    def by_chance(fits: list[bool]) -> float:
        return max(NOISE, _MARGIN * sum(fits) / max(1, len(fits)))

    spans = [[*map(_value, group)] for group in (misses, dealt)]
    for other in others:
        fits, luck = (_is_part(group, own, other) for group, own in zip((misses, dealt), spans, strict=True))
        yield Lead("part", other, fits, by_chance(luck))
    for kind, span in _RELATIONS.items():
        if (what := _commonest([each for miss in misses if (each := span(miss))])) is None:
            continue
        point = float(what)
        fits, luck = ([_holds(span(miss), point) for miss in group] for group in (misses, dealt))
        rate = (_GUESS if what.denominator == 1 and abs(what) <= 10 else NOISE) if kind == "value" else 0
        yield Lead(kind, sympy.Rational(what), fits, rate or by_chance(luck))


def _is_part(misses: Sequence[Miss], spans: Sequence[FloatRange], other: str) -> list[bool]:
    truths = [float_value(part.truth) if (part := miss.sheet.get(other)) else None for miss in misses]
    return [t is not None and low <= t.value <= high for (low, high), t in zip(spans, truths, strict=True)]


def _holds(span: FloatRange | None, point: float) -> bool:
    return span is not None and span[0] <= point <= span[1]


def _value(miss: Miss) -> FloatRange:
    return miss.answer.value - miss.answer.slack, miss.answer.value + miss.answer.slack


def _offset(miss: Miss) -> FloatRange:
    low, high = _value(miss)
    return low - miss.truth, high - miss.truth


def _ratio(miss: Miss) -> FloatRange | None:
    if not miss.truth or not miss.answer.value:
        return None
    low, high = _value(miss)
    return (low / miss.truth, high / miss.truth) if miss.truth > 0 else (high / miss.truth, low / miss.truth)


_RELATIONS: dict[NumberRelation, Callable[[Miss], FloatRange | None]] = {
    "value": _value,
    "ratio": _ratio,
    "offset": _offset,
}


def _commonest(spans: Sequence[FloatRange]) -> Fraction | None:
    """Return a simple fraction that lies in as many of the intervals as possible."""
    edges = sorted(edge for low, high in spans for edge in ((low, -1), (high, 1)))
    if not edges:
        return None
    depths = list(accumulate(-step for _, step in edges))
    deepest = depths.index(max(depths))
    low, high = edges[deepest][0], edges[deepest + 1][0]
    middle = Fraction((low + high) / 2)
    simple = (middle.limit_denominator(2**power) for power in range(40))
    return next((each for each in simple if low <= each <= high), middle)
