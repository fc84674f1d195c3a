"""Plots of a likelihood, and of how its maximum varies from sample to sample."""

import math
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from mlecourse.display.diagnostics import draw_histogram
from mlecourse.display.empirical import Array, Empirical, histogram_edges
from mlecourse.display.style import BLUE, GREY, INK, PALE, RED, label_axes, target
from mlecourse.estimation.fit import Fit
from mlecourse.families import Family
from mlecourse.language import _
from mlecourse.models.independent import loglik


def _grids(params: dict[str, Any], wanted: int) -> dict[str, Array]:
    params = {name: value for name, value in params.items() if name != "truncated"}
    grids = {name: np.asarray(value, float) for name, value in params.items() if np.ndim(value)}
    if len(grids) != wanted or any(grid.ndim != 1 or grid.size < 2 for grid in grids.values()):
        message = _(
            "this plot needs {wanted} of the parameters as a grid, such as np.linspace(1, 5, 100), "
            "and the rest as numbers, but the shapes are {shapes}."
        )
        shapes = {name: np.shape(value) for name, value in params.items()}
        raise ValueError(message.format(wanted=wanted, shapes=shapes))
    return {name: np.sort(grid) for name, grid in grids.items()}


def _heights(family: Family | str, data: ArrayLike, **arguments: Any) -> Array:
    """The log-likelihood on a grid, with nan (a gap in the plot) where it is not finite."""
    heights = np.asarray(loglik(family, data, **arguments))
    if not np.isfinite(heights).any():
        raise ValueError(
            _("the likelihood is zero all over this grid: try other parameter values.")
        )
    return np.where(np.isfinite(heights), heights, np.nan)


def _highest(heights: Array) -> Any:
    """Where the heights are greatest. All ties count, so that rounding never picks among them."""
    top = np.nanmax(heights)
    return np.nonzero(heights >= top - 1e-12 * max(abs(top), 1))


def likelihood_curve(
    family: Family | str,
    data: ArrayLike,
    weights: ArrayLike | None = None,
    censored: ArrayLike | None = None,
    title: str | None = None,
    ax: Axes | None = None,
    **params: ArrayLike,
) -> Axes:
    """The log-likelihood along the one parameter that is given as a grid.

    >>> likelihood_curve("bernoulli", [1, 0], weights=[7, 3], p=np.linspace(0, 1, 101)).get_xlabel()
    'p'
    """
    ((name, grid),) = _grids(params, 1).items()
    heights = _heights(family, data, weights=weights, censored=censored, **params | {name: grid})
    ax = target(ax, title, _("The log-likelihood"))
    ax.plot(grid, heights)
    (best,) = _highest(heights)
    label = _("highest on the grid: {name} = {value:.4g}").format(name=name, value=grid[best[0]])
    ax.plot(grid[best], heights[best], "o", color=RED, label=label)
    return label_axes(ax, name, _("log-likelihood"))


