"""A fit, whatever the model: estimates, their errors, and intervals."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from math import log, nan, sqrt
from typing import Any

import numpy as np

from mlecourse.errors import InvalidDataError
from mlecourse.estimation import intervals
from mlecourse.estimation.estimates import Estimates, check_choice, check_name
from mlecourse.estimation.likelihood import Likelihood, Peak, check_frequencies, has_frequencies
from mlecourse.families.declaration import Range
from mlecourse.families.sample import Array, Sample
from mlecourse.families.validation import as_numbers, check_count, require
from mlecourse.language import _
from mlecourse.tables import Shown, Table, as_frame


@dataclass(frozen=True, eq=False, repr=False)
class Fit(Peak, Shown):
    """A maximum likelihood fit. `status` is "estimate", or "boundary" for one at an edge.

    Everything beyond the estimates is computed when first asked for. Each kind of model adds a few
    attributes of its own, such as `cdf` or `predict`, which `dir(fit)` lists.
    """

    likelihood: Likelihood

    @classmethod
    def of(cls, likelihood: Likelihood, fixed: dict[str, float]) -> "Fit":
        with np.errstate(all="ignore"):
            peak = likelihood.maximise(fixed)
        return cls(peak.params, peak.fixed, peak.status, peak.solution, likelihood)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name == "likelihood":
            raise AttributeError(name)
        if name not in (details := self.likelihood.details(self)):
            message = _("a {model} fit has no {name!r}.")
            raise AttributeError(message.format(model=self.label, name=name))
        return details[name]()

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self.likelihood.details(self)]

    @property
    def name(self) -> str:
        return self.likelihood.name

    @property
    def label(self) -> str:
        """What tables and figures call the model."""
        return self.likelihood.label

    @property
    def ranges(self) -> dict[str, Range]:
        return self.likelihood.ranges

    @property
    def sample(self) -> Sample | None:
        return self.likelihood.sample

    @property
    def ends(self) -> tuple[str, ...]:
        """The estimated parameters that move an end of the support."""
        return tuple(name for name in self.free if name in self.likelihood.ends)

    def _check_terms(self) -> float:
        if (total := self.likelihood.n) is None:
            message = _(
                "the function returns only the sum of the log-likelihood. For n, BIC, the "
                "sandwich and the bootstrap, return an array with each observation's term."
            )
            raise InvalidDataError(message)
        return total

    @property
    def n(self) -> float:
        """The number of observations, counting frequencies."""
        total = self._check_terms()
        return int(total) if total.is_integer() else total

    @cached_property
    @np.errstate(all="ignore")
    def loglik(self) -> float:
        """The maximised log-likelihood, with all its constants."""
        return self.likelihood.loglik(self) + 0.0

    @property
    def dimension(self) -> int:
        """The number of parameters that AIC and the ratio test count."""
        return self.likelihood.dimension(self)

    @property
    def aic(self) -> float:
        return 2 * self.dimension - 2 * self.loglik

    @property
    def bic(self) -> float:
        return log(self.n) * self.dimension - 2 * self.loglik

    @np.errstate(all="ignore")
    def _covariance(self, sandwich: bool) -> tuple[Array, Array]:
        model, free = self.likelihood, self.free
        regular = tuple(name for name in free if name not in model.irregular)
        smooth = self.status == "estimate" and (model.irregular or not model.has_ties(self))
        smooth = smooth and not any(name in free for name in model.entangled)
        has_errors = smooth and regular and self.dimension and has_frequencies(model.sample)
        if has_errors and regular == free:
            return model.covariance(self, free, sandwich)
        units, matrix = np.full(len(free), nan), np.full((len(free), len(free)), nan)
        if has_errors:
            places = [free.index(name) for name in regular]
            units[places], matrix[np.ix_(places, places)] = model.covariance(
                self, regular, sandwich
            )
        return units, matrix

    @cached_property
    def spread(self) -> tuple[Array, Array]:
        """`cov` in two factors, which stay in range where it does not: see `Surface.covariance`."""
        return self._covariance(sandwich=False)

    @cached_property
    def _sandwich(self) -> tuple[Array, Array]:
        self._check_terms()
        return self._covariance(sandwich=True)

    @property
    def cov(self) -> Array:
        """The inverse of the observed information, over `free`."""
        return _product(*self.spread)

    @property
    def sandwich_cov(self) -> Array:
        """The covariance that still holds, in a large sample, if the model is wrong."""
        return _product(*self._sandwich)

    @property
    def se(self) -> dict[str, float]:
        """Standard errors by name; nan for a parameter that is fixed or has none."""
        return self._errors(*self.spread)

    @property
    def sandwich_se(self) -> dict[str, float]:
        return self._errors(*self._sandwich)

    def _errors(self, units: Array, matrix: Array) -> dict[str, float]:
        errors = dict.fromkeys(self.params, nan)
        for name, unit, variance in zip(self.free, units.tolist(), matrix.diagonal().tolist()):
            errors[name] = abs(unit) * sqrt(max(variance, 0))
        return errors

    @np.errstate(all="ignore")
    def profile(self, name: str, values: Any) -> Array:
        """The highest log-likelihood with one parameter held at each of these values."""
        check_name(name, self.free)
        grid, span = as_numbers(values, name), self.ranges[name]
        message = _("{name} must lie in {range}, but it is {value}.")
        is_limit = (grid == np.inf) & (name == self.likelihood.limit)
        require(span.contains(grid) | is_limit, grid, message, name=name, range=span)
        return self.likelihood.profile(self, name)(grid.ravel()).reshape(grid.shape)[()]

    @np.errstate(all="ignore")
    def interval(
        self,
        name: str | Callable[..., float],
        level: float = 0.95,
        method: str = "profile",
        repeats: int = 2000,
        seed: int | None = 0,
    ) -> tuple[float, float]:
        """A confidence interval (low, high) by "profile", "wald" or "bootstrap".

        `name` is a parameter, or a function that takes some of the parameters by name. For a
        normal, lognormal or linear model, a parameter's default interval is exact.

        >>> import mlecourse as mle
        >>> fit = mle.fit("bernoulli", [1, 0], weights=[7, 3])
        >>> [round(end, 3) for end in fit.interval("p")]
        [0.393, 0.915]
        >>> [round(end, 2) for end in fit.interval(lambda p: p / (1 - p))]
        [0.65, 10.83]
        """
        quantity = intervals.read_quantity(self, name)
        check_frequencies(self.sample)
        check_choice(level, method, ("profile", "wald", "bootstrap"))
        if method == "profile":
            low, high = intervals.profile(self.likelihood, self, quantity, level, self.se)
        elif method == "wald":
            low, high = intervals.wald(self.likelihood, self, quantity, level, self.spread)
        else:
            refit = partial(self.bootstrap, repeats, seed)
            low, high = intervals.bootstrap(self.ends, quantity, level, refit)
        return float(low), float(high)

    @np.errstate(all="ignore")
    def bootstrap(self, repeats: int = 2000, seed: int | None = 0) -> Estimates:
        """Refit to resamples of the observations."""
        self._check_terms()
        check_frequencies(self.sample)
        return self.likelihood.bootstrap(self, check_count("repeats", repeats), seed)

    @property
    @np.errstate(all="ignore")
    def notes(self) -> tuple[str, ...]:
        """What a reader of the estimates needs to know."""
        notes = [
            self._note_on(name).format(name=name, value=self.params[name]) for name in self.free
        ]
        if corners := self._corners():
            notes.append(self._note_on_corners(corners))
        if self.likelihood.has_ties(self):
            notes.append(_("The maximum is not unique: other values fit exactly as well."))
        if not has_frequencies(self.sample):
            note = _("The weights are not whole counts, so there are no errors or intervals.")
            notes.append(note)
        return (*filter(None, notes), *self.likelihood.notes(self))

    def _note_on(self, name: str) -> str:
        value = self.params[name]
        if self.ranges[name].at_edge(value):
            if name == self.likelihood.limit and value == np.inf:  # the model has a note for it
                return ""
            return _(
                "The likelihood is highest at the edge, {name} = {value:g}. That does not "
                "make the edge certain: there is no standard error, but the profile "
                "interval shows which other values the data allows."
            )
        if name in self.ends:
            return _(
                "{name} is an end of the support, so it has no standard error. "
                "Its interval uses a cut-off made for that case."
            )
        return ""

    def _corners(self) -> list[str]:
        irregular = (name for name in self.free if name in self.likelihood.irregular)
        return [name for name in irregular if not self._note_on(name)]

    @staticmethod
    def _note_on_corners(names: list[str]) -> str:
        if len(names) == 1:
            note = _(
                "The likelihood has no smooth peak in {name}, so it has no standard error. "
                "Use its profile interval."
            )
            return note.format(name=names[0])
        note = _(
            "The likelihood has no smooth peak, so there are no standard errors for {names}. "
            "Use their profile intervals."
        )
        return note.format(names=", ".join(names))

    def to_frame(self) -> Any:
        """The estimates and their standard errors, as a DataFrame with a row for each parameter.

        >>> import mlecourse as mle
        >>> mle.fit("poisson", [2, 3, 4, 7]).to_frame().loc["rate"].round(6).to_dict()
        {'estimate': 4.0, 'se': 1.0}
        """
        return as_frame({"estimate": self.params, "se": self.se}, "parameter")

    def table(self) -> Table:
        errors = self.se
        rows = [
            [str(name), value, _("fixed") if name in self.fixed else errors[name]]
            for name, value in self.params.items()
        ]
        on_boundary = self.status == "boundary"
        if self.likelihood.n is None and on_boundary:
            title = _("{name} fit: maximum on the boundary")
        elif self.likelihood.n is None:
            title = _("{name} fit: maximum found")
        elif on_boundary:
            title = _("{name} fit to {n} values: maximum on the boundary")
        else:
            title = _("{name} fit to {n} values: maximum found")
        title = title.format(name=self.label, n=self.likelihood.n and self.n)
        summary = _("log-likelihood {loglik:.3f}").format(loglik=round(self.loglik, 3) + 0.0)
        header = [_("parameter"), _("estimate"), _("standard error")]
        return Table(title, header, rows, [summary, *self.notes])


@np.errstate(all="ignore")
def _product(units: Array, matrix: Array) -> Array:
    return np.asarray(units[:, None] * matrix * units)
