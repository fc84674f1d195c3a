"""Search without derivatives along one parameter: an end of the support, a corner or a count."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from mlecourse.estimation.newton import ROUNDING
from mlecourse.families import Family
from mlecourse.families.sample import Array, Params, Sample, pick, row_blocks
from mlecourse.models.climbs import SAME_HEIGHT, SAME_PLACE, Maxima
from mlecourse.models.landmarks import landmarks
from mlecourse.models.surface import log_likelihood
from mlecourse.models.whole_numbers import rounding_error, settle_count

Maximise = Callable[[Family, Sample, Params], Maxima]
LEVEL = 1e-6
"""Next to an edge, a mean log-likelihood that changes by less has reached its limit."""
ZOOMS = 18
BETWEEN = np.linspace(0, 1, 9)
"""Where each zoom looks, on either side of the best value so far."""
NUDGES = (1e-7, 1e-2)
"""Shares of the way to the next landmark: to see a sharp peak, and to see a level stretch."""


@dataclass(frozen=True)
class _Profile:
    """The highest log-likelihood of each row, with one parameter held at each value of a grid."""

    maximise: Maximise
    family: Family
    sample: Sample
    fixed: Params
    name: str

    def maxima(self, rows: Array, values: Array) -> Maxima:
        held = pick(self.fixed, rows) | {self.name: values}
        return self.maximise(self.family, self.sample.rows(rows), held)

    def __call__(self, grid: Array) -> Array:
        rows, values = np.arange(len(grid)).repeat(grid.shape[1]), grid.ravel()
        heights = np.empty(grid.size)
        for block in row_blocks(grid.size, self.sample.size):
            params = self.maxima(rows[block], values[block]).params
            heights[block] = log_likelihood(self.family, self.sample.rows(rows[block]), params)
        return np.where(np.isnan(heights), -np.inf, heights).reshape(grid.shape)


def scan(
    maximise: Maximise, family: Family, sample: Sample, fixed: Params, name: str, count: int
) -> Maxima:
    """Try likely values for one parameter, with the best of the others, and close in."""
    profile, whole = _Profile(maximise, family, sample, fixed, name), name in family.whole
    grid = landmarks(family, sample, fixed, name, count)
    heights = profile(grid)
    best, top = _close_in(profile, grid, heights, whole)
    level = top - SAME_HEIGHT * (1 + np.abs(top))
    found, span = np.isfinite(top), family.ranges[name]
    for edge, column in ((span.low, 0), (span.high, -1)):
        if np.isinf(edge):  # the likelihood must be seen to fall on the way there
            doubt = rounding_error(grid[:, column], sample) if whole else 0.0
            found &= heights[:, column] < level - doubt
        elif not whole:
            found &= ~_soars(profile, best, edge, -1 if column else 1)
    if whole:
        best, tied = _last_of_equals(profile, grid, best, np.where(found, level, np.inf))
    else:
        best, tied = _middle_of_equals(profile, grid, heights, best, level)
    maxima = profile.maxima(np.arange(count), best)
    return Maxima(maxima.params, maxima.found & found, maxima.tied | tied, maxima.reasons)


def _soars(profile: _Profile, best: Array, edge: float, inwards: int) -> Array:
    """Whether the likelihood is still rising next to an edge, or far from level on one."""
    size = max(abs(edge), 1)
    if not (near := np.abs(best - edge) < SAME_PLACE * size).any():
        return near
    distance = np.maximum(
        np.abs(best - edge), 1e3 * ROUNDING * size * ((best == edge) | (edge != 0))
    )
    closer, further = profile(edge + inwards * np.outer(distance, [1 / 30, 1])).T
    least_rise = np.where(best == edge, LEVEL, SAME_HEIGHT) * profile.sample.total
    return np.asarray(near & (closer > further + least_rise))


def _middle_of_equals(
    profile: _Profile, grid: Array, heights: Array, best: Array, level: Array
) -> tuple[Array, Array]:
    """The middle of a level stretch in place of `best`, and whether other values are as good."""
    below, above = _neighbours(grid, best)
    equals = np.where(heights >= level[:, None], grid, best[:, None])
    first, last = np.minimum(equals.min(1), best), np.maximum(equals.max(1), best)
    beside = best[:, None] + NUDGES[1] * (np.stack([below, above], 1) - best[:, None])
    as_high = profile(np.c_[(first + last) / 2, beside]) >= level[:, None]
    least = NUDGES[1] ** 2 * np.maximum(np.abs(best), above - below)
    apart = last - first > least
    tied = apart | (as_high[:, 1:] & (np.abs(beside - best[:, None]) > least[:, None])).any(1)
    return np.where(apart & as_high[:, 0], (first + last) / 2, best), tied


def _last_of_equals(
    profile: _Profile, grid: Array, best: Array, level: Array
) -> tuple[Array, Array]:
    """Settle in more digits the rows in which the next whole number is about as good."""
    ends, tied = grid[:, [0, -1]], np.zeros(len(best), bool)
    beside = np.clip(best[:, None] + [-1, 1], ends[:, :1], ends[:, 1:])
    heights = np.where(beside == best[:, None], -np.inf, profile(beside))
    for row in np.flatnonzero(heights.max(1) >= level - rounding_error(best, profile.sample)):

        def best_at(value: float, row: np.intp = row) -> Params:
            return profile.maxima(np.array([row]), np.array([value])).params

        sample = profile.sample.rows(int(row))
        best[row], tied[row] = settle_count(profile.family, sample, best_at, best[row], ends[row])
    return best, tied


def _neighbours(grid: Array, best: Array) -> tuple[Array, Array]:
    """The next value of each row's grid on either side, or the value itself at an end."""
    below = np.where(grid < best[:, None], grid, grid[:, :1]).max(1)
    return below, np.where(grid > best[:, None], grid, grid[:, -1:]).min(1)


def _close_in(profile: _Profile, grid: Array, heights: Array, whole: bool) -> tuple[Array, Array]:
    """The best value and its height. A landmark is kept unless another value is clearly higher."""
    rows = np.arange(len(grid))
    start, first_top = grid[rows, heights.argmax(1)], heights.max(1)
    best, top, (below, above) = start, first_top, _neighbours(grid, start)
    if not whole:
        nudged = start[:, None] + NUDGES[0] * (np.stack([below, above], 1) - start[:, None])
        if ((profile(nudged) < top[:, None]) | (nudged == start[:, None])).all():
            return best, top
    for _zoom in range(ZOOMS):
        if (above - below <= (2 if whole else 0)).all():
            break
        left, right = (best[:, None] + np.outer(end - best, BETWEEN) for end in (below, above))
        grid = np.hstack([left[:, :0:-1], right])
        grid = grid.round() if whole else grid
        heights = profile(grid)
        best, top = grid[rows, heights.argmax(1)], heights.max(1)
        below, above = _neighbours(grid, best)
        if (top - heights.min(1) <= ROUNDING * (1 + np.abs(top))).all():
            break
    better = top > first_top + ROUNDING * (1 + np.abs(first_top))
    return np.where(better | (first_top == -np.inf), best, start), top
