"""The number of trials up to and including the first success."""

from typing import Any

import sympy as sp

from mlecourse.families.builtin.bernoulli import of_trials
from mlecourse.families.declaration import Range
from mlecourse.families.family import Family
from mlecourse.families.functions import function, special
from mlecourse.families.in_scipy import InScipy
from mlecourse.families.recipe import Form, Recipe, tallied, x

p = sp.Symbol("p", positive=True)
# k ln(1 - p), which is 0 at k = 0 even for p = 1
Failures = function(
    "Failures", lambda k, p: special().xlog1py(k, -p), lambda k, p: 0, lambda k, p: -k / (1 - p)
)


def on_link(x: Any, eta: Any) -> list[Any]:
    return of_trials(1, x - 1, eta)


FAMILY = Family(
    "geometric",
    sp.log(p) + (x - 1) * sp.log(1 - p),
    x,
    parameters={p: sp.Interval.Lopen(0, 1)},
    support=sp.Interval(1, sp.oo),
    discrete=True,
    recipe=Recipe(
        Form(sp.log(p) + Failures(x - 1, p), {p: Range(0.0, 1.0)}, tallied),
        draw=lambda rng, size, p: rng.geometric(p, size),
        distribution=lambda p: InScipy("geom", p),
        estimate=lambda sample, fixed: {"p": 1 / sample.mean},
        on_link=on_link,
        shifts="p",
    ),
)
