"""A log-likelihood near its peak, and what follows from its shape: covariance and profiles."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any

import numpy as np

from mlecourse.estimation.newton import Derivatives, climb, identity, solve
from mlecourse.families.declaration import Range
from mlecourse.families.sample import Array, Params

LONGEST_LOG_STEP = 2.0
"""The most that one Newton step may change a log or a log-odds."""
LAST_STEPS = 8
"""How many steps an estimate may be from its peak."""
LEAST_INFORMATION = 1e-8
"""A direction with less than this share of the usual information is given this much."""
LEVEL = 1e-10
"""A search between walls ends when the log-likelihood changes by less."""
ON_A_WALL = 1e-6
"""How far rounding may leave such a search beyond a wall."""


class Surface(ABC):
    """The log-likelihood per observation, as a function of a step away from `origin`.

    A step is a vector that may be any size. It moves the parameter `free[i]` along the link of its
    range, by `units[free[i]]` times entry i of `mixing @ step`.
    """

    origin: Mapping[str, Any]
    free: tuple[str, ...]
    ranges: Mapping[str, Range]
    units: Mapping[str, Any]
    mixing: Array
    longest_step: Array
    """Finite for a coordinate that is a log or a log-odds."""
    total: Any
    """What the log-likelihood was divided by."""
    has_corners = False

    @abstractmethod
    def __call__(self, step: Array) -> Derivatives:
        """The value (less any constant), the gradient and the Hessian, for `newton.climb`."""

    @abstractmethod
    def loglik(self) -> float:
        """The log-likelihood at the origin, with all its constants."""

    @abstractmethod
    def score_products(self, step: Array) -> Array:
        """The sum, over the observations, of each one's score times its transpose."""

    @cached_property
    def walls(self) -> tuple[Array, Array] | None:
        """(A, b), if the model keeps its meaning only for steps with A @ step >= b."""
        return None

    def params(self, steps: Array) -> Params:
        """The parameter values that a step leads to, or that each of several does."""
        moves, found = self.mixing.dot(steps.T), dict(self.origin)
        for place, name in enumerate(self.free):
            found[name] = self.ranges[name].move(found[name], self.units[name] * moves[place])
        return found

    def information(self) -> tuple[Array, Array]:
        """The step to the peak, and the observed information there: nan if it is no peak.

        The step is usually nothing. It makes up for the rounding of an estimate at a large offset.
        """
        peak = climb(self, np.zeros(len(self.longest_step)), self.longest_step, LAST_STEPS)
        return peak.point, peak.hessian * (-self.total if peak.converged else np.nan)

    def covariance(self, sandwich: bool = False) -> tuple[Array, Array]:
        """The covariance, as units u and a matrix M: cov[i, j] = u[i] M[i, j] u[j].

        Kept apart, they give a standard error even where its square is too large for a double.
        """
        step, information = self.information()
        inverse = solve(information, identity(len(step)))[0]
        if sandwich:
            inverse = inverse @ self.score_products(step) @ inverse
        return np.array(self.slopes()), self.mixing.dot(inverse).dot(self.mixing.T)

    def slopes(self) -> list[Any]:
        """How far each free parameter goes, per unit of its entry in `mixing @ step`."""
        return [self.ranges[name].slope(self.origin[name]) * self.units[name] for name in self.free]

    @cached_property
    def _at_origin(self) -> tuple[float, Array]:
        """What the surface's value lacks of the log-likelihood, and the information."""
        value, _gradient, hessian = self(np.zeros(len(self.longest_step)))
        return float(self.loglik() - self.total * value), -self.total * hessian

    def loglik_at(self, step: Array) -> tuple[float, Array]:
        """The log-likelihood after a step, with all its constants, and its gradient."""
        value, gradient, _hessian = self(step)
        return self._at_origin[0] + self.total * value, self.total * gradient

    @cached_property
    def axes(self) -> Array:
        """Columns: steps of about one standard error, in independent directions."""
        information = self._at_origin[1].copy()
        if self.has_corners:  # the curvature between them says nothing of the peak's width
            information = self.score_products(np.zeros(len(information)))
            information += np.diag(information.diagonal()) / self.total
        diagonal = np.abs(information.diagonal())
        is_log = self.longest_step < np.inf  # there, an axis is at most 1 long
        diagonal = np.where(diagonal > 0, np.maximum(diagonal, is_log), self.total)
        np.fill_diagonal(information, diagonal)
        units = np.sqrt(diagonal)
        curvatures, axes = np.linalg.eigh(information / units / units[:, None])
        lengths = 1 / np.sqrt(np.maximum(np.abs(curvatures), LEAST_INFORMATION))
        return np.asarray(axes * lengths / units[:, None])

    def profile(self, name: str) -> Callable[[float], float]:
        """The highest log-likelihood with one parameter held, as a function of its value."""
        # Turn the axes so that only the first moves this parameter.
        along = self.mixing[self.free.index(name)] @ self.axes
        turned = self.axes @ np.linalg.qr(along[:, None], "complete")[0]
        first, others = turned[:, 0], turned[:, 1:]
        per_step = self.units[name] * self.mixing[self.free.index(name)] @ first
        link = self.ranges[name].link

        def best_others(distance: float, halvings: int = 12) -> tuple[Array, float]:
            def objective(point: Array) -> Derivatives:
                value, gradient, hessian = self(distance * first + others @ point)
                return value, gradient @ others, others.T @ hessian @ others

            start = np.zeros(others.shape[1])
            found = climb(objective, start, max(abs(distance), 1.0), steps=50)
            if not found.converged and halvings and abs(distance) > 4:  # go by stages
                start = 2 * best_others(distance / 2, halvings - 1)[0]
                again = climb(objective, start, abs(distance), steps=50)
                found = again if again.value > found.value else found
            return found.point, found.value

        def height(value: float) -> float:
            distance = (link(value) - link(self.origin[name])) / per_step
            if others.size:
                point, best = best_others(distance)
                found = self._at_origin[0] + self.total * best
                if self.walls and self.clearance(distance * first + others @ point).min() < 0:
                    found = self._best_within_walls(distance * first, others)
            else:
                found = self.loglik_at(distance * first)[0]
            return -np.inf if np.isnan(found) else found

        return height

    def clearance(self, step: Array) -> Array:
        """How far a step is inside each of the walls."""
        assert self.walls
        return np.asarray(self.walls[0] @ step - self.walls[1])

    def _best_within_walls(self, step: Array, directions: Array) -> float:
        """The highest log-likelihood after a step and any moves in these directions."""
        from scipy.optimize import minimize

        def fall(point: Array) -> tuple[float, Array]:
            loglik, gradient = self.loglik_at(step + directions @ point)
            return (-loglik, -gradient @ directions) if np.isfinite(loglik) else (np.inf, point)

        assert self.walls
        movable = np.abs(self.walls[0] @ directions).max(1) > ON_A_WALL  # not the held one's own

        def clearance(point: Array) -> Array:
            return self.clearance(step + directions @ point)[movable]

        inside = {"type": "ineq", "fun": clearance}
        settings = {"jac": True, "method": "SLSQP", "constraints": inside, "tol": LEVEL}
        # A point must be inside the walls to have a likelihood, so start from the nearest.
        origin = np.zeros(directions.shape[1])
        start = minimize(lambda point: (point @ point, 2 * point), origin, **settings).x
        found = minimize(fall, start, **settings)
        return -float(found.fun) if clearance(found.x).min(initial=0) > -ON_A_WALL else -np.inf
