"""Fit a mixture of normal distributions."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from math import log, pi
from typing import Any

import numpy as np

from mlecourse.errors import InvalidDataError, NoMaximumError
from mlecourse.estimation.fit import Fit
from mlecourse.estimation.likelihood import Likelihood, Nesting, Peak
from mlecourse.estimation.surface import LONGEST_LOG_STEP, Surface
from mlecourse.families import get_family
from mlecourse.families.functions import special
from mlecourse.families.observations import check_sample
from mlecourse.families.ranges import Range
from mlecourse.families.sample import Array, Sample
from mlecourse.families.validation import as_numbers, check_count
from mlecourse.language import _
from mlecourse.models.distribution import check_shares
from mlecourse.models.independent import Independent
from mlecourse.models.mixture.climbs import Tally, derivatives, em_step, scores
from mlecourse.models.mixture.search import Found, search

MAX_COMPONENTS, MAX_STARTS = 20, 1000
RANGES = {"weight": Range(0.0, 1.0), "mu": Range(), "sigma": Range(0.0)}
LEAST_RISE = 1e-6
"""The history stops where a step of EM gains less."""
LEAST_WEIGHT = 1e-9
NARROWEST = 0.1
"""In a profile, no other sigma falls below this share of the least fitted one."""


@dataclass(frozen=True, eq=False)
class Step:
    """A mixture: the maximum, or one on the way to it."""

    weights: Array
    mu: Array
    sigma: Array
    loglik: float

    def _z(self, x: Any) -> Array:
        return np.asarray((as_numbers(x, "x")[..., None] - self.mu) / self.sigma)

    @np.errstate(all="ignore")
    def density(self, x: Any) -> Any:
        return np.exp(-(self._z(x) ** 2) / 2) @ (self.weights / self.sigma) / np.sqrt(2 * pi)

    def cdf(self, x: Any) -> Any:
        return special().ndtr(self._z(x)) @ self.weights

    def quantile(self, q: Any) -> Any:
        """By bisection, between the components' own quantiles."""
        shares = check_shares(q, "q")
        ends = self.mu + self.sigma * special().ndtri(shares)[..., None]
        low, high = ends.min(-1), ends.max(-1)
        for _halving in range(60):
            middle = low / 2 + high / 2
            below = self.cdf(middle) < shares
            low, high = np.where(below, middle, low), np.where(below, high, middle)
        return high[()]


def fit_mixture(x: Any, components: int = 2, starts: int = 10, seed: int | None = 0) -> Fit:
    """The highest proper maximum that EM finds from several seeded starts.

    The likelihood is unbounded as a component shrinks onto one value, and has many low peaks at
    which one sits on a chance clump. So a small or narrow component counts only if it is more than
    the others would give by chance. Raises `NoMaximumError` if no such maximum is found.

    >>> import mlecourse as mle
    >>> fit_mixture(mle.load("old_faithful")["waiting_min"]).mu.round(1).tolist()
    [54.6, 80.1]
    """
    components = _at_most("components", components, MAX_COMPONENTS)
    starts = _at_most("starts", starts, MAX_STARTS)
    sample = check_sample(get_family("normal"), x)
    if not sample.complete:
        raise InvalidDataError(
            _("a mixture needs exact values. For intervals, use fit_likelihood.")
        )
    return Fit.of(Mixture(sample, components, starts, seed), {})


def _at_most(name: str, value: int, limit: int) -> int:
    if (count := check_count(name, value)) > limit:
        message = _("{name} is {value}, and the limit is {limit}.")
        raise InvalidDataError(message.format(name=name, value=count, limit=limit))
    return count


