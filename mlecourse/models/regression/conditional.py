"""The likelihood of y given its predictors."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from mlecourse.errors import NoMaximumError
from mlecourse.estimation.likelihood import Likelihood, Nesting, Peak, none_found
from mlecourse.estimation.normal_theory import NormalTheory
from mlecourse.families import shown_name
from mlecourse.families.ranges import Range
from mlecourse.families.sample import Array, Sample
from mlecourse.language import N_, _
from mlecourse.models import distribution
from mlecourse.models.independent import Independent, family_nesting
from mlecourse.models.regression import predictions
from mlecourse.models.regression.design import Design, dependencies
from mlecourse.models.regression.objective import Response
from mlecourse.models.regression.predictors import Coding
from mlecourse.models.regression.search import past_limit
from mlecourse.models.regression.solution import RegressionSurface, Solution
from mlecourse.models.regression.solving import make_design, solve

KINDS = {"linear": "normal", "logistic": "bernoulli"}
LABELS = {
    "normal": N_("linear regression"),
    "bernoulli": N_("logistic regression"),
    "logistic": N_("logistic-distribution regression"),
    "poisson": N_("poisson regression"),
}
ANYWHERE = Range()


class Conditional(Likelihood):
    """x holds one predictor to a row."""

    sample: Sample

    def __init__(self, name: str, response: Response, coding: Coding, x: Array, offset: Any):
        self.name, self.response, self.coding, self.x, self.offset = (
            name,
            response,
            coding,
            x,
            offset,
        )
        self.family, self.sample = response.family, response.sample
        family, columns = self.family, coding.columns
        by_row = [key for key, values in response.given.items() if len(values) > 1]
        self.constants = [key for key in family.names if key not in (response.on, *by_row)]
        reserved = ["intercept", *self.constants, *by_row]
        self.coefficients = ["intercept", *(_label(each, reserved, columns) for each in columns)]
        self.ranges = dict.fromkeys(self.coefficients, ANYWHERE)
        self.ranges |= {key: family.ranges[key] for key in self.constants}
        self.discrete, self.ends = family.discrete, tuple(family.ends)
        self.irregular = tuple(self.ranges) if family.recipe.corners else family.irregular
        self.limit = family.recipe.limit.name if family.recipe.limit else None

    @property
    def label(self) -> str:
        if self.family.built_in and self.family.name in LABELS:
            return _(LABELS[self.family.name])
        return _("{family} regression").format(family=shown_name(self.name))

    def some_rows(self, rows: Any) -> "Conditional":
        offset = self.offset[rows] if np.ndim(self.offset) else self.offset
        return Conditional(
            self.name, self.response.some_rows(rows), self.coding, self.x[:, rows], offset
        )

    def resampled(self, rng: np.random.Generator) -> "Conditional":
        size, weights, total = self.x.shape[1], self.sample.weights, self.sample.total
        if weights is None:
            return self.some_rows(rng.integers(size, size=size))
        counts = rng.multinomial(round(total), weights[0] / total).astype(float)
        response = replace(self.response, sample=replace(self.sample, weights=counts))
        return Conditional(self.name, response, self.coding, self.x, self.offset).some_rows(
            counts > 0
        )

    def _held(self, fixed: dict[str, float]) -> tuple[Any, Any]:
        """Which predictors have a free coefficient, and the offset that the others add up to."""
        if fixed.keys().isdisjoint(self.coefficients):
            return np.s_[:], self.offset
        values = np.array([fixed.get(name, 0.0) for name in self.coefficients])
        is_free = np.array([name not in fixed for name in self.coefficients[1:]], bool)
        return is_free, self.offset + values[0] + values[1:] @ self.x

    def maximise(self, fixed: dict[str, float]) -> Peak:
        kept, offset = self._held(fixed)
        held = as_rows({name: fixed[name] for name in self.constants if name in fixed})
        if ends := [name for name in self.ends if name in self.constants and name not in fixed]:
            extremes = self.family.recipe.estimate(self.sample, held)
            held |= {name: np.array([extremes[name]]) for name in ends}
        response = (
            replace(self.response, given=self.response.given | held) if held else self.response
        )
        pairs = zip(self.coding.columns, self.coefficients[1:], strict=True)
        columns = [column for column, name in pairs if name not in fixed]
        design = make_design(self.label, self.x[kept], columns, "intercept" not in fixed)
        solution = solve(self.label, response, design, offset, columns)

        estimates = solution.coefficient_units * (solution.design.to_coefficients @ solution.point)
        estimates[0] += solution.shift
        names = ["intercept", *(name for name in self.coefficients[1:] if name not in fixed)]
        found = dict(zip(names, estimates.tolist(), strict=True))
        found |= self._constants(solution) | {name: held[name].item() for name in held} | fixed
        params = {name: found[name] for name in self.ranges}
        if not solution.found:
            none_found(self.label, params)
        at_limit = solution.response.family is not self.family
        return Peak(params, fixed, "boundary" if at_limit else "estimate", solution)

    def _constants(self, solution: Solution) -> dict[str, float]:
        """The solution's constants in this family's names, though it may be of the limit."""
        if solution.response.family is self.family or not (limit := self.family.recipe.limit):
            return solution.constants
        renamed = {theirs: ours for ours, theirs in limit.renamed.items()}
        return {renamed[name]: x for name, x in solution.constants.items()} | {limit.name: np.inf}

    def loglik(self, peak: Peak) -> float:
        return float(peak.solution.loglik())

    def around(self, peak: Peak, free: tuple[str, ...]) -> RegressionSurface:
        solution, origin = peak.solution, dict(peak.params)
        if peak.status == "boundary":  # a little way in from the limit
            assert self.limit
            given = self.response.given | as_rows(
                {k: v for k, v in peak.fixed.items() if k in self.constants}
            )
            inside = replace(solution, response=replace(self.response, given=given), residuals=None)
            constants = {name: origin[name] for name in self.constants if name in free}
            inside = replace(inside, constants=constants, information=None, units=())
            constants[self.limit] = origin[self.limit] = past_limit(inside) / 1000
            solution = inside
        estimated = [name for name in self.coefficients if name not in peak.fixed]
        return RegressionSurface(solution, estimated, origin, self.ranges)

    def profile(self, peak: Peak, name: str) -> Callable[[Array], Array]:
        if name not in self.irregular:
            return super().profile(peak, name)

        def height(value: float) -> float:
            side = self.family.ends.get(name, 0)
            if side * (value - peak.params[name]) < 0:
                return -np.inf
            try:
                return self.loglik(self.maximise(peak.fixed | {name: value}))
            except NoMaximumError:
                return -np.inf

        return lambda values: np.array([height(value) for value in values])

    def normal_theory(self, peak: Peak) -> NormalTheory | None:
        if peak.solution.residuals is None or peak.status == "boundary" or "sigma" not in peak.free:
            return None
        return NormalTheory(self.n, self.sample.total - len(peak.free) + 1)

    def notes(self, peak: Peak) -> list[str]:
        notes, on, span = [], self.response.on, self.family.ranges[self.response.on]
        if not (self.name == "linear" and on == "mu"):
            link = on if span.is_free else f"ln({on})" if span.high == np.inf else f"logit({on})"
            notes.append(_("The predictors act on {link}.").format(link=link))
        for name, labels in self.coding.levels.items():
            note = _("The levels of {name} are compared with {level}.")
            notes.append(note.format(name=name, level=labels[0]))
        for column, name in zip(self.coding.columns, self.coefficients[1:], strict=True):
            if column != name:
                note = _("The coefficient of the column {column!r} is called {name!r}.")
                notes.append(note.format(column=column, name=name))
        return notes + distribution.notes(
            self.family, self.sample, self._params(peak), len(peak.free)
        )

    def _params(self, peak: Peak) -> dict[str, Array]:
        return self.response.params(peak.solution.eta, {k: peak.params[k] for k in self.constants})

    def details(self, peak: Peak) -> dict[str, Callable[[], Any]]:
        return {
            "family": lambda: self.family,
            "columns": lambda: tuple(self.coding.columns),
            "predictors": lambda: self.x.T,
            "predict": lambda: partial(self.predict, peak),
            "linear_predictor": lambda: peak.solution.eta,
            "residuals": lambda: predictions.residuals(peak.solution),
        }

    @np.errstate(all="ignore")
    def predict(self, peak: Peak, X: Any, offset: Any = None, quantile: Any = None) -> Array:
        """The fitted mean of y for each row of X, or its `quantile`.

        A binomial's mean is given per trial.
        """
        rows = np.empty((np.size(offset), 0)) if X is None else X
        solution, x = peak.solution, self.coding.new_rows(rows)
        held = np.array([peak.fixed.get(name, 0.0) for name in self.coefficients])
        z = solution.design.restate(x[self._held(peak.fixed)[0]])
        eta = solution.shift + solution.unit * (solution.point @ z) + held[0] + held[1:] @ x
        return predictions.predict(solution, eta, offset, quantile)

    def nesting(self, peak: Peak, simpler: Likelihood, null: Peak) -> Nesting | None:
        if not isinstance(simpler, Independent | Conditional):
            return None
        kept, offset = self._held(peak.fixed)
        on = self.response.on
        if isinstance(simpler, Independent):
            theirs, their_offset, has_intercept = np.empty((0, len(self.x.T))), 0.0, True
        elif not np.array_equal(simpler.sample.x, self.sample.x):
            return None
        else:
            their_kept, their_offset = simpler._held(null.fixed)
            theirs, has_intercept = simpler.x[their_kept], "intercept" not in null.fixed
            if simpler.family is self.family and simpler.response.on != on:
                return None
        if "intercept" in peak.fixed and has_intercept:
            return None
        # Their predictors, and what their offset adds to ours, must be combinations of ours.
        extra = np.vstack([theirs, np.zeros(theirs.shape[1]) + their_offset - offset])
        both = Design.standard(np.vstack([self.x[kept], extra]))
        if len(dependencies(both)) < len(extra):
            return None
        return family_nesting(
            self.family, _of_constants(peak, self), simpler.family, _of_constants(null, simpler)
        )


def _of_constants(peak: Peak, model: Independent | Conditional) -> Peak:
    """A peak without its coefficients."""
    names = model.family.names
    params = {name: value for name, value in peak.params.items() if name in names}
    return Peak(
        params, {name: x for name, x in peak.fixed.items() if name in names}, peak.status, None
    )


def _label(column: str, reserved: list[str], columns: list[str]) -> str:
    """A column's name, with underscores added if the model has a parameter of that name."""
    label = column
    while label in reserved or (label != column and label in columns):
        label += "_"
    return label


def as_rows(values: dict[str, float]) -> dict[str, Array]:
    return {name: np.array([value]) for name, value in values.items()}
