"""Fit a mixture of normal distributions."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import combinations
from math import log, pi
from typing import Any

import numpy as np

from mlecourse.errors import InvalidDataError, NoMaximumError
from mlecourse.estimation.fit import Fit
from mlecourse.estimation.likelihood import Likelihood, Nesting, Peak
from mlecourse.estimation.newton import Derivatives
from mlecourse.estimation.surface import LONGEST_LOG_STEP, Surface
from mlecourse.families import get_family
from mlecourse.families.declaration import Range
from mlecourse.families.functions import special
from mlecourse.families.observations import check_sample
from mlecourse.families.sample import Array, Sample
from mlecourse.families.validation import as_numbers, check_count
from mlecourse.language import _
from mlecourse.models.distribution import check_shares
from mlecourse.models.independent import Independent
from mlecourse.models.mixture.climbs import Tally, derivatives, em_step, moved, scores
from mlecourse.models.mixture.search import Found, search

MAX_COMPONENTS, MAX_STARTS = 20, 1000
RANGES = {"weight": Range(0.0, 1.0), "mu": Range(), "sigma": Range(0.0)}
LEAST_RISE, LONGEST_HISTORY = 1e-6, 500
"""The history stops where a step of EM gains less, or after so many steps."""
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
        x = distinct / self.unit
        # The rounding is the least gap between values, leaving out those like 0.3 to 0.1 + 0.2.
        gaps = np.diff(x)
        real = gaps[gaps > 4 * np.spacing(np.abs(x[1:]))]
        rounding = (real if len(real) else gaps).min(initial=np.inf)
        self.data = Tally(x, counts / sample.x.size, sample.x.size, rounding)
        self.units = np.array([[1.0], [self.unit], [self.unit]])

    @property
    def label(self) -> str:
        return _("{count}-component normal mixture").format(count=self.components)

    def maximise(self, fixed: dict[str, float]) -> Peak:
        found = None
        if self.components == 1:
            single = Independent(get_family("normal"), self.sample).maximise({}).params
            peak = np.array([[1.0], [single["mu"]], [single["sigma"]]]) / self.units
            height = -0.5 - log(peak[2, 0])
            found, fixed = Found(peak, peak, height, height, 0.0), {"weight1": 1.0}
        elif len(self.data.x) > self.components:
            found = search(self.data, self.components, self.starts, self.seed)
        if found is None:
            message = _(
                "the search found no proper maximum for {components} components on these {n} "
                "values. A component always collapsed onto one value, or sat on a chance clump of "
                "a few, or became the same as another. Try fewer components, and look for outliers "
                "and ties."
            )
            raise NoMaximumError(message.format(components=self.components, n=self.data.n))
        order = found.peak[1].argsort()
        found = found._replace(start=found.start[:, order], peak=found.peak[:, order])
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

    def _step(self, mixture: Array, height: float) -> Step:
        weights, mu, sigma = mixture * self.units
        return Step(weights, mu, sigma, self._loglik(height))

    def details(self, peak: Peak) -> dict[str, Callable[[], Any]]:
        fitted = self._step(peak.solution.peak, peak.solution.height)
        names = ("weights", "mu", "sigma", "density", "cdf", "quantile")
        found = {name: partial(getattr, fitted, name) for name in names}
        return {**found, "history": lambda: (*self._em_path(peak), fitted)}

    @np.errstate(all="ignore")
    def _em_path(self, peak: Peak) -> list[Step]:
        """The winning start, and its steps of EM until they gain next to nothing."""
        steps: list[Step] = []
        mixtures, last, top = peak.solution.start[:, None], -np.inf, self.loglik(peak)
        while len(steps) < LONGEST_HISTORY:
            heights = scores(self.data.x, mixtures, mixtures[0], 0 * mixtures[1], mixtures[2])[2]
            step = self._step(mixtures[:, 0], heights[0] @ self.data.shares)
            if not last + LEAST_RISE <= step.loglik < top - LEAST_RISE:
                break
            steps.append(step)
            mixtures, last = em_step(self.data, mixtures), step.loglik
        return steps


class _MixtureSurface(Surface):
    """A step adds to each weight but the last, which gives up as much, then moves mu and sigma."""

    def __init__(self, model: Mixture, peak: Peak) -> None:
        count, ones = model.components, np.ones(model.components)
        self.data, self.top, self.total = model.data, model.loglik(peak), model.n
        self.origin, self.free, self.mixtures = peak.params, peak.free, peak.solution.peak[:, None]
        weights, _mu, sigma = peak.solution.peak
        self.ranges = model.ranges | dict.fromkeys([*model.ranges][:count], Range())
        self.units = dict(zip(model.ranges, [*ones, *(model.unit * sigma), *ones], strict=True))
        self.moves = np.delete(np.eye(3 * count), count - 1, axis=1)
        self.moves[count - 1, : count - 1] = -1
        self.mixing = self.moves[-len(self.free) :]
        self.relative = self.moves / np.r_[weights, ones, ones][:, None]  # as `moved` takes them
        self.longest_step = np.r_[np.full(2 * count - 1, np.inf), LONGEST_LOG_STEP * ones]

    @cached_property
    def walls(self) -> tuple[Array, Array]:
        """No component may become a spike, or swap places with another.

        Two components are told apart by their means or by their sigmas, whichever is clearer.
        """
        weights, mu, sigma = self.mixtures[:, 0]
        of_weights, of_means, of_log_sigmas = np.split(self.moves, 3)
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

    def __call__(self, step: Array) -> Derivatives:
        value, gradient, hessian = derivatives(
            self.data, self.mixtures, (self.relative @ step)[None]
        )
        return value[0], gradient[0] @ self.relative, self.relative.T @ hessian[0] @ self.relative

    def loglik(self) -> float:
        return self.top

    def score_products(self, step: Array) -> Array:
        there = moved(self.mixtures, (self.relative @ step)[None])
        each = self.relative.T @ scores(self.data.x, self.mixtures, *there)[0][0]
        return np.asarray(self.total * (each * self.data.shares) @ each.T)
