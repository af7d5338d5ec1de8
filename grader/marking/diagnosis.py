"""Finding the slip behind a wrong answer, unless it may fit by chance. docs/slips.md has the method."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import sympy

from blattwerk.generator.model.exercise import Part
from blattwerk.generator.model.variant import Variant
from blattwerk.grader.marking.simplicity import rarity
from blattwerk.grader.marking.slips import WEIGHTS, Reworking, slips
from blattwerk.kinds import Carried, Mark, Numeric, Slip
from blattwerk.maths.equality import as_fraction
from blattwerk.maths.values import Value

# How much likelier the answers must be under a slip than by chance. Set with benchmarks/slips.py.
TO_EXPLAIN = 0.7
TO_CREDIT = 8.0

_FAR = 3  # An answer off by this factor, or in sign, counts as this many times rarer.
_WHOLE = 0.75  # People favour whole numbers.
_COPIED = 2  # the rarity of an answer that is one of the givens

UNEXPLAINED = ("wrong", "partial")


@dataclass(frozen=True)
class Diagnosis:
    slip: Slip
    value: Value  # the part's exact value under the slip
    repeats: str = ""  # the earlier part that shows the same slip


class Diagnoser:
    """Finds slips in one student's answers to one exercise.

    The caller adds to `marks` and `earlier` after each part is marked.
    """

    def __init__(self, variant: Variant, marks: Mapping[str, Mark], earlier: Mapping[str, Carried]) -> None:
        self.variant, self.marks, self.earlier = variant, marks, earlier
        self._reworkings: dict[str, Reworking] = {}

    def diagnose(self, part: Part, mark: Mark) -> Diagnosis | None:
        """Find the slip behind a wrong answer.

        One that an earlier part showed is tried before any new one.
        """
        if mark.reading is None or not part.kind.has_value:
            return None
        for name, before in self.marks.items():
            if before.slip and (value := self._fit(part, mark, before.slip)) is not None:
                return Diagnosis(before.slip, value, before.repeats or name)
        if mark.verdict not in UNEXPLAINED:
            return None
        return max(self._likely(part, mark), key=lambda each: bool(each.repeats), default=None)

    def _likely(self, part: Part, mark: Mark) -> Iterator[Diagnosis]:
        """The slips that fit and are unlikely to do so by chance, the commonest first."""
        assert mark.reading is not None
        candidates = slips(self.variant, part, mark.reading.value)
        evidence = self._rarity(part, mark) / sum(WEIGHTS[slip.kind] for slip in candidates)
        missed = dict(self._missed())
        strongest, is_explained = max(missed.values(), default=0), False
        for slip in candidates:
            odds = WEIGHTS[slip.kind] * evidence
            if (is_explained or odds < TO_EXPLAIN) and odds * strongest < TO_CREDIT:
                return
            if (value := self._fit(part, mark, slip)) is None:
                continue
            if value == slip.used and self.variant.truth(part) == slip.stated:
                continue  # The part merely asks for the given, so naming the slip would state the truth.
            for other, support in missed.items():
                is_clear = odds * support >= TO_CREDIT
                if is_clear and self._fit(other, self.marks[other.name], slip) is not None:
                    yield Diagnosis(slip, value, other.name)
                    return
            if odds >= TO_EXPLAIN:
                is_explained = True  # From here on, only a slip that repeats an earlier one would do better.
                yield Diagnosis(slip, value)

    def _missed(self) -> Iterator[tuple[Part, float]]:
        """Yield the earlier parts that were answered wrongly, each with the rarity of its answer."""
        for name, mark in self.marks.items():
            part = self.variant.exercise.model.parts[name]
            if mark.verdict in (*UNEXPLAINED, "mistake") and mark.reading and part.kind.has_value:
                yield part, self._rarity(part, mark)

    def _fit(self, part: Part, mark: Mark, slip: Slip) -> Value:
        """The part's value under the slip if the answer is that value, and None otherwise."""
        if part.name not in self._reworkings:
            self._reworkings[part.name] = Reworking(self.variant, part, self.earlier)
        assert mark.reading is not None
        return self._reworkings[part.name].fit(slip, mark.reading)

    @cached_property
    def _given_values(self) -> set[Value]:
        return {given for given in self.variant.givens.values() if isinstance(given, sympy.Expr)}

    def _is_picked(self, value: Value, truth: Value) -> bool:
        """Whether the answer and the truth come from one given list, such as a list of thresholds."""
        lists = (given for given in self.variant.givens.values() if isinstance(given, tuple))
        return any(truth in given and value in given for given in lists)

    def _rarity(self, part: Part, mark: Mark) -> float:
        """Estimate how unlikely this answer is by chance: 20 means about one wrong answer in 20."""
        assert mark.reading is not None
        kind, value, truth = self.variant.kind(part), mark.reading.value, self.variant.truth(part)
        if isinstance(value, sympy.Expr) and (value in self._given_values or self._is_picked(value, truth)):
            return _COPIED
        rare = min(rarity(value, truth), 10**9)
        if not isinstance(value, sympy.Rational) or not isinstance(kind, Numeric):
            return rare
        centre, radius = kind.window(value)
        # A wide tolerance tells few answers apart, however many digits they have.
        rare = max(1, min(rare, int(abs(centre) / radius / 4))) if radius else rare
        if value.is_Integer:
            return rare * _WHOLE
        return rare * _FAR if _is_far(Fraction(value.p, value.q), truth) else rare


def _is_far(answer: Fraction, truth: Value) -> bool:
    """Whether the answer is far from the truth in sign or size. Random miscalculations seldom are."""
    wanted = as_fraction(truth)
    return bool(wanted and not 1 / _FAR < answer / wanted < _FAR)
