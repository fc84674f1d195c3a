"""A family at given parameter values: its density and quantiles."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from mlecourse.families import Family, get_family
from mlecourse.families.sample import Array, Params, Sample, across, some
from mlecourse.families.validation import as_numbers, require
from mlecourse.language import _
from mlecourse.models.surface import log_likelihood


@dataclass(frozen=True)
class Distribution:
    family: Family
    params: dict[str, float]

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

    def cdf(self, x: Any) -> Any:
        """The fitted P(X <= x)."""
        return each_row(self.family, self.params, "cdf", as_numbers(x, "x"))[()]

    def survival(self, x: Any) -> Any:
        """The fitted P(X > x), with its digits far out in the tail, where 1 - cdf(x) has none."""
        return each_row(self.family, self.params, "sf", as_numbers(x, "x"))[()]

    def quantile(self, q: Any) -> Any:
        """The value below which the fitted model puts a share q."""
        return each_row(self.family, self.params, "ppf", check_shares(q, "q"))[()]


@np.errstate(all="ignore")
def each_row(family: Family, params: Params, method: str, *values: Array) -> Array:
    """A method of a family's distribution. Each row of the values may have its own parameters."""
    is_table = bool(values) and values[0].ndim == 2
    columns = {name: across(each) if is_table else each for name, each in params.items()}
    found = getattr(family.recipe.distribution(**columns), method)(*values)
    if (limit := family.recipe.limit) and some(reached := columns[limit.name] == np.inf):
        simpler = each_row(get_family(limit.family), limit.params(params), method, *values)
        found = np.where(reached, simpler, found)
    return np.asarray(found)


def check_shares(values: Any, name: str) -> Array:
    shares = as_numbers(values, name)
    message = _("{name} must lie in {range}, but it is {value}.")
    require((shares >= 0) & (shares <= 1), shares, message, name=name, range="[0, 1]")
    return shares
