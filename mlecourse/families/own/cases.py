"""A density that is written case by case: where each formula holds, and where it is 0."""

from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

import sympy as sp

from mlecourse.language import _

Point = dict[sp.Symbol, sp.Expr]
"""A value for each parameter."""


class Piece(NamedTuple):
    """A stretch of the support, or one value, and the log-density there."""

    log_density: sp.Expr
    low: sp.Expr
    high: sp.Expr
    has_low: bool
    has_high: bool


def folded(log_density: sp.Expr) -> sp.Expr:
    """The same with its cases outermost, and with -oo for the log of 0."""
    log_density = log_density.replace(
        sp.Heaviside, lambda u, *_half: sp.Piecewise((1, u >= 0), (0, True))
    )
    if not log_density.has(sp.Piecewise):
        return log_density
    whole = sp.piecewise_fold(log_density)
    if not isinstance(whole, sp.Piecewise):
        return whole
    cases = [(-sp.oo if f.has(sp.zoo, -sp.oo) else f, where) for f, where in whole.args]
    return sp.Piecewise(*cases, (-sp.oo, True))


@sp.cacheit
def cuts(formula: sp.Expr, x: sp.Symbol) -> list[sp.Expr]:
    """The values of x at which a formula changes from one case to another, or has a corner."""
    zeros = [each.lhs - each.rhs for each in formula.atoms(sp.Rel)]
    zeros += [each.args[0] for each in formula.atoms(sp.Abs, sp.sign)]
    zeros += [each.args[0] - each.args[1] for each in formula.atoms(sp.Max, sp.Min)]
    for size in formula.atoms(sp.Abs):  # |u| is u or -u
        zeros = [zero.xreplace({size: sign * size.args[0]}) for zero in zeros for sign in (1, -1)]
    found, real = set(), sp.Dummy(real=True)
    for zero in (each.xreplace({x: real}) for each in set(zeros) if each.has(x)):
        if not (slope := zero.diff(real)).has(real):
            found.add(sp.expand(-zero.xreplace({real: 0}) / slope))
            continue
        try:
            roots = sp.solve(zero, real, check=False, simplify=False)
        except NotImplementedError:
            continue
        found |= {root.args[0].expr if root.is_Piecewise else root for root in roots}
    return list(sp.ordered(each for each in found if not each.has(sp.I)))


def pieces(
    log_density: sp.Expr,
    x: sp.Symbol,
    support: sp.Interval,
    discrete: bool,
    points: Sequence[Point],
) -> list[Piece] | None:
    """The pieces from left to right. None if the `points` do not agree on them."""
    if not isinstance(log_density, sp.Piecewise):
        return None
    conditions = sp.Tuple(*(case.cond for case in log_density.args))
    if not all(test.has(x) for test in conditions.atoms(sp.Rel)):
        return None  # a parameter picks the case, and the points may all pick the same
    where = cuts(conditions, x)
    found = [_pieces_at(log_density, x, support, discrete, where, point) for point in points]
    return found[0] if found and all(each == found[0] for each in found) else None


def _pieces_at(
    cases: sp.Piecewise,
    x: sp.Symbol,
    support: sp.Interval,
    discrete: bool,
    where: list[sp.Expr],
    point: Point,
) -> list[Piece]:
    def value(expr: sp.Expr) -> sp.Expr:
        return expr.xreplace(point)

    def formula(at: sp.Expr) -> sp.Expr:
        return next(f for f, holds in cases.args if holds.xreplace(point | {x: at}))

    def parts() -> Iterator[Piece]:
        """Each cut, and each stretch between two of them."""
        inner = [c for c in where if value(support.start) < value(c) < value(support.end)]
        for low, high in pairwise([support.start, *sorted(inner, key=value), support.end]):
            if low.is_finite is not False and (low != support.start or not support.left_open):
                yield Piece(formula(value(low)), low, low, True, True)
            if not discrete:
                yield Piece(formula(inside(value(low), value(high))), low, high, False, False)
                continue
            first = sp.floor(low) + 1 if low.is_number else low + 1
            last = sp.ceiling(high) - 1 if high.is_number else high - 1
            if value(first) <= value(last):
                at = sp.floor(inside(value(first), value(last)))
                yield Piece(formula(at), first, last, first != -sp.oo, last != sp.oo)
        if not support.right_open:
            yield Piece(formula(value(support.end)), support.end, support.end, True, True)

    # A single point has no probability under a density, and a count is a whole number.
    kept = [
        part
        for part in parts()
        if part.low != part.high
        or (value(part.low).is_integer if discrete else part.log_density != -sp.oo)
    ]
    merged = []
    for _formula, group in groupby(kept, lambda part: part.log_density):
        run = list(group)
        if all(part.low == part.high for part in run):  # the cells of a table stay apart
            merged += run
        else:
            merged.append(run[0]._replace(high=run[-1].high, has_high=run[-1].has_high))
    return merged


def inside(low: sp.Expr, high: sp.Expr) -> sp.Expr:
    """A number between two others, which may be infinite."""
    if low == -sp.oo:
        return sp.S.Zero if high == sp.oo else high - 1
    return low + 1 if high == sp.oo else (low + high) / 2


def without_otherwise(cases: sp.Piecewise, parts: list[Piece]) -> tuple[sp.Expr, sp.Interval]:
    """A density copied with its "0 otherwise", as a shorter formula and its true support."""
    live = [place for place, part in enumerate(parts) if part.log_density != -sp.oo]
    first, last = parts[live[0]], parts[live[-1]]
    support = sp.Interval(
        first.low,
        last.high,
        not (first.has_low or first.low.free_symbols),
        not (last.has_high or last.high.free_symbols),
    )
    if not isinstance(support, sp.Interval):
        raise ValueError(_("a density must be above 0 at more than one value."))
    if len(live) <= live[-1] - live[0]:  # it is 0 somewhere in between as well
        return cases, support
    *others, final = [case for case in cases.args if case.expr != -sp.oo]
    return sp.Piecewise(*others, (final.expr, True)), support
