"""Counts that vary more than a Poisson's: the variance is mean + mean² / size."""

from typing import Any

import numpy as np
import sympy as sp

from mlecourse.families.declaration import Range
from mlecourse.families.family import Family
from mlecourse.families.functions import (
    CountDeviance,
    Deviance,
    FactorialRest,
    Log1p,
    Stirling,
    special,
    trigamma,
)
from mlecourse.families.in_scipy import InScipy
from mlecourse.families.recipe import (
    POSITIVE,
    Form,
    Limit,
    Recipe,
    Refusals,
    Starts,
    tallied,
    x,
)
from mlecourse.families.sample import Params, Sample, where
from mlecourse.language import N_

mean, size = sp.symbols("mean size", positive=True)
ratio = (size + x) / (size + mean)
deviance = Deviance((x - mean) / (size + mean), ratio)

ONLY_ZEROS = N_(
    "every count is 0 while the mean is held above 0, so the likelihood keeps rising as size "
    "shrinks to 0. Leave the mean free, or fix the size."
)


def log_ways(count: Any, size: Any) -> list[Any]:
    """ln of (count + size - 1) choose count, and its first and second derivatives in size."""
    if np.ndim(size) == 0 and (most := count.max()) < 1000 + count.size:  # sum once, and look up
        below = np.arange(most)
        sums, each = np.zeros((3, len(below) + 1)), size + below
        np.cumsum([np.log(each / (1 + below)), 1 / each, -1 / each**2], 1, out=sums[:, 1:])
        return [*sums.take(count.astype(int), 1)]
    return [
        -np.log(count + size) - special().betaln(size, count + 1),
        special().digamma(count + size) - special().digamma(size),
        trigamma(count + size) - trigamma(size),
    ]


def on_link(x: Any, eta: Any, size: Any) -> list[Any]:
    mean, (ways, slope, bend) = np.exp(eta), log_ways(x, size)
    both, log_ratio = size + mean, np.log1p(mean / size)
    share, excess = mean / both, (x - mean) / both
    in_eta, in_size = size * excess, size * (slope - log_ratio - excess)
    return [
        ways - x * np.log1p(size / mean) - size * log_ratio,
        in_eta,
        in_size,
        -size * share * (size + x) / both,
        share * in_eta,
        in_size + size * (size * bend + share + in_eta / both),
    ]


def excess_variance(sample: Sample, mean: Any) -> Any:
    """How far the spread about `mean` exceeds a Poisson's; 0 if only by rounding."""
    excess = sample.sd**2 + (sample.mean - mean) ** 2 - sample.mean
    return where(abs(excess) > 1e-14 * sample.mean, excess, 0.0)


def refusals(sample: Sample, fixed: Params) -> Refusals:
    if "mean" not in fixed or "size" in fixed:
        return ()
    return [((sample.mean == 0) & (fixed["mean"] > 0), ONLY_ZEROS)]


def starts(sample: Sample, fixed: Params) -> Starts:
    centre = fixed.get("mean", sample.mean)
    excess = excess_variance(sample, centre)
    by_moments = where(excess > 0, centre**2 / excess, np.nan)
    if "mean" not in fixed:  # then there is one peak if the excess is positive, and else none
        return None, {"size": by_moments}
    rows = np.arange(np.size(centre))
    return np.r_[rows, rows], {"size": np.r_[by_moments, where(centre > 0, 0.3, np.nan)]}


FAMILY = Family(
    "negative_binomial",
    sp.loggamma(x + size)
    - sp.loggamma(size)
    - sp.log(sp.factorial(x))
    + size * sp.log(size / (size + mean))
    + x * sp.log(mean / (size + mean)),
    x,
    parameters={mean: sp.Interval(0, sp.oo), size: POSITIVE},
    support=sp.Interval(0, sp.oo),
    discrete=True,
    recipe=Recipe(
        Form(
            (Stirling(size + x, 0) - Stirling(size, 0) - Log1p(x / size) / 2 - FactorialRest(x))
            - (size * deviance + CountDeviance(x, mean * ratio)),
            {mean: Range(0.0), size: Range(0.0)},
            tallied,
            derivatives={
                mean: size * (x - mean) / (mean * (size + mean)),
                size: Stirling(size + x, 1)
                - Stirling(size, 1)
                + x / (2 * size * (size + x))
                - deviance,
            },
        ),
        draw=lambda rng, dims, mean, size: rng.poisson(rng.gamma(size, mean / size, dims)),
        distribution=lambda mean, size: InScipy("nbinom", size, size / (size + mean)),
        refusals=refusals,
        estimate=lambda sample, fixed: {"mean": sample.mean},
        starts=starts,
        one_peak=lambda fixed: False,
        limit=Limit(
            "size",
            "poisson",
            {"mean": "rate"},
            is_peak=lambda sample, params: excess_variance(sample, params["mean"]) <= 0,
            unit=lambda params: np.maximum(params["mean"], 1.0),
            meaning=N_(
                "The counts vary no more than a Poisson's would, so the best negative binomial "
                "is its limit, the Poisson: size is infinite."
            ),
        ),
        on_link=on_link,
        special_cases={"poisson": {"size": np.inf}},
        shifts="mean",
    ),
)
