"""Lifetimes whose hazard rises (shape above 1) or falls (below 1) with age."""

import numpy as np
import sympy as sp

from mlecourse.families import location_scale
from mlecourse.families.builtin.gumbel import GumbelTail
from mlecourse.families.family import Family
from mlecourse.families.in_scipy import InScipy
from mlecourse.families.location_scale import log_origin, logs
from mlecourse.families.recipe import POSITIVE, Recipe, Starts, scale, x, z
from mlecourse.families.sample import Params, Sample

shape = sp.Symbol("shape", positive=True)


def starts(sample: Sample, fixed: Params) -> Starts:
    centre = location_scale.on_log_scale(sample, fixed["scale"]) if "scale" in fixed else None
    spread = 1 / fixed["shape"] if "shape" in fixed else None
    centre, spread = location_scale.extreme_value_start(logs(sample), 1, centre, spread)
    return None, {"shape": 1 / spread, "scale": log_origin(sample) * np.exp(centre)}


FAMILY = Family(
    "weibull",
    sp.log(shape) - shape * sp.log(scale) + (shape - 1) * sp.log(x) - (x / scale) ** shape,
    x,
    parameters={shape: POSITIVE, scale: POSITIVE},
    support=POSITIVE,
    log_survival=-((x / scale) ** shape),
    recipe=Recipe(
        location_scale.form(
            z - sp.exp(z), -sp.exp(z), GumbelTail(-z, 0), location_scale.standardise_logs
        ),
        draw=lambda rng, size, shape, scale: scale * rng.weibull(shape, size),
        distribution=lambda shape, scale: InScipy("weibull_min", shape, scale=scale),
        refusals=lambda sample, fixed: location_scale.refusals(
            sample, fixed.get("scale"), fixed.get("shape")
        ),
        estimate=lambda sample, fixed: starts(sample, fixed)[1] if "shape" in fixed else {},
        starts=starts,
        special_cases={"exponential": {"shape": 1.0}},
        shifts="scale",
    ),
)
