"""Find wrong answers that many students share and that no named mistake explains."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, compress
from typing import Literal

from blattwerk.generator.issue.record import Record
from blattwerk.generator.model.exercise import Part
from blattwerk.grader.reports.cohort import Cohort, Topic
from blattwerk.grader.reports.float_values import float_value
from blattwerk.grader.reports.number_patterns import NOISE, Miss, NumberRelation, leads
from blattwerk.grader.results import PartResult
from blattwerk.kinds import Answer, Kind, Line, Options, Reading, Unreadable, lettered, same_answer
from blattwerk.maths.values import Value

FEWEST = 4
SHARE = 0.05  # of those who answered

_UNNAMED = ("wrong", "partial")
_LEVEL = 0.001
_SPELLINGS = 12  # the most common formulas, which are compared by value

PatternKind = NumberRelation | Literal["formula", "choice", "option"]
PatternCounts = Iterator[tuple[PatternKind, Value, int]]


@dataclass(frozen=True)
class Pattern:
    variable: str
    kind: PatternKind
    what: Value  # the other part's variable or a choice's keys; else a number or other value
    count: int
    answered: int
    correct: int


def find_patterns(cohort: Cohort, topic: Topic, records: Mapping[str, Record]) -> Iterator[Pattern]:
    """The patterns in each part of one exercise."""
    students = cohort.students
    for name, part in topic.parts.items():
        column = cohort.column(name)
        is_read = column.of(lambda each: bool(each.value), bool).tolist()
        answers = [*compress(column.parts, is_read)]
        widget = part.kind.widget()
        if isinstance(widget, Options) and part.kind.draws_keys:
            shown = [_options_shown(records.get(id, {}), topic, part) for id in compress(students, is_read)]
            yield from _in_drawn_options(name, answers, shown, widget.several)
            continue
        fewest = max(FEWEST, SHARE * len(answers))
        is_unnamed = column.of(lambda each: bool(each.value) and each.verdict in _UNNAMED, bool).tolist()
        wrong = [student.parts for student in compress(students.values(), is_unnamed)]
        for kind, what, count in _in_part(answers, wrong, name, topic, fewest):
            if count >= fewest:
                correct = sum(answer.verdict == "correct" for answer in answers)
                yield Pattern(name, kind, what, count, len(answers), correct)


def _options_shown(record: Record, topic: Topic, part: Part) -> tuple[str, ...]:
    history = record.get(topic.item.id)
    return history[-1].orders.get(part.name, ()) if history else ()


def _in_part(
    answers: Sequence[PartResult],
    wrong: Sequence[dict[str, PartResult]],
    name: str,
    topic: Topic,
    fewest: float,
) -> PatternCounts:
    """`wrong` has the whole sheet of each student who missed the part with no named mistake."""
    part = topic.parts[name]
    widget = part.kind.widget()
    numbers = [other for other, each in topic.parts.items() if each.kind.widget() == Line(numeric=True)]
    if name in numbers:
        yield from _in_numbers(wrong, name, [other for other in numbers if other != name], fewest)
    elif part.kind.is_mathematical:
        yield from _in_values([parts[name].value for parts in wrong], topic.item.variant.kind(part), fewest)
    elif isinstance(widget, Options):
        yield from _in_choices(answers, len(part.kind.keys), widget.several)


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


def _in_numbers(
    sheets: Sequence[dict[str, PartResult]], name: str, others: Sequence[str], fewest: float
) -> PatternCounts:
    amounts = ((float_value(parts[name].value), float_value(parts[name].truth), parts) for parts in sheets)
    misses = [Miss(answer, truth.value, parts) for answer, truth, parts in amounts if answer and truth]
    while len(misses) >= fewest:
        striking = [
            lead
            for lead in leads(misses, others)
            if sum(lead.fits) >= fewest and _stands_out(sum(lead.fits), len(misses), lead.by_chance)
        ]
        if not striking:
            return
        best = max(striking, key=lambda lead: sum(lead.fits))
        yield best.kind, best.what, sum(best.fits)
        misses = [miss for miss, fits in zip(misses, best.fits, strict=True) if not fits]


def _in_values(answers: Sequence[str], kind: Kind, fewest: float) -> PatternCounts:
    """The same formula, vector, set or other value, in any spelling."""
    readings: list[Reading] = []
    counts: Counter[int] = Counter()
    for text, count in Counter(answers).most_common(_SPELLINGS) if len(answers) >= fewest else ():
        with suppress(Unreadable):
            if reading := kind.read(Answer(text)):
                readings.append(reading)
                counts[
                    next(n for n, r in enumerate(readings) if r is reading or same_answer(kind, r, reading))
                ] += count
    for place, count in counts.most_common():
        if _stands_out(count, len(answers), NOISE):
            yield "formula", readings[place].value, count


def _in_choices(answers: Sequence[PartResult], options: int, several: bool) -> PatternCounts:
    """Find wrong choices that dominate the other wrong ones, or are more frequent than guessing explains."""
    wrong = Counter(answer.value for answer in answers if answer.verdict in _UNNAMED)
    for keys, count in wrong.most_common():
        # With several to tick, most wrong answers lie one tick from the truth.
        rate = 1 / max(1, options if several else options - 1)
        if _stands_out(count, wrong.total(), rate) or _stands_out(count, len(answers), 1 / options):
            yield "choice", keys, count


def _in_drawn_options(
    variable: str, answers: Sequence[PartResult], shown: Sequence[tuple[str, ...]], several: bool
) -> Iterator[Pattern]:
    """Find options that are misjudged more often than guessing explains, among the students who saw them."""
    offered, misjudged = Counter(chain.from_iterable(shown)), Counter[str]()
    for answer, keys in zip(answers, shown, strict=True):
        if answer.verdict in _UNNAMED:
            truth = {key for letter, key in lettered(keys) if letter in answer.truth}
            ticked = set(answer.value.split(","))
            misjudged.update(key for key in keys if key in (ticked ^ truth if several else ticked - truth))
    guessing = 1 / 2 if several else 1 / max([2, *map(len, shown)])
    for key, count in misjudged.most_common():
        if count >= FEWEST and _stands_out(count, offered[key], guessing):
            yield Pattern(variable, "option", key, count, offered[key], offered[key] - count)
