"""Tasks and exercises for lesson 16: categories."""

from functools import cache
from typing import Any

import numpy as np
from numpy.random import RandomState
from scipy import special

import mlecourse as mle
from mlecourse.exercises.kinds import Expression, Function, Number, Words
from mlecourse.language import N_

_PEAS = np.array([9, 3, 3, 1]) / 16
_DEGREES = N_("the degrees of freedom")


def _g(observed: Any, expected: Any) -> float:
    return float(2 * special.xlogy(observed, observed / expected).sum())


def _pearson(observed: Any, expected: Any) -> float:
    return float(((observed - expected) ** 2 / expected).sum())


def _independent(table: np.ndarray) -> np.ndarray:
    return np.outer(table.sum(axis=1), table.sum(axis=0)) / table.sum()


def _tables(g: Any, rng: RandomState) -> list[tuple[np.ndarray]]:
    tables = [rng.randint(4, 16, size=shape) for shape in [(2, 2), (2, 3), (3, 4)]]
    tables[-1][1, 2] = 0
    return [(table,) for table in tables]


def _test(table: np.ndarray, statistic: Any = _g, degrees: int | None = None) -> Any:
    value = statistic(table, _independent(table))
    rows, columns = table.shape
    return value, special.chdtrc(degrees or (rows - 1) * (columns - 1), value)


@cache
def _parents(each_family: bool) -> np.ndarray:
    rows = mle.load("galton")
    rows = rows.drop_duplicates("family") if each_family else rows
    return rows[["father_height_in", "mother_height_in"]].to_numpy().T


def _couples(
    g: Any, statistic: Any = _pearson, each_family: bool = True, short: Any = np.less_equal
) -> tuple[float, float]:
    fathers, mothers = _parents(each_family)
    cell = 2 * short(fathers, g.father) + short(mothers, g.mother)
    table = np.bincount(cell, minlength=4).reshape(2, 2)
    return _independent(table)[0, 0], statistic(table, _independent(table))


def _false_alarms(n: int, p: float) -> np.ndarray:
    """The exact rates of the Wald test and of the score test."""
    x = np.arange(n + 1)
    chances = special.binom(n, x) * p**x * (1 - p) ** (n - x)
    top = n * (x / n - p) ** 2
    return np.array([chances[top > 3.84 * q * (1 - q)].sum() for q in (x / n, p)])


def _small_bag(rng: RandomState) -> dict[str, Any] | None:
    n, p = rng.randint(10, 31), rng.randint(8, 21) / 100
    wald, score = _false_alarms(n, p)
    return {"n": n, "p": p} if wald > 0.1 else None


def _debate(rng: RandomState) -> dict[str, Any]:
    names = ["stay_yes", "stay_no", "to_no", "to_yes"]
    return dict(zip(names, rng.randint([40, 40, 6, 22], [90, 90, 16, 40]), strict=True))


def _change(g: Any, statistic: Any = _g) -> float:
    changed = np.array([g.to_no, g.to_yes])
    return float(statistic(changed, changed.mean()))


TASKS = [
    Number(
        "16.a",
        answer=lambda g: 7,
        digits=2,
        mistakes={
            N_("That is the first cell's gain. Subtract the third cell's loss."): lambda g: 12,
            N_(
                "A cell's slope is its count divided by its probability. Subtract one "
                "slope from the other."
            ): lambda g: 5,
        },
        more_mistakes={
            N_("The third cell loses probability, so subtract its slope."): lambda g: 17,
        },
        hint=N_("The slope for a cell is its count divided by its probability."),
    ),
    Number(
        "16.b",
        answer=lambda g: _g(np.array([30, 10]), 20),
        mistakes={
            N_("That is Pearson's statistic. G uses logarithms."): lambda g: 10,
            N_("The tails are a cell too. Add their term, which is negative."): lambda g: (
                60 * np.log(1.5)
            ),
        },
        more_mistakes={
            N_("Use the natural logarithm, not the one to base 10."): lambda g: (
                _g(np.array([30, 10]), 20) / np.log(10)
            ),
        },
        hint=N_("A fair coin expects 20 in each of the two cells."),
    ),
    Number(
        "16.c",
        answer=lambda g: 6,
        whole=True,
        mistakes={
            N_("That is the cells minus one. Subtract the estimated parameters too."): lambda g: 11,
            N_(
                "The last row's probability is fixed by the others, and so is the last column's."
            ): lambda g: 4,
            N_("That is m, the number of estimated parameters."): lambda g: 5,
        },
        more_mistakes={
            N_("That is k, the number of cells."): lambda g: 12,
            N_("That is k − m. The cells add up to n, which costs one more."): lambda g: 7,
        },
        hint=N_("Three probabilities that add up to 1 are two free parameters."),
    ),
    Number(
        "16.d",
        answer=lambda g: 3.84 / 13.84,
        digits=2,
        mistakes={
            N_("Keep the factor 1 − p on the right side."): lambda g: 0.384,
            N_("That is the lower end. The equation has another solution."): lambda g: 0,
        },
        hint=N_("Put in the estimate 0, and divide both sides by the unknown."),
    ),
]

