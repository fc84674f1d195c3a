"""A family's log-likelihood for a batch of samples, and its shape around given values."""

import functools
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from mlecourse.estimation.newton import Climb, Derivatives, climb, solve
from mlecourse.estimation.surface import LAST_STEPS, LONGEST_LOG_STEP, Surface
from mlecourse.families import Family, get_family, terms
from mlecourse.families.recipe import Standard
from mlecourse.families.sample import Array, Params, Sample

BLOCK = 8192
"""Values handled at once: few enough for every temporary array to stay in the cache."""
ROWS_AT_ONCE = 2**17
"""How many values' worth of rows go through a calculation together. It bounds memory."""
FEW = 3
"""So few climbs are quicker one after another, in scalars, than as a batch."""
JUST_INSIDE = 1e-15
Kernel = Callable[..., list[Any]]


def row_blocks(count: int, width: int) -> list[slice]:
    """Slices that cut `count` rows of `width` values into manageable blocks."""
    step = max(1, ROWS_AT_ONCE // width)
    return [slice(start, start + step) for start in range(0, count, step)]


def pick(params: Params, rows: Any) -> Params:
    """Some rows of each parameter. A single value stands for all rows."""
    return {name: values if len(values) == 1 else values[rows] for name, values in params.items()}


def as_rows(values: dict[str, float]) -> Params:
    return {name: np.array([value]) for name, value in values.items()}


def moving_support(family: Family, params: Params) -> tuple[Any, Any] | None:
    """The ends of the support, if the parameters move them."""
    return (
        family.support_at(*(params[name] for name in family.names))
        if family.support_moves
        else None
    )


@np.errstate(all="ignore")
def log_likelihood(family: Family, sample: Sample, params: Params) -> Array:
    """The log-likelihood of each row, for parameters that are arrays over the rows."""
    count = max(len(sample), *map(len, params.values())) if all(map(len, params.values())) else 0
    found = np.empty(count)
    blocks = row_blocks(count, sample.x.shape[1])
    for block in blocks:
        part = sample if len(blocks) == 1 else sample.rows(block)
        found[block] = _one_block(family, part, pick(params, block))
    return found


def _one_block(family: Family, sample: Sample, params: Params) -> Array:
    found = Surfaces(family, sample, params).loglik()
    if not np.isfinite(found).all():
        found = _at_edges(family, sample, params, found)
    if support := moving_support(family, params):
        exact = [group for group in terms.groups(sample) if group.kind == "exact"]
        for _kind, _columns, (values,), share in exact:
            outside = (values.low < support[0]) | (values.high > support[1])
            found = np.where(outside & (share > 0), -np.inf, found)
    return found


def _at_edges(family: Family, sample: Sample, params: Params, found: Array) -> Array:
    """Fill in the rows where the formula has no value, but has a limit."""
    limit = family.recipe.limit
    if limit and (reached := params[limit.name] == np.inf).any():
        renamed = {theirs: params[ours] for ours, theirs in limit.renamed.items()}
        found = np.where(reached, _one_block(get_family(limit.family), sample, renamed), found)
    if np.isnan(found).any():  # 0 ln 0, for one
        inside = {
            name: values
            + JUST_INSIDE * (values == family.ranges[name].low)
            - JUST_INSIDE * (values == family.ranges[name].high)
            for name, values in params.items()
        }
        found = np.where(np.isnan(found), Surfaces(family, sample, inside).loglik(), found)
    # What is left is inf - inf, from a density too small for a double or an impossible window.
    impossible = np.isnan(found) | ((found == np.inf) & (sample.window is not None))
    return np.where(impossible & ~np.isnan(sum(params.values())), -np.inf, found)


class _Group:
    """Observations of one kind, in the form's units. Each sample runs down a column of x."""

    def __init__(self, kind: str, standard: Standard, x: Array, share: Any, count: int) -> None:
        self.kind, self.x, self.size = kind, x.mT, x.shape[-1]
        self.shares, *self.extras = _for_each_row([share, *standard.extras], count)
        sample = standard.sample
        self.weights = None if sample.weights is None else sample.weights.T / sample.total
        self.equal_weights = np.full(min(self.size, BLOCK), 1 / self.size)

    def one_row(self, kernel: Kernel, row: int, values: list[Any]) -> Any:
        """The group's part in the mean of each of the kernel's outputs."""
        if not self.shares[row]:
            return 0.0
        x = self.x[..., row % self.x.shape[-1]]
        arguments = [each[row] for each in self.extras] + values
        if self.weights is None and self.size <= BLOCK:
            return self.shares[row] * np.array(kernel(self.equal_weights.dot, 1.0, x, *arguments))
        means = 0.0
        for top in range(0, self.size, BLOCK):
            if self.weights is None:
                weights = self.equal_weights[: self.size - top]
            else:
                weights = self.weights[top : top + BLOCK, row % self.weights.shape[1]]
            block = x[..., top : top + BLOCK]
            means += np.array(kernel(weights.dot, weights.sum(), block, *arguments))
        return self.shares[row] * means

    def many_rows(self, kernel: Kernel, rows: Array, values: list[Any], means: Array) -> None:
        """Add the same to `means`, which has a column for each of the rows."""
        if 2 * self.size > BLOCK:
            for place, row in enumerate(rows.tolist()):
                means[:, place] += self.one_row(kernel, row, [each[place] for each in values])
            return
        arguments, step = [each[rows] for each in self.extras] + values, BLOCK // self.size
        found = np.empty(means.shape)
        for left in range(0, len(rows), step):
            part = slice(left, left + step)
            x = _columns(self.x, rows[part])
            if step > self.size:  # numpy is quickest when the longer axis is the one in a run
                x = np.ascontiguousarray(x)
            if self.weights is None:
                total: Any = self.equal_weights.dot
            else:
                total = functools.partial(np.vecdot, _columns(self.weights, rows[part]), axis=0)
            outputs = kernel(total, 1.0, x, *(each[part] for each in arguments))
            for place, output in enumerate(outputs):
                found[place, part] = output
        shares = self.shares[rows]
        means += np.where(shares == 0, 0.0, shares * found)


def _columns(table: Array, rows: Array) -> Array:
    return table if table.shape[-1] == 1 else table.mT.take(rows, -2).mT


def _for_each_row(columns: Sequence[Any], count: int) -> list[Array]:
    table = np.empty((len(columns), count))
    for place, values in enumerate(columns):
        table[place] = values
    return [table[place] for place in range(len(columns))]


class Surfaces:
    """A family's log-likelihood per observation around `params`, for each row of a batch.

    The data is centred and scaled for `params` first, so a step of 1 is large in any units.
    """

    def __init__(self, family: Family, sample: Sample, params: Params, free: Sequence[str] = ()):
        self.family, self.form, self.sample = family, family.recipe.form, sample
        self.origin = {name: params[name] for name in family.names}
        self.free, self.layout = free, _layout(family, tuple(free))
        self.count = max(len(sample), *map(len, params.values()))
        self.log_jacobian: Any = 0.0
        self.groups = []
        support = moving_support(family, params)
        for kind, _columns, bounds, share in terms.groups(sample):
            standard, x = terms.standardise(self.form, bounds, self.origin, support)
            self.groups.append(_Group(kind, standard, x, share, self.count))
            if kind == "exact":
                self.log_jacobian = share * standard.log_jacobian
        self.values = _for_each_row(standard.values, self.count)
        self.units = dict(zip(family.names, standard.units, strict=True))

    def loglik(self) -> Array:
        """At the origin, with all its constants."""
        rows = 0 if self.count == 1 else np.arange(self.count)
        means = self._means(rows, [each[rows] for each in self.values], derivatives=False)
        return np.asarray((means[0] + self.log_jacobian) * self.sample.total)

    def __call__(self, steps: Array, rows: int | Array = 0) -> Derivatives:
        """After a step in one row, or in each of several."""
        layout, size = self.layout, len(self.free)
        values, moves = [each[rows] for each in self.values], layout.basis.dot(steps.T)
        for place, span in layout.moving:
            values[place] = span.move(values[place], moves[place])
        means = self._means(rows, values, derivatives=True)
        found = means[layout.outputs].T
        if layout.chain_rule is not None:
            found = found.dot(layout.chain_rule)
        return means[0], found[..., :size], found[..., size:].reshape(*steps.shape, size)

    def climb(self, steps: int, give_up: Callable[..., Any] | None = None) -> Climb:
        """From the origin of every row."""
        start, longest = np.zeros((self.count, len(self.free))), self.layout.longest_step
        if self.count > FEW:
            return climb(self, start, longest, steps, give_up)
        ends = []
        for row in range(self.count):
            stop = give_up and functools.partial(give_up, rows=row)
            ends.append(climb(functools.partial(self, rows=row), start[row], longest, steps, stop))
        return Climb(*map(np.array, zip(*ends)))

    def params(self, steps: Array) -> Params:
        """Where a step in each row takes the free parameters."""
        moves, ranges = self.layout.mixing.dot(steps.T), self.family.ranges
        return {
            name: ranges[name].move(self.origin[name], self.units[name] * moves[place])
            for place, name in enumerate(self.free)
        }

    def standard_errors(self) -> Params:
        """In each row whose origin is a peak. The others get nan."""
        peaks, mixing = self.climb(LAST_STEPS), self.layout.mixing
        information = -peaks.hessian * self.sample.total[:, None, None]
        solved = solve(information, np.broadcast_to(mixing.T, information.shape))[0]
        variances = np.where(peaks.converged[:, None], np.vecdot(solved.mT, mixing), np.nan)
        return {
            name: np.abs(self.family.ranges[name].slope(self.origin[name]) * self.units[name]) * sd
            for name, sd in zip(self.free, np.sqrt(variances.T), strict=True)
        }

    def _means(self, rows: int | Array, values: list[Any], derivatives: bool) -> Array:
        """The mean of each of the kernel's outputs, in one row or in several."""
        outputs = self.layout.output_count if derivatives else 1
        means = np.zeros(outputs if isinstance(rows, int) else (outputs, len(rows)))
        for group in self.groups:
            kernel = terms.kernel(self.form, group.kind, derivatives)
            if isinstance(rows, int):
                means += group.one_row(kernel, rows, values)
            else:
                group.many_rows(kernel, rows, values, means)
        return means


class FamilySurface(Surface):
    """One sample's surface."""

    def __init__(self, family: Family, sample: Sample, params: dict[str, float], free: Any):
        self.batch = batch = Surfaces(family, sample, as_rows(params), free)
        self.origin, self.free, self.ranges = params, free, family.ranges
        self.units = {name: np.asarray(unit).item() for name, unit in batch.units.items()}
        self.mixing, self.longest_step = batch.layout.mixing, batch.layout.longest_step
        self.total = sample.total[0]

    def __call__(self, step: Array) -> Derivatives:
        return self.batch(step)

    def loglik(self) -> float:
        return float(self.batch.loglik()[0])

    def score_products(self, step: Array) -> Array:
        products, batch = np.zeros((len(step), len(step))), self.batch
        for block in row_blocks(batch.sample.x.shape[1], 1):
            part = batch.sample[:, block]
            each = Surfaces(batch.family, part.transposed(), batch.origin, self.free)
            scores = each(np.tile(step, (each.count, 1)), np.arange(each.count))[1]
            products += scores.T @ (scores if part.weights is None else scores * part.weights.T)
        return products


class _Layout(NamedTuple):
    """How a step in the free coordinates reaches the form, and its derivatives come back."""

    basis: Array
    """Takes a step to the moves of the form's parameters."""
    moving: list[tuple[int, Any]]
    """The place and the range of each of those that moves."""
    mixing: Array
    outputs: Array
    """Which of the kernel's outputs make up the gradient and the Hessian."""
    output_count: int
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
    outputs = np.r_[1 + moved, terms.hessian_places(len(names))[np.ix_(moved, moved)].ravel()]
    chain_rule = None
    if len(moved) > len(free):
        chain_rule = np.zeros((len(outputs), len(free) * (1 + len(free))))
        chain_rule[: len(moved), : len(free)] = basis
        chain_rule[len(moved) :, len(free) :] = np.kron(basis, basis)
    ranges = [*form.parameters.values()]
    longest = np.array([np.inf if ranges[place].is_free else LONGEST_LOG_STEP for place in places])
    moving = [(int(place), ranges[place]) for place in moved]
    mixing, output_count = (to_family @ basis)[places], (len(names) + 1) * (len(names) + 2) // 2
    return _Layout(basis, moving, mixing, outputs, output_count, chain_rule, longest)
