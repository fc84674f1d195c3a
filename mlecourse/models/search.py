"""Find the maximum of each row's likelihood, or the reason that there is none."""

from typing import Any

import numpy as np

from mlecourse.families import Family, get_family
from mlecourse.families.location_scale import ALL_CENSORED
from mlecourse.families.recipe import Limit, Refusals, Starts
from mlecourse.families.sample import Params, Sample, every, filled, in_rows, some, where
from mlecourse.language import N_
from mlecourse.models.climbs import Maxima, climb_from
from mlecourse.models.irregular import settle
from mlecourse.models.scanning import scan
from mlecourse.models.surface import log_likelihood

OUT_OF_RANGE = N_(
    "the estimate is too large or too small for a floating-point number. Change the data's units."
)
ALL_BELOW = N_(
    "every value is known only to be below a limit, so the likelihood keeps rising as the model "
    "moves further down. At least one value must be measured, or be known to be above a limit."
)
ONE_POINT = N_(
    "one point lies in every observation's interval, so the likelihood keeps rising as the model "
    "narrows onto it. Use finer intervals, or fix the spread or the shape with fixed=."
)
LARGE = 2**15
"""A sample of more than twice this is first fitted on about this many of its values."""
FROM_NEAR = 12
"""The most steps that a climb from there may take."""
NEAR_LIMIT, AT_LIMIT, PAST_LIMIT = 300.0, 1e5, 1e7
"""A parameter that has a limit, in its own unit: where a climb that is known to be heading there
stops, where a peak is within rounding of the limit, and where every climb stops."""


@np.errstate(all="ignore")
def maximise(family: Family, sample: Sample, fixed: Params) -> Maxima:
    """Closed forms where they exist, Newton's method for the rest, then the edges.

    It solves one problem, or a batch if the sample has rows or a fixed parameter is an array.
    """
    recipe, count = family.recipe, sample.count(fixed)
    fixed, limit = filled(fixed, count), recipe.limit
    if len(fixed) == len(family.names):
        return Maxima({name: fixed[name] for name in family.names}, _all_rows(count))
    if limit and limit.name in fixed and every(fixed[limit.name] == np.inf):
        return _at_limit(limit, family, sample, fixed)
    known = fixed
    if sample.complete or (sample.simple and not family.irregular):
        known = recipe.estimate(sample, fixed) | fixed
    unknown = [name for name in family.names if name not in known]
    rough = [name for name in family.irregular if name in unknown]
    if sample.x.ndim == 1 and (rough or recipe.refusals is None):  # these take only batches
        maxima = maximise(family, sample.as_batch(), fixed)
        return maxima if count else maxima.only_row()

    reasons = [pair for pair in _refusals(family, sample, fixed) if some(pair[0])]
    maxima = Maxima(known, _all_rows(count), reasons=reasons)
    if every(maxima.refused):
        maxima.params = dict.fromkeys(unknown, np.nan) | known
    elif rough:
        maxima = scan(maximise, family, sample, fixed, rough[0], count or 1)
    elif limit and limit.name in unknown:
        maxima = _climb_or_limit(limit, family, sample, fixed, known, maxima.refused)
    elif unknown:
        maxima = _climb(family, sample, fixed, known, maxima.refused)
    maxima.params = filled({name: maxima.params[name] for name in family.names}, count)

    if recipe.refusals is not None:
        for name in family.names:
            if name not in fixed and not (limit and name == limit.name):
                inside = family.ranges[name].contains(maxima.params[name])
                if not every(inside) and some(lost := maxima.found & ~inside):
                    reasons.append((lost, OUT_OF_RANGE))
    elif not rough:
        settle(maximise, family, sample, fixed, unknown, maxima)
    maxima.reasons = reasons
    if reasons:
        maxima.found = maxima.found & ~maxima.refused
    return maxima


def _all_rows(count: int | None) -> Any:
    return np.True_ if count is None else np.ones(count, bool)


def _refusals(family: Family, sample: Sample, fixed: Params) -> Refusals:
    if family.recipe.refusals is None:
        return ()
    if sample.simple:
        return family.recipe.refusals(sample, fixed)
    if fixed or sample.window is not None:
        return ()
    low, high = sample.intervals
    can_narrow = len(family.names) > 1
    return [
        ((high == np.inf).all(-1), ALL_CENSORED),
        ((low == -np.inf).all(-1), ALL_BELOW),
        ((low.max(-1) <= high.min(-1)) & can_narrow & (not family.ends), ONE_POINT),
    ]


