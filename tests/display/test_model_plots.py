"""What the model plots draw, against scipy and against sums done by hand."""

import io

import matplotlib
import numpy as np
import pytest
import sympy as sp
from matplotlib.figure import Figure
from scipy import stats

import mlecourse as mle
from mlecourse import plots
from mlecourse.display.empirical import Empirical, histogram_edges
from mlecourse.display.fingerprint import fingerprint
from mlecourse.display.output import picture
from mlecourse.families import FAMILIES
from mlecourse.language import speaking

EIGHT = [1, 3, 5, 3, 4, 2, 5, 6]
KICKS, CORPS_YEARS = [0, 1, 2, 3, 4], [109, 65, 22, 3, 1]
TIMES = [6, 6, 6, 6, 7, 9, 10, 10, 11, 13, 16, 17, 19, 20, 22, 23, 25, 32, 32, 34, 35]
CUT = np.array([0, 0, 0, 1, 0, 1, 0, 1, 1, 0, 0, 1, 1, 1, 0, 0, 1, 1, 1, 1, 1], bool)


def legend(ax):
    return " ".join(text.get_text() for text in ax.get_legend().get_texts())


def test_kaplan_meier_is_scipys():
    expected = stats.ecdf(stats.CensoredData.right_censored(TIMES, CUT)).sf
    ax = plots.survival(mle.fit("exponential", TIMES, censored=CUT))
    (t, fitted), (steps, heights), (ticks, _) = (line.get_data() for line in ax.lines)
    assert heights == pytest.approx(expected.evaluate(steps))
    assert fitted == pytest.approx(np.exp(-t * 9 / sum(TIMES)))
    assert set(ticks) == set(np.array(TIMES)[CUT])


def test_two_groups_each_get_their_kaplan_meier_curve():
    ax = plots.survival(mle.fit("weibull", TIMES, censored=CUT), mle.fit("weibull", EIGHT))
    steps = [line for line in ax.lines if line.get_drawstyle() == "steps-post"]
    assert len({line.get_color() for line in steps}) == 2


def test_a_density_is_drawn_over_a_histogram_of_area_one():
    ax = plots.fit_over_data(mle.fit("normal", EIGHT))
    heights, edges, _ = ax.patches[0].get_data()
    x, y = ax.lines[0].get_data()
    assert heights * np.diff(edges) == pytest.approx(np.histogram(EIGHT, edges)[0] / 8)
    assert heights @ np.diff(edges) == pytest.approx(1)
    assert y == pytest.approx(stats.norm.pdf(x, np.mean(EIGHT), np.std(EIGHT)))


def test_a_rootogram_hangs_observed_from_expected():
    ax = plots.rootogram(mle.fit("poisson", KICKS, weights=CORPS_YEARS))
    expected = np.sqrt(200 * stats.poisson.pmf(KICKS, 0.61))
    assert [bar.get_height() for bar in ax.patches] == pytest.approx(np.sqrt(CORPS_YEARS))
    assert [bar.get_y() + bar.get_height() for bar in ax.patches] == pytest.approx(expected)


def test_qq_pairs_sorted_data_with_model_quantiles():
    x, y = plots.qq(mle.fit("normal", EIGHT)).lines[1].get_data()
    assert list(y) == sorted(EIGHT)
    assert x == pytest.approx(stats.norm.ppf(np.arange(0.5, 8) / 8, 3.625, np.std(EIGHT)))


def test_qq_with_censoring_shows_only_events():
    x, y = plots.qq(mle.fit("exponential", TIMES, censored=CUT)).lines[1].get_data()
    assert list(y) == [6, 7, 10, 13, 16, 22, 23]
    assert x[0] == pytest.approx(-np.log(1 - 1.5 / 21) * sum(TIMES) / 9)


@pytest.mark.parametrize("plot", [plots.fit_over_data, plots.qq, plots.rootogram, plots.survival])
@pytest.mark.parametrize("family", ["poisson", "normal"])
def test_weights_draw_what_repetition_draws(plot, family):
    fits = (
        mle.fit(family, KICKS, weights=CORPS_YEARS),
        mle.fit(family, np.repeat(KICKS, CORPS_YEARS)),
    )
    assert len({fingerprint(plot(fit).figure) for fit in fits}) == 1


