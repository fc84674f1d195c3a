"""Choose a regression's search, and say why it has no maximum where that is known."""

import functools
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from mlecourse.estimation.likelihood import no_estimate
from mlecourse.estimation.newton import independence
from mlecourse.families import Family, get_family
from mlecourse.families.sample import Array
from mlecourse.language import _
from mlecourse.models.regression.closed_forms import least_absolute, least_squares
from mlecourse.models.regression.design import Design, dependencies, is_well_conditioned
from mlecourse.models.regression.objective import Response
from mlecourse.models.regression.search import (
    ascend,
    first_guesses,
    past_limit,
    reweighted,
)
from mlecourse.models.regression.separation import separating_columns
from mlecourse.models.regression.solution import Solution
from mlecourse.models.simplex import simplex_search

PREDICTED = ("mean", "mu", "loc", "location", "scale", "rate", "p")
COLLINEAR = 1e-12


@functools.lru_cache(maxsize=64)
def usual_parameter(family: Family) -> str:
    """The parameter on which predictors act, unless the user picks another."""
    names = [name for name in family.names if name not in (*family.ends, *family.constants)]
    unbounded = [name for name in names if family.ranges[name].is_free]
    named = [name for name in PREDICTED if name in names and (name in unbounded or not unbounded)]
    return [*named, *unbounded, *names, *family.names][0]


def make_design(label: str, x: Array, names: Sequence[str], has_intercept: bool) -> Design:
    """Well-conditioned coordinates, or a `NoMaximumError` that names the collinear columns."""
    count, rows = len(x) + has_intercept, x.shape[1]
    if rows < count:
        reason = _(
            "there are {count} coefficients and only {rows} rows, so the columns are collinear "
            "and many sets of coefficients fit equally well. Use fewer columns, or more rows."
        )
        no_estimate(label, reason.format(count=count, rows=rows))
    design = Design.standard(x)
    if has_intercept and is_well_conditioned(design):
        return design
    kept = design if has_intercept else design.through_origin()
    if has_intercept or independence(kept.gram) < COLLINEAR:
        _refuse_collinear(label, dependencies(design), names)
    return kept.whitened()


def solve(
    label: str, response: Response, design: Design, offset: Array, names: Sequence[str]
) -> Solution:
    """The maximum, a refusal if a reason is known, or else where a search ended."""
    family, sample = response.family, response.sample
    moves_y = (
        family.built_in and response.on == usual_parameter(family) and response.on in PREDICTED
    )
    is_plain = sample.complete and all(len(each) == 1 for each in response.given.values())
    if family.recipe.normal_values and moves_y and is_plain:
        best = least_squares(response, design, offset, family.recipe.normal_values(sample.x))
        if not best.found:
            reason = _(
                "the predictors fit y perfectly, so the likelihood grows without bound as sigma "
                "shrinks to 0. Check that y is not constant, and was not computed from them."
            )
            no_estimate(label, reason)
        return best
    if family.recipe.corners:
        if moves_y and is_plain:
            return least_absolute(response, design, offset)
        guesses = [*first_guesses(response, design, offset, moves_y)]
        if sample.window is None:
            return _without_derivatives(guesses[0])
        # Truncation brings several peaks. A smooth family of the same shape passes the small ones.
        if family.built_in:
            smooth = replace(guesses[0], response=replace(response, family=get_family("logistic")))
            guesses.append(replace(ascend(smooth), response=response, information=None, units=()))
        return max(map(_without_derivatives, guesses), key=lambda end: (end.found, _height(end)))

    ends = []
    for guess in first_guesses(response, design, offset, moves_y):
        ends.append(ascend(guess, steps=60))
        if ends[-1].found and not family.recipe.heavy_tailed:
            return ends[-1]
        if not ends[-1].found and len(ends) == 1 and moves_y and design.has_intercept:
            _refuse_separated(label, response, design, names)
        if _is_at_limit(ends[-1]) and not family.recipe.heavy_tailed:
            break
    best = max(ends, key=lambda end: (end.found, _height(end)))
    for _attempt in range(6):
        if best.found or _is_at_limit(best) or _height(best) == -np.inf:
            break
        best = ascend(reweighted(best), steps=60)
    if (limit := family.recipe.limit) and any(map(_is_at_limit, [best, *ends])):
        given = {limit.renamed[name]: values for name, values in response.given.items()}
        simpler = Response(get_family(limit.family), limit.renamed[response.on], sample, given)
        edge = solve(label, simpler, design, offset, names)
        if edge.found and not (best.found and _height(best) > _height(edge)):
            return edge
    return best


