"""Why a regression has no maximum: its columns are collinear, or they separate the values."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from mlecourse.families.sample import Array
from mlecourse.language import _
from mlecourse.models.regression.design import EPSILON, Design, triangle
from mlecourse.models.regression.surface import Response

NO_PART = 1e-7
"""A predictor that gives less than this share of another is not named as collinear with it."""
QUICK_LOOK = 400


def collinearity(design: Design, names: Sequence[str]) -> str | None:
    """The reason, if the columns are collinear."""
    count, rows = design.x.shape
    if rows < count:
        reason = _(
            "there are {count} coefficients and only {rows} rows, so the columns are collinear "
            "and many sets of coefficients fit equally well. Use fewer columns, or more rows."
        )
        return reason.format(count=count, rows=rows)
    if not (found := dependencies(design)):
        return None
    reasons = []
    for column, others in list(found.items())[:5]:
        if others:
            reason = _("The column {name!r} is collinear with {others}: they determine it exactly.")
        else:
            reason = _("The column {name!r} is constant, so it is collinear with the intercept.")
        reasons.append(reason.format(name=names[column], others=_listed(others, names)))
    reason = _(
        "many sets of coefficients fit equally well. {reasons} Leave out {columns}. "
        "(An intercept is always added, so k categories need only k - 1 columns.)"
    )
    return reason.format(reasons=" ".join(reasons), columns=_listed(list(found), names))


def dependencies(design: Design) -> dict[int, list[int]]:
    """Each row of x that earlier ones give to within rounding, and the predictors among those.

    The remainder is measured against what rounding could have left, not against a fixed condition
    number. So x1 + x2 typed to two decimals at an offset of 1e9 is collinear, while the powers of
    a tenth-degree polynomial are not.
    """
    design = design.standardised()
    lengths = np.sqrt(design.gram.diagonal())
    noise = 16 * np.linalg.norm(design.rounding(), axis=1) + 16 * EPSILON * lengths
    whole = triangle(design.z.T)
    kept: list[int] = []
    found: dict[int, list[int]] = {}
    for row in range(len(lengths)):
        size = len(kept)
        # While no row has been dropped, the triangle of the whole serves for each leading part.
        part = triangle(whole[:, [*kept, row]]) if found else whole
        factors = np.linalg.solve(part[:size, :size], part[:size, size])
        remainder = abs(part[size, size]) if size < len(part) else 0.0
        allowed = noise[row] + np.abs(factors) @ noise[kept]
        if remainder > allowed:
            kept.append(row)
        else:
            needed = np.abs(factors) * lengths[kept] > max(allowed, NO_PART * lengths[row])
            found[row] = [k for k, used in zip(kept, needed) if used and k >= design.has_intercept]
    return found


def spans(design: Design, extra: Sequence[Array]) -> bool:
    """Whether each extra row is a combination of the design's."""
    both = Design(np.vstack([design.x, *extra]), design.has_intercept)
    return len(dependencies(both)) >= len(extra)


def separation(response: Response, design: Design, names: Sequence[str]) -> str | None:
    """The reason, if eta can move for ever in a way that makes no observation less likely."""
    family, support = response.family, response.family.widest_support
    is_known = response.on == family.recipe.shifts and response.sample.window is None
    if not (is_known and design.has_intercept):
        return None
    low, high = response.sample.intervals
    if family.discrete:
        top: Any = [response.given[name] for name in family.ends] or [support.high]
        at_top, at_bottom = low == top[0], low == support.low
    else:
        at_top, at_bottom = high == np.inf, low == -np.inf
    blamed = _separating_rows(design.x, at_top * 1.0 - at_bottom)
    if blamed is None:
        return None
    if not family.discrete:
        reason = _(
            "a group of rows in which every value is censored is separated from the rest by "
            "{columns}. The likelihood keeps rising as that group moves further away. Leave out "
            "a column, or merge rare categories."
        )
    elif not blamed:
        reason = _(
            "every y is {value:g}, so the likelihood keeps rising as the intercept moves away "
            "from 0. With no variation in y, the predictors have nothing to explain."
        )
    elif at_top.any():
        reason = _(
            "the 0s and 1s are separated by {columns}: apart from ties, a dividing line has all "
            "the 0s on one side and all the 1s on the other. The likelihood keeps rising as the "
            "coefficients grow. Leave out a column, merge rare categories, or add a penalty."
        )
    else:
        reason = _(
            "a group of rows in which every count is {least:g} is separated from the rest by "
            "{columns}. The likelihood keeps rising as that group's mean falls towards {least:g}. "
            "Leave out a column, merge rare categories, or add a penalty."
        )
    columns = _listed(blamed, names) or "intercept"
    return reason.format(columns=columns, value=low[0], least=support.low)


