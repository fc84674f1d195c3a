"""The opening of a derivation: the model, its likelihood, and the log of that."""

import sympy as sp

from mlecourse.language import _
from mlecourse.symbolic.lines import AND, COMMA, Lines, chain, say
from mlecourse.symbolic.notation import Notation
from mlecourse.symbolic.numbers import LONGEST_LINE, general_then_data, statistics, with_data
from mlecourse.symbolic.terms import OBSERVED, Largest, LogSurvival, Smallest, Total, exponential
from mlecourse.symbolic.working import Working


def _density(show: Notation, x: str) -> str:
    return f"{'P' if show.model.discrete else 'f'}({x}; {show.listed(show.model.domains)})"


def the_model(work: Working, show: Notation, known: dict[str, sp.Expr]) -> Lines:
    model, x = work.model, show(work.model.x, index=False)

    def formula(log: sp.Expr) -> str:
        return show(exponential(log), index=False)

    if model.pieces:
        rows = ((formula(part.log_density), show.piece(part)) for part in model.pieces.values())
        yield chain(_density(show, x), show.cases(rows))
    else:
        where = AND + show.between(model.support[0], x, model.support[1]) if model.extremes else ""
        yield chain(_density(show, x), formula(model.log_density)) + where
    for each in model.domains:
        if show(each).lstrip("\\") != each.name and each.name.isalpha():
            yield say(_("{letter} stands for {name}."), letter=show(each), name=each.name)
    ranges = [
        show.between(ends.inf, show(each), ends.sup, not ends.left_open, not ends.right_open)
        for each, ends in model.domains.items()
        if ends != sp.S.Reals
    ] + [show.between(sp.S.Zero, show(each), sp.oo) for each in model.conditions]
    if ranges:
        yield say(_("The range to search is {ranges}."), ranges=COMMA.join(ranges))
    for each in sp.ordered(model.whole):
        yield say(_("{parameter} is a whole number."), parameter=show(each))
    for name, value in known.items():
        if value.is_Symbol and value.name == name:
            yield say(_("{parameter} is known."), parameter=show(value))
        else:
            text = _("The parameter {name} is known: it is {value}.")
            yield say(text, name=name, value=show(value))
    if model.pieces:
        text = _("Write {counts} for the number of observations in each case, in that order.")
        yield say(text, counts=show.listed(show.counts))
    if show.weighted:
        text = _("The value {x} was seen {w} times, so there are {n} observations.")
        yield say(text, x=show(model.x), w="w_i", n=chain(show.n, show.forms["n"]))
    if model.log_survival is not None:
        text = _(
            "{delta} is 1 if {x} was observed, and 0 if it was censored. "
            "A censored value contributes the probability of exceeding it:"
        )
        yield say(text, delta=show(OBSERVED), x=show(model.x))
        integral = show.forms["tail"] % x if model.share.has(LogSurvival) else ""
        yield chain(f"S({x})", integral or formula(model.log_survival))
    if work.data:
        yield say(_("For these data:"))
        yield AND.join(statistics(work.data, show))


def the_likelihood(work: Working, show: Notation) -> Lines:
    model, x = work.model, show(work.model.x)
    left, factor = f"L({show.listed(model.domains)})", _density(show, x)
    yield say(_("The observations are independent, so their contributions multiply."))
    if model.log_survival is not None:
        yield chain(left, show.product(show.forms["censored"] % (factor, x)))
    elif model.pieces:
        yield chain(left, show.product(factor, bracket=False), show(exponential(model.loglik)))
    else:
        density = show(exponential(model.log_density))
        yield chain(left, show.product(factor, bracket=False), show.product(density))
    filled = with_data(work.data, model.loglik)
    if filled is not None and not filled.has(Total):
        yield chain(left, show(exponential(filled)))
    low, high = model.support
    pairs = (low, Smallest(model.x)), (Largest(model.x), high)
    if needs := [rf"{show(a)} \le {show(b)}" for a, b in pairs if (a + b).has(*model.domains)]:
        text = _(
            "That holds only if every value is possible, which needs {conditions}. "
            "Otherwise the likelihood is 0."
        )
        yield say(text, conditions=COMMA.join(needs))


def the_log(work: Working, show: Notation) -> Lines:
    yield say(_("The log turns the product into a sum, and has its maximum in the same place."))
    left, loglik = rf"\ell({show.listed(work.model.domains)})", work.model.loglik
    constant, varying = loglik.as_independent(*work.model.domains, as_Add=True)
    if len(sp.Add.make_args(constant)) < 2 or show.length(loglik) <= LONGEST_LINE:
        yield from general_then_data(work.data, show, left, loglik)
    else:
        yield chain(left, f"{show(varying)} + C")
        yield say(_("Here {C} gathers the terms that hold no parameter."), C="C")
