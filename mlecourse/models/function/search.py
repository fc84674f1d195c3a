"""Find a plain function's maximum: a smooth peak, an edge of its bounds, or a corner."""

from typing import NamedTuple

import numpy as np

from mlecourse.families.sample import Array
from mlecourse.models.function.calls import Calls, Model
from mlecourse.models.function.newton import climb
from mlecourse.models.function.secant import approach
from mlecourse.models.simplex import simplex_search

MOST_WITH_CORNERS = 12
"""With more parameters, a search without derivatives cannot be trusted to end at the peak."""
PROBES = 10.0 ** np.arange(-7, 4)
"""The distances at which a peak with corners is checked."""
LEVEL = 1e-6
"""Log-likelihoods that differ by less than this are level."""
NO_FALL, CLEAR_FALL = 1e-4 * LEVEL, 100 * LEVEL
NEAR_EDGE = 1e-4
"""A climb has run to a bound once it is this near, as a share of the start's distance."""
INWARDS = 10.0 ** -np.arange(1, 13)
"""The shares of that distance at which a maximum on a bound is checked."""
OVERFLOW = 1e250
"""A search that ends beyond this was stopped only by the range of a double."""
CORNER_GROWTH = 30
"""Ten times further from a corner, the fall is 10 times as large. From a smooth peak, 100 times."""


class Found(NamedTuple):
    """Where a search ends."""

    params: dict[str, float]
    value: float
    is_maximum: bool
    axes: Array | None = None
    """Steps along which the information is the identity. None if the peak is not smooth."""
    at_cliff: bool = False
    tied: bool = False


def search(model: Model, start: dict[str, float], free: list[str]) -> Found:
    end = with_derivatives(model, start, free)
    if end.is_maximum or len(free) > MOST_WITH_CORNERS:
        return end
    end = without_derivatives(model, end.params, free)
    if end.is_maximum:
        return end
    return _climb(model, end.params, free, bold=True)  # it may have found a way off a saddle


def with_derivatives(model: Model, start: dict[str, float], free: list[str]) -> Found:
    """A bold climb and, if that finds no maximum, a careful one."""
    first = _climb(model, start, free, bold=True)
    if first.is_maximum:
        return first
    second = _climb(model, start, free, bold=False)
    return second if second.is_maximum or second.value > first.value else first


def _climb(model: Model, start: dict[str, float], free: list[str], bold: bool) -> Found:
    calls = Calls(model, start, free)
    here, axes = calls.at(calls.start), np.diag(0.05 * calls.first_sizes)
    if not free:
        return Found(start, here.value, True, axes)
    if bold:
        here, axes = approach(calls, here, axes)
    top, peak_axes = climb(calls, here, axes)
    end = Found(calls.params(top.point), top.value, peak_axes is not None, peak_axes)
    return end if end.is_maximum else _on_edges(model, end, free)


def _on_edges(model: Model, end: Found, free: list[str]) -> Found:
    """A climb that ran to bounds has found the maximum, if the likelihood levels off at them."""
    edges, params = {}, dict(end.params)
    for name in free:
        span, value = model.ranges[name], params[name]
        edge = min(span.low, span.high, key=lambda bound: abs(bound - value))
        if abs(value - edge) < NEAR_EDGE * abs(model.start[name] - edge):
            for close in (edge, edge + (value - edge) / 1000):  # 0 ln 0 has only a limit
                if abs(model.height(params | {name: close}) - end.value) < CLEAR_FALL:
                    edges[name], params[name] = edge, close
                    break
    if not edges:
        return end
    found = search(model, params, [name for name in free if name not in edges])
    for name, edge in edges.items():
        inside = edge + INWARDS * (model.start[name] - edge)
        heights = [model.height(found.params | {name: value}) for value in inside]
        if not min(heights) + NO_FALL < found.value > max(*heights, end.value) - LEVEL:
            return end
    return found._replace(params=found.params | edges) if found.is_maximum else end


def without_derivatives(model: Model, start: dict[str, float], free: list[str]) -> Found:
    """Accept a point only if the likelihood falls on every side, and has a corner."""
    calls = Calls(model, start, free)
    top, kinds = calls.at(calls.start), set()
    for count in range(3):  # a spike keeps rising each time that the steps are made to suit it
        sizes = 0.1 * calls.sizes(top.point, np.diag(calls.first_sizes))
        point, settled = simplex_search(lambda at: calls.at(at).value, top.point, sizes)
        before, top = top, calls.at(point)
        if (is_level := count and top.value - before.value < LEVEL) or not settled:
            break
    settled = settled and bool(is_level) and np.spacing(abs(top.value)) < LEVEL
    params = calls.params(point)
    settled = settled and all(x == 0 or 1 / OVERFLOW < abs(x) < OVERFLOW for x in params.values())
    outwards = 0.1 * point * ~calls.is_log
    for axis in [*np.diag(sizes), *np.diag(-sizes), outwards] if settled else ():
        if axis.any():
            kinds.add(_way_down(-calls.rises(top, np.outer(PROBES, axis))))
    is_maximum = settled and "none" not in kinds and kinds != {"smooth"}
    return Found(params, top.value, is_maximum, None, "cliff" in kinds, "level" in kinds)


def _way_down(drops: Array) -> str:
    """How a function falls from a point: off a "cliff", from a "corner", after a "level" stretch,
    in a "smooth" way, or, if it never does or it first rises, "none"."""
    (fallen,) = np.nonzero(drops > CLEAR_FALL)
    if not len(fallen) or drops[: fallen[0]].min(initial=0) < -LEVEL:
        return "none"
    first = max(fallen[0], 1)
    if drops[0] > CLEAR_FALL and 1.01 < drops[1] / drops[0] < 1.25:  # as a log does from its pole
        return "none"
    if drops[1] == np.inf:
        return "cliff"
    if drops[first - 1] < NO_FALL and first > 1:
        return "level"
    near = drops[max(first - 2, 0) : first + 1]  # one ratio alone can be small on a curved ridge
    return "corner" if (near[1:] < CORNER_GROWTH * near[:-1]).all() else "smooth"
