"""`regress` against reference answers, statsmodels and 80-digit arithmetic."""

import json
from pathlib import Path

import mpmath
import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import optimize, special, stats

import mlecourse as mle

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
KINDS = ("linear", "logistic", "poisson")


def reference(name):
    path = Path(__file__).parents[1] / "reference" / f"{name}.json"
    return pytest.mark.parametrize(
        "case", json.loads(path.read_text("utf-8")), ids=lambda c: c["id"]
    )


def assert_matches(fit, coefficients, se):
    count = len(se)
    errors = np.abs(list(fit.params.values())[:count] - np.array(coefficients))
    assert (errors <= np.maximum(1e-8 * np.abs(coefficients), 1e-6 * np.array(se))).all()
    np.testing.assert_allclose(list(fit.se.values())[:count], se, rtol=1e-5)


def precise(kind, X, y, start, held=None):
    """Coefficients, errors and log-likelihood by Newton's method in mpmath."""
    with mpmath.workdps(80):
        rows = mpmath.matrix(np.column_stack([np.ones(len(y)), X]).tolist())
        y, beta = mpmath.matrix(np.asarray(y, float).tolist()), mpmath.matrix(list(start))
        sizes = [
            max(abs(rows[:, j].T.tolist()[0][i]) for i in range(len(y))) for j in range(len(beta))
        ]
        free = [j for j in range(len(beta)) if j != held]
        z = mpmath.matrix([[rows[i, j] / sizes[j] for j in free] for i in range(len(y))])
        for _step in range(2 if kind == "linear" else 6):
            eta = rows * beta
            mean = eta.apply(
                {"linear": mpmath.mpf, "logistic": mpmath.sigmoid}.get(kind, mpmath.exp)
            )
            noise = mpmath.norm(y - mean) ** 2 / len(y) if kind == "linear" else 1
            weights = [{"linear": 1, "logistic": m * (1 - m)}.get(kind, m) for m in mean]
            inverse = (z.T * mpmath.diag(weights) * z) ** -1
            for j, step in zip(free, inverse * z.T * (y - mean), strict=True):
                beta[j] += step / sizes[j]
        se = [mpmath.sqrt(inverse[i, i] * noise) / sizes[j] for i, j in enumerate(free)]
        if kind == "linear":
            loglik = -len(y) * (mpmath.log(2 * mpmath.pi * noise) + 1) / 2
        elif kind == "logistic":
            loglik = sum(
                -mpmath.log1p(mpmath.exp((1 - 2 * v) * e)) for v, e in zip(y, eta, strict=True)
            )
        else:
            loglik = sum(
                v * e - mpmath.exp(e) - mpmath.loggamma(v + 1) for v, e in zip(y, eta, strict=True)
            )
        return [*map(float, beta)], [*map(float, se)], float(loglik)


def assert_precise(kind, X, y):
    fit = mle.regress(kind, X, y)
    coefficients, se, loglik = precise(
        kind, X, y, list(fit.params.values())[: len(fit.columns) + 1]
    )
    assert_matches(fit, coefficients, se)
    assert fit.loglik == pytest.approx(loglik, rel=1e-8, abs=1e-7)
    return fit


def respond(kind, eta, rng):
    if kind == "linear":
        return eta + rng.normal(size=len(eta))
    return rng.poisson(np.exp(eta)) if kind == "poisson" else rng.logistic(size=len(eta)) < eta


def example(kind, n=60, columns=2, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, columns))
    return X, respond(kind, 0.3 + X @ np.linspace(0.6, -0.4, columns), rng).astype(float)


