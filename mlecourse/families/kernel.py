"""What an observation adds to the log-likelihood, compiled from sympy into numpy.

That is a density, a tail or a difference of tails, with its derivatives.
"""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
import sympy as sp
from sympy.printing.numpy import SciPyPrinter

from mlecourse.families.functions import NUMERIC
from mlecourse.families.recipe import Form, loc, scale, x, z
from mlecourse.families.sample import Array

THIN_TAIL = 1e-100
"""Below this chance of a lower value, the survival function is too close to 1 to be of use."""
_total = sp.Function("total")
_share = sp.Symbol("share")


@functools.lru_cache(maxsize=256)
def kernel_for(form: Form, kind: str, derivatives: bool) -> Callable[..., Any]:
    """The function that gives a group's terms. It is called as that of `compile_form` is."""
    if kind in ("exact", "above"):
        return compile_form(form, kind == "above", derivatives)
    if kind == "below" and form.log_cdf is not None:
        return compile_form(form.mirrored, True, derivatives)

    def tails(side: Form, x: Array, arguments: tuple[Any, ...]) -> Array:
        found = compile_form(side, True, derivatives)(np.asarray, 1.0, x, *arguments)
        return np.array(np.broadcast_arrays(*found, x)[:-1])

    def difference(total: Callable[..., Any], _share: Any, x: Array, *arguments: Any) -> list[Any]:
        upper = tails(form, x, arguments)
        if kind == "below":
            return [*map(total, _log_difference(np.zeros_like(upper), upper))]
        found = _log_difference(upper[:, 0], upper[:, 1])
        if form.log_cdf is not None and (thin := upper[0, 1] > -THIN_TAIL).any():
            lower = tails(form.mirrored, x, arguments)
            found = np.where(thin, _log_difference(lower[:, 1], lower[:, 0]), found)
        return [*map(total, found)]

    return difference


@functools.cache
def hessian_places(size: int) -> Array:
    """Where each entry of the Hessian stands among a kernel's outputs."""
    upper = np.zeros((size, size), int)
    upper[np.triu_indices(size)] = 1 + size + np.arange(size * (size + 1) // 2)
    return np.asarray(np.maximum(upper, upper.T))


_upper_half = functools.cache(lambda size: 1 + np.array(np.triu_indices(size)))


def _log_difference(larger: Array, smaller: Array) -> Array:
    """ln(e^a - e^b), from a and b. Each is a stack of a value, a gradient and half a Hessian."""
    gap = larger[0] - smaller[0]
    odds = 1 / np.expm1(gap)  # e^b / (e^a - e^b)
    change = np.where(odds > 0, larger - smaller, 0.0)
    found = larger + odds * change
    found[0] = larger[0] + np.log(-np.expm1(-gap))
    size = int((2 * len(found)) ** 0.5) - 1
    rows, columns = _upper_half(size)
    found[1 + size :] -= odds * change[rows] * ((1 + odds) * change[columns])
    return np.asarray(found)


@functools.lru_cache(maxsize=256)
def compile_form(form: Form, censored: bool, derivatives: bool) -> Callable[..., list[Any]]:
    """(total, share, x, *extras, *parameters) -> [value, *gradient, *upper half of the Hessian].

    `total` makes the weighted sum of an array over the data, and `share` is the sum of those
    weights. Derivatives are along each parameter's link.
    """
    value = form.log_survival if censored else form.log_density
    assert value is not None
    outputs = [value]
    if derivatives:
        moving = [symbol for symbol in form.parameters if symbol not in form.constants]
        gradient = [
            form.parameters[symbol].slope(symbol) * form.derivatives[symbol]
            if symbol in form.derivatives and not censored
            else _along(form, value, symbol)
            for symbol in moving
        ]
        outputs += gradient
        for row, symbol in enumerate(moving):
            outputs += [_along(form, entry, symbol) for entry in gradient[row:]]
    first = [(z, (x - loc) / scale)] if value.has(z) else []

    def shared_parts(expressions: list[sp.Expr]) -> tuple[list[Any], list[sp.Expr]]:
        parts, reduced = sp.cse(expressions, order="none")
        return first + parts, reduced

    arguments = [sp.Symbol("total"), _share, x, *form.extras, *form.parameters]
    compiled: Callable[..., list[Any]] = sp.lambdify(
        arguments,
        [_summed(output) for output in outputs],
        modules=[NUMERIC],
        printer=_Printer({"fully_qualified_modules": False, "allow_unknown_functions": True}),
        cse=shared_parts,
        use_imps=False,
        docstring_limit=0,
    )
    return compiled


def _along(form: Form, expression: sp.Expr, symbol: sp.Symbol) -> sp.Expr:
    """The derivative along a link, by the chain rule through z."""
    slope = form.parameters[symbol].slope(symbol)
    terms = [slope * term for term in sp.Add.make_args(expression.diff(symbol))]
    if symbol in (loc, scale) and expression.has(z):
        terms.append((-1 / scale if symbol == loc else -z) * expression.diff(z))
    return sp.Add(*terms).replace(sp.DiracDelta, lambda *at: sp.S.Zero)


def _summed(expression: sp.Expr) -> sp.Expr:
    """The sum over the data, with every factor that does not involve the data taken outside."""
    factors: dict[sp.Expr, sp.Expr] = {}
    for term in sp.Add.make_args(expression):
        outside, inside = term.as_independent(x, z, as_Add=False)
        factors[inside] = factors.get(inside, 0) + outside
    return sp.Add(
        *(
            outside * (_total(inside) if inside.has(x, z) else _share)
            for inside, outside in factors.items()
        )
    )


class _Printer(SciPyPrinter):
    # sympy's own way of joining conditions needs them all to have one shape.
    def _print_And(self, expr: sp.And) -> str:
        return "(" + " & ".join(map(self._print, expr.args)) + ")"

    def _print_Or(self, expr: sp.Or) -> str:
        return "(" + " | ".join(map(self._print, expr.args)) + ")"

    def _print_Pow(self, expr: sp.Pow, rational: bool = False) -> str:
        # numpy's general power is ten times slower than multiplying.
        if expr.exp.is_Integer and -4 <= expr.exp <= 4:
            product = "*".join([f"({self._print(expr.base)})"] * abs(int(expr.exp)))
            return f"({product})" if expr.exp > 0 else f"(1/({product}))"
        return str(super()._print_Pow(expr, rational))
