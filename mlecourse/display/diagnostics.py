"""Plots that set a fitted model beside its data."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator
from scipy.special import expit

from mlecourse.display.empirical import Array, Empirical, count_edges, histogram_edges
from mlecourse.display.observed import Observed
from mlecourse.display.residuals import residual_qq
from mlecourse.display.style import BLUE, GREY, INK, PALE, RED, label_axes, target
from mlecourse.estimation.fit import Fit
from mlecourse.language import _

MAX_POINTS = 1000  # a figure has no more pixels across than this
_LINES = ("-", "--", "-.", ":")  # so that models differ by more than colour


def _names(fits: Sequence[Observed], labels: Sequence[str] | None) -> Sequence[str]:
    if labels is not None and len(labels) != len(fits):
        message = _("there are {fits} fits, but {labels} labels.")
        raise ValueError(message.format(fits=len(fits), labels=len(labels)))
    return labels or [fit.label for fit in fits]


def _thinned(count: int) -> Array:
    """At most about MAX_POINTS of the ranks 0 ... count - 1, dense in both tails."""
    if count <= MAX_POINTS:
        return np.arange(count, dtype=float)
    reach = np.log(2.0 * count)
    return np.unique(np.floor(count * expit(np.linspace(-reach, reach, MAX_POINTS))))


def _count_edges(fit: Observed, data: Empirical) -> Array:
    """Bins for the data and, within reason, for where the model expects data too."""
    low, high = data.window()
    first, last = np.asarray(fit.quantile([0.002, 0.998]))
    reach = (high - low) / 2 + 1
    return count_edges(np.clip(first, low - reach, low), np.clip(last, high, high + reach))


def _bin_probabilities(fit: Observed, edges: Array) -> Array:
    return np.maximum(np.diff(fit.cdf(np.floor(edges) if fit.discrete else edges)), 0)


def _with_share(label: str, share: float) -> str:
    if not share:
        return label
    return _("{label} ({percent:.2g}% off the axis)").format(label=label, percent=100 * share)


def draw_histogram(ax: Axes, data: Empirical, edges: Array, label: str) -> Array:
    """Draw the data's density, say what the bins leave out, and return the heights."""
    heights = data.binned(edges) / np.diff(edges)
    return _draw_bars(ax, heights, edges, _with_share(label, data.outside(edges)))


def _draw_bars(ax: Axes, heights: Array, edges: Array, label: str) -> Array:
    ax.stairs(heights, edges, fill=True, color=PALE, label=label)
    ax.vlines(
        edges[1:-1],
        0,
        np.minimum(heights[1:], heights[:-1]),
        color="white",
        linewidth=0.8,
        zorder=1,
    )
    return heights


