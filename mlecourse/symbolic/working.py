"""The mathematics of a derivation, before any of it is put into words."""

import math
from dataclasses import dataclass, field, replace

import numpy as np
import sympy as sp

from mlecourse.estimation.fit import Fit
from mlecourse.symbolic.comparing import (
    Comparison,
    Neighbours,
    compare_neighbours,
    compare_peaks,
    range_for,
)
from mlecourse.symbolic.curvature import Proof, prove_maximum, second_derivatives
from mlecourse.symbolic.deadline import in_time
from mlecourse.symbolic.exact import ExactData, rational
from mlecourse.symbolic.model import Model
from mlecourse.symbolic.solving import Solved, solve
from mlecourse.symbolic.terms import Median, one_share, tidy

Values = dict[sp.Symbol, sp.Expr]
AGREEMENT = 1e-6  # how closely a formula must match the numerical fit, as a share of its size


@dataclass(frozen=True)
class Working:
    """What the algebra found."""

    model: Model
    data: ExactData | None
    fit: Fit | None
    slopes: Values  # of the parameters that are not pinned
    solved: list[Solved] = field(default_factory=list)
    values: Values = field(default_factory=dict)  # the estimates that have a closed form
    pinned: Values = field(default_factory=dict)  # those of them that the numerical fit placed
    ties: dict[sp.Symbol, sp.Set] = field(default_factory=dict)
    comparison: Comparison | None = None
    neighbours: Neighbours | None = None
    hessian: sp.Matrix | None = None  # over `stationary`
    proof: Proof | None = None

    @property
    def unsolved(self) -> list[sp.Symbol]:
        done = [each.parameter for each in self.solved]
        return [] if self.comparison else [each for each in self.slopes if each not in done]

    @property
    def on_condition(self) -> bool:
        """Whether the estimate brings a table's probability, such as 1 - a - b, down to 0."""
        return bool(
            self.fit and self.model.conditions and self.fit.family.on_condition(self.fit.params)
        )

    def is_moved(self, solved: Solved) -> bool:
        """Whether the range holds an estimate back from its peak or, without data, could."""
        if solved.free_value is None:
            return False
        if self.data is None or solved.parameter not in self.values:
            return solved.free_value != solved.value
        value, domain = self.values[solved.parameter], self.model.domains[solved.parameter]
        if solved.parameter not in self.model.whole and value in (domain.inf, domain.sup):
            return True
        if solved.free_value == solved.value:
            return False
        return bool(self.data.evaluate(solved.free_value.xreplace(self.values)) != value)

    @property
    def stationary(self) -> list[sp.Symbol]:
        """The parameters whose estimate is a zero of the derivative."""
        if self.on_condition:
            return []
        found = [each for each in self.unsolved if self.model.is_regular(each)]
        found += [each.parameter for each in self.solved if each.peak and not self.is_moved(each)]
        return [each for each in self.slopes if each in found and each not in self.model.whole]

    @property
    def numerical_hessian(self) -> np.ndarray | None:
        """The Hessian at the fit's estimate, if the fit has standard errors."""
        if self.fit is None:
            return None
        places = [self.fit.free.index(each.name) for each in self.stationary]
        cov = self.fit.cov[np.ix_(places, places)]
        return -np.linalg.inv(cov) if np.isfinite(cov).all() and cov.diagonal().all() else None

    @property
    def second_order(self) -> str:
        """How the claim that the estimate is the maximum over the whole range was settled."""
        if self.neighbours:
            return "proved" if self.neighbours.crosses_once else "checked numerically"
        if not (self.unsolved or self.pinned):
            peaks = [each for each in self.solved if each.peak]
            inner = [each for each in peaks if not (self.data and self.is_moved(each))]
            return "proved" if inner or self.comparison else "not needed"
        # One parameter, or a concave surface, cannot have a second peak.
        one_peak = self.proof and (len(self.model.domains) == 1 or not self.proof.identities)
        on_edge = self.fit is not None and self.fit.status == "boundary"
        if one_peak and len(self.stationary) == len(self.model.domains) and not on_edge:
            return "proved"
        return "checked numerically" if self.fit else "undecided"


def work_out(model: Model, data: ExactData | None, fit: Fit | None) -> Working:
    """Differentiate, solve, and check the curvature. Each part gives up if it takes too long."""
    start = Working(model, data, fit, {each: model.slope(each) for each in model.domains})
    work = in_time(lambda: _solved(start)) or start
    if data and fit and work.unsolved:
        work = in_time(lambda: _with_numbers(work, data, fit)) or work
    return in_time(lambda: _with_curvature(work)) or work


