"""Compare fits to the same data by AIC and BIC."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations, permutations

import numpy as np

from mlecourse.errors import InvalidDataError
from mlecourse.estimation.fit import Fit
from mlecourse.estimation.likelihood import Nesting, check_frequencies
from mlecourse.families.sample import Array, Sample
from mlecourse.language import _
from mlecourse.tables import Shown, Table

AIC_TIE = 1e-8
STILL_A_RIVAL = 10
"""How far behind the best AIC a model may be, and still be worth a note."""


@dataclass(frozen=True)
class Row:
    """One model in a comparison. `delta_aic` and `rank` are None where AIC does not apply."""

    fit: Fit
    name: str
    loglik: float
    parameters: int
    aic: float
    bic: float | None
    delta_aic: float | None
    rank: int | None


@dataclass(frozen=True, repr=False)
class Comparison(Shown):
    rows: tuple[Row, ...]
    notes: tuple[str, ...]

    @property
    def best(self) -> Fit | None:
        """The fit with the lowest AIC, among those that AIC can rank."""
        return self.rows[0].fit if self.rows[0].rank else None

    def table(self) -> Table:
        header = [_("model"), _("log-likelihood"), _("parameters"), "AIC", "BIC", "ΔAIC", _("rank")]
        rows = [
            [
                row.name,
                _decimals(row.loglik),
                row.parameters,
                *map(_decimals, (row.aic, row.bic, row.delta_aic)),
                row.rank,
            ]
            for row in self.rows
        ]
        title = _("Models, best AIC first")
        if (first := self.rows[0].fit).likelihood.n is not None:
            title = _("Models for {n} values, best AIC first").format(n=first.n)
        return Table(title, header, rows, self.notes)


def _decimals(value: float | None) -> str | None:
    return None if value is None else f"{round(value, 2) + 0.0:.2f}"


def compare(*fits: Fit) -> Comparison:
    """Rank fits to the same data by AIC. A fit for which AIC's theory fails is listed unranked.

    >>> import mlecourse as mle
    >>> lives = mle.load("ball_bearings")["life_million_revolutions"]
    >>> compare(mle.fit("exponential", lives), mle.fit("weibull", lives)).best.name
    'weibull'
    """
    if len(fits) == 1 and isinstance(fits[0], list | tuple):
        fits = tuple(fits[0])
    check_comparable(fits)
    names, notes, ranked = labels(fits), [], []
    for name, fit in zip(names, fits, strict=True):
        if fit.ends:
            note = _(
                "{name} is not ranked: it estimates an end of its own support, and AIC's "
                "penalty is far too small for that."
            )
            notes.append(note.format(name=name))
        elif fit.status == "boundary":
            note = _(
                "{name} is not ranked: its maximum is on a boundary, where AIC's penalty does "
                "not hold. Compare the simpler model that it has become."
            )
            notes.append(note.format(name=name))
        else:
            ranked.append(fit)
    rows = []
    for name, fit in zip(names, fits, strict=True):
        delta = fit.aic - min(other.aic for other in ranked) if fit in ranked else None
        rank = 1 + sum(other.aic < fit.aic - AIC_TIE for other in ranked) if fit in ranked else None
        bic = None if fit.likelihood.n is None else fit.bic
        rows.append(Row(fit, name, fit.loglik, fit.dimension, fit.aic, bic, delta, rank))
    for simple, full in permutations([row for row in rows if row.rank], 2):
        if (
            simple.parameters < full.parameters
            and min(simple.aic, full.aic) < min(fit.aic for fit in ranked) + STILL_A_RIVAL
            and nesting(simple.fit, full.fit) is Nesting.ON_EDGE
        ):
            note = _(
                "{simple} lies on an edge of {full}. If the two are close, let "
                "likelihood_ratio_test decide: it allows for the edge."
            )
            notes.append(note.format(simple=simple.name, full=full.name))
    if any(fit.sample is None for fit in fits):
        notes.append(_("Check that each function uses the same data, and keeps all its constants."))
    rows.sort(key=lambda row: (row.rank is None, row.rank or row.aic))
    return Comparison(tuple(rows), tuple(notes))


def labels(fits: Sequence[Fit]) -> list[str]:
    """Each fit's name, with what tells it apart from others of that name."""
    found = []
    for fit in fits:
        namesakes = [other for other in fits if other.label == fit.label]
        detail = [f"{name} = {value:g}" for name, value in fit.fixed.items()]
        if any(other.params.keys() != fit.params.keys() for other in namesakes):
            detail = [*map(str, fit.free)]
        is_needed = len(namesakes) > 1 and detail
        found.append(f"{fit.label} ({', '.join(detail)})" if is_needed else fit.label)
    return found


def check_comparable(fits: Sequence[Fit]) -> None:
    if not fits or not all(isinstance(fit, Fit) for fit in fits):
        given = ", ".join(type(fit).__name__ for fit in fits) or "-"
        message = _("this needs fits, as mle.fit or mle.regress returns them, but got: {given}.")
        raise InvalidDataError(message.format(given=given))
    for fit in fits:
        check_frequencies(fit.sample)
    for first, other in combinations(fits, 2):
        names = {"first": first.label, "second": other.label}
        if first.sample is None or other.sample is None:
            same = len({first.likelihood.n, other.likelihood.n} - {None}) < 2
        else:
            same = _same_data(first.sample, other.sample)
        if not same:
            message = _(
                "the {first} and {second} fits are to different data, so their likelihoods cannot "
                "be compared. To model a transformed value, such as ln x, fit a family for x "
                "itself, such as the lognormal."
            )
            raise InvalidDataError(message.format(**names))
        if {first.likelihood.discrete, other.likelihood.discrete} == {True, False}:
            message = _(
                "of {first} and {second}, one is discrete and one is continuous. A probability "
                "cannot be compared with a density, which depends on the units."
            )
            raise InvalidDataError(message.format(**names))


def _same_data(first: Sample, second: Sample) -> bool:
    """Whether the same values were seen as often, in whatever order or layout."""

    def table(sample: Sample) -> tuple[Array, Array]:
        keys = np.transpose([*sample.intervals, *(sample.window or ())])
        distinct, places = np.unique(keys, axis=0, return_inverse=True)
        return distinct, np.bincount(places.ravel(), sample.weights)

    parts = ("x", "weights", "censored", "bounds", "window")
    if all(np.array_equal(getattr(first, part), getattr(second, part)) for part in parts):
        return True
    (values, counts), (other_values, other_counts) = table(first), table(second)
    return np.array_equal(values, other_values) and np.allclose(counts, other_counts, 1e-12, 0)


def nesting(null: Fit, full: Fit) -> Nesting | None:
    """How the first model lies inside the second, if it does."""
    if null.sample is None and full.sample is not None:  # nothing is known of a function's model
        return Nesting.UNKNOWN
    return full.likelihood.nesting(full, null.likelihood, null)
