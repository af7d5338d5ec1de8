"""Students whose wrong answers are a classmate's right ones. docs/similar.md explains the method."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import compress, groupby
from operator import itemgetter
from typing import Any

import numpy as np

from blattwerk.grader.reports import answer_overlap
from blattwerk.grader.reports.answer_overlap import ClassAnswers, Frequencies, compare
from blattwerk.grader.reports.cohort import Cohort, Topic
from blattwerk.grader.reports.similar_candidates import candidates
from blattwerk.grader.results import StudentResult
from blattwerk.kinds import Line

LISTED = 0.05  # the largest chance at which a case is listed

_FEWEST = 3  # fitting answers
_COPIED = 0.3  # the probability that a copier copies any one exercise
_KEPT = 0.9  # the probability that an answer in a copied exercise fits the source
# The number of pairs divided by the likelihood ratio bounds the chance. The bound is loose, since most honest
# errors fit no sheet at all, so it is divided by this factor.
_LOOSENESS = 100  # set with benchmarks/similar.py


@dataclass(frozen=True)
class _Case:
    student: int  # by their places in the class
    source: int
    fitting: dict[int, tuple[int, ...]]
    evidence: float  # the logarithm of how much likelier the answers are if copied

    @property
    def size(self) -> int:
        return sum(map(len, self.fitting.values()))


def find_similar(cohort: Cohort, topics: Sequence[Topic], listed: float = LISTED) -> list[dict[str, Any]]:
    """The entries of `similar`, the least likely by chance first."""
    variables = [[v for v, part in t.parts.items() if part.kind.is_mathematical] for t in topics]
    works = [_works(cohort, topic, names) for topic, names in zip(topics, variables, strict=True) if names]
    ids, variables = [*cohort.students], [*filter(None, variables)]
    found = _unlikely_pairs(works, listed) if works else []
    ranked = sorted(found, key=lambda each: (each[0], ids[each[1].student]))
    return [_entry(case, chance, ids, cohort.students, variables) for chance, case in ranked]


def _works(cohort: Cohort, topic: Topic, variables: Sequence[str]) -> ClassAnswers:
    is_formula = [topic.parts[name].kind.widget() != Line(numeric=True) for name in variables]
    return answer_overlap.works([*map(cohort.column, variables)], is_formula)


def _unlikely_pairs(works: Sequence[ClassAnswers], listed: float) -> list[tuple[float, _Case]]:
    """Each student's likeliest source with its chance, if that is at most `listed`. A pair comes once."""
    wrong = np.sum([each.wrong.sum(axis=1) for each in works], axis=0)
    frequencies = cache(lambda topic: Frequencies(works[topic]))
    found: dict[frozenset[int], tuple[float, _Case]] = {}
    for student, pairs in groupby(_promising(works, [*candidates(works, wrong >= _FEWEST)]), itemgetter(0)):
        cases = (_case(student, source, works, frequencies) for _, source in pairs)
        if case := max(filter(None, cases), key=lambda case: case.evidence, default=None):
            # Only students with that many wrong answers could have shown as many that fit.
            tried = (len(wrong) - 1) * int((wrong >= case.size).sum())
            chance = math.exp(min(0, math.log(tried / _LOOSENESS) - case.evidence))
            pair = frozenset((student, case.source))
            if chance <= listed and (pair not in found or chance < found[pair][0]):
                found[pair] = chance, case
    return list(found.values())


def _promising(works: Sequence[ClassAnswers], pairs: Sequence[tuple[int, int]]) -> Iterator[tuple[int, int]]:
    """Keep the pairs in which enough wrong answers occur on the other's sheet.

    This cheap test drops nearly all.
    """
    own, other = np.array(pairs, int).reshape(-1, 2).T
    shared = (
        each.wrong[own]
        & ((each.answers[own] == each.truths[other]) | (each.answers[own] == each.offered[other]))
        for each in works
    )
    return compress(pairs, np.sum([each.sum(axis=1) for each in shared], axis=0) >= _FEWEST)


def _case(
    student: int, source: int, works: Sequence[ClassAnswers], frequencies: Callable[[int], Frequencies]
) -> _Case | None:
    own = {
        t: each.of(student)
        for t, each in enumerate(works)
        if each.is_asked[source] and each.wrong[student].any()
    }
    compared = {topic: compare(each, works[topic].of(source)) for topic, each in own.items()}
    if sum(len(fitting) for fitting, _ in compared.values()) < _FEWEST:
        return None
    evidence = 0.0
    for topic, (fitting, others) in compared.items():
        if fitting or others:
            honest = frequencies(topic).chance(own[topic], fitting, (student, source)) if fitting else 1
            copied = _KEPT ** len(fitting) * (1 - _KEPT) ** others
            evidence += math.log(1 - _COPIED + _COPIED * copied / honest)
    positions = {topic: fitting for topic, (fitting, _) in compared.items()}
    return _Case(student, source, positions, evidence) if evidence > 0 else None


def _entry(
    case: _Case,
    chance: float,
    ids: Sequence[str],
    students: Mapping[str, StudentResult],
    variables: Sequence[Sequence[str]],
) -> dict[str, Any]:
    own, theirs = students[ids[case.student]].parts, students[ids[case.source]].parts
    names = [variables[topic][position] for topic, fitting in case.fitting.items() for position in fitting]
    return {
        "student": ids[case.student],
        "source": ids[case.source],
        "variables": names,
        "answers": [
            {
                "variable": name,
                "answer": own[name].answer,
                "own_truth": own[name].truth,
                "source_truth": theirs[name].truth,
                "source_answer": theirs[name].answer,
            }
            for name in names
        ],
        "chance": float(f"{chance:.1g}"),
    }
