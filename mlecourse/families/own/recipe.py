"""A learner's own family: work out a recipe from the declaration alone."""

import functools
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

import numpy as np
import sympy as sp

from mlecourse.errors import InvalidDataError
from mlecourse.families.declaration import Declaration, Range
from mlecourse.families.own.cases import cuts
from mlecourse.families.own.guessing import best_guesses, evaluate
from mlecourse.families.own.probes import exactly, probes
from mlecourse.families.own.stable import Inside, stabilised
from mlecourse.families.own.tabulated import MASS_TOLERANCE, Tabulated, tabulate
from mlecourse.families.recipe import Form, Recipe, tallied, unchanged, x
from mlecourse.families.sample import Array, Params, Sample, in_rows
from mlecourse.language import N_, _

CORNER_STEP = 1e-7
INWARD = np.array([1e-12, 1e-8, 0.01, 0.1, 0.3, 0.5, 0.7, 0.9, 0.99])
"""Places at which to look at a density, as shares of the way from one end of its support."""
NO_PEAK = N_(
    "The likelihood may keep rising towards an edge of the parameters' range, or be flat along a "
    "ridge, or a part of the formula may be too large there for a floating-point number. Try more "
    "data, other units, a simpler family, or fixing a parameter with fixed=."
)
SAME_HEIGHT = 1e-3
"""A log-density that changes less between the two places nearest an end has a jump there."""
LEAST_BEND = 1e-3
"""The change of slope that makes a corner."""
FAR_TAIL = 1e-3
"""Beyond this, a table of the distribution function has too few digits for the upper tail."""
NUDGE, LEAST_NUDGE = 1e-3, 1e-15


@dataclass(frozen=True)
class _Distribution:
    """The methods of scipy's distributions. A parameter may have a value for each row."""

    family: Declaration
    form: Form
    table: Callable[..., Tabulated]
    params: list[Any]

    def _by_row(self, method: Callable[..., Any], *values: Array) -> Any:
        if not any(map(np.ndim, self.params)):
            return method(self.table(*map(float, self.params)), *values)
        rows = np.column_stack(np.broadcast_arrays(*self.params)).tolist()
        found = [
            method(self.table(*params), *(in_rows(each, row) for each in values))
            for row, params in enumerate(rows)
        ]
        return np.array(found, float)

    def cdf(self, x: Array) -> Any:
        return self._by_row(Tabulated.cdf, x)

    def ppf(self, q: Array) -> Any:
        return self._by_row(Tabulated.ppf, q)

    def mean(self) -> Any:
        return self._by_row(Tabulated.mean)

    def sf(self, x: Array) -> Any:
        rest = 1 - self.cdf(x)
        if self.form.log_survival is None:
            return rest
        support = self.family.support_given(dict(zip(self.family.names, self.params, strict=True)))
        declared = np.exp(evaluate(self.form, x, self.params, censored=True))
        return np.where((rest < FAR_TAIL) & support.contains(x), declared, rest)


def general_recipe(family: Declaration, form: Form) -> Recipe:
    ends, corners = _jumping_ends(family, form), _corners(family, form)
    counts = [name for name in family.whole if not ends.get(name)]

    @functools.lru_cache(maxsize=4)
    def table(*values: float) -> Tabulated:
        params = dict(zip(family.names, values, strict=True))
        found = distribution_at(family, form, params)
        if not abs(found.mass - 1) < MASS_TOLERANCE:
            # At an edge a formula may have only a limit, and its support may end very far away.
            nudged = {name: float(off_edge(family.ranges[name], v)) for name, v in params.items()}
            again = distribution_at(family, form, nudged, support=family.widest_support)
            found = again if abs(again.mass - 1) < MASS_TOLERANCE else found
        if not abs(found.mass - 1) < 5 * MASS_TOLERANCE:
            message = _(
                "the distribution of {family} cannot be computed at {at}: its density adds up "
                "to {mass:.4g} there, and not to 1."
            )
            at = ", ".join(f"{name} = {value:g}" for name, value in params.items())
            raise InvalidDataError(message.format(family=family.name, at=at, mass=found.mass))
        return found

    def distribution(**params: Any) -> _Distribution:
        return _Distribution(family, form, table, [params[name] for name in family.names])

    def draw(rng: np.random.Generator, size: Any, /, **params: float) -> Array:
        values = distribution(**params).ppf(rng.random(size))
        return values.astype(int) if family.discrete else values

    def estimate(sample: Sample, fixed: Params) -> Params:
        found = {}
        for name, side in ends.items():
            if side:
                last, span = sample.high if side > 0 else sample.low, family.ranges[name]
                last = side * np.ceil(side * last) if name in family.whole else last
                found[name] = np.clip(last, span.low, span.high)
        return found

    return Recipe(
        form,
        draw,
        distribution,
        refusals=None,
        special_cases=None,
        estimate=estimate,
        starts=lambda sample, fixed: best_guesses(
            family, form, sample, estimate(sample, fixed) | fixed
        ),
        one_peak=lambda fixed: False,
        no_peak=NO_PEAK,
        ends=ends,
        corners=corners,
        entangled=(*counts, *_lopsided(family, form, corners)),
    )


