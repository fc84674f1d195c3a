"""A regression's log-likelihood, and its derivatives, by the chain rule from the family's."""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from mlecourse.estimation.newton import Derivatives
from mlecourse.estimation.surface import LONGEST_LOG_STEP, Surface
from mlecourse.families import Family, get_family
from mlecourse.families.declaration import Range
from mlecourse.families.kernel import hessian_places, kernel_for
from mlecourse.families.location_scale import ANYWHERE
from mlecourse.families.sample import Array, Group, Params, Sample, pick
from mlecourse.models.regression.design import BLOCK, Design, blocks, products

SAFE_LOG_ODDS = 10.0
"""Beyond this, a probability is so near 0 or 1 that only its log-odds has all its digits."""


class Response(NamedTuple):
    """The values of y, and the parameter `on` whose link is the linear predictor, eta."""

    family: Family
    on: str
    sample: Sample
    given: Params
    """The parameters that are known, each as one value or as one for every row."""
    offset: Any = 0.0

    def params(self, eta: Array, constants: Mapping[str, Any]) -> Params:
        """The family's parameters, in its order."""
        span = self.family.ranges[self.on]
        found = {**constants, **self.given, self.on: span.move(span.middle, eta)}
        return {name: found[name] for name in self.family.names}

    def some_rows(self, rows: Any) -> "Response":
        offset = self.offset[rows] if np.ndim(self.offset) else self.offset
        sample, given = self.sample.columns(rows), pick(self.given, rows)
        return Response(self.family, self.on, sample, given, offset)


class Solution(NamedTuple):
    """Coefficients, and the family's other parameters: its "constants". They may be a guess."""

    response: Response
    design: Design
    point: Array
    constants: Params
    found: bool = False
    inverse: Array | None = None
    """The inverse of the information, for steps of `units` in eta and in each constant's link."""
    units: Sequence[float] = ()
    residuals: Array | None = None
    """Those of least squares, which have more digits than y - eta."""

    @property
    def eta(self) -> Array:
        return self.point.dot(self.design.z) + self.response.offset

    @property
    def params(self) -> Params:
        return self.response.params(self.eta, self.constants)

    def covariance(self) -> tuple[Array, Array]:
        """As `Surface.covariance` gives it."""
        assert self.inverse is not None
        width, ranges = len(self.point), self.response.family.ranges
        slopes, mixing = np.empty(len(self.inverse)), self.design.to_coefficients(len(self.inverse))
        slopes[:width] = self.units[0] / self.design.unit
        for place, (name, value) in enumerate(self.constants.items()):
            slopes[width + place] = ranges[name].slope(value) * self.units[1 + place]
        return slopes, mixing.dot(self.inverse).dot(mixing.T)


class _Block(NamedTuple):
    """Some rows of one kind, ready for their kernel."""

    kernel: Callable[..., list[Any]]
    """(*data, *values) -> each row's [term, *gradient, *upper half of the Hessian]."""
    rows: Any
    z: Array
    weights: Array
    data: list[Any]
    values: list[Any]
    """Those of the kernel's parameters where the step is 0."""
    factors: Sequence[Any]
    """For eta and each constant: its move in a row's own units, per step."""
    log_jacobian: Any = 0.0


