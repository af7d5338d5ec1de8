"""For each student, the few classmates whose sheets share the most rare values with their wrong answers.

No other pair of students is compared, so the time grows with the class and not with its square.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from blattwerk.grader.reports.answer_overlap import ClassAnswers

_CROWD = 40  # A value that is on more sheets than this is too common to be evidence.
_CANDIDATES = 5

Integers = NDArray[np.intp]


class _Shares(NamedTuple):
    """Pairs of students, by index: the giver's answers to some parts occur on the holder's sheet."""

    givers: NDArray[np.int32]
    holders: NDArray[np.int32]


def candidates(topics: Sequence[ClassAnswers], wanted: NDArray[np.bool_]) -> Iterator[tuple[int, int]]:
    """Each of the `wanted` students with each of their candidates, the likeliest first."""
    found = [_Shares(*np.empty((2, 0), np.int32)), *(each for works in topics for each in _shares(works))]
    givers, holders = map(np.concatenate, zip(*found, strict=True))
    ends = np.bincount(givers, minlength=len(wanted)).cumsum()
    by_giver = np.split(holders[np.argsort(givers, kind="stable")], ends)
    for student in np.flatnonzero(wanted).tolist():
        votes = Counter(by_giver[student].tolist())
        del votes[student]
        yield from (
            (student, holder) for holder in sorted(votes, key=votes.__getitem__, reverse=True)[:_CANDIDATES]
        )


def _shares(works: ClassAnswers) -> Iterator[_Shares]:
    """For one exercise, pair students whose wrong answers are another's truths or own answers.

    Runs of neighbouring parts are compared, and only those that contain a wrong answer.
    """
    students, width = works.answers.shape
    sheets = np.stack([works.truths, works.offered], axis=1).reshape(-1, width)  # two rows for each student
    for start, end, runs in _runs(np.concatenate([works.answers, sheets], dtype=np.intp)):
        givers, held = np.flatnonzero(works.wrong[:, start:end].any(axis=1)), runs[students:]
        counts = np.repeat(works.is_asked, 2)
        counts[1::2] &= held[1::2] != held[::2]  # What was offered counts only where it is not the truth.
        which, where = _rare_matches(runs[givers], held[counts])
        yield _Shares(givers[which].astype(np.int32), (np.flatnonzero(counts)[where] // 2).astype(np.int32))


def _runs(table: Integers) -> Iterator[tuple[int, int, Integers]]:
    """Yield ranges of neighbouring parts, with an id for each row. Rows with equal values get equal ids.

    Ranges have one to three parts, or all. Short ones still match if one answer was changed, and long ones
    seldom match by chance.
    """
    width, base = table.shape[1], table.max(initial=0) + 1
    runs = list(table.T)
    for size in range(1, width + 1):
        if size > 1:  # Of the longer ones, only that from the first part is needed.
            starts = range(width - size + 1 if size <= 3 else 1)
            runs = [
                np.unique(runs[at] * base + table[:, at + size - 1], return_inverse=True)[1] for at in starts
            ]
        if size <= 3 or size == width:
            yield from ((start, start + size, numbers) for start, numbers in enumerate(runs))


def _rare_matches(sought: Integers, held: Integers) -> tuple[Integers, Integers]:
    """Return the indexes of all equal pairs in `sought` and `held`, except for very common values."""
    sizes = np.bincount(held, minlength=sought.max(initial=0) + 1)
    sizes[(sizes > _CROWD) | (np.bincount(sought, minlength=len(sizes)) == 0)] = 0
    kept = np.flatnonzero(sizes[held])
    by_value = kept[np.argsort(held[kept], kind="stable")]
    firsts, counts = (sizes.cumsum() - sizes)[sought], sizes[sought]
    offsets = np.arange(counts.sum()) - np.repeat(counts.cumsum() - counts, counts)
    return np.repeat(np.arange(len(sought)), counts), by_value[np.repeat(firsts, counts) + offsets]
