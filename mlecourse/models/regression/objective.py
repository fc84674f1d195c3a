"""A regression's log-likelihood, and its derivatives, by the chain rule from the family's."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from mlecourse.estimation.surface import LONGEST_LOG_STEP
from mlecourse.families import Family, terms
from mlecourse.families.rows import pick
from mlecourse.families.sample import Array, Params, Sample
from mlecourse.models.surface import BLOCK

SAFE_LOG_ODDS = 10.0
"""Beyond this, a probability is so near 0 or 1 that only its log-odds has all its digits."""


@dataclass(frozen=True, eq=False)
class Response:
    """The values of y, and the parameter `on` whose link is the linear predictor, eta."""

    family: Family
    on: str
    sample: Sample
    given: Params
    """The parameters that are known, each as one value or as one for every row."""

    def params(self, eta: Array, constants: dict[str, float]) -> Params:
        """The family's parameters, in its order."""
        span = self.family.ranges[self.on]
        found = {name: np.array([value]) for name, value in constants.items()} | self.given
        found[self.on] = span.move(span.middle, eta)
        return {name: found[name] for name in self.family.names}

    def some_rows(self, rows: Any) -> "Response":
        return Response(self.family, self.on, self.sample.columns(rows), pick(self.given, rows))


class _Block(NamedTuple):
    """Some rows of one kind, ready for their kernel."""

    kind: str
    rows: Any
    z: Array
    x: Array
    weights: Array
    extras: list[Any]
    values: list[Any]
    factors: list[Any]
    """For each parameter that moves: its move in a row's own units, per step. None means 1."""
    log_jacobian: Any


