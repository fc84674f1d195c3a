"""The wait for an event that comes at a constant rate."""

import sympy as sp

from mlecourse.families.family import Family
from mlecourse.families.in_scipy import InScipy
from mlecourse.families.location_scale import ABOVE_ZERO, ALL_CENSORED
from mlecourse.families.recipe import POSITIVE, Form, Recipe, x
from mlecourse.language import N_

rate = sp.Symbol("rate", positive=True)
log_density = sp.log(rate) - rate * x

ONLY_ZEROS = N_(
    "every wait is 0, so the likelihood grows without bound with the rate. "
    "Measure the waits more finely."
)

FAMILY = Family(
    "exponential",
    log_density,
    x,
    parameters={rate: POSITIVE},
    support=sp.Interval(0, sp.oo),
    log_survival=-rate * x,
    recipe=Recipe(
        Form(log_density, {rate: ABOVE_ZERO}, log_survival=-rate * x),
        draw=lambda rng, size, rate: rng.exponential(1 / rate, size),
        distribution=lambda rate: InScipy("expon", scale=1 / rate),
        refusals=lambda sample, fixed: [
            (sample.event_share == 0, ALL_CENSORED),
            (sample.mean == 0, ONLY_ZEROS),
        ],
        estimate=lambda sample, fixed: {"rate": sample.event_share / sample.mean},
        shifts="rate",
    ),
)
