"""Which answers fit a classmate's sheet, and how rarely that happens in this class by itself."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache, partial
from typing import Any, NamedTuple

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from blattwerk.grader.reports.cohort import NOT_ASKED, Column
from blattwerk.grader.reports.float_values import float_value
from blattwerk.grader.results import PartResult
from blattwerk.maths.rounding import DIGITS, PLACES

# Answers are compared by key: a number as the sheet's rule rounds it, or a formula's text.
AnswerKey = float | str
Keys = tuple[int, ...]  # Within a part, each key has a number. 0 stands for none.
ClassTable = NDArray[Any]  # a row for each student, and a column for each part

SAMPLE = 1000  # sheets from which frequencies are taken, so that a look-up costs the same in any class
_GUESSABLE = 20
_RIGHT = ("correct", "imprecise")


class ExerciseAnswers(Struct, frozen=True, gc=False):
    """One student's work on one exercise, by position of the part."""

    truths: Keys
    answers: Keys
    offered: Keys  # what others could copy: the answers, or the truths if most answers are unexplained errors
    wrong: tuple[int, ...]
    commonplace: tuple[int, ...]  # wrong answers at which two honest students may well both arrive


class ClassAnswers(NamedTuple):
    """The whole class's work on one exercise. Each table has a row for each student."""

    truths: ClassTable
    answers: ClassTable
    offered: ClassTable
    wrong: ClassTable
    commonplace: ClassTable
    is_asked: NDArray[np.bool_]

    def of(self, student: int) -> ExerciseAnswers:
        truths, answers, offered = (tuple(table[student].tolist()) for table in self[:3])
        wrong, commonplace = (tuple(np.flatnonzero(table[student]).tolist()) for table in self[3:5])
        return ExerciseAnswers(truths, answers, offered, wrong, commonplace)


def works(columns: Sequence[Column], is_formula: Sequence[bool]) -> ClassAnswers:
    """Build the class's tables for one exercise, from one column for each of its parts."""
    facts = [
        column.of(partial(_facts, formula, {None: 0}), np.dtype((np.int32, 6)))
        for column, formula in zip(columns, is_formula, strict=True)
    ]
    tables: list[ClassTable] = [*np.stack(facts, axis=1).transpose(2, 0, 1)]
    truths, answers, *flags = tables
    asked, wrong, unexplained, commonplace = (table > 0 for table in flags)
    is_own = 2 * (wrong & unexplained).sum(axis=1) <= (answers > 0).sum(axis=1)
    offered = np.where(is_own[:, None], answers, truths)
    return ClassAnswers(truths, answers, offered, wrong, wrong & commonplace, asked.sum(axis=1) > 0)


def _facts(is_formula: bool, numbers: dict[AnswerKey | None, int], part: PartResult) -> tuple[int, ...]:
    """The truth and the answer, and whether the part is asked, wrong, unexplained and commonplace."""
    truth, answer = key(part.truth, is_formula), key(part.value, is_formula)
    return (
        numbers.setdefault(truth, len(numbers)),
        numbers.setdefault(answer, len(numbers)),
        part is not NOT_ASKED,
        answer not in (None, truth) and part.verdict not in _RIGHT,
        part.verdict == "wrong",
        bool(part.mistake or part.slip or (answer is not None and _is_guessable(answer))),
    )


def _is_guessable(answer: AnswerKey) -> bool:
    return isinstance(answer, str) or (answer.is_integer() and abs(answer) <= _GUESSABLE)


@lru_cache(maxsize=1 << 16)
def key(text: str, is_formula: bool) -> AnswerKey | None:
    if not text or is_formula:
        return text or None
    if (number := float_value(text)) is None:
        return None
    if abs(number.value) < 1e-12:
        return 0.0
    places = max(PLACES, DIGITS - 1 - math.floor(math.log10(abs(number.value))))
    return round(number.value * (1 + 1e-12), places)  # Ties go away from zero, as on paper.


def compare(own: ExerciseAnswers, source: ExerciseAnswers) -> tuple[tuple[int, ...], int]:
    """Return the positions of wrong answers that equal the source's truth or answer, and how many do not."""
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

    def __init__(self, works: ClassAnswers) -> None:
        self.sample = {place: works.of(place) for place in np.flatnonzero(works.is_asked)[:SAMPLE].tolist()}
        self.holders: defaultdict[tuple[int, int], set[int]] = defaultdict(set)
        for id, each in self.sample.items():
            for entry in {*enumerate(each.truths), *enumerate(each.offered)}:
                self.holders[entry].add(id)
        self.columns = list(zip(*(each.truths for each in self.sample.values()), strict=True))
        self.rates: dict[tuple[int, ...], float] = {}

    def chance(self, own: ExerciseAnswers, positions: tuple[int, ...], pair: Iterable[int]) -> float:
        """Estimate the probability that a classmate's sheet fits these answers by chance.

        The parts of an exercise depend on each other, so they are counted together. The estimate starts from
        how often any two sheets agree in these parts, and rises with each further sheet that has these
        values.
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
