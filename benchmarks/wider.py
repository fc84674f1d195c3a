"""Intervals, plain Python likelihoods, counts and tests, each beside its peers."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import statsmodels.api as sm
from iminuit import Minuit
from scipy import special, stats
from statsmodels.base.model import GenericLikelihoodModel

import mlecourse as mle
from benchmarks.peers import data, scipy_fit
from benchmarks.timing import Case, fastest


def inspected(name: str, n: int) -> Case:
    """Each value is known only to lie between two inspections of its own."""
    x, rng = data(name, n), np.random.default_rng(2)
    low, high = x * rng.uniform(0.6, 1, n) - (x < 0), x * rng.uniform(1, 1.4, n) + 9 * (x < 0)
    return Case(
        f"interval-censored {name}, {n:,}",
        lambda: mle.fit(name, mle.between(low, high)).se,
        "scipy CensoredData",
        lambda: scipy_fit(name)(stats.CensoredData.interval_censored(low, high)),
        target=10,
    )


def own_likelihoods(n: int) -> dict[str, tuple[Callable[..., Any], dict[str, float]]]:
    rng = np.random.default_rng(3)
    t, lives, x = rng.uniform(0.1, 10, n), data("gamma", n), rng.normal(size=(5, n))
    y = 8 * t / (2 + t) + rng.normal(0, 0.5, n)
    counts = rng.poisson(np.exp(0.5 + 0.2 * x.sum(0)))

    def gamma(shape: float, rate: float) -> Any:
        return shape * np.log(rate * lives) - rate * lives - special.gammaln(shape)

    def curve(top: float, half: float, sigma: float) -> Any:
        return -np.log(sigma) - ((y - top * t / (half + t)) / sigma) ** 2 / 2

    def poisson(a: float, b: float, c: float, d: float, e: float, f: float) -> Any:
        eta = a + np.array([b, c, d, e, f]) @ x
        return counts * eta - np.exp(eta)

    shares = rng.beta(8 * special.expit(x[0] / 2), 8 * special.expit(-x[0] / 2))
    times = np.exp(1 + x[1] / 2 + rng.logistic(0, 0.4, n))
    seen, log_times = times < 6, np.log(np.minimum(times, 6))
    skewed = stats.skewnorm.rvs(2, 10, 3, size=n, random_state=rng)

    def beta(a: float, b: float, log_size: float) -> Any:
        mean, size = special.expit(a + b * x[0]), np.exp(log_size)
        return stats.beta.logpdf(shares, mean * size, (1 - mean) * size)

    def survival(a: float, b: float, c: float, scale: float) -> Any:
        z = (log_times - a - b * x[1] - c * x[2]) / scale
        return seen * (z - np.log(scale)) - (1 + seen) * np.log1p(np.exp(z))

    def skew_normal(loc: float, scale: float, skew: float) -> Any:
        z = (skewed - loc) / scale
        return special.log_ndtr(skew * z) - z**2 / 2 - np.log(scale)

    return {
        "gamma": (gamma, {"shape": 1, "rate": 1}),
        "curve with noise": (curve, {"top": 5, "half": 1, "sigma": 1}),
        "6 coefficients": (poisson, dict.fromkeys("abcdef", 0.0)),
        "beta regression": (beta, {"a": 0, "b": 0, "log_size": 0}),
        "censored log-logistic": (survival, {"a": 0, "b": 0, "c": 0, "scale": 1}),
        "skew normal": (skew_normal, {"loc": 10, "scale": 2, "skew": 1}),
    }


def plain_function(work: str, terms: Callable[..., Any], start: dict[str, float]) -> Iterator[Case]:
    first = [*start.values()]

    class Model(GenericLikelihoodModel):
        def loglikeobs(self, params: Any) -> Any:
            return terms(*params)

    def by_statsmodels(method: str) -> Any:
        model = Model(np.zeros(len(terms(*first))))
        return model.fit(first, method=method, maxiter=5000, disp=0)

    def by_minuit() -> Any:
        minuit = Minuit(lambda params: -terms(*params).sum(), first)
        minuit.errordef = Minuit.LIKELIHOOD
        return minuit.migrad().hesse()

    ours = lambda: mle.fit_likelihood(terms, start).se
    top = mle.fit_likelihood(terms, start).loglik
    with np.errstate(all="ignore"):
        methods = [
            each for each in ("nm", "bfgs", "lbfgs") if by_statsmodels(each).llf > top - 0.01
        ]
    routes = {f"statsmodels, {m}": lambda m=m: by_statsmodels(m).bse for m in methods}
    yield Case(work, ours, *fastest(routes), target=2)
    yield Case(work, ours, "iminuit", by_minuit)


def counts(n: int) -> Iterator[Case]:
    """scipy has no closed forms for these: it searches within bounds."""
    families = {
        "bernoulli": (stats.bernoulli, {"p": 0.3}, {}),
        "binomial": (stats.binom, {"p": 0.3, "trials": 10}, {"n": (10, 10)}),
        "poisson": (stats.poisson, {"rate": 4}, {"mu": (0, 50)}),
        "geometric": (stats.geom, {"p": 0.3}, {}),
    }
    for name, (peer, params, bounds) in families.items():
        x, fixed = (
            mle.simulate(name, n, seed=1, **params),
            {"trials": 10} if "n" in bounds else None,
        )
        ours, theirs = partial(mle.fit, name, x, fixed=fixed), partial(stats.fit, peer, x, bounds)
        yield Case(f"fit, {name}, {n:,}", ours, "scipy.stats.fit", theirs, 2)


def inference() -> Iterator[Case]:
    x, rng = data("gamma", 200), np.random.default_rng(4)
    yield Case(
        "goodness_of_fit, gamma, 200 values, 999 samples",
        lambda: mle.goodness_of_fit(mle.fit("gamma", x)),
        "scipy",
        lambda: stats.goodness_of_fit(
            stats.gamma, x, known_params={"loc": 0}, statistic="cvm", n_mc_samples=999
        ),
        target=2,
    )
    names = ["gamma", "weibull", "lognormal", "normal"]
    yield Case(
        "fit and compare 4 families, 200",
        lambda: mle.compare(*(mle.fit(name, x) for name in names)),
        "scipy, the fits alone",
        lambda: [scipy_fit(name)(x) for name in names],
        target=2,
    )
    columns = rng.normal(size=(500, 3))
    y, design = rng.poisson(np.exp(columns[:, 0])), sm.add_constant(columns)

    def by_statsmodels() -> Any:
        null, full = (sm.Poisson(y, design[:, :k]).fit(disp=0).llf for k in (2, 4))
        return stats.chi2.sf(2 * (full - null), 2)

    def ours() -> Any:
        return mle.likelihood_ratio_test(
            *(mle.regress("poisson", columns[:, :k], y) for k in (1, 3))
        )

    yield Case(
        "two Poisson regressions and their test, 500", ours, "statsmodels", by_statsmodels, 2
    )
    yield Case(
        "simulate, gamma, 10,000 samples of 50",
        lambda: mle.simulate("gamma", 50, 10_000, shape=2.5, rate=0.5),
        "scipy rvs",
        lambda: stats.gamma.rvs(2.5, scale=2, size=(10_000, 50)),
        target=1,
    )


def cases() -> Iterator[Case]:
    for name in ("normal", "lognormal", "weibull", "gamma"):
        yield from (inspected(name, n) for n in (100, 20_000))
    for n in (50, 20_000):
        for name, problem in own_likelihoods(n).items():
            yield from plain_function(f"fit_likelihood, {name}, {n:,}", *problem)
    for n in (50, 5000):
        yield from counts(n)
    yield from inference()
