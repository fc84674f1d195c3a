"""A family's profile likelihood and profile intervals, for a whole batch of samples at once."""

from collections.abc import Callable

import numpy as np

from mlecourse.estimation.profiles import allowed_drop, crossings, normal_cutoff
from mlecourse.families import Family
from mlecourse.families.sample import Array, Params, Sample, filled, pick, row_blocks
from mlecourse.models.climbs import SAME_PLACE
from mlecourse.models.landmarks import support_limits
from mlecourse.models.search import maximise
from mlecourse.models.surface import log_likelihood
from mlecourse.models.whole_numbers import LARGEST_COUNT


def profile_likelihood(family: Family, sample: Sample, fixed: Params) -> Array:
    """The highest log-likelihood of each row, with these parameters held; inf if unbounded."""
    found = np.empty(sample.count(fixed) or 1)
    blocks = row_blocks(len(found), sample.size)
    for block in blocks:
        part = sample if len(blocks) == 1 else sample.rows(block)
        maxima = maximise(family, part, pick(fixed, block))
        heights = log_likelihood(family, part, maxima.params)
        found[block] = np.where(maxima.refused, np.inf, heights)
        if family.ends and part.complete:
            low, high = family.support_at(*(maxima.params[name] for name in family.names))
            found[block][(part.low < low) | (part.high > high)] = -np.inf
    return found


@np.errstate(all="ignore")
def family_limits(
    family: Family,
    sample: Sample,
    params: Params,
    fixed: Params,
    name: str,
    se: Array,
    level: float,
) -> tuple[Array, Array]:
    """The profile interval of one parameter, for each row that has an estimate."""
    count, span, z = len(se), family.ranges[name], normal_cutoff(level)
    params = filled(params, count)
    top, total = log_likelihood(family, sample, params), np.broadcast_to(sample.total, count)
    # The exact cut-off is for an end that the nearest value pins. An interval does not pin it.
    pinned = name in family.ends and sample.bounds is None
    estimated = len(family.names) - len(fixed)
    allowed = np.broadcast_to(allowed_drop(level, pinned, total, estimated), count)
    if not (se > 0).all():
        size = sample.sd if span.is_free else span.slope(params[name])
        se = np.where(se > 0, se, np.where(size > 0, size, 1.0) / np.sqrt(total))
    rows, sides = np.tile(np.arange(count), 2), np.repeat([-1, 1], count)
    start = params[name][rows]
    walk = np.isfinite(top[rows]) & (sides != -family.ends.get(name, 0) * sample.complete)
    limits = np.where(np.isfinite(top[rows]), start, np.nan)
    rows, sides, start = rows[walk], sides[walk], start[walk]

    def drop_at(values: Array, walks: Array) -> Array:
        if name in family.whole:
            furthest = np.maximum(LARGEST_COUNT, 1e3 * np.abs(start[walks]))
            values = np.clip(values.round(), -furthest, furthest)
        held = fixed | {name: values}
        return top[rows[walks]] - profile_likelihood(family, sample.rows(rows[walks]), held)

    if span.is_free and name not in family.irregular and not family.recipe.one_peak(fixed):
        start = _outermost(drop_at, allowed[rows], start, sides, sample.rows(rows))
    limits[walk] = crossings(drop_at, allowed[rows], span, start, sides, z * se[rows])
    if (
        sample.complete and family.ends.get(name) == 0
    ):  # a walk may have ended at what the data allow
        for last in support_limits(family, sample, fixed, name, count):
            last = np.tile(last, 2)
            limits = np.where(np.abs(limits - last) < SAME_PLACE * np.tile(se, 2), last, limits)
    if name in family.whole:  # each walk ended halfway to the first number that is ruled out
        return np.ceil(limits[:count]), np.floor(limits[count:])
    return limits[:count], limits[count:]


def _outermost(
    drop_at: Callable[[Array, Array], Array],
    allowed: Array,
    start: Array,
    sides: Array,
    sample: Sample,
) -> Array:
    """With several peaks, the interval must span all that are high enough: start from the last."""
    count = min(sample.size, 64)
    quantiles = np.transpose(sample.quantiles((np.arange(count) + 0.5) / count))
    places = np.broadcast_to(quantiles, (len(start), count))
    walks, columns = np.nonzero(sides[:, None] * (places - start[:, None]) > 0)
    furthest = sides * start
    if len(walks):
        values = places[walks, columns]
        inside = drop_at(values, walks) < allowed[walks]
        np.maximum.at(furthest, walks[inside], (sides[walks] * values)[inside])
    return np.asarray(sides * furthest)
