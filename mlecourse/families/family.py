"""The declaration of a model, from which its derivation, fit, errors and plots all follow."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields, replace
from functools import cache, cached_property, partial
from importlib import import_module
from typing import Any

import numpy as np
import sympy as sp

from mlecourse.errors import InvalidDataError
from mlecourse.families.own.checks import check_declaration
from mlecourse.families.own.recipe import jumping_ends, lopsided_corners
from mlecourse.families.own.tables import read_table
from mlecourse.families.ranges import Range
from mlecourse.families.recipe import Recipe
from mlecourse.language import N_, _

ON_CONDITION = 1e-7
FAMILIES = (
    N_("bernoulli"),
    N_("binomial"),
    N_("poisson"),
    N_("geometric"),
    N_("negative_binomial"),
    N_("normal"),
    N_("lognormal"),
    N_("exponential"),
    N_("gamma"),
    N_("beta"),
    N_("weibull"),
    N_("uniform"),
    N_("laplace"),
    N_("cauchy"),
    N_("logistic"),
    N_("student_t"),
    N_("gumbel"),
    N_("pareto"),
)


@dataclass(frozen=True, eq=False, repr=False)
class Family:
    """A model for independent observations, declared by the log of its density.

    `parameters` maps each parameter's symbol to its range, and `support` is the range of the
    `variable`, whose ends may be expressions in the parameters. A range is a pair (low, high) or
    a sympy Interval. A pair leaves out its ends, unless they are whole numbers of a discrete range
    or depend on a parameter. A parameter whose symbol is `integer=True` takes whole values. With
    `log_survival`, the log of P(X > x), the family takes right-censored data. A density that does
    not integrate to 1 is refused.

    >>> x, s = sp.symbols("x sigma", positive=True)
    >>> log_density = sp.log(x / s**2) - x**2 / (2 * s**2)
    >>> Family("rayleigh", log_density, x, parameters={s: (0, sp.oo)}, support=(0, sp.oo))
    rayleigh(sigma)
    """

    name: str
    log_density: sp.Expr
    variable: sp.Symbol
    parameters: Mapping[sp.Symbol, Any]
    support: Any
    discrete: bool = False
    log_survival: sp.Expr | None = None
    constants: tuple[str, ...] = ()
    """Parameters that are never estimated, and so must be fixed."""
    recipe: Recipe = None  # type: ignore[assignment]
    """How to compute with the family. If none is given, it is worked out from the declaration."""
    conditions: tuple[sp.Expr, ...] = ()
    """Expressions in the parameters that may not be negative, such as 1 - a - b in a table."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "parameters", _ranges(self.parameters))
        object.__setattr__(self, "support", _interval(self.support, self.discrete))
        if self.recipe is None:
            check_declaration(self)

    def __reduce__(self) -> tuple[Any, ...]:
        """A family is saved as its name or its declaration, since compiled code cannot be."""
        if self.built_in:
            return get_family, (self.name,)
        declared = [each.name for each in fields(self) if each.init and each.name != "recipe"]
        return partial(Family, **{name: getattr(self, name) for name in declared}), ()

    @cached_property
    def built_in(self) -> bool:
        return self.name in FAMILIES and get_family(self.name) is self

    @classmethod
    def from_table(
        cls, name: str, table: Mapping[int, Any], parameters: Mapping[sp.Symbol, Any]
    ) -> "Family":
        """The family that gives each whole number in `table` the probability beside it.

        The parameters range over the values that keep every probability at 0 or more.

        >>> t = sp.Symbol("theta")
        >>> chances = {1: t**2, 2: 2 * t * (1 - t), 3: (1 - t) ** 2}
        >>> Family.from_table("genotypes", chances, {t: (0, 1)})
        genotypes(theta)
        """
        return cls(name, **read_table(table, _ranges(parameters)))

    def __repr__(self) -> str:
        return f"{self.name}({', '.join(self.names)})"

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
    def ends(self) -> dict[str, int]:
        """The parameters that move an end of the support, where the density jumps.

        -1 or 1 marks one that is the lower or upper end itself, and is best at the last value
        on that side. Any other has 0.
        """
        if not self.built_in:
            return jumping_ends(self)
        sides = ((self.support.start, -1), (self.support.end, 1))
        return {end.name: side for end, side in sides if end.is_Symbol}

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

    @cached_property
    def entangled(self) -> tuple[str, ...]:
        """The irregular parameters whose own error adds to that of the others.

        If one is estimated, the curvature in the others would understate their errors.
        """
        if self.built_in:
            return ()
        counts = (name for name in self.whole if not self.ends.get(name))
        return (*counts, *lopsided_corners(self))

    @cached_property
    def irregular(self) -> tuple[str, ...]:
        """The parameters whose estimate is not a zero of the derivative."""
        rough = (*self.ends, *self.whole, *self.recipe.corners)
        return tuple(name for name in self.names if name in rough and name not in self.constants)


def _ranges(parameters: Mapping[sp.Symbol, Any]) -> dict[sp.Symbol, sp.Interval]:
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


def get_family(family: str | Family) -> Family:
    """Look up a built-in family by name. A `Family` is returned as it is.

    >>> get_family("normal").names
    ('mu', 'sigma')
    """
    if isinstance(family, Family):
        return family
    name = family.strip().lower().replace(" ", "_") if isinstance(family, str) else None
    if callable(family) or hasattr(family, "logpdf") or hasattr(family, "logpmf"):
        message = _(
            "a family is a name such as 'gamma', or a Family. To use a function or one of scipy's "
            "distributions, write the log-likelihood as a function and pass it to fit_likelihood: "
            "mle.fit_likelihood(lambda a: stats.gamma.logpdf(data, a), start={'a': 1})."
        )
        raise InvalidDataError(message)
    if name == "categorical":
        raise InvalidDataError(_("the categorical family works only in mle.fit."))
    if name not in FAMILIES:
        message = _("there is no family called {name}. The families are: {names}.")
        raise InvalidDataError(message.format(name=repr(family)[:60], names=", ".join(FAMILIES)))
    found: Family = _built_in(name)
    return found


@cache
def _built_in(name: str) -> Any:
    return import_module(f"mlecourse.families.builtin.{name}").FAMILY


def shown_name(name: str) -> str:
    """A family's name in tables and figures: a built-in one is in the language now in use."""
    return _(name) if name in FAMILIES else name
