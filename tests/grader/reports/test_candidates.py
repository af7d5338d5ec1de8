import random
from collections import Counter

import pytest

from blattwerk.grader.reports.candidates import candidates
from blattwerk.grader.reports.fits import Work


def invented_work(rng, width, values):
    truths = tuple(float(rng.randrange(values)) for _ in range(width))
    answers = tuple(rng.choice([truth, truth, None, float(rng.randrange(values))]) for truth in truths)
    wrong = tuple(at for at, answer in enumerate(answers) if answer not in (None, truths[at]))
    return Work(truths, answers, rng.choice([truths, answers]), wrong, ())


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
    rng = random.Random(students)
    works = {
        f"s{n}": {
            t: invented_work(rng, width, values) for t, width in enumerate((1, 6, 2, 4)) if rng.random() < 0.9
        }
        for n in range(students)
    }
    assert dict(candidates(works, works)) == {id: by_comparing_all_pairs(id, works) for id in works}
