"""Independent values from one family: `fit` and `loglik`."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from mlecourse.errors import InvalidDataError
from mlecourse.estimation.fit import Fit
from mlecourse.estimation.likelihood import Likelihood, Nesting, Peak, no_estimate, none_found
from mlecourse.estimation.normal_theory import NormalTheory
from mlecourse.families import Family, get_family
from mlecourse.families.observations import check_sample
from mlecourse.families.sample import Array, Params, Sample
from mlecourse.families.validation import check_fixed, check_params
from mlecourse.language import _
from mlecourse.models import batches, distribution
from mlecourse.models.categorical import fit_categories
from mlecourse.models.profiles import family_limits, profile_likelihood
from mlecourse.models.search import maximise
from mlecourse.models.surface import FamilySurface, log_likelihood

LARGE_DISPERSION = 1.5
"""Standard errors are then too small by over a fifth."""


def fit(
    family: str | Family,
    data: Any,
    weights: Any = None,
    censored: Any = None,
    fixed: dict[str, float] | None = None,
    truncated: tuple[Any, Any] | None = None,
) -> Fit:
    """The maximum likelihood fit of a family, given by name or as a `Family`.

    `data` is values, or intervals from `between`. `weights` are frequencies, `censored` is true
    where a value is only a lower bound, and `fixed` holds the parameters that are known.
    `truncated` is the (low, high) outside which a value would never have been recorded. Raises
    `InvalidDataError` for data that the family cannot produce, and `NoMaximumError` where there
    is no estimate.

    >>> fit("normal", [1, 3, 5, 3, 4, 2, 5, 6]).params["mu"]
    3.625
    """
    if isinstance(family, str) and family.strip().lower() == "categorical":
        return fit_categories(data, weights, fixed, censored is None and truncated is None)
    family = get_family(family)
    held = check_fixed(family, fixed)
    sample = check_sample(family, data, weights, censored, held, truncated=truncated)
    result = Fit.of(Independent(family, sample), held)
    if any(family.ranges[name].at_edge(held[name]) for name in held) and result.loglik == -np.inf:
        message = _("the data is impossible under the {family} family with fixed={fixed}.")
        raise InvalidDataError(message.format(family=family.name, fixed=held))
    return result


def loglik(
    family: str | Family,
    data: Any,
    /,
    weights: Any = None,
    censored: Any = None,
    fixed: dict[str, Any] | None = None,
    truncated: tuple[Any, Any] | None = None,
    **params: Any,
) -> Any:
    """The log-likelihood, with all its constants. Parameters may be arrays, which broadcast.

    >>> loglik("bernoulli", [1, 0], weights=[7, 3], p=[0.5, 0.7]).round(3)
    array([-6.931, -6.109])
    """
    family = get_family(family)
    checked = check_params(family, (fixed or {}) | params, complete=True)
    constants = {name: checked[name].max(initial=0) for name in family.constants}
    sample = check_sample(family, data, weights, censored, constants, truncated=truncated)
    try:
        grids = np.broadcast_arrays(*checked.values())
    except ValueError:
        message = _("the parameters' shapes do not broadcast together: {shapes}.")
        shapes = ", ".join(f"{name} {values.shape}" for name, values in checked.items())
        raise InvalidDataError(message.format(shapes=shapes)) from None
    if not grids[0].ndim:
        return float(log_likelihood(family, sample, checked))
    rows = {name: grid.ravel() for name, grid in zip(checked, grids, strict=True)}
    return log_likelihood(family, sample, rows).reshape(grids[0].shape)


class Independent(Likelihood):
    """Its profiles, bootstrap and simulations refit whole batches of problems at once."""

    sample: Sample

    def __init__(self, family: Family, sample: Sample) -> None:
        self.family, self.sample = family, sample
        self.name, self.ranges, self.discrete = family.name, family.ranges, family.discrete
        self.irregular, self.ends = family.irregular, tuple(family.ends)
        self.whole, self.entangled = family.whole, family.recipe.entangled
        self.limit = family.recipe.limit.name if family.recipe.limit else None

    def maximise(self, fixed: dict[str, float]) -> Peak:
        maxima = maximise(self.family, self.sample, fixed)
        params = {name: float(values) for name, values in maxima.params.items()}
        if not maxima.found:
            for _rows, reason in maxima.reasons:
                no_estimate(self.label, _(reason))
            if self.family.support_moves and self._is_impossible(fixed, params):
                message = _(
                    "the {family} family cannot produce both {low:g} and {high:g}: no value of "
                    "its parameters makes the support reach from one to the other."
                )
                low, high = self.sample.low, self.sample.high
                raise InvalidDataError(message.format(family=self.label, low=low, high=high))
            advice = _(self.family.recipe.no_peak)
            if self.sample.simple and self.sample.event_share == 0:
                advice = _("Note that every value is censored. At least one event must be seen.")
            none_found(self.label, params, advice)
        on_edge = any(self.ranges[name].at_edge(params[name]) for name in params.keys() - fixed)
        on_edge |= bool(self.family.on_condition(params))
        return Peak(params, fixed, "boundary" if on_edge else "estimate", bool(maxima.tied))

    def _is_impossible(self, fixed: dict[str, float], params: dict[str, float]) -> bool:
        """A search along one parameter has tried every value at which an end meets the data."""
        moving = {each.name for each in self.family.support.free_symbols} - fixed.keys()
        low, high = self.family.support_at(*params.values())
        outside = self.sample.low < low or self.sample.high > high
        return bool(
            outside and self.sample.complete and len(moving) == 1 and moving <= {*self.ends}
        )

    def around(self, peak: Peak, free: tuple[str, ...]) -> FamilySurface:
        inside = dict(peak.params)
        for name in free:
            span, value = self.ranges[name], peak.params[name]
            if span.at_edge(value):  # start from a plausible value that has room to move
                inner = next(end for end in self.limits(peak, name, np.nan, 0.3) if end != value)
                inside[name] = span.middle if span.at_edge(inner) else inner
        return FamilySurface(self.family, self.sample, inside, free)

    def resampled(self, rng: np.random.Generator) -> "Independent":
        return Independent(self.family, batches.resample(self.sample, rng, 1).rows(0))

    def bootstrap(self, peak: Peak, repeats: int, seed: int | None) -> batches.Fits:
        draw = partial(batches.resample, self.sample)
        samples = batches.Drawn(draw, (repeats, self.sample.size), seed)
        return batches.fit_blocks(self.family, peak.fixed, samples)

    def loglik(self, peak: Peak) -> float:
        return float(log_likelihood(self.family, self.sample, peak.params))

    def profile(self, peak: Peak, name: str) -> Callable[[Array], Array]:
        def heights(values: Array) -> Array:
            check_params(self.family, peak.fixed | {name: values}, complete=False)
            found = np.empty(len(values))
            for part in (values < np.inf, values == np.inf):
                if part.any():
                    held = peak.fixed | {name: values[part]}
                    found[part] = profile_likelihood(self.family, self.sample, held)
            return found

        return heights

    def limits(self, peak: Peak, name: str, se: float, level: float) -> tuple[float, float]:
        params, fixed, errors = peak.params, peak.fixed, np.array([se])
        low, high = family_limits(self.family, self.sample, params, fixed, name, errors, level)
        return low.item(), high.item()

    def normal_theory(self, peak: Peak) -> NormalTheory | None:
        is_exact = self.sample.complete and batches.has_normal_theory(self.family, peak.free)
        return NormalTheory(self.n, self.sample.total - len(peak.free) + 1) if is_exact else None

    def pivots(self, peak: Peak, rng: np.random.Generator, size: int) -> Params | None:
        pivot = self.family.recipe.pivot
        return pivot(rng, size, self.n, **peak.params) if pivot and self.sample.complete else None

    def has_ties(self, peak: Peak) -> bool:
        level = self.sample.complete and self.family.recipe.ties(self.sample, peak.fixed)
        return bool(peak.solution or level)

    def notes(self, peak: Peak) -> list[str]:
        notes = family_notes(self.family, self.sample, peak.params, len(peak.free))
        if len(peak.free) > 1 and (names := [each for each in peak.free if each in self.entangled]):
            note = _(
                "The other estimates move with {name}, so they have no standard errors either. "
                "Use their profile intervals."
            )
            notes.append(note.format(name=names[0]))
        return notes

    def details(self, peak: Peak) -> dict[str, Callable[[], Any]]:
        fitted = distribution.Distribution(self.family, peak.params)
        return {
            "family": lambda: self.family,
            "density": lambda: fitted.density,
            "cdf": lambda: fitted.cdf,
            "survival": lambda: fitted.survival,
            "quantile": lambda: fitted.quantile,
        }

    def nesting(self, peak: Peak, simpler: Likelihood, null: Peak) -> Nesting | None:
        if not isinstance(simpler, Independent):
            return None
        return family_nesting(self.family, peak, simpler.family, null)

    def simulated_gains(
        self, peak: Peak, simpler: Likelihood, null: Peak, repeats: int, seed: int | None
    ) -> Array | None:
        if not (isinstance(simpler, Independent) and self.sample.simple):
            return None
        samples = batches.simulated_like(self.sample, simpler.family, null.params, repeats, seed)
        smaller = batches.fit_blocks(simpler.family, null.fixed, samples)
        return np.asarray(
            batches.fit_blocks(self.family, peak.fixed, samples).loglik - smaller.loglik
        )


def family_nesting(family: Family, peak: Peak, simpler: Family, null: Peak) -> Nesting | None:
    """How one family, with what it holds fixed, lies inside another."""
    if simpler is family:
        held = null.fixed
    elif family.recipe.special_cases is None or simpler.recipe.special_cases is None:
        held = None
    elif simpler.name in family.recipe.special_cases:
        limit = family.recipe.limit
        names = {theirs: ours for ours, theirs in limit.renamed.items()} if limit else {}
        held = {names.get(name, name): value for name, value in null.fixed.items()}
        held |= family.recipe.special_cases[simpler.name]
    else:
        return None
    if held is not None and any(held.get(name) != value for name, value in peak.fixed.items()):
        return None
    if set(family.ends) & set(peak.free) or set(simpler.ends) & set(null.free):
        return Nesting.MOVING_SUPPORT
    if held is None:
        return Nesting.UNKNOWN
    on_edge = any(
        span.at_edge(held[name])
        for name, span in family.ranges.items()
        if name in held.keys() & peak.free
    )
    return Nesting.ON_EDGE if on_edge or null.status == "boundary" else Nesting.REGULAR


def family_notes(
    family: Family, sample: Sample, params: dict[str, Any], estimated: int
) -> list[str]:
    """What to say of a family that has reached its limit, or whose data varies too much for it."""
    recipe = family.recipe
    if recipe.limit and np.all(params[recipe.limit.name] == np.inf):
        return [_(recipe.limit.meaning)]
    df = sample.total - estimated
    if recipe.moments is None or df < 1 or np.max(params.get("trials", 2)) < 2:
        return []
    mean, variance = recipe.moments(**params)
    squares = np.where(variance > 0, (sample.x - mean) ** 2 / variance, 0.0)
    dispersion = sample.average(squares) * sample.total / df  # Pearson's statistic / df
    if dispersion < max(LARGE_DISPERSION, 1 + 4 * np.sqrt(2 / df)):
        return []
    note = _(
        "The counts vary {dispersion} times as much as this model allows (its dispersion), so "
        "its standard errors and intervals are about {factor} times too narrow. Use "
        "sandwich_se or the bootstrap, or a family with more spread, such as negative_binomial."
    )
    spec = ".1f" if dispersion < 1e6 else ".2g"
    return [note.format(dispersion=f"{dispersion:{spec}}", factor=f"{dispersion**0.5:{spec}}")]
