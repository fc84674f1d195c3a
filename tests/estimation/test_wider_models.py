"""Regression for any family, intervals and truncation, against R and against scipy's densities."""

import json
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import sympy as sp
from scipy import optimize, special, stats

import mlecourse as mle
from mlecourse.families import get_family

CASES = json.loads((Path(__file__).parents[1] / "reference/wider_models.json").read_text("utf-8"))
BY_ID = {case["id"]: case for case in CASES}
CUT = stats.chi2.ppf(0.95, 1) / 2
PEERS = {
    "normal": (lambda mu, sigma: stats.norm(mu, sigma), {"mu": 3, "sigma": 2}),
    "lognormal": (lambda mu, sigma: stats.lognorm(sigma, 0, np.exp(mu)), {"mu": 1, "sigma": 0.7}),
    "exponential": (lambda rate: stats.expon(0, 1 / rate), {"rate": 0.4}),
    "gamma": (lambda shape, rate: stats.gamma(shape, 0, 1 / rate), {"shape": 2.5, "rate": 0.5}),
    "beta": (lambda a, b: stats.beta(a, b), {"a": 1.8, "b": 3}),
    "weibull": (
        lambda shape, scale: stats.weibull_min(shape, 0, scale),
        {"shape": 1.7, "scale": 4},
    ),
    "uniform": (lambda low, high: stats.uniform(low, high - low), {"low": -1, "high": 4}),
    "laplace": (stats.laplace, {"loc": 3, "scale": 2}),
    "cauchy": (stats.cauchy, {"loc": 3, "scale": 2}),
    "logistic": (stats.logistic, {"loc": 3, "scale": 2}),
    "student_t": (stats.t, {"df": 2.5, "loc": 3, "scale": 2}),
    "gumbel": (stats.gumbel_r, {"loc": 3, "scale": 2}),
    "pareto": (lambda shape, scale: stats.pareto(shape, 0, scale), {"shape": 2.5, "scale": 2}),
    "poisson": (lambda rate: stats.poisson(rate), {"rate": 3}),
    "geometric": (lambda p: stats.geom(p), {"p": 0.3}),
    "negative_binomial": (
        lambda mean, size: stats.nbinom(size, size / (size + mean)),
        {"mean": 6, "size": 1.5},
    ),
}
CONTINUOUS = [name for name in PEERS if not get_family(name).discrete]
ON = {"beta": "a", "pareto": "shape", "geometric": "p", "negative_binomial": "mean"}
ON |= dict.fromkeys(["normal", "lognormal"], "mu") | {"weibull": "scale"}
ON |= dict.fromkeys(["exponential", "gamma", "poisson"], "rate")


def reference_fit(case, family=None):
    y = case["y"]
    if isinstance(y, dict):
        low, high = (np.array(y[end], float) for end in ("low", "high"))
        y = mle.between(np.nan_to_num(low, nan=-np.inf), np.nan_to_num(high, nan=np.inf))
    if "X" not in case:
        window = case["truncated_below"] and (case["truncated_below"], np.inf)
        return mle.fit(case["family"], y, case["weights"], truncated=window)
    fixed = {"trials": case["trials"]} if "trials" in case else None
    options = {"censored": case.get("censored"), "offset": case.get("offset"), "fixed": fixed}
    return mle.regress(family or case["family"], case["X"], y, **options)


@pytest.mark.parametrize("case", CASES, ids=BY_ID)
def test_reference(case):
    fit = reference_fit(case)
    assert fit.loglik == pytest.approx(case["loglik"], rel=1e-12)
    if "X" in case:
        assert fit.dimension == case["parameters"]
        for name, size in case["slope_sizes"].items():
            assert abs(fit.params[name]) == pytest.approx(size, rel=1e-7)
    else:
        assert fit.params == pytest.approx(case["params"], rel=1e-6)
        assert fit.se == pytest.approx(case["se"], rel=1e-4)
    name = fit.free[1]
    assert pickle.loads(pickle.dumps(fit)).interval(name) == fit.interval(name)
    assert fit.loglik - fit.profile(name, fit.interval(name)) == pytest.approx(CUT)


@np.errstate(all="ignore")
def peer_terms(model, low, high, window=(-np.inf, np.inf)):
    exact = (
        model.logpmf(low)
        if hasattr(model, "logpmf") and hasattr(model.dist, "pmf")
        else model.logpdf(low)
    )
    between = np.log(model.cdf(high) - model.cdf(low))
    return np.where(low == high, exact, between) - np.log(
        model.cdf(window[1]) - model.cdf(window[0])
    )


