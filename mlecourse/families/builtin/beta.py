"""Proportions strictly between 0 and 1, with mean a / (a + b)."""

from typing import Any

import numpy as np
import sympy as sp

from mlecourse.families import location_scale
from mlecourse.families.builtin.gamma import gap_of, log_gap, log_x_density
from mlecourse.families.family import Family
from mlecourse.families.functions import SHAPE_STEP, Stirling, special, tail_function
from mlecourse.families.in_scipy import InScipy
from mlecourse.families.location_scale import ABOVE_ZERO
from mlecourse.families.recipe import POSITIVE, Form, Recipe, Standard, Starts, x
from mlecourse.families.sample import Params, Sample, statistic

a, b, odds, rest, gap, rest_gap = sp.symbols("a b odds rest gap rest_gap", positive=True)


def log_tail(a: Any, odds: Any, x: Any) -> Any:
    a, b, x = np.broadcast_arrays(a, a * odds, x)
    lower = special().betainc(a, b, x)
    found, far = np.log1p(-lower), lower > 0.9
    found[far] = np.log(special().betainc(b[far], a[far], 1 - x[far]))
    return found


def log_density(a: sp.Expr, b: sp.Expr, x: sp.Expr) -> sp.Expr:
    constant = sp.loggamma(a + b) - sp.loggamma(a) - sp.loggamma(b)
    return (a - 1) * sp.log(x) + (b - 1) * sp.log(1 - x) + constant


BetaTail = tail_function(
    "BetaTail",
    log_tail,
    lambda a, odds, x: log_density(a, a * odds, x),
    lambda a, odds: [SHAPE_STEP, SHAPE_STEP / np.sqrt(1 + np.minimum(a, a * odds))],
)


@statistic
def complement(sample: Sample) -> tuple[Any, Any]:
    """The mean and the `log_gap` of 1 - x."""
    mean, mean_log = sample.averages(lambda x: [rest := 1 - x, np.log(rest)])
    return mean, gap_of(sample, 1.0, -1, mean, mean_log)


def standardise(sample: Sample, params: Params) -> Standard:
    """A sample acts as n copies of its mean, with terms for the `log_gap` of x and of 1 - x."""
    values = [params["a"], params["b"] / params["a"]]
    if sample.censored is not None:
        return Standard(sample, values, [1.0, 1.0], 0.0, [np.float64(0)] * 3)
    extras = [log_gap(sample), *complement(sample)]
    return Standard(Sample(np.array([sample.mean]).T), values, [1.0, 1.0], 0.0, extras)


def _shortfall(a: Any) -> Any:
    """a - exp(digamma(a)), which rises from 0 to 1/2: its asymptote, with a fitted correction."""
    return 0.5 - 1 / (24 * a - 12 + (14 + 7.06 * a) / (1 + a * (1.96 + 1.94 * a)))


def starts(sample: Sample, fixed: Params) -> Starts:
    """The score equations are linear in a and b, but for three shortfalls that hardly change."""
    mean, (rest, rest_gap) = sample.mean, complement(sample)
    if "a" in fixed:
        return None, {"b": 0.5 + fixed["a"] * rest / mean}
    if "b" in fixed:
        return None, {"a": 0.5 + fixed["b"] * mean / rest}
    # The geometric means of x and of 1 - x, and how far their sum is below 1
    of_x, of_rest = mean * np.exp(-log_gap(sample)), rest * np.exp(-rest_gap)
    room = -mean * np.expm1(-log_gap(sample)) - rest * np.expm1(-rest_gap)
    a, b = 0.5 + of_x / (2 * room), 0.5 + of_rest / (2 * room)
    for _round in range(3):
        short_a, short_b = _shortfall(a), _shortfall(b)
        size = (short_a + short_b - _shortfall(a + b)) / room
        a, b = short_a + of_x * size, short_b + of_rest * size
    return None, {"a": a, "b": b}


FAMILY = Family(
    "beta",
    log_density(a, b, x),
    x,
    parameters={a: POSITIVE, b: POSITIVE},
    support=sp.Interval.open(0, 1),
    log_survival=sp.log(sp.betainc_regularized(a, b, x, 1)),
    recipe=Recipe(
        Form(  # two gamma densities, divided by that of their sum; b is a * odds, rest is 1 - x
            (log_x_density(a, x * (1 + odds)) - sp.log(x) - (a - 1) * gap)
            + (log_x_density(a * odds, rest * (1 + 1 / odds)) - sp.log(rest))
            - (a * odds - 1) * rest_gap
            + (Stirling(a * (1 + odds), 0) - sp.log(a * (1 + odds) / (2 * sp.pi)) / 2),
            {a: ABOVE_ZERO, odds: ABOVE_ZERO},
            standardise,
            log_survival=BetaTail(a, odds, x),
            extras=(gap, rest, rest_gap),
            ridge=True,
        ),
        draw=lambda rng, size, a, b: rng.beta(a, b, size),
        distribution=lambda a, b: InScipy("beta", a, b),
        refusals=lambda sample, fixed: location_scale.refusals(
            sample, None, next(iter(fixed.values()), None)
        ),
        starts=starts,
    ),
)
