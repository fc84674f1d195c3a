"""Refuse a learner's declaration that is not a probability distribution, and say why."""

from itertools import chain, islice

import numpy as np
import sympy as sp

from mlecourse.families.declaration import Declaration
from mlecourse.families.kernel import compile_form
from mlecourse.families.own.cases import folded, pieces, without_otherwise
from mlecourse.families.own.guessing import evaluate
from mlecourse.families.own.probes import probes, trial_points
from mlecourse.families.own.recipe import distribution_at, general_form, general_recipe
from mlecourse.families.own.tabulated import MASS_TOLERANCE
from mlecourse.families.recipe import Form, Recipe
from mlecourse.language import _

MAX_PARAMETERS = 8
SOME_COUNTS = 1000
CONSTANTS = {sp.Float(np.e): sp.E, sp.Float(np.pi): sp.pi}
FAR_STEPS = (-2.5, 2.5)
"""Towards the ends of the ranges, where a range that is too wide makes a density negative."""


def checked_recipe(family: Declaration) -> Recipe:
    """Check a new family, put its declaration in a standard form, and work out its recipe."""
    _check_symbols(family)
    _read_cases(family)
    form = general_form(family)
    _check_functions(family, form)
    _check_mass(family, form)
    return general_recipe(family, form)


def _check_symbols(family: Declaration) -> None:
    symbols = [family.variable, *family.parameters]
    formulas = [family.log_density] + ([] if family.log_survival is None else [family.log_survival])
    if not all(isinstance(symbol, sp.Symbol) for symbol in symbols) or not all(
        isinstance(formula, sp.Expr) for formula in formulas
    ):
        message = _("a Family needs sympy symbols and expressions, such as sp.symbols makes.")
        raise TypeError(message)
    if len({symbol.name for symbol in symbols}) < len(symbols) or not (
        1 <= len(family.parameters) <= MAX_PARAMETERS
    ):
        message = _("a Family has from 1 to {limit} parameters, named unlike each other and x.")
        raise ValueError(message.format(limit=MAX_PARAMETERS))
    used = set().union(*(formula.free_symbols for formula in [*formulas, family.support]))
    if strangers := used - set(symbols):
        message = _(
            "{name} appears in the formula, but is neither the variable nor a parameter. "
            "Symbols of one name but different assumptions, such as positive=True, are different."
        )
        raise ValueError(message.format(name=min(map(str, strangers))))
    if unused := set(family.parameters) - used:
        message = _("the parameter {name} does not appear in the formula.")
        raise ValueError(message.format(name=min(map(str, unused))))
    if (
        any(ends.free_symbols for ends in family.parameters.values())
        or family.support.has(family.variable)
        or (
            family.discrete
            and family.support.start == -sp.oo
            and not family.log_density.has(sp.Piecewise)
        )
        or not any(probes(family))
    ):
        message = _(
            "a parameter's range runs between numbers. The support runs upwards, between numbers "
            "or expressions in the parameters, and a discrete one has a finite start."
        )
        raise ValueError(message)


def _read_cases(family: Declaration) -> None:
    """Make numpy's constants exact, and move a "0 otherwise" into the support."""
    formula, support = folded(family.log_density.xreplace(CONSTANTS)), family.support
    if formula.has(-sp.oo):
        parts = pieces(formula, family.variable, support, family.discrete, trial_points(family))
        if parts and any(part.log_density != -sp.oo for part in parts):
            formula, support = without_otherwise(formula, parts)
    object.__setattr__(family, "log_density", formula)
    object.__setattr__(family, "support", support)


def _check_functions(family: Declaration, form: Form) -> None:
    """The formulas, and their derivatives, must compile into numpy."""
    params = np.array([*next(probes(family)).values()])
    for censored in (False, True)[: 1 + (family.log_survival is not None)]:
        try:
            with np.errstate(all="ignore"):
                compile_form(form, censored, True)(np.sum, 1.0, np.ones(2), *params[:, None, None])
        except (NameError, NotImplementedError, TypeError) as error:
            message = _(
                "{formula} cannot be differentiated and computed here. Write it with powers, "
                "exp, log, gamma and erf, and without sums or integrals."
            )
            formula = family.log_survival if censored else family.log_density
            raise ValueError(message.format(formula=formula)) from error


def _check_mass(family: Declaration, form: Form) -> None:
    """Where the formula cannot be computed at all, other values are tried in its place."""
    tables = (
        (params, distribution_at(family, form, params, rough=True)) for params in probes(family)
    )
    tried = [next(tables)]
    usable = filter(lambda pair: 0 < pair[1].mass < np.inf, chain(tried, islice(tables, 12)))
    for params, table in [*islice(usable, 2)] or tried:
        if not abs(table.mass - 1) < MASS_TOLERANCE:
            _check_is_not_counts(family, form, params)
            _refuse_mass(family, params, table.mass)
        if family.log_survival is not None:
            points = table.ppf(np.array([0.2, 0.5, 0.8]))
            declared = np.exp(evaluate(form, points, params.values(), censored=True))
            if not np.allclose(declared, 1 - table.cdf(points), rtol=0, atol=5 * MASS_TOLERANCE):
                message = _("log_survival of {family} is not the log of P(X > x) at {at}.")
                raise ValueError(message.format(family=family.name, at=_listed(params)))
    for params in probes(family, FAR_STEPS, more=0):
        # A rough integral can miss some mass, but what is left of a negative density has too much.
        mass = distribution_at(family, form, params, rough=True).running[-1:].sum()
        if 1 + 5 * MASS_TOLERANCE < mass < np.inf:
            _refuse_mass(family, params, mass)


def _check_is_not_counts(family: Declaration, form: Form, params: dict[str, float]) -> None:
    support = family.support_given(params)
    if family.discrete or not float(support.low).is_integer():
        return
    counts = np.arange(support.low, min(support.high, support.low + SOME_COUNTS) + 1)
    if (
        abs(np.exp(np.minimum(evaluate(form, counts, params.values()), 1)).sum() - 1)
        < MASS_TOLERANCE
    ):
        message = _(
            "the formula of {family} adds up to 1 over the whole numbers, but does not integrate "
            "to 1. For counts, declare it with discrete=True."
        )
        raise ValueError(message.format(family=family.name))


def _refuse_mass(family: Declaration, params: dict[str, float], mass: float) -> None:
    message = _(
        "the density of {family} must sum or integrate to 1 over its support, but at {at} it "
        "comes to {mass:.4g}. Check its constant, its support and the parameters' ranges, and "
        "that you gave the log of the density."
    )
    raise ValueError(message.format(family=family.name, at=_listed(params), mass=mass))


def _listed(params: dict[str, float]) -> str:
    return ", ".join(f"{name} = {value:g}" for name, value in params.items())
