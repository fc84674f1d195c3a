"""A family: the declaration from which its derivation, fit, errors and plots all follow."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from functools import cache, cached_property, partial
from importlib import import_module
from typing import Any

import sympy as sp

from mlecourse.errors import InvalidDataError
from mlecourse.families.declaration import Declaration, read_ranges
from mlecourse.families.own.checks import checked_recipe
from mlecourse.families.own.tables import read_table
from mlecourse.families.recipe import Recipe
from mlecourse.language import N_, _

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
class Family(Declaration):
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

    recipe: Recipe = None  # type: ignore[assignment]
    """How to compute with the family. If none is given, it is worked out from the declaration."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.recipe is None:
            object.__setattr__(self, "recipe", checked_recipe(self))

    def __reduce__(self) -> tuple[Any, ...]:
        """A family is saved as its name or its declaration, since compiled code cannot be."""
        if self.built_in:
            return get_family, (self.name,)
        declared = {each.name: getattr(self, each.name) for each in fields(Declaration)}
        return partial(Family, **declared), ()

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
        return cls(name, **read_table(table, read_ranges(parameters)))

    def __repr__(self) -> str:
        return f"{self.name}({', '.join(self.names)})"

    @property
    def ends(self) -> Mapping[str, int]:
        return self.recipe.ends

    @cached_property
    def irregular(self) -> tuple[str, ...]:
        """The parameters whose estimate is not a zero of the derivative."""
        rough = (*self.ends, *self.whole, *self.recipe.corners)
        return tuple(name for name in self.names if name in rough and name not in self.constants)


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
