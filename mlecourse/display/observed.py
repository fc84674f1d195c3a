"""A fit's data, and its model of what could be observed, in the form that the plots draw."""

from typing import Any

import numpy as np

from mlecourse.display.empirical import Array, Empirical
from mlecourse.estimation.fit import Fit
from mlecourse.families import FAMILIES
from mlecourse.language import N_, _
from mlecourse.models.independent import Independent
from mlecourse.models.mixture import Mixture


class Observed:
    """For truncated data, the model is the fitted one given that a value lies in the window."""

    def __init__(self, fit: Fit, takes_bins: bool = False) -> None:
        model = getattr(fit, "likelihood", None)
        if not isinstance(model, Independent | Mixture):
            message = _("this plot needs a fit to one column of numbers, but it got a {kind}.")
            raise TypeError(message.format(kind=getattr(fit, "label", type(fit).__name__)))
        self.fit, self.discrete, sample = fit, model.discrete, model.sample
        self.label = fit.label.replace("_", " ") if fit.name in FAMILIES else fit.label
        self.low, self.high, entry = -np.inf, np.inf, None
        if sample.window is not None:
            entry, exit = sample.window
            self.low, self.high = entry.min(), exit.max()
            if (exit != self.high).any() or (
                self.high < np.inf and sample.censored is not None and sample.bounds is None
            ):
                raise ValueError(_(_NO_PICTURE))
            entry = entry if (entry != self.low).any() else None
        self.edges = None
        if sample.bounds is not None:
            low, high = np.clip(sample.bounds, self.low, self.high)
            self.edges = np.unique(np.r_[low, high])
            in_one_bin = np.searchsorted(self.edges, high) - np.searchsorted(self.edges, low) == 1
            if not (takes_bins and in_one_bin.all() and entry is None):
                raise ValueError(_(_NO_PICTURE))
            self.data = Empirical.of(np.searchsorted(self.edges, low), sample.weights)
        else:
            self.data = Empirical.of(sample.x, sample.weights, sample.censored, entry)
        self.below, self.within = 0.0, 1.0
        if sample.window is not None:
            self.below = fit.cdf(self.low)
            self.within = fit.cdf(self.high) - self.below

    def density(self, x: Array) -> Array:
        return np.where((x >= self.low) & (x <= self.high), self.fit.density(x) / self.within, 0.0)

    def cdf(self, x: Array) -> Array:
        return np.asarray(np.clip((self.fit.cdf(x) - self.below) / self.within, 0, 1))

    def quantile(self, q: Any) -> Array:
        return np.asarray(self.fit.quantile(self.below + np.multiply(q, self.within)))

    def bins(self) -> tuple[Array, Array, float]:
        """For binned data: the finite edges, each bin's density, and the share in open bins."""
        assert self.edges is not None
        shares = np.bincount(self.data.values.astype(int), self.data.mass, len(self.edges) - 1)
        edges = np.maximum(self.edges, self.fit.quantile(0))  # "below 25" starts at 0 for a gamma
        closed = np.isfinite(np.diff(edges))
        if not closed.any():
            raise ValueError(_(_NO_PICTURE))
        heights = shares[closed] / np.diff(edges)[closed]
        return edges[np.isfinite(edges)], heights, float(shares[~closed].sum())


_NO_PICTURE = N_(
    "this plot needs exact or right-censored values, whose truncation windows all end alike. "
    "fit_over_data also takes bins that do not overlap. For other data, compare fit.cdf with the "
    "share of values known to be below a limit, or use plots.profile."
)