def hidden(name, y, how, rng):
    """The same values, as a study might have recorded them: (low, high, window, rows kept)."""
    model = PEERS[name][0](**PEERS[name][1])
    low, high, window, kept = y.copy(), y.copy(), (-np.inf, np.inf), np.ones(len(y), bool)
    edges = np.r_[-np.inf, model.ppf(np.linspace(0.1, 0.9, 7)), np.inf]
    places = np.searchsorted(edges, y)
    if how != "truncated" and how != "exact":
        coarse = rng.random(len(y)) < (1 if how == "binned" else 0.6)
        low[coarse], high[coarse] = edges[places - 1][coarse], edges[places][coarse]
    if how in ("truncated", "both"):
        window = (np.where(rng.random(len(y)) < 0.5, edges[2], -np.inf), edges[-2])
        window = (window[0], np.where(rng.random(len(y)) < 0.3, window[1], np.inf))
        kept = (y > window[0]) & (y < window[1])
        window = tuple(end[kept] for end in window)
    return low[kept], high[kept], window, kept


@np.errstate(invalid="ignore")
def assert_is_peak(fit, terms, weights):
    """scipy's densities give the same height, errors and sandwich, and its optimiser no more."""
    point = np.array([fit.params[name] for name in fit.free])
    assert fit.loglik == pytest.approx(terms(point) @ weights, rel=1e-9)
    errors = np.array([fit.se[name] for name in fit.free])
    if np.isnan(errors).any():
        loss = lambda step: -np.nan_to_num(terms(point * (1 + step)) @ weights, nan=-1e99)
        options = {"initial_simplex": np.r_[0.02 * np.eye(len(point)), [0 * point]], "maxfev": 60}
        best = optimize.minimize(loss, 0 * point, method="Nelder-Mead", options=options)
        assert -best.fun < fit.loglik + 1e-6
        return
    axes = np.linalg.cholesky(fit.cov) * 3e-3
    up, down = (np.array([terms(point + side * axis) for axis in axes.T]) for side in (1, -1))
    scores = (up - down) / 6e-3
    assert scores @ weights == pytest.approx(0, abs=1e-4)
    assert ((up + down) @ weights - 2 * fit.loglik) / 9e-6 == pytest.approx(-1, abs=1e-3)
    sandwich = axes @ (scores * weights) @ scores.T @ axes.T / 9e-6
    np.testing.assert_allclose(fit.sandwich_cov.diagonal(), sandwich.diagonal(), rtol=1e-3)


@pytest.mark.parametrize("how", ["binned", "mixed", "truncated", "both"])
@pytest.mark.parametrize("name", CONTINUOUS)
def test_intervals_and_truncation_for_every_continuous_family(name, how):
    rng, (peer, truth) = np.random.default_rng(1), PEERS[name]
    low, high, window, _kept = hidden(name, mle.simulate(name, 150, seed=rng, **truth), how, rng)
    weights = rng.integers(1, 3, len(low))
    fit = mle.fit(name, mle.between(low, high), weights, truncated=window)
    assert_is_peak(fit, lambda at: peer_terms(peer(*at), low, high, window), weights)
    again = mle.loglik(name, mle.between(low, high), weights, truncated=window, **fit.params)
    assert again == fit.loglik


@pytest.mark.parametrize("name", ["lognormal", "gamma", "laplace", "pareto"])
def test_intervals_and_resamples_of_incomplete_data(name):
    rng, truth = np.random.default_rng(2), PEERS[name][1]
    low, high, window, _kept = hidden(name, mle.simulate(name, 200, seed=rng, **truth), "both", rng)
    fit = mle.fit(name, mle.between(low, high), truncated=window)
    key = "scale" if name == "laplace" else fit.free[0]
    for end in (ends := fit.interval(key)):
        held = mle.fit(name, mle.between(low, high), truncated=window, fixed={key: end})
        assert fit.loglik - held.loglik == pytest.approx(CUT, abs=1e-6)
    resampled = fit.interval(key, method="bootstrap", repeats=20)
    assert resampled == pytest.approx(ends, abs=0.5 * np.ptp(ends))


