"""A bell with tails so heavy that it has no mean; the t family with df = 1."""

from dataclasses import replace
from typing import Any

import numpy as np
import sympy as sp

from mlecourse.families import heavy_tails, location_scale
from mlecourse.families.family import Family
from mlecourse.families.functions import LogOnePlusSquare, Pull, Share, function
from mlecourse.families.in_scipy import InScipy
from mlecourse.families.recipe import POSITIVE, REAL, Recipe, Starts, loc, scale, x, z
from mlecourse.families.sample import Params, Sample

STANDARD = -LogOnePlusSquare(z) - sp.log(sp.pi)


def log_tail(z: Any) -> Any:
    far = np.arctan2(1, np.abs(z)) / np.pi
    return np.where(z > 0, np.log(far), np.log1p(-far))


CauchyTail: Any = function(
    "CauchyTail", log_tail, lambda at: -sp.exp(STANDARD.subs(z, at) - CauchyTail(at))
)


def starts(sample: Sample, fixed: Params) -> Starts:
    if "scale" in fixed:
        rows, found = heavy_tails.locations(sample, 1.0, fixed["scale"])
        return rows, {"loc": found}
    centre = fixed.get("loc", sample.median)
    return None, {"loc": centre, "scale": heavy_tails.typical_distance(sample, centre)}


FAMILY = Family(
    "cauchy",
    -sp.log(sp.pi * scale) - sp.log(1 + (x - loc) ** 2 / scale**2),
    x,
    parameters={loc: REAL, scale: POSITIVE},
    support=REAL,
    log_survival=sp.log(sp.atan2(scale, x - loc) / sp.pi),
    recipe=Recipe(
        replace(
            location_scale.form(STANDARD, CauchyTail(z)),
            derivatives={loc: 2 * Pull(z) / scale, scale: (2 * Share(z) - 1) / scale},
        ),
        draw=lambda rng, size, loc, scale: loc + scale * rng.standard_cauchy(size),
        distribution=lambda loc, scale: InScipy("cauchy", loc, scale),
        refusals=lambda sample, fixed: heavy_tails.refusals(sample, 1.0, fixed),
        starts=starts,
        heavy_tailed=True,
        one_peak=lambda fixed: "scale" not in fixed,
        ties=lambda sample, fixed: heavy_tails.two_equal_groups(sample, 1.0, fixed),
        shifts="loc",
    ),
)