def fit_over_data(
    fit: Fit,
    *more: Fit,
    labels: Sequence[str] | None = None,
    xlabel: str | None = None,
    title: str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """A histogram of the data, under the density or the probabilities of each fit to them.

    Censored data are drawn as a histogram of their Kaplan-Meier estimate.

    >>> import mlecourse as mle
    >>> fit_over_data(mle.fit("poisson", [0, 1, 1, 2, 4])).get_ylabel()
    'probability'
    """
    fits = [Observed(each, takes_bins=True) for each in (fit, *more)]
    data, discrete = fits[0].data, fits[0].discrete
    if not all(data.same_as(other.data) and other.discrete == discrete for other in fits[1:]):
        raise ValueError(
            _(
                "fits drawn over one histogram must share their data, "
                "and be all discrete or all continuous."
            )
        )
    names = _names(fits, labels)
    ax = target(ax, title, _("The fitted model over the data"), xlabel)
    label = _("data (Kaplan-Meier)") if data.censored.size else _("data")
    if fits[0].edges is None:
        edges = _count_edges(fits[0], data) if discrete else histogram_edges(data)
        top = draw_histogram(ax, data, edges, label).max()
    else:
        edges, heights, outside = fits[0].bins()
        top = _draw_bars(ax, heights, edges, _with_share(label, outside)).max()
    margin = (0.04 if edges.size > 2 else 1) * (edges[-1] - edges[0])
    peak = 0.0
    for index, (each, name) in enumerate(zip(fits, names, strict=True)):
        if discrete:
            x, y = (edges[1:] + edges[:-1]) / 2, _bin_probabilities(each, edges) / np.diff(edges)
            marker, width = "os^D"[index % 4], 1
            ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
        else:
            x = np.linspace(edges[0] - margin, edges[-1] + margin, MAX_POINTS)
            y, marker, width = np.asarray(each.density(x)), "", 2
        ax.plot(x, y, linestyle=_LINES[index % 4], marker=marker, linewidth=width, label=name)
        peak = max(peak, y[np.isfinite(y)].max(initial=0))
    # A density with a pole would flatten the histogram.
    ax.set(
        xlim=(edges[0] - margin, edges[-1] + margin), ylim=(0, 1.08 * np.clip(peak, top, 2 * top))
    )
    ylabel = _("probability") if discrete else _("density")
    return label_axes(ax, _("value"), ylabel)


def qq(fit: Fit, title: str | None = None, ax: Axes | None = None) -> Axes:
    """The data's quantiles against the model's: a good fit follows the diagonal.

    The i-th of n values is set against the model's quantile at (i - 1/2) / n. With censoring, each
    event is set against the quantile halfway up its Kaplan-Meier step. For a regression, the
    residuals are set against the normal's quantiles.

    >>> import mlecourse as mle
    >>> qq(mle.fit("normal", [1, 3, 5, 3, 4, 2, 5, 6])).get_ylabel()
    'quantile of the data'
    """
    if hasattr(fit, "residuals"):
        return residual_qq(fit, title, ax)
    model = Observed(fit)
    data = model.data
    counts = data.mass * data.total
    if data.censored.size or not np.allclose(counts, np.round(counts), rtol=1e-9, atol=0):
        steps = (data.below[1:] - data.mass / 2)[data.mass > 0]
        q = steps[_thinned(steps.size).astype(int)]
    else:
        q = (_thinned(round(data.total)) + 0.5) / round(data.total)
    expected, observed = model.quantile(q), data.quantile(q)
    ax = target(ax, title, _("Q-Q plot"))
    ends = [min(expected.min(), observed.min()), max(expected.max(), observed.max())]
    ax.plot(ends, ends, color=GREY, linewidth=1, label=_("perfect agreement"))
    ax.plot(expected, observed, "o", color=BLUE, markersize=4, alpha=0.8)
    if ends[1] - ends[0] > 50 * data.spread() > 0:  # heavy tails: the middle would be one dot
        for set_scale in (ax.set_xscale, ax.set_yscale):
            if ends[0] > 0:
                set_scale("log")
            else:
                set_scale("asinh", linear_width=data.spread())
    xlabel = _("quantile of the {name} fit").format(name=model.label)
    return label_axes(ax, xlabel, _("quantile of the data"))


def rootogram(
    fit: Fit, xlabel: str | None = None, title: str | None = None, ax: Axes | None = None
) -> Axes:
    """Observed counts hung from the expected ones, both as square roots.

    A bar that ends below zero has more data than the model expects, and one above has less.

    >>> import mlecourse as mle
    >>> rootogram(mle.fit("poisson", [0, 1, 2, 3], weights=[109, 65, 22, 4])).get_xlabel()
    'value'
    """
    model = Observed(fit)
    data = model.data
    if data.censored.size:
        raise ValueError(
            _("a rootogram cannot count censored values: use plots.survival or plots.qq.")
        )
    edges = _count_edges(model, data) if model.discrete else histogram_edges(data)
    # Rounded, because a square root would turn noise of 1e-16 in an empty bin into 1e-8.
    expected = np.sqrt(data.total * _bin_probabilities(model, edges).round(12))
    observed = np.sqrt(data.total * data.binned(edges).round(12))
    middles, width = (edges[1:] + edges[:-1]) / 2, 0.85 * np.diff(edges)
    ax = target(ax, title, _("Hanging rootogram"), xlabel)
    ax.use_sticky_edges = False  # leave a margin under the lowest bar
    label = _with_share(_("observed"), data.outside(edges))
    ax.bar(middles, observed, width, bottom=expected - observed, color=PALE, label=label)
    label = _("expected under the {name} fit").format(name=model.label)
    ax.plot(middles, expected, "o-", color=RED, linewidth=1.5, markersize=4, label=label)
    ax.axhline(0, color=INK, linewidth=1)
    if model.discrete:
        ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    return label_axes(ax, _("value"), _("square root of the count"))


def survival(
    fit: Fit,
    *more: Fit,
    labels: Sequence[str] | None = None,
    xlabel: str | None = None,
    title: str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Each fit's survival function over the Kaplan-Meier curve, where ticks mark censored times.

    Fits to different data, such as two groups, each get their own Kaplan-Meier curve.

    >>> import mlecourse as mle
    >>> fit = mle.fit("exponential", [2, 3, 5, 10, 10], censored=[0, 0, 0, 1, 1])
    >>> survival(fit).get_xlabel()
    'time'
    """
    fits = [Observed(each) for each in (fit, *more)]
    samples = [each.data for each in fits]
    names = _names(fits, labels)
    ax = target(ax, title, _("Fitted survival over the Kaplan-Meier curve"), xlabel)
    shared = not ax.lines and all(samples[0].same_as(data) for data in samples[1:])
    low = min(data.window()[0] for data in samples)
    high = max(data.window()[1] for data in samples)
    margin = 0.05 * (high - low or abs(high) or 1.0)
    start = 0.0 if 0 <= low < 0.7 * high else low - margin
    start = max(start, min(each.low for each in fits))
    t = np.linspace(start, high + margin, MAX_POINTS)
    for index, (each, data, name) in enumerate(zip(fits, samples, names, strict=True)):
        y = 1 - np.asarray(each.cdf(t))
        (curve,) = ax.plot(t, y, linestyle=_LINES[index % 4], label=name, zorder=3)
        if index == 0 or not shared:
            colour = INK if shared else curve.get_color()
            steps = np.append(start, data.values[_thinned(data.values.size).astype(int)])
            label = _("Kaplan-Meier") if shared else None
            ax.step(
                steps, data.survival(steps), where="post", color=colour, linewidth=1.2, label=label
            )
            ticks = data.censored[:: data.censored.size // 100 + 1]
            ax.plot(ticks, data.survival(ticks), "|", color=colour, markersize=8)
    ax.set(xlim=(start, max(t[-1], ax.get_xlim()[1] if not shared else start)), ylim=(-0.02, 1.03))
    return label_axes(ax, _("time"), _("probability of surviving"))
