"""The estimates from many samples."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mlecourse.errors import InvalidDataError
from mlecourse.families import shown_name
from mlecourse.families.sample import Array, Params
from mlecourse.language import _
from mlecourse.tables import Shown, Table

STATUSES = np.array(["no_mle", "estimate", "boundary"])


@dataclass(frozen=True, eq=False, repr=False)
class Estimates(Shown):
    """The estimates from many samples: an array for each parameter, and each sample's status."""

    name: str
    params: Params
    fixed: dict[str, float]
    status: Array

    @property
    def free(self) -> tuple[str, ...]:
        return tuple(name for name in self.params if name not in self.fixed)

    def table(self) -> Table:
        counts = {status: int((self.status == status).sum()) for status in ("boundary", "no_mle")}
        rows = []
        for name in self.free:
            values = np.sort(self.params[name][self.status != "no_mle"])
            shares = percentiles(values, [0.05, 0.5, 0.95]) if len(values) else [None] * 3
            rows.append([str(name), *shares])
        title = _("{name} fits to {count} samples").format(
            name=shown_name(self.name), count=len(self.status)
        )
        note = _("On a boundary: {boundary}. With no estimate: {no_mle}.").format(**counts)
        return Table(title, [_("parameter"), "5%", _("median"), "95%"], rows, [note])


def check_name(name: str, free: Sequence[str]) -> None:
    if name not in free:
        message = _("{name!r} is not an estimated parameter. Those are: {names}.")
        raise InvalidDataError(message.format(name=name, names=", ".join(map(str, free)) or "-"))


def check_choice(level: float, method: str, methods: Sequence[str]) -> None:
    if not (isinstance(level, float | np.floating) and 0 < level < 1):
        message = _("the level must be between 0 and 1, such as 0.95, but it is {level!r}.")
        raise InvalidDataError(message.format(level=level))
    if method not in methods:
        message = _("the method must be one of {choices}, but it is {method!r}.")
        raise InvalidDataError(message.format(choices=", ".join(methods), method=method))


@np.errstate(all="ignore")
def percentiles(ordered: Array, shares: Sequence[float]) -> list[float]:
    """numpy's default quantiles of sorted values, some of which may be infinite."""
    places = np.multiply(shares, len(ordered) - 1)
    below, above = ordered[np.floor(places).astype(int)], ordered[np.ceil(places).astype(int)]
    between = below + (places % 1) * (above - below)
    return [*map(float, np.where(np.isfinite(above - below), between, below + above))]
