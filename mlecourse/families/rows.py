"""One problem or a batch of them, with the same code.

In one problem, a parameter or a statistic is a numpy scalar, which is several times quicker than
an array. In a batch it is an array with an entry for each row, or one value that stands for all.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Params = dict[str, Any]
ROWS_AT_ONCE = 2**17
"""How many values' worth of rows go through a calculation together. It bounds memory."""


def some(holds: Any) -> bool:
    return bool(np.count_nonzero(holds) if isinstance(holds, np.ndarray) else holds)


def every(holds: Any) -> bool:
    return bool(np.count_nonzero(holds) == holds.size if isinstance(holds, np.ndarray) else holds)


def where(holds: Any, yes: Any, no: Any) -> Any:
    if isinstance(holds, np.ndarray):
        return np.where(holds, yes, no)
    return yes if holds else no


def across(value: Any) -> Any:
    """Each row's value, set beside every observation in the row."""
    return value[..., None] if isinstance(value, np.ndarray) else value


def in_rows(value: Any, rows: Any) -> Any:
    """A value in one row, or in some."""
    if not (isinstance(value, np.ndarray) and value.ndim):
        return value
    if len(value) > 1:
        return value[rows]
    return value[0] if isinstance(rows, int) else value


def pick(params: Mapping[str, Any], rows: Any) -> Params:
    return {name: in_rows(value, rows) for name, value in params.items()}


def filled(params: Mapping[str, Any], count: int | None) -> Params:
    """A copy with a value for each of `count` rows, or with scalars if that is None."""
    if count is None:
        return {name: np.float64(value) for name, value in params.items()}
    return {name: np.full(count, value, float) for name, value in params.items()}


def row_blocks(count: int, width: int) -> list[slice]:
    """Slices that cut `count` rows of `width` values into manageable blocks."""
    step = max(1, ROWS_AT_ONCE // width)
    return [slice(start, start + step) for start in range(0, count, step)]
