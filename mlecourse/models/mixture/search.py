"""Look for a normal mixture's best proper maximum: which climbs go on, and which peaks count."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from mlecourse.estimation.newton import Derivatives, climb, independence
from mlecourse.families.functions import special
from mlecourse.families.sample import Array
from mlecourse.models.mixture.climbs import Tally, derivatives, em_step, moved
from mlecourse.models.mixture.starts import TRACE, first_starts, rearrangements

FEWEST_BINS, MOST_BINS = 100, 200
BLUR = 2.0
"""How far binning may move one peak's log-likelihood against another's."""
BATCH, LAST_RESORT = 50, 250
FIRST_EM_STEPS, LATER_EM_STEPS = 20, 8
LAPS = (4, 6, 9, 14, 20, 40, 60)
"""How many steps of Newton's method follow each run of EM."""
LONGEST_STEP = 0.5
SAME_HEIGHT = 1e-9
RIDGE = 1e-10
"""Where two components coincide, the information matrix is this near to singular."""
HANDFUL = 4.5
"""A component with fewer values than this is small."""
NARROW = 1 / 3
"""One is narrow below this share of the sigma of the component that it sits on."""
RESOLVED = 0.5
"""Below this many rounding steps, a sigma makes the density overstate the values' chances."""
BY_CHANCE = 1e-3
"""A small or narrow component counts if the others would give it less often than this."""
SECOND_CHOICE = 1e3
"""What a peak's merit loses if it has a component that may be a chance clump."""


class Found(NamedTuple):
    """A peak, the start that led to it, and its merit: its height less its penalty."""

    start: Array
    peak: Array
    merit: float
    height: float
    penalty: float


def search(data: Tally, components: int, count: int, seed: int | None) -> Found | None:
    """The best proper peak that `count` starts lead to or, failing that, many more."""
    binned, peaks, rng = _binned(data), [], np.random.default_rng(seed)
    for attempt in (count, LAST_RESORT):
        peaks += _explore(binned, first_starts(binned, components, attempt, rng))
        best = _best(peaks)
        if best and (best.penalty or any(p.height > best.height + SAME_HEIGHT for p in peaks)):
            # With chance clumps passed over, what is left may be worse than a smaller mixture.
            floor = _best_height(binned, components - 1, count, seed)
            peaks = [each for each in peaks if each.height > floor]
        best = _best(peaks if binned is data else _unbinned(data, peaks))
        if best and best.penalty <= SECOND_CHOICE:
            break
    return best


def _best_height(data: Tally, components: int, count: int, seed: int | None) -> float:
    if components == 1:
        return float(-0.5 - np.log(data.shares @ (data.x - data.shares @ data.x) ** 2) / 2)
    found = search(data, components, count, seed)
    return found.height if found else -np.inf


