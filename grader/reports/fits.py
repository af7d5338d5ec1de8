"""Which answers fit a classmate's sheet, and how rarely that happens in this class by itself."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import islice

import numpy as np
from msgspec import Struct

from blattwerk.grader.reports.amounts import amount
from blattwerk.grader.reports.cohort import NOT_ASKED, Column
from blattwerk.grader.results import PartResult
from blattwerk.maths.rounding import DIGITS, PLACES

# Answers are compared by key: a number as the sheet's rule rounds it, or a formula's text.
Key = float | str
Keys = tuple[Key | None, ...]

SAMPLE = 1000  # sheets from which frequencies are taken, so that a look-up costs the same in any class
_GUESSABLE = 20
_RIGHT = ("correct", "imprecise")


class Work(Struct, frozen=True, gc=False):
    """One student's work on one exercise, by position of the part."""

    truths: Keys
    answers: Keys
    offered: Keys  # the answers, unless they are mostly foreign to this sheet themselves
    wrong: tuple[int, ...]
    commonplace: tuple[int, ...]  # wrong answers at which two honest students may well both arrive


Works = dict[int, Work]  # one student's, by the topic's position


def works(columns: Sequence[Column], is_formula: Sequence[bool]) -> list[Work | None]:
    """Each student's work on one exercise, from a column for each of its parts. None if it was not asked."""
    pairs = list(zip(columns, is_formula, strict=True))
    truths, answers = (
        zip(*(_keys(column, field, formula) for column, formula in pairs), strict=True)
        for field in ("truth", "value")
    )
    is_asked = np.any([column.of(lambda part: part is not NOT_ASKED, bool) for column in columns], axis=0)
    rows = zip(zip(*(column.parts for column in columns), strict=True), truths, answers, strict=True)
    return [_work(*row) if asked else None for row, asked in zip(rows, is_asked.tolist(), strict=True)]


def _keys(column: Column, field: str, is_formula: bool) -> list[Key | None]:
    keys: list[Key | None] = column.of(lambda part: key(getattr(part, field), is_formula)).tolist()
    return keys


def _work(parts: Sequence[PartResult], truths: Keys, answers: Keys) -> Work:
    if answers == truths:
        return Work(truths, truths, truths, (), ())  # Sharing them saves memory.
    wrong, commonplace, unexplained = [], [], 0
    for position, (part, answer) in enumerate(zip(parts, answers, strict=True)):
        if part.verdict not in _RIGHT and answer is not None and answer != truths[position]:
            wrong.append(position)
            unexplained += part.verdict == "wrong"
            if part.mistake or part.slip or _is_guessable(answer):
                commonplace.append(position)
    is_own = 2 * unexplained <= len(answers) - answers.count(None)
    return Work(truths, answers, answers if is_own else truths, tuple(wrong), tuple(commonplace))


def _is_guessable(answer: Key) -> bool:
    return isinstance(answer, str) or (answer.is_integer() and abs(answer) <= _GUESSABLE)


@lru_cache(maxsize=1 << 16)
def key(text: str, is_formula: bool) -> Key | None:
    if not text or is_formula:
        return text or None
    if (number := amount(text)) is None:
        return None
    if abs(number.value) < 1e-12:
        return 0.0
    places = max(PLACES, DIGITS - 1 - math.floor(math.log10(abs(number.value))))
    return round(number.value * (1 + 1e-12), places)  # Ties go away from zero, as on paper.


def compare(own: Work, source: Work) -> tuple[tuple[int, ...], int]:
    """The wrong answers that are the source's truth or answer, and how many are neither."""
    fitting, others = [], 0
    for position in own.wrong:
        answer = own.answers[position]
        if own.truths[position] == source.truths[position]:
            continue  # The same question invites the same slips.
        if answer == source.truths[position]:
            fitting.append(position)
        elif answer != source.offered[position]:
            others += 1
        elif position not in own.commonplace or position not in source.wrong:
            fitting.append(position)
    return tuple(fitting), others


class Frequencies:
    """How often the values of one exercise occur together on the class's sheets."""

    def __init__(self, works: Mapping[str, Work]) -> None:
        self.sample = dict(islice(works.items(), SAMPLE))
        self.holders: defaultdict[tuple[int, Key | None], set[str]] = defaultdict(set)
        for id, each in self.sample.items():
            for entry in {*enumerate(each.truths), *enumerate(each.offered)}:
                self.holders[entry].add(id)
        self.columns = list(zip(*(each.truths for each in self.sample.values()), strict=True))
        self.rates: dict[tuple[int, ...], float] = {}

    def chance(self, own: Work, positions: tuple[int, ...], pair: Iterable[str]) -> float:
        """The probability that a classmate's sheet fits these answers by chance.

        The parts of an exercise depend on each other, so they are counted together. The rate at which any
        two sheets agree in them is the prior; the other sheets that hold these very values correct it.
        """
        holders = sorted((self.holders[position, own.answers[position]] for position in positions), key=len)
        others = set.intersection(*holders).difference(pair)
        return (1 + len(others)) / (1 / self._rate(positions) + len(self.sample))

    def _rate(self, positions: tuple[int, ...]) -> float:
        if positions not in self.rates:
            counts = Counter(zip(*(self.columns[position] for position in positions), strict=True))
            agreeing = sum(math.comb(count, 2) for count in counts.values())
            self.rates[positions] = (agreeing + 1) / (math.comb(len(self.sample), 2) + 1)
        return self.rates[positions]
