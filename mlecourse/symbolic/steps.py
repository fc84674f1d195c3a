"""Put the working into words: where the likelihood rises, and where it is highest."""

import sympy as sp

from mlecourse.language import _
from mlecourse.symbolic.checking import the_check
from mlecourse.symbolic.lines import AND, Lines, chain, say
from mlecourse.symbolic.notation import Notation
from mlecourse.symbolic.numbers import general_then_data, number, with_data
from mlecourse.symbolic.opening import the_likelihood, the_log, the_model
from mlecourse.symbolic.solving import Solved, allowed, eliminate, extreme_of, ratio_bound
from mlecourse.symbolic.terms import Total, exponential
from mlecourse.symbolic.working import Working

LONGEST_FORMULA = 82  # characters. With data, a longer one gives way to its value


def steps(work: Working, show: Notation, known: dict[str, sp.Expr]) -> dict[str, Lines]:
    """The model, the four steps and the check, each under its heading."""
    usual = any(_is_set_to_zero(work, each) for each in work.model.domains)
    third = _("Step 3. Set the derivative to zero") if usual else _("Step 3. See where it rises")
    return {
        _("The model"): the_model(work, show, known),
        _("Step 1. Write the likelihood"): the_likelihood(work, show),
        _("Step 2. Take the log"): the_log(work, show),
        third: _differentiate(work, show),
        _("Step 4. Solve"): _solve(work, show),
        _("Check that it is a maximum"): the_check(work, show),
    }


def _is_set_to_zero(work: Working, parameter: sp.Symbol) -> bool:
    if parameter in (*work.model.whole, *work.pinned) or work.model.has_corner(parameter):
        return False
    return all(each.peak for each in work.solved if each.parameter == parameter)


def _differentiate(work: Working, show: Notation) -> Lines:
    model, solved = work.model, {each.parameter: each for each in work.solved}
    usual = [each for each in model.domains if _is_set_to_zero(work, each)]
    for each in model.domains:
        if (bounds := allowed(model, each)) and any(bounds):
            low, high = extreme_of(bounds[0], -1), extreme_of(bounds[1], 1)
            stated = show.between(low, show(each), high)
            if work.data:
                low, high = map(work.data.evaluate, (low, high))
                stated += r" \quad\Longleftrightarrow\quad " + show.between(low, show(each), high)
            yield say(_("The data allow only these values of {parameter}:"), parameter=show(each))
            yield stated
            if each not in usual and each not in model.whole:
                yield say(_("Among those:"))
        if each in model.whole:
            yield from _ratio(work, show, each)
        elif model.has_corner(each):
            yield from _corner(work, show, each, each in solved)
        elif each not in usual:
            slope = model.derivative(each)
            sign = {1: r" \gt 0", 0: "", -1: r" \lt 0"}[model.sign(slope) if each in solved else 0]
            yield from general_then_data(work.data, show, show.derivative(each), slope, sign)
        if each in solved and (text := _how_it_moves(solved[each])):
            yield say(text, parameter=show(each))
    if usual and len(usual) < len(model.domains):
        yield say(_("For the rest, the usual rule holds:"))
    for each in usual:
        data, score = None if work.on_condition else work.data, model.derivative(each)
        yield from general_then_data(data, show, show.derivative(each), score, " = 0")
    if any(model.slope(each).has(sp.polygamma) for each in model.domains):
        text = _("Here {psi}, the digamma function, is the derivative of {log_gamma}.")
        yield say(text, psi=r"\psi", log_gamma=r"\ln \Gamma")


def _how_it_moves(solved: Solved) -> str | None:
    return {
        "rising": _("The likelihood rises with {parameter}, so take the largest value allowed."),
        "falling": _(
            "The likelihood falls as {parameter} rises, so take the smallest value allowed."
        ),
        "flat": _("The likelihood does not change with {parameter} among the values allowed."),
    }.get(solved.reason)


def _ratio(work: Working, show: Notation, parameter: sp.Symbol) -> Lines:
    model, log = work.model, work.model.log_ratios[parameter]
    text = _(
        "A whole number has no derivative, so compare each {parameter} with the one before. "
        "The likelihood rises where this ratio is above 1:"
    )
    yield say(text, parameter=show(parameter))
    if log.has(*model.observation[1:]) or not log.has(model.x):
        yield chain(show.ratio(parameter), show(exponential(model.slope(parameter))))
    else:
        yield chain(show.ratio(parameter), show.product(show(exponential(log))))
    if (work.data is None or len(work.data.rows) == 1) and (bound := ratio_bound(model, parameter)):
        yield say(_("For a single observed value, the ratio is at least 1 just when"))
        shown = rf"{show(parameter)} \le {show(bound, index=False)}"
        if work.data:
            value = bound.xreplace({model.x: work.data.middle[0]})
            shown += number(value, show) if value.is_finite else ""
        yield shown


