"""Starts and refusals for the Cauchy and t families, whose likelihood can have many peaks."""

from typing import Any

import numpy as np

from mlecourse.families.location_scale import plain_refusals
from mlecourse.families.recipe import Refusals
from mlecourse.families.sample import SAME_SHARE, Array, Params, Sample, across, every, some, where
from mlecourse.language import N_

TOO_MANY_TIES = N_(
    "so many of the values are equal that the likelihood keeps rising as the scale shrinks onto "
    "that value. If the values were rounded, use more digits; otherwise fix the scale with fixed=."
)
CLEARLY_LOWER = 1e-10
"""A stretch whose bound is this far below the best value seen cannot hold the peak."""


def share_at(sample: Sample, value: Any) -> Any:
    return sample.average(sample.x == across(value))


def two_equal_groups(sample: Sample, df: Any, fixed: Params) -> Any:
    """Where a Cauchy fits equally well all along a half-circle between two values."""
    lower, upper = sample.middle
    two = (lower == sample.low) & (upper == sample.high) & (lower < upper)
    return two & (df == 1) & ("loc" not in fixed and "scale" not in fixed)


def _last_event_wins(sample: Sample, df: Any, fixed: Params) -> Any:
    """The same rule at the last event, against the other events and what is censored later."""
    assert sample.censored is not None
    last = across(fixed.get("loc", np.where(sample.censored, -np.inf, sample.x).max(-1)))
    tied = sample.average(~sample.censored & (sample.x == last))
    others = sample.average(np.where(sample.censored, sample.x > last, sample.x != last))
    return (tied > 0) & (tied > df * others + SAME_SHARE)


def refusals(sample: Sample, df: Any, fixed: Params) -> Refusals:
    """With df known, the scale has a maximum only if under df / (df + 1) of the values tie."""
    if "scale" in fixed:
        return ()
    if sample.censored is not None:
        return [
            *plain_refusals(sample, fixed),
            (_last_event_wins(sample, df, fixed), TOO_MANY_TIES),
        ]
    most = df / (df + 1)
    if "loc" in fixed:
        suspects = [fixed["loc"]]
    elif every(most >= 0.5):
        suspects = list(sample.middle)
    else:  # a tie that holds this share of the values covers one of these quantiles
        step = max(float(np.min(most)) * 0.99, 1 / max(sample.total.max(), 64))
        suspects = sample.quantiles(np.arange(step / 2, 1, min(step, 1 / 2)))
    tied = np.False_
    for value in suspects:
        tied = tied | (share_at(sample, value) >= most - SAME_SHARE)
    return [(tied & ~two_equal_groups(sample, df, fixed), TOO_MANY_TIES)] if some(tied) else ()


def typical_distance(sample: Sample, centre: Any) -> Any:
    """Half the distance between the quartiles, made safe for ties and a faraway centre."""
    lower, upper = sample.quantiles([0.25, 0.75])
    distance = np.maximum(upper / 2 - lower / 2, abs(centre - sample.median))
    if every(distance > 0):
        return distance
    return where(distance > 0, distance, where(sample.sd > 0, sample.sd, 1.0))


def densest(sample: Sample, share: float) -> tuple[Array, Array]:
    """The middle and half the length of the shortest stretch that holds this share of a row."""
    count = int(min(max(sample.total.max(), 2), 64))
    values = np.reshape(sample.quantiles(((np.arange(count) + 0.5) / count).tolist()), (count, -1))
    span = min(max(int(share * count), 1), count - 1)
    lengths = values[span:] - values[:-span]
    lengths[lengths == 0] = np.inf
    shortest = lengths.argmin(0), np.arange(values.shape[1])
    half = np.where(np.isfinite(lengths[shortest]), lengths[shortest] / 2, 1.0)
    return values[shortest] + half, half


def locations(sample: Sample, df: Any, scale: Any) -> tuple[Array, Array]:
    """For a known scale: starts beside every peak that could be the highest, and their rows.

    Branch and bound: halve the range again and again, and drop each piece that provably
    cannot beat the best location seen so far.
    """
    # The log-likelihood is a multiple of -mean ln(1 + (d / width)²).
    width = np.atleast_1d(scale * np.sqrt(df))
    count = len(width)
    rows = np.arange(count)
    left, right = np.broadcast_to(sample.low, count), np.broadcast_to(sample.high, count)
    best = np.full(count, -np.inf)
    found_rows, found = [], []
    while len(rows):
        centre, half = left / 2 + right / 2, right / 2 - left / 2
        value, bound = np.empty((2, len(rows)))
        step = max(1, 2**16 // sample.size)
        for start in range(0, len(rows), step):
            part = slice(start, start + step)
            value[part], bound[part] = _bounds(
                sample.rows(rows[part]), centre[part], half[part], width[rows[part]]
            )
        np.maximum.at(best, rows, value)
        alive = bound >= best[rows] - CLEARLY_LOWER
        done = (half <= width[rows] / 8) | (centre <= left) | (centre >= right)
        found_rows.append(rows[alive & done])
        found.append(centre[alive & done])
        split = alive & ~done
        rows = np.tile(rows[split], 2)
        left, right = np.r_[left[split], centre[split]], np.r_[centre[split], right[split]]
    rows, starts = np.concatenate(found_rows), np.concatenate(found)
    order = np.lexsort((starts, rows))
    return rows[order], starts[order]


def _bounds(sample: Sample, centre: Array, half: Array, width: Array) -> tuple[Array, Array]:
    """The objective at the centre of each piece, and a ceiling on any peak within it."""
    distance = np.abs(sample.x - centre[:, None]) / width[:, None]
    reach = half / width
    value = -sample.average(np.log1p(distance**2))
    nearest = np.maximum(distance - reach[:, None], 0) ** 2
    # Each term is at most its value at the nearest point, and bends down by at most 2,
    # and only within one width of its own observation.
    bend = sample.average((nearest < 1).astype(float))
    ceiling = np.minimum(-sample.average(np.log1p(nearest)), value + bend * reach**2)
    return value, np.where(bend > 0, ceiling, -np.inf)
