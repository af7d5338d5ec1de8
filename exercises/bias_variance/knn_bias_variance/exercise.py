"""Bias, variance and the best k of nearest-neighbour regression on a fixed design."""

from collections.abc import Sequence
from itertools import accumulate

from sympy import sqrt

from blattwerk import Exercise, Number, Numbers, Rng, mean, require

exercise = Exercise()


@exercise.draw
def draw(rng: Rng) -> dict[str, object]:
    x0, f0, k = rng.integer(7, 12), rng.integer(9, 15), rng.integer(2, 4)
    offsets, rises, sigma2 = design(rng, best=int(rng.integer(1, 5)))
    xs, fs = [x0 + offset for offset in sorted(offsets)], [f0 + rises[offset] for offset in sorted(offsets)]
    require(min(fs) >= 0 and sum(nearest(xs, fs, x0)[:k]) % k)
    return {"xs": xs, "fs": fs, "x0": x0, "f0": f0, "sigma2": sigma2, "k": k}


def design(rng: Rng, best: int) -> tuple[list[int], dict[int, int], int]:
    """Points around x0 and a noise for which this k is best, so that no k is a good guess."""
    while True:
        signs = [2 * bit - 1 for bit in rng.numpy.integers(0, 2, 7).tolist()]
        distances = sorted((rng.numpy.permutation(7)[:5] + 1).tolist())
        slope, bend, sigma2 = rng.numpy.integers([1, 1, 2], [9, 4, 13]).tolist()
        offsets = [sign * distance for sign, distance in zip(signs, distances, strict=False)]
        # A curve through (x0, f0), so that far neighbours tend to be worse ones.
        rises = {x: round((signs[5] * slope * x + signs[6] * bend * x**2) / 8) for x in offsets}
        risks = [(total / k) ** 2 + sigma2 / k for k, total in enumerate(accumulate(rises.values()), 1)]
        if min(offsets) < 0 < max(offsets) and risks.index(min(risks)) + 1 == best:
            return offsets, rises, sigma2


@exercise.step
def nearest(xs: Sequence[Number], fs: Sequence[Number], x0: Number) -> Numbers:
    by_distance = {abs(x - x0): f for x, f in zip(xs, fs, strict=False)}
    require(len(by_distance) == len(xs) == len(fs), "each x needs one f, and its own distance")
    return tuple(by_distance[distance] for distance in sorted(by_distance))


@exercise.number(points=1)
def mean_prediction(nearest: Numbers, k: Number) -> Number:
    require(1 <= k <= len(nearest), "k must lie between 1 and the number of points")
    return mean(nearest[:k])


@exercise.number(points=1)
def bias(mean_prediction: Number, f0: Number) -> Number:
    return mean_prediction - f0


@exercise.number(points=1, minimum=0)
def variance(sigma2: Number, k: Number) -> Number:
    return sigma2 / k


@exercise.number(points=1, minimum=0)
def expected_error(bias: Number, variance: Number, sigma2: Number) -> Number:
    return bias**2 + variance + sigma2


@exercise.step
def errors(nearest: Numbers, f0: Number, sigma2: Number) -> list[Number]:
    return [expected_error(mean(nearest[:k]) - f0, sigma2 / k, sigma2) for k in range(1, len(nearest) + 1)]


@exercise.number(points=2, count=True, minimum=1)
def best_k(errors: Numbers) -> int:
    require(errors.count(min(errors)) == 1, "two values of k are equally good")
    return errors.index(min(errors)) + 1


mean_prediction.mistakes(first_k_points=lambda fs, k: mean(fs[:k]))
bias.mistakes(credit="1/2", sign_of_bias=lambda bias: -bias)
variance.mistakes(
    divides_by_k_squared=lambda sigma2, k: sigma2 / k**2,
    sigma_not_squared=lambda sigma2, k: sqrt(sigma2) / k,
    divides_by_n=lambda sigma2, xs: sigma2 / len(xs),
)
expected_error.mistakes(
    credit="1/2",
    bias_not_squared=lambda bias, variance, sigma2: bias + variance + sigma2,
    noise_forgotten=lambda bias, variance: bias**2 + variance,
)
