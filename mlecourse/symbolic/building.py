"""Turn a declaration into a `Model`: put in the known values, and take the log term by term."""

from dataclasses import replace

import sympy as sp
from sympy.codegen.cfunctions import expm1, log1p

from mlecourse.families import Family, get_family
from mlecourse.families.own.cases import Piece, pieces
from mlecourse.families.own.probes import trial_points
from mlecourse.symbolic.model import Model
from mlecourse.symbolic.signs import Signs
from mlecourse.symbolic.terms import LogGamma, tidy


def build_model(family: Family, known: dict[str, sp.Expr], censored: bool) -> Model:
    """Put the known values into a family, and tell sympy which symbols are positive."""
    values = {each: known.get(each.name, ranged_symbol(family, each)) for each in family.parameters}
    ranges = {
        values[each]: ends for each, ends in family.parameters.items() if values[each].is_Symbol
    }
    domains = {
        values[each]: ends for each, ends in family.parameters.items() if each.name not in known
    }
    low, high = (end.xreplace(values) for end in (family.support.start, family.support.end))
    # sympy would drop a case x = 0 for a positive x.
    assumed = ("nonnegative" if family.discrete else "positive") if low.is_nonnegative else "real"
    x = values[family.variable] = sp.Symbol(family.variable.name, **{assumed: True})

    def ours(expr: sp.Expr) -> sp.Expr:
        return _as_in_a_textbook(expr).xreplace(values)

    sign = Signs(x, (low, high), ranges)
    conditions = tuple(
        dict.fromkeys(
            _essence(each, sign) for each in map(ours, family.conditions) if each.has(*domains)
        )
    )
    sign = replace(sign, positives=_linear_consequences(conditions, domains))
    log_density, parts = ours(_log_density(family, known)), []
    if isinstance(log_density, sp.Piecewise):
        points = trial_points(family)
        found = pieces(family.log_density, family.variable, family.support, family.discrete, points)
        for each in found or []:
            if each.log_density != -sp.oo:
                part = Piece(
                    ours(each.log_density),
                    ours(each.low),
                    ours(each.high),
                    each.has_low,
                    each.has_high,
                )
                formula = part.log_density.xreplace({x: part.low} if part.low == part.high else {})
                parts.append(part._replace(log_density=_expanded(formula, sign.within(part))))
    if any(part.low.has(*domains) for part in parts[1:]):  # then a count is not a statistic
        log_density, parts = _with_corner(parts, x) or log_density, []
    marked = {sp.Dummy(f"piece{place}", positive=True): part for place, part in enumerate(parts)}
    return Model(
        x,
        domains,
        (low, high),
        _marked_sum(marked) if marked else _expanded(log_density, sign),
        _expanded(ours(family.log_survival), sign) if censored else None,
        marked,
        conditions,
        frozenset(each for each in domains if each.name in family.whole),
        family.discrete,
        replace(sign, pieces=marked),
    )


def _essence(condition: sp.Expr, sign: Signs) -> sp.Expr:
    """What is left of 2 a (1 - a - b) >= 0 without the factors whose signs are known."""
    factors = sp.Mul.make_args(tidy(condition))
    return sp.Mul(*(sign(factor) or factor for factor in factors))


def _linear_consequences(
    conditions: tuple[sp.Expr, ...], domains: dict[sp.Symbol, sp.Interval]
) -> tuple[sp.Expr, ...]:
    """If 1 - a - b - c is positive, so is 1 - b - c: what is left as each parameter is replaced."""
    found = [
        each
        for each in conditions
        if each.is_Add and each.is_polynomial() and sp.total_degree(each) == 1
    ]
    for each in list(found):
        for parameter, ends in domains.items():
            if each.coeff(parameter).is_negative and ends.inf.is_finite:
                each = each.xreplace({parameter: ends.inf})
                found += [each] * (len(each.free_symbols) > 1)
    return tuple(found)


def _log_density(family: Family, known: dict[str, sp.Expr]) -> sp.Expr:
    """The family's own or, if a parameter is fixed at its limit, that of the limiting family."""
    limit = family.recipe.limit
    if not (limit and known.get(limit.name) == sp.oo):
        return family.log_density
    simpler = get_family(limit.family)
    ours = dict(zip(family.names, family.parameters, strict=True))
    theirs = dict(zip(simpler.names, simpler.parameters, strict=True))
    renamed = {theirs[new]: ours[old] for old, new in limit.renamed.items()}
    return simpler.log_density.xreplace(renamed | {simpler.variable: family.variable})


def _marked_sum(marked: dict[sp.Symbol, Piece]) -> sp.Expr:
    terms = {mark: set(sp.Add.make_args(part.log_density)) for mark, part in marked.items()}
    shared = set.intersection(*terms.values())
    return sp.Add(*shared, *(mark * term for mark in terms for term in terms[mark] - shared))


