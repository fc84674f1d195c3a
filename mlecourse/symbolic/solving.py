"""Find the best value of one parameter at a time, over the range that it is allowed.

Whatever is found here is proved to be the maximum over that whole range. A value that uses other
parameters is the best one whatever theirs are, so the steps together reach the highest point.
"""

from dataclasses import dataclass, replace
from typing import Literal

import sympy as sp

from mlecourse.symbolic.model import Model
from mlecourse.symbolic.roots import Peak, find_peak, invert
from mlecourse.symbolic.terms import (
    Ceiling,
    Floor,
    Larger,
    Largest,
    Median,
    Root,
    Smaller,
    Smallest,
    Total,
    in_sympy,
    tidy,
)

Bounds = tuple[list[sp.Expr], list[sp.Expr]]
"""What a parameter must be at least, and at most."""


@dataclass(frozen=True)
class Solved:
    """One parameter's estimate, in terms of the data and perhaps of other parameters."""

    parameter: sp.Symbol
    value: sp.Expr
    reason: Literal["peak", "median", "rising", "falling", "flat", "narrowest"]
    free_value: sp.Expr | None = None  # a peak or median, before it is brought into the range
    peak: Peak | None = None
    stretch: tuple[sp.Expr, sp.Expr] | None = None  # the ends of a range of equally good values
    is_put_in: bool = False  # whether its formula was put into the equations of the rest
    is_reduced: bool = False  # whether its own equation had such a formula put in


def allowed(model: Model, parameter: sp.Symbol) -> Bounds | None:
    """What it takes for every observation to lie in the support. None if algebra cannot say."""
    bounds: Bounds = [], []
    extremes = Smallest(model.x), Largest(model.x)
    for end, extreme, side in zip(model.support, extremes, (-1, 1), strict=True):
        if end.has(parameter):
            direction, bound = (
                model.sign(end.diff(parameter)),
                invert(model, end, extreme, parameter),
            )
            if not direction or bound is None or bound.has(*model.domains):
                return None
            is_upper = direction != side
            whole = bound.xreplace({extreme: sp.Dummy(integer=model.discrete or None)}).is_integer
            if parameter in model.whole and not whole:
                bound = (Floor if is_upper else Ceiling)(bound)
            bounds[is_upper].append(bound)
    return bounds


def limits(model: Model, parameter: sp.Symbol) -> Bounds | None:
    """The bounds from the data, and the ends of the declared range that those do not imply."""
    if (bounds := allowed(model, parameter)) is None:
        return None
    domain = model.domains[parameter]
    ends = (domain.inf, domain.sup)
    if parameter in model.whole:
        ends = (
            sp.floor(domain.inf) + 1 if domain.left_open else sp.ceiling(domain.inf),
            sp.ceiling(domain.sup) - 1 if domain.right_open else sp.floor(domain.sup),
        )
    for found, end, side in zip(bounds, ends, (1, -1), strict=True):
        gaps = [each - end for each in found]
        if len(gaps) == 2:  # one of two gaps has the sign of any weighted sum of them
            slopes = [abs(gap.coeff(*gap.atoms(Smallest, Largest))) or 1 for gap in gaps]
            gaps.append(gaps[0] * slopes[1] + gaps[1] * slopes[0])
        if end.is_finite and not any(model.sign(gap) == side for gap in gaps):
            found.insert(0, end)
    return bounds


def extreme_of(bounds: list[sp.Expr], side: int) -> sp.Expr:
    """The tightest of some lower (-1) or upper (1) bounds."""
    if len(bounds) < 2:
        return bounds[0] if bounds else side * sp.oo
    return (Smaller if side > 0 else Larger)(*bounds)


def solve(
    model: Model, slopes: dict[sp.Symbol, sp.Expr], gone: tuple[sp.Symbol, ...] = ()
) -> list[Solved]:
    """Solve for as many parameters as possible. Each value may use the estimates before it.

    Failing that, one parameter is written in terms of the rest, which leaves fewer equations
    for a numerical method. If those then solve, it goes last, after the estimates it uses.
    The parameters that are `gone` have been replaced in that way.
    """
    if both := _narrowest(model, slopes):
        rest = {each: s for each, s in slopes.items() if not model.moves_support(each)}
        return [*both, *solve(model, rest, gone)]
    partial = []
    for parameter in sorted(slopes, key=model.is_regular):
        rest = {each: other for each, other in slopes.items() if each != parameter}
        if solved := _best(model, parameter, slopes[parameter], gone):
            if not solved.value.has(*slopes):
                return [replace(solved, is_reduced=bool(gone)), *solve(model, rest, gone)]
            partial.append((solved, rest))
    # A quadratic's root is the harder formula to put in.
    partial.sort(key=lambda pair: bool(pair[0].peak and pair[0].peak.is_quadratic))
    if not partial:
        return []
    first, rest = partial[0]
    first = replace(first, is_put_in=True, is_reduced=bool(gone))
    reduced = {each: eliminate(model, slope, first) for each, slope in rest.items()}
    if None in reduced.values() or any(p in model.whole or model.has_corner(p) for p in rest):
        return [first]
    return [*solve(model, reduced, (*gone, first.parameter)), first]


def eliminate(model: Model, score: sp.Expr, solved: Solved) -> sp.Expr | None:
    """A score with one parameter replaced by its formula, unless it is caught inside a sum."""
    opened = model.open_sums(score, solved.parameter)
    if opened is None or solved.value.has(Larger, Smaller, Floor):
        return None
    reduced = opened.xreplace({solved.parameter: in_sympy(solved.value)})
    sums = model.name_sums(reduced)
    reduced = reduced.xreplace(sums)
    reduced = tidy(reduced) if model.pieces else sp.expand(reduced, log=solved.value.has(Root))
    return reduced.xreplace({name: each for each, name in sums.items()})


