"""What every kind of model provides, so that inference can be written once."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum
from functools import cached_property
from typing import Any, NoReturn

import numpy as np

from mlecourse.errors import InvalidDataError, NoMaximumError
from mlecourse.estimation.estimates import STATUSES, Estimates
from mlecourse.estimation.normal_theory import NormalTheory
from mlecourse.estimation.profiles import allowed_drop, crossings, normal_cutoff
from mlecourse.estimation.surface import Surface
from mlecourse.families import shown_name
from mlecourse.families.declaration import Range
from mlecourse.families.sample import Array, Params, Sample
from mlecourse.language import N_, _

WHOLE = 1e-9
"""A weight this near to a whole number, relative to its size, is a count."""


@dataclass(frozen=True, eq=False, repr=False)
class Peak:
    """A maximum. `status` is "estimate", or "boundary" for one at an edge."""

    params: dict[str, float]
    fixed: dict[str, float]
    status: str
    solution: Any
    """Whatever else the search found that its likelihood will want again."""

    @cached_property
    def free(self) -> tuple[str, ...]:
        """The names of the estimated parameters."""
        return tuple(name for name in self.params if name not in self.fixed)


class Nesting(Enum):
    """How a simpler model lies inside a larger one. Wilks' theorem needs the first way."""

    REGULAR = ""
    ON_EDGE = N_("The simpler model lies on an edge of the larger one's range")
    MOVING_SUPPORT = N_("An end of the support is estimated")
    UNKNOWN = N_("How these two families are related cannot be checked")
    UNIDENTIFIED = N_("The extra parameters have no meaning in the simpler model")


