"""Data and calls that are awkward but real: each gets its right answer, or a message that helps."""

from collections import Counter

import numpy as np
import pandas as pd
import pytest
import sympy as sp
from lifelines.datasets import load_multicenter_aids_cohort_study
from scipy import optimize, special, stats
from statsmodels.datasets import nile

import mlecourse as mle

pytestmark = pytest.mark.filterwarnings("error")
COUNTS, YEARS = [3, 0, 7, 12], np.array([900.0, 400, 2500, 3100])


def overlapping():
    return nile.load_pandas().data["volume"].to_numpy()


def test_a_mixtures_components_do_not_swap_in_a_profile():
    """If they did, a weight of 1 - w would be as likely as one of w."""
    x = overlapping()
    fit = mle.fit_mixture(x)
    low, high = fit.interval("weight1")
    assert abs(low + high - 1) > 1e-3

    def loss(point):
        mu, sigma = [point[0], point[0] + abs(point[1])], np.exp(point[2:])
        return -special.logsumexp(
            stats.norm.logpdf(x[:, None], mu, sigma), 1, [high, 1 - high]
        ).sum()

    start = [fit.mu[0], 2 * np.diff(fit.mu)[0], *np.log([x.std(), x.std()])]
    best = -optimize.minimize(loss, start, method="Nelder-Mead").fun
    assert fit.loglik - best == pytest.approx(stats.chi2.ppf(0.95, 1) / 2, abs=1e-3)
    assert fit.profile("weight1", [0.005, 0.995]).max() < fit.loglik


@pytest.mark.parametrize("family", ["logistic", "laplace", "gumbel"])
def test_a_profile_that_levels_off_has_no_end(family):
    """Far above its centre, each of these is the exponential, which fits this well."""
    x = stats.weibull_min(1.15).ppf(np.arange(0.5, 40) / 40)
    fit = mle.fit(family, x, truncated=(0, None))
    assert fit.loglik - mle.fit("exponential", x).loglik < 1.92
    assert fit.interval("loc")[0] == -np.inf


def test_a_regression_needs_no_predictor():
    fit = mle.regress("poisson", None, COUNTS, offset=np.log(YEARS))
    assert np.exp(fit.params["intercept"]) == pytest.approx(sum(COUNTS) / YEARS.sum())
    assert fit.predict(None, offset=np.log(YEARS)).sum() == pytest.approx(sum(COUNTS))
    trials = [10, 4, 9, 30]
    fit = mle.regress("binomial", None, COUNTS, fixed={"trials": trials})
    assert special.expit(fit.params["intercept"]) == pytest.approx(sum(COUNTS) / sum(trials))


def test_predict_takes_one_number():
    assert mle.regress("linear", [0, 1, 2], [0, 2, 1]).predict(3) == pytest.approx([2])


def test_a_likelihood_without_its_log_is_pointed_out():
    bounds = {"p": (0, 1)}
    plain = mle.fit_likelihood(lambda p: p**7 * (1 - p) ** 3, {"p": 0.5}, bounds)
    assert "return its log" in plain.notes[0]
    high = mle.fit_likelihood(lambda p: 1e6 + np.log(p**7 * (1 - p) ** 3), {"p": 0.5}, bounds)
    assert high.notes == ()


def test_counts_taken_for_labels_are_pointed_out():
    assert "weights=" in mle.fit("categorical", pd.Series(list("aaabb")).value_counts()).notes[0]
    assert mle.fit("categorical", [1, 2], weights=[3, 2]).notes == ()


def test_a_p_value_is_never_shown_as_0():
    x = [0] * 500 + [400]
    test = mle.likelihood_ratio_test(
        mle.fit("poisson", x, fixed={"rate": 9}), mle.fit("poisson", x)
    )
    assert "< 1e-300" in repr(test)


def test_several_corners_share_one_note():
    notes = mle.regress("laplace", [1, 2, 3, 4, 5], [1, 3, 2, 7, 5]).notes
    assert sum("no smooth peak" in note for note in notes) == 1


THIRDS = dict.fromkeys("abc", 0.333)
MISTAKES = {
    "such as np.log": lambda: mle.regress("poisson", None, COUNTS, offset=YEARS),
    "dictionary.*weights=": lambda: mle.fit("poisson", {0: 5, 1: 6}),
    "is a dictionary": lambda: mle.fit("categorical", {"a": 5, "b": 6}),
    r"\[1\] in row 1": lambda: mle.fit("categorical", pd.Series([[1], [2, 3]])),
    "add up to 0.999": lambda: mle.fit("categorical", list("abc"), fixed=THIRDS),
    "use regress": lambda: mle.fit("binomial", COUNTS, fixed={"trials": [10, 4, 9, 30]}),
    "return one number": lambda: mle.fit("poisson", COUNTS).interval(lambda rate: rate * YEARS),
    "list.text.": lambda: mle.fit("categorical", "HHTHT"),
    "or a mixture": lambda: mle.goodness_of_fit(mle.fit_mixture(overlapping())),
}


