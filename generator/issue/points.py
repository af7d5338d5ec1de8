"""Sharing a sheet's points for an exercise among its parts."""

from fractions import Fraction
from functools import lru_cache


@lru_cache(maxsize=1024)
def share_out(weights: tuple[Fraction, ...], total: float | None) -> tuple[Fraction, ...]:
    """Split `total` in proportion to the weights, into hundredths that add up to it."""
    if total is None:
        return weights
    weights = weights if any(weights) else (Fraction(1),) * len(weights)  # tests that are all worth 0
    whole = round(total * 100)
    ideal = [weight * whole / sum(weights) for weight in weights]
    shares = [int(share) for share in ideal]
    by_remainder = sorted(range(len(ideal)), key=lambda index: shares[index] - ideal[index])
    for index in by_remainder[: whole - sum(shares)]:
        shares[index] += 1
    return tuple(Fraction(share, 100) for share in shares)
