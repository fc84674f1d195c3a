"""Each family in its peers' terms, and data to time it on."""

from collections.abc import Callable
from typing import Any

import numpy as np
import statsmodels.api as sm
from scipy import stats

import mlecourse as mle
from benchmarks.timing import fastest

NO_LOCATION = {"floc": 0}
PEERS: dict[str, tuple[Any, dict[str, float], dict[str, float]]] = {
    "normal": (stats.norm, {}, {"mu": 5, "sigma": 2}),
    "lognormal": (stats.lognorm, NO_LOCATION, {"mu": 1, "sigma": 0.6}),
    "exponential": (stats.expon, NO_LOCATION, {"rate": 0.5}),
    "gamma": (stats.gamma, NO_LOCATION, {"shape": 2.5, "rate": 0.5}),
    "beta": (stats.beta, NO_LOCATION | {"fscale": 1}, {"a": 2, "b": 5}),
    "weibull": (stats.weibull_min, NO_LOCATION, {"shape": 2, "scale": 3}),
    "uniform": (stats.uniform, {}, {"low": 1, "high": 4}),
    "laplace": (stats.laplace, {}, {"loc": 5, "scale": 2}),
    "cauchy": (stats.cauchy, {}, {"loc": 5, "scale": 2}),
    "logistic": (stats.logistic, {}, {"loc": 5, "scale": 2}),
    "student_t": (stats.t, {}, {"df": 4, "loc": 5, "scale": 2}),
    "gumbel": (stats.gumbel_r, {}, {"loc": 5, "scale": 2}),
    "pareto": (stats.pareto, NO_LOCATION, {"shape": 3, "scale": 2}),
}
COUNTS: dict[str, dict[str, float]] = {
    "bernoulli": {"p": 0.3},
    "binomial": {"p": 0.3, "trials": 10},
    "geometric": {"p": 0.3},
    "poisson": {"rate": 4},
    "negative_binomial": {"mean": 6, "size": 1.5},
}
PARAMS = {name: params for name, (_peer, _options, params) in PEERS.items()} | COUNTS
FIXED = {"binomial": {"trials": 10}}

# For counts, statsmodels with only an intercept is quicker than the search of `scipy.stats.fit`.
COUNT_MODELS: dict[str, Callable[[Any, Any], Any]] = {
    "bernoulli": lambda x, ones: sm.Logit(x, ones, check_rank=False),
    "binomial": lambda x, ones: sm.GLM(np.c_[x, 10 - x], ones, sm.families.Binomial()),
    "geometric": lambda x, ones: sm.NegativeBinomial(x - 1, ones, "geometric", check_rank=False),
    "poisson": lambda x, ones: sm.Poisson(x, ones, check_rank=False),
    "negative_binomial": lambda x, ones: sm.NegativeBinomial(x, ones, check_rank=False),
}


def scipy_fit(name: str) -> Callable[[Any], Any]:
    """scipy's fit at its best: with the location fixed where the family has none."""
    peer, options, _params = PEERS[name]
    return lambda x: peer.fit(x, **options)


def peer_fit(name: str, n: int) -> tuple[str, Callable[[Any], Any]]:
    """The name of the quickest peer for samples of about this size, and its fit."""
    if name in PEERS:
        return "scipy", scipy_fit(name)

    def fit(x: Any, method: str) -> Any:
        model = COUNT_MODELS[name](x, np.ones(len(x)))
        return model.fit(method=method, disp=0, skip_hessian=True)

    trial = data(name, min(n, 20_000))
    methods = ["newton", "bfgs", "lbfgs", *["IRLS"] * (name == "binomial")]
    best, _call = fastest({each: lambda each=each: fit(trial, each) for each in methods})
    return f"statsmodels, {best}", lambda x: fit(x, best)


def data(name: str, n: int, repeats: int | None = None) -> Any:
    return mle.simulate(name, n, repeats, 1, **PARAMS[name])
