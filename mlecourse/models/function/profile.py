"""The highest value of a plain function with one parameter held."""

from math import copysign, inf

from mlecourse.estimation.fit import Fit
from mlecourse.models.function.calls import Model
from mlecourse.models.function.search import with_derivatives, without_derivatives

STEEP_DROP = 4.0
LEVELLED = 1e5
"""A profile that is still high so many standard errors out has reached its limit."""


class Profile:
    """It is followed outwards from `inside`, which is the peak or just inside its edges."""

    def __init__(self, model: Model, fit: Fit, name: str, inside: dict[str, float]) -> None:
        self.model, self.name, self.inside, self.estimate = model, name, inside, fit.params[name]
        self.others = [each for each in fit.free if each != name]
        has_corners = fit.likelihood.irregular and self.others
        self.climb = without_derivatives if has_corners else with_derivatives
        self.high, self.far = fit.loglik - STEEP_DROP, LEVELLED * fit.se[name]
        self.solved = {self.estimate: (inside, fit.loglik)}

    def __call__(self, value: float) -> float:
        if abs(value - self.estimate) > self.far:  # there, the function may have lost its digits
            limit = self._height(self.estimate + copysign(self.far, value - self.estimate))
            if limit > self.high:
                return limit
        return self._height(value)

    def _height(self, value: float, halvings: int = 6) -> float:
        low, high = sorted([self.estimate, value])
        nearest = min((x for x in self.solved if low <= x <= high), key=lambda x: abs(x - value))
        params, last = self.solved[nearest]
        if nearest == value:
            return last
        params, found = params | {self.name: value}, -inf
        if self.model.height(params) > -inf:
            params, found, *_rest = self.climb(self.model, params, self.others)
        # One stride may have lost the ridge, or the domain. Then go by stages.
        is_lost = found == -inf or (last > self.high and found < last - STEEP_DROP)
        can_halve = is_lost and self.others and halvings
        if can_halve and self._height((nearest + value) / 2, halvings - 1) > -inf:
            return self._height(value, halvings - 1)
        if found > -inf:
            edges = [key for key in self.others if self.model.ranges[key].at_edge(params[key])]
            self.solved[value] = params | {key: self.inside[key] for key in edges}, found
        return found