def _solved(work: Working) -> Working:
    """Solve what can be solved. With data, a formula counts only if it matches the fit."""
    model, data, values, ties = work.model, work.data, dict(work.pinned), {}
    solved = solve(model, work.slopes)
    for position, each in enumerate(solved):
        if each.value.has(*set(model.domains) - set(values)):
            continue
        value = each.value.xreplace(values)
        ends = [end.xreplace(values) for end in each.stretch or ()]
        if data is None:
            shorten = model.pieces and value != each.value
            values[each.parameter] = model.readable(value) if shorten else value
            continue
        if each.reason == "median":
            ends = [value.xreplace({Median(model.x): middle}) for middle in data.middle]
        value, *ends = map(data.evaluate, [value, *ends])
        if not _matches(work, each.parameter, ends or [value]):
            solved = solved[:position]
            break
        values[each.parameter] = value
        if len(set(ends)) == 2:
            low, high = sorted(ends)
            whole = each.parameter in model.whole
            ties[each.parameter] = sp.Range(low, high + 1) if whole else sp.Interval(low, high)
    return replace(work, solved=solved, values=values, ties=ties)


def _matches(work: Working, parameter: sp.Symbol, values: list[sp.Expr]) -> bool:
    """Whether the fit's estimate is this value, or lies among these."""
    assert work.fit
    found, numbers = work.fit.params[parameter.name], [complex(each) for each in values]
    if any(each.imag or math.isnan(each.real) for each in numbers):
        return False
    reals, error = [each.real for each in numbers], work.fit.se[parameter.name]
    slack = max(AGREEMENT * abs(found), 1e-3 * error if math.isfinite(error) else 1e-12)
    return bool(min(reals) - slack <= found <= max(reals) + slack)


def _with_numbers(work: Working, data: ExactData, fit: Fit) -> Working:
    """Go on where the general algebra stopped."""
    model = work.model
    if len(model.domains) == 1:
        (only,) = model.domains
        if only in model.whole:
            value = sp.Integer(round(fit.params[only.name]))
            if neighbours := compare_neighbours(model, data, only, value):
                low, high = neighbours.best[0], neighbours.best[-1]
                ties = {only: sp.Range(low, high + 1)} if low < high else {}
                return replace(work, values={only: high}, ties=ties, neighbours=neighbours)
        elif comparison := compare_peaks(model, data):
            for value in comparison.best:
                if _matches(work, only, [value]):
                    ties = {only: sp.FiniteSet(*comparison.best)} if comparison.best[1:] else {}
                    values = {} if value.is_Float else {only: value}
                    return replace(work, values=values, ties=ties, comparison=comparison)
    pinned = {}
    for each in work.unsolved:
        found, domain = fit.params[each.name], model.domains[each]
        places = [domain.inf, domain.sup, *(range_for(model, data, each) or ())]
        observed = model.has_corner(each) and fit.sample and np.any(fit.sample.x == found)
        if math.isfinite(found) and (each in model.whole or observed):
            places.append(rational(found))
        for place in places:
            if math.isclose(place, found, rel_tol=1e-14):
                pinned[each] = place
    if not pinned:
        return work
    slopes = {
        each: _at_edges(model, pinned, s) for each, s in work.slopes.items() if each not in pinned
    }
    # A parameter whose score vanishes at the edge has no effect there, and so no estimate.
    slopes = {each: slope for each, slope in slopes.items() if slope != 0}
    return _solved(replace(work, slopes=slopes, pinned=pinned))


def _with_curvature(work: Working) -> Working:
    if not (parameters := work.stationary):
        return work
    hessian = second_derivatives(work.model, parameters)
    hessian = hessian.applyfunc(lambda entry: _at_edges(work.model, work.pinned, entry))
    scores = {each: work.slopes[each] for each in parameters}
    return replace(work, hessian=hessian, proof=prove_maximum(work.model, hessian, scores))


def _at_edges(model: Model, pinned: Values, expr: sp.Expr) -> sp.Expr:
    """The limit of a sum over the data as parameters go to the edges of their ranges."""
    ends = {each: (domain.inf, domain.sup) for each, domain in model.domains.items()}
    edges = {each: value for each, value in pinned.items() if value in ends[each]}
    if not expr.has(*edges):
        return expr
    shares = sp.Add.make_args(expr)
    shares = [one_share(each) for each in shares]
    for parameter, end in edges.items():
        side = "+" if end == model.domains[parameter].inf else "-"
        limits = [sp.limit(each, parameter, end, side) for each in shares]
        finite = not sp.Tuple(*limits).has(sp.oo, -sp.oo, sp.zoo)
        shares = limits if finite else [sp.limit(sp.Add(*shares), parameter, end, side)]
    return sp.Add(*(model.total(tidy(each)) for each in shares))
