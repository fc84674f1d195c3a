"""`derive` against textbook formulas, exact fractions, scipy and `fit`."""

import itertools
import math
import pickle
from fractions import Fraction

import mpmath
import numpy as np
import pandas as pd
import pytest
import sympy as sp
from scipy import stats

import mlecourse as mle
from mlecourse.families import FAMILIES, get_family

EIGHT = [1, 3, 5, 3, 4, 2, 5, 6]
R = sp.Rational
TRUTH = {
    "bernoulli": {"p": 0.4},
    "binomial": {"p": 0.4, "trials": 12},
    "poisson": {"rate": 3},
    "geometric": {"p": 0.3},
    "negative_binomial": {"mean": 6, "size": 1.5},
    "normal": {"mu": 5, "sigma": 2},
    "lognormal": {"mu": 1, "sigma": 0.5},
    "exponential": {"rate": 0.5},
    "gamma": {"shape": 2.5, "rate": 0.5},
    "beta": {"a": 2.5, "b": 3.5},
    "weibull": {"shape": 1.7, "scale": 3},
    "uniform": {"low": -1, "high": 4},
    "laplace": {"loc": 1, "scale": 2},
    "cauchy": {"loc": 1, "scale": 2},
    "logistic": {"loc": 1, "scale": 2},
    "student_t": {"df": 2, "loc": 1, "scale": 2},
    "gumbel": {"loc": 1, "scale": 2},
    "pareto": {"shape": 2.5, "scale": 1.5},
}
OPEN = {
    "negative_binomial",
    "gamma",
    "beta",
    "weibull",
    "cauchy",
    "logistic",
    "student_t",
    "gumbel",
}
x, s = sp.symbols("x sigma", positive=True)


def own(log_density, support=(0, sp.oo), variable=x, **more):
    return mle.Family("own", log_density, variable, {s: (0, sp.oo)}, support, **more)


def at(formula, data, **columns):
    """A general solution, evaluated by sympy's own `Sum`."""
    expanded = formula.subs(sp.Symbol("n", integer=True, positive=True), len(data)).doit()
    columns["x"] = data
    return expanded.xreplace(
        {e: sp.S(columns[str(e.base)][e.indices[0] - 1]) for e in expanded.atoms(sp.Indexed)}
    )


@pytest.mark.parametrize(
    ("family", "data", "options", "expected"),
    [
        ("normal", EIGHT, {}, {"mu": R(29, 8), "sigma": sp.sqrt(159) / 8}),
        ("normal", EIGHT, {"fixed": {"mu": 3.5}}, {"sigma": sp.sqrt(10) / 2}),
        ("normal", [0.1, 0.2, 0.6], {"fixed": {"sigma": 1}}, {"mu": R(3, 10)}),
        ("normal", [1e9 + 0.1, 1e9 + 0.3], {}, {"mu": 10**9 + R(1, 5), "sigma": R(1, 10)}),
        ("normal", [1e180, 3e180], {}, {"mu": 2 * 10**180, "sigma": 10**180}),
        ("normal", np.float32([0.1, 0.3]), {}, {"mu": R(1, 5), "sigma": R(1, 10)}),
        ("exponential", [Fraction(1, 3), R(1, 7)], {}, {"rate": R(21, 5)}),
        ("exponential", pd.Series([0.5, 0.7], index=[9, 3]), {}, {"rate": R(5, 3)}),
        ("exponential", [2, 3, 5, 10, 10], {"censored": [0, 0, 0, 1, 1]}, {"rate": R(1, 10)}),
        ("exponential", [2, 9], {"censored": [0, 1], "weights": [0.5, 2]}, {"rate": R(1, 38)}),
        ("bernoulli", [True] * 7 + [False] * 3, {}, {"p": R(7, 10)}),
        ("binomial", [3, 4], {"fixed": {"trials": 10**9}}, {"p": R(7, 2 * 10**9)}),
        ("poisson", range(5), {"weights": [109, 65, 22, 3, 1]}, {"rate": R(61, 100)}),
        ("poisson", [2**60 + 1, 2**60 + 2], {}, {"rate": 2**60 + R(3, 2)}),
        ("geometric", [1, 2, 4], {}, {"p": R(3, 7)}),
        ("gamma", [1, 2], {"fixed": {"shape": 2.5}}, {"rate": R(5, 3)}),
        ("weibull", [1, 7], {"fixed": {"shape": 2}}, {"scale": 5}),
        ("weibull", [0, 1, 7], {"fixed": {"shape": 2}, "censored": [1, 0, 0]}, {"scale": 5}),
        ("normal", 5, {"fixed": {"sigma": np.array([1.0])}}, {"mu": 5}),
        ("beta", [0.5, 0.5], {"fixed": {"b": 1}}, {"a": 1 / sp.log(2)}),
        ("uniform", [-40, 3.2, 8.4], {"weights": [0, 2, 1]}, {"low": R(16, 5), "high": R(42, 5)}),
        ("pareto", [2, 4], {}, {"shape": 2 / (sp.log(8) - 2 * sp.log(2)), "scale": 2}),
        ("laplace", [1, 2, 4, 9], {}, {"loc": 3, "scale": R(5, 2)}),
        ("laplace", [1, 2, 9], {"weights": [3, 1, 1]}, {"loc": 1, "scale": R(9, 5)}),
        ("student_t", [1, 3], {"fixed": {"df": math.inf}}, {"loc": 2, "scale": 1}),
    ],
)
def test_exact_solutions(family, data, options, expected):
    steps = mle.derive(family, data, **options)
    assert list(steps.solution) == list(expected)
    for name, value in expected.items():
        assert not steps.solution[name].has(sp.Float)
        assert sp.simplify(steps.solution[name] - value) == 0
    assert steps.closed_form


