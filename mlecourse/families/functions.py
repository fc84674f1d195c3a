"""Special functions that keep their digits: each as numpy code, and as a sympy function.

The sympy function (capitalised) knows its derivative, and compiles to the numpy one.
"""

import functools
import itertools
import math
from collections.abc import Callable
from typing import Any

import numpy as np
import sympy as sp

from mlecourse.families.sample import every, some, where

NUMERIC: dict[str, Callable[..., Any]] = {}


def function(name: str, numeric: Callable[..., Any], *derivatives: Callable[..., Any]) -> Any:
    """A sympy function with the given derivative in each argument."""
    NUMERIC[name] = numeric

    def fdiff(self: sp.Expr, argindex: int = 1) -> sp.Expr:
        return sp.sympify(derivatives[argindex - 1](*self.args))

    return type(name, (sp.Function,), {"fdiff": fdiff})


# The weights that five evenly spaced values get in a function's value and first two derivatives
_STENCILS = np.divide([[0, 0, 12, 0, 0], [1, -8, 0, 8, -1], [-1, 16, -30, 16, -1]], 12).tolist()
# A kernel makes this once for each u, so the derivatives share the values that they need.
_Known = function("Known", lambda u: {}, lambda u: 0)
SHAPE_STEP = 0.01


def tail_function(
    name: str,
    numeric: Callable[..., Any],
    log_density: Callable[..., sp.Expr],
    steps: Callable[..., list[Any]] = lambda shape: [SHAPE_STEP],
) -> Callable[..., Any]:
    """ln P(X > u), of some shapes and u, where the derivatives in the shapes have no closed form.

    Those are taken by differences, with these `steps` in the log of each shape.
    """
    count = numeric.__code__.co_argcount - 1

    def derivative(known: dict[tuple[int, ...], Any], *arguments: Any) -> Any:
        shapes, u, orders = arguments[:count], arguments[count], arguments[count + 1 :]
        found, sizes = 0.0, steps(*shapes)
        for places in itertools.product(range(-2, 3), repeat=count):
            weight = math.prod(_STENCILS[order][2 + place] for order, place in zip(orders, places))
            if weight and places not in known:
                moved = [a * np.exp(place * size) for a, place, size in zip(shapes, places, sizes)]
                known[places] = numeric(*moved, u)
            found = found + weight * known[places] if weight else found
        return found / math.prod(size**order for size, order in zip(sizes, orders))

    def fdiff(self: sp.Expr, argindex: int) -> sp.Expr:
        known, *arguments = self.args
        if argindex == 1:
            return sp.S.Zero
        if argindex > count + 1:
            return -sp.exp(log_density(*arguments[: count + 1]) - self)
        arguments[count + argindex - 1] += 1
        return self.func(known, *arguments) / arguments[argindex - 2]

    NUMERIC[name] = derivative
    tail = type(name, (sp.Function,), {"fdiff": fdiff})
    return lambda *arguments: tail(_Known(arguments[-1]), *arguments, *[0] * count)


@functools.cache
def special() -> Any:
    """scipy.special, which is slow to import and which many fits never need."""
    import scipy.special

    return scipy.special


def deviance(d: Any, r: Any) -> Any:
    """d - ln(1 + d), given r = 1 + d as well: d has the digits near 0, and r those near -1."""
    # With u = d / (2 + d), ln(1 + d) = 2 (u + u^3/3 + u^5/5 + ...) and d - 2u = ud.
    u = d / (2 + d)
    v = u * u
    series = u * (d - v * (2 / 3 + v * (2 / 5 + v * (2 / 7 + v * (2 / 9)))))
    if every(small := v < 1e-3):
        return series
    return where(small, series, where(r < np.inf, d - np.log(r), r))


def _count_deviance(count: Any, mean: Any) -> Any:
    return where(count > 0, count * deviance((mean - count) / count, mean / count), mean)