@pytest.mark.parametrize("family", FAMILIES)
def test_every_family_has_every_plot(family):
    counts = [1, 1, 1, 2, 2, 3, 4, 7, 9, 1]
    special = {"bernoulli": [0, 1, 1], "beta": np.divide(counts, 10)}
    fixed = {"binomial": {"trials": 12}, "student_t": {"df": 4}}.get(family)
    fit = mle.fit(family, special.get(family, counts), fixed=fixed)
    grid = plots.panels(4 + len(fit.free))
    for plot, ax in zip([plots.fit_over_data, plots.qq, plots.rootogram, plots.survival], grid):
        assert np.isfinite(plot(fit, ax=ax).lines[0].get_xydata()).all()
    for name, ax in zip(fit.free, grid[4:]):
        assert np.nanmax(plots.profile(fit, name, ax=ax).lines[0].get_ydata()) == pytest.approx(
            0, abs=1e-6
        )


def test_a_learners_own_family():
    x, s = sp.symbols("x sigma", positive=True)
    log_density = sp.log(x / s**2) - x**2 / (2 * s**2)
    fit = mle.fit(mle.Family("rayleigh", log_density, x, {s: (0, sp.oo)}, (0, sp.oo)), EIGHT)
    expected = stats.rayleigh(scale=np.sqrt(np.mean(np.square(EIGHT)) / 2))
    grid, density = plots.fit_over_data(fit).lines[0].get_data()
    assert density == pytest.approx(expected.pdf(grid))
    assert plots.qq(fit).lines[1].get_xdata() == pytest.approx(expected.ppf(np.arange(0.5, 8) / 8))


@pytest.mark.parametrize(
    ("family", "data", "name"),
    [
        ("bernoulli", [1] * 10, "p"),
        ("poisson", [0] * 5, "rate"),
        ("negative_binomial", EIGHT, "size"),
    ],
)
def test_a_boundary_fit_has_a_one_sided_profile(family, data, name):
    fit = mle.fit(family, data)
    assert fit.status == "boundary"
    grid = plots.panels(4)
    for plot, ax in zip([plots.fit_over_data, plots.qq, plots.rootogram], grid):
        plot(fit, ax=ax)
    curve, cut = plots.profile(fit, name, ax=grid[3]).lines[:2]
    assert cut.get_ydata()[0] == pytest.approx(-stats.chi2.ppf(0.95, 1) / 2)
    assert len(set(np.sign(np.diff(curve.get_ydata()))) - {0}) == 1
    assert picture(grid[0].figure, "A boundary fit.").png


def test_a_million_heavy_tailed_points_keep_their_middle_and_their_extremes():
    x = np.random.default_rng(1).standard_cauchy(1_000_000)
    fit = mle.fit("cauchy", x)
    ax = plots.fit_over_data(fit)
    edges = ax.patches[0].get_data().edges
    assert edges[-1] - edges[0] < 30
    assert f"{100 * np.mean((x < edges[0]) | (x > edges[-1])):.2g}% off the axis" in legend(ax)
    y = plots.qq(fit).lines[1].get_ydata()
    assert (y.min(), y.max()) == (x.min(), x.max())
    assert len(y) <= 1000


def test_bins_hold_equally_many_points_of_a_lattice():
    data = Empirical.of(np.random.default_rng(1).binomial(70, 0.5, 300) / 70)
    edges = histogram_edges(data)
    assert len(set(np.histogram(np.arange(71) / 70, edges)[0])) == 1


@pytest.mark.parametrize(
    ("offset", "scale"), [(0, 1e-12), (0, 1e12), (1.9e9, 0.1), (-5, 0), (0, 0)]
)
def test_bins_cover_the_data_at_any_scale(offset, scale):
    data = Empirical.of(offset + scale * np.random.default_rng(1).normal(size=200))
    assert data.binned(histogram_edges(data)).sum() == pytest.approx(1)


def test_likelihood_plots_mark_the_highest_points():
    loc = np.linspace(-8, 8, 161)
    curve, peaks = plots.likelihood_curve("cauchy", [-3, 3], loc=loc, scale=1).lines
    assert curve.get_ydata() == pytest.approx(stats.cauchy.logpdf([[-3], [3]], loc).sum(0))
    assert peaks.get_xdata() == pytest.approx([-2.8, 2.8])
    ax = plots.likelihood_contours(
        "normal", EIGHT, sigma=np.linspace(1, 3, 41), mu=np.linspace(2, 6, 33)
    )
    assert ax.lines[0].get_xydata()[0] == pytest.approx([1.6, 3.625])


