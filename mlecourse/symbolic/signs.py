"""Prove the sign of an expression, for all data and all parameter values in range."""

import math
import random
from collections.abc import Callable
from dataclasses import dataclass, field, replace

import sympy as sp

from mlecourse.families.own.cases import Piece
from mlecourse.symbolic.terms import (
    OBSERVED,
    Largest,
    Median,
    N,
    Root,
    Smallest,
    Total,
    one_share,
    tidy,
)

MOST_OPERATIONS = 60  # a longer expression is not rearranged in search of a proof
_FLOAT: dict[type, Callable[[float], float]] = {sp.log: math.log, sp.exp: math.exp}


@dataclass(frozen=True)
class Signs:
    """What is known about the symbols. Call it for 1 or -1 if that sign is proved, or else 0.

    A square counts as positive: it is zero only by coincidence, and a sum of squares only for
    constant data. Likewise a discrete x counts as strictly inside its support.
    """

    x: sp.Symbol
    support: tuple[sp.Expr, sp.Expr]
    ranges: dict[sp.Symbol, sp.Interval]
    positives: tuple[sp.Expr, ...] = ()
    pieces: dict[sp.Symbol, Piece] = field(default_factory=dict)
    _known: dict[sp.Expr, int] = field(default_factory=dict, init=False)

    def __call__(self, expr: sp.Expr) -> int:
        if expr not in self._known:
            self._known[expr] = self._by_parts(expr)
        return self._known[expr]

    def within(self, piece: Piece) -> "Signs":
        return replace(self, support=(piece.low, piece.high), pieces={})

    def _by_parts(self, expr: sp.Expr) -> int:
        if expr.has(sp.Piecewise, sp.KroneckerDelta):  # `_place` would skip a branch at an end
            return 0
        if expr.is_number:
            return 1 if expr.is_extended_positive else -1 if expr.is_extended_negative else 0
        if isinstance(expr, Total):
            return self(expr.args[0])
        if expr.has(*self.pieces) and not expr.has(Total):
            return self._in_every_piece(expr)
        if isinstance(expr, sp.exp | sp.Abs | Root) or (expr.is_Pow and expr.exp.is_even):
            return 1
        if expr.is_Pow:
            return self(expr.base) if expr.exp.is_odd else max(self(expr.base), 0)
        if expr.is_Mul:
            return math.prod(map(self, expr.args))
        if isinstance(expr, sp.log):
            return self(expr.args[0] - 1)
        return self._of_terms(expr) if expr.is_Add else self._by_placing(expr)

    def _in_every_piece(self, expr: sp.Expr) -> int:
        signs = set()
        for mark, piece in self.pieces.items():
            there = expr.xreplace({each: sp.Integer(each == mark) for each in self.pieces})
            if piece.low == piece.high:
                there = there.xreplace({self.x: piece.low})
            if there != 0:
                signs.add(self.within(piece)(there))
        return signs.pop() if len(signs) == 1 else 0

    def _of_terms(self, expr: sp.Expr) -> int:
        if len(signs := set(map(self, expr.args))) == 1 and 0 not in signs:
            return signs.pop()
        if all(map(_is_linear_in_sums, expr.args)) and (sign := self(one_share(expr))):
            return sign
        if (expr.has(Total) or expr.is_polynomial()) and sp.count_ops(expr) <= MOST_OPERATIONS:
            self._known[expr] = 0  # a factor may be the expression itself
            if not (product := tidy(expr)).is_Add and (sign := self(product)):
                return sign
        for side in (1, -1):
            constant, term = (side * expr).as_coeff_Add()
            if constant < 0 and isinstance(term, sp.exp):
                return side * self(term.exp - sp.log(-constant))
            if constant < 0 and isinstance(term, Root):
                return side * self(term.args[0] - (-constant) ** term.args[1])
        if not expr.has(Total) and all(t.as_coeff_Mul()[1].func == sp.log for t in expr.args):
            joined = sp.logcombine(expr, force=True)
            return 0 if joined.is_Add else self(joined)
        return self._by_placing(expr)

    def _by_placing(self, expr: sp.Expr) -> int:
        named = {}
        for each in expr.atoms(Total):
            named[each] = self(each) * sp.Dummy(positive=True) or sp.Dummy(real=True)
        for each in self.positives:
            named[each] = sp.Dummy(positive=True)
            named[-each] = -named[each]
        expr = expr.xreplace(named)
        placed = self._place(expr)
        if _changes_sign(placed):
            return 0
        if placed.is_nonnegative is None and sp.count_ops(expr) <= MOST_OPERATIONS:
            placed = tidy(placed)
        if placed.is_zero:
            return 0
        return 1 if placed.is_nonnegative else -1 if placed.is_nonpositive else 0

    def _place(self, expr: sp.Expr) -> sp.Expr:
        """Write each symbol through a positive one, so that sympy knows its range."""
        (low, high), x = self.support, self.x
        least, most, middle = (sp.Dummy(real=True) for _each in range(3))
        expr = expr.xreplace({Smallest(x): least, Largest(x): most, Median(x): middle})
        first, last = least if expr.has(least) else low, most if expr.has(most) else high
        ranges = [(OBSERVED, sp.S.Zero, sp.S.One), (x, first, last), (middle, first, last)]
        ranges += [(most, first, high), (least, low, high)]
        for parameter, domain in self.ranges.items():
            if (
                parameter == high
                and low.is_finite
                and not low.has(parameter)
                and (low - domain.inf).is_negative is not True
            ):
                ranges.append((parameter, low, domain.sup if low.is_number else sp.oo))
            elif parameter == low and high.is_number and high.is_finite:
                ranges.append((parameter, domain.inf, sp.Min(high, domain.sup)))
        ranges += [(each, domain.inf, domain.sup) for each, domain in self.ranges.items()]
        for symbol, start, end in ranges:
            if expr.has(symbol):
                t = sp.Dummy(positive=True)
                if start != -sp.oo:
                    inside = start + (t if end == sp.oo else (end - start) / (1 + t))
                else:
                    inside = symbol if end == sp.oo else end - t
                expr = expr.xreplace({symbol: inside})
        return expr


def _is_linear_in_sums(term: sp.Expr) -> bool:
    held = [factor for factor in sp.Mul.make_args(term) if factor.has(Total, N)]
    return len(held) == 1 and (held[0] == N or isinstance(held[0], Total))


def _changes_sign(expr: sp.Expr) -> bool:
    """Whether a few trial values give both signs, which saves a search for a proof."""
    symbols, rng, signs = list(sp.ordered(expr.free_symbols)), random.Random(0), set()
    for _trial in range(12):
        values = {
            s: rng.lognormvariate(0, 1) * (s.is_positive or rng.choice((1, -1))) for s in symbols
        }
        try:
            value = _estimate(expr, values)
        except (KeyError, ArithmeticError, ValueError):
            continue
        if abs(value) > 1e-9:
            signs.add(value > 0)
    return len(signs) > 1


def _estimate(expr: sp.Expr, values: dict[sp.Expr, float]) -> float:
    if expr.is_Atom:
        return values[expr] if expr.is_Symbol else float(expr)
    parts = [_estimate(arg, values) for arg in expr.args]
    if expr.is_Add or expr.is_Mul:
        return sum(parts) if expr.is_Add else math.prod(parts)
    return math.pow(*parts) if expr.is_Pow else _FLOAT[expr.func](parts[0])
