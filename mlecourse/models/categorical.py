"""Labels, each with a probability of its own."""

import zlib
from collections.abc import Callable, Hashable, KeysView, Mapping
from numbers import Real
from typing import Any

import numpy as np

from mlecourse.errors import InvalidDataError
from mlecourse.estimation.fit import Fit
from mlecourse.estimation.likelihood import Likelihood, Nesting, Peak
from mlecourse.estimation.newton import Derivatives
from mlecourse.estimation.surface import Surface
from mlecourse.families.declaration import Range
from mlecourse.families.functions import special
from mlecourse.families.observations import check_labels, check_not_table, check_weights
from mlecourse.families.sample import Array, Sample
from mlecourse.families.validation import as_numbers
from mlecourse.language import _

MAX_LABELS = 1000
PROBABILITY = Range(0.0, 1.0, True, True)
ROUNDING = 1e-9
"""How far fixed probabilities may be from adding up to 1."""


def levels(values: Any, what: str) -> tuple[list[Any], Array]:
    """The distinct labels, sorted or in a pandas category's own order, and each value's place."""
    declared = getattr(getattr(values, "dtype", None), "categories", ())
    if not all(isinstance(label, str | Real) for label in declared):  # as from pandas.cut
        values = values.map(str, na_action="ignore")
    items = np.asarray(values, dtype=object)
    items = items[:, 0] if items.shape[1:] == (1,) else np.atleast_1d(items)
    if items.ndim != 1 or not items.size:
        message = _("{what} must be one column of labels, but its shape is {shape}.")
        raise InvalidDataError(message.format(what=what, shape=items.shape))
    listed = items.tolist()
    try:
        distinct = [each.item() if isinstance(each, np.generic) else each for each in set(listed)]
    except TypeError:  # a list or the like, which is refused below
        distinct = [each for each in listed if not isinstance(each, Hashable)]
    for label in distinct:
        if not (isinstance(label, str | Real) and label == label and label != ""):
            message = _(
                "{what} has {value!r} in row {row}. A label is text or a number: correct it, or "
                "leave the row out if it is missing."
            )
            row = next(row for row, each in enumerate(listed, 1) if repr(each) == repr(label))
            raise InvalidDataError(message.format(what=what, value=label, row=row))
    if not len(declared):
        labels = sorted(distinct, key=lambda label: (isinstance(label, str), label))
    else:
        labels = values.dtype.categories.tolist()
    places = {label: place for place, label in enumerate(labels)}
    return labels, np.fromiter(map(places.__getitem__, listed), int, len(listed))


def fit_categories(data: Any, weights: Any, fixed: Any, is_complete: bool) -> Fit:
    if not is_complete or hasattr(data, "row_labels"):
        raise InvalidDataError(_("labels have no order, so they cannot be censored or truncated."))
    check_not_table(data)
    check_labels(data=data, weights=weights)
    if isinstance(data, str):
        message = _("the data is one piece of text. To make each letter a label, use list(text).")
        raise InvalidDataError(message)
    labels, places = levels(list(data) if isinstance(data, KeysView) else data, "data")
    weights = check_weights(weights, places)
    held = _check_fixed({} if fixed is None else fixed)
    labels += [label for label in held if label not in labels]
    if len(labels) > MAX_LABELS:
        message = _("the data has {count:,} different labels, and the limit is {limit:,}.")
        raise InvalidDataError(message.format(count=len(labels), limit=MAX_LABELS))
    counts = np.bincount(places, weights, len(labels))
    return Fit.of(Categorical(labels, counts.astype(float)), held)


def _check_fixed(fixed: Any) -> dict[Any, float]:
    chances = as_numbers([*fixed.values()], "fixed") if isinstance(fixed, Mapping) else None
    if chances is None or not (
        PROBABILITY.contains(chances).all() and chances.sum() < 1 + ROUNDING
    ):
        message = _(
            "fixed must give labels probabilities that add up to at most 1, but is {value}."
        )
        raise InvalidDataError(message.format(value=repr(fixed)[:80]))
    return dict(zip(fixed, chances.tolist(), strict=True))


