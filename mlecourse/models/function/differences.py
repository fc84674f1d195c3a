"""A log-likelihood's derivatives, by differences.

They are taken along axes of about one standard error, in independent directions. So the
parameters' units and correlations cost no digits. Each row of `axes` is an axis.
"""

from functools import cache

import numpy as np

from mlecourse.families.sample import Array
from mlecourse.models.function.calls import Calls, Place, total

ROUNDING = 2e-15
"""The error of a log-likelihood, relative to the sum of its terms' sizes."""
SUITABLE = 1e3
"""An axis suits if the curvature along it is within this factor of 1."""
FLAT = 1e-6
"""A curvature that is lost in the differences' error."""
ROUGH, TOO_ROUGH = 1e-8, 0.01
"""The errors of a function that keeps few digits, as one in 32-bit numbers does."""
EXACT = 5e-6
"""A Hessian is taken from a second side unless the mean of its errors is less than this."""

_pairs = cache(np.triu_indices)


def rounding(here: Place) -> float:
    return ROUNDING * (1 + total(np.abs(here.terms)))


def best_h(noise: float, sides: int = 2) -> float:
    """This balances the rounding of a second difference against the terms that it leaves out."""
    return float(max(2.5 * noise ** (1 / 3) if sides == 1 else noise**0.25, noise**0.5))


def second_h(calls: Calls, here: Place, axes: Array) -> float:
    """Longer for a rough function. Otherwise shorter, for a peak on a sharply curved ridge."""
    for share in (1e-10, 1e-8, 1e-6, 1e-5):
        line = np.outer(np.arange(24), share * calls.sizes(here.point, axes))
        noise = np.median(np.abs(np.diff(calls.rises(here, line), 4)))  # all that is left of it
        if noise > rounding(here):
            break
    if ROUGH < noise < TOO_ROUGH:
        return best_h(10 * noise)
    return max(best_h(rounding(here)) / 12, 10 * min(noise, ROUGH) ** 0.5)


class Differences:
    """The rise from a point to either side along each axis, by `h` times its length."""

    def __init__(self, calls: Calls, here: Place, axes: Array, h: float) -> None:
        self.calls, self.here, self.axes, self.h = calls, here, axes.copy(), h
        self.up, self.down = self._rises(np.concatenate([axes, -axes])).reshape(2, -1)

    def _rises(self, directions: Array) -> Array:
        return self.calls.rises(self.here, self.h * directions)

    def adapt(self) -> None:
        """Stretch or shrink each axis until the curvature along it is of the order of 1."""
        for index, axis in enumerate(self.axes):
            has_shrunk = False
            for attempt in range(25):
                curvature = abs(self.up[index] + self.down[index]) / self.h**2
                if not curvature < SUITABLE:
                    axis *= max(curvature**-0.5, 0.01) if curvature < np.inf else 0.1
                    has_shrunk = True
                elif curvature < 1 / SUITABLE and not has_shrunk and attempt < 8:
                    axis *= 30 if curvature < FLAT else curvature**-0.5
                else:
                    break
                self.up[index], self.down[index] = self._rises(np.array([axis, -axis]))

    def gradient(self) -> Array:
        return np.asarray((self.up - self.down) / (2 * self.h))

    def information(self) -> tuple[Array, float]:
        """Minus the Hessian, and how far a closer look differs, as it does on a ridge or corner."""
        half = self.axes.sum(0) / 2
        closer = -4 * total(self._rises(np.array([half, -half]))) / self.h**2
        found = self._from_one_side(self.axes, self.up)
        least = found.diagonal().min()
        if not abs(found.sum() - closer) < EXACT * least * found.size:
            found = (found + self._from_one_side(-self.axes, self.down)) / 2
        return found, abs(found.sum() - closer) / least

    def _from_one_side(self, axes: Array, rises: Array) -> Array:
        i, j = _pairs(len(axes), 1)
        hessian = np.diag(self.up + self.down)
        hessian[i, j] = hessian[j, i] = self._rises(axes[i] + axes[j]) - rises[i] - rises[j]
        return np.asarray(hessian / -(self.h**2))
