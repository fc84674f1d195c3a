"""One observation's share of the log-likelihood, and its sums over the data."""

from dataclasses import dataclass
from functools import cached_property

import sympy as sp

from mlecourse.families.own.cases import Piece
from mlecourse.symbolic.signs import Signs
from mlecourse.symbolic.terms import (
    OBSERVED,
    Largest,
    LogGamma,
    LogSurvival,
    N,
    Smallest,
    Total,
    is_unwieldy,
    tidy,
)

_NOT_ELEMENTARY = (
    sp.Integral,
    sp.erf,
    sp.erfc,
    sp.uppergamma,
    sp.lowergamma,
    sp.betainc_regularized,
    sp.sign,
)


@dataclass(frozen=True)
class Model:
    """A family with its fixed values put in, ready for algebra.

    Each of the `pieces` has a mark: a symbol that is 1 for an observation in it, and otherwise 0.
    """

    x: sp.Symbol
    domains: dict[sp.Symbol, sp.Interval]  # the free parameters
    support: tuple[sp.Expr, sp.Expr]
    log_density: sp.Expr
    log_survival: sp.Expr | None  # None unless some values are censored
    pieces: dict[sp.Symbol, Piece]
    conditions: tuple[sp.Expr, ...]  # may not be negative
    whole: frozenset[sp.Symbol]  # the parameters that are whole numbers
    discrete: bool
    sign: Signs

    @cached_property
    def observation(self) -> tuple[sp.Symbol, ...]:
        """The symbols that differ from one observation to the next."""
        return self.x, OBSERVED, *self.pieces

    @cached_property
    def extremes(self) -> list[sp.Expr]:
        """The smallest and the largest observation, where a parameter moves that end."""
        ends = zip((Smallest, Largest), self.support, strict=True)
        return [extreme(self.x) for extreme, end in ends if end.has(*self.domains)]

    @cached_property
    def share(self) -> sp.Expr:
        """ln f, or delta ln f + (1 - delta) ln S under censoring."""
        if self.log_survival is None:
            return self.log_density
        density = set(sp.Add.make_args(self.log_density))
        survival = set(sp.Add.make_args(self.log_survival))
        if self.log_survival.has(*_NOT_ELEMENTARY):
            used = [each for each in self.domains if self.log_survival.has(each)]
            survival = {LogSurvival(self.x, *used)}
        return sp.Add(
            *density & survival,
            *(OBSERVED * term for term in density - survival),
            *(sp.Mul(1 - OBSERVED, *sp.Mul.make_args(term)) for term in survival - density),
        )

    @cached_property
    def loglik(self) -> sp.Expr:
        return self.total(self.share)

    def derivative(self, *parameters: sp.Symbol) -> sp.Expr:
        """A derivative of the log-likelihood, as a sum of the observations' derivatives."""
        share = self.share
        for parameter in parameters:
            share = sp.Add(*(_differentiate(term, parameter) for term in sp.Add.make_args(share)))
        return self.total(share)

    def total(self, expr: sp.Expr) -> sp.Expr:
        """Sum over the observations, term by term, with the constant factors taken outside."""
        sums = []
        for term in sp.Add.make_args(expr):
            outside: list[sp.Expr] = []
            inside: list[sp.Expr] = []
            for factor in sp.Mul.make_args(term):
                number, factor = self.orient(factor)
                outside.append(number)
                (inside if factor.has(*self.observation) else outside).append(factor)
            sums.append(sp.Mul(*outside, Total(sp.Mul(*inside)) if inside else N))
        return self._gather_counts(sums) if self.pieces else sp.Add(*sums)

    def _gather_counts(self, terms: list[sp.Expr]) -> sp.Expr:
        """Write 2 n1 ln p + n2 ln p as (2 n1 + n2) ln p."""
        counts = [N, *map(Total, self.pieces)]
        groups: dict[sp.Expr, sp.Expr] = {}
        for term in terms:
            number, term = term.as_coeff_Mul()
            rest, count = term.as_independent(*counts, as_Add=False)
            groups[rest] = groups.get(rest, 0) + number * count
        gathered = []
        for rest, count in groups.items():
            count = self.with_n(count)
            backwards = all(each.could_extract_minus_sign() for each in sp.Add.make_args(count))
            gathered.append(sp.Mul(-1, -count, rest) if backwards else count * rest)
        return sp.Add(*gathered)

    @cached_property
    def log_ratios(self) -> dict[sp.Symbol, sp.Expr]:
        """For each whole-number parameter N, one observation's ln f(N) - ln f(N - 1)."""
        terms = sp.Add.make_args(self.share)
        return {each: sp.Add(*(_difference(term, each) for term in terms)) for each in self.whole}

    def slope(self, parameter: sp.Symbol) -> sp.Expr:
        """What is positive where the likelihood rises: the score, or the log of a ratio."""
        if parameter in self.whole:
            return self.total(self.log_ratios[parameter])
        return self.derivative(parameter)

    def orient(self, factor: sp.Expr) -> tuple[sp.Rational, sp.Expr]:
        """Write 2 mu - 2 x as -2 and x - mu, so that equal sums look equal."""
        base, power = factor.as_base_exp()
        if not (base.is_Add and power.is_Integer):
            return sp.S.One, factor
        content, base = base.primitive()
        constant, varying = base.as_independent(*self.observation, as_Add=True)
        if varying == 0:
            backwards = all(term.could_extract_minus_sign() for term in base.args)
        elif constant.has(*self.domains):
            backwards = varying.could_extract_minus_sign()
        else:
            backwards = base.is_polynomial() and self.sign(base) < 0
        return (
            ((-content) ** power, (-base) ** power) if backwards else (content**power, base**power)
        )

    def open_sums(self, expr: sp.Expr, parameter: sp.Symbol) -> sp.Expr | None:
        """Bring a parameter out of every sum, or return None if it will not come out."""
        opened = {}
        for each in expr.atoms(Total):
            if each.has(parameter) and (is_unwieldy(each) or self._traps(each, parameter)):
                return None
            brackets = any(factor.is_Add for factor in sp.Mul.make_args(each.args[0]))
            if each.has(parameter) or (brackets and not is_unwieldy(each)):
                opened[each] = self.total(sp.expand(each.args[0]))
                if any(inner.has(parameter) for inner in opened[each].atoms(Total)):
                    return None
        return expr.xreplace(opened)

    def _traps(self, each: Total, parameter: sp.Symbol) -> bool:
        """Whether the parameter shares a denominator with x, from which no expanding frees it."""
        bases = (power.base for power in each.atoms(sp.Pow) if power.exp.is_negative)
        return any(base.is_Add and base.has(self.x) and base.has(parameter) for base in bases)

    def name_sums(self, expr: sp.Expr) -> dict[sp.Expr, sp.Expr]:
        """A plain symbol for each sum, positive where its terms are."""
        return {
            each: sp.Dummy(positive=True) if self.sign(each.args[0]) > 0 else sp.Dummy(real=True)
            for each in sorted(expr.atoms(Total), key=sp.default_sort_key)
        }

    def is_smooth(self, score: sp.Expr) -> bool:
        """Whether no denominator in a derivative can be zero inside the parameters' range."""
        for part in (*score.atoms(Total), score.replace(Total, lambda summand: N)):
            marks = part.free_symbols & set(self.pieces)
            for power in part.atoms(sp.Pow):
                divides = power.exp.is_negative and power.base.has(*self.domains)
                if divides and not self.sign(sp.Mul(*marks, power.base)):
                    return False
        return True

    def moves_support(self, parameter: sp.Symbol) -> bool:
        return any(end.has(parameter) for end in self.support)

    def is_regular(self, parameter: sp.Symbol) -> bool:
        """Whether the likelihood has a derivative in this parameter throughout its range."""
        jumps = self.moves_support(parameter) or parameter in self.whole
        return not (jumps or self.has_corner(parameter))

    def has_corner(self, parameter: sp.Symbol) -> bool:
        corners = self.share.atoms(sp.Abs, sp.Max, sp.Min, sp.Heaviside, sp.sign, sp.floor, sp.Rel)
        return any(corner.has(parameter) for corner in corners)

    def readable(self, expr: sp.Expr) -> sp.Expr:
        """One fraction whose factors are positive where they can be: 1 - p, and not p - 1."""
        counts = sp.Add(*map(Total, self.pieces))
        factors = []
        for factor in sp.Mul.make_args(tidy(expr.xreplace({N: counts}) if self.pieces else expr)):
            base, power = factor.as_base_exp()
            if base.is_Add and power.is_Integer:
                base = self.with_n(base)
                factors += (
                    [(-1) ** power, (-base) ** power] if self.sign(base) < 0 else [base**power]
                )
            else:
                factors.append(factor)
        return sp.Mul(*factors)

    def with_n(self, expr: sp.Expr) -> sp.Expr:
        """Write n for the sum of all the counts."""
        counts = [Total(mark) for mark in self.pieces]
        if counts and len(factors := {expr.coeff(count) for count in counts}) == 1:
            return sp.expand(expr + factors.pop() * (N - sp.Add(*counts)))
        return expr


@sp.cacheit
def _differentiate(term: sp.Expr, parameter: sp.Symbol) -> sp.Expr:
    """The product rule, leaving the factors that do not hold the parameter as they are."""
    constant, varying = term.as_independent(parameter, as_Add=False)
    parts = sp.Add.make_args(varying.diff(parameter))
    if all(part.is_polynomial() for part in parts):
        parts = (sp.factor_terms(sp.Add(*parts)),)
    return sp.Add(*(sp.Mul(*sp.Mul.make_args(constant), *sp.Mul.make_args(p)) for p in parts))


def _difference(term: sp.Expr, parameter: sp.Symbol) -> sp.Expr:
    """A term at N less the same at N - 1, with the ratios of factorials cancelled."""
    constant, varying = term.as_independent(parameter, as_Add=False)
    if isinstance(varying, LogGamma) and (step := varying.args[0].diff(parameter)).is_Integer:
        shifts = range(-step, 0) if step > 0 else range(-step)
        parts = [sp.sign(step) * sp.log(varying.args[0] + shift) for shift in shifts]
    else:
        change = varying - varying.xreplace({parameter: parameter - 1})
        parts = sp.Add.make_args(sp.expand(change, log=False))
    return sp.Add(*(constant * part for part in parts))
