"""Turn the data that a user passes into a `Sample`, or say what is wrong with it."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from mlecourse.errors import InvalidDataError
from mlecourse.families.declaration import Range
from mlecourse.families.family import Family, shown_name
from mlecourse.families.sample import Array, Sample
from mlecourse.families.validation import as_numbers, require
from mlecourse.language import _


@dataclass(frozen=True, eq=False)
class Between:
    """Values that are known only to lie between `low` and `high`."""

    low: Array
    high: Array
    row_labels: Any = None

    def __len__(self) -> int:
        return len(self.low)


def between(low: Any, high: Any) -> Between:
    """Values known only to lie in intervals. The result goes wherever data does.

    Equal ends give an exact value, and -inf or inf leaves an end open.

    >>> import mlecourse as mle
    >>> hours = between([0, 1, 2], [1, 2, np.inf])
    >>> round(mle.fit("exponential", hours, weights=[4, 2, 2]).params["rate"], 4)
    0.6931
    """
    check_labels(low=low, high=high)
    lows, highs = (np.atleast_1d(as_numbers(*end)) for end in ((low, "low"), (high, "high")))
    if lows.shape != highs.shape and np.ndim(low) and np.ndim(high):
        message = _("low has {lows} values, but high has {highs}.")
        raise InvalidDataError(message.format(lows=lows.size, highs=highs.size))
    lows, highs = np.broadcast_arrays(lows, highs)
    _check_ends(lows, highs, "low", "high")
    labels = _labels(low)
    return Between(lows, highs, _labels(high) if labels is None else labels)


def _check_ends(lows: Array, highs: Array, first: str, second: str) -> None:
    message = _("{name} is missing for {place}. For an open end, write -np.inf or np.inf.")
    require(~np.isnan(lows), lows, message, name=first)
    require(~np.isnan(highs), highs, message, name=second)
    message = _("{first} must not be above {second}, but for {place} they are {value} and {other}.")
    good = (lows <= highs) & (lows < np.inf) & (highs > -np.inf)
    require(good, lows, message, other=highs, first=first, second=second)


def _labels(column: Any) -> Any:
    return column.index if hasattr(column, "iloc") else getattr(column, "row_labels", None)


def check_labels(**columns: Any) -> None:
    """Rows are paired by position, so refuse pandas objects whose labels pair them otherwise."""
    seen: dict[str, Any] = {}
    for second, column in columns.items():
        if (labels := _labels(column)) is None:
            continue
        for first, earlier in seen.items():
            if not labels.equals(earlier) and set(labels) == set(earlier):
                message = _(
                    "{first} and {second} have the same row labels in different orders. Take both "
                    "from one table, or add .to_numpy() to pair them by position."
                )
                raise InvalidDataError(message.format(first=first, second=second))
        seen[second] = labels


def check_not_table(data: Any) -> None:
    if isinstance(data, Mapping):
        message = _(
            "the data must be a column of values, but it is a dictionary. For a table of counts, "
            "give the values as the data, and how often each was seen as weights=."
        )
        raise InvalidDataError(message)


def check_sample(
    family: Family,
    data: Any,
    weights: Any = None,
    censored: Any = None,
    fixed: Mapping[str, float] | None = None,
    many: bool = False,
    truncated: Any = None,
) -> Sample:
    """One sample, or with `many` one to a row, that the family could have produced."""
    sample = read_sample(family, data, weights, censored, fixed, many, truncated)
    return sample if sample.weights is None else sample.with_weights(sample.weights)


def read_sample(
    family: Family,
    data: Any,
    weights: Any,
    censored: Any,
    fixed: Mapping[str, float] | None,
    many: bool,
    truncated: Any,
) -> Sample:
    """The same, with the values of weight 0 still in their places."""
    window = _two_ends(truncated)
    if weights is not None or censored is not None or window:
        check_labels(data=data, weights=weights, censored=censored, **window)
    check_not_table(data)
    is_interval = isinstance(data, Between)
    x = _table(data.low if is_interval else as_numbers(data, "data"), many)
    weights, marks = check_weights(weights, x), _check_censored(censored, x)
    support = family.support_given(fixed or {})
    if is_interval or window or marks is not None:
        low, high = x, (_table(data.high, many) if is_interval else x)
        if marks is not None:
            if not is_interval and not (x >= support.low).all():
                _refuse_values(
                    family, Sample(np.where(x == support.low, support.middle, x), weights), support
                )
            high = np.where(marks, np.inf, high)
        sample = _incomplete(family, support, low, high, weights, window)
    else:
        sample = Sample(x, weights)
    whole = Sample(sample.x.ravel()) if many else sample
    inside = _is_inside(whole, support, family.support_moves)
    if not inside or (family.discrete and not np.array_equal(x, np.floor(x))):
        _refuse_values(family, sample, support)
    if family.in_gap is not None and sample.complete:
        message = _("the {family} family gives no probability to {place}, which is {value}.")
        require(
            ~family.in_gap(x) | (weights is not None and weights == 0),
            x,
            message,
            family=family.name,
        )
    return sample


def _table(x: Array, many: bool) -> Array:
    """The values, with a sample in each row."""
    if not many:
        x = x.reshape(-1) if x.ndim == 0 or x.shape[1:] == (1,) else x
        if x.ndim != 1:
            message = _(
                "the data must be one column of values, but its shape is {shape}. "
                "Pick a column, or use fit_many for a sample in each row."
            )
            raise InvalidDataError(message.format(shape=x.shape))
    elif x.ndim != 2:
        message = _("the samples must form a table with one in each row, but its shape is {shape}.")
        raise InvalidDataError(message.format(shape=x.shape))
    if x.size == 0:
        raise InvalidDataError(_("the data is empty: there is nothing to estimate from."))
    return x


def _two_ends(truncated: Any) -> dict[str, Any]:
    if truncated is None:
        return {}
    if not isinstance(truncated, tuple | list) or len(truncated) != 2:
        message = _("truncated must be a pair (low, high) such as (5, np.inf), but it is {value}.")
        raise InvalidDataError(message.format(value=repr(truncated)[:60]))
    low, high = truncated
    return {
        "truncated[0]": -np.inf if low is None else low,
        "truncated[1]": np.inf if high is None else high,
    }


def _incomplete(
    family: Family,
    support: Range,
    low: Array,
    high: Array,
    weights: Array | None,
    window_ends: dict[str, Any],
) -> Sample:
    """The sample for values that lie from `low` to `high`, and were seen through a window."""
    x, inexact, window = low, low != high, None
    if not np.isfinite(low[~inexact]).all() or np.isnan(low).any():
        _refuse_values(
            family, Sample(np.where(inexact & ~np.isnan(low), support.middle, x)), support
        )
    if window_ends:
        first, last = (beside(end, name, x, True) for name, end in window_ends.items())
        _check_ends(first, last, *window_ends)
        message = _("{place} is {value}, outside its truncation window from {other} to {last}.")
        overlap = np.where(inexact, (low < last) & (high > first), (low >= first) & (low <= last))
        require(
            overlap & (first < last),
            np.where(low > -np.inf, low, high),
            message,
            other=first,
            last=last,
        )
        low, high = np.maximum(low, first), np.minimum(high, last)
        window = _opened(first, last, support, True)
        window = window if any(np.isfinite(end).any() for end in window) else None
    if not inexact.any() and window is None:
        return Sample(x, weights)
    _check_tails(family, window is not None or bool((inexact & (high < np.inf)).any()))
    message = _(
        "the {family} family needs values in {range}, but {place} is from {value} to {other}."
    )
    possible = ~inexact | ((high > support.low) & (low < support.high))
    possible |= False if weights is None else weights == 0
    require(possible, low, message, other=high, family=shown_name(family.name), range=support)
    bounds = _opened(low, high, support, inexact & (not family.discrete))
    low, high = bounds
    has_low, has_high = low > -np.inf, high < np.inf
    if not (informative := has_low | has_high).all():  # "anywhere" is certain, so it says nothing
        weights = check_weights(informative * (1.0 if weights is None else weights), x)
    x = np.where(has_low, low, np.where(has_high, high, support.middle))
    if (closed := inexact & has_low & has_high).any():
        x[closed] = low[closed] / 2 + high[closed] / 2
    only_above = not (inexact & has_high).any()
    return Sample(
        x, weights, inexact if inexact.any() else None, None if only_above else bounds, window
    )


def _opened(low: Array, high: Array, support: Range, where: Any) -> tuple[Array, Array]:
    """Pairs in which a bound that no value could pass is no bound."""
    low = np.where(where & (low <= support.low), -np.inf, low)
    return low, np.where(where & (high >= support.high), np.inf, high)


def _check_tails(family: Family, beyond_right_censoring: bool) -> None:
    if family.discrete and (beyond_right_censoring or family.log_survival is None):
        message = _(
            "censored, binned and truncated data need a continuous family, and {family} is "
            "discrete. Write their probabilities in a Family, or in a function for fit_likelihood."
        )
    elif family.log_survival is None:
        message = _(
            "censored, binned and truncated data need the log of P(X > x). "
            "Declare the {family} family with log_survival=."
        )
    else:
        return
    raise InvalidDataError(message.format(family=shown_name(family.name)))


@np.errstate(all="ignore")
def _is_inside(sample: Sample, support: Range, needs_extremes: bool) -> bool:
    """Whether one row is in the support, judged by statistics that the fit will use again."""
    if needs_extremes or support.high < np.inf:
        return bool(support.contains(sample.low) and support.contains(sample.high))
    return math.isfinite(sample.mean) and (support.is_free or support.contains(sample.low))


def _refuse_values(family: Family, sample: Sample, support: Range) -> None:
    x = sample.x
    good = support.contains(x) & (x == np.floor(x) if family.discrete else True)
    if sample.weights is not None:  # a value of weight 0 was never observed
        good |= (sample.weights == 0) & np.isfinite(x)
    first = x.flat[np.argmin(good)]
    if not np.isfinite(first):
        message = _(
            "{place} is {value}, which is not a finite number. "
            "Correct it, or leave it out if it is missing."
        )
    elif family.discrete:
        message = _("the {family} family needs whole numbers in {range}, but {place} is {value}.")
    elif first == support.low == 0:
        message = _(
            "the {family} family needs values above 0, but {place} is {value}. "
            'If it stands for "too small to measure", say so with mle.between.'
        )
    else:
        message = _("the {family} family needs values in {range}, but {place} is {value}.")
    require(good, x, message, family=shown_name(family.name), range=support)


def beside(values: Any, what: str, x: Array, or_one: bool = False) -> Array:
    """A number for each value in x. With `or_one`, one number may stand for all."""
    found = as_numbers(values, what)
    if found.shape == (x.size, 1) and x.ndim == 1:
        found = found[:, 0]
    if found.shape == x.shape:
        return found
    if found.shape != x.shape[-1:] and not (or_one and found.ndim == 0):
        message = _("{what} needs an entry for each of the {count} values, but it has {given}.")
        given = found.size if found.ndim < 2 else found.shape
        raise InvalidDataError(message.format(what=what, count=x.shape[-1], given=given))
    return np.broadcast_to(found, x.shape)


def check_weights(weights: Any, x: Array) -> Array | None:
    if weights is None:
        return None
    found = beside(weights, "weights", x)
    message = _("weights are frequencies, 0 or more, but {place} has the weight {value}.")
    require((found >= 0) & (found < np.inf), found, message)
    if not found.any(-1).all():
        raise InvalidDataError(_("every weight is 0: there is nothing to estimate from."))
    return found


def _check_censored(censored: Any, x: Array) -> Array | None:
    if censored is None:
        return None
    found = beside(censored, "censored", x)
    message = _("censored must be true or false (1 or 0), but for {place} it is {value}.")
    require((found == 0) | (found == 1), found, message)
    return np.asarray(found == 1) if found.any() else None