@pytest.mark.parametrize(
    ("name", "how"),
    [(name, "exact") for name in PEERS if name != "uniform"]
    + [(name, "both") for name in CONTINUOUS if name not in ("uniform", "pareto")],
)
def test_regression_for_every_family(name, how):
    rng, (peer, truth), on = np.random.default_rng(3), PEERS[name], ON.get(name, "loc")
    link, inverse = (np.log, np.exp) if on != "p" else (special.logit, special.expit)
    link, inverse = (float, np.asarray) if on in ("mu", "loc") else (link, inverse)
    x, offset = rng.normal(size=200), rng.normal(0, 0.2, 200)
    y = peer(**truth | {on: inverse(link(truth[on]) + 0.4 * x + offset)}).rvs(random_state=rng)
    low, high, window, kept = hidden(name, y.astype(float), how, rng)
    x, offset, weights = x[kept], offset[kept], rng.integers(0, 3, kept.sum())
    weights[low.argmin()] = 1
    family, data = get_family(name), mle.between(low, high)
    fit = mle.regress(family, {"x": x}, data, weights, truncated=window, offset=offset)

    def model(at):
        return peer(**dict(zip(fit.free[2:], at[2:])), **{on: inverse(at[0] + at[1] * x + offset)})

    assert_is_peak(fit, lambda at: peer_terms(model(at), low, high, window), weights)
    if how == "exact":
        fitted = model([*fit.params.values()])
        assert fit.predict(x, offset, quantile=0.3) == pytest.approx(fitted.ppf(0.3))
        if name != "cauchy":
            assert fit.predict(x, offset) == pytest.approx(fitted.mean())
        assert stats.kstest(fit.residuals, "norm").pvalue > 0.01
        for end in () if fit.ends else fit.interval("x"):
            held = mle.regress(family, {"x": x}, data, weights, offset=offset, fixed={"x": end})
            assert mle.likelihood_ratio_test(held, fit).p_value == pytest.approx(0.05, abs=1e-5)


def test_predictors_can_act_on_the_spread_and_on_a_family_of_your_own():
    rng = np.random.default_rng(4)
    x = rng.normal(size=150)
    y = rng.normal(5, np.exp(0.5 * x))
    fit, ones = mle.regress("normal", x, y, on="sigma"), np.ones(150)
    assert_is_peak(fit, lambda at: stats.norm.logpdf(y, at[2], np.exp(at[0] + at[1] * x)), ones)
    assert "ln(sigma)" in repr(fit)
    t, s = sp.symbols("t s", positive=True)
    rayleigh = mle.Family(
        "rayleigh", sp.log(t / s**2) - t**2 / (2 * s**2), t, {s: (0, sp.oo)}, (0, sp.oo)
    )
    y = rng.rayleigh(np.exp(8 + x))
    fit = mle.regress(rayleigh, x, y)
    assert_is_peak(fit, lambda at: stats.rayleigh.logpdf(y, 0, np.exp(at[0] + at[1] * x)), ones)
    assert fit.predict([0]) == pytest.approx(
        np.exp(fit.params["intercept"]) * (np.pi / 2) ** 0.5, 1e-4
    )


def test_categories_are_coded_against_their_first_level():
    rng = np.random.default_rng(5)
    table = pd.DataFrame({"dose": pd.Categorical(rng.choice([3, 1, 2], 60), [9, 2, 1, 3])})
    table["sex"], table["age"] = rng.choice(["M", "F"], 60), rng.random(60)
    y = rng.poisson(3, 60)
    fit = mle.regress("poisson", table, y)
    assert fit.free == ("intercept", "dose_1", "dose_3", "sex_M", "age")
    coded = np.c_[table.dose == 1, table.dose == 3, table.sex == "M", table.age].astype(float)
    peer = sm.Poisson(y, sm.add_constant(coded)).fit(disp=0)
    np.testing.assert_allclose(fit.to_frame(), np.c_[peer.params, peer.bse], rtol=1e-6)
    assert fit.predict(table.iloc[[7]]) == pytest.approx(peer.predict()[7])
    assert fit.predict(table.iloc[7].to_dict()) == pytest.approx(peer.predict()[7])
    with pytest.raises(mle.InvalidDataError, match="'sex' holds 'X', which the fit never saw"):
        fit.predict({"dose": [1], "sex": ["X"], "age": [0]})


def test_a_line_through_the_origin():
    x, y = [1.0, 2, 3, 5, 8], [2.1, 3.7, 6.4, 9.9, 16.5]
    fit, peer = mle.regress("linear", x, y, fixed={"intercept": 0}), sm.OLS(y, x).fit()
    assert fit.interval("x1") == pytest.approx(peer.conf_int()[0])
    test = mle.likelihood_ratio_test(fit, mle.regress("linear", x, y))
    assert test.p_value == pytest.approx(sm.OLS(y, sm.add_constant(x)).fit().pvalues[0])


def test_overdispersion_is_noted_and_tested():
    poisson, wider = (reference_fit(BY_ID["quine"], each) for each in ("poisson", None))
    assert "vary 13.2 times as much" in repr(poisson)  # Pearson's statistic over 139
    assert "vary" not in repr(reference_fit(BY_ID["menarche"]))
    test = mle.likelihood_ratio_test(poisson, wider)
    assert test.p_value == pytest.approx(stats.chi2.sf(test.statistic, 1) / 2, abs=0)


