"""The likelihood that a plain function defines."""

import warnings
from collections.abc import Callable
from typing import Any, cast

import numpy as np

from mlecourse.errors import InvalidDataError
from mlecourse.estimation.fit import Fit
from mlecourse.estimation.likelihood import Likelihood, Nesting, Peak, none_found
from mlecourse.estimation.surface import Surface
from mlecourse.families.sample import Array
from mlecourse.language import N_, _
from mlecourse.models.function.calls import Calls, Model
from mlecourse.models.function.profile import Profile
from mlecourse.models.function.search import LEVEL, search
from mlecourse.models.function.surface import FunctionSurface

FAR_PROBES = (-300, -30, 30, 300)
"""So many standard errors out, a likelihood is all but 0, while its log is still falling."""
_CLIFF = N_(
    "The maximum is at the end of the values for which the function is finite, where the usual "
    "errors and intervals fail. If that is a limit on a parameter, give it in bounds=. If the "
    "support of the data depends on a parameter, declare a Family."
)


class Function(Likelihood):
    def __init__(self, model: Model) -> None:
        self.model, self.ranges = model, model.ranges
        name = getattr(model.function, "__name__", "<lambda>")
        self.name = "loglik" if name == "<lambda>" else name

    @property
    def n(self) -> float | None:
        return float(self.model.size) if self.model.size > 1 else None

    def maximise(self, fixed: dict[str, float]) -> Peak:
        free = [name for name in self.ranges if name not in fixed]
        found = search(self.model, self.model.start | fixed, free)
        params = found.params
        if (
            found.axes is None
            and abs(self.model.height(params) - self.model.height(params)) > LEVEL
        ):
            message = _(
                "the function gives different results for the same parameters. If it uses random "
                "numbers, draw them once, outside it."
            )
            raise InvalidDataError(message)
        if not found.is_maximum:
            advice = _(
                "The likelihood may have no peak, or a ridge along which the parameters cannot be "
                "told apart. Try another start, bounds, or fixing a parameter with fixed=. The "
                "function must return the log-likelihood, not its negative."
            )
            none_found(self.name, params, advice)
        if found.axes is None and self.model.counts is None:
            self.irregular = tuple(free)
        on_edge = found.at_cliff or any(self.ranges[name].at_edge(params[name]) for name in free)
        return Peak(params, fixed, "boundary" if on_edge else "estimate", found)

    def loglik(self, peak: Peak) -> float:
        return float(peak.solution.value)

    def has_ties(self, peak: Peak) -> bool:
        return bool(peak.solution.tied)

    def notes(self, peak: Peak) -> list[str]:
        if self._lacks_its_log(peak):
            note = _(
                "The function levels off at 0 away from its peak, as a likelihood does. If it is "
                "one, return its log: the errors, intervals and tests are wrong without it."
            )
            return [note]
        return [_(_CLIFF)] if peak.solution.at_cliff else []

    def _lacks_its_log(self, peak: Peak) -> bool:
        axes, top = peak.solution.axes, peak.solution.value
        if not (top > 0 and peak.status == "estimate" and peak.free and axes is not None):
            return False
        calls = Calls(self.model, peak.params, peak.free)
        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
            heights = [calls.at(calls.start + far * axes[0]).value for far in FAR_PROBES]
        return all(0 <= height < top / 2 for height in heights)

    def _inside(self, peak: Peak) -> dict[str, float]:
        """The peak, with any parameter on an edge moved a little way towards its start."""
        edges = [name for name in peak.free if self.ranges[name].at_edge(peak.params[name])]
        return peak.params | {k: 0.99 * peak.params[k] + 0.01 * self.model.start[k] for k in edges}

    def around(self, peak: Peak, free: tuple[str, ...]) -> Surface:
        if peak.solution.at_cliff:
            raise InvalidDataError(_(_CLIFF))
        axes = peak.solution.axes if peak.status == "estimate" else None
        return FunctionSurface(self.model, self._inside(peak), free, axes)

    def covariance(self, peak: Peak, free: tuple[str, ...], sandwich: bool) -> tuple[Array, Array]:
        if sandwich:
            return super().covariance(peak, free, sandwich)
        slopes = [self.ranges[name].slope(peak.params[name]) for name in free]
        return np.array(slopes, float), peak.solution.axes.T.dot(peak.solution.axes)

    def profile(self, peak: Peak, name: str) -> Callable[[Array], Array]:
        height = Profile(self.model, cast(Fit, peak), name, self._inside(peak))

        def heights(values: Array) -> Array:
            with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
                return np.array([height(value) for value in values])

        return heights

    def limits(self, peak: Peak, name: str, se: float, level: float) -> tuple[float, float]:
        if peak.solution.at_cliff:
            raise InvalidDataError(_(_CLIFF))
        return super().limits(peak, name, se, level)

    def resampled(self, rng: np.random.Generator) -> "Function":
        size = self.model.size
        counts = rng.multinomial(size, np.full(size, 1 / size))
        return Function(self.model._replace(counts=counts))

    def bootstrap(self, peak: Peak, repeats: int, seed: int | None) -> Any:
        if peak.solution.at_cliff:
            raise InvalidDataError(_(_CLIFF))
        nearby = Function(self.model._replace(start=self._inside(peak)))
        return Likelihood.bootstrap(nearby, peak, repeats, seed)

    def nesting(self, peak: Peak, simpler: Likelihood, null: Peak) -> Nesting | None:
        if peak.solution.at_cliff or getattr(null.solution, "at_cliff", False):
            return Nesting.MOVING_SUPPORT
        if not (isinstance(simpler, Function) and simpler.model.function is self.model.function):
            return Nesting.UNKNOWN
        if not peak.fixed.items() <= null.fixed.items():
            return None
        held = null.fixed.keys() & peak.free
        on_edge = any(self.ranges[name].at_edge(null.fixed[name]) for name in held)
        return Nesting.ON_EDGE if on_edge else Nesting.REGULAR
