"""Newton's method, for one problem or for a batch of them at once.

The objective is a log-likelihood per observation, so the tolerances do not depend on n. A step's
"gain" is g' H⁻¹ g: twice the rise that the quadratic approximation promises for it.
"""

import functools
import importlib
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from mlecourse.families.sample import Array

NEAR_GAIN = 1e-6
"""With less to gain, values differ by little more than rounding, so whole steps are taken."""
FINAL_GAIN = 1e-12
"""With less to gain, one more step leaves an error of about this many standard deviations."""
NO_GAIN = 1e-24
"""With less to gain, a climb that has not converged is on a plateau, and stops."""
SHORT_STEP = 1e-4
"""A step must also be this short to be the last. On a slope that flattens for ever, none is."""
ROUNDING = 1e-14
"""The relative error of a computed log-likelihood."""
LEAST_CURVATURE = 1e-13
"""Along a log, a smaller curvature is rounding error, and no sign of a peak."""
NEARLY_RIDGE = 1e-4
"""Where less than this share of a coordinate's curvature is its own, it must stay the same."""
WEAK_CURVATURE = 1e-3
"""Away from a peak, a direction with less than this share of the usual curvature gets this."""
STEADY = 0.01
"""A share that changes by less than this part of itself has stayed the same."""
NO_PROGRESS = 0.9
"""Near a peak, a gain that is this share of the last one is only rounding error."""

Derivatives = tuple[Any, Array, Array]
"""A value, its gradient and its Hessian."""


class Climb(NamedTuple):
    """Where a climb ended. The value and the Hessian are from just before the last step."""

    point: Array
    value: Any
    hessian: Array
    converged: Any


def climb(
    objective: Callable[..., Derivatives],
    start: Array,
    longest_step: Any = np.inf,
    steps: int = 200,
    give_up: Callable[..., Any] | None = None,
    final_gain: float = FINAL_GAIN,
) -> Climb:
    """Climb to a peak from `start`, or from each of its rows. Call it with numpy's warnings off.

    `objective` takes a point. In a batch it takes the points that are still climbing, and their
    rows. `give_up` takes the same, and ends a climb early. `longest_step` caps a step in each
    coordinate: set it for logs and log-odds, where a quadratic is a poor guide far away.

    A climb has converged only where the surface curves down in every direction and the next step
    is negligible.
    """
    single = start.ndim == 1  # then the bookkeeping is in scalars, which are far quicker
    some: Callable[[Any], Any] = bool if single else np.count_nonzero
    dot: Callable[..., Any] = np.ndarray.dot if single else np.vecdot
    least_curvature = LEAST_CURVATURE * (longest_step < np.inf)
    is_capped = np.count_nonzero(least_curvature)
    rows = None if single else np.arange(len(start))
    point = trial = start
    step: Any = 0.0
    value: Any = -np.inf
    floor, gain = value, -value  # the lowest value that counts as no fall, and the last gain
    own: Any = 0.0 if single else np.zeros(len(start))
    ended: list[tuple[Array, ...]] = []
    for remaining in reversed(range(steps)):
        new_value, gradient, hessian = objective(trial) if single else objective(trial, rows)
        new_step, concave, pivots = _newton_step(gradient, hessian, least_curvature)
        new_gain = dot(gradient, new_step)
        improved = (abs(new_value + new_gain) < np.inf) & (new_value >= floor)
        new_floor = new_value - ROUNDING * (1 + abs(new_value))

        converged = finished = near = new_gain < max(NEAR_GAIN, final_gain)
        if some(near):
            near = near & concave
            if final_gain <= NEAR_GAIN:
                near = near & _everywhere(abs(new_step) < SHORT_STEP * (1 + abs(trial)))
            # Beside a curved ridge, what is left of the gradient lends a curvature that varies.
            last_own, own = own, _own_curvature(pivots, hessian)
            steady = (own > NEARLY_RIDGE) | (abs(own - last_own) < STEADY * last_own)
            settled = (new_gain < final_gain) | (new_gain > NO_PROGRESS * gain)
            converged = improved & near & steady & settled
            finished = converged | (improved & ~near & (new_gain < NO_GAIN))
            new_floor = new_floor - NEAR_GAIN * near
        if is_capped and np.count_nonzero(abs(new_step) > longest_step):
            new_step = new_step / (abs(new_step) / longest_step).max(-1, keepdims=True, initial=1)

        if some(worse := ~improved):  # go back, and try a quarter of the step
            trial = np.where(worse[..., None], point, trial)
            new_step = np.where(worse[..., None], step / 4, new_step)
            new_value = np.where(worse, value, new_value)[()]
            new_floor = np.where(worse, floor, new_floor)[()]
            new_gain = np.where(worse, gain, new_gain)[()]
            finished = finished | (worse & _everywhere(trial + new_step == trial))
        point, step, value, floor, gain = trial, new_step, new_value, new_floor, new_gain
        trial = point + step

        if give_up is not None:
            finished = finished | (give_up(point) if single else give_up(point, rows))
        if rows is None:
            if finished or not remaining:
                return Climb(trial if converged else point, value, hessian, converged)
        elif some(finished := finished | (not remaining)):
            end = np.where(converged[:, None], trial, point)
            done, going = np.flatnonzero(finished), np.flatnonzero(~finished)
            ended.append(_take(done, rows, end, value, hessian, converged))
            if not len(going):
                break
            rows, point, step, trial = _take(going, rows, point, step, trial)
            value, floor, gain, own = _take(going, value, floor, gain, own)
    order, *results = map(np.concatenate, zip(*ended, strict=True))
    return Climb(*_take(order.argsort(kind="stable"), *results))