def test_a_regression_reaches_its_limit():
    x, y = [1, 2, 3, 4, 5, 6, 7, 8], [2, 3, 3, 4, 5, 5, 7, 8]
    fit, poisson = mle.regress("negative_binomial", x, y), mle.regress("poisson", x, y)
    assert (fit.status, fit.params["size"]) == ("boundary", np.inf)
    assert fit.loglik == pytest.approx(poisson.loglik)
    assert fit.interval("x1") == pytest.approx(poisson.interval("x1"), rel=1e-4)
    low, high = fit.interval("size")
    assert high == np.inf
    held = mle.regress("negative_binomial", x, y, fixed={"size": low})
    assert fit.loglik - held.loglik == pytest.approx(CUT, abs=1e-6)


@pytest.mark.parametrize(
    ("family", "y", "options"),
    [
        ("weibull", [1, 2, 3, 9, 9, 9], {"censored": [0, 0, 0, 1, 1, 1]}),
        ("lognormal", mle.between([1, 2, 3, 0, 0, 0], [1, 2, 3, 1, 1, 1]), {}),
        ("negative_binomial", [1, 9, 3, 0, 0, 0], {}),
        ("binomial", [1, 2, 3, 4, 5, 6], {"fixed": {"trials": [4, 4, 4, 4, 5, 6]}}),
    ],
)
def test_separation_is_diagnosed_in_any_family(family, y, options):
    with pytest.raises(mle.NoMaximumError, match=r"estimate exists.*separated.*'group_b'"):
        mle.regress(family, {"group": list("aaabbb")}, y, **options)


def test_a_far_interval_keeps_its_digits():
    data = mle.between([-61, 60, -np.inf], [-60, 61, -70])
    expected = 2 * stats.norm.logsf(60) + stats.norm.logcdf(-70)
    assert mle.loglik("normal", data, mu=0, sigma=1) == pytest.approx(expected, rel=1e-12)


def test_one_far_value_leaves_a_cauchy_its_estimate():
    near, far = (mle.fit("cauchy", [-1.2, 0.3, 0.9, 2.5, -0.4, last]) for last in (1e20, 1e160))
    assert far.params == pytest.approx(near.params)
    assert far.se == pytest.approx(near.se)
    assert far.loglik == pytest.approx(near.loglik - 280 * np.log(10))


@pytest.mark.parametrize(
    ("low", "high", "reason"),
    [
        ([0, 1, 2], [3, 4, 5], "exists: one point lies in every"),
        (-np.inf, [1, 2, 3], "exists: every value is known only to be below"),
        ([0, 0, 1], [1, 1, 2], "one point lies in"),
    ],
)
def test_intervals_with_no_maximum(low, high, reason):
    with pytest.raises(mle.NoMaximumError, match=reason):
        mle.fit("normal", mle.between(low, high))


@pytest.mark.parametrize(
    ("work", "message"),
    [
        (lambda: mle.between([1, 2], [3]), "low has 2 values, but high has 1"),
        (lambda: mle.between([1, 5], [3, 4]), "value 2 of 2 they are 5.0 and 4.0"),
        (lambda: mle.between([1, np.nan], [3, 4]), "low is missing for value 2 of 2"),
        (
            lambda: mle.fit("gamma", mle.between([1, -3], [2, -1])),
            "value 2 of 2 is from -3.0 to -1.0",
        ),
        (lambda: mle.fit("normal", [1, 5], truncated=(2, 9)), "1.0, outside its truncation window"),
        (lambda: mle.fit("normal", [1, 5], truncated=([0, 0, 0], 9)), "each of the 2 values"),
        (lambda: mle.fit("normal", [1, 5], truncated=0), "must be a pair"),
        (lambda: mle.fit("poisson", [1, 5], truncated=(1, np.inf)), "need a continuous family"),
        (lambda: mle.fit("weibull", [1, -5], censored=[0, 1]), "value 2 of 2 is -5.0"),
        (lambda: mle.fit(stats.gamma, [1, 5]), "fit_likelihood"),
        (lambda: mle.fit(lambda a: a, [1, 5]), "fit_likelihood"),
        (
            lambda: mle.regress("poisson", [1, 2], [1, 5], offset=[0, -np.inf]),
            "value 2 of 2 is -inf",
        ),
        (lambda: mle.regress("binomial", [1, 2], [1, 5]), "needs to know trials"),
        (
            lambda: mle.regress("binomial", [1, 2], [3, 5], fixed={"trials": [2, 9]}),
            "trials is 2.0",
        ),
        (lambda: mle.regress("gamma", [1, 2], [1, 5], on="mean"), "shape, rate"),
        (lambda: mle.regress("uniform", [1, 2], [1, 5]), "end of the support"),
        (lambda: mle.regress("gamma", [1, 2], [1, 5], fixed={"b": 1}), "no parameter 'b'"),
    ],
)
def test_bad_input(work, message):
    with pytest.raises(mle.InvalidDataError, match=message):
        work()
