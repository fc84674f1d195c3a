"""Maximise a regression's likelihood by Newton's method."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from mlecourse.estimation.newton import climb, independence, solve
from mlecourse.families.sample import Array, Params, Sample
from mlecourse.models.regression.design import Design
from mlecourse.models.regression.objective import Response
from mlecourse.models.regression.solution import Solution
from mlecourse.models.search import AT_LIMIT, maximise, starts

MANY_ROWS = 1000
"""With more rows than this for each coefficient, the climb starts on every THINNING-th row."""
THINNING = 13
ROUGH_GAIN = 1e-3
LEAST_INDEPENDENCE = 1e-7
"""Below this, rounding may have spoilt the information matrix."""
SHORT_MOVE, NO_MOVE = 0.1, 4e-6
"""Changes in eta. Under separation every Newton step moves some row by 1, so a short last step
proves that there is a maximum. After one that is longer than NO_MOVE, the Hessian is renewed."""
FAR_MOVE = 5.0
"""After a constant's log has moved this far, the data is standardised again."""


def project(design: Design, target: Any, weights: Array | None = None) -> Array:
    """The point whose linear predictor is nearest to the target."""
    if weights is None:
        return solve(design.gram, design.z @ target)[0]
    weighted = design.z * weights
    return solve(weighted @ design.z.T, weighted @ target)[0]


def first_guesses(
    response: Response, design: Design, offset: Any, moves_y: bool
) -> Iterator[Solution]:
    """If eta shifts y or its log, a line through those. Then no slopes at all."""
    family, y = response.family, response.sample.x
    span = family.ranges[response.on]
    fixed = {name: values.mean() for name, values in response.given.items()}

    def guess(point: Array, rest: Array) -> Solution:
        """The intercept and the constants that suit what the slopes leave of y."""
        typical = response.sample if rest is y else Sample(rest, response.sample.weights)
        found = family.recipe.estimate(typical, fixed) if typical.complete else {}
        if len(found) < len(family.names) - len(fixed):
            found |= starts(family, replace(response.sample, x=rest), fixed)[1]
        return placed(point, found)

    def placed(point: Array, found: Params) -> Solution:
        values = {}
        for name, own in family.ranges.items():
            value = float(np.ravel(found.get(name, np.nan))[0])
            values[name] = value if own.low < value < own.high else own.middle
        point = point + span.link(values.pop(response.on)) * design.ones
        constants = {name: value for name, value in values.items() if name not in fixed}
        return Solution(response, design, offset, point, constants)

    if moves_y and span.high == np.inf:
        is_log = family.widest_support.low >= 0
        sign = -1 if response.on == "rate" and not family.discrete else 1
        half = 0.5 if family.discrete else y.mean() * 1e-9 * (y == 0)
        target = sign * (np.log(y + half) if is_log else y) - offset
        points = [project(design, target)]
        for _round in range(10 if family.recipe.heavy_tailed else 0):  # least absolute errors
            errors = np.abs(target - points[-1] @ design.z)
            points[1:] = [project(design, target, 1 / np.maximum(errors, np.median(errors) / 10))]
        for point in reversed(points):
            eta = sign * (offset + point @ design.z)
            yield guess(point, y / np.exp(eta) if is_log else y - eta)
    level = -(offset.mean() if np.ndim(offset) else offset) * design.ones
    yield guess(level, y)
    if family.recipe.heavy_tailed and not response.sample.complete:
        # A line through bounds says little, so also climb from the best fit with no predictors.
        yield placed(level, maximise(family, response.sample, fixed).params)


def ascend(start: Solution, steps: int = 200) -> Solution:
    """Where Newton's method ends. It is `found` if that is certainly a maximum."""
    response, design = start.response, start.design
    if design.z.shape[1] > MANY_ROWS * len(design.z) * 2:
        some = np.s_[::THINNING]
        offset = start.offset[some] if np.ndim(start.offset) else start.offset
        thin = replace(design, z=design.z[:, some].copy())
        rough = _climb(
            replace(start, response=response.some_rows(some), design=thin, offset=offset), 12, True
        )
        if rough.found:
            start = replace(start, point=rough.point, constants=rough.constants)
    return _climb(start, steps, False)


def _climb(start: Solution, steps: int, rough: bool) -> Solution:
    objective, family, width = start.objective(), start.response.family, len(start.point)
    give_up = None
    if (limit := family.recipe.limit) and limit.name in start.constants:
        place = width + [*start.constants].index(limit.name)
        furthest = np.log(1.01 * past_limit(start) / start.constants[limit.name])
        give_up = lambda point: point[place] > furthest
    settings = {"final_gain": ROUGH_GAIN} if rough else {}
    zero = np.zeros(objective.size)
    end = climb(objective, zero, objective.longest_step, steps, give_up, **settings)
    step, hessian, found = end.point, end.hessian, bool(end.converged)
    if found and not rough:
        last_move = np.abs((step - objective.last_step)[:width] @ start.design.z).max()
        found = last_move < SHORT_MOVE and independence(-hessian) > LEAST_INDEPENDENCE
        found = found and all(abs(move) < FAR_MOVE for move in step[width:].tolist())
        if found and last_move > NO_MOVE:
            hessian = objective(end.point)[2]
    on_eta, *units = objective.units
    constants = {
        name: float(family.ranges[name].move(value, unit * move))
        for (name, value), unit, move in zip(start.constants.items(), units, step[width:])
    }
    point, information = start.point + on_eta * step[:width], -objective.total * hessian
    return Solution(
        start.response,
        start.design,
        start.offset,
        point,
        constants,
        found,
        information,
        (on_eta, *units),
    )


def past_limit(solution: Solution) -> float:
    """The value beyond which a family is as good as its limit."""
    limit = solution.response.family.recipe.limit
    assert limit is not None
    params = solution.response.params(solution.eta, solution.constants)
    return float(AT_LIMIT * np.median(limit.unit(params)))


def reweighted(solution: Solution) -> Solution:
    """The same place, in coordinates that suit rows which count for far more than others."""
    objective = solution.objective()
    curvatures = np.abs(objective.by_row(np.zeros(objective.size))[1])
    weights = np.maximum(np.nan_to_num(curvatures, posinf=0), 1e-100)
    weights *= len(weights) / weights.sum()
    design = solution.design.whitened(weights)
    point = project(design, solution.point @ solution.design.z, weights)
    return replace(solution, design=design, point=point)
