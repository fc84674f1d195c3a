"""Each model plot as far as its PNG, against the few lines of matplotlib and scipy that it saves.

The peer's figure has the same size and style, and is saved as a notebook saves one. Both sides
start from a finished fit.
"""

import contextlib
import io
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import matplotlib
import numpy as np
from matplotlib import pyplot
from scipy import stats

import mlecourse as mle
from benchmarks.peers import data
from benchmarks.timing import Case, table
from mlecourse import plots


def ours(plot: Callable[[], object]) -> None:
    with contextlib.redirect_stdout(io.StringIO()):
        plot()
        plots.show("A figure.")


def plain(draw: Callable[[Any], object]) -> None:
    figure, ax = pyplot.subplots(figsize=(7, 4))
    draw(ax)
    ax.set(title="What the figure shows", xlabel="value", ylabel="height")
    if ax.get_legend_handles_labels()[0]:
        ax.legend()
    figure.savefig(io.BytesIO(), format="png", bbox_inches="tight")
    pyplot.close(figure)


def figures(n: int) -> Iterator[Case]:
    rng = np.random.default_rng(8)
    x, counts, stops = data("weibull", n), data("poisson", n), rng.uniform(0, 8, n)
    times, censored = np.minimum(x, stops), x > stops
    fit, count_fit = mle.fit("weibull", x), mle.fit("poisson", counts)
    censored_fit = mle.fit("weibull", times, censored=censored)
    line = mle.regress("linear", stops, stops + rng.normal(size=n))
    model, t = stats.weibull_min(2, scale=3), np.linspace(0, x.max(), 300)
    side = 40 if n < 1000 else 8
    shapes, scales = np.linspace(1.5, 2.5, side), np.linspace(2.5, 3.5, side)

    def heights(scale: float) -> list[float]:
        return [stats.weibull_min.logpdf(x, shape, scale=scale).sum() for shape in shapes]

    def histogram(ax: Any) -> None:
        ax.hist(x, 30, density=True, label="data")
        ax.plot(t, model.pdf(t), label="model")

    def qq(ax: Any) -> None:
        ax.plot(model.ppf((np.arange(n) + 0.5) / n), np.sort(x), "o")
        ax.axline((0, 0), slope=1, label="agreement")

    def rootogram(ax: Any) -> None:
        seen = np.sqrt(np.bincount(counts))
        expected = np.sqrt(n * stats.poisson.pmf(values := np.arange(seen.size), 4))
        ax.bar(values, seen, bottom=expected - seen, label="observed")
        ax.plot(values, expected, "o-", label="expected")

    def survival(ax: Any) -> None:
        stats.ecdf(stats.CensoredData.right_censored(times, censored)).sf.plot(ax, label="data")
        ax.plot(t, model.sf(t), label="model")

    def residuals(ax: Any) -> None:
        ax.plot(line.linear_predictor, line.residuals, "o")
        ax.axhline(1.96, label="95%")

    def curve(ax: Any) -> None:
        ax.plot(shapes, heights(3), label="log-likelihood")

    def contours(ax: Any) -> None:
        surface = [heights(scale) for scale in scales]
        ax.contourf(shapes, scales, surface)
        ax.clabel(ax.contour(shapes, scales, surface))
        ax.plot(2, 3, "+", label="highest")

    def profile(ax: Any) -> None:
        fits = [stats.weibull_min.fit(x, floc=0, f0=shape) for shape in shapes]
        ax.plot([-stats.weibull_min.nnlf(params, x) for params in fits], label="profile")

    def estimates(ax: Any) -> None:
        ax.hist(x, 30, density=True, label="estimates")
        ax.axvline(x.mean(), label="mean")
        ax.axvline(3, label="truth")

    likelihood = {"family": "weibull", "data": x, "shape": shapes}
    pairs = {
        "fit_over_data": (partial(plots.fit_over_data, fit), histogram),
        "qq": (partial(plots.qq, fit), qq),
        "rootogram": (partial(plots.rootogram, count_fit), rootogram),
        "survival": (partial(plots.survival, censored_fit), survival),
        "residuals": (partial(plots.residuals, line), residuals),
        "likelihood_curve": (partial(plots.likelihood_curve, **likelihood, scale=3), curve),
        "likelihood_contours": (
            partial(plots.likelihood_contours, **likelihood, scale=scales),
            contours,
        ),
        "profile": (partial(plots.profile, fit, "shape"), profile),
        "sampling_distribution": (partial(plots.sampling_distribution, x, 3), estimates),
        "axes and show": (
            lambda: plots.axes("Your own points", xlabel="x", ylabel="y").plot(x, stops, "."),
            lambda ax: ax.plot(x, stops, "."),
        ),
    }
    rows = {
        f"plots.{name}": (partial(ours, plot), "matplotlib and scipy", partial(plain, draw))
        for name, (plot, draw) in pairs.items()
    }
    return table(rows, f"{n:,}")


def panels(count: int) -> Case:
    def plain_panels() -> None:
        figure, grid = pyplot.subplots(1, count, figsize=(9.2, 3.3))
        for ax in grid:
            ax.plot([1, 3, 2])
        figure.savefig(io.BytesIO(), format="png", bbox_inches="tight")
        pyplot.close(figure)

    draw = lambda: [ax.plot([1, 3, 2]) for ax in plots.panels(count)]
    return Case(f"plots.panels, {count}", partial(ours, draw), "matplotlib", plain_panels, target=2)


def cases() -> Iterator[Case]:
    matplotlib.use("agg")
    yield from figures(200)
    yield panels(3)
    yield from figures(1_000_000)
