"""The one reader for users' files: CSV, TSV and xlsx, as people save them."""

import math
import re
from collections.abc import Collection
from pathlib import Path

import numpy as np
import pandas as pd

from mlecourse.data.layout import Layout, column_key, read_layout
from mlecourse.data.numerals import (
    IDENTIFIER,
    Column,
    at_once,
    is_missing,
    marks_used,
    readings,
    without_unit,
)
from mlecourse.errors import InvalidDataError
from mlecourse.language import _

SUMMARIES = {"total", "totals", "grand", "grandtotal", "subtotal", "sum", "mean", "average", "avg"}
SUMMARIES |= {"median", "std", "stdev", "variance", "合计", "总计", "小计", "平均", "标准差"}
DOUBTFUL = {"sd", "se", "min", "max", "minimum", "maximum", "n", "count", "standard", "deviation"}


def read_table(
    path: str | Path,
    *,
    text: bool = False,
    decimal: str | None = None,
    sheet: str | None = None,
    header_row: int | None = None,
    expect: Collection[str] = (),
    encoding: str | None = None,
) -> pd.DataFrame:
    """Read a CSV, TSV or xlsx file. The index is each row's number in the file.

    `text=True` keeps every cell as text, with "" for a blank. `decimal` ("." or ",") settles
    numbers such as 1,234. `sheet` names a sheet; the default is the first that holds a table.
    `header_row` gives the header's row number, or `expect` some names by which to recognise it.
    `encoding`, such as "gbk" or "cp1252", is needed for text that is not in UTF-8 or UTF-16.

    >>> read_table(Path(__file__).parent / "sets" / "old_faithful.csv").shape
    (272, 2)
    """
    layout = read_layout(path, expect, decimal, sheet, header_row, encoding, as_text=text)
    columns = {
        name: pd.array(list(map(str, cells)), dtype=str) if text else _typed(layout, name)
        for name, cells in layout.columns.items()
    }
    return pd.DataFrame(columns, index=pd.Index(layout.rows, name="row", dtype=int), copy=False)


def read_column(
    path: str | Path,
    column: str,
    *,
    skip_invalid: bool = False,
    decimal: str | None = None,
    sheet: str | None = None,
    header_row: int | None = None,
    encoding: str | None = None,
) -> np.ndarray:
    """One column of a file, as an array of floats. The options are as in `read_table`.

    A cell that is blank, is not a number or stands in a row of totals raises InvalidDataError
    with its row number; `skip_invalid=True` leaves such cells out and prints which. A unit that
    every number carries, as in 45% or 12 cm, is printed and removed.

    >>> len(read_column(Path(__file__).parent / "sets" / "horse_kicks.csv", "Deaths"))
    280
    """
    layout = read_layout(path, [column], decimal, sheet, header_row, encoding)
    name = find_column(layout, column)
    values = usable_numbers(layout, name, layout.columns[name], skip_invalid)
    return values[~np.isnan(values)]


def usable_numbers(layout: Layout, name: str, written: Column, skip_invalid: bool) -> np.ndarray:
    """The numbers `written` in a column, with nan in each row that is reported as unusable."""
    found = layout.columns[name]
    bare, unit = without_unit(written) if isinstance(written, list) else (written, None)
    values = _numbers(layout, name, bare)
    faults = {}
    for i in np.flatnonzero(np.isnan(values)).tolist():
        message = _("row {row} (blank)") if found[i] == "" else _("row {row} ({cell!r})")
        faults[i] = message.format(row=layout.rows[i], cell=found[i])
    for i, label in _summary_rows(layout).items():
        faults[i] = _("row {row} (a summary, {cell!r})").format(row=layout.rows[i], cell=label)
    if len(faults) == len(values):
        message = _("column {column!r} of {file} holds no numbers. Its first cells: {cells}.")
        raise InvalidDataError(message.format(column=name, file=layout.file, cells=found[:3]))
    listed = [faults[i] for i in sorted(faults)]
    cells = ", ".join(listed if skip_invalid or len(listed) <= 20 else [*listed[:20], "…"])
    details = {"count": len(faults), "total": len(values), "column": name, "cells": cells}
    if faults and not skip_invalid:
        message = _(
            "{count} of the {total} cells in column {column!r} cannot be used: {cells}. "
            "Correct them in the file, or leave them out with skip_invalid=True."
        )
        raise InvalidDataError(message.format(**details))
    if faults:
        message = _("Left out {count} of the {total} cells in column {column!r}: {cells}.")
        print(message.format(**details))
    if unit:
        print(_("The numbers in column {column!r} are in {unit!r}.").format(**details, unit=unit))
    values = values.copy()
    values[list(faults)] = np.nan
    return values