class Likelihood(ABC):
    """A model with its data. A subclass must have the first three methods, and may mend others."""

    name: str
    ranges: dict[str, Range]
    sample: Sample | None = None
    """The values whose distribution is modelled, if they are known."""
    discrete: bool | None = None
    """Whether the likelihood is a probability rather than a density, if that is known."""
    irregular: tuple[str, ...] = ()
    """The parameters in which the likelihood has no smooth peak."""
    entangled: tuple[str, ...] = ()
    """Those of them that, if estimated, leave no parameter a standard error."""
    whole: tuple[str, ...] = ()
    """The parameters that are whole numbers."""
    ends: tuple[str, ...] = ()
    """The parameters that move an end of the support."""
    limit: str | None = None
    """A parameter that may be infinite, which makes the model a simpler one."""

    @abstractmethod
    def maximise(self, fixed: dict[str, float]) -> Peak:
        """The maximum with these parameters held, or a `NoMaximumError`."""

    @abstractmethod
    def around(self, peak: Peak, free: tuple[str, ...]) -> Surface:
        """The surface over these parameters: at the peak, or just inside if that is on an edge."""

    @abstractmethod
    def resampled(self, rng: np.random.Generator) -> "Likelihood":
        """The same model, for observations drawn with replacement from these."""

    @property
    def label(self) -> str:
        """What tables and figures call the model."""
        return shown_name(self.name)

    @property
    def n(self) -> float | None:
        return None if self.sample is None else float(self.sample.total)

    def covariance(self, peak: Peak, free: tuple[str, ...], sandwich: bool) -> tuple[Array, Array]:
        """As `Surface.covariance` gives it."""
        return self.around(peak, free).covariance(sandwich)

    def loglik(self, peak: Peak) -> float:
        return float(self.around(peak, peak.free).loglik())

    def dimension(self, peak: Peak) -> int:
        """How many parameters were estimated, less any that the others determine."""
        return len(peak.free)

    def has_ties(self, peak: Peak) -> bool:
        """Whether other values fit exactly as well."""
        return False

    def notes(self, peak: Peak) -> list[str]:
        """What a reader of the estimates needs to know about this kind of model."""
        return []

    def details(self, peak: Peak) -> dict[str, Callable[[], Any]]:
        """The attributes that a fit of this kind has beside the common ones."""
        return {}

    def normal_theory(self, peak: Peak) -> NormalTheory | None:
        """The degrees of freedom, if the model is a normal linear one with sigma estimated."""
        return None

    def pivots(self, peak: Peak, rng: np.random.Generator, size: int) -> Params | None:
        """Parameter values spread as exact intervals are, for a model with `ends`."""
        return None

    def nesting(self, peak: Peak, simpler: "Likelihood", null: Peak) -> Nesting | None:
        """How another model of the same data lies inside this one; None if it does not."""
        return None

    def simulated_gains(
        self, peak: Peak, simpler: "Likelihood", null: Peak, repeats: int, seed: int | None
    ) -> Array | None:
        """This model's gain in log-likelihood, on samples drawn from the simpler fit."""
        return None

    def profile(self, peak: Peak, name: str) -> Callable[[Array], Array]:
        """The highest log-likelihood with one parameter held, as a function of its values."""
        height, top = self.around(peak, peak.free).profile(name), self.loglik(peak)
        return lambda values: np.array(
            [top if value == peak.params[name] else height(value) for value in values]
        )

    def limits(self, peak: Peak, name: str, se: float, level: float) -> tuple[float, float]:
        """The profile interval of one parameter."""
        profile, top, both = self.profile(peak, name), self.loglik(peak), np.ones(2)
        estimate, span = peak.params[name], self.ranges[name]
        if not se > 0:
            se = 0.1 * ((abs(estimate) or 1.0) if span.is_free else span.slope(estimate))
        low, high = crossings(
            lambda values, _walks: top - profile(values),
            both * allowed_drop(level, name in self.ends, self.n, len(peak.free)),
            span,
            both * estimate,
            np.array([-1, 1]),
            both * normal_cutoff(level) * se,
        )
        return float(low), float(high)

    def bootstrap(self, peak: Peak, repeats: int, seed: int | None) -> Estimates:
        """Refit to resamples of the observations."""
        rng = np.random.default_rng(seed)
        params = {name: np.full(repeats, np.nan) for name in peak.params}
        status = STATUSES[np.zeros(repeats, int)]
        for repeat in range(repeats):
            try:
                found = self.resampled(rng).maximise(peak.fixed)
            except NoMaximumError:
                continue
            status[repeat] = found.status
            for name, value in found.params.items():
                params[name][repeat] = value
        return Estimates(self.label, params, peak.fixed, status)


def no_estimate(label: str, reason: str) -> NoReturn:
    """Refuse, where it is known that there is no maximum."""
    message = _("no {family} estimate exists: {reason}")
    raise NoMaximumError(message.format(family=label, reason=reason))


def none_found(label: str, ended: dict[str, float], advice: str = "") -> NoReturn:
    """Refuse after a failed search, which is no proof that there is no maximum."""
    message = _("the search found no {family} estimate. It ended near {params}. {advice}")
    advice = advice or _(
        "The likelihood may keep rising towards an edge of the parameters' range, or be flat along "
        "a ridge. Try more data, a simpler model, or fixing a parameter with fixed=."
    )
    params = ", ".join(f"{name} = {value:.3g}" for name, value in ended.items())
    raise NoMaximumError(message.format(family=label, params=params, advice=advice))


def has_frequencies(sample: Sample | None) -> bool:
    """Whether the weights are whole numbers. If not, nobody can tell how large the sample is."""
    weights = None if sample is None else sample.weights
    return weights is None or bool(np.allclose(weights, weights.round(), rtol=WHOLE, atol=0))


def check_frequencies(sample: Sample | None) -> None:
    if sample is not None and sample.weights is not None and not has_frequencies(sample):
        message = _(
            "the weights are not all whole numbers (one is {value:g}), so the size of the sample "
            "is unknown. Errors, intervals and tests need it: give the counts as weights."
        )
        odd = np.abs(sample.weights - sample.weights.round()).argmax()
        raise InvalidDataError(message.format(value=sample.weights.flat[odd]))