class Objective:
    """The log-likelihood per observation, after a step from a solution.

    The step's first entries move the point, and the rest move the constants along their links.
    """

    def __init__(self, origin: Solution) -> None:
        self.solution, response, self.eta = origin, origin.response, origin.eta
        if origin.residuals is not None:
            errors = response.sample.with_values(origin.residuals)
            response = Response(get_family("normal"), "mu", errors, response.given)
            self.eta = np.zeros(errors.size)
        family, sample, self.width = response.family, response.sample, len(origin.point)
        self.form, self.places = family.recipe.form, [family.names.index(response.on)]
        self.on_link = family.recipe.on_link if response.on == family.names[0] else None
        self.spans, longest = [*self.form.parameters.values()], [np.inf] * self.width
        for name in origin.constants:
            self.places.append(family.names.index(name))
            longest.append(np.inf if family.ranges[name].is_free else LONGEST_LOG_STEP)
        self.longest_step = np.array(longest)
        self.seconds = hessian_places(len(family.names) - len(family.constants))
        self.total = _total(response)
        self.sizes = [1.0] * len(self.places)  # how far a step of 1 moves eta and each constant
        self.blocks: list[_Block] = []
        for group in sample.groups:
            for part in blocks(group.bounds[0].size):
                self.blocks.append(self._block(response, group, part))

    def _block(self, response: Response, group: Group, part: slice) -> _Block:
        family, (kind, columns, bounds, share) = response.family, group
        rows, z = part, self.solution.design.z[:, part]
        if not isinstance(columns, slice):
            rows, z = columns[part], self.solution.design.z.take(columns[part], 1)
        eta = self.eta[rows]
        each, counts = math.copysign(1 / self.total, share), bounds[0].weights
        weights = np.full(len(eta), each) if counts is None else each * counts[part]
        known = self.solution.constants | pick(response.given, rows)
        if self.on_link:  # it takes the values as they are
            self.spans[0], values = ANYWHERE, [eta, *map(known.get, family.names[1:])]
            return _Block(self.on_link, rows, z, weights, [bounds[0].x[part]], values, self.sizes)
        params = response._replace(given=known).params(eta, {})
        alone = tuple(bound.columns(part).one_by_one() for bound in bounds)
        standard, x = self.form.restate(alone, params, family.moving_support(params))
        units = [standard.units[place] for place in self.places]
        if not self.blocks:
            self.sizes = [np.ravel(unit)[0] for unit in units]
        factors = [size / unit for size, unit in zip(self.sizes, units)]
        kernel = partial(kernel_for(self.form, kind, True), np.asarray, 1.0)
        data, log_jacobian = [x[..., 0], *standard.extras], standard.log_jacobian
        log_jacobian = log_jacobian if kind == "exact" else 0.0
        return _Block(kernel, rows, z, weights, data, [*standard.values], factors, log_jacobian)

    def _terms(self, block: _Block, step: Array) -> list[Any]:
        """The kernel's outputs after a step, with derivatives in the family's own parameters."""
        steps = (step[: self.width] @ block.z, *step[self.width :])
        moves = {at: each * factor for at, each, factor in zip(self.places, steps, block.factors)}
        if self.form.ridge:  # its second parameter is the ratio of the family's two
            moves[1] = moves.get(1, 0.0) - moves.get(0, 0.0)
        values = [*block.values]
        for place, move in moves.items():
            values[place] = self.spans[place].move(values[place], move)
        found = block.kernel(*block.data, *values)
        if self.form.ridge:
            value, g0, g1, h00, h01, h11 = found
            return [value, g0 - g1, g1, h00 - 2 * h01 + h11, h01 - h11, h11]
        return found

    def __call__(self, step: Array) -> Derivatives:
        self.last_step, width = step, self.width
        value, gradient, hessian = 0.0, np.zeros(len(step)), np.zeros((len(step), len(step)))
        for block in self.blocks:
            found, z = self._terms(block, step), block.z
            value += (found[0] * block.weights).sum()
            for i, place in enumerate(self.places):
                weights, at = block.weights * block.factors[i], width + i - 1
                score, before = found[1 + place] * weights, zip(self.places[: i + 1], block.factors)
                seconds = [found[self.seconds[place, j]] * weights * factor for j, factor in before]
                if i == 0:  # eta, whose derivatives reach the coefficients through z
                    gradient[:width] += z @ score
                    hessian[:width, :width] += products(z, seconds[0])
                else:
                    gradient[at] += score.sum()
                    hessian[at, : at + 1] += [*(z @ seconds[0]), *(s.sum() for s in seconds[1:])]
                    hessian[:at, at] = hessian[at, :at]
        return value, gradient, hessian

    def moved(self, step: Array) -> tuple[Array, Params]:
        """The point and the constants that a step leads to."""
        origin, constants = self.solution, {}
        for place, (name, value) in enumerate(origin.constants.items()):
            move = self.sizes[1 + place] * step[self.width + place]
            constants[name] = origin.response.family.ranges[name].move(value, move)
        return origin.point + self.sizes[0] * step[: self.width], constants

    def by_row(self, step: Array) -> tuple[Array, Array]:
        """Each row's scores in eta and the constants, and its curvature in eta, unweighted."""
        scores, curvatures = np.zeros((len(self.places), len(self.eta))), np.zeros(len(self.eta))
        second = self.seconds[self.places[0], self.places[0]]
        for block in self.blocks:
            found, sign = self._terms(block, step), np.sign(block.weights)
            for row, place, factor in zip(scores, self.places, block.factors):
                row[block.rows] += sign * found[1 + place] * factor
            curvatures[block.rows] -= sign * found[second] * block.factors[0] ** 2
        return scores, curvatures

    def loglik(self) -> float:
        """The log-likelihood where the step is 0, with all its constants."""
        found, response = 0.0, self.solution.response
        for block in self.blocks:
            found += (self._heights(block) * block.weights).sum() * self.total
        if self.solution.residuals is not None and response.family.widest_support.low == 0:
            sample = response.sample  # the residuals are those of ln y
            found -= sample.total * sample.average(np.log(sample.x))
        return float(found)

    def _heights(self, block: _Block) -> Any:
        if not self.on_link:
            return block.kernel(*block.data, *block.values)[0] + block.log_jacobian
        # The kernel on the link lacks constants, and the family's own loses probabilities near 1.
        own = partial(kernel_for(self.form, "exact", False), np.asarray, 1.0, *block.data)
        (eta, *others), span = block.values, next(iter(self.form.parameters.values()))
        if span.high == np.inf:
            return own(np.exp(eta), *others)[0]
        safe = eta.clip(-SAFE_LOG_ODDS, SAFE_LOG_ODDS)
        far, near = (block.kernel(*block.data, each, *others)[0] for each in (eta, safe))
        return own(span.move(span.middle, safe), *others)[0] + (far - near)