def find_column(layout: Layout, column: str) -> str:
    matches = [name for name in layout.columns if column_key(name) == column_key(column)]
    if column in matches:  # a repeated name is told apart by its place, as "height (3)"
        matches = [x for n, x in enumerate(layout.columns, 1) if x in (column, f"{column} ({n})")]
    if len(matches) == 1:
        return matches[0]
    message = _("{file} has no column {column!r}. Its columns are: {names}.")
    if matches:
        message = _("{file} has several columns called {column!r}. Rename one of: {names}.")
    listed = ", ".join(map(repr, matches or layout.columns))
    raise InvalidDataError(message.format(file=layout.file, column=column, names=listed))


def _summary_rows(layout: Layout) -> dict[int, str]:
    """The rows at either end that a word such as "Total" labels, and their labels."""
    found: dict[int, str] = {}
    places = range(len(layout.rows))
    ends = sorted({*places[:3], *places[-10:]})
    for place, cells in enumerate(layout.columns.values()):
        numbered = any(readings(cells[i]) for i in ends)
        for i in ends if isinstance(cells, list) else ():
            words = set(re.findall(r"平均|[^\W\d]+", str(cells[i]).casefold().replace(".", "")))
            # Max is a name too, SD a state, and a label that is used twice a category.
            sure = numbered or i - 1 in found or (place == 0 and i == ends[-1] and words != {"max"})
            is_label = words <= SUMMARIES or (sure and (words & SUMMARIES or words <= DOUBTFUL))
            if words and is_label and list(cells).count(cells[i]) == 1:
                found[i] = str(cells[i])
    return found


def _typed(layout: Layout, name: str) -> np.ndarray:
    cells = at_once(layout.columns[name], layout.mark)
    if isinstance(cells, list):
        words = (cell for cell in set(cells) if isinstance(cell, str) and not is_missing(cell))
        if not all(readings(word) and not IDENTIFIER.fullmatch(word) for word in words):
            return np.array([str(cell) or math.nan for cell in cells], dtype=object)
    values = _numbers(layout, name, cells)
    is_whole = (values == values.round()).all() and (abs(values) < 1e15).all()
    return values.astype(np.int64) if is_whole else values


def _numbers(layout: Layout, name: str, cells: Column) -> np.ndarray:
    """A column's values, with nan for each cell that is not a number."""
    if isinstance(cells := at_once(cells, layout.mark), np.ndarray):
        return cells
    read = {cell: readings(cell) for cell in dict.fromkeys(cells)}
    marks = set(layout.decimal or ".,")
    unclear = [cell for cell in read if len(set(read[cell].values())) > 1]
    if unclear and not layout.decimal:
        marks = marks_used(read) or set(layout.marks)
        usual = layout.delimiter == "," or (layout.delimiter != ";" and not marks)
        if usual and not any("," in str(cell) for cell in read):
            marks.add(".")
        if len(marks) != 1:
            message = _(
                "row {row} of {file} has {cell!r} in column {column!r}, which could be {point:g} "
                'or {comma:g}. Say which mark is the decimal one: decimal="." or decimal=",".'
            )
            cell = unclear[0]
            where = {"row": layout.rows[cells.index(cell)], "file": layout.file, "column": name}
            point, comma = read[cell].values()
            raise InvalidDataError(message.format(**where, cell=cell, point=point, comma=comma))
    value = {cell: read[cell][mark] for mark in marks for cell in read if mark in read[cell]}
    return np.array([value.get(cell, math.nan) for cell in cells], dtype=float)
