"""The largest of many values, such as a year's highest tide."""

from typing import Any

import numpy as np
import sympy as sp

from mlecourse.families import location_scale
from mlecourse.families.family import Family
from mlecourse.families.functions import function, special
from mlecourse.families.in_scipy import InScipy
from mlecourse.families.recipe import POSITIVE, REAL, Recipe, Starts, loc, scale, x, z
from mlecourse.families.sample import Params, Sample, across


def log_tail(z: Any, order: int) -> Any:
    """ln(1 - exp(-u)) for u = exp(-z), or its first or second derivative in z."""
    u = np.exp(np.minimum(-z, 700))
    if order == 0:
        return np.where(z > 0, np.log(special().exprel(-u)) - z, np.log1p(-np.exp(-u)))
    hazard = 1 / special().exprel(u)
    return -hazard if order == 1 else hazard * (1 - u - hazard)


GumbelTail: Any = function("GumbelTail", log_tail, lambda z, order: GumbelTail(z, order + 1))


def starts(sample: Sample, fixed: Params) -> Starts:
    if sample.censored is not None:  # a value censored below every event says next to nothing
        first = np.where(sample.censored, across(sample.high), sample.x).min(-1, keepdims=True)
        sample = sample.with_values(np.maximum(sample.x, first))
    found = location_scale.extreme_value_start(sample, -1, fixed.get("loc"), fixed.get("scale"))
    return None, {"loc": found[0], "scale": found[1]}


FAMILY = Family(
    "gumbel",
    -sp.log(scale) - (x - loc) / scale - sp.exp(-(x - loc) / scale),
    x,
    parameters={loc: REAL, scale: POSITIVE},
    support=REAL,
    log_survival=sp.log(1 - sp.exp(-sp.exp(-(x - loc) / scale))),
    recipe=Recipe(
        location_scale.form(-z - sp.exp(-z), GumbelTail(z, 0), -sp.exp(-z)),
        draw=lambda rng, size, loc, scale: rng.gumbel(loc, scale, size),
        distribution=lambda loc, scale: InScipy("gumbel_r", loc, scale),
        refusals=location_scale.plain_refusals,
        starts=starts,
        shifts="loc",
    ),
)
