"""Call a user's function at the points of a search."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from math import inf
from typing import Any, NamedTuple

import numpy as np

from mlecourse.errors import InvalidDataError
from mlecourse.families.declaration import Range
from mlecourse.families.sample import Array
from mlecourse.language import _


class Model(NamedTuple):
    """A user's function, which returns `size` terms. In a resample, `counts` weight them."""

    function: Callable[..., Any]
    start: dict[str, float]
    ranges: dict[str, Range]
    size: int
    counts: Array | None = None

    def height(self, params: Mapping[str, float]) -> float:
        return Calls(self, params, []).at(np.empty(0)).value


class Place(NamedTuple):
    point: Array
    terms: Array
    value: float
    """The log-likelihood, or -inf outside the function's domain."""


class Calls:
    """A model as a function of a point, which holds the link of each `free` parameter."""

    def __init__(self, model: Model, params: Mapping[str, float], free: Sequence[str]) -> None:
        self.model, self.free, self.shape = model, tuple(free), (model.size,)
        self.held = {name: np.float64(x) for name, x in params.items() if name not in free}
        spans = [model.ranges[name] for name in free]
        self.bounded = {index: span for index, span in enumerate(spans) if not span.is_free}
        self.is_log = np.array([not span.is_free for span in spans], bool)
        self.start = np.array([span.link(params[name]) for name, span in zip(free, spans)], float)
        self.first_sizes = np.where(self.is_log | (self.start == 0), 1.0, np.abs(self.start))
        in_order = not self.held and _arguments(model.function) == self.free
        self.function = model.function if in_order else self._by_name  # the first is quicker

    def _by_name(self, *values: float) -> Any:
        return self.model.function(**self.held, **dict(zip(self.free, values)))

    def _call(self, *values: float) -> Array:
        try:
            terms = np.asarray(self.function(*values), float)
        except (ArithmeticError, ValueError):  # as math.log and numpy's linalg do outside a domain
            terms = np.array(np.nan)
        except Exception as error:
            at = listed(dict(zip(self.free, values)) | self.held)
            message = _("the function raised {error!r} where {at}.")
            raise InvalidDataError(message.format(error=error, at=at)) from error
        if terms.shape != self.shape:  # a column, a lone -inf, or terms that come and go
            size = self.model.size
            terms = terms.ravel() if terms.size == size else np.full(size, terms.sum() / size)
        counts = self.model.counts  # a term that a resample leaves out may be infinite
        return terms if counts is None else np.where(counts, terms, 0.0) * counts

    def _values(self, links: Array) -> Array:
        values = links.copy() if self.bounded else links
        for index, span in self.bounded.items():
            values[index] = span.move(span.middle, links[index])
        return values

    def params(self, point: Array) -> dict[str, float]:
        found = self.held | dict(zip(self.free, self._values(point)))
        return {name: float(found[name]) for name in self.model.ranges}

    def at(self, point: Array) -> Place:
        terms = self._call(*self._values(point))
        return Place(point, terms, total(terms))

    def each(self, point: Array, steps: Array) -> Iterator[Array]:
        """The terms after each step, which is a row."""
        return map(self._call, *self._values((point + steps).T))

    def rises(self, here: Place, steps: Array) -> Array:
        return np.array([total(terms) - here.value for terms in self.each(here.point, steps)])

    def sizes(self, point: Array, axes: Array) -> Array:
        """A natural length for each coordinate. Near 0, it is a third of the longest axis."""
        least = np.abs(axes).max(0) / 3
        return np.where(self.is_log, 1.0, np.maximum(np.abs(point), least))


def total(terms: Array) -> float:
    found = float(np.add.reduce(terms))
    return found if found < inf else -inf


def listed(params: Mapping[str, float]) -> str:
    return ", ".join(f"{name} = {value:g}" for name, value in params.items())


def _arguments(function: Callable[..., Any]) -> tuple[str, ...]:
    code = getattr(function, "__code__", None)
    return code.co_varnames[: code.co_argcount] if code else ()