def _with_corner(parts: list[Piece], x: sp.Symbol) -> sp.Expr | None:
    """Two pieces that differ by a multiple of x - c, as one formula with |x - c|."""
    left, right, corner = parts[0].log_density, parts[-1].log_density, parts[-1].low
    if len(parts) > 2 or (bend := tidy((left - right) / (x - corner))).has(x):
        return None
    return sp.expand((left + right) / 2) - bend * sp.Abs(x - corner) / 2


def _expanded(log_density: sp.Expr, sign: Signs) -> sp.Expr:
    return _gather_constants(_split(log_density, sign))


def _split(expr: sp.Expr, sign: Signs) -> list[sp.Expr]:
    """The terms of a log-density, with each log of a product written as a sum of logs."""
    if isinstance(expr, sp.log):
        expanded = _log_of_product(expr.args[0], sign)
        return [expr] if expanded == expr else _split(expanded, sign)
    if expr.is_Add:
        return [term for arg in expr.args for term in _split(arg, sign)]
    if expr.is_Mul:
        for position, factor in enumerate(expr.args):
            parts = _split(factor, sign) if factor.has(sp.log, LogGamma) else [factor]
            if parts != [factor]:
                rest = sp.Mul(*expr.args[:position], *expr.args[position + 1 :])
                return [term for part in parts for term in _split(rest * part, sign)]
    return [expr]


def _log_of_product(product: sp.Expr, sign: Signs) -> sp.Expr:
    """Take out each factor whose sign is known. What is left is positive, as the whole is."""
    if product.is_number:
        return sp.log(product)
    terms: list[sp.Expr] = []
    rest: list[sp.Expr] = []
    if product.is_Add:
        content, product = product.primitive()
        terms.append(sp.log(content))
        if product.is_polynomial() and not product.has(sign.x):
            factored = tidy(product)  # p - p^2 is simpler so, and 1 - (1 - p)^4 is not
            bases = (factor.as_base_exp()[0] for factor in sp.Mul.make_args(factored))
            product = (
                factored
                if all(sp.total_degree(b, *product.free_symbols) < 2 for b in bases)
                else product
            )
    for factor in sp.Mul.make_args(product):
        base, power = factor.as_base_exp()
        if base.is_Add and power.is_Integer and sign(base) < 0:
            base, rest = -base, [*rest, (-1) ** power]
        if sign(base) > 0 or not power.is_Integer:
            terms.append(power * sp.log(base))
        else:
            rest.append(factor)
    base, power = sp.Mul(*rest).as_base_exp()
    return sp.Add(*terms, power * sp.log(base) if power.is_odd else sp.log(sp.Mul(*rest)))


def ranged_symbol(family: Family, parameter: sp.Symbol, name: str = "") -> sp.Symbol:
    """A parameter with the sign of its range, unless the density has a case for its being 0."""
    ends, name = family.parameters[parameter], name or parameter.name
    tests = family.log_density.atoms(sp.Rel, sp.KroneckerDelta, sp.sign)
    if any(test.free_symbols == {parameter} for test in tests) or ends.inf < 0 < ends.sup:
        return sp.Symbol(name, real=True)
    return sp.Symbol(name, positive=True) if ends.sup > 0 else sp.Symbol(name, negative=True)


def _as_in_a_textbook(expr: sp.Expr) -> sp.Expr:
    expr = expr.xreplace({each: sp.Rational(repr(float(each))) for each in expr.atoms(sp.Float)})
    for function, meaning in (
        (log1p, lambda z: sp.log(1 + z)),
        (expm1, lambda z: sp.exp(z) - 1),
        (sp.loggamma, LogGamma),
        (sp.gamma, lambda z: sp.exp(LogGamma(z))),
        (sp.factorial, lambda z: sp.exp(LogGamma(z + 1))),
        (sp.beta, lambda a, b: sp.exp(LogGamma(a) + LogGamma(b) - LogGamma(a + b))),
        (
            sp.binomial,
            lambda m, k: sp.exp(LogGamma(m + 1) - LogGamma(k + 1) - LogGamma(m - k + 1)),
        ),
    ):
        expr = expr.replace(function, meaning)
    return expr


def _gather_constants(terms: list[sp.Expr]) -> sp.Expr:
    """Add the terms, with ln(2)/2 + ln(pi)/2 joined again as ln(2 pi)/2."""
    products: dict[sp.Expr, sp.Expr] = {}
    others = []
    for term in terms:
        factor, rest = term.as_coeff_Mul()
        if isinstance(rest, sp.log) and rest.is_number:
            products[factor] = products.get(factor, 1) * rest.args[0]
        else:
            others.append(term)
    return sp.Add(*others, *(factor * sp.log(product) for factor, product in products.items()))
