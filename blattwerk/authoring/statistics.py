"""What a sample of variants says about an exercise: how many there are, and what guessing earns."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction

from blattwerk.authoring.check_marks import mark_alone
from blattwerk.generator.issue.item import Item, total_points
from blattwerk.generator.model.draw import identity, store
from blattwerk.generator.model.exercise import Part
from blattwerk.kinds import Answer


@dataclass(frozen=True)
class Statistics:
    seeds: int
    distinct: int
    variants: int | None  # an estimate of how many there are; None if no draw came twice
    redraw_rate: float
    guess: float  # the share of the points that the best fixed answer to each part earns
    idle_mistakes: tuple[str, ...]  # those that applied to no variant, as "part: mistake"
    warnings: Mapping[str, str] = field(default_factory=dict)  # the first message for each cause


def summarise(items: Sequence[Item], attempts: int) -> Statistics:
    """Work out the figures that `verify` reports. `attempts` counts all draws, rejected ones too."""
    seen = Counter(identity(store(item.variant.givens)) for item in items)
    guessed = sum(_guess_earns(items, part) for part in items[0].parts if part.kind.has_value)
    return Statistics(
        seeds=len(items),
        distinct=len(seen),
        variants=_estimate_variants(seen),
        redraw_rate=1 - len(items) / attempts,
        guess=float(guessed / total_points(items[:1])),
        idle_mistakes=_idle_mistakes(items),
    )


def _estimate_variants(seen: Counter[bytes]) -> int | None:
    """Estimate the number of variants N from the repeats: two draws are equal with probability 1/N."""
    draws = seen.total()
    equal_pairs = sum(count * (count - 1) // 2 for count in seen.values())
    return max(len(seen), round(draws * (draws - 1) / 2 / equal_pairs)) if equal_pairs else None


def _guess_earns(items: Sequence[Item], part: Part) -> Fraction:
    """The mean points for always answering with the part's most frequent truth."""
    ((guess, _),) = Counter(item.truth(part) for item in items).most_common(1)
    shares = sum(mark_alone(item, part, Answer(guess)).share for item in items)
    return shares * items[0].points[part.name] / len(items)


def _idle_mistakes(items: Sequence[Item]) -> tuple[str, ...]:
    met = {(part.name, name) for item in items for part in item.parts for name in item.mistakes(part)}
    named = [(part.name, name) for part in items[0].parts for name in part.known_mistakes]
    return tuple(f"{part}: {name}" for part, name in named if (part, name) not in met)
