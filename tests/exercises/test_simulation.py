import re
from statistics import fmean, pvariance

import numpy as np
import pytest

from blattwerk.generator.course.settings import Credit
from blattwerk.generator.issue.item import Item
from blattwerk.grader.marking.mark_exercise import mark_item
from blattwerk.kinds import Answer, model_answer

pytestmark = pytest.mark.slow

NAME = "simulation"
RUNS = 2000


def design(variant):
    return np.array(variant.givens["fs"], dtype=float), float(variant.givens["sigma"])


def smoother(n, degree):
    """The matrix that turns the y values into the fitted ones."""
    q, _ = np.linalg.qr(np.polynomial.legendre.legvander(np.linspace(-1, 1, n), int(degree)))
    return q @ q.T


def simulated(variant, noise, shift=0):
    """A student's answers, from `noise(shape)` and degrees that are off by `shift`."""
    f, degrees, terms = design(variant)[0], variant.givens["degrees"], []
    for degree in degrees:
        fits = (f + noise((RUNS, len(f)))) @ smoother(len(f), degree + shift)
        terms.append((np.mean((fits.mean(axis=0) - f) ** 2), fits.var(axis=0).mean()))
    return reading(degrees, terms)


def reading(degrees, terms):
    best = degrees[np.argmin(np.sum(terms, axis=1))]
    return {"bias2": f"{terms[0][0]:.2f}", "variance": f"{terms[2][1]:.2f}", "best_degree": str(best)}


def verdicts(variant, typed):
    answers = {f"q1_{name}": [Answer(text)] for name, text in typed.items()}
    function = variant.parts[0]
    answers["q1_decompose"] = [model_answer(variant.kind(function), variant.truth(function))]
    marks = mark_item(Item.alone(variant), answers, Credit(), "en")
    return {name: marks[f"q1_{name}"].mistake or marks[f"q1_{name}"].verdict for name in typed}


def test_the_lectures_curve_gives_the_reference_values(pinned):
    x = np.linspace(0, 20, 30)
    variant = pinned(NAME, fs=(x + 3 * np.sin(x)).round(8).tolist(), sigma=2, degrees=[1, 9, 11, 15])
    expected = [(4.3385, 0.2667), (0.5031, 1.3333), (0.0308, 1.6), (0.0, 2.1333)]
    assert np.array(variant.values["terms"], dtype=float) == pytest.approx(np.array(expected), abs=5e-5)
    assert variant.values["best_degree"] == 11


def test_the_exact_terms_agree_with_the_least_squares_matrix(variants):
    for variant in variants(NAME, 200):
        (f, sigma), degrees = design(variant), variant.givens["degrees"]
        matrices = [smoother(len(f), degree) for degree in degrees]
        terms = np.array([(np.mean((m @ f - f) ** 2), sigma**2 * np.sum(m**2) / len(f)) for m in matrices])
        assert np.array(variant.values["terms"], dtype=float) == pytest.approx(terms)
        assert float(variant.values["bias2"]) == pytest.approx(terms[0, 0])
        assert float(variant.values["variance"]) == pytest.approx(terms[2, 1])
        assert variant.values["best_degree"] == degrees[terms.sum(axis=1).argmin()]


def test_decompose_agrees_with_working_point_by_point_on_arrays_that_are_not_square(variants):
    (variant,) = variants(NAME, 1)
    part = variant.parts[0]
    for predictions, truth in (probe.arguments for probe in variant.kind(part).probes()):
        assert len(predictions) != len(truth)
        columns = predictions.T.tolist()
        bias2 = fmean((fmean(column) - value) ** 2 for column, value in zip(columns, truth, strict=True))
        assert part(predictions, truth) == pytest.approx((bias2, fmean(map(pvariance, columns))))


def test_an_honest_simulation_earns_full_marks_whatever_its_seed(variants):
    for seed, variant in enumerate(variants(NAME, 100)):
        rng, sigma = np.random.default_rng(seed), design(variant)[1]
        typed = simulated(variant, lambda shape, rng=rng, sigma=sigma: rng.normal(0, sigma, shape))
        assert set(verdicts(variant, typed).values()) == {"correct"}


@pytest.mark.parametrize("language", ["de", "en"])
def test_the_code_in_the_solution_earns_full_marks(variants, language):
    for variant in variants(NAME, 2):
        text = Item.alone(variant).text(language, ("bias2", "solution"))
        (f, sigma), degrees = design(variant), list(map(int, variant.givens["degrees"]))
        names = {
            "np": np,
            "fs": f.tolist(),
            "sigma": sigma,
            "degrees": degrees,
            "decompose": variant.parts[0],
        }
        exec(re.search(r"```python(.*)```", text, re.DOTALL)[1], names)
        typed = reading(degrees, list(names["results"].values()))
        assert set(verdicts(variant, typed).values()) == {"correct"}


def test_wrong_setups_miss_the_variance(variants):
    rng = np.random.default_rng(0)
    for variant in variants(NAME, 30):
        sigma = design(variant)[1]
        setups = [
            ("variance_as_scale", lambda shape, s=sigma: rng.normal(0, s**2, shape), 0),
            ("noise_drawn_once", lambda shape, s=sigma: np.tile(rng.normal(0, s, shape[1]), (RUNS, 1)), 0),
            ("wrong", lambda shape: rng.normal(size=shape), 0),
            ("wrong", lambda shape, s=sigma: rng.normal(0, s, shape), -1),
        ]
        for expected, noise, shift in setups:
            assert verdicts(variant, simulated(variant, noise, shift))["variance"] == expected


def test_the_best_degree_follows_through_from_noise_of_the_wrong_size(pinned):
    variant = pinned(NAME, fs=[round(20 * np.sin(x / 2)) for x in range(25)], sigma=8, degrees=[1, 4, 7, 11])
    rng = np.random.default_rng(0)
    marks = verdicts(variant, simulated(variant, lambda shape: rng.normal(0, 64, shape)))
    assert (marks["variance"], marks["best_degree"]) == ("variance_as_scale", "follow_through")


def test_the_claims_about_the_random_design_are_marked_as_a_simulation_shows(variants):
    rng, test_points = np.random.default_rng(0), np.linspace(-1, 1, 25)

    def fits(inputs):
        noise = rng.normal(size=(*inputs.shape, 1))
        coefficients = np.linalg.solve(np.polynomial.legendre.legvander(inputs, 9), noise)
        return coefficients[..., 0] @ np.polynomial.legendre.legvander(test_points, 9).T

    wild = fits(rng.uniform(-1, 1, (20_000, 10)))
    tame = fits(np.tile(np.linspace(-1, 1, 10), (20_000, 1)))
    holds = {
        "few_fits_decide": np.abs(wild.mean(axis=0)).max() > 100 * np.abs(np.median(wild, axis=0)).max(),
        "bare_edges": np.median(np.abs(wild[:, 0])) > 100 * np.median(np.abs(wild[:, 12])),
        "fixed_design_settles": tame[:10_000].var() == pytest.approx(tame[10_000:].var(), rel=0.1),
        "more_runs_help": wild.var(axis=0).mean() < 1e6,
        "interpolation_is_safe": np.abs(wild.mean(axis=0)).max() < 100,
    }
    for variant in variants(NAME, 30):
        for claim in holds.keys() & set(variant.givens["claims"]):
            assert (claim in variant.values["random_design"]) == holds[claim]
