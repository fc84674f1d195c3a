"""Wald, profile and bootstrap intervals, for a parameter or a function of the parameters."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from mlecourse.errors import InvalidDataError, NoMaximumError
from mlecourse.estimation.estimates import Estimates, check_name, percentiles
from mlecourse.estimation.likelihood import Likelihood, Peak
from mlecourse.estimation.profiles import normal_cutoff
from mlecourse.estimation.regions import over_path, over_region
from mlecourse.families.sample import Array
from mlecourse.language import _

PIVOTS = 100_000
"""Draws enough to place a percentile within about 1% of a standard error."""
SLOPE_STEP = 1e-2
"""The step of the delta method's differences, in standard errors."""


@dataclass(frozen=True)
class Quantity:
    """What an interval is for: a function, and the parameters that it takes."""

    function: Callable[..., Any] | None  # None for a parameter itself
    takes: tuple[str, ...]

    def __call__(self, params: Mapping[str, Any]) -> Array:
        """Its value for each row. It gets numpy floats one at a time, so 1 / 0 is inf."""
        columns = np.broadcast_arrays(*(np.atleast_1d(params[name]) for name in self.takes))
        if self.function is None:
            return np.asarray(columns[0])
        rows = (
            dict(zip(map(str, self.takes), row, strict=True)) for row in zip(*columns, strict=True)
        )
        return np.array([float(self.function(**row)) for row in rows])


def read_quantity(peak: Peak, function: str | Callable[..., float]) -> Quantity:
    if not callable(function):
        check_name(function, peak.free)
        return Quantity(None, (function,))
    takes = []
    for argument in inspect.signature(function).parameters.values():
        if argument.kind is argument.VAR_KEYWORD:
            takes = list(peak.params)
        elif argument.name in peak.params:
            takes.append(argument.name)
        elif argument.default is argument.empty:
            message = _("the function takes {name!r}, but the parameters are named: {names}.")
            raise InvalidDataError(
                message.format(name=argument.name, names=", ".join(map(str, peak.params)))
            )
    if not set(takes) & set(peak.free):
        message = _("the function must take at least one estimated parameter: {names}.")
        raise InvalidDataError(message.format(names=", ".join(map(str, peak.free)) or "-"))
    value = function(**{str(name): np.float64(peak.params[name]) for name in takes})
    if np.size(value) != 1 or value is None:
        message = _("the function must return one number, but at the estimate it gives {value}.")
        raise InvalidDataError(message.format(value=repr(value)[:60]))
    plain = (lambda **row: np.ravel(function(**row))[0]) if np.ndim(value) else function
    quantity = Quantity(plain, tuple(takes))
    if np.isnan(quantity(peak.params)[0]):
        raise InvalidDataError(_("the function has no value at the estimate: it gives nan."))
    return quantity


def wald(
    model: Likelihood, peak: Peak, quantity: Quantity, level: float, spread: tuple[Array, Array]
) -> Sequence[float]:
    """The estimate, plus and minus z standard errors: the delta method's, for a function."""
    names, (units, matrix) = [name for name in peak.free if name in quantity.takes], spread
    errors = dict(zip(peak.free, np.abs(units) * np.sqrt(matrix.diagonal()), strict=True))
    for name in names:
        if np.isnan(errors[name]):
            message = _(
                "{name} has no standard error, since the maximum is at an edge, a corner or a "
                'ridge, so there is no Wald interval. Use method="profile".'
            )
            raise InvalidDataError(message.format(name=name))
    changes = np.array([errors[name] for name in names])  # per standard error of each parameter
    for place, name in enumerate(names if quantity.function else []):
        span, value = model.ranges[name], peak.params[name]
        step = errors[name] / span.slope(value)
        step = SLOPE_STEP * (step if span.is_free else min(step, 1.0))
        near = span.move(value, np.array([-step, step, -step / 2, step / 2]))
        wide, narrow = np.diff(quantity(peak.params | {name: near}))[::2] / np.diff(near)[::2]
        changes[place] *= (4 * narrow - wide) / 3
    places = [peak.free.index(name) for name in names]
    signed = np.sign(units[places]) * np.sqrt(matrix.diagonal()[places])
    correlation = matrix[np.ix_(places, places)] / np.outer(signed, signed)
    size = np.abs(changes).max() or 1.0
    error = size * np.sqrt(max((changes / size) @ correlation @ (changes / size), 0))
    estimate, margin = quantity(peak.params)[0], normal_cutoff(level) * error
    return estimate - margin, estimate + margin


