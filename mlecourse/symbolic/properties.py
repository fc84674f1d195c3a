"""What else a textbook asks of a model: moment estimates, information, sufficient statistics."""

import sympy as sp

from mlecourse.language import _
from mlecourse.symbolic.curvature import second_derivatives, sums_from_scores
from mlecourse.symbolic.deadline import in_time
from mlecourse.symbolic.expectations import expect, expect_sums, trial_values
from mlecourse.symbolic.model import Model
from mlecourse.symbolic.solving import allowed, extreme_of
from mlecourse.symbolic.terms import N, Sorted, Total, tidy


def moment_estimates(model: Model) -> dict[sp.Symbol, sp.Expr]:
    """Equate the first moments that depend on the parameters to the sample's own."""
    try:
        return in_time(lambda: _equated(model, _moments(model))) or {}
    except (TypeError, ValueError):  # sympy cannot decide an inequality, or take a derivative
        return {}


def _moments(model: Model) -> dict[sp.Expr, sp.Expr]:
    """As many sample moments as there are parameters, each with its expected value; or none."""
    parameters = list(model.domains)
    moments: dict[sp.Expr, sp.Expr] = {}
    for power in range(1, 2 * len(parameters) + 1):
        if (moment := expect(model, model.x**power)) is None:
            return {}
        point = next(trial_values(model))
        slopes = sp.Matrix([*moments.values(), moment]).jacobian(parameters).xreplace(point).n()
        if slopes.rank(iszerofunc=lambda entry: abs(entry) < 1e-10) > len(moments):
            moments[Total(model.x**power) / N] = moment
        if len(moments) == len(parameters):
            return moments
    return {}


def _equated(model: Model, moments: dict[sp.Expr, sp.Expr]) -> dict[sp.Symbol, sp.Expr]:
    """The one solution that gives the parameters back when the sample's moments are exact."""
    unknowns = {each: sp.Dummy() for each in model.domains}
    mean, square = Total(model.x) / N, Total(model.x**2) / N
    if list(moments) == [mean, square]:  # the same two equations, in their usual form
        variance = tidy(moments[square] - moments[mean] ** 2)
        moments = {mean: moments[mean], Total((model.x - mean) ** 2) / N: variance}
    names = {each: sp.Dummy(positive=model.sign(m) > 0 or None) for each, m in moments.items()}
    equations = [moments[each].xreplace(unknowns) - name for each, name in names.items()]
    exact = {name: moments[each] for each, name in names.items()}

    def recovers(found: dict[sp.Symbol, sp.Expr], point: dict[sp.Symbol, sp.Expr]) -> bool:
        misses = [(value.xreplace(exact) - p).xreplace(point).n() for p, value in found.items()]
        return all(miss.is_number and miss.is_finite and abs(miss) < 1e-8 for miss in misses)

    for roots in sp.solve(equations, [*unknowns.values()], dict=True, check=False, simplify=False):
        found = {each: roots.get(unknown, unknown) for each, unknown in unknowns.items()}
        if sum(recovers(found, point) for point in trial_values(model)) >= 2:
            back = {name: each for each, name in names.items()}
            return {each: value.xreplace(back) for each, value in found.items()}
    return {}


def information(model: Model) -> sp.Matrix:
    """The expected value of the score times its transpose, which is minus that of the Hessian."""
    parameters = list(model.domains)
    for each in parameters:
        if each in model.whole or model.moves_support(each):
            message = _(
                "{name} is a whole number or moves the support, so the usual theory of Fisher "
                "information does not apply to it."
            )
            advice = _("For the other parameters, give it in fixed=.") if parameters[1:] else ""
            raise ValueError(f"{message.format(name=each)} {advice}".strip())
    found = in_time(lambda: _information(model, parameters))
    if found is None:
        raise ValueError(_("algebra found no formula for the Fisher information of this family."))
    return found


def _information(model: Model, parameters: list[sp.Symbol]) -> sp.Matrix | None:
    if any(map(model.has_corner, parameters)):  # no second derivative there
        if model.log_density.has(sp.Piecewise):
            return None
        scores = [model.log_density.diff(each) for each in parameters]
        entries = [expect(model, first * second) for first in scores for second in scores]
    else:
        hessian = second_derivatives(model, parameters)
        if not model.pieces:  # each score has the expected value 0, which spares an integral
            scores = [model.derivative(each) for each in parameters]
            hessian = hessian.xreplace(sums_from_scores(model, scores))
        entries = [expect_sums(model, -entry) for entry in hessian]
    found = [each for each in entries if each is not None]
    if len(found) < len(entries):
        return None
    found = [sp.simplify(each.rewrite(sp.exp)) if each.has(sp.exp) else each for each in found]
    return sp.Matrix(len(parameters), len(parameters), [*map(model.readable, found)])


def sufficient_statistics(model: Model) -> tuple[sp.Expr, ...]:
    """The sums that multiply functions of the parameters, and the extremes that limit them."""
    loglik = model.loglik
    for each in model.domains:
        if (opened := model.open_sums(loglik, each)) is None:
            return (Sorted(model.x),)
        loglik = opened
    if model.pieces:  # the last count follows from the others
        *others, last = map(Total, model.pieces)
        loglik = loglik.xreplace({last: N - sp.Add(*others)})
    sums = sorted(loglik.atoms(Total), key=lambda each: (sp.count_ops(each), str(each)))
    names = {each: sp.Dummy() for each in sums}
    rows: dict[sp.Expr, list[sp.Expr]] = {}
    for place, name in enumerate(names.values()):
        for term in sp.Add.make_args(sp.expand(loglik.xreplace(names).diff(name))):
            number, function = term.as_independent(*model.domains, as_Add=False)
            if function != 1 and number != 0:
                rows.setdefault(function, [sp.S.Zero] * len(sums))[place] += number
    basis = sp.Matrix(list(rows.values())).rref()[0].tolist() if rows else []
    found = [sp.Add(*(a * b for a, b in zip(row, sums, strict=True))) for row in basis if any(row)]
    ends = model.extremes
    for each in model.domains:  # two limits on one side act as one
        for bounds, side in zip(allowed(model, each) or (), (-1, 1), strict=False):
            ends = [extreme_of(bounds, side)] if len(bounds) == 2 else ends
    return (*(each.as_content_primitive()[1] for each in found), *ends)
