"""`fit_likelihood` against NIST's certified curves, and against the built-in families."""

import json
import math
import pickle
from pathlib import Path

import numpy as np
import pytest
from scipy import special, stats

import mlecourse as mle

CURVES = json.loads((Path(__file__).parents[1] / "reference/curves.json").read_text("utf-8"))
LIVES = mle.load("ball_bearings")["life_million_revolutions"].to_numpy()
POSITIVE = (0, np.inf)


def weibull(shape, scale, x=LIVES):
    return np.log(shape / scale) + (shape - 1) * np.log(x / scale) - (x / scale) ** shape


def test_nists_curves():
    right = 0
    for case in CURVES:
        x, y = (np.array(case["data"][key]) for key in "xy")

        def loglik(sigma, x=x, y=y, mean=compile(case["mean"], "mean", "eval"), **b):  # noqa: B008
            return -np.log(sigma) - ((y - eval(mean, vars(np) | {"x": x}, b)) / sigma) ** 2 / 2

        for start in case["starts"]:
            fit = mle.fit_likelihood(loglik, start | {"sigma": y.std()}, {"sigma": POSITIVE})
            right += fit.params["sigma"] ** 2 * len(y) == pytest.approx(case["rss"], rel=1e-6)
            # Even where it is another peak, it is a peak.
            point = np.array([*fit.params.values()])
            for step in np.random.default_rng(0).multivariate_normal(
                0 * point, fit.cov, 20, method="cholesky"
            ):
                assert loglik(**dict(zip(fit.params, point + step / 100))).sum() < fit.loglik
    assert right >= 25


@pytest.mark.parametrize("bounds", [None, {"shape": POSITIVE, "scale": (0, None)}])
@pytest.mark.parametrize("unit", [1, 1e-6, 1e9])
def test_agrees_with_a_built_in_family(bounds, unit):
    x = LIVES * unit
    fit = mle.fit_likelihood(
        lambda shape, scale: weibull(shape, scale, x), {"shape": 1, "scale": 9 * unit}, bounds
    )
    known = mle.fit("weibull", x)
    assert fit.params == pytest.approx(known.params, rel=1e-7, abs=0)
    assert fit.se == pytest.approx(known.se, rel=1e-5, abs=0)
    assert fit.sandwich_se == pytest.approx(known.sandwich_se, rel=1e-5, abs=0)
    assert (fit.aic, fit.bic) == pytest.approx((known.aic, known.bic))
    for target in ("shape", "scale", lambda shape, scale: scale * 0.1 ** (1 / shape)):
        assert fit.interval(target) == pytest.approx(known.interval(target), rel=1e-5, abs=0)


def test_tests_comparisons_resamples_and_saving():
    start = {"shape": 1, "scale": 50}
    null, full = (mle.fit_likelihood(weibull, start, fixed=each) for each in ({"shape": 1}, None))
    known = mle.likelihood_ratio_test(mle.fit("exponential", LIVES), mle.fit("weibull", LIVES))
    assert mle.likelihood_ratio_test(null, full).p_value == pytest.approx(known.p_value)
    assert mle.compare(null, full, mle.fit("normal", LIVES)).best is full
    refits = full.bootstrap(100).params["scale"]
    assert refits.std() == pytest.approx(full.sandwich_se["scale"], rel=0.25)
    assert pickle.loads(
        pickle.dumps(mle.fit_likelihood(stats.norm.logpdf, {"x": 1}))
    ).params == pytest.approx({"x": 0}, abs=1e-6)


def test_a_sum_alone_serves_for_all_but_what_needs_the_terms():
    def loglik(shape, scale):
        return sum(
            math.log(shape / scale) + (shape - 1) * math.log(x / scale) - (x / scale) ** shape
            for x in LIVES.tolist()
        )

    fit, known = mle.fit_likelihood(loglik, {"shape": 0.1, "scale": 1}), mle.fit("weibull", LIVES)
    assert fit.se == pytest.approx(known.se, rel=1e-5)
    assert fit.interval("shape") == pytest.approx(known.interval("shape"))
    assert "maximum found" in repr(fit) and "weibull" in repr(mle.compare(fit, known))
    for need in (lambda: fit.n, lambda: fit.bic, lambda: fit.sandwich_se, fit.bootstrap):
        with pytest.raises(mle.InvalidDataError, match="only the sum"):
            need()