def starts(family: Family, sample: Sample, fixed: Params) -> Starts:
    """The recipe's starts. For what it does not take, a typical value stands for each interval."""
    recipe = family.recipe
    if sample.complete:
        return recipe.starts(sample, fixed)
    if sample.simple and not family.irregular:
        owners, guesses = recipe.starts(sample, fixed)
    else:
        typical = Sample(sample.x, sample.weights)
        owners, guesses = recipe.starts(typical, fixed)
        if owners is None:
            guesses = recipe.estimate(typical, fixed) | guesses
    for name, guess in guesses.items():  # a start made from censored values may be out of range
        span = family.ranges[name]
        guesses[name] = where(span.contains(guess), guess, span.middle)
    return owners, guesses


def _climb(
    family: Family,
    sample: Sample,
    fixed: Params,
    known: Params,
    refused: Any,
    bounds: Params | None = None,
) -> Maxima:
    recipe = family.recipe
    summarised = recipe.form.ridge and sample.complete
    part = LARGE if sample.complete else LARGE // 16  # a tail costs more than a density
    is_large = sample.size > 2 * part and sample.weights is None and not summarised
    if is_large and recipe.one_peak(fixed) and not some(refused):
        rough = maximise(family, sample.columns(np.s_[:: sample.size // part | 1]), fixed)
        if every(rough.found):
            maxima = climb_from(family, sample, known, (None, rough.params), FROM_NEAR, bounds)
            if every(maxima.found):
                return maxima
    owners, guesses = starts(family, sample, fixed)
    if some(refused):
        skipped = refused if owners is None else in_rows(refused, owners)
        guesses = {name: where(skipped, np.nan, guess) for name, guess in guesses.items()}
    maxima = climb_from(family, sample, known, (owners, guesses), bounds=bounds)
    if not every(maxima.found):  # a climb cannot converge on a level ridge, but it ends on one
        maxima.found = maxima.found | (recipe.ties(sample, fixed) & sample.complete_rows)
    return maxima


def _climb_or_limit(
    limit: Limit, family: Family, sample: Sample, fixed: Params, known: Params, refused: Any
) -> Maxima:
    """The limit is a peak of its own if the likelihood rises towards it. The higher peak wins."""
    edge = _at_limit(limit, family, sample, fixed)
    unit, rising = limit.unit(edge.params), limit.is_peak(sample, edge.params)
    if not sample.complete:  # that formula is for complete rows, so look just short of the limit
        near = edge.params | {limit.name: AT_LIMIT / 10 * unit}
        lower = log_likelihood(family, sample, near) <= log_likelihood(family, sample, edge.params)
        rising = where(sample.complete_rows, rising, lower)
    rising = rising & edge.found
    highest = where(rising, NEAR_LIMIT, PAST_LIMIT if sample.complete else AT_LIMIT) * unit
    bounds = {"lowest": limit.lowest(sample, fixed), "highest": highest}
    peak = _climb(family, sample, fixed, known, refused, bounds)
    rising = rising | (~peak.found & edge.found & (peak.params[limit.name] > AT_LIMIT * unit))
    if some(rising & peak.found):
        outer, inner = (log_likelihood(family, sample, each.params) for each in (edge, peak))
        rising = rising & (~peak.found | (outer >= inner))
    params = {name: where(rising, edge.params[name], peak.params[name]) for name in family.names}
    return Maxima(params, peak.found | rising, peak.tied & ~rising)


def _at_limit(limit: Limit, family: Family, sample: Sample, fixed: Params) -> Maxima:
    """The best fit of the limiting family, in this family's names."""
    inner = maximise(get_family(limit.family), sample, limit.params(fixed))
    count = sample.count(fixed)
    params = {ours: inner.params[theirs] for ours, theirs in limit.renamed.items()}
    params = filled({name: params.get(name, np.inf) for name in family.names}, count)
    return Maxima(params, inner.found & _all_rows(count), reasons=inner.reasons)
