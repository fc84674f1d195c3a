"""Climb from each of a family's starts, and keep every row's highest peak."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from mlecourse.estimation.newton import solve
from mlecourse.families import Family
from mlecourse.families.recipe import Starts
from mlecourse.families.sample import Array, Params, Sample
from mlecourse.models.surface import Surfaces, log_likelihood, pick, row_blocks

SAME_HEIGHT = 1e-11
"""Climbs whose log-likelihoods differ by less than this, relative to their size, tie."""
SAME_PLACE = 1e-7
"""Estimates that differ by less than this, relative to their size, are of one peak."""
LEAST_LEAD = 1e-6
"""A climb that is still going counts as higher than a peak once it leads by this much."""

RIDGE = 1e-9
"""With less than this share of its curvature its own, a parameter lies along a ridge."""
FAR_LOG_STEP = 10.0
"""A peak this far from its start is climbed again in its own units, to tell it from rounding."""

Bounds = dict[str, tuple[Array, Array]]
"""For a positive parameter: the values, row by row, past which a climb gives up."""


@dataclass
class Maxima:
    """For each row: the best values seen, whether they are a maximum, and whether another ties."""

    params: Params
    found: Array
    tied: Array
    reasons: list[tuple[Array, str]] = field(default_factory=list)
    """The rows known to have no maximum, and why."""
    higher: tuple[Array, Params] | None = None
    """The rows in which a climb that found no peak went higher than any peak, and where to."""

    @property
    def refused(self) -> Array:
        refused = np.zeros(len(self.found), bool)
        for rows, _reason in self.reasons:
            refused |= rows
        return refused

    def accept(self, rows: Array, params: dict[str, Any]) -> None:
        self.found[rows], self.tied[rows] = True, False
        for name, values in params.items():
            self.params[name][rows] = values


def climb_from(
    family: Family,
    sample: Sample,
    starts: Starts,
    unknown: list[str],
    maxima: Maxima,
    bounds: Bounds,
    steps: int = 200,
) -> None:
    """Fill in the `unknown` parameters of `maxima`."""
    owners, guesses = starts
    rows = np.arange(len(maxima.found)) if owners is None else owners
    params = {name: values[rows] for name, values in maxima.params.items()}
    for name in unknown:
        params[name][:] = guesses[name]
    if maxima.reasons:
        keep = ~maxima.refused[rows]
        rows, params = rows[keep], {name: values[keep] for name, values in params.items()}
    for name in unknown:  # a start made from censored values may be out of range
        span = family.ranges[name]
        if not (sample.complete or (usable := span.contains(params[name])).all()):
            params[name][~usable] = span.middle
    height, converged = np.empty(len(rows)), np.empty(len(rows), bool)
    blocks = row_blocks(len(rows), -(-sample.x.shape[1] // 4))
    whole = len(blocks) == 1 and owners is None and not maxima.reasons  # keeps cached statistics
    for block in blocks:
        part = sample if whole else sample.rows(rows[block])
        for _attempt in range(2):
            surface = Surfaces(family, part, pick(params, block), unknown)
            ends = surface.climb(steps, _past(bounds, surface, rows[block]))
            moved = surface.params(ends.point)
            for name in unknown:
                params[name][block] = moved[name]
            far = (np.abs(ends.point) > FAR_LOG_STEP) @ (surface.layout.longest_step < np.inf)
            if not (ends.converged & far).any():
                break
        height[block] = (ends.value + surface.log_jacobian) * part.total
        converged[block] = ends.converged & ~far
        if not part.complete:  # probabilities level off, and rounding can then pass for a peak
            pivots = solve(-ends.hessian, ends.point[..., None])[1]
            converged[block] &= (pivots > RIDGE * -ends.hessian.diagonal(0, 1, 2)).all(1)
    best: Any = slice(None)
    if owners is not None and len(rows) > 1:
        best, rivals = _highest(rows, height, converged, len(maxima.found))
        if not (family.built_in or converged.all()):
            ahead = _highest(rows, height, np.ones(len(rows), bool), len(maxima.found))[0]
            ahead = ahead[~converged[ahead] & (height[ahead] > height[best] + LEAST_LEAD)]
            maxima.higher = rows[ahead], {name: values[ahead] for name, values in params.items()}
        else:
            maxima.higher = None
        maxima.tied[_separate(family, sample, rows, params, height, rivals)] = True
    maxima.found[rows[best]] = converged[best]
    for name in unknown:
        maxima.params[name][rows[best]] = params[name][best]


def _past(bounds: Bounds, surface: Surfaces, rows: Array) -> Callable[..., Array] | None:
    if not bounds:
        return None
    ((name, limits),) = bounds.items()
    place = surface.free.index(name)
    low, high = (np.log(end[rows] / surface.origin[name]) for end in limits)
    return lambda point, rows: (point.T[place] < low[rows]) | (point.T[place] > high[rows])


def _highest(rows: Array, height: Array, converged: Array, count: int) -> tuple[Array, Array]:
    """Each row's first highest climb, and pairs (that one, another that converged as high)."""
    any_peak = np.zeros(count, bool)
    any_peak[rows[converged]] = True
    score = np.where((converged | ~any_peak[rows]) & ~np.isnan(height), height, -np.inf)
    top, first = np.full(count, -np.inf), np.full(count, len(rows))
    np.maximum.at(top, rows, score)
    (level,) = np.nonzero(score >= top[rows] - SAME_HEIGHT * (1 + np.abs(top[rows])))
    np.minimum.at(first, rows[level], level)
    level = level[converged[level]]
    return first[first < len(rows)], np.array([first[rows[level]], level])


def _separate(
    family: Family, sample: Sample, rows: Array, params: Params, height: Array, pairs: Array
) -> Array:
    """The rows in which a pair of equally high climbs has a valley between them."""
    table = np.array([*params.values()])[:, pairs]
    apart = (np.abs(table[:, 0] - table[:, 1]) > SAME_PLACE * np.abs(table[:, 0])).any(0)
    first = pairs[0, apart]
    halfway = dict(zip(params, table[:, :, apart].mean(1), strict=True))
    between = log_likelihood(family, sample.rows(rows[first]), halfway)
    valley = between < height[first] - 100 * SAME_HEIGHT * (1 + np.abs(height[first]))
    return np.asarray(rows[first][valley])
