"""A family's log-likelihood for a sample or a batch, and its shape around given values."""

import functools
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from mlecourse.estimation.newton import Climb, Derivatives, climb, solve
from mlecourse.estimation.surface import LAST_STEPS, LONGEST_LOG_STEP, Surface
from mlecourse.families import Family, get_family
from mlecourse.families.kernel import hessian_places, kernel_for
from mlecourse.families.recipe import Standard
from mlecourse.families.sample import (
    Array,
    Params,
    Sample,
    across,
    every,
    filled,
    in_rows,
    pick,
    row_blocks,
    some,
    where,
)

BLOCK = 8192
"""Values handled at once: few enough for every temporary array to stay in the cache."""
FEW = 3
"""So few rows are quicker one after another, in scalars, than as a batch."""
JUST_INSIDE = 1e-15
Kernel = Callable[..., list[Any]]


def by_rows(
    work: Callable[[Sample, Params], Sequence[Any]], sample: Sample, params: Params, width: int
) -> Sequence[Any]:
    """What `work` finds in each row. It gets the rows a block at a time, or one by one if few."""
    count = sample.count(params)
    if count is None:
        return work(sample, filled(params, None))
    if 0 < count <= FEW:
        found = [work(sample.rows(row), filled(pick(params, row), None)) for row in range(count)]
        return [np.array(each) for each in zip(*found)]
    blocks = row_blocks(count, width)
    if len(blocks) < 2:  # the sample keeps the statistics that it has worked out
        return work(sample, filled(params, count))
    params = filled(params, count)
    found = [work(sample.rows(block), pick(params, block)) for block in blocks]
    return [np.hstack(each) for each in zip(*found)]


@np.errstate(all="ignore")
def log_likelihood(family: Family, sample: Sample, params: Params) -> Any:
    """The log-likelihood of each row, with all its constants."""
    return by_rows(lambda *part: [_loglik(family, *part)], sample, params, sample.size)[0]


def _loglik(family: Family, sample: Sample, params: Params) -> Any:
    found = Surfaces(family, sample, params).loglik()
    if not every(abs(found) < np.inf):
        found = _at_edges(family, sample, params, found)
    if support := family.moving_support(params):
        exact = [group for group in sample.groups if group.kind == "exact"]
        for _kind, _columns, (values,), share in exact:
            outside = (values.low < support[0]) | (values.high > support[1])
            found = where(outside & (share > 0), -np.inf, found)
    return found


def _at_edges(family: Family, sample: Sample, params: Params, found: Any) -> Any:
    """Fill in the rows where the formula has no value, but has a limit."""
    limit = family.recipe.limit
    if limit and some(reached := params[limit.name] == np.inf):
        found = where(
            reached, _loglik(get_family(limit.family), sample, limit.params(params)), found
        )
    if some(np.isnan(found)):  # 0 ln 0, for one
        inside = {
            name: values
            + JUST_INSIDE * (values == family.ranges[name].low)
            - JUST_INSIDE * (values == family.ranges[name].high)
            for name, values in params.items()
        }
        found = where(np.isnan(found), Surfaces(family, sample, inside).loglik(), found)
    # What is left is inf - inf, from a density too small for a double or an impossible window.
    impossible = np.isnan(found) | ((found == np.inf) & (sample.window is not None))
    return where(impossible & ~np.isnan(sum(params.values())), -np.inf, found)


