"""Profile-likelihood limits: how far a parameter can move before the likelihood drops too far."""

from collections.abc import Callable
from statistics import NormalDist
from typing import Any

import numpy as np

from mlecourse.families.declaration import Range
from mlecourse.families.sample import Array

NEAR_EDGE = 34.0
"""A step along a log-odds that leaves a value within rounding of the edge."""
FURTHEST_LOG = 200.0
"""A step along a log that stands for going all the way to 0 or to infinity."""
FURTHEST_FREE = 1e18
"""The same for a parameter with no bounds, as a multiple of the first guess."""
FAR, LEVELLED = 1e3, 1e-6
"""Beyond FAR first guesses, a drop that changes by less than LEVELLED has reached its limit.
Further out, only rounding would move it."""
EXACT = 1e-12
"""How closely the root of the drop must match that of the cut-off."""
SECANT_ERROR = 1e-10
"""The secant's next error is about the product of its last two. Below this, it is trusted."""


def normal_cutoff(level: float) -> float:
    """The z for which a standard normal lies between -z and z with this probability."""
    return -NormalDist().inv_cdf((1 - level) / 2)


def allowed_drop(level: float, is_end: bool, n: Any, estimated: int) -> Any:
    """How far the profile log-likelihood is below its peak at the ends of an interval.

    Chi-squared theory fails at an end of the support. There the drop is exponential, with mean
    n / (n - 1) if a second parameter is estimated: exactly so for the uniform and the Pareto.
    """
    if not is_end:
        return normal_cutoff(level) ** 2 / 2
    return -np.log1p(-level) * (1.0 if estimated == 1 else n / np.maximum(n - 1, 0))


@np.errstate(all="ignore")
def crossings(
    drop_at: Callable[[Array, Array], Array],
    allowed: Array,
    span: Range,
    start: Array,
    sides: Array,
    guess: Array,
) -> Array:
    """Walk from each `start` to one side (-1 or 1) until the drop reaches what is `allowed`.

    `drop_at` (values, which walks) is how far the profile is below its peak, and `guess` is a
    guess at the distance. A walk that never gets there ends at the edge of the range.
    """
    limits = np.where(sides > 0, span.high, span.low)
    from_edge = span.at_edge(start)
    origin = np.where(from_edge, span.middle, start)
    guess = guess / span.slope(origin)
    first = np.where(from_edge, 0.0, guess if span.is_free else np.minimum(guess, 1.0))
    furthest = np.full(len(start), FURTHEST_LOG if np.isinf(span.high - span.low) else NEAR_EDGE)
    furthest = first * FURTHEST_FREE if span.is_free else furthest + np.maximum(first, 0)
    far = first * FAR if span.is_free else furthest
    # The root of the drop is nearly a straight line in the step, which suits the secant method.
    target = np.sqrt(allowed)
    (walks,) = np.nonzero(start != limits)
    inner = np.where(from_edge, -NEAR_EDGE, 0.0)[walks]
    step, outer = first[walks], np.full(len(walks), np.inf)
    last, last_miss = inner, -target[walks]
    for attempt in range(200):  # `inner` is the furthest step known to be inside, `outer` outside
        if not len(walks):
            break
        values = span.move(origin[walks], sides[walks] * step)
        miss = np.sqrt(np.maximum(drop_at(values, walks), 0)) - target[walks]
        inside = miss < 0
        inner, outer = np.where(inside, step, inner), np.where(inside, outer, step)
        secant = step - miss * (step - last) / (miss - last_miss)
        stride = np.maximum(np.abs(step), from_edge[walks]) * (1 if attempt < 6 else 3)
        open_ended = outer == np.inf
        ceiling = np.where(open_ended, step + stride, outer)
        stalled = (attempt > 3) & (np.abs(miss) > np.abs(last_miss) / 2) & (attempt % 2 == 0)
        usable = (secant > inner) & (secant < ceiling) & np.isfinite(miss - last_miss) & ~stalled
        following = np.where(usable, secant, np.where(open_ended, ceiling, (inner + outer) / 2))
        reached = span.move(origin[walks], sides[walks] * following)
        exact = np.abs(miss) < EXACT
        settled = usable & (np.maximum(miss**2, np.abs(miss * last_miss)) < SECANT_ERROR)
        bracketed = ~open_ended & ((reached == values) | (outer - inner < EXACT * np.abs(step)))
        found = exact | settled | bracketed
        limits[walks[found]] = np.where(exact, values, reached)[found]
        going = ~found & ~(open_ended & (step >= furthest[walks]))
        is_level = (np.abs(miss - last_miss) < LEVELLED) & (miss + target[walks] > LEVELLED)
        going &= np.isfinite(reached) & ~(open_ended & is_level & (step > far[walks]))
        following = np.minimum(following, furthest[walks])
        walks, inner, outer, last, last_miss, step = (
            state[going] for state in (walks, inner, outer, step, miss, following)
        )
    return limits
