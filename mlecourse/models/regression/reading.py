"""`regress`: check its arguments, and hand them to the likelihood."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from mlecourse.errors import InvalidDataError
from mlecourse.estimation.fit import Fit
from mlecourse.families import FAMILIES, Family, get_family
from mlecourse.families.observations import beside, check_labels, read_sample
from mlecourse.families.sample import Array, Params
from mlecourse.families.validation import as_numbers, check_params, require
from mlecourse.language import _
from mlecourse.models.regression.likelihood import Conditional
from mlecourse.models.regression.predictors import read_offset, read_predictors
from mlecourse.models.regression.surface import Response

KINDS = {"linear": "normal", "logistic": "bernoulli"}
KIND_OF = {family: kind for kind, family in KINDS.items()}
PREDICTED = ("mean", "mu", "loc", "location", "scale", "rate", "p")
LARGEST_LOG = np.log(np.finfo(float).max)


def regress(
    family: str | Family,
    X: Any,
    y: Any,
    weights: Any = None,
    censored: Any = None,
    truncated: tuple[Any, Any] | None = None,
    offset: Any = None,
    fixed: dict[str, Any] | None = None,
    on: str | None = None,
) -> Fit:
    """Fit a regression of y on the columns of X: "linear", "logistic", or any family.

    The linear predictor, plus `offset`, is the link of one parameter: the family's mean, location,
    scale, rate or probability, or the one that `on` names. The estimates are "intercept", X's
    columns (x1, x2, ... for an array), then the family's other parameters. A column of text or a
    pandas category becomes indicators against its first level. With X=None there is only the
    intercept. `fixed` holds coefficients or parameters, and may give a parameter a value for each
    row. The rest is as in `fit`.

    >>> fit = regress("logistic", {"dose": [0, 0, 0, 1, 1, 1]}, [0, 0, 1, 0, 1, 1])
    >>> round(fit.params["dose"], 3), fit.predict([0, 1]).round(3).tolist()
    (1.386, [0.333, 0.667])
    """
    name, family = _read_family(family)
    if fixed is not None and not isinstance(fixed, Mapping):
        message = _('fixed must be a dictionary such as {{"{name}": 1}}, but it is {value}.')
        raise InvalidDataError(message.format(name=family.names[-1], value=repr(fixed)[:60]))
    fixed = dict(fixed or {})
    on = _read_on(family, on, fixed)
    others = {f"fixed[{key!r}]": each for key, each in fixed.items()}
    if type(truncated) is tuple:
        others |= zip(("truncated[0]", "truncated[1]"), truncated)
    table = {f"X[{key!r}]": each for key, each in X.items()} if isinstance(X, Mapping) else {"X": X}
    check_labels(**table, y=y, weights=weights, censored=censored, offset=offset, **others)

    given = _read_given(family, fixed)
    widest = {
        key: side * np.max(side * given[key]) for key, side in family.ends.items() if key in given
    }
    sample = read_sample(family, y, weights, censored, widest, False, truncated)
    coding, x = read_predictors(X, sample.size)
    if sample.size != x.shape[1]:
        message = _("y needs one value for each of the {rows} rows of X, but it has {count}.")
        raise InvalidDataError(message.format(rows=x.shape[1], count=sample.size))
    if not sample.complete and (ends := family.ends.keys() - given.keys()):
        message = _(
            "{name} is an end of the support. With censored or truncated data, fix it with fixed=."
        )
        raise InvalidDataError(message.format(name=min(ends)))
    shifts: Any = 0.0 if offset is None else read_offset(offset, sample.x)
    if offset is not None and not family.ranges[on].is_free:
        message = _(
            "the offset is added to a log, so it must be a log too, such as np.log(exposure). "
            "But {place} is {value}."
        )
        require(np.abs(shifts) < LARGEST_LOG, shifts, message)
    response = Response(family, on, sample, _by_row(family, given, sample.x), shifts)
    if sample.weights is not None and not sample.weights.all():
        (rows,) = np.nonzero(sample.weights)
        response, x = response.some_rows(rows), x.take(rows, 1)
    model = Conditional(name, response, coding, x)
    held = {key: values.item() for key, values in given.items() if values.size == 1}
    return Fit.of(model, held | _coefficients(fixed, model))


def _read_family(family: Any) -> tuple[str, Family]:
    """What to call the regression, and its family."""
    if not isinstance(family, str):
        return get_family(family).name, family
    name = family.strip().lower().replace(" ", "_")
    if name not in KINDS and name not in FAMILIES:
        message = _("the kind of regression must be one of {choices}, but it is {kind}.")
        choices = ", ".join(dict.fromkeys([*KINDS, *FAMILIES]))
        raise InvalidDataError(message.format(choices=choices, kind=repr(family)[:60]))
    return KIND_OF.get(name, name), get_family(KINDS.get(name, name))


def _read_on(family: Family, on: str | None, fixed: Mapping[str, Any]) -> str:
    """The parameter on which the predictors act."""
    on = family.recipe.shifts if on is None else on
    if on is not None and on == family.recipe.shifts and on not in fixed:
        return on
    names = [name for name in family.names if name not in (*family.ends, *family.constants)]
    if on is None:
        unbounded = [name for name in names if family.ranges[name].is_free]
        named = [name for name in PREDICTED if name in (unbounded or names)]
        on = [*named, *unbounded, *names, *family.names][0]
    if on in family.ends:
        message = _(
            "{name} is an end of the support of the {family} family, and predictors cannot act "
            "on one. Pick another parameter with on=, or another family."
        )
    elif on not in names or on in fixed:
        message = _(
            "predictors cannot act on {name!r}. They can act on any of these that is not "
            "fixed: {names}."
        )
    else:
        return on
    raise InvalidDataError(message.format(name=on, family=family.name, names=", ".join(names)))


def _read_given(family: Family, fixed: dict[str, Any]) -> Params:
    """Take the family's own parameters out of `fixed`."""
    if not (fixed or family.constants or family.irregular):
        return {}
    own = {key: fixed.pop(key) for key in family.names if key in fixed}
    given = check_params(family, own, False)
    if (limit := family.recipe.limit) and np.isinf(given.get(limit.name, 0)).any():
        message = _("with {name} infinite, this is the {family} family. Ask for that one instead.")
        raise InvalidDataError(message.format(name=limit.name, family=limit.family))
    moving = [key for key, side in family.ends.items() if not side]
    if beyond := moving + [key for key in family.whole if key not in given]:
        message = _(
            "regress cannot take the {family} family, in which {name} is a whole number to be "
            "estimated, or moves the support in a way of its own. Use fit for each group."
        )
        raise InvalidDataError(message.format(family=family.name, name=beyond[0]))
    return given


def _by_row(family: Family, given: Params, y: Array) -> Params:
    """The given parameters that have a value for each row."""
    found = {name: beside(values, name, y) for name, values in given.items() if values.size != 1}
    for name in found.keys() & family.ends.keys():
        message = _("{place} of y is {value}, but {name} is {other} in that row.")
        inside = family.ends[name] * (y - found[name]) <= 0
        require(inside, y, message, name=name, other=found[name])
    return found


def _coefficients(fixed: Mapping[str, Any], model: Conditional) -> dict[str, float]:
    found = {}
    for name, value in fixed.items():
        if name not in model.columns:
            message = _("the regression has no parameter {name!r}. It has: {names}.")
            raise InvalidDataError(message.format(name=name, names=", ".join(model.ranges)))
        number = as_numbers(value, name)
        if number.size != 1 or not np.isfinite(number).all():
            message = _("{name} must be one finite number, but it is {value}.")
            raise InvalidDataError(message.format(name=name, value=repr(value)[:60]))
        found[name] = number.item()
    if len(found) == len(model.columns):
        raise InvalidDataError(_("every coefficient is fixed. Leave at least one to be estimated."))
    return found