def _limits(
    model: Likelihood, peak: Peak, name: str, se: float, level: float
) -> tuple[float, float]:
    """The default interval of one parameter: the exact one if there is one, or the profile's."""
    if theory := model.normal_theory(peak):
        low, high = theory.interval(name, peak.params[name], se, level)
        return float(low), float(high)
    return model.limits(peak, name, se, level)


def profile(
    model: Likelihood, peak: Peak, quantity: Quantity, level: float, se: dict[str, float]
) -> Sequence[float]:
    names = [name for name in peak.free if name in quantity.takes]
    moving_ends = [name for name in peak.free if name in model.ends]

    def along(name: str) -> Sequence[float]:
        limits = _limits(model, peak, name, se[name], level)
        return _over_interval(peak, quantity, name, limits) if quantity.function else limits

    if len(names) == 1:
        return along(names[0])
    if not moving_ends:
        theory = model.normal_theory(peak)
        drop = theory.allowed_drop(level) if theory else normal_cutoff(level) ** 2 / 2
        return over_region(model.around(peak, peak.free), quantity, model.loglik(peak) - drop)
    pivots = model.pivots(peak, np.random.default_rng(0), PIVOTS)
    if pivots is None:
        message = _(
            "{name} is an end of the support, and for this model no reliable interval is "
            "known for a function of it and other parameters. Ask for one parameter at a time."
        )
        raise InvalidDataError(message.format(name=moving_ends[0]))
    # Percentiles would hide a pole, so look for one along each parameter's own interval.
    reached = np.array([along(name) for name in names])
    ends = percentiles(np.sort(quantity(pivots)), [(1 - level) / 2, (1 + level) / 2])
    return list(np.where(np.isinf(reached).any(0), [-np.inf, np.inf], ends))


def _over_interval(
    peak: Peak, quantity: Quantity, name: str, limits: Sequence[float]
) -> Sequence[float]:
    """The least and greatest value as one parameter runs over its own interval."""
    ends = np.array(limits)
    estimate = peak.params[name] if np.isfinite(peak.params[name]) else ends[0]
    if np.isfinite(ends).all():
        return over_path(
            lambda share: quantity(peak.params | {name: np.interp(share, [0, 1], ends)})
        )
    # An endless interval is walked by angle, so that the part near the estimate is seen.
    unit = np.abs(ends[np.isfinite(ends)] - estimate).sum() or abs(estimate) or 1.0
    angles = np.arctan((ends - estimate) / unit)

    def values(share: Array) -> Array:
        inner = np.clip(estimate + unit * np.tan(np.interp(share, [0, 1], angles)), *ends)
        return quantity(peak.params | {name: np.select([share == 0, share == 1], ends, inner)})

    return over_path(values)


def bootstrap(
    ends: Sequence[str], quantity: Quantity, level: float, refit: Callable[[], Estimates]
) -> Sequence[float]:
    """Percentiles of the refits. One with no estimate counts against each end in turn."""
    for name in ends:
        if name in quantity.takes:
            message = _(
                "{name} is an end of the support. No resample can pass the data's own extremes, "
                'so the bootstrap fails there however large the sample. Use method="profile".'
            )
            raise InvalidDataError(message.format(name=name))
    refits = refit()
    found = refits.status != "no_mle"
    values = quantity({name: estimates[found] for name, estimates in refits.params.items()})
    values = np.sort(values[~np.isnan(values)])
    failed, tail = len(found) - len(values), (1 - level) / 2
    if failed > tail * (len(found) - 1):
        message = _(
            "{failed} of the {repeats} resamples have no estimate, which is too many to place "
            'the ends of the interval. Use method="profile".'
        )
        raise NoMaximumError(message.format(failed=failed, repeats=len(found)))
    if values[0] == values[-1] and len(values) > 1:
        message = _(
            "every resample gives the same estimate, {value:g}, so the bootstrap cannot see the "
            'uncertainty. Use method="profile".'
        )
        raise InvalidDataError(message.format(value=values[0]))
    share = (tail * (len(found) - 1) - failed) / max(len(values) - 1, 1)
    return percentiles(values, [share, 1 - share])
