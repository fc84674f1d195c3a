"""Check and complete the climbs for a learner's own family, about which nothing is known.

A climb may stop where there is no peak, or at a lower peak, or run to an edge of the range.
"""

import numpy as np

from mlecourse.families import Family
from mlecourse.families.declaration import ON_CONDITION
from mlecourse.families.own.guessing import best_guesses, evaluate
from mlecourse.families.sample import Array, Params, Sample, pick
from mlecourse.models.climbs import SAME_HEIGHT, Maxima, climb_from, pick_all
from mlecourse.models.scanning import LEVEL, Maximise, scan
from mlecourse.models.surface import Surfaces, log_likelihood

TEST_DROPS = (1e-6, 1e-9)
"""A peak must fall by one of these, per observation, about as its curvature predicts."""
SPIKE = np.log(1e3)
"""A climb that raises one value's log-density by this much is closing in on that value alone."""
MORE_CLIMBS = 24
NEAR_EDGE = 1e-4
"""A climb that ends this close to an edge has run to it."""
PSEUDO_COUNTS = np.logspace(-2, -11, 10)


def settle(
    maximise: Maximise,
    family: Family,
    sample: Sample,
    fixed: Params,
    unknown: list[str],
    maxima: Maxima,
) -> None:
    """Change a batch's `maxima`, in which the `unknown` parameters come from climbs."""
    if not unknown:
        maxima.found &= np.isfinite(log_likelihood(family, sample, maxima.params))
        return
    _confirm(maximise, family, sample, fixed, unknown, maxima)
    (rows,) = np.nonzero(~maxima.found & (sample.event_share > 0 if sample.simple else True))
    if not len(rows):
        return
    part, held = sample.rows(rows), pick(fixed, rows)
    known = {name: values[rows] for name, values in maxima.params.items() if name not in unknown}
    if family.conditions and sample.complete:
        again = _follow_pseudo_counts(family, part, known)
    elif len(unknown) == 1 and not family.support_moves:
        again = scan(maximise, family, part, held, unknown[0], len(rows))
    elif not fixed.keys() & family.irregular:  # or else this is one of a scan's many tries
        again = climb_from(
            family, part, known, best_guesses(family, family.recipe.form, part, known, MORE_CLIMBS)
        )
        _confirm(maximise, family, part, held, unknown, again)
    else:
        return
    before, after = (
        log_likelihood(family, part, p) for p in (pick(maxima.params, rows), again.params)
    )
    lower = after < before - 1e3 * SAME_HEIGHT * (1 + np.abs(before))
    keep = again.found & (~lower | _is_spike(family, part, pick(maxima.params, rows), again.params))
    maxima.accept(rows[keep], pick_all(again.params, keep), (again.tied & keep)[keep])


def _confirm(
    maximise: Maximise,
    family: Family,
    sample: Sample,
    fixed: Params,
    unknown: list[str],
    maxima: Maxima,
) -> None:
    """Drop what is no peak, or is overtopped by a climb that went on. Then try the edges."""
    (rows,) = np.nonzero(maxima.found)
    for drop in TEST_DROPS:
        if len(rows):
            surface = Surfaces(family, sample.rows(rows), pick(maxima.params, rows), unknown)
            rows = rows[~_falls_as_predicted(surface, drop)]
    maxima.found[rows] = False
    if maxima.higher is not None and len(maxima.higher[0]):
        rows, params = maxima.higher
        peaks = pick(maxima.params, rows)
        real = ~(maxima.found[rows] & _is_spike(family, sample.rows(rows), params, peaks))
        maxima.accept(rows[real], {name: values[real] for name, values in params.items()})
        maxima.found[rows[real]] = False
    for name in unknown:
        for side in (-1, 1):
            _try_edge(maximise, family, sample, fixed, name, side, maxima)