def _height(solution: Solution) -> float:
    found = solution.loglik()
    return found if np.isfinite(found) else -np.inf


def _is_at_limit(solution: Solution) -> bool:
    limit = solution.response.family.recipe.limit
    if not limit or limit.name not in solution.constants or solution.found:
        return False
    return solution.constants[limit.name] > past_limit(solution) / 2


def _without_derivatives(start: Solution) -> Solution:
    """For a likelihood with corners."""
    objective, width = start.objective(), len(start.point)
    ranges, (on_eta, *units) = start.response.family.ranges, objective.units

    def moved(step: Array) -> Solution:
        parts = zip(start.constants.items(), units, step[width:], strict=True)
        constants = {
            key: float(ranges[key].move(value, unit * move)) for (key, value), unit, move in parts
        }
        return replace(start, point=start.point + on_eta * step[:width], constants=constants)

    def value(step: Array) -> float:
        return float(objective.total * objective(step)[0])

    step, found = simplex_search(value, np.zeros(objective.size), np.full(objective.size, 0.3))
    return replace(moved(step), found=found)


def _refuse_separated(label: str, response: Response, design: Design, names: Sequence[str]) -> None:
    """Refuse if eta can move for ever in a way that makes no observation less likely."""
    family, sample = response.family, response.sample
    if sample.window is not None:
        return
    low, high = sample.intervals
    if family.discrete:
        top: Any = [response.given[name] for name in family.ends] or [family.widest_support.high]
        at_top, at_bottom = low == top[0], low == family.widest_support.low
    else:
        at_top, at_bottom = high == np.inf, low == -np.inf
    blamed = separating_columns(design, at_top * 1.0 - at_bottom)
    if blamed is None:
        return
    if not blamed and family.discrete:
        reason = _(
            "every y is {value:g}, so the likelihood keeps rising as the intercept moves away "
            "from 0. With no variation in y, the predictors have nothing to explain."
        )
    elif not family.discrete:
        reason = _(
            "a group of rows in which every value is censored is separated from the rest by "
            "{columns}. The likelihood keeps rising as that group moves further away. Leave out "
            "a column, or merge rare categories."
        )
    elif at_top.any():
        reason = _(
            "the 0s and 1s are separated by {columns}: apart from ties, a dividing line has all "
            "the 0s on one side and all the 1s on the other. The likelihood keeps rising as the "
            "coefficients grow. Leave out a column, merge rare categories, or add a penalty."
        )
    else:
        reason = _(
            "a group of rows in which every count is {least:g} is separated from the rest by "
            "{columns}. The likelihood keeps rising as that group's mean falls towards {least:g}. "
            "Leave out a column, merge rare categories, or add a penalty."
        )
    columns, least = _listed(blamed, names) or "intercept", family.widest_support.low
    no_estimate(label, reason.format(columns=columns, value=low[0], least=least))


def _refuse_collinear(label: str, found: dict[int, list[int]], names: Sequence[str]) -> None:
    reasons = []
    for column, others in list(found.items())[:5]:
        if others:
            reason = _("The column {name!r} is collinear with {others}: they determine it exactly.")
        else:
            reason = _("The column {name!r} is constant, so it is collinear with the intercept.")
        reasons.append(reason.format(name=names[column], others=_listed(others, names)))
    if reasons:
        reason = _(
            "many sets of coefficients fit equally well. {reasons} Leave out {columns}. "
            "(An intercept is always added, so k categories need only k - 1 columns.)"
        )
        columns = _listed(list(found), names)
        no_estimate(label, reason.format(reasons=" ".join(reasons), columns=columns))


def _listed(columns: Sequence[int], names: Sequence[str]) -> str:
    return ", ".join(repr(names[column]) for column in columns)
