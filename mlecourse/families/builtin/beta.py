"""Proportions strictly between 0 and 1, with mean a / (a + b)."""

from typing import Any

import numpy as np
import sympy as sp

from mlecourse.families import location_scale
from mlecourse.families.builtin.gamma import log_x_density
from mlecourse.families.family import Family
from mlecourse.families.functions import SHAPE_STEP, Stirling, special, tail_function
from mlecourse.families.in_scipy import InScipy
from mlecourse.families.location_scale import ABOVE_ZERO
from mlecourse.families.recipe import POSITIVE, Form, Recipe, Standard, Starts, x
from mlecourse.families.sample import Params, Sample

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


def standardise(sample: Sample, params: Params) -> Standard:
    """A sample acts as n copies of its mean, with terms for the `log_gap` of x and of 1 - x."""
    values = [params["a"], params["b"] / params["a"]]
    if sample.censored is not None:
        return Standard(sample, values, [1.0, 1.0], 0.0, [np.float64(0)] * 3)
    extras = [sample.log_gap, *sample.complement]
    return Standard(Sample(np.array([sample.mean]).T), values, [1.0, 1.0], 0.0, extras)


def starts(sample: Sample, fixed: Params) -> Starts:
    """Solve the score equations with digamma(a) taken as ln(a - 1/2)."""
    means = np.array([sample.mean, sample.complement[0]])
    gaps = np.array([sample.log_gap, sample.complement[1]])
    geometric = means * np.exp(-gaps)
    if fixed:
        ((name, value),) = fixed.items()
        own, other = means if name == "a" else means[::-1]
        return None, {"b" if name == "a" else "a": 0.5 + value * other / own}
    first, second = 0.5 + geometric / (2 * (means * -np.expm1(-gaps)).sum(0))
    return None, {"a": first, "b": second}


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
