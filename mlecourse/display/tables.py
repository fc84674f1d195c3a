"""`plots.table`: a small table of a lesson's own numbers."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Any

from mlecourse.language import _
from mlecourse.tables import Rounded, Shown, Table, formatted

MAX_ROWS = 1000


def _column(values: Iterable[Any], digits: int | str) -> list[Any]:
    cells = [value.item() if hasattr(value, "item") else value for value in values]
    spec = digits
    if not isinstance(spec, str):
        sizes = [abs(cell) for cell in cells if isinstance(cell, float) and math.isfinite(cell)]
        vanishes = 0 < max(sizes, default=0) < 0.5 * 10.0**-spec
        spec = ".2e" if vanishes else f".{digits}f"

    def rounded(cell: Any) -> Any:
        if isinstance(cell, bool):
            return _("yes") if cell else _("no")
        if isinstance(cell, float) or (isinstance(cell, Integral) and isinstance(digits, str)):
            return Rounded(formatted(float(cell), spec))
        return cell

    return [rounded(cell) for cell in cells]


def table(
    columns: Mapping[str, Iterable[Any]],
    digits: int | str | Sequence[int | str] = 3,
    title: str = "",
) -> None:
    """Show a small table, given as {heading: column}.

    `digits` is a number of decimal places or a format such as ".2e" or ".1%", for all columns or
    in a list with one for each. Integers stay whole. A column too small for its decimal places is
    shown in scientific notation.

    >>> table({"n": [10, 100], "error": [0.14491, 0.04583]})
      n  error
     10  0.145
    100  0.046
    """
    from IPython.display import display

    headings = [str(heading) for heading in columns]
    specs = [digits] * len(headings) if isinstance(digits, int | str) else list(digits)
    if len(specs) != len(headings):
        message = _("the table has {columns} columns, but digits has {count} entries.")
        raise ValueError(message.format(columns=len(headings), count=len(specs)))
    cells = [_column(columns[key], spec) for key, spec in zip(columns, specs, strict=True)]
    lengths = [len(column) for column in cells]
    if len(set(lengths)) != 1 or lengths[0] > MAX_ROWS:
        message = _("a table needs columns of one length, at most {most}, but they have {lengths}.")
        raise ValueError(message.format(most=MAX_ROWS, lengths=lengths))
    display(_Plain(Table(title, headings, list(zip(*cells, strict=True)))))


@dataclass(frozen=True, repr=False)
class _Plain(Shown):
    """A table that belongs to no result."""

    content: Table

    def table(self) -> Table:
        return self.content