def likelihood_contours(
    family: Family | str,
    data: ArrayLike,
    weights: ArrayLike | None = None,
    censored: ArrayLike | None = None,
    title: str | None = None,
    ax: Axes | None = None,
    **params: ArrayLike,
) -> Axes:
    """Contours of the log-likelihood over two grids, the first across and the second up.

    A contour's label is its height relative to the highest point on the grid.

    >>> mu, sigma = np.linspace(2, 5, 40), np.linspace(1, 3, 40)
    >>> likelihood_contours("normal", [1, 3, 5, 3, 4, 2, 5, 6], mu=mu, sigma=sigma).get_ylabel()
    'sigma'
    """
    (across, x), (up, y) = _grids(params, 2).items()
    mesh = {across: x[None, :], up: y[:, None]}
    heights = _heights(family, data, weights=weights, censored=censored, **params | mesh)
    relative = heights - np.nanmax(heights)
    # Seven steps of 1, 2, 5, 10, ... that reach down past most of the grid.
    depth = max(-np.nanquantile(relative, 0.03), 1e-6)
    last = math.floor(3 * math.log10(depth) + 0.3)
    levels = [-(1, 2, 5)[step % 3] * 10.0 ** (step // 3) for step in range(last, last - 7, -1)]
    ax = target(ax, title, _("Contours of the log-likelihood, relative to its maximum"))
    shades = colormaps["Blues"](np.linspace(0.02, 0.55, len(levels) + 1))
    ax.contourf(x, y, relative, [*levels, -levels[-1]], colors=shades, extend="min")
    lines = ax.contour(x, y, relative, levels, colors=BLUE, linewidths=0.7)
    ax.clabel(lines, fmt=lambda level: f"−{-level:g}", fontsize=8, colors=INK)
    rows, columns = _highest(heights)
    ax.plot(
        x[columns],
        y[rows],
        "+",
        color=RED,
        markersize=9,
        markeredgewidth=2,
        label=_("highest on the grid"),
    )
    ax.grid(False)
    return label_axes(ax, across, up)


def _profile_grid(fit: Fit, name: str, low: float, high: float) -> tuple[Array, bool]:
    """Values that reach a little past an interval, and whether they suit a log scale."""
    span = fit.ranges[name]
    size = fit.likelihood.n if fit.sample is None else fit.sample.x.size
    count = 81 if size and size < 10_000 else 21  # each value is a refit
    marks = sorted(value for value in (low, fit.params[name], high) if math.isfinite(value))
    logarithmic = span.low == 0 and (high == math.inf or 0 < 30 * low < high)
    if logarithmic:
        marks = [value for value in marks if value > 0] or [1.0]
        first = marks[0] / (2 if low > 0 else 100)
        grid = np.geomspace(first, marks[-1] * (2 if high < math.inf else 100), count)
    else:
        width = marks[-1] - marks[0] or abs(marks[0]) or 1.0
        margin = width * (0.35 if math.isfinite(high - low) else 3)
        grid = np.linspace(
            max(marks[0] - margin, span.low), min(marks[-1] + margin, span.high), count
        )
    grid = np.append(grid, marks)
    grid = np.unique(grid.round()) if name in fit.likelihood.whole else np.sort(grid)
    return grid[span.contains(grid)], logarithmic


def profile(
    fit: Fit, name: str, level: float = 0.95, title: str | None = None, ax: Axes | None = None
) -> Axes:
    """A parameter's profile log-likelihood, relative to its maximum, with its profile interval.

    >>> import mlecourse as mle
    >>> profile(mle.fit("bernoulli", [1, 0], weights=[7, 3]), "p").get_xlabel()
    'p'
    """
    low, high = fit.interval(name, level=level)
    estimate = fit.params[name]
    grid, logarithmic = _profile_grid(fit, name, low, high)
    heights = np.asarray(fit.profile(name, grid)) - fit.loglik
    # The cut-off is read from the interval, since it is not chi-squared's for every family.
    cut = heights[(grid >= low) & (grid <= high) & np.isfinite(heights)].min()
    ax = target(ax, title, _("The profile log-likelihood"))
    label = _("{percent:g}% interval").format(percent=100 * level)
    ax.axvspan(
        max(low, grid[0]), min(high, grid[-1]), color=PALE, alpha=0.5, linewidth=0, label=label
    )
    style = "." if name in fit.likelihood.whole else "-"
    ax.plot(grid, np.where(np.isfinite(heights), heights, np.nan), style)
    if name != "sigma" or not fit.likelihood.normal_theory(
        fit
    ):  # its tails are equal, not its drops
        ax.axhline(cut, color=GREY, linestyle="--", linewidth=1)
    if math.isfinite(estimate):
        ax.plot(estimate, 0, "o", color=RED, clip_on=False, label=_("estimate"))
    depth = max(-cut, 0.5)
    ax.set(
        xscale="log" if logarithmic else "linear",
        xlim=(grid[0], grid[-1]),
        ylim=(-2.5 * depth, 0.2 * depth),
    )
    return label_axes(ax, name, _("log-likelihood minus its maximum"))


def sampling_distribution(
    estimates: ArrayLike,
    truth: float | None = None,
    xlabel: str | None = None,
    title: str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """A histogram of estimates from many samples, with their mean and the true value.

    The legend counts the samples whose estimate is nan or infinite.

    >>> sampling_distribution([0.9, 1.0, 1.2, 1.1], truth=1).get_xlabel()
    'estimate'
    """
    values = np.asarray(estimates, float)
    finite = values[np.isfinite(values)]
    if values.ndim != 1 or not finite.size:
        message = _(
            "the estimates must be one list of numbers, "
            "but their shape is {shape} and {count} of them are finite."
        )
        raise ValueError(message.format(shape=values.shape, count=finite.size))
    label = _("estimates")
    if missing := values.size - finite.size:
        label = _("estimates; {missing} of {count} are not finite").format(
            missing=missing, count=values.size
        )
    data = Empirical.of(finite)
    edges = histogram_edges(data)
    ax = target(ax, title, _("The sampling distribution"), xlabel)
    draw_histogram(ax, data, edges, label)
    if edges[0] <= finite.mean() <= edges[-1]:
        ax.axvline(float(finite.mean()), color=BLUE, label=_("mean of the estimates"))
    if truth is not None:
        ax.axvline(truth, color=RED, linestyle="--", label=_("true value"))
    return label_axes(ax, _("estimate"), _("density"))
