"""The profile interval of a function of the parameters.

Its ends are the function's least and greatest values over the confidence region, where the
log-likelihood is within the cut-off of its peak.
"""

from collections.abc import Callable
from typing import NoReturn

import numpy as np

from mlecourse.errors import InvalidDataError
from mlecourse.estimation.surface import Surface
from mlecourse.families.sample import Array, Params
from mlecourse.language import _

FAR = 30.0
"""A step along a log that stands for going all the way to the edge."""
GRID = np.linspace(0, 1, 33)
ZOOMS = 12
"""Each is 16 times closer, so the last looks at neighbouring doubles."""
ROUNDING = 1e-13
"""The least error, in standard errors, that a computed value is taken to have."""
SETTLED = 1e-7
"""A fresh search that improves on the last by less than this confirms it."""
LEVEL = 1e-9
"""Values that differ by less than this share of a function's range are level."""
NEAR_EDGE = 1e-3
"""How closely the edge of the region is located, when it serves only as a start or a check."""
LONGEST = 1e6
"""The most that a point is stretched or shrunk to find that edge."""


def over_path(function: Callable[[Array], Array]) -> list[float]:
    """The least and greatest value of a function on [0, 1]. At a pole, that is infinite."""
    first = function(GRID)
    finite = first[np.isfinite(first)]
    size = np.ptp(finite) + ROUNDING * np.abs(finite).max() if len(finite) else 0.0
    found = []
    for side in (-1, 1):
        grid, values, best = GRID, side * first, []
        for zoom in range(ZOOMS):
            values = np.where(np.isnan(values), -np.inf, values)
            place = int(values.argmax())
            best.append(values[place])
            low, high = max(place - 1, 0), min(place + 1, len(GRID) - 1)
            if zoom > 1 and best[-1] - min(values[low], values[high]) < LEVEL * size:
                break  # the function is level here
            grid = grid[low] + (grid[high] - grid[low]) * GRID
            values = side * function(grid)
        keeps_growing = len(best) == ZOOMS and best[-1] - best[ZOOMS // 2] > size / 2
        found.append(side * (np.inf if keeps_growing else max(best)))
    if found == [-np.inf, np.inf] and np.isfinite(first[[0, -1]]).all():
        _refuse_pole()
    return found


def _refuse_pole() -> NoReturn:
    message = _(
        "this function has no interval: it jumps from one infinity to the other at parameter "
        "values that the data allows, as a ratio does when its denominator could be 0. So the "
        "data allows values of any size. Ask for its reciprocal or its parts, or get more data."
    )
    raise InvalidDataError(message)


def over_region(
    surface: Surface, function: Callable[[Params], Array], lowest: float
) -> list[float]:
    """The least and greatest value where the log-likelihood is `lowest` or more."""
    return [side * _Region(surface, function, lowest, side).highest() for side in (-1, 1)]


class _Region:
    """The search for one end. A point is a vector of standard errors away from the estimate."""

    def __init__(
        self, surface: Surface, function: Callable[[Params], Array], lowest: float, side: int
    ):
        self.surface, self.function, self.lowest, self.side = surface, function, lowest, side
        self.axes, self.size = surface.axes, surface.axes.shape[1]
        self.furthest = np.where(surface.longest_step < np.inf, FAR, np.inf)
        self.nudges = np.r_[np.zeros((1, self.size)), np.eye(self.size), -np.eye(self.size)]
        self.allowed = max(surface.loglik_at(np.zeros(self.size))[0] - lowest, SETTLED)
        self.last: tuple[bytes, tuple[float, Array]] | None = None

    def values(self, points: Array) -> Array:
        steps = np.clip(points @ self.axes.T, -self.furthest, self.furthest)
        return self.side * self.function(self.surface.params(steps))

    def slope(self, values: Array, nudge: float) -> Array:
        return np.asarray((values[1 : self.size + 1] - values[self.size + 1 :]) / (2 * nudge))

    def room(self, point: Array) -> tuple[float, Array]:
        """Positive inside the region, with its gradient. The log keeps it tame far outside."""
        if self.last is None or self.last[0] != point.tobytes():
            step = self.axes @ point
            loglik, gradient = self.surface.loglik_at(np.clip(step, -self.furthest, self.furthest))
            gradient = (gradient * (np.abs(step) < self.furthest)) @ self.axes
            drop = max(self.lowest + self.allowed - loglik, -0.5)
            found = np.log1p(self.allowed) - np.log1p(drop), gradient / (1 + drop)
            usable = np.isfinite(loglik + gradient.sum())
            self.last = point.tobytes(), (found if usable else (-1e3, -point))
        return self.last[1]

    def edge(self, point: Array) -> Array:
        """The last point of the region in the direction of this one, to a part in a thousand."""
        inner, outer, scale = 0.0, np.inf, 1.0
        while outer - inner > NEAR_EDGE * inner and 1 / LONGEST < scale < LONGEST:
            if self.room(scale * point)[0] >= -SETTLED:
                inner = scale
            else:
                outer = scale
            scale = 1.5 * inner if outer == np.inf else (inner + outer) / 2
        return inner * point

    def along_parameters(self) -> Array:
        """The directions in which each parameter rises and falls fastest."""
        directions = self.surface.mixing @ self.axes
        directions /= np.linalg.norm(directions, axis=1, keepdims=True)
        return np.r_[directions, -directions]

    def has_pole_before(self, point: Array) -> bool:
        return over_path(lambda share: self.values(share[:, None] * point))[1] == np.inf

    def highest(self) -> float:
        from scipy.optimize import minimize

        around = self.values(self.nudges / 10)
        centre, slope = around[0], self.slope(around, 0.1)
        if np.isposinf(around).any():
            return np.inf
        unit = float(np.abs(slope).max()) or float(np.abs(around - centre).max()) or 1.0
        noise = max(ROUNDING, 2 * np.spacing(abs(centre)) / unit)  # the function's rounding
        for values in self.surface.params(self.nudges / 10 @ self.axes.T).values():
            if (error := 5 * np.ptp(values)) > 0:  # and each parameter's
                noise = max(noise, np.spacing(abs(values[0])) / 2 / error)
        nudge, visited = np.cbrt(10 * noise), []

        def objective(point: Array) -> tuple[float, Array]:
            # asinh leaves the extremes where they are, and tames a function that explodes.
            near = -np.arcsinh((self.values(point + nudge * self.nudges) - centre) / unit)
            if self.room(point)[0] > -0.1:
                visited.append((near[0], point.copy()))
            return near[0], self.slope(near, nudge)

        uphill = slope / unit if slope.any() else np.ones(self.size)
        point = self.edge(uphill / np.linalg.norm(uphill) * np.sqrt(2 * self.allowed))
        if self.has_pole_before(point):
            return np.inf
        inside = {"fun": lambda at: self.room(at)[0], "jac": lambda at: self.room(at)[1]}
        limits = [inside | {"type": "ineq"}]
        if self.surface.walls:
            limits.append(
                {"type": "ineq", "fun": lambda at: self.surface.clearance(self.axes @ at)}
            )
        settings = {"constraints": limits, "options": {"ftol": noise}}
        last, tolerance = np.inf, max(SETTLED, 3 * noise)
        for _restart in range(6):
            result = minimize(objective, point, jac=True, method="SLSQP", **settings)
            point, (room, inwards) = result.x, self.room(result.x)
            if -NEAR_EDGE < room < -SETTLED:  # a large sample's rounding can strand it just outside
                point = point - room * inwards / (inwards @ inwards)
            if settled := max(-self.room(point)[0], abs(result.fun - last)) < tolerance:
                break
            last = result.fun
        # A search is drawn to a pole, and may stop at it, leap over it or wander beside it.
        best, best_point = min([(np.inf, point), *visited], key=lambda each: each[0])
        if best < -FAR / 2 and (np.abs(self.axes @ best_point) > self.furthest - 1).any():
            return np.inf
        is_plain = settled and self.room(point)[0] < NEAR_EDGE and result.fun < best + 0.5
        directions = [] if is_plain else [best_point, *self.along_parameters()]
        if any(self.has_pole_before(self.edge(direction)) for direction in directions):
            return np.inf
        if settled:
            return np.inf if self.has_pole_before(point) else float(self.values(point[None])[0])
        message = _(
            "the profile of this function could not be followed to the end of its interval. "
            'It may jump, or be undefined near the estimate. Try method="bootstrap".'
        )
        raise InvalidDataError(message)
