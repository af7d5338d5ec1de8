from collections import Counter

import numpy as np
import pytest

from blattwerk.grader.reports.answer_overlap import ClassAnswers
from blattwerk.grader.reports.similar_candidates import candidates


def invented_works(rng, students, width, values):
    is_asked = rng.random(students) < 0.9
    truths, stray = rng.integers(1, values + 1, (2, students, width)) * is_asked[:, None]
    answers = np.choose(rng.integers(0, 4, truths.shape), [truths, truths, 0 * truths, stray])
    offered = np.where(rng.random((students, 1)) < 0.5, truths, answers)
    wrong = (answers > 0) & (answers != truths)
    return ClassAnswers(truths, answers, offered, wrong, wrong, is_asked)


def by_comparing_all_pairs(id, works):
    votes = Counter()
    for topic, own in works[id].items():
        width = len(own.answers)
        for size in sorted({size for size in (1, 2, 3, width) if size <= width}):
            for run in (slice(start, start + size) for start in range(width - size + 1)):
                sheets = {other: theirs[topic] for other, theirs in works.items() if topic in theirs}
                holders = [
                    o for o, w in sheets.items() if own.answers[run] in (w.truths[run], w.offered[run])
                ]
                if len(holders) <= 40 and set(own.wrong) & set(range(width)[run]):
                    votes.update(holder for holder in holders if holder != id)
    return [holder for holder, _ in votes.most_common(5)]


@pytest.mark.parametrize(("students", "values"), [(0, 2), (1, 2), (12, 3), (70, 2), (40, 30)])
def test_candidates_are_those_that_comparing_all_pairs_finds(students, values):
    rng = np.random.default_rng(students)
    topics = [invented_works(rng, students, width, values) for width in (1, 6, 2, 4)]
    works = {n: {t: each.of(n) for t, each in enumerate(topics) if each.is_asked[n]} for n in range(students)}
    expected = [(student, source) for student in works for source in by_comparing_all_pairs(student, works)]
    assert [*candidates(topics, np.ones(students, bool))] == expected
