"""The last step of a derivation: why the estimate is a maximum, and how surely."""

import sympy as sp

from mlecourse.language import _
from mlecourse.symbolic.lines import AND, Lines, chain, say
from mlecourse.symbolic.notation import Notation
from mlecourse.symbolic.numbers import general_then_data
from mlecourse.symbolic.working import Working

LONGEST_ENTRY = 20  # operations in a second derivative that is worth writing out for no proof


def the_check(work: Working, show: Notation) -> Lines:
    outcome = work.second_order
    if outcome == "not needed":
        yield say(_("No second derivative is needed: the estimate did not come from a zero slope."))
        return
    if work.hessian is not None and (work.proof or outcome != "proved"):
        yield from _curvature(work, show)
    if outcome == "proved":
        yield say(_proved(work))
    elif outcome == "undecided":
        yield say(_("Undecided: algebra did not settle it. Give data to check it by number."))
    else:
        text = _(
            "Checked numerically: this is a peak, and a search found none higher. "
            "That is not a proof."
        )
        yield say(text)


def _proved(work: Working) -> str:
    if work.neighbours:
        return _(
            "Proved: the ratio is above 1 before that point and below 1 after it, "
            "so no other whole number in the range does better."
        )
    if work.comparison:
        return _(
            "Proved: the derivative keeps its sign between those points and the edges, "
            "and its signs show that this is the highest point of the whole range."
        )
    if work.unsolved and work.data is None:
        return _("Proved: any solution of step 3 inside the range is the maximum over the range.")
    if len(work.model.domains) > 1 and not work.unsolved:
        return _(
            "Proved: it is the highest point of the whole range, because step 4 took each "
            "parameter in turn to its best value."
        )
    if work.proof and len(work.model.domains) == 1 and not work.proof.identities:
        return _("Proved: this is negative throughout, so the maximum is the only one.")
    if work.proof:
        return _(
            "Proved: the likelihood curves down wherever its slope is zero, "
            "so this is the only peak in the range."
        )
    return _(
        "Proved: the likelihood rises before that value and falls after it, "
        "so this is the maximum over the whole range."
    )


def _curvature(work: Working, show: Notation) -> Lines:
    """The second derivatives, and their signs."""
    parameters, proof, hessian = work.stationary, work.proof, work.hessian
    assert hessian is not None
    single = len(parameters) == 1
    name = show.derivative(*parameters * 2) if single else "H"
    if not proof and any(sp.count_ops(entry) > LONGEST_ENTRY for entry in hessian):
        yield say(_("The second derivatives, {H}, are too long to write out."), H=name)
    elif single:
        end = r" \lt 0" if proof and not proof.identities else ""
        yield from general_then_data(work.data, show, name, hessian[0], end)
    else:
        yield say(_("The Hessian {H} is the matrix of the second derivatives:"), H=name)
        for row, first in enumerate(parameters):
            for column, second in enumerate(parameters[row:], row):
                yield chain(show.derivative(first, second), show(hessian[row, column]))
    if not proof:
        if (numbers := work.numerical_hessian) is not None:
            yield say(_("Algebra did not settle the sign. At the estimate:"))
            rows = [[show.decimal(float(f"{entry:.4g}")) for entry in row] for row in numbers]
            yield rf"{name} \approx {show.matrix(rows)}"
        return
    hats = work.model.domains if proof.identities else ()
    if proof.identities:
        facts = [chain(show(a, hats), show(b, hats)) for a, b in proof.identities.items()]
        yield say(_("At the estimate, step 3 gives {facts}. So there:"), facts=", ".join(facts))
        rows = [[show(entry, hats) for entry in row] for row in proof.hessian.tolist()]
        yield chain(name, show.matrix(rows)) + (r" \lt 0" if single else "")
    if not single:
        yield say(
            _("Its top left entry is negative, and its determinant is positive:")
            if len(parameters) == 2
            else _("The determinants of its top left corners alternate in sign:")
        )
        signs = (r" \lt 0", r" \gt 0")
        yield AND.join(show(m, hats) + signs[i % 2] for i, m in enumerate(proof.minors))
        yield say(_("So the surface curves down in every direction."))
