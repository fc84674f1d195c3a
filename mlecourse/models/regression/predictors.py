"""Read a regression's predictors as numbers, or say what is wrong with them."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from mlecourse.errors import InvalidDataError
from mlecourse.families.observations import beside
from mlecourse.families.sample import Array
from mlecourse.families.validation import as_numbers, require
from mlecourse.language import _
from mlecourse.models.categorical import levels as all_levels
from mlecourse.models.regression.design import blocks

MAX_COLUMNS = 500
MOST_NUMERALS = 12
"""A text column with more different numbers than this is a numeric one with a stray entry."""


class Coding(NamedTuple):
    """How a table becomes numbers. A column with `levels` gives an indicator for all but one."""

    names: list[str]
    is_named: bool
    levels: Mapping[str, list[Any]]
    columns: tuple[str, ...]
    """The names of the predictors, with one for each indicator."""

    def new_rows(self, table: Any) -> Array:
        """Columns are matched by name where both tables have names, and otherwise by position."""
        count, table = len(self.names), [table] if np.isscalar(table) else table
        if hasattr(type(table), "to_frame") and set(self.names) <= set(map(str, table.index)):
            table = {name: [value] for name, value in table.items()}  # one row of a table
        names, columns = _split(table)
        if self.is_named and names is not None:
            if missing := [name for name in self.names if name not in names]:
                message = _("X needs the column {name!r}. It has: {names}.")
                raise InvalidDataError(message.format(name=missing[0], names=", ".join(names)))
            if names != self.names:
                _check_columns([name for name in names if name in self.names])
                columns = [columns[names.index(name)] for name in self.names]
        elif len(columns) == 1 and np.ndim(table) == 1 and len(columns[0]) == count:
            columns = [[value] for value in columns[0]]
        if len(columns) != count:
            message = _("X needs {count} columns ({names}), but it has {given}.")
            listed = ", ".join(self.names)
            raise InvalidDataError(message.format(count=count, names=listed, given=len(columns)))
        return self.numbers(columns, len(table))

    def numbers(self, columns: Any, rows: int) -> Array:
        """A row of ones, and then a row for each predictor."""
        if self.levels or not _is_numeric(columns):
            parts = [self._coded(*pair) for pair in zip(self.names, columns, strict=True)]
            if len({part.shape[1] for part in parts}) > 1:
                raise InvalidDataError(_("the columns of X must all have the same length."))
            columns = np.vstack(parts) if parts else np.empty((0, rows))
        x = np.empty((1 + len(columns), columns.shape[1]))
        x[0] = 1
        for part in blocks(x.shape[1]):
            x[1:, part] = columns[:, part]
        if np.count_nonzero(np.isfinite(x)) < x.size:
            row, column = np.argwhere(~np.isfinite(x[1:].T))[0]
            message = _(
                "row {row} of {count} in the column {name!r} is {value}, which is not a finite "
                "number. Correct it, or leave the row out if it is missing."
            )
            place = {"row": row + 1, "count": x.shape[1], "name": self.columns[column]}
            raise InvalidDataError(message.format(value=x[1 + column, row], **place))
        return x

    def _coded(self, name: str, column: Any) -> Array:
        what = _("the column {name!r}").format(name=name)
        if name not in self.levels:
            return as_numbers(column, what).reshape(1, -1)
        known, (labels, places) = self.levels[name], _used_levels(column, what)
        for label in labels:
            if label not in known:
                message = _("{what} holds {label!r}, which the fit never saw. It saw: {known}.")
                seen = ", ".join(map(repr, known[:20]))
                raise InvalidDataError(message.format(what=what, label=label, known=seen))
        places = np.array([known.index(label) for label in labels])[places]
        return (places == np.arange(1, len(known))[:, None]).astype(float)


def read_predictors(table: Any, rows: int) -> tuple[Coding, Array]:
    """A table with no columns has as many `rows` as y."""
    given, columns = _split(table)
    names = [f"x{j + 1}" for j in range(len(columns))] if given is None else given
    _check_columns(names)
    levels, coded = {}, names
    if not _is_numeric(columns):
        levels = {
            name: found for name, each in zip(names, columns) if (found := _levels(name, each))
        }
        coded = []
        for name in names:
            coded += [f"{name}_{each}" for each in levels[name][1:]] if name in levels else [name]
        _check_columns(coded)
    coding = Coding(names, given is not None, levels, tuple(coded))
    return coding, coding.numbers(columns, rows)


def read_offset(offset: Any, y: Array) -> Array:
    found = beside(offset, "offset", y, or_one=True)
    message = _(
        "the offset must be finite, but {place} is {value}. If it is the log of an exposure of 0, "
        "leave that row out."
    )
    require(np.isfinite(found), found, message)
    return found


def _is_numeric(columns: Any) -> bool:
    return type(columns) is np.ndarray and columns.dtype.kind in "biuf"


def _split(table: Any) -> tuple[list[str] | None, Any]:
    """The names, if there are any, and the columns."""
    if table is None:
        return [], []
    if isinstance(table, Mapping):
        return [str(name) for name in table], list(table.values())
    if hasattr(table, "columns"):
        names = [*map(str, table.columns.tolist())]
        if all(
            isinstance(kind, np.dtype) and kind.kind in "biuf" for kind in table.dtypes.tolist()
        ):
            return names, table.to_numpy(float).T
        return names, [column for _name, column in table.items()]
    if hasattr(getattr(table, "dtype", None), "categories") or hasattr(table, "iloc"):
        name = getattr(table, "name", None)
        return [name] if isinstance(name, str) else None, [table]
    try:
        values = np.asanyarray(table)
    except ValueError:
        raise InvalidDataError(_("the rows of X must all have the same length.")) from None
    if values.dtype.kind in "US":  # numpy has turned every number beside the text into text
        values = np.asarray(table, dtype=object)
    if values.ndim > 2:
        message = _("X must be a table with a column for each predictor, but its shape is {shape}.")
        raise InvalidDataError(message.format(shape=values.shape))
    return None, values.T if values.ndim == 2 else values.reshape(1, -1)


def _used_levels(column: Any, what: str) -> tuple[list[Any], Array]:
    labels, places = all_levels(column, what)
    used, places = np.unique(places, return_inverse=True)
    return [labels[place] for place in used], places


def _levels(name: str, column: Any) -> list[Any]:
    """The levels of a column of text or a pandas category. A numeric column has none."""
    kind, what = getattr(column, "dtype", None), _("the column {name!r}").format(name=name)
    is_declared = hasattr(kind, "categories")
    if not is_declared:
        if getattr(kind, "kind", "O") in "biuf":
            return []
        if not any(isinstance(item, str) for item in np.ravel(np.asarray(column, dtype=object))):
            return []
    labels = _used_levels(column, what)[0]
    numerals = [label for label in labels if _is_numeral(label)]
    is_mixed = not all(isinstance(label, str) for label in labels)
    if not is_declared and (is_mixed or len(numerals) > MOST_NUMERALS):
        texts = [label for label in labels if isinstance(label, str)]
        stray = next((label for label in labels if not _is_numeral(label)), texts[-1])
        message = _(
            "{what} holds numbers, but also the text {value!r}. Correct that and make the column "
            'numeric, or declare that it holds categories with .astype("category").'
        )
        raise InvalidDataError(message.format(what=what, value=stray))
    if len(labels) == 1:
        message = _("{what} is {value!r} in every row, so it explains nothing. Leave it out.")
        raise InvalidDataError(message.format(what=what, value=labels[0]))
    return labels


def _is_numeral(label: Any) -> bool:
    try:
        float(str(label).replace(",", ""))
    except ValueError:
        return False
    return True


def _check_columns(names: list[str]) -> None:
    if len(names) > MAX_COLUMNS:
        message = _("X has {count:,} columns, counting each category, and the limit is {limit}.")
        raise InvalidDataError(message.format(count=len(names), limit=MAX_COLUMNS))
    if len(set(names)) < len(names):
        twice = next(name for name in names if names.count(name) > 1)
        raise InvalidDataError(_("X has two columns called {name!r}.").format(name=twice))
