"""A plain function near its peak."""

import numpy as np

from mlecourse.estimation.surface import Surface
from mlecourse.families.sample import Array
from mlecourse.models.function.calls import Calls
from mlecourse.models.function.differences import Differences, Shape, sizes_of, total


class FunctionSurface(Surface):
    """A step is measured along the axes that the search ended with."""

    def __init__(
        self, calls: Calls, params: dict[str, float], free: tuple[str, ...], shape: Shape | None
    ):
        self.terms, self.point, self.is_log = calls.problem(params, list(free))
        self.origin, self.free, self.ranges = params, free, calls.ranges
        self.units, self.total = dict.fromkeys(free, 1.0), 1.0
        self.longest_step = np.full(len(free), np.inf)
        if shape is None:  # there are corners or edges, so take each axis's length from far away
            sizes = sizes_of(self.point, self.is_log)
            self.mixing = np.diag([self._length(axis) for axis in np.diag(sizes)] * sizes)
            self.axes = np.eye(len(free))
        else:
            self.mixing = shape.axes
        self.shape = shape

    def _length(self, axis: Array) -> float:
        """The multiple of an axis at which the log-likelihood has fallen by about a half."""
        top, lengths = total(self.terms(self.point)), 3.0 ** np.arange(-20, 1)
        falls = (
            top - min(total(self.terms(self.point + s * k * axis)) for s in (1, -1))
            for k in lengths
        )
        return float(next((k for k, fall in zip(lengths, falls) if fall > 0.3), 1.0))

    def _near(self, step: Array) -> Differences:
        point = self.point + self.mixing @ step
        return Differences(self.terms, point, self.terms(point), self.mixing, adapt=False)

    def __call__(self, step: Array) -> tuple[float, Array, Array]:
        near = self._near(step)
        shape = near.shape((1, -1))
        return near.value, shape.gradient, -shape.information

    def loglik_at(self, step: Array) -> tuple[float, Array]:
        near = self._near(step)
        return near.value, near.shape(()).gradient

    def loglik(self) -> float:
        return total(self.terms(self.point))

    def information(self) -> tuple[Array, Array]:
        assert self.shape is not None
        return np.zeros(len(self.free)), self.shape.information

    def score_products(self, step: Array) -> Array:
        scores = self._near(step).scores()
        return np.full((len(step),) * 2, np.nan) if scores is None else scores @ scores.T
