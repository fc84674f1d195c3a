import numpy as np
import pytest
import sympy as sp
from scipy import stats

import mlecourse as mle

LIVES = mle.load("ball_bearings")["life_million_revolutions"].to_numpy()
MITES = mle.load("red_mites")


def test_compare_ranks_by_aic_and_leaves_out_what_it_cannot_rank():
    names = ["uniform", "exponential", "lognormal", "pareto", "gamma"]
    table = mle.compare(*(mle.fit(name, LIVES) for name in names))
    ranks = {row.name: row.rank for row in table.rows}
    assert ranks == {"gamma": 1, "lognormal": 2, "exponential": 3, "uniform": None, "pareto": None}
    loglik = stats.expon.logpdf(LIVES, scale=LIVES.mean()).sum()
    assert table.rows[2].aic == pytest.approx(2 - 2 * loglik)
    assert table.rows[2].bic == pytest.approx(np.log(23) - 2 * loglik)
    assert "uniform is not ranked" in repr(table)


def test_a_boundary_fit_is_not_ranked():
    table = mle.compare([mle.fit(name, [3, 4, 5]) for name in ("negative_binomial", "poisson")])
    assert [(row.name, row.rank) for row in table.rows] == [
        ("poisson", 1),
        ("negative_binomial", None),
    ]


def test_the_same_data_in_another_layout_is_the_same_data():
    weighted = mle.fit("poisson", MITES["mites"], MITES["leaves"])
    listed = mle.fit("negative_binomial", MITES["mites"].repeat(MITES["leaves"])[::-1])
    assert mle.compare(weighted, listed).best is listed


@pytest.mark.parametrize(
    ("other", "message"),
    [
        (("normal", np.log([1, 2, 4])), "different data"),
        (("normal", [1, 2, 4], [1, 1, 2]), "different data"),
        (("normal", [1, 2, 4], None, [0, 0, 1]), "different data"),
        (("poisson", [1, 2, 4]), "one is discrete"),
    ],
)
def test_compare_refuses(other, message):
    with pytest.raises(mle.InvalidDataError, match=message):
        mle.compare(mle.fit("gamma", [1, 2, 4]), mle.fit(*other))


def test_a_regular_test_matches_the_t_statistic():
    test = mle.likelihood_ratio_test(
        mle.fit("normal", LIVES, fixed={"mu": 60}), mle.fit("normal", LIVES)
    )
    statistic = 23 * np.log1p(stats.ttest_1samp(LIVES, 60).statistic ** 2 / 22)
    assert (test.statistic, test.df, test.method) == (pytest.approx(statistic), 1, "exact")
    assert test.p_value == pytest.approx(stats.ttest_1samp(LIVES, 60).pvalue)


def test_a_null_on_an_edge_is_simulated():
    counts = mle.simulate("negative_binomial", 400, seed=3, mean=3, size=30)
    fits = [mle.fit(name, counts) for name in ("poisson", "negative_binomial")]
    test = mle.likelihood_ratio_test(*fits, repeats=4000)
    assert test.method == "simulated"
    assert test.statistic > 0.5
    assert test.p_value == pytest.approx(stats.chi2.sf(test.statistic, 1) / 2, abs=0.025)


def test_a_moving_support_is_simulated():
    x = [0.3, 0.5, 0.6, 0.8]
    null, full = (
        mle.fit("uniform", x, fixed={"low": 0, "high": 1}),
        mle.fit("uniform", x, fixed={"low": 0}),
    )
    assert mle.likelihood_ratio_test(null, full).p_value == pytest.approx(0.8**4, abs=0.035)


def test_own_families_are_simulated_with_their_censoring():
    x, s = sp.symbols("x s", positive=True)
    own = mle.Family("own", -sp.log(s) - x / s, x, {s: (0, sp.oo)}, (0, sp.oo), log_survival=-x / s)
    times = mle.simulate("weibull", 150, seed=2, shape=1.1, scale=1)
    data = {"data": np.minimum(times, 1.2), "censored": times > 1.2}
    full = mle.fit("weibull", **data)
    wilks = mle.likelihood_ratio_test(mle.fit("exponential", **data), full)
    simulated = mle.likelihood_ratio_test(mle.fit(own, **data), full, repeats=1000)
    assert simulated.p_value == pytest.approx(wilks.p_value, abs=0.05)


@pytest.mark.parametrize("names", [("weibull", "exponential"), ("exponential", "lognormal")])
def test_models_that_are_not_nested_are_refused(names):
    with pytest.raises(mle.InvalidDataError, match="special case"):
        mle.likelihood_ratio_test(*(mle.fit(name, LIVES) for name in names))


@pytest.mark.parametrize("rate", [0.3, 40])
def test_many_counts_are_simulated_as_tables_and_follow_the_theory_of_an_edge(rate):
    rng = np.random.default_rng(1)
    counts = rng.poisson(rng.gamma(200 * rate, 1 / 200, 100_000))
    test = mle.likelihood_ratio_test(
        mle.fit("poisson", counts), mle.fit("negative_binomial", counts)
    )
    assert test.method == "simulated"
    assert test.statistic > 0
    assert test.p_value == pytest.approx(stats.chi2.sf(test.statistic, 1) / 2, abs=0.03)
