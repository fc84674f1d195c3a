"""Find a regression's maximum, or say why there is none."""

from collections.abc import Iterator, Sequence

import numpy as np

from mlecourse.estimation.likelihood import no_estimate
from mlecourse.estimation.newton import FINAL_GAIN, Derivatives, climb, invert
from mlecourse.families import get_family
from mlecourse.families.sample import Array
from mlecourse.language import _
from mlecourse.models.regression.design import Design
from mlecourse.models.regression.refusals import collinearity, separation
from mlecourse.models.regression.starts import first_guesses, least_absolute, least_squares
from mlecourse.models.regression.surface import Objective, PlainObjective, Response, Solution
from mlecourse.models.search import AT_LIMIT
from mlecourse.models.simplex import simplex_search

MANY_ROWS, THINNING = 2000, 13
"""With so many rows for each coefficient, a climb starts on every THINNING-th row."""
ROUGH_GAIN = 1e-3
WIDE, MANY_PRODUCTS = 9, 1e6
"""With so many coefficients, and products in a Hessian, the Hessians would take most time."""
LEAST_INDEPENDENCE = 1e-7
"""Below this, rounding may have spoilt the information matrix."""
SHORT_MOVE, NO_MOVE = 0.1, 2e-6
"""Changes in eta. Under separation every Newton step moves some row by 1, so a short last step
proves that there is a maximum. After one that is longer than NO_MOVE, the Hessian is renewed,
so a standard error is right to six digits."""
FAR_MOVE = 5.0
"""After a constant's log has moved this far, the data is standardised again."""


def solve(label: str, response: Response, design: Design, names: Sequence[str]) -> Solution:
    """The maximum, a refusal if a reason is known, or else where a search ended."""
    if not design.is_well_conditioned:
        design = design.standardised()
        if not design.is_well_conditioned:
            if reason := collinearity(design, names):
                no_estimate(label, reason)
            design = design.whitened()
    recipe, sample = response.family.recipe, response.sample
    has_formula = sample.complete and response.on == recipe.shifts
    has_formula = has_formula and not any(map(np.ndim, response.given.values()))
    if recipe.normal_values and has_formula:
        best = least_squares(response, design, recipe.normal_values(sample.x))
        if not best.found:
            reason = _(
                "the predictors fit y perfectly, so the likelihood grows without bound as sigma "
                "shrinks to 0. Check that y is not constant, and was not computed from them."
            )
            no_estimate(label, reason)
        return best
    if recipe.corners:
        search = least_absolute if has_formula else _without_derivatives
        return search(response, design.standardised())

    ends: list[Solution] = []
    for start in _starts(response, design):
        end = _climb(start)
        if not (end.found or ends) and (reason := separation(response, design, names)):
            no_estimate(label, reason)
        ends.append(end)
        if (end.found or _is_at_limit(end)) and not recipe.heavy_tailed:
            break
    best = _best(ends)
    for _attempt in range(6):
        if best.found or _is_at_limit(best) or _height(best) == -np.inf:
            break
        try:
            best = _climb(_reweighted(best))
        except np.linalg.LinAlgError:  # too few rows count at all
            break
    if (limit := recipe.limit) and any(map(_is_at_limit, [best, *ends])):
        family, on = get_family(limit.family), limit.renamed[response.on]
        simpler = Response(family, on, sample, limit.params(response.given), response.offset)
        edge = solve(label, simpler, design, names)
        return _best([edge, best]) if edge.found else best
    return best


def _height(solution: Solution) -> float:
    found = Objective(solution).loglik()
    return found if np.isfinite(found) else -np.inf


def _best(ends: list[Solution]) -> Solution:
    ends = [end for end in ends if end.found] or ends
    return ends[0] if len(ends) == 1 else max(ends, key=_height)


def _starts(response: Response, design: Design) -> Iterator[Solution]:
    """The first guesses. Where Newton's steps are costly, cheaper ones improve them first."""
    family, (width, size), some = response.family, design.z.shape, np.s_[::THINNING]
    if width >= WIDE and size * width**2 > MANY_PRODUCTS and PlainObjective.suits(response):
        yield _without_hessians(next(first_guesses(response, design)))
    elif size > MANY_ROWS * width and (thin := design.some_rows(some)).is_well_conditioned:
        for guess in first_guesses(response.some_rows(some), thin):
            rough = _climb(guess, 12, ROUGH_GAIN)
            start = rough if rough.found else guess
            yield Solution(response, design, start.point, start.constants)
        if family.recipe.heavy_tailed:  # every start is climbed, so those are enough
            return
    yield from first_guesses(response, design)


