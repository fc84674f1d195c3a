"""A plain function near its peak."""

import numpy as np

from mlecourse.estimation.surface import Surface
from mlecourse.families.sample import Array
from mlecourse.models.function.calls import Calls, Model
from mlecourse.models.function.differences import Differences, best_h, rounding

LENGTHS = 3.0 ** np.arange(-20, 1)


class FunctionSurface(Surface):
    """A step is measured along the axes that the search ended with."""

    def __init__(
        self, model: Model, params: dict[str, float], free: tuple[str, ...], axes: Array | None
    ):
        self.calls = calls = Calls(model, params, free)
        self.origin, self.free, self.ranges = params, free, model.ranges
        self.units, self.total = dict.fromkeys(free, 1.0), 1.0
        self.longest_step = np.full(len(free), np.inf)
        if axes is None:  # there are corners or edges, so take each axis's length from far away
            axes = np.array([self._shortened(axis) for axis in np.diag(calls.first_sizes)])
        self.mixing, self.axes = axes.T, np.eye(len(free))

    def _shortened(self, axis: Array) -> Array:
        """The multiple of an axis at which the log-likelihood has fallen by about a half."""
        top, steps = self.calls.at(self.calls.start), np.outer(LENGTHS, axis)
        fallen = steps[
            np.minimum(self.calls.rises(top, steps), self.calls.rises(top, -steps)) < -0.3
        ]
        return fallen[0] if len(fallen) else axis

    def _near(self, step: Array) -> Differences:
        here = self.calls.at(self.calls.start + self.mixing @ step)
        return Differences(self.calls, here, self.mixing.T, best_h(rounding(here)))

    def __call__(self, step: Array) -> tuple[float, Array, Array]:
        near = self._near(step)
        return near.here.value, near.gradient(), -near.information()[0]

    def loglik_at(self, step: Array) -> tuple[float, Array]:
        near = self._near(step)
        return near.here.value, near.gradient()

    def loglik(self) -> float:
        return self.calls.at(self.calls.start).value

    def information(self) -> tuple[Array, Array]:
        return np.zeros(len(self.free)), self.axes

    def score_products(self, step: Array) -> Array:
        if self.calls.model.size <= len(step):
            return np.full((len(step), len(step)), np.nan)
        near, row = self._near(step), (float, self.calls.shape)
        above = np.fromiter(self.calls.each(near.here.point, near.h * near.axes), row)
        below = np.fromiter(self.calls.each(near.here.point, -near.h * near.axes), row)
        scores = (above - below) / (2 * near.h)
        return np.asarray(scores @ scores.T)