@pytest.mark.parametrize("family", FAMILIES)
def test_general_n(family):
    steps = mle.derive(family)
    assert steps.closed_form == (family not in OPEN)
    assert ("No closed form" in str(steps)) == (family in OPEN)
    expected = "undecided" if family in OPEN else "not needed" if family == "uniform" else "proved"
    assert steps.second_order == expected


def test_general_solutions_are_the_textbook_sums():
    normal = mle.derive("normal").solution
    assert [at(normal[name], EIGHT) for name in normal] == [R(29, 8), sp.sqrt(159) / 8]
    rate = mle.derive("exponential", weights=True, censored=True).solution["rate"]
    assert at(rate, [2, 10], w=[3, 2], delta=[1, 0]) == R(3, 26)
    sigma = mle.derive("normal", fixed={"mu": sp.Symbol("m")}).solution["sigma"]
    assert at(sigma, [1, 3]).subs(sp.Symbol("m", real=True), 2) == 1


@pytest.mark.parametrize("name", FAMILIES)
def test_every_combination_agrees_with_fit(name):
    family, truth = get_family(name), TRUTH[name]
    data = mle.simulate(name, 40, seed=2, **truth).round(3)
    weights = np.arange(40) % 3
    options = [{}, {"weights": weights}]
    if family.log_survival is not None and not family.irregular:
        options[1]["censored"] = np.arange(40) % 4 == 0
    free = [each for each in family.names if each not in family.constants]
    for held, more in itertools.product([None, *free][: len(free) + (len(free) > 1)], options):
        fixed = {each: truth[each] for each in family.names if each == held or each not in free}
        fit = mle.fit(name, data, fixed=fixed, **more)
        steps = mle.derive(name, data, fixed=fixed, **more)
        assert steps.second_order != "undecided"
        assert "jump" not in str(steps)
        for parameter, value in steps.solution.items():
            assert float(value) == pytest.approx(fit.params[parameter], rel=1e-8)


def test_long_sums_stay_exact():
    data = np.random.default_rng(0).lognormal(size=200).round(4)
    solution = mle.derive("lognormal", data).solution
    with mpmath.workdps(60):
        logs = [mpmath.log(mpmath.mpf(str(value))) for value in data]
        mu = sum(logs) / 200
        sigma = mpmath.sqrt(sum((each - mu) ** 2 for each in logs) / 200)
        assert abs(solution["sigma"].evalf(50) - sigma) < 1e-48
        assert abs(solution["mu"].doit().evalf(50) - mu) < 1e-48
    assert float(pickle.loads(pickle.dumps(solution["mu"]))) == pytest.approx(float(mu))


