"""Positive, skewed values with mean shape / rate; a sum of `shape` exponential waits."""

import functools
from typing import Any

import numpy as np
import sympy as sp

from mlecourse.families import location_scale
from mlecourse.families.family import Family
from mlecourse.families.functions import (
    Deviance,
    Stirling,
    deviance,
    special,
    stirling,
    tail_function,
)
from mlecourse.families.in_scipy import InScipy
from mlecourse.families.location_scale import ABOVE_ZERO
from mlecourse.families.recipe import POSITIVE, Form, Recipe, Refusals, Standard, Starts, x
from mlecourse.families.sample import Array, Params, Sample, across, some, statistic, where

shape, rate, per_mean, gap = sp.symbols("shape rate per_mean gap", positive=True)
CANCELLED = 1e-3
"""A difference below this share of its terms has lost too many digits."""


def log_x_density(a: sp.Expr, r: sp.Expr) -> sp.Expr:
    """ln(x f(x)) for shape a, where x is r times the mean."""
    return sp.log(a / (2 * sp.pi)) / 2 - Stirling(a, 0) - a * Deviance(r - 1, r)


def _lower_tail(a: float, x: Array) -> Array:
    """P(X < x) at rate 1. For one shape, its power series takes a third of the time of scipy's."""
    coefficients = np.cumprod(1 / (a + np.arange(1, 100)))
    needed = coefficients * x.max(initial=0) ** np.arange(1, 100) > 1e-17
    series = np.zeros(x.shape)
    for coefficient in coefficients[needed][::-1]:
        series += coefficient
        series *= x
    return np.asarray(np.exp(a * np.log(x) - x - special().gammaln(a + 1)) * (1 + series))


def log_tail(a: Any, r: Any) -> Any:
    """ln P(X > r times the mean)."""
    is_long = np.ndim(a) == 0 and 0.1 < a < 30 and np.size(r) > 1000
    # Where the upper tail is not small, it comes from the lower one.
    near = r < 1 + 2 / np.sqrt(a) if is_long else (r < 1) & (a > 0.1)
    a, r = np.broadcast_arrays(a, r)
    result, x = np.empty(a.shape), a * r
    lower = _lower_tail(a.flat[0], x[near]) if is_long else special().gammainc(a[near], x[near])
    result[near] = np.log1p(-lower)
    result[~near] = np.log(special().gammaincc(a[~near], x[~near]))
    far = result < -460
    if far.any():  # Legendre's continued fraction, which is quick this far out
        a, r = a[far], r[far]
        fraction = np.zeros_like(a)
        for k in range(20, 0, -1):
            fraction = k * (a - k) / (a * (r - 1) + 2 * k + 1 + fraction)
        front = np.log(a / (2 * np.pi)) / 2 - stirling(a) - a * deviance(r - 1, r)
        result[far] = front - np.log(a * (r - 1) + 1 + fraction)
    return result


GammaTail = tail_function("GammaTail", log_tail, lambda a, r: log_x_density(a, r) - sp.log(r))


def gap_of(sample: Sample, shift: float, sign: int, mean: Any, mean_log: Any) -> Any:
    """The `log_gap` of shift + sign * x, given the mean of that and of its log."""
    plain = np.log(mean) - mean_log
    close = plain < CANCELLED * (1 + abs(mean_log))
    if not some(close):
        return plain
    own, centre = across(sample.mean), across(mean)

    def terms(x: Array) -> list[Array]:  # that difference has lost digits: these are positive
        excess = sign * (x - own) / centre
        return [excess, deviance(excess, (shift + sign * x) / centre)]

    drift, total = sample.averages(terms)
    return where(close, total - drift**2 / 2, plain)


@statistic
def log_gap(sample: Sample) -> Any:
    """ln(mean of x) - mean of ln(x), which is 0 only for a constant row."""
    return gap_of(sample, 0.0, 1, sample.mean, sample.averages(lambda x: [np.log(x)])[0])


def standardise(sample: Sample, params: Params) -> Standard:
    """An uncensored sample acts as n copies of its mean, with a term for its `log_gap`."""
    mean = params["shape"] / params["rate"]
    if sample.censored is None:
        scaled, extra = Sample(np.array([sample.mean / mean]).T), log_gap(sample)
    else:
        scaled, extra = sample.with_values(sample.x / across(mean)), 0.0
    return Standard(scaled, [params["shape"], 1.0], [1.0, 1.0], -np.log(mean), [extra])


def refusals(sample: Sample, fixed: Params) -> Refusals:
    return location_scale.refusals(sample, None, next(iter(fixed.values()), None))


def estimate(sample: Sample, fixed: Params) -> Params:
    solved = "shape" in fixed and sample.censored is None
    return {"rate": fixed["shape"] / sample.mean} if solved else {}


@functools.cache
def _roots() -> tuple[Array, Array]:
    """ln s and shape * s, where ln(shape) - digamma(shape) = s: close enough for one step."""
    shapes = np.exp(np.arange(16, -10, -0.01))
    s = 0.5 / shapes - stirling(shapes, 1)
    return np.log(s), shapes * s


def starts(sample: Sample, fixed: Params) -> Starts:
    s = log_gap(sample)
    if "rate" in fixed:  # roughly solves digamma(shape) = mean of ln(rate x)
        target = np.log(fixed["rate"]) + np.log(sample.mean) - s
        return None, {"shape": where(target > -2.2, np.exp(target) + 0.5, -1 / (target + 0.58))}
    first = fixed.get("shape", np.interp(np.log(s), *_roots()) / s)
    return None, {"shape": first, "rate": first / sample.mean}


FAMILY = Family(
    "gamma",
    shape * sp.log(rate) - sp.loggamma(shape) + (shape - 1) * sp.log(x) - rate * x,
    x,
    parameters={shape: POSITIVE, rate: POSITIVE},
    support=POSITIVE,
    log_survival=sp.log(sp.uppergamma(shape, rate * x)) - sp.loggamma(shape),
    recipe=Recipe(
        Form(
            log_x_density(shape, x * per_mean) - sp.log(x) - (shape - 1) * gap,
            {shape: ABOVE_ZERO, per_mean: ABOVE_ZERO},
            standardise,
            log_survival=GammaTail(shape, x * per_mean),
            extras=(gap,),
            ridge=True,
        ),
        draw=lambda rng, size, shape, rate: rng.gamma(shape, 1 / rate, size),
        distribution=lambda shape, rate: InScipy("gamma", shape, scale=1 / rate),
        refusals=refusals,
        estimate=estimate,
        starts=starts,
        special_cases={"exponential": {"shape": 1.0}},
        shifts="rate",
    ),
)
