"""What is written down of a model: its formulas, its parameters' ranges and its support."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from math import inf
from typing import Any

import numpy as np
import sympy as sp

from mlecourse.families.sample import Array
from mlecourse.language import _

ON_CONDITION = 1e-7
"""A condition this near to 0 has reached it."""


@dataclass(frozen=True)
class Range:
    """The numbers from `low` to `high`, with or without each end.

    Its link is the scale on which no step can leave it: the value itself if the range has no ends,
    its log if it has one, and its log-odds if it has two.
    """

    low: float = -inf
    high: float = inf
    has_low: bool = False
    has_high: bool = False

    @classmethod
    def of(cls, interval: sp.Interval) -> "Range":
        """The range of an interval. An end that is a parameter counts as no end."""
        low = float(interval.start) if interval.start.is_number else -inf
        high = float(interval.end) if interval.end.is_number else inf
        return cls(
            low, high, low > -inf and not interval.left_open, high < inf and not interval.right_open
        )

    @property
    def is_free(self) -> bool:
        return self.low == -inf and self.high == inf

    @property
    def middle(self) -> float:
        """An unremarkable value inside the range."""
        if self.low > -inf:
            return self.low + 1 if self.high == inf else (self.low + self.high) / 2
        return 0.0 if self.is_free else self.high - 1

    def contains(self, value: Any) -> Any:
        above = value >= self.low if self.has_low else value > self.low
        below = value <= self.high if self.has_high else value < self.high
        return above & below

    def at_edge(self, value: Any) -> Any:
        return (value == self.low) | (value == self.high)

    def move(self, value: Any, step: Any) -> Array:
        """Where a step of this length along the link takes a value."""
        moved: Array
        if self.high == inf:
            moved = value + step if self.is_free else self.low + (value - self.low) * np.exp(step)
        elif self.low == -inf:
            moved = self.high - (self.high - value) * np.exp(-step)
        else:
            odds_against = (self.high - value) / (value - self.low) * np.exp(-step)
            moved = self.low + (self.high - self.low) / (1 + odds_against)
        return moved

    def link(self, value: Any) -> Any:
        """The step that takes `middle` to this value: the value, its log or its log-odds."""
        if self.is_free:
            return value
        above = np.log(value - self.low) if self.low > -inf else 0.0
        return above - (np.log(self.high - value) if self.high < inf else 0.0)

    def slope(self, value: Any) -> Any:
        """The derivative of `move` in the step, for numbers and for symbols."""
        if self.high == inf:
            return 1 if self.is_free else value - _whole(self.low)
        if self.low == -inf:
            return _whole(self.high) - value
        low, high = _whole(self.low), _whole(self.high)
        return (value - low) * (high - value) / (high - low)

    def __str__(self) -> str:
        opening, closing = "[" if self.has_low else "(", "]" if self.has_high else ")"
        return f"{opening}{self.low:g}, {self.high:g}{closing}"


@dataclass(frozen=True, eq=False, repr=False)
class Declaration:
    """A `Family` without its recipe."""

    name: str
    log_density: sp.Expr
    variable: sp.Symbol
    parameters: Mapping[sp.Symbol, Any]
    support: Any
    discrete: bool = False
    log_survival: sp.Expr | None = None
    constants: tuple[str, ...] = ()
    """Parameters that are never estimated, and so must be fixed."""
    conditions: tuple[sp.Expr, ...] = ()
    """Expressions in the parameters that may not be negative, such as 1 - a - b in a table."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "parameters", read_ranges(self.parameters))
        object.__setattr__(self, "support", _interval(self.support, self.discrete))

    @cached_property
    def names(self) -> tuple[str, ...]:
        """The parameters' names, in order."""
        return tuple(symbol.name for symbol in self.parameters)

    @cached_property
    def ranges(self) -> dict[str, Range]:
        """Each parameter's range, with the means to move inside it."""
        return {symbol.name: Range.of(ends) for symbol, ends in self.parameters.items()}

    @cached_property
    def whole(self) -> tuple[str, ...]:
        """The parameters that are whole numbers: by their symbols, or as ends of counts."""
        ends = self.support.args[:2] if self.discrete else ()
        return tuple(each.name for each in self.parameters if each.is_integer or each in ends)

    @cached_property
    def support_at(self) -> Callable[..., tuple[Any, Any]]:
        """(*values) -> the ends of the support, for the parameters' values in order."""
        symbols = [sp.Dummy() for _name in self.names]
        ends = self.support.args[:2]
        ends = tuple(end.xreplace(dict(zip(self.parameters, symbols, strict=True))) for end in ends)
        compiled: Callable[..., tuple[Any, Any]] = sp.lambdify(
            symbols, ends, [np], docstring_limit=0
        )
        return compiled

    @cached_property
    def widest_support(self) -> Range:
        """The values that are possible for some choice of the parameters."""
        spans = {each: sp.AccumBounds(ends.inf, ends.sup) for each, ends in self.parameters.items()}
        support = Range.of(self.support)
        low, high = (end.xreplace(spans) for end in self.support.args[:2])
        if isinstance(low, sp.AccumBounds):
            support = replace(support, low=float(low.min))
        return (
            replace(support, high=float(high.max)) if isinstance(high, sp.AccumBounds) else support
        )

    def support_given(self, fixed: Mapping[str, float]) -> Range:
        """The values that are possible for some choice of the parameters that are not `fixed`."""
        support = self.widest_support
        if fixed and self.support_moves:
            values = [np.float64(fixed.get(name, np.nan)) for name in self.names]
            with np.errstate(all="ignore"):
                low, high = self.support_at(*values)
            if self.support.start.free_symbols and not np.isnan(low):
                support = replace(support, low=float(low), has_low=True)
            if self.support.end.free_symbols and not np.isnan(high):
                support = replace(support, high=float(high), has_high=True)
        return support

    def moving_support(self, params: Mapping[str, Any]) -> tuple[Any, Any] | None:
        """The ends of the support at these values, if the parameters move them."""
        return self.support_at(*map(params.get, self.names)) if self.support_moves else None

    @cached_property
    def support_moves(self) -> bool:
        return bool(self.support.free_symbols)

    def on_condition(self, params: Mapping[str, Any]) -> Any:
        """Whether these values bring one of the `conditions` down to 0, which is a boundary."""
        if not self.conditions:
            return False
        values = sp.lambdify(list(self.parameters), self.conditions)(*map(params.get, self.names))
        return np.min(values, axis=0) < ON_CONDITION

    @cached_property
    def in_gap(self) -> Callable[[Any], Any] | None:
        """Which values have no probability under any parameters, as one that a table skips."""
        if not isinstance(self.log_density, sp.Piecewise):
            return None
        cases = self.log_density.args
        marks = sp.Piecewise(*((int(f == -sp.oo), where) for f, where in cases), (0, True))
        if marks.free_symbols != {self.variable}:
            return None
        compiled = sp.lambdify(self.variable, marks, [np], docstring_limit=0)
        return lambda values: compiled(values) == 1


def read_ranges(parameters: Mapping[sp.Symbol, Any]) -> dict[sp.Symbol, sp.Interval]:
    if not (isinstance(parameters, Mapping) and all(isinstance(p, sp.Symbol) for p in parameters)):
        message = _("the parameters are a dictionary of sympy symbols and their ranges: {example}.")
        raise TypeError(message.format(example="{theta: (0, 1)}"))
    return {symbol: _interval(ends, bool(symbol.is_integer)) for symbol, ends in parameters.items()}


def _interval(ends: Any, closed: bool) -> sp.Interval:
    if isinstance(ends, tuple | list) and len(ends) == 2:
        low, high = (sp.nsimplify(sp.sympify(end, strict=True), rational=True) for end in ends)
        found = sp.Interval(
            low, high, not (closed or low.free_symbols), not (closed or high.free_symbols)
        )
    else:
        found = ends
    if not isinstance(found, sp.Interval):
        message = _("a range is a pair (low, high) with low below high, but one is {ends}.")
        raise ValueError(message.format(ends=ends))
    return found


def _whole(end: float) -> float:
    """sympy cancels (p - 0) / p, but not (p - 0.0) / p."""
    return int(end) if end.is_integer() else end
