"""A printed formula must be the formula: read it back, and compare by number."""

import pytest
import sympy as sp

from mlecourse.families import FAMILIES, get_family
from mlecourse.symbolic.building import build_model
from mlecourse.symbolic.notation import Notation
from mlecourse.symbolic.terms import exponential

POINT = {"x": 0.3, "low": 0.1, "high": 0.9, "trials": 5.5}


@pytest.mark.parametrize("name", FAMILIES)
def test_printed_formulas_match_the_declaration(name):
    family = get_family(name)
    symbols = [family.variable, *family.parameters]
    point = {each: POINT.get(each.name, 0.4 + 0.17 * i) for i, each in enumerate(symbols)}
    values = {each.name: sp.Float(value) for each, value in point.items()}
    values |= {"x_i": values["x"], "n": 1, "delta_i": sp.Float(0.25)}
    meanings = {"sum": lambda term: term, "Gamma": sp.gamma, "psi": sp.digamma, "ln": sp.log}
    censored = name in ("exponential", "weibull", "logistic", "gumbel")
    model = build_model(family, {}, censored)
    show = Notation(family, model, weighted=False, plain=True)

    def read(expr):
        text = show(expr).replace("psi'", "trigamma").replace("^", "**")
        text = text.replace("|x", "Abs(x").replace("|", ")")
        return float(sp.parse_expr(text, values | meanings))

    def truth(expr):
        return pytest.approx(float(expr.xreplace({k: sp.Float(v) for k, v in point.items()})))

    share = family.log_density / 4 + 3 * family.log_survival / 4 if censored else family.log_density
    assert read(exponential(model.log_density)) == truth(sp.exp(family.log_density))
    assert read(model.loglik) == truth(share)
    for ours, theirs in zip(model.domains, family.parameters, strict=True):
        if theirs.name not in (*family.irregular, *family.constants):
            assert read(model.derivative(ours)) == truth(share.diff(theirs))
            assert read(model.derivative(ours, ours)) == truth(share.diff(theirs, 2))