@pytest.mark.parametrize(
    ("family", "data", "expected"),
    [
        ("bernoulli", [1] * 10, {"p": 1}),
        ("bernoulli", [0] * 3, {"p": 0}),
        ("poisson", [0, 0], {"rate": 0}),
        ("geometric", [1, 1], {"p": 1}),
        ("negative_binomial", [3, 4, 4], {"mean": R(11, 3), "size": sp.oo}),
        ("student_t", [1, 2, 3, 4, 5], {"df": sp.oo, "loc": 3, "scale": sp.sqrt(2)}),
    ],
)
def test_boundaries(family, data, expected):
    steps = mle.derive(family, data)
    assert steps.solution == expected
    assert "edge" in str(steps)


def test_refusals_are_those_of_fit():
    with pytest.raises(mle.NoMaximumError):
        mle.derive("normal", [0.7] * 3)
    with pytest.raises(mle.NoMaximumError):
        mle.derive("exponential", [1, 2], censored=[1, 1])
    with pytest.raises(mle.InvalidDataError, match="value 2 of 3"):
        mle.derive("poisson", [1, 2.5, 3])
    with pytest.raises(ValueError, match="survival"):
        mle.derive("poisson", censored=True)
    with pytest.raises(mle.InvalidDataError, match="moves the support"):
        mle.derive("uniform", [1, 2, 3], censored=[0, 0, 1])
    with pytest.raises(mle.InvalidDataError, match="For intervals"):
        mle.derive("normal", mle.between([1, 3], [2, 4]))
    with pytest.raises(ValueError, match="without data"):
        mle.derive("poisson", weights=[1, 2])
    with pytest.raises(ValueError, match="nothing to derive"):
        mle.derive("poisson", fixed={"rate": 1})


def test_no_closed_form_gives_the_numbers_and_checks_them():
    steps = mle.derive("gamma", EIGHT)
    shape = stats.gamma.fit(EIGHT, floc=0)[0]
    assert (steps.solution, steps.second_order) == ({}, "checked numerically")
    assert f"shape_hat ≈ {shape:.6g}" in str(steps)
    assert "rate_hat = n*shape_hat/sum(x_i)" in str(steps)


def test_a_learners_own_families():
    rayleigh = own(sp.log(x / s**2) - x**2 / (2 * s**2), log_survival=-(x**2) / (2 * s**2))
    assert mle.derive(rayleigh, [1, 7]).solution == {"sigma": 5 / sp.sqrt(2)}
    assert mle.derive(rayleigh, [1, 7], censored=[0, 1]).solution == {"sigma": 5}
    assert mle.derive(rayleigh).second_order == "proved"
    truncated = own(
        x * sp.log(s) - sp.log(sp.exp(s) - 1) - sp.loggamma(x + 1), (1, sp.oo), discrete=True
    )
    steps = mle.derive(truncated, [1, 2, 2, 4])
    assert not steps.closed_form
    assert steps.second_order == "checked numerically"
    assert mle.derive(own(-sp.log(s), (0, s)), [1, 2.5]).solution == {"sigma": R(5, 2)}


def test_a_branch_for_zero_is_kept():
    k = sp.Symbol("k", real=True)
    others = k * sp.log(s) - s - sp.loggamma(k + 1) - sp.log(2)
    log_probability = sp.Piecewise((sp.log((1 + sp.exp(-s)) / 2), sp.Eq(k, 0)), (others, True))
    half_zeros = own(log_probability, variable=k, discrete=True)
    assert mle.derive(half_zeros).solution == {}
    assert mle.derive(half_zeros, [0, 0, 0, 2, 3, 4]).second_order == "checked numerically"


def test_a_quadratic_score_keeps_the_root_in_range():
    y = sp.Symbol("x", real=True)
    family = own(-sp.log(2 * sp.pi * s) / 2 - (y - s) ** 2 / (2 * s), (-sp.oo, sp.oo), y)
    root = (sp.sqrt(21) - 1) / 2  # of sigma^2 + sigma = mean of x^2
    assert sp.simplify(mle.derive(family, [1, 3]).solution["sigma"] - root) == 0
    assert sp.simplify(at(mle.derive(family).solution["sigma"], [1, 3]) - root) == 0


