"""Show a formula with the data's numbers put in, where they are short enough to read."""

import sympy as sp

from mlecourse.symbolic.exact import ExactData, LongSum
from mlecourse.symbolic.lines import Lines, chain
from mlecourse.symbolic.notation import Notation
from mlecourse.symbolic.terms import N, Total

LONGEST_LINE = 90  # characters of plain text


def statistics(data: ExactData, show: Notation) -> list[str]:
    """n, and the sums free of parameters that the log-likelihood is built from."""
    model, powers = show.model, set()
    for each in set(data.polynomial_sums(model.loglik)) - {N}:
        powers |= set(sp.Poly(each.args[0], *model.observation).monoms())
    products = (sp.Mul(*map(sp.Pow, model.observation, each)) for each in sorted(powers))
    sums = [N, *show.counts, *(Total(each) for each in products if each != 1), *model.extremes]
    return [show(each) + number(data.evaluate(each), show, False) for each in dict.fromkeys(sums)]


def _is_short(expr: sp.Expr) -> bool:
    if expr.has(LongSum, sp.Float) or len(expr.atoms(sp.log, sp.exp, sp.Pow)) > 8:
        return False
    return all(max(abs(each.p), each.q) < 10**12 for each in expr.atoms(sp.Rational))


def number(value: sp.Expr, show: Notation, both: bool = True) -> str:
    """What follows an estimate's formula: "= 29/8 = 3.625", or "≈ 1.57619" if that is long."""
    rounded, digits = show.decimal(value), show.in_text.decimal(value)
    if not _is_short(value) or show.length(value) > 50:
        return rf" \approx {rounded}"
    if value.is_Integer or not value.is_finite:
        return f" = {show(value)}"
    equal = value.is_Rational and sp.Rational(digits) == value
    if not both:
        return f" = {rounded if equal and 'e' not in digits else show(value)}"
    exact = show.forms["fraction"] % (abs(value.p), value.q) if value.is_Rational else show(value)
    sign = "-" if value.is_Rational and value < 0 else ""
    return f" = {sign}{exact}" + (" = " if equal else r" \approx ") + rounded


def with_data(data: ExactData | None, expr: sp.Expr) -> sp.Expr | None:
    """The expression with the data's sums put in, if that is short enough to read."""
    if data is None:
        return None
    filled = expr.xreplace(data.polynomial_sums(expr))
    return filled if _is_short(filled) else None


def general_then_data(
    data: ExactData | None, show: Notation, left: str, expr: sp.Expr, end: str = ""
) -> Lines:
    """left = formula = the same with the data put in, on two lines if it is long."""
    filled = with_data(data, expr)
    if filled is not None and show.length(expr, filled) <= LONGEST_LINE:
        yield chain(left, show(expr), show(filled)) + end
        return
    yield chain(left, show(expr)) + end
    if filled is not None and not filled.has(Total):
        yield chain(left, show(filled)) + end
