"""What a fitted regression expects of y, and how far the data is from that."""

from typing import Any

import numpy as np

from mlecourse.errors import InvalidDataError
from mlecourse.families.functions import special
from mlecourse.families.observations import beside
from mlecourse.families.sample import Array
from mlecourse.families.validation import require
from mlecourse.language import _
from mlecourse.models.distribution import check_shares, each_row
from mlecourse.models.regression.solution import Solution

LAST_CHANCE = 1e-15
"""A residual further out than this is drawn here."""


def read_offset(offset: Any, y: Array) -> Array:
    found = beside(offset, "offset", y, or_one=True)
    message = _(
        "the offset must be finite, but {place} is {value}. If it is the log of an exposure of 0, "
        "leave that row out."
    )
    require(np.isfinite(found), found, message)
    return np.asarray(found)


def predict(solution: Solution, eta: Array, offset: Any, quantile: Any) -> Array:
    response = solution.response
    eta = eta if offset is None else eta + read_offset(offset, eta)
    params = response.params(eta, solution.constants)
    if quantile is None and response.family.recipe.moments:  # the rate, or the chance of one trial
        return params[response.on]
    for name, values in response.given.items():
        if len(values) > 1:
            message = _("{name} differs from row to row, so it is unknown for new rows.")
            raise InvalidDataError(message.format(name=name))
    if quantile is not None:
        return each_row(response.family, params, "ppf", check_shares(quantile, "quantile"))
    means = each_row(response.family, params, "mean")
    if not np.isfinite(means).any() and np.isfinite(params[response.on]).all():
        message = _("this fitted distribution has no mean. Ask for its median, with quantile=0.5.")
        raise InvalidDataError(message)
    return means


@np.errstate(all="ignore")
def residuals(solution: Solution) -> Array:
    """Quantile residuals (Dunn and Smyth 1996), which are standard normal if the model is right.

    Each is the normal quantile of the chance of a smaller y. For a count or an interval, that
    chance is drawn at random from those that the observation covers.
    """
    response = solution.response
    params, sample = response.params(solution.eta, solution.constants), response.sample
    low, high = sample.intervals
    low = low - (response.family.discrete & (low == high))
    below, up_to = (each_row(response.family, params, "cdf", end) for end in (low, high))
    chances = below + (up_to - below) * np.random.default_rng(0).random(len(low))
    if sample.window is not None:
        first, last = (each_row(response.family, params, "cdf", end) for end in sample.window)
        chances = (chances - first) / (last - first)
    return np.asarray(special().ndtri(np.clip(chances, LAST_CHANCE, 1 - LAST_CHANCE)))