def test_a_sampling_distribution_counts_what_it_cannot_draw():
    ax = plots.sampling_distribution([1, 2, 6, np.nan, np.inf], truth=2.5)
    assert "2 of 5" in legend(ax)
    assert [line.get_xdata()[0] for line in ax.lines] == [3, 2.5]


def test_the_callers_labels_are_kept():
    ax = plots.qq(mle.fit("normal", EIGHT), ax=plots.axes(title="Mine", xlabel="inches"))
    assert (ax.get_title(), ax.get_xlabel()) == ("Mine", "inches")


def test_refusals_name_their_cause():
    normal = mle.fit("normal", EIGHT)
    with pytest.raises(ValueError, match="censored"):
        plots.rootogram(mle.fit("weibull", TIMES, censored=CUT))
    for other in (mle.fit("normal", TIMES), mle.fit("poisson", EIGHT)):
        with pytest.raises(ValueError, match="share their data"):
            plots.fit_over_data(normal, other)
    with pytest.raises(TypeError, match="list"):
        plots.qq(EIGHT)
    with pytest.raises(ValueError, match="'sd'"):
        plots.profile(normal, "sd")
    with pytest.raises(ValueError, match="as a grid"):
        plots.likelihood_curve("normal", EIGHT, mu=1, sigma=1)
    with pytest.raises(ValueError, match="zero all over"):
        plots.likelihood_curve("uniform", EIGHT, low=0, high=[2, 3])
    with pytest.raises(ValueError, match="0 of them"):
        plots.sampling_distribution([np.nan])


@pytest.mark.parametrize("plot", [plots.survival, plots.fit_over_data])
def test_heavy_censoring_leaves_the_early_events_in_view(plot):
    weeks = np.r_[np.linspace(1, 52, 114).round(), np.full(318, 52)]
    ax = plot(mle.fit("weibull", weeks, censored=np.arange(432) >= 114))
    assert ax.get_xlim()[0] < 1 and ax.get_xlim()[1] > 52
    for bars in ax.patches:
        assert bars.get_data().values == pytest.approx(114 / 432 / 52, rel=0.4)


def test_residuals_take_a_columns_name():
    fit = mle.regress("linear", {"day": range(8), "dose": [2, 7, 1, 8, 2, 8, 1, 8]}, EIGHT)
    ax = plots.residuals(fit, against="dose")
    assert (ax.get_xlabel(), ax.lines[-1].get_xdata()[1]) == ("dose", 7)
    with pytest.raises(mle.InvalidDataError, match="day, dose"):
        plots.residuals(fit, against="age")


@pytest.mark.filterwarnings("error:Glyph")
def test_chinese_shows_on_plain_matplotlib_axes():
    with matplotlib.rc_context({"font.family": "DejaVu Sans"}), speaking("zh"):
        figure = Figure()
        plots.qq(mle.fit("normal", EIGHT), title="八个数", ax=figure.subplots())
        figure.savefig(io.BytesIO())


def test_a_built_in_family_is_named_in_words():
    fit = mle.fit("negative_binomial", [0, 0, 0, 1, 1, 2, 5, 9])
    assert plots.fit_over_data(fit).get_legend_handles_labels()[1] == ["data", "negative binomial"]
    assert plots.qq(fit).get_xlabel() == "quantile of the negative binomial fit"


def test_an_outlier_is_drawn_among_very_many_residuals():
    x, y = np.random.default_rng(0).normal(size=(2, 200_000))
    y[1234] = -7
    dots = plots.residuals(mle.regress("linear", x, y)).lines[-1].get_ydata()
    assert len(dots) < 5100
    assert dots.min() == pytest.approx(-7, abs=0.05)


@pytest.mark.parametrize("low", [1.0, np.array([1.0, 0.5, 2.0])])
def test_a_truncation_window_is_not_taken_for_a_grid(low):
    x, rates = np.array([2.0, 3.0, 7.0]), np.linspace(0.1, 1, 5)
    ax = plots.likelihood_curve("exponential", x, truncated=(low, np.inf), rate=rates)
    assert ax.lines[0].get_ydata() == pytest.approx(3 * np.log(rates) - rates * (x - low).sum())