class Surfaces:
    """A family's log-likelihood per observation around `params`, in one problem or in each row.

    The data is centred and scaled for `params` first, so a step of 1 is large in any units.
    """

    def __init__(self, family: Family, sample: Sample, params: Params, free: Sequence[str] = ()):
        self.family, self.form, self.sample = family, family.recipe.form, sample
        self.origin = {name: params[name] for name in family.names}
        self.free, self.layout = free, _layout(family, tuple(free))
        self.count = sample.count(params)
        self.log_jacobian: Any = 0.0
        self.groups = []
        support = family.moving_support(params)
        for kind, _columns, bounds, share in sample.groups:
            standard, x = self.form.restate(bounds, self.origin, support)
            self.groups.append(_Group(kind, standard, x, share))
            if kind == "exact":
                self.log_jacobian = share * standard.log_jacobian
        self.values = standard.values
        self.units = dict(zip(family.names, standard.units, strict=True))

    def loglik(self) -> Any:
        """At the origin, with all its constants."""
        rows = None if self.count is None else np.arange(self.count)
        return (self._means(self.values, rows, False)[0] + self.log_jacobian) * self.sample.total

    def __call__(self, steps: Array, rows: Array | None = None) -> Derivatives:
        """After a step, or after one in each of some rows."""
        layout, size = self.layout, len(self.free)
        values = [*self.values] if rows is None else [in_rows(each, rows) for each in self.values]
        moves = layout.basis.dot(steps.T)
        for place, span in layout.moving:
            values[place] = span.move(values[place], moves[place])
        means = self._means(values, rows, True)
        found = means[layout.outputs].T
        if layout.chain_rule is not None:
            found = found.dot(layout.chain_rule)
        return means[0], found[..., :size], found[..., size:].reshape(*steps.shape, size)

    def _means(self, values: Sequence[Any], rows: Array | None, derivatives: bool) -> Any:
        """The mean of each of the kernel's outputs."""
        found = None
        for group in self.groups:
            kernel = kernel_for(self.form, group.kind, derivatives)
            part = group.one(kernel, values) if rows is None else group.many(kernel, values, rows)
            found = part if found is None else found + part
        return found

    def climb(self, steps: int, give_up: Callable[..., Any] | None = None) -> Climb:
        start = np.zeros(len(self.free) if self.count is None else (self.count, len(self.free)))
        return climb(self, start, self.layout.longest_step, steps, give_up)

    def params(self, steps: Array) -> Params:
        """Where a step in each row takes the free parameters."""
        moves, ranges = self.layout.mixing.dot(steps.T), self.family.ranges
        return {
            name: ranges[name].move(self.origin[name], self.units[name] * moves[place])
            for place, name in enumerate(self.free)
        }

    def standard_errors(self) -> Params:
        """In each row of a batch whose origin is a peak. The others get nan."""
        peaks, mixing = self.climb(LAST_STEPS), self.layout.mixing
        information = -peaks.hessian * across(across(self.sample.total))
        solved = solve(information, np.broadcast_to(mixing.T, information.shape))[0]
        variances = np.where(peaks.converged[:, None], np.vecdot(solved.mT, mixing), np.nan)
        return {
            name: np.abs(self.family.ranges[name].slope(self.origin[name]) * self.units[name]) * sd
            for name, sd in zip(self.free, np.sqrt(variances.T), strict=True)
        }


class FamilySurface(Surface):
    """One sample's surface, for its errors and intervals."""

    def __init__(self, family: Family, sample: Sample, params: Params, free: tuple[str, ...]):
        self.terms = Surfaces(family, sample, filled(params, None), free)
        self.origin, self.units, self.total = self.terms.origin, self.terms.units, sample.total
        self.free, self.ranges = free, family.ranges
        self.has_corners = not set(free).isdisjoint(family.recipe.corners)
        self.mixing, self.longest_step = self.terms.layout.mixing, self.terms.layout.longest_step

    def __call__(self, step: Array) -> Derivatives:
        return self.terms(step)

    def loglik(self) -> float:
        return float(self.terms.loglik())

    def score_products(self, step: Array) -> Array:
        products, sample = np.zeros((len(step), len(step))), self.terms.sample
        for block in row_blocks(sample.size, 1):
            part = sample.columns(block)
            each = Surfaces(self.terms.family, part.one_by_one(), self.terms.origin, self.free)
            scores = each(np.tile(step, (part.size, 1)), np.arange(part.size))[1].T
            products += (scores if part.weights is None else scores * part.weights) @ scores.T
        return products


