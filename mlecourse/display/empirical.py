"""The distribution of the data themselves, with weights and censoring, and bins to draw it in."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from mlecourse.families.sample import Array
from mlecourse.models.kaplan_meier import kaplan_meier

MAX_BINS = 60


@dataclass(frozen=True)
class Empirical:
    """Probability `mass` at each distinct value in `values`, from `total` observations.

    With censoring this is the Kaplan-Meier estimate: a value that was only ever censored has no
    mass, and the masses may sum to less than 1. `censored` lists the distinct censored values.
    """

    values: Array
    mass: Array
    total: float
    censored: Array

    @classmethod
    def of(
        cls,
        x: ArrayLike,
        weights: ArrayLike | None = None,
        censored: ArrayLike | None = None,
        entry: Array | None = None,
    ) -> "Empirical":
        """With `entry`, each case was watched only from then on."""
        x = np.asarray(x, float)
        if weights is None and censored is None and entry is None:
            values, counts = np.unique(x, return_counts=True)
            return cls(values, counts / x.size, x.size, values[:0])
        each = np.ones(x.size) if weights is None else np.asarray(weights, float)
        cut = np.zeros(x.size, bool) if censored is None else np.asarray(censored, bool)
        if entry is None and not cut.any():
            values, where = np.unique(x, return_inverse=True)
            return cls(values, np.bincount(where, each) / each.sum(), each.sum(), values[:0])
        values, survival = kaplan_meier(x, ~cut, each, entry)
        return cls(values, -np.diff(survival, prepend=1.0), each.sum(), np.unique(x[cut]))

    @cached_property
    def below(self) -> Array:
        """The mass below each value, and lastly all of it."""
        return np.append(0.0, np.cumsum(self.mass))

    def same_as(self, other: "Empirical") -> bool:
        return np.array_equal(self.values, other.values) and np.allclose(self.mass, other.mass)

    def quantile(self, q: ArrayLike) -> Array:
        """The smallest value with at least a share q of the mass at or below it."""
        index = np.searchsorted(self.below[1:], np.asarray(q) - 1e-10)
        return self.values[np.minimum(index, self.values.size - 1)]

    def survival(self, t: ArrayLike) -> Array:
        """The share of the mass above t."""
        return 1 - self.below[np.searchsorted(self.values, t, side="right")]

    @property
    def has_quartiles(self) -> bool:
        """Heavy censoring leaves the third quartile beyond the data."""
        return bool(self.mass.sum() >= 0.75)

    def spread(self) -> float:
        """The interquartile range, or where that is zero, a wider range that is not.

        If there are no quartiles, it is that of the values that were seen.
        """
        seen = 1.0 if self.has_quartiles else self.below[-1]
        for tail in (0.25, 0.05, 0.001, 0):
            low, high = self.quantile([seen * tail, seen * (1 - tail)])
            if high - low > 1e-13 * abs(high):
                return float(high - low)
        return 0.0

    def heavy_tailed(self) -> bool:
        """Whether a plain axis over all values would squeeze most of them into a sliver."""
        extent = self.values[-1] - self.values[0]
        return self.has_quartiles and bool(0 < 20 * self.spread() < extent)

    def window(self) -> tuple[float, float]:
        """The range worth drawing: all of the data, less any far-flung tail."""
        low, high = self.values[0], self.values[-1]
        if self.heavy_tailed():
            first, third = self.quantile([0.25, 0.75])
            low, high = max(low, first - 5 * self.spread()), min(high, third + 5 * self.spread())
        return float(low), float(high)

    def binned(self, edges: Array) -> Array:
        """The mass in each bin. A value on an edge, give or take rounding, counts to its right."""
        nudged = edges - 1e-9 * (edges[1] - edges[0])
        nudged[-1] = np.nextafter(edges[-1], np.inf)
        return np.diff(self.below[np.searchsorted(self.values, nudged)])

    def outside(self, edges: Array) -> float:
        """The share of the mass that the bins leave out."""
        slack = 1e-9 * (edges[1] - edges[0])
        return float(self.mass[(self.values < edges[0] - slack) | (self.values > edges[-1])].sum())


def histogram_edges(data: Empirical) -> Array:
    """Round edges about the Freedman-Diaconis width apart, in step with the data's rounding."""
    low, high = data.window()
    if not data.spread():
        return low + (abs(low) or 1.0) * np.array([-0.05, 0.05])
    size = max(data.total, data.values.size)
    wanted = np.clip(2 * data.spread() / size ** (1 / 3), (high - low) / MAX_BINS, (high - low) / 6)
    gaps = np.diff(data.values[(data.values >= low) & (data.values <= high)])
    gaps = gaps[gaps > 1e-9 * (high - low)]
    unit = gaps.min() if gaps.size else 0.0
    on_lattice = unit > wanted / 4.1 and np.allclose(
        gaps / unit, np.round(gaps / unit), rtol=0, atol=1e-4
    )
    if on_lattice:
        # Values on a lattice: a bin that held two of its points, beside one of three, would lie.
        width = unit * max(1, math.floor(wanted / unit + 0.61))
        start = data.values[data.values >= low][0] - unit / 2
    else:
        power = 10.0 ** math.floor(math.log10(wanted))
        width = power * min((1, 2, 5, 10), key=lambda step: abs(math.log(step * power / wanted)))
        start = width * math.floor(low / width + 1e-9)
    count = math.ceil((high - start) / width - 1e-9)
    edges = start + width * np.arange(count + 1)
    edges[-1] = max(edges[-1], high)
    if not (data.has_quartiles or on_lattice):  # a bar that ran past the study's end would be low
        return np.append(edges[edges < high - width / 2], high)
    return edges


def count_edges(low: float, high: float) -> Array:
    """Edges halfway between whole numbers: one number to a bin, or several if there are many."""
    low, high = math.ceil(low), math.floor(high)
    width = math.ceil((high - low + 1) / MAX_BINS)
    return low - 0.5 + width * np.arange(math.ceil((high - low + 1) / width) + 1, dtype=float)