@pytest.mark.parametrize("words", MISTAKES)
def test_a_mistake_is_named(words):
    with pytest.raises(mle.InvalidDataError, match=words):
        MISTAKES[words]()


def test_a_climb_onto_a_spike_is_refused():
    y = np.linspace(313, 374, 2225).round(1)
    with pytest.raises(mle.NoMaximumError):
        mle.fit_likelihood(lambda mu, sd: stats.norm.pdf(y, mu, sd), {"mu": 300, "sd": 10})


@pytest.mark.parametrize("unit", [1e-6, 1e3, 1e9])
@pytest.mark.parametrize("family", ["gumbel", "linear", "cauchy", "laplace", "weibull", "gamma"])
def test_a_regression_on_bounds_alone_works_in_any_unit(family, unit):
    """Each animal is examined once, so its time is known only to be before or after that."""
    rng = np.random.default_rng(0)
    group, seen = np.arange(80) % 2, rng.uniform(0.2, 1.4, 80)
    before = rng.gamma(6, 0.1 + 0.03 * group) < seen
    low, high = np.where(before, 0, seen), np.where(before, seen, np.inf)
    plain, scaled = (mle.regress(family, group, mle.between(low * k, high * k)) for k in (1, unit))
    assert scaled.loglik == pytest.approx(plain.loglik, abs=1e-6)


@pytest.mark.parametrize(("family", "slope"), [("student_t", 0), ("laplace", -10)])
def test_a_truncated_regression_beats_its_special_cases(family, slope):
    men = load_multicenter_aids_cohort_study()
    data = (family, men["AIDSY"], men["T"], None, men["D"] == 0, (men["W"], None))
    assert mle.regress(*data).loglik >= mle.regress(*data, fixed={"AIDSY": slope}).loglik


def test_a_counter_gives_a_frequency_table():
    tally = Counter([0, 0, 1, 3])
    assert mle.fit("poisson", tally.keys(), tally.values()).params == {"rate": 1}
    assert mle.fit("categorical", tally.keys(), tally.values()).params[0] == 0.5


def test_numpys_e_is_exact():
    x, t = sp.symbols("x theta")
    waits = mle.Family("waits", sp.log(t * np.e ** (-t * x)), x, {t: (0, sp.oo)}, (0, sp.oo))
    assert mle.derive(waits, [1, 2]).solution == {"theta": sp.Rational(2, 3)}


def test_counts_declared_as_a_density_are_pointed_out():
    x, t = sp.symbols("x theta")
    with pytest.raises(ValueError, match="discrete=True"):
        mle.Family("tries", sp.log(t * (1 - t) ** x), x, {t: (0, 1)}, (0, sp.oo))


def test_a_truncated_gumbel_that_levels_off_into_an_exponential_has_no_estimate():
    # Many of these are fitted best by the exponential that a Gumbel nears as its loc falls.
    samples = 1 + np.random.default_rng(0).exponential(1, (300, 4)) ** 2
    excess = samples - 1
    fits = mle.fit_many("gumbel", samples, truncated=(1, np.inf))
    exponential = -4 * (1 + np.log(excess.mean(1)))
    found = fits.status == "estimate"
    assert 20 < found.sum() < 280
    assert (fits.loglik[found] > exponential[found] + 1e-9).all()


def test_a_t_with_known_df_has_a_profile_interval():
    x = stats.t.rvs(4, 5, 2, size=25, random_state=1)
    fit = mle.fit("student_t", x, fixed={"df": 4})
    for end in fit.interval("loc"):
        scale = stats.t.fit(x, fdf=4, floc=end)[2]
        assert fit.loglik - stats.t.logpdf(x, 4, end, scale).sum() == pytest.approx(
            1.9207, abs=1e-4
        )


def test_a_likelihood_that_creeps_up_towards_an_open_edge_has_no_estimate():
    # As many had failed at the early inspections as at the late, so ever more spread fits best.
    at = np.array([2.28, 3.5, 2.07, 2.52, 2.88, 3.91, 2.14, 2.95, 3.45, 3.66])
    failed = np.array([1, 0, 0, 1, 0, 1, 1, 1, 0, 1]) == 1
    seen = mle.between(np.where(failed, -np.inf, at), np.where(failed, at, np.inf))
    with pytest.raises(mle.NoMaximumError, match="found no pareto estimate"):
        mle.fit("pareto", seen)


def test_a_regression_held_at_its_limit_is_pointed_to_the_simpler_family():
    with pytest.raises(mle.InvalidDataError, match="size infinite, this is the poisson family"):
        mle.regress("negative_binomial", YEARS, COUNTS, fixed={"size": np.inf})


