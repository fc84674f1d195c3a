"""Every value between low and high is equally likely."""

import numpy as np
import sympy as sp

from mlecourse.families.family import Family
from mlecourse.families.in_scipy import InScipy
from mlecourse.families.location_scale import ALL_CENSORED, ANYWHERE, NO_SPREAD
from mlecourse.families.recipe import REAL, Form, Recipe, Refusals, x
from mlecourse.families.sample import Params, Sample

low, high = sp.symbols("low high", real=True)
log_density = -sp.log(high - low)
log_survival = sp.log(high - x) - sp.log(high - low)


def refusals(sample: Sample, fixed: Params) -> Refusals:
    if sample.censored is not None:
        return [((sample.event_share == 0) & (not fixed), ALL_CENSORED)]
    return [(fixed.get("low", sample.low) == fixed.get("high", sample.high), NO_SPREAD)]


def pivot(rng: np.random.Generator, size: int, n: float, low: float, high: float) -> Params:
    """The smallest and largest values cut the true range into Dirichlet(1, n - 1, 1) shares."""
    below, between, above = rng.dirichlet([1, n - 1, 1], size).T
    width = (high - low) / between
    return {"low": low - below * width, "high": high + above * width}


FAMILY = Family(
    "uniform",
    log_density,
    x,
    parameters={low: REAL, high: REAL},
    support=sp.Interval(low, high),
    log_survival=log_survival,
    recipe=Recipe(
        Form(log_density, {low: ANYWHERE, high: ANYWHERE}, log_survival=log_survival),
        draw=lambda rng, size, low, high: rng.uniform(low, high, size),
        distribution=lambda low, high: InScipy("uniform", low, high - low),
        refusals=refusals,
        estimate=lambda sample, fixed: {"low": sample.low, "high": sample.high},
        ends={"low": -1, "high": 1},
        pivot=pivot,
    ),
)
