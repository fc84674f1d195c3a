"""Finding the table in a file: its delimiter, its header, its columns and its rows."""

import csv
import re
import statistics
import unicodedata
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import chain, islice, repeat, zip_longest
from pathlib import Path

from mlecourse.data import cells
from mlecourse.data.cells import Row
from mlecourse.data.numerals import Cell, Column, is_missing, marks_used, readings, without_unit
from mlecourse.errors import InvalidDataError
from mlecourse.language import _

HEAD = 200  # the rows from which the layout is found
ONE_COLUMN = "\x1f"  # a delimiter that no table uses
NUMBER = re.compile(r"[-+−]?\.?\d[\d.,]*([eE][-+]?\d+)?")


@dataclass(frozen=True)
class Layout:
    file: str
    columns: dict[str, Column]
    rows: Sequence[int]  # the file's number of each row, counted from 1
    delimiter: str  # empty for a workbook
    decimal: str | None  # as given
    marks: set[str]  # the decimal marks that the table's first rows show
    mark: str  # the one that a column of plain numbers is taken to use, if that is clear


def column_key(name: object) -> str:
    """A column's name without its case, spaces, underscores and hyphens.

    >>> column_key(" Student ID") == column_key("student_id")
    True
    """
    return re.sub(r"[\s_-]", "", unicodedata.normalize("NFKC", str(name)).casefold())


def read_layout(
    path: str | Path,
    expect: Collection[str],
    decimal: str | None,
    sheet: str | None,
    header: int | None,
    encoding: str | None,
    as_text: bool = False,
) -> Layout:
    if decimal not in (None, ".", ","):
        raise ValueError(_('decimal must be "." or ",", but it is {mark!r}.').format(mark=decimal))
    path = Path(path).expanduser()
    cells.check_size(path, path.stat().st_size)
    raw = path.read_bytes()
    expected = set(map(column_key, expect))
    if raw.startswith(b"PK\x03\x04"):
        text, delimiter, source = "", "", iter(cells.workbook_rows(path, raw, sheet))
    else:
        text = cells.decoded(path, raw, encoding)
        cells.check_size(path, cells=text.count("\n"))
        if re.match('".*"\n"1" ', text):  # R's write.table has no name over its row numbers
            text = '"" ' + text
        delimiter = _delimiter(text, expected)
        source = cells.records(path, text, delimiter)
    head = list(islice(source, HEAD + abs(header or 0)))
    filled = {number: row for number, row in enumerate(head, start=1) if _width(row)}
    if not filled:
        raise InvalidDataError(_("{file} is empty.").format(file=path.name))
    header = _find_header(path, filled, expected) if header is None else header
    if header not in filled:
        message = _("row {row} of {file} is empty, so it cannot be the header.")
        raise InvalidDataError(message.format(row=header, file=path.name))

    top = head[header : header + 10]
    marks = marks_used(chain(*top))
    mark = decimal or "".join(marks) or ("" if delimiter == ";" else ".")
    mark = mark if len(mark) == 1 else ""
    quoted = '"' in text and (' "' in text or any("\n" in str(x) for x in chain(*head[:header])))
    columns: list[Column] = []
    if text and not as_text and not quoted and (mark not in ("", delimiter) or "." not in text):
        lines = text.rstrip("\n").split("\n")[header:]
        cells.check_size(path, cells=len(lines) * len(filled[header]))
        columns = cells.regular_columns(lines, delimiter, top, mark)
        rows: Sequence[int] = range(header + 1, header + 1 + len(lines))
    if len(columns) != len(filled[header]):
        columns, rows = _columns(path, [*head, *source], header, delimiter)
    named: dict[str, Column] = {}
    for place, (label, column) in enumerate(zip(chain(filled[header], repeat("")), columns)):
        name = " ".join(str(label).split())
        if name or any(cell != "" for cell in column):
            named[name if name and name not in named else f"{name} ({place + 1})".lstrip()] = column
    return Layout(path.name, named, rows, delimiter, decimal, marks, mark)


def _width(row: Row) -> int:
    return len(row) - row.count("")


