"""The likelihood-ratio test."""

from dataclasses import dataclass

import numpy as np

from mlecourse.errors import InvalidDataError
from mlecourse.estimation.comparison import check_comparable, labels, nesting
from mlecourse.estimation.fit import Fit
from mlecourse.estimation.likelihood import Nesting
from mlecourse.families.functions import special
from mlecourse.families.sample import Array
from mlecourse.families.validation import check_count
from mlecourse.language import N_, _
from mlecourse.tables import Shown, Table, p_text

METHODS = (N_("exact"), N_("chi-squared"), N_("half chi-squared"), N_("simulated"))
SAME_LOGLIK = 1e-8
"""Log-likelihoods that differ by less than this, relative to their size, are equal."""


@dataclass(frozen=True, repr=False)
class RatioTest(Shown):
    """`statistic` is twice the gain in log-likelihood. `method` is how `p_value` was found."""

    names: tuple[str, ...]
    statistic: float
    df: int
    p_value: float
    method: str
    notes: tuple[str, ...]

    def table(self) -> Table:
        title = _("Likelihood-ratio test of {null} against {full}")
        header = [_("statistic"), _("extra parameters"), _("p-value"), _("method")]
        method = _(self.method)
        row: list[str | int] = [f"{self.statistic:.3f}", self.df, p_text(self.p_value), method]
        return Table(
            title.format(null=self.names[0], full=self.names[1]), header, [row], self.notes
        )


def likelihood_ratio_test(
    null: Fit, full: Fit, repeats: int = 2000, seed: int | None = 0
) -> RatioTest:
    """Test a model against a larger one that contains it.

    The p-value is exact for normal, lognormal and linear models, and chi-squared where Wilks'
    theorem holds. Otherwise it comes from `repeats` samples drawn from the null fit.

    >>> import mlecourse as mle
    >>> lives = mle.load("ball_bearings")["life_million_revolutions"]
    >>> test = likelihood_ratio_test(mle.fit("exponential", lives), mle.fit("weibull", lives))
    >>> round(test.statistic, 2), test.method
    (15.48, 'chi-squared')
    """
    check_comparable([null, full])
    names, extra = tuple(labels([null, full])), full.dimension - null.dimension
    statistic = max(2 * (full.loglik - null.loglik), 0.0)
    worse = full.loglik < null.loglik - SAME_LOGLIK * (1 + abs(null.loglik))
    if extra < 1 or worse or (way := nesting(null, full)) is None:
        message = _(
            "the test needs the first model to be a special case of the second, and {null} is not "
            "one of {full}. Give the simpler fit first, or use compare for unrelated models."
        )
        raise InvalidDataError(message.format(null=names[0], full=names[1]))
    repeats = check_count("repeats", repeats)
    with np.errstate(all="ignore"):
        p_value, method, notes = _p_value(null, full, statistic, way, repeats, seed)
    return RatioTest(names, statistic, extra, p_value, method, notes)


Verdict = tuple[float, str, tuple[str, ...]]


def _p_value(
    null: Fit, full: Fit, statistic: float, way: Nesting, repeats: int, seed: int | None
) -> Verdict:
    """The p-value, how it was found, and any notes."""
    extra = full.dimension - null.dimension
    wilks = float(special().chdtrc(extra, statistic))
    if way is Nesting.REGULAR:
        if (theory := full.likelihood.normal_theory(full)) is None:
            return wilks, "chi-squared", ()
        held = null.fixed.get("sigma")
        ratio = None if held is None else full.params["sigma"] / held
        return theory.p_value(statistic, extra - (held is not None), ratio), "exact", ()
    gains = full.likelihood.simulated_gains(full, null.likelihood, null, repeats, seed)
    if gains is not None:
        return _simulated(statistic, 2 * gains, _(way.value), labels([null, full])[0])
    if way is Nesting.ON_EDGE:
        # Self and Liang (1987): half the time the estimate stays on the edge, and gains nothing.
        fewer = special().chdtrc(extra - 1, statistic) if extra > 1 else statistic < SAME_LOGLIK
        note = _("{reason}, so in half of all samples that parameter gains nothing.")
        return (wilks + float(fewer)) / 2, "half chi-squared", (note.format(reason=_(way.value)),)
    if way is Nesting.UNKNOWN:
        note = _(
            "The p-value holds if the first model is the second with {extra} parameters held at "
            "values inside their ranges. Check that it is."
        )
        return wilks, "chi-squared", (note.format(extra=extra),)
    message = _(
        "{reason}, so the chi-squared distribution cannot be trusted, and there is no test for "
        "these two models. Use compare, or the log-likelihood of held-out data."
    )
    raise InvalidDataError(message.format(reason=_(way.value)))


def _simulated(statistic: float, simulated: Array, reason: str, null: str) -> Verdict:
    # The data counts as one more draw, and a draw with no estimate counts against rejecting.
    as_large = int((~(simulated < statistic - SAME_LOGLIK)).sum())
    note = _(
        "{reason}, so the chi-squared distribution cannot be trusted. Of {repeats} samples "
        "simulated from the {null} fit, {count} gave a statistic at least as large."
    )
    notes = [note.format(reason=reason, repeats=len(simulated), null=null, count=as_large)]
    if failed := int(np.isnan(simulated).sum()):
        notes.append(_("That includes {count} with no estimate.").format(count=failed))
    return (1 + as_large) / (1 + len(simulated)), "simulated", tuple(notes)
