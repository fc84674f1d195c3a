"""The distribution of a learner's own family, found by summing or integrating its density."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from mlecourse.families.declaration import Range
from mlecourse.families.sample import Array
from mlecourse.language import _

LogDensity = Callable[[Array], Array]
MASS_TOLERANCE = 2e-4
"""How far from 1 a sum or an integral may come, and still count as 1."""
NODES, ROUGH_NODES = 2**17, 2**13
NO_MASS = 1e-13
"""A probability that is lost in the rounding of a running sum."""
FAR_TAIL = 1e-12


@dataclass(frozen=True)
class Tabulated:
    """A distribution function as a table. `mass` is the density's whole sum or integral."""

    x: Array
    running: Array
    mass: float
    discrete: bool

    def cdf(self, x: Any) -> Array:
        if self.discrete:
            return np.asarray(
                np.r_[0, self.running][np.searchsorted(self.x, x, "right")] / self.mass
            )
        return np.asarray(np.interp(x, self.x, self.running) / self.mass)

    def mean(self) -> float:
        """The mean, or nan if the far tails still add to it."""
        if self.discrete:
            terms = self.x * np.diff(self.running, prepend=0) / self.mass
            far = terms[len(terms) // 2 :] if self.running[-1] < self.mass else terms[:0]
        else:
            terms = (self.x[1:] / 2 + self.x[:-1] / 2) * np.diff(self.running) / self.mass
            far = terms[np.abs(self.running[1:] / self.mass - 0.5) > 0.5 - FAR_TAIL]
        settled = np.abs(far).sum() <= MASS_TOLERANCE * np.abs(terms).sum()
        return float(terms.sum()) if settled else np.nan

    def ppf(self, q: Any) -> Array:
        if not self.discrete:
            return np.asarray(np.interp(np.multiply(q, self.mass), self.running, self.x))
        places = np.searchsorted(self.running, np.multiply(q, self.mass) * (1 - NO_MASS))
        if np.max(places, initial=0) == len(self.x):
            message = _("this family reaches counts above {limit:,}, which is too far to sum to.")
            raise ValueError(message.format(limit=int(self.x[-1])))
        return np.asarray(self.x[places])


@np.errstate(all="ignore")
def tabulate(
    log_density: LogDensity, support: Range, discrete: bool, breaks: list[float], rough: bool
) -> Tabulated:
    """A density is integrated between its `breaks`. A `rough` table serves to find the mass."""
    if discrete:
        return _sum(log_density, support)
    points = [support.low, *sorted({at for at in breaks if support.contains(at)}), support.high]
    nodes = ROUGH_NODES if rough else NODES // (len(points) - 1)
    parts = [_integrate(log_density, Range(*ends), nodes) for ends in pairwise(points)]
    before = np.cumsum([0, *(part.mass for part in parts)])
    running = np.concatenate(
        [part.running + mass for part, mass in zip(parts, before, strict=False)]
    )
    return Tabulated(np.concatenate([part.x for part in parts]), running, float(before[-1]), False)


def _sum(log_density: LogDensity, support: Range) -> Tabulated:
    first = np.ceil(support.low) if support.has_low else np.floor(support.low) + 1
    for count in (2**10, 2**14, 2**18, 2**22):
        x = first + np.arange(min(count, support.high - first + 1))
        x = x[support.contains(x)]
        if not len(x):
            return Tabulated(x, x, 0.0, True)
        running = np.nan_to_num(np.exp(log_density(x)), posinf=np.inf).cumsum()
        if len(x) < count or (running[-1] > 0.5 and running[-1] - running[count // 2] < NO_MASS):
            return Tabulated(x, running, float(running[-1]), True)
    # A power-law tail: each doubling of the range adds a fixed share of what the last one did.
    earlier, later = np.diff(running[[count // 4, count // 2, -1]])
    beyond = later**2 / (earlier - later) if earlier > later else np.inf if later else 0.0
    return Tabulated(x, running, float(running[-1] + beyond), True)


def _integrate(log_density: LogDensity, support: Range, count: int) -> Tabulated:
    """The trapezoid rule along the support's link, with nodes that crowd around the mode."""

    # Rounding can stop a walk just short of an end.
    first, last = support.move(support.middle, np.array([-np.inf, np.inf]))

    def height(step: Array) -> Array:
        x = support.move(support.middle, step)
        found = log_density(x) + np.log(support.slope(x))
        return np.where((found < np.inf) & (x > first) & (x < last), found, -np.inf)

    grid = np.sinh(np.linspace(-120, 120, 4001)) * 1e-20
    for _zoom in range(12):
        best = int(np.clip(height(grid).argmax(), 1, len(grid) - 2))
        mode, grid = grid[best], np.linspace(grid[best - 1], grid[best + 1], 41)
    distances = np.logspace(-30, 30, 241)
    lower = np.maximum(height(mode - distances), height(mode + distances))
    width = distances[np.argmax(lower < height(np.array([mode]))[0] - 0.5)]
    nodes = np.linspace(-45, 45, count + 1)
    steps = mode + width * np.sinh(nodes)
    pieces = np.exp(height(steps)) * width * np.cosh(nodes) * (nodes[1] - nodes[0])
    running = pieces.cumsum() - pieces / 2
    x = support.move(support.middle, steps)
    keep = np.isfinite(x)
    return Tabulated(x[keep], running[keep], float(running[-1]), False)