def _columns(path: Path, table: list[Row], start: int, delimiter: str) -> tuple[list, list[int]]:
    """The columns under the header, whatever their cells hold, and the number of each row."""
    cells.check_size(path, cells=len(table) * max(map(len, table)))
    header = table[start - 1]
    rows = [n for n, row in enumerate(table, start=1) if n > start and _width(row)]
    for number in rows if delimiter else ():
        row = table[number - 1]
        if _width(row[len(header) :]) or (delimiter == " " and _width(row) < _width(header)):
            message = _(
                "row {row} of {file} has more cells or fewer than its header, row {header}. Put "
                "quotation marks around a cell that contains {delimiter!r}, or give header_row."
            )
            details = {"row": number, "file": path.name, "header": start, "delimiter": delimiter}
            raise InvalidDataError(message.format(**details))
    if _width(header) == 1 and all(_width(table[number - 1]) == 1 for number in rows):
        # Here an empty row is a blank value. At the end, only "" is: a bare line end is not.
        last = max(n for n, row in enumerate(table, start=1) if row == [""] or _width(row))
        rows = list(range(start + 1, last + 1))
    columns = zip_longest(header, *(table[number - 1] for number in rows), fillvalue="")
    return [list(column[1:]) for column in columns], rows


def _delimiter(text: str, expected: set[str]) -> str:
    """The delimiter that splits the most lines into the same number of cells."""
    lines = list(filter(str.strip, text[:100_000].split("\n", HEAD)[:HEAD]))
    if lines and " " in lines[-1].strip() and _is_spaced(lines, expected):
        return " "
    shares = {ONE_COLUMN: 0.0}
    for delimiter in "\t;,|":  # on a tie, the comma is more likely to be part of a cell
        holders: Row = [line.strip() for line in lines if delimiter in line]
        if all(all(map(readings, without_unit(some)[0])) for some in (holders[:1], holders)):
            continue  # no header was split: one column of numbers with decimal commas
        widths = Counter(map(len, csv.reader(lines, delimiter=delimiter, skipinitialspace=True)))
        del widths[1]
        if 2 * widths.total() >= len(lines):
            shares[delimiter] = max(widths.values())
    return max(shares, key=shares.__getitem__)


def _is_spaced(lines: list[str], expected: set[str]) -> bool:
    """Whether spaces part the numbers in a line, and nothing else parts the names above them."""
    shapes = [tuple(bool(NUMBER.fullmatch(word)) for word in line.split()) for line in lines]
    usual = statistics.mode(shapes[::-1])
    start = max(shapes.index(usual), 1)
    header = lines[start - 1]
    if len(header.split()) < 2 or column_key(header) in expected or set(header) & set("\t;,|"):
        return False
    return len(usual) > 1 and any(usual) and not without_unit(list(lines[start:]))[1]


def _find_header(path: Path, filled: dict[int, Row], expected: set[str]) -> int:
    """The first row as wide as the table, unless it is clearly part of a title."""
    body = list(filled.values())[len(filled) // 2 :][-5:]
    width = statistics.median_high(map(_width, body))
    # pandas and R leave the first column, which numbers the rows, without a name.
    wide = [n for n, row in filled.items() if 2 * (_width(row) + (row[0] == "")) > width]
    for number in wide if expected else ():
        if expected & set(map(column_key, filled[number])):
            return number

    def shape(cell: Cell) -> str:
        return "9" if readings(cell) else NUMBER.sub("9", str(cell).lstrip("<>≤≥"))

    # What the columns of numbers look like, or of dates, codes and numbers with a unit.
    shapes = [list(map(shape, column)) for column in zip_longest(*body, fillvalue="")]
    usual = [max(forms, key=forms.count) for forms in shapes]

    def likeness(number: int) -> list[bool]:
        pairs = zip(filled[number], usual)
        return [shape(cell) == form for cell, form in pairs if "9" in form and not is_missing(cell)]

    while len(wide) > 1 and _is_remark(filled[wide[0]]) and not any(likeness(wide[1])):
        del wide[0]
    header = wide[0]
    for number in wide[1:]:
        if any(likeness(number)):
            break
        # Labels over the numbers replace an earlier row if they are set apart from it, or wider.
        wider = _width(filled[number]) > _width(filled[header])
        if likeness(number) and (wider or number - 1 not in filled):
            header = number
    if len(filled) > 1 and set(likeness(header)) == {True}:
        message = _(
            "{file} seems to have no header: row {row} holds numbers. Add a row of column names "
            "above it, or give header_row={row} if these are the names."
        )
        raise InvalidDataError(message.format(file=path.name, row=header))
    return header


def _is_remark(row: Row) -> bool:
    """Whether a row is a comment, or a line of a title such as "Course:", "Statistics"."""
    words = [str(cell) for cell in row if cell != ""]
    labelled = words[0].endswith((":", "：")) and not words[-1].endswith((":", "："))
    return labelled or words[0].startswith(("# ", "sep="))