def _corner(work: Working, show: Notation, parameter: sp.Symbol, is_median: bool) -> Lines:
    if not is_median:
        text = _(
            "The likelihood has a jump or a corner in {parameter}, "
            "so a zero derivative need not find its maximum."
        )
        yield say(text, parameter=show(parameter))
        return
    (distance,) = (each for each in work.model.loglik.atoms(Total) if each.has(parameter))
    text = _(
        "The graph has a corner in {parameter} at each observation, with no derivative there. "
        "The likelihood is highest where {distance} is least. Moving the centre upwards "
        "brings it nearer to every value above it and takes it as far from every value below "
        "it. So that sum falls while more values lie above than below, and rises once more "
        "lie below: it is least at the median."
    )
    yield say(text, parameter=show(parameter), distance=show(distance))


def _solve(work: Working, show: Notation) -> Lines:
    model = work.model
    yield from _pinned(work, show)
    if any(each.reason == "narrowest" for each in work.solved):
        text = _(
            "The likelihood rises as either end of the support moves inwards. "
            "So the ends go to the smallest and the largest value:"
        )
        yield say(text)
    put_in = [each for each in work.solved if each.is_put_in]
    for solved in [each for each in work.solved if not (each.is_put_in or each.is_reduced)]:
        yield from _equation(work, show, solved)
        yield from _estimate(work, show, solved)
    for solved in reversed(put_in):
        yield from _equation(work, show, solved)
        yield chain(show.hat(solved.parameter), show(solved.value, model.domains))
    for solved in [each for each in work.solved if each.is_reduced and not each.is_put_in]:
        yield from _equation(work, show, solved)
        yield from _estimate(work, show, solved)
    for solved in [each for each in put_in if each.parameter in work.values]:
        yield say(_("Go back to the formula for {parameter}:"), parameter=show(solved.parameter))
        yield from _estimate(work, show, solved)
    if work.comparison:
        yield from _compared(work, show)
    elif work.neighbours:
        (only,) = model.domains
        yield say(_("For these data the likelihood stops rising here:"))
        yield from (show.ratio(at) + number(r, show) for at, r in work.neighbours.ratios.items())
        yield chain(show.hat(only), show(work.values[only]))
    elif work.unsolved:
        yield from _unsolved(work, show)
    if work.fit and (rest := [each for each in model.domains if each not in work.values]):
        yield say(_("Numerically, mle.fit finds:"))
        params = work.fit.params
        yield AND.join(rf"{show.hat(p)} \approx {show.decimal(params[p.name])}" for p in rest)
    if work.on_condition and not work.unsolved:
        text = _(
            "A value that was never seen gets the probability 0, so the estimate is on an edge, "
            "where the derivatives need not be zero. The formulas still hold there, as the limit "
            "of a count that shrinks to 0."
        )
        yield say(text)
    for each, values in work.ties.items():
        if isinstance(values, sp.FiniteSet) or (values.is_iterable and len(values) == 2):
            text = _("The maximum is not unique: {parameter} does equally well at {values}.")
            yield say(text, parameter=show(each), values=show.listed(sorted(values)))
        else:
            text = _(
                "The maximum is not unique: every {parameter} from {low} to {high} does as well."
            )
            yield say(text, parameter=show(each), low=show(values.inf), high=show(values.sup))
    if work.fit and (work.unsolved or work.pinned) and not work.neighbours:
        yield from (say("{name}", name=note) for note in work.fit.notes)
    if work.data is None and any(each.peak for each in work.solved):
        text = _(
            "This leaves aside any degenerate sample, for which a formula has no value or gives "
            "an edge that the range leaves out."
        )
        yield say(text)


def _pinned(work: Working, show: Notation) -> Lines:
    """The estimates that a search placed at an edge, a whole number or an observation."""
    for each, value in work.pinned.items():
        domain = work.model.domains[each]
        if value in (domain.inf, domain.sup):
            text = _(
                "A numerical search finds the likelihood highest at the edge of the range of "
                "{parameter}, where the derivative need not be zero:"
            )
        else:
            text = _("A numerical search over {parameter} finds the likelihood highest at:")
        yield say(text, parameter=show(each))
        yield chain(show.hat(each), show(value))
    others = [slope for each, slope in work.slopes.items() if work.model.is_regular(each)]
    if work.pinned and others:
        yield say(_("There the other equations become:"))
        yield AND.join(f"{show(score)} = 0" for score in others)


