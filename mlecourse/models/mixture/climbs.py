"""The steps of EM and of Newton's method for a normal mixture, from many starts at once.

A batch of mixtures is an array of shape (3, starts, components): weights, means, sigmas.
A mixture's "height" is its mean log-density plus ln(2 pi) / 2.
"""

from typing import NamedTuple

import numpy as np

from mlecourse.estimation.newton import Derivatives
from mlecourse.families.sample import Array

BLOCK = 4096
LEAST_LOG = -200.0
"""The log of a share that counts for nothing, and is far from the subnormals, which are slow."""


class Tally(NamedTuple):
    """The distinct ones of n values in rising order, their shares, and what they are rounded to."""

    x: Array
    shares: Array
    n: int
    rounding: float


def _e_step(distances: Array, weights: Array, sigma: Array) -> tuple[Array, Array, Array, Array]:
    """Each component's density at each value over the highest's, that one's log, z and z²."""
    z = np.divide(distances, sigma[..., None], out=distances)  # in place: the time goes here
    squares = z * z
    parts = squares * -0.5
    parts += np.log(weights / sigma)[..., None]
    top = np.maximum.reduce(parts, 1, keepdims=True)
    parts -= top
    np.exp(np.maximum(parts, LEAST_LOG, out=parts), out=parts)
    return parts, top, z, squares


def m_step(parts: Array, z: Array, squares: Array) -> tuple[Array, Array, Array]:
    """Each component's weight, and the mean and the standard deviation of its z."""
    weights = np.add.reduce(parts, 2)
    mean = np.vecdot(parts, z) / weights
    return weights, mean, np.sqrt(np.vecdot(parts, squares) / weights - mean * mean)


def em_step(data: Tally, mixtures: Array) -> Array:
    mu, sigma = mixtures[1], mixtures[2]
    parts, _top, z, squares = _e_step(data.x - mu[..., None], mixtures[0], sigma)
    parts *= data.shares / np.add.reduce(parts, 1, keepdims=True)
    weights, mean, sd = m_step(parts, z, squares)
    return np.array([weights, mu + sigma * mean, sigma * sd])


def moved(mixtures: Array, steps: Array) -> tuple[Array, Array, Array]:
    """The weights, how far the means have moved, and the sigmas, after a step.

    A step changes each weight by a share of itself, each mean in sigmas, and each sigma's log.
    """
    weights, sigma, steps = mixtures[0], mixtures[2], steps.reshape(len(steps), 3, -1)
    return weights * (1 + steps[:, 0]), sigma * steps[:, 1], sigma * np.exp(steps[:, 2])


def scores(x: Array, mixtures: Array, weights: Array, shift: Array, sigma: Array) -> list[Array]:
    """Each value's scores, which are its shares times 1, z and z² - 1; its z; and its height."""
    distances = x - mixtures[1, ..., None] - shift[..., None]
    parts, top, z, squares = _e_step(distances, weights, sigma)
    whole = parts.sum(1, keepdims=True)
    parts /= whole
    return [np.hstack([parts, parts * z, parts * (squares - 1)]), z, (top + np.log(whole))[:, 0]]


def derivatives(data: Tally, mixtures: Array, steps: Array) -> Derivatives:
    """The height after each step, with its gradient and Hessian.

    The weights are left free, and their sum is subtracted: that is highest when they sum to 1.
    """
    weights, shift, sigma = moved(mixtures, steps)
    count, k = weights.shape
    value, gradient = 1 - weights.sum(1), np.zeros((count, 3 * k))
    hessian, higher = np.zeros((count, 3 * k, 3 * k)), np.zeros((2, count, k))
    for left in range(0, len(data.x), BLOCK):
        x, shares = data.x[left : left + BLOCK], data.shares[left : left + BLOCK]
        each, z, heights = scores(x, mixtures, weights, shift, sigma)
        weighted = each * shares
        value += heights.dot(shares)
        gradient += each @ shares
        hessian -= weighted @ each.mT
        higher += np.vecdot(weighted[:, -k:], z), np.vecdot(weighted[:, -k:], z * z)
    # Louis's identity: add each component's own mean of (second derivative + score²).
    w, m, s = gradient[:, :k], gradient[:, k:-k], gradient[:, -k:]
    across = higher[0] - 2 * m
    own = np.array([[0 * w, m, s], [m, s, across], [s, across, higher[1] - 3 * s - 2 * w]])
    np.einsum("nikjk->ijnk", hessian.reshape(count, 3, k, 3, k))[:] += own
    gradient[:, :k] -= weights
    # A score is in the units of the moved mixture, and a step in those of the first.
    units = np.concatenate([mixtures[0] / weights, mixtures[2] / sigma, np.ones((count, k))], 1)
    return value, gradient * units, hessian * units[:, None] * units[..., None]
