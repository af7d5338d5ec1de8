"""Choosing k for nearest-neighbour regression by cross-validation, on personal data with given folds."""

from typing import Any

import numpy as np

from blattwerk import Data, Exercise, Number, Numbers, Rng, require

exercise = Exercise()
Array = np.ndarray
Frame = Any
FEATURES, ROWS, FOLDS = ["age", "income", "minutes"], 200, 5
SIZES = range(20, 161, 20)


@exercise.draw
def draw(rng: Rng, plot: bool = True) -> dict[str, object]:
    random = rng.numpy
    z = np.clip(random.normal(size=(3, ROWS)), -2.4, 2.4)
    effects = random.uniform(12, 26, 3)
    signal = effects[0] * np.cos(1.5 * z[0]) + effects[1] * z[1] + effects[2] * np.tanh(2 * z[2])
    columns = {
        "age": (46 + 11 * z[0]).round(1),
        "income": (3300 * np.exp(0.3 * z[1])).round().astype(int),
        "minutes": (30 + 9 * z[2]).round(1),
        "spend": (220 + signal + random.normal(0, random.uniform(9, 30), ROWS)).round(2),
        "fold": random.permutation(ROWS) % FOLDS + 1,
    }
    candidates = (1, rng.integer(2, 4), rng.integer(5, 9), rng.integer(10, 16), rng.integer(20, 40))
    k = rng.choice(k for k in range(3, 13) if k not in candidates)
    return {
        "customers": Data(columns, file="customers.csv"),
        "held_out": rng.integer(1, FOLDS),
        "k": k,
        "candidates": candidates,
    }


def errors_by_k(train: Array, test: Array, scale: Any) -> Array:
    """The mean squared error for k = 1, 2, …. The last column is the target; centring moves no distance."""
    features = zip(test.T, train.T, np.broadcast_to(scale, len(FEATURES)), strict=False)
    distances = sum((np.subtract.outer(own, others) / unit) ** 2 for own, others, unit in features)
    targets = train[np.argsort(distances, axis=1), -1]
    predictions = targets.cumsum(axis=1) / np.arange(1, len(train) + 1)
    return np.asarray(((predictions - test[:, -1:]) ** 2).mean(axis=0))


def spread(rows: Array) -> Any:
    return rows[:, :-1].std(axis=0)


@exercise.step
def splits(customers: Frame) -> list[tuple[Array, Array]]:
    rows, folds = customers[[*FEATURES, "spend"]].to_numpy(float), customers["fold"].to_numpy()
    return [(rows[folds != fold], rows[folds == fold]) for fold in range(1, FOLDS + 1)]


@exercise.step
def fold_errors(splits: list[tuple[Array, Array]]) -> Array:
    """By fold and k. A data set on which equal distances could decide a neighbour is drawn again."""
    found = np.array([errors_by_k(train, test, spread(train)) for train, test in splits])
    backwards = np.array([errors_by_k(train[::-1], test, spread(train)) for train, test in splits])
    require(np.allclose(found[:, :40], backwards[:, :40], rtol=1e-9))
    return found


@exercise.number(points=1, approximate=True, minimum=0)
def training_mean(customers: Frame, held_out: Number) -> Any:
    require(1 <= held_out <= FOLDS, f"held_out must lie between 1 and {FOLDS}")
    return customers.loc[customers["fold"] != int(held_out), "income"].mean()


@exercise.number(points=3, approximate=True, minimum=0)
def cv_error(fold_errors: Array, k: Number) -> Any:
    require(1 <= k <= SIZES[0], f"k must lie between 1 and {SIZES[0]}")
    return fold_errors[:, int(k) - 1].mean()


@exercise.step
def candidate_errors(fold_errors: Array, candidates: Numbers) -> list[float]:
    require(
        len(candidates) > 1 and 1 <= min(candidates) <= max(candidates) <= 40, "give several k from 1 to 40"
    )
    return [fold_errors[:, int(k) - 1].mean() for k in candidates]


@exercise.number(points=2, count=True, minimum=1)
def best_k(candidate_errors: list[float], candidates: Numbers) -> Number:
    (best, k), (second, _), *_ = sorted(zip(candidate_errors, candidates, strict=True))
    require(second > 1.01 * best, "no k is clearly best")
    return k


@exercise.step
def curve(splits: list[tuple[Array, Array]], held_out: Number, k: Number) -> Array:
    """The training error and the validation error for each of SIZES."""
    train, test = splits[int(held_out) - 1]
    parts = (train[:size] for size in SIZES)
    errors = np.array([[errors_by_k(t, on, spread(t))[int(k) - 1] for on in (t, test)] for t in parts]).T
    require(errors[0, -1] < errors[1, -1] < 0.8 * errors[1, 0], "the learning curve lacks its usual shape")
    return errors


@exercise.plot(points=2, when="plot")
def learning_curve(figure: Any, curve: Array, language: str) -> None:
    is_german = language == "de"
    axes = figure.add_subplot(
        xlabel="Trainingszeilen $m$" if is_german else "Training rows $m$", ylabel="MSE"
    )
    for errors, label in zip(curve, ["Training", "Validierung" if is_german else "Validation"], strict=True):
        axes.plot(SIZES, errors, marker="o", markersize=3, label=label)
    axes.set_ylim(0)
    axes.legend()


@cv_error.mistake(credit="2/3")
def scaled_before_split(splits: list[tuple[Array, Array]], k: Number) -> Any:
    scale = spread(np.vstack(splits[0]))
    return np.mean([errors_by_k(train, test, scale)[int(k) - 1] for train, test in splits])


@cv_error.mistake(credit="1/3")
def not_scaled(splits: list[tuple[Array, Array]], k: Number) -> Any:
    return np.mean([errors_by_k(train, test, 1)[int(k) - 1] for train, test in splits])


@cv_error.mistake
def training_error(splits: list[tuple[Array, Array]], k: Number) -> Any:
    return np.mean([errors_by_k(train, train, spread(train))[int(k) - 1] for train, _ in splits])


training_mean.mistakes(
    scaled_before_split=lambda customers: customers["income"].mean(),
    held_out_rows=lambda customers, held_out: customers.loc[
        customers["fold"] == int(held_out), "income"
    ].mean(),
)
cv_error.mistakes(credit="2/3", root_taken=lambda fold_errors, k: np.sqrt(fold_errors[:, int(k) - 1].mean()))
cv_error.mistakes(credit="2/3", negative_score=lambda fold_errors, k: -fold_errors[:, int(k) - 1].mean())
best_k.mistakes(training_error=lambda candidates: min(candidates))
