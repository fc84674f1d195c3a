"""Tasks and exercises for lesson 19: several measurements at once."""

from functools import cache
from typing import Any

import numpy as np
from numpy.random import RandomState

import mlecourse as mle
from mlecourse.exercises.kinds import Choice, Expression, Function, Number, Words
from mlecourse.language import N_

REPEATS = 40_000


def _bird(rng: RandomState) -> dict[str, Any]:
    return {
        "sd": 10 * rng.randint(30, 60),
        "rho": rng.randint(40, 86) / 100,
        "bill": rng.randint(42, 48),
    }


def _mean_mass(g: Any) -> float:
    return float(4000 + g.rho * g.sd / 3 * (g.bill - 40))


def _sd_left(g: Any) -> float:
    return float(g.sd * np.sqrt(1 - g.rho**2))


def _labelled(g: Any, rng: RandomState) -> list[tuple[np.ndarray, np.ndarray]]:
    calls = []
    for sizes, columns in [((3, 6), 2), ((4, 3, 7), 3)]:
        labels = rng.permutation(np.repeat(range(len(sizes)), sizes))
        calls.append((rng.randint(0, 9, size=(len(labels), columns)) + 4 * labels[:, None], labels))
    return calls


def _matrices(rows: np.ndarray, labels: np.ndarray, ddof: int = 0) -> list[np.ndarray]:
    return [np.cov(rows[labels == k].T, ddof=ddof) for k in np.unique(labels)]


def _shared(rows: np.ndarray, labels: np.ndarray, ddof: int = 0) -> Any:
    return np.average(_matrices(rows, labels, ddof), axis=0, weights=np.bincount(labels))


@cache
def _gentoos() -> np.ndarray:
    gentoos = mle.load("penguins").query("species == 'Gentoo'")
    return gentoos[["bill_depth_mm", "flipper_length_mm"]].to_numpy()


def _squared_distance(g: Any, correlated: bool = True) -> float:
    rows = _gentoos()
    x, y = (np.array([g.depth, g.flipper]) - rows.mean(axis=0)) / rows.std(axis=0)
    rho = np.corrcoef(rows.T)[0, 1] if correlated else 0
    return float(x**2 + (y - rho * x) ** 2 / (1 - rho**2))


def _odds_of_one_column(g: Any) -> float:
    return float((g.reported / (1 - g.reported)) ** (1 / g.copies))


def _freedom(g: Any) -> np.ndarray:
    """The degrees of freedom that each measurement's regression leaves."""
    return np.arange(g.n - 1, g.n - g.d - 1, -1)


def _determinant(g: Any) -> float:
    return float(np.prod(_freedom(g) / g.n))


def _determinant_noise(g: Any) -> float:
    """Five Monte Carlo errors of a product of independent chi-squared variables."""
    return float(5 * _determinant(g) * np.sqrt((np.prod(1 + 2 / _freedom(g)) - 1) / REPEATS))


TASKS = [
    Number(
        "19.a",
        answer=lambda g: 13 / 3,
        mistakes={
            N_("That divides by n − 1. The MLE divides by the number of birds."): lambda g: 13 / 2,
            N_("That is the sum of the products. Now take their average."): lambda g: 13,
            N_("Subtract each measurement's mean before you multiply."): lambda g: 40 / 3,
        },
        more_mistakes={
            N_("That is the correlation. Do not divide by the standard deviations."): lambda g: (
                13 / 14
            ),
        },
        hint=N_("Find the two means. Then average the products of the distances from them."),
    ),
    Number(
        "19.b",
        answer=lambda g: 0.024 / 0.038,
        mistakes={
            N_("That treats the two species as equally common."): lambda g: 0.8,
            N_("That is the top of the fraction. Divide by the sum for both species."): lambda g: (
                0.024
            ),
            N_("That is the probability of an Adélie."): lambda g: 0.014 / 0.038,
        },
        hint=N_("Multiply each density by its species' share."),
    ),
    Number(
        "19.c",
        answer=lambda g: 91,
        whole=True,
        mistakes={
            N_("That counts each covariance twice. The matrix is symmetric."): lambda g: 169,
            N_("Those are the covariances. Count the variances too."): lambda g: 78,
        },
        more_mistakes={
            N_("The means are not part of the matrix."): lambda g: 104,
        },
        hint=N_("Count the diagonal, then the entries above it."),
    ),
]

