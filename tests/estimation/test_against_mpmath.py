"""Hard inputs of every kind, for every family, checked on the declared density in 80 digits."""

import functools

import mpmath as mp
import numpy as np
import pytest
import sympy as sp

import mlecourse as mle
from mlecourse.families import get_family

RNG = np.random.default_rng(11)
NOISE = RNG.standard_t(3, 14)
MARKS = np.arange(14) % 4 == 1
SHIFTING = ["normal", "cauchy", "logistic", "student_t", "gumbel"]
POSITIVE = ["lognormal", "gamma", "weibull", "exponential"]
KINDS = {
    "huge": (1e200 * (20 + NOISE), SHIFTING + POSITIVE),
    "tiny": (1e-200 * (20 + NOISE), SHIFTING + POSITIVE),
    "offset": (3e12 + NOISE, SHIFTING + POSITIVE),
    "near constant": (0.3 + 1e-9 * NOISE, [*SHIFTING, *POSITIVE, "beta"]),
    "wide": (10.0 ** RNG.uniform(-120, 0, 14), [*POSITIVE, "beta"]),
    "high outlier": (np.r_[np.exp(NOISE[1:]), 1e90], [*POSITIVE, "cauchy", "logistic", "gumbel"]),
    "low outlier": (np.r_[NOISE[1:], -1e9], SHIFTING),
    "all near 0": (1e-14 * np.exp(NOISE), ["beta"]),
    "all near 1": (1 - 1e-12 * np.exp(NOISE), ["beta"]),
    "huge counts": (np.round(1e14 * np.exp(NOISE)), ["poisson", "geometric", "negative_binomial"]),
    "tight counts": (np.round(1e10 + 3e5 * NOISE), ["poisson", "negative_binomial"]),
    "one count": (np.r_[np.zeros(13), 1e7], ["poisson", "negative_binomial"]),
}
CASES = [
    pytest.param(name, data, marks, id=f"{kind}-{name}{'-censored' * (marks is not None)}")
    for kind, (data, names) in KINDS.items()
    for name in names
    for marks in [None, MARKS][: 1 + (get_family(name).log_survival is not None)]
    # mpmath's incomplete gamma and beta functions take minutes at a shape of 1e18
    if not (name == "beta" and marks is not None and kind != "wide")
    # With its outlier censored, this sample is best fitted by the t's limit
    and not (name == "student_t" and marks is not None and kind == "low outlier")
    and not (name == "gamma" and marks is not None and kind in ("offset", "near constant"))
]


@functools.cache
def declared(name, censored):
    # Some survival functions, rearranged so that mpmath is quick far out in a tail
    if censored and name == "gamma":
        return lambda x, shape, rate: mp.log1p(-mp.gammainc(shape, 0, rate * x, regularized=True))
    if censored and name == "gumbel":
        return lambda x, loc, scale: mp.log(-mp.expm1(-mp.exp(min((loc - x) / scale, 7))))
    if censored and name == "beta":
        return lambda x, a, b: mp.log1p(-mp.betainc(a, b, 0, x, regularized=True))
    if censored and name == "student_t":

        def log_survival(x, df, loc, scale):
            z = (x - loc) / scale
            far = mp.betainc(df / 2, 0.5, 0, df / (df + z * z), regularized=True) / 2
            return mp.log(far if z > 0 else 1 - far)

        return log_survival
    family = get_family(name)
    formula = family.log_survival if censored else family.log_density
    return sp.lambdify([family.variable, *family.parameters], formula, "mpmath")


def exact_newton(fit, data, marks):
    """The log-likelihood, standard errors and remaining error of a fit, by finite differences."""
    marks = np.zeros(len(data), bool) if marks is None else marks
    units = [mp.mpf(fit.se[name]) for name in fit.free]

    def loglik(*steps):
        params = {name: mp.mpf(value) for name, value in fit.params.items()}
        for name, step, unit in zip(fit.free, steps, units):
            params[name] += step * unit
        return sum(declared(fit.name, c)(mp.mpf(x), *params.values()) for x, c in zip(data, marks))

    size, h = len(units), mp.mpf(10) ** -25
    axes, point = mp.eye(size) * h, mp.zeros(size, 1)
    for _round in range(4):
        f = lambda step, point=point: loglik(*(point + step))
        gradient = mp.matrix([(f(axes[:, i]) - f(-axes[:, i])) / (2 * h) for i in range(size)])
        information = mp.zeros(size)
        for i in range(size):
            for j in range(i + 1):
                both, across = axes[:, i] + axes[:, j], axes[:, i] - axes[:, j]
                entry = (f(across) + f(-across) - f(both) - f(-both)) / (4 * h * h)
                information[i, j] = information[j, i] = entry
        step = information**-1 * gradient
        point += step
        if (step.T * gradient)[0] < 1e-14:
            break
    errors = [float(mp.sqrt((information**-1)[i, i])) for i in range(size)]
    return float(loglik(*point)), errors, [float(step) for step in point]


@pytest.mark.parametrize(("name", "data", "marks"), CASES)
def test_the_fit_is_the_peak(name, data, marks):
    fit = mle.fit(name, data, censored=marks)
    assert fit.status == "estimate"
    with mp.workdps(130):
        loglik, se_ratios, remaining = exact_newton(fit, data, marks)
    assert fit.loglik == pytest.approx(loglik, rel=1e-9, abs=1e-6)
    assert se_ratios == pytest.approx(np.ones(len(fit.free)), rel=1e-5)
    for parameter, step in zip(fit.free, remaining):
        assert abs(step) < max(1e-6, 4e-16 * abs(fit.params[parameter] / fit.se[parameter]))
        low, high = fit.interval(parameter)
        assert low < fit.params[parameter] < high


@pytest.mark.parametrize(
    ("data", "mean", "sd"),
    [
        ([10000001, 10000003, 10000002], 10000002, 1),
        ([1.2] + [1.1, 1.3] * 500, 1.2, 0.1),
        ([1000000.2] + [1000000.1, 1000000.3] * 500, 1000000.2, 0.1),
        ([10000000.2] + [10000000.1, 10000000.3] * 500, 10000000.2, 0.1),
    ],
)
def test_nist_numacc(data, mean, sd):
    """NIST certifies the decimals; the nearest doubles have an exact answer of their own."""
    n, fit = len(data), mle.fit("normal", data)
    with mp.workdps(50):
        centre = mp.fsum(data) / n
        spread = float(mp.sqrt(mp.fsum((x - centre) ** 2 for x in data) / n))
    assert fit.params["mu"] == pytest.approx(mean, rel=5e-16)
    assert fit.params["sigma"] == pytest.approx(spread, rel=1e-15)
    assert fit.params["sigma"] * np.sqrt(n / (n - 1)) == pytest.approx(sd, abs=np.spacing(mean))


@pytest.mark.parametrize("shape", [0.11, 1, 2.5, 29.9])
def test_a_long_censored_gamma_sample_keeps_its_digits(shape):
    # Past 1,000 values, most of the tails come from one power series.
    x = shape * np.logspace(-6, 1, 30)
    exact = sum(mp.log(mp.gammainc(shape, at, mp.inf, regularized=True)) for at in x)
    many = np.tile(x, 50)
    found = mle.loglik("gamma", many, censored=many > 0, shape=shape, rate=1)
    assert found == pytest.approx(50 * float(exact), rel=1e-13)
