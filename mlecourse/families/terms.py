"""What an observation adds to the log-likelihood: a density, a tail, or a difference of tails."""

import functools
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from mlecourse.families.kernel import compile_form
from mlecourse.families.recipe import Form, Standard
from mlecourse.families.rows import Array, Params, across
from mlecourse.families.sample import Sample

THIN_TAIL = 1e-100
"""Below this chance of a lower value, the survival function is too close to 1 to be of use."""


class Group(NamedTuple):
    """Observations of one kind: "exact", "above" a bound, "below" one, or "between" two."""

    kind: str
    columns: Any
    """Where they stand in the sample."""
    bounds: tuple[Sample, ...]
    """The value, or the one or two finite bounds."""
    share: Any
    """Their share of each row. It is negative for truncation windows, whose chance divides."""


def groups(sample: Sample) -> list[Group]:
    """Sort a sample's observations, and then their truncation windows, by kind."""
    if sample.complete:
        return [Group("exact", np.s_[:], (sample,), 1.0)]
    if "groups" not in vars(sample):  # kept beside the sample's other statistics
        found = [*_by_kind(sample, sample.intervals, 1.0)]
        if sample.window is not None:
            found += _by_kind(sample, sample.window, -1.0)
        vars(sample)["groups"] = found
    return list(vars(sample)["groups"])


def _by_kind(sample: Sample, intervals: tuple[Array, Array], sign: float) -> Iterator[Group]:
    low, high = intervals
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
        values = [bound.take(columns, -1) for bound in bounds]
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
        if sample.simple:  # one origin for all, so that its rounding moves every value alike
            parts[0].log_origin = sample.log_origin
        yield Group(kind, columns, parts, sign * count / sample.total)


def standardise(
    form: Form, bounds: tuple[Sample, ...], params: Params, support: tuple[Any, Any] | None
) -> tuple[Standard, Array]:
    """A group in the form's units, and the x that its kernel takes.

    `support` is given if it moves with the parameters. A bound beyond it is as good as one on it.
    """
    if support is not None and bounds[0].censored is not None:
        clipped = [np.clip(bound.x, *map(across, support)) for bound in bounds]
        marks = np.ones(clipped[0].shape, bool)
        bounds = tuple(Sample(values, bounds[0].weights, marks) for values in clipped)
    standard = form.standardise(bounds[0], params)
    if len(bounds) == 1:
        return standard, standard.sample.x
    return standard, np.stack([standard.sample.x, form.standardise(bounds[1], params).sample.x])


@functools.lru_cache(maxsize=256)
def kernel(form: Form, kind: str, derivatives: bool) -> Callable[..., Any]:
    """The function that gives a group's terms. It is called as that of `compile_form` is."""
    if kind in ("exact", "above"):
        return compile_form(form, kind == "above", derivatives)
    if kind == "below" and form.log_cdf is not None:
        return compile_form(form.mirrored, True, derivatives)

    def tails(side: Form, x: Array, arguments: tuple[Any, ...]) -> Array:
        found = compile_form(side, True, derivatives)(np.asarray, 1.0, x, *arguments)
        return np.array(np.broadcast_arrays(*found, x)[:-1])

    def difference(total: Callable[..., Any], _share: Any, x: Array, *arguments: Any) -> list[Any]:
        upper = tails(form, x, arguments)
        if kind == "below":
            return [*map(total, _log_difference(np.zeros_like(upper), upper))]
        found = _log_difference(upper[:, 0], upper[:, 1])
        if form.log_cdf is not None and (thin := upper[0, 1] > -THIN_TAIL).any():
            lower = tails(form.mirrored, x, arguments)
            found = np.where(thin, _log_difference(lower[:, 1], lower[:, 0]), found)
        return [*map(total, found)]

    return difference


@functools.cache
def hessian_places(size: int) -> Array:
    """Where each entry of the Hessian stands among a kernel's outputs."""
    upper = np.zeros((size, size), int)
    upper[np.triu_indices(size)] = 1 + size + np.arange(size * (size + 1) // 2)
    return np.asarray(np.maximum(upper, upper.T))


_upper_half = functools.cache(lambda size: 1 + np.array(np.triu_indices(size)))


def _log_difference(larger: Array, smaller: Array) -> Array:
    """ln(e^a - e^b), from a and b. Each is a stack of a value, a gradient and half a Hessian."""
    gap = larger[0] - smaller[0]
    odds = 1 / np.expm1(gap)  # e^b / (e^a - e^b)
    change = np.where(odds > 0, larger - smaller, 0.0)
    found = larger + odds * change
    found[0] = larger[0] + np.log(-np.expm1(-gap))
    size = int((2 * len(found)) ** 0.5) - 1
    rows, columns = _upper_half(size)
    found[1 + size :] -= odds * change[rows] * ((1 + odds) * change[columns])
    return np.asarray(found)
