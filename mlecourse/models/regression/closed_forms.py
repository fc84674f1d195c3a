"""The regressions that need no climb: least squares, and least absolute errors."""

import math

import numpy as np

from mlecourse.estimation.newton import identity, solve
from mlecourse.families.sample import Array
from mlecourse.models.regression.design import Design, dependencies, two_sum
from mlecourse.models.regression.objective import Response
from mlecourse.models.regression.solution import Solution

SMALL_RESIDUAL = 1e-6
"""Beside the numbers that it is the difference of, a smaller one needs twice the precision."""


def _standard(y: Array, can_shift: bool) -> tuple[float, float]:
    """One of the values, and a power of two about as large as their distances from it."""
    shift = float(y[0]) if can_shift else 0.0
    return shift, math.ldexp(0.5, math.frexp(np.abs(y - shift).max())[1])


def least_squares(response: Response, design: Design, offset: Array, y: Array) -> Solution:
    """The normal linear model for y. It is not `found` if sigma is free and the fit is perfect."""
    y, sample = y - offset, response.sample
    weighted = design.z if sample.weights is None else design.z * sample.weights
    gram = design.gram if sample.weights is None else weighted @ design.z.T
    inverse = solve(gram, identity(len(gram)))[0]
    shift, unit = _standard(y, design.has_intercept)
    target = (y - shift) / unit
    point = inverse @ (weighted @ target)
    residuals = target - point @ design.z
    factors = point @ design.mixing
    size = 1 + abs(shift / unit) + np.abs(factors[1:]) @ (1 + np.abs(design.centre / design.unit))
    is_perfect = False
    if residuals @ residuals < len(y) * (SMALL_RESIDUAL * size) ** 2:
        exact, lost = two_sum(y / unit, -shift / unit)
        residuals = design.combine(-factors[None], design.x, exact)[0] + lost
        is_perfect = len(design.x) in dependencies(Design.standard(np.vstack([design.x, y])))
    correction = inverse @ (weighted @ residuals)
    residuals -= correction @ design.z
    # In steps of sigma, the coefficients' information is z z', and that of ln sigma is 2n.
    constants, units, information = {}, response.given.get("sigma", np.ones(0)).tolist(), gram
    if not units:
        constants["sigma"] = float(unit * np.sqrt(sample.average(residuals**2)))
        units, information = [constants["sigma"], 1.0], np.zeros((len(gram) + 1, len(gram) + 1))
        information[:-1, :-1], information[-1, -1] = gram, 2 * sample.total
    found = not (constants and is_perfect)
    estimates = (point + correction, constants, found, information, tuple(units))
    return Solution(response, design, offset, *estimates, shift, unit, unit * residuals)


def least_absolute(response: Response, design: Design, offset: Array) -> Solution:
    """The Laplace's location, by linear programming. Its scale is the mean absolute error."""
    from scipy.optimize import linprog

    sample, y = response.sample, response.sample.x - offset
    shift, unit = _standard(y, design.has_intercept)
    weights = np.ones(len(y)) if sample.weights is None else sample.weights
    # The dual problem: the most that y·d can be, where z d = 0 and each |d| is at most its weight
    limits = np.c_[-weights, weights]
    dual = linprog((shift - y) / unit, A_eq=design.z, b_eq=np.zeros(len(design.z)), bounds=limits)
    point = -dual.eqlin.marginals if dual.success else np.full(len(design.z), np.nan)
    scale = float(sample.average(np.abs(y - shift - unit * (point @ design.z))))
    constants = {} if response.given else {"scale": scale}
    found = bool(dual.success and (response.given or scale > SMALL_RESIDUAL**2 * unit))
    return Solution(response, design, offset, point, constants, found, shift=shift, unit=unit)