EXERCISES = [
    Choice(
        "19.1",
        options={
            "within": N_("Height and weight are independent among adults, and among children."),
            "overall": N_("Height and weight are independent among all the people together."),
            "variances": N_("Adults and children have the same variances."),
            "shares": N_("Adults and children are equally common."),
        },
        answer="within",
        mistakes={
            "overall": N_(
                "In the model, a tall person is probably an adult, and so probably heavy."
            ),
            "variances": N_("It is LDA that shares one covariance matrix between the classes."),
            "shares": N_("The shares are estimated from the sample."),
        },
        hint=N_("Whose covariances does it set to zero?"),
    ),
    Number(
        "19.2",
        draw=_bird,
        parts=[N_("the mean mass"), N_("its standard deviation")],
        answer=lambda g: (_mean_mass(g), _sd_left(g)),
        mistakes={
            N_("Knowing the bill leaves less variance in the mass."): lambda g: (
                _mean_mass(g),
                g.sd,
            ),
            N_("The second is a variance. Take its square root."): lambda g: (
                _mean_mass(g),
                _sd_left(g) ** 2,
            ),
            N_("The correlation has no units, so it is not the slope."): lambda g: (
                4000 + g.rho * (g.bill - 40),
                _sd_left(g),
            ),
        },
        hint=N_("Find the covariance, then solve the lesson's equations (1) for w and τ."),
    ),
    Expression(
        "19.3",
        draw=lambda rng: {"c": rng.randint(2, 12)},
        symbols={"x": (0.5, 4)},
        answer=lambda g, x: -np.log(g.c) + x**2 * (1 - 1 / g.c**2) / 2,
        mistakes={
            N_("The factors 1 / σ in front of the two densities do not cancel."): lambda g, x: (
                x**2 * (1 - 1 / g.c**2) / 2
            ),
            N_("The variance of class 1 is c², and its standard deviation is c."): lambda g, x: (
                -np.log(g.c) / 2 + x**2 * (1 - 1 / g.c) / 2
            ),
        },
        hint=N_("Subtract the log-density of class 0 from that of class 1."),
    ),
    Function(
        "19.4",
        calls=_labelled,
        answer=lambda g, rows, labels: _shared(rows, labels),
        mistakes={
            N_("Measure each row from the mean of its own class."): lambda g, rows, labels: np.cov(
                rows.T, ddof=0
            ),
            N_("A larger class must count for more in the average."): lambda g, rows, labels: (
                np.mean(_matrices(rows, labels), axis=0)
            ),
            N_(
                "That is the unbiased estimate. The MLE divides by the number of rows."
            ): lambda g, rows, labels: (
                _shared(rows, labels) * len(rows) / (len(rows) - labels.max() - 1)
            ),
        },
        more_mistakes={
            N_("np.cov divides by n − 1 unless you pass ddof=0."): lambda g, rows, labels: _shared(
                rows, labels, ddof=1
            ),
        },
        hint=N_("rows[labels == k] picks out one class. Subtract its mean from its rows."),
    ),
    Number(
        "19.5",
        draw=lambda rng: {"depth": rng.randint(158, 169) / 10, "flipper": rng.randint(205, 212)},
        answer=lambda g: np.sqrt(_squared_distance(g)),
        mistakes={
            N_("That is D². Take its square root."): _squared_distance,
            N_("That ignores the correlation. Use the whole covariance matrix."): lambda g: np.sqrt(
                _squared_distance(g, correlated=False)
            ),
            N_("np.cov divides by n − 1 unless you pass ddof=0."): lambda g: np.sqrt(
                _squared_distance(g) * (1 - 1 / len(_gentoos()))
            ),
        },
        hint=N_(
            "Subtract the means, and multiply by the inverse of the covariance "
            "matrix on both sides."
        ),
    ),
    Number(
        "19.6",
        draw=lambda rng: {"copies": rng.randint(3, 7), "reported": rng.randint(950, 999) / 1000},
        answer=lambda g: _odds_of_one_column(g) / (1 + _odds_of_one_column(g)),
        mistakes={
            N_("Those are the odds. Turn them into a probability."): _odds_of_one_column,
            N_("It is the odds that were multiplied, not the probabilities."): lambda g: (
                g.reported ** (1 / g.copies)
            ),
        },
        more_mistakes={
            N_(
                "That is the student's figure, which counts the same evidence several times."
            ): lambda g: g.reported,
        },
        hint=N_("Each column multiplies the odds by the same likelihood ratio."),
    ),
    Words(
        "19.7",
        rubric=N_(
            "With fewer messages than measurements, each covariance matrix is "
            "singular and there is no MLE. The same is true of LDA's shared matrix."
            " Use a model with fewer parameters, such as naive Bayes, or a penalty,"
            " or fewer measurements, and judge by held-out data."
        ),
        hint=N_("Compare n with d, for one class and for both together."),
    ),
    Number(
        "19.8",
        draw=lambda rng: {"n": rng.randint(7, 16), "d": rng.randint(3, 6)},
        answer=_determinant,
        digits=2,
        noise=_determinant_noise,
        mistakes={
            N_("Those matrices divide by n − 1, but the MLE divides by n."): lambda g: np.prod(
                _freedom(g) / (g.n - 1)
            ),
            N_(
                "That is the determinant of the average matrix. Average the determinants."
            ): lambda g: (1 - 1 / g.n) ** g.d,
        },
        hint=N_("For one sample, use np.linalg.det(np.cov(sample.T, ddof=0))."),
    ),
]