@reference("regressions")
def test_reference(case):
    table = mle.load(case["file"].removesuffix(".csv"))
    for column, value in (case["where"] or {}).items():
        table = table[table[column] == value]
    fit = mle.regress(case["family"], table[case["predictors"]], table[case["response"]])
    names = ["intercept", *case["predictors"]]
    assert list(fit.params) == names + ["sigma"] * (case["family"] == "linear")
    assert_matches(fit, case["coefficients"], case["se"])
    assert fit.loglik == pytest.approx(case["loglik"], rel=1e-12)
    assert fit.params.get("sigma", 0) == pytest.approx(case["sigma"] or 0, rel=1e-12)
    if case["family"] == "linear":
        drops = [fit.loglik - fit.profile(*pair) for pair in zip(names, case["profile95"])]
        np.testing.assert_allclose(drops, stats.chi2.ppf(0.95, 1) / 2, rtol=1e-7)
        limits = sm.OLS(table[case["response"]], sm.add_constant(table[case["predictors"]])).fit()
    expected = limits.conf_int() if case["family"] == "linear" else case["profile95"]
    np.testing.assert_allclose([fit.interval(name) for name in names], expected, rtol=1e-7)


@reference("hard_regressions")
def test_hard_reference(case):
    if case["expect"] == "no_mle":
        with pytest.raises(mle.NoMaximumError, match=r"'x\d'"):
            mle.regress(case["family"], case["X"], case["y"])
    else:
        fit = mle.regress(case["family"], case["X"], case["y"])
        assert_matches(fit, case["coefficients"], case["se"])


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("n", [80, 20_000])
def test_agrees_with_statsmodels(kind, n):
    X, y = example(kind, n, 3)
    fit, design = mle.regress(kind, X, y), sm.add_constant(X)
    model = {"linear": sm.OLS, "logistic": sm.Logit, "poisson": sm.Poisson}[kind](y, design)
    peer = model.fit(cov_type="HC0", **({} if kind == "linear" else {"disp": 0}))
    np.testing.assert_allclose(list(fit.params.values())[:4], peer.params, rtol=1e-8)
    np.testing.assert_allclose(fit.sandwich_cov[:4, :4], peer.cov_params(), rtol=1e-6)
    np.testing.assert_allclose(fit.predict(X), peer.predict(design), rtol=1e-8, atol=1e-10)
    assert fit.loglik == pytest.approx(peer.llf, rel=1e-11)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    "design", ["scales", "extreme", "offset", "powers", "years", "twins", "outlier"]
)
def test_ill_conditioned_designs_have_their_answer(kind, design):
    X, y = example(kind, 40)
    t = X[:, 0]
    columns = {
        "scales": X * [1e-12, 1e12],
        "extreme": X * [1e-200, 1e200],
        "offset": X + np.array([1e9, -1e12]),
        "powers": np.vander(t - 6, 11 if kind == "linear" else 5, increasing=True)[:, 1:],
        "years": np.vander(np.round(1985 + 15 * t), 5, increasing=True)[:, 1:],
        "twins": np.column_stack([t, t + 1e-11 * X[:, 1]]),
        "outlier": np.where(np.arange(40) == y.argmin(), -1e10, t),
    }[design]
    assert_precise(kind, columns, y)


def test_longley_matches_the_certified_values():
    data = sm.datasets.longley.load_pandas()
    fit = assert_precise("linear", data.exog, data.endog)
    assert fit.params["intercept"] == pytest.approx(-3482258.63459582, rel=1e-13)


@pytest.mark.parametrize(("offset", "noise"), [(0, 1e-9), (1e9, 1e-3), (1e180, 1e175)])
def test_a_nearly_perfect_line_has_its_answer(offset, noise):
    X, y = example("linear", 20)
    assert_precise("linear", X, offset + X @ [2, 3] + noise * y)


@pytest.mark.parametrize(
    "counts", [[1, 0, 2, 1e12, 1.000001e12, 0.999998e12], [0, 0, 1, 9e6, 0, 0]]
)
def test_counts_of_very_different_sizes(counts):
    assert_precise("poisson", [0, 0, 0, 1, 1, 1], counts)


