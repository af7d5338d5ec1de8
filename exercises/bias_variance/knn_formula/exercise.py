"""The variance of plain and weighted nearest-neighbour regression, as formulas in σ and k."""

from bisect import bisect_left
from functools import lru_cache

from sympy import Integer, ceiling, sqrt

from blattwerk import Exercise, Number, Rational, Rng, Symbol, require

exercise = Exercise()
sigma, k = Symbol("sigma", positive=True), Symbol("k", positive=True, integer=True)
CANDIDATES = range(1, 256)


@exercise.draw(revision=[1, 2])
def draw(rng: Rng, revision: int = 2) -> dict[str, object]:
    weight = rng.integer(2, 6 if revision == 1 else 15)
    noise, bound = rng.integer(2, 30), rng.integer(1, 40) / 10
    require(5 * bound <= noise <= 30 * bound)
    return {"weight": weight, "noise": noise, "bound": bound}


@exercise.formula(points="1/2", symbols=[sigma, k])
def variance() -> Number:
    return sigma**2 / k


@exercise.formula(points=2, symbols=[sigma, k])
def weighted_variance(weight: Number) -> Number:
    require(weight >= 1, "the weight must be at least 1")
    return sigma**2 * (weight**2 + k - 1) / (weight + k - 1) ** 2


@exercise.step
def threshold(weight: Number, noise: Number, bound: Number) -> Number:
    """The real k at which the variance equals the bound, to a thousandth."""
    half = float(noise / bound / 2)
    return (
        Rational(round(1000 * (half + (half**2 + 2 * half * float(weight**2 - weight)) ** 0.5)), 1000)
        - weight
        + 1
    )


@lru_cache(maxsize=10_000)
def with_neighbours(formula: Number, neighbours: int) -> Number:
    return formula.xreplace({k: Integer(neighbours)})


@lru_cache(maxsize=10_000)
def at(formula: Number, noise: Number, neighbours: int) -> Number:
    return with_neighbours(formula, neighbours).xreplace({sigma: sqrt(noise)})


@exercise.number(points="3/2", count=True, smallest=True, minimum=1)
def smallest_k(weighted_variance: Number, noise: Number, bound: Number) -> int:
    # The variance falls as k grows, so the candidates that meet the bound come last.
    first = bisect_left(CANDIDATES, True, key=lambda n: bool(at(weighted_variance, noise, n) <= bound))
    require(first < len(CANDIDATES), f"no k up to {CANDIDATES[-1]} meets the bound")
    return CANDIDATES[first]


variance.was_worth(1, revision=1)
smallest_k.was_worth(1, revision=1)
variance.mistakes(
    weights_not_squared=lambda: sigma**2,
    divides_by_k_squared=lambda: sigma**2 / k**2,
    sigma_not_squared=lambda: sigma / k,
)
weighted_variance.mistakes(weights_not_squared=lambda: sigma**2, weights_ignored=lambda: sigma**2 / k)
weighted_variance.mistakes(
    credit="1/2",
    only_divisor_squared=lambda weight: sigma**2 / (weight + k - 1),
    one_neighbour_too_many=lambda weight: sigma**2 * (weight**2 + k) / (weight + k) ** 2,
)
smallest_k.mistakes(weights_ignored=lambda noise, bound: ceiling(noise / bound))
smallest_k.mistakes(credit="1/2", rounded_down=lambda smallest_k: smallest_k - 1)
