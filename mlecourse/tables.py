"""How a result shows itself: as a table, in aligned text and in HTML."""

import html
import math
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from itertools import combinations
from numbers import Real
from typing import Any, NamedTuple

from mlecourse.language import _

_NOTHING = "-"


class Table(NamedTuple):
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str | int | float | None]]
    notes: Sequence[str] = ()


class Shown(ABC):
    """A result that shows itself as a table, in text and in a notebook."""

    @abstractmethod
    def table(self) -> Table: ...

    def __repr__(self) -> str:
        return as_text(self.table())

    def _repr_html_(self) -> str:
        return as_html(self.table())


def p_text(p_value: float) -> str:
    """A p-value too small for a double is still not 0."""
    return "< 1e-300" if p_value < 1e-300 else f"{p_value:.3g}"


def formatted(value: float, spec: str) -> str:
    if math.isnan(value):
        return _NOTHING
    # Dropping the last digits first makes 0.0625 plus or minus noise round one way; z bars "-0.0".
    return format(float(f"{value:.14g}"), f"z{spec}")


def _magnitude(value: float) -> int:
    """The power of ten of the leading digit; 0.99999999 counts as 1."""
    return int(f"{value:.3e}".partition("e")[2])


def _number(value: float, detail: float) -> str:
    """Four significant digits, at least two decimals, and two digits of `detail`."""
    if value == 0 or not math.isfinite(value):
        return formatted(value, "g")
    power = _magnitude(value)
    digits = 4 if power >= 12 else max(4, power + 3)
    if math.isfinite(detail):
        if abs(value) < 1e-9 * detail:  # zero but for rounding
            return "0"
        digits = min(max(digits, power - _magnitude(detail) + 2), 14)
    if -4 <= power < 12:
        return formatted(value, f".{digits - power - 1}f")
    return formatted(value, f".{digits - 1}e")


def _row(cells: Sequence[Any], header: Sequence[str]) -> list[str]:
    """A row as text, precise enough for its standard error and to tell its numbers apart."""
    numbers = [cell for cell in cells if isinstance(cell, float) and math.isfinite(cell)]
    errors = [
        cell
        for cell, heading in zip(cells, header, strict=False)
        if heading == _("standard error") and cell in numbers and cell > 0
    ]
    close = [
        abs(a - b)
        for a, b in combinations(numbers, 2)
        if 1e-13 * abs(a) < abs(a - b) < 1e-3 * abs(a)
    ]
    detail = min(errors or close, default=math.inf)
    return [
        _number(cell, detail)
        if isinstance(cell, float)
        else _NOTHING
        if cell is None
        else str(cell)
        for cell in cells
    ]


class Rounded(str):
    """A number that is already text, and is still aligned as a number."""


def _layout(table: Table) -> tuple[list[list[str]], list[bool]]:
    """The rows as text, and for each column whether it is aligned to the right."""
    right = [
        any(isinstance(cell, Real | Rounded) for cell in column)
        for column in zip(*([table.header] if table.header else []), *table.rows, strict=True)
    ]
    return [_row(cells, table.header) for cells in table.rows], right


def as_text(table: Table) -> str:
    """The table in columns that line up in a terminal, where a Chinese character is two wide."""
    from wcwidth import wcswidth

    rows, right = _layout(table)
    rows = [list(table.header), *rows] if table.header else rows
    rows = [[" ".join(cell.split()) for cell in row] for row in rows]
    widths = [max(map(wcswidth, column)) for column in zip(*rows, strict=True)]

    def padded(cell: str, width: int, to_right: bool) -> str:
        gap = " " * (width - wcswidth(cell))
        return gap + cell if to_right else cell + gap

    lines = ["  ".join(map(padded, row, widths, right)).rstrip() for row in rows]
    title = [table.title] if table.title else []
    return "\n".join([*title, *lines, *table.notes])


def as_html(table: Table) -> str:
    """The table as HTML that takes its colours from the page. All text is escaped."""
    rows, right = _layout(table)

    def line(tag: str, cells: Sequence[str]) -> str:
        sides = ("right" if to_right else "left" for to_right in right)
        inner = "".join(
            f'<{tag} style="text-align: {side}">{html.escape(cell)}</{tag}>'
            for cell, side in zip(cells, sides, strict=True)
        )
        return f"<tr>{inner}</tr>"

    parts = [f"<p><strong>{html.escape(table.title)}</strong></p>"] if table.title else []
    parts.append('<table style="margin-left: 0; width: auto">')
    if table.header:
        parts.append(f"<thead>{line('th', table.header)}</thead>")
    parts += ["<tbody>", *(line("td", row) for row in rows), "</tbody></table>"]
    parts += [f"<p>{html.escape(note)}</p>" for note in table.notes]
    return "\n".join(["<div>", *parts, "</div>"])


def as_frame(columns: Mapping[str, Mapping[Any, float]], index: str) -> Any:
    """A DataFrame from columns that share their keys. `index` names those."""
    import pandas as pd

    return pd.DataFrame(columns).rename_axis(index)