def _falls_as_predicted(surface: Surfaces, drop: float) -> Array:
    """Whether each row is a peak. A flat point of inflection is not, nor is rounding error."""
    rows, size = np.arange(surface.count or 1), len(surface.free)
    top, _gradient, hessian = surface(np.zeros((len(rows), size)), rows)
    units = np.sqrt(np.abs(hessian.diagonal(axis1=1, axis2=2)))
    scaled = np.nan_to_num(-hessian / units[:, None] / units[..., None], posinf=0, neginf=0)
    curvatures, axes = np.linalg.eigh(scaled)
    steps = (axes * np.sqrt(2 * drop / curvatures)[:, None] / units[..., None]).mT
    steps = np.concatenate([steps, -steps], 1).reshape(-1, size)
    falls = top[:, None] - surface(steps, rows.repeat(2 * size))[0].reshape(len(rows), -1)
    return np.asarray(((falls > drop / 2) & (falls < 2 * drop)).all(1))


def _is_spike(family: Family, sample: Sample, params: Params, peak: Params) -> Array:
    """Whether `params` owe their height to one value, as when a spread shrinks to 0 around it."""
    there, here = (
        np.fmax.reduce(
            evaluate(family.recipe.form, sample.x, [p[n][:, None] for n in family.names]), 1
        )
        for p in (params, peak)
    )
    return np.asarray(there > here + SPIKE) & (not family.discrete)


def _try_edge(
    maximise: Maximise,
    family: Family,
    sample: Sample,
    fixed: Params,
    name: str,
    side: int,
    maxima: Maxima,
) -> None:
    """A climb that ran to an edge has found the supremum there if the likelihood levels off."""
    span, values = family.ranges[name], maxima.params[name]
    edge = span.high if side > 0 else span.low
    near = np.abs(values - edge) < NEAR_EDGE * max(abs(edge), 1) if np.isfinite(edge) else False
    (rows,) = np.nonzero(~maxima.found & near & (sample.event_share > 0 if sample.simple else True))
    if not len(rows):
        return
    sample, fixed = sample.rows(rows), pick(fixed, rows)

    def best_at(distance: Array) -> tuple[Maxima, Array]:
        trial = maximise(family, sample, fixed | {name: edge - side * distance})
        return trial, log_likelihood(family, sample, trial.params) / sample.total

    reached = log_likelihood(family, sample, pick(maxima.params, rows)) / sample.total
    distance = np.maximum(np.abs(values[rows] - edge) * 1e-9, 1e-15 * max(abs(edge), 1e-15))
    (closer, height), (_further, before) = best_at(distance), best_at(30 * distance)
    level = (
        closer.found & (np.abs(height - before) < LEVEL) & (height > reached - 100 * SAME_HEIGHT)
    )
    params = {key: found[level] for key, found in closer.params.items()}
    maxima.accept(rows[level], params | {name: edge})


def _follow_pseudo_counts(family: Family, sample: Sample, known: Params) -> Maxima:
    """A table's maximum may give an unseen value the probability 0.

    With a little added to every count it lies inside, and it nears the edge as that shrinks.
    """
    cells = np.arange(float(family.support.start), float(family.support.end) + 1)
    cells = cells if family.in_gap is None else cells[~family.in_gap(cells)]
    shares = np.stack([sample.average(sample.x == cell) for cell in cells], 1)
    starts, found = None, np.False_
    for extra in PSEUDO_COUNTS:
        padded = Sample(np.broadcast_to(cells, shares.shape), shares + extra)
        starts = starts or best_guesses(family, family.recipe.form, padded, known, MORE_CLIMBS)
        maxima = climb_from(family, padded, known, starts)
        starts, found = (None, maxima.params), found | maxima.found
    for name in maxima.params.keys() - known:
        for edge in (family.ranges[name].low, family.ranges[name].high):
            maxima.params[name][np.abs(maxima.params[name] - edge) < ON_CONDITION] = edge
    return Maxima(maxima.params, found)
