"""Go most of the way to a peak with first differences alone, which take few calls.

The axes stand for the information: along them, it is thought to be the identity. Far from the
peak they come from the variance of the scores, as in the method of Berndt, Hall, Hall and Hausman.
Near it, they are mended after each step by the BFGS secant rule.
"""

from math import inf, sqrt

import numpy as np

from mlecourse.families.sample import Array
from mlecourse.models.function.calls import Calls, Place
from mlecourse.models.function.differences import ROUNDING, best_h, rounding
from mlecourse.models.function.newton import final_gain

FAR_GAIN = 5.0
"""While a step's gain, twice the rise that it promises, is above this, the peak is far."""
MOST_STEPS = 60
NUDGE = 1e-7
"""The step of a difference far from the peak, as a share of the parameter's size."""
REACH = 8.0
"""Damping keeps a far step within about this many times each parameter's size."""
LONGEST_LOG_STEP = 2.0
GOOD_LENGTH = 0.1
"""A step is kept if a parabola puts the best length within this share of its own."""


def approach(calls: Calls, here: Place, axes: Array) -> tuple[Place, Array]:
    """The last place and axes. Whether it is a peak is for Newton's method to say."""
    gain, boldness, is_far, noise = inf, 1.0, True, ROUNDING
    far_steps = MOST_STEPS if len(here.terms) > 2 * len(axes) else 2  # a sum has no variance
    rises = np.empty((len(axes), len(here.terms)))
    slope = moved = np.zeros(len(axes))
    for count in range(MOST_STEPS):
        if is_far:
            nudges = NUDGE * np.maximum(np.abs(here.point) * ~calls.is_log, calls.first_sizes)
            for row, terms in zip(rises, calls.each(here.point, np.diag(nudges))):
                np.subtract(terms, here.terms, out=row)
            new_axes, slope = _by_scores(rises, nudges, boldness)
        else:
            h = sqrt(noise)
            new_slope = calls.rises(here, h * axes) / h + h / 2  # a rise is slope h - h² / 2
            new_axes, slope = _by_secant(axes, new_slope, moved, slope - new_slope)
        last_gain, gain = gain, float(slope.dot(slope))
        if not gain < inf:
            break
        axes = new_axes
        length, here = _line_search(calls, here, slope.dot(axes), gain)
        next_gain = gain * gain / min(last_gain, 1)  # if they go on shrinking at this rate
        if not length or next_gain < final_gain(best_h(noise, sides=1)):
            break
        moved = length * slope
        if is_far and (gain < FAR_GAIN or count == far_steps):
            is_far, noise = False, rounding(here)
        if length > 3 or boldness > 1:  # far out, the variance can overstate the information
            boldness = max(1.0, boldness * length)
    return here, axes


def _by_scores(rises: Array, nudges: Array, boldness: float) -> tuple[Array, Array]:
    """Axes along which the scores are uncorrelated and of variance 1, and the slope along them."""
    rise = rises.sum(1)
    variance = np.vecdot(rises[:, None], rises) - rise[:, None] * (rise / rises.shape[1])
    damping = np.diag(np.abs(rise) * (NUDGE / REACH))
    try:
        turn = np.linalg.inv(np.linalg.cholesky(variance / boldness + damping))
    except np.linalg.LinAlgError:
        turn = variance * np.nan
    return turn * nudges, turn.dot(rise)


def _by_secant(axes: Array, slope: Array, moved: Array, fall: Array) -> tuple[Array, Array]:
    """The same, for axes that explain the fall in the slope over the last move."""
    curvature = float(moved.dot(fall))
    if not curvature > 0:
        return axes, slope
    change = moved / np.sqrt(moved.dot(moved) * curvature) - fall / curvature
    return axes + change[:, None] * moved.dot(axes), slope + change * moved.dot(slope)


def _line_search(calls: Calls, start: Place, step: Array, gain: float) -> tuple[float, Place]:
    """A good multiple of the step, and where it leads: 0 if none rises."""
    log_step = max([abs(step[index]) for index in calls.bounded], default=0.0)
    longest = LONGEST_LOG_STEP / log_step if log_step else inf
    length, best_length, best = min(1.0, longest), 0.0, start
    for _trial in range(20):
        trial = calls.at(start.point + length * step)
        if trial.value > best.value:
            best_length, best = length, trial
        elif best_length:
            break
        below_tangent = start.value + gain * length - trial.value
        factor = gain * length / (2 * below_tangent) if below_tangent > 0 else inf
        last, length = length, min(length * max(factor, 0.1), 2 * length, longest)
        if abs(length - last) < GOOD_LENGTH * last:
            break
    return best_length, best
