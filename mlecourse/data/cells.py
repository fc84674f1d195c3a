"""From a CSV, TSV or xlsx file to its cells, as a spreadsheet would show them."""

import csv
import io
import json
import re
import unicodedata
import warnings
import zipfile
from collections.abc import Iterator, Sequence
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np

from mlecourse.data.numerals import Cell, Column
from mlecourse.errors import InvalidDataError
from mlecourse.language import N_, _

MAX_BYTES = 50_000_000
MAX_CELLS = 5_000_000
_UNREADABLE = N_("{file} is not a readable CSV, TSV or xlsx file. Save it as xlsx or as CSV UTF-8.")
_PLAIN = re.compile(r"-?(0|[1-9]\d*)(\.\d+)?([eE][-+]?\d+)?")
_PADDED_ID = re.compile(r'0(?<=[\s,;|"]0)\d+(?![\d:/.-])')

Row = list[Cell]


def check_size(path: Path, size: int = 0, cells: int = 0) -> None:
    if size > MAX_BYTES or cells > MAX_CELLS:
        message = _("{file} is over the limit for a table: {mb:g} MB and {cells:,} cells.")
        raise InvalidDataError(message.format(file=path.name, mb=MAX_BYTES / 1e6, cells=MAX_CELLS))


def decoded(path: Path, raw: bytes, encoding: str | None) -> str:
    if raw.startswith((b"%PDF", b"\xd0\xcf\x11\xe0")):  # the second is Excel's old format
        raise InvalidDataError(_(_UNREADABLE).format(file=path.name))
    encoding = encoding or json.detect_encoding(raw)  # UTF-8, unless marked as UTF-16 or UTF-32
    try:
        text = _tidied(raw.decode(encoding))
    except (UnicodeError, LookupError):
        message = _(
            '{file} is not text in {encoding}. Give its encoding, such as encoding="gbk" (Chinese '
            'Excel), "big5", "cp1252" (Western) or "cp1251", or save it as xlsx or as CSV UTF-8.'
        )
        raise InvalidDataError(message.format(file=path.name, encoding=encoding)) from None
    if "\0" in text:
        raise InvalidDataError(_(_UNREADABLE).format(file=path.name))
    for ending in ("\r\r\n", "\r\n", "\r") if "\r" in text else ():
        text = text.replace(ending, "\n")
    return text


def _tidied(text: str) -> str:
    if "=" in text:  # exporters write ="007" to stop Excel from dropping the zeros
        text = re.sub(r'"=""([^"]+)"""|(?<!\w)="([^",;\t\n]+)"', r"\1\2", text)
    text = unicodedata.normalize("NFC", text)
    return text.replace("\xa0", " ").replace("\ufeff", "").replace("\u200b", "")


def records(path: Path, text: str, delimiter: str) -> Iterator[Row]:
    # strict, because an unclosed quote would otherwise swallow the rows below it. But it refuses
    # spaces after a closing quote, so those go first.
    if '"' in text:
        text = re.sub(rf'(?m)"(?<=\S") +(?=$|{re.escape(delimiter)})', '"', text)
    lines = map(re.Match.group, re.finditer(".*\n|.+", text))
    number = 1
    try:
        for row in csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True):
            yield list(map(str.strip, row))
            number += 1
    except csv.Error as error:
        message = _("row {row} of {file} has a misplaced quotation mark or an overlong cell.")
        raise InvalidDataError(message.format(row=number, file=path.name)) from error


def regular_columns(lines: list[str], delimiter: str, top: list[Row], mark: str) -> list[Column]:
    """The columns by numpy's fast parser, or none unless every line is as wide as the `top`."""
    if mark == "," != delimiter:
        found = regular_columns(_swapped(lines), delimiter, list(map(_swapped, top)), ".")
        return [_swapped(each) if isinstance(each, list) else each for each in found]
    plain = [all(map(_PLAIN.fullmatch, map(str, cells))) for cells in zip(*top)]
    for _attempt in range(10 if any(plain) and len(set(map(len, top))) == 1 else 0):
        kinds = [("", float if is_plain else object) for is_plain in plain]
        try:
            table = np.loadtxt(lines, kinds, None, delimiter.strip(" ") or None, quotechar='"')
        except ValueError as error:
            if not (place := re.search(r"column (\d+)\.$", str(error))):
                break
            plain[int(place[1]) - 1] = False  # it has a gap or a word further down
            continue
        columns = [table[name].flatten() for name in table.dtype.names or ()]
        numbers = list(compress(columns, plain))
        if table.size == len(lines) and numbers and _lose_nothing(numbers, lines):
            return [x if x.dtype == float else list(map(str.strip, x)) for x in columns]
        break
    return []


def _swapped(texts: Sequence[Cell]) -> list[Any]:
    """With points for commas, and commas for points."""
    return "\0".join(map(str, texts)).translate(str.maketrans(".,", ",.")).split("\0")


def _lose_nothing(numbers: list[np.ndarray], lines: list[str]) -> bool:
    """Whether no cell was an identifier, with leading zeros or 16 digits."""
    if not all(abs(column).max() < 1e15 for column in numbers):
        return False
    has_whole = any((column == column.round()).any() for column in numbers)
    return not (has_whole and _PADDED_ID.search("\n".join(lines)))


def workbook_rows(path: Path, raw: bytes, sheet: str | None) -> list[Row]:
    import openpyxl

    try:
        check_size(path, sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(raw)).filelist))
        with warnings.catch_warnings(action="ignore"):  # about styles, which are not read
            book = openpyxl.load_workbook(io.BytesIO(raw), read_only=True, data_only=True)
            return _sheet(path, book, sheet)
    except InvalidDataError:
        raise
    except Exception as error:  # openpyxl passes on whatever its zip and XML parsers raise
        raise InvalidDataError(_(_UNREADABLE).format(file=path.name)) from error


def _sheet(path: Path, book: Any, name: str | None) -> list[Row]:
    """The sheet with that name, or else the first visible one that is more than notes."""
    if name is not None and name not in book.sheetnames:
        message = _("{file} has no sheet {sheet!r}. Its sheets are: {names}.")
        names = ", ".join(book.sheetnames)
        raise InvalidDataError(message.format(file=path.name, sheet=name, names=names))
    visible = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
    first: list[Row] = []
    for sheet in visible if name is None else [book[name]]:
        sheet.reset_dimensions()  # some writers declare the wrong size
        rows = _rows(path, sheet)
        filled = filter(None, ([cell for cell in row if cell != ""] for row in rows))
        if any(len(row) > 1 or not isinstance(row[0], str) for row in list(filled)[1:]):
            return rows
        first = first or rows
    return first


def _rows(path: Path, sheet: Any) -> list[Row]:
    """Cells beyond the table that have only a format are no part of it."""
    rows, length, width, seen = [], 0, 1, 0
    for cells in sheet.iter_rows():
        rows.append(row := [_stored(cell) for cell in cells])
        while row and row[-1] == "":
            row.pop()
        length, width = len(rows) if row else length, max(width, len(row))
        seen += max(len(cells), 1)
        check_size(path, cells=max(seen, length * width))
    return rows[:length]


def _stored(cell: Any) -> Cell:
    value = "" if cell.value is None else cell.value
    if isinstance(value, bool) or not isinstance(value, int | float):
        return _tidied(str(value)).strip()
    if value != int(value) or abs(value) >= 1e15:
        return value
    if re.fullmatch("00+", cell.number_format):  # the format 00000 shows 42 as 00042
        return str(int(value)).zfill(len(cell.number_format))
    return int(value)