def _take(rows: Array, *arrays: Array) -> tuple[Array, ...]:
    return tuple(each.take(rows, 0) for each in arrays)


def _everywhere(holds: Array) -> Any:
    """Whether it holds in all of a point's coordinates. numpy's `all` is slow on a short axis."""
    return np.True_ & all(holds.tolist()) if holds.ndim == 1 else holds.T.copy().all(0)


def _own_curvature(pivots: Array, hessian: Array) -> Any:
    """The least share of a coordinate's curvature that those before it do not account for."""
    shares = pivots / -hessian.diagonal(0, -2, -1)
    return shares[shares.argmin()] if shares.ndim == 1 else shares.T.copy().min(0)


def _newton_step(gradient: Array, hessian: Array, least_curvature: Any) -> tuple[Any, ...]:
    """Newton's step where the surface is concave, and elsewhere a step that still goes uphill."""
    step, pivots = solve(-hessian, gradient)
    concave, curved = np.True_, pivots > least_curvature
    if np.count_nonzero(curved) < curved.size:
        concave = curved.all(-1)
        other = ~concave & np.isfinite(hessian).all((-2, -1))
        step[~concave] = np.nan
        step[other] = _uphill_step(gradient[other], hessian[other])
    return step, concave, pivots


def _uphill_step(gradient: Array, hessian: Array) -> Array:
    """Newton's step, with each upward curve treated as a downward one of the same size."""
    units = np.sqrt(np.abs(np.diagonal(hessian, axis1=1, axis2=2)))
    units = np.maximum(units, WEAK_CURVATURE * np.abs(gradient))
    units[units == 0] = 1
    curvatures, axes = np.linalg.eigh(hessian / units[:, None] / units[..., None])
    along = np.vecdot(axes.mT, (gradient / units)[:, None])
    along /= np.maximum(np.abs(curvatures), WEAK_CURVATURE)
    return np.asarray(np.vecdot(axes, along[:, None]) / units)


def solve(matrix: Array, right: Array) -> tuple[Array, Array]:
    """Solve a symmetric system, or a batch of them, and give the pivots of the elimination.

    The pivots are all positive exactly when the matrix is positive definite.
    """
    if matrix.ndim == 2:
        return _solve_one(matrix, right)
    count, size = matrix.shape[:2]
    if count <= 2 * size:
        solutions, their_pivots = zip(*map(_solve_one, matrix, right), strict=True)
        return np.array(solutions), np.array(their_pivots)
    # numpy's own routine refuses a whole batch for one singular matrix, and is slower.
    table = np.empty((size, size + right[0].size // size, count))
    table[:, :size] = matrix.transpose(1, 2, 0)
    table[:, size:] = right.reshape(count, size, -1).transpose(1, 2, 0)
    pivots = np.empty((size, count))
    for index in range(size):
        pivots[index], rest = table[index, index], table[:, index + 1 :]
        row = rest[index] / pivots[index]
        rest -= table[:, index, None] * row
        rest[index] = row
    return table[:, size:].transpose(2, 0, 1).reshape(right.shape), pivots.T


def _solve_one(matrix: Array, right: Array) -> tuple[Array, Array]:
    """numpy's wrappers take longer than a small solve, and importing LAPACK longer than a fit."""
    if len(matrix) > 2:
        factor, found, failed = _lapack().dposv(matrix, right)
        if not failed:
            return found, factor.diagonal() ** 2
    elif len(matrix) == 1:
        return right / matrix[0, 0], matrix[0]
    else:
        (a, b), (_b, d) = matrix.tolist()
        if a > 0 and (rest := d - b / a * b) > 0:
            second = (right[1] - b / a * right[0]) / rest
            return np.array([(right[0] - b * second) / a, second]), np.array([a, rest])
    return np.full(right.shape, np.nan), np.zeros(len(matrix))


@functools.cache
def _lapack() -> Any:
    return importlib.import_module("scipy.linalg.lapack")


identity = functools.lru_cache(maxsize=8)(np.eye)
"""Shared between callers, so never written to."""


def invert(gram: Array) -> tuple[Array, float]:
    """The inverse of a matrix of products of rows, and their `independence`."""
    inverse = solve(gram, identity(len(gram)))[0]
    inflation = (gram.diagonal() * inverse.diagonal()).tolist()
    return inverse, 1 / max(inflation) if all(each > 0.5 for each in inflation) else 0.0


def independence(gram: Array) -> float:
    """The least share of a row's squared length that the others leave: 0 if collinear."""
    return invert(gram)[1]
