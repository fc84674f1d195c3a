"""A family from a table of probabilities."""

from collections.abc import Mapping
from itertools import pairwise
from typing import Any

import numpy as np
import sympy as sp

from mlecourse.families.declaration import Range
from mlecourse.families.own.cases import inside
from mlecourse.language import _

MAX_CELLS = 100
ROUNDING = 1e-9
"""How far a table's probabilities may be from adding up to 1."""
CLEARLY_NEGATIVE = -1e-12


def read_table(table: Any, ranges: dict[sp.Symbol, sp.Interval]) -> dict[str, Any]:
    """The arguments of the `Family` that a table declares."""
    chances = _checked(table, ranges)
    x = sp.Symbol("k" if "x" in map(str, ranges) else "x", real=True)
    ranges = {symbol: _narrowed(symbol, ends, chances) for symbol, ends in ranges.items()}
    cases = [(sp.log(p), sp.Eq(x, value)) for value, p in chances.items() if p != 0]
    return {
        "log_density": sp.Piecewise(*cases, (-sp.oo, True)),
        "variable": x,
        "parameters": ranges,
        "support": (min(chances), max(chances)),
        "discrete": True,
        "conditions": tuple(p for p in dict.fromkeys(chances.values()) if _can_fail(p, ranges)),
    }


def _checked(table: Any, ranges: dict[sp.Symbol, sp.Interval]) -> dict[int, sp.Expr]:
    if not (isinstance(table, Mapping) and 2 <= len(table) <= MAX_CELLS):
        message = _("a table is a dictionary of 2 to {limit} values and their probabilities.")
        raise ValueError(message.format(limit=MAX_CELLS))
    chances = {}
    for value, chance in table.items():
        if isinstance(value, str) or not hasattr(value, "__float__") or float(value) % 1:
            message = _(
                "the values in a table are whole numbers, but one is {value!r}. "
                "Number the outcomes 1, 2, 3 and so on, in the data too."
            )
            raise ValueError(message.format(value=value))
        if isinstance(chance, str) or not hasattr(chance, "__float__"):
            message = _("a Family needs sympy symbols and expressions, such as sp.symbols makes.")
            raise TypeError(message)
        chances[int(value)] = sp.nsimplify(chance, rational=True)
    total = sp.Add(*chances.values())
    point = {
        symbol: Range.of(ends).move(Range.of(ends).middle, 0.35 + 0.23 * place)
        for place, (symbol, ends) in enumerate(ranges.items())
    }
    if (found := total.xreplace(point)).is_number and not abs(complex(found) - 1) < ROUNDING:
        message = _("the probabilities in a table must add up to 1, but they come to {total}.")
        raise ValueError(message.format(total=sp.expand(total)))
    return dict(sorted(chances.items()))


def _narrowed(symbol: sp.Symbol, ends: sp.Interval, chances: dict[int, sp.Expr]) -> sp.Interval:
    """The part of a range in which no probability that has this parameter alone is negative."""
    own = [p for p in chances.values() if p.free_symbols <= {symbol} and p.is_rational_function()]
    changes: set[sp.Expr] = set()  # where a numerator or a denominator is 0
    for side in (side for p in own for side in sp.fraction(sp.together(p)) if side.has(symbol)):
        if (polynomial := sp.Poly(side, symbol)).domain in (sp.ZZ, sp.QQ):
            changes.update(polynomial.real_roots())
    inner = sorted(each for each in changes if ends.start < each < ends.end)
    good = [
        (low, high)
        for low, high in pairwise([ends.start, *inner, ends.end])
        if all(p.xreplace({symbol: inside(low, high)}) >= 0 for p in own)
    ]
    if not good or any(left[1] != right[0] for left, right in pairwise(good)):
        message = _(
            "the values of {name} that keep every probability at 0 or more must form one "
            "stretch of its range, but they form {count}. Check the table and the range."
        )
        raise ValueError(message.format(name=symbol, count=len(good)))
    low, high = good[0][0], good[-1][1]

    def is_open(end: sp.Expr) -> bool:
        return any(p.xreplace({symbol: end}).has(sp.zoo, sp.nan) for p in chances.values())

    return sp.Interval(low, high, is_open(low), is_open(high))


@np.errstate(all="ignore")
def _can_fail(chance: sp.Expr, ranges: dict[sp.Symbol, sp.Interval]) -> bool:
    """Whether a probability is negative somewhere within the ranges, as 1 - a - b can be."""
    if not chance.free_symbols <= set(ranges):
        return False
    steps = np.random.default_rng(0).normal(0, 6, (len(ranges), 4000))
    links = [Range.of(ends) for ends in ranges.values()]
    values = [link.move(link.middle, step) for link, step in zip(links, steps, strict=True)]
    return bool(np.any(sp.lambdify(list(ranges), chance, "scipy")(*values) < CLEARLY_NEGATIVE))
