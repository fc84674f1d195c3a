"""Fit many samples at once."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any

import numpy as np

from mlecourse.estimation.estimates import STATUSES, Estimates, check_choice, check_name
from mlecourse.estimation.likelihood import check_frequencies, has_frequencies
from mlecourse.estimation.normal_theory import NormalTheory
from mlecourse.estimation.profiles import normal_cutoff
from mlecourse.families import Family, get_family
from mlecourse.families.observations import check_sample
from mlecourse.families.recipe import tally
from mlecourse.families.sample import Array, Params, Sample, row_blocks
from mlecourse.families.validation import check_fixed
from mlecourse.models.distribution import Distribution
from mlecourse.models.kaplan_meier import kaplan_meier
from mlecourse.models.profiles import family_limits
from mlecourse.models.search import maximise
from mlecourse.models.simulation import draw, with_progress
from mlecourse.models.surface import Surfaces, log_likelihood

MANY_COUNTS = 2000
UNSEEN = 1e-12
"""A tail with less chance than this is lumped with the last value before it."""


def fit_many(
    family: str | Family,
    samples: Any,
    weights: Any = None,
    censored: Any = None,
    fixed: dict[str, float] | None = None,
    truncated: tuple[Any, Any] | None = None,
) -> "Fits":
    """Fit a family to each row of a table. A row with no maximum gets nan and "no_mle".

    >>> fit_many("poisson", [[1, 2, 3], [0, 0, 0]]).status.tolist()
    ['estimate', 'boundary']
    """
    family = get_family(family)
    held = check_fixed(family, fixed)
    sample = check_sample(family, samples, weights, censored, held, True, truncated)
    return fit_blocks(family, held, sample)


class Drawn:
    """Random samples that are not kept, but drawn again, the same, whenever they are wanted."""

    def __init__(
        self,
        draw: Callable[[np.random.Generator, int], Sample],
        shape: tuple[int, int],
        seed: int | None,
    ) -> None:
        self.draw, self.shape, self.stream = draw, shape, np.random.SeedSequence(seed)


def _shape(samples: Sample | Drawn) -> tuple[int, ...]:
    return samples.shape if isinstance(samples, Drawn) else samples.x.shape


def _blocks(samples: Sample | Drawn) -> Iterator[tuple[slice, Sample]]:
    count, width = _shape(samples)
    if isinstance(samples, Sample):
        return ((block, samples.rows(block)) for block in row_blocks(count, width))
    rng = np.random.default_rng(samples.stream)
    return ((rows, samples.draw(rng, len(range(count)[rows]))) for rows in row_blocks(count, width))


def resample(sample: Sample, rng: np.random.Generator, count: int) -> Sample:
    """Resamples of a sample's observations, one to a row; multinomial ones under weights."""
    size, total = sample.size, sample.total
    if sample.weights is None:
        return sample.columns(rng.integers(size, size=(count, size)))
    return _tables(sample, round(total), sample.weights / total, rng, count)


def simulated_like(
    sample: Sample, family: Family, params: dict[str, float], repeats: int, seed: int | None
) -> Drawn:
    """Samples from a family, as large as this one and right-censored as it is."""
    n, fitted = round(sample.total), Distribution(family, params)
    if family.discrete and sample.complete and n > MANY_COUNTS:
        first, last = fitted.quantile([UNSEEN, 1 - UNSEEN])
        if last - first < n:  # then it is quicker to draw how often each value is seen
            cells = Sample(np.arange(first, last + 1))
            chances = np.diff(fitted.cdf(cells.x[:-1]), prepend=0, append=1)
            return Drawn(partial(_tables, cells, n, chances), (repeats, cells.size), seed)

    def values(rng: np.random.Generator, count: int) -> Sample:
        x = draw(family, params, rng, (count, n)).astype(float)
        if sample.censored is None:
            return tally(Sample(x)) if family.discrete else Sample(x)
        times, still_watched = kaplan_meier(sample.x, sample.censored, sample.weights)
        stops = np.r_[times, np.inf][np.searchsorted(1 - still_watched, rng.random(x.shape))]
        return Sample(np.minimum(x, stops), None, x > stops)

    return Drawn(values, (repeats, n), seed)


