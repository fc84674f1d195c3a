"""The bell curve, with mean mu and standard deviation sigma."""

from typing import Any

import numpy as np
import sympy as sp

from mlecourse.families import location_scale
from mlecourse.families.family import Family
from mlecourse.families.functions import function, special
from mlecourse.families.in_scipy import InScipy
from mlecourse.families.recipe import POSITIVE, REAL, Recipe, Refusals, Starts, x, z
from mlecourse.families.sample import Params, Sample

mu = sp.Symbol("mu", real=True)
sigma = sp.Symbol("sigma", positive=True)

NormalTail = function("NormalTail", lambda z: special().log_ndtr(-z), lambda z: -Hazard(z))
Hazard: Any = function(
    "NormalHazard",
    lambda z: np.sqrt(2 / np.pi) / special().erfcx(z / np.sqrt(2)),
    lambda z: Hazard(z) * (Hazard(z) - z),
)
STANDARD = -(z**2) / 2 - sp.log(2 * sp.pi) / 2


def moments(sample: Sample, fixed: Params) -> Params:
    return {"mu": sample.mean, "sigma": location_scale.spread_about(sample, fixed.get("mu"))}


def refusals(sample: Sample, fixed: Params) -> Refusals:
    return location_scale.refusals(sample, fixed.get("mu"), fixed.get("sigma"))


def estimate(sample: Sample, fixed: Params) -> Params:
    return moments(sample, fixed) if sample.censored is None else {}


def starts(sample: Sample, fixed: Params) -> Starts:
    return None, moments(sample, fixed)


FAMILY = Family(
    "normal",
    -sp.log(2 * sp.pi) / 2 - sp.log(sigma) - (x - mu) ** 2 / (2 * sigma**2),
    x,
    parameters={mu: REAL, sigma: POSITIVE},
    support=REAL,
    log_survival=sp.log(sp.erfc((x - mu) / (sigma * sp.sqrt(2)), evaluate=False) / 2),
    recipe=Recipe(
        location_scale.form(STANDARD, NormalTail(z)),
        draw=lambda rng, size, mu, sigma: rng.normal(mu, sigma, size),
        distribution=lambda mu, sigma: InScipy("norm", mu, sigma),
        refusals=refusals,
        estimate=estimate,
        starts=starts,
        normal_values=np.asarray,
        shifts="mu",
    ),
)
