"""Students whose wrong answers are a classmate's right ones. docs/similar.md explains the method."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from blattwerk.grader.reports import fits
from blattwerk.grader.reports.candidates import candidates
from blattwerk.grader.reports.cohort import Cohort, Topic
from blattwerk.grader.reports.fits import Frequencies, Works, compare
from blattwerk.grader.results import StudentResult
from blattwerk.kinds import Line

LISTED = 0.05  # the largest chance at which a case is listed

_FEWEST = 3  # fitting answers
_COPIED = 0.3  # how likely a copier takes over any one exercise
_KEPT = 0.9  # how likely an answer in it then fits the source
# Pairs divided by the likelihood ratio is a bound, and a loose one: most honest errors fit no sheet at all.
_LOOSENESS = 100  # set with benchmarks/similar.py


@dataclass(frozen=True)
class _Case:
    student: str
    source: str
    fitting: dict[int, tuple[int, ...]]
    evidence: float  # the logarithm of how much likelier the answers are if copied

    @property
    def size(self) -> int:
        return sum(map(len, self.fitting.values()))


def find_similar(cohort: Cohort, topics: Sequence[Topic], listed: float = LISTED) -> list[dict[str, Any]]:
    """The entries of `similar`, the least likely by chance first."""
    variables = [[v for v, part in t.parts.items() if part.kind.is_mathematical] for t in topics]
    works = _works(cohort, topics, variables)
    frequencies = [
        Frequencies({id: own[position] for id, own in works.items() if position in own})
        for position in range(len(topics))
    ]
    ranked = sorted(_unlikely_pairs(works, frequencies, listed), key=lambda each: (each[0], each[1].student))
    return [_entry(case, chance, cohort.students, variables) for chance, case in ranked]


def _works(cohort: Cohort, topics: Sequence[Topic], variables: Sequence[Sequence[str]]) -> dict[str, Works]:
    found: dict[str, Works] = {id: {} for id in cohort.students}
    for position, (topic, names) in enumerate(zip(topics, variables, strict=True)):
        if not names:
            continue
        is_formula = [topic.parts[name].kind.widget() != Line(numeric=True) for name in names]
        for own, work in zip(
            found.values(), fits.works([*map(cohort.column, names)], is_formula), strict=True
        ):
            if work:
                own[position] = work
    return found


def _unlikely_pairs(
    works: Mapping[str, Works], frequencies: Sequence[Frequencies], listed: float
) -> list[tuple[float, _Case]]:
    """Each student's likeliest source with its chance, if that is at most `listed`. A pair comes once."""
    wrong = {id: sum(len(each.wrong) for each in own.values()) for id, own in works.items()}
    tally = Counter(wrong.values())
    found: dict[frozenset[str], tuple[float, _Case]] = {}
    for id, sources in candidates(works, {id for id in works if wrong[id] >= _FEWEST}):
        cases = (_case(id, source, works, frequencies) for source in sources)
        if case := max(filter(None, cases), key=lambda case: case.evidence, default=None):
            # Only students with that many wrong answers could have shown as many that fit.
            pairs = (len(works) - 1) * sum(count for size, count in tally.items() if size >= case.size)
            chance = math.exp(min(0, math.log(pairs / _LOOSENESS) - case.evidence))
            pair = frozenset((id, case.source))
            if chance <= listed and (pair not in found or chance < found[pair][0]):
                found[pair] = chance, case
    return list(found.values())


def _case(
    id: str, source: str, works: Mapping[str, Works], frequencies: Sequence[Frequencies]
) -> _Case | None:
    own, theirs = works[id], works[source]
    compared = {
        topic: compare(each, theirs[topic]) for topic, each in own.items() if each.wrong and topic in theirs
    }
    if sum(len(fitting) for fitting, _ in compared.values()) < _FEWEST:
        return None
    evidence = 0.0
    for topic, (fitting, others) in compared.items():
        if fitting or others:
            honest = frequencies[topic].chance(own[topic], fitting, (id, source)) if fitting else 1
            copied = _KEPT ** len(fitting) * (1 - _KEPT) ** others
            evidence += math.log(1 - _COPIED + _COPIED * copied / honest)
    positions = {topic: fitting for topic, (fitting, _) in compared.items()}
    return _Case(id, source, positions, evidence) if evidence > 0 else None


def _entry(
    case: _Case, chance: float, students: Mapping[str, StudentResult], variables: Sequence[Sequence[str]]
) -> dict[str, Any]:
    own, theirs = students[case.student].parts, students[case.source].parts
    names = [variables[topic][position] for topic, fitting in case.fitting.items() for position in fitting]
    return {
        "student": case.student,
        "source": case.source,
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
