"""Numbers as people write them: 1234.5, 1,234.5, 1.234,5 and 1 234,5."""

import contextlib
import math
import re
from collections.abc import Iterable

import numpy as np

# A number stored in a workbook stays a number: unlike "1,234", it has only one reading.
Cell = str | int | float
Column = list[Cell] | np.ndarray  # an array holds numbers that need no interpreting

MISSING = {"", "na", "n/a", "#n/a", "nan", "null", "none", "-", "–", "—", "."}

_ASCII = str.maketrans("０１２３４５６７８９．－＋−\u202f\u2009’", "0123456789.-+-  '")
# Most cells: a whole number, or a point that cannot separate thousands.
_PLAIN = re.compile(r"-?\d{1,30}(\.(\d{1,2}|\d{4,}))?", re.ASCII)
_PATTERNS = {
    mark: re.compile(
        rf"[-+]?(?=\{mark}?\d)(\d*|[1-9]\d{{0,2}}([{group} '])\d{{3}}(\2\d{{3}})*)"
        rf"(\{mark}\d*)?([eE][-+]?\d+)?",
        re.ASCII,
    )
    for mark, group in ((".", ","), (",", "."))
}
# A currency sign before a number, or a unit after it: -$5, 45%, 12.5 cm, 3 m/s.
_UNIT = re.compile(r"([-+−]?)([$€£¥￥]) ?(.+)|(.*\d) ?([^\d\s.,()+−-]+[23]?)")
# A number would lose something of these: leading zeros, or a 16th digit.
IDENTIFIER = re.compile(r"0\d+|\d{16,}")
_AS_NAN: dict[Cell, str] = dict.fromkeys(["", "NA", "NaN"], " nan")  # cells have been stripped


def at_once(cells: Column, mark: str) -> Column:
    """A column as numbers, if it holds nothing but gaps, digits, signs and this decimal mark."""
    other = re.compile(rf"[^-+{mark}0-9eE\0]")
    if isinstance(cells, np.ndarray) or not cells or other.search(str(cells[0])):
        return cells
    text = "\0".join(map(str, map(_AS_NAN.get, cells, cells)))
    with contextlib.suppress(ValueError):
        if not other.search(text.replace(" nan", "")) and not re.search(r"\x000\d", "\0" + text):
            values = np.array(text.replace(",", ".").split("\0"), float)
            return cells if (abs(values) >= 1e15).any() else values
    return cells


def readings(cell: Cell) -> dict[str, float]:
    """The cell's value under each decimal mark that makes a number of it.

    >>> readings("1,5"), readings("1,500"), readings("tall")
    ({',': 1.5}, {'.': 1500.0, ',': 1.5}, {})
    """
    if not isinstance(cell, str) or _PLAIN.fullmatch(cell):
        value = float(cell)
        return {".": value} if isinstance(cell, str) and "." in cell else {".": value, ",": value}
    text = cell.translate(_ASCII)
    found = {}
    for mark, pattern in _PATTERNS.items():
        if match := pattern.fullmatch(text):
            value = float((text.replace(match[2], "") if match[2] else text).replace(mark, "."))
            if math.isfinite(value):
                found[mark] = value
    return found


def without_unit(cells: list[Cell]) -> tuple[list[Cell], str | None]:
    """The cells without their unit, and that unit, if every number among them has the same one.

    >>> without_unit(["45%", "n/a", "7.5 %"])
    (['45', 'n/a', '7.5'], '%')
    """
    bare: dict[Cell, Cell] = {}
    units = set()
    for cell in cells:
        if readings(cell):
            return cells, None
        match = _UNIT.fullmatch(str(cell))
        if match and readings(number := match[4] or match[1] + match[3]):
            bare[cell] = number
            units.add(match[2] or match[5])
    if len(units) != 1:
        return cells, None
    return [bare.get(cell, cell) for cell in cells], units.pop()


def marks_used(cells: Iterable[Cell]) -> set[str]:
    """The decimal marks of those cells that can be read in only one way."""
    return {mark for read in map(readings, cells) if len(read) == 1 for mark in read}


def is_missing(cell: Cell) -> bool:
    return isinstance(cell, str) and cell.casefold() in MISSING
