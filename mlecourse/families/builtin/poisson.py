"""The number of independent events in a fixed stretch of time or space."""

from typing import Any

import numpy as np
import sympy as sp

from mlecourse.families.declaration import Range
from mlecourse.families.family import Family
from mlecourse.families.functions import CountDeviance, FactorialRest
from mlecourse.families.in_scipy import InScipy
from mlecourse.families.recipe import Form, Recipe, tallied, x

rate = sp.Symbol("rate", positive=True)


def on_link(x: Any, eta: Any) -> list[Any]:
    mean = np.exp(eta)
    return [x * eta - mean, x - mean, -mean]


FAMILY = Family(
    "poisson",
    x * sp.log(rate) - rate - sp.log(sp.factorial(x)),
    x,
    parameters={rate: sp.Interval(0, sp.oo)},
    support=sp.Interval(0, sp.oo),
    discrete=True,
    recipe=Recipe(
        Form(-CountDeviance(x, rate) - FactorialRest(x), {rate: Range(0.0)}, tallied),
        draw=lambda rng, size, rate: rng.poisson(rate, size),
        distribution=lambda rate: InScipy("poisson", rate),
        estimate=lambda sample, fixed: {"rate": sample.mean},
        on_link=on_link,
        moments=lambda rate: (rate, rate),
        shifts="rate",
    ),
)
