"""`fit_mixture` against reference answers, plain EM and scipy's densities."""

import json
from pathlib import Path

import numpy as np
import pytest
from scipy import stats
from statsmodels.datasets import nile

import mlecourse as mle

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
FOLDER = Path(__file__).parents[1] / "reference"
CASES = [
    case
    for name in ("mixtures", "hard_mixtures")
    for case in json.loads((FOLDER / f"{name}.json").read_text("utf-8"))
]


def draw(n, weights, mu, sigma, seed=0):
    rng = np.random.default_rng(seed)
    labels = rng.choice(len(mu), n, p=weights)
    return rng.normal(np.take(mu, labels), np.take(sigma, labels))


def plain_em(x, weights, mu, sigma, steps):
    for _step in range(steps):
        parts = weights * np.exp(-0.5 * ((x[:, None] - mu) / sigma) ** 2) / sigma
        parts /= parts.sum(1, keepdims=True)
        weights, mu = parts.mean(0), x @ parts / parts.sum(0)
        sigma = np.sqrt((parts * (x[:, None] - mu) ** 2).sum(0) / parts.sum(0))
    return weights, mu, sigma


def loglik(x, weights, mu, sigma):
    return np.log(stats.norm.pdf(x[:, None], mu, sigma) @ weights).sum()


def parameters(mix):
    return mix.weights, mix.mu, mix.sigma


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_reference(case, seed):
    x = case.get("data") or mle.load(case["file"].removesuffix(".csv"))[case["column"]]
    mix = mle.fit_mixture(x, case["components"], seed=seed)
    np.testing.assert_allclose(parameters(mix), [case["weights"], case["mu"], case["sigma"]], 1e-9)
    assert mix.loglik == pytest.approx(case["loglik"], rel=1e-11)


@pytest.mark.parametrize("n", [300, 450, 900, 5000])
@pytest.mark.parametrize(
    "truth",
    [
        ([1.0], [3], [2]),
        ([0.8, 0.2], [0, 0], [1, 6]),
        ([0.95, 0.05], [0, 1e6], [1, 0.01]),
        ([0.3, 0.4, 0.3], [0, 4, 9], [1, 1, 2]),
        ([0.1, 0.4, 0.3, 0.2], [-20, 0, 5, 30], [1, 1, 0.5, 4]),
        ([0.2] * 5, [0, 6, 12, 18, 24], [1] * 5),
    ],
)
def test_is_a_fixed_point_at_least_as_high_as_em_from_the_truth(n, truth):
    x = draw(n, *truth)
    mix = mle.fit_mixture(x, len(truth[0]))
    assert mix.loglik == pytest.approx(loglik(x, *parameters(mix)), rel=1e-11)
    assert mix.loglik > loglik(x, *plain_em(x, *map(np.array, truth), 100)) - 1e-7
    np.testing.assert_allclose(plain_em(x, *parameters(mix), 20), parameters(mix), 1e-8, 1e-10)
    assert (np.diff(mix.mu) > 0).all()
    assert mix.bic - mix.aic == pytest.approx((3 * len(mix.mu) - 1) * (np.log(n) - 2))


@pytest.mark.parametrize(("offset", "scale"), [(2.0**40, 1), (0, 1e-12), (0, 1e180), (0, -1e-180)])
def test_moves_with_the_data(offset, scale):
    x = np.round(8 * draw(200, [0.4, 0.6], [0, 6], [1, 1.5])) / 8
    base, mix = mle.fit_mixture(x), mle.fit_mixture(offset + scale * x)
    order = np.argsort(base.mu * scale)
    np.testing.assert_allclose(mix.weights, base.weights[order], 1e-9)
    np.testing.assert_allclose(mix.mu, offset + scale * base.mu[order], 1e-15 if offset else 1e-9)
    np.testing.assert_allclose(mix.sigma, abs(scale) * base.sigma[order], 1e-9)
    assert mix.loglik == pytest.approx(base.loglik - 200 * np.log(abs(scale)), rel=1e-10)


@pytest.mark.parametrize("seed", range(12))
def test_never_collapses_on_ties_or_outliers(seed):
    x = np.r_[draw(60, [0.5, 0.5], [0, 6], [1, 1.5], seed).round(1), [8.5] * 6, 14]
    mix = mle.fit_mixture(x, 2 + seed % 2, seed=seed)
    assert mix.sigma.min() >= 0.0999
    assert mix.weights.min() * len(x) >= (2.25 if "chance clump" in mix.notes[-1] else 4.5)
    assert mix.loglik > mle.fit_mixture(x, 1 + seed % 2, seed=seed).loglik
    np.testing.assert_allclose(plain_em(x, *parameters(mix), 20), parameters(mix), 1e-7, 1e-9)


def test_history_is_em_and_never_falls():
    x = mle.load("old_faithful")["waiting_min"].to_numpy(float)
    mix = mle.fit_mixture(x)
    first, second, *_rest, last = mix.history
    np.testing.assert_allclose(plain_em(x, *parameters(first), 1), parameters(second), 1e-12)
    heights = [step.loglik for step in mix.history]
    np.testing.assert_allclose(heights, [loglik(x, *parameters(s)) for s in mix.history], 1e-12)
    assert (np.diff(heights) > 0).all()
    np.testing.assert_array_equal(parameters(last), parameters(mix))
    assert "54.6" in repr(mix)


@pytest.mark.parametrize(
    ("x", "components"),
    [([2.5] * 30, 1), ([2.5] * 30, 2), ([0, 1] * 20, 2), ([0, 1, 2] * 20, 2), (range(5), 2),
     ([*draw(50, [1], [0], [1]), 1e9], 2)],
)  # fmt: skip
def test_no_proper_maximum(x, components):
    with pytest.raises(mle.NoMaximumError):
        mle.fit_mixture(x, components)


@pytest.mark.parametrize(
    ("x", "options", "message"),
    [
        ([1, np.nan], {}, "value 2 of 2"),
        ([], {}, "empty"),
        (range(50), {"components": 0}, "components"),
        (range(50), {"components": 21}, "limit is 20"),
        (range(50), {"starts": 2.5}, "starts"),
    ],
)
def test_bad_input(x, options, message):
    with pytest.raises(mle.InvalidDataError, match=message):
        mle.fit_mixture(x, **options)


@pytest.mark.parametrize("seed", range(6))
def test_a_component_is_moved_to_where_it_is_needed(seed):
    """For some seeds, every random start ends with two components on one cluster."""
    eruptions = mle.load("old_faithful")["eruption_min"]
    assert mle.fit_mixture(eruptions, 3, seed=seed).loglik == pytest.approx(-263.9187, abs=1e-3)
    rng = np.random.default_rng(5)
    groups = rng.choice(5, 500, p=[0.4, 0.3, 0.1, 0.1, 0.1])
    centres = np.array([0, 5, 10, 14, 30])
    x = rng.normal(centres[groups], np.array([1, 1, 1, 0.5, 3])[groups])
    assert mle.fit_mixture(x, 5, seed=seed).mu == pytest.approx(centres, abs=1)


def test_another_component_never_lowers_the_likelihood():
    flows = nile.load_pandas().data["volume"]  # the ordinary peak of 3 is below that of 2
    heights = [mle.fit_mixture(flows, count).loglik for count in (1, 2, 3, 4)]
    assert heights == sorted(heights)
