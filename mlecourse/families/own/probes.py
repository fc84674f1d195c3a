"""Parameter values at which to try a declaration."""

import math
from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np
import sympy as sp

from mlecourse.families.declaration import Declaration
from mlecourse.families.own.cases import Point

USUAL_STEPS = (0.35, 0.95, -0.8, 2.1)
"""Steps from the middle of each range, so unremarkable that no wrong constant is right there."""


def probes(
    family: Declaration, steps: Sequence[float] = USUAL_STEPS, more: int = 200
) -> Iterator[dict[str, float]]:
    """The values that these steps lead to, then `more` at random, if the model exists there."""
    count, support = len(family.names), family.support
    usual = np.add.outer(steps, 0.23 * np.arange(count))
    for row in [*usual, *np.random.default_rng(0).normal(0, 3, (more, count))]:
        params = {}
        for (name, limits), step in zip(family.ranges.items(), row, strict=True):
            value = float(limits.move(limits.middle, step))
            if name in family.whole:
                value = math.floor(min(value + 3, limits.high))
            params[name] = float(value)
        room = [support.end - support.start, *family.conditions]
        if all(each.xreplace(exactly(family, params)).is_extended_positive for each in room):
            yield params


def exactly(family: Declaration, params: dict[str, float]) -> Point:
    return {symbol: sp.Rational(params[symbol.name]) for symbol in family.parameters}


def trial_points(family: Declaration) -> list[Point]:
    """A few sets of parameter values, as exact numbers, spread over the ranges."""
    return [exactly(family, params) for params in islice(probes(family), 6)]
