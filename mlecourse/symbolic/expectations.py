"""The expected value of a function of one observation, as a formula in the parameters."""

from collections.abc import Iterator
from itertools import pairwise

import mpmath
import sympy as sp

from mlecourse.families.own.cases import Piece, cuts, inside
from mlecourse.symbolic.model import Model
from mlecourse.symbolic.terms import Gamma, Total, exponential, one_share, tidy

MOST_TERMS = 200  # a longer sum is not written out
AGREEMENT = 1e-4  # between a formula and the numerical integral that confirms it


def expect(model: Model, function: sp.Expr) -> sp.Expr | None:
    """E function(x), or None if it is infinite or no formula is found.

    The `function` may hold the marks of the model's pieces.
    """
    if not function.has(*model.observation):
        return function
    if (
        function.is_polynomial(model.x)
        and (found := _from_a_linear_score(model, function)) is not None
    ):
        return found
    return _by_pieces(model, function)


def trial_values(model: Model) -> Iterator[dict[sp.Symbol, sp.Expr]]:
    """Unremarkable values in range. The first are large, so that the moments exist."""
    for distance in (sp.Rational(37, 10), sp.Rational(3, 5), sp.Rational(13, 10)):
        point = {}
        for place, (symbol, ends) in enumerate(model.sign.ranges.items()):
            t = distance * sp.Rational(7 + 3 * place, 7)
            low, high = ends.inf, ends.sup
            if low.is_finite and high.is_finite:
                value = low + (high - low) / (1 + t)
            else:
                value = high - t if high.is_finite else t + (low if low.is_finite else 0)
            is_whole = symbol in model.whole or (model.discrete and symbol in model.support)
            point[symbol] = sp.floor(value) if is_whole else value
        yield point


def _from_a_linear_score(model: Model, polynomial: sp.Expr) -> sp.Expr | None:
    """If a score is c (x - m), then E x = m, and d/dθ E g = c E (x - m) g gives the rest."""
    x = model.x
    if model.pieces:
        return None
    for each in filter(model.is_regular, model.domains):
        score = model.log_density.diff(each)
        if (c := tidy(score.diff(x))) != 0 and not c.has(x):
            mean, moments = tidy(sp.expand(x - score / c)), [sp.S.One]
            coefficients = sp.Poly(polynomial, x).all_coeffs()[::-1]
            for _power in coefficients[1:]:
                moments.append(mean * moments[-1] + moments[-1].diff(each) / c)
            return tidy(sp.Add(*(a * b for a, b in zip(coefficients, moments, strict=True))))
    return None


def _by_pieces(model: Model, function: sp.Expr) -> sp.Expr | None:
    x, total = model.x, sp.S.Zero
    whole = {None: Piece(model.log_density, *model.support, True, True)}
    for mark, piece in (model.pieces or whole).items():
        marks = {each: sp.Integer(each == mark) for each in model.pieces}
        density = exponential(piece.log_density).replace(Gamma, sp.gamma).doit()
        term = function.xreplace(marks) * density
        if (
            model.discrete
            and (piece.high - piece.low < MOST_TERMS) is sp.true
            and piece.low.is_number
        ):
            total += sp.Add(*(term.subs(x, k) for k in range(piece.low, piece.high + 1)))
        elif term != 0:
            if (found := _integral(model, term, piece.low, piece.high)) is None:
                return None
            total += found
    return tidy(sp.gammasimp(total) if total.has(sp.gamma) else total)


