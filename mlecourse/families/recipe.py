"""What a family tells the solver besides its density: stable formulas, starts and edges."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import sympy as sp

from mlecourse.families.declaration import Range
from mlecourse.families.sample import Array, Params, Sample, across, statistic

x, z, loc = sp.symbols("x z loc", real=True)
scale = sp.Symbol("scale", positive=True)
REAL = sp.Interval(-sp.oo, sp.oo)
POSITIVE = sp.Interval.open(0, sp.oo)

Refusals = Sequence[tuple[Any, str]]
"""Pairs of: which rows have no maximum, and why."""
Starts = tuple[Array | None, Params]
"""Starting values, and the row that each is for. None means one start for every row."""


class Standard(NamedTuple):
    """A sample and a parameter value, restated in the units that suit them."""

    sample: Sample
    values: Sequence[Any]
    """The form's parameters at that value."""
    units: Sequence[Any]
    """How far each of the family's parameters moves along its link, per step of the form's."""
    log_jacobian: Any = 0.0
    """What the change of units took from the mean log-likelihood."""
    extras: Sequence[Any] = ()


def unchanged(sample: Sample, params: Params) -> Standard:
    return Standard(sample, list(params.values()), [1.0] * len(params))


@statistic
def tally(sample: Sample) -> Sample:
    """The same counts as a frequency table, unless they are too spread out."""
    width = int(sample.x.max()) + 1
    if sample.censored is not None or sample.x.min() < 0 or width > 2 * sample.size:
        return sample.with_values(sample.x)
    cells, rows = sample.x.astype(np.intp), sample.x.shape[:-1]
    if rows:
        cells += width * np.arange(len(cells))[:, None]
    weights = None if sample.weights is None else sample.weights.ravel()
    counts = np.bincount(cells.ravel(), weights, width * sample.x.size // sample.size)
    return Sample(np.arange(float(width))).with_weights(counts.reshape(*rows, width) * 1.0)


def tallied(sample: Sample, params: Params) -> Standard:
    return unchanged(tally(sample), params)


@dataclass(frozen=True, eq=False)
class Form:
    """The log-density again, arranged so that it and its derivatives keep their digits.

    It is written in `x`, or in `z` = (x - loc) / scale, for the data as `standardise` gives it.
    `parameters` stand in the family's order. With `ridge`, the second is the ratio of the
    family's second parameter to its first, because those two grow together.
    """

    log_density: sp.Expr
    parameters: Mapping[sp.Symbol, Range]
    standardise: Callable[[Sample, Params], Standard] = unchanged
    log_survival: sp.Expr | None = None
    extras: tuple[sp.Symbol, ...] = ()
    constants: tuple[sp.Symbol, ...] = ()
    derivatives: Mapping[sp.Symbol, sp.Expr] = field(default_factory=dict)
    """First derivatives of the log-density, where sympy's own would lose digits."""
    ridge: bool = False
    log_cdf: sp.Expr | None = None
    """Only for a lower tail so thin that `log_survival` cannot tell it from nothing."""

    def restate(
        self, bounds: tuple[Sample, ...], params: Params, support: tuple[Any, Any] | None
    ) -> tuple[Standard, Array]:
        """A group in the form's units, and the x that its kernel takes.

        `support` is given if the parameters move it. A bound beyond it is as good as one on it.
        """
        if support is not None and bounds[0].censored is not None:
            clipped = [np.clip(bound.x, *map(across, support)) for bound in bounds]
            marks = np.ones(clipped[0].shape, bool)
            bounds = tuple(Sample(values, bounds[0].weights, marks) for values in clipped)
        standard = self.standardise(bounds[0], params)
        if len(bounds) == 1:
            return standard, standard.sample.x
        return standard, np.stack([standard.sample.x, self.standardise(bounds[1], params).sample.x])

    @cached_property
    def mirrored(self) -> "Form":
        """The form with its lower tail in place of its upper one."""
        return replace(self, log_survival=self.log_cdf)


@dataclass(frozen=True)
class Limit:
    """The family that another becomes as one of its parameters grows without bound."""

    name: str
    family: str
    renamed: Mapping[str, str]
    is_peak: Callable[[Sample, Params], Any]
    """Whether the likelihood is still rising as it nears the limit, at the limit's best fit."""
    meaning: str
    unit: Callable[[Params], Any] = lambda params: 1.0
    """What the parameter must dwarf for the family to be near its limit."""
    lowest: Callable[[Sample, Params], Any] = lambda sample, fixed: 0.0
    """The value below which there is no proper peak."""

    def params(self, ours: Mapping[str, Any]) -> Params:
        """The values that the limiting family shares, under its own names."""
        return {theirs: ours[name] for name, theirs in self.renamed.items() if name in ours}


@dataclass(frozen=True, eq=False)
class Recipe:
    """How to compute with a family. Each function takes a sample or a batch, and what is fixed.

    The sample is complete or right-censored.
    """

    form: Form
    draw: Callable[..., Array]
    """(generator, size, **params) -> random values."""
    distribution: Callable[..., Any]
    """(**params) -> an object with `cdf`, `sf`, `ppf` and `mean`."""
    refusals: Callable[[Sample, Params], Refusals] | None = lambda sample, fixed: ()
    """Every way in which there is no maximum. None if they are not known: the search then checks
    each peak that it finds, and tries the edges."""
    estimate: Callable[[Sample, Params], Params] = lambda sample, fixed: {}
    """The estimates that have a closed form. Newton's method finds the rest."""
    starts: Callable[[Sample, Params], Starts] = lambda sample, fixed: (None, {})
    one_peak: Callable[[Params], bool] = lambda fixed: True
    """Whether a climb from near the answer can be trusted to end at the answer."""
    ties: Callable[[Sample, Params], Any] = lambda sample, fixed: np.False_
    """Which rows have a whole stretch of equally good estimates."""
    no_peak: str = ""
    """The likely cause when every climb fails."""
    limit: Limit | None = None
    ends: Mapping[str, int] = field(default_factory=dict)
    """The parameters that move an end of the support, where the density jumps. -1 or 1 marks one
    that is the lower or upper end itself, and is best at the last value on that side."""
    corners: tuple[str, ...] = ()
    """The parameters that move a corner of the density."""
    entangled: tuple[str, ...] = ()
    """Parameters with no smooth peak, whose error adds to that of the others. If one is estimated,
    the curvature in the others would understate their errors."""
    special_cases: Mapping[str, Mapping[str, float]] | None = field(default_factory=dict)
    """Other families that this one contains, and the values that give them. None if not known."""
    pivot: Callable[..., Params] | None = None
    """(generator, size, n, **estimates) -> parameter values, spread as exact intervals are."""
    shifts: str | None = None
    """For regression: the parameter whose link moves the values, or their logs, up or down."""
    heavy_tailed: bool = False
    """For regression: least squares is a poor start, and there may be several peaks."""
    on_link: Callable[..., list[Any]] | None = None
    """For regression, a quicker kernel: (x, the first parameter's link, *the other parameters) ->
    [the log-density less its constants, *its gradient, *the upper half of its Hessian]."""
    moments: Callable[..., tuple[Array, Array]] | None = None
    """(**params) -> the mean and the variance, if the one dictates the other."""
    normal_values: Callable[[Array], Array] | None = None
    """What makes the data normal, if anything does. Intervals and tests are then exact."""
