"""A kernel that is written out for regression has the derivatives of its family's declaration."""

import numpy as np
import pytest
import sympy as sp

from mlecourse.families import FAMILIES, get_family

WRITTEN_OUT = [name for name in FAMILIES if get_family(name).recipe.on_link]


@pytest.mark.parametrize("name", WRITTEN_OUT)
def test_it_agrees_with_the_declaration(name):
    family, eta, log_size = get_family(name), sp.Symbol("eta"), sp.Symbol("log_size")
    first, *others = family.parameters
    is_chance = family.ranges[first.name].high == 1
    links = {first: 1 / (1 + sp.exp(-eta)) if is_chance else sp.exp(eta)}
    moving = [eta]
    for other in others:
        links[other] = sp.Integer(7) if other.name in family.constants else sp.exp(log_size)
        moving += [] if other.name in family.constants else [log_size]
    value = family.log_density.xreplace(links)
    gradient = [value.diff(each) for each in moving]
    hessian = [entry.diff(each) for row, entry in enumerate(gradient) for each in moving[row:]]

    def lacking(count, at, size):
        """What the kernel leaves out of the log-density, once its derivatives are checked."""
        point = {family.variable: count, eta: sp.Rational(at), log_size: sp.log(sp.Rational(size))}
        rest = [float(links[other].subs(point)) for other in others]
        found = np.ravel(family.recipe.on_link(np.array([float(count)]), np.array([at]), *rest))
        exact = [float(each.subs(point).n(30)) for each in (value, *gradient, *hessian)]
        assert found[1:] == pytest.approx(exact[1:], rel=1e-10, abs=1e-14)
        return exact[0] - found[0]

    for count in filter(family.support_given({"trials": 7}).contains, (0, 1, 5)):
        assert lacking(count, -3.5, 0.25) == pytest.approx(lacking(count, 2.25, 7), abs=1e-12)