EXERCISES = [
    Number(
        "16.1",
        draw=lambda rng: {"versions": rng.randint(4, 13)},
        parts=[N_("the number of cells"), _DEGREES],
        answer=lambda g: special.binom([g.versions + 1, g.versions], 2),
        whole=True,
        mistakes={
            N_(
                "The shares of the versions were estimated, and each free one costs a "
                "degree of freedom."
            ): lambda g: special.binom(g.versions + 1, 2) - np.array([0, 1]),
            N_("A pair in the other order is the same type of person."): lambda g: (
                g.versions**2,
                g.versions**2 - g.versions,
            ),
        },
        more_mistakes={
            N_("The shares add up to 1, so one of them is not a free parameter."): lambda g: (
                special.binom([g.versions + 1, g.versions], 2) - np.array([0, 1])
            ),
            N_("A person can also have two copies of the same version."): lambda g: (
                special.binom(g.versions, 2) - np.array([0, g.versions])
            ),
        },
        hint=N_("Count the pairs of equal copies, then the pairs of different ones."),
    ),
    Expression(
        "16.2",
        draw=lambda rng: {"ratio": rng.randint(2, 16)},
        symbols={"x": range(20, 90), "y": range(3, 20), "z": range(10, 60)},
        answer=lambda g, x, y, z: (x + y) / ((g.ratio + 1) * (x + y + z)),
        mistakes={
            N_(
                "That is the saturated model's estimate, which ignores the theory."
            ): lambda g, x, y, z: y / (x + y + z),
            N_("That is the first cell's probability."): lambda g, x, y, z: (
                g.ratio * (x + y) / ((g.ratio + 1) * (x + y + z))
            ),
            N_(
                "The first two cells together have the ratio plus one times the "
                "second's probability."
            ): lambda g, x, y, z: (x + y) / (g.ratio * (x + y + z)),
        },
        hint=N_(
            "Write the first cell's probability in terms of the second's, then "
            "write the constraint."
        ),
    ),
    Function(
        "16.3",
        calls=_tables,
        answer=lambda g, table: _test(table),
        mistakes={
            N_(
                "The degrees of freedom are not the cells minus one: the probabilities "
                "of the rows and columns were estimated."
            ): lambda g, table: _test(table, degrees=table.size - 1),
            N_("That is Pearson's statistic. G uses logarithms."): lambda g, table: _test(
                table, _pearson
            ),
        },
        more_mistakes={
            N_(
                "The p-value is the area to the right of G, which is sf and not cdf."
            ): lambda g, table: (_test(table)[0], 1 - _test(table)[1]),
        },
        hint=N_(
            "np.outer multiplies each row total by each column total. Leave empty "
            "cells out of the sum."
        ),
    ),
    Number(
        "16.4",
        draw=lambda rng: {"father": rng.randint(134, 143) / 2, "mother": rng.randint(124, 132) / 2},
        parts=[N_("the expected count"), N_("Pearson's statistic")],
        answer=_couples,
        mistakes={
            N_(
                "Each couple appears once for each child. Keep one row for each family."
            ): lambda g: _couples(g, each_family=False),
        },
        more_mistakes={
            N_("A parent of exactly that height is not over it. Use >, not >=."): lambda g: (
                _couples(g, short=np.less)
            ),
            N_("That is G. The question asks for Pearson's statistic."): lambda g: _couples(g, _g),
        },
        computer=True,
        hint=N_(
            "Make two arrays of True and False with >, and count each of the four combinations."
        ),
    ),
    Number(
        "16.5",
        draw=_small_bag,
        parts=[N_("the Wald test's share"), N_("the score test's share")],
        answer=lambda g: _false_alarms(g.n, g.p),
        decimals=3,
        noise=0.007,  # five Monte Carlo errors at the largest rate
        mistakes={
            N_(
                "The Wald test divides by the variance at the estimate, and the score "
                "test at the tested value."
            ): lambda g: _false_alarms(g.n, g.p)[::-1],
            N_("Those are the shares that are not rejected."): lambda g: (
                1 - _false_alarms(g.n, g.p)
            ),
        },
        hint=N_("rng.binomial draws all the counts at once."),
    ),
    Number(
        "16.6",
        draw=lambda rng: {"counts": rng.randint([440, 110, 170, 55], [500, 140, 200, 75])},
        parts=[N_("Pearson's statistic"), _DEGREES],
        answer=lambda g: (_pearson(g.counts, g.counts.sum() * _PEAS), 3),
        mistakes={
            N_("That is the student's figure. Use counts, not percentages."): lambda g: (
                _pearson(100 * g.counts / g.counts.sum(), 100 * _PEAS),
                3,
            ),
            N_("The theory gives every probability, so nothing was estimated."): lambda g: (
                _pearson(g.counts, g.counts.sum() * _PEAS),
                2,
            ),
        },
        hint=N_(
            "Would the student's sum change if there were ten times as many peas of each kind?"
        ),
    ),
    Number(
        "16.7",
        draw=_debate,
        parts=[N_("the statistic G"), _DEGREES],
        answer=lambda g: (_change(g), 1),
        mistakes={
            N_(
                "That tests independence. The null model here says only that the two totals match."
            ): lambda g: (_test(np.array([[g.stay_yes, g.to_no], [g.to_yes, g.stay_no]]))[0], 1),
            N_(
                "The null model has two free parameters, and each costs a degree of freedom."
            ): lambda g: (_change(g), 3),
            N_("That is Pearson's statistic. G uses logarithms."): lambda g: (
                _change(g, _pearson),
                1,
            ),
        },
        more_mistakes={
            N_("Subtract the null model's free parameters from the saturated model's."): lambda g: (
                _change(g),
                2,
            ),
        },
        hint=N_(
            "Write each probability of a yes as a sum of two cells. Which two cells must be equal?"
        ),
    ),
    Words(
        "16.8",
        rubric=N_(
            "Four cells and three free parameters leave no degrees of freedom. Such"
            " a model can copy the counts whether or not it is true, so the perfect"
            " fit is no evidence. A test needs more cells, or fewer free "
            "parameters."
        ),
        hint=N_("Count the degrees of freedom."),
    ),
]