class PlainObjective:
    """The same, with none of the bookkeeping, if eta is all that a kernel `on_link` depends on."""

    longest_step, sizes = np.inf, (1.0,)

    @staticmethod
    def suits(response: Response) -> bool:
        family = response.family
        return bool(family.recipe.on_link) and len(family.names) == 1 + len(family.constants)

    def __init__(self, origin: Solution) -> None:
        self.point, self.z, self.eta = origin.point, origin.design.z, origin.eta
        self.response, sample = origin.response, origin.response.sample
        self.kernel: Any = self.response.family.recipe.on_link
        self.total = _total(self.response)
        counts = np.ones(sample.size) if sample.weights is None else sample.weights
        self.weights = counts / self.total

    def slope(self, step: Array) -> tuple[Any, Array, Array]:
        """The value, the gradient, and each row's part in the curvature."""
        self.last_step, eta = step, self.eta + step.dot(self.z)
        y, given = self.response.sample.x, self.response.given
        if len(y) <= BLOCK:
            terms, scores, curvatures = self.kernel(y, eta, **given)
        else:
            terms, scores, curvatures = found = np.empty((3, len(y)))
            for rows in blocks(len(y)):
                found[:, rows] = self.kernel(y[rows], eta[rows], **pick(given, rows))
        return terms.dot(self.weights), self.z.dot(scores * self.weights), curvatures * self.weights

    def __call__(self, step: Array) -> Derivatives:
        value, gradient, curvatures = self.slope(step)
        return value, gradient, products(self.z, curvatures)

    def moved(self, step: Array) -> tuple[Array, Params]:
        return self.point + step, {}


def _total(response: Response) -> Any:
    """Where the mean dictates the variance, precision goes by the number of events."""
    sample = response.sample
    return sample.total * max(sample.mean, 1) if response.family.recipe.moments else sample.total


class RegressionSurface(Objective, Surface):
    """The same, with names for what moves. `origin` has the values of all the parameters."""

    def __init__(
        self, solution: Solution, coefficients: list[str], origin: Params, ranges: dict[str, Range]
    ) -> None:
        super().__init__(solution)
        self.origin, self.ranges, self.free = origin, ranges, (*coefficients, *solution.constants)
        units = np.full(self.width, self.sizes[0]) / solution.design.unit
        self.units = dict(zip(self.free, [*units, *self.sizes[1:]], strict=True))
        self.mixing = solution.design.to_coefficients(len(self.free))
        self.has_corners = bool(solution.response.family.recipe.corners)

    def score_products(self, step: Array) -> Array:
        on_eta, *others = self.by_row(step)[0]
        scores = np.vstack([self.solution.design.z * on_eta, *others])
        weights = self.solution.response.sample.weights
        return products(scores, weights)
