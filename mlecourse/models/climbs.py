"""Climb from each of a family's starts, and keep every row's highest peak."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from mlecourse.estimation.newton import LEAST_CURVATURE, solve
from mlecourse.families import Family
from mlecourse.families.recipe import Refusals, Starts, unchanged
from mlecourse.families.sample import Array, Params, Sample, every, filled, in_rows, pick, some
from mlecourse.models.surface import Surfaces, by_rows, log_likelihood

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


@dataclass
class Maxima:
    """For each row: the best values seen, whether they are a maximum, and whether another ties."""

    params: Params
    found: Any
    tied: Any = np.False_
    reasons: Refusals = ()
    """The rows known to have no maximum, and why."""
    higher: tuple[Array, Params] | None = None
    """The rows in which a climb that found no peak went higher than any peak, and where to."""

    @property
    def refused(self) -> Any:
        refused = np.False_
        for rows, _reason in self.reasons:
            refused = refused | rows
        return refused

    def only_row(self) -> "Maxima":
        """A batch of one, as scalars."""
        reasons = [(in_rows(rows, 0), reason) for rows, reason in self.reasons]
        return Maxima(pick(self.params, 0), in_rows(self.found, 0), in_rows(self.tied, 0), reasons)

    def accept(self, rows: Array, params: Params, tied: Any = False) -> None:
        """Give some rows of a batch these maxima."""
        self.tied = np.full(len(self.found), self.tied)
        self.found[rows], self.tied[rows] = True, tied
        for name, values in params.items():
            self.params[name][rows] = values


def climb_from(
    family: Family,
    sample: Sample,
    known: Params,
    starts: Starts,
    steps: int = 200,
    bounds: Params | None = None,
) -> Maxima:
    """The best of the other parameters, beside those that are known.

    A climb gives up once a family's limiting parameter is past the "lowest" or "highest" of the
    `bounds`. One that starts from nan is not made.
    """
    owners, guesses = starts
    unknown = [name for name in family.names if name not in known]

    def ascend(part: Sample, params: Params) -> list[Any]:
        return _ascend(family, part, params, unknown, steps)

    part, params = sample, known | (bounds or {})
    if owners is not None:
        part, params = sample.rows(owners), pick(params, owners)
    params |= {name: guesses[name] for name in unknown}
    height, converged, *found = by_rows(ascend, part, params, -(-sample.size // 4))
    params |= zip(unknown, found, strict=True)
    ends = Maxima({name: params[name] for name in family.names}, converged)
    if owners is None:
        return ends
    count = sample.count(known)
    best = _best_of(family, sample, ends, height, owners, count or 1)
    return best if count else best.only_row()


def _ascend(
    family: Family, sample: Sample, params: Params, unknown: list[str], steps: int
) -> list[Any]:
    """The height at which each climb ends, whether that is a peak, and the unknown parameters."""
    for _attempt in range(2):
        surface = Surfaces(family, sample, params, unknown)
        end = surface.climb(steps, _past_bounds(surface, params) if "lowest" in params else None)
        params = params | surface.params(end.point)
        far = (abs(end.point) > FAR_LOG_STEP).dot(surface.layout.longest_step < np.inf)
        if not some(end.converged & far):
            break
    converged = end.converged & ~far
    if not sample.complete:  # probabilities level off, and rounding can then pass for a peak
        pivots = solve(-end.hessian, end.point)[1]
        least = RIDGE * -end.hessian.diagonal(0, -2, -1)
        if surface.form.standardise is not unchanged:  # then every step has a natural size
            least = np.maximum(least, LEAST_CURVATURE)
        converged &= (pivots > least).all(-1)
    height = (end.value + surface.log_jacobian) * sample.total
    return [height, converged, *(params[name] for name in unknown)]


def _past_bounds(surface: Surfaces, params: Params) -> Callable[..., Any]:
    assert surface.family.recipe.limit
    name = surface.family.recipe.limit.name
    place = surface.free.index(name)
    low, high = (np.log(params[end] / params[name]) for end in ("lowest", "highest"))

    def is_past(point: Array, rows: Array | None = None) -> Any:
        return (point.T[place] < in_rows(low, rows)) | (point.T[place] > in_rows(high, rows))

    return is_past


def _best_of(
    family: Family, sample: Sample, ends: Maxima, height: Array, owners: Array, count: int
) -> Maxima:
    """Each row's highest peak, among the climbs that it owns."""
    params, converged = filled(ends.params, len(owners)), ends.found
    best, rivals = _highest(owners, height, converged, count)
    maxima = Maxima(pick_all(params, best), converged[best], np.zeros(count, bool))
    if rivals.size:
        maxima.tied[_separate(family, sample, owners, params, height, rivals)] = True
    if not every(converged):
        ahead = _highest(owners, height, np.ones(len(owners), bool), count)[0]
        ahead = ahead[~converged[ahead] & (height[ahead] > height[best] + LEAST_LEAD)]
        maxima = replace(maxima, higher=(owners[ahead], pick_all(params, ahead)))
    return maxima


def pick_all(params: Params, rows: Array) -> Params:
    return {name: values[rows] for name, values in params.items()}


def _highest(rows: Array, height: Array, converged: Array, count: int) -> tuple[Array, Array]:
    """Each row's first highest climb, and pairs (that one, another that converged as high)."""
    any_peak = np.zeros(count, bool)
    any_peak[rows[converged]] = True
    score = np.where((converged | ~any_peak[rows]) & ~np.isnan(height), height, -np.inf)
    top, first = np.full(count, -np.inf), np.full(count, len(rows))
    np.maximum.at(top, rows, score)
    (level,) = np.nonzero(~(score < top[rows] - SAME_HEIGHT * (1 + np.abs(top[rows]))))
    np.minimum.at(first, rows[level], level)
    level = level[converged[level] & (level != first[rows[level]])]
    return first, np.array([first[rows[level]], level])


def _separate(
    family: Family, sample: Sample, rows: Array, params: Params, height: Array, pairs: Array
) -> Array:
    """The rows in which a pair of equally high climbs has a valley between them."""
    table = np.array([*params.values()])[:, pairs]
    apart = (np.abs(table[:, 0] - table[:, 1]) > SAME_PLACE * np.abs(table[:, 0])).any(0)
    first = pairs[0, apart]
    if not len(first):
        return first
    halfway = dict(zip(params, table[:, :, apart].mean(1), strict=True))
    between = log_likelihood(family, sample.rows(rows[first]), halfway)
    valley = between < height[first] - 100 * SAME_HEIGHT * (1 + np.abs(height[first]))
    return np.asarray(rows[first][valley])
