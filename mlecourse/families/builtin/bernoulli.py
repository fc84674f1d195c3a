"""One trial: 1 with probability p, otherwise 0."""

import sympy as sp

from mlecourse.families.family import Family
from mlecourse.families.functions import CountDeviance, Softplus
from mlecourse.families.in_scipy import InScipy
from mlecourse.families.ranges import Range
from mlecourse.families.recipe import Form, Recipe, eta, tallied, x

p = sp.Symbol("p", positive=True)

FAMILY = Family(
    "bernoulli",
    x * sp.log(p) + (1 - x) * sp.log(1 - p),
    x,
    parameters={p: sp.Interval(0, 1)},
    support=sp.Interval(0, 1),
    discrete=True,
    recipe=Recipe(
        Form(-CountDeviance(x, p) - CountDeviance(1 - x, 1 - p), {p: Range(0.0, 1.0)}, tallied),
        draw=lambda rng, size, p: (rng.random(size) < p).astype(int),
        distribution=lambda p: InScipy("bernoulli", p),
        estimate=lambda sample, fixed: {"p": sample.mean},
        on_link=Form(-Softplus((1 - 2 * x) * eta), {eta: Range()}),
        shifts="p",
    ),
)
