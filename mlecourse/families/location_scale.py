"""What the families with a location and a scale share, on the data or on its log."""

from collections.abc import Callable
from typing import Any

import numpy as np
import sympy as sp

from mlecourse.families.declaration import Range
from mlecourse.families.recipe import Form, Params, Refusals, Sample, Standard, loc, scale, z
from mlecourse.families.sample import across, some, statistic, where
from mlecourse.language import N_

ALL_CENSORED = N_(
    "every value is censored, so the likelihood keeps rising as the model moves all events "
    "further into the future. At least one event must be observed."
)
NO_SPREAD = N_(
    "all the values are equal, so the likelihood grows without bound as the model narrows onto "
    "that value. Use data with at least two different values, or fix the spread with fixed=."
)
LAST_EVENT = N_(
    "all the events are at one value and nothing is censored later, so the likelihood grows "
    "without bound as the model narrows onto that value. Fix the spread or the shape with fixed=."
)
NARROW = 1 / 64
"""Values whose range is a smaller share of their size have logs that are too much alike."""
ANYWHERE, ABOVE_ZERO = Range(), Range(0.0)


def shifted(sample: Sample, centre: Any, unit: Any) -> Sample:
    return sample.with_values((sample.x - across(centre)) / across(unit))


def standardise(sample: Sample, params: Params) -> Standard:
    """For parameters that end with a location and a scale."""
    *shapes, centre, unit = params.values()
    return Standard(
        shifted(sample, centre, unit),
        [*shapes, 0.0, 1.0],
        [*[1.0] * len(shapes), unit, 1.0],
        -np.log(unit),
    )


@statistic
def log_origin(sample: Sample) -> Any:
    """What `logs` divides by: in a row too narrow for plain logs, one of its values."""
    if sample.whole is not None:  # one origin for all parts, so that its rounding moves them alike
        return log_origin(sample.whole)
    first, last = sample.x.T[0], sample.x.T[-1]
    if not some(abs(first - last) < NARROW * first):
        return np.float64(1)
    return where(sample.high - sample.low < NARROW * sample.low, sample.low, np.float64(1))


@statistic
def logs(sample: Sample) -> Sample:
    """ln(x / log_origin), with the differences between close values intact."""
    found, origin = np.log(sample.x), across(log_origin(sample))
    if some(origin != 1):
        found = where(origin != 1, np.log1p((sample.x - origin) / origin), found)
    return sample.with_values(found)


def log_jacobian(sample: Sample, unit: Any) -> Any:
    """The mean of ln |dz/dx|, for z = (ln x - centre) / unit."""
    return -np.log(unit) - np.log(log_origin(sample)) - logs(sample).mean


def on_log_scale(sample: Sample, value: Any) -> Any:
    """Where a value falls among `logs(sample)`."""
    origin = log_origin(sample)
    near = abs(value - origin) < origin / 2
    return where(near, np.log1p((value - origin) / origin), np.log(value) - np.log(origin))


def standardise_logs(sample: Sample, params: Params) -> Standard:
    """For a shape and a scale, where ln x has location ln(scale) and scale 1 / shape."""
    unit = 1 / params["shape"]
    standard = shifted(logs(sample), on_log_scale(sample, params["scale"]), unit)
    return Standard(standard, [1.0, 0.0], [-1.0, unit], log_jacobian(sample, unit))


def form(
    log_density: sp.Expr,
    log_survival: sp.Expr,
    log_cdf: sp.Expr | None = None,
    by: Callable[[Sample, Params], Standard] = standardise,
    shapes: tuple[sp.Symbol, ...] = (),
) -> Form:
    """The form of a family whose standard member has these functions of z.

    Without `log_cdf`, the member is symmetric.
    """
    ranges = {loc: ANYWHERE, scale: ABOVE_ZERO}
    if by is standardise_logs:
        ranges = dict(reversed(ranges.items()))
    ranges = dict.fromkeys(shapes, ABOVE_ZERO) | ranges
    log_cdf = log_survival.subs(z, -z) if log_cdf is None else log_cdf
    return Form(log_density - sp.log(scale), ranges, by, log_survival, log_cdf=log_cdf)


def refusals(sample: Sample, centre: Any, spread: Any) -> Refusals:
    """The rows without a maximum, given the centre and the spread where they are fixed."""
    found: list[tuple[Any, str]] = []
    if sample.censored is None:
        single, value, reason = sample.constant, sample.x.T[0], NO_SPREAD
    else:
        value, reason = np.where(sample.censored, np.inf, sample.x).min(-1), LAST_EVENT
        single = value == sample.high
        if centre is None:
            found.append((sample.event_share == 0, ALL_CENSORED))
    if spread is None:
        found.append((single if centre is None else single & (value == centre), reason))
    return found


def plain_refusals(sample: Sample, fixed: Params) -> Refusals:
    return refusals(sample, fixed.get("loc"), fixed.get("scale"))


def spread_about(sample: Sample, centre: Any) -> Any:
    """The root mean square distance from a centre, by default the mean."""
    return sample.sd if centre is None else np.hypot(sample.sd, sample.mean - centre)


def extreme_value_start(sample: Sample, side: int, centre: Any, spread: Any) -> tuple[Any, Any]:
    """A start at which exp(side * z), the steep tail of a Gumbel density, cannot overflow."""
    edge = sample.high if side > 0 else sample.low
    if spread is None:
        spread = spread_about(sample, centre) * (6**0.5 / np.pi)
        spread = where(spread > 0, spread, 1.0)
        if centre is not None:
            spread = np.maximum(spread, side * (edge - centre) / np.log1p(sample.total))
    if centre is None:  # the best location for this scale, if the censored tail is the steep one
        (mass,) = sample.averages(lambda x: [np.exp((x - across(edge)) / across(side * spread))])
        mass = mass / sample.event_share if side > 0 else mass
        centre = edge + side * spread * np.log(mass)
    return centre, spread
