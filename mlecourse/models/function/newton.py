"""Newton's method with Levenberg and Marquardt's damping. It alone says that a point is a peak."""

from collections.abc import Iterator

import numpy as np

from mlecourse.families.sample import Array
from mlecourse.models.function.calls import Calls, Place
from mlecourse.models.function.differences import FLAT, Differences, best_h, rounding, second_h

STALLED = 1e-10
"""A few steps in a row that raise the log-likelihood by less than this end a climb."""
SHORT_LOG_STEP = 1e-3
"""The last step must be this short. On a slope that flattens for ever, none is."""
MEASURED = 0.1
"""A smaller curvature is measured again, along the longer axis that it leads to."""
RESOLVED = 2e-14
"""A difference must move a parameter by this share. Rounding can make a ridge look curved."""
SURE, QUADRATIC = 1e-3, 0.1
"""How well a closer look must bear out a peak's curvature: at first, and at the last try."""
MOST_STEPS = 1000
DAMPINGS = np.append(0, 10.0 ** np.arange(-8, 7, 0.5))


def final_gain(h: float) -> float:
    """With less to gain (twice the rise that a step promises), a point is at the peak.

    It must be well within differences of length h, or they cannot tell a peak from a ridge.
    """
    return min(max(1e-9, h * h / 500), h * h / 10)


def climb(calls: Calls, here: Place, axes: Array) -> tuple[Place, Array | None]:
    """The end and, if it is a smooth peak, axes along which the information is the identity."""
    for steps, h in (1, best_h(rounding(here), sides=1)), (MOST_STEPS, None):
        here, axes, error = _climb(calls, here, axes, steps, h)
        if error < SURE:
            return here, axes
    h = second_h(calls, here, axes)
    here, axes, error = _climb(calls, here, axes, MOST_STEPS // 10, h)
    closer = Differences(calls, here, axes, h / 2)
    errors = np.abs(1 + (closer.up + closer.down) / closer.h**2)
    return here, axes if error < QUADRATIC and errors.max() < QUADRATIC else None


def _climb(
    calls: Calls, here: Place, axes: Array, steps: int, h: float | None = None
) -> tuple[Place, Array, float]:
    stalls = 0
    for _step in range(steps):
        noise, shares = rounding(here), axes / calls.sizes(here.point, axes / 1e6)
        if not np.isfinite(shares).all():
            break
        turn = np.linalg.svd(shares)[0]  # so that a ridge has an axis to itself
        near = Differences(calls, here, turn.T.dot(axes), h or best_h(noise))
        near.adapt()
        information, error = near.information()
        if not np.isfinite(information).all():
            break
        curvatures, turn = np.linalg.eigh(information)
        turn = (turn / np.sqrt(np.maximum(np.abs(curvatures), FLAT))).T
        axes, slope = turn.dot(near.axes), turn.dot(near.gradient())
        step, gain = slope.dot(axes), slope.dot(slope)
        is_short = all(abs(step[index]) < SHORT_LOG_STEP for index in calls.bounded)
        shortest = np.abs(near.axes / calls.sizes(here.point, axes)).max(1).min()
        is_curved = curvatures[0] > MEASURED and near.h * shortest > RESOLVED
        if is_short and is_curved and gain < final_gain(near.h):
            return calls.at(here.point + step), axes, error
        before, here = here, _best_step(calls, here, axes, slope, gain / 4 - 10 * noise)
        stalls = stalls + 1 if here.value - before.value < STALLED + noise else 0
        if stalls > 3:
            break
    return here, axes, np.inf


def _best_step(calls: Calls, start: Place, axes: Array, slope: Array, enough: float) -> Place:
    """Newton's step if it rises enough. If not, ever more damped ones while they improve."""
    best = start
    for damping, step in _damped(axes, slope, calls.sizes(start.point, axes)):
        trial = calls.at(start.point + step)
        if not damping and trial.value > start.value + enough:
            return trial
        if trial.value > best.value:
            best = trial
        elif best is not start:
            break
    return best


def _damped(axes: Array, slope: Array, sizes: Array) -> Iterator[tuple[float, Array]]:
    """No step changes a parameter by over half its size, so none leaps to a far plateau."""
    if not np.isfinite(axes / sizes).all():
        return
    turn, lengths, back = np.linalg.svd(axes / sizes)
    slope, last = slope.dot(turn), np.zeros(len(slope))
    steepest = np.abs((slope / lengths).dot(back)).max()
    for damping in DAMPINGS:
        damped = slope / (1 + damping * steepest * lengths**2)
        step = turn.dot(damped).dot(axes)
        is_new = np.abs(damped - last).max() > 0.1 * np.abs(damped).max()
        if is_new and np.abs(step / sizes).max() < 0.5:
            yield damping, step
            last = damped