@pytest.mark.parametrize("overlap", [1e-1, 1e-3, 1e-6, 1e-10])
def test_near_separation_has_a_maximum_and_profile_limits(overlap):
    x, y = [1, 2, 3, 4 + overlap, 4, 5, 6, 8], [0, 0, 0, 0, 1, 1, 1, 1]
    fit = assert_precise("logistic", x, y)
    signs, centred = 2 * np.array(y) - 1, np.array(x) - 4
    for slope in fit.interval("x1"):
        best = optimize.minimize_scalar(
            lambda a, b=slope: np.logaddexp(0, -signs * (a + b * centred)).sum(),
            bounds=(-20, 20),
            options={"xatol": 1e-9},
        )
        assert 2 * (fit.loglik + best.fun) == pytest.approx(stats.chi2.ppf(0.95, 1), rel=1e-5)


@pytest.mark.parametrize("kind", ["logistic", "poisson"])
def test_separation_agrees_with_linear_programming(kind):
    rng, outcomes = np.random.default_rng(1), []
    for trial in range(150):
        n, columns = rng.integers(6, 16), rng.integers(1, 4)
        X = rng.integers(-2, 3, (n, columns))
        y = respond(kind, X @ rng.normal(size=columns) - 2 * (kind == "poisson"), rng)
        design = sm.add_constant(X, has_constant="add")
        if np.linalg.matrix_rank(design) <= columns:
            continue
        rows = design * np.where(y > 0, 1, -1)[:, None]
        pinned = rows[(y > 0) & (kind == "poisson")]
        best = optimize.linprog(
            -rows.sum(0), -rows, np.zeros(n), pinned, np.zeros(len(pinned)), bounds=(-1, 1)
        )
        outcomes.append(best.fun < -1e-7)
        typed = (X * 0.1 + [0, 0.7, 1e6][trial % 3]).round(1)  # ties now hold only as decimals
        if outcomes[-1]:
            with pytest.raises(mle.NoMaximumError, match=r"separated|every y"):
                mle.regress(kind, typed, y)
        else:
            assert mle.regress(kind, typed, y).status == "estimate"
    assert 30 < sum(outcomes) < len(outcomes) - 30


@pytest.mark.parametrize("kind", ["logistic", "poisson"])
@pytest.mark.parametrize("n", [60, 20_000])
def test_separation_names_only_the_columns_to_blame(kind, n):
    X, y = example(kind, n)
    table = pd.DataFrame({"age": X[:, 0], "rare": 0, "dose": X[:, 1], "scarce": 0})
    first, second = np.flatnonzero(y == 0)[[3, 4]]
    table.loc[first, "rare"] = table.loc[second, "scarce"] = 1
    with pytest.raises(mle.NoMaximumError, match=r"by 'rare', 'scarce'[:.]"):
        mle.regress(kind, table, y)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("offset", "scale"), [(0, 1), (1e9, 1), (0, 1e-12), (1e3, 1e12)])
def test_collinear_columns_are_named(kind, offset, scale):
    X, y = example(kind, columns=3)
    a, b, c = (X + offset).round(2).T
    with pytest.raises(mle.NoMaximumError, match="'sum' is collinear with 'a', 'c':"):
        mle.regress(
            kind, pd.DataFrame({"a": a, "b": b, "c": c, "sum": (a + c).round(2)}) * scale, y
        )


def test_other_ways_to_have_no_maximum():
    X, y = example("linear")
    groups = pd.get_dummies(np.resize(list("abc"), 60))
    for predictors, response, reason in [
        (groups, y, "'c' is collinear with 'a', 'b'"),
        ({"a": X[:, 0], "b": [0.1 + 0.2, 0.3] * 30}, y, "'b' is constant"),
        ({"intercept": np.ones(60)}, y, "'intercept' is constant"),
        (np.zeros(60), y, "'x1' is constant"),
        (X, X @ [0.1, 0.7] + 1e9, "perfectly"),
        ([0.1, 0.2, 0.3, 0.4], [0.4, 0.7, 1.0, 1.3], "perfectly"),
        (X, np.full(60, 0.7), "perfectly"),
        (X[:3], y[:3], "perfectly"),
        (X.T, y[:2], "61 coefficients and only 2 rows"),
    ]:
        with pytest.raises(mle.NoMaximumError, match=reason):
            mle.regress("linear", predictors, response)


