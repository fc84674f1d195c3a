"""What is asked of a fit once it is made. Where either side keeps a result, both fit anew."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import statsmodels.api as sm
from lifelines import WeibullFitter
from scipy import stats
from sklearn.mixture import GaussianMixture

import mlecourse as mle
from benchmarks.peers import PARAMS, data
from benchmarks.timing import Case, table

FROZEN = {
    "normal": lambda mu, sigma: stats.norm(mu, sigma),
    "gamma": lambda shape, rate: stats.gamma(shape, scale=1 / rate),
    "weibull": lambda shape, scale: stats.weibull_min(shape, scale=scale),
    "student_t": stats.t,
    "poisson": lambda rate: stats.poisson(rate),
    "negative_binomial": lambda mean, size: stats.nbinom(size, size / (size + mean)),
}
RESAMPLES = 200


def distribution(name: str, n: int) -> Iterator[Case]:
    x, q = data(name, n), np.linspace(0.001, 0.999, n)
    fit = mle.fit(name, data(name, 500))
    peer = FROZEN[name](**fit.params)
    density, log_density = (
        (peer.pmf, peer.logpmf) if hasattr(peer, "pmf") else (peer.pdf, peer.logpdf)
    )
    rows = {
        "density": (partial(fit.density, x), "scipy", partial(density, x)),
        "cdf": (partial(fit.cdf, x), "scipy", partial(peer.cdf, x)),
        "survival": (partial(fit.survival, x), "scipy", partial(peer.sf, x)),
        "quantile": (partial(fit.quantile, q), "scipy", partial(peer.ppf, q)),
        "loglik": (
            partial(mle.loglik, name, x, **fit.params),
            "scipy",
            lambda: log_density(x).sum(),
        ),
        "simulate": (partial(mle.simulate, name, n, **PARAMS[name]), "scipy", partial(peer.rvs, n)),
    }
    return table(rows, f"{name}, {n:,}")


def weibull(n: int) -> Iterator[Case]:
    x, shapes = data("weibull", n), np.linspace(1.8, 2.2, 20)
    fit, peer = partial(mle.fit, "weibull", x), partial(WeibullFitter().fit, x)

    def median(shape: float, scale: float) -> float:
        return scale * np.log(2) ** (1 / shape)

    def scales() -> Any:
        fits = (stats.weibull_min.fit(x, floc=0, f0=shape) for shape in shapes)
        return [stats.weibull_min.nnlf(params, x) for params in fits]

    rows = {
        "Wald interval": (lambda: fit().interval("shape", method="wald"), "lifelines", peer),
        "to_frame": (lambda: fit().to_frame(), "lifelines", lambda: peer().summary),
        "its table": (lambda: fit()._repr_html_(), "lifelines", lambda: peer().summary.to_html()),
        "profile at 20 values": (lambda: fit().profile("shape", shapes), "scipy", scales),
        "sandwich_se": (lambda: fit().sandwich_se,),
        "Wald interval of the median": (lambda: fit().interval(median, method="wald"),),
        "profile interval of the median": (lambda: fit().interval(median),),
        "200 bootstrap refits": (lambda: fit().bootstrap(RESAMPLES),),
    }
    return table(rows, f"with the fit, weibull, {n:,}")


def exact(n: int) -> Iterator[Case]:
    x, hits = data("normal", n), data("bernoulli", n)
    rows = {
        "fit and exact interval, normal": (
            lambda: mle.fit("normal", x).interval("mu"),
            "scipy",
            lambda: stats.ttest_1samp(x, 0).confidence_interval(),
        ),
        "fit and profile interval, bernoulli": (
            lambda: mle.fit("bernoulli", hits).interval("p"),
            "scipy's exact interval",
            lambda: stats.binomtest(int(hits.sum()), n).proportion_ci(),
        ),
        "two fits and their exact test, normal": (
            lambda: mle.likelihood_ratio_test(
                mle.fit("normal", x, fixed={"mu": 5}), mle.fit("normal", x)
            ),
            "scipy",
            lambda: stats.ttest_1samp(x, 5),
        ),
    }
    return table(rows, f"{n:,}")


def regression(n: int) -> Iterator[Case]:
    rng = np.random.default_rng(5)
    x = pd.DataFrame(rng.normal(size=(n, 4)), columns=list("abcd"))
    y, design = rng.poisson(np.exp(0.3 * x.sum(axis=1))), sm.add_constant(x)
    fit = partial(mle.regress, "poisson", x, y)
    peer = lambda **options: sm.Poisson(y, design, check_rank=False).fit(disp=0, **options)
    fitted, their_fit, plain = fit(), peer(), design.to_numpy()

    def refits() -> Any:
        picks = rng.integers(n, size=(RESAMPLES, n))
        return [sm.Poisson(y[rows], plain[rows], check_rank=False).fit(disp=0) for rows in picks]

    other = "statsmodels"
    rows = {
        "predict": (partial(fitted.predict, x), other, partial(their_fit.predict, design)),
        "fit, Wald interval": (
            lambda: fit().interval("a", method="wald"),
            other,
            lambda: peer().conf_int(),
        ),
        "fit, sandwich_se": (lambda: fit().sandwich_se, other, lambda: peer(cov_type="HC0").bse),
        "fit, its table": (lambda: fit()._repr_html_(), other, lambda: peer().summary().as_html()),
        "fit, 200 bootstrap refits": (lambda: fit().bootstrap(RESAMPLES), other, refits),
        "fit, profile interval": (lambda: fit().interval("a"),),
        "fit, quantile residuals": (lambda: fit().residuals,),
    }
    return table(rows, f"Poisson regression, {n:,} x 4")


def mixture(n: int) -> Iterator[Case]:
    rng = np.random.default_rng(6)
    x, q = rng.normal(rng.choice([0, 4], n)), np.linspace(0.001, 0.999, n)
    fit, peer = mle.fit_mixture(x, 2), GaussianMixture(2).fit(x[:, None])
    density = lambda: np.exp(peer.score_samples(x[:, None]))
    rows = {
        "density": (partial(fit.density, x), "scikit-learn", density),
        "cdf": (partial(fit.cdf, x),),
        "quantile": (partial(fit.quantile, q),),
        "profile interval": (partial(fit.interval, "mu1"),),
        "200 bootstrap refits": (partial(fit.bootstrap, RESAMPLES),),
    }
    return table(rows, f"mixture of 2, {n:,}")


def batch(repeats: int) -> Iterator[Case]:
    fits = partial(mle.fit_many, "gamma", data("gamma", 50, repeats))
    rows = {
        "se": (lambda: fits().se,),
        "Wald intervals": (lambda: fits().interval("shape", method="wald"),),
        "profile intervals": (lambda: fits().interval("shape", method="profile"),),
    }
    return table(rows, f"with fit_many, {repeats:,} gamma samples of 50")


def cases() -> Iterator[Case]:
    for n in (100, 200_000):
        for name in FROZEN:
            yield from distribution(name, n)
    for topic in (weibull, exact, regression, mixture, batch):
        yield from topic(100)
        yield from topic(20_000)
