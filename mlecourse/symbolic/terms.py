"""The symbols of a derivation: sums over the data, and functions that sympy leaves as written.

`sympy.solve` cannot see through a `Sum`. A `Total` is a sum over the observations that behaves
as a single unknown, so the algebra costs the same for any number of observations.
"""

import sympy as sp

N = sp.Dummy("n", positive=True)  # the number of observations
OBSERVED = sp.Dummy("delta", positive=True)  # 1 for an observed value, 0 for a censored one


class Total(sp.Function):
    """The sum of its argument over the observations, each counted by its weight."""


class Smallest(sp.Function):
    """The smallest observation."""


class Largest(sp.Function):
    """The largest observation."""


class Median(sp.Function):
    """The middle observation."""


class Sorted(sp.Function):
    """All the observations, in order."""


class Root(sp.Function):
    """Root(a, k) is the k-th root of a, kept whole where sympy would split it into factors."""


class Larger(sp.Function):
    """The largest of its arguments."""


class Smaller(sp.Function):
    """The smallest of its arguments."""


class Floor(sp.Function):
    """Its argument, rounded down."""


class Ceiling(sp.Function):
    """Its argument, rounded up."""


class Gamma(sp.Function):
    """The gamma function, never evaluated: sympy would work out a billion factorial."""


class LogGamma(sp.Function):
    """The log of the gamma function, never evaluated."""

    def fdiff(self, argindex: int = 1) -> sp.Expr:
        return sp.polygamma(0, self.args[0])


class LogSurvival(sp.Function):
    """LogSurvival(x, *parameters) stands for ln S where S has no elementary formula."""


def in_sympy(expr: sp.Expr) -> sp.Expr:
    """The same with sympy's own roots, extremes and rounding, which work out their values."""
    meanings = {
        Root: lambda value, degree: value ** (1 / degree),
        Larger: sp.Max,
        Smaller: sp.Min,
        Floor: sp.floor,
        Ceiling: sp.ceiling,
    }
    return expr.replace(lambda e: e.func in meanings, lambda e: meanings[e.func](*e.args))


def exponential(log: sp.Expr) -> sp.Expr:
    """exp(a ln u + v) as u**a exp(v), with its factors left as they stand."""
    if isinstance(log, sp.Piecewise):
        return sp.Piecewise(*((sp.exp(formula), where) for formula, where in log.args))
    powers: dict[sp.Expr, sp.Expr] = {}
    rest = sp.S.Zero
    for term in sp.Add.make_args(log):
        logs = [each for each in sp.Mul.make_args(term) if isinstance(each, sp.log | LogGamma)]
        if len(logs) == 1:
            base = logs[0].args[0] if isinstance(logs[0], sp.log) else Gamma(*logs[0].args)
            powers[base] = powers.get(base, 0) + term / logs[0]
        else:
            rest += term
    factors: list[sp.Expr] = []
    for base, power in powers.items():
        factors += sp.Mul.make_args(base) if power == 1 else [sp.Pow(base, power, evaluate=False)]
    return sp.Mul(*factors, *[sp.exp(rest, evaluate=False)] * (rest != 0), evaluate=False)


def one_share(expr: sp.Expr) -> sp.Expr:
    """One observation's term in an expression that is linear in n and the sums."""
    return expr.xreplace({N: sp.S.One} | {each: each.args[0] for each in expr.atoms(Total)})


def is_unwieldy(expr: sp.Expr) -> bool:
    """Whether multiplying out would give too many terms."""
    return any(
        power.base.is_Add and power.exp.is_Rational and abs(power.exp) > 12
        for power in expr.atoms(sp.Pow)
    )


@sp.cacheit
def tidy(expr: sp.Expr) -> sp.Expr:
    """Write as one fraction, in factors. Far cheaper than `simplify`, and enough here."""
    if not expr.atoms(sp.Add):
        return expr
    if sums := {each: sp.Dummy() for each in sp.ordered(expr.atoms(Total))}:
        return tidy(expr.xreplace(sums)).xreplace({name: each for each, name in sums.items()})
    powers = expr.atoms(sp.Pow, sp.exp)
    if all(power.exp.is_Integer and abs(power.exp) <= 12 for power in powers):
        return sp.factor(expr)
    # `factor` would treat s**1.2345 as a polynomial of degree 2469 in s**(1/2000).
    return sp.factor_terms(sp.together(expr if is_unwieldy(expr) else sp.expand(expr)))
