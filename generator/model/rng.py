"""Random draws that come out as exact numbers."""

import hashlib
from collections.abc import Iterable
from itertools import pairwise
from typing import TypeVar

from sympy import Integer, Rational

from blattwerk.maths.values import Number, Numbers

T = TypeVar("T")


class Rng:
    """The source of chance for `draw`. Both ends of every range are included."""

    def __init__(self, *seed: object) -> None:
        from numpy.random import default_rng

        digest = hashlib.sha256("\0".join(map(str, seed)).encode()).digest()
        self.numpy = default_rng(int.from_bytes(digest))

    def integer(self, low: int, high: int) -> Number:
        return Integer(int(self.numpy.integers(int(low), int(high) + 1)))

    def integers(self, count: int, low: int, high: int) -> Numbers:
        return tuple(map(Integer, self.numpy.integers(int(low), int(high) + 1, int(count)).tolist()))

    def distinct(self, count: int, low: int, high: int) -> Numbers:
        """Different integers, in rising order."""
        offsets = self.numpy.choice(int(high - low) + 1, int(count), replace=False)
        return tuple(Integer(low + offset) for offset in sorted(offsets.tolist()))

    def probabilities(self, count: int, denominator: int) -> Numbers:
        """Positive multiples of 1/denominator that add up to 1."""
        cuts = (0, *self.distinct(count - 1, 1, denominator - 1), denominator)
        return tuple(Rational(right - left, denominator) for left, right in pairwise(cuts))

    def choice(self, items: Iterable[T]) -> T:
        listed = in_fixed_order(items)
        return listed[self.numpy.integers(len(listed))]

    def sample(self, items: Iterable[T], count: int) -> tuple[T, ...]:
        shuffled = self.shuffled(items)
        if count > len(shuffled):
            raise ValueError(f"cannot draw {count} out of {len(shuffled)}")
        return shuffled[:count]

    def shuffled(self, items: Iterable[T]) -> tuple[T, ...]:
        listed = in_fixed_order(items)
        return tuple(listed[index] for index in self.numpy.permutation(len(listed)))


def in_fixed_order(items: Iterable[T]) -> list[T]:
    """List the items. A set is sorted, since one of strings has another order in every process."""
    return sorted(items, key=str) if isinstance(items, set | frozenset) else list(items)
