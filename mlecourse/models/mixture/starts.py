"""Where the climbs of a normal mixture start. Each function gives a batch of mixtures."""

from collections.abc import Iterator

import numpy as np

from mlecourse.families.sample import Array
from mlecourse.models.mixture.climbs import LEAST_LOG, Tally, m_step

PLACES = 32
"""How many places are tried for a narrow component."""
TRACE = 1e-100


def first_starts(data: Tally, components: int, count: int, rng: np.random.Generator) -> Array:
    """Equal slices, nested curves, then random centres; and one more, cut at the widest gaps."""
    x, shares = data.x, data.shares
    middles = shares.cumsum() - shares / 2
    centres = _random_centres(data, components, count, rng)
    groups = np.abs(x - centres[..., None]).argmin(1)
    groups[0] = middles * components
    found = _of_groups(data, groups, centres)
    lower, median, upper = np.interp([0.25, 0.5, 0.75], middles, x)
    sd = np.sqrt(shares @ (x - shares @ x) ** 2)
    core = min(sd, (upper - lower) / 1.35)
    found[2] = np.maximum(found[2], np.minimum(found[2].max(1, keepdims=True), core) / 4)
    found[0] = (found[0] + 0.02) / (1 + 0.02 * components)
    # Every third start has overlapping components of any width, as no partition would give.
    found[0, 3::3], found[1, 3::3] = 1 / components, centres[3::3]
    found[2, 3::3] = sd * 10 ** rng.uniform(-1.2, 0.1, centres[3::3].shape)
    found[0, 1:2], found[1, 1:2] = 1 / components, median
    found[2, 1:2] = core / 2 * (4 * sd / core) ** (np.arange(components) / (components - 1))
    # The widest gaps set apart a small, far cluster.
    firsts = np.sort(1 + np.argsort(x[:-1] - x[1:], kind="stable")[: components - 1])
    groups = np.searchsorted(firsts, np.arange(len(x)), "right")
    return np.hstack([found, _of_groups(data, groups[None], x[np.append(0, firsts)][None])])


def _random_centres(data: Tally, components: int, count: int, rng: np.random.Generator) -> Array:
    """Values of the data. In every other start, a far value is likelier, as in k-means++."""
    centres, nearest = np.empty((count, components)), np.ones((count, len(data.x)))
    spread_out = (np.arange(count) % 2 == 0)[:, None]
    for component in range(components):
        chances = (data.shares * np.where(spread_out, nearest, nearest > 0)).cumsum(1)
        drawn = (chances < rng.random((count, 1)) * chances[:, -1:]).sum(1)
        centres[:, component] = data.x[drawn]
        squares = (data.x - data.x[drawn, None]) ** 2
        nearest = np.minimum(nearest, squares) if component else squares
    return centres


def _of_groups(data: Tally, groups: Array, near: Array) -> Array:
    """A component for each group of values. A trace of every value gives an empty one a mean."""
    members = (groups[:, None] == np.arange(near.shape[1])[:, None]) + TRACE
    z = data.x - near[..., None]
    weights, mean, sd = m_step(members * data.shares, z, z * z)
    return np.array([weights, near + mean, np.fmax(sd, data.rounding)])


def rearrangements(data: Tally, mixture: Array) -> Array:
    """Starts that move a component to where EM cannot take it.

    The two neighbours whose merging loses least are merged. Then each other component is split
    in turn, the heaviest first, and lastly a narrow one is added where it is most missed.
    """
    mixture = mixture[:, mixture[1].argsort()]
    (w1, mu1, s1), (w2, mu2, s2) = mixture[:, :-1], mixture[:, 1:]
    w = w1 + w2
    sigma = np.sqrt((w1 * s1**2 + w2 * s2**2 + w1 * w2 / w * (mu2 - mu1) ** 2) / w)
    pair = int((w1 * np.log(sigma / s1) + w2 * np.log(sigma / s2)).argmin())
    mixture[:, pair] = w[pair], mu1[pair] + w2[pair] / w[pair] * (mu2 - mu1)[pair], sigma[pair]
    mixture[:, pair + 1] = mixture[:, -1]  # the last place is now spare
    found = []
    for each in (-mixture[0, :-1]).argsort():
        if each != pair:
            split, (weight, mu, sd) = mixture.copy(), mixture[:, each]
            split[:, each] = weight / 2, mu - 0.8 * sd, 0.6 * sd
            split[:, -1] = weight / 2, mu + 0.8 * sd, 0.6 * sd
            found.append(split)
    return np.stack([*found, *_with_narrow_component(data, mixture[:, :-1])], 1)


def _with_narrow_component(data: Tally, mixture: Array) -> Iterator[Array]:
    """For each of two widths, add the component that has the highest score against the others."""
    weights, mu, sigma = mixture[..., None]
    parts = weights / sigma * np.exp(-(((data.x - mu) / sigma) ** 2) / 2)
    tried = np.searchsorted(data.shares.cumsum(), (np.arange(PLACES) + 0.5) / PLACES)
    host, density = sigma[parts[:, tried].argmax(0)], np.maximum(parts.sum(0), TRACE)
    for widths in (host / 2, host / 8):
        logs = np.maximum(-0.5 * ((data.x - data.x[tried, None]) / widths) ** 2, LEAST_LOG)
        scores = np.exp(logs) / widths / density - 1
        mean, square = scores @ data.shares, scores**2 @ data.shares
        best = np.argmax(mean / np.sqrt(square))
        share = min(max(mean[best] / square[best], 0.02), 0.3)
        added = [[share], [data.x[tried[best]]], widths[best]]
        yield np.hstack([mixture * [[1 - share], [1], [1]], added])
