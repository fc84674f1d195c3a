"""Plots of a regression's residuals."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from scipy.special import ndtri

from mlecourse.display.style import BLUE, GREY, label_axes, target
from mlecourse.errors import InvalidDataError
from mlecourse.estimation.fit import Fit
from mlecourse.families.observations import beside
from mlecourse.families.sample import Array
from mlecourse.language import _

MAX_POINTS = 5000
FURTHEST = 20  # residuals that are drawn however many are left out


def _residuals(fit: Fit) -> Array:
    if not hasattr(fit, "residuals"):
        message = _("this plot needs the result of mle.regress, but it got a {kind}.")
        raise TypeError(message.format(kind=getattr(fit, "label", type(fit).__name__)))
    return np.asarray(fit.residuals)


def _horizontal(fit: Fit, against: Any, y: Array) -> tuple[Array, str]:
    """The values to draw the residuals against, and their name."""
    if against is None:
        return fit.linear_predictor, _("linear predictor")
    if not isinstance(against, str):
        return beside(against, "against", y[None])[0], str(getattr(against, "name", "") or "x")
    if against not in fit.columns:
        message = _("X needs the column {name!r}. It has: {names}.")
        raise InvalidDataError(message.format(name=against, names=", ".join(fit.columns)))
    return fit.predictors[:, fit.columns.index(against)], against


def _shown(y: Array) -> Any:
    """The rows to draw. A random choice alone would hide most outliers."""
    if len(y) <= MAX_POINTS:
        return slice(None)
    chosen = np.random.default_rng(0).choice(len(y), MAX_POINTS, replace=False)
    return np.union1d(chosen, np.argpartition(np.abs(y), -FURTHEST)[-FURTHEST:])


def residuals(
    fit: Fit,
    against: Any = None,
    xlabel: str | None = None,
    title: str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """A regression's residuals against its linear predictor, or against a column or its name.

    They are quantile residuals: for any family, standard normal if the model is right. So about
    95% lie between the dashed lines, with no trend, curve or funnel. Of more than 5,000 rows,
    a random 5,000 are drawn, and the 20 furthest from zero.

    >>> import mlecourse as mle
    >>> residuals(mle.regress("poisson", [1, 2, 3, 4], [1, 0, 3, 4])).get_ylabel()
    'quantile residual'
    """
    y = _residuals(fit)
    x, name = _horizontal(fit, against, y)
    shown = _shown(y)
    ax = target(ax, title, _("The residuals"), xlabel)
    ax.axhline(0, color=GREY, linewidth=1)
    for side in (-1, 1):
        label = _("95% if the model is right") if side > 0 else None
        ax.axhline(1.96 * side, color=GREY, linewidth=1, linestyle="--", label=label)
    ax.plot(x[shown], y[shown], "o", color=BLUE, markersize=4, alpha=0.7)
    ax.margins(y=0.2)
    return label_axes(ax, name.replace("$", r"\$"), _("quantile residual"))


def residual_qq(fit: Fit, title: str | None, ax: Axes | None) -> Axes:
    observed = np.sort(_residuals(fit))
    ranks = np.unique(np.linspace(0, len(observed) - 1, MAX_POINTS).round().astype(int))
    expected = ndtri((ranks + 0.5) / len(observed))
    ax = target(ax, title, _("Q-Q plot"))
    ax.plot(
        expected[[0, -1]], expected[[0, -1]], color=GREY, linewidth=1, label=_("perfect agreement")
    )
    ax.plot(expected, observed[ranks], "o", color=BLUE, markersize=4, alpha=0.8)
    return label_axes(ax, _("quantile of the standard normal"), _("quantile residual"))