def _binned(data: Tally) -> Tally:
    """A few hundred bins, cut at quantiles, at even steps and at the widest gaps."""
    x = data.x
    if len(x) <= 4 * FEWEST_BINS:
        return data
    bins = min(max(len(x) // 20, FEWEST_BINS), MOST_BINS)
    steps = np.arange(bins) / bins
    at_quantiles = np.searchsorted(data.shares.cumsum(), steps)
    at_steps = np.searchsorted(x, x[0] + steps * (x[-1] - x[0]))
    at_gaps = np.argpartition(np.diff(x), -bins // 4)[-bins // 4 :] + 1
    cuts = np.unique(np.concatenate([at_quantiles, at_steps, at_gaps]))
    shares = np.add.reduceat(data.shares, cuts)
    above = x - np.repeat(x[cuts], np.diff(cuts, append=len(x)))
    means = x[cuts] + np.add.reduceat(data.shares * above, cuts) / shares
    return data._replace(x=means, shares=shares)


def _best(peaks: list[Found]) -> Found | None:
    """Of the starts that reach the best peak, the first, whatever the rounding."""
    top = max((each.merit for each in peaks), default=0.0)
    return next((each for each in peaks if each.merit > top - SAME_HEIGHT), None)


def _unbinned(data: Tally, peaks: list[Found]) -> list[Found]:
    """Climb on all the data from the best peak of the binned data, and from its close rivals."""
    exact, lowest = [], -np.inf
    while (rough := _best(peaks)) and rough.merit > lowest:
        peaks = [each for each in peaks if each.merit <= rough.merit - SAME_HEIGHT]
        for found in _race(data, rough.peak[:, None], 0, -np.inf):
            exact.append(found._replace(start=rough.start))
            lowest = max(lowest, min(rough.merit, found.merit + 1) - BLUR / data.n)
    return exact


def _explore(data: Tally, starts: Array) -> list[Found]:
    """The peaks above these starts, and above rearrangements of the best while that helps."""
    if is_pair := starts.shape[2] == 2:  # then every peak has the same rearrangements
        starts = np.hstack([starts, rearrangements(data, starts[:, -1])])
    peaks: list[Found] = []
    record = -np.inf
    while True:
        for first in range(0, starts.shape[1], BATCH):
            peaks += _race(data, starts[:, first : first + BATCH], FIRST_EM_STEPS, record)
        best = _best(peaks)
        if is_pair or not best or best.merit < record + SAME_HEIGHT:
            return peaks
        starts, record = rearrangements(data, best.peak), best.merit


def _race(data: Tally, starts: Array, em_steps: int, record: float) -> Iterator[Found]:
    """The peaks above the starts. Those that fall behind the `record` are dropped.

    A climb has hope if another such lap would take it past the record. But if most starts reach
    their peaks at once, the surface is an easy one, and only those that are ahead go on.
    """

    def objective(steps: Array, rows: Array) -> Derivatives:
        found = derivatives(data, mixtures[:, rows], steps)
        heights.append(found[0])
        return found

    def has_collapsed(steps: Array, rows: Any) -> Any:
        weights, _shift, sigma = moved(mixtures[:, rows], steps)
        return ~((data.n * weights > 0.9) & (sigma > data.rounding / 20)).all(1)

    mixtures = starts
    for lap in LAPS:
        for _step in range(em_steps):
            mixtures = em_step(data, mixtures)
        _three, count, k = mixtures.shape
        heights: list[Array] = []
        end = climb(objective, np.zeros((count, 3 * k)), LONGEST_STEP, lap, has_collapsed)
        alive = ~has_collapsed(end.point, slice(None))
        weights, shift, sigma = moved(mixtures, end.point)
        mixtures = np.array([weights / weights.sum(1, keepdims=True), mixtures[1] + shift, sigma])
        if len(done := np.flatnonzero(end.converged & alive)):
            penalties = _penalties(data, mixtures[:, done])
            for row, height, penalty in zip(done, end.value[done], penalties):
                if penalty < np.inf and independence(-end.hessian[row]) > RIDGE:
                    record = max(record, height - penalty)
                    yield Found(starts[:, row], mixtures[:, row], height - penalty, height, penalty)
        is_easy = lap == LAPS[0] and 2 * end.converged.sum() > count
        hope = end.value if is_easy else 2 * end.value - heights[0]
        going = alive & ~end.converged & (hope > record + SAME_HEIGHT)
        if not going.any():
            return
        starts, mixtures, em_steps = starts[:, going], mixtures[:, going], LATER_EM_STEPS


def _penalties(data: Tally, mixtures: Array) -> Array:
    """0 for a proper peak, more for one that may be a chance clump, and inf for a collapse."""
    weights, mu, sigma = mixtures
    counts, others = data.n * weights, weights[:, None] * (1 - np.eye(mu.shape[1]))
    # Entry [mixture, j, i] is about component j, as component i sees it.
    z = np.abs(mu[..., None] - mu[:, None]) / sigma[:, None]
    widths = sigma[..., None] / sigma[:, None]
    host = (np.log(others / sigma[:, None]) - z**2 / 2).argmax(2)
    is_narrow = sigma < NARROW * sigma[np.arange(len(host))[:, None], host]
    is_resolved = sigma >= RESOLVED * data.rounding
    is_ample = (counts >= HANDFUL) & is_resolved
    is_spread = (counts >= HANDFUL / 2) & (sigma >= data.rounding / 3)
    # What the others would put within two of its sigmas or, if unresolved, as far out as it is
    nearer, further = special().ndtr(2 * widths - z), special().ndtr(-2 * widths - z)
    chances = np.where(is_resolved[..., None], nearer - further, 2 * nearer)
    expected = np.maximum(data.n * (others * chances).sum(2), TRACE)
    places = np.maximum(data.n / expected, 1)  # at any of which it might have come up
    is_real = places * special().gammainc(np.maximum(counts.round(), 1), expected) < BY_CHANCE
    found = np.where(is_ample, SECOND_CHOICE, np.where(is_spread, 2 * SECOND_CHOICE, np.inf))
    found[is_real | (is_ample & ~is_narrow)] = 0
    return np.asarray(found.max(1))
