"""`regress` against the peer's fastest route, both with standard errors."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import statsmodels.api as sm
from lifelines import WeibullAFTFitter

import mlecourse as mle
from benchmarks.timing import Case, fastest

SIZES = ((100, 3), (3000, 6), (20_000, 40), (100_000, 10))


def ours(kind: str, x: Any, y: Any, **options: Any) -> Any:
    return mle.regress(kind, x, y, **options).se


def routes(kind: str, design: Any, y: Any) -> dict[str, Callable[[], Any]]:
    if kind == "linear":
        return {method: lambda m=method: sm.OLS(y, design).fit(m).bse for method in ("pinv", "qr")}
    models = {"logistic": sm.Logit, "poisson": sm.Poisson, "negative_binomial": sm.NegativeBinomial}
    model = partial(models[kind], y, design, check_rank=False)
    found = {
        method: lambda method=method: model().fit(method=method, disp=0, maxiter=200).bse
        for method in ("newton", "bfgs", "lbfgs")
    }
    if kind != "negative_binomial":
        family = sm.families.Binomial() if kind == "logistic" else sm.families.Poisson()
        found["GLM"] = lambda: sm.GLM(y, design, family).fit().bse
    return found


def cases() -> Iterator[Case]:
    rng = np.random.default_rng(0)
    draws = {
        "linear": rng.normal,
        "logistic": lambda eta: rng.logistic(size=len(eta)) < eta,
        "poisson": lambda eta: rng.poisson(np.exp(eta)),
        "negative_binomial": lambda eta: rng.poisson(rng.gamma(1.5, 3 * np.exp(eta))),
        "weibull": lambda eta: np.exp(eta) * rng.weibull(1.5, len(eta)),
    }
    for kind, draw in draws.items():
        for rows, columns in SIZES:
            x = rng.normal(size=(rows, columns))
            y = draw(0.3 + x @ np.linspace(0.5, -0.5, columns) * min(1, 10 / columns)).astype(float)
            work = f"{kind} regression, {rows:,} x {columns}"
            if kind != "weibull":
                name, peer = fastest(routes(kind, sm.add_constant(x), y))
                yield Case(work, partial(ours, kind, x, y), f"statsmodels, {name}", peer, 2)
                table, column = pd.DataFrame(x).add_prefix("x"), pd.Series(y)
                name, peer = fastest(routes(kind, sm.add_constant(table), column))
                from_table = partial(ours, kind, table, column)
                yield Case(f"{work}, DataFrame", from_table, f"statsmodels, {name}", peer, 2)
                continue
            stops = rng.uniform(0, 6, rows)
            table = pd.DataFrame(x).add_prefix("x").assign(t=np.minimum(y, stops), seen=y < stops)
            censored = partial(ours, kind, x, table["t"], censored=~table["seen"])
            peer = partial(WeibullAFTFitter().fit, table, "t", "seen")
            yield Case(f"censored {work}", censored, "lifelines", peer, 10)
