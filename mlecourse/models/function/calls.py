"""Call a user's function, with parameters by name or as a point for a search."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from mlecourse.errors import InvalidDataError
from mlecourse.families.declaration import Range
from mlecourse.families.sample import Array
from mlecourse.families.validation import as_numbers
from mlecourse.language import _
from mlecourse.models.function.differences import Terms, total


class Calls:
    """A point holds the link of each parameter that moves. `counts` weight the terms."""

    def __init__(
        self,
        function: Callable[..., Any],
        start: dict[str, float],
        ranges: dict[str, Range],
        counts: Array | None = None,
    ) -> None:
        self.function, self.start, self.ranges, self.counts = function, start, ranges, counts
        self.bounded = {name for name, span in ranges.items() if not span.is_free}
        self.size = self._first_terms().size

    @np.errstate(all="ignore")
    def _first_terms(self) -> Array:
        at = ", ".join(f"{name} = {value:g}" for name, value in self.start.items())
        try:
            result = self.function(**{name: np.float64(x) for name, x in self.start.items()})
        except Exception as error:
            message = _("the function raised {error!r} at the start, where {at}.")
            raise InvalidDataError(message.format(error=error, at=at)) from error
        terms = as_numbers(result, _("the function's result"))
        if not terms.size or np.squeeze(terms).ndim > 1:
            message = _(
                "the function must return one number, or one for each observation, but its result "
                "has the shape {shape}. Check that a column has not been broadcast against a row."
            )
            raise InvalidDataError(message.format(shape=terms.shape))
        if not (good := np.isfinite(terms.ravel())).all():
            message = _(
                "the log-likelihood must be finite at the start, but where {at} its term {index} "
                "of {count} is {value}. Start elsewhere, or check that observation."
            )
            place = {
                "index": good.argmin() + 1,
                "count": terms.size,
                "value": terms.flat[good.argmin()],
            }
            raise InvalidDataError(message.format(at=at, **place))
        return terms

    def terms(self, params: Mapping[str, float]) -> Array:
        """The function's terms. They are nan outside its domain."""
        try:
            found = np.asarray(self.function(**params), float).reshape(-1)
        except (ArithmeticError, ValueError):  # as math.log and numpy's linalg do there
            found = np.full(self.size, np.nan)
        except Exception as error:
            at = ", ".join(f"{name} = {value:g}" for name, value in params.items())
            message = _("the function raised {error!r} where {at}.")
            raise InvalidDataError(message.format(error=error, at=at)) from error
        if found.size != self.size:  # a lone -inf, or terms that come and go
            found = np.full(self.size, found.sum() / self.size)
        return found if self.counts is None else found * self.counts

    def params(self, held: Mapping[str, float], free: list[str], point: Array) -> dict[str, Any]:
        params = {**held, **dict(zip(free, point))}
        for name in self.bounded.intersection(free):
            params[name] = self.ranges[name].move(self.ranges[name].middle, params[name])
        return params

    def problem(self, params: Mapping[str, float], free: list[str]) -> tuple[Terms, Array, Array]:
        """The terms as a function of a point, the point for `params`, and which links are logs."""
        held = {name: np.float64(value) for name, value in params.items()}
        point = np.array([self.ranges[name].link(held[name]) for name in free], float)
        is_log = np.array([not self.ranges[name].is_free for name in free], bool)
        return lambda at: self.terms(self.params(held, free, at)), point, is_log

    def height(self, params: Mapping[str, float]) -> float:
        """The log-likelihood, or -inf outside the function's domain."""
        return total(self.terms({name: np.float64(value) for name, value in params.items()}))