def _integral(model: Model, term: sp.Expr, low: sp.Expr, high: sp.Expr) -> sp.Expr | None:
    """sympy's integral or sum, kept only if it agrees with a numerical one."""
    x, point = model.x, next(trial_values(model))

    def size(expr: sp.Expr) -> sp.Expr:
        return expr.xreplace(point)

    inner = [each for each in cuts(term, x) if size(low) < size(each) < size(high)]
    if not inner and (low, high) == (-sp.oo, sp.oo):
        inner = [_centre(model)]
    points = [low, *sorted(inner, key=size), high]
    # sympy does best with positive symbols.
    starts = {p: ends.inf for p, ends in model.sign.ranges.items() if ends.sup == sp.oo}
    gaps = {p: sp.Dummy(positive=True) for p, start in starts.items() if start.is_finite}
    there = {p: starts[p] + gap for p, gap in gaps.items()}
    if model.discrete:
        found = _series(term, x, low, high)
    else:
        found = sp.S.Zero
        for start, end in pairwise(points):
            at = point | {x: inside(size(start), size(end))}
            case = term.xreplace({each: each.xreplace(at) for each in term.atoms(sp.Rel)})
            found += _over(case.xreplace(there), x, start.xreplace(there), end.xreplace(there))
    found = found.replace(sp.Piecewise, lambda *cases: cases[0][0])
    if found.has(sp.Integral, sp.Sum, sp.oo, -sp.oo, sp.nan, sp.zoo, sp.meijerg):
        return None
    found = sp.simplify(found.xreplace({gap: p - starts[p] for p, gap in gaps.items()}))
    numeric, ends = sp.lambdify(x, size(term), "mpmath"), [float(size(end)) for end in points]
    try:
        value = (
            mpmath.nsum(numeric, [ends[0], ends[-1]])
            if model.discrete
            else mpmath.quad(numeric, ends)
        )
        return found if abs(complex(size(found)) - value) < AGREEMENT * (1 + abs(value)) else None
    except (ArithmeticError, ValueError, TypeError):
        return None


def _centre(model: Model) -> sp.Expr:
    """The point about which a density on the whole line is simplest."""
    slope = tidy(model.log_density.diff(model.x))
    if not (bend := slope.diff(model.x)).has(model.x):
        return tidy(model.x - slope / bend)
    locations = (p for p in model.sign.ranges if tidy(model.log_density.diff(p) + slope) == 0)
    return next(locations, sp.S.Zero)


def _series(term: sp.Expr, x: sp.Symbol, low: sp.Expr, high: sp.Expr) -> sp.Expr:
    k = sp.Dummy(integer=True, nonnegative=True)
    summand = sp.powsimp(term.xreplace({x: k}))
    if summand.has(rest := sp.gamma(high - k + 1)):  # sympy can sum binomial coefficients
        summand = summand.subs(rest, sp.gamma(high + 1) / sp.gamma(k + 1) / sp.binomial(high, k))
    return sp.summation(summand.replace(sp.gamma, lambda z: sp.factorial(z - 1)), (k, low, high))


def _over(term: sp.Expr, x: sp.Symbol, low: sp.Expr, high: sp.Expr) -> sp.Expr:
    u = sp.Dummy(positive=True)
    if low.is_finite is False or high.is_finite is False:
        moved, end = (high - u if low == -sp.oo else low + u), sp.oo
        if low.is_positive and not term.has(sp.exp):  # a power law is simplest in its own ratio
            moved, end = low / u, sp.S.One
    elif low != 0 and term.is_rational_function(x):
        return sp.integrate(term, (x, low, high))
    else:
        moved, end = low + (high - low) * u, sp.S.One
    slope = moved.diff(u)
    slope = slope if end == 1 and high != sp.oo else abs(slope)
    integrand = term.xreplace({x: moved}).replace(sp.DiracDelta, lambda *at: sp.S.Zero) * slope
    integrand = integrand.replace(sp.Pow, lambda base, power: sp.factor_terms(base) ** power)
    parts = sp.Add.make_args(sp.expand(integrand, power_exp=False, deep=False))
    return sp.Add(*(sp.integrate(sp.powsimp(part), (u, 0, end), conds="none") for part in parts))


def expect_sums(model: Model, expr: sp.Expr) -> sp.Expr | None:
    """The expected value of one observation's share of a sum over the data."""
    found = {each: expect(model, each.args[0]) for each in expr.atoms(Total)}
    return None if None in found.values() else tidy(one_share(expr.xreplace(found)))
