"""A regression's log-likelihood, and its derivatives, by the chain rule from the family's."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from mlecourse.estimation.newton import Derivatives
from mlecourse.estimation.surface import LONGEST_LOG_STEP, Surface
from mlecourse.families import Family, get_family, terms
from mlecourse.families.ranges import Range
from mlecourse.families.rows import Array, Params, pick
from mlecourse.families.sample import Sample
from mlecourse.models.regression.design import Design, products
from mlecourse.models.surface import BLOCK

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

    kind: str
    rows: Any
    z: Array
    weights: Array
    data: list[Any]
    values: list[Any]
    """Those of the form's parameters where the step is 0."""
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
        self.on_link = family.recipe.on_link is not None and response.on == family.names[0]
        self.form = (self.on_link and family.recipe.on_link) or family.recipe.form
        self.places = [family.names.index(name) for name in (response.on, *origin.constants)]
        spans = [family.ranges[name] for name in origin.constants]
        longest = [np.inf if span.is_free else LONGEST_LOG_STEP for span in spans]
        self.longest_step = np.array([np.inf] * self.width + longest)
        # Where the mean dictates the variance, precision goes by the number of events.
        self.total = sample.total * (max(sample.mean, 1) if family.recipe.moments else 1)
        self.sizes = [1.0] * len(self.places)
        """How far a step of 1 moves eta, and each constant's link."""
        self.blocks = [*self._blocks(response)]

    def _blocks(self, response: Response) -> Iterator[_Block]:
        family, constants, z = response.family, self.solution.constants, self.solution.design.z
        for number, (kind, columns, bounds, share) in enumerate(terms.groups(response.sample)):
            counts = bounds[0].weights
            counts = np.ones(bounds[0].size) if counts is None else counts
            weights = counts / (self.total if share > 0 else -self.total)
            for left in range(0, len(weights), BLOCK):
                part = slice(left, left + BLOCK)
                rows = part if isinstance(columns, slice) else columns[part]
                start = (kind, rows, z[:, rows], weights[part])
                known = constants | pick(response.given, rows)
                if self.on_link:  # that form takes the values as they are
                    values = [self.eta[rows], *(known[name] for name in family.names[1:])]
                    yield _Block(*start, [bounds[0].x[part]], values, self.sizes)
                    continue
                params = response._replace(given=known).params(self.eta[rows], {})
                alone = tuple(bound.columns(part).one_by_one() for bound in bounds)
                standard, x = terms.standardise(
                    self.form, alone, params, family.moving_support(params)
                )
                units = [standard.units[place] for place in self.places]
                if number == left == 0:
                    self.sizes = [np.ravel(unit)[0] for unit in units]
                factors = [size / unit for size, unit in zip(self.sizes, units)]
                log_jacobian = standard.log_jacobian if kind == "exact" else 0.0
                data = [x[..., 0], *standard.extras]
                yield _Block(*start, data, [*standard.values], factors, log_jacobian)

    def _terms(self, block: _Block, step: Array) -> list[Any]:
        """The kernel's outputs for each row, with derivatives in the family's own parameters."""
        steps = (step[: self.width].dot(block.z), *step[self.width :])
        moves = {at: each * factor for at, each, factor in zip(self.places, steps, block.factors)}
        if self.form.ridge:  # its second parameter is the ratio of the family's two
            moves[1] = moves.get(1, 0.0) - moves.get(0, 0.0)
        values, spans = [*block.values], [*self.form.parameters.values()]
        for place, move in moves.items():
            values[place] = spans[place].move(values[place], move)
        found = terms.kernel(self.form, block.kind, True)(np.asarray, 1.0, *block.data, *values)
        if self.form.ridge:
            value, g0, g1, h00, h01, h11 = found
            return [value, g0 - g1, g1, h00 - 2 * h01 + h11, h01 - h11, h11]
        return list(found)

    def _second(self, i: int, j: int) -> int:
        """Where a second derivative stands among the kernel's outputs."""
        moving = len(self.form.parameters) - len(self.form.constants)
        return int(terms.hessian_places(moving)[self.places[i], self.places[j]])

    def _sums(self, block: _Block, step: Array) -> Derivatives:
        z, weights, width = block.z, block.weights, self.width
        if self.on_link and len(step) == width:  # as in logistic and Poisson regression
            kernel, (eta, *known) = terms.kernel(self.form, "exact", True), block.values
            found = kernel(np.asarray, 1.0, *block.data, eta + step.dot(z), *known)
            curved = z * (found[self._second(0, 0)] * weights)
            return found[0].dot(weights), z @ (found[1] * weights), products(curved, z)
        found = self._terms(block, step)
        gradient, hessian = np.empty(len(step)), np.empty((len(step), len(step)))
        for i, (place, factor) in enumerate(zip(self.places, block.factors)):
            scaled, at = weights * factor, width + i - 1
            score = found[1 + place] * scaled
            seconds = [found[self._second(i, j)] * scaled * block.factors[j] for j in range(i + 1)]
            if i == 0:
                gradient[:width], hessian[:width, :width] = z @ score, products(z * seconds[0], z)
                continue
            gradient[at] = score.sum()
            hessian[at, : at + 1] = [*(z @ seconds[0]), *(each.sum() for each in seconds[1:])]
            hessian[:at, at] = hessian[at, :at]
        return (found[0] * weights).sum(), gradient, hessian

    def __call__(self, step: Array) -> Derivatives:
        self.last_step = step
        value, gradient, hessian = self._sums(self.blocks[0], step)
        for block in self.blocks[1:]:
            more = self._sums(block, step)
            value, gradient, hessian = value + more[0], gradient + more[1], hessian + more[2]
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
        for block in self.blocks:
            found, sign = self._terms(block, step), np.sign(block.weights)
            for row, place, factor in zip(scores, self.places, block.factors):
                row[block.rows] += sign * found[1 + place] * factor
            curvatures[block.rows] -= sign * found[self._second(0, 0)] * block.factors[0] ** 2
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
        def kernel(form: Any, *values: Any) -> Any:
            return terms.kernel(form, block.kind, False)(np.asarray, 1.0, *block.data, *values)[0]

        if not self.on_link:
            return kernel(self.form, *block.values) + block.log_jacobian
        # The form on the link lacks constants, and the family's own loses probabilities near 1.
        (eta, *others), family = block.values, self.solution.response.family
        span = family.ranges[family.names[0]]
        if span.high == np.inf:
            return kernel(family.recipe.form, np.exp(eta), *others)
        safe = eta.clip(-SAFE_LOG_ODDS, SAFE_LOG_ODDS)
        rest = kernel(self.form, eta, *others) - kernel(self.form, safe, *others)
        return kernel(family.recipe.form, span.move(span.middle, safe), *others) + rest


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

    def score_products(self, step: Array) -> Array:
        on_eta, *others = self.by_row(step)[0]
        scores = np.vstack([self.solution.design.z * on_eta, *others])
        weights = self.solution.response.sample.weights
        return products(scores if weights is None else scores * weights, scores)
