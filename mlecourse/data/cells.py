"""From a CSV, TSV or xlsx file to its cells, as a spreadsheet would show them."""

import csv
import io
import json
import math
import re
import unicodedata
import warnings
import zipfile
from collections.abc import Iterator, Sequence
from datetime import date
from itertools import chain, compress, islice
from pathlib import Path
from typing import Any

import numpy as np
from python_calamine import CalamineWorkbook, SheetVisibleEnum

from mlecourse.data.numerals import Cell, Column
from mlecourse.errors import InvalidDataError
from mlecourse.language import N_, _

MAX_BYTES = 50_000_000
MAX_CELLS = 5_000_000
_UNREADABLE = N_("{file} is not a readable CSV, TSV or xlsx file. Save it as xlsx or as CSV UTF-8.")
_PLAIN = re.compile(r"-?(0|[1-9]\d*)(\.\d+)?([eE][-+]?\d+)?")
_PADDED_ID = re.compile(r'0(?<=[\s,;|"]0)\d+(?![\d:/.-])')
_CLOCK = re.compile(r"\d\d:\d\d:\d\d")
_DECLARED_END = re.compile(rb'dimension ref="\w+:([A-Z]+)(\d+)"')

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
    try:
        archive = zipfile.ZipFile(io.BytesIO(raw))
        check_size(path, sum(part.file_size for part in archive.filelist))
        tops = (archive.open(part).read(4096) for part in archive.namelist() if "sheets/" in part)
        ends = _DECLARED_END.findall(b"".join(tops))
        is_vast = any(_width(letters) * int(row) > MAX_CELLS for letters, row in ends)
        styles = (archive.read(part) for part in archive.namelist() if "styles" in part)
        with warnings.catch_warnings(action="ignore"):  # openpyxl's, about styles new to it
            title, rows = _sheet(path, raw, sheet, is_vast)
            is_doubtful = any(map(_is_doubtful, chain.from_iterable(rows)))
            if is_doubtful or (rows and re.search(rb'formatCode="00+"', b"".join(styles))):
                _restore(rows, raw, title)
    except (InvalidDataError, KeyboardInterrupt):
        raise
    except BaseException as error:  # whatever the parsers raise: a panic in Rust is no Exception
        raise InvalidDataError(_(_UNREADABLE).format(file=path.name)) from error
    return rows


def _width(letters: bytes) -> int:
    return sum(26**place * (letter - ord("A") + 1) for place, letter in enumerate(letters[::-1]))


def _sheet(path: Path, raw: bytes, name: str | None, is_vast: bool) -> tuple[str, list[Row]]:
    """The sheet with that name, or else the first visible one that is more than notes."""
    book = CalamineWorkbook.from_filelike(io.BytesIO(raw))
    if name is not None and name not in book.sheet_names:
        message = _("{file} has no sheet {sheet!r}. Its sheets are: {names}.")
        names = ", ".join(book.sheet_names)
        raise InvalidDataError(message.format(file=path.name, sheet=name, names=names))
    visible = [x.name for x in book.sheets_metadata if x.visible == SheetVisibleEnum.Visible]
    first: tuple[str, list[Row]] = "", []
    for title in visible if name is None else [name]:
        if is_vast:  # calamine makes room for all cells up to a stray one, which takes gigabytes
            filled_cells = (x for row in _formatted(raw, title) for x in row if x.value is not None)
            width = 0
            for cell in filled_cells:
                check_size(path, cells=cell.row * (width := max(width, cell.column)))
        sheet = book.get_sheet_by_name(title, load_merged_cells=False)
        check_size(path, cells=math.prod(last + 1 for last in sheet.end or ()))
        rows = [list(map(_stored, row)) for row in sheet.to_python(False, preserve_errors=True)]
        filled = filter(None, ([cell for cell in row if cell != ""] for row in rows))
        if any(len(row) > 1 or not isinstance(row[0], str) for row in islice(filled, 1, None)):
            return title, rows
        first = first if first[1] else (title, rows)
    return first


def _stored(value: Any) -> Cell:
    if isinstance(value, float):
        return int(value) if value.is_integer() and abs(value) < 1e15 else value
    text = f"{value} 00:00:00" if type(value) is date else str(getattr(value, "value", value))
    return _tidied(text).strip()  # an error such as #N/A has its text in `value`


def _is_doubtful(cell: Cell) -> bool:
    """Whether calamine may have lost a 16th digit, or all but the time of a day before 1900."""
    return bool(_CLOCK.match(cell)) if isinstance(cell, str) else abs(cell) >= 1e15


def _restore(rows: list[Row], raw: bytes, title: str) -> None:
    """Read doubtful cells again, and those whose format shows 42 as 00042."""
    for row, formatted in zip(rows, _formatted(raw, title)):
        for place, cell in enumerate(formatted[: len(row)]):
            if isinstance(row[place], float):
                row[place] = cell.value
            elif _is_doubtful(row[place]) and cell.is_date:
                row[place] = _stored(cell.value)
            elif isinstance(row[place], int) and re.fullmatch("00+", cell.number_format):
                row[place] = str(row[place]).zfill(len(cell.number_format))


def _formatted(raw: bytes, title: str) -> Iterator[Any]:
    """A sheet's rows as openpyxl reads them: slowly, but one at a time and with their formats."""
    import openpyxl

    book = openpyxl.load_workbook(io.BytesIO(raw), read_only=True, data_only=True)
    for sheet in book.worksheets:  # which leaves out charts
        if sheet.title == title:
            sheet.reset_dimensions()  # some writers declare the wrong size
            yield from sheet.iter_rows()
