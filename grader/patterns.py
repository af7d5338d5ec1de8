"""Where many students miss the truth in the same way, and no named mistake says how."""

import math
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from itertools import accumulate
from typing import Literal, NamedTuple

import sympy

from generator.equality import equal
from generator.exercise import Part
from grader.cohort import Topic
from grader.readings import Amount, amount
from grader.results import PartResult, StudentResult
from grader.typed import Unreadable, read

FEWEST = 4
SHARE = 0.05  # of those who answered

_NOISE = 0.1  # the share of wrong answers that any one everyday slip may have
_GUESS = 1 / 3  # the same, for a small whole number
_LEVEL = 0.001
_SPELLINGS = 12  # the most common formulas, which are compared by value

Kind = Literal["part", "ratio", "offset", "value", "formula", "choice"]
Span = tuple[float, float]


@dataclass(frozen=True)
class Pattern:
    variable: str
    kind: Kind
    what: str | sympy.Expr  # the other part's variable or the choice's keys; else a number or formula
    count: int
    answered: int
    correct: int


class _Miss(NamedTuple):
    answer: Amount
    truth: float
    sheet: dict[str, PartResult]


class _Lead(NamedTuple):
    kind: Kind
    what: str | sympy.Expr
    fits: list[bool]  # for each miss
    by_chance: float


def find_patterns(students: Collection[StudentResult], topic: Topic) -> Iterator[Pattern]:
    numbers = [name for name, part in topic.parts.items() if part.kind == "number"]
    for name, part in topic.parts.items():
        sheets = [s.parts for s in students if name in s.parts and s.parts[name].value]
        wrong = [parts for parts in sheets if parts[name].verdict in ("wrong", "partial")]
        fewest = max(FEWEST, SHARE * len(sheets))
        if len(wrong) < fewest:
            continue
        if part.kind == "number":
            found = _in_numbers(wrong, name, [other for other in numbers if other != name], fewest)
        elif part.kind == "formula":
            found = _in_formulas([parts[name].value for parts in wrong], part)
        else:
            found = _in_choices([parts[name] for parts in sheets], part, len(topic.item.variant.keys(part)))
        correct = sum(parts[name].verdict == "correct" for parts in sheets)
        yield from (Pattern(name, *each, len(sheets), correct) for each in found if each[2] >= fewest)


def _stands_out(count: int, among: int, rate: float) -> bool:
    """The binomial test: whether `count` or more of `among` is very unlikely at this rate."""
    if count <= rate * among:
        return False
    logs = (
        math.lgamma(among + 1) - math.lgamma(k + 1) - math.lgamma(among - k + 1)
        + k * math.log(rate) + (among - k) * math.log1p(-rate)
        for k in range(count, among + 1)
    )  # fmt: skip
    return sum(map(math.exp, logs)) < _LEVEL


Found = Iterator[tuple[Kind, str | sympy.Expr, int]]


def _in_formulas(answers: Sequence[str], part: Part) -> Found:
    groups: Counter[sympy.Expr] = Counter()
    for text, count in Counter(answers).most_common(_SPELLINGS):
        with suppress(Unreadable):
            if reading := read(text, part.symbols):
                groups[next((g for g in groups if equal(g, reading.value)), reading.value)] += count
    for formula, count in groups.most_common():
        if _stands_out(count, len(answers), _NOISE):
            yield "formula", formula, count


def _in_choices(answers: Sequence[PartResult], part: Part, options: int) -> Found:
    """An option stands out among the wrong ones, or is chosen more often than guessing explains."""
    wrong = Counter(answer.value for answer in answers if answer.verdict in ("wrong", "partial"))
    # With several to tick, most wrong answers lie one tick from the truth.
    rate = 1 / max(1, options if part.several else options - 1)
    for keys, count in wrong.most_common():
        if _stands_out(count, wrong.total(), rate) or _stands_out(count, len(answers), 1 / options):
            yield "choice", keys, count


def _in_numbers(
    sheets: Sequence[dict[str, PartResult]], name: str, others: Sequence[str], fewest: float
) -> Found:
    read_in = ((amount(parts[name].value), amount(parts[name].truth), parts) for parts in sheets)
    misses = [_Miss(answer, truth.value, parts) for answer, truth, parts in read_in if answer and truth]
    while len(misses) >= fewest:
        leads = [
            lead
            for lead in _leads(misses, others)
            if sum(lead.fits) >= fewest and _stands_out(sum(lead.fits), len(misses), lead.by_chance)
        ]
        if not leads:
            return
        best = max(leads, key=lambda lead: sum(lead.fits))
        yield best.kind, best.what, sum(best.fits)
        misses = [miss for miss, fits in zip(misses, best.fits, strict=True) if not fits]


def _leads(misses: Sequence[_Miss], others: Sequence[str]) -> Iterator[_Lead]:
    """The commonest relation of each kind. Dealing the answers to other sheets shows its rate by chance."""
    dealt = [
        _Miss(miss.answer, other.truth, other.sheet)
        for shift in range(1, 2 + min(100 // len(misses), len(misses) - 2))
        for miss, other in zip(misses, [*misses[shift:], *misses[:shift]], strict=True)
        if abs(miss.answer.value - other.truth) > miss.answer.slack
    ]

    def by_chance(fits: list[bool]) -> float:
        return max(_NOISE, sum(fits) / max(1, len(fits)))

    for other in others:
        yield _Lead("part", other, _is_part(misses, other), by_chance(_is_part(dealt, other)))
    for kind, span in _RELATIONS.items():
        if (what := _commonest([each for miss in misses if (each := span(miss))])) is None:
            continue
        point = float(what)
        fits, luck = ([_holds(span(miss), point) for miss in group] for group in (misses, dealt))
        rate = (_GUESS if what.denominator == 1 and abs(what) <= 10 else _NOISE) if kind == "value" else 0
        yield _Lead(kind, sympy.Rational(what), fits, rate or by_chance(luck))


def _is_part(misses: Sequence[_Miss], other: str) -> list[bool]:
    truths = (amount(miss.sheet[other].truth) if other in miss.sheet else None for miss in misses)
    return [bool(t and _holds(_value(miss), t.value)) for miss, t in zip(misses, truths, strict=True)]


def _holds(span: Span | None, point: float) -> bool:
    return span is not None and span[0] <= point <= span[1]


def _value(miss: _Miss) -> Span:
    return miss.answer.value - miss.answer.slack, miss.answer.value + miss.answer.slack


def _offset(miss: _Miss) -> Span:
    low, high = _value(miss)
    return low - miss.truth, high - miss.truth


def _ratio(miss: _Miss) -> Span | None:
    if not miss.truth or not miss.answer.value:
        return None
    low, high = _value(miss)
    return (low / miss.truth, high / miss.truth) if miss.truth > 0 else (high / miss.truth, low / miss.truth)


_RELATIONS: dict[Kind, Callable[[_Miss], Span | None]] = {"value": _value, "ratio": _ratio, "offset": _offset}


def _commonest(spans: Sequence[Span]) -> Fraction | None:
    """A simple fraction in the stretch that the most spans cover."""
    edges = sorted(edge for low, high in spans for edge in ((low, -1), (high, 1)))
    if not edges:
        return None
    depths = list(accumulate(-step for _, step in edges))
    deepest = depths.index(max(depths))
    low, high = edges[deepest][0], edges[deepest + 1][0]
    middle = Fraction((low + high) / 2)
    simple = (middle.limit_denominator(2**power) for power in range(40))
    return next((each for each in simple if low <= each <= high), middle)
