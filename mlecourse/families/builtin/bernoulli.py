"""One trial: 1 with probability p, otherwise 0."""

from typing import Any

import numpy as np
import sympy as sp

from mlecourse.families.declaration import Range
from mlecourse.families.family import Family
from mlecourse.families.functions import CountDeviance
from mlecourse.families.in_scipy import InScipy
from mlecourse.families.recipe import Form, Recipe, tallied, x

p = sp.Symbol("p", positive=True)
LONGEST_ODDS = 300.0
"""Beyond these log-odds, a probability's log is the log-odds themselves."""


def on_link(x: Any, eta: Any) -> list[Any]:
    sign = 2.0 * x - 1.0
    log_odds = sign * eta  # in favour of what was seen
    against = np.exp(-np.maximum(log_odds, -LONGEST_ODDS))
    seen = 1.0 / (1.0 + against)
    unseen = against * seen
    return [np.minimum(np.log(seen), log_odds), sign * unseen, -seen * unseen]


def of_trials(successes: Any, failures: Any, eta: Any) -> list[Any]:
    """`on_link` for so many trials of each kind."""
    return [successes * a + failures * b for a, b in zip(on_link(1, eta), on_link(0, eta))]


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
        on_link=on_link,
        shifts="p",
    ),
)