_STIRLING = np.array([1 / 12, -1 / 360, 1 / 1260, -1 / 1680, 1 / 1188, -691 / 360360])
_POWERS = np.arange(1, 12, 2)
_SERIES = [
    c.tolist() for c in (_STIRLING, -_STIRLING * _POWERS, _STIRLING * _POWERS * (_POWERS + 1))
]


def trigamma(a: Any) -> Any:
    """On a long array, four steps of the recurrence and a series are quicker than scipy's zeta.

    They give 11 digits, and only Hessians need it.
    """
    if not isinstance(a, np.ndarray) or a.size < 200:
        return special().zeta(2, a)
    inverse, c = 1 / (a + 4), _SERIES[2]
    v = inverse * inverse
    found = c[0] + v * (c[1] + v * (c[2] + v * (c[3] + v * (c[4] + v * (c[5] + v * 7 / 6)))))
    found = inverse * (1 + inverse * (0.5 + inverse * found))
    for step in range(4):
        shifted = a + step
        found += 1 / (shifted * shifted)
    return found


def stirling(a: Any, order: int = 0) -> Any:
    """ln Γ(a) less Stirling's formula, or its first or second derivative."""
    small = a < 48
    if some(small):
        if order == 0:
            direct = special().gammaln(a) - (a - 0.5) * np.log(a) + a - 0.9189385332046728
        elif order == 1:
            direct = special().digamma(a) - np.log(a) + 0.5 / a
        else:
            direct = trigamma(a) - (1 + 0.5 / a) / a
        if every(small):
            return direct
    inverse, c = 1 / a, _SERIES[order]
    v = inverse * inverse
    series = c[0] + v * (c[1] + v * (c[2] + v * (c[3] + v * (c[4] + v * c[5]))))
    series = series * (inverse, v, inverse * v)[order]
    return where(small, direct, series) if some(small) else series


def _factorial_rest(count: Any) -> Any:
    return where(count > 0, np.log(2 * np.pi * count) / 2 + stirling(np.maximum(count, 1)), 0.0)


Deviance = function("Deviance", deviance, lambda d, r: d / r, lambda d, r: 0)
Stirling: Any = function("Stirling", stirling, lambda a, order: Stirling(a, order + 1))
Log1p = function("Log1p", np.log1p, lambda a: 1 / (1 + a))
# k ln(k / m) + m - k, and ln k! - k ln k + k: a Poisson log-probability is minus their sum.
CountDeviance = function("CountDeviance", _count_deviance, lambda k, m: 0, lambda k, m: 1 - k / m)
FactorialRest = function("FactorialRest", _factorial_rest)


def _log_one_plus_square(a: Any) -> Any:
    found = np.log1p(a * a)
    return found if found.max() < np.inf else np.where(found < np.inf, found, 2 * np.log(abs(a)))


# ln(1 + a²), and the pieces of its derivatives, which all stay in range for a far outlier:
# a / (1 + a²), 1 / (1 + a²) and a² / (1 + a²).
LogOnePlusSquare = function("LogOnePlusSquare", _log_one_plus_square, lambda a: 2 * Pull(a))
Pull: Any = function("Pull", lambda a: 1 / (a + 1 / a), lambda a: Weight(a) - 2 * Pull(a) ** 2)
Weight: Any = function("Weight", lambda a: 1 / (1 + a * a), lambda a: -2 * Pull(a) * Weight(a))
Share: Any = function("Share", lambda a: a / (a + 1 / a), lambda a: 2 * Pull(a) * Weight(a))

# ln(1 + e^z), and its derivative
Softplus = function(
    "Softplus", lambda z: np.maximum(z, 0) + np.log(1 + np.exp(-np.abs(z))), lambda z: Expit(z)
)
Expit: Any = function("Expit", lambda z: 1 / (1 + np.exp(-z)), lambda z: Expit(z) * (1 - Expit(z)))
