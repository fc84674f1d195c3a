"""`derive`: a maximum likelihood estimate, worked out step by step."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import sympy as sp

from mlecourse.errors import InvalidDataError
from mlecourse.families import Family, get_family, shown_name
from mlecourse.families.observations import Between
from mlecourse.families.own.cases import Piece
from mlecourse.families.validation import check_fixed
from mlecourse.language import _
from mlecourse.models.independent import fit
from mlecourse.symbolic.building import build_model, ranged_symbol
from mlecourse.symbolic.exact import ExactData, rational
from mlecourse.symbolic.lines import lay_out
from mlecourse.symbolic.model import Model
from mlecourse.symbolic.notation import Notation, letter_for_n
from mlecourse.symbolic.properties import information, moment_estimates, sufficient_statistics
from mlecourse.symbolic.steps import steps
from mlecourse.symbolic.terms import OBSERVED, Largest, Median, N, Smallest, Sorted, Total, in_sympy
from mlecourse.symbolic.working import Working, work_out


@dataclass(frozen=True, repr=False)
class Derivation:
    """The steps of a derivation. A notebook shows them as LaTeX, and `print` as plain text."""

    _family: Family
    _known: dict[str, sp.Expr]
    _weighted: bool
    _work: Working

    @cached_property
    def solution(self) -> dict[str, sp.Expr]:
        """Exact values, for the free parameters that have a closed form."""
        work = self._work
        found = {each.name: work.values[each] for each in work.model.domains if each in work.values}
        return found if work.data else {name: self._as_sums(value) for name, value in found.items()}

    @property
    def closed_form(self) -> bool:
        """Whether all of them have."""
        return len(self.solution) == len(self._work.model.domains)

    @property
    def second_order(self) -> str:
        """One of "proved", "checked numerically", "undecided" and "not needed"."""
        return self._work.second_order

    @property
    def ties(self) -> dict[str, sp.Set]:
        """With data: all the maximisers, where there are several."""
        return {each.name: values for each, values in self._work.ties.items()}

    @cached_property
    def moments(self) -> dict[str, sp.Expr]:
        """The method-of-moments estimates, in the form of `solution`. Empty if none is found.

        >>> derive("exponential", [1, 2]).moments
        {'rate': 2/3}
        """
        found, data = moment_estimates(self._uncensored()), self._work.data
        if data is None:
            return {each.name: self._as_sums(value) for each, value in found.items()}
        values = {each.name: data.evaluate(value) for each, value in found.items()}
        return values if all(value.is_real for value in values.values()) else {}

    @cached_property
    def information(self) -> sp.Matrix:
        """The Fisher information of one observation, in the family's own symbols.

        >>> derive("poisson").information
        Matrix([[1/rate]])
        """
        theirs = {each.name: each for each in self._family.parameters}
        found = information(self._uncensored())
        return found.xreplace({each: theirs.get(each.name, each) for each in found.free_symbols})

    @cached_property
    def sufficient(self) -> tuple[sp.Expr, ...]:
        """The statistics, besides n, through which the data enter the likelihood.

        >>> derive("uniform").sufficient
        (min(x), max(x))
        """
        return tuple(map(self._as_sums, sufficient_statistics(self._work.model)))

    def _uncensored(self) -> Model:
        if self._work.model.log_survival is not None:
            text = _("moments and information are worked out only for data that is not censored.")
            raise ValueError(text)
        return self._work.model

    def _as_sums(self, value: sp.Expr) -> sp.Expr:
        """Write a general formula with sympy's own `Sum`, over x[1], ..., x[n]."""
        model = self._work.model
        n = sp.Symbol(letter_for_n(self._family), integer=True, positive=True)
        x = sp.IndexedBase(model.x.name)
        names = {Smallest: "min", Largest: "max", Median: "median", Sorted: "sorted"}

        def convert(expr: sp.Expr, depth: int) -> sp.Expr:
            i = sp.Symbol("ijkl"[depth], integer=True)
            weight = sp.IndexedBase("w")[i] if self._weighted else 1
            if isinstance(expr, Total):
                row = {model.x: x[i], OBSERVED: sp.IndexedBase("delta")[i]}
                row |= {mark: _indicator(part, x[i]) for mark, part in model.pieces.items()}
                return sp.Sum(weight * convert(expr.args[0], depth + 1).xreplace(row), (i, 1, n))
            if expr == N:
                return sp.Sum(weight, (i, 1, n)) if self._weighted else n
            if expr.func in names:
                return sp.Function(names[expr.func])(x.label)
            return expr.func(*(convert(arg, depth) for arg in expr.args)) if expr.args else expr

        return in_sympy(convert(value, 0))

    def _shown(self, form: str) -> str:
        show = Notation(self._family, self._work.model, self._weighted, plain=form == "text")
        title = _("Maximum likelihood for the {family} family")
        title = title.format(family=shown_name(self._family.name))
        return lay_out({title: [], **steps(self._work, show, self._known)}, form)

    def __repr__(self) -> str:
        return self._shown("text")

    def _repr_markdown_(self) -> str:
        return self._shown("markdown")

    def _repr_latex_(self) -> str:
        return self._shown("latex")


