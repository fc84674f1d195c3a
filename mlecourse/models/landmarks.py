"""The values of a parameter at which a search without derivatives first looks."""

from collections.abc import Callable

import numpy as np

from mlecourse.families import Family
from mlecourse.families.sample import Array, Params, Sample
from mlecourse.models.whole_numbers import LARGEST_COUNT

FEWEST_VALUES, MOST_VALUES, EFFORT = 17, 513, 2**20
"""How many of the data's own values are tried. A likelihood with corners may peak at any of them,
so then as many are as keep the terms to be summed within the effort."""
BEYOND = np.array([0.1, 1, 10, 1e3])
"""Further tries past the extremes, as multiples of the distance between them."""
LADDER = np.array([0.5, 1, 2, 3, 5, 8, 12, 20])
"""Steps each way from the middle of the range, for a parameter that is not in the data's units."""


def landmarks(family: Family, sample: Sample, fixed: Params, name: str, count: int) -> Array:
    """A sorted row for each problem: the data's values, the limits that they set, and a ladder."""
    span, ends = family.ranges[name], [sample.x] if sample.complete else sample.intervals
    marks = np.sort(np.atleast_2d(np.hstack([np.where(np.isfinite(e), e, sample.x) for e in ends])))
    wanted = EFFORT // (count * marks.shape[1]) if name in family.recipe.corners else 0
    wanted = min(np.clip(wanted, FEWEST_VALUES, MOST_VALUES), marks.shape[1])
    some = marks[:, np.linspace(0, marks.shape[1] - 1, wanted).round().astype(int)]
    first, last = marks[:, :1], marks[:, -1:]
    width = np.where(last > first, last - first, 1.0)
    if span.is_free:
        outer = [first - width * BEYOND, last + width * BEYOND]
    else:
        steps = np.minimum(width / span.slope(first) * BEYOND, 30 * BEYOND**0.25)
        outer = [span.move(first, -steps), span.move(last, steps)]
    parts = [some, *outer, np.array([[span.low, span.high]])]
    if family.recipe.refusals is None:
        steps = np.r_[-LADDER, 0, LADDER]
        parts.append(span.move(span.middle, np.sinh(steps) if span.is_free else steps)[None])
        if name in family.recipe.corners and np.isfinite(span.high - span.low):
            parts.append(np.linspace(span.low, span.high, wanted)[None])
        parts += [each[:, None] for each in support_limits(family, sample, fixed, name, count)]
    grid = np.hstack([np.broadcast_to(part, (count, part.shape[1])) for part in parts])
    low, high = span.low, span.high
    if name in family.whole:
        far = np.maximum(LARGEST_COUNT, 1e3 * np.abs(marks).max())
        grid = np.hstack([np.floor(grid), np.ceil(grid)])
        low = max(np.ceil(low) if span.has_low else np.floor(low) + 1, -far)
        high = min(np.floor(high) if span.has_high else np.ceil(high) - 1, far)
        grid = np.clip(grid, low, high)
    usable = np.isfinite(grid) & (grid >= low) & (grid <= high)
    spare = np.where(span.contains(first), first, span.middle)
    grid = np.sort(np.where(usable, grid, np.round(spare) if name in family.whole else spare))
    return np.unique(grid)[None] if count == 1 else grid


def support_limits(
    family: Family, sample: Sample, fixed: Params, name: str, count: int
) -> list[Array]:
    """Where the parameter puts an end of the support on the smallest or the largest value."""

    def is_possible(side: int) -> Callable[[Array], Array]:
        def test(values: Array) -> Array:
            params = fixed | {name: values}
            end = family.support_at(*(params.get(each, np.nan) for each in family.names))[side]
            return np.asarray(end >= sample.high if side else end <= sample.low)

        return test

    span = family.ranges[name]
    ends = np.clip([span.low, span.high], -1e150, 1e150)
    known = {*fixed, name}
    moved = [{each.name for each in end.free_symbols} for end in family.support.args[:2]]
    return [
        _last_possible(is_possible(side), *(np.full(count, end) for end in ends))
        for side, names in enumerate(moved)
        if name in names and names <= known
    ]


def _last_possible(test: Callable[[Array], Array], low: Array, high: Array) -> Array:
    """Bisect over the doubles themselves, so that the answer is right to the last bit."""

    def flipped(bits: Array) -> Array:  # a double's bits, as an integer in the same order, and back
        return np.where(bits < 0, np.iinfo(np.int64).min - bits, bits)

    at_low = test(low)
    left, right = (flipped(end.view(np.int64)) for end in (low, high))
    for _halving in range(64):
        middle = (left >> 1) + (right >> 1) + (left & right & 1)
        same = test(flipped(middle).view(float)) == at_low
        left, right = np.where(same, middle, left), np.where(same, right, middle)
    found = flipped(np.where(at_low, left, right)).view(float)
    return np.where(at_low == test(high), np.nan, found)
