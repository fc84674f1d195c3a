"""A power-law tail that starts at `scale`: P(X > x) = (scale / x)^shape."""

import numpy as np
import sympy as sp

from mlecourse.families import location_scale
from mlecourse.families.family import Family
from mlecourse.families.in_scipy import InScipy
from mlecourse.families.location_scale import logs
from mlecourse.families.recipe import POSITIVE, Recipe, scale, x, z
from mlecourse.families.sample import Params, Sample

shape = sp.Symbol("shape", positive=True)


def estimate(sample: Sample, fixed: Params) -> Params:
    start = fixed.get("scale", sample.low)
    excess = logs(sample).mean - location_scale.on_log_scale(sample, start)
    return {"shape": 1 / excess, "scale": start}


def pivot(rng: np.random.Generator, size: int, n: float, shape: float, scale: float) -> Params:
    """n shape / its estimate is Gamma(n - 1), and n shape ln(smallest / scale) is Exp(1)."""
    shapes = shape * rng.gamma(n - 1, size=size) / n
    return {"shape": shapes, "scale": scale * np.exp(-rng.exponential(size=size) / (n * shapes))}


FAMILY = Family(
    "pareto",
    sp.log(shape) + shape * sp.log(scale) - (shape + 1) * sp.log(x),
    x,
    parameters={shape: POSITIVE, scale: POSITIVE},
    support=sp.Interval(scale, sp.oo),
    log_survival=shape * sp.log(scale / x),
    recipe=Recipe(
        location_scale.form(-z, -z, sp.log(1 - sp.exp(-z)), by=location_scale.standardise_logs),
        draw=lambda rng, size, shape, scale: scale * (1 + rng.pareto(shape, size)),
        distribution=lambda shape, scale: InScipy("pareto", shape, scale=scale),
        refusals=lambda sample, fixed: location_scale.refusals(
            sample, fixed.get("scale"), fixed.get("shape")
        ),
        estimate=estimate,
        ends={"scale": -1},
        pivot=pivot,
    ),
)
