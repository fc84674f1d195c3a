"""The G test and Pearson's test of a table of counts against its fit."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from mlecourse.errors import InvalidDataError
from mlecourse.estimation.fit import Fit
from mlecourse.families.functions import special
from mlecourse.families.sample import Array, Sample
from mlecourse.language import _
from mlecourse.models.batches import fit_blocks
from mlecourse.models.categorical import Categorical
from mlecourse.models.distribution import Distribution
from mlecourse.models.independent import Independent
from mlecourse.tables import Shown, Table, p_text

LEAST_EXPECTED = 5
"""The chi-squared approximation wants about this many values expected in each cell."""
MOST_CELLS = 1000
FAR_TAIL = 1e-7
SAME_STATISTIC = 1e-7


@dataclass(frozen=True, eq=False, repr=False)
class TableTest(Shown):
    """`p_value` is that of `g`. `observed` and `expected` are the counts in the cells used."""

    name: str
    observed: Array
    expected: Array
    g: float
    pearson: float
    df: int
    p_value: float
    pearson_p_value: float
    notes: tuple[str, ...]

    @property
    def n(self) -> int:
        return round(self.observed.sum())

    def table(self) -> Table:
        title = _("Goodness of fit of the {name} model to {n} values")
        header = [_("test"), _("statistic"), _("degrees of freedom"), _("p-value")]
        tests = ("G", self.g, self.p_value), (_("Pearson"), self.pearson, self.pearson_p_value)
        rows = [(name, f"{value:.3f}", self.df, p_text(p)) for name, value, p in tests]
        return Table(title.format(name=self.name, n=self.n), header, rows, self.notes)


Refit = Callable[[Array], Array]
"""Tables of counts, one to a row -> the chance of each cell under each table's own fit."""


@np.errstate(all="ignore")
def table_test(fitted: Fit, repeats: int, rng: np.random.Generator) -> TableTest:
    model, notes = fitted.likelihood, []
    if isinstance(model, Categorical):
        observed, chances = model.counts, np.array([*fitted.params.values()])
        refit: Refit = lambda tables: model.chances(tables, fitted.fixed)
    else:
        assert isinstance(model, Independent)
        observed, chances, refit = _cells(fitted, model)
    n, possible = observed.sum(), chances > 0
    expected, df = n * chances, int(possible.sum()) - 1 - fitted.dimension
    if df < 1:
        message = _(
            "the model has as many parameters as the table has free cells, so it cannot miss and "
            "there is nothing to test. To test given probabilities, pass them to fit as fixed=."
        )
        raise InvalidDataError(message)
    if isinstance(model, Independent):
        cuts = _pooled(expected)
        if len(cuts) - 1 - fitted.dimension > 0 and len(cuts) < possible.sum():
            observed, expected = (np.add.reduceat(each, cuts) for each in (observed, expected))
            possible, df = expected > 0, len(cuts) - 1 - fitted.dimension
            note = _(
                "Neighbouring cells were pooled into {count}, so that each expects {least} or more."
            )
            notes.append(note.format(count=len(cuts), least=LEAST_EXPECTED))
    statistics = _statistics(observed, expected)
    if expected[possible].min() >= LEAST_EXPECTED:
        p_values = special().chdtrc(df, statistics)
    else:
        tables = rng.multinomial(round(n), chances / chances.sum(), repeats).astype(float)
        simulated = _statistics(tables, n * refit(tables))
        usable = ~np.isnan(simulated[0])
        as_large = (simulated >= statistics[:, None] - SAME_STATISTIC).sum(1)
        p_values = (1 + as_large) / (1 + usable.sum())
        note = _(
            "Some cells expect fewer than {least}, so the p-values come from {count} "
            "simulated tables."
        )
        notes.append(note.format(least=LEAST_EXPECTED, count=usable.sum()))
    (g, pearson), (p_value, pearson_p_value) = statistics.tolist(), p_values.tolist()
    return TableTest(
        fitted.label, observed, expected, g, pearson, df, p_value, pearson_p_value, tuple(notes)
    )


def _statistics(observed: Array, expected: Array) -> Array:
    g = 2 * special().rel_entr(observed, expected).sum(-1)
    squares = np.where(observed == expected, 0.0, (observed - expected) ** 2 / expected)
    return np.array([np.maximum(g, 0), squares.sum(-1)])


def _pooled(expected: Array) -> list[int]:
    """Where each run of cells starts that expects enough. A short last run joins the one before."""
    cuts, running = [0], 0.0
    for place, count in enumerate(expected.tolist(), 1):
        running += count
        if running >= LEAST_EXPECTED:
            cuts, running = [*cuts, place], 0.0
    return cuts[:-1] or [0]


def _cells(fitted: Fit, model: Independent) -> tuple[Array, Array, Refit]:
    """The counts in cells that cover all that could have been seen, their chances, and a refit."""
    family, sample = model.family, model.sample
    low, high = sample.intervals
    window = np.array([-np.inf, np.inf]) if sample.window is None else np.array(sample.window)[:, 0]
    if family.discrete:  # a cell runs from above one edge up to and including the next
        first, last = fitted.quantile([FAR_TAIL, 1 - FAR_TAIL])
        first, last = min(first, low.min()), max(last, high.max())
        inner = (
            np.arange(first, last)
            if last - first < MOST_CELLS
            else np.unique(fitted.quantile(np.arange(1, MOST_CELLS) / MOST_CELLS))
        )
        values, low = np.r_[inner, last], high - 0.5
    else:
        inner = np.unique(np.r_[low, high])
        inner = inner[(inner > window[0]) & (inner < window[1])]
    edges = np.r_[window[0], inner, window[1]]
    places = (
        np.searchsorted(edges, high) - 1
        if family.discrete
        else np.searchsorted(edges, np.maximum(low, window[0]))
    )
    is_binned = (
        family.discrete
        or (np.minimum(high, window[1]) == edges[np.minimum(places + 1, len(inner) + 1)]).all()
    )
    is_binned &= sample.censored is None if family.discrete else bool((low < high).all())
    if not is_binned or (
        sample.window is not None and (np.transpose(sample.window) != window).any()
    ):
        message = _(
            "this test takes exact values, or counts in bins that do not overlap. For other "
            "censored or truncated data, look at plots.survival or plots.qq."
        )
        raise InvalidDataError(message)
    observed = np.bincount(places, sample.weights, len(edges) - 1).astype(float)

    def chances(params: dict[str, float]) -> Array:
        found = np.maximum(np.diff(np.r_[Distribution(family, params).cdf(edges)]), 0)
        return np.asarray(found / found.sum())

    def refit(tables: Array) -> Array:
        if family.discrete:
            cells = Sample(values)
        else:
            support, ends = family.support_given(fitted.fixed), np.c_[edges[:-1], edges[1:]]
            typical = np.where(np.isfinite(ends), ends, ends[:, ::-1]).mean(1)
            typical = np.where(support.contains(typical), typical, support.middle)
            cells = Sample(typical, None, np.ones(len(ends), bool), (edges[:-1], edges[1:]))
            if sample.window is not None:
                entry, exit = np.outer(window, np.ones(len(ends)))
                cells = replace(cells, window=(entry, exit))
        fits = fit_blocks(family, fitted.fixed, cells.with_weights(tables))
        rows = (dict(zip(fits.params, row, strict=True)) for row in zip(*fits.params.values()))
        return np.array(
            [
                np.full(len(observed), np.nan) if status == "no_mle" else chances(row)
                for row, status in zip(rows, fits.status)
            ]
        )

    return observed, chances(fitted.params), refit
