"""A family at given parameter values: its density and quantiles, and how well it suits the data."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from mlecourse.families import Family
from mlecourse.families.rows import across, pick
from mlecourse.families.sample import Array, Params, Sample
from mlecourse.families.validation import as_numbers, require
from mlecourse.language import _
from mlecourse.models.simulation import resolve_limit
from mlecourse.models.surface import log_likelihood

FAR_TAIL = 1e-3
LARGE_DISPERSION = 1.5
"""Standard errors are then too small by over a fifth."""


@dataclass(frozen=True)
class Distribution:
    family: Family
    params: dict[str, float]

    @cached_property
    def _computed(self) -> Any:
        family, params = resolve_limit(self.family, self.params)
        return family.recipe.distribution(**params)

    def density(self, x: Any) -> Any:
        """The fitted density, or the probability if the family is discrete, at each x."""
        points = as_numbers(x, "x")
        possible = self.family.support_given(self.params).contains(points)
        possible &= (points == np.floor(points)) | (not self.family.discrete)
        found = np.where(np.isnan(points), np.nan, 0.0)
        if possible.any():
            alone = Sample(points[possible][:, None])
            with np.errstate(all="ignore"):
                found[possible] = np.exp(log_likelihood(self.family, alone, self.params))
        return found[()]

    @np.errstate(all="ignore")
    def cdf(self, x: Any) -> Any:
        """The fitted P(X <= x)."""
        return self._computed.cdf(as_numbers(x, "x"))[()]

    @np.errstate(all="ignore")
    def survival(self, x: Any) -> Any:
        """The fitted P(X > x), with its digits far out in the tail, where 1 - cdf(x) has none."""
        points = as_numbers(x, "x")
        found = np.array(1 - self.cdf(points))
        far = (found < FAR_TAIL) & self.family.support_given(self.params).contains(points)
        family, params = resolve_limit(self.family, self.params)
        if far.any() and family.built_in:
            found[far] = family.recipe.distribution(**params).sf(points[far])
        elif far.any() and family.log_survival is not None:
            beyond = Sample(points[far][:, None], None, np.ones((far.sum(), 1), bool))
            found[far] = np.exp(log_likelihood(family, beyond, params))
        return found[()]

    @np.errstate(all="ignore")
    def quantile(self, q: Any) -> Any:
        """The value below which the fitted model puts a share q."""
        return self._computed.ppf(check_shares(q, "q"))[()]


def each_row(family: Family, params: Params, method: str, *values: Array) -> Array:
    """A distribution's "cdf", "ppf" or "mean", with other parameters for each row of the values."""
    limit = family.recipe.limit
    if family.built_in and not (limit and np.isinf(params[limit.name]).any()):
        is_table = bool(values) and values[0].ndim == 2
        columns = {name: across(each) if is_table else each for name, each in params.items()}
        return np.asarray(getattr(family.recipe.distribution(**columns), method)(*values))
    count, found = max(map(np.size, params.values())), []
    for row in range(count):
        own = {name: float(each) for name, each in pick(params, row).items()}
        arguments = [each[row] if each.ndim else each for each in values]
        found.append(getattr(Distribution(family, own)._computed, method)(*arguments))
    return np.array(found, float)


def check_shares(values: Any, name: str) -> Array:
    shares = as_numbers(values, name)
    message = _("{name} must lie in {range}, but it is {value}.")
    require((shares >= 0) & (shares <= 1), shares, message, name=name, range="[0, 1]")
    return shares


def notes(family: Family, sample: Sample, params: dict[str, Any], estimated: int) -> list[str]:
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
        "The counts vary {dispersion:.1f} times as much as this model allows (its dispersion), so "
        "its standard errors and intervals are about {factor:.1f} times too narrow. Use "
        "sandwich_se or the bootstrap, or a family with more spread, such as negative_binomial."
    )
    return [note.format(dispersion=dispersion, factor=np.sqrt(dispersion))]
