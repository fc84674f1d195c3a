"""Least squares, least absolute errors, and the first guesses of the other regressions."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from mlecourse.estimation.newton import invert
from mlecourse.families.sample import SAFE_TO_SQUARE, Array, Params, Sample
from mlecourse.models.regression.design import Design, power_of_two, products
from mlecourse.models.regression.refusals import spans
from mlecourse.models.regression.surface import Response, Solution
from mlecourse.models.search import maximise, starts

SMALL_RESIDUAL = 1e-6
"""Beside the numbers that it is the difference of, a smaller one needs twice the precision."""


def least_squares(response: Response, design: Design, y: Array) -> Solution:
    """The normal linear model for y. It is not `found` if sigma is free and the fit is perfect."""
    y, sample, weights = y - response.offset, response.sample, response.sample.weights
    point = design.nearest(y, weights)
    residuals = y - point.dot(design.z)
    is_perfect = False
    if not _length(residuals) > SMALL_RESIDUAL * design.size_of(point):
        standard = design.standardised()
        point = standard.nearest(y, weights) if standard is not design else point
        design, unit = standard, power_of_two(np.abs(y).max())
        factors = design.factors(point / unit)[None]
        residuals = unit * design.combine(-factors, design.x, y / unit)[0]
        is_perfect = spans(design, [y])
    correction = design.nearest(residuals, weights)
    point, residuals = point + correction, residuals - correction.dot(design.z)
    inverse = design.inverse if weights is None else invert(products(design.z, weights))[0]
    if "sigma" in response.given:
        return Solution(
            response, design, point, {}, True, inverse, [response.given["sigma"]], residuals
        )
    # In steps of sigma, the coefficients' information is z z', and that of ln sigma is 2n.
    both = np.zeros((len(point) + 1, len(point) + 1))
    both[:-1, :-1], both[-1, -1] = inverse, 0.5 / sample.total
    counted = residuals if weights is None else residuals * np.sqrt(weights)
    sigma = _length(counted) / np.sqrt(sample.total)
    constants, units = {"sigma": sigma}, [sigma, 1.0]
    return Solution(response, design, point, constants, not is_perfect, both, units, residuals)


def _length(vector: Array) -> float:
    length = math.sqrt(vector.dot(vector))
    return length if 1 / SAFE_TO_SQUARE < length < SAFE_TO_SQUARE else np.hypot.reduce(vector)


def least_absolute(response: Response, design: Design) -> Solution:
    """The Laplace's location, by linear programming. Its scale is the mean absolute error."""
    from scipy.optimize import linprog

    sample, y = response.sample, response.sample.x - response.offset
    shift = y[0] if design.has_intercept else 0.0
    unit = power_of_two(np.abs(y - shift).max())
    y, weights = (y - shift) / unit, np.ones(len(y)) if sample.weights is None else sample.weights
    # The dual problem: the most that y·d can be, where z d = 0 and each |d| is at most its weight
    dual = linprog(-y, A_eq=design.z, b_eq=np.zeros(len(design.z)), bounds=np.c_[-weights, weights])
    point = -dual.eqlin.marginals if dual.success else np.full(len(design.z), np.nan)
    error = sample.average(np.abs(y - point @ design.z))
    constants = {} if response.given else {"scale": unit * error}
    found = bool(dual.success and (response.given or error > SMALL_RESIDUAL**2))
    return Solution(response, design, unit * point + design.level(shift), constants, found)


def first_guesses(response: Response, design: Design) -> Iterator[Solution]:
    """If eta shifts y or its log, a line through those. Then no slopes at all."""
    family, sample, offset = response.family, response.sample, response.offset
    y, recipe, span = sample.x, family.recipe, family.ranges[response.on]
    fixed = {name: np.mean(values) for name, values in response.given.items()}

    def placed(point: Array, found: Params) -> Solution:
        values = {}
        for name, own in family.ranges.items():
            value = np.append(found.get(name, ()), np.nan)[0]
            values[name] = value if own.low < value < own.high else np.float64(own.middle)
        point = point + design.level(span.link(values.pop(response.on)))
        return Solution(
            response, design, point, {k: v for k, v in values.items() if k not in fixed}
        )

    def guess(point: Array, rest: Array) -> Solution:
        """The intercept and the constants that suit what the slopes leave of y."""
        typical = sample if rest is y else Sample(rest, sample.weights)
        found = recipe.estimate(typical, fixed) if typical.complete else {}
        if len(found) < len(family.names) - len(fixed):
            found |= starts(family, replace(sample, x=rest), fixed)[1]
        return placed(point, found)

    if response.on == recipe.shifts and family.discrete and len(fixed) + 1 == len(family.names):
        if span.high == np.inf:
            yield Solution(response, design, _for_counts(y, offset, design), {})
        elif family.ends or family.widest_support.high == 1:
            shares = y / response.given.get("trials", 1.0)
            yield Solution(response, design, _for_shares(shares, offset, design), {})
    elif response.on == recipe.shifts:
        is_log = family.widest_support.low >= 0
        sign = -1 if response.on == "rate" else 1
        half = 0.5 if family.discrete else y.mean() * 1e-9 * (y == 0)
        target = sign * (np.log(y + half) if is_log else y) - offset
        points = [design.nearest(target)]
        for _round in range(10 if recipe.heavy_tailed else 0):  # least absolute errors
            errors = np.abs(target - points[-1] @ design.z)
            points[1:] = [design.nearest(target, 1 / np.maximum(errors, np.median(errors) / 10))]
        for point in reversed(points):
            eta = sign * (offset + point @ design.z)
            yield guess(point, y / np.exp(eta) if is_log else y - eta)
    level = design.level(-np.mean(offset))
    yield guess(level, y)
    if recipe.heavy_tailed and not sample.complete:
        # A line through bounds says little, so also climb from the best fit with no predictors.
        yield placed(level, maximise(family, sample, fixed).params)


def _for_counts(y: Array, offset: Array, design: Design) -> Array:
    """One step of reweighted least squares, from means near the counts. Then the right total."""
    total = y.sum() + 0.1
    means = y + min(0.5, total / len(y))
    point = design.nearest(np.log(means) + y / means - 1 - offset, means)
    fitted = np.exp(point.dot(design.z) + offset)
    return point + design.level(np.log(total / fitted.sum()))


def _for_shares(shares: Array, offset: Array, design: Design) -> Array:
    """Fisher's discriminant, which is right if the predictors are normal in each group."""
    mean = (shares.sum() + 0.5) / (len(shares) + 1)
    line, variance = design.nearest(shares - mean), mean * (1 - mean)
    left = max(variance - line.dot(design.gram).dot(line) / len(shares), variance / 10)
    middle = math.log(mean / (1 - mean)) + (mean - 0.5) * (1 / left - 1 / variance)
    point = line / left + design.level(middle)
    return point - design.nearest(offset) if isinstance(offset, np.ndarray) else point