@np.errstate(all="ignore")
def _jumping_ends(family: Declaration, form: Form) -> dict[str, int]:
    """See `Recipe.ends`. Where the density falls to 0 at an end, its parameters are smooth."""
    found: dict[str, int] = {}
    trials = [*islice(probes(family), 12)] if family.support_moves else []
    for place, side in ((0, -1), (1, 1)):
        end, other = family.support.args[place], family.support.args[1 - place]
        jumps, only_inwards = False, end.is_Symbol and not other.has(end)
        for params in trials if end.free_symbols else ():
            ends = np.array(family.support_at(*params.values()), float)
            length = min(ends[1] - ends[0], 10.0)
            inward = np.unique(np.round(length * INWARD)) if family.discrete else length * INWARD
            points = ends[place] - side * inward
            heights = evaluate(form, points, params.values())
            jumps |= family.discrete or bool(abs(heights[0] - heights[1]) < SAME_HEIGHT)
            if only_inwards:
                wider = params | {end.name: params[end.name] + side * (family.discrete or NUDGE)}
                only_inwards = not np.any(evaluate(form, points, wider.values()) >= heights)
        if jumps:
            found |= {each.name: side * only_inwards for each in end.free_symbols}
    return {name: found[name] for name in family.names if name in found}


def off_edge(limits: Range, values: Any) -> Array:
    """The values, with any at a finite edge moved inside by about the least that a double can."""
    step = LEAST_NUDGE * np.maximum(np.abs(values), 1)
    return np.asarray(values + step * (values == limits.low) - step * (values == limits.high))


def general_form(family: Declaration) -> Form:
    """The declaration, arranged for computing, with the symbols' ranges made known to sympy."""
    symbols = {
        old: sp.Symbol(f"p{index}", **{"positive" if ends.inf >= 0 else "real": True})
        for index, (old, ends) in enumerate(family.parameters.items())
    }
    support = family.widest_support
    variable = sp.Dummy(**{"real" if support.low < 0 or support.contains(0) else "positive": True})
    ours = symbols | {family.variable: variable}
    placed = {variable: _somewhere(sp.Interval(sp.S(support.low), sp.S(support.high)))}
    placed |= {symbols[old]: _somewhere(ends) for old, ends in family.parameters.items()}

    def is_positive(expr: sp.Expr) -> bool:
        return bool(expr.is_positive or sp.together(expr.xreplace(placed)).is_positive)

    def tidy(formula: sp.Expr) -> sp.Expr:
        return stabilised(formula.xreplace(ours), is_positive).xreplace({variable: x})

    guards = [Inside(0, each, sp.oo) for each in family.conditions]
    if family.support.free_symbols:
        guards.append(Inside(family.support.start, family.variable, family.support.end))
    return Form(
        tidy(family.log_density) + sp.Add(*guards).xreplace(symbols | {family.variable: x}),
        dict(zip(symbols.values(), family.ranges.values(), strict=True)),
        tallied if family.discrete else unchanged,
        None if family.log_survival is None else tidy(family.log_survival),
        constants=tuple(new for old, new in symbols.items() if old.name in family.constants),
    )


def _somewhere(ends: sp.Interval) -> sp.Expr:
    """Any value inside a range, written through a symbol whose sign sympy knows."""
    t, (low, high) = (
        sp.Dummy(positive=True),
        (sp.nsimplify(end, rational=True) for end in ends.args[:2]),
    )
    if low == -sp.oo:
        return sp.Dummy(real=True) if high == sp.oo else high - t
    return low + (t if high == sp.oo else (high - low) / (1 + t))


def distribution_at(
    family: Declaration,
    form: Form,
    params: dict[str, float],
    rough: bool = False,
    support: Range | None = None,
) -> Tabulated:
    support, point = support or family.support_given(params), exactly(family, params)
    if not family.discrete:
        support = replace(support, has_low=False, has_high=False)
    places = (each.xreplace(point) for each in cuts(family.log_density, family.variable))
    breaks = [float(each) for each in places if each.is_real]
    return tabulate(
        lambda at: evaluate(form, at, params.values()), support, family.discrete, breaks, rough
    )


def _around_cuts(family: Declaration, form: Form, steps: Array) -> Iterator[tuple[set[str], Array]]:
    """The parameters that move each change of formula, and the log-density these steps from it."""
    for params in islice(probes(family), 4):
        for place in cuts(family.log_density, family.variable):
            if place.free_symbols and (at := place.xreplace(exactly(family, params))).is_real:
                names = {each.name for each in place.free_symbols}
                yield names, evaluate(form, float(at) + steps, params.values())


@np.errstate(all="ignore")
def _corners(family: Declaration, form: Form) -> tuple[str, ...]:
    """The parameters that move a corner or a jump of the log-density, as loc does in |x - loc|."""
    found: set[str] = set()
    for names, (before, at, after) in _around_cuts(
        family, form, CORNER_STEP * np.array([-1, 0, 1])
    ):
        if not abs(before - 2 * at + after) < LEAST_BEND * CORNER_STEP:
            found |= names
    return tuple(name for name in family.names if name in found)


@np.errstate(all="ignore")
def _lopsided(family: Declaration, form: Form, corners: tuple[str, ...]) -> tuple[str, ...]:
    """Those of them about whose corner the density is not symmetric."""
    around = _around_cuts(family, form, np.array([-0.1, 0.1]))
    found = {
        name for names, (left, right) in around if not np.isclose(left, right) for name in names
    }
    return tuple(name for name in corners if name in found)