@pytest.mark.parametrize(
    "terms", [stats.bernoulli.logpmf, lambda k, p: k * np.log(p) + (1 - k) * np.log(1 - p)]
)
def test_a_maximum_on_a_bound(terms):
    fit = mle.fit_likelihood(lambda p: terms(np.ones(10), p), {"p": 0.5}, {"p": (0, 1)})
    assert (fit.status, fit.params, fit.loglik) == (
        "boundary",
        {"p": 1},
        pytest.approx(0, abs=1e-9),
    )
    assert fit.interval("p") == pytest.approx(mle.fit("bernoulli", [1] * 10).interval("p"))


def test_a_variance_component_of_zero():
    y, known = np.array([0.1, -0.2, 0.3, 0.0, 0.2]), np.array([1, 1, 2, 1, 0.5])

    def loglik(mu, tau2):
        return stats.norm.logpdf(y, mu, np.sqrt(known + tau2))

    fit = mle.fit_likelihood(loglik, {"mu": 1, "tau2": 1}, {"tau2": POSITIVE})
    assert fit.status == "boundary"
    assert fit.params == pytest.approx({"mu": np.average(y, weights=1 / known), "tau2": 0})
    low, high = fit.interval("mu")
    assert low < fit.params["mu"] < high and fit.interval("tau2")[0] == 0


@pytest.mark.parametrize("n", [22, 23])
def test_a_corner_is_a_maximum_without_errors(n):
    x, known = LIVES[:n], mle.fit("laplace", LIVES[:n])
    fit = mle.fit_likelihood(
        lambda loc, scale: -np.log(2 * scale) - abs(x - loc) / scale, {"loc": 9, "scale": 9}
    )
    assert fit.loglik == pytest.approx(known.loglik, abs=1e-7)
    assert np.isnan(fit.se["loc"])
    assert fit.interval("loc") == pytest.approx(known.interval("loc"), rel=1e-5)


def test_random_numbers_are_pointed_out():
    rng = np.random.default_rng(0)
    with pytest.raises(mle.InvalidDataError, match="draw them once"):
        mle.fit_likelihood(lambda a: weibull(2, a) + rng.normal(size=23), {"a": 50})


def test_an_ordinary_fit_takes_few_calls():
    calls = []
    mle.fit_likelihood(lambda a, b: calls.append(a) or weibull(a, b), {"a": 1, "b": 50})
    assert len(calls) < 45


@pytest.mark.parametrize(("unit", "start"), [(1e-9, 0), (1e9, 0), (1, 1e-30), (1, 1e6)])
def test_a_start_need_not_have_the_right_size(unit, start):
    x = LIVES * unit
    fit = mle.fit_likelihood(
        lambda mu, sigma: stats.norm.logpdf(x, mu, sigma),
        {"mu": start, "sigma": 1},
        {"sigma": POSITIVE},
    )
    assert fit.params == pytest.approx({"mu": x.mean(), "sigma": x.std()}, rel=1e-7, abs=0)
    assert fit.se["mu"] == pytest.approx(x.std() / np.sqrt(23), rel=1e-5, abs=0)


@pytest.mark.parametrize("n", [50, 5000])
def test_a_function_that_keeps_few_digits_has_its_errors(n):
    x = np.random.default_rng(n).weibull(2, n)
    fit = mle.fit_likelihood(
        lambda shape, scale: weibull(shape, scale, x).astype(np.float32),
        {"shape": 1, "scale": 2},
    )
    assert fit.se == pytest.approx(mle.fit("weibull", x).se, rel=0.01)


@pytest.mark.parametrize("seed", range(4))
def test_parameters_that_cannot_be_told_apart_never_get_errors(seed):
    rng = np.random.default_rng(seed)
    x, k = rng.normal(size=60), rng.poisson(4, 60)
    for loglik in (
        lambda a, b: k * np.log(a * b) - a * b,
        lambda a, b: -((x - a - b) ** 2) / 2,
        lambda a, b: special.log_ndtr(np.sign(k - 3.5) * a * x / b),
    ):
        with pytest.raises(mle.NoMaximumError):
            mle.fit_likelihood(loglik, dict(zip("ab", rng.lognormal(size=2))))