@pytest.mark.parametrize(
    ("kind", "X", "y", "message"),
    [
        ("linear", pd.DataFrame({"sex": ["F", None]}), [1, 2], "'sex' has (None|nan) in row 2"),
        ("linear", {"a": [*map(str, range(20)), "n/a"]}, range(21), "'a' holds numbers.*'n/a'"),
        ("linear", [[1, 2], [3, "n/a"]], [1, 2], "'x2' holds numbers, but also the text 'n/a'"),
        ("linear", {"a": [1, 2, 3], "b": [1, np.nan, 3]}, [1, 2, 3], "row 2 of 3 .* 'b' is nan"),
        ("linear", [1, 2, 3], [1, 2, np.inf], "value 3 of 3 is inf"),
        ("linear", [1, 2, 3], [1, 2], "each of the 3 rows"),
        ("linear", [], [], "empty"),
        ("linear", [[1, 2], [3]], [1, 2], "same length"),
        ("linear", pd.DataFrame([[1, 2]], columns=["a", "a"]), [1], "two columns called 'a'"),
        ("linear", pd.Series([1, 2]), pd.Series([1, 2], index=[1, 0]), "different orders"),
        ("linear", np.zeros((2, 501)), [1, 2], "limit is 500"),
        ("logistic", [1, 2, 3], [0, 2, 1], "value 2 of 3 is 2"),
        ("poisson", [1, 2, 3], [0, 1, 1.5], "value 3 of 3 is 1.5"),
        ("probit", [1, 2, 3], [0, 1, 1], "linear, logistic, bernoulli"),
    ],
)
def test_bad_input(kind, X, y, message):
    with pytest.raises(mle.InvalidDataError, match=message):
        mle.regress(kind, X, y)


def test_names_and_predictions():
    X, y = example("linear", columns=3)
    table = pd.DataFrame(X, columns=["sigma", "intercept", "sigma_"])
    fit, plain = mle.regress("linear", table, y), mle.regress("linear", X, y)
    assert list(fit.params) == ["intercept", "sigma__", "intercept_", "sigma_", "sigma"]
    assert list(fit.params.values()) == list(plain.params.values())
    assert "'intercept_'" in repr(fit)
    expected = plain.predict(X)
    np.testing.assert_allclose(fit.predict(table.iloc[:, ::-1].assign(note="text")), expected)
    for row in (X[0], table.iloc[0, ::-1], table.iloc[0].to_dict()):
        np.testing.assert_allclose(fit.predict(row), expected[:1])
    with pytest.raises(mle.InvalidDataError, match="needs the column 'sigma'"):
        fit.predict(table.iloc[:, 1:])
    with pytest.raises(mle.InvalidDataError, match="needs 3 columns"):
        fit.predict(X[:, :2])


@pytest.mark.parametrize("kind", KINDS)
def test_intervals_for_functions_and_by_bootstrap(kind):
    X, y = example(kind, 150)
    fit = mle.regress(kind, X, y)
    moved = mle.regress(kind, X - [2, 0], y).interval("intercept")
    assert fit.interval(lambda intercept, x1: intercept + 2 * x1) == pytest.approx(moved, rel=1e-5)
    resampled = fit.interval("x1", method="bootstrap", repeats=300)
    assert resampled == pytest.approx(fit.interval("x1"), abs=0.7 * fit.se["x1"])