class Mixture(Likelihood):
    """The components are numbered in order of rising mean."""

    name, discrete = "mixture", False
    sample: Sample

    def __init__(self, sample: Sample, components: int, starts: int, seed: int | None) -> None:
        self.sample, self.components, self.starts, self.seed = sample, components, starts, seed
        numbers = range(1, components + 1)
        self.ranges = {f"{name}{k}": span for name, span in RANGES.items() for k in numbers}
        distinct, counts = np.unique(sample.x, return_counts=True)
        self.unit = float(np.ldexp(1.0, np.frexp(np.abs(distinct).max())[1] - 1))
        self.data = Tally(distinct / self.unit, counts / counts.sum())
        self.units = np.array([[1.0], [self.unit], [self.unit]])

    @property
    def label(self) -> str:
        return _("{count}-component normal mixture").format(count=self.components)

    def maximise(self, fixed: dict[str, float]) -> Peak:
        n = self.sample.size
        if self.components == 1:
            single = Independent(get_family("normal"), self.sample)
            peak = (
                np.array([[1.0], *([x] for x in single.maximise({}).params.values())]) / self.units
            )
            found: Found | None = Found(peak, peak, -0.5 - log(peak[2, 0]), 0.0)
            fixed = {"weight1": 1.0}
        else:
            found = search(
                self.data, n, self.components, self.starts, np.random.default_rng(self.seed)
            )
        if found is None:
            message = _(
                "the search found no proper maximum for {components} components on these {n} "
                "values. A component always collapsed onto one value, or sat on a chance clump of "
                "a few, or became the same as another. Try fewer components, and look for outliers "
                "and ties."
            )
            raise NoMaximumError(message.format(components=self.components, n=n))
        params = dict(zip(self.ranges, (found.peak * self.units).ravel().tolist(), strict=True))
        return Peak(params, fixed, "estimate", found)

    def _loglik(self, height: float) -> float:
        return float(self.sample.total * (height - log(2 * pi) / 2 - log(self.unit)))

    def loglik(self, peak: Peak) -> float:
        return self._loglik(peak.solution.height)

    def dimension(self, peak: Peak) -> int:
        return 3 * self.components - 1

    def around(self, peak: Peak, free: tuple[str, ...]) -> Surface:
        return _MixtureSurface(self, peak)

    def resampled(self, rng: np.random.Generator) -> "Mixture":
        drawn = Sample(rng.choice(self.sample.x, self.sample.x.shape))
        return Mixture(drawn, self.components, self.starts, self.seed)

    def nesting(self, peak: Peak, simpler: Likelihood, null: Peak) -> Nesting | None:
        is_normal = isinstance(simpler, Mixture) or simpler.name == "normal"
        return Nesting.UNIDENTIFIED if is_normal else None

    def notes(self, peak: Peak) -> list[str]:
        notes = [_("This is the best proper maximum found. The weights add up to 1.")]
        if peak.solution.penalty:
            notes.append(
                _("A small or narrow component may be a chance clump: try fewer components.")
            )
        return notes

    def details(self, peak: Peak) -> dict[str, Callable[[], Any]]:
        weights, mu, sigma = peak.solution.peak * self.units
        fitted = Step(weights, mu, sigma, self.loglik(peak))
        return {
            "weights": lambda: weights,
            "mu": lambda: mu,
            "sigma": lambda: sigma,
            "history": lambda: self._history(peak),
            "density": lambda: fitted.density,
            "cdf": lambda: fitted.cdf,
            "quantile": lambda: fitted.quantile,
        }

    @np.errstate(all="ignore")
    def _history(self, peak: Peak) -> tuple[Step, ...]:
        """The winning start, its steps of EM until they gain next to nothing, and the maximum."""
        steps: list[Step] = []
        mixture, top = peak.solution.start[:, None], self.loglik(peak)
        while len(steps) < 500:
            following, height = em_step(self.data, mixture)
            loglik = self._loglik(height[0])
            if not loglik < top - LEAST_RISE or (steps and loglik < steps[-1].loglik + LEAST_RISE):
                break
            weights, mu, sigma = mixture[:, 0] * self.units
            steps.append(Step(weights, mu, sigma, loglik))
            mixture = following
        weights, mu, sigma = peak.solution.peak * self.units
        return (*steps, Step(weights, mu, sigma, top))


class _MixtureSurface(Surface):
    """A step adds to each weight but the last, which gives up as much, then moves mu and sigma."""

    def __init__(self, model: Mixture, peak: Peak) -> None:
        count, self.mixture = model.components, peak.solution.peak
        self.data, self.top, self.total = model.data, model.loglik(peak), model.n
        self.origin, self.free = peak.params, peak.free
        self.ranges = model.ranges | dict.fromkeys([*model.ranges][:count], Range())
        units = np.r_[np.ones(count), model.unit * self.mixture[2], np.ones(count)]
        self.units = dict(zip(model.ranges, units, strict=True))
        self.spread = np.delete(np.eye(3 * count), count - 1, axis=1)
        self.spread[count - 1, : count - 1] = -1
        self.mixing = self.spread[-len(self.free) :]
        self.longest_step = np.r_[np.full(2 * count - 1, np.inf), np.full(count, LONGEST_LOG_STEP)]

    @cached_property
    def walls(self) -> tuple[Array, Array]:
        """No component may become a spike, or swap places with another.

        Two components are told apart by their means or by their sigmas, whichever is clearer.
        """
        weights, mu, sigma = self.mixture
        of_weights, of_means, of_log_sigmas = np.split(self.spread, 3)
        rows = [*of_weights, *of_log_sigmas]
        least = [*(LEAST_WEIGHT - weights), *np.log(NARROWEST * sigma.min() / sigma)]
        features = ((mu, of_means * sigma[:, None]), (np.log(sigma), of_log_sigmas))
        for i, j in combinations(range(len(mu)), 2):
            gaps = [(values[j] - values[i], moves[j] - moves[i]) for values, moves in features]
            errors = [np.linalg.norm(move @ self.axes) for _gap, move in gaps]
            z, move = max(
                ((gap / error, move / error) for (gap, move), error in zip(gaps, errors)),
                key=lambda pair: abs(pair[0]),
            )
            rows.append(np.sign(z) * move)
            least.append(-abs(z))
        return np.array(rows), np.array(least)

    def _in_logs(self, step: Array) -> tuple[Array, Array]:
        """The same step with the weights' logs moved instead, and the derivative of that."""
        moves, weights = self.spread @ step, self.mixture[0]
        slopes = np.ones(len(moves))
        slopes[: len(weights)] = 1 / (weights + moves[: len(weights)])
        moves[: len(weights)] = np.log1p(moves[: len(weights)] / weights)
        return moves, slopes

    def __call__(self, step: Array) -> tuple[Array, Array, Array]:
        moves, slopes = self._in_logs(step)
        value, gradient, hessian = derivatives(self.data, self.mixture[:, None], moves[None])
        weights = np.arange(self.mixture.shape[1])
        hessian[0, weights, weights] -= gradient[0, weights]
        chain = slopes[:, None] * self.spread
        return value[0], gradient[0] @ chain, chain.T @ hessian[0] @ chain

    def loglik(self) -> float:
        return self.top

    def score_products(self, step: Array) -> Array:
        moves, slopes = self._in_logs(step)
        each = (slopes[:, None] * self.spread).T @ scores(
            self.data.x, self.mixture[:, None], moves[None]
        )[0][0]
        return np.asarray(self.total * (each * self.data.shares) @ each.T)
