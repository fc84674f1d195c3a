"""`fit_likelihood`: check its arguments, and hand them to the likelihood."""

import inspect
import warnings
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from mlecourse.errors import InvalidDataError
from mlecourse.estimation.fit import Fit
from mlecourse.families.declaration import Range
from mlecourse.families.validation import as_numbers
from mlecourse.language import _
from mlecourse.models.function.calls import Model, listed
from mlecourse.models.function.likelihood import Function

MAX_PARAMETERS = 100


def fit_likelihood(
    loglik: Callable[..., Any],
    start: Mapping[str, float],
    bounds: Mapping[str, tuple[float, float]] | None = None,
    fixed: Mapping[str, float] | None = None,
) -> Fit:
    """Maximise a log-likelihood that you wrote as a function of named parameters.

    It returns each observation's term, or only their sum. `start` gives a first value for each
    parameter, `bounds` the (low, high) of any that has limits, and `fixed` those that are known.
    Where the function gives nan or -inf, the search steps back. The result is the peak that the
    start leads to.

    >>> waits = np.array([1.0, 2.0, 5.0])
    >>> def exponential(rate):
    ...     return np.log(rate) - rate * waits
    >>> fit = fit_likelihood(exponential, start={"rate": 1}, bounds={"rate": (0, np.inf)})
    >>> round(fit.params["rate"], 4), round(fit.se["rate"], 4)
    (0.375, 0.2165)
    """
    if not callable(loglik):
        message = _("loglik must be a function of the parameters, but it is {value}.")
        raise InvalidDataError(message.format(value=repr(loglik)[:60]))
    held = _numbers(fixed or {}, "fixed")
    first = _numbers(start, "start") | held
    ranges = _ranges(bounds or {}, first, held)
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        model = Model(loglik, first, ranges, _count_terms(loglik, first))
        return Fit.of(Function(model), held)


def _numbers(values: Any, what: str) -> dict[str, float]:
    if not isinstance(values, Mapping) or len(values) > MAX_PARAMETERS:
        message = _('{what} must be a dictionary such as {{"mu": 1}}, with at most {limit} names.')
        raise InvalidDataError(message.format(what=what, limit=MAX_PARAMETERS))
    found = {name: as_numbers(value, f"{what}[{name!r}]") for name, value in values.items()}
    for name, number in found.items():
        if number.size != 1 or not np.isfinite(number).all():
            message = _("{name} must be one finite number, but it is {value}.")
            raise InvalidDataError(message.format(name=f"{what}[{name!r}]", value=number))
    return {name: number.item() for name, number in found.items()}


def _ranges(bounds: Any, first: dict[str, float], held: dict[str, float]) -> dict[str, Range]:
    ranges = dict.fromkeys(first, Range())
    for name, ends in dict(bounds).items():
        if name not in first:
            message = _("bounds names {name!r}, but the parameters are: {names}.")
            raise InvalidDataError(message.format(name=name, names=", ".join(first)))
        low, high = 0.0, 0.0
        if isinstance(ends, tuple | list) and len(ends) == 2:
            given = [
                -np.inf if ends[0] is None else ends[0],
                np.inf if ends[1] is None else ends[1],
            ]
            low, high = as_numbers(given, f"bounds[{name!r}]").tolist()
        if not low < high:
            message = _("a range is a pair (low, high) with low below high, but one is {ends}.")
            raise InvalidDataError(message.format(ends=ends))
        ranges[name] = span = Range(low, high, low > -np.inf, high < np.inf)
        if not span.contains(first[name]) or (name not in held and span.at_edge(first[name])):
            message = _(
                "{name} must start inside its bounds, {low:g} to {high:g}, but it is {value:g}."
            )
            raise InvalidDataError(message.format(name=name, low=low, high=high, value=first[name]))
    return ranges


def _check_arguments(loglik: Callable[..., Any], first: dict[str, float]) -> None:
    try:
        inspect.signature(loglik).bind(**first)
    except TypeError as error:
        message = _("the function must take the parameters by name ({names}), but: {problem}.")
        raise InvalidDataError(message.format(names=", ".join(first), problem=error)) from None


@np.errstate(all="ignore")
def _count_terms(loglik: Callable[..., Any], first: dict[str, float]) -> int:
    """How many terms the function returns at the start, where they must all be finite."""
    try:
        result = loglik(**{name: np.float64(value) for name, value in first.items()})
    except Exception as error:
        _check_arguments(loglik, first)
        message = _("the function raised {error!r} at the start, where {at}.")
        raise InvalidDataError(message.format(error=error, at=listed(first))) from error
    terms = as_numbers(result, _("the function's result"))
    if not terms.size or terms.squeeze().ndim > 1:
        message = _(
            "the function must return one number, or one for each observation, but its result "
            "has the shape {shape}. Check that a column has not been broadcast against a row."
        )
        raise InvalidDataError(message.format(shape=terms.shape))
    if not (finite := np.isfinite(terms)).all():
        message = _(
            "the log-likelihood must be finite at the start, but where {at} its term {index} "
            "of {count} is {value}. Start elsewhere, or check that observation."
        )
        index = finite.argmin()
        place = {"index": index + 1, "count": terms.size, "value": terms.flat[index]}
        raise InvalidDataError(message.format(at=listed(first), **place))
    return terms.size
