"""Positive values whose log is normal, with mean mu and standard deviation sigma."""

import numpy as np
import sympy as sp

from mlecourse.families import location_scale
from mlecourse.families.builtin import normal
from mlecourse.families.builtin.normal import mu, sigma
from mlecourse.families.family import Family
from mlecourse.families.in_scipy import InScipy
from mlecourse.families.location_scale import log_origin, logs
from mlecourse.families.recipe import POSITIVE, REAL, Recipe, Standard, x, z
from mlecourse.families.sample import Params, Sample


def for_logs(sample: Sample, params: Params) -> Params:
    """The parameters of `logs(sample)`."""
    return params | ({"mu": params["mu"] - np.log(log_origin(sample))} if "mu" in params else {})


def standardise(sample: Sample, params: Params) -> Standard:
    standard = location_scale.standardise(logs(sample), for_logs(sample, params))
    return standard._replace(log_jacobian=location_scale.log_jacobian(sample, params["sigma"]))


def moments(sample: Sample, fixed: Params) -> Params:
    found = normal.moments(logs(sample), for_logs(sample, fixed))
    return found | {"mu": found["mu"] + np.log(log_origin(sample))}


FAMILY = Family(
    "lognormal",
    normal.FAMILY.log_density.subs(x, sp.log(x)) - sp.log(x),
    x,
    parameters={mu: REAL, sigma: POSITIVE},
    support=POSITIVE,
    log_survival=sp.log(sp.erfc((sp.log(x) - mu) / (sigma * sp.sqrt(2))) / 2),
    recipe=Recipe(
        location_scale.form(normal.STANDARD, normal.NormalTail(z), by=standardise),
        draw=lambda rng, size, mu, sigma: rng.lognormal(mu, sigma, size),
        distribution=lambda mu, sigma: InScipy("lognorm", sigma, scale=np.exp(mu)),
        refusals=lambda sample, fixed: normal.refusals(logs(sample), for_logs(sample, fixed)),
        estimate=lambda sample, fixed: moments(sample, fixed) if sample.censored is None else {},
        starts=lambda sample, fixed: (None, moments(sample, fixed)),
        normal_values=np.log,
        shifts="mu",
    ),
)