def _without_hessians(start: Solution) -> Solution:
    """Climb with a guess at the Hessian, which each step improves by the rule of BFGS."""
    objective = PlainObjective(start)
    last: list[Array] = []

    def guessed(step: Array) -> Derivatives:
        value, gradient, curvatures = objective.slope(step)
        if not last:  # as if every row had the same curvature
            hessian = start.design.gram * curvatures.mean()
        else:
            move, change, hessian = step - last[0], gradient - last[1], last[2]
            expected = hessian @ move
            hessian = hessian + np.outer(change, change / (change @ move))
            hessian -= np.outer(expected, expected / (expected @ move))
        last[:] = step, gradient, hessian
        return value, gradient, hessian

    end = climb(guessed, np.zeros(len(start.point)), steps=20, final_gain=10 * FINAL_GAIN)
    return start._replace(point=start.point + end.point)


def _climb(start: Solution, steps: int = 60, final_gain: float = FINAL_GAIN) -> Solution:
    """Where Newton's method ends. It is `found` if that is certainly a maximum."""
    objective = (PlainObjective if PlainObjective.suits(start.response) else Objective)(start)
    width, give_up = len(start.point), None
    if (limit := start.response.family.recipe.limit) and limit.name in start.constants:
        place = width + [*start.constants].index(limit.name)
        furthest = np.log(1.01 * past_limit(start) / start.constants[limit.name])
        give_up = lambda step: step[place] > furthest
    zero, longest = np.zeros(width + len(start.constants)), objective.longest_step
    step, _value, hessian, found = climb(objective, zero, longest, steps, give_up, final_gain)
    inverse = None
    if found and final_gain == FINAL_GAIN:
        last_move = np.abs((step - objective.last_step)[:width].dot(start.design.z)).max()
        if NO_MOVE < last_move < SHORT_MOVE:
            hessian = objective(step)[2]
        inverse, independence = invert(hessian * -objective.total)
        found = last_move < SHORT_MOVE and independence > LEAST_INDEPENDENCE
        found = found and all(abs(move) < FAR_MOVE for move in step[width:].tolist())
    point, constants = objective.moved(step)
    return Solution(start.response, start.design, point, constants, found, inverse, objective.sizes)


def past_limit(solution: Solution) -> float:
    """The value beyond which a family is as good as its limit."""
    limit = solution.response.family.recipe.limit
    assert limit is not None
    units = np.sort(np.ravel(limit.unit(solution.params)))
    return float(AT_LIMIT * units[len(units) // 2])


def _is_at_limit(solution: Solution) -> bool:
    limit = solution.response.family.recipe.limit
    if not limit or limit.name not in solution.constants or solution.found:
        return False
    return bool(solution.constants[limit.name] > past_limit(solution) / 2)


def _reweighted(solution: Solution) -> Solution:
    """The same place, in coordinates that suit rows which count for far more than others."""
    objective = Objective(solution)
    curvatures = np.abs(objective.by_row(np.zeros(len(objective.longest_step)))[1])
    weights = np.maximum(np.nan_to_num(curvatures, posinf=0), 1e-100)
    weights /= weights.mean()
    design = solution.design.whitened(weights)
    point = design.nearest(solution.point @ solution.design.z, weights)
    return Solution(solution.response, design, point, solution.constants)


def search_from(start: Solution, held: int = 0) -> Solution:
    """A search without derivatives, which leaves the first `held` coefficients as they are."""
    objective, still = Objective(start), np.zeros(held)

    def value(step: Array) -> float:
        return float(objective.total * objective(np.append(still, step))[0])

    step, found = np.zeros(len(objective.longest_step) - held), True
    if len(step):
        step, found = simplex_search(value, step, step + 0.3)
    end = Solution(start.response, start.design, *objective.moved(np.append(still, step)))
    nudged = end._replace(point=end.point * (1 + 1e-14))  # only a perfect fit feels this
    return end._replace(found=found and _height(nudged) > _height(end) - 1)


def _without_derivatives(response: Response, design: Design) -> Solution:
    """For a likelihood with corners."""
    guesses = [*first_guesses(response, design)]
    if response.sample.window is None:
        end = search_from(guesses[0])
        return end if end.found else search_from(end)
    # Truncation brings several peaks. A smooth family of the same shape passes the small ones.
    if response.family.recipe.shifts == "loc":
        smooth = guesses[0]._replace(response=response._replace(family=get_family("logistic")))
        guesses.append(_climb(smooth, 200)._replace(response=response))
    return _best([*map(search_from, guesses)])
