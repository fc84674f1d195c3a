"""A bell with exponential tails, whose distribution function is the S-shaped logistic curve."""

from typing import Any

import numpy as np
import sympy as sp

from mlecourse.families import location_scale
from mlecourse.families.family import Family
from mlecourse.families.functions import Expit, Softplus, function
from mlecourse.families.in_scipy import InScipy
from mlecourse.families.recipe import POSITIVE, REAL, Recipe, Starts, loc, scale, x, z
from mlecourse.families.sample import Params, Sample

LogisticTail = function("LogisticTail", lambda z: -np.logaddexp(0, z), lambda z: -Expit(z))


def starts(sample: Sample, fixed: Params) -> Starts:
    if "scale" in fixed:  # far from the data the log-likelihood is a straight line
        return None, {"loc": sample.median}
    spread = location_scale.spread_about(sample, fixed.get("loc"))
    return None, {"loc": sample.mean, "scale": spread * (3**0.5 / np.pi)}


def level_middle(sample: Sample, fixed: Params) -> Any:
    """Across a gap of many scales at the median, the likelihood is level to within rounding."""
    if "loc" in fixed or "scale" not in fixed or sample.censored is not None:
        return np.False_
    lower, upper = sample.middle
    return upper - lower > 70 * fixed["scale"]


FAMILY = Family(
    "logistic",
    -sp.log(scale) - (x - loc) / scale - 2 * sp.log(1 + sp.exp(-(x - loc) / scale)),
    x,
    parameters={loc: REAL, scale: POSITIVE},
    support=REAL,
    log_survival=-sp.log(1 + sp.exp((x - loc) / scale)),
    recipe=Recipe(
        location_scale.form(z - 2 * Softplus(z), LogisticTail(z)),
        draw=lambda rng, size, loc, scale: rng.logistic(loc, scale, size),
        distribution=lambda loc, scale: InScipy("logistic", loc, scale),
        refusals=location_scale.plain_refusals,
        starts=starts,
        ties=level_middle,
        shifts="loc",
    ),
)