class _Group:
    """Observations of one kind, in the form's units, and their part in a kernel's means."""

    def __init__(self, kind: str, standard: Standard, x: Array, share: Any) -> None:
        self.kind, self.x, self.share, self.extras = kind, x, share, standard.extras
        sample = standard.sample
        self.size, self.has_rows = sample.size, sample.x.ndim == 2
        self.is_one_value = self.size == 1 and kind == "exact"  # then there is nothing to sum
        self.weights = None if sample.weights is None else sample.weights / across(sample.total)

    def one(self, kernel: Kernel, values: Sequence[Any]) -> Any:
        return self.share * self._row(kernel, self.x, self.weights, [*self.extras, *values])

    def _row(self, kernel: Kernel, x: Array, weights: Array | None, arguments: list[Any]) -> Any:
        if self.is_one_value:
            return np.array(kernel(_itself, 1.0, x[0], *arguments))
        if self.size <= BLOCK:
            weights = _equal_weights(self.size) if weights is None else weights
            return np.array(kernel(weights.dot, 1.0, x, *arguments))
        means = 0.0
        for left in range(0, self.size, BLOCK):
            block = x[..., left : left + BLOCK]
            if weights is None:
                own = _equal_weights(self.size)[: block.shape[-1]]
            else:
                own = weights[left : left + BLOCK]
            means += np.array(kernel(own.dot, own.sum(), block, *arguments))
        return means

    def many(self, kernel: Kernel, values: Sequence[Any], rows: Array) -> Array:
        """A column for each of the rows."""
        arguments = [*(in_rows(each, rows) for each in self.extras), *values]
        step, blocks = max(BLOCK // self.size, 1), []
        for top in range(0, max(len(rows), 1), step):
            part = top if step == 1 else slice(top, top + step)
            x = _take(self.x, rows[part]) if self.has_rows else self.x[..., None, :]
            weights = self.weights
            if weights is not None and weights.ndim == 2:
                weights = _take(weights, rows[part])
            own = [in_rows(each, part) for each in arguments]
            if step == 1:
                weights = None if weights is None else weights.ravel()
                blocks.append(self._row(kernel, x[..., 0, :], weights, own)[:, None])
            else:
                blocks.append(self._block(kernel, x, weights, own, len(rows[part])))
        shares, means = in_rows(self.share, rows), np.hstack(blocks)
        return means if every(shares == 1) else np.where(shares == 0, 0.0, shares * means)

    def _block(
        self, kernel: Kernel, x: Array, weights: Array | None, arguments: list[Any], count: int
    ) -> Array:
        """With each sample down a column, the rows' parameters broadcast as they are."""
        x = x.mT
        if count > self.size:  # numpy is quickest when the longer axis is the one in a run
            x = np.ascontiguousarray(x)
        weights = _equal_weights(self.size) if weights is None else weights
        total = weights.dot if weights.ndim == 1 else lambda terms: np.vecdot(weights, terms.T)
        if self.is_one_value:
            total, x = _itself, x[0]
        outputs = kernel(total, 1.0, x, *arguments)
        found = np.empty((len(outputs), count))
        for place, output in enumerate(outputs):
            found[place] = output
        return found


def _itself(terms: Any) -> Any:
    return terms


def _take(table: Array, rows: Any) -> Array:
    return table if table.shape[-2] == 1 else table.take(np.atleast_1d(rows), -2)


@functools.lru_cache(maxsize=16)
def _equal_weights(size: int) -> Array:
    return np.full(min(size, BLOCK), 1 / size)


class _Layout(NamedTuple):
    """How a step in the free coordinates reaches the form, and its derivatives come back."""

    basis: Array
    """Takes a step to the moves of the form's parameters."""
    moving: list[tuple[int, Any]]
    """The place and the range of each of those that moves."""
    mixing: Array
    outputs: Array
    """Which of the kernel's outputs make up the gradient and the Hessian."""
    chain_rule: Array | None
    longest_step: Array


@functools.lru_cache(maxsize=256)
def _layout(family: Family, free: tuple[str, ...]) -> _Layout:
    form = family.recipe.form
    names = [name for name in family.names if name not in family.constants]
    places = [names.index(name) for name in free]
    to_family = np.array([[1.0, 0.0], [1.0, 1.0]]) if form.ridge else np.eye(len(names))
    basis = np.eye(len(names)) if len(free) == len(names) else np.linalg.inv(to_family)[:, places]
    (moved,) = np.nonzero(basis.any(1))
    outputs = np.r_[1 + moved, hessian_places(len(names))[np.ix_(moved, moved)].ravel()]
    chain_rule = None
    if len(moved) > len(free):
        chain_rule = np.zeros((len(outputs), len(free) * (1 + len(free))))
        chain_rule[: len(moved), : len(free)] = basis
        chain_rule[len(moved) :, len(free) :] = np.kron(basis, basis)
    ranges = [*form.parameters.values()]
    longest = np.array([np.inf if ranges[place].is_free else LONGEST_LOG_STEP for place in places])
    moving = [(int(place), ranges[place]) for place in moved]
    return _Layout(basis, moving, (to_family @ basis)[places], outputs, chain_rule, longest)