def _listed(rows: Sequence[int], names: Sequence[str]) -> str:
    return ", ".join(repr(names[row]) for row in rows)


def _separating_rows(x: Array, signs: Array) -> list[int] | None:
    """None if there is a maximum. Otherwise the predictors that are to blame.

    `signs` is 1 where a larger linear predictor is always better, -1 where a smaller one is, and
    0 where neither is: such as a positive count, which pins the predictor from both sides.
    """
    rest, blamed = list(range(1, len(x))), []
    while _separates(x[[0, *rest]], signs):
        needed = rest
        for row in reversed(rest):
            fewer = [each for each in needed if each != row]
            if _separates(x[[0, *fewer]], signs):
                needed = fewer
        if not needed:
            return []
        blamed += needed
        rest = [each for each in rest if each not in needed]
    return sorted(blamed) or None


def _separates(x: Array, signs: Array) -> bool:
    """Whether some direction d has a·d >= 0 for every a, a row's predictors times its sign.

    By Stiemke's lemma, there is no such d exactly when the vectors cancel with positive weights.
    Non-negative least squares finds how nearly they can, with weights of at least 1. In orthonormal
    coordinates the remainder is either 0 or at least 1, so the decision has no fine tolerance.
    """
    some = np.s_[:: max(1, len(signs) // max(QUICK_LOOK, 20 * len(x)))]
    few = Design(x[:, some], True).standardised()
    if few.is_well_conditioned:  # if these few overlap, all the rows do
        z = np.linalg.solve(np.linalg.cholesky(few.gram), few.z)
        if _remainder(z, signs[some], np.full(z.shape[1], 1e-6)) < 0.5:
            return False
    design = Design(x, True).whitened()
    moved = np.abs(design.mixing) @ design.rounding()
    noise = 4 * np.linalg.norm(moved, axis=0) + 64 * EPSILON * np.linalg.norm(design.z, axis=0)
    return _remainder(design.z, signs, noise) >= 0.5


def _remainder(z: Array, signs: Array, noise: Array) -> float:
    """How far the vectors are from cancelling, when each may be wrong by its `noise`.

    The last row charges each weight for the error that it magnifies. Without it, points that tie
    but for rounding would seem to overlap.
    """
    from scipy.optimize import nnls

    pinned = signs == 0
    vectors = np.vstack([z * signs, noise])[:, ~pinned]
    if pinned.any():  # only the space that these rows span matters, in both directions
        basis = triangle(z[:, pinned].T).T
        error = np.full(2 * basis.shape[1], np.linalg.norm(noise[pinned]))
        vectors = np.hstack([vectors, np.vstack([np.hstack([basis, -basis]), error])])
    target = np.append(-(z @ signs), 0.0)
    # Aiming below zero makes that charge start at once, so nnls does not chase rounding errors.
    aim = np.append(target[:-1], -1.0)
    weights = nnls(vectors, aim, maxiter=100 * len(target) + 1000)[0]
    # The norm that nnls reports is 0 once it has used as many vectors as there are rows.
    return float(np.linalg.norm(vectors @ weights - target))