def _best(
    model: Model, parameter: sp.Symbol, slope: sp.Expr, gone: tuple[sp.Symbol, ...]
) -> Solved | None:
    if (bounds := limits(model, parameter)) is None:
        return None
    low, high = extreme_of(bounds[0], -1), extreme_of(bounds[1], 1)
    found = None
    if model.has_corner(parameter):
        found = _median(model, parameter, bounds)
    elif slope == 0:
        if low.is_finite is not False and high.is_finite is not False:
            middle = high if parameter in model.whole else (low + high) / 2
            found = Solved(parameter, middle, "flat", stretch=(low, high))
    elif (sign := model.sign(slope)) and model.is_smooth(slope):
        if (end := high if sign > 0 else low).is_finite is not False:
            found = Solved(parameter, end, "rising" if sign > 0 else "falling")
    elif peak := find_peak(model, slope, parameter):
        value = Floor(peak.value) if parameter in model.whole else peak.value
        inner = allowed(model, parameter) if peak.is_inside else bounds
        assert inner is not None
        tie = (Ceiling(peak.value) - 1, value) if parameter in model.whole else None
        stretch = tie and (_clipped(model, tie[0], bounds), _clipped(model, tie[1], bounds))
        found = Solved(parameter, _clipped(model, value, inner), "peak", value, peak, stretch)
    if found is None:
        return None
    # The conditions of a table must hold there, unless a formula already found sees to them.
    live = [
        each
        for each in (*model.conditions, *model.sign.positives)
        if each.has(parameter) and not each.has(*gone)
    ]
    kept = all(model.sign(each.xreplace({parameter: found.value})) > 0 for each in live)
    return found if kept else None


def _clipped(model: Model, value: sp.Expr, bounds: Bounds) -> sp.Expr:
    """The nearest value within the bounds, leaving out those that it provably keeps to."""
    lows = [each for each in bounds[0] if model.sign(value - each) <= 0]
    highs = [each for each in bounds[1] if model.sign(each - value) <= 0]
    return extreme_of([*highs, extreme_of([*lows, value], -1)], 1)


def _median(model: Model, parameter: sp.Symbol, bounds: Bounds) -> Solved | None:
    """The likelihood falls with the sum of |g(x) - h(parameter)|, where g and h are monotone."""
    sums = [each for each in model.loglik.atoms(Total) if each.has(parameter)]
    if len(sums) != 1 or not isinstance(sums[0].args[0], sp.Abs):
        return None
    distance = sp.Dummy(positive=True)
    loglik = model.loglik.xreplace({sums[0]: distance})
    g, h = sp.expand(sums[0].args[0].args[0]).as_independent(parameter, as_Add=True)
    if loglik.has(parameter) or h.has(model.x) or model.sign(loglik.diff(distance)) >= 0:
        return None
    value = invert(model, h, -g.xreplace({model.x: Median(model.x)}), parameter)
    monotone = model.sign(g.diff(model.x)) and model.sign(h.diff(parameter))
    if value is None or not monotone or parameter in model.whole:
        return None
    value = sp.expand(value)
    return Solved(parameter, _clipped(model, value, bounds), "median", value)


def _narrowest(model: Model, slopes: dict[sp.Symbol, sp.Expr]) -> list[Solved]:
    """Two parameters that set the ends together, as a centre and a width do."""
    pair = [each for each in slopes if model.moves_support(each)]
    if len(pair) != 2 or not any(end.has(pair[0]) and end.has(pair[1]) for end in model.support):
        return []
    ends = sp.Matrix(model.support)
    jacobian = ends.jacobian(pair)
    if jacobian.free_symbols or jacobian.det() == 0 or model.whole & set(pair):
        return []
    by_end = sp.Matrix([[slopes[each] for each in pair]]) * jacobian.inv()
    if [model.sign(each) for each in by_end] != [1, -1] or any(map(model.has_corner, pair)):
        return []
    extremes = sp.Matrix([Smallest(model.x), Largest(model.x)])
    values = jacobian.inv() * (extremes - ends.xreplace(dict.fromkeys(pair, sp.S.Zero)))
    for each, value in zip(pair, values, strict=True):
        low, high = model.domains[each].inf, model.domains[each].sup
        if _clipped(model, value, ([low] * low.is_finite, [high] * high.is_finite)) != value:
            return []
    return [Solved(each, value, "narrowest") for each, value in zip(pair, values, strict=True)]


def ratio_bound(model: Model, parameter: sp.Symbol) -> sp.Expr | None:
    """For a single observation, the b for which L(N)/L(N - 1) >= 1 just when N <= b."""
    log = model.log_ratios[parameter]
    terms = [term.as_coeff_Mul() for term in sp.Add.make_args(log)]
    if model.pieces or not all(isinstance(t, sp.log) and abs(power) == 1 for power, t in terms):
        return None
    # Each factor is positive wherever both likelihoods are.
    top, bottom = (sp.Mul(*(t.args[0] for power, t in terms if power == side)) for side in (1, -1))
    excess = sp.expand(top - bottom)
    slope = excess.diff(parameter)
    if slope.has(*model.domains) or model.sign(slope) >= 0 or not excess.has(model.x):
        return None
    return tidy(excess.xreplace({parameter: 0}) / -slope)