def test_a_start_on_a_saddle_leads_to_the_peak():
    x = mle.load("old_faithful")["waiting_min"].to_numpy()

    def loglik(low, high):
        return np.logaddexp(-((x - low) ** 2) / 72, -((x - high) ** 2) / 72)

    tied, apart = (mle.fit_likelihood(loglik, {"low": low, "high": 70}) for low in (70, 50))
    assert tied.loglik == pytest.approx(apart.loglik, abs=1e-9)


def test_a_profile_keeps_to_the_ridge_that_it_starts_on():
    x = np.random.default_rng(2).lognormal(2, 0.6, 30)

    def loglik(power, mu, sigma):
        return stats.norm.logpdf(special.boxcox(x, power), mu, sigma) + (power - 1) * np.log(x)

    fit = mle.fit_likelihood(loglik, {"power": 1, "mu": 5, "sigma": 5}, {"sigma": POSITIVE})
    powers = np.linspace(-2, 2, 20_000)[:, None]
    for mu in fit.interval("mu"):
        sigmas = np.sqrt(np.mean((special.boxcox(x, powers) - mu) ** 2, axis=1, keepdims=True))
        assert fit.loglik - loglik(powers, mu, sigmas).sum(1).max() == pytest.approx(1.92, abs=0.01)


def test_a_profile_that_levels_off_has_no_upper_end():
    k = np.random.default_rng(1).negative_binomial(10, 0.7, 40)

    def loglik(mean, size):
        return stats.nbinom.logpmf(k, size, size / (size + mean))

    fit = mle.fit_likelihood(loglik, {"mean": 1, "size": 1}, {"size": POSITIVE})
    known = mle.fit("negative_binomial", k)
    assert fit.interval("size") == pytest.approx(known.interval(known.free[1]))
    assert fit.interval("size")[1] == np.inf


def test_a_moving_support_has_an_estimate_but_no_interval():
    fit = mle.fit_likelihood(lambda high: stats.uniform.logpdf(LIVES, 0, high), {"high": 500})
    assert (fit.status, fit.params["high"]) == ("boundary", pytest.approx(LIVES.max()))
    with pytest.raises(mle.InvalidDataError, match="declare a Family"):
        fit.interval("high")


@pytest.mark.parametrize(
    "loglik",
    [
        lambda a, b: stats.norm.logpdf(np.full(5, 2.0), a, b),  # a spike
        lambda a, b: -((LIVES - a - b) ** 2) / 2e3,  # a straight ridge
        lambda a, b: -((LIVES - a * b) ** 2) / 2e3,  # a curved one
        lambda a, b: -((LIVES - a) ** 2) / 2e3,  # b does nothing
        lambda a, b: np.log(a) - (LIVES - b) ** 2 / 2e3,  # a rises until it overflows
        lambda a, b: stats.weibull_min.logpdf(LIVES, 0.6, a, 50 * b),  # a pole at the least value
        lambda a, b: special.log_expit(np.sign(LIVES - 60) * (a + b * LIVES)),  # separation
        lambda a, b: -stats.norm.logpdf(LIVES, a, b),  # the wrong sign
        lambda a, b: -((a - 1) ** 2) + (b - 1) ** 3,  # the start is a flat point
        lambda a, b: (b - 1) ** 2 - (a - 1) ** 2,  # or a saddle
    ],
)
def test_no_maximum_is_never_a_number(loglik):
    with pytest.raises(mle.NoMaximumError, match="the search found no"):
        mle.fit_likelihood(loglik, {"a": 1, "b": 1})


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((weibull, {"shape": 1}), "missing a required argument: 'scale'"),
        ((weibull, [1, 2]), "start must be a dictionary"),
        ((weibull, {"shape": -1, "scale": 2}), "shape = -1, scale = 2 its term 1 of 23 is nan"),
        ((weibull, {"shape": 0, "scale": 2}, {"shape": POSITIVE}), "shape must start inside"),
        ((weibull, {"shape": 1, "scale": 2}, {"rate": POSITIVE}), "bounds names 'rate'"),
        ((lambda a: LIVES[99], {"a": 1}), "raised IndexError"),
        ((lambda a: None, {"a": 1}), "is None"),
        ((lambda a: LIVES[:, None] - a * LIVES, {"a": 1}), r"shape \(23, 23\)"),
    ],
)
def test_bad_input(arguments, message):
    with pytest.raises(mle.InvalidDataError, match=message):
        mle.fit_likelihood(*arguments)