@pytest.mark.parametrize(
    ("family", "data", "lines"),
    [
        ("bernoulli", [1] * 7 + [0] * 3, ["p^7*(1 - p)^3", "7/p - 3/(1 - p) = 0", "7/10 = 0.7"]),
        ("uniform", None, ["dl/dlow = n/(high - low) > 0", "high_hat = max(x_i)"]),
        ("pareto", None, ["dl/dscale = n*shape/scale > 0", "scale_hat = min(x_i)"]),
        ("laplace", [1, 2, 4, 9], ["median(x_i) = 3", "from 2 to 4"]),
        ("normal", None, ["H = [[-n/sigma_hat^2, 0], [0, -2*n/sigma_hat^2]]"]),
    ],
)
def test_the_argument_is_shown(family, data, lines):
    text = " ".join(str(mle.derive(family, data)).split())
    assert [line for line in lines if line not in text] == []


def test_moments_that_sympy_cannot_solve_are_left_empty():
    x, t = sp.symbols("x theta")
    family = mle.Family("tilt", sp.log(sp.log(t) * t**x / (t - 1)), x, {t: (1, sp.oo)}, (0, 1))
    assert mle.derive(family).moments == {}


def test_a_negative_constant_is_printed_in_front():
    x, t = sp.symbols("x theta")
    chance = -(t**x) / (x * sp.log(1 - t))
    family = mle.Family("log series", sp.log(chance), x, {t: (0, 1)}, (1, sp.oo), discrete=True)
    assert "= -theta^x/(x*ln(1 - theta))" in str(mle.derive(family))


def test_a_case_that_a_parameter_picks_is_kept():
    which = sp.Symbol("N", integer=True)
    density = sp.Piecewise((1, sp.Eq(which, 0)), (1 / (2 * sp.sqrt(x)), True))
    family = mle.Family("two densities", sp.log(density), x, {which: (0, 1)}, (0, 1))
    for data, best in (([0.2, 0.55, 0.9], 0), ([0.01, 0.2], 1)):
        steps = mle.derive(family, data)
        assert (steps.solution, steps.ties) == ({"N": best}, {})
        assert "Step 4" in str(steps)
    assert mle.derive(family).solution == {}


def test_a_negative_parameter_has_its_sign():
    x, t = sp.symbols("x theta", real=True)
    family = mle.Family("below 0", -sp.log(sp.Abs(t)), x, {t: (-sp.oo, 0)}, (t, 0))
    assert str(mle.derive(family).solution) == "{'theta': min(x)}"


def test_moments_that_sympy_cannot_differentiate_are_left_empty(monkeypatch):
    mean = sp.hyper([s, 1], [s + 2], R(1, 2))  # as for the Topp-Leone density, but at once
    monkeypatch.setattr("mlecourse.symbolic.properties.expect", lambda model, power: mean)
    assert mle.derive(own(-x / s - sp.log(s))).moments == {}


def test_a_learners_names_stay_text_and_a_derivation_pickles():
    family = mle.Family("a{b}_$", -x / s - sp.log(s), x, {s: (0, sp.oo)}, (0, sp.oo))
    assert "a{b}&#95;&#36;" in mle.derive(family)._repr_markdown_()
    steps = mle.derive("normal", EIGHT)
    assert str(pickle.loads(pickle.dumps(steps))) == str(steps)


def test_the_simpler_formula_is_the_one_put_in():
    x, t, a = sp.symbols("x theta a", real=True)
    log_density = -((x - t) ** 2) / (2 * a * t**2) - sp.log(2 * sp.pi * a * t**2) / 2
    family = mle.Family("tied", log_density, x, {t: (0, sp.oo), a: (0, sp.oo)}, (-sp.oo, sp.oo))
    assert mle.derive(family, [1, 2, 6]).solution == {"theta": 3, "a": R(14, 27)}
