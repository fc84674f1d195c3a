"""A goodness-of-fit test: is the data further from its fit than the model's own samples are?"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from mlecourse.errors import InvalidDataError
from mlecourse.estimation.fit import Fit
from mlecourse.estimation.likelihood import check_frequencies
from mlecourse.families import Family
from mlecourse.families.declaration import Range
from mlecourse.families.sample import Array, Params
from mlecourse.families.validation import as_numbers, check_count
from mlecourse.language import _
from mlecourse.models.batches import fit_many
from mlecourse.models.categorical import Categorical
from mlecourse.models.distribution import each_row
from mlecourse.models.frequencies import TableTest, table_test
from mlecourse.models.independent import Independent, fit
from mlecourse.models.simulation import simulate
from mlecourse.tables import Shown, Table

MOST_VALUES = 5000
"""A larger sample is tested on this many of its values, chosen at random."""
SAME_DISTANCE = 1e-9


@dataclass(frozen=True, eq=False, repr=False)
class GoodnessTest(Shown):
    """The `distance` of `n` values from their fit, and that of each `simulated` sample."""

    name: str
    n: int
    distance: float
    simulated: Array
    notes: tuple[str, ...]

    @property
    def p_value(self) -> float:
        """The share of samples that are as far from their fits. The data counts as one."""
        as_far = int(np.sum(self.simulated >= self.distance - SAME_DISTANCE))
        return (1 + as_far) / (1 + len(self.simulated))

    def table(self) -> Table:
        title = _("Goodness of fit of the {name} model to {n} values")
        header = [_("distance"), _("simulated samples"), _("p-value")]
        row = (f"{self.distance:.4f}", len(self.simulated), f"{self.p_value:.3f}")
        return Table(title.format(name=self.name, n=self.n), header, [row], self.notes)


def goodness_of_fit(
    fitted: Fit, step: float | None = None, repeats: int = 999, seed: int | None = 0
) -> GoodnessTest | TableTest:
    """Test whether the data could have come from its fit.

    A table of counts, labels or bins gets the G test and Pearson's. Other data gets a Cramér-von
    Mises distance, against samples that are simulated from the fit and refitted. That allows for
    rounding without being told of it. If you know the rounding, give its `step`.

    >>> import mlecourse as mle
    >>> waits = mle.load("old_faithful")["waiting_min"]
    >>> goodness_of_fit(mle.fit("normal", waits), repeats=99).p_value
    0.01
    """
    model = getattr(fitted, "likelihood", None)
    if not isinstance(model, Independent | Categorical):
        message = _(
            "this test needs the result of mle.fit. For a regression or a mixture, look at "
            "plots.qq instead."
        )
        raise InvalidDataError(message)
    sample, repeats, rng = (
        model.sample,
        check_count("repeats", repeats),
        np.random.default_rng(seed),
    )
    check_frequencies(sample)
    if step is not None and not 0 <= step < math.inf:
        raise InvalidDataError(_("step must be 0 or more, but it is {step}.").format(step=step))
    is_table = model.discrete and sample.weights is not None
    if isinstance(model, Categorical) or is_table or not sample.complete:
        return table_test(fitted, repeats, rng)

    family, x, n, notes = model.family, sample.x, round(fitted.n), []
    counts = np.ones(len(x), int) if sample.weights is None else sample.weights.round().astype(int)
    if n > MOST_VALUES:
        note = _("The test used {part} of the {n} values, chosen at random.")
        notes.append(note.format(part=MOST_VALUES, n=n))
        x = x[np.searchsorted(counts.cumsum(), rng.choice(n, MOST_VALUES, replace=False), "right")]
        fitted = fit(family, x, fixed=fitted.fixed)
    else:
        x = x.repeat(counts)
    step = 1.0 if family.discrete else step
    samples = simulate(family, len(x), repeats, rng, fitted.params)
    if step is None:
        samples = _tied_like(samples, x)
    elif step:
        samples = _rounded(samples, family.support_given(fitted.fixed), step, x[0])
    refits = fit_many(family, samples, fixed=fitted.fixed)
    found = refits.status != "no_mle"  # the data had an estimate too
    simulated = _distances(
        family,
        {name: values[found] for name, values in refits.params.items()},
        samples[found],
        step,
    )
    if failed := repeats - len(simulated):
        note = _("Simulated samples that had no estimate, and were left out: {count}.")
        notes.append(note.format(count=failed))
    distance = float(_distances(family, fitted.params, x[None], step)[0])
    return GoodnessTest(fitted.label, len(x), distance, simulated, tuple(notes))


def _tied_like(samples: Array, x: Array) -> Array:
    """If the data has ties, move each draw onto a value of the data that it could be rounded to.

    A value takes the draws within half the way to its nearest neighbour, so gaps stay gaps.
    """
    values = np.unique(x)
    if not 1 < len(values) < len(x):
        return samples
    gaps = np.diff(values)
    reach = np.minimum(np.r_[gaps[0], gaps], np.r_[gaps, gaps[-1]]) / 2
    nearest = np.searchsorted(values[:-1] + gaps / 2, samples)
    return np.where(np.abs(samples - values[nearest]) <= reach[nearest], values[nearest], samples)


def _rounded(samples: Array, support: Range, step: float, origin: float) -> Array:
    """The nearest steps from the origin that the family allows: a gamma value never becomes 0."""
    origin = math.remainder(origin, step)
    origin = 0.0 if abs(origin) < 1e-6 * step else origin
    rounded = origin + np.round((samples - origin) / step) * step
    moved = np.where(
        support.contains(rounded), rounded, rounded + step * np.sign(samples - rounded)
    )
    return np.where(support.contains(moved), moved, samples)


@np.errstate(all="ignore")
def _distances(family: Family, params: Params, samples: Array, step: float | None) -> Array:
    """The root mean square gap between the shares of the data and of the model below each value.

    With a step, the gap is taken on both sides of the value. Without one, tied values count as
    half below, which is what rounding to the nearest of any set of values makes them.
    """
    x, n = np.sort(samples), samples.shape[1]
    is_first, is_last = np.ones((2, *x.shape), bool)
    is_first[:, 1:] = is_last[:, :-1] = x[:, 1:] > x[:, :-1]
    below = np.maximum.accumulate(is_first * np.arange(n), 1) / n
    up_to = 1 - np.maximum.accumulate(is_last[:, ::-1] * np.arange(n), 1)[:, ::-1] / n
    if step is None:
        squares = ((below + up_to) / 2 - each_row(family, params, "cdf", x)) ** 2 + (0.5 / n) ** 2
    else:
        before, after = (each_row(family, params, "cdf", x + side * step / 2) for side in (-1, 1))
        squares = ((below - before) ** 2 + (up_to - after) ** 2) / 2
    return np.asarray(np.sqrt(squares.mean(1)))


def rounding_step(data: Any) -> float:
    """The largest step of which every value is a multiple, or 0 if that needs over 12 digits.

    >>> rounding_step([1.25, 3, 0.5]), rounding_step([20, 150]), rounding_step([1, 2**0.5])
    (0.25, 10.0, 0.0)
    """
    values = np.unique(as_numbers(data, "data"))
    largest = np.abs(values).max(initial=0)
    if not 1e-290 < largest < math.inf:
        return 0.0
    decimals = 11 - math.floor(math.log10(largest))
    units = values * 10.0**decimals
    if not np.allclose(units, units.round(), rtol=0, atol=1e-3):
        return 0.0
    return float(f"{np.gcd.reduce(units.round().astype(np.int64))}e{-decimals}")
