"""The number of successes in a known number of independent trials."""

from typing import Any

import sympy as sp

from mlecourse.families.builtin.bernoulli import of_trials
from mlecourse.families.declaration import Range
from mlecourse.families.family import Family
from mlecourse.families.functions import CountDeviance, FactorialRest
from mlecourse.families.in_scipy import InScipy
from mlecourse.families.recipe import POSITIVE, Form, Recipe, tallied, x

p = sp.Symbol("p", positive=True)
trials = sp.Symbol("trials", positive=True, integer=True)


def on_link(x: Any, eta: Any, trials: Any) -> list[Any]:
    return of_trials(x, trials - x, eta)


FAMILY = Family(
    "binomial",
    sp.log(sp.binomial(trials, x)) + x * sp.log(p) + (trials - x) * sp.log(1 - p),
    x,
    parameters={p: sp.Interval(0, 1), trials: POSITIVE},
    support=sp.Interval(0, trials),
    discrete=True,
    constants=("trials",),
    recipe=Recipe(
        Form(
            FactorialRest(trials)
            - (FactorialRest(x) + CountDeviance(x, trials * p))
            - (FactorialRest(trials - x) + CountDeviance(trials - x, trials * (1 - p))),
            {p: Range(0.0, 1.0), trials: Range(0.0)},
            tallied,
            constants=(trials,),
        ),
        draw=lambda rng, size, p, trials: rng.binomial(int(trials), p, size),
        distribution=lambda p, trials: InScipy("binom", trials, p),
        estimate=lambda sample, fixed: {"p": sample.mean / fixed["trials"]},
        ends={"trials": 1},
        on_link=on_link,
        moments=lambda p, trials: (trials * p, trials * p * (1 - p)),
        shifts="p",
    ),
)