@pytest.mark.parametrize("fixed", [{}, {"scale": 2.0}])
def test_the_profile_of_a_laplace_regressions_only_coefficient(fixed):
    x = np.array([1.0, 2, 3, 4, 5, 6, 7])
    y = np.array([1.2, 5.1, 5.5, 9.0, 9.4, 13.3, 12.9])
    slope = mle.regress("laplace", x, y, fixed=fixed | {"intercept": 0})
    for value in (1.0, 2.1, 30.0):
        scale = fixed.get("scale", np.abs(y - value * x).mean())
        expected = stats.laplace.logpdf(y, value * x, scale).sum()
        assert slope.profile("x1", value) == pytest.approx(expected)
    level = mle.regress("laplace", None, y, offset=x, fixed=fixed)
    expected = mle.fit("laplace", y - x, fixed=fixed).interval("loc")
    assert level.interval("intercept") == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize("family", ["laplace", "normal", "gamma", "cauchy"])
def test_two_bins_that_touch_have_no_maximum(family):
    with pytest.raises(mle.NoMaximumError, match="one point lies in every"):
        mle.fit(family, mle.between([2, 3], [3, 4]), weights=[3, 1])


def test_the_profile_of_a_lone_component_goes_to_any_sigma():
    x = np.array([1.0, 2.5, 4.0])
    expected = stats.norm.logpdf(x, x.mean(), 0.1).sum()
    assert mle.fit_mixture(x, 1).profile("sigma1", 0.1) == pytest.approx(expected)


def test_a_term_that_a_resample_leaves_out_sets_no_limit():
    x = np.array([1.82, 0.2, 4.6])
    fit = mle.fit_likelihood(
        lambda mu, sigma: -np.log(sigma) - ((x - mu) / sigma) ** 2 / 2, {"mu": 1, "sigma": 1}
    )
    refits = fit.bootstrap(12)
    assert set(refits.status) == {"estimate", "no_mle"}  # the second, if one value is drawn thrice
    assert np.nanmin(refits.params["sigma"]) > 0.5


def test_no_bootstrap_where_a_function_stops_being_finite():
    x = np.array([1.0, 3.9, 2.2])
    fit = mle.fit_likelihood(lambda top: np.where(x <= top, -np.log(top), -np.inf), {"top": 9})
    with pytest.raises(mle.InvalidDataError, match="declare a Family"):
        fit.interval("top", method="bootstrap")


def test_a_function_of_a_censored_laplace_fit():
    x, censored = np.array([1.37, 1.53, 2.63, 0.46]), np.array([False, True, False, False])
    fit = mle.fit("laplace", x, censored=censored)
    loc, scale = np.meshgrid(np.linspace(-2, 6, 801), np.linspace(0.2, 4, 761))
    heights = stats.laplace.logsf(1.53, loc, scale)
    heights += sum(stats.laplace.logpdf(value, loc, scale) for value in x[~censored])
    allowed = (loc + 2 * scale)[heights > fit.loglik - stats.chi2.ppf(0.95, 1) / 2]
    found = fit.interval(lambda loc, scale: loc + 2 * scale)
    assert found == pytest.approx((allowed.min(), allowed.max()), abs=0.02)


@pytest.mark.parametrize("unit", [1e-6, 1e10])
def test_a_function_of_an_own_family_with_a_corner_in_any_unit(unit):
    x, m, s = sp.symbols("x m s", real=True)
    line = (-sp.oo, sp.oo)
    own = mle.Family("own", -sp.log(2 * s) - abs(x - m) / s, x, {m: line, s: (0, sp.oo)}, line)
    values = np.array([1, 2.2, 3, 3.5, 5, 9, 4.1])
    expected = mle.fit("laplace", values).interval(lambda loc, scale: loc + scale)
    found = mle.fit(own, values * unit).interval(lambda m, s: (m + s) / unit)
    assert found == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize("seed", [22, 24, 84])
def test_a_function_of_a_large_fit_is_near_its_wald_interval(seed):
    rng = np.random.default_rng(seed)
    x = rng.gamma(2, 1.5, 30_000) + 0.3
    fit = mle.fit("weibull", x, censored=rng.random(len(x)) < 0.3)
    profile, wald = (
        fit.interval(lambda shape, scale: scale + 2 * shape, method=method)
        for method in ("profile", "wald")
    )
    assert profile == pytest.approx(wald, abs=1e-3)


def test_a_truncated_line_through_two_points_is_refused():
    for each in np.random.default_rng(0).normal(size=(4, 2)):
        with pytest.raises(mle.NoMaximumError):
            mle.regress("cauchy", [0.11, 1.12], [1.21, 2.31], truncated=(None, 50), offset=each)


@pytest.mark.parametrize("options", [{"truncated": (None, 50)}, {"censored": [0, 0, 0, 1]}])
def test_a_perfect_line_is_refused_by_a_search_without_derivatives(options):
    x = np.array([0.11, 1.12, 1.7, 2.3])
    y = 1.3 + 0.7 * x - np.array(options.get("censored", 0))
    with pytest.raises(mle.NoMaximumError):
        mle.regress("laplace", x, y, **options)
