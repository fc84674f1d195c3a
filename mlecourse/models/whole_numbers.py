"""Tell neighbouring whole numbers apart when their log-likelihoods agree to many digits."""

import functools
from collections.abc import Callable
from typing import Any

import mpmath
import numpy as np
import sympy as sp

from mlecourse.families import Family
from mlecourse.families.sample import Array, Params, Sample

LARGEST_COUNT = 1e9
"""A search goes no further, unless the data does: the logs of factorials lose their digits."""
DIGITS, EQUAL = 50, 1e-30


def rounding_error(count: Array, sample: Sample) -> Array:
    """About how far off a log-likelihood is that has the log of this number's factorial in it."""
    size = np.abs(count) + 1
    return np.asarray(1e-15 * size * np.log(size) * sample.total)


def settle_count(
    family: Family, sample: Sample, best_at: Callable[[float], Params], start: float, ends: Array
) -> tuple[float, bool]:
    """The last number near `start` that is as likely as the one before, and whether they tie."""
    if not sample.complete:
        return start, False
    values, places = np.unique(sample.x, return_inverse=True)
    weights = np.bincount(places, sample.weights)

    @functools.cache
    def height(count: int) -> Any:
        params = [each.item() for each in best_at(float(count)).values()]
        low, high = family.support_at(*params)
        if not (ends[0] <= count <= ends[1] and low <= values[0] and values[-1] <= high):
            return -mpmath.inf
        try:
            terms = [_precise(family)(*map(mpmath.mpf, (value, *params))) for value in values]
        except (ValueError, ZeroDivisionError):  # the factorial of a negative number
            return -mpmath.inf
        return mpmath.re(mpmath.fdot(weights.tolist(), terms))

    def holds_up(count: int) -> bool:
        if height(count) == -mpmath.inf:
            return count <= start
        return bool(height(count) > height(count - 1) - EQUAL)

    with mpmath.workdps(DIGITS):
        low, high, stride = int(start), int(start) + 1, 1
        while not holds_up(low):
            low, stride = low - stride, 2 * stride
        while holds_up(high):
            high, stride = high + stride, 2 * stride
        while high - low > 1:
            middle = (low + high) // 2
            low, high = (middle, high) if holds_up(middle) else (low, middle)
        return float(low), bool(height(low) - height(low - 1) < EQUAL)


@functools.lru_cache(maxsize=4)
def _precise(family: Family) -> Callable[..., Any]:
    symbols = [family.variable, *family.parameters]
    formula = family.log_density.replace(sp.binomial, sp.Function("ways"))  # or sympy expands it
    modules = [{"ways": mpmath.binomial}, "mpmath"]
    compiled: Callable[..., Any] = sp.lambdify(symbols, formula, modules)
    return compiled
