"""A sample, or a batch with one to a row, and the statistics that families estimate from.

The same code serves both. For one sample, a statistic or a parameter is a numpy scalar, which is
several times quicker than an array. For a batch it has an entry for each row, or one for all.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, wraps
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Params = dict[str, Any]
T = TypeVar("T")
ROWS_AT_ONCE = 2**17
"""How many values' worth of rows go through a calculation together. It bounds memory."""
PIECE = 2**15
"""Values summed at once: few enough to stay in the processor's cache."""
SHORT_ROW = 512
"""A row of at most this many values loses no digits to being summed from left to right."""
SAME_SHARE = 1e-14
"""Shares of a sample that differ by less than this are equal but for rounding."""
SAFE_TO_SQUARE = 1e140
Pair = tuple[Array, Array]


@dataclass(eq=False)
class Sample:
    """Values, their frequencies, and which are not known exactly: arrays of n, or of (rows, n).

    One sample stands for any number of rows. Every value in a row was observed, so a row's extremes
    need no regard for the weights.
    """

    x: Array
    weights: Array | None = None
    censored: Array | None = None
    """Where the true value lies above x or, if there are `bounds`, between them."""
    bounds: Pair | None = None
    """(low, high), infinite at an open end. x is then a typical value inside."""
    window: Pair | None = None
    """(low, high): outside these, a value would never have been recorded."""

    def __post_init__(self) -> None:
        self.size = self.x.shape[-1]
        self.whole: Sample | None = None  # the right-censored sample of which this is a part
        self.statistics: dict[Any, Any] = {}
        # The number of observations in each row
        self.total: Any = np.float64(self.size) if self.weights is None else self.weights.sum(-1)
        # A recipe takes only a simple sample: one that is complete but for right-censoring.
        self.simple = self.bounds is None and self.window is None
        self.complete = self.simple and self.censored is None

    def count(self, params: Mapping[str, Any]) -> int | None:
        """How many problems the sample makes with these parameters; None if there is no batch."""
        count = len(self.x) if self.x.ndim == 2 else None
        for value in params.values():
            if isinstance(value, np.ndarray) and value.ndim and count in (None, 1):
                count = len(value)
        return count

    def _rearranged(self, change: Callable[[Array], Array]) -> "Sample":
        return Sample(
            change(self.x),
            None if self.weights is None else change(self.weights),
            None if self.censored is None else change(self.censored),
            self.bounds and (change(self.bounds[0]), change(self.bounds[1])),
            self.window and (change(self.window[0]), change(self.window[1])),
        )

    def rows(self, rows: Any) -> "Sample":
        """One of the rows, or some."""
        if self.x.ndim == 1 or (len(self.x) == 1 and not isinstance(rows, int)):
            return self
        return self._rearranged(lambda each: each[rows if len(each) > 1 else 0])

    def columns(self, columns: Any) -> "Sample":
        """Some of the observations."""
        return self._rearranged(lambda each: each[..., columns])

    def as_batch(self) -> "Sample":
        return self._rearranged(np.atleast_2d)

    def one_by_one(self) -> "Sample":
        """Each observation of a single sample as a row of its own, without its weight."""
        return replace(self, weights=None)._rearranged(lambda each: each[:, None])

    def with_values(self, x: Array) -> "Sample":
        return Sample(x, self.weights, self.censored)

    def with_weights(self, weights: Array) -> "Sample":
        """Values of weight 0 go. A row that is left shorter than others repeats its first value."""
        if weights.shape == self.x.shape and weights.all():
            return replace(self, weights=weights)
        if weights.ndim == 1:
            return replace(self, weights=weights).columns(weights > 0)
        order = np.argsort(weights == 0, kind="stable")[:, : np.count_nonzero(weights, 1).max()]
        weights = np.take_along_axis(weights, order, 1)
        columns = np.where(weights > 0, order, order[:, :1])
        found = replace(self, weights=None)._rearranged(
            lambda each: np.take_along_axis(np.atleast_2d(each), columns, 1)
        )
        return replace(found, weights=weights)

    @property
    def complete_rows(self) -> Any:
        return (self.event_share == 1) & (self.window is None)

    @property
    def intervals(self) -> Pair:
        """The (low, high) of each observation. They are equal for an exact value."""
        if self.bounds is not None:
            return self.bounds
        return self.x, self.x if self.censored is None else np.where(self.censored, np.inf, self.x)

    @property
    def groups(self) -> list["Group"]:
        """The observations, and then their truncation windows, sorted by kind."""
        return [Group("exact", np.s_[:], (self,), 1.0)] if self.complete else self._kinds

    @cached_property
    def _kinds(self) -> list["Group"]:
        windows = [] if self.window is None else _by_kind(self, self.window, -1.0)
        return [*_by_kind(self, self.intervals, 1.0), *windows]

    def average(self, values: Array) -> Any:
        """Each row's mean of `values`, counting frequencies."""
        return _row_sums(values if self.weights is None else values * self.weights) / self.total

    def averages(self, terms: Callable[[Array], Sequence[Array]]) -> Any:
        """The `average` of each array that `terms` makes from x, a cache-sized piece at a time."""
        if self.size <= PIECE:
            return [self.average(values) for values in terms(self.x)]
        sums = 0.0
        for x, weights in self._pieces():
            sums += np.array([_row_sums(a if weights is None else a * weights) for a in terms(x)])
        return sums / self.total

    def _pieces(self) -> Iterator[tuple[Array, Array | None]]:
        for left in range(0, self.size, PIECE):
            part = np.s_[..., left : left + PIECE]
            yield self.x[part], None if self.weights is None else self.weights[part]

    @property
    def event_share(self) -> Any:
        """The share of each row that is not censored."""
        return np.float64(1) if self.censored is None else self.average(~self.censored)

    @cached_property
    def low(self) -> Any:
        return self.x[self.x.argmin()] if self.x.ndim == 1 else self._of_each_row(np.minimum)

    @cached_property
    def high(self) -> Any:
        return self.x[self.x.argmax()] if self.x.ndim == 1 else self._of_each_row(np.maximum)

    def _of_each_row(self, extreme: np.ufunc) -> Array:
        # Across many short rows, reduceat has a fraction of the overhead of reduce.
        return np.asarray(extreme.reduceat(self.x.ravel(), np.arange(0, self.x.size, self.size)))

    @property
    def constant(self) -> Any:
        """Whether all of a row's values are equal."""
        same = self.x.T[0] == self.x.T[-1]
        return self.low == self.high if some(same) else same

    @cached_property
    def mean(self) -> Any:
        mean = self.average(self.x)
        if not every(abs(mean) < np.inf):  # the sum may have overflowed
            mean = self.average(self.x * 2.0**-128) * 2.0**128
        return where(self.constant, self.x.T[0], mean)

    @cached_property
    def sd(self) -> Any:
        """The standard deviation, with divisor n."""
        drift = square = 0.0
        for x, weights in self._pieces():
            distances = x - across(self.mean)
            counted = distances if weights is None else distances * weights
            drift += _row_sums(counted) / self.total
            square += np.vecdot(counted, distances) / self.total
        sd = np.sqrt(square - drift * drift)  # the drift is the rounding error of `mean`
        safe = (sd > 1 / SAFE_TO_SQUARE) & (sd < SAFE_TO_SQUARE)
        if not (every(safe) or every(safe | self.constant)):
            # The squares left the range of doubles: rescale, exactly, by a power of two.
            power = np.frexp(np.maximum(-self.low, self.high))[1]
            if some(power):
                return np.ldexp(self.with_values(np.ldexp(self.x, -across(power))).sd, power)
        return sd

    @cached_property
    def _sorted(self) -> tuple[Array, Array | None]:
        if self.weights is None:
            return np.sort(self.x), None
        order = np.argsort(self.x)
        running = np.take_along_axis(self.weights, order, -1).cumsum(-1)
        return np.take_along_axis(self.x, order, -1), running

    def quantiles(self, shares: Any) -> list[Any]:
        """For each share, the first value at which the running frequency exceeds it."""
        values, running = self._sorted
        if running is None:
            return [values.T[int(share * self.size)] for share in shares]
        places = np.stack([(running <= share * running[..., -1:]).sum(-1) for share in shares], -1)
        return list(np.take_along_axis(values, places, -1).T)

    @cached_property
    def middle(self) -> tuple[Any, Any]:
        """The lower and the upper median."""
        if self.weights is None and (n := self.size) > PIECE:  # no need to sort them all
            parted = np.partition(self.x, n // 2)
            return parted[..., : n // 2 + n % 2].max(-1), parted.T[n // 2].copy()
        lower, upper = self.quantiles([0.5 - SAME_SHARE, 0.5 + SAME_SHARE])
        return lower, upper

    @property
    def median(self) -> Any:
        lower, upper = self.middle
        return where(lower == upper, lower, lower / 2 + upper / 2)


class Group(NamedTuple):
    """Observations of one kind: "exact", "above" a bound, "below" one, or "between" two."""

    kind: str
    columns: Any
    """Where they stand in the sample."""
    bounds: tuple[Sample, ...]
    """The value, or the one or two finite bounds."""
    share: Any
    """Their share of each row. It is negative for truncation windows, whose chance divides."""


def _by_kind(sample: Sample, intervals: Pair, sign: float) -> Iterator[Group]:
    low, high = intervals
    whole = Sample(sample.x) if sample.simple else None
    has_low, has_high = low > -np.inf, high < np.inf
    kinds = {
        "exact": (low == high, [low]),
        "above": (has_low & ~has_high, [low]),
        "below": (has_high & ~has_low, [high]),
        "between": (has_low & has_high & (low < high), [low, high]),
    }
    for kind, (chosen, bounds) in kinds.items():
        (columns,) = np.nonzero(chosen if chosen.ndim == 1 else chosen.any(0))
        if not len(columns):
            continue
        is_all = chosen.shape == columns.shape  # then a large sample is spared a copy
        values = bounds if is_all else [bound.take(columns, -1) for bound in bounds]
        weights = None if sample.weights is None else sample.weights.take(columns, -1)
        count = len(columns) if weights is None else weights.sum(-1)
        if chosen.ndim == 2:  # rows differ, so give the others no weight and a harmless value
            chosen = chosen[:, columns]
            rows, first = np.arange(len(chosen)), chosen.argmax(1)
            for each in values:
                spare = np.where(chosen[rows, first], each[rows, first], each[chosen][0])
                np.copyto(each, spare[:, None], where=~chosen)
            weights = chosen * (1.0 if weights is None else weights)
            count = weights.sum(1)
            weights = np.where(count[:, None] > 0, weights, 1.0)
        marks = None if kind == "exact" else np.ones(values[0].shape, bool)
        parts = tuple(Sample(each, weights, marks) for each in values)
        parts[0].whole = whole
        yield Group(kind, np.s_[:] if is_all else columns, parts, sign * count / sample.total)


def _row_sums(values: Array) -> Any:
    if values.ndim == 2 and values.shape[1] <= SHORT_ROW:
        return values.dot(np.ones(values.shape[1]))
    return np.add.reduce(values, -1)  # in pairs, which keeps a long row accurate


def statistic(compute: Callable[[Sample], T]) -> Callable[[Sample], T]:
    """Let a sample remember what this function makes of it."""

    @wraps(compute)
    def remembered(sample: Sample) -> T:
        if remembered not in sample.statistics:
            sample.statistics[remembered] = compute(sample)
        found: T = sample.statistics[remembered]
        return found

    return remembered


def some(holds: Any) -> bool:
    return bool(np.count_nonzero(holds) if isinstance(holds, np.ndarray) else holds)


def every(holds: Any) -> bool:
    return bool(np.count_nonzero(holds) == holds.size if isinstance(holds, np.ndarray) else holds)


def where(holds: Any, yes: Any, no: Any) -> Any:
    if isinstance(holds, np.ndarray):
        return np.where(holds, yes, no)
    return yes if holds else no


def across(value: Any) -> Any:
    """Each row's value, set beside every observation in the row."""
    return value[..., None] if isinstance(value, np.ndarray) else value


def in_rows(value: Any, rows: Any) -> Any:
    """A value in one row, or in some."""
    if not (isinstance(value, np.ndarray) and value.ndim):
        return value
    if len(value) > 1:
        return value[rows]
    return value[0] if isinstance(rows, int) else value


def pick(params: Mapping[str, Any], rows: Any) -> Params:
    return {name: in_rows(value, rows) for name, value in params.items()}


def filled(params: Mapping[str, Any], count: int | None) -> Params:
    """A copy with a value for each of `count` rows, or with scalars if that is None."""
    if count is None:
        return {name: np.float64(value) for name, value in params.items()}
    return {name: np.full(count, value, float) for name, value in params.items()}


def row_blocks(count: int, width: int) -> list[slice]:
    """Slices that cut `count` rows of `width` values into manageable blocks."""
    step = max(1, ROWS_AT_ONCE // width)
    return [slice(start, start + step) for start in range(0, count, step)]
