"""A column in which some values are only limits, such as <5, read beside other columns."""

import re
import unicodedata
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from mlecourse.data.layout import Layout, read_layout
from mlecourse.data.numerals import IDENTIFIER, Cell, is_missing, readings, without_unit
from mlecourse.data.tables import find_column, usable_numbers
from mlecourse.errors import InvalidDataError
from mlecourse.language import _

_BELOW = re.compile(r"[<≤≦]=? ?(.+)")
_ABOVE = re.compile(r"[>≥≧]=? ?(.+)|(.*\d) ?\+")


def read_rows(
    path: str | Path,
    column: str,
    others: Sequence[str] = (),
    *,
    decimal: str | None = None,
    sheet: str | None = None,
    header_row: int | None = None,
    encoding: str | None = None,
) -> pd.DataFrame:
    """One column as the bounds `low` and `high`, and the `others` beside it, by row number.

    A number is both of its bounds. <5 is from -inf to 5, and >100 or 100+ from 100 to inf. Rows
    where the column holds anything else are left out, and printed. The options are as in
    `read_table`.

    >>> rows = read_rows(Path(__file__).parent / "sets" / "horse_kicks.csv", "deaths", ["year"])
    >>> rows.loc[2].to_dict()
    {'low': 0.0, 'high': 0.0, 'year': 1875.0}
    """
    others = [others] if isinstance(others, str) else others
    if taken := [other for other in others if other in ("low", "high")]:
        message = _("the name {column!r} is needed for a bound. Ask for it as {instead!r}.")
        raise InvalidDataError(message.format(column=taken[0], instead=taken[0].upper()))
    layout = read_layout(path, [column], decimal, sheet, header_row, encoding)
    name = find_column(layout, column)
    cells = layout.columns[name]
    is_below = is_above = np.zeros(len(cells), bool)
    if isinstance(cells, list):
        texts = {cell: unicodedata.normalize("NFKC", str(cell)) for cell in set(cells)}
        below, above = (_limits(texts, pattern) for pattern in (_BELOW, _ABOVE))
        is_below = np.fromiter(map(below.__contains__, cells), bool)
        is_above = np.fromiter(map(above.__contains__, cells), bool) & ~is_below
        cells = list(map((above | below).get, cells, cells))
    values = usable_numbers(layout, name, cells, skip_invalid=True)
    columns = {
        "low": np.where(is_below, -np.inf, values),
        "high": np.where(is_above, np.inf, values),
    }
    columns |= {other: _numbers_or_text(layout, find_column(layout, other)) for other in others}
    table = pd.DataFrame(columns, index=pd.Index(layout.rows, name="row", dtype=int))
    return table[~np.isnan(values)].copy()


def _limits(texts: dict[Cell, str], pattern: re.Pattern[str]) -> dict[Cell, Cell]:
    """The cells that are limits of this kind, and the number written in each."""
    matches = zip(texts, map(pattern.fullmatch, texts.values()))
    return {cell: "".join(match.groups("")) for cell, match in matches if match}


def _numbers_or_text(layout: Layout, name: str) -> np.ndarray:
    """Numbers if most filled cells are, so that one stray word does not make categories."""
    cells = layout.columns[name]
    if isinstance(cells, np.ndarray):
        return cells
    filled = [cell for cell in without_unit(cells)[0] if not is_missing(cell)]
    numbers = {x for x in set(filled) if readings(x) and not IDENTIFIER.fullmatch(str(x))}
    if 2 * sum(cell in numbers for cell in filled) > len(filled):
        return usable_numbers(layout, name, cells, skip_invalid=True)
    # "None" is a common category, so only a blank and the usual codes count as missing here.
    is_blank = {cell: is_missing(cell) and str(cell).casefold() != "none" for cell in set(cells)}
    return np.array([np.nan if is_blank[cell] else str(cell) for cell in cells], dtype=object)