def derive(
    family: str | Family,
    data: Any = None,
    weights: Any = None,
    censored: Any = None,
    fixed: dict[str, Any] | None = None,
) -> Derivation:
    """Write the likelihood, take its log, differentiate, solve, and check for a maximum.

    Without data the derivation is for general n. Then `weights=True` and `censored=True` ask for
    general weights and censoring, and a fixed value may be a sympy symbol. With data the
    arithmetic is exact, and the arguments and errors are those of `fit`.

    >>> derive("normal", [1, 3, 5, 3, 4, 2, 5, 6]).solution
    {'mu': 29/8, 'sigma': sqrt(159)/8}
    """
    family, fixed = get_family(family), {} if fixed is None else fixed
    if not isinstance(fixed, Mapping):
        check_fixed(family, fixed)
    if isinstance(data, Between):
        message = _(
            "derive takes exact or right-censored values. For intervals, use fit, or declare the "
            "probability of each with Family.from_table."
        )
        raise InvalidDataError(message)
    if data is None:
        known, fitted = _known_in_general(family, fixed), None
        weighted, censoring = _flag("weights", weights), _flag("censored", censored)
        if censoring and family.log_survival is None:
            message = _("the {family} family has no survival function, so it cannot be censored.")
            raise ValueError(message.format(family=family.name))
    else:
        fitted = fit(family, data, weights=weights, censored=censored, fixed=fixed)
        known = {name: _exact(value) for name, value in fixed.items()}
        weighted = weights is not None
        censoring = censored is not None and bool(np.any(censored))
    if len(known) == len(family.names):
        raise ValueError(_("every parameter is fixed, so there is nothing to derive."))
    model = build_model(family, known, censoring)
    if censoring and model.extremes:
        message = _(
            "derive does not take censored data where a parameter moves the support. Use fit."
        )
        raise InvalidDataError(message)
    exact = None if data is None else ExactData(model, data, weights, censored)
    return Derivation(family, known, weighted, work_out(model, exact, fitted))


def _exact(value: Any) -> sp.Expr:
    if isinstance(value, sp.Expr) and not value.is_Float:
        return value
    return sp.oo if np.all(value == np.inf) else rational(value)


def _flag(name: str, value: Any) -> bool:
    if value is not None and not isinstance(value, bool):
        message = _("{name} was given without data. For the general case, pass {name}=True.")
        raise ValueError(message.format(name=name))
    return bool(value)


def _known_in_general(family: Family, fixed: dict[str, Any]) -> dict[str, sp.Expr]:
    """The fixed values. A constant that was left out, such as `trials`, stays a letter."""
    symbols = {each.name: each for each in family.parameters}
    letters = {name: name for name in family.constants if name not in fixed} | {
        name: value.name
        for name, value in fixed.items()
        if isinstance(value, sp.Symbol) and name in symbols
    }
    numbers = {name: value for name, value in fixed.items() if name not in letters}
    check_fixed(family, dict.fromkeys(set(letters) & set(family.constants), 1) | numbers)
    return {name: _exact(value) for name, value in numbers.items()} | {
        name: ranged_symbol(family, symbols[name], letter) for name, letter in letters.items()
    }


def _indicator(piece: Piece, x: sp.Expr) -> sp.Expr:
    above = x >= piece.low if piece.has_low else x > piece.low
    below = x <= piece.high if piece.has_high else x < piece.high
    bounds = [each for each, end in ((above, piece.low), (below, piece.high)) if end.is_finite]
    return sp.Piecewise(
        (1, sp.Eq(x, piece.low) if piece.low == piece.high else sp.And(*bounds)), (0, True)
    )
