"""Starting values for a family about which nothing is known but its density."""

from typing import Any

import numpy as np

from mlecourse.families.declaration import Declaration, Range
from mlecourse.families.kernel import compile_form
from mlecourse.families.recipe import Form, Starts
from mlecourse.families.sample import Array, Params, Sample, filled

MOST_GUESSES = 400
CLIMBS = 4


def evaluate(form: Form, values: Array, params: Any, censored: bool = False) -> Array:
    """The log-density, or the log-survival, at each value."""
    with np.errstate(all="ignore"):
        kernel = compile_form(form, censored, False)
        (found,) = kernel(
            lambda terms: terms, np.ones(values.shape), values, *map(np.asarray, params)
        )
    return np.asarray(np.real(found))


def best_guesses(
    family: Declaration, form: Form, sample: Sample, known: Params, climbs: int = CLIMBS
) -> Starts:
    """Try combinations of the sizes that occur in the data, and keep the few most likely."""
    sample = sample.as_batch()
    count = sample.count(known) or 1
    known = filled(known, count)
    unknown = [name for name in family.names if name not in known]
    options = [_options(family.ranges[name], sample, len(unknown) == 1) for name in unknown]
    if family.support_moves:
        options = [
            np.vstack([o, _outside(family.ranges[n], sample)])
            for n, o in zip(unknown, options, strict=True)
        ]
    sizes = [len(values) for values in options]
    most = MOST_GUESSES * climbs // CLIMBS
    if np.prod(sizes) <= most:
        picks = np.indices(sizes).reshape(len(sizes), -1)
    else:
        picks = np.random.default_rng(0).integers(0, sizes, (most, len(sizes))).T
    guesses = {
        name: np.broadcast_to(values[pick], (picks.shape[1], count))
        for name, values, pick in zip(unknown, options, picks, strict=True)
    }
    thinned = sample.columns(np.s_[:: max(1, sample.size // 256)])
    scores = np.empty((picks.shape[1], count))
    step = max(1, 2**16 // (count * thinned.size))
    for start in range(0, len(scores), step):
        part = slice(start, start + step)
        params = [(known[n] if n in known else guesses[n][part])[..., None] for n in family.names]
        terms = evaluate(form, thinned.x, params)
        if thinned.censored is not None:
            terms = np.where(
                thinned.censored,
                evaluate(form, thinned.x, params, censored=True),
                terms,
            )
        scores[part] = (terms if thinned.weights is None else terms * thinned.weights).sum(-1)
    scores[~np.isfinite(scores)] = -np.inf
    best = np.argsort(-scores, axis=0, kind="stable")[:climbs]
    if len(unknown) > 1:  # a shape taken from the data's size may score well, and lead nowhere
        plain = [np.where((pick == 0)[:, None], scores, -np.inf).argmax(0) for pick in picks]
        best = np.vstack([best, plain])
    best = best.T
    rows = np.arange(count).repeat(best.shape[1])
    return rows, {name: values[best.ravel(), rows] for name, values in guesses.items()}


def _outside(span: Range, sample: Sample) -> Array:
    """Values that put an end of the support, or its width, a little beyond the data."""
    width = np.where(sample.high > sample.low, sample.high - sample.low, np.abs(sample.low) + 1)
    gaps = np.outer([0.02, 0.3], width)
    values = np.vstack([sample.low - gaps, sample.high + gaps, width + gaps])
    return np.where(span.contains(values), values, span.middle)


def _options(link: Range, sample: Sample, alone: bool) -> Array:
    """Plausible values, with a column for each row of the sample. The first is a pure number."""
    one = np.ones(len(sample.x))
    if link.low > -np.inf and link.high < np.inf:
        return np.outer(link.move(link.middle, np.array([0.1, -1.5, 1.5, -4, 4])), one)
    size = np.where(sample.mean != 0, np.abs(sample.mean), 1.0)
    lower, upper = sample.quantiles([0.25, 0.75])
    spread = upper - lower
    spread = np.where(spread > 0, spread, np.where(sample.sd > 0, sample.sd, size))
    if link.is_free:
        places = sample.quantiles((np.arange(count := 33 if alone else 5) + 0.5) / count)
        return np.array([one, 0 * one, -one, *places, np.log(size), -np.log(size), np.log(spread)])
    sizes = [base**power for base in (size, spread) for power in (1, -1, 2, -2)]
    distances = np.array([1.1 * one, 0.3 * one, 4 * one, *sizes, (size / spread) ** 2])
    return link.low + distances if link.high == np.inf else link.high - distances
