"""Sharing a sheet's points for an exercise among its parts."""

from fractions import Fraction
from functools import lru_cache


@lru_cache(maxsize=1024)
def share_out(weights: tuple[Fraction, ...], total: float | None) -> tuple[Fraction, ...]:
    """Split `total` in proportion to the weights, into hundredths that add up to it.

    Without a `total`, the weights are the points: three parts of 1/3 are worth 0.34, 0.33 and 0.33.
    """
    whole = round(100 * (sum(weights) if total is None else total))
    weights = weights if any(weights) else (Fraction(1),) * len(weights)  # tests that are all worth 0
    ideal = [weight * whole / sum(weights) for weight in weights]
    shares = [int(share) for share in ideal]
    by_remainder = sorted(range(len(ideal)), key=lambda index: shares[index] - ideal[index])
    for index in by_remainder[: whole - sum(shares)]:
        shares[index] += 1
    return tuple(Fraction(share, 100) for share in shares)
