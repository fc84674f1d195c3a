"""The remaining public functions: labels, tables, truncation, own families, data and exercises."""

import contextlib
import io
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import sympy as sp
from lifelines import WeibullFitter
from scipy import stats

import mlecourse as mle
from benchmarks.peers import data
from benchmarks.timing import Case, table
from mlecourse import plots
from mlecourse.exercises.records import signature
from mlecourse.exercises.registry import find

X, SIGMA, THETA = sp.symbols("x sigma theta", positive=True)
ANSWERS = {
    "a number": ("1.1", 0.123),
    "a formula": ("1.3", THETA**2),
    "a function": ("1.4", lambda *_: 0.5),
}


class Rayleigh(stats.rv_continuous):
    def _pdf(self, x: Any) -> Any:
        return x * np.exp(-(x**2) / 2)

    def _logpdf(self, x: Any) -> Any:
        return np.log(x) - x**2 / 2

    def _fitstart(self, x: Any) -> tuple[float, float]:
        return 0, x.mean()  # or scipy would integrate for the moments


def rayleigh() -> Any:
    log_density = sp.log(X / SIGMA**2) - X**2 / (2 * SIGMA**2)
    return mle.Family("rayleigh", log_density, X, {SIGMA: (0, sp.oo)}, (0, sp.oo))


def models(n: int) -> Iterator[Case]:
    x, counts, rng = data("weibull", n), data("poisson", n), np.random.default_rng(7)
    labels, entry = pd.Series(rng.choice(list("ABCD"), n)), x * rng.uniform(0, 1, n)
    own, their_own = rayleigh(), Rayleigh(a=0)
    values, times = np.unique(counts, return_counts=True)

    def g_test() -> Any:
        chances = stats.poisson.pmf(values, np.average(values, weights=times))
        return stats.power_divergence(times, n * chances / chances.sum(), ddof=1, lambda_=0)

    def on_an_edge() -> Any:
        fits = (mle.fit(name, counts) for name in ("poisson", "negative_binomial"))
        return mle.likelihood_ratio_test(*fits)

    rows = {
        "fit, categorical": (
            partial(mle.fit, "categorical", labels),
            "pandas",
            partial(labels.value_counts, normalize=True),
        ),
        "fit, weibull with late entry": (
            lambda: mle.fit("weibull", x, truncated=(entry, None)).se,
            "lifelines",
            lambda: WeibullFitter().fit(x, entry=entry),
        ),
        "fit, your own Family": (
            partial(mle.fit, own, x),
            "scipy, your own rv_continuous",
            partial(their_own.fit, x, floc=0),
        ),
        "fit and goodness_of_fit, a Poisson frequency table": (
            lambda: mle.goodness_of_fit(mle.fit("poisson", values, times)),
            "scipy, with no pooling",
            g_test,
        ),
        "goodness_of_fit, weibull": (partial(mle.goodness_of_fit, mle.fit("weibull", x)),),
        "two fits and their simulated test, Poisson or negative binomial": (on_an_edge,),
        "rounding_step": (partial(mle.rounding_step, x.round(2)),),
        "between": (partial(mle.between, entry, x),),
    }
    return table(rows, f"{n:,}")


def bounds(n: int) -> Iterator[Case]:
    x = data("lognormal", n).round(2)
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "wells.csv")
        pd.DataFrame({"well": range(n), "level": np.where(x < 2, "<2", x)}).to_csv(
            file, index=False
        )

        def by_pandas() -> Any:
            cells = pd.read_csv(file)["level"]
            high = pd.to_numeric(cells.str.lstrip("<"))
            return high.mask(cells.str.startswith("<"), -np.inf), high

        yield Case(f"read_rows, {n:,}", partial(mle.read_rows, file, "level"), "pandas", by_pandas)


def quietly(*calls: Any) -> None:
    with contextlib.redirect_stdout(io.StringIO()):
        for call in calls:
            call()


def course() -> Iterator[Case]:
    shipped = Path(mle.__file__).parent / "data" / "sets" / "galton.csv"
    columns = {"n": range(20), "estimate": np.linspace(0, 1, 20)}
    handout = {"assignment": "a", "exercises": {"1.1": signature(find("1.1"))}, "release": ""}
    seeds = map(str, range(10**9))  # new numbers each time, since those of a seed are kept
    fresh = lambda: mle.practise(next(seeds))
    rows = {
        "load": (partial(mle.load, "galton"), "pandas", partial(pd.read_csv, shipped)),
        "source": (lambda: repr(mle.source("galton")),),
        "plots.table, 20 rows": (
            partial(quietly, partial(plots.table, columns)),
            "pandas",
            lambda: [form(pd.DataFrame(columns)) for form in (repr, pd.DataFrame.to_html)],
        ),
        "declaring a Family": (rayleigh,),
        "set_language, there and back": (lambda: [*map(mle.set_language, ("zh", "en"))],),
        "practise and given": (partial(quietly, fresh, partial(mle.given, "1.1")),),
        "homework, check and answers": (
            partial(
                quietly,
                lambda: mle.homework(next(seeds), **handout),
                partial(mle.check, "1.1", 0.123),
                mle.answers,
                mle.practise,
            ),
        ),
    }
    for kind, answer in ANSWERS.items():
        rows[f"check, {kind}"] = (partial(quietly, fresh, partial(mle.check, *answer)),)
    return table(rows)


def cases() -> Iterator[Case]:
    for n in (100, 100_000):
        yield from models(n)
        yield from bounds(n)
    yield from course()