def _tables(cells: Sample, n: int, chances: Array, rng: np.random.Generator, count: int) -> Sample:
    return cells.with_weights(rng.multinomial(n, chances, count).astype(float))


def has_normal_theory(family: Family, free: tuple[str, ...]) -> bool:
    return family.recipe.normal_values is not None and "sigma" in free


def fit_blocks(family: Family, fixed: dict[str, float], samples: Sample | Drawn) -> "Fits":
    count, width = _shape(samples)
    params, found = {name: np.empty(count) for name in family.names}, np.empty(count, bool)
    blocks = with_progress(_blocks(samples), len(row_blocks(count, width)), count * width)
    for block, sample in blocks:
        maxima = maximise(family, sample, fixed)
        found[block] = maxima.found
        for name, values in maxima.params.items():
            params[name][block] = values
    edge = found & family.on_condition(params)
    for name in params.keys() - fixed.keys():
        params[name][~found] = np.nan
        edge |= family.ranges[name].at_edge(params[name])
    return Fits(family.name, params, fixed, STATUSES[found.astype(int) + edge], family, samples)


@dataclass(frozen=True, eq=False, repr=False)
class Fits(Estimates):
    """The fits of many samples. Standard errors and log-likelihoods are computed when asked for."""

    family: Family
    _samples: Sample | Drawn = field(repr=False)

    def _parts(self) -> Iterator[tuple[slice, Sample, Params]]:
        for block, sample in _blocks(self._samples):
            yield block, sample, {name: values[block] for name, values in self.params.items()}

    @cached_property
    def loglik(self) -> Array:
        parts = [log_likelihood(self.family, *part[1:]) for part in self._parts()]
        return np.concatenate(parts)

    @cached_property
    @np.errstate(all="ignore")
    def se(self) -> Params:
        """Standard errors by name; nan where there is none."""
        family, found = (
            self.family,
            {name: np.full(len(self.status), np.nan) for name in self.params},
        )
        regular = [name for name in self.free if name not in family.irregular]
        entangled = set(self.free) & set(family.recipe.entangled)
        for block, sample, params in self._parts() if regular and not entangled else ():
            smooth = (self.status[block] == "estimate") & has_frequencies(sample)
            if not family.irregular:
                smooth &= ~(family.recipe.ties(sample, self.fixed) & sample.complete_rows)
            for name, errors in Surfaces(family, sample, params, regular).standard_errors().items():
                found[name][block] = np.where(smooth, errors, np.nan)
        return found

    def interval(
        self, name: str, level: float = 0.95, method: str = "profile"
    ) -> tuple[Array, Array]:
        """Each sample's "profile" or "wald" interval, as arrays (lows, highs); nan where none."""
        check_name(name, self.free)
        if isinstance(self._samples, Sample):
            check_frequencies(self._samples)
        check_choice(level, method, ("profile", "wald"))
        margin = normal_cutoff(level) * self.se[name]
        if method == "wald":
            return self.params[name] - margin, self.params[name] + margin
        ends, fixed = np.empty((2, len(self.status))), self.fixed
        for block, sample, params in self._parts():
            se = self.se[name][block]
            if not (
                exact := sample.complete_rows & has_normal_theory(self.family, self.free)
            ).all():
                ends[:, block] = family_limits(self.family, sample, params, fixed, name, se, level)
            if exact.any():
                theory = NormalTheory(sample.total, sample.total - len(self.free) + 1)
                exact_ends = theory.interval(name, params[name], se, level)
                ends[:, block] = np.where(exact, exact_ends, ends[:, block])
        return ends[0], ends[1]
