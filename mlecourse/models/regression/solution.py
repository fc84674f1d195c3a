"""Where a regression's search ended, and the surface there."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from mlecourse.estimation.surface import Surface
from mlecourse.families import get_family
from mlecourse.families.ranges import Range
from mlecourse.families.sample import Array, Sample
from mlecourse.models.regression.design import Design
from mlecourse.models.regression.objective import Objective, Response


@dataclass(frozen=True, eq=False)
class Solution:
    """The linear predictor is `offset + shift + unit * (point @ design.z)`."""

    response: Response
    design: Design
    offset: Any
    point: Array
    constants: dict[str, float]
    """The family's other parameters, apart from those that the response is given."""
    found: bool = False
    information: Array | None = None
    units: tuple[float, ...] = ()
    """The size of a step in eta, and in each constant's link, that `information` is for."""
    shift: float = 0.0
    unit: float = 1.0
    residuals: Array | None = None
    """Those of least squares, which have more digits than y - eta."""

    @property
    def eta(self) -> Array:
        return np.asarray(self.offset + self.shift + self.unit * (self.point @ self.design.z))

    @property
    def coefficient_units(self) -> Array:
        """Each coefficient's unit, in the user's terms."""
        return np.asarray(self.unit / np.concatenate(([1.0], self.design.unit)))

    def objective(self) -> Objective:
        z, free = self.design.z, tuple(self.constants)
        if self.residuals is None:
            return Objective(self.response, z, self.eta, self.constants, free)
        errors = Sample(self.residuals, self.response.sample.weights)
        response = Response(get_family("normal"), "mu", errors, self.response.given)
        return Objective(response, z, np.zeros(len(self.residuals)), self.constants, free)

    def loglik(self) -> float:
        found, sample = self.objective().loglik(), self.response.sample
        if self.residuals is not None and self.response.family.widest_support.low == 0:
            found -= sample.total * sample.average(np.log(sample.x))  # those are of ln y
        return float(found)


class RegressionSurface(Surface):
    """A step is one of `Objective`, in the units of the search that found the information."""

    def __init__(
        self,
        solution: Solution,
        coefficients: Sequence[str],
        origin: dict[str, float],
        ranges: dict[str, Range],
    ) -> None:
        self.solution, self.origin, self.ranges = solution, origin, ranges
        self.free = (*coefficients, *solution.constants)
        self.sizes = solution.units or tuple(self.objective.units)
        count, (on_eta, *others) = len(coefficients), self.sizes
        units = solution.coefficient_units[-count:] * (on_eta / solution.unit)
        self.units = dict(zip(self.free, [*units, *others], strict=True))
        self.mixing = np.eye(len(self.free))
        self.mixing[:count, :count] = solution.design.to_coefficients[-count:]

    @cached_property
    def objective(self) -> Objective:
        return self.solution.objective()

    @cached_property
    def _rescaling(self) -> Array:
        """The objective is standardised at the peak, and the search's was at its start."""
        ratios = np.divide(self.sizes, self.objective.units)
        return np.r_[ratios[:1].repeat(self.objective.width), ratios[1:]]

    @cached_property
    def longest_step(self) -> Array:  # type: ignore[override]
        return self.objective.longest_step

    @cached_property
    def total(self) -> float:
        return self.objective.total

    def __call__(self, step: Array) -> tuple[Array, Array, Array]:
        value, gradient, hessian = self.objective(step * self._rescaling)
        return (
            value,
            gradient * self._rescaling,
            hessian * np.outer(self._rescaling, self._rescaling),
        )

    def loglik(self) -> float:
        return self.solution.loglik()

    def information(self) -> tuple[Array, Array]:
        if self.solution.information is None:
            return super().information()
        return np.zeros(len(self.free)), self.solution.information

    def score_products(self, step: Array) -> Array:
        (on_eta, *others), _curvatures = self.objective.by_row(step * self._rescaling)
        scores = np.vstack([self.solution.design.z * on_eta, *others]) * self._rescaling[:, None]
        weights = self.solution.response.sample.weights
        return np.asarray((scores if weights is None else scores * weights) @ scores.T)