@pytest.mark.parametrize(
    ("kind", "family"), [*zip(KINDS, ["normal", "bernoulli", "poisson"], strict=True)]
)
def test_nested_models(kind, family):
    X, y = example(kind, 200, 3)
    empty, small, full = (mle.regress(kind, X[:, :count], y) for count in (0, 1, 3))
    alone = mle.fit(family, y)
    assert empty.loglik == pytest.approx(alone.loglik, rel=1e-12)
    if kind == "linear":
        assert empty.interval("sigma") == pytest.approx(alone.interval("sigma"))
        assert empty.sandwich_se["sigma"] == pytest.approx(alone.sandwich_se["sigma"])
    test = mle.likelihood_ratio_test(small, full)
    expected = stats.chi2.sf(2 * (full.loglik - small.loglik), 2)
    if kind == "linear":
        expected = sm.OLS(y, sm.add_constant(X)).fit().f_test(np.eye(4)[2:]).pvalue
    assert test.p_value == pytest.approx(expected)
    assert mle.likelihood_ratio_test(alone, full).df == 3
    assert mle.compare(empty, small, full).best is full
    with pytest.raises(mle.InvalidDataError, match="special case"):
        mle.likelihood_ratio_test(mle.regress(kind, X[:, 1], y), mle.regress(kind, X[:, ::2], y))


@pytest.mark.parametrize("kind", ["logistic", "poisson"])
@pytest.mark.parametrize(("n", "columns"), [(3000, 24), (12_000, 3)])
def test_the_short_cuts_for_large_tables_end_at_the_exact_answer(kind, n, columns):
    rng = np.random.default_rng(6)
    X, offset = rng.exponential(size=(n, columns)), rng.normal(0, 0.3, n)
    X[:, 0] = np.arange(n) % 400 == 1
    y = respond(kind, offset + X @ rng.normal(0, 0.2, columns), rng).astype(float)
    model = {"logistic": sm.Logit, "poisson": sm.Poisson}[kind]
    peer = model(y, sm.add_constant(X), offset=offset).fit(disp=0, tol=1e-12)
    fit = mle.regress(kind, X, y, offset=offset)
    assert_matches(fit, peer.params, peer.bse)
    X[:, 0] *= y == 0
    with pytest.raises(mle.NoMaximumError, match="by 'x1'[:.]"):
        mle.regress(kind, X, y)


def test_a_row_that_the_fit_finds_all_but_impossible_counts_in_full():
    x, y, weights = np.array([0, 0, 1, 1, 500]), np.array([0, 1, 0, 1, 0]), [9e6, 1e6, 1e6, 9e6, 1]
    fit = mle.regress("logistic", x, y, weights)
    eta = fit.params["intercept"] + fit.params["x1"] * x
    assert eta[-1] > 2000
    assert fit.loglik == pytest.approx(-np.logaddexp(0, (1 - 2 * y) * eta) @ weights, rel=1e-12)
    assert (y - special.expit(eta)) * x @ weights == pytest.approx(0, abs=1e-4)


def test_frequencies_are_resampled_as_the_rows_that_they_stand_for():
    X, y = example("poisson", 40)
    counts = np.resize([1, 4, 0, 7], 40)
    table, rows = (
        mle.regress("poisson", X, y, counts),
        mle.regress("poisson", X.repeat(counts, 0), y.repeat(counts)),
    )
    spreads = [fit.bootstrap(200).params["x1"].std() for fit in (table, rows)]
    assert spreads[0] == pytest.approx(spreads[1], rel=0.2)


@pytest.mark.parametrize("family", ["poisson", "negative_binomial"])
def test_an_exposure_without_its_log_is_pointed_out(family):
    rng = np.random.default_rng(7)
    x, years = rng.normal(size=80), rng.uniform(1.1, 9, 80)
    y = rng.poisson(years * np.exp(0.3 * x) * rng.gamma(20, 0.1, 80))
    right, wrong = (mle.regress(family, x, y, offset=each) for each in (np.log(years), years))
    assert "np.log" not in repr(right)
    assert f"{right.loglik - wrong.loglik:.0f} higher with the log" in repr(wrong)


def test_bins_from_pandas_are_levels_in_their_own_order():
    X, y = example("linear")
    bins = pd.cut(pd.Series(10 * X[:, 0], name="age"), [-99, -5, 5, 10, 99])
    fit = mle.regress("linear", bins, y)
    assert fit.columns == ("age_(-5, 5]", "age_(5, 10]", "age_(10, 99]")
    np.testing.assert_allclose(fit.predict(bins), pd.Series(y).groupby(bins).transform("mean"))