class Categorical(Likelihood):
    name, discrete = "categorical", True
    sample: Sample

    def __init__(self, labels: list[Any], counts: Array) -> None:
        self.labels, self.counts = labels, counts
        self.ranges = dict.fromkeys(labels, PROBABILITY)
        # Numbers stand for themselves, so that the fit can be compared with a family's.
        values = [_number_for(label) for label in labels]
        self.sample = Sample(np.array(values)).with_weights(counts)

    @property
    def label(self) -> str:
        return _("categorical")

    def chances(self, counts: Array, fixed: Mapping[Any, Any]) -> Array:
        """For each row of counts: the free labels share what the fixed ones leave, as seen."""
        is_free = np.array([label not in fixed for label in self.labels])
        held = np.array([fixed.get(label, 0.0) for label in self.labels])
        seen = counts * is_free + is_free * ~(counts * is_free).any(-1, keepdims=True)
        left = 1 - held.sum()
        return held + (left * seen / seen.sum(-1, keepdims=True) if is_free.any() else 0 * counts)

    def _height(self, chances: Array) -> float:
        return float(special().xlogy(self.counts, np.maximum(chances, 0)).sum())

    def maximise(self, fixed: dict[str, float]) -> Peak:
        chances = self.chances(self.counts, fixed)
        if abs(chances.sum() - 1) > ROUNDING:
            message = _(
                "every label's probability is fixed, but they add up to {total:.10g}, not 1. "
                "Write them exactly, as in 1 / 3."
            )
            raise InvalidDataError(message.format(total=chances.sum()))
        if self._height(chances) == -np.inf:
            message = _("the data is impossible under the {family} family with fixed={fixed}.")
            raise InvalidDataError(message.format(family=self.label, fixed=fixed))
        params = dict(zip(self.labels, chances.tolist(), strict=True))
        on_edge = any(params[label] in (0, 1) for label in params.keys() - fixed)
        return Peak(params, fixed, "boundary" if on_edge else "estimate", None)

    def loglik(self, peak: Peak) -> float:
        return self._height(np.array([*peak.params.values()]))

    def dimension(self, peak: Peak) -> int:
        return max(len(peak.free) - 1, 0)

    def notes(self, peak: Peak) -> list[str]:
        if (self.counts != 1).any() or any(isinstance(label, str) for label in self.labels):
            return []
        note = _(
            "Each of these numbers was read as a label, seen once. If they are counts, give the "
            "labels as the data, and the counts as weights=."
        )
        return [note]

    def around(self, peak: Peak, free: tuple[str, ...]) -> Surface:
        return _Shares(dict(zip(self.labels, self.counts, strict=True)), peak, self.loglik(peak))

    def resampled(self, rng: np.random.Generator) -> "Categorical":
        total = self.counts.sum()
        return Categorical(self.labels, rng.multinomial(round(total), self.counts / total) * 1.0)

    def profile(self, peak: Peak, name: str) -> Callable[[Array], Array]:
        def height(value: float) -> float:
            chances = self.chances(self.counts, peak.fixed | {name: value})
            possible = abs(chances.sum() - 1) < ROUNDING and chances.min() >= 0
            return self._height(chances) if possible else -np.inf

        return lambda values: np.array([height(value) for value in values])

    def nesting(self, peak: Peak, simpler: Likelihood, null: Peak) -> Nesting | None:
        if isinstance(simpler, Categorical):
            inside = simpler.labels == self.labels and peak.fixed.items() <= null.fixed.items()
        else:  # any model of the same labels is a table of probabilities
            density = simpler.details(null).get("density")
            numbers = [*map(_number_for, self.labels)]
            inside = bool(density and not peak.fixed and density()(numbers).sum() > 1 - ROUNDING)
        return Nesting.REGULAR if inside else None


def _number_for(label: Any) -> float:
    if isinstance(label, str):
        return 0.5 + zlib.crc32(label.encode("utf-8", "replace"))
    return float(label)


class _Shares(Surface):
    """A step adds to the log of each free probability but the largest, before they are rescaled.

    `mixing` holds only for short steps, which is all that the covariance needs.
    """

    def __init__(self, counts: dict[Any, float], peak: Peak, top: float) -> None:
        self.free, self.counts = peak.free, np.array([counts[label] for label in peak.free])
        self.room = 1 - sum(peak.fixed.values())
        inside = np.maximum(self.counts, 0.1)  # a label never seen needs room to move
        self.shares = inside / inside.sum()
        self.origin = peak.params | dict(zip(self.free, self.room * self.shares))
        self.total = self.counts.sum() or 1.0
        best = special().xlogy(self.counts, self.counts / self.total).sum()
        self.height = top - best + self.counts @ np.log(self.shares)
        self.logs = np.delete(np.eye(len(self.free)), self.counts.argmax(), axis=1)
        self.ranges, self.units = dict.fromkeys(self.free, Range()), dict.fromkeys(self.free, 1.0)
        self.mixing = self.room * self._spread(self.shares) @ self.logs
        self.longest_step = np.ones(self.logs.shape[1])

    @staticmethod
    def _spread(shares: Array) -> Array:
        return np.asarray(np.diag(shares) - np.outer(shares, shares))

    def _shares(self, steps: Array) -> Array:
        return np.asarray(special().softmax(np.log(self.shares) + steps @ self.logs.T, axis=-1))

    def params(self, steps: Array) -> dict[str, Array]:
        return {**self.origin} | dict(
            zip(self.free, self.room * self._shares(steps).T, strict=True)
        )

    def __call__(self, step: Array) -> Derivatives:
        shares, seen = self._shares(step), self.counts / self.total
        hessian = -self.logs.T @ self._spread(shares) @ self.logs
        return seen @ np.log(shares), (seen - shares) @ self.logs, hessian

    def loglik(self) -> float:
        return float(self.height)

    def score_products(self, step: Array) -> Array:
        """The information again, since this model cannot be wrong."""
        return np.asarray(-self.total * self(step)[2])