def _equation(work: Working, show: Notation, solved: Solved) -> Lines:
    each, peak = solved.parameter, solved.peak
    if peak is None:
        return
    if each in work.model.whole:
        text = _("The log of the ratio for {parameter} is 0 where")
    elif solved.is_reduced:
        text = _("Put that into the equation for {parameter}, and rearrange:")
    else:
        text = _("Clear the denominators in the equation for {parameter}, and rearrange:")
    if peak.equation != work.model.derivative(each):
        yield say(text, parameter=show(each))
        yield show(peak.equation) + " = 0"
    if peak.is_quadratic:
        if (filled := with_data(work.data, peak.equation)) is not None and not filled.has(Total):
            yield show(filled) + " = 0"
        yield say(_("Of its two roots, take the one where the derivative turns negative."))
    if each in work.model.whole:
        text = _("Round the root down. If it is already whole, the number before it does as well.")
        yield say(text)


def _estimate(work: Working, show: Notation, solved: Solved) -> Lines:
    each, hats = solved.parameter, work.model.domains
    formula, value = solved.value, work.values.get(each)
    if solved.reason == "flat" and solved.stretch:
        yield say(_("So every value that is allowed is a maximum:"))
        yield show.between(solved.stretch[0], show.hat(each), solved.stretch[1])
        yield say(_("One of them is:"))
    elif work.is_moved(solved):
        yield from _moved(work, show, solved)
        formula = formula if work.data is None or value is None else value
    elif work.data and solved.free_value is not None:
        formula = solved.free_value
    estimate = chain(show.hat(each), show(formula, hats))
    if work.data is None or value is None:
        simpler = value is not None and sp.count_ops(value) < sp.count_ops(formula)
        yield chain(estimate, show(value)) if simpler and solved.is_put_in else estimate
        return
    is_plain = formula.is_number or len(show.in_text(formula, hats)) > LONGEST_FORMULA
    yield (show.hat(each) if is_plain else estimate) + number(value, show)
    domain = work.model.domains[each]
    if value in (domain.inf, domain.sup) and value not in domain:
        text = _(
            "The range was declared without that edge. Strictly, the likelihood only "
            "approaches its highest value there, and the edge is reported."
        )
        yield say(text)


def _moved(work: Working, show: Notation, solved: Solved) -> Lines:
    """A peak that is, or may be, outside the range."""
    assert solved.free_value is not None
    peak = chain(show(solved.parameter), show(solved.free_value, work.model.domains))
    if work.data and solved.parameter in work.values:
        yield peak + number(work.data.evaluate(solved.free_value.xreplace(work.values)), show)
        text = _(
            "That value is not inside the range allowed, and the likelihood falls with the "
            "distance from it. So the likelihood is highest at the nearest edge, where its "
            "slope need not be zero:"
        )
    else:
        yield peak
        text = _(
            "The likelihood falls on both sides of that value. If it lies outside the range "
            "allowed, the nearest edge is best:"
        )
    yield say(text)


def _compared(work: Working, show: Notation) -> Lines:
    assert work.comparison
    (only,), found = work.model.domains, work.comparison
    yield say(_("Put in the data and clear the denominators:"))
    yield show(found.equation) + " = 0"
    if found.roots:
        yield say(_("Inside the range, that holds at:"))
        yield AND.join(show(only) + number(root, show) for root in found.roots)
    else:
        yield say(_("That has no solution inside the range, so the maximum is at an edge."))
    if len(found.heights) > 1:
        yield say(_("The likelihood has several peaks, counting the edges. Compare them:"))
        heights = [map(show.decimal, pair) for pair in found.heights.items()]
        yield AND.join(rf"\ell({at}) \approx {height}" for at, height in heights)
    if only in work.values:
        yield show.hat(only) + number(work.values[only], show)


def _unsolved(work: Working, show: Notation) -> Lines:
    left = work.unsolved
    partial = [each for each in work.solved if each.value.has(*left)]
    if len(partial) == 1 and partial[0].peak:
        regular = [each for each in left if work.model.is_regular(each)]
        reduced = [eliminate(work.model, work.slopes[each], partial[0]) for each in regular]
        if reduced and None not in reduced:
            yield say(_("Putting that into the rest of step 3 leaves:"))
            yield from (show(each) + " = 0" for each in reduced)
    text = _("No closed form was found for {parameters}.")
    yield say(text, parameters=show.listed(left))
    if work.data is None:
        yield say(_("Give data to find the maximum for them."))
