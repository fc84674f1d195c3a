"""The number of independent events in a fixed stretch of time or space."""

import sympy as sp

from mlecourse.families.family import Family
from mlecourse.families.functions import CountDeviance, FactorialRest
from mlecourse.families.in_scipy import InScipy
from mlecourse.families.ranges import Range
from mlecourse.families.recipe import Form, Recipe, eta, tallied, x

rate = sp.Symbol("rate", positive=True)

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
        on_link=Form(x * eta - sp.exp(eta), {eta: Range()}),
        moments=lambda rate: (rate, rate),
        shifts="rate",
    ),
)
