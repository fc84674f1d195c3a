"""Two exponential tails, back to back at loc."""

from typing import Any

import numpy as np
import sympy as sp

from mlecourse.families import location_scale
from mlecourse.families.family import Family
from mlecourse.families.functions import function
from mlecourse.families.in_scipy import InScipy
from mlecourse.families.recipe import POSITIVE, REAL, Recipe, loc, scale, x, z
from mlecourse.families.sample import Params, Sample, across


def log_tail(z: Any) -> Any:
    return np.where(z > 0, -z - np.log(2), np.log1p(-np.exp(np.minimum(z, 0)) / 2))


LaplaceTail: Any = function(
    "LaplaceTail", log_tail, lambda z: -sp.exp(-sp.Abs(z) - LaplaceTail(z)) / 2
)


def estimate(sample: Sample, fixed: Params) -> Params:
    centre = fixed.get("loc", sample.median)
    return {"loc": centre, "scale": sample.averages(lambda x: [np.abs(x - across(centre))])[0]}


FAMILY = Family(
    "laplace",
    -sp.log(2 * scale) - sp.Abs(x - loc) / scale,
    x,
    parameters={loc: REAL, scale: POSITIVE},
    support=REAL,
    log_survival=sp.log((1 - sp.sign(x - loc) * (1 - sp.exp(-sp.Abs(x - loc) / scale))) / 2),
    recipe=Recipe(
        location_scale.form(-sp.Abs(z) - sp.log(2), LaplaceTail(z)),
        draw=lambda rng, size, loc, scale: rng.laplace(loc, scale, size),
        distribution=lambda loc, scale: InScipy("laplace", loc, scale),
        refusals=location_scale.plain_refusals,
        estimate=estimate,
        ties=lambda sample, fixed: np.less(*sample.middle) & ("loc" not in fixed),
        corners=("loc",),
        shifts="loc",
    ),
)
