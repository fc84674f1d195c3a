"""A regression's predictors, in coordinates where doubles keep their digits.

Arrays here hold one predictor to a row. The intercept's row of ones, if there is one, comes first.
"""

import math
from typing import Any

import numpy as np

from mlecourse.estimation.newton import identity, invert, solve
from mlecourse.families.sample import Array

EPSILON = float(np.finfo(float).eps)
INDEPENDENT = 1e-3
"""Rows with this much `independence` need no special care."""
ORDINARY = 1e10
"""A row whose mean square is within this factor of 1 needs no other unit."""
ROUNDED_AWAY = 1e-22
"""A row whose variance is below this share of its centre's square may be mostly rounding."""
BLOCK = 12288
"""Rows of data handled at once, so that every temporary array stays in the cache."""
FEW_ROWS, LONG_ROW = 14, 400
"""For `products`: how many rows are few, and how many entries for each of them are long."""


class Design:
    """z = mixing @ ((x - centre) / unit). Ordinary data needs none of these, and z is then x.

    A "point" is a vector of coefficients of z.
    """

    def __init__(
        self, x: Array, has_intercept: bool, centre: Any = None, unit: Any = 1.0, mixing: Any = None
    ) -> None:
        self.x, self.has_intercept = x, has_intercept
        self.centre, self.unit, self.mixing = centre, unit, mixing
        self.z = self.restate(x)
        self.gram = products(self.z)
        self.inverse, self.independence = invert(self.gram)

    def restate(self, x: Array) -> Array:
        """z for any values of the predictors."""
        if self.centre is None:
            return x
        if self.mixing is None:
            z = x - self.centre[:, None]
            return np.divide(z, self.unit[:, None], out=z)
        blocks = np.array_split(x, 1 + x.shape[1] // 1000, axis=1)  # to fit the cache
        return np.hstack([self.combine(self.mixing, block) for block in blocks])

    def standardised(self) -> "Design":
        """Centre at about the median, so that a far outlier leaves the rest their digits."""
        if self.centre is not None:
            return self
        some = np.sort(self.x[:, :: max(1, self.x.shape[1] // 101)])
        centre = some[:, some.shape[1] // 2] * self.has_intercept
        centre[0] = 0
        unit = power_of_two(np.maximum(self.x.max(1) - centre, centre - self.x.min(1)))
        return Design(self.x, self.has_intercept, centre, unit)

    def whitened(self, weights: Array | None = None) -> "Design":
        """The same model, with rows that are orthonormal under the weights."""
        old = self.standardised()
        factor = triangle((old.z if weights is None else old.z * np.sqrt(weights)).T)
        mixing = np.linalg.inv(factor).T @ old.factors(identity(len(factor)))
        return Design(old.x, old.has_intercept, old.centre, old.unit, mixing)

    def some_rows(self, rows: slice) -> "Design":
        x = self.x[:, rows].copy()
        return Design(x, self.has_intercept, self.centre, self.unit, self.mixing)

    @property
    def is_well_conditioned(self) -> bool:
        """Whether z is so far from collinear that neither rounding nor arithmetic matters."""
        squares, size = self.gram.diagonal(), self.x.shape[1]
        if not self.independence > INDEPENDENT:
            return False
        if self.centre is None:
            listed = squares.tolist()
            return bool(size / ORDINARY < min(listed) and max(listed) < size * ORDINARY)
        return bool((squares > size * ROUNDED_AWAY * (self.centre / self.unit) ** 2).all())

    def nearest(self, target: Array, weights: Array | None = None) -> Array:
        """The point whose linear predictor is nearest to the target."""
        if weights is None:
            return self.inverse.dot(self.z.dot(target))
        return solve(products(self.z, weights), self.z.dot(target * weights))[0]

    def level(self, value: float) -> Array:
        """The point whose linear predictor is as near as it can be to one value in every row."""
        if self.has_intercept:
            return identity(len(self.z))[0] * (value / self.z[0, 0])
        return self.nearest(np.full(self.z.shape[1], value))

    def size_of(self, point: Array) -> float:
        """About the length of the largest term in x's own linear predictor."""
        if self.centre is None:
            return math.hypot(*(point * np.sqrt(self.gram.diagonal())).tolist())
        sizes = np.abs(self.factors(point)) @ (1 + np.abs(self.centre / self.unit))
        return float(sizes * math.sqrt(self.x.shape[1]))

    def factors(self, points: Array) -> Array:
        """Points as coefficients of (x - centre) / unit."""
        return points if self.mixing is None else points @ self.mixing

    def to_coefficients(self, size: int) -> Array:
        """The matrix that takes a point to coefficients of x / unit, and leaves what follows it."""
        if self.centre is None:
            return identity(size)
        width, matrix = len(self.x), np.eye(size)
        matrix[:width, :width] = self.factors(identity(width)).T
        if self.has_intercept:  # it is the linear predictor at x = 0, which needs all the digits
            matrix[0, :width] = self.restate(identity(width)[:, :1])[:, 0]
        return matrix

    def combine(self, factors: Array, x: Array, start: Any = 0.0) -> Array:
        """start + factors @ ((x - centre) / unit), as if in twice the precision."""
        total, lost = start, 0.0
        for column, values, centre, unit in zip(factors.T[..., None], x, self.centre, self.unit):
            high, low = _two_sum(values / unit, -centre / unit)
            product, rest = _two_product(column, high)
            total, carry = _two_sum(total, product)
            lost += carry + rest + column * low
        return np.asarray(total + lost)

    def rounding(self) -> Array:
        """The most by which storing x as doubles can have moved each entry of x / unit."""
        whole = ((self.x == np.rint(self.x)) & (np.abs(self.x) < 2.0**53)).all(1)
        return np.where(whole[:, None], 0.0, EPSILON / 2 * np.abs(self.x / self.unit[:, None]))


def blocks(size: int) -> list[slice]:
    return [slice(left, left + BLOCK) for left in range(0, size, BLOCK)]


def products(z: Array, weights: Array | None = None) -> Array:
    """(z * weights) @ z.T, in the way that is quickest for its shape."""
    width, size = z.shape
    if size < LONG_ROW * min(width, FEW_ROWS) or (weights is None and width > FEW_ROWS):
        return (z if weights is None else z * weights).dot(z.T)
    found = np.zeros((width, width))
    for part in blocks(size):
        block, own = z[:, part], None if weights is None else weights[part]
        if width > FEW_ROWS and own is not None and own.min() * own.max() > 0:
            roots = block * np.sqrt(np.abs(own))  # BLAS then forms only half of the products
            found += np.sign(own[0]) * roots.dot(roots.T)
            continue
        for i, row in enumerate(block):
            found[i, i:] += block[i:] @ (row if own is None else row * own)
            found[i:, i] = found[i, i:]
    return found


def triangle(columns: Array) -> Array:
    """The R of a QR factorisation."""
    return np.asarray(np.linalg.qr(columns, "r"))


def power_of_two(size: Any) -> Any:
    """A unit of about this size, by which division is exact."""
    return np.ldexp(0.5, np.frexp(size)[1])


def _two_sum(a: Array, b: Array) -> tuple[Array, Array]:
    """a + b, and exactly what rounding took from it (Knuth)."""
    total = a + b
    part = total - a
    return total, (a - (total - part)) + (b - part)


def _two_product(a: Array, b: Array) -> tuple[Array, Array]:
    """a * b, and exactly what rounding took from it (Dekker)."""
    a_high, b_high = (v * 134217729.0 - (v * 134217729.0 - v) for v in (a, b))
    a_low, b_low, product = a - a_high, b - b_high, a * b
    return product, a_high * b_high - product + a_high * b_low + a_low * b_high + a_low * b_low
