"""The likelihood of y given its predictors."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from mlecourse.errors import InvalidDataError, NoMaximumError
from mlecourse.estimation.likelihood import Likelihood, Nesting, Peak, none_found
from mlecourse.estimation.normal_theory import NormalTheory
from mlecourse.families import shown_name
from mlecourse.families.functions import special
from mlecourse.families.location_scale import ANYWHERE
from mlecourse.families.sample import Array, Sample
from mlecourse.language import N_, _
from mlecourse.models.distribution import check_shares, each_row
from mlecourse.models.independent import Independent, family_nesting, family_notes
from mlecourse.models.regression.design import Design
from mlecourse.models.regression.predictors import Coding, read_offset
from mlecourse.models.regression.refusals import spans
from mlecourse.models.regression.search import past_limit, search_from, solve
from mlecourse.models.regression.surface import Objective, RegressionSurface, Response, Solution

LABELS = {
    "normal": N_("linear regression"),
    "bernoulli": N_("logistic regression"),
    "logistic": N_("logistic-distribution regression"),
    "poisson": N_("poisson regression"),
}
PLAINLY_BETTER = 7.0
"""A gain in log-likelihood that makes the data about 1,000 times as likely."""
LAST_CHANCE = 1e-15
"""A residual further out than this is drawn here."""


class Conditional(Likelihood):
    """x has a row of ones, and then a row for each predictor."""

    sample: Sample

    def __init__(self, name: str, response: Response, coding: Coding, x: Array) -> None:
        self.name, self.response, self.coding, self.x = name, response, coding, x
        self.family, self.sample, family = response.family, response.sample, response.family
        by_row = response.given  # what is one value for all rows is in `fixed` instead
        self.constants = [key for key in family.names if key != response.on and key not in by_row]
        self.columns = {"intercept": "intercept"}  # by the names of their coefficients
        reserved = {"intercept", *self.constants, *by_row}
        for column in coding.columns:
            label = column
            while label in reserved or (label != column and label in coding.columns):
                label += "_"
            self.columns[label] = column
        self.ranges = dict.fromkeys(self.columns, ANYWHERE)
        for key in self.constants:
            self.ranges[key] = family.ranges[key]
        self.discrete, self.ends = family.discrete, tuple(family.ends)
        self.irregular = tuple(self.ranges) if family.recipe.corners else family.irregular
        self.limit = family.recipe.limit.name if family.recipe.limit else None

    @property
    def label(self) -> str:
        if self.family.name in LABELS:
            return _(LABELS[self.family.name])
        return _("{family} regression").format(family=shown_name(self.name))

    def resampled(self, rng: np.random.Generator) -> "Conditional":
        sample, response = self.sample, self.response
        if sample.weights is None:
            rows: Any = rng.integers(sample.size, size=sample.size)
        else:
            counts = rng.multinomial(round(sample.total), sample.weights / sample.total)
            response = response._replace(sample=replace(sample, weights=counts.astype(float)))
            rows = np.flatnonzero(counts)
        return Conditional(self.name, response.some_rows(rows), self.coding, self.x.take(rows, 1))

    def _free_rows(self, x: Array, fixed: dict[str, float]) -> tuple[Array, Any]:
        """The rows of x whose coefficients are free, and what the others add to the offset."""
        if fixed.keys().isdisjoint(self.columns):
            return x, 0.0
        held = np.array([fixed.get(name, 0.0) for name in self.columns])
        return x[[name not in fixed for name in self.columns]], held @ x

    def _holding(self, fixed: dict[str, float]) -> tuple[Response, Array, list[str]]:
        """The smaller regression that is left: its response, its x and its coefficients."""
        response = self.response
        if not (fixed or self.ends):
            return response, self.x, [*self.columns]
        given = {name: np.float64(fixed[name]) for name in self.constants if name in fixed}
        if ends := [name for name in self.ends if name in self.constants and name not in fixed]:
            extremes = self.family.recipe.estimate(self.sample, given)
            given |= {name: extremes[name] for name in ends}
        x, shift = self._free_rows(self.x, fixed)
        response = response._replace(given=response.given | given, offset=response.offset + shift)
        return response, x, [name for name in self.columns if name not in fixed]

    def maximise(self, fixed: dict[str, float]) -> Peak:
        response, x, names = self._holding(fixed)
        columns = [self.columns[name] for name in names]
        solution = solve(self.label, response, Design(x, "intercept" not in fixed), columns)
        design, limit = solution.design, self.family.recipe.limit
        estimates = design.to_coefficients(len(x)).dot(solution.point) / design.unit
        found = dict(zip(names, estimates.tolist())) | response.given | fixed
        if limit and solution.response.family is not self.family:
            status, theirs = "boundary", solution.constants
            found |= {ours: theirs[name] for ours, name in limit.renamed.items() if name in theirs}
            found[limit.name] = np.inf
        else:
            status, found = "estimate", found | solution.constants
        params = {name: float(found[name]) for name in self.ranges}
        if not solution.found:
            none_found(self.label, params)
        return Peak(params, fixed, status, solution)

    def loglik(self, peak: Peak) -> float:
        return Objective(peak.solution).loglik()

    def covariance(self, peak: Peak, free: tuple[str, ...], sandwich: bool) -> tuple[Array, Array]:
        solution: Solution = peak.solution
        return super().covariance(peak, free, sandwich) if sandwich else solution.covariance()

    def around(self, peak: Peak, free: tuple[str, ...]) -> RegressionSurface:
        solution, origin = peak.solution, dict(peak.params)
        response, _x, names = self._holding(peak.fixed)
        if peak.status == "boundary" and self.limit:  # a little way in from the limit
            constants = {name: np.float64(origin[name]) for name in self.constants if name in free}
            solution = Solution(response, solution.design, solution.point, constants)
            constants[self.limit] = origin[self.limit] = np.float64(past_limit(solution) / 1000)
        return RegressionSurface(solution, names, origin, self.ranges)

    def profile(self, peak: Peak, name: str) -> Callable[[Array], Array]:
        if name not in self.irregular:
            return super().profile(peak, name)

        def height(value: float) -> float:
            if self.family.ends.get(name, 0) * (value - peak.params[name]) < 0:
                return -np.inf
            if [key for key in self.columns if key not in peak.fixed] == [name]:  # none is left
                response, move = peak.solution.response, value - peak.params[name]
                offset = response.offset + move * peak.solution.design.x[0]
                start = peak.solution._replace(response=response._replace(offset=offset))
                return Objective(search_from(start, held=1)).loglik()
            try:
                return self.loglik(self.maximise(peak.fixed | {name: value}))
            except NoMaximumError:
                return -np.inf

        return lambda values: np.array([height(value) for value in values])

    def normal_theory(self, peak: Peak) -> NormalTheory | None:
        if peak.solution.residuals is None or peak.status == "boundary" or "sigma" not in peak.free:
            return None
        return NormalTheory(self.n, self.sample.total - len(peak.free) + 1)

    def nesting(self, peak: Peak, simpler: Likelihood, null: Peak) -> Nesting | None:
        ours: Solution = peak.solution
        if isinstance(simpler, Independent):
            rows, offset = self.x[:1], 0.0
        elif isinstance(simpler, Conditional) and np.array_equal(simpler.sample.x, self.sample.x):
            if simpler.family is self.family and simpler.response.on != self.response.on:
                return None
            rows, offset = null.solution.design.x, null.solution.response.offset
        else:
            return None
        # Their predictors, and what their offset adds to ours, must be combinations of ours.
        extra = [row for row in rows if not (row == ours.design.x).all(1).any()]
        if np.count_nonzero(added := offset - ours.response.offset):
            extra.append(added * self.x[0])
        if extra and not spans(ours.design, extra):
            return None
        return family_nesting(
            self.family, _of_constants(peak, self), simpler.family, _of_constants(null, simpler)
        )

    def notes(self, peak: Peak) -> list[str]:
        notes, on, span = [], self.response.on, self.family.ranges[self.response.on]
        if not (self.name == "linear" and on == "mu"):
            link = on if span.is_free else f"ln({on})" if span.high == np.inf else f"logit({on})"
            notes.append(_("The predictors act on {link}.").format(link=link))
        for name, labels in self.coding.levels.items():
            note = _("The levels of {name} are compared with {level}.")
            notes.append(note.format(name=name, level=labels[0]))
        for name, column in self.columns.items():
            if column != name:
                note = _("The coefficient of the column {column!r} is called {name!r}.")
                notes.append(note.format(column=column, name=name))
        if (gain := self._gain_by_log_of_offset(peak)) > PLAINLY_BETTER:
            note = _(
                "The log-likelihood would be {gain:.0f} higher with the log of this offset. If it "
                "is an exposure, such as a time or a population, pass offset=np.log(exposure)."
            )
            notes.append(note.format(gain=gain))
        constants = {name: peak.params[name] for name in self.constants}
        params = self.response.params(peak.solution.eta, constants)
        return notes + family_notes(self.family, self.sample, params, len(peak.free))

    def _gain_by_log_of_offset(self, peak: Peak) -> float:
        response, offset = self.response, self.response.offset
        if self.family.ranges[response.on].is_free or not np.all(offset > 0):
            return 0.0
        other = Conditional(
            self.name, response._replace(offset=np.log(offset)), self.coding, self.x
        )
        try:
            return other.loglik(other.maximise(peak.fixed)) - self.loglik(peak)
        except NoMaximumError:
            return 0.0

    def details(self, peak: Peak) -> dict[str, Callable[[], Any]]:
        return {
            "family": lambda: self.family,
            "columns": lambda: self.coding.columns,
            "predictors": lambda: self.x[1:].T.copy(),
            "predict": lambda: partial(self.predict, peak),
            "linear_predictor": lambda: peak.solution.eta,
            "residuals": lambda: _residuals(peak.solution),
        }

    @np.errstate(all="ignore")
    def predict(self, peak: Peak, X: Any, offset: Any = None, quantile: Any = None) -> Array:
        """The fitted mean of y for each row of X, or its `quantile`.

        A binomial's mean is given per trial.
        """
        solution, response = peak.solution, peak.solution.response
        table = np.empty((np.size(offset), 0)) if X is None else X
        x, shift = self._free_rows(self.coding.new_rows(table), peak.fixed)
        eta = solution.point.dot(solution.design.restate(x)) + shift
        eta = eta if offset is None else eta + read_offset(offset, eta)
        family, params = response.family, response.params(eta, solution.constants)
        if quantile is None and family.recipe.moments:  # the rate, or the chance of one trial
            return np.asarray(params[response.on])
        for name, values in response.given.items():
            if np.ndim(values):
                message = _("{name} differs from row to row, so it is unknown for new rows.")
                raise InvalidDataError(message.format(name=name))
        if quantile is not None:
            return each_row(family, params, "ppf", check_shares(quantile, "quantile"))
        means = each_row(family, params, "mean")
        if not np.isfinite(means).any() and np.isfinite(params[response.on]).all():
            message = _(
                "this fitted distribution has no mean. Ask for its median, with quantile=0.5."
            )
            raise InvalidDataError(message)
        return means


@np.errstate(all="ignore")
def _residuals(solution: Solution) -> Array:
    """Quantile residuals (Dunn and Smyth 1996), which are standard normal if the model is right.

    Each is the normal quantile of the chance of a smaller y. For a count or an interval, that
    chance is drawn at random from those that the observation covers.
    """
    family, sample = solution.response.family, solution.response.sample
    cdf = partial(each_row, family, solution.params, "cdf")
    low, high = sample.intervals
    below, up_to = cdf(low - (family.discrete & (low == high))), cdf(high)
    chances = below + (up_to - below) * np.random.default_rng(0).random(len(low))
    if sample.window is not None:
        first, last = map(cdf, sample.window)
        chances = (chances - first) / (last - first)
    return np.asarray(special().ndtri(np.clip(chances, LAST_CHANCE, 1 - LAST_CHANCE)))


def _of_constants(peak: Peak, model: Independent | Conditional) -> Peak:
    """A peak without its coefficients."""
    names = model.family.names
    params = {name: value for name, value in peak.params.items() if name in names}
    fixed = {name: value for name, value in peak.fixed.items() if name in names}
    return Peak(params, fixed, peak.status, None)
