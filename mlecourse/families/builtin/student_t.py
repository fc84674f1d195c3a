"""A bell whose tails run from very heavy (small df) to the normal's (df infinite).

With df free the likelihood has a spike of infinite height at every observation, where df and
the scale both shrink. The estimate is the highest peak apart from those spikes.
"""

from dataclasses import replace
from typing import Any

import numpy as np
import sympy as sp

from mlecourse.families import heavy_tails, location_scale
from mlecourse.families.family import Family
from mlecourse.families.functions import (
    Log1p,
    LogOnePlusSquare,
    Pull,
    Share,
    Stirling,
    special,
    tail_function,
)
from mlecourse.families.in_scipy import InScipy
from mlecourse.families.recipe import (
    POSITIVE,
    REAL,
    Limit,
    Recipe,
    Refusals,
    Starts,
    loc,
    scale,
    x,
    z,
)
from mlecourse.families.sample import Params, Sample, across, every, some
from mlecourse.language import N_

df = sp.Symbol("df", positive=True)
constant = (
    Stirling((df + 1) / 2, 0)
    - Stirling(df / 2, 0)
    + (df * Log1p(1 / df) - 1 - sp.log(2 * sp.pi)) / 2
)
ratio = z / sp.sqrt(df)
STANDARD = constant - (df + 1) / 2 * LogOnePlusSquare(ratio)
DERIVATIVES = {
    df: constant.diff(df) - LogOnePlusSquare(ratio) / 2 + (df + 1) / (2 * df) * Share(ratio),
    loc: (df + 1) * Pull(ratio) / (sp.sqrt(df) * scale),
    scale: ((df + 1) * Share(ratio) - 1) / scale,
}


def log_tail(df: Any, z: Any) -> Any:
    far = special().stdtr(df, -np.abs(z))
    return np.where(z > 0, np.log(far), np.log1p(-far))


StudentTail = tail_function("StudentTail", log_tail, lambda _df, at: STANDARD.xreplace({z: at}))


def lighter_than_normal(sample: Sample, params: Params) -> Any:
    """The derivative in 1 / df, at the normal, is the mean of (z⁴ - 2z² - 1) / 4."""
    centre, unit = across(params["loc"]), across(params["scale"])
    return sample.averages(lambda x: [(((x - centre) / unit) ** 2 - 1) ** 2])[0] <= 2


def refusals(sample: Sample, fixed: Params) -> Refusals:
    if "df" in fixed:
        return heavy_tails.refusals(sample, fixed["df"], fixed)
    return location_scale.plain_refusals(sample, fixed)


def starts(sample: Sample, fixed: Params) -> Starts:
    count = sample.count(fixed) or 1
    if "df" in fixed and "scale" in fixed:
        rows, found = heavy_tails.locations(sample, fixed["df"], fixed["scale"])
        return rows, {"loc": found}
    centre = fixed.get("loc", sample.median)
    spread = heavy_tails.typical_distance(sample, centre)
    tries = [(6.0, centre, 1.3 * spread)]
    if "df" not in fixed or (some(fixed["df"] < 1) and "loc" not in fixed):
        # Heavy tails let the model settle on one cluster and treat the rest as outliers.
        tries.append((1.0, *heavy_tails.densest(sample, 1 / 2)))
        if "df" in fixed or sample.total.min() < 40:
            tries.append((0.5, *heavy_tails.densest(sample, 1 / 4)))
        if "df" in fixed:
            deciles = sample.quantiles(np.arange(0.05, 1, 0.1))
            tries += [(0.5, decile, tries[-1][2]) for decile in deciles]
    table = np.empty((3, count, len(tries)))
    for column, values in enumerate(tries):
        table[0, :, column], table[1, :, column], table[2, :, column] = values
    return np.arange(count).repeat(len(tries)), dict(
        zip(FAMILY.names, table.reshape(3, -1), strict=True)
    )


def one_peak(fixed: Params) -> bool:
    return "scale" not in fixed and ("df" not in fixed or every(fixed["df"] >= 1))


FAMILY = Family(
    "student_t",
    sp.loggamma((df + 1) / 2)
    - sp.loggamma(df / 2)
    - sp.log(sp.pi * df) / 2
    - sp.log(scale)
    - (df + 1) / 2 * sp.log(1 + (x - loc) ** 2 / (df * scale**2)),
    x,
    parameters={df: POSITIVE, loc: REAL, scale: POSITIVE},
    support=REAL,
    log_survival=sp.log(
        sp.betainc_regularized(
            df / 2, df / 2, 0, (1 - (x - loc) / sp.sqrt(df * scale**2 + (x - loc) ** 2)) / 2
        )
    ),
    recipe=Recipe(
        replace(
            location_scale.form(STANDARD, StudentTail(df, z), shapes=(df,)), derivatives=DERIVATIVES
        ),
        draw=lambda rng, size, df, loc, scale: loc + scale * rng.standard_t(df, size),
        distribution=lambda df, loc, scale: InScipy("t", df, loc, scale),
        refusals=refusals,
        starts=starts,
        heavy_tailed=True,
        one_peak=one_peak,
        ties=lambda sample, fixed: heavy_tails.two_equal_groups(sample, fixed.get("df", 0), fixed),
        no_peak=N_(
            "The t's likelihood keeps rising as df and the scale shrink onto one value, and a "
            "tiny sample or one with many ties may have no other peak. Fix df with fixed=."
        ),
        limit=Limit(
            "df",
            "normal",
            {"loc": "mu", "scale": "sigma"},
            is_peak=lighter_than_normal,
            lowest=lambda sample, fixed: 0.0 if "scale" in fixed else 1 / sample.total,
            meaning=N_(
                "The tails are no heavier than a normal's, so the best t is its limit, "
                "the normal: df is infinite."
            ),
        ),
        special_cases={"normal": {"df": np.inf}, "cauchy": {"df": 1.0}},
        shifts="loc",
    ),
)
