"""Labels and frequency tables, against scipy."""

import numpy as np
import pandas as pd
import pytest
import sympy as sp
from scipy import stats

import mlecourse as mle

LABELS, COUNTS = ["O", "A", "B", "AB"], [45, 40, 11, 4]


def test_each_label_has_its_share_and_a_binomial_interval():
    fit = mle.fit("categorical", np.repeat(LABELS, COUNTS))
    assert fit.params == pytest.approx({"A": 0.4, "AB": 0.04, "B": 0.11, "O": 0.45})
    assert fit.aic == pytest.approx(6 - 2 * np.dot(COUNTS, np.log(np.divide(COUNTS, 100))))
    for label, count in zip(LABELS, COUNTS):
        alone = mle.fit("bernoulli", [1, 0], [count, 100 - count])
        assert fit.se[label] == pytest.approx(alone.se["p"])
        assert fit.interval(label) == pytest.approx(alone.interval("p"))
    either = mle.fit("bernoulli", [1, 0], [85, 15]).interval("p")
    assert fit.interval(lambda A, O: A + O) == pytest.approx(either, rel=1e-5)
    assert fit.interval("A", method="bootstrap") == pytest.approx((0.31, 0.5), abs=0.015)


def test_a_label_never_seen_is_on_the_boundary():
    fit = mle.fit("categorical", pd.Categorical([2, 2, 1], [1, 2, 3]))
    assert (fit.status, fit.params[3]) == ("boundary", 0)
    assert fit.interval(3) == pytest.approx(mle.fit("bernoulli", [0, 0, 0]).interval("p"))
    assert "boundary" in repr(fit)


def test_given_probabilities():
    chances, counts = np.array([9, 3, 3, 1]) / 16, [315, 108, 101, 32]
    null = mle.fit("categorical", LABELS, counts, fixed=dict(zip(LABELS, chances)))
    test, expected = mle.goodness_of_fit(null), chances * 556
    assert (test.g, test.p_value) == pytest.approx(
        stats.power_divergence(counts, expected, lambda_=0)
    )
    assert (test.pearson, test.pearson_p_value) == pytest.approx(stats.chisquare(counts, expected))
    ratio = mle.likelihood_ratio_test(null, mle.fit("categorical", LABELS, counts))
    assert (ratio.df, ratio.p_value) == (3, pytest.approx(test.p_value))


def test_a_parameter_costs_a_degree_of_freedom_and_small_cells_are_simulated():
    t = sp.Symbol("t")
    genes = mle.Family.from_table(
        "genes", {0: t**2, 1: 2 * t * (1 - t), 2: (1 - t) ** 2}, {t: (0, 1)}
    )
    fit = mle.fit(genes, [0, 1, 2], [30, 40, 30])
    test = mle.goodness_of_fit(fit)
    assert (test.df, test.pearson) == (1, pytest.approx(4))
    free = mle.fit("categorical", [0, 1, 2], [30, 40, 30])
    assert mle.likelihood_ratio_test(fit, free).p_value == pytest.approx(test.p_value)
    rare = mle.goodness_of_fit(mle.fit(genes, [0, 1, 2], [2, 3, 45]), repeats=199)
    assert "199 simulated tables" in repr(rare) and rare.p_value < 0.03


def test_the_tails_of_a_count_are_pooled():
    test = mle.goodness_of_fit(mle.fit("poisson", range(5), [109, 65, 22, 3, 1]))
    expected = 200 * np.r_[stats.poisson.pmf([0, 1], 0.61), stats.poisson.sf(1, 0.61)]
    assert test.expected == pytest.approx(expected)
    assert test.pearson_p_value == pytest.approx(stats.chisquare([109, 65, 26], expected, 1).pvalue)


def test_bins_that_nothing_fell_in_count_too():
    fit = mle.fit("normal", mle.between([0, 1, 3, 4], [1, 2, 4, 5]), [40, 60, 60, 40])
    test = mle.goodness_of_fit(fit)
    assert test.observed.tolist() == [0, 40, 60, 0, 60, 40, 0]
    assert test.expected == pytest.approx(200 * np.diff(fit.cdf([-np.inf, *range(6), np.inf])))
    assert test.df == 4 and test.p_value < 1e-9


@pytest.mark.parametrize(
    ("work", "message"),
    [
        (lambda: mle.fit("categorical", ["a", None]), "None in row 2"),
        (lambda: mle.fit("categorical", ["a", "b"], fixed={"a": 1.5}), "at most 1"),
        (lambda: mle.fit("categorical", ["a", "b"], fixed={"a": 0.2, "b": 0.3}), "up to 0.5"),
        (lambda: mle.fit("categorical", ["a", "b"], fixed={"a": 0}), "impossible"),
        (lambda: mle.fit("categorical", ["a", "b"], censored=[0, 1]), "no order"),
        (lambda: mle.goodness_of_fit(mle.fit("categorical", ["a", "b"])), "nothing to test"),
    ],
)
def test_bad_input(work, message):
    with pytest.raises(mle.InvalidDataError, match=message):
        work()


def test_the_bins_of_pandas_are_labels_in_their_own_order():
    ages = [3, 25, 40, 8, 120]
    for data in (ages, pd.Series(ages)):
        fit = mle.fit("categorical", pd.cut(data, [0, 9, 65, 130]))
        assert [*fit.params.items()] == [("(0, 9]", 0.4), ("(9, 65]", 0.4), ("(65, 130]", 0.2)]
