"""For each student, the few classmates whose sheets share the most rare values with their wrong answers.

No other pair of students is compared, so the time grows with the class and not with its square.
"""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import chain, count
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from blattwerk.grader.reports.fits import Key, Work, Works

_CROWD = 40  # Values that more sheets than this hold point to nobody.
_CANDIDATES = 5

Integers = NDArray[np.intp]


class _Shares(NamedTuple):
    """Pairs of students, by their place in the class: the holder's sheet has a run that the giver wrote."""

    givers: NDArray[np.int32]
    holders: NDArray[np.int32]


def candidates(works: Mapping[str, Works], wanted: Collection[str]) -> Iterator[tuple[str, list[str]]]:
    """Each of the `wanted` students with their candidates, the likeliest first."""
    ids, found = list(works), [_Shares(*np.empty((2, 0), np.int32))]
    for topic in sorted({topic for own in works.values() for topic in own}):
        asked = {place: own[topic] for place, own in enumerate(works.values()) if topic in own}
        found += _shares(asked)
    givers, holders = map(np.concatenate, zip(*found, strict=True))
    by_giver = np.split(
        holders[np.argsort(givers, kind="stable")], np.bincount(givers, minlength=len(ids)).cumsum()
    )
    for place, id in enumerate(ids):
        if id in wanted:
            votes = Counter(by_giver[place].tolist())
            del votes[place]
            yield id, [ids[holder] for holder, _ in votes.most_common(_CANDIDATES)]


def _shares(asked: Mapping[int, Work]) -> Iterator[_Shares]:
    """For one exercise: who holds each run with a wrong answer in it, as truths or as what they offered."""
    places, works = np.array([*asked], np.int32), [*asked.values()]
    rows = [each.answers for each in works] + [row for each in works for row in (each.truths, each.offered)]
    table, is_wrong = _numbered(rows), np.zeros((len(works), len(rows[0])), bool)
    is_wrong.flat[[n * len(rows[0]) + at for n, each in enumerate(works) for at in each.wrong]] = True
    for start, end, runs in _runs(table):
        givers = np.flatnonzero(is_wrong[:, start:end].any(axis=1))
        held = runs[len(works) :]
        is_new = np.ones(len(held), bool)
        is_new[1::2] = held[1::2] != held[::2]  # What was offered counts only where it is not the truth.
        which, where = _rare_matches(runs[givers], held[is_new])
        yield _Shares(places[givers[which]], places[np.flatnonzero(is_new)[where] // 2])


def _numbered(rows: Sequence[Sequence[Key | None]]) -> Integers:
    """The table with one number for each distinct key."""
    numbers = dict(zip(set(chain.from_iterable(rows)), count()))
    return np.fromiter(map(numbers.__getitem__, chain.from_iterable(rows)), np.intp).reshape(len(rows), -1)


def _runs(table: Integers) -> Iterator[tuple[int, int, Integers]]:
    """Ranges of neighbouring parts, each with a number for every row that is equal where their values are.

    Short runs outlast a changed answer, and long ones are rare.
    """
    width, base = table.shape[1], table.max() + 1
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
    """The places in `sought` and in `held` of all equal pairs, but for values that a crowd holds."""
    sizes = np.bincount(held, minlength=sought.max(initial=0) + 1)
    firsts, counts = (sizes.cumsum() - sizes)[sought], np.where(sizes[sought] <= _CROWD, sizes[sought], 0)
    offsets = np.arange(counts.sum()) - np.repeat(counts.cumsum() - counts, counts)
    return np.repeat(np.arange(len(sought)), counts), np.argsort(held, kind="stable")[
        np.repeat(firsts, counts) + offsets
    ]