class Objective:
    """The log-likelihood per observation, after a step from `eta` and `constants`.

    The step's first entries are coefficients of z, and the rest move the `free` constants.
    """

    def __init__(
        self,
        response: Response,
        z: Array,
        eta: Array,
        constants: dict[str, float],
        free: Sequence[str],
        on_link: bool = True,
    ) -> None:
        family, sample = response.family, response.sample
        self.response, self.eta, self.constants = response, eta, constants
        self.on_link = (
            on_link and family.recipe.on_link is not None and response.on == family.names[0]
        )
        self.form = (family.recipe.on_link if self.on_link else None) or family.recipe.form
        self.places = [family.names.index(name) for name in (response.on, *free)]
        self.spans = [*self.form.parameters.values()]
        self.hessian_places = terms.hessian_places(len(family.names) - len(family.constants))
        self.width, self.size = len(z), len(z) + len(free)
        logs = [np.inf if family.ranges[name].is_free else LONGEST_LOG_STEP for name in free]
        self.longest_step = np.array([np.inf] * len(z) + logs)
        # Where the mean dictates the variance, precision goes by the number of events.
        self.total = float(sample.total * (max(sample.mean, 1) if family.recipe.moments else 1))
        self.units: list[float] = []
        self.blocks = [*(self._linked_blocks(z) if self.on_link else self._blocks(z))]
        self.last_step: Array

    def _linked_blocks(self, z: Array) -> Iterator[_Block]:
        """The form on the link takes the values as they are."""
        response, sample = self.response, self.response.sample
        self.units, factors = [1.0] * len(self.places), [None] * len(self.places)
        for left in range(0, len(self.eta), BLOCK):
            rows = np.s_[left : left + BLOCK]
            x, others = sample.x[rows], self.constants | pick(response.given, rows)
            values = [
                self.eta[rows],
                *(_scalar_if_one(others[k]) for k in response.family.names[1:]),
            ]
            each = np.ones(len(x)) if sample.weights is None else sample.weights[rows]
            yield _Block("exact", rows, z[:, rows], x, each / self.total, [], values, factors, 0.0)

    def _blocks(self, z: Array) -> Iterator[_Block]:
        response = self.response
        for kind, columns, bounds, share in terms.groups(response.sample):
            count, weights = bounds[0].size, bounds[0].weights
            for left in range(0, count, BLOCK):
                part = np.s_[left : left + BLOCK]
                rows = part if isinstance(columns, slice) else columns[part]
                params = response.some_rows(rows).params(self.eta[rows], self.constants)
                alone = tuple(bound.columns(part).one_by_one() for bound in bounds)
                support = response.family.moving_support(params)
                standard, x = terms.standardise(self.form, alone, params, support)
                units = [standard.units[place] for place in self.places]
                self.units = self.units or [float(np.ravel(unit)[0]) for unit in units]
                each = np.ones(x.shape[-2]) if weights is None else weights[part]
                yield _Block(
                    kind,
                    rows,
                    z[:, rows],
                    x[..., 0],
                    each * (np.sign(share) / self.total),
                    [*map(_scalar_if_one, standard.extras)],
                    [*map(_scalar_if_one, standard.values)],
                    [
                        None if np.size(u) == 1 and u == ours else ours / u
                        for ours, u in zip(self.units, units)
                    ],
                    standard.log_jacobian if kind == "exact" else 0.0,
                )

    def _terms(self, block: _Block, step: Array) -> tuple[Any, list[Any], Callable[..., Any]]:
        """Each row's term, its score in what moves, and a function for the Hessian's entries."""
        moves: dict[int, Any] = {}
        for place, move, factor in zip(
            self.places, (step[: self.width] @ block.z, *step[self.width :]), block.factors
        ):
            moves[place] = move if factor is None else move * factor
        if self.form.ridge:  # its second parameter is the ratio of the family's two
            moves[1] = moves.get(1, 0.0) - moves.get(0, 0.0)
        values = list(block.values)
        for place, move in moves.items():
            values[place] = self.spans[place].move(values[place], move)
        kernel = terms.kernel(self.form, block.kind, True)
        found = kernel(np.asarray, 1.0, block.x, *block.extras, *values)
        if self.form.ridge:
            value, g0, g1, h00, h01, h11 = found
            found = [value, g0 - g1, g1, h00 - 2 * h01 + h11, h01 - h11, h11]

        def scaled(entry: Any, *indices: int) -> Any:
            for index in indices:
                entry = entry if block.factors[index] is None else entry * block.factors[index]
            return entry

        def second(i: int, j: int) -> Any:
            return scaled(found[self.hessian_places[self.places[i], self.places[j]]], i, j)

        return found[0], [scaled(found[1 + p], i) for i, p in enumerate(self.places)], second

    def __call__(self, step: Array) -> tuple[Any, Array, Array]:
        self.last_step, width = step, self.width
        if self.on_link and self.size == width and len(self.blocks) == 1:
            # The usual small logistic or Poisson regression, which would be mostly bookkeeping
            _kind, _rows, z, x, weights, _extras, (eta, *others), *_rest = self.blocks[0]
            kernel = terms.kernel(self.form, "exact", True)
            found = kernel(np.asarray, 1.0, x, eta + step @ z, *others)
            weighted, curvatures = z * weights, found[self.hessian_places[0, 0]]
            return (
                found[0] @ weights,
                weighted @ found[1],
                weighted * curvatures @ z.T,
            )
        value, gradient = np.zeros(1), np.zeros((1, self.size))
        hessian = np.zeros((1, self.size, self.size))
        for block in self.blocks:
            heights, scores, second = self._terms(block, step)
            z, weights = block.z, block.weights
            value += np.dot(heights, weights).sum()
            gradient[0, :width] += z @ (scores[0] * weights)
            hessian[0, :width, :width] += (z * (second(0, 0) * weights)) @ z.T
            for i in range(1, len(scores)):
                row = hessian[0, width + i - 1]
                gradient[0, width + i - 1] += (scores[i] * weights).sum()
                row[:width] += z @ (second(0, i) * weights)
                row[width : width + i] += [(second(i, j + 1) * weights).sum() for j in range(i)]
        for i in range(width, self.size):
            hessian[0, :i, i] = hessian[0, i, :i]
        return value[0], gradient[0], hessian[0]

    def by_row(self, step: Array) -> tuple[Array, Array]:
        """Each row's score in eta and the constants, and its curvature in eta, unweighted."""
        found = np.zeros((len(self.places) + 1, len(self.eta)))
        for block in self.blocks:
            _heights, scores, second = self._terms(block, step)
            for row, entry in zip(found, [*scores, -second(0, 0)]):
                row[block.rows] += entry * np.sign(block.weights)
        return found[:-1], found[-1]

    def _value(self) -> float:
        """The sum of the form's terms where the step is 0."""
        found = 0.0
        for block in self.blocks:
            kernel = terms.kernel(self.form, block.kind, False)
            (heights,) = kernel(np.asarray, 1.0, block.x, *block.extras, *block.values)
            found += ((heights + block.log_jacobian) * block.weights).sum()
        return float(found * self.total)

    def loglik(self) -> float:
        """The log-likelihood where the step is 0, with all its constants."""
        if not self.on_link:
            return self._value()
        # The form on the link lacks constants, and the other loses probabilities near 1.
        is_chance = self.response.family.ranges[self.response.on].high < np.inf
        safe = np.clip(self.eta, -SAFE_LOG_ODDS, SAFE_LOG_ODDS) if is_chance else self.eta
        nothing = np.empty((0, len(safe)))
        whole = Objective(self.response, nothing, safe, self.constants, (), False)._value()
        if np.array_equal(safe, self.eta):
            return whole
        return whole + self._value() - Objective(self.response, nothing, safe, {}, ())._value()


def _scalar_if_one(values: Any) -> Any:
    return values[0] if np.shape(values) == (1,) else values
